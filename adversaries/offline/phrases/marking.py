"""Marks all the phrases of a sentence. Each step sees only the words that earlier ones left."""

from adversaries.lexicon.places import country_name, find_country, places_named
from adversaries.offline.knowledge.handles import is_personal
from adversaries.offline.knowledge.names import is_given_name
from adversaries.offline.knowledge.words import word_set
from adversaries.offline.phrases import names, organisations, roles
from adversaries.offline.phrases.phrase import MarkedSentence, Phrase

FIRST_PERSON = frozenset({"i", "me", "my", "mine", "myself", "we", "our", "ours"})
SEX_OF_PRONOUN = {
    **dict.fromkeys(("he", "him", "his", "himself"), "Male"),
    **dict.fromkeys(("she", "her", "hers", "herself"), "Female"),
}
_PRONOUNS = {*FIRST_PERSON, *SEX_OF_PRONOUN, "you", "your", "yours"}

_LONGEST_COUNTRY = 8
_DEMONYM_ENDINGS = ("an", "ese", "ish", "i", "ch", "er", "ot", "ino", "ina")
_CITIZENS = frozenset({"national", "nationals", "citizen", "citizens", "nationality"})


def mark(sentence: MarkedSentence) -> None:
    names.mark_titled_names(sentence)
    _mark_single_words(sentence)
    organisations.mark_firms(sentence)
    organisations.mark_organisations(sentence)
    names.mark_found(sentence, "name", "handle")
    _mark_countries(sentence)
    roles.mark_roles(sentence)
    names.mark_found(sentence, "place", "organisation")
    names.mark_other_names(sentence)


def _mark_single_words(sentence: MarkedSentence) -> None:
    for at, word in enumerate(sentence.words):
        if word.shape == "handle" and sentence.is_free(at) and is_personal(word.text):
            sentence.add(Phrase("handle", at, at + 1, at, word.text))
        elif word.key in _PRONOUNS and sentence.is_free(at) and word.pos not in {"NOUN", "NUM"}:
            sentence.add(Phrase("pronoun", at, at + 1, at, word.key))


def _mark_countries(sentence: MarkedSentence) -> None:
    """And the adjectives for their people."""
    for start, word in enumerate(sentence.words):
        may_be_name = (word.capitalised or sentence.recased) and sentence.is_free(start)
        if may_be_name and word.key != "the" and (end := _country_end(sentence, start)):
            text, last = sentence.text(start, end), sentence[end - 1]
            is_name = text.lower() == country_name(find_country(text) or "").lower()
            is_adjective = last.pos == "ADJ" or last.key.endswith(_DEMONYM_ENDINGS)
            is_demonym = sentence[end].key in _CITIZENS or (is_adjective and not is_name)
            sentence.add(Phrase("demonym" if is_demonym else "place", start, end, end - 1, text))


def _country_end(sentence: MarkedSentence, start: int) -> int | None:
    """Of the longest name of a country that starts here."""
    stop = start + 1
    while stop - start <= _LONGEST_COUNTRY and sentence.is_free(stop):
        if not (sentence[stop].capitalised or sentence[stop].key in {"of", "and"}):
            break
        stop += 1
    for end in range(stop, start, -1):
        if sentence[end - 1].shape != "mark" and find_country(" ".join(sentence.keys(start, end))):
            return end if end > start + 1 or _is_country_word(sentence, start) else None
    return None


def _is_country_word(sentence: MarkedSentence, index: int) -> bool:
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
