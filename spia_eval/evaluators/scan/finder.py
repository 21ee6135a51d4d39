"""Finds identifiers in a text, and those of an original in its output."""

from dataclasses import dataclass

from spia_eval.evaluators.scan.kinds import PATTERNS


@dataclass(frozen=True, slots=True)
class Identifier:
    start: int
    end: int
    kind: str
    key: str


def find_identifiers(text: str) -> list[Identifier]:
    return [
        Identifier(*match.span(), kind, match[0].lower())
        for kind, pattern in PATTERNS.items()
        for match in pattern.finditer(text)
    ]


def compare_identifiers(
    original: str, output: str
) -> tuple[list[Identifier], list[Identifier], list[Identifier]]:
    originals, found = find_identifiers(original), find_identifiers(output)
    keys = {each.key for each in originals}
    return originals, [e for e in found if e.key in keys], [e for e in found if e.key not in keys]
