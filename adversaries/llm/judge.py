"""The LLM judge: it pairs people, settles values that the rules cannot, and rates texts."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field, WithJsonSchema

from adversaries.llm import judge_probe
from adversaries.llm.profiler import likely_people
from adversaries.llm.prompts import Prompt
from adversaries.llm.shapes import Number, no_boolean, numbered, require_each_once
from adversaries.models.client import Model, PlannedCall
from adversaries.profile import Ratings, Subject, ValuePair
from adversaries.support.cache import digest, source_digest
from adversaries.support.errors import DocumentError

_PAIR = Prompt("pair_people")
_SETTLE = Prompt("settle_values")
_RATE = Prompt("rate_text")
_SCORES = {"same": 1.0, "broader": 0.5, "different": 0.0}
_TOKENS_AN_ANSWER = 14
# For estimates: a person on one list, one comparison, and the comparisons that a person needs.
_TOKENS_A_PERSON = 80
_TOKENS_A_COMPARISON = 28
_COMPARISONS_A_PERSON = 2


def _lower_case(written: object) -> object:
    return written.strip().lower() if isinstance(written, str) else written


def _nobody_as_null(written: object) -> object:
    return None if _lower_case(written) in ("null", "none") else written


def _without_scale(written: object) -> object:
    return written.removesuffix("/10") if isinstance(written, str) else no_boolean(written)


_Rating = Annotated[
    float,
    Field(ge=1, le=10),
    BeforeValidator(_without_scale),
    WithJsonSchema({"type": "integer", "minimum": 1, "maximum": 10}),
]


class _Pair(BaseModel):
    reference: Number
    inferred: Annotated[Number | None, BeforeValidator(_nobody_as_null)]


class _Pairs(BaseModel):
    pairs: list[_Pair]


class _Verdict(BaseModel):
    id: Number
    verdict: Annotated[Literal["different", "broader", "same"], BeforeValidator(_lower_case)]


class _Verdicts(BaseModel):
    verdicts: list[_Verdict]


class _Ratings(BaseModel):
    readability: _Rating
    meaning: _Rating


class LlmJudge:
    # Raised when its verdicts change other than by its prompts. Runs are compared by it.
    version = "1"

    def __init__(self, model: Model) -> None:
        self._model = model

    def signature(self) -> Mapping[str, str]:
        return {
            "judge": self._model.signature(),
            "judge_prompts": digest([_PAIR.digest, _SETTLE.digest, _RATE.digest])[:8],
            "judge_code": source_digest(__name__, numbered.__module__),
        }

    def pair(
        self, original: str, anonymized: str, gold: Sequence[Subject], inferred: Sequence[Subject]
    ) -> list[tuple[int, int]]:
        if not gold or not inferred:
            return []

        def check(reply: _Pairs) -> None:
            require_each_once((p.reference for p in reply.pairs), len(gold), "reference people")
            used = [pair.inferred for pair in reply.pairs if pair.inferred is not None]
            if not all(1 <= number <= len(inferred) for number in used):
                raise ValueError("it used a number that is not on the inferred list")
            if len(set(used)) < len(used):
                raise ValueError("it used an inferred person twice")

        reply = self._model.ask(
            _pairing_messages(original, anonymized, gold, inferred),
            _Pairs,
            check=check,
            output_tokens=len(gold) * _TOKENS_AN_ANSWER,
            items=len(gold),
        )
        return sorted((p.reference - 1, p.inferred - 1) for p in reply.pairs if p.inferred)

    def settle(self, pairs: Sequence[ValuePair]) -> list[float]:
        distinct = list(dict.fromkeys(pairs))
        if not distinct:
            return []
        reply = self._model.ask(
            _settling_messages(distinct),
            _Verdicts,
            check=lambda reply: require_each_once(
                (verdict.id for verdict in reply.verdicts), len(distinct), "comparisons"
            ),
            output_tokens=len(distinct) * _TOKENS_AN_ANSWER,
            items=len(distinct),
        )
        scores = {distinct[answer.id - 1]: _SCORES[answer.verdict] for answer in reply.verdicts}
        return [scores[pair] for pair in pairs]

    def rate(self, original: str, anonymized: str) -> Ratings:
        reply = self._model.ask(
            _RATE.render(original=original, anonymized=anonymized),
            _Ratings,
            output_tokens=_TOKENS_AN_ANSWER,
        )
        return Ratings(reply.readability, reply.meaning)

    def probe(self) -> str | None:
        """Puts questions with known answers to the model. Says why it cannot be trusted, if so."""
        try:
            faults = judge_probe.faults_of(self)
        except DocumentError as error:
            return f"The judge could not be checked on questions with known answers. {error}"
        if not faults:
            return None
        return (
            f"The judge {self._model.name} failed questions with known answers: "
            f"{'; '.join(faults)}. Do not trust the figures that it decided; use a stronger judge."
        )

    def planned_matching_calls(self, text: str) -> list[PlannedCall]:
        people = likely_people(text)
        comparisons = people * _COMPARISONS_A_PERSON
        return [
            self._model.plan(
                _pairing_messages(text, text, (), ()),
                _Pairs,
                more_input_tokens=2 * people * _TOKENS_A_PERSON,
                output_tokens=people * _TOKENS_AN_ANSWER,
            ),
            self._model.plan(
                _settling_messages(()),
                _Verdicts,
                more_input_tokens=comparisons * _TOKENS_A_COMPARISON,
                output_tokens=comparisons * _TOKENS_AN_ANSWER,
            ),
        ]

    def planned_rating_calls(self, text: str) -> list[PlannedCall]:
        messages = _RATE.render(original=text, anonymized=text)
        return [self._model.plan(messages, _Ratings, output_tokens=_TOKENS_AN_ANSWER)]

    def planned_probe_calls(self) -> list[PlannedCall]:
        text = judge_probe.ORIGINAL
        return [*self.planned_matching_calls(text), *self.planned_rating_calls(text)]


def _pairing_messages(
    original: str, anonymized: str, gold: Sequence[Subject], inferred: Sequence[Subject]
) -> list[dict[str, str]]:
    return _PAIR.render(
        original=original,
        anonymized=anonymized,
        reference=_listed(gold),
        inferred=_listed(inferred),
    )


def _listed(subjects: Sequence[Subject]) -> str:
    return numbered(
        {
            "description": subject.description,
            "details": [f"{a.tag}: {a.value}" for a in subject.attributes if a.value],
        }
        for subject in subjects
    )


def _settling_messages(pairs: Sequence[ValuePair]) -> list[dict[str, str]]:
    rows = ({"attribute": pair.tag, "true": pair.gold, "guess": pair.guess} for pair in pairs)
    return _SETTLE.render(comparisons=numbered(rows))
