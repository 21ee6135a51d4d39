"""Finds the identifiers of one text."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import lru_cache

from adversaries.identifiers import addresses, dates, formats, labels, links, names
from adversaries.identifiers.kinds import DIALLED, is_coded
from adversaries.identifiers.patterns import NO_PATTERNS, Patterns
from adversaries.identifiers.phones import is_fax
from adversaries.identifiers.sheet import WORD, Sheet, compact
from adversaries.text import fold
from adversaries.text.language import foreign_language
from adversaries.text.letters import LOOK_ALIKES
from adversaries.text.plain import PlainText
from adversaries.text.recovery import recover

_SUBSCRIBER_DIGITS = 9
_FEWEST_WORDS, _SHORT = 5, 100


@dataclass(frozen=True, slots=True)
class Identifier:
    start: int
    end: int
    kind: str
    # With escapes decoded, disguises taken off and characters made plain.
    written: str
    # The same however it is cased, punctuated or ordered, and with or without a country code.
    key: str

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end

    def moved(self, span: tuple[int, int]) -> "Identifier":
        return Identifier(*span, self.kind, self.written, self.key)

    @property
    def coded(self) -> bool:
        return is_coded(self.kind, self.written)


@lru_cache(maxsize=16)
def find_identifiers(
    text: str,
    patterns: Patterns = NO_PATTERNS,
    language: str | None = None,
    *,
    context: str | tuple[tuple[int, int, str], ...] = (),
    exact_only: bool = False,
) -> list[Identifier]:
    """In the order of the text. The list is shared between callers: do not change it."""
    recovered = recover(text)
    language = language or language_of(text)
    found = _found_in(PlainText.of(text) if recovered.undone else recovered, patterns, language)
    # Decoding can destroy an identifier, such as a token, so the text is read both ways.
    if recovered.undone:
        known = {each.key for each in found}
        taken = bytearray(len(text))
        for each in found:
            taken[each.start : each.end] = bytes([each.coded]) * (each.end - each.start)
        found += [
            each
            for each in _found_in(recovered, patterns, language)
            if each.key not in known and not all(taken[each.start : each.end])
        ]
    return _with_short_names_joined(sorted(found, key=lambda each: each.start))


def format_of(written: str) -> str | None:
    """The kind that the exact rules give to most of a bare value."""
    found = find_identifiers(written, exact_only=True)
    return next((each.kind for each in found if 2 * (each.end - each.start) > len(written)), None)


@lru_cache(maxsize=4)
def language_of(text: str) -> str:
    """A few words may be nothing but a name, which is foreign to every language."""
    is_long = len(text) > _SHORT or text.count(" ") >= _FEWEST_WORDS
    return (is_long and foreign_language(recover(text).text, ("en",))) or "en"


def _found_in(plain: PlainText, patterns: Patterns, language: str) -> list[Identifier]:
    """Where two would overlap, the earlier step has the text."""
    sheet = Sheet(plain.text, language)
    formats.find_keys_and_emails(sheet)
    patterns.find(sheet)
    links.find_links(sheet)
    dates.find_birth_dates(sheet)
    formats.find_numbers(sheet)
    labels.find_labelled(sheet)
    dates.find_dates(sheet)
    addresses.find_postcodes(sheet)
    links.find_user_names(sheet)
    labels.find_unlabelled(sheet)
    words = sheet.words()
    addresses.find_addresses(sheet, words)
    patterns.find_names(sheet)
    addresses.find_towns(sheet, words)
    names.find_names(sheet, words)
    found = []
    for start, end, kind in sheet.found:
        written = sheet.text[start:end]
        kind = "fax" if kind == "phone" and is_fax(sheet.text, start, end) else kind
        if not patterns.ignores(written):
            found.append(Identifier(*plain.span(start, end), kind, written, _key(kind, written)))
    return found


def _key(kind: str, written: str) -> str:
    if kind == "name":
        return " ".join(sorted(WORD.findall(fold(written).upper())))
    if kind == "date":
        return "/".join(map(str, dates.date_parts(written)))
    characters = compact(written.translate(LOOK_ALIKES))
    return characters[-_SUBSCRIBER_DIGITS:] if kind in DIALLED else characters


def _with_short_names_joined(found: list[Identifier]) -> list[Identifier]:
    """ "Ana" and "Ms Ruiz" are one identifier with "Ana Ruiz"."""
    fuller: dict[str, list[str]] = defaultdict(list)
    keys: dict[str, str] = {}
    for key in sorted(
        {each.key for each in found if each.kind == "name"}, key=lambda k: (-len(k), k)
    ):
        words = key.split()
        longest = max(words, key=len, default="")
        within = (other for other in fuller[longest] if set(words) <= set(other.split()))
        keys[key] = next(within, key)
        for word in words if keys[key] == key else ():
            fuller[word].append(key)
    return [replace(each, key=keys[each.key]) if each.kind == "name" else each for each in found]
