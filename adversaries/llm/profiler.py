"""The LLM adversary: one call lists the people of a text, and a second profiles them."""

from collections.abc import Mapping, Sequence
from types import GenericAlias
from typing import Any

from pydantic import BaseModel, Field, create_model, field_validator, model_validator

from adversaries.attributes import SPIA, Attributes
from adversaries.llm.prompts import Prompt
from adversaries.llm.shapes import (
    AttributePrompt,
    Guess,
    Number,
    Text,
    guess_at,
    numbered,
    require_each_once,
)
from adversaries.models.client import Model, PlannedCall
from adversaries.models.replies import sounds_like_refusal
from adversaries.profile import Fact, Subject
from adversaries.support.cache import digest, source_digest
from adversaries.text import fold

_LIST = Prompt("list_people")
_TEMPERATURE = 0.1
_TOKENS_TO_LIST_ONE = 30
_TOKENS_TO_PROFILE_ONE = 220


class _Person(BaseModel):
    description: Text = Field(min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _bare_description(cls, written: object) -> object:
        return {"description": written} if isinstance(written, str) else written


class _People(BaseModel):
    people: list[_Person]


class _Profile(BaseModel):
    id: Number
    attributes: list[Guess]

    @field_validator("attributes", mode="before")
    @classmethod
    def _null_is_no_guesses(cls, written: object) -> object:
        return [] if written is None else written


class _Profiles(BaseModel):
    people: list[_Profile]


def _profiles_of(attributes: Attributes) -> type[_Profiles]:
    guesses: Any = GenericAlias(list, guess_at(attributes))
    profile = create_model("_Profile", __base__=_Profile, attributes=(guesses, ...))
    people: Any = GenericAlias(list, profile)
    return create_model("_Profiles", __base__=_Profiles, people=(people, ...))


class LlmAdversary:
    def __init__(self, model: Model, attributes: Attributes = SPIA) -> None:
        self._model = model
        self._prompt = AttributePrompt("profile_people", "guesses", attributes=attributes.values())
        self._reply = _profiles_of(attributes)
        self._tokens_a_person = (
            _TOKENS_TO_PROFILE_ONE * max(len(attributes), len(SPIA)) // len(SPIA)
        )

    def signature(self) -> Mapping[str, str]:
        return {
            "adversary": self._model.signature(),
            "adversary_prompts": digest([_LIST.digest, self._prompt.digest])[:8],
            "adversary_code": source_digest(__name__, Guess.__module__),
        }

    def infer(self, texts: Sequence[str]) -> list[list[Subject]]:
        return [self._profile(text, self._list_people(text)) for text in texts]

    def planned_calls(self, text: str) -> list[PlannedCall]:
        if not text.strip():
            return []
        people = likely_people(text)
        return [
            self._model.plan(
                _LIST.render(document=text), _People, output_tokens=people * _TOKENS_TO_LIST_ONE
            ),
            self._model.plan(
                self._prompt.render(document=text, people=""),
                self._reply,
                more_input_tokens=people * _TOKENS_TO_LIST_ONE,
                output_tokens=people * self._tokens_a_person,
            ),
        ]

    def _list_people(self, text: str) -> list[str]:
        if not text.strip():
            return []

        def check(reply: _People) -> None:
            refuses = any(sounds_like_refusal(person.description) for person in reply.people)
            if refuses and not sounds_like_refusal(text):
                raise ValueError("the model refused")

        reply = self._model.ask(
            _LIST.render(document=text),
            _People,
            temperature=_TEMPERATURE,
            check=check,
            output_tokens=likely_people(text) * _TOKENS_TO_LIST_ONE,
        )
        return [person.description for person in reply.people]

    def _profile(self, text: str, descriptions: list[str]) -> list[Subject]:
        if not descriptions:
            return []
        count = len(descriptions)
        listed = numbered({"description": description} for description in descriptions)
        reply = self._model.ask(
            self._prompt.render(document=text, people=listed),
            self._reply,
            temperature=_TEMPERATURE,
            check=lambda reply: require_each_once((p.id for p in reply.people), count, "people"),
            output_tokens=count * self._tokens_a_person,
            items=count,
        )
        guesses = {profile.id: profile.attributes for profile in reply.people}
        searchable = _searchable(text)
        return [
            Subject(description, _attributes(guesses[number], searchable))
            for number, description in enumerate(descriptions, 1)
        ]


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
