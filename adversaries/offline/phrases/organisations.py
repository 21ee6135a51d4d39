"""Finds organisations by their nouns ("... Hospital", "... Ltd") and firms by their form."""

from adversaries.lexicon.countries import find_country
from adversaries.lexicon.places import places_named
from adversaries.offline.knowledge.names import is_given_name, is_surname
from adversaries.offline.knowledge.tables import word_set
from adversaries.offline.knowledge.vocabulary import is_ordinary
from adversaries.offline.phrases.names import is_proper
from adversaries.offline.phrases.phrase import MarkedSentence, Phrase
from adversaries.offline.prose.sentences import Sentence

_LONGEST_SIDE = 6
_LONGEST_PLACE = 3
_NOMINAL = frozenset({"NOUN", "PROPN", "ADJ"})
_AND = frozenset({"and", "&"})
_NO_NAME = frozenset({"same", "other", "new", "local", "own", "relevant", "latter", "competent"})


def mark_organisations(marked: MarkedSentence) -> None:
    sentence = marked.sentence
    nouns = word_set("organisation", "company")
    for noun in reversed(range(len(sentence))):
        if (
            sentence[noun].key not in nouns
            or not marked.is_free(noun)
            or not _is_noun(sentence, noun)
        ):
            continue
        start, end = _start(marked, noun), _end(marked, noun)
        is_company = sentence[noun].key in word_set("company")
        if is_company and not (start < noun and _is_company(sentence, start, noun)):
            continue
        phrase = Phrase("organisation", start, end, noun, sentence.text(start, end))
        if sentence[end - 1].shape == "mask":
            phrase.text = sentence.text(start, noun + 1)
        marked.add(phrase)
        if not is_company:
            phrase.inner += places_within(sentence, start, end)


def mark_firms(marked: MarkedSentence) -> None:
    """Partnerships: "Hale, Ito and Osei", and after "at" also "Hale & Ito"."""
    sentence = marked.sentence
    for joint in (index for index, word in enumerate(sentence.words) if word.key in _AND):
        listed = sentence[joint - 2].key == ","
        partners = [joint - 3, joint - 1, joint + 1] if listed else [joint - 1, joint + 1]
        start, end = partners[0], joint + 2
        if not all(marked.is_free(index) and _is_partner(sentence, index) for index in partners):
            continue
        keys = [sentence[index].key for index in partners]
        people = sum(is_given_name(key) and not is_surname(key) for key in keys)
        people += 2 * all(map(is_given_name, keys))
        places = all(places_named(key) or find_country(key) for key in keys)
        is_firm = listed and people < 2 and not places and any(map(is_surname, keys))
        alone = not (is_proper(sentence, start - 1) or is_proper(sentence, end))
        if sentence[start - 1].key == "at" or (is_firm and alone):
            marked.add(Phrase("organisation", start, end, start, sentence.text(start, end)))


def places_within(sentence: Sentence, start: int, end: int) -> list[Phrase]:
    """ "Leeds" in "Leeds Crown Court"."""
    for size in range(_LONGEST_PLACE, 0, -1):
        for at in range(start, end - size + 1):
            text = sentence.text(at, at + size)
            if not sentence[at].capitalised or (size == 1 and is_ordinary(text)):
                continue
            is_edge = at == start or sentence[at - 1].key in {"of", "for"}
            if (is_edge and places_named(text)) or find_country(text):
                return [Phrase("place", at, at + size, at, text)]
    return []


def _is_partner(sentence: Sentence, index: int) -> bool:
    word = sentence[index]
    if word.shape == "mask":
        return word.stands_for in {"person", "place"}
    return word.capitalised and word.key not in word_set("calendar", "function")


def _is_noun(sentence: Sentence, index: int) -> bool:
    """Not the "hospital" of "hospital records", which is no organisation."""
    word, after = sentence[index], sentence[index + 1]
    if after.key in word_set("street"):
        return False
    if sentence.keys(index - 2, index + 1) == ["member", "of", "parliament"]:
        return False
    if word.capitalised and index > 0:
        return True
    return word.pos in {"NOUN", "PROPN"} and not (word.dep == "compound" and after.pos == "NOUN")


def _is_company(sentence: Sentence, start: int, noun: int) -> bool:
    named = sentence[start].capitalised or sentence[start].shape == "mask"
    return named and (sentence[noun].capitalised or sentence.recased)


def _is_part(marked: MarkedSentence, index: int, noun: int) -> bool:
    sentence = marked.sentence
    word = sentence[index]
    if not marked.is_free(index) or word.key in _NO_NAME or word.key in word_set("calendar"):
        return False
    if word.shape == "mask":
        return word.stands_for != "number"
    if is_proper(sentence, index):
        return True
    loosely = sentence.recased or not sentence[noun].capitalised
    return loosely and word.shape == "word" and word.pos in _NOMINAL and word.tag != "NNS"


def _start(marked: MarkedSentence, noun: int) -> int:
    sentence = marked.sentence
    start = noun
    while noun - start < _LONGEST_SIDE and "\n" not in sentence[start].gap:
        joint, further = sentence[start - 1].key, sentence[start - 2]
        if _is_part(marked, start - 1, noun):
            start -= 1
        elif _joins(sentence, start - 1, noun) and _is_part(marked, start - 2, noun):
            if joint != "'s" and further.key in word_set("organisation"):
                break
            start -= 2
        else:
            break
    return start


def _joins(sentence: Sentence, index: int, noun: int) -> bool:
    key = sentence[index].key
    if key == "'s":
        return sentence[noun].key == "office" or (
            sentence[noun].capitalised
            and sentence[index - 1].capitalised
            and sentence[index - 2].key != "the"
        )
    if key == ",":
        return index + 1 == noun and sentence[noun].key in {"inc", "llc", "ltd"}
    is_firm = sentence[noun].key in word_set("company")
    return key == "&" or (key == "and" and (is_firm or sentence[index - 2].key == "the"))


def _end(marked: MarkedSentence, noun: int) -> int:
    sentence = marked.sentence
    if sentence[noun].key not in word_set("takes complement"):
        return noun + 1
    if sentence[noun + 1].key not in {"of", "for"}:
        return noun + 1
    end = index = noun + 2
    while index - noun <= _LONGEST_SIDE + 2:
        word = sentence[index]
        if _is_part(marked, index, noun) or (word.tag == "NNS" and sentence.recased):
            end = index + 1
        elif not (index == end > noun + 2 and word.key in _AND):
            break
        index += 1
    return end if end > noun + 2 else noun + 1
