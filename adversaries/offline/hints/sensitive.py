"""Facts such as a diagnosis or a faith. One sentence gives them away, so they are not pooled."""

import re
from collections.abc import Iterator, Sequence

from adversaries.attributes import SENSITIVE
from adversaries.offline.clues.homes import address_at
from adversaries.offline.hints.about import is_asserted
from adversaries.offline.hints.heads import SentenceScores, heads
from adversaries.offline.hints.terms import words_of
from adversaries.offline.people.linked_sentence import LinkedSentence
from adversaries.offline.phrases.phrase import MarkedSentence

# From this chance that a sentence reveals the tag, it is a hunch: certainty 2, and no finding.
_HUNCH = 0.3
_TELLING_TERM = 0.08
# With no telling word, one of a hundred conditions or peoples needs this chance to be named.
_CLEAR_VALUE = 0.3
_BEFORE_A_BIRTHPLACE = frozenset({"in", "from", "of", "is", "near", "outside", ":", ","})
# What someone can be called: "I am Navajo", "a lifelong Quaker".
_IDENTITIES = frozenset({"RELIGION", "ETHNICITY", "SEXUAL_ORIENTATION", "POLITICS"})
_DOUBTING = frozenset({"not", "n't", "never", "if", "whether", "?"})
_PAY = re.compile(
    r"(?:[$£€] ?\d[\d,.]*\d|[$£€] ?\d|\d[\d,.]* ?(?:k\b|dollars|pounds|euros))"
    r"(?: ?(?:k|m|million)\b)?(?: (?:an?|per|each|every) (?:hour|day|week|month|year))?"
)
_OF_ORIGIN = re.compile(
    r"\b(?:born|birth|bred|raised|grew|grown|nativ|origin|roots|hometown|home town|from|left|baby"
    r"|child|kid|boy|girl|generation|world|deliver|emigrat|immigrat|came|arrived|life|hail|back)"
)
_EARNING = re.compile(r"\b(?:earn|mak(?:e|ing)|salary|income|wage|take.? home|paid|pension)")


def sensitive_facts(
    scores: SentenceScores, linked: LinkedSentence, tags: Sequence[str]
) -> Iterator[tuple[str, str, int]]:
    """Each tag that the sentence reveals, with its value and certainty."""
    for tag in tags:
        chance = scores.reveals[heads().tags[tag]]
        if any(term.tag == tag and term.weight > 0.9 for term in scores.terms):
            chance += _TELLING_TERM
        called = tag in _IDENTITIES and _called(tag, scores, linked)
        confirmed = max(scores.confirmed[tag], bool(called)) if is_asserted(linked) else 0
        if not confirmed and chance < _HUNCH:
            continue
        for value in [called] if called else _values(tag, scores, linked.marked):
            is_founded = _is_founded(tag, value, scores, linked.marked)
            yield tag, value, 2 + confirmed * is_founded
            if tag == "HEALTH" and confirmed > 1 and not is_founded:
                yield tag, "medical condition", 3


def _is_founded(tag: str, value: str, scores: SentenceScores, marked: MarkedSentence) -> bool:
    """Whether the sentence supports this value, and not only the tag."""
    tags = {term.tag for term in scores.terms}
    if tag == "BIRTHPLACE":
        return "LOCATION" in tags or bool(marked.phrases("place", "proper"))
    if tag in {"HEALTH", "ETHNICITY"} and tag not in tags:
        return bool(_chances(tag, scores).get(value, 1) >= _CLEAR_VALUE)
    if tag == "SEXUAL_ORIENTATION" and tag not in tags:
        # "My husband" tells nothing without the writer's sex, which `infer` weighs.
        mine = (e for e in marked.phrases("role") if marked.sentence[e.start - 1].key == "my")
        return not any(each.role and each.role.kind in {"spouse", "partner"} for each in mine)
    return True


def _called(tag: str, scores: SentenceScores, linked: LinkedSentence) -> str:
    """The value of a telling word that someone is said to be."""
    sentence = linked.sentence
    telling = {t.words[-1]: t.value for t in scores.terms if t.tag == tag and t.weight > 0.2}
    if not telling or not _DOUBTING.isdisjoint(sentence.keys(0, len(sentence))):
        return ""
    for word in sentence.words:
        if word.dep in {"attr", "acomp"} and (value := telling.get("".join(words_of(word.key)))):
            subjects = (
                at
                for at, other in enumerate(sentence.words)
                if other.head == word.head and other.dep == "nsubj"
            )
            if any(map(linked.people_at, subjects)):
                return value
    return ""


def _values(tag: str, scores: SentenceScores, marked: MarkedSentence) -> list[str]:
    if tag == "BIRTHPLACE":
        return _birthplace(scores, marked)
    if tag == "INCOME" and (band := _stated_income(marked)):
        return [band]
    chances = _chances(tag, scores)
    if tag == "HEALTH":  # "Asthma and type 2 diabetes".
        named = [term.value for term in scores.terms if term.tag == tag and term.weight > 0.5]
        if named:
            return list(dict.fromkeys(named))
    if tag == "ETHNICITY" and not any(term.tag == tag for term in scores.terms):
        peoples = [phrase.text for phrase in marked.phrases("demonym") if phrase.text]
        if peoples:
            return peoples[:1]
    return [max(chances, key=chances.__getitem__)]


def _stated_income(marked: MarkedSentence) -> str:
    text = marked.sentence.text(0, len(marked.sentence)).lower()
    earning = _EARNING.search(text)
    pay = earning and _PAY.search(text, earning.end())
    bands = heads().values["INCOME"] if pay else ()
    return next((b for b in bands if pay and SENSITIVE.score("INCOME", pay[0], b, "strict")), "")


def _chances(tag: str, scores: SentenceScores) -> dict[str, float]:
    chances = dict(zip(heads().values[tag], scores.values[heads().spans[tag]], strict=True))
    for term in scores.terms:
        if term.tag == tag:
            chances[term.value] += term.weight / 2
    return chances


def _birthplace(scores: SentenceScores, marked: MarkedSentence) -> list[str]:
    """The place that is named, or else one that is hinted at. A masked one is not known."""
    sentence = marked.sentence
    places = [phrase for phrase in marked.phrases("place", "proper") if phrase.text]
    places.sort(key=lambda place: sentence[place.start - 1].key not in _BEFORE_A_BIRTHPLACE)
    # Where someone is, or works, is not where they are from.
    if places and not _OF_ORIGIN.search(" ".join(sentence.keys(0, len(sentence)))):
        return []
    for place in places:
        if place.kind == "place" or sentence[place.start - 1].key in {"in", "from"}:
            return [address_at(marked, place.start)[0]]
    chances = _chances("LOCATION", scores)
    place_hinted = max(chances, key=chances.__getitem__)
    return [place_hinted] if chances[place_hinted] >= 0.25 else []
