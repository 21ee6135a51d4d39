"""A finished run, as the Python API gives it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from adversaries.support.errors import InputError
from spia_eval.settings import Settings
from spia_eval.stats.comparison import compare_runs
from spia_eval.store.catalog import metrics_of
from spia_eval.store.folder import REVIEW_FILE, SavedRun, open_run, to_json
from spia_eval.store.schema import Record, Result, RunSummary

if TYPE_CHECKING:
    from pandas import DataFrame

    from spia_eval.api.releasing import Release


class Run:
    """The results of `run`, `audit` or `compare`. A comparison has no folder and no records."""

    def __init__(self, summary: RunSummary, folder: Path | None) -> None:
        self.summary = summary
        self.folder = folder
        self._saved = None if folder is None else SavedRun(summary, folder)

    def __repr__(self) -> str:
        rows = ", ".join(f"{result.method} on {result.dataset}" for result in self.results)
        return f"<Run: {rows}>"

    def _repr_html_(self) -> str:
        from spia_eval.report.formats import notebook_html
        from spia_eval.report.sections import ReportView

        return notebook_html(ReportView(self.summary, brief=True))

    @property
    def results(self) -> list[Result]:
        """One for each method on each dataset."""
        return self.summary.results

    @property
    def exit_code(self) -> int:
        """0 done, 1 a gate failed, 3 incomplete."""
        if self.summary.incomplete:
            return 3
        return 0 if all(gate.passed for gate in self.summary.gates) else 1

    def records(self) -> Iterator[Record]:
        """Each document under each method, with its output, counts and findings."""
        return self._saved.records() if self._saved else iter(())

    def to_json(self) -> str:
        """The content of `run.json`."""
        return to_json(self.summary, indent=2)

    def to_frame(self) -> DataFrame:
        """One row for each method on each dataset."""
        from spia_eval.report.frame import to_frame

        return to_frame(self.summary)

    def to_table(self, format: str = "markdown", metrics: str | Sequence[str] = ()) -> str:
        """What `--format markdown`, `latex` or `csv` prints, with `metrics` as its columns."""
        from spia_eval.report.formats import render
        from spia_eval.report.sections import ReportView
        from spia_eval.report.tables import metric_names

        columns = metric_names(metrics, metrics_of(self.results))
        return render(ReportView(self.summary, metrics=columns, records=self.records()), format)

    def findings(self, *, include_text: bool = True) -> DataFrame:
        """One row for each leak, and for each document that failed or could not be checked."""
        from spia_eval.api.findings import findings_frame

        return findings_frame(self._exported(include_text), include_text=include_text)

    def write_findings(self, path: str | Path, *, include_text: bool = True) -> None:
        """Streams the rows of `findings` into a .parquet, .csv or .jsonl file."""
        from spia_eval.api.findings import write_findings

        records = self._exported(include_text)
        write_findings(records, Path(path).expanduser(), include_text=include_text)

    def write_report(self, path: str | Path, *, include_text: bool = True) -> None:
        """Writes the HTML report. Without text it is fit to share."""
        from spia_eval.report.html import write_report

        read = self._saved.records if self._saved else lambda _: ()
        rows = self._saved.review_rows() if self._saved else ()
        write_report(self.summary, read, Path(path), include_text=include_text, review=rows)

    def write_chart(self, path: str | Path) -> None:
        """Draws privacy against utility and span recall, as .svg, .png or .pdf."""
        from spia_eval.report.charts import write_chart

        write_chart(self.summary, Path(path))

    def reviewed(self, review: str | Path) -> Run:
        """The same run under a review file, in place of any other.

        The stored records stay as they are. The folder keeps the review, for a later release.
        """
        from spia_eval.report.survey import Survey
        from spia_eval.review.decisions import Review
        from spia_eval.review.saved import under_review

        decisions = Review(review)
        saved = under_review(saved_run(self), decisions)
        with suppress(PermissionError):
            decisions.save(saved.folder / REVIEW_FILE)
        Survey.of(saved.summary, saved.records()).fill_in(saved.summary, saved.records)
        run = Run(saved.summary, self.folder)
        run._saved = saved
        return run

    def release(self, out: str | Path, **options: Any) -> Release:
        """Writes the outputs that have no open identifier finding, as `spia-eval release` does.

        The options are its flags: method, review, hold, mask, keep and patterns.
        """
        from spia_eval.api.releasing import write_release

        return write_release(saved_run(self), out, **options)

    def _exported(self, include_text: bool) -> Iterable[Record]:
        from spia_eval.report.sharing import renaming

        read = saved_run(self).records
        return read(None) if include_text else renaming(self.summary, read)(None)


def load_run(path: str | Path) -> Run:
    """Opens a run folder that this or any earlier release wrote."""
    saved = open_run(path)
    return Run(saved.summary, saved.folder.absolute())


def saved_run(run: Run | str | Path) -> SavedRun:
    if not isinstance(run, Run):
        return open_run(run)
    if run._saved is None:
        raise InputError("A comparison has no records of its own. Give the runs that it compares.")
    return run._saved


def compare(
    runs: Sequence[Run | str | Path],
    *,
    baseline: str | None = None,
    seed: int = 0,
    published: bool = False,
) -> Run:
    """Puts saved runs in one table, with each method's paired difference from the baseline."""
    Settings(seed=seed)  # Refuses a bad seed.
    given = [runs] if isinstance(runs, Run | str | Path) else runs
    summary = compare_runs([saved_run(run) for run in given], baseline=baseline, seed=seed)
    return Run(summary.model_copy(update={"published": published}), None)
