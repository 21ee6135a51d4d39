"""Street addresses, postcodes and towns."""

import re
from functools import cache

import regex

from adversaries.identifiers.lexicon import Class, class_of, cues
from adversaries.identifiers.sheet import HOLE, MARGIN, ORDINARY, Sheet, Word

_STATES = (
    "A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|P[AR]|RI|S[CD]"
    "|T[NX]|UT|V[AT]|W[AIVY]"
)
_WORDS_TOO = "id|in|or|ok|me|hi|oh|de|la|al|co|ms|pa"
_STATE = re.compile(_STATES)
_POSTCODE = re.compile(
    r"(?<![\w-])(?:(?i:[A-PR-UWYZ][A-HK-Y]?\d[A-Z\d]? (?!\d(?:st|nd|rd|th|[ap]m|hr|yr|lb|ft))"
    r"\d[ABD-HJLNP-UW-Z]{2})|[A-PR-UWYZ][A-HK-Y]\d\d?\d[ABD-HJLNP-UW-Z]{2}"
    r"|(?i:[ABCEGHJ-NPRSTVXY]\d[A-Z] ?\d[A-Z]\d)"
    r"|[AC-FHKNPRTV-Y]\d\d [AC-FHKNPRTV-Y][\dA-Z]\d[\dA-Z]"
    rf"|(?:(?!ID|IN|OR|OK)(?:{_STATES})|(?<=, )(?:{_STATES})"
    rf"|(?<=[a-z,] )(?!{_WORDS_TOO})(?:{_STATES.lower()})),? (?P<zip>\d{{5}}(?:-\d{{4}})?)"
    r"|(?<=[a-z] )\d{5}-\d{4}|(?:NSW|VIC|QLD|TAS) (?P<australian>\d{4})|(?<=〒)\d{3}-\d{4}"
    r"|(?!19|20)[1-9]\d{3} ?(?!AM|PM|[MGK]B)[A-Z]{2}(?= [A-Z][a-z]))(?![\w-])"
)
_UNSPACED = regex.compile(
    r"\p{Han}{2,12}(?:路|街|大道|巷|弄)\d{1,5}[号號](?:\d{1,4}[楼樓室栋]){0,3}"
    r"|\p{Han}{1,10}[区市町]\p{Han}{1,6}\d{1,2}(?:丁目|-)\d{1,3}(?:番地?|-)\d{0,3}号?"
)
_WITHIN_LINE = re.compile(r"\.?,? {1,2}#?|[-'./,]| ?# ?")
# A line may open with a bullet, or with the mark of a quoted e-mail.
_NEXT_PART = re.compile(r"[.)]?[ ,]{0,3}(?:(?:\n[^\w\n]{0,8}){1,2}|[#(|]? ?)|-| - ")
_YEAR = re.compile(r"(?:19|20)\d\d")
_LONGEST_NAME = 4
_LONGEST_TAIL = 14
_TOWNS = (Class.TOWN, Class.TOWN_OR_NAME)
_RARE = (Class.UNKNOWN, Class.LIKELY_NAME)

Stretch = tuple[int, int]


def find_postcodes(sheet: Sheet) -> None:
    for match in _POSTCODE.finditer(sheet.latin):
        sheet.claim(*match.span(match.lastgroup or 0), "postcode")
    if not sheet.text.isascii():
        for found in _UNSPACED.finditer(sheet.text):
            sheet.claim(*found.span(), "street_address")


def find_addresses(sheet: Sheet, words: list[Word]) -> None:
    postcodes = {start for start, _, kind in sheet.found if kind == "postcode"}
    at = MARGIN
    while at < len(words) - MARGIN:
        street = _street_at(words, at) or (postcodes and _before_postcode(words, at, postcodes))
        if street and sheet.is_free(words[street[0]].start, words[street[1]].end):
            first, last = _widened(words, *street)
            while not sheet.is_free(words[first].start, words[street[0]].start):
                first += 1
            sheet.claim(words[first].start, words[last].end, "street_address")
            at = _claim_tail(sheet, words, last + 1) - 1
        at += 1


