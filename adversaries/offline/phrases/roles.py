"""Finds nouns for people, with the words that narrow them: "the chief public prosecutor"."""

from adversaries.offline.knowledge.names import is_given_name
from adversaries.offline.knowledge.roles import (
    FAMILY,
    LAST_WORDS,
    ROLE_NOUNS,
    ROLES,
    WORK,
    Role,
    unlisted_job,
)
from adversaries.offline.knowledge.words import is_ordinary, word_set
from adversaries.offline.phrases.names import is_proper
from adversaries.offline.phrases.organisations import places_within
from adversaries.offline.phrases.phrase import MarkedSentence, Phrase
from adversaries.offline.prose.sentences import HASHTAG
from adversaries.offline.prose.words import Word

_LONGEST_NOUN = 3
_LONGEST_SIDE = 5
_WORKING = frozenset({"work", "works", "worked", "working", "employed", "trained", "hired", "job"})
_BY_TRADE = (["by", "trade"], ["by", "profession"])
_OF_A_FIELD = ("al", "ic", "ical", "ary")
# Also everyday words for things, or adjectives: they need more than their spelling.
_AMBIGUOUS = frozenset(
    {"head", "chair", "chief", "principal", "professional", "official", "executive", "associate"}
    | {"individual", "marine", "driver", "receiver", "controller", "operator", "editor", "admin"}
    | {"attending", "representative", "dev", "builder", "installer", "tester", "planner", "guard"}
    | {"agent", "orderly", "expert", "national", "native", "vet", "rep", "mp", "pt", "youngest"}
)


def mark_roles(sentence: MarkedSentence) -> None:
    for last, word in reversed(list(enumerate(sentence.words))):
        is_noun = word.shape == "word" and (word.tag == "NN" or word.key in LAST_WORDS)
        found = is_noun and sentence.is_free(last) and _noun_ending_at(sentence, last)
        if not (found and _stands_alone(sentence, found[0], last)):
            continue
        first, role, plural = found
        start = _start(sentence, first)
        end = _end(sentence, last) if role.kind in WORK or role.noun == "member" else last + 1
        sentence.add(phrase := Phrase("role", start, end, last, "", role=role, plural=plural))
        phrase.inner = phrase.inner or places_within(sentence, start, end)
        noun = role.noun if plural else sentence.text(first, last + 1)
        complement = "" if sentence[end - 1].shape == "mask" else sentence.text(last + 1, end)
        phrase.job = " ".join([*_qualifiers(sentence, phrase, first), noun])
        phrase.text = f"{phrase.job} {complement}".strip()


def _noun_ending_at(sentence: MarkedSentence, last: int) -> tuple[int, Role, bool] | None:
    word = sentence[last]
    is_listed = word.key in LAST_WORDS
    for first in range(max(0, last + 1 - _LONGEST_NOUN), last + 1) if is_listed else ():
        noun = " ".join(sentence.keys(first, last + 1))
        if (role := ROLE_NOUNS.get(noun)) and all(map(sentence.is_free, range(first, last))):
            is_job = role.kind == "other" and _is_worked_as(sentence, last)  # "as a buyer"
            return first, Role(noun, "job") if is_job else role, noun not in ROLES
    if word.tag != "NN" or not _is_predicate(sentence, last):
        return None
    is_job = _is_worked_as(sentence, last) or sentence.keys(last + 1, last + 3) in _BY_TRADE
    role = Role(word.key, "job") if is_job else unlisted_job(word.key)
    return (last, role, False) if role and word.key not in {"team", "result", "whole"} else None


def _is_worked_as(sentence: MarkedSentence, index: int) -> bool:
    marker = sentence[sentence[index].head]
    return marker.key == "as" and sentence[marker.head].key in _WORKING


def _is_predicate(sentence: MarkedSentence, index: int) -> bool:
    word = sentence[index]
    return word.dep in {"attr", "appos"} or sentence[word.head].key == "as"


