"""CoNLL: a token a line, with its tag in a later column and a blank line after each sentence."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain

from spia_eval.datasets.formats.token_tags import FROM_LABEL_STUDIO
from spia_eval.documents import MAX_TEXT_LENGTH
from spia_eval.files.base import Row, Table
from spia_eval.files.fields import quoted
from spia_eval.files.limits import MAX_EMPTY_ROWS, TOO_MANY_EMPTY_ROWS
from spia_eval.files.source import Source

SUFFIXES = (".conll", ".conllu", ".bio", ".iob", ".iob2")
_TAG = re.compile(r"O|[BIMELSU][-_][^\W\d].*")
_BARE_TAG = re.compile(r"O|[BIMELSU][-_].+|[A-Z][A-Z_]*")
# A label may hold spaces where the line shows its start: after a tab, or in Label Studio's form.
_SPACED_TAG = re.compile(r"(.+?(?:\t| -X- _ ))([BIMELSU]-\S+(?: (?!O$|[BIMELSU]-)\S+)+)")
# A word of CoNLL-U, with its tag in the last column (MISC). Other ids are of ranges and gaps.
_CONLLU = re.compile(r"(\d+)([-.]\d+)?\t([^\t]+)(?:\t[^\t]+){7}\t(_|\S+=.*)")
_MISC_TAG = re.compile(r"(?:^|\|)(?i:ner?|name|entity|bio)=(O|[BIMELSU][-_][^|]+)")
# CoNLL-2003 has a column of these phrases before that of the entities.
_PHRASE = re.compile(r"..(?:[NVP][PC]|ADJP|ADVP|SBAR|PRT|CONJP|INTJ|LST|UCP)")
_DOCUMENT_START = re.compile(r"-DOCSTART-|# ?newdoc\b")
_GAP = re.compile(r"[ \t]+")
# Label Studio starts its export so, and then has a blank line after each task.
_LABEL_STUDIO = re.compile(r"-DOCSTART- -X- O\s+.* -X- _ ")
_TWO_COLUMNS = "Of the columns of tags, the first is the gold and the last a prediction."
_HEAD = 1 << 16
_MOST = 0.8
_LONGEST_LINE = 100_000


@dataclass(frozen=True)
class _Layout:
    width: int
    token: int
    # Counted from the right, since a token may hold a space.
    gold: int
    predicted: int | None
    has_documents: bool
    is_label_studios: bool


def open_conll(source: Source) -> Table | None:
    """A row of token tags for each document, or for each sentence if none are marked out."""
    if (layout := _layout_of(source.start(_HEAD))) is None:
        return None
    notes = [_TWO_COLUMNS] if layout.predicted else []
    return Table(source.name, lambda _: _rows(source, layout), notes=notes)


def _layout_of(head: str) -> _Layout | None:
    lines = head.split("\n")[: -1 if len(head) == _HEAD else None]
    rows = [_cells(line) for line in lines if line.strip() and not line.startswith("#")]
    rows = [cells for cells in rows if cells and not _DOCUMENT_START.match(cells[0])]
    if not rows:
        return None
    width = Counter(map(len, rows)).most_common(1)[0][0]
    columns = list(zip(*(cells for cells in rows if len(cells) == width), strict=True))
    tagged = [n - width for n in range(1, width) if _holds_tags(columns[n], len(rows))]
    tagged = [n for n in tagged[:-1] if not any(map(_PHRASE.fullmatch, columns[n]))] + tagged[-1:]
    if not tagged or (any(map(_CONLLU.fullmatch, lines)) and set(columns[-1]) == {"O"}):
        return None
    # conlleval has the gold before a model's tags.
    gold, predicted = tagged[0], tagged[-1] if len(tagged) > 1 else None
    is_numbered = width + gold > 1 and _share(map(str.isdecimal, columns[0]), len(rows)) > _MOST
    is_label_studios = bool(_LABEL_STUDIO.match(head))
    has_documents = any(map(_DOCUMENT_START.match, lines)) and not is_label_studios
    return _Layout(width, int(is_numbered), gold, predicted, has_documents, is_label_studios)


def _cells(line: str) -> list[str]:
    """Empty for a line of CoNLL-U that is no word."""
    line = line.strip(" \t\n\ufeff\x1a")
    if word := _CONLLU.fullmatch(line):
        tag = _MISC_TAG.search(word[4])
        return [] if word[2] else [word[1], word[3], tag[1] if tag else "O"]
    if spaced := _SPACED_TAG.fullmatch(line):
        return [*_GAP.split(spaced[1].strip(" \t")), spaced[2]]
    return _GAP.split(line)


def _share(truths: Iterable[object], total: int) -> float:
    return sum(map(bool, truths)) / total


def _holds_tags(column: tuple[str, ...], lines: int) -> bool:
    if _share(map(_TAG.fullmatch, column), lines) >= _MOST:
        # Not so a table's column of codes, such as E-AB12.
        return "O" in column or len(set(column)) <= max(lines / 10, 4)
    # Stanford's tags have no prefix.
    return column.count("O") > lines / 4 and _share(map(_BARE_TAG.fullmatch, column), lines) > _MOST


def _rows(source: Source, layout: _Layout) -> Iterator[Row]:
    # Each token, its gold tag and its predicted tag, in turn.
    cells: list[str] = []
    start = length = 0
    for number, line in _lines(source):
        if not line or _DOCUMENT_START.match(line) or (line.isspace() and not layout.has_documents):
            if cells:
                yield Row(start, _fields(cells, layout), source.name)
            cells, start, length = [], 0, 0
        elif line.isspace():
            if cells and cells[-3] != "\n":
                cells += ("\n", "O", "O")
                length += 2
        elif word := Row(number, line, source.name).read(_word, layout, number == 1):
            cells += word
            start, length = start or number, length + len(word[0]) + 1
            if length > MAX_TEXT_LENGTH + 2:
                cause = f"the document is too large: the limit is {MAX_TEXT_LENGTH:,} characters"
                raise source.error(f"{cause}. Split it with -DOCSTART- lines", start)


def _lines(source: Source) -> Iterator[tuple[int, str]]:
    """They end with an empty one."""
    empty = 0
    with source.open(newline=None) as stream:
        lines = iter(partial(stream.readline, _LONGEST_LINE), "")
        for number, line in enumerate(chain(lines, [""]), 1):
            if len(line) == _LONGEST_LINE:
                raise source.error("the line is too large for a token. Mend it", number)
            empty = empty + 1 if line.isspace() else 0
            if empty > MAX_EMPTY_ROWS:
                raise source.error(TOO_MANY_EMPTY_ROWS, number)
            if empty < 2:
                yield number, line.strip("\ufeff\x1a")


def _word(line: str, layout: _Layout, may_be_header: bool) -> tuple[str, str, str] | None:
    """The token, its gold tag and its predicted tag. None for a line without a token."""
    cells = _cells(line)
    spare = len(cells) - layout.width
    is_tagged = spare >= 0 and _BARE_TAG.fullmatch(cells[layout.gold])
    # A remark, unless its token is # or a hashtag.
    if not cells or (line.startswith("#") and (spare or not is_tagged or "=" in cells[1:3])):
        return None
    if spare == -1 and line[0] in " \t" and _TAG.fullmatch(cells[layout.gold]):
        # The token is itself a space.
        return None
    # Or a label with a space in it would be read as part of the token.
    has_two_tags = spare > 0 and re.match(r"[BI]-", cells[layout.gold - spare])
    if has_two_tags or not is_tagged:
        if may_be_header and spare == 0:
            return None
        raise ValueError(
            f"{quoted(line.strip())} is not a token with its tag, such as O or B-PER, in "
            f"{layout.width} columns. Mend or remove the line"
        )
    token = " ".join(cells[layout.token : layout.token + 1 + spare])
    return token, cells[layout.gold], cells[layout.predicted or layout.gold]


def _fields(cells: list[str], layout: _Layout) -> dict[str, object]:
    tokens = cells[::3]
    text = " ".join(tokens).replace(" \n ", "\n").removesuffix(" \n")
    fields: dict[str, object] = {"text": text, "tokens": tokens, "ner_tags": cells[1::3]}
    if layout.predicted:
        fields["predictions"] = cells[2::3]
    if layout.is_label_studios:
        fields[FROM_LABEL_STUDIO] = True
    return fields
