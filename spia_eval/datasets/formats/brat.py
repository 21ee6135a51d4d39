"""brat's standoff format: a `.txt` file for each text, and its spans in an `.ann` beside it."""

import codecs
import re
from collections.abc import Iterator, Mapping
from typing import Any

from spia_eval.datasets.formats.marks import LabelledText, ToolSpan
from spia_eval.files.base import Row, Table, Wanted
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


def open_brat(source: Source) -> Table:
    """A folder or one `.ann` file. A model's predictions may come without their texts."""
    beside = (source.path.name, f"{source.path.stem}.txt", f"{source.path.stem}.TXT")
    pairs: dict[str, dict[str, str]] = {}
    for name in source.files or [name for name in beside if (source.path.parent / name).exists()]:
        if (suffix := name[-4:].lower()) in (SUFFIX, ".txt"):
            pairs.setdefault(name[:-4], {})[suffix] = name

    def rows(_: Wanted) -> Iterator[Row]:
        for stem, names in pairs.items():
            if SUFFIX in names or not is_about_the_data(names[".txt"]):
                yield _row(stem, {suffix: source.file(name) for suffix, name in names.items()})

    return Table(source.name, rows)


def _row(stem: str, files: dict[str, Source]) -> Row:
    text = read_text(files[".txt"]) if ".txt" in files else None
    annotations = [list(_marks(files[SUFFIX]))] if SUFFIX in files else []
    if text and annotations and files[".txt"].head().startswith(codecs.BOM_UTF8):
        annotations = [_without_mark(text, *annotations)]
    fields = {"id": readable_name(stem), "text": text, _MARKS: LabelledText(text, annotations)}
    return Row(0, fields, (files.get(SUFFIX) or files[".txt"]).name)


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
                cause = f"{quoted(line)} is not a line of brat, such as 'T1<tab>PER 0 9<tab>words'"
                raise source.error(f"{cause}. Mend or remove it", number)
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
