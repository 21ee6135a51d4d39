"""`--adversary file:PATH`: inferences that were made elsewhere."""

from collections.abc import Iterable, Mapping, Sequence

from adversaries.base import Adversary, AdversaryTraits
from adversaries.profile import Subject
from adversaries.support.cache import digest
from adversaries.support.errors import InputError
from spia_eval.datasets import read_inferences
from spia_eval.datasets.ids import SavedIds
from spia_eval.documents import Document
from spia_eval.settings import Settings


class SavedInferences(Adversary):
    traits = AdversaryTraits("inline")

    def __init__(self, path: str, settings: Settings) -> None:
        self._subjects = read_inferences(path)
        self._ids = SavedIds(self._subjects, path, "inferences")

    def signature(self) -> Mapping[str, str]:
        content = digest(repr(sorted(self._subjects.items())))
        return {"adversary": "file", "adversary_file": content[:8]}

    def infer(self, texts: Sequence[str]) -> list[list[Subject]]:
        raise InputError("An audit's adversary reads the originals too, so it cannot be file:.")

    def check(self, documents: Iterable[Document], methods: int, *, limited: bool) -> None:
        if methods > 1:
            raise InputError(
                "Saved inferences were made from one method's output, and would lend its "
                "protection to the others. Run each method with its own --adversary file:."
            )
        self._ids.check((document.id for document in documents), limited=limited)

    def subjects_of(self, document: Document) -> list[Subject]:
        return self._subjects[self._ids.find(document.id) or document.id]
