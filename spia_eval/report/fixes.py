"""What to fix first, in plain words."""

from collections.abc import Iterator
from dataclasses import dataclass

from spia_eval.causes.names import in_sentence
from spia_eval.report.blocks import counted, percent
from spia_eval.report.results import groups_of, plain_title
from spia_eval.stats.comparability import without_references
from spia_eval.store.catalog import metrics_of
from spia_eval.store.schema import Cause, Result, RunSummary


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
    def gain(self) -> str:
        """Empty if no masking was tried."""
        if (trial := self.cause.trial) is None:
            return ""
        points = round(100 * trial.gain)
        gained = f"gains {counted(points, 'point')}" if points > 0 else "gains nothing"
        return f"masking {gained} for {percent(trial.words_masked)} of the words"

    @property
    def tried(self) -> str:
        if (trial := self.cause.trial) is None:
            return ""
        figure = in_sentence(plain_title(metrics_of([self.result])[trial.metric]))
        return (
            f"We masked these words in {trial.documents:,} of the "
            f"{counted(self.cause.documents, 'document')}. There, {figure} went from "
            f"{percent(trial.before)} to {percent(trial.after)}, and {percent(trial.words_masked)} "
            f"of the words were lost. The same adversary ({self.result.adversary}) that pointed "
            "at the words judged the result, so another may gain less."
        )


def fixes_of(result: Result) -> list[Fix]:
    """The most harmful first."""
    return [Fix(result, cause) for cause in sorted(result.causes, key=lambda cause: -cause.harm)]


def fix_lists(summary: RunSummary) -> Iterator[tuple[str, list[Fix], bool]]:
    """For each result: what it is, its fixes, and whether it is the first of its dataset."""
    for group in groups_of(summary):
        results = without_references(group.best_first())
        for number, result in enumerate(each for each in results if each.causes):
            yield f"{result.method} on {group.title}", fixes_of(result), number == 0
