"""Cuts the datasets into rounds that fit in memory, so that documents stream through a run."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from spia_eval.documents import Dataset, Document

_SECTION_DOCUMENTS = 1_000
_SECTION_CHARACTERS = 20_000_000


@dataclass(frozen=True)
class Section:
    """Documents of one dataset. The chance control shuffles within a section."""

    dataset: Dataset
    documents: list[Document]


def _sections(dataset: Dataset) -> Iterator[Section]:
    # Even sizes, so that no last section is too small to shuffle.
    size = math.ceil(dataset.size / max(1, math.ceil(dataset.size / _SECTION_DOCUMENTS)))
    documents: list[Document] = []
    characters = 0
    for document in dataset.documents():
        documents.append(document)
        characters += len(document.text)
        if len(documents) == size or characters >= _SECTION_CHARACTERS:
            yield Section(dataset, documents)
            documents, characters = [], 0
    if documents:
        yield Section(dataset, documents)


def rounds(datasets: Sequence[Dataset]) -> Iterator[list[Section]]:
    """Small datasets share a round, which keeps the workers busy. No id repeats within one."""
    together: list[Section] = []
    ids: set[str] = set()
    for dataset in datasets:
        for section in _sections(dataset):
            new_ids = {document.id for document in section.documents}
            crowded = any(other.dataset is dataset for other in together) or (
                len(ids) + len(new_ids) > 2 * _SECTION_DOCUMENTS
            )
            if crowded or ids & new_ids:
                yield together
                together, ids = [], set()
            together.append(section)
            ids |= new_ids
    if together:
        yield together
