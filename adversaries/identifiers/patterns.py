"""The user's own formats and known values, as `--patterns` gives them."""

from __future__ import annotations

import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

import regex

from adversaries.identifiers.claims import Claims
from adversaries.identifiers.words import WORD, any_of, is_ordinary_word, word_list
from adversaries.support.errors import InputError
from adversaries.text.letters import PLAIN_FORMS, fold

# What one pattern may take on one text: a second, and one more for so many characters.
_CHARACTERS_A_SECOND = 200_000
_SHORTEST_VALUE = 3
_HEAD = 3
# Before a case ending, after a prefix, and between Korean syllables.
_PARTICLE_EDGE = regex.compile(
    rf"(?<=\p{{L}}{{4}})(?={any_of('ending')}$)|(?<=^{any_of('prefix')})(?=\p{{L}}{{3}})"
    r"|(?<=.)(?=[\u1100-\u1112])"
)
_ESCAPED_OR_FOREIGN = regex.compile(r"\\.|[^\x00-\x7f]")


@dataclass(frozen=True)
class Patterns:
    """Packed, since a customer table may be large and travels to every worker."""

    digest: str
    # How many values are to be ignored.
    ignored: int
    _packed: bytes = field(compare=False, repr=False)

    @classmethod
    def of(
        cls,
        formats: Sequence[tuple[str, str]],
        values: Mapping[str, set[str]],
        ignored: Iterable[str] = (),
    ) -> Patterns:
        listed = {kind: sorted(each) for kind, each in values.items()}
        harmless = sorted(set(map(_joined, ignored)))
        encoded = json.dumps([formats, listed, harmless]).encode()
        digest = hashlib.sha256(encoded).hexdigest()[:12]
        return cls(digest, len(harmless), zlib.compress(encoded, 1))

    def find(self, claims: Claims) -> None:
        known = _unpacked(self)
        for kind, pattern in known.formats:
            for start, end in matches(kind, pattern, claims.text):
                claims.claim(start, end, kind)
        _find_values(claims, known, names=False)

    def find_names(self, claims: Claims) -> None:
        """A later step, so that a customer called Birch takes no word out of Birch Road."""
        _find_values(claims, _unpacked(self), names=True)

    def lists(self, written: str) -> bool:
        """Whether it is one of the user's values. One word of a name may be a surrogate's too."""
        kind = _unpacked(self).kinds.get(_joined(written))
        return kind is not None and (kind != "name" or len(WORD.findall(written)) > 1)

    def ignores(self, written: str) -> bool:
        """Only as a whole: ignoring the insurer "Ellis" leaves "Ana Ellis" a name."""
        return bool(self.ignored) and _joined(written) in _unpacked(self).ignored


class _Known:
    def __init__(self, patterns: Patterns) -> None:
        formats, values, ignored = json.loads(zlib.decompress(patterns._packed))
        self.formats = [(kind, compiled(expression)) for kind, expression in formats]
        self.ignored = frozenset(ignored)
        # Of the values, by their letters and digits alone.
        self.kinds: dict[str, str] = {}
        # For the first characters of some value, the length of the longest that starts so.
        self.longest: dict[str, int] = {}
        # Those that the user wrote in lower case.
        self.lower: set[str] = set()
        for kind, listed in values.items():
            self.lower.update(_joined(value) for value in listed if value.islower())
            for key in (_joined(form) for value in listed for form in _forms(kind, value)):
                if len(key) >= (_SHORTEST_VALUE if key.isascii() else 2):
                    self.kinds.setdefault(key, kind)
                    self.longest[key[:_HEAD]] = max(len(key), self.longest.get(key[:_HEAD], 0))


def compiled(expression: str) -> regex.Pattern[str]:
    """Texts are scanned without their accents, so a pattern loses its own."""
    plain = _ESCAPED_OR_FOREIGN.sub(
        lambda match: match[0] if len(match[0]) > 1 else regex.escape(PLAIN_FORMS[ord(match[0])]),
        expression,
    )
    return regex.compile(plain, regex.MULTILINE)


def matches(kind: str, pattern: regex.Pattern[str], text: str) -> list[tuple[int, int]]:
    group = "value" if "value" in pattern.groupindex else 0
    limit = 1 + len(text) / _CHARACTERS_A_SECOND
    try:
        spans = [match.span(group) for match in pattern.finditer(text, timeout=limit)]
    except (TimeoutError, MemoryError):
        raise InputError(
            f"The pattern for {kind} in --patterns, {pattern.pattern}, runs away: it took over "
            f"{limit:.0f} s on {len(text):,} characters. A repeat inside a repeat, as in (a+)+, "
            "does that. Remove one, or bound it, as in a{1,20}."
        ) from None
    return [(start, end) for start, end in spans if start < end]


def _find_values(claims: Claims, known: _Known, *, names: bool) -> None:
    words = _words(claims.text) if known.kinds else []
    for first, (start, _, _) in enumerate(words):
        key, found = "", []
        for last in range(first, len(words)):
            key += words[last][2]
            if len(key) > known.longest.get(key[:_HEAD], _HEAD - 1):
                break
            if key in known.kinds and (known.kinds[key] == "name") == names:
                found.append((words[last][1], key, last == first))
        for end, key, alone in reversed(found):
            meant = (alone and key in known.lower) or _is_meant(claims.text, start, end, alone)
            if meant and claims.claim(start, end, known.kinds[key]):
                break


@lru_cache(maxsize=1)
def _words(text: str) -> list[tuple[int, int, str]]:
    """A particle that is attached to a word counts as a word of its own."""
    words = []
    for word in WORD.finditer(text):
        cuts = [] if is_ordinary_word(word[0]) else list(_PARTICLE_EDGE.finditer(word[0]))
        edges = [word.start(), *(word.start() + cut.start() for cut in cuts), word.end()]
        words += [(start, end, _joined(text[start:end])) for start, end in pairwise(edges)]
    return words


def _is_meant(text: str, start: int, end: int, alone: bool) -> bool:
    """A customer called Hope is not every hope, and 1204 is not in 3.1204."""
    written = text[start:end]
    if regex.search(r"\d[.,]$", text[max(0, start - 2) : start]) and written[0].isdigit():
        return False
    if not alone:
        # Short words run together by chance: "an a" is not Ana.
        return not all(fold(word) in word_list("stop") for word in WORD.findall(written))
    return not (written.islower() and is_ordinary_word(written))


def _joined(text: str) -> str:
    folded = text.lower() if text.isascii() else fold(text)
    return folded if folded.isalnum() else "".join(filter(str.isalnum, folded))


def _forms(kind: str, value: str) -> Iterator[str]:
    """A name also stands surname first, without its middle names, or as one rare word."""
    yield value
    words = [word for word in WORD.findall(fold(value)) if len(word) > 1] if kind == "name" else []
    if len(words) > 1:
        yield from (words[0] + words[-1], words[-1] + words[0], words[-1] + "".join(words[:-1]))
        yield from (word for word in words if len(word) > 3 and not is_ordinary_word(word))


_unpacked = lru_cache(maxsize=2)(_Known)
NO_PATTERNS = Patterns.of([], {})
