"""What a reader found in an original stays found while the output conveys its evidence."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from adversaries.attributes import BUILT_IN
from adversaries.meaning import Rewrite
from adversaries.profile import Fact, Subject
from adversaries.text.exposure import Exposure
from adversaries.text.spans import occurrences


def still_inferred(original: Sequence[Subject], exposure: Exposure) -> list[Subject]:
    """The original's people, with the facts whose evidence the output keeps in any words, quoted
    from the output."""

    @cache
    def followed(fact: Fact) -> Fact | None:
        spans = exposure.keeps(fact.evidence, fact.value)
        if spans or exposure.is_complete:
            return replace(fact, evidence=exposure.quote(spans))
        quotation = _in_other_words(fact, exposure.original, exposure.output)
        return replace(fact, evidence=quotation) if quotation else None

    return [
        replace(person, attributes=facts)
        for person in original
        if (facts := tuple(filter(None, map(followed, person.attributes))))
    ]


def _in_other_words(fact: Fact, original: str, output: str) -> str | None:
    rewrite = Rewrite.of(original, output)
    # A name or a number has no paraphrase.
    is_direct = fact.tag in BUILT_IN and BUILT_IN[fact.tag].direct
    if is_direct or not (rewrite.is_reworded and rewrite.is_readable):
        return None
    evidence = next(occurrences(original, fact.evidence.strip()), None)
    if evidence is None:
        return None
    # Where the evidence spells out the value, as "lives in Graz" does, that is what must be said.
    start, end = evidence
    value = next(
        occurrences(original[start:end].lower(), fact.value.split("/")[0].strip().lower()), None
    )
    said = rewrite.conveys((start + value[0], start + value[1]) if value else evidence)
    return output[slice(*said)] if said else None