def find_towns(sheet: Sheet, words: list[Word]) -> None:
    """A country or state is claimed too, so that Sri Lanka is not taken for somebody's name."""
    for at in range(MARGIN, len(words) - MARGIN):
        word = words[at]
        if word.case == "number" or (word.case == "lower" and word.kind not in _TOWNS):
            continue
        last, kind = _longest_name(words, at)
        before, after = words[at - 1], words[last + 1]
        if kind is Class.THING and last > at:
            sheet.claim(word.start, words[last].end, None)
        elif _is_town(words, at, last, kind, sheet.language):
            last += after.key in cues("county") and after.gap == " "
            sheet.claim(word.start, words[last].end, "place")
            if _is_postcode(before) and word.gap == " ":
                sheet.claim(before.start, before.end, "postcode")
        elif kind is not Class.THING:
            continue
        if _is_postcode(after) and len(after.key) >= 5 and after.gap in (" ", ", ", " - "):
            own_line = "\n" in word.gap and "\n" in words[last + 2].gap and word.case == "title"
            known = kind is not Class.THING or word.gap == ", " or own_line
            if known and words[last + 2].key not in cues("unit", "currency"):
                sheet.claim(after.start, after.end, "postcode")


def _longest_name(words: list[Word], at: int) -> tuple[int, Class]:
    for last in (at + 2, at + 1):
        if words[last].capitalised and words[last].gap in (" ", "-", ". "):
            key = " ".join(word.key for word in words[at : last + 1])
            kind = Class.THING if key in cues("thing") else class_of(key)
            if kind is not Class.UNKNOWN:
                return last, kind
    return at, words[at].kind


def _is_town(words: list[Word], at: int, last: int, kind: Class, language: str) -> bool:
    english = language == "en"
    word, before, after = words[at], words[at - 1], words[last + 1]
    if after.gap == " " and after.key in cues("county") and after.capitalised:
        return word.key not in cues("stop") and not words[last + 2].capitalised
    if kind in ORDINARY or kind is Class.THING or before.key in cues("title"):
        return False
    if word.case == "title" and after.gap in (", ", " ") and _is_state(words, last + 1):
        return True
    beside = after.capitalised and after.gap in (" ", "-") and len(after.key) > 2
    home = words[at - 2].key in cues("home") and before.key in ("in", "to", "from")
    if home or (before.key in cues("town_label") and ":" in word.gap):
        return not beside or after.kind in (*_TOWNS, Class.THING)
    if beside or word.case != "title":
        within = english and before.key in ("in", "near") and word.gap == " "
        return within and word.case == "lower" and not beside
    if before.key in cues("within") and word.gap == " ":
        return kind in _TOWNS or (kind in _RARE and english and after.gap != "'")
    if _is_postcode(before) and word.gap == " ":
        return kind in _TOWNS
    joined = before.capitalised and word.gap in (" ", "-", ". ") and not before.opens_sentence
    named = before.capitalised and before.kind not in ORDINARY and word.gap == " "
    ordinary = before.key == "the" or "#" in word.gap or language == "de"
    return kind is Class.TOWN and not (joined or named or ordinary)


def _is_state(words: list[Word], at: int) -> bool:
    """The MD of "Ana Ruiz, MD" is none, so one that a ZIP code does not follow must be plain."""
    word = words[at]
    if word.case != "upper" or not _STATE.fullmatch(word.text):
        return False
    if words[at + 1].key == HOLE and words[at + 1].gap == " ":
        return word.gap == ", " or word.key != "id"
    return word.gap == ", " and word.key not in cues("no_state")


def _is_postcode(word: Word) -> bool:
    key = word.key
    return key.isdigit() and 4 <= len(key) <= 6 and not _YEAR.fullmatch(key) and key[-3:] != "000"


def _street_at(words: list[Word], at: int) -> Stretch | None:
    word = words[at]
    if word.case == "number":
        return _numbered(words, at)
    if word.key not in _street_words():
        compound = len(word.key) > 6 and word.key.endswith(_endings())
        if not compound or word.kind is Class.WORD:
            return _corner(words, at) if word.key in cues("corner") else None
        numbered = _is_house(words, at + 1) and words[at + 1].gap in (" ", ". ")
        return (at, at + 1) if numbered else None
    return _dwelling(words, at) or _type_last(words, at) or _type_first(words, at)


