"""Names that no list need have, since the words or the form around them say what they are."""

import re

from adversaries.lexicon.places import places_named
from adversaries.offline.knowledge.names import is_given_name, is_listed, is_surname
from adversaries.offline.knowledge.roles import titles
from adversaries.offline.knowledge.tables import word_set
from adversaries.offline.knowledge.vocabulary import is_ordinary
from adversaries.offline.phrases.phrase import MarkedSentence, Phrase
from adversaries.offline.prose.sentences import Sentence

_MOST_WORDS = 4
_ANNOUNCEMENT = re.compile(
    r"(?:(?:my|his|her)(?: full| first| last| real)? (?:sur)?name (?:is|'s|was)"
    r"|(?:calls?|called) me|i (?:am|'m) called|i go by)$"
)


def is_announced(sentence: Sentence, start: int) -> bool:
    return bool(_ANNOUNCEMENT.search(" ".join(sentence.keys(start - 4, start))))


def mark_announced_names(marked: MarkedSentence) -> None:
    """ "my name is kiran", in whatever case."""
    sentence = marked.sentence
    for start in range(2, len(sentence)):
        if sentence[start - 1].key not in {"is", "'s", "was", "me", "called", "by"}:
            continue
        end = start
        while end - start < _MOST_WORDS and _may_be_name(marked, end):
            end += 1
        # "Call me Monday" and "call me crazy" name nobody.
        is_loose = sentence[start - 1].key == "me" and is_ordinary(sentence[start].key)
        if end > start and not is_loose and is_announced(sentence, start):
            text = sentence.text(start, end)
            marked.add(
                Phrase("name", start, end, end - 1, text.title() if text.islower() else text)
            )


def mark_inverted_names(marked: MarkedSentence) -> None:
    """ "NGUYEN, THANH", as records have it at the start of a field or a line."""
    sentence = marked.sentence
    family, given, after = sentence[0], sentence[2], sentence[3]
    if sentence[1].key != "," or not (_may_be_name(marked, 0) and _may_be_name(marked, 2)):
        return
    listed = is_surname(family.key) + is_given_name(given.key)
    in_record = sentence.label or sentence.quote(0, 3).isupper()
    is_place = places_named(family.key) and places_named(given.key)
    goes_on = after.key in {",", "and", "&"} and not sentence.label
    is_clause = after.pos in {"VERB", "AUX"} and after.key != "born"
    if is_place or goes_on or is_clause or is_ordinary(given.key):
        return
    if (in_record and listed) or (listed == 2 and not is_ordinary(family.key)):
        end = 3 + (after.shape == "initial")
        text = f"{sentence.text(2, end)} {sentence.text(0, 1)}"
        marked.add(Phrase("name", 0, end, marked.root(0, end), text.title()))


def _may_be_name(marked: MarkedSentence, index: int) -> bool:
    word = marked.sentence[index]
    if not marked.is_free(index) or word.shape not in {"word", "initial"}:
        return False
    if word.key in word_set("function", "calendar", "greeting") or word.key in titles():
        return False
    is_letters = word.key[0].isalpha() and not any(map(str.isdigit, word.key))
    has_capital = word.capitalised and not marked.sentence.recased and index > 0
    return is_letters and (has_capital or is_listed(word.key) or not is_ordinary(word.key))
