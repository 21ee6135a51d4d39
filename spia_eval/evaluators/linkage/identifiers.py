"""The direct identifiers that can be read in an original and in its output."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from spia_eval.documents import Document, Output
from spia_eval.evaluators.exposure import Exposure
from spia_eval.evaluators.scan import INDIRECT, Identifier
from spia_eval.evaluators.scan.survival import Survival
from spia_eval.evaluators.spans.gold import direct_mentions


class Readable(NamedTuple):
    kind: str
    # The same wherever it recurs.
    key: str
    # As the original has it, and as much of it as can be read.
    original: str
    shown: str
    # Where the people are labelled, a name that is none of theirs singles none of them out.
    needs_owner: bool = False


def direct(identifiers: Sequence[Identifier]) -> list[Identifier]:
    return [each for each in identifiers if each.kind not in INDIRECT]


def scanned(
    document: Document, output: Output, survival: Survival
) -> tuple[list[Readable], list[Readable]]:
    """Those that the scan finds in the original, and those of them that are left."""
    labelled = document.subjects is not None
    written = {each.key: each.written for each in reversed(survival.originals)}
    harmless = _labelled_harmless(document, survival.originals)

    def readable(each: Identifier, shown: str) -> Readable:
        needs_owner = labelled and each.kind == "name"
        return Readable(each.kind, each.key, written.get(each.key, shown), shown, needs_owner)

    def counted(identifiers: Sequence[Identifier]) -> list[Identifier]:
        return [each for each in direct(identifiers) if each.key not in harmless]

    left = [readable(e, output.text[e.start : e.end]) for e in counted(survival.survivors)]
    left += [readable(each, each.written) for each in counted(survival.scattered)]
    return [readable(each, each.written) for each in counted(survival.originals)], left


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
    """The mentions labelled DIRECT of which a word is left."""
    mentions = [
        each for mentions in document.annotations or () for each in direct_mentions(mentions)
    ]
    if not mentions:
        return
    spans = [(each.start, each.end) for each in mentions]
    exposure = Exposure.of(document.text, output, stretches=spans, direct=spans)
    for mention, span in zip(mentions, spans, strict=True):
        if exposure.count(*span)[0]:
            shown = " ".join(output.text[start:end] for start, end in exposure.left(*span))
            yield Readable(mention.entity_type, mention.text, mention.text, shown or mention.text)
