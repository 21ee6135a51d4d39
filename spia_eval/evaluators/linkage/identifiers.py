"""The direct identifiers that can be read in an original and in its output."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from adversaries.identifiers import INDIRECT, Identifier
from adversaries.identifiers.verdict import FollowedIdentifiers, Survival
from spia_eval.documents import Document, Output
from spia_eval.evaluators.spans.masking import StrictMasking, direct_mentions


class Readable(NamedTuple):
    kind: str
    # The same wherever it recurs.
    key: str
    # As the original has it, and as much of it as can be read.
    original: str
    shown: str
    # Where the people are labelled, a name that is none of theirs singles none of them out.
    needs_owner: bool = False


def scanned(
    document: Document, output: Output, found: FollowedIdentifiers
) -> tuple[list[Readable], list[Readable]]:
    """Those that the scan finds in the original, and those of them that survive."""
    harmless = _labelled_harmless(document, found.originals)
    before, left = [], []
    for each, verdict in found.verdicts.items():
        if each.kind not in INDIRECT and each.key not in harmless:
            needs_owner = document.subjects is not None and each.kind == "name"
            before.append(Readable(each.kind, each.key, each.written, each.written, needs_owner))
            if verdict.survival is Survival.SURVIVES:
                shown = max((output.text[a:b] for a, b in verdict.places), key=len, default="")
                left.append(before[-1]._replace(shown=shown or each.written))
    return before, left


def _labelled_harmless(document: Document, originals: Sequence[Identifier]) -> set[str]:
    """The keys of those that lie in mentions which nobody wants masked, such as a cited case's."""
    if not document.annotations:
        return set()
    kept = np.zeros(len(document.text), bool)
    mentions = [each for mentions in document.annotations for each in mentions]
    for each in sorted(mentions, key=lambda each: each.identifier_type != "NO_MASK"):
        kept[each.start : each.end] = each.identifier_type == "NO_MASK"
    elsewhere = {each.key for each in originals if not kept[each.start : each.end].all()}
    return {each.key for each in originals} - elsewhere


def labelled(document: Document, output: Output) -> Iterator[Readable]:
    """The mentions labelled DIRECT that survive."""
    annotations = document.annotations or ()
    if mentions := direct_mentions(*annotations):
        verdicts = StrictMasking(document.text, annotations, output).verdicts
    for mention in mentions:
        if (verdict := verdicts[mention.start, mention.end]).survival is Survival.SURVIVES:
            shown = " ".join(output.text[start:end] for start, end in verdict.places)
            yield Readable(mention.entity_type, mention.text, mention.text, shown or mention.text)
