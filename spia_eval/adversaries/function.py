"""`--adversary py:module:function`, and a function handed to the Python API."""

from collections.abc import Mapping, Sequence

from adversaries.base import Adversary, AdversaryTraits
from adversaries.profile import Subject
from adversaries.support.errors import DocumentError
from spia_eval.datasets.subjects import read_subjects
from spia_eval.settings import Settings
from spia_eval.user_code import UserCode, accepts


class FunctionAdversary(Adversary):
    """It can change unseen, so its answers are never reused."""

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
