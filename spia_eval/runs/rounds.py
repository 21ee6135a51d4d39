"""Cuts the datasets into rounds that fit in memory, so that documents stream through a run."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from spia_eval.documents import Dataset, Document

_BLOCK_DOCUMENTS = 1_000
_BLOCK_CHARACTERS = 20_000_000


@dataclass(frozen=True)
class Block:
    """Documents of one dataset. The chance control shuffles within a block."""

    dataset: Dataset
    documents: list[Document]


def _blocks(dataset: Dataset) -> Iterator[Block]:
    # Even sizes, so that no last block is too small to shuffle.
    size = math.ceil(dataset.size / max(1, math.ceil(dataset.size / _BLOCK_DOCUMENTS)))
    documents: list[Document] = []
    characters = 0
    for document in dataset.documents():
        documents.append(document)
        characters += len(document.text)
        if len(documents) == size or characters >= _BLOCK_CHARACTERS:
            yield Block(dataset, documents)
            documents, characters = [], 0
    if documents:
        yield Block(dataset, documents)


def rounds(datasets: Sequence[Dataset]) -> Iterator[list[Block]]:
    """Small datasets share a round, which keeps the workers busy. No id repeats within one."""
    together: list[Block] = []
    ids: set[str] = set()
    for dataset in datasets:
        for block in _blocks(dataset):
            new_ids = {document.id for document in block.documents}
            crowded = any(other.dataset is dataset for other in together) or (
                len(ids) + len(new_ids) > 2 * _BLOCK_DOCUMENTS
            )
            if crowded or ids & new_ids:
                yield together
                together, ids = [], set()
            together.append(block)
            ids |= new_ids
    if together:
        yield together
