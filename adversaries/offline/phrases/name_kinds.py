"""Tells a person's name from a place's or a thing's, by lists and by the words around it."""

from adversaries.lexicon.places import places_named, states_abbreviated
from adversaries.offline.knowledge.names import (
    is_given_name,
    is_surname,
    sounds_like_name,
)
from adversaries.offline.knowledge.tables import meanings, word_set
from adversaries.offline.knowledge.vocabulary import is_ordinary, rank
from adversaries.offline.phrases.capitals import NAME_SHAPE, could_be_name, could_end_name
from adversaries.offline.phrases.phrase import Kind, MarkedSentence
from adversaries.offline.prose.sentences import Sentence
from adversaries.offline.prose.words import Word

# Words more frequent than this, such as "will", are seldom names.
_EVERYDAY = 1000


def kind_of_name(marked: MarkedSentence, start: int, end: int) -> Kind:
    sentence = marked.sentence
    words, before = sentence.words[start:end], sentence[start - 1]
    text = sentence.text(start, end)
    if words[-1].key in word_set("thing"):
        return "proper"
    if words[-1].key in word_set("street") and len(words) > 1:
        return "place"
    known = places_named(text)
    is_given = is_given_name(words[0].key)
    in_address = before.key in word_set("locative") or _is_in_address(marked, start, end)
    if known and (in_address or not (is_given or _is_everyday(words))):
        return "place"
    in_noun_phrase = (
        (before.key == "(" and not is_given)
        or before.pos == "DET"
        or sentence[end - 1].dep == "compound"
    )
    is_located = before.key in word_set("locative") or before.key in {"at", "on"}
    only_given = is_given and not is_surname(words[0].key) and not is_ordinary(words[0].key)
    if in_noun_phrase or (is_located and not only_given) or (text.isupper() and "." not in text):
        return "proper"
    return "name" if _looks_personal(sentence, start, end) else "proper"


def _is_in_address(marked: MarkedSentence, start: int, end: int) -> bool:
    """The Austin of "Elm Street, Austin" or "Austin, TX"."""
    sentence = marked.sentence
    if sentence[start - 1].key == "," and marked.at(start - 2, "place"):
        return True
    if meanings("fields").get(sentence.label) == "LOCATION":
        return True
    after = sentence[end + 1].text
    is_region = states_abbreviated(after) if after.isupper() else marked.at(end + 1, "place")
    return sentence[end].key == "," and bool(is_region)


def _is_everyday(words: list[Word]) -> bool:
    """An ordinary word or a surname that some town also goes by."""
    town = places_named(words[0].text)[0] if len(words) == 1 else None
    return town is not None and (
        is_ordinary(words[0].key) or (is_surname(words[0].key) and town.weight < 150_000)
    )


def _looks_personal(sentence: Sentence, start: int, end: int) -> bool:
    words = sentence.words[start:end]
    first = words[0]
    if not could_end_name(words[-1]):
        return False
    if first.shape == "initial":
        return len(words) > 1 or first.key.count(".") > 1
    is_subject = first.dep.startswith("nsubj")
    if is_given_name(first.key):
        return len(words) > 1 or rank(first.key) > _EVERYDAY or is_subject
    acts = is_subject and sentence[first.head].key in word_set("human verb")
    is_human = acts or sentence[start - 1].key in word_set("verb on a person")
    if len(words) == 1:
        return could_be_name(first) and (is_human or (is_subject and _is_rare_name(first)))
    named = words[is_human:]
    is_rare = all(NAME_SHAPE.fullmatch(word.text) and not is_ordinary(word.key) for word in named)
    return (any if is_rare else all)(map(could_be_name, named))


def _is_rare_name(word: Word) -> bool:
    return sounds_like_name(word.key) and not is_ordinary(word.key)
