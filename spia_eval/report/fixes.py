"""What to fix first, in plain words."""

from dataclasses import dataclass

from spia_eval.causes.names import in_sentence
from spia_eval.report.blocks import Remarks
from spia_eval.report.groups import groups_of
from spia_eval.report.links import documents_link
from spia_eval.report.numbers import counted, percent
from spia_eval.report.topics import plain_title
from spia_eval.stats.comparability import is_reference
from spia_eval.store.catalog import metrics_of
from spia_eval.store.schema import Cause, Result, RunSummary

_ADVISED = 5


@dataclass(frozen=True)
class Fix:
    result: Result
    cause: Cause

    def __str__(self) -> str:
        figures = "; ".join(filter(None, [self.size, self.gain]))
        return f"{in_sentence(self.cause.title)} ({figures})"

    @property
    def size(self) -> str:
        cause = self.cause
        return f"{counted(cause.leaks, cause.unit)} in {counted(cause.documents, 'document')}"

    @property
    def link(self) -> str:
        result = self.result
        return documents_link(dataset=result.dataset, method=result.method, cause=self.cause.key)

    @property
    def gain(self) -> str:
        """Empty if no masking was tried."""
        trial = self.cause.trial
        if trial is None:
            return ""
        points = round(100 * trial.gain)
        gained = f"gains {counted(points, 'point')}" if points > 0 else "gains nothing"
        return f"masking {gained} for {percent(trial.words_masked)} of the words"

    @property
    def tried(self) -> str:
        trial = self.cause.trial
        if trial is None:
            return ""
        figure = in_sentence(plain_title(metrics_of([self.result])[trial.metric]))
        adversary = self.result.settings.get("adversary", "unnamed")
        return (
            f"We masked these words in {trial.documents:,} of the "
            f"{counted(self.cause.documents, 'document')}. There, {figure} went from "
            f"{percent(trial.before)} to {percent(trial.after)}, and {percent(trial.words_masked)} "
            f"of the words were lost. The same adversary ({adversary}) that pointed at the words "
            "judged the result, so another may gain less."
        )


@dataclass(frozen=True)
class FixList:
    """One result's causes, the most harmful first."""

    result: Result
    about: str
    fixes: list[Fix]
    # The first of its dataset.
    leading: bool


def fix_lists(summary: RunSummary) -> list[FixList]:
    """Reference lines have none: nobody will mend them."""
    lists = []
    for group in groups_of(summary):
        results = group.best_first()
        usable = [result for result in results if not is_reference(result)]
        for number, result in enumerate(r for r in usable or results if r.causes):
            about = f"{result.method} on {group.title}"
            lists.append(FixList(result, about, _fixes(result), number == 0))
    return lists


def first_fix(result: Result) -> list[str]:
    return [f"Fix first: {fix}." for fix in _fixes(result)[:1]]


def advice(summary: RunSummary) -> list[Remarks]:
    return [
        Remarks(
            f"What to fix first in {each.about}",
            [f"{n}. {fix}. {fix.cause.advice}" for n, fix in enumerate(each.fixes[:_ADVISED], 1)],
        )
        for each in fix_lists(summary)
    ]


def _fixes(result: Result) -> list[Fix]:
    return [Fix(result, cause) for cause in sorted(result.causes, key=lambda cause: -cause.harm)]
