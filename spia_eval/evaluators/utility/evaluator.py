"""Utility: how much of the text is left, and, by a judge, how well it reads and what it means."""

from collections.abc import Mapping

from adversaries.base import PlannedCalls
from adversaries.profile import Judge, Ratings
from adversaries.support.errors import DocumentError
from adversaries.text import find_placeholders
from spia_eval.documents import Document, ProtocolName
from spia_eval.evaluators.base import (
    Case,
    Caveat,
    Counts,
    Evaluation,
    Evaluator,
    EvaluatorContext,
)
from spia_eval.evaluators.utility.metrics import METRICS
from spia_eval.evaluators.utility.rouge import rouge_l

_TOP_RATING = 10
_LOWEST_RATINGS = Ratings(readability=1, meaning=1)
# An output has little left with under this share of the original's letters and digits.
_LITTLE = 0.2


class UtilityEvaluator(Evaluator):
    name = "utility"
    metrics = METRICS
    question = "How much of the text is left?"
    about = "How much of the text is left to use"
    judged = True

    @classmethod
    def build(cls, context: EvaluatorContext) -> Evaluator:
        return cls(context.settings.protocol, context.judge)

    def __init__(self, protocol: ProtocolName, judge: Judge | None = None) -> None:
        self._protocol = protocol
        self._judge = judge

    def signature(self) -> Mapping[str, str]:
        return self._judge.signature() if self._judge else {}

    def evaluate(self, case: Case) -> Evaluation:
        original, output = case.document.text, case.output.text
        overlap = rouge_l(original, output, self._protocol)
        counts: Counts = {
            "texts": 1,
            "rouge_l": overlap,
            "emptied_texts": int(_substance(output) < _LITTLE * _substance(original)),
        }
        if self._judge is None:
            return Evaluation(counts)
        try:
            ratings = self._judge.rate(original, output) if output.strip() else _LOWEST_RATINGS
        except DocumentError as error:
            return Evaluation(counts, failure=f"The judge could not rate it: {error}")
        return Evaluation(counts | _rated(overlap, ratings))

    def forfeit(self, document: Document) -> Counts:
        """A document that failed gave no text, so a gate on utility charges the worst values."""
        counts: Counts = {"texts": 1, "rouge_l": 0}
        return counts | _rated(0, _LOWEST_RATINGS) if self._judge else counts

    def planned_calls(
        self, context: EvaluatorContext, document: Document, methods: int
    ) -> PlannedCalls:
        return context.judge.planned_rating_calls(document.text) * methods if context.judge else []

    def caveats(self, totals: Mapping[str, float]) -> list[Caveat]:
        emptied = totals.get("emptied_texts", 0)
        if not emptied:
            return []
        message = (
            f"Little text is left in {emptied:,.0f} of {totals['texts']:,.0f} outputs: under "
            f"{_LITTLE:.0%} of the original, placeholders aside. Deleting a text scores as full "
            "protection, so read the privacy figures beside ROUGE-L."
        )
        return [Caveat("little_text_left", message)]


def _rated(overlap: float, ratings: Ratings) -> Counts:
    readability, meaning = ratings.readability / _TOP_RATING, ratings.meaning / _TOP_RATING
    return {
        "rated_texts": 1,
        "readability": readability,
        "meaning": meaning,
        "utility": (overlap + readability + meaning) / 3,
    }


def _substance(text: str) -> int:
    """The letters and digits outside placeholders."""
    in_placeholders = "".join(text[start:end] for start, end in find_placeholders(text))
    return sum(map(str.isalnum, text)) - sum(map(str.isalnum, in_placeholders))
