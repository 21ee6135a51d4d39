"""A finished run, as the Python API gives it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from adversaries.support.errors import InputError
from spia_eval.api import findings
from spia_eval.report import drawing, html
from spia_eval.report.formats import flat_rows, notebook_html, render
from spia_eval.report.sections import ReportView
from spia_eval.report.sharing import pseudonymous
from spia_eval.report.survey import Survey
from spia_eval.report.tables import metric_names
from spia_eval.review.decisions import Review
from spia_eval.review.release import Release, write_release
from spia_eval.review.saved import under_review
from spia_eval.settings import Settings
from spia_eval.stats.comparison import compare_runs
from spia_eval.store.catalog import metrics_of
from spia_eval.store.folder import REVIEW_FILE, SavedRun, open_run, to_json
from spia_eval.store.schema import Record, Result, RunSummary

if TYPE_CHECKING:
    from pandas import DataFrame


class Run:
    """The results of `run`, `audit` or `compare`. A comparison has no folder and no records."""

    def __init__(self, summary: RunSummary, folder: Path | None) -> None:
        self.summary = summary
        self.folder = folder
        self._saved = None if folder is None else SavedRun(summary, folder)
        # Kept from a review, so that the report need not read every record again.
        self._survey: Survey | None = None

    def __repr__(self) -> str:
        rows = ", ".join(f"{result.method} on {result.dataset}" for result in self.results)
        return f"<Run: {rows}>"

    def _repr_html_(self) -> str:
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
        import pandas

        frame = pandas.DataFrame(flat_rows(self.summary))
        # A column of nothing but nulls would otherwise hold objects, and refuse arithmetic.
        return frame.astype({name: float for name in frame if frame[name].isna().all()})

    def to_table(self, format: str = "markdown", metrics: str | Sequence[str] = ()) -> str:
        """What `--format markdown`, `latex` or `csv` prints, with `metrics` as its columns."""
        columns = metric_names(metrics, metrics_of(self.results))
        return render(ReportView(self.summary, metrics=columns, records=self.records()), format)

    def findings(self, *, include_text: bool = True) -> DataFrame:
        """One row for each leak, and for each document that failed or could not be checked."""
        return findings.findings_frame(self._exported(include_text), include_text)

    def write_findings(self, path: str | Path, *, include_text: bool = True) -> None:
        """Streams the rows of `findings` into a .parquet, .csv or .jsonl file."""
        findings.write_findings(self._exported(include_text), Path(path).expanduser(), include_text)

    def write_report(self, path: str | Path, *, include_text: bool = True) -> None:
        """Writes the HTML report. Without text it is fit to share."""
        read = self._saved.records if self._saved else lambda _: ()
        rows = self._saved.review_rows() if self._saved else ()
        html.write_report(
            self.summary, read, path, include_text=include_text, survey=self._survey, review=rows
        )

    def write_chart(self, path: str | Path) -> None:
        """Draws privacy against utility and span recall, as .svg, .png or .pdf."""
        drawing.write_chart(self.summary, Path(path))

    def reviewed(self, review: str | Path) -> Run:
        """The same run under a review file, in place of any other.

        The stored records stay as they are. The folder keeps the review, for a later release.
        """
        decisions, survey = Review(review), Survey.of(self.summary)
        saved = under_review(saved_run(self), decisions, lambda _, outline: survey.add(outline))
        with suppress(PermissionError):
            decisions.save(saved.folder / REVIEW_FILE)
        survey.fill_in(saved.summary, saved.records)
        run = Run(saved.summary, self.folder)
        run._saved, run._survey = saved, survey
        return run

    def release(self, out: str | Path, **options: Any) -> Release:
        """Writes the outputs that have no open identifier finding, as `spia-eval release` does.

        The options are its flags: method, review, hold, mask, keep and patterns.
        """
        return write_release(saved_run(self), out, **options)

    def _exported(self, include_text: bool) -> Iterable[Record]:
        records = saved_run(self).records()
        return records if include_text else pseudonymous(self.summary, records)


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
