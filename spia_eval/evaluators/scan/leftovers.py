"""What the words that are left of an identifier amount to, for each kind.

`Exposure` says which words are left, in whatever disguise, and discounts chance and prefixes.
"""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto

from rapidfuzz.distance import LCSseq, Prefix

from adversaries.identifiers.addresses import is_generic
from adversaries.identifiers.dates import is_grouped_age, is_month
from adversaries.identifiers.finder import Identifier
from adversaries.identifiers.kinds import DIALLED
from adversaries.identifiers.lexicon import Class, class_of, cues
from adversaries.identifiers.sheet import WORD
from adversaries.text import fold
from adversaries.text.plain import PlainText
from spia_eval.documents import Span
from spia_eval.evaluators.exposure import Exposure
from spia_eval.evaluators.scan.traces import AT_SIGN, characters_of, shared_prefix

# Words of one identifier that are left so close together are shown as one.
_NEAR = 4
_FRAGMENT = 4
_LONGEST_COMPARED = 2_000
_MAILBOX_BEFORE = re.compile(r"[\w.+*#•-]{0,64}$")
_ADDRESS_AFTER = re.compile(r"[\w.+*#•-]{0,64}@(?:[\w.*-]{0,99}[\w*])?")
_LAST_DIGITS = re.compile(
    r"(?:[*#•●Xx]{2}|\.{3}|[>\]]|(?i:ending(?: in| with)?))[ -]?(?P<value>\d{4,6})(?![\w]|[.,-]\d)"
)
_CUT_SHORT = re.compile(r"(?<![\w*])(?:\d{4}|[A-Z]{1,2}\d\w? ?\d[A-Z]?)(?=[*#•●Xx]{1,2}(?![\w*]))")
_INITIALS = re.compile(r"(?<![\w.<\[_])(?:[A-Z](?:\. ?|\*++ ?)){1,3}[A-Z](?:\*++|\.|(?![\w']))")


class Left(Enum):
    NOTHING = auto()
    FRAGMENT = auto()
    ENOUGH = auto()


def what_is_left(
    identifier: Identifier, exposure: Exposure, original: str, output: str
) -> tuple[Left, list[Span]]:
    """And where in the output that is."""
    exposed, total = exposure.count(*identifier.span)
    if not exposed:
        return Left.NOTHING, []
    if identifier.kind == "email":
        return _of_email(identifier, exposure, original, output)
    if identifier.coded:
        places = _joined(exposure.left(*identifier.span))
        if exposed == total:
            return Left.ENOUGH, places
        if identifier.kind == "ip_address":
            # Three parts of four narrow it to 256 addresses.
            return (Left.ENOUGH if 2 * exposed > total else Left.NOTHING), places
        return _of_number(identifier, " ".join(output[a:b] for a, b in places)), places
    words = _words_of(identifier, original)
    left = [(key, span) for key, span in words if exposure.count(*span)[0]]
    places = _joined(place for _, span in left for place in exposure.left(*span))
    grouped = identifier.kind == "age_over_89" and any(is_grouped_age(output, b) for _, b in places)
    enough = not grouped and _words_suffice(identifier.kind, [key for key, _ in left], len(words))
    return (Left.ENOUGH if enough else Left.NOTHING), places


def abbreviated(gone: list[Identifier], original: str, output: PlainText) -> Iterator[Identifier]:
    """A name cut down to its initials, a number to its last digits, a postcode to its first."""
    owners = {}
    for each in gone:
        if each.kind == "name" and len(words := WORD.findall(each.written.upper())) > 1:
            owners["".join(word[0] for word in words)] = owners[words[0][0] + words[-1][0]] = each
        elif each.coded and each.kind != "email":
            owners[characters_of(each.written)[-_FRAGMENT:]] = each
        elif each.kind == "postcode":
            owners |= {f"{each.key[:size]}*": each for size in range(_FRAGMENT, len(each.key))}
    if not owners:
        return
    for match in _INITIALS.finditer(output.text):
        owner = owners.get("".join(filter(str.isalpha, match[0])))
        if owner and owner.kind == "name" and match[0] not in original:
            yield owner.moved(output.span(*match.span()))
    for match in _LAST_DIGITS.finditer(output.text):
        if (owner := owners.get(characters_of(match["value"])[-_FRAGMENT:])) and owner.coded:
            yield owner.moved(output.span(*match.span("value")))
    for match in _CUT_SHORT.finditer(output.text):
        if owner := owners.get(f"{match[0].replace(' ', '')}*"):
            yield owner.moved(output.span(*match.span()))


def _of_email(
    identifier: Identifier, exposure: Exposure, original: str, output: str
) -> tuple[Left, list[Span]]:
    """A domain is shared, so only the mailbox counts."""
    sign = AT_SIGN.search(original, *identifier.span)
    mailbox = identifier.start, sign.start() if sign else identifier.end
    if not exposure.count(*mailbox)[0]:
        return Left.NOTHING, []
    places = []
    for start, end in exposure.left(*mailbox):
        before = _MAILBOX_BEFORE.search(output, max(0, start - 64), start)
        after = _ADDRESS_AFTER.match(output, end)
        places.append((before.start(), after.end()) if before and after else (start, end))
    return Left.ENOUGH, _joined(places)


def _of_number(identifier: Identifier, shown: str) -> Left:
    own = characters_of(identifier.written)[:_LONGEST_COMPARED]
    left = characters_of(shown)[:_LONGEST_COMPARED]
    shared = shared_prefix(identifier)
    kept = LCSseq.similarity(own, left) - Prefix.similarity(own[:shared], left)
    # An area code and an exchange are most of a phone number, and still fit 10,000 lines.
    if 2 * kept > len(own) - shared + 2 * (identifier.kind in DIALLED):
        return Left.ENOUGH
    return Left.FRAGMENT if kept >= _FRAGMENT else Left.NOTHING


def _words_suffice(kind: str, left: list[str], total: int) -> bool:
    if len(left) == total:
        return True
    if kind == "date":
        return sum(word[0].isdigit() or is_month(word) for word in left) >= 2
    if kind == "name":
        return any(len(word) > 1 and word not in cues("particle") for word in left)
    if kind in ("street_address", "place"):
        return any(len(word) > 2 and not is_generic(word) and not word.isdigit() for word in left)
    if kind == "url":
        return any(len(word) > 3 and _is_particular(word) for word in left)
    if kind == "postcode":
        return any(len(word) >= 5 for word in left)
    return kind != "age_over_89" and any(len(word) > 3 for word in left) and 2 * len(left) >= total


def _is_particular(word: str) -> bool:
    """Not a word of a link that many have, such as "https", "profile" or "facebook"."""
    if word.isdigit():
        return len(word) > _FRAGMENT
    return class_of(word) not in (Class.WORD, Class.THING) and word not in cues("in_any_link")


def _words_of(identifier: Identifier, original: str) -> list[tuple[str, Span]]:
    plain, offset = PlainText.of(original[identifier.start : identifier.end]), identifier.start
    spans = ((fold(match[0]), plain.span(*match.span())) for match in WORD.finditer(plain.text))
    return [(key, (offset + start, offset + end)) for key, (start, end) in spans]


def _joined(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1] + _NEAR:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined
