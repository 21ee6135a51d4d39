"""Decides which column holds the texts to audit. Between two likely ones it does not guess."""

from collections.abc import Sequence

from spia_eval.datasets.columns import ColumnSamples
from spia_eval.files.fields import ID_FIELDS, list_quoted, plain_name

TEXT_NAMES = (
    "text",
    "body",
    "content",
    "message",
    "document",
    "original",
    "original_text",
    "full_text",
    "post",
    "comment",
    "comments",
    "description",
    "note",
    "notes",
    "transcript",
    "review",
)
_TEXT_NAMES = {plain_name(name) for name in TEXT_NAMES}
_NEVER_THE_TEXT = {plain_name(name) for name in (*ID_FIELDS, "anonymized_text")}
_PROSE_WORDS = 4
# For scripts that put no spaces between words.
_PROSE_CHARACTERS = 15


def prose_columns(samples: ColumnSamples, columns: Sequence[str]) -> list[str]:
    """Those that hold sentences, not codes, dates or names."""
    return [
        column
        for column in columns
        if plain_name(column) not in _NEVER_THE_TEXT
        and sum(map(_is_prose, samples.cells[column])) > len(samples.cells[column]) / 4
    ]


def choose_text_column(samples: ColumnSamples, columns: Sequence[str]) -> str:
    """Raises InputError unless just one of the columns is likely."""
    prose = prose_columns(samples, columns)
    own_names = {column: plain_name(samples.columns[column][-1]) for column in columns}
    # The `text` of each span in a list is not the document's.
    by_name = [
        column
        for column in columns
        if own_names[column] in _TEXT_NAMES and (column in prose or column not in samples.lists)
    ]
    if any(plain_name(column) == "text" for column in by_name):
        by_name = [column for column in by_name if len(samples.columns[column]) == 1]
    elif any(own_names[column] == "text" and column not in samples.lists for column in by_name):
        by_name = [column for column in by_name if column not in samples.lists]
    # A column called `text` is taken unless another has both a text's name and sentences.
    likely = [column for column in by_name if column in prose or own_names[column] == "text"]
    if not any(own_names[column] == "text" and column not in samples.lists for column in by_name):
        # Keywords in a list read like a sentence, so a list counts only if its name says text.
        likely = [c for c in prose if c in by_name or c not in samples.lists] or prose or by_name
    # A conversation is taken whole.
    likely = list(dict.fromkeys(samples.lists.get(column, column) for column in likely))
    if len(likely) == 1:
        return likely[0]
    if likely:
        raise samples.table.error(
            f"{list_quoted(likely, 20)} could each hold the text. Choose one with --text-column"
        )
    raise samples.table.error(
        f"no column clearly holds the text. Give --text-column one of {list_quoted(columns, 20)}"
    )


def _is_prose(cell: str) -> bool:
    words = sum(word[:1].isalpha() for word in cell[:500].split())
    return words >= _PROSE_WORDS or sum(ord(c) > 0xE00 for c in cell[:100]) >= _PROSE_CHARACTERS
