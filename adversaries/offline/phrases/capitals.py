"""What a capitalised word may be, taken alone."""

import re

from adversaries.offline.knowledge.names import (
    is_given_name,
    is_listed,
    sounds_like_name,
)
from adversaries.offline.knowledge.roles import titles
from adversaries.offline.knowledge.tables import word_set
from adversaries.offline.knowledge.vocabulary import is_ordinary, rank
from adversaries.offline.prose.sentences import Sentence
from adversaries.offline.prose.words import Word

# Any word of this rank by frequency or rarer may be a name.
_RARE = 60_000
NAME_SHAPE = re.compile(r"(?:Ma?c|O')?[A-Z][a-z]+(?:-[A-Za-z][a-z]+)?")


def is_proper(sentence: Sentence, index: int) -> bool:
    """Whether the word has a capital that its place in the sentence does not explain."""
    word = sentence[index]
    if not word.capitalised or word.key in word_set("function") or word.key in titles():
        return False
    if word.shape == "initial":
        return index > 0 or word.key.count(".") > 1 or sentence[1].text.istitle()
    if sentence[index - 1].shape == "word" or not is_ordinary(word.key):
        return True
    if index == 0 and sentence.label:
        return word.pos == "PROPN" or is_given_name(word.key)
    return word.pos == "PROPN" and (
        index > 0 or is_listed(word.key) or sentence[index + 1].capitalised
    )


def could_end_name(word: Word) -> bool:
    """Brown and Okafor could; Aquarium could not."""
    if word.key in word_set("thing"):
        return False
    return (
        word.shape != "word"
        or is_listed(word.key)
        or not is_ordinary(word.key)
        or sounds_like_name(word.key)
    )


def could_be_name(word: Word) -> bool:
    if word.shape == "initial" or is_listed(word.key) or word.key in word_set("particle"):
        return True
    if not NAME_SHAPE.fullmatch(word.text) or is_ordinary(word.key):
        return False
    return rank(word.text) > _RARE or sounds_like_name(word.key)
