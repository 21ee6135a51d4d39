"""Finds proper names, and tells people's from places' by lists and by the words around them."""

import re

from adversaries.countries import country_name, find_country
from adversaries.offline.knowledge.names import (
    is_given_name,
    is_listed,
    is_surname,
    sounds_like_name,
)
from adversaries.offline.knowledge.places import places_named, regions_abbreviated
from adversaries.offline.knowledge.roles import plural_roles, roles, titles
from adversaries.offline.knowledge.tables import meanings, word_set
from adversaries.offline.knowledge.vocabulary import is_ordinary, rank
from adversaries.offline.phrases.phrase import Kind, Marked, Phrase
from adversaries.offline.prose.parsing import mask_kind
from adversaries.offline.prose.sentences import Sentence
from adversaries.offline.prose.words import Word

_LONGEST_NAME = 6
# Ranks by frequency: words before the first are seldom names, and any after the second may be.
_EVERYDAY = 1000
_RARE = 60_000
_LONGEST_COUNTRY = 8
_NAME_SHAPE = re.compile(r"(?:Ma?c|O')?[A-Z][a-z]+(?:-[A-Za-z][a-z]+)?")
_LOCATIVE = frozenset({"in", "near", "around", "outside"})
_DEMONYM_ENDINGS = ("an", "ese", "ish", "i", "ch", "er", "ot", "ino", "ina")
_CITIZENS = frozenset({"national", "nationals", "citizen", "citizens", "nationality"})
_KIND_OF_MASK: dict[str, Kind] = {
    "person": "name",
    "place": "place",
    "organisation": "organisation",
    "group": "demonym",
    "": "proper",
}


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
    if not _NAME_SHAPE.fullmatch(word.text) or is_ordinary(word.key):
        return False
    return rank(word.text) > _RARE or sounds_like_name(word.key)


def mark_titled_names(marked: Marked) -> None:
    sentence = marked.sentence
    for start in range(len(sentence)):
        if not (_is_title(sentence, start) and marked.is_free(start)):
            continue
        first = start
        while _is_title(sentence, first):
            first += 1
        end = _name_end(marked, first, titled=True)
        held = tuple(titles()[key] for key in sentence.keys(start, first))
        if sentence[first].key in {"and", "&"} and _is_title(sentence, first + 1):  # "Mr and Mrs X"
            surname = sentence.text(first + 2, _name_end(marked, first + 2, titled=True))
            marked.add(Phrase("name", start, first, start, surname.rpartition(" ")[2], held))
        elif end > first:
            text = sentence.text(first, end)
            marked.add(Phrase("name", start, end, marked.root(start, end), text, held))


def mark_given_names(marked: Marked) -> None:
    """Names that start with a listed given name or an initial, and go on."""
    sentence = marked.sentence
    for start, word in enumerate(sentence.words):
        if not (word.capitalised and marked.is_free(start) and is_proper(sentence, start)):
            continue
        if word.shape != "initial" and (not is_given_name(word.key) or _is_role(word)):
            continue
        end = _name_end(marked, start)
        text = sentence.text(start, end)
        last = sentence[end - 1]
        is_thing = last.key in word_set("street") or not could_end_name(last)
        if end > start + 1 and not (is_thing or places_named(text) or find_country(text)):
            after_name = is_proper(sentence, start - 1) and marked.is_free(start - 1)
            start -= after_name and _is_rare(sentence[start - 1]) and "\n" not in word.gap
            marked.add(
                Phrase("name", start, end, marked.root(start, end), sentence.text(start, end))
            )


def mark_countries(marked: Marked) -> None:
    sentence = marked.sentence
    for start, word in enumerate(sentence.words):
        if not ((word.capitalised or sentence.recased) and marked.is_free(start)):
            continue
        end = _country_end(marked, start)
        if end > start:
            text = sentence.text(start, end)
            marked.add(Phrase(_kind_of_country(sentence, start, end), start, end, end - 1, text))


def mark_other_names(marked: Marked) -> None:
    sentence = marked.sentence
    for start, word in enumerate(sentence.words):
        if not marked.is_free(start):
            continue
        if word.shape == "mask" and (kind := _KIND_OF_MASK.get(mask_kind(word))):
            end = _name_end(marked, start) if kind == "name" else start + 1
            marked.add(Phrase(kind, start, end, marked.root(start, end), sentence.text(start, end)))
        elif word.capitalised and is_proper(sentence, start) and not _is_date(sentence, start):
            end = max(start + 1, _name_end(marked, start))
            text = sentence.text(start, end)
            marked.add(Phrase(_kind(marked, start, end), start, end, marked.root(start, end), text))


def _is_title(sentence: Sentence, index: int) -> bool:
    word = sentence[index]
    if word.key not in titles() or (sentence[index - 1].shape == "number" and word.key == "ms"):
        return False
    return word.capitalised or not is_ordinary(word.key.rstrip("."))


def _is_role(word: Word) -> bool:
    return word.key in roles() or word.key in plural_roles()


