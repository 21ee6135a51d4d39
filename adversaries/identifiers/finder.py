"""Finds the identifiers of one text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from adversaries.identifiers import dates, formats, labels, links
from adversaries.identifiers.checks import EXTENSION, is_fax
from adversaries.identifiers.claims import Claims
from adversaries.identifiers.fields import (
    LONGEST_VALUE,
    MAYBE_NAME,
    NOBODYS,
    Field,
    fields_of,
    kind_of_key,
)
from adversaries.identifiers.kinds import DIALLED, WORDED, is_coded
from adversaries.identifiers.patterns import NO_PATTERNS, Patterns
from adversaries.identifiers.tagger import tagged_spans
from adversaries.identifiers.words import WORD, compact, is_ordinary_word, word_list
from adversaries.lexicon.places import STATES, find_country, places_named
from adversaries.text.letters import LOOK_ALIKES, fold
from adversaries.text.placeholders import find_placeholders
from adversaries.text.plain import PlainText
from adversaries.text.recovery import recover
from adversaries.text.spans import trimmed

Context = tuple[Field, ...]
_Find = tuple[int, int, str]

_SUBSCRIBER_DIGITS = 9
_MOST_INITIALS = 4
_LONGEST_AMOUNT = 6
# One word that is neither a mask nor, in source code, a name or a call.
_SECRET = re.compile(r"(?![A-Za-z_.]*$|[*xX•#]+$|[$%{])[^\s()]+")
_MACHINE_VALUE = re.compile(r"(?=\D*\d)[\w.-]+")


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

    @property
    def coded(self) -> bool:
        return is_coded(self.kind, self.written)


def find_identifiers(
    text: str,
    patterns: Patterns = NO_PATTERNS,
    *,
    context: str | Context = (),
    tag_at: tuple[int, ...] | None = None,
    exact_only: bool = False,
) -> list[Identifier]:
    """In the order of the text. The list is shared between callers: do not change it.

    `context` is the key that the text stands under, such as its column's header, or each stretch's.
    The tagger takes most of the time. `tag_at` keeps it to the sentences round those offsets,
    which are in order, and `exact_only` leaves it out.
    """
    stretches = ((0, len(text), context),) if isinstance(context, str) else context
    fields = tuple(each for each in stretches if kind_of_key(each[2]))
    return _find_identifiers(text, patterns, fields, () if exact_only else tag_at)


@lru_cache(maxsize=32)
def _find_identifiers(
    text: str, patterns: Patterns, fields: Context, tag_at: tuple[int, ...] | None
) -> list[Identifier]:
    recovered = recover(text)
    plain = PlainText.of(text) if recovered.undone else recovered
    found = _found_in(plain, patterns, fields, tag_at)
    # Decoding can destroy an identifier, such as a token, so the text is read both ways.
    if recovered.undone:
        known = {each.key for each in found}
        taken = bytearray(len(text))
        for each in found:
            taken[each.start : each.end] = bytes([each.coded]) * (each.end - each.start)
        found += [
            each
            for each in _found_in(recovered, patterns, (), None if tag_at else tag_at)
            if each.key not in known and not all(taken[each.start : each.end])
        ]
    return _with_short_names_joined(sorted(found, key=lambda each: each.start))


def format_of(written: str) -> str | None:
    """The kind that the exact rules give to most of a bare value."""
    found = find_identifiers(written, exact_only=True)
    return next((each.kind for each in found if 2 * (each.end - each.start) > len(written)), None)


def _found_in(
    plain: PlainText, patterns: Patterns, given: Context, tag_at: tuple[int, ...] | None
) -> list[Identifier]:
    """Where two would overlap, the earlier step has the text."""
    claims = Claims(plain.text)
    offset = plain.from_source
    fields = [(int(offset(start)), int(offset(end)), key) for start, end, key in given]
    fields += fields_of(claims.with_tabs)
    fields = [(start, end, key) for start, end, key in fields if end - start <= LONGEST_VALUE]
    places = plain.from_source(tag_at).tolist() if tag_at else None
    tagged = [] if tag_at == () else list(_tagged(plain.with_accents(), fields, places))
    formats.find_keys_and_emails(claims)
    patterns.find(claims)
    links.find_links(claims)
    dates.find_birth_dates(claims)
    _clear_machine_values(claims, fields)
    formats.find_numbers(claims)
    _claim(claims, _keyed(claims.text, fields))
    formats.find_split_numbers(claims)
    formats.clear_look_alikes(claims)
    labels.find_labelled(claims)
    dates.find_dates(claims)
    formats.find_postcodes_and_names(claims)
    links.find_user_names(claims)
    labels.find_unlabelled(claims)
    _claim(claims, (each for each in tagged if each[2] == "street_address"))
    patterns.find_names(claims)
    _claim(claims, tagged)
    found = []
    for start, end, kind in claims.found:
        written = claims.text[start:end]
        kind = "fax" if kind == "phone" and is_fax(claims.text, start, end) else kind
        if not patterns.ignores(written):
            found.append(Identifier(*plain.span(start, end), kind, written, _key(kind, written)))
    return found


def _tagged(text: str, fields: list[Field], places: list[int] | None) -> Iterator[_Find]:
    """A value that may be a name is read once more, with its key before it."""
    previous = 0
    for start, end, kind in tagged_spans(text, places):
        # The "Price" of "Tom Price 48213" is a name, and says nothing of the number.
        is_amount = end - start <= _LONGEST_AMOUNT and text[start:end].isdigit()
        if not (is_amount and labels.is_called_no_id(text[previous:start], reach=1)):
            yield start, end, kind
        previous = end
    for start, end, key in fields:
        if kind_of_key(key) == MAYBE_NAME:
            label = f"{key.rpartition('.')[2]}: "
            shift = start - len(label)
            for first, last, kind in tagged_spans(label + text[start:end]):
                if first >= len(label):
                    yield first + shift, last + shift, kind


def _keyed(text: str, fields: list[Field]) -> Iterator[_Find]:
    for start, end, key in fields:
        kind, value = kind_of_key(key), text[start:end]
        if kind and kind not in (NOBODYS, MAYBE_NAME) and not find_placeholders(value):
            is_secret = kind == "secret" and len(value) > 3 and _SECRET.fullmatch(value)
            fits = is_secret or kind in WORDED or _is_bare_number(value)
            if kind == "username":
                fits = len(value.split()) == 1 and not is_ordinary_word(value.strip(" .!?"))
            if fits and fold(value).strip() not in word_list("no_value"):
                yield start, end, kind


def _is_bare_number(value: str) -> bool:
    """Not a sentence or a date. A few capitals may be part of it, as in "XJH 123 456"."""
    words = [group for group in value.split() if not any(map(str.isdigit, group))]
    is_prose = any(len(w) > 4 or not w.isupper() or labels.kind_of_label(w.lower()) for w in words)
    return not is_prose and not dates.is_date(value)


def _clear_machine_values(claims: Claims, fields: list[Field]) -> None:
    for start, end, key in fields:
        value = claims.text[start:end].strip()
        if kind_of_key(key) == NOBODYS and _MACHINE_VALUE.fullmatch(value):
            claims.claim(start, end, None)


def _claim(claims: Claims, finds: Iterable[_Find]) -> None:
    """What is still free of each, if that can be of its kind."""
    for *span, kind in finds:
        for part in claims.free_parts(*span):
            start, end = trimmed(claims.text, *part)
            if start < end and _is_plausible(kind, claims.text, start, end):
                named = labels.kind_of_number(claims.text, start, end) if kind == "number" else kind
                claims.claim(start, end, named)


def _is_plausible(kind: str, text: str, start: int, end: int) -> bool:
    written = text[start:end]
    digits = sum(map(str.isdigit, written))
    if kind == "secret":
        return True
    if kind == "date":
        return dates.is_finer_than_a_year(written)
    if kind == "age_over_89":
        return dates.may_be_old_age(text, start, end)
    if kind == "postcode" or kind not in WORDED:
        return digits >= (5 if kind == "phone" else 2) and len(compact(written)) >= 4
    if kind == "place" and (find_country(written) or _is_state(written)):
        return False
    words = [word for word in WORD.findall(fold(written)) if not word.isdigit()]
    if all(len(word) == 1 for word in words):
        return kind == "name" and written.isupper() and len(words) <= _MOST_INITIALS
    # "The hospital" is no facility, but "City Hospital" is one, and "Flat 3" an address.
    is_proper = digits or kind == "name" or (len(words) > 1 and written.istitle())
    empty = ("title", "particle") if is_proper else ("particle", "generic")
    return not word_list(*empty).issuperset(words)


def _is_state(name: str) -> bool:
    """Safe Harbor allows a state, but New York is also a town."""
    towns = {place.country for place in places_named(name) if place.is_town}
    return any(fold(each.name) == fold(name) and each.country not in towns for each in STATES)


def _key(kind: str, written: str) -> str:
    if kind == "name":
        return " ".join(sorted(WORD.findall(fold(written).upper())))
    if kind == "date":
        return "/".join(map(str, dates.date_parts(written)))
    latin = written.translate(LOOK_ALIKES)
    if kind in DIALLED:
        return compact(EXTENSION.sub("", latin))[-_SUBSCRIBER_DIGITS:]
    return compact(latin)


def _with_short_names_joined(found: list[Identifier]) -> list[Identifier]:
    """ "Ana" and "Ms Ruiz" are one identifier with "Ana Ruiz"."""
    fuller: dict[str, list[str]] = defaultdict(list)
    keys: dict[str, str] = {}
    names = {each.key for each in found if each.kind == "name"}
    for key in sorted(names, key=lambda name: (-len(name), name)):
        words = key.split()
        longest = max(words, key=len, default="")
        within = (other for other in fuller[longest] if set(words) <= set(other.split()))
        keys[key] = next(within, key)
        for word in words if keys[key] == key else ():
            fuller[word].append(key)
    return [replace(each, key=keys[each.key]) if each.kind == "name" else each for each in found]
