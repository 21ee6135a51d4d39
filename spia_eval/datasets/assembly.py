"""Makes a Dataset of a stream of documents: checks it once, hashes it, and keeps it if small."""

import hashlib
import json
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from adversaries.support.errors import InputError
from spia_eval.datasets.entries import DocumentRow, DocumentRows, Omissions, SeenIds, with_ids
from spia_eval.datasets.offsets import Offsets
from spia_eval.datasets.sampling import draw
from spia_eval.documents import Dataset, Document, LabelKind, Mention

log = logging.getLogger(__name__)

# Roughly in characters. A larger dataset is read from its file again on each pass.
_HELD_IN_MEMORY = 3_000_000
_DOCUMENT_OVERHEAD = 1_000
_FIRST_ID_CHECK = 1_000
# Of the rows beyond --limit, which is there to save time.
_MOST_COUNTED = 20_000


@dataclass(frozen=True)
class Subset:
    """Which documents to take: the first `limit`, a random `sample`, or all."""

    limit: int | None = None
    sample: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if any(type(size) is bool or size % 1 for size in (self.limit, self.sample) if size):
            raise InputError("--limit and --sample are numbers of documents. Give a whole one.")
        if self.limit and self.sample:
            raise InputError(
                "--limit takes the first documents and --sample random ones. Give one."
            )


def assemble(
    name: str,
    entries: DocumentRows,
    subset: Subset,
    notes: Iterable[str] = (),
    *,
    is_lazy: bool = False,
) -> Dataset:
    """Reads `entries` through once, so that every fault shows before any work starts."""
    omissions = Omissions()
    stream = with_ids(entries, omissions)
    first = _unique(islice(stream, subset.limit), entries)
    again: Callable[[], Iterator[DocumentRow]] = partial(_first, entries, subset.limit)
    part = None
    if subset.sample:
        again, total = draw(first, subset.sample, subset.seed)
        first = again()
        if subset.sample < total:
            part = (
                f"A random sample of {subset.sample:,} of {total:,} documents (seed {subset.seed})."
            )
    hashed = hashlib.sha256()
    labelled: Counter[LabelKind] = Counter()
    held: list[Document] = []
    size = weight = repaired = 0
    for entry in first:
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
    left_out, counted = omissions.notes(), omissions.notes(with_places=False)
    if size == subset.limit:
        part = _limit_note(size, stream, 1 if is_lazy else _MOST_COUNTED)
    shown = [*_partly_labelled(labelled, size), *filter(None, [part])]
    return Dataset(
        name,
        size,
        hashed.hexdigest()[:16],
        frozenset(labelled),
        held.__iter__ if len(held) == size else lambda: (entry.document for entry in again()),
        (*notes, *shown, *left_out),
        partial=bool(part or left_out),
        shareable_notes=(*shown, *counted),
    )


def with_notes(dataset: Dataset, *notes: str) -> Dataset:
    """For notes that may be shared: they name no file and quote no text."""
    return replace(
        dataset, notes=(*notes, *dataset.notes), shareable_notes=(*notes, *dataset.shareable_notes)
    )


def _first(entries: DocumentRows, limit: int | None) -> Iterator[DocumentRow]:
    return islice(with_ids(entries), limit)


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
    ids = SeenIds()
    check_at = _FIRST_ID_CHECK
    for count, entry in enumerate(stream, 1):
        ids.add(entry.document.id)
        # Now and then, so that a large file is not read to its end for an early repeat.
        if count == check_at:
            ids.refuse_repeats(entries)
            check_at *= 10
        yield entry
    ids.refuse_repeats(entries)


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
    return json.dumps(content if document.person is None else (*content, document.person)).encode()


def _true_start(mention: Mention, text: str) -> int:
    """The same under both protocols, so that a change of protocol is no change of data."""
    if text.startswith(mention.text, mention.start):
        return mention.start
    units = len(mention.text.encode("utf-16-le")) // 2
    span = Offsets(text, "strict").from_utf16(mention.start, mention.start + units, mention.text)
    return span[0] if span else mention.start