def _corner(words: list[Word], at: int) -> Stretch | None:
    """ "The corner of Main and 5th"."""
    joint = next((i for i in range(at + 3, at + 6) if words[i].key == "and"), None)
    if words[at + 1].key != "of" or not joint:
        return None
    names = words[at + 2], words[joint + 1]
    named = all(_is_street_name(each) and _stands_out(each) for each in names)
    return (at + 2, joint + 1) if named else None


def _stands_out(word: Word) -> bool:
    return word.case != "lower" or word.kind is not Class.WORD


def _dwelling(words: list[Word], at: int) -> Stretch | None:
    """ "Apt. 4", "P.O. Box 12"."""
    word = words[at]
    if words[at + 1].case != "number" or not _WITHIN_LINE.fullmatch(words[at + 1].gap):
        return None
    if word.key == "box":
        letters = words[at - 2].key + words[at - 1].key
        if letters.endswith(("po", "office")):
            return at - 1 - (len(words[at - 1].key) != 2), at + 1
        return (at, at + 1) if words[at - 2].key in cues("dwelling", "part") else None
    return (at, at + 1) if word.key in cues("dwelling") and _is_house(words, at + 1) else None


def _type_last(words: list[Word], at: int) -> Stretch | None:
    """ "77 Birch Hollow Road", "Marlow Street", "Berliner Straße 5"."""
    word, first = words[at], at
    while at - first < _LONGEST_NAME and _is_street_name(words[first - 1]) and _joins(words, first):
        first -= 1
    names = words[first:at]
    proper = [each for each in names if each.case != "lower"]
    numbered = word.key in cues("street_before_number") and _is_house(words, at + 1)
    if numbered and _joins(words, at + 1) and names and names[-1].kind is not Class.WORD:
        return at - max(1, len(proper)), at + 1
    sure = word.key in cues("street")
    if not sure and word.key not in cues("street_or_word"):
        return None
    if _is_house(words, first - 1) and _joins(words, first):
        if not names:
            return (at - 2, at) if sure and words[at - 2].kind not in ORDINARY else None
        dated = bool(_YEAR.fullmatch(words[first - 1].key)) and not _is_cued(words, first - 1)
        if sure or (word.capitalised and proper == names and not dated) or _is_cued(words, first):
            return first - 1, at
    if sure and len(word.key) > 3 and names and (word.capitalised or _is_cued(words, first)):
        return (at - len(proper or names), at) if names[-1].case == word.case else None
    return None


def _type_first(words: list[Word], at: int) -> Stretch | None:
    """ "20 rue de la Paix", "Via Roma 17"."""
    word, last = words[at], at
    if word.key not in cues("street_first", "street_first_or_word"):
        return None
    for index in range(at + 1, at + 2 + _LONGEST_NAME):
        each = words[index]
        if not _joins(words, index) or each.case == "number":
            break
        if each.key not in cues("particle"):
            ordinary = each.kind is Class.WORD and each.case == "lower"
            if not _is_street_name(each) or (
                ordinary and words[index - 1].key not in cues("particle")
            ):
                break
            last = index
    after = _is_house(words, last + 1) and _joins(words, last + 1)
    before = _is_house(words, at - 1) and _joins(words, at)
    after = after and not (before and words[last + 1].gap == ", " and _is_postcode(words[last + 1]))
    if word.key in cues("street_first"):
        found = after or before or words[last].case == "title"
    else:
        found = (after or before) and (word.case == "title" or _is_cued(words, at))
    return (at - before, last + after) if found and last > at else None


