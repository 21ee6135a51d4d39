"""brat's standoff format: a `.txt` file for each text, and its spans in an `.ann` beside it."""

import codecs
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from spia_eval.datasets.formats.marks import LabelledText, ToolSpan
from spia_eval.files.base import Row, Table
from spia_eval.files.fields import quoted
from spia_eval.files.paths import is_about_the_data, readable_name
from spia_eval.files.source import Source, read_text

SUFFIX = ".ann"
_MARKS = "brat"
_SPAN_LINE = re.compile(r"(T\S*)\s+(\S+) (\d{1,9} \d{1,9}(?:; ?\d{1,9} \d{1,9})*)(?:\s(.*))?")
# Relations, events, attributes, normalisations, equivalences and notes.
_OTHER_LINE = re.compile(r"(?:[REAMN#]\S*|\*)\s")


def read(row: Mapping[str, Any]) -> LabelledText | None:
    work = row.get(_MARKS)
    return work if isinstance(work, LabelledText) else None


class BratFolder(Table):
    """`names` are paths inside `folder`. A model's predictions may come without their texts."""

    def __init__(self, name: str, folder: Source, names: Sequence[str]) -> None:
        self.name = name
        self._folder = folder
        self._files: dict[str, dict[str, str]] = {}
        for file in names:
            stem, suffix = file[:-4], file[-4:].lower()
            if suffix in (SUFFIX, ".txt"):
                self._files.setdefault(stem, {})[suffix] = file

    def __iter__(self) -> Iterator[Row]:
        for stem, files in self._files.items():
            if SUFFIX not in files and is_about_the_data(files[".txt"]):
                continue
            sources = {kind: self._folder.file(file) for kind, file in files.items()}
            text = read_text(sources[".txt"]) if ".txt" in sources else None
            annotations = [list(_marks(sources[SUFFIX]))] if SUFFIX in sources else []
            if text and annotations and sources[".txt"].head().startswith(codecs.BOM_UTF8):
                annotations = [_without_mark(text, *annotations)]
            fields = {
                "id": readable_name(stem),
                "text": text,
                _MARKS: LabelledText("brat", text, annotations),
            }
            yield Row(0, fields, (sources.get(SUFFIX) or sources[".txt"]).name)


def _without_mark(text: str, marks: list[ToolSpan]) -> list[ToolSpan]:
    """brat counts a byte-order mark as a character, and other writers of its format do not."""
    first = min((mark for mark in marks if mark.quote), default=None, key=lambda mark: mark.start)
    if first is None or text[max(first.start - 1, 0) : first.end - 1] != first.quote:
        return marks
    return [mark._replace(start=max(mark.start - 1, 0), end=mark.end - 1) for mark in marks]


def _marks(source: Source) -> Iterator[ToolSpan]:
    for number, line in enumerate(re.split(r"\r\n?|\n", read_text(source)), 1):
        span = _SPAN_LINE.fullmatch(line)
        if span is None:
            if line.strip(" \t\x1a") and not _OTHER_LINE.match(line):
                raise source.error(
                    f"{quoted(line)} is not a line of brat, such as 'T1<tab>PER 0 9<tab>words'. "
                    "Mend or remove it.",
                    number,
                )
            continue
        pieces = [tuple(map(int, piece.split())) for piece in span[3].split(";")]
        # The words of a span in pieces are joined by spaces, and the pieces are one entity.
        words, entity = span[4], span[1] if len(pieces) > 1 else None
        for index, (start, end) in enumerate(pieces, 1):
            quote = words if index == len(pieces) else words and words[: end - start]
            words = words and words[end - start + 1 :]
            if quote and quote[end - start :].isspace():
                quote = quote[: end - start]
            yield ToolSpan(start, end, span[2], quote or None, entity)
