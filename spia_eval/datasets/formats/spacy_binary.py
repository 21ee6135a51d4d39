"""spaCy's `.spacy` files, read as the rows that `Doc.to_json` would give."""

import zlib
from collections.abc import Iterator, Sequence
from typing import Any

from adversaries.support.errors import describe
from spia_eval.datasets.formats.marks import SPAN_GROUP
from spia_eval.documents import MAX_TEXT_LENGTH
from spia_eval.files.base import Row, Table
from spia_eval.files.limits import MEGABYTE, TooLarge, check_unpacked
from spia_eval.files.source import Source
from spia_eval.files.spool import replayed

SUFFIX = ".spacy"
# spaCy unpacks a file whole and then copies it. This is about two million tokens.
_LARGEST = 250 * MEGABYTE


def is_doc_bin(source: Source) -> bool:
    head = source.head()
    try:
        return head.startswith(b"x") and b"attrs" in zlib.decompressobj().decompress(head, 64)
    except zlib.error:
        return False


def open_doc_bins(name: str, sources: Sequence[Source]) -> Table:
    return Table(name, replayed(row for source in sources for row in _rows(source)))


def _rows(source: Source) -> Iterator[Row]:
    with source.open_bytes() as stream:
        data = stream.read(_LARGEST)
        try:
            _check_size(data)
            # Only now, so that a refusal is quick.
            from spacy.tokens import DocBin
            from spacy.vocab import Vocab

            size = 0
            for number, doc in enumerate(DocBin().from_bytes(data).get_docs(Vocab()), 1):
                # A word is stored once, however long it is and however often it is used.
                size += (length := int(doc.to_array("LENGTH").sum()))
                check_unpacked(size, len(data))
                if length > MAX_TEXT_LENGTH:
                    raise TooLarge(
                        f"document {number} is too large: the limit is {MAX_TEXT_LENGTH:,} "
                        "characters. Split it"
                    )
                yield Row(number, _fields(doc), source.name, "document")
        except (zlib.error, ValueError, LookupError, TypeError, ArithmeticError) as error:
            raise source.error(
                f"the .spacy file is damaged ({describe(error)}). Copy or write it again."
            ) from None


def _check_size(data: bytes) -> None:
    unpacker, size = zlib.decompressobj(), 0
    for start in range(0, len(data), 1 << 14):
        size += len(unpacker.decompress(data[start : start + (1 << 14)]))
        check_unpacked(size, len(data), free=64 * MEGABYTE)
        if size > _LARGEST:
            raise TooLarge(
                f"it is too large: it unpacks to over {_LARGEST // MEGABYTE} MB. "
                "Split it into a folder of .spacy files"
            )


def _fields(doc: Any) -> dict[str, Any]:
    groups = [SPAN_GROUP] if SPAN_GROUP in doc.spans else list(doc.spans)
    spans = list(doc.ents) or [span for group in groups for span in doc.spans[group]]
    fields: dict[str, Any] = {"id": doc.user_data.get("id"), "text": doc.text}
    # Without either, nobody has said that the text has no entities.
    if groups or doc.has_annotation("ENT_IOB"):
        fields["ents"] = [
            {"start": s.start_char, "end": s.end_char, "label": s.label_, "text": s.text}
            for s in spans
        ]
    return fields
