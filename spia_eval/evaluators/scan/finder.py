"""Finds the identifiers of one text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from adversaries.text.letters import LOOK_ALIKES
from adversaries.text.plain import PlainText
from spia_eval.documents import Span
from spia_eval.evaluators.scan.kinds import Rule, compact, rules

_AS_TYPED = LOOK_ALIKES | str.maketrans("‐‒–—―−\t", "------ ")
_SUBSCRIBER_DIGITS = 9
_LAST_GROUP = re.compile(r" \(?[^ ]*$")


@dataclass(frozen=True, slots=True)
class Identifier:
    start: int
    end: int
    kind: str
    # With escapes decoded and characters made plain.
    written: str

    @property
    def key(self) -> str:
        """The same however it is punctuated, and with or without a phone's country code."""
        return compact(self.written)[-_SUBSCRIBER_DIGITS if self.kind == "phone" else 0 :]


def find_identifiers(plain: PlainText) -> list[Identifier]:
    text = plain.text.translate(_AS_TYPED)
    taken = bytearray(len(text))
    found = []
    for rule in rules():
        for start, end in _matches(rule, text, taken):
            taken[start:end] = b"\1" * (end - start)
            in_source = plain.in_source((start, end)).tolist()
            found.append(Identifier(in_source[0], in_source[1], rule.kind, text[start:end]))
    return sorted(found, key=lambda identifier: identifier.start)


def _matches(rule: Rule, text: str, taken: bytearray) -> Iterator[Span]:
    """After a match that fails its check, the search goes on inside it: it may hide a true one."""
    position = 0
    while match := rule.pattern.search(text, position):
        start, end = match.span(match.lastgroup or 0)
        if taken[start]:
            position = max(match.start() + 1, _next_free(taken, start, end))
            continue
        position = match.start() + 1
        for stop in _possible_ends(rule, text, start, end):
            if taken.find(1, start, stop) < 0 and rule.check(text[start:stop]):
                yield start, stop
                position = stop
                break


def _next_free(taken: bytearray, start: int, end: int) -> int:
    free = taken.find(0, start, end)
    return end if free < 0 else free


def _possible_ends(rule: Rule, text: str, start: int, end: int) -> Iterator[int]:
    """A phone number has no fixed length, and another number may follow it."""
    yield end
    while rule.kind == "phone" and (last := _LAST_GROUP.search(text, start, end)):
        end = last.start()
        yield end
