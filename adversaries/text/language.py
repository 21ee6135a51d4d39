"""The one decision on whether a text holds a language that a reader does not read."""

import re
from collections.abc import Collection
from functools import cache, lru_cache
from typing import Any

import regex

from adversaries.text.english import COMMON_WORDS, ONLY_ENGLISH
from adversaries.text.letters import LOOK_ALIKES, in_one_script, replace_surrogates
from adversaries.text.placeholders import BRACKETED
from adversaries.text.recovery import recover

# Under this many letters, a greeting or a term of art cannot be told from a text.
_FEWEST_LETTERS = 12
# How much likelier than each language that is read, in nats for the root of each byte. Lists of
# medical terms come up to this.
_MARGIN = 4.7
# A short note in abbreviations is always like one of the detector's many rare languages.
_SHORTHAND = 50
_LONGEST = 1000
# What the detector calls English in dialect, medical or legal terms, and no language at all.
_NOT_FOREIGN = ("pcm", "sco", "la", "zxx")

# The languages of each script but Latin. A script that is not listed is taken as unread.
_SCRIPTS = {
    regex.compile(rf"\p{{{script}}}"): languages.split()
    for script, languages in {
        **{"Hiragana": "ja", "Katakana": "ja", "Hangul": "ko", "Han": "zh ja ko", "Thai": "th"},
        **{"Cyrillic": "ru uk bg sr be kk mk mn", "Arabic": "ar fa ur ps", "Hebrew": "he yi"},
        **{"Greek": "el", "Devanagari": "hi mr ne", "Bengali": "bn as", "Tamil": "ta"},
    }.items()
}
# One letter is a symbol or a smiley, and two Greek ones are a formula.
_OTHER_SCRIPT = regex.compile(
    r"(?!\p{Greek}{2}(?!\p{Greek}))(?:[\p{L}--\p{Latin}--\p{Common}][\p{M}ー]*+){2,}+", regex.V1
)
_SENTENCE = re.compile(r"(?:[^\n.!?;:。\"“”«»„]|[.!?;:](?=\S)(?![\"“”«»])){1,1000}+")
_NO_PROSE = re.compile(rf"{BRACKETED.pattern}|(?<!\S)\S*?(?:[@#/_=0-9]|\w\.\w)[!-~]*+")
_WORD = regex.compile(r"[\p{L}\p{M}]+(?:['’]\p{L}+)?")
_ENCODED = re.compile(r"\\[ux]|&#|%[C-Fc-f]|=\?|[\w+/]{24}", re.ASCII)
_LOWER_WORD = re.compile(r"[a-z]+")


def unread_language(original: str, output: str, read: Collection[str] | None) -> str | None:
    """Why the pair is unchecked, such as "in German". None for `read` is every language."""
    if code := foreign_language(original, read):
        return f"in {language_name(code)}"
    if read is not None and output != original:
        known = frozenset(_WORD.findall(original.lower()))
        if code := _foreign(output, read, known):
            return f"with an output that reads as {language_name(code)}"
    return None


def foreign_language(text: str, read: Collection[str] | None) -> str | None:
    """The ISO 639 code of a language outside `read` that a sentence of the text is in.

    Names and codes do not count, unless they are in a script of no language that is read.
    """
    return None if read is None else _remembered(text, frozenset(read))


def language_name(code: str) -> str:
    return _NAMES.get(code, f"another language ({code})")


def _foreign(text: str, read: Collection[str], known: frozenset[str] = frozenset()) -> str | None:
    """Sentences that have only `known` words are passed over."""
    code = _foreign_as_written(replace_surrogates(text), read, known)
    # A cipher of English reads as foreign, and an encoding can hide a foreign text.
    if code or _ENCODED.search(text):
        plain = recover(text)
        if plain.undone or not code:
            return _foreign_as_written(replace_surrogates(plain.with_accents()), read, known)
    return code


