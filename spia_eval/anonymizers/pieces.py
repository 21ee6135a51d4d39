"""Runs a model over the pieces of long texts."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from adversaries.text.pieces import pieces
from spia_eval.anonymizers.base import LabelledSpan

Found = TypeVar("Found")


def in_pieces(
    texts: Sequence[str], process: Callable[[list[str]], Iterable[Found]]
) -> list[list[tuple[int, Found]]]:
    """For each text, what `process` made of each of its pieces, with the piece's offset."""
    cut = [list(pieces(text)) for text in texts]
    if all(len(parts) == 1 for parts in cut):
        return [[(0, found)] for found in process(list(texts))]
    return [[(at, found) for at, part in parts for found in process([part])] for parts in cut]


def true_offsets(parts: Iterable[tuple[int, Iterable[LabelledSpan]]]) -> list[LabelledSpan]:
    return [(at + start, at + end, label) for at, spans in parts for start, end, label in spans]
