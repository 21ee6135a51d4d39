"""Words that are still there, though spaced out, joined up, respelt or wrapped in a label."""

import re
from collections import Counter
from collections.abc import Iterator

from adversaries.text.english import COMMON_WORDS
from adversaries.text.letters import LEET
from adversaries.text.numerals import numerals
from adversaries.text.placeholders import find_placeholders, is_label
from adversaries.text.plain import Edit
from adversaries.text.spans import blanked

_INTERLEAVED = re.compile(r"(?s)\S([\W_])(?:.\1){9,}+.?")
_SPELT = re.compile(
    r"(?<!C)(?<!C['’])C( ?[^\w\s'’] ?|_| (?!C(?:[^\w\s'’]|_)C))C(?!C)(?:\1C(?!C))*+".replace(
        "C", r"[^\W_]"
    )
)
# With so many words spelt out, the short ones and the numbers are too.
_MANY_SPELT = 4
_SHORTEST_NUMBER = 7

_JOINT = re.compile(r"(?<=[^\W_])(?:[^\w\s]|_)(?=[^\W_])")
_LINE, _CROWDED = re.compile(r"[^\n]{16,}"), re.compile(r"\S{16}")
_LINK = re.compile(r"\s*(?:https?:|www\.|/)[^,]*")

_LEET = str.maketrans(LEET | {"2": "2", "|": "l"})
_LEET_CLUE = re.compile(r"[0134578@$!|][a-zA-Z]|[a-zA-Z][013457@$]")
_LEET_TOKEN = re.compile(r"(?:[a-zA-Z0-9$]|@(?![\w$!-]+\.[\w$!]{2})|[!|+](?=[a-zA-Z0-9@$]))++")
_LEET_NAME = re.compile(
    r"(?<![\w@#/.=+-])[A-Z][a-z]*(?:[013457@$]{1,2}[a-z]+)+[013457]?(?![\w@]|\.\w)"
)
_NUMBER_WITH_UNIT = re.compile(r"[$@+]?[0-9]+(?:st|nd|rd|th|[skmKMF]|am|pm|yo)?")
_COUNTED = re.compile(r" (?!y[e3][a4]r|[JFMASOND][a-z0-9]+ [12][0-9]{3})[\w@$<\[]")

_WRAPPER = re.compile(
    r"[\[<{(](?<=[^\n] .)[\[<{(]?(?P<label>[A-Za-z_ ]{2,30}[0-9]{0,3}) ?[:=|] ?"
    r"(?P<words>[^\[\]<>{}\n]{1,200}?)[\]>})]{1,2}"
    r"|<(?P<tag>[A-Z_]{2,30}[0-9]{0,3})>(?P<tagged>[^<>\n]{1,200})</(?P=tag)>"
)
_ARROW = r"""(?:["']? ?(?:=>?|<?-{1,2}>|→|\t) ?["']?|["']: ?["'])"""
_KEY_VALUE = r"""([^\n\0=,;"'{}\t]{1,80}?)"""
_KEY_ENTRIES = (
    re.compile(rf"""(\0+){_ARROW}{_KEY_VALUE}(?=["']? *(?:[\n,;}}]|$))"""),
    re.compile(rf"""(?:^|(?<=[\n,;:{{])) *["']?{_KEY_VALUE}{_ARROW}(\0+)"""),
)

# Fewer words or numbers in a row are an amount or a year.
_FEWEST_SPOKEN, _FEWEST_NUMBERS = 5, 3
_SPOKEN_SIGN = re.compile(r" ?[\[({<](at|dot)[\])}>] ?", re.IGNORECASE)
_SPOKEN_EMAIL = re.compile(r"(?i)\b[\w.-]{1,64}+(?: dot \w++){0,3} at [\w-]++(?: dot [a-z]++){1,3}")


def spaced_letters(text: str) -> Iterator[Edit]:
    """One sign after every character, spaces and punctuation too."""
    for match in _INTERLEAVED.finditer(text):
        kept = match[0][::2]
        if 2 * sum(map(str.isalnum, kept)) > len(kept) and (match[1] not in kept or " " in kept):
            yield Edit(*match.span(), kept)


def spelt_words(text: str) -> Iterator[Edit]:
    """`A-n-a`. Initials, lists and version numbers look the same, so one alone must be a word."""
    spelt = [(match, match[0][:: len(match[1]) + 1]) for match in _SPELT.finditer(text)]
    sure = Counter(match[1] for match, word in spelt if _is_spelt_word(word, match[1]))
    for match, word in spelt:
        if sure[match[1]] >= _MANY_SPELT or _is_spelt_word(word, match[1]):
            yield Edit(*match.span(), word)


def _is_spelt_word(word: str, joint: str) -> bool:
    if len(word) >= _SHORTEST_NUMBER:
        return True
    is_name = word.istitle() or (len(word) > 3 and (word.islower() or "." not in joint))
    return len(word) > 2 and word.isalpha() and is_name and not {*joint} & {*",()"}


def joined_words(text: str) -> Iterator[Edit]:
    """A sign in place of every space: in the whole text, or else in single lines."""
    if text.count(" ") * 20 < len(text) and (spaced := _spaced(text)):
        yield Edit(0, len(text), spaced)
        return
    for line in _LINE.finditer(text):
        if (spaced := _spaced(line[0])) and _CROWDED.search(line[0]):
            yield Edit(*line.span(), spaced)


