"""Finds countries, and the adjectives for their people."""

from adversaries.lexicon.countries import country_name, find_country
from adversaries.lexicon.places import places_named
from adversaries.offline.knowledge.names import is_given_name
from adversaries.offline.knowledge.tables import word_set
from adversaries.offline.phrases.phrase import Kind, MarkedSentence, Phrase
from adversaries.offline.prose.sentences import Sentence

_LONGEST_COUNTRY = 8
_DEMONYM_ENDINGS = ("an", "ese", "ish", "i", "ch", "er", "ot", "ino", "ina")
_CITIZENS = frozenset({"national", "nationals", "citizen", "citizens", "nationality"})


def mark_countries(marked: MarkedSentence) -> None:
    sentence = marked.sentence
    for start, word in enumerate(sentence.words):
        if not ((word.capitalised or sentence.recased) and marked.is_free(start)):
            continue
        end = _country_end(marked, start)
        if end > start:
            text = sentence.text(start, end)
            marked.add(Phrase(_kind_of_country(sentence, start, end), start, end, end - 1, text))


def _country_end(marked: MarkedSentence, start: int) -> int:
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
    if before == ",":  # "Amman, Jordan"
        town = sentence[index - 2].key
        countries = {place.country for place in places_named(town)}
        if find_country(word.key) in countries or (countries and not is_given_name(town)):
            return True
    return not is_given_name(word.key) or before in word_set("locative") | {"from", "against"}


def _kind_of_country(sentence: Sentence, start: int, end: int) -> Kind:
    text = sentence.text(start, end)
    is_name = text.lower() == country_name(find_country(text) or "").lower()
    describes = sentence[end].key in _CITIZENS
    is_adjective = sentence[end - 1].pos == "ADJ" or sentence[end - 1].key.endswith(
        _DEMONYM_ENDINGS
    )
    return "demonym" if describes or (is_adjective and not is_name) else "place"
