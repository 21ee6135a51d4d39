"""Finds organisations by their nouns ("... Hospital", "... Ltd") and firms by their form."""

from adversaries.lexicon.places import find_country, places_named
from adversaries.offline.knowledge.names import is_given_name, is_surname
from adversaries.offline.knowledge.words import is_ordinary, word_set
from adversaries.offline.phrases.names import is_proper
from adversaries.offline.phrases.phrase import MarkedSentence, Phrase

_LONGEST_SIDE = 6
_LONGEST_PLACE = 3
_NOMINAL = frozenset({"NOUN", "PROPN", "ADJ"})
_AND = frozenset({"and", "&"})
_NO_NAME = frozenset({"same", "other", "new", "local", "own", "relevant", "latter", "competent"})


def mark_organisations(sentence: MarkedSentence) -> None:
    nouns = word_set("organisation", "company")
    for noun, word in reversed(list(enumerate(sentence.words))):
        if not (word.key in nouns and sentence.is_free(noun) and _is_noun(sentence, noun)):
            continue
        start, end = _start(sentence, noun), _end(sentence, noun)
        is_company = word.key in word_set("company")
        is_named = start < noun and (sentence[start].capitalised or sentence[start].shape == "mask")
        if is_company and not (is_named and (word.capitalised or sentence.recased)):
            continue
        text = sentence.text(start, noun + 1 if sentence[end - 1].shape == "mask" else end)
        sentence.add(phrase := Phrase("organisation", start, end, noun, text))
        if not is_company:
            phrase.inner += places_within(sentence, start, end)


def mark_firms(sentence: MarkedSentence) -> None:
    """Partnerships: "Hale, Ito and Osei", and after "at" also "Hale & Ito"."""
    for joint in (index for index, word in enumerate(sentence.words) if word.key in _AND):
        listed = sentence[joint - 2].key == ","
        partners = [joint - 3, joint - 1, joint + 1] if listed else [joint - 1, joint + 1]
        start, end = partners[0], joint + 2
        if not all(sentence.is_free(index) and _is_partner(sentence, index) for index in partners):
            continue
        keys = [sentence[index].key for index in partners]
        people = sum(is_given_name(key) and not is_surname(key) for key in keys)
        people += 2 * all(map(is_given_name, keys))
        places = all(places_named(key) or find_country(key) for key in keys)
        is_firm = listed and people < 2 and not places and any(map(is_surname, keys))
        alone = not (is_proper(sentence, start - 1) or is_proper(sentence, end))
        if sentence[start - 1].key == "at" or (is_firm and alone):
            sentence.add(Phrase("organisation", start, end, start, sentence.text(start, end)))


def places_within(sentence: MarkedSentence, start: int, end: int) -> list[Phrase]:
    """ "Leeds" in "Leeds Crown Court"."""
    for size in range(_LONGEST_PLACE, 0, -1):
        for at in range(start, end - size + 1):
            text = sentence.text(at, at + size) if sentence[at].capitalised else ""
            if not text or (size == 1 and is_ordinary(text)):
                continue
            is_edge = at == start or sentence[at - 1].key in {"of", "for"}
            if (is_edge and places_named(text)) or find_country(text):
                return [Phrase("place", at, at + size, at, text)]
    return []


def _is_partner(sentence: MarkedSentence, index: int) -> bool:
    word = sentence[index]
    if word.shape == "mask":
        return word.stands_for in {"person", "place"}
    return word.capitalised and word.key not in word_set("calendar", "function")


def _is_noun(sentence: MarkedSentence, index: int) -> bool:
    """Not the "hospital" of "hospital records", which is no organisation."""
    word, after = sentence[index], sentence[index + 1]
    is_a_post = sentence.keys(index - 2, index + 1) == ["member", "of", "parliament"]
    if is_a_post or after.key in word_set("street"):
        return False
    if word.capitalised and index > 0:
        return True
    return word.pos in {"NOUN", "PROPN"} and not (word.dep == "compound" and after.pos == "NOUN")


def _is_part(sentence: MarkedSentence, index: int, noun: int) -> bool:
    word = sentence[index]
    if not sentence.is_free(index) or word.key in _NO_NAME or word.key in word_set("calendar"):
        return False
    if word.shape == "mask":
        return word.stands_for != "number"
    if is_proper(sentence, index):
        return True
    loosely = sentence.recased or not sentence[noun].capitalised
    return loosely and word.shape == "word" and word.pos in _NOMINAL and word.tag != "NNS"


def _start(sentence: MarkedSentence, noun: int) -> int:
    start = noun
    while noun - start < _LONGEST_SIDE and "\n" not in sentence[start].gap:
        if _is_part(sentence, start - 1, noun):
            start -= 1
        elif _joins(sentence, start - 1, noun) and _is_part(sentence, start - 2, noun):
            start -= 2
        else:
            break
    return start


def _joins(sentence: MarkedSentence, index: int, noun: int) -> bool:
    key, last, before = sentence[index].key, sentence[noun], sentence[index - 1]
    follows_the = sentence[index - 2].key == "the"
    if key == "'s":
        return last.key == "office" or (last.capitalised and before.capitalised and not follows_the)
    if before.key in word_set("organisation"):
        return False
    if key == ",":
        return index + 1 == noun and last.key in {"inc", "llc", "ltd"}
    return key == "&" or (key == "and" and (last.key in word_set("company") or follows_the))


def _end(sentence: MarkedSentence, noun: int) -> int:
    leads_on = sentence[noun + 1].key in {"of", "for"}
    if not (leads_on and sentence[noun].key in word_set("takes complement")):
        return noun + 1
    end = index = noun + 2
    while index - noun <= _LONGEST_SIDE + 2:
        word = sentence[index]
        if _is_part(sentence, index, noun) or (word.tag == "NNS" and sentence.recased):
            end = index + 1
        elif not (index == end > noun + 2 and word.key in _AND):
            break
        index += 1
    return end if end > noun + 2 else noun + 1
