"""Gives capitals back to text that was upper-cased, lower-cased or scrambled."""

from collections.abc import Sequence

from adversaries.lexicon.places import places_named
from adversaries.offline.knowledge.names import is_given_name, is_listed, is_surname
from adversaries.offline.knowledge.roles import titles
from adversaries.offline.knowledge.tables import word_set
from adversaries.offline.knowledge.vocabulary import is_ordinary, rank, usual_spelling
from adversaries.offline.prose.sentences import HASHTAG, Sentence
from adversaries.offline.prose.words import Word

# Words more frequent than this ("will", "long") are never taken for names by their neighbours.
_EVERYDAY = 1200


def restore_case(sentences: Sequence[Sentence]) -> None:
    everywhere = _is_unnatural([sentence for sentence in sentences if sentence.label != HASHTAG])
    if _is_scrambled(sentences):  # Capitals no longer show where the parts of "AnaRuiz" meet.
        everywhere = True
        for word in (word for sentence in sentences for word in sentence.words):
            word.text = word.key if word.shape in {"handle", "email"} else word.text
    for sentence in sentences:
        if everywhere or _has_one_case(sentence):
            _recase(sentence)


def _is_unnatural(sentences: Sequence[Sentence]) -> bool:
    inner = [word for sentence in sentences for word in sentence.words[1:] if _has_case(word)]
    small = [word for word in inner if word.key in word_set("function")]
    raised = sum(not word.text.islower() for word in small)
    return raised * 2 > len(small) + 1


def _is_scrambled(sentences: Sequence[Sentence]) -> bool:
    texts = [word.text for sentence in sentences for word in sentence.words if _has_case(word)]
    return 8 * sum(text[0].islower() and not text.islower() for text in texts) > len(texts)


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
    indexes = range(len(sentence))
    for index in (*indexes, *reversed(indexes)):
        word = sentence[index]
        if word.shape == "word" and word.text.islower() and _is_name_here(sentence, index):
            word.text = word.text.title()
    if sentence.label != HASHTAG and sentence[0].shape == "word":
        sentence[0].text = sentence[0].text[0].upper() + sentence[0].text[1:]


def _spelling(word: Word) -> str:
    lower = word.text.lower()
    if word.key in titles() and not is_ordinary(lower.rstrip(".")):
        return lower.capitalize()
    if lower.endswith(".") or lower[0].isdigit() or lower[0] == "'":
        return lower
    if "-" in lower:
        parts = lower.split("-")
        is_name = all(is_listed(part) or not is_ordinary(part) for part in parts)
        return lower.title() if is_name else lower
    return usual_spelling(lower)


def _is_name_here(sentence: Sentence, index: int) -> bool:
    """Whether the neighbours make a name of a word such as "brown" or "reading"."""
    word, before, after = sentence[index], sentence[index - 1], sentence[index + 1]
    if word.key in word_set("function"):
        return False
    if before.key in titles() and before.capitalised:
        return True
    if rank(word.key) < _EVERYDAY:
        return False
    if before.key in {"in", ""} and after.shape == "mark" and places_named(word.key):
        return True
    if is_given_name(word.key) and after.capitalised and is_listed(after.key):
        return True
    if not is_surname(word.key):
        return False
    if before.shape == "initial" or (before.capitalised and is_given_name(before.key)):
        return True
    partners = [sentence[index + 2 * step] for step in (-1, 1) if _joins(sentence[index + step])]
    return any(partner.capitalised and is_surname(partner.key) for partner in partners)


def _joins(word: Word) -> bool:
    return word.key in {",", "and", "&"}