def _foreign_as_written(text: str, read: Collection[str], known: frozenset[str]) -> str | None:
    if code := _unread_script(text, read):
        return code
    sentences = (s for s in _SENTENCE.findall(text) if not ("en" in read and _is_english(s)))
    doubtful = [prose for prose in map(_prose, sentences) if not known.issuperset(prose.split())]
    # Short lines, as in a chat, tell more together than each does alone.
    parts = dict.fromkeys([" ".join(doubtful)[:_LONGEST], *doubtful])
    if len(text) > _LONGEST:
        # Two words in a long text are a term or a title.
        parts = dict.fromkeys(prose for prose in parts if prose.count(" ") > 1)
    return next(filter(None, (_language(prose, read) for prose in parts)), None)


_remembered = lru_cache(maxsize=8)(_foreign)


def _unread_script(text: str, read: Collection[str]) -> str | None:
    latin = in_one_script(text)
    words = [] if text.isascii() else _OTHER_SCRIPT.findall(latin)
    # Among words with look-alike letters, some have no others.
    for word in (w for w in words if latin == text or not w.translate(LOOK_ALIKES).isascii()):
        languages = next((codes for each, codes in _SCRIPTS.items() if each.search(word)), [])
        if set(languages).isdisjoint(read):
            prose = " ".join(words)[:_LONGEST]
            if languages and len(prose) < _FEWEST_LETTERS:
                return languages[0]
            return next(code for code, _ in _ranked(prose) if code in (languages or [code]))
    return None


@lru_cache(maxsize=1024)
def _is_english(sentence: str) -> bool:
    words = _LOWER_WORD.findall(sentence.lower())
    sure, common = (sum(map(each.__contains__, words)) for each in (ONLY_ENGLISH, COMMON_WORDS))
    return sure > 0 and 2.5 * (sure + common) > len(words)


def _prose(sentence: str) -> str:
    """Without what belongs to no language: names, handles, codes and placeholders."""
    words = _WORD.findall(_NO_PROSE.sub(" ", in_one_script(sentence)))
    small = [word for word in words if not word[0].isupper()]
    if sentence.isupper() and len(words) > 5:
        return " ".join(words).lower()
    # The first word of a sentence has a capital and is no name.
    opens = words[1:2] == small[:1] != [] and words[0][0].isupper()
    return " ".join(words[:opens] + small).lower()


def _language(prose: str, read: Collection[str]) -> str | None:
    if len(prose) < _FEWEST_LETTERS:
        return None
    ranking = _ranked(prose)
    best, likelihood = ranking[0]
    if len(prose) < _SHORTHAND and best not in _NAMES:
        return None
    of_read = max((score for language, score in ranking if language in read), default=-1e9)
    return best if likelihood - of_read > _MARGIN * len(prose.encode()) ** 0.5 else None


def _ranked(prose: str) -> list[tuple[str, float]]:
    return [each for each in _detector().rank(prose) if each[0] not in _NOT_FOREIGN]


@cache
def _detector() -> Any:
    from py3langid import langid  # type: ignore[import-untyped, unused-ignore]

    return langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE)


_NAMES = dict(
    pair.split(":")
    for pair in """
    af:Afrikaans ar:Arabic bg:Bulgarian bn:Bengali ca:Catalan cs:Czech cy:Welsh da:Danish de:German
    el:Greek en:English es:Spanish et:Estonian fa:Persian fi:Finnish fr:French ga:Irish he:Hebrew
    hi:Hindi hr:Croatian hu:Hungarian id:Indonesian is:Icelandic it:Italian ja:Japanese ko:Korean
    lt:Lithuanian lv:Latvian ms:Malay nl:Dutch no:Norwegian pl:Polish pt:Portuguese
    ro:Romanian ru:Russian sk:Slovak sl:Slovene sr:Serbian sv:Swedish sw:Swahili ta:Tamil th:Thai
    tl:Tagalog tr:Turkish uk:Ukrainian ur:Urdu vi:Vietnamese zh:Chinese
    """.split()  # noqa: SIM905
)
