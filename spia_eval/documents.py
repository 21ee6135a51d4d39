"""What flows through a run: documents with their gold labels, and anonymizers' outputs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Literal

from adversaries.profile import ProtocolName as ProtocolName
from adversaries.profile import Subject

if TYPE_CHECKING:
    from qlb import Message

# Half-open offsets in code points.
Span = tuple[int, int]
Mode = Literal["run", "audit"]
LabelKind = Literal["entities", "subjects", "cues"]
# A conversation, a mail, subtitles or any other value made of JSON's types.
Nested = dict[str, Any] | list[Any]
FileFormat = Literal["jsonl", "json", "csv", "parquet", "xlsx", "txt", "eml", "mbox", "srt", "vtt"]
TABLE_FORMATS = ("jsonl", "json", "csv", "parquet", "xlsx")

MAX_TEXT_LENGTH = 5_000_000


def longest_output(text: str) -> int:
    """Placeholders can be longer than what they hide, but not without end."""
    return min(max(20 * len(text), 100_000), 2 * MAX_TEXT_LENGTH)


@dataclass(frozen=True, slots=True)
class Mention:
    start: int
    end: int
    text: str
    entity_id: str
    entity_type: str
    identifier_type: Literal["DIRECT", "QUASI", "NO_MASK"]


@dataclass(frozen=True, slots=True)
class Document:
    """A text and its labels. A kind of label that it was not given is None, not empty."""

    id: str
    text: str
    # One tuple of mentions for each annotator.
    annotations: tuple[tuple[Mention, ...], ...] | None = None
    subjects: tuple[Subject, ...] | None = None
    message: Message | None = None
    # QLB's `hide`, `keep` and `neutral` lists, which an anonymizer may see.
    policy: dict[str, list[str]] | None = None
    # The other half of a pair that an audit was given already anonymized.
    supplied_output: str | None = None
    # Stored outputs are found by the document's repr, so the fields below stay out of it.
    # Whose it is.
    person: str | None = field(default=None, repr=False)
    # The header of the column that held it.
    column: str = field(default="", repr=False)
    # Where these are set, `text` and `supplied_output` are their strings, a line each.
    nested: Nested | None = field(default=None, repr=False, hash=False)
    supplied_nested: Nested | None = field(default=None, repr=False, hash=False)
    # Why a part of it was not read, worded to follow a count. It quotes nothing.
    unread: str | None = field(default=None, repr=False)
    # How many of its spans were moved from UTF-16 units to code points.
    repaired: int = field(default=0, repr=False, compare=False)

    def __reduce__(self) -> tuple[Any, ...]:
        """Several times as fast as a frozen dataclass's own. Each is pickled at every stage."""
        return type(self), attrgetter(*self.__slots__)(self)

    @property
    def labels(self) -> list[LabelKind]:
        """The kinds of label that it was given."""
        kinds: dict[LabelKind, object] = {
            "entities": self.annotations,
            "subjects": self.subjects,
            "cues": self.message,
        }
        return [kind for kind, given in kinds.items() if given is not None]

    def without_labels(self) -> Document:
        return Document(self.id, self.text, policy=self.policy)


@dataclass(frozen=True, slots=True)
class Output:
    """An anonymizer's answer. `spans` point into the original; None if it gave none."""

    text: str
    spans: tuple[Span, ...] | None = None
    # It comes from the cache.
    reused: bool = field(default=False, compare=False)
    # Where this is set, `text` is its strings, a line each.
    nested: Nested | None = field(default=None, hash=False)
    # As for a document.
    unread: str | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), attrgetter(*self.__slots__)(self)


@dataclass(frozen=True)
class Origin:
    """Where audited texts came from: enough to read their rows again, and to write their like."""

    # Absolute. None for a pipe, and for data that was in Python.
    path: str | None = None
    format: FileFormat = "jsonl"
    # The keys that lead to each column, as the file spells them. Empty where there is none.
    text_column: tuple[str, ...] = ("text",)
    id_column: tuple[str, ...] = ()
    anonymized_column: tuple[str, ...] = ()
    person_column: tuple[str, ...] = ()
    has_numeric_ids: bool = False
    delimiter: str = ","
    # As given with --encoding.
    encoding: str | None = None
    # Of documents that are files: whether an id may be the whole of its file's name.
    ids_have_endings: bool = True


@dataclass(frozen=True)
class Dataset:
    """Checked documents that can be streamed any number of times, always in the same order."""

    name: str
    size: int
    # A hash of the ids, texts and labels, whatever file format they came in.
    digest: str
    labels: frozenset[LabelKind]
    documents: Callable[[], Iterator[Document]]
    # What a reader of the results should know about the data.
    notes: tuple[str, ...] = ()
    # Some rows of its source were left out.
    partial: bool = False
    # What may be said in place of `notes` where no text or file name may be shown.
    shareable_notes: tuple[str, ...] = ()
    # None for labelled data.
    origin: Origin | None = None

    def with_notes(self, *notes: str) -> Dataset:
        """For notes that may be shared: they name no file and quote no text."""
        shareable = (*notes, *self.shareable_notes)
        return replace(self, notes=(*notes, *self.notes), shareable_notes=shareable)
