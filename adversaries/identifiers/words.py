"""What a word is, and the lists of words that the rules use."""

from adversaries.identifiers.lexicon import Class, class_of
from adversaries.identifiers.lexicon import cues as word_list
from adversaries.identifiers.sheet import WORD, compact

__all__ = ["WORD", "compact", "is_ordinary_word", "word_list"]


def is_ordinary_word(word: str) -> bool:
    """Whether it is an everyday word when in lower case, as "hope" is and "ruiz" is not."""
    return class_of(word.lower()) in (
        Class.WORD,
        Class.RARE_WORD,
        Class.WORD_OR_GIVEN,
        Class.WORD_OR_SURNAME,
    )
