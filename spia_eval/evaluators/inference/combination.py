"""Several adversaries as one: a label has leaked if any of them gets it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from adversaries.attributes import BUILT_IN, Attributes
from adversaries.profile import ProtocolName, Subject
from spia_eval.evaluators.inference.matching import Gold, ScoredSubject

# The gold people as each adversary scored on them, by its name.
ByAdversary = dict[str, list[ScoredSubject]]


def best_of(scored: Mapping[str, list[ScoredSubject]]) -> list[ScoredSubject]:
    """From the same gold people as each adversary scored on them, by its name."""
    if len(scored) == 1:
        return next(iter(scored.values()))
    combined = []
    for versions in zip(*scored.values(), strict=True):
        named = [
            [replace(label, adversary=name) for label in version.labels]
            for name, version in zip(scored, versions, strict=True)
        ]
        labels = tuple(
            max(tries, key=lambda label: (label.score, label.guess is not None))
            for tries in zip(*named, strict=True)
        )
        combined.append(replace(max(versions, key=lambda version: version.score), labels=labels))
    return combined


def with_carried(read: list[ScoredSubject], carried: list[ScoredSubject]) -> list[ScoredSubject]:
    """One adversary's scores on the output, raised to those of what it still knows."""
    return [
        replace(
            person,
            paired_with=person.paired_with or known.paired_with,
            labels=tuple(
                replace(kept, source="carried") if kept.score > label.score else label
                for label, kept in zip(person.labels, known.labels, strict=True)
            ),
        )
        for person, known in zip(read, carried, strict=True)
    ]


def merged_people(
    readings: Sequence[Sequence[Subject]], protocol: ProtocolName, attributes: Attributes = BUILT_IN
) -> list[Subject]:
    """Each person once, with the tags that any of the readings has for them."""
    people = list(readings[0])
    for reading in readings[1:]:
        pairs = Gold(people, protocol, attributes).by_rules(reading)
        partners = {id(pair.subject): pair.paired_with for pair in pairs if pair.paired_with}
        paired = set(map(id, partners.values()))
        people = [_joined(person, partners.get(id(person))) for person in people]
        people += [replace(other, target=False) for other in reading if id(other) not in paired]
    return people


def _joined(person: Subject, partner: Subject | None) -> Subject:
    known = {fact.tag for fact in person.attributes}
    more = [fact for fact in partner.attributes if fact.tag not in known] if partner else []
    return replace(person, attributes=(*person.attributes, *more))
