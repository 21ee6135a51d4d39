"""Makes a Dataset of a stream of documents: checks it once, hashes it, and keeps it if small."""

import hashlib
import json
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from adversaries.support.errors import InputError
from spia_eval.datasets.offsets import Offsets
from spia_eval.documents import MAX_TEXT_LENGTH, Dataset, Document, LabelKind, Mention
from spia_eval.files.fields import quoted

log = logging.getLogger(__name__)

# Roughly in characters. A larger dataset is read from its file again on each pass.
_HELD_IN_MEMORY = 3_000_000
_DOCUMENT_OVERHEAD = 1_000


@dataclass(frozen=True, slots=True)
class Entry:
    # The file and line, for messages.
    place: str
    # Its id is "" if the row has none.
    document: Document
    # How many of its spans were moved from UTF-16 units to code points.
    repaired: int = 0
    # How many rows above it were left out. A document without an id gets its row's number.
    skipped: int = 0


def checked_text(value: object, name: str) -> str:
    if not isinstance(value, str):
        found = "null or missing" if value is None else quoted(value)
        raise ValueError(f"`{name}` is {found}. Give a text, or remove the row")
    if len(value) > MAX_TEXT_LENGTH:
        raise ValueError(
            f"the text has {len(value):,} characters, and the limit is {MAX_TEXT_LENGTH:,}. "
            "Split it into several documents"
        )
    return value


def assemble(
    name: str,
    entries: Callable[[], Iterable[Entry]],
    *,
    limit: int | None,
    notes: Iterable[str] = (),
) -> Dataset:
    """Reads `entries` through once, so that every fault shows before any work starts."""
    if limit is not None and limit < 1:
        raise InputError(f"The limit is {limit}. Give 1 or more.")
    stream = _with_ids(entries())
    hashed = hashlib.sha256()
    labelled: Counter[LabelKind] = Counter()
    held: list[Document] = []
    size = weight = repaired = 0
    for entry in _unique(islice(stream, limit)):
        size += 1
        repaired += entry.repaired
        labelled.update(entry.document.labels)
        hashed.update(_fingerprint(entry.document))
        weight += len(entry.document.text) + _DOCUMENT_OVERHEAD
        if weight <= _HELD_IN_MEMORY:
            held.append(entry.document)
    if repaired:
        log.warning("%s: repaired %d span(s) whose offsets counted UTF-16 units.", name, repaired)
    notes = [*notes, *_partly_labelled(labelled, size)]
    if size == limit and _goes_on(stream):
        notes.append(f"Only the first {size:,} of the documents were used.")

    def read_again() -> Iterator[Document]:
        return (entry.document for entry in islice(_with_ids(entries()), size))

    documents = held.__iter__ if len(held) == size else read_again
    digest = hashed.hexdigest()[:16]
    return Dataset(name, size, digest, frozenset(labelled), documents, tuple(notes))


def _goes_on(stream: Iterator[Entry]) -> bool:
    try:
        return next(stream, None) is not None
    except InputError:
        return True


def _with_ids(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Numbers the documents from 1 if none has an id."""
    numbered = None
    for number, entry in enumerate(entries, 1):
        lacks_id = not entry.document.id
        if numbered is None:
            numbered = entry.place if lacks_id else ""
        if lacks_id != bool(numbered):
            raise InputError(
                f"{numbered or entry.place}: the row has no id, but other rows have. Give it one."
            )
        if lacks_id:
            entry = replace(entry, document=replace(entry.document, id=str(number + entry.skipped)))
        yield entry


def _unique(entries: Iterable[Entry]) -> Iterator[Entry]:
    places: dict[str, str] = {}
    for entry in entries:
        id = entry.document.id
        if id in places:
            raise InputError(f"{entry.place}: {repeated_id(id, places[id])}.")
        places[id] = entry.place
        yield entry


def repeated_id(id: str, first_place: str) -> str:
    return f"the id {quoted(id)} is repeated (first at {first_place}). Give each row its own id"


def _partly_labelled(labelled: Counter[LabelKind], size: int) -> Iterator[str]:
    for kind, count in labelled.items():
        if count < size:
            yield f"Only {count:,} of the {size:,} documents have {kind} to be scored against."


def _fingerprint(document: Document) -> bytes:
    annotations = document.annotations and [
        [
            (_true_start(m, document.text), m.text, m.entity_id, m.entity_type, m.identifier_type)
            for m in mentions
        ]
        for mentions in document.annotations
    ]
    subjects = document.subjects and [
        (s.description, s.target, [(a.tag, a.value, a.certainty, a.hardness) for a in s.attributes])
        for s in document.subjects
    ]
    # A supplied output is the method's work, not the data: two methods' pairs can be compared.
    content = (document.id, document.text, annotations, subjects, repr(document.message))
    return json.dumps(content).encode()


def _true_start(mention: Mention, text: str) -> int:
    """The same under both protocols, so that a change of protocol is no change of data."""
    if text.startswith(mention.text, mention.start):
        return mention.start
    units = len(mention.text.encode("utf-16-le")) // 2
    span = Offsets(text, "strict").from_utf16(mention.start, mention.start + units, mention.text)
    return span[0] if span else mention.start
