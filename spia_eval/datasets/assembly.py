"""Makes a Dataset of a stream of documents: checks it once, hashes it, and keeps it if small."""

import hashlib
import heapq
import json
import logging
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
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

# A row's document, whose id is "" if it has none, or else the words that follow "Left out for".
Entry = Document | str
# Reads a table from its start.
Entries = Callable[[], Iterable[tuple[Row, Entry]]]
_Documents = Iterator[tuple[Row, Document]]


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


def assemble(name: str, table: Table, entries: Entries, settings: Settings) -> Dataset:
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
        return drawn() if drawn else (each for _, each in islice(with_ids(entries), limit))

    hashed = hashlib.sha256()
    labelled: Counter[LabelKind] = Counter()
    held: list[Document] = []
    size = weight = repaired = 0
    for document in drawn() if drawn else first:
        size += 1
        repaired += document.repaired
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


def with_ids(entries: Entries, omitted: dict[str, list[str]] | None = None) -> _Documents:
    """If no row has an id, each gets its number among all rows, from 1.

    `omitted` gets an item for each row that is left out, by reason. The first few are its place.
    """
    first = None
    numbered = False
    for number, (row, entry) in enumerate(entries(), 1):
        if isinstance(entry, str):
            if omitted is not None:
                place = f"{row.unit} {row.line}" if row.line else quoted(row.file)
                omitted[entry].append(place if len(omitted[entry]) < _NAMED else "")
            continue
        if first is None:
            first, numbered = row, not entry.id
        if numbered == bool(entry.id):
            lacking = first if numbered else row
            raise lacking.error("the row has no id, but other rows have. Give it one")
        yield row, replace(entry, id=str(number)) if numbered else entry


def _limit_note(size: int, rest: _Documents, most: int) -> str | None:
    total, is_exact = size, False
    try:
        for _ in islice(rest, most):
            total += 1
        is_exact = total < size + most
    except InputError:
        total += 1
    of = f"{total:,}" if is_exact else f"at least {total:,}"
    return f"Only the first {size:,} of {of} documents were used." if total > size else None


def _unique(stream: _Documents, entries: Entries) -> Iterator[Document]:
    """Finds a repeated id with eight bytes for each. Only a repeat costs a second reading."""
    hashes, check_at = array("q"), _FIRST_ID_CHECK
    for _, document in stream:
        hashes.append(hash(document.id))
        # Now and then, so that a large file is not read to its end for an early repeat.
        if len(hashes) == check_at:
            _refuse_repeats(hashes, entries)
            check_at *= 10
        yield document
    _refuse_repeats(hashes, entries)


def _refuse_repeats(hashes: "array[int]", entries: Entries) -> None:
    import numpy

    ordered = numpy.sort(hashes)
    suspects = set(ordered[1:][ordered[1:] == ordered[:-1]][:_MOST_SUSPECTS].tolist())
    places: dict[str, str] = {}
    for row, document in islice(with_ids(entries), len(hashes)) if suspects else ():
        if document.id in places:
            raise row.error(repeated_id(document.id, places[document.id]))
        if hash(document.id) in suspects:
            places[document.id] = row.place


def _draw(
    documents: Iterable[Document], size: int, seed: int
) -> tuple[Callable[[], Iterator[Document]], str | None]:
    """In one pass, those that rank first by a seeded hash, in their order; and a note on it."""
    candidates = Spool()
    # The one that ranks last is on top.
    ranks: list[tuple[int, int]] = []
    total = 0
    for document in documents:
        total += 1
        rank = -_rank(document, seed)
        if len(ranks) < size:
            heapq.heappush(ranks, (rank, candidates.append(document)))
        elif rank >= ranks[0][0]:
            heapq.heapreplace(ranks, (rank, candidates.append(document)))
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
