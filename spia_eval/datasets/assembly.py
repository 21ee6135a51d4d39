"""Makes a Dataset of a stream of documents: checks it once, hashes it, and keeps it if small."""

import hashlib
import heapq
import json
import logging
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from adversaries.support.errors import InputError, first_few
from spia_eval.datasets.offsets import recounter
from spia_eval.documents import MAX_TEXT_LENGTH, Dataset, Document, LabelKind, Mention
from spia_eval.files.base import Row, Table
from spia_eval.files.fields import quoted
from spia_eval.files.spool import Spool
from spia_eval.settings import Settings

log = logging.getLogger(__name__)

# Roughly in characters. A larger dataset is read from its file again on each pass.
_HELD_IN_MEMORY = 3_000_000
_DOCUMENT_OVERHEAD = 1_000
_FIRST_ID_CHECK = 1_000
# Of the rows beyond --limit, which is there to save time.
_MOST_COUNTED = 20_000
# Of the rows that are left out for one reason.
_NAMED = 3
_MOST_SUSPECTS = 200_000


@dataclass(slots=True)
class DocumentRow:
    row: Row
    # Its id is "" if the row has none.
    document: Document
    # How many of its spans were moved from UTF-16 units to code points.
    repaired: int = 0


@dataclass(slots=True)
class LeftOut:
    row: Row
    # Completes "Left out for ...".
    reason: str


DocumentRows = Callable[[], Iterable[DocumentRow | LeftOut]]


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


def repeated_id(id: str, first_place: str) -> str:
    return f"the id {quoted(id)} is repeated (first at {first_place}). Give each row its own id"


def assemble(name: str, table: Table, entries: DocumentRows, settings: Settings) -> Dataset:
    """Reads the table's `entries` through once, so that any fault shows before the work starts."""
    limit, sample = settings.limit, settings.sample
    if any(type(size) is bool or size % 1 for size in (limit, sample) if size):
        raise InputError("--limit and --sample are numbers of documents. Give a whole one.")
    if limit and sample:
        raise InputError("--limit takes the first documents and --sample random ones. Give one.")
    omitted: dict[str, list[str]] = defaultdict(list)
    stream = with_ids(entries, omitted)
    first = _unique(islice(stream, limit), entries)
    drawn, part = _draw(first, sample, settings.seed) if sample else (None, None)

    def again() -> Iterator[Document]:
        return (e.document for e in (drawn() if drawn else islice(with_ids(entries), limit)))

    hashed = hashlib.sha256()
    labelled: Counter[LabelKind] = Counter()
    held: list[Document] = []
    size = weight = repaired = 0
    for entry in drawn() if drawn else first:
        document = entry.document
        size += 1
        repaired += entry.repaired
        labelled.update(document.labels)
        hashed.update(_fingerprint(document))
        weight += len(document.text) + len(document.supplied_output or "") + _DOCUMENT_OVERHEAD
        if weight <= _HELD_IN_MEMORY:
            held.append(document)
    if repaired:
        log.warning("%s: repaired %d span(s) whose offsets counted UTF-16 units.", name, repaired)
    left_out = [f"Left out for {why}: {first_few(at, _NAMED)}." for why, at in omitted.items()]
    counted = [f"Left out for {why}: {len(at):,} row(s)." for why, at in omitted.items()]
    shown = [
        f"Only {count:,} of the {size:,} documents have {kind} to be scored against."
        for kind, count in labelled.items()
        if count < size
    ]
    if size == limit:
        part = _limit_note(size, stream, 1 if table.is_lazy else _MOST_COUNTED)
    shown += [part] if part else []
    return Dataset(
        name,
        size,
        hashed.hexdigest()[:16],
        frozenset(labelled),
        held.__iter__ if len(held) == size else again,
        (*table.notes, *shown, *left_out),
        partial=bool(part or left_out),
        shareable_notes=(*shown, *counted),
    )