def _stands_alone(sentence: MarkedSentence, first: int, last: int) -> bool:
    """Whether it is a noun for a person here: not "to judge", nor "patient records"."""
    word, before, after = sentence[last], sentence[first - 1], sentence[last + 1]
    if sentence.label == HASHTAG:
        return word.key not in _AMBIGUOUS
    if _is_a_name(sentence, last):
        return False
    if sentence.at(last + 1, "name") or after.shape in {"mask", "code"} or after.key == "'s":
        return word.pos != "VERB" or word.capitalised
    if word.pos not in {"NOUN", "PROPN"}:
        has_article = before.pos == "DET" or before.tag == "PRP$"
        determined = has_article or sentence.at(first - 1, "demonym")
        return bool(determined) and after.pos not in {"NOUN", "ADJ"} and not sentence.at(last + 1)
    if word.dep in {"compound", "amod", "nmod"} and after.shape == "word":
        return after.pos not in {"NOUN", "PROPN", "ADJ"} or (
            after.capitalised and not is_ordinary(after.key) and not after.text.isupper()
        )
    return not (word.key in _AMBIGUOUS and _is_thing(sentence, last))


def _is_a_name(sentence: MarkedSentence, index: int) -> bool:
    """ "Dean rang", "my son Hunter"."""
    word, before = sentence[index], sentence[index - 1]
    if not word.capitalised or before.pos == "DET" or sentence[index + 1].key == "of":
        return False
    relative = ROLES.get(before.key)
    return is_given_name(word.key) or (relative is not None and relative.kind in FAMILY)


def _is_thing(sentence: MarkedSentence, index: int) -> bool:
    """ "his head", "the printer driver"."""
    word, after = sentence[index], sentence[index + 1]
    if word.capitalised or _is_predicate(sentence, index) or after.key in {",", "("}:
        return False
    if word.key in {"head", "chair", "chief"}:
        return after.key != "of" or sentence[index - 1].tag == "PRP$"
    things = {"printer", "device", "graphics", "display", "network", "usb", "text", "code", "user"}
    return sentence[index - 1].key in things


def _start(sentence: MarkedSentence, first: int) -> int:
    start = first
    while first - start < _LONGEST_SIDE and "\n" not in sentence[start].gap:
        word = sentence[start - 1]
        if inner := sentence.at(start - 1, "organisation", "place", "demonym"):
            start = inner.start
        elif sentence.is_free(start - 1) and _modifies(word, start - 1 == 0):
            start -= 1
        else:
            break
    return start


def _modifies(word: Word, opens_sentence: bool) -> bool:
    if (word.key in word_set("qualifier") and word.pos != "PRON") or word.shape == "mask":
        return True
    if word.shape != "word" or word.key in word_set("calendar", "greeting", "farewell"):
        return False
    if word.dep == "amod" or word.pos == "ADJ":
        return True
    return word.pos in {"NOUN", "PROPN"} and (opens_sentence or word.dep in {"compound", "nmod"})


def _end(sentence: MarkedSentence, last: int) -> int:
    """Takes in "of the Fourth Section" or "of Legal Affairs"."""
    if sentence[last + 1].key not in {"of", "for"}:
        return last + 1
    start = last + 2 + (sentence[last + 2].key == "the")
    if inner := sentence.at(start, "organisation", "place"):
        return inner.end if sentence[last + 1].key == "of" else last + 1
    end = start
    limit = start + _LONGEST_SIDE
    while end < limit and sentence.is_free(end) and _is_subject(sentence, start, end):
        end += 1
    return end if end > start else last + 1


def _is_subject(sentence: MarkedSentence, start: int, index: int) -> bool:
    """Whether the word is part of what someone is a minister or professor of."""
    word = sentence[index]
    if word.key in {"and", "&"}:
        return index > start and is_proper(sentence, index + 1)
    plain = sentence[start - 1].key == "of" and word.shape == "word"
    return is_proper(sentence, index) or (plain and word.pos in {"NOUN", "ADJ"})


def _qualifiers(sentence: MarkedSentence, phrase: Phrase, first: int) -> list[str]:
    taken = {index for inner in phrase.inner for index in range(inner.start, inner.end)}
    start = first
    while start > phrase.start and start - 1 not in taken and _qualifies(sentence[start - 1]):
        start -= 1
    return [word.text for word in sentence.words[start:first]]


def _qualifies(word: Word) -> bool:
    if word.key in word_set("qualifier"):
        return True
    if word.shape != "word" or word.key in word_set("no qualifier") or word.key[0].isdigit():
        return word.key == "principal"
    if word.pos == "PROPN" and not word.text.isupper():
        return is_ordinary(word.key)
    return word.pos in {"NOUN", "PROPN"} or word.key.endswith(_OF_A_FIELD)
