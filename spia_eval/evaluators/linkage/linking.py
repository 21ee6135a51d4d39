"""The second step of linking: whose original is closest to each output."""

import hashlib
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spia_eval.evaluators.base import Counts
from spia_eval.evaluators.linkage.choosing import closest
from spia_eval.evaluators.linkage.features import MOST_CHARACTERS
from spia_eval.evaluators.linkage.findings import LinkFinding
from spia_eval.evaluators.linkage.gallery import NO_MATCH, VIEWS, Gallery, Text
from spia_eval.files.base import Row
from spia_eval.files.spool import Spool

Numbers = NDArray[np.int64]

# A larger corpus is linked in parts of this size, which take about 500 MB each.
PART_CHARACTERS = 20_000_000
# A document's vectors take the room of so many characters.
_OVERHEAD = 600


def link(documents: Iterable[Mapping[str, Any]]) -> Iterator[tuple[Counts, list[LinkFinding]]]:
    """Each document has an `id`, a `person`, and the texts `original` and `output`."""
    spool, keys, sizes = Spool(), array("q"), array("q")
    for each in documents:
        kept = {name: each[name] for name in ("id", "original", "output")}
        spool.append(Row(len(keys), kept, "The text to be linked"))
        keys.append(_key(each["person"]) if each["person"] else len(keys))
        length = len(each["original"][0])
        sizes.append(_OVERHEAD + min(length, MOST_CHARACTERS) + length // 20)
    persons = np.asarray(keys)
    matches, controls = np.full((2, len(persons)), NO_MATCH)
    reasons, chance = np.zeros(len(persons), np.int8), np.zeros(len(persons))
    parts = _parts(persons, np.asarray(sizes))
    for part in parts:
        _, person, written = np.unique(persons[part], return_inverse=True, return_counts=True)
        others = written[person] - 1
        if others.any():
            chance[part] = others / (len(part) - 1)
            matches[part], reasons[part], controls[part] = _match(spool, part, person)
    for own, match, control, why, odds in zip(
        persons, matches, controls, reasons, chance, strict=True
    ):
        # Nobody could link the only document of a person, so it would pass for protection.
        if not odds:
            yield {}, []
            continue
        linked = match != NO_MATCH and persons[match] == own
        counts: Counts = {
            "linkable": 1,
            "linked": int(linked),
            "linkable_original": 1,
            "linked_original": int(control != NO_MATCH and persons[control] == own),
            "linked_chance": float(odds),
        }
        if len(parts) > 1:
            counts["linking_parts"] = len(parts)
        yield counts, [LinkFinding(id=spool[match].value["id"], why=VIEWS[why])] if linked else []


def _key(person: str) -> int:
    return int.from_bytes(hashlib.sha1(ascii(person).encode()).digest()[:8], signed=True)


def _parts(persons: Numbers, sizes: Numbers) -> list[Numbers]:
    """Even parts that keep each person's documents together, unless they fill half a part."""
    count = -(-int(sizes.sum()) // PART_CHARACTERS)
    order = np.argsort(persons, kind="stable")
    ordered, ends = persons[order], np.cumsum(sizes[order])
    cuts = np.searchsorted(ends, np.arange(1, count) * (sizes.sum() / max(1, count)))
    first, last = (np.searchsorted(ordered, ordered[cuts], side) for side in ("left", "right"))
    stays_whole = ends[last - 1] - ends[first] < PART_CHARACTERS // 2
    cuts = np.where(stays_whole, first, np.clip(cuts, first + 2, last - 2))
    return [np.sort(part) for part in np.split(order, cuts) if len(part)]


def _match(spool: Spool, part: Numbers, persons: Numbers) -> tuple[Numbers, Numbers, Numbers]:
    """For each output its match and the view that says most for it, and the control's match."""

    def texts(arm: str) -> Callable[[], Iterator[Text]]:
        return lambda: (Text(*spool[number].value[arm]) for number in part)

    gallery = Gallery(texts("original")())
    controls, reasons = closest(gallery.compare(), persons)
    matches = controls
    if any(a != b for a, b in zip(texts("original")(), texts("output")(), strict=True)):
        matches, reasons = closest(gallery.compare(texts("output")), persons)
    numbers = np.append(part, NO_MATCH)
    return numbers[matches], reasons, numbers[controls]
