"""A row of a source as a document, or the reason why it is left out. Ids are settled here."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from adversaries.support.errors import first_few
from spia_eval.documents import MAX_TEXT_LENGTH, Document
from spia_eval.files.base import Row
from spia_eval.files.fields import quoted

_PLACES_NAMED = 3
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


class Omissions:
    """Counts the rows that are left out, and keeps the places of the first few."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._places: dict[str, list[str]] = {}

    def add(self, left_out: LeftOut) -> None:
        self._counts[left_out.reason] += 1
        if self._counts[left_out.reason] <= _PLACES_NAMED:
            row = left_out.row
            place = f"{row.unit} {row.line}" if row.line else quoted(row.file)
            self._places.setdefault(left_out.reason, []).append(place)

    def notes(self, *, with_places: bool = True) -> list[str]:
        notes = []
        for reason, places in self._places.items():
            rest = self._counts[reason] - len(places)
            named = first_few(places) + (f" and {rest:,} more" if rest else "")
            which = named if with_places else f"{self._counts[reason]:,} row(s)"
            notes.append(f"Left out for {reason}: {which}.")
        return notes


def with_ids(entries: DocumentRows, omissions: Omissions | None = None) -> Iterator[DocumentRow]:
    """If no row has an id, each gets its number among all rows, from 1."""
    first = None
    numbered = False
    for number, entry in enumerate(entries(), 1):
        if isinstance(entry, LeftOut):
            if omissions:
                omissions.add(entry)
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


class SeenIds:
    """Finds a repeated id with eight bytes for each. Only a repeat costs a second reading."""

    def __init__(self) -> None:
        self._hashes = array("q")

    def add(self, id: str) -> None:
        self._hashes.append(hash(id))

    def refuse_repeats(self, entries: DocumentRows) -> None:
        suspects = self._repeated_hashes()
        places: dict[str, str] = {}
        for _, entry in zip(self._hashes, with_ids(entries), strict=False) if suspects else ():
            id = entry.document.id
            if id in places:
                raise entry.row.error(repeated_id(id, places[id]))
            if hash(id) in suspects:
                places[id] = entry.row.place

    def _repeated_hashes(self) -> set[int]:
        import numpy

        ordered = numpy.sort(self._hashes)
        return set(ordered[1:][ordered[1:] == ordered[:-1]][:_MOST_SUSPECTS].tolist())
