"""Gives capitals back to text that was upper-cased, lower-cased or scrambled."""

from collections.abc import Sequence

from adversaries.offline.knowledge.names import is_listed
from adversaries.offline.knowledge.roles import TITLES
from adversaries.offline.knowledge.words import is_ordinary, usual_spelling, word_set
from adversaries.offline.prose.sentences import HASHTAG, Sentence
from adversaries.offline.prose.words import Word


def restore_case(sentences: Sequence[Sentence]) -> None:
    everywhere = _is_unnatural([sentence for sentence in sentences if sentence.label != HASHTAG])
    for sentence in sentences:
        if everywhere or _has_one_case(sentence):
            _recase(sentence)


def _is_unnatural(sentences: Sequence[Sentence]) -> bool:
    inner = [word for sentence in sentences for word in sentence.words[1:] if _has_case(word)]
    small = [word for word in inner if word.key in word_set("function")]
    raised = sum(not word.text.islower() for word in small)
    return raised * 2 > len(small) + 1


def _has_one_case(sentence: Sentence) -> bool:
    letters = "".join(word.text for word in sentence.words if _has_case(word))
    if len(sentence) > 3 and letters[1:].islower() and "i" in (w.text for w in sentence.words):
        return True
    return letters.islower() or letters.isupper()


def _has_case(word: Word) -> bool:
    return word.shape == "word" and len(word.text) > 1


def _recase(sentence: Sentence) -> None:
    sentence.recased = True
    for word in sentence.words:
        if word.shape == "initial":
            word.text = word.text.lower() if word.key in {"e.g.", "i.e."} else word.text.upper()
        elif word.shape == "word":
            word.text = _spelling(word)
    for index, word in enumerate(sentence.words):
        is_titled = sentence[index - 1].key in TITLES and sentence[index - 1].capitalised
        is_name = is_titled or word.found_as in {"name", "place", "street_address", "employer"}
        if is_name and word.shape == "word" and word.key not in word_set("function", "particle"):
            word.text = word.text.title() if word.text.islower() else word.text
    if sentence.label != HASHTAG and sentence[0].shape == "word":
        sentence[0].text = sentence[0].text[0].upper() + sentence[0].text[1:]


def _spelling(word: Word) -> str:
    lower = word.text.lower()
    if word.key in TITLES and not is_ordinary(lower.rstrip(".")):
        return lower.capitalize()
    if lower.endswith(".") or lower[0].isdigit() or lower[0] == "'":
        return lower
    if "-" in lower:
        parts = lower.split("-")
        is_name = all(is_listed(part) or not is_ordinary(part) for part in parts)
        return lower.title() if is_name else lower
    return usual_spelling(lower)
