"""Has a reader read what can be recovered from each text, and quote the text as it stands."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from adversaries.profile import Subject
from adversaries.text.plain import PlainText
from adversaries.text.recovery import recover

Infer = Callable[[Sequence[str]], list[list[Subject]]]


def read_undisguised(infer: Infer, texts: Sequence[str]) -> list[list[Subject]]:
    disguised = {at: plain for at, text in enumerate(texts) if (plain := recover(text)).undone}
    people = infer([disguised[at].text if at in disguised else t for at, t in enumerate(texts)])
    for at, plain in disguised.items():
        people[at] = [_quoting(plain, person) for person in people[at]]
    return people


def _quoting(plain: PlainText, person: Subject) -> Subject:
    facts = (replace(fact, evidence=plain.quote(fact.evidence)) for fact in person.attributes)
    return replace(person, attributes=tuple(facts))
