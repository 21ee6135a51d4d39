"""Where a code starts and ends: "QQ 12 34 56 C" is one, and so is "4471" after "staff no."."""

import re
from collections.abc import Iterator

from adversaries.offline.knowledge.tables import meanings, word_set
from adversaries.offline.prose.sentences import Sentence

_MOST_PARTS = 8
_NUMBER_WORDS = frozenset({"number", "no.", "no", "nr", "nr.", "id", "mrn", "ssn", "iban"})
_BETWEEN = frozenset({"is", "was", ":", "#", "(", "-"})
_PART = re.compile(r"(?=.*\d)[a-z\d][a-z\d/ .-]*")


def code_spans(sentence: Sentence) -> Iterator[tuple[int, int]]:
    taken = 0
    for index, word in enumerate(sentence.words):
        if index < taken:
            continue
        if word.shape == "email":
            yield index, index + 1
        elif word.shape == "code" or _is_part(sentence, index):
            start, end = _widened(sentence, index, taken)
            digits = sum(map(str.isdigit, "".join(sentence.keys(start, end))))
            if digits >= 3 and _is_announced(sentence, start):
                yield start, end
                taken = end
            elif word.shape == "code":
                yield index, index + 1


def _is_part(sentence: Sentence, index: int) -> bool:
    word = sentence[index]
    return word.shape in {"word", "number", "code"} and bool(_PART.fullmatch(word.key))


def _is_letter_group(sentence: Sentence, index: int) -> bool:
    word = sentence[index]
    is_word = word.key in word_set("function") or word.key in meanings("codes")
    is_short = word.shape in {"word", "initial"} and len(word.key) <= 5
    return is_short and word.text.isupper() and not is_word


def _widened(sentence: Sentence, index: int, earliest: int) -> tuple[int, int]:
    start = index - (index > earliest and _is_letter_group(sentence, index - 1))
    end = index + 1
    while end - start < _MOST_PARTS and sentence[end].gap == " ":
        if not (_is_part(sentence, end) or _is_letter_group(sentence, end)):
            break
        end += 1
    return start, end


def _is_announced(sentence: Sentence, start: int) -> bool:
    """Whether the words before it say that a number follows, and not a phone's."""
    before = [*sentence.label.split(), *sentence.keys(start - 4, start)]
    telling = [key for key in before if key not in _BETWEEN][-2:]
    tags = [meanings("codes").get(key, "") for key in telling]
    if not telling or "PHONE_NUMBER" in tags:
        return False
    return telling[-1] in _NUMBER_WORDS or tags[-1] in {"DRIVER_LICENSE_NUMBER", "PASSPORT_NUMBER"}