def with_ids(
    entries: DocumentRows, omitted: dict[str, list[str]] | None = None
) -> Iterator[DocumentRow]:
    """If no row has an id, each gets its number among all rows, from 1.

    `omitted` gets an item for each row that is left out, by reason. The first few are its place.
    """
    first = None
    numbered = False
    for number, entry in enumerate(entries(), 1):
        if isinstance(entry, LeftOut):
            if omitted is not None:
                row, places = entry.row, omitted[entry.reason]
                place = f"{row.unit} {row.line}" if row.line else quoted(row.file)
                places.append(place if len(places) < _NAMED else "")
            continue
        lacks_id = not entry.document.id
        if first is None:
            first, numbered = entry.row, lacks_id
        if lacks_id != numbered:
            row = first if numbered else entry.row
            raise row.error("the row has no id, but other rows have. Give it one")
        if lacks_id:
            entry.document = replace(entry.document, id=str(number))
        yield entry


def _limit_note(size: int, rest: Iterator[DocumentRow], most: int) -> str | None:
    total, is_exact = size, False
    try:
        for _ in islice(rest, most):
            total += 1
        is_exact = total < size + most
    except InputError:
        total += 1
    of = f"{total:,}" if is_exact else f"at least {total:,}"
    return f"Only the first {size:,} of {of} documents were used." if total > size else None


def _unique(stream: Iterable[DocumentRow], entries: DocumentRows) -> Iterator[DocumentRow]:
    """Finds a repeated id with eight bytes for each. Only a repeat costs a second reading."""
    hashes, check_at = array("q"), _FIRST_ID_CHECK
    for entry in stream:
        hashes.append(hash(entry.document.id))
        # Now and then, so that a large file is not read to its end for an early repeat.
        if len(hashes) == check_at:
            _refuse_repeats(hashes, entries)
            check_at *= 10
        yield entry
    _refuse_repeats(hashes, entries)


def _refuse_repeats(hashes: "array[int]", entries: DocumentRows) -> None:
    import numpy

    ordered = numpy.sort(hashes)
    suspects = set(ordered[1:][ordered[1:] == ordered[:-1]][:_MOST_SUSPECTS].tolist())
    places: dict[str, str] = {}
    for entry in islice(with_ids(entries), len(hashes)) if suspects else ():
        if (id := entry.document.id) in places:
            raise entry.row.error(repeated_id(id, places[id]))
        if hash(id) in suspects:
            places[id] = entry.row.place


def _draw(
    entries: Iterable[DocumentRow], size: int, seed: int
) -> tuple[Callable[[], Iterator[DocumentRow]], str | None]:
    """In one pass, those that rank first by a seeded hash, in their order; and a note on it."""
    candidates = Spool()
    # The one that ranks last is on top.
    ranks: list[tuple[int, int]] = []
    total = 0
    for entry in entries:
        total += 1
        key = (-_rank(entry.document, seed), len(candidates))
        if len(ranks) < size or key > ranks[0]:
            (heapq.heappush if len(ranks) < size else heapq.heapreplace)(ranks, key)
            candidates.append(replace(entry, row=replace(entry.row, value=None)))
    chosen = sorted(index for _, index in ranks)
    note = f"A random sample of {size:,} of {total:,} documents (seed {seed})."
    return lambda: (candidates[index] for index in chosen), note if size < total else None


def _rank(document: Document, seed: int) -> int:
    """A person's documents rank together: apart, they could not be linked and would seem safe."""
    own = _hash(f"{seed} {document.id}")
    return (own if document.person is None else _hash(f"{seed}/{document.person}")) << 64 | own


def _hash(key: str) -> int:
    return int.from_bytes(hashlib.blake2b(key.encode(errors="replace"), digest_size=8).digest())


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
    return json.dumps(content if document.person is None else (*content, document.person)).encode()


def _true_start(mention: Mention, text: str) -> int:
    """The same under both protocols, so that a change of protocol is no change of data."""
    if text.startswith(mention.text, mention.start):
        return mention.start
    start = recounter(text)(mention.start)
    return start if text.startswith(mention.text, start) else mention.start
