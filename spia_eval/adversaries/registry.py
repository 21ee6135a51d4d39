"""Turns `--adversary` into an adversary. A new one is one entry here."""

import difflib
from collections.abc import Mapping, Sequence
from typing import Any

from adversaries.base import Adversary, AdversaryTraits
from adversaries.profile import Subject
from adversaries.support.errors import DocumentError, InputError, unknown_name
from spia_eval.datasets.subjects import read_subjects
from spia_eval.plugins import Kind, installed
from spia_eval.settings import Settings
from spia_eval.user_code import UserCode, accepts

MODEL = Kind(
    "PROVIDER/MODEL",
    "Any model that litellm can call",
    "adversaries.llm.profiler:LlmAdversary",
    lambda name, settings: (settings.model("adversary", name), settings.chosen_attributes),
)
_FUNCTION = Kind("py:module:function", "Your Python function", ".registry:FunctionAdversary")
KINDS = (
    Kind(
        "offline",
        "Reads on the CPU and needs no key; a stronger one finds more",
        "adversaries.offline:OfflineAdversary",
        lambda _, settings: (settings.chosen_attributes,),
    ),
    MODEL,
    Kind("file:PATH", "Inferences that you saved, in a file or a folder", ".saved:SavedInferences"),
    _FUNCTION,
)


class FunctionAdversary(Adversary):
    """A user's function. It can change unseen, so its answers are never reused."""

    def __init__(self, source: object, settings: Settings) -> None:
        self.code = UserCode.of(source)
        self._attributes = settings.chosen_attributes
        self.traits = AdversaryTraits(self.code.execution)

    def signature(self) -> Mapping[str, str]:
        return self.code.signature("adversary")

    def infer(self, texts: Sequence[str]) -> list[list[Subject]]:
        function = self.code.function("text to people")
        asked = {name: attribute.description for name, attribute in self._attributes.items()}
        more = {"attributes": asked} if accepts(function, "attributes") else {}
        return [self._people(function(text, **more)) for text in texts]

    def _people(self, answer: object) -> list[Subject]:
        people = answer.get("subjects") if isinstance(answer, Mapping) else answer
        if not isinstance(people, list | tuple):
            raise DocumentError(
                f"it returned {type(answer).__name__}, not a list of people. Give [] for nobody"
            )
        try:
            return read_subjects(list(people), self._attributes)
        except ValueError as error:
            raise DocumentError(str(error)) from error


def default_judge(settings: Settings) -> str | None:
    """The first adversary that is a model."""
    named = [_resolve(spec) for spec in _specs(settings) if isinstance(spec, str)]
    return next((spec for kind, spec in named if kind is MODEL), None)


def adversaries_from(settings: Settings) -> dict[str, Adversary]:
    """By the name that each is shown under, in the order of those names."""
    found: dict[str, Adversary] = {}
    for given in _specs(settings):
        if isinstance(given, str):
            kind, spec = _resolve(given)
            name, adversary = given, kind.build(spec, settings, __package__)
        else:
            adversary = FunctionAdversary(given, settings)
            name = adversary.code.label
        while name in found:
            name += "'"
        found[name] = adversary
    return dict(sorted(found.items()))


def _specs(settings: Settings) -> list[Any]:
    given = settings.adversary or Settings.adversary
    specs = list(dict.fromkeys(given)) if isinstance(given, list | tuple) else [given]
    for spec in specs:
        if not isinstance(spec, str) and not callable(spec):
            raise InputError(f"An adversary is a name or a function, not {type(spec).__name__}.")
    return specs


def _resolve(spec: str) -> tuple[Kind, str]:
    """What is no other kind, and no misspelling of one, is taken for a model's name."""
    if kind := next((kind for kind in KINDS if kind.matches(spec)), None):
        return kind, spec
    plugins = installed("adversaries")
    if spec in plugins:
        return _FUNCTION, f"py:{plugins[spec].target}"
    known = [*(kind.usage for kind in KINDS), *plugins]
    if spec == "none" or difflib.get_close_matches(spec.lower(), known, cutoff=0.7):
        raise unknown_name("adversary", spec, known)
    return MODEL, spec