def _is_rare(word: Word) -> bool:
    return not (is_ordinary(word.key) or _is_role(word) or word.key in word_set("calendar"))


def _is_date(sentence: Sentence, index: int) -> bool:
    key, before, after = sentence[index].key, sentence[index - 1], sentence[index + 1]
    if key not in word_set("calendar"):
        return False
    dated = "number" in (before.shape, after.shape) or before.key[:1].isdigit()
    prepositions = {"in", "on", "of", "since", "until", "last", "next", "this", "from", "by", "and"}
    return dated or before.key in prepositions or not is_given_name(key)


def _name_end(marked: Marked, start: int, *, titled: bool = False) -> int:
    sentence = marked.sentence
    end = start
    while end - start < _LONGEST_NAME and marked.is_free(end):
        word = sentence[end]
        joins = word.key in word_set("particle") and is_proper(sentence, end + 1)
        first = titled and end == start and word.capitalised
        if not (first or (joins and end > start) or _goes_on(sentence, start, end)):
            break
        end += 1
    return end


def _goes_on(sentence: Sentence, start: int, index: int) -> bool:
    word, before = sentence[index], sentence[index - 1]
    if word.shape == "mask":
        return mask_kind(word) == "person" or (index == start and mask_kind(word) != "number")
    if word.key == "." and len(before.text) == 2 and index == start + 1:  # "Cz. Nowak"
        return True
    if not is_proper(sentence, index) or _is_date(sentence, index):
        return False
    if index == start or before.shape == "initial":
        return True
    # Where line breaks were lost, the next sentence may follow a name with no stop between.
    starts_sentence = is_ordinary(word.key) and word.pos != "PROPN" and not is_surname(word.key)
    return "\n" not in word.gap and not starts_sentence


def _country_end(marked: Marked, start: int) -> int:
    sentence = marked.sentence
    last = start
    while last - start < _LONGEST_COUNTRY and marked.is_free(last + 1):
        if not (sentence[last + 1].capitalised or sentence[last + 1].key in {"of", "and"}):
            break
        last += 1
    for end in range(last + 1, start, -1):
        word = sentence[end - 1]
        if word.shape == "mark" or not find_country(" ".join(sentence.keys(start, end))):
            continue
        if end == start + 1 and not _is_country_word(sentence, start):
            break
        return end if sentence[start].key != "the" else start
    return start


def _is_country_word(sentence: Sentence, index: int) -> bool:
    """Not "us", nor Jordan or Chad the person."""
    word, before = sentence[index], sentence[index - 1].key
    if len(word.key) <= 3:
        return word.text.isupper() or before == "the"
    if sentence[index + 1].key in _CITIZENS or word.pos == "ADJ":
        return True
    return not is_given_name(word.key) or before in _LOCATIVE | {"from", "against", ","}


def _kind_of_country(sentence: Sentence, start: int, end: int) -> Kind:
    text = sentence.text(start, end)
    is_name = text.lower() == country_name(find_country(text) or "").lower()
    describes = sentence[end].key in _CITIZENS
    is_adjective = sentence[end - 1].pos == "ADJ" or sentence[end - 1].key.endswith(
        _DEMONYM_ENDINGS
    )
    return "demonym" if describes or (is_adjective and not is_name) else "place"


def _kind(marked: Marked, start: int, end: int) -> Kind:
    sentence = marked.sentence
    words, before = sentence.words[start:end], sentence[start - 1]
    text = sentence.text(start, end)
    if words[-1].key in word_set("thing"):
        return "proper"
    if words[-1].key in word_set("street") and len(words) > 1:
        return "place"
    known = places_named(text)
    is_given = is_given_name(words[0].key)
    in_address = before.key in _LOCATIVE or _is_in_address(marked, start, end)
    if known and (in_address or not (is_given or _is_everyday(words))):
        return "place"
    in_noun_phrase = (
        (before.key == "(" and not is_given)
        or before.pos == "DET"
        or sentence[end - 1].dep == "compound"
    )
    if (
        in_noun_phrase
        or before.key in _LOCATIVE | {"at", "on"}
        or (text.isupper() and "." not in text)
    ):
        return "proper"
    return "name" if _looks_personal(sentence, start, end) else "proper"


def _is_in_address(marked: Marked, start: int, end: int) -> bool:
    """The Austin of "Elm Street, Austin" or "Austin, TX"."""
    sentence = marked.sentence
    if sentence[start - 1].key == "," and marked.at(start - 2, "place"):
        return True
    if meanings("fields").get(sentence.label) == "LOCATION":
        return True
    after = sentence[end + 1].text
    is_region = regions_abbreviated(after) if after.isupper() else marked.at(end + 1, "place")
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
    is_rare = all(_NAME_SHAPE.fullmatch(word.text) and not is_ordinary(word.key) for word in named)
    return (any if is_rare else all)(map(could_be_name, named))


def _is_rare_name(word: Word) -> bool:
    return sounds_like_name(word.key) and not is_ordinary(word.key)