def _spaced(line: str) -> str | None:
    spaces = line.count(" ")
    if spaces * 12 > len(line) or _LINK.fullmatch(line) or not (joints := _JOINT.findall(line)):
        return None
    ((sign, times),) = Counter(joints).most_common(1)
    words = line.lower().split(sign)
    readings = ((word, word.translate(_LEET), word[::-1]) for word in words)
    is_english = 8 * sum(not COMMON_WORDS.isdisjoint(each) for each in readings) >= len(words)
    is_spelt = 2 * sum(len(word) == 1 for word in words) > len(words)
    if times <= max(2, 2 * spaces) or is_spelt or not (is_english or (times >= 8 and not spaces)):
        return None
    # Of "end..Next", the first dot is the text's own.
    return re.sub(f"{re.escape(sign)}(?!{re.escape(sign)})", " ", line).replace("_ ", "  ")


def leetspeak(text: str) -> Iterator[Edit]:
    if not _LEET_CLUE.search(text):
        return
    tokens = [match for match in _LEET_TOKEN.finditer(text) if not match[0].isalpha()]
    mixed = {match[0].lower() for match in tokens if not _NUMBER_WITH_UNIT.fullmatch(match[0])}
    proof = sum(len(word) > 1 and _common_reading(word) is not None for word in mixed)
    is_leet = proof * 50 >= len(mixed) and proof >= (1 if len(mixed) > text.count(" ") / 3 else 2)
    if not is_leet:
        for name in _LEET_NAME.finditer(text):
            if len(name[0]) > 3 and sum(map(str.islower, name[0])) > 1:
                yield Edit(*name.span(), name[0].translate(_LEET))
        return
    ells = _ones_for_l(text)
    for match in tokens:
        token = match[0]
        if word := _common_reading(token):
            if not token.isdigit() or _stands_as_a_word(text, *match.span()):
                yield Edit(*match.span(), word)
        elif not (_NUMBER_WITH_UNIT.fullmatch(token) or re.search(r"[26]|[0-9]{5}|^@.{4}", token)):
            token = ells.sub("l", token) if ells else token
            yield Edit(*match.span(), token.translate(_LEET))


def _ones_for_l(text: str) -> re.Pattern[str] | None:
    """A 1 is an i, an l, or either, by which of the two letters the text has lost."""
    if "l" in text:
        return None
    if re.search(r"i|!\w", text):
        return re.compile("1")
    return re.compile(r"(?<=[aeou4301])1|1(?=[aeuy431])")


def _common_reading(token: str) -> str | None:
    with_ells = token.replace("1", "l"), token.replace("11", "ll"), token.replace("1", "l", 1)
    words = (reading.translate(_LEET) for reading in (token, *with_ells))
    return next((word for word in words if word.lower() in COMMON_WORDS), None)


def _stands_as_a_word(text: str, start: int, end: int) -> bool:
    """Whether `15` is "is", and no age, date or part of a number."""
    return not text[max(0, start - 1) : start].strip() and bool(_COUNTED.match(text, end))


def wrappers(text: str) -> Iterator[Edit]:
    """`[REDACTED: Ana]` and `<PERSON>Ana</PERSON>`."""
    for match in _WRAPPER.finditer(text):
        label, words = ("label", "words") if match["label"] else ("tag", "tagged")
        is_aside = match[0][0] == "(" and match[label].lower() != "redacted"
        if is_label(match[label]) and not is_label(match[words]) and not is_aside:
            yield Edit(match.start(), match.start(words), "")
            yield Edit(match.end(words), match.end(), "")


def keys(text: str) -> Iterator[Edit]:
    """A table of what each placeholder stands for, put back into the text."""
    if not re.search(r"""=|->|→|\t|["']:""", text):
        return
    places = find_placeholders(text)
    holed = blanked(text, places)
    meanings: dict[str, list[tuple[int, str]]] = {}
    for pattern, hole in zip(_KEY_ENTRIES, (1, 2), strict=True):
        for entry in pattern.finditer(holed):
            meaning = entry.start(hole), entry[3 - hole].strip()
            meanings.setdefault(text[slice(*entry.span(hole))], []).append(meaning)
    for start, end in places:
        entries = meanings.get(text[start:end], ())
        if len(entries) == 1 and entries[0][0] != start and entries[0][1]:
            yield Edit(start, end, entries[0][1], "whole")


def spoken(text: str) -> Iterator[Edit]:
    """Digits as words, and the signs of an e-mail address."""
    edits = [
        Edit(*match.span(), "@" if match[1].lower() == "at" else ".")
        for match in _SPOKEN_SIGN.finditer(text)
    ]
    for match in _SPOKEN_EMAIL.finditer(text) if " dot " in text.lower() else ():
        address = re.sub("(?i) at ", "@", re.sub("(?i) dot ", ".", match[0]))
        edits.append(Edit(*match.span(), address))
    for edit in numerals(text, _FEWEST_SPOKEN):
        numbers = re.findall(r"\d+", edit.text)
        if len(numbers) >= _FEWEST_NUMBERS and not re.search("[a-z]", edit.text):
            edits.append(edit._replace(text="".join(numbers)))
    yield from sorted(edits)
