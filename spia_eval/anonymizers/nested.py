"""Keeps the shape of a nested document: an anonymizer gets each string as a text of its own."""

from collections.abc import Iterable, Iterator

from adversaries.support.errors import DocumentError
from spia_eval.anonymizers.base import Anonymizer, Answer, OneByOne
from spia_eval.documents import Document, Nested, Output, Span
from spia_eval.files.nested import leaves_of, placed_leaves, text_of, with_texts


class WholeDocuments(OneByOne):
    """Looks up answers that were made elsewhere, and so is asked for nested documents whole."""


def split(anonymizer: Anonymizer, documents: Iterable[Document]) -> list[Document]:
    """What to hand to the anonymizer. The third string of the document `a` has the id `a#3`."""
    parts = []
    for document in documents:
        if _to_split(anonymizer, document) is None:
            parts.append(document)
            continue
        texts = (leaf.text for leaf in leaves_of(document.nested) if not leaf.is_key)
        parts += (Document(f"{document.id}#{n}", text) for n, text in enumerate(texts, 1))
    return parts


def join(
    anonymizer: Anonymizer, documents: Iterable[Document], answers: Iterable[Answer]
) -> list[Answer]:
    """One answer a document, from the answers to `split`. A string that fails fails them all."""
    remaining = iter(answers)
    values = (_to_split(anonymizer, document) for document in documents)
    return [next(remaining) if value is None else _joined(value, remaining) for value in values]


def _to_split(anonymizer: Anonymizer, document: Document) -> Nested | None:
    return None if isinstance(anonymizer, WholeDocuments) else document.nested


def _joined(value: Nested, answers: Iterator[Answer]) -> Answer:
    placed = list(placed_leaves(value))
    taken = [Output(leaf.text, reused=True) if leaf.is_key else next(answers) for _, leaf in placed]
    outputs: list[Output] = []
    spans: list[Span] = []
    spans_tell_all = True
    for (start, leaf), answer in zip(placed, taken, strict=True):
        if isinstance(answer, DocumentError):
            return answer
        outputs.append(answer)
        spans += ((start + first, start + last) for first, last in answer.spans or ())
        spans_tell_all &= answer.spans is not None or answer.text == leaf.text
    changed = with_texts(value, (output.text for output in outputs))
    return Output(
        text_of(changed),
        tuple(spans) if spans and spans_tell_all else None,
        reused=all(output.reused for output in outputs),
        nested=changed,
    )
