"""Cuts the datasets into rounds that fit in memory, so that documents stream through a run."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from spia_eval.documents import Dataset, Document

Item = TypeVar("Item")

_SECTION_DOCUMENTS = 1_000
# In characters or bytes.
_SECTION_SIZE = 20_000_000


class Section(NamedTuple):
    """Documents of one dataset. The chance control shuffles within a section."""

    dataset: Dataset
    documents: list[Document]


def chunks(
    items: Iterable[Item], size_of: Callable[[Item], int], most: int
) -> Iterator[list[Item]]:
    """Of `most` items, or fewer where they would fill the memory."""
    chunk, size = [], 0
    for item in items:
        chunk.append(item)
        size += size_of(item)
        if len(chunk) == most or size >= _SECTION_SIZE:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def rounds(datasets: Sequence[Dataset]) -> Iterator[list[Section]]:
    """Small datasets share a round, which keeps the workers busy. No id repeats within one."""
    together: list[Section] = []
    ids: set[str] = set()
    for dataset in datasets:
        # Even sizes, so that no last section is too small to shuffle.
        most = math.ceil(dataset.size / max(1, math.ceil(dataset.size / _SECTION_DOCUMENTS)))
        for documents in chunks(dataset.documents(), lambda each: len(each.text), most):
            new_ids = {document.id for document in documents}
            crowded = any(other.dataset is dataset for other in together) or (
                len(ids) + len(new_ids) > 2 * _SECTION_DOCUMENTS
            )
            if crowded or ids & new_ids:
                yield together
                together, ids = [], set()
            together.append(Section(dataset, documents))
            ids |= new_ids
    if together:
        yield together