def _numbered(words: list[Word], at: int) -> Stretch | None:
    """A street of no known type, told by what surrounds its name and number."""
    if not _is_house(words, at):
        return None
    # "88 Route 9W", "3 The Green".
    second, third = words[at + 1 : at + 3]
    is_road = second.key in cues("road_with_number") and third.case == "number"
    is_named = second.text == "The" and third.capitalised and third.key in cues("street_or_word")
    if (is_road or is_named) and second.gap == third.gap == " ":
        return at, at + 2
    first = at
    while at - first < 3 and _is_rare(words[first - 1]) and words[first].gap == " ":
        first -= 1
    if first < at and not _YEAR.fullmatch(words[at].key):
        after = words[at + 1]
        between = _is_house(words, first - 1) and words[first].gap == " "
        followed = after.key in cues("dwelling", "street") or (
            _is_postcode(after) and after.gap.strip(" ") in (",", "\n")
        )
        if followed or _is_cued(words, first) or (between and words[first].kind is not Class.THING):
            return first, at
        # "At Brisas 68", in a language that puts the number last.
        placed = words[first - 1].key in cues("at_a_place") and words[first].gap == " "
        if placed and words[first].kind in _RARE and after.key not in cues("unit", "currency"):
            return first, at
    last = at
    while last - at < 3 and words[last + 1].gap == " " and _stands_out(words[last + 1]):
        last += 1
    named = last > at and all(map(_is_street_name, words[at + 1 : last + 1]))
    if not named or not words[at].key.isdigit():
        return None
    if len(words[at].key) == 5 and words[at + 1].kind is Class.TOWN:
        return None
    followed = words[last + 1].key in cues("dwelling") and words[last + 2].case == "number"
    before = words[at - 1 - (words[at - 1].case == "number")]
    proper = all(each.case == "title" for each in words[at + 1 : last + 1]) and _is_rare(second)
    proper = proper and second.kind is not Class.THING
    placed = before.key == "at" and proper and not _YEAR.fullmatch(words[at].key)
    return (at, last) if followed or placed or _is_cued(words, at) else None


def _before_postcode(words: list[Word], at: int, postcodes: set[int]) -> Stretch | None:
    """Whatever leads from a house number to a postcode is an address."""
    if not _is_house(words, at) or words[at + 1].gap != " " or words[at + 1].case == "number":
        return None
    line = words[at + 1 : at + _LONGEST_TAIL]
    size = next((size for size, word in enumerate(line) if word.start in postcodes), 0)
    if size < 2 or not all(
        _NEXT_PART.fullmatch(word.gap) and (word.capitalised or word.key not in cues("stop"))
        for word in line[:size]
    ):
        return None
    parts = (
        index for index in range(1, size) if line[index].gap.strip(" .") or line[index].key == HOLE
    )
    return at, at + next(parts, min(size - 1, _LONGEST_NAME))


def _widened(words: list[Word], first: int, last: int) -> Stretch:
    """Takes in the numbers, flats and further street words on both sides."""
    for _ in range(3):
        before = words[first - 1]
        if before.case == "number" and words[first - 2].key in cues("dwelling", "part"):
            first -= 2 * bool(_NEXT_PART.fullmatch(words[first].gap))
        elif before.key.isdigit() and words[first].gap in (" ", "-", "/"):
            first -= 1
    reach = last
    for at in range(last + 1, min(last + _LONGEST_TAIL, len(words) - MARGIN)):
        word, before = words[at], words[at - 1]
        if not _continues(words, at) or at - reach > 3:
            break
        if word.case == "number":
            if before.key in cues("dwelling", "part") or (at == reach + 1 and word.gap == " "):
                reach = at if before.key in cues("dwelling", "part") or len(word.key) < 5 else reach
        elif word.gap == " " and word.key in cues("street", "street_or_word", "compass"):
            reach = at if all(each.key != HOLE for each in words[reach:at]) else reach
    while any(each.key == HOLE for each in words[last : reach + 1]):
        reach -= 1
    return first, reach


