"""What the tools' formats have in common: a text, and labelled spans in one spelling or another."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from spia_eval.files.fields import field, list_field, quoted, read_each, whole_number

UNLABELLED = "MISC"
LABEL_KEYS = ("label", "labels", "entity_group", "entity", "type", "tag")
_START_KEYS = ("start", "start_offset", "start_position", "begin")
_END_KEYS = ("end", "end_offset", "end_position")
_QUOTE_KEYS = ("text", "span_text", "entity_value", "value")


class ToolSpan(NamedTuple):
    """A span with the offsets that the tool wrote, which need not count code points."""

    start: int
    end: int
    label: str
    # The words that the tool says it covers.
    quote: str | None = None
    # Shared by the pieces of one entity.
    entity: str | None = None


@dataclass(frozen=True)
class LabelledText:
    # Not checked yet.
    text: Any
    # One list for each annotator. There is none if the task was skipped or never done.
    annotations: list[list[ToolSpan]]
    # A model's spans, where the format keeps them apart.
    predicted: list[ToolSpan] | None = None
    # The text with its spans replaced, where the format has one.
    masked: str | None = None
    # Whether other rows may hold other annotators' work on the same text.
    is_one_of_several: bool = False
    # Whether a task that nobody annotated looks like one with nothing to mask.
    empty_may_be_undone: bool = False


def listed(row: Mapping[str, Any], *names: str) -> list[Any] | None:
    """The field if it holds a list. Other kinds of data use the same names for other things."""
    value = field(row, *names)
    if isinstance(value, dict) and looks_like_spans([value]):
        # Hugging Face turns a list of objects into an object of lists.
        columns = [column if isinstance(column, list) else [column] for column in value.values()]
        return [dict(zip(value, item, strict=True)) for item in zip(*columns, strict=True)]
    if isinstance(value, list) or (isinstance(value, str) and value.lstrip().startswith("[")):
        return list_field(row, *names)
    return None


def looks_like_spans(items: list[Any]) -> bool:
    """True of an empty list too."""
    return not items or any(
        isinstance(item, list | tuple)
        or (isinstance(item, dict) and field(item, *_START_KEYS) is not None)
        for item in items
    )


def read_marks(items: Iterable[Any]) -> list[ToolSpan]:
    return read_each(items, "span", _mark)


def _mark(item: object) -> ToolSpan:
    if isinstance(item, list | tuple) and len(item) in (2, 3, 4):
        item = dict(zip(("start", "end", "label"), item, strict=False))
    if not isinstance(item, dict):
        raise ValueError(f"{quoted(item)} is not a span. Give `start`, `end` and `label`")
    label = field(item, *LABEL_KEYS, "entity_type")
    while isinstance(label, list):
        label = label[0] if label else None
    quote = field(item, *_QUOTE_KEYS)
    return ToolSpan(
        whole_number(field(item, *_START_KEYS), "start"),
        whole_number(field(item, *_END_KEYS), "end"),
        UNLABELLED if label is None else str(label).strip() or UNLABELLED,
        quote if isinstance(quote, str) else None,
    )
