"""What a reader found in an original stays found while the words behind it can be read."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from adversaries.profile import Fact, Subject
from spia_eval.evaluators.exposure import Exposure


def still_inferred(original: Sequence[Subject], exposure: Exposure) -> list[Subject]:
    """The original's people, with the facts whose evidence the output keeps, quoted from it."""

    @cache
    def followed(fact: Fact) -> Fact | None:
        spans = exposure.keeps(fact.evidence, fact.value)
        if spans or exposure.is_complete:
            return replace(fact, evidence=exposure.quote(spans))
        return None

    return [
        replace(person, attributes=facts)
        for person in original
        if (facts := tuple(filter(None, map(followed, person.attributes))))
    ]