def _claim_tail(sheet: Sheet, words: list[Word], first: int) -> int:
    """The town and postcode after a street. Returns where the address ends."""
    at = first
    while at < first + _LONGEST_TAIL and _continues(words, at):
        word = words[at]
        last, kind = _longest_name(words, at)
        if _is_postcode(word) or (word.key.isdigit() and len(word.key) == 5):
            sheet.claim(word.start, word.end, "postcode")
        elif word.key in cues("dwelling", "part"):
            break
        elif word.case == "lower" and kind in _TOWNS:
            sheet.claim(word.start, word.end, "place")
        elif word.case == "title" and kind is not Class.THING and len(word.key) > 2:
            while words[last + 1].case == "title" and words[last + 1].gap in (" ", "-"):
                if _longest_name(words, last + 1)[1] is Class.THING:
                    break
                last += 1
            # A line after an address may as well be the next sentence.
            if last == at and "\n" in word.gap and kind in ORDINARY and not _ends_line(words, at):
                break
            sheet.claim(word.start, words[last].end, "place")
        at = last + 1
    return at


def _ends_line(words: list[Word], at: int) -> bool:
    after = words[at + 1]
    return after.gap.startswith(("\n", ",")) or after.key == HOLE or after.case == "upper"


def _continues(words: list[Word], at: int) -> bool:
    word, after = words[at], words[at + 1]
    if not word.key or not _NEXT_PART.fullmatch(word.gap) or after.gap.startswith(":"):
        return False
    if word.gap.startswith(".") and len(words[at - 1].key) > 3 and "\n" not in word.gap:
        return False
    if word.key == HOLE or word.key in cues("dwelling", "part", "street", "compass"):
        return True
    if word.key in cues("street_or_word") and word.gap == " " and words[at - 1].case == "lower":
        return words[at - 1].kind is not Class.WORD
    if word.case == "number":
        return after.key not in cues("unit", "currency")
    if word.key in cues("stop", "title"):
        return len(word.key) == 2 and (word.case == "upper" or _is_postcode(after))
    # "dc 20500", and the middle of "Ostrov nad Ohri".
    if len(word.key) <= 3 and (_is_postcode(after) or (word.gap == " " and after.case == "title")):
        return True
    if word.opens_sentence and after.case == "lower" and after.gap == " " and word.kind in ORDINARY:
        return False
    return word.capitalised or word.kind not in ORDINARY


def _is_cued(words: list[Word], at: int) -> bool:
    """Whether the words before say that an address follows."""
    before = [word.key for word in words[at - 6 : at]]
    if not cues("address").isdisjoint(before):
        return True
    return not cues("home", "delivery").isdisjoint(before) and bool(
        {"at", "on", "to"}.intersection(before[-2:])
    )


def _is_house(words: list[Word], at: int) -> bool:
    word, after = words[at], words[at + 1]
    return (
        word.case == "number"
        and len(word.key) <= 6
        and not word.gap.endswith(("$", "£", "€", "§ "))
        and not (words[at - 1].case == "number" and word.gap in (":", ".", ","))
        and not (after.case == "number" and after.gap in (":", ".", ","))
        and not after.gap.startswith("%")
        and not (after.gap in (" ", "-") and after.key in cues("unit", "currency"))
        and word.key.lstrip("0123456789") not in ("am", "pm", "mg", "ml", "km", "kg")
        and words[at - 1].key not in cues("not_an_id")
    )


def _is_street_name(word: Word) -> bool:
    if word.case == "number":
        return word.key.endswith(("st", "nd", "rd", "th"))
    if len(word.key) == 1:
        return word.case == "upper" and word.key != "i"
    return word.case != "none" and word.key not in cues("stop", "unit", "month")


def _is_rare(word: Word) -> bool:
    return word.case in ("title", "lower") and (
        word.kind not in ORDINARY or (word.case == "title" and word.kind is Class.RARE_WORD)
    )


def _joins(words: list[Word], at: int) -> bool:
    gap = words[at].gap
    if gap.startswith("."):
        return len(words[at - 1].key) <= 4 and gap in (".", ". ")
    return gap in (" ", "-", "'") or (
        gap == ", " and "number" in (words[at].case, words[at - 1].case)
    )


@cache
def _street_words() -> frozenset[str]:
    return cues(
        *("street", "street_or_word", "street_first", "street_first_or_word"),
        *("street_before_number", "dwelling", "part"),
    )


@cache
def _endings() -> tuple[str, ...]:
    return tuple(cues("street_ending"))


def is_generic(key: str) -> bool:
    """A word that any address may have."""
    return key in _street_words() or key in cues("compass", "particle", "county", "stop")
