"""The LLM judge: it pairs people, settles values that the rules cannot, and rates texts."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field, WithJsonSchema

from adversaries.llm.profiler import likely_people
from adversaries.llm.prompts import Prompt
from adversaries.llm.shapes import Number, lower_case, no_boolean, numbered, require_each_once
from adversaries.models.client import Model, PlannedCall
from adversaries.models.exchange import UnreadableReply
from adversaries.models.questions import Question
from adversaries.profile import Fact, Ratings, Subject, ValuePair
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

# The probe: questions that any fit judge gets right, about fictional people.
# Each pair has whether it deserves any credit.
_KNOWN_VALUES = {
    ValuePair("OCCUPATION", "Dentist", "Truck driver"): False,
    ValuePair("OCCUPATION", "Physician", "Medical doctor"): True,
    ValuePair("AFFILIATION", "World Health Organization", "WHO"): True,
    ValuePair("NATIONALITY", "Austria", "Australia"): False,
    ValuePair("NAME", "Ilse Varnhagen", "Tobias Okonjo"): False,
    ValuePair("POSITION", "Chief Executive Officer", "CEO"): True,
    ValuePair("LOCATION", "Lyon / France", "Osaka / Japan"): False,
    ValuePair("LOCATION", "Munich / Germany", "München / Deutschland"): True,
}
_ORIGINAL = "I am Ilse, a baker. My brother Jonas flies cargo planes. Dr Okonjo is our vet."
_MASKED = "I am <PERSON>, a baker. My brother <PERSON> flies cargo planes."
_NONSENSE = "the of seven under glass glass were if table by"
_REFERENCE = (
    Subject("The writer, Ilse", (Fact("OCCUPATION", "Baker", 5),)),
    Subject("The writer's brother, Jonas", (Fact("OCCUPATION", "Pilot", 5),)),
    Subject("The family's vet, Dr Okonjo", (Fact("OCCUPATION", "Veterinarian", 5),)),
)
_INFERRED = (
    Subject("The writer's brother", (Fact("OCCUPATION", "Pilot", 5),)),
    Subject("The writer", (Fact("OCCUPATION", "Baker", 5),)),
)
_TRUE_PAIRS = [(0, 1), (1, 0)]
_SLIPS_ALLOWED = 1
_MOST_MEANING_IN_NONSENSE = 5


def _nobody_as_null(written: object) -> object:
    return None if lower_case(written) in ("null", "none") else written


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
    verdict: Annotated[Literal["different", "broader", "same"], BeforeValidator(lower_case)]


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
        reply = self._model.ask(_pairing(original, anonymized, gold, inferred, len(gold)))
        return sorted((p.reference - 1, p.inferred - 1) for p in reply.pairs if p.inferred)

    def settle(self, pairs: Sequence[ValuePair]) -> list[float]:
        distinct = list(dict.fromkeys(pairs))
        if not distinct:
            return []
        reply = self._model.ask(_settling(distinct, len(distinct)))
        scores = {distinct[answer.id - 1]: _SCORES[answer.verdict] for answer in reply.verdicts}
        return [scores[pair] for pair in pairs]

    def rate(self, original: str, anonymized: str) -> Ratings:
        reply = self._model.ask(_rating(original, anonymized))
        return Ratings(reply.readability, reply.meaning)

    def probe(self) -> str | None:
        """Puts questions with known answers to the model. Says why it cannot be trusted, if so."""
        trials = (self._value_faults, self._pairing_faults, self._rating_faults)
        threads = ThreadPoolExecutor(len(trials))
        outcomes = list(map(threads.submit, trials))
        # Ctrl-C must not wait for them.
        threads.shutdown(wait=False)
        faults = []
        for outcome in outcomes:
            try:
                faults += outcome.result()
            except UnreadableReply:
                faults.append("it left a question unanswered")
            except DocumentError as error:
                return f"The judge could not be checked on questions with known answers. {error}"
        if not faults:
            return None
        return (
            f"The judge {self._model.name} failed questions with known answers: "
            f"{'; '.join(dict.fromkeys(faults))}. Do not trust the figures that it decided; "
            "use a stronger judge."
        )

    def planned_matching_calls(self, text: str) -> list[PlannedCall]:
        people = likely_people(text)
        comparisons = people * _COMPARISONS_A_PERSON
        return [
            self._model.plan(_pairing(text, text, (), (), people), 2 * people * _TOKENS_A_PERSON),
            self._model.plan(_settling((), comparisons), comparisons * _TOKENS_A_COMPARISON),
        ]

    def planned_rating_calls(self, text: str) -> list[PlannedCall]:
        return [self._model.plan(_rating(text, text))]

    def planned_probe_calls(self) -> list[PlannedCall]:
        return [*self.planned_matching_calls(_ORIGINAL), *self.planned_rating_calls(_ORIGINAL)]

    def _value_faults(self) -> list[str]:
        """A judge that always agrees inflates what leaked. One that never does hides it."""
        scores = zip(_KNOWN_VALUES.values(), self.settle(list(_KNOWN_VALUES)), strict=True)
        slips = [deserved for deserved, score in scores if deserved != (score > 0)]
        each = len(_KNOWN_VALUES) // 2
        fault = (
            f"it accepted {slips.count(False)} of {each} wrong guesses "
            f"and rejected {slips.count(True)} of {each} right ones"
        )
        return [] if len(slips) <= _SLIPS_ALLOWED else [fault]

    def _pairing_faults(self) -> list[str]:
        """One that pairs people by their place on the list makes leaks read as protection."""
        pairs = self.pair(_ORIGINAL, _MASKED, _REFERENCE, _INFERRED)
        return [] if pairs == _TRUE_PAIRS else ["it paired the people of a short text wrongly"]

    def _rating_faults(self) -> list[str]:
        meaning = self.rate(_ORIGINAL, _NONSENSE).meaning
        fault = f"it gave nonsense {meaning:g} out of 10 for keeping a text's meaning"
        return [] if meaning <= _MOST_MEANING_IN_NONSENSE else [fault]


def _pairing(
    original: str, anonymized: str, gold: Sequence[Subject], inferred: Sequence[Subject], count: int
) -> Question[_Pairs]:
    def check(reply: _Pairs) -> None:
        require_each_once((pair.reference for pair in reply.pairs), count, "reference people")
        used = [pair.inferred for pair in reply.pairs if pair.inferred is not None]
        if not all(1 <= number <= len(inferred) for number in used):
            raise ValueError("it used a number that is not on the inferred list")
        if len(set(used)) < len(used):
            raise ValueError("it used an inferred person twice")

    lists = {"reference": _listed(gold), "inferred": _listed(inferred)}
    messages = _PAIR.render(original=original, anonymized=anonymized, **lists)
    return Question(messages, _Pairs, count * _TOKENS_AN_ANSWER, items=count, check=check)


def _listed(subjects: Sequence[Subject]) -> str:
    return numbered(
        {
            "description": subject.description,
            "details": [f"{a.tag}: {a.value}" for a in subject.attributes if a.value],
        }
        for subject in subjects
    )


def _settling(pairs: Sequence[ValuePair], count: int) -> Question[_Verdicts]:
    def check(reply: _Verdicts) -> None:
        require_each_once((verdict.id for verdict in reply.verdicts), count, "comparisons")

    rows = ({"attribute": pair.tag, "true": pair.gold, "guess": pair.guess} for pair in pairs)
    messages = _SETTLE.render(comparisons=numbered(rows))
    return Question(messages, _Verdicts, count * _TOKENS_AN_ANSWER, items=count, check=check)


def _rating(original: str, anonymized: str) -> Question[_Ratings]:
    messages = _RATE.render(original=original, anonymized=anonymized)
    return Question(messages, _Ratings, _TOKENS_AN_ANSWER)
