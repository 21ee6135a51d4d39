"""Numbers of no known format: told by a label before them, or by mixing letters with digits."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from adversaries.identifiers.checks import is_other_number
from adversaries.identifiers.claims import Claims
from adversaries.identifiers.kinds import BY_LABEL
from adversaries.identifiers.words import any_of, compact, word_list

# Each has a list of its labels in `data/words.txt`.
_KINDS = (*BY_LABEL, "phone", "postcode", "national_id", "labelled_number", "other_number")
_LABELS = {word: kind for kind in _KINDS for word in word_list(kind)}
_UNSPACED_LABELS = {word: kind for word, kind in _LABELS.items() if word[0] >= "\u0e00"}
_ENDINGS = tuple(word_list("number_ending"))
_WINDOW = 200
# How many other words may stand between a label and a long number.
_FARTHEST = 8
_SHORTEST_STEM = 5

_CANDIDATE = re.compile(
    # The look ahead passes over a plain word at once.
    r"(?<![A-Za-z\d])(?=[A-Za-z]*+[-/_(+\d])(?:\(\d{1,5}\) ?|\+)?(?:[A-Za-z]{1,12}[-/_]){0,3}"
    r"[A-Za-z]{0,12}\d[A-Za-z\d]{0,40}+"
    r"(?:(?:[-/_]|\.(?=\d))[A-Za-z\d]{1,20}+){0,8}(?![A-Za-z\d])"
)
_MORE_GROUPS = re.compile(
    r"(?: (?:[A-Z]{0,3}\d[A-Z\d]{1,11}|\d(?= \d))(?:-[A-Z\d]{1,12})*(?![A-Za-z\d]|[/:.,]\d)){1,7}"
)
_LETTERS_BEFORE = re.compile(r"(?<![\w'])[A-Z]{1,4}(?:-[A-Z]{1,2})? $")
_LETTERS_AFTER = re.compile(r" [A-Z]{2,3}\b")
_PIECE = re.compile(r"[^\W\d_]+|\d+|[#№°\n>\]]|[.!;](?= |$)")
_SPEAKER = re.compile(rf"(?im)^\W{{0,3}}(?:[\d:]{{4,8}}\W{{1,3}})?{any_of('speaker')}\W?: ")
_IS_THE = re.compile(r",? (?:is|was|that's) (?:my|the|his|her|our|their)(?: \w+){1,3}", re.I)
_MONEY = re.compile(r"(?:[$£€₹¥] ?|\d[,.:])$")
_AFTER = re.compile(r"[,:]\d|(?: ?(%|[^\W\d_]+))?")
_WITH_UNIT = re.compile(r"[\d.x/-]+([A-Za-z]+)(?:[/-].*)?")
# A sort code looks like a date, and many a number like a ZIP code.
_ALSO_AN_ID = re.compile(r"(?:\d\d-?){3}|\d{5}-\d{4}")
_RUNS = re.compile(r"\d+|[A-Z]+")
_UUID = re.compile(r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}")


class _Label(NamedTuple):
    kind: str
    # It says that a number follows, as "member ID" and "MRN" do and "member" does not.
    firm: bool
    # How many other words stand between it and the number.
    distance: int


def find_labelled(claims: Claims) -> None:
    text = claims.text
    for start, end in _candidates(claims):
        more = _MORE_GROUPS.match(claims.latin, end)
        end = more.end() if more and claims.is_free(*more.span()) else end
        letters = _LETTERS_BEFORE.search(text, max(0, start - 9), start)
        word = letters[0].strip().lower() if letters else ""
        if letters and not (kind_of_label(word) or _is_filler(word)):
            start = letters.start() if _label_before(text, letters.start()) else start
        if end - start < 4 or not (label := _label_of(text, start, end)):
            continue
        last = _LETTERS_AFTER.match(text, end)
        end = last.end() if last and label.kind in ("vehicle_number", "postcode") else end
        if _fits(label, text[start:end]) and not _is_quantity(text, start, end):
            is_code = label.kind == "other_number" and _is_code(text[start:end])
            claims.claim(start, end, "code" if is_code else label.kind)


def find_unlabelled(claims: Claims) -> None:
    for start, end in _candidates(claims):
        written = claims.latin[start:end]
        kind = "code" if _is_code(written) else "other_number" if _is_long(written) else None
        if kind and not _is_quantity(claims.text, start, end):
            long_code = kind == "code" and sum(map(str.isdigit, written)) > 6
            if long_code or not is_called_no_id(claims.text[max(0, start - 30) : start], 2):
                claims.claim(start, end, kind)


def is_called_no_id(before: str, reach: int) -> bool:
    """As after "salary" or "version"."""
    return not word_list("not_an_id").isdisjoint(label_words(before[-30:])[-reach:])


def kind_of_number(text: str, start: int, end: int) -> str:
    """For one that the tagger found."""
    label = _label_of(text, start, end)
    if label and label.kind not in ("phone", "postcode"):
        return label.kind
    return "code" if _is_code(text[start:end]) else "other_number"


def relabelled(text: str, start: int, end: int, kind: str) -> str:
    """A member number may have the form of a phone number, and an IMEI that of a card."""
    if kind not in ("phone", "card", "national_id") or text[start] in "+(":
        return kind
    label = _label_of(text, start, end)
    if not label or label.distance > 1 or not (label.firm or text[start:end].isalnum()):
        return kind
    if label.kind in BY_LABEL or (kind == "phone" and label.kind == "national_id"):
        return label.kind
    is_order = label.kind == "other_number" and not label.firm and not label.distance
    return label.kind if is_order and kind == "phone" else kind


def _candidates(claims: Claims) -> Iterator[tuple[int, int]]:
    spans = (each.span() for each in _CANDIDATE.finditer(claims.latin))
    return (span for span in spans if claims.is_free(*span))


def _label_of(text: str, start: int, end: int) -> _Label | None:
    prefix = re.match("[A-Za-z]*", text[start:end])
    if prefix and (kind := kind_of_label(prefix[0].lower())) and kind != "postcode":
        return _Label(kind, firm=False, distance=0)
    before = _label_before(text, start)
    if not before and (after := _IS_THE.match(text, end)):
        return _label_before(text, after.end())
    return before


def _label_before(text: str, start: int) -> _Label | None:
    """Reads backwards from the number, through the question that it may answer."""
    before = _SPEAKER.sub("", text[max(0, start - _WINDOW) : start].replace("\\n", "\n"))
    if not before.isascii() and (unspaced := _unspaced(before[-30:])):
        return unspaced
    pieces = label_words(before)
    fallback, firm, distance = None, False, 0
    for at in range(len(pieces) - 1, -1, -1):
        piece = pieces[at]
        if kind := kind_of_label(" ".join(pieces[max(0, at - 1) : at + 1])) or kind_of_label(piece):
            firm = firm or _is_firm(piece) or _is_number_of(pieces[max(0, at - 4) : at])
            if kind != "labelled_number" or piece not in word_list("number"):
                return _Label(kind, firm, distance) if firm or not distance else fallback
            fallback = fallback or _Label(kind, firm, distance)
        elif _is_firm(piece):
            firm, fallback = True, fallback or _Label("other_number", True, distance)
        elif piece in word_list("not_an_id"):
            return None if "\n" not in pieces[at:] else fallback
        elif piece.isdigit() or distance > _FARTHEST or _ends_reach(pieces, at):
            break
        elif not _is_filler(piece):
            if fallback and not distance and piece.isalpha() and piece not in word_list("stop"):
                return _Label("labelled_number", True, 0)
            distance += 1
    return fallback


def _unspaced(text: str) -> _Label | None:
    ends = [
        (at + len(label), len(label), kind)
        for label, kind in _UNSPACED_LABELS.items()
        if (at := text.rfind(label)) >= 0 and not any(map(str.isdigit, text[at:]))
    ]
    return _Label(max(ends)[2], True, 0) if ends else None


def _fits(label: _Label, written: str) -> bool:
    digits, size = sum(map(str.isdigit, written)), len(compact(written))
    if label.kind == "postcode":
        return label.distance <= 1 and 4 <= size <= 10 and digits >= 2 and "/" not in written
    if is_other_number(written) and not (label.firm and _ALSO_AN_ID.fullmatch(written)):
        return False
    if label.kind == "phone":
        return 7 <= digits <= 17 and digits + 1 >= size
    if label.distance > 1:
        return digits >= 6 and not written.endswith("000")
    if digits < size:
        fewest = 1 if label.kind == "vehicle_number" else 3 - label.firm
        return size >= 6 - label.firm and digits >= fewest
    if label.firm:
        return digits >= 5 or (digits == 4 and not label.distance and label.kind in BY_LABEL)
    return digits >= 5 and not written.endswith("000")


def _is_quantity(text: str, start: int, end: int) -> bool:
    before = text[max(0, start - 12) : start]
    after, glued = _AFTER.match(text, end), _WITH_UNIT.fullmatch(text, start, end)
    word = (glued or after or ["", ""])[1]
    return bool(
        _MONEY.search(before)
        or not word_list("currency").isdisjoint(label_words(before)[-1:])
        or (after and after[0] and not after[1] and end - start <= 3)
        or (word and word.lower() in word_list("unit", "currency"))
    )


def _is_code(written: str) -> bool:
    runs = _RUNS.findall(written.upper())
    digits = sum(len(run) for run in runs if run.isdigit())
    letters = sum(map(len, runs)) - digits
    if _UUID.fullmatch(written):
        return True
    if not letters or runs[0].lower() in word_list("not_an_id", "currency") or written[:2] == "0x":
        return False
    if not written.isupper():
        return len(runs) <= 3 and max(len(run) for run in runs if run.isdigit()) >= 6
    if "." in written or all(re.fullmatch(r"\D+|(?:19|20)\d\d|\d\d?", run) for run in runs[:4]):
        return "." not in written and len(runs) >= 6 - written.isalnum() and digits + letters >= 8
    return digits >= 5 or (digits >= 3 and len(runs) >= 4 and digits + letters >= 7)


def _is_long(written: str) -> bool:
    return bool(re.fullmatch(r"\d{8,}|\d{3,}(?:-\d{2,}){1,4}", written)) and not (
        len(compact(written)) < 8 or written.endswith("000") or is_other_number(written)
    )


def label_words(text: str) -> list[str]:
    return _PIECE.findall(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold())


def _ends_reach(pieces: list[str], at: int) -> bool:
    """A placeholder does, and the end of a sentence, but not the stop of "no." or "acct."."""
    return pieces[at] in ".!;>]" and not (pieces[at] == "." and at and len(pieces[at - 1]) <= 4)


def _is_number_of(pieces: list[str]) -> bool:
    """As in "número de póliza" and "the number on my card"."""
    return any(
        _is_firm(piece) and all(map(_is_filler, pieces[at + 1 : -1]))
        for at, piece in enumerate(pieces[:-1])
    )


def _is_filler(piece: str) -> bool:
    return piece in word_list("filler", "number") or piece == "."


def _is_firm(piece: str) -> bool:
    return piece in word_list("number", "names_a_number") or piece.endswith(_ENDINGS)


@lru_cache(maxsize=20_000)
def kind_of_label(word: str) -> str | None:
    """German and its kin join the label to the word for number: "Versichertennummer"."""
    is_joined = word.endswith(_ENDINGS) and " " not in word and word not in word_list("number")
    if word in _LABELS or not is_joined:
        return _LABELS.get(word)
    stems = (word[:size] for size in range(len(word), _SHORTEST_STEM - 1, -1))
    return next((_LABELS[stem] for stem in stems if stem in _LABELS), "labelled_number")
