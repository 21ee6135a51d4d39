"""`--adversary file:PATH`: inferences that were made elsewhere, in a file or a folder."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import astuple
from pathlib import Path

from adversaries.base import Adversary, AdversaryTraits
from adversaries.profile import Subject
from adversaries.support.cache import digest
from adversaries.support.errors import InputError, first_few
from spia_eval.datasets import read_inferences
from spia_eval.datasets.ids import SavedIds
from spia_eval.documents import Document
from spia_eval.settings import Settings

ORIGINAL = "original"
_NOT_IN_A_FILE_NAME = re.compile(r'[\\/:*?"<>|]')


class SavedInferences(Adversary):
    """A folder has `<method label>.jsonl` for each method, and `original.jsonl` for the control."""

    traits = AdversaryTraits("inline", saved=True)

    def __init__(self, path: str, settings: Settings) -> None:
        self._given, self._path = path, Path(path).expanduser()
        self._settings = settings
        # By method, with None for the originals.
        self._files: dict[str | None, tuple[SavedIds, dict[str, list[Subject]]]] = {}

    def signature(self) -> Mapping[str, str]:
        """The control stands for a folder, so that runs of its other methods compare."""
        signed = [self._files[None]] if None in self._files else self._files.values()
        people = [
            {id: list(map(astuple, found)) for id, found in rows.items()} for _, rows in signed
        ]
        return {"adversary": "file", "adversary_file": digest(people)[:8]}

    def infer(self, texts: Sequence[str]) -> list[list[Subject]]:
        raise InputError("Saved inferences cannot read a new text.")

    def open(
        self, methods: Sequence[str], documents: Callable[[], Iterable[Document]], *, limited: bool
    ) -> None:
        """Raises InputError unless there are inferences for each document under each method."""
        for method, path in self._paths(methods).items():
            subjects = read_inferences(path, self._settings.chosen_attributes)
            ids = SavedIds(subjects, path, "inferences")
            ids.check((document.id for document in documents()), limited=limited)
            self._files[method] = ids, subjects

    def subjects_of(self, document: Document, method: str | None) -> list[Subject] | None:
        if method not in self._files:
            return None
        ids, subjects = self._files[method]
        return subjects[ids.find(document.id) or document.id]

    def _paths(self, methods: Sequence[str]) -> dict[str | None, str]:
        if not self._path.is_dir():
            if len(methods) > 1 or self._settings.mode == "audit":
                raise InputError(
                    "One file of saved inferences was made from one method's output. It would lend "
                    "that method's protection to any other, and an audit needs the originals read "
                    f"too. Give a folder, with <method label>.jsonl for each and {ORIGINAL}.jsonl."
                )
            return {methods[0]: self._given}
        paths = {method: self._file_of(method) for method in methods}
        original = self._file_of(ORIGINAL)
        if len({original, *paths.values()}) <= len(methods):
            raise InputError(
                f"In {self._given}, a method would share its file with another or with the control "
                f"({original.name}). Put another LABEL= in front of it."
            )
        needed = [*paths.values(), *[original] * (self._settings.mode == "audit")]
        if missing := [path.name for path in needed if not path.is_file()]:
            raise InputError(
                f"{self._given} has no {first_few(missing)}. Each method needs a file named after "
                "its label, which LABEL= in front of the method sets."
            )
        found: dict[str | None, str] = {method: str(path) for method, path in paths.items()}
        return found | ({None: str(original)} if original.is_file() else {})

    def _file_of(self, label: str) -> Path:
        names = [f"{name}.jsonl" for name in (label, _NOT_IN_A_FILE_NAME.sub("_", label))]
        there = {path.name for path in self._path.iterdir()}
        return self._path / (names[0] if names[0] in there else names[1])
