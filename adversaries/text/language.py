"""Notices text in a language that a reader does not read."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cache
from typing import Any

import regex

from adversaries.text.english import COMMON_WORDS, ONLY_ENGLISH
from adversaries.text.letters import LOOK_ALIKES, UNSPACED_SCRIPTS, replace_surrogates
from adversaries.text.pieces import pieces
from adversaries.text.placeholders import BRACKETED

# The share of a text, by its letters, from which another language is more than a quotation.
_MUCH = 0.4
_MUCH_IN_QUOTES = 0.7
# So many letters hold a person's whole story, however long the rest is.
_PASSAGE = 1500
# Under this many letters, a greeting or a motto cannot be told from a text.
_FEWEST_LETTERS = 12
# How much likelier than each language that is read, in nats for the root of each byte.
_MARGIN = 3
# A short note in abbreviations is always like one of the detector's many rare languages.
_SHORTHAND = 50
_MOST_SENTENCES = 400
# What the detector calls English in dialect, medical or legal terms, and no language at all.
_NOT_FOREIGN = ("pcm", "sco", "la", "zxx")

_SENTENCE = re.compile(r"(?:[^\n.!?。\"“”«»„]++|[.!?](?=\S)(?![\"“”«»]))++")
_NO_PROSE = re.compile(rf"{BRACKETED.pattern}|(?<!\S)\S*?[@#/_0-9][!-~]*+")
_WORD = regex.compile(r"[\p{L}\p{M}]+(?:['’]\p{L}+)?")
_DENSE = regex.compile(rf"[{UNSPACED_SCRIPTS}\p{{Hangul}}]")
_FIELD = re.compile(r"\s*[^\W\d_a-z][^\W\d_]{2,}: +[^a-z]")
_LOWER_WORD = re.compile(r"[a-z]+")


def foreign_language(text: str, read: Collection[str] | None) -> str | None:
    """The ISO 639 code of a language outside `read` that much of the text is in.

    Names, codes and a quotation do not count. None for `read` stands for every language.
    """
    if read is None:
        return None
    sentences = list(_sentences(text))
    step = len(sentences) // _MOST_SENTENCES + 1
    total, doubtful = 0.0, []
    for sentence, quoted in sentences[::step]:
        if "en" in read and _is_english(sentence):
            total += 0.8 * len(sentence)
        elif prose := _prose(sentence):
            total += _size(prose)
            doubtful.append((prose, quoted))
    # The detector takes most of a second to load, which English text seldom needs.
    if not _is_much(doubtful, total, step):
        return None
    languages = [_language(prose, read) for prose, _ in doubtful]
    foreign = [each for each, language in zip(doubtful, languages, strict=True) if language]
    # Short lines, as in a chat, tell more together than each does alone.
    for part in (foreign, doubtful):
        together = " ".join(prose for prose, _ in part)
        if _is_much(part, total, step) and (language := _language(together, read)):
            return language
    return None


def language_name(code: str) -> str:
    return _NAMES.get(code, f"another language ({code})")


def _sentences(text: str) -> Iterator[tuple[str, bool]]:
    """Each, and whether it stands in quotation marks."""
    for _, piece in pieces(text):
        quoted, done = False, 0
        for match in _SENTENCE.finditer(piece):
            for sign in piece[done : match.start()]:
                quoted = sign != "\n" and quoted != (sign in '"“”«»„')
            done = match.end()
            yield match[0][:1000], quoted


def _is_english(sentence: str) -> bool:
    words = _LOWER_WORD.findall(sentence.lower())
    if len(sentence.encode(errors="replace")) > 1.3 * len(sentence):
        return False
    sure = sum(word in ONLY_ENGLISH for word in words)
    return sure > 0 and 4 * (sure + sum(word in COMMON_WORDS for word in words)) > len(words)


def _prose(sentence: str) -> str:
    """Without what belongs to no language: names, handles, codes and placeholders."""
    words = _WORD.findall(_NO_PROSE.sub(_dense_part, replace_surrogates(sentence)))
    words = [_in_one_script(word) for word in words]
    small = [word for word in words if not word[0].isupper()]
    if (sentence.isupper() and len(words) > 5) or (small and not _LOWER_WORD.search(sentence)):
        return " ".join(words).lower()
    # The first word of a sentence, or the name of a form's field, has a capital and is no name.
    opens = bool(words) and words[0][0].isupper() and (words[1:2] == small[:1] != [])
    if opens or (len(words) > len(small) and _FIELD.match(sentence)):
        small.insert(0, words[0])
    return " ".join(small).lower()


def _dense_part(code: re.Match[str]) -> str:
    """A script without spaces runs straight into a number."""
    return f" {''.join(_DENSE.findall(code[0]))} "


def _in_one_script(word: str) -> str:
    return word.translate(LOOK_ALIKES) if re.search("[A-Za-z]", word) else word


def _size(prose: str) -> int:
    return (
        len(prose) - prose.count(" ") + (0 if prose.isascii() else 2 * len(_DENSE.findall(prose)))
    )


def _is_much(sentences: list[tuple[str, bool]], total: float, step: int) -> bool:
    sizes: Counter[bool] = Counter()
    for prose, quoted in sentences:
        sizes[quoted] += _size(prose)
    return sizes.total() >= _FEWEST_LETTERS and (
        sizes[False] >= min(_MUCH * total, _PASSAGE / step)
        or sizes.total() >= _MUCH_IN_QUOTES * total
    )


def _language(prose: str, read: Collection[str]) -> str | None:
    ranking = [each for each in _detector().rank(prose) if each[0] not in _NOT_FOREIGN]
    best, likelihood = ranking[0]
    if prose.isascii() and len(prose) < _SHORTHAND and best not in _NAMES:
        return None
    of_read = max((score for language, score in ranking if language in read), default=-1e9)
    return str(best) if likelihood - of_read > _MARGIN * len(prose.encode()) ** 0.5 else None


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
