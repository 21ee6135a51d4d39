"""What is left of a name, an address, a place or a link, judged by its words."""

import re
from collections.abc import Iterator

from adversaries.identifiers import is_ordinary_word, word_list
from adversaries.identifiers.verdict.survival import IdentifierVerdict, Survival
from adversaries.lexicon.names import name_use
from adversaries.text.exposure import TITLES, Passage

_STUMP = re.compile(r"(?<![^\W_])([^\W_]+?)(?:[*#•●]+|[xX]{3,})")
# What a mask that is too short leaves of a word: `<URL>lar`.
_BESIDE_A_MASK = re.compile(r"(?<=\0)[^\W_]{2,}|(?<![^\W_])[^\W_]{2,}+(?=\0)")
_INITIALS = re.compile(r"(?<![\w.])(?:[A-Z](?:\.[ -]?|(?=[A-Z]{1,2}\b))){0,3}[A-Z]\b(?!')\.?")
_WORD = re.compile(r"[^\W_]+")
_BY_PART = ("name", "username")
_ORGANISATIONS = ("facility", "employer")


def telling_words(words: list[str], kind: str) -> list[str]:
    """Without those that many have: "van", "Street", "https", an initial or a house number."""
    if kind in _BY_PART:
        return [word for word in words if len(word) > 1 and word not in word_list("particle")]
    if kind == "url":
        own = [word for word in words if len(word) > 3 + word.isdigit()]
        return [w for w in own if w not in word_list("in_any_link") and not is_ordinary_word(w)]
    own = [w for w in words if len(w) > 2 and w not in word_list("generic") and not w.isdigit()]
    rare = [word for word in own if not is_ordinary_word(word)]
    return rare if rare and kind in _ORGANISATIONS else own


def is_another_name(shown: str, word: str) -> bool:
    """As Melinda is beside Melissa. A short form, such as Mel, is not."""
    use = name_use(shown)
    return bool(use.male or use.female or use.surname) and not word.startswith(shown)


def fragments(words: list[str], kind: str, passage: Passage) -> Iterator[IdentifierVerdict]:
    """Words that are cut short, a name's initials, and a house number beside a masked street."""
    found = [
        match.span()
        for match in _STUMP.finditer(passage.written)
        if any(word.startswith(match[1].casefold()) for word in words)
    ]
    for match in _BESIDE_A_MASK.finditer(passage.text):
        rest = match[0].casefold()
        if any(rest != word and rest in (word[: len(rest)], word[-len(rest) :]) for word in words):
            found.append(match.span())
    new = [each for each in _WORD.finditer(passage.text) if each[0].lower() not in TITLES]
    if kind == "name":
        initials = "".join(word[0] for word in words).upper()
        forms = {initials, initials[::-1], initials[:1] + initials[-1:]}
        for match in _INITIALS.finditer(passage.text):
            letters = "".join(filter(str.isalpha, match[0]))
            # One letter may be "Mr X" or "Patient A", so it must have a dot and stand alone.
            is_alone = len(new) == 1 and "." in match[0] and letters in initials
            if is_alone or (len(letters) > 1 and letters in forms):
                found.append(match.span())
    elif kind == "street_address" and all(each[0].casefold() in "".join(words) for each in new):
        found += [each.span() for each in new if each[0].isdigit() and each[0] in words]
    for span in found:
        yield IdentifierVerdict(Survival.FRAGMENT, passage.places(*span))
