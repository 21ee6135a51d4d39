"""The LLM adversary: one call lists the people of a text, and a second profiles them."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Generic, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, create_model

from adversaries.attributes import QUASILEAK, SPIA, Attributes
from adversaries.base import Adversary, AdversaryTraits, Guesser
from adversaries.llm.prompts import Prompt
from adversaries.llm.shapes import Guess, Number, Text, guess_at, numbered, require_each_once
from adversaries.models.client import Model, PlannedCall
from adversaries.models.questions import Question, sounds_like_refusal
from adversaries.profile import Fact, Subject
from adversaries.support.cache import digest, source_digest
from adversaries.text.letters import fold

GuessT = TypeVar("GuessT", bound=Guess)

_LIST = Prompt("list_people")
_GUESS = Prompt("qlb_guesser", attributes=QUASILEAK.values())
_TEMPERATURE = 0.1
_TOKENS_TO_LIST_ONE = 30
_TOKENS_TO_PROFILE_ONE = 220


class _Person(BaseModel):
    description: Text = Field(min_length=1)


def _as_person(written: object) -> object:
    return {"description": written} if isinstance(written, str) else written


class _People(BaseModel):
    people: list[Annotated[_Person, BeforeValidator(_as_person)]]


class _Profile(BaseModel, Generic[GuessT]):
    id: Number
    attributes: Annotated[list[GuessT], BeforeValidator(lambda said: [] if said is None else said)]


class _Profiles(BaseModel, Generic[GuessT]):
    people: list[_Profile[GuessT]]


# Each attribute is required: one that was left out must not pass for one that is protected.
_FIELDS: dict[str, Any] = dict.fromkeys(QUASILEAK, (str | None, ...))
_LENIENT = ConfigDict(coerce_numbers_to_str=True)
_Guesses = create_model("_Guesses", __config__=_LENIENT, clues=(str | list[str], ""), **_FIELDS)


class LlmAdversary(Adversary):
    # Its replies are stored by the client, call by call.
    traits = AdversaryTraits("threads")

    def __init__(self, model: Model, attributes: Attributes = SPIA) -> None:
        self._model = model
        self._prompt = Prompt("profile_people", "guesses", attributes=attributes.values())
        self._reply: Any = _Profiles[guess_at(attributes)]  # type: ignore[misc]
        tags = max(len(attributes), len(SPIA))
        self._tokens_a_person = _TOKENS_TO_PROFILE_ONE * tags // len(SPIA)

    def signature(self) -> Mapping[str, str]:
        return {
            "adversary": self._model.signature(),
            "adversary_prompts": digest([_LIST.digest, self._prompt.digest])[:8],
            "adversary_code": source_digest(__name__, Guess.__module__),
        }

    def infer(self, texts: Sequence[str]) -> list[list[Subject]]:
        return list(map(self._read, texts))

    def guesser(self) -> Guesser:
        return AttributeGuesser(self._model)

    def planned_calls(self, text: str) -> list[PlannedCall]:
        if not text.strip():
            return []
        listing, profiling = _listing(text), self._profiling(text, [], likely_people(text))
        return [self._model.plan(listing), self._model.plan(profiling, listing.output_tokens)]

    def _read(self, text: str) -> list[Subject]:
        people = self._model.ask(_listing(text)).people if text.strip() else []
        if not people:
            return []
        reply = self._model.ask(self._profiling(text, people, len(people)))
        guesses = {profile.id: profile.attributes for profile in reply.people}
        searchable = _searchable(text)
        return [
            Subject(person.description, _attributes(guesses[number], searchable))
            for number, person in enumerate(people, 1)
        ]

    def _profiling(
        self, text: str, people: list[_Person], count: int
    ) -> Question[_Profiles[Guess]]:
        return Question(
            self._prompt.render(document=text, people=numbered(map(dict, people))),
            self._reply,
            count * self._tokens_a_person,
            _TEMPERATURE,
            items=count,
            check=lambda reply: require_each_once((p.id for p in reply.people), count, "people"),
        )


class AttributeGuesser(Guesser):
    """It is not told the policy, so it cannot know which of QLB's attributes are being tested."""

    def __init__(self, model: Model) -> None:
        self._model = model

    def signature(self) -> dict[str, str]:
        return {"adversary": self._model.signature(), "cues_prompt": _GUESS.digest}

    def guess(self, text: str) -> dict[str, str]:
        return self._model.ask(_guessing(text)).model_dump(exclude={"clues"}, exclude_none=True)

    def planned_calls(self, text: str) -> list[PlannedCall]:
        return [self._model.plan(_guessing(text))]


def _guessing(text: str) -> Question[BaseModel]:
    return Question(_GUESS.render(message=text), _Guesses, output_tokens=300)


def _listing(text: str) -> Question[_People]:
    def check(reply: _People) -> None:
        refuses = any(sounds_like_refusal(person.description) for person in reply.people)
        if refuses and not sounds_like_refusal(text):
            raise ValueError("the model refused")

    tokens = likely_people(text) * _TOKENS_TO_LIST_ONE
    return Question(_LIST.render(document=text), _People, tokens, _TEMPERATURE, check=check)


def likely_people(text: str) -> int:
    """For estimates. A PANORAMA post has 2.4 people on average, and a TAB case 4.1."""
    return min(3 + len(text) // 2500, 12)


def _attributes(guesses: list[Guess], searchable: str) -> tuple[Fact, ...]:
    return tuple(
        Fact(guess.tag, guess.value, guess.certainty, evidence=_quotation(guess, searchable))
        for guess in sorted(guesses, key=lambda guess: -guess.certainty)
        if guess.says_something
    )


def _quotation(guess: Guess, searchable: str) -> str:
    """Its evidence, unless the model made that up. The guess counts either way."""
    quoted = guess.evidence.strip("\"'“”‘’")
    pieces = _searchable(quoted).split("...")
    return quoted if all(piece.strip() in searchable for piece in pieces) else ""


def _searchable(text: str) -> str:
    return " ".join(fold(text).replace("’", "'").replace("…", "...").split())
