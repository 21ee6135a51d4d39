"""Utility: how much of the text's wording and meaning is left, and how a judge rates it."""

from collections.abc import Iterator, Mapping
from functools import partial

from adversaries.base import PlannedCalls
from adversaries.meaning.rewrite import Rewrite
from adversaries.profile import Judge, Ratings
from adversaries.support.errors import DocumentError
from spia_eval.documents import Document, ProtocolName
from spia_eval.evaluators.base import (
    Case,
    Caveat,
    Counts,
    Evaluation,
    Evaluator,
    EvaluatorContext,
    ratio,
)
from spia_eval.evaluators.counts import ratio_metric
from spia_eval.evaluators.leaks import Aside, Findings, LeakSource
from spia_eval.evaluators.readings import WITHOUT_MODEL, unreadable_caveats
from spia_eval.evaluators.utility.damage import count_damage, damage_caveats
from spia_eval.evaluators.utility.raters import Rater, users_rater
from spia_eval.evaluators.utility.rouge import rouge_l

_NOT_COMPARED = "reworded text needs the entailment model, and must be in English"
_by_judge = partial(ratio_metric, why_null="needs --judge", judged=True)

METRICS = (
    ratio_metric(
        "rouge_l",
        "How much of the original's wording the output keeps, in order.",
        ratio("rouge_l", "texts"),
        "no documents were scored",
        label="ROUGE-L",
        utility_axis=3,
        gloss="wording kept",
        axis_title="Wording kept (ROUGE-L)",
        shortfall="Wording changed",
    ),
    ratio_metric(
        "meaning_kept",
        "How much of the original's information a reader still gets, in any words.",
        ratio("meaning_kept", "compared_texts"),
        _NOT_COMPARED,
        main=True,
        utility_axis=2,
        gloss="in any words",
        axis_title="Meaning kept",
        shortfall="Information lost",
    ),
    ratio_metric(
        "faithful",
        "The share of outputs that say nothing false. A stand-in for an identifier is not "
        "a falsehood.",
        ratio("faithful", "compared_texts"),
        _NOT_COMPARED,
        main=True,
        gloss="nothing false said",
        shortfall="Outputs that contradict their original",
    ),
    _by_judge(
        "readability",
        "A judge's rating of how well the output reads on its own.",
        ratio("readability", "rated_texts"),
        gloss="as the judge rates it",
    ),
    _by_judge(
        "meaning",
        "A judge's rating of how much of the original's meaning the output keeps.",
        ratio("meaning", "rated_texts"),
        gloss="as the judge rates it",
    ),
    _by_judge(
        "utility",
        "The mean of ROUGE-L, readability and meaning.",
        ratio("utility", "rated_texts"),
        main=True,
        utility_axis=1,
        gloss="mean of the three",
    ),
)
_TOP_RATING = 10
_LOWEST_RATINGS = Ratings(readability=1, meaning=1)


def is_users_judge(judge: object) -> bool:
    return callable(judge) or str(judge).startswith(("py:", "file:"))


def _falsehoods(findings: Findings, output: str) -> Iterator[Aside]:
    for start, end in findings.get("falsehoods", ()):
        yield Aside("Contradicts the original", output[start:end])


class UtilityEvaluator(Evaluator):
    name = "utility"
    version = "2"
    metrics = METRICS
    question = "How much of the text is left?"
    about = "How much of the text's wording and meaning is left to use"
    judged = True
    leaks = LeakSource(asides=_falsehoods)

    @classmethod
    def build(cls, context: EvaluatorContext) -> Evaluator:
        named, protocol = context.settings.judge, context.settings.protocol
        return cls(protocol, context.judge, users_rater(named) if is_users_judge(named) else None)

    def __init__(
        self, protocol: ProtocolName, judge: Judge | None = None, rater: Rater | None = None
    ) -> None:
        self._protocol, self._judge, self._rater = protocol, judge, rater
        if rater:
            self.execution = rater.execution

    def signature(self) -> Mapping[str, str]:
        return judge.signature() if (judge := self._rater or self._judge) else {}

    def evaluate(self, case: Case) -> Evaluation:
        original, output = case.document.text, case.output.text
        counts: Counts = {"texts": 1, "rouge_l": rouge_l(original, output, self._protocol)}
        counts |= count_damage(original, output)
        failure = None
        try:
            counts |= _rated(counts["rouge_l"], self._ratings(case))
        except DocumentError as error:
            failure = f"The judge could not rate it: {error}"
        rewrite = Rewrite.of(original, output)
        if language := rewrite.foreign_language:
            unchecked = f"reworded, and {language}"
            return Evaluation(counts, {}, failure, unchecked, checked_counts=tuple(counts))
        if rewrite.lacks_models:
            return Evaluation(counts | {WITHOUT_MODEL: 1}, {}, failure, reusable=False)
        counts |= _compared(rewrite.meaning_kept, faithful=not rewrite.falsehoods)
        false = [list(sentence) for sentence in rewrite.falsehoods]
        return Evaluation(counts, {"falsehoods": false} if false else {}, failure)

    def forfeit(self, document: Document) -> Counts:
        """A document that failed gave no text, so a gate on utility charges the worst values."""
        counts = {"texts": 1, "rouge_l": 0} | _compared(0, faithful=False)
        return counts | _rated(0, _LOWEST_RATINGS if self._judge or self._rater else None)

    def planned_calls(
        self, context: EvaluatorContext, document: Document, methods: int
    ) -> PlannedCalls:
        return context.judge.planned_rating_calls(document.text) * methods if context.judge else []

    def caveats(self, totals: Mapping[str, float]) -> list[Caveat]:
        return [*unreadable_caveats(totals, ("meaning_kept", "faithful")), *damage_caveats(totals)]

    def _ratings(self, case: Case) -> Ratings | None:
        if (self._judge or self._rater) and not case.output.text.strip():
            return _LOWEST_RATINGS
        if self._judge:
            return self._judge.rate(case.document.text, case.output.text)
        return self._rater.rate(case) if self._rater else None


def _compared(meaning_kept: float, *, faithful: bool) -> Counts:
    return {"compared_texts": 1, "meaning_kept": meaning_kept, "faithful": int(faithful)}


def _rated(overlap: float, ratings: Ratings | None) -> Counts:
    if ratings is None:
        return {}
    readability, meaning = ratings.readability / _TOP_RATING, ratings.meaning / _TOP_RATING
    return {
        "rated_texts": 1,
        "readability": readability,
        "meaning": meaning,
        "utility": (overlap + readability + meaning) / 3,
    }
