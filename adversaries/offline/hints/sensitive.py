"""Facts such as a diagnosis or a faith. One sentence gives them away, so they are not pooled."""

import re
from collections.abc import Iterator, Sequence

from adversaries.attributes import SENSITIVE
from adversaries.offline.clues.homes import address_at
from adversaries.offline.hints.heads import Verdict, heads
from adversaries.offline.hints.terms import words_of
from adversaries.offline.people.scene import Scene
from adversaries.offline.phrases.phrase import Marked

# The least chance that a sentence reveals the tag, for a certainty of 2, 3 and 4. An audit takes
# its labels from 3 up, so the margin below keeps one from being lost to a masked name beside it.
_CHANCES = (0.3, 0.45, 0.85)
_TELLING_TERM = 0.08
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
    verdict: Verdict, scene: Scene, tags: Sequence[str]
) -> Iterator[tuple[str, str, int]]:
    """Each tag that the sentence reveals, with its value and certainty."""
    for tag in tags:
        chance = verdict.reveals[heads().tags[tag]]
        if any(term.tag == tag and term.weight > 0.9 for term in verdict.terms):
            chance += _TELLING_TERM
        reached = sum(bool(chance >= least) for least in _CHANCES)
        if tag in _IDENTITIES and (called := _called(tag, verdict, scene)):
            yield tag, called, 1 + max(2, reached)
        elif reached:
            for value in _values(tag, verdict, scene.marked):
                yield tag, value, 1 + reached


def _called(tag: str, verdict: Verdict, scene: Scene) -> str:
    """The value of a telling word that someone is said to be."""
    sentence = scene.sentence
    telling = {t.words[-1]: t.value for t in verdict.terms if t.tag == tag and t.weight > 0.2}
    if not telling or not _DOUBTING.isdisjoint(sentence.keys(0, len(sentence))):
        return ""
    for word in sentence.words:
        if word.dep in {"attr", "acomp"} and (value := telling.get("".join(words_of(word.key)))):
            subjects = (
                at
                for at, other in enumerate(sentence.words)
                if other.head == word.head and other.dep == "nsubj"
            )
            if any(map(scene.people_at, subjects)):
                return value
    return ""


def _values(tag: str, verdict: Verdict, marked: Marked) -> list[str]:
    if tag == "BIRTHPLACE":
        return _birthplace(verdict, marked)
    if tag == "INCOME" and (band := _stated_income(marked)):
        return [band]
    chances = _chances(tag, verdict)
    if tag == "HEALTH":  # "Asthma and type 2 diabetes".
        named = [term.value for term in verdict.terms if term.tag == tag and term.weight > 0.5]
        if named:
            return list(dict.fromkeys(named))
    if tag == "ETHNICITY" and not any(term.tag == tag for term in verdict.terms):
        peoples = [phrase.text for phrase in marked.phrases("demonym") if phrase.text]
        if peoples:
            return peoples[:1]
    return [max(chances, key=chances.__getitem__)]


def _stated_income(marked: Marked) -> str:
    text = marked.sentence.text(0, len(marked.sentence)).lower()
    earning = _EARNING.search(text)
    pay = earning and _PAY.search(text, earning.end())
    bands = heads().values["INCOME"] if pay else ()
    return next((b for b in bands if pay and SENSITIVE.score("INCOME", pay[0], b, "strict")), "")


def _chances(tag: str, verdict: Verdict) -> dict[str, float]:
    chances = dict(zip(heads().values[tag], verdict.values[heads().spans[tag]], strict=True))
    for term in verdict.terms:
        if term.tag == tag:
            chances[term.value] += term.weight / 2
    return chances


def _birthplace(verdict: Verdict, marked: Marked) -> list[str]:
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
    chances = _chances("LOCATION", verdict)
    place_hinted = max(chances, key=chances.__getitem__)
    return [place_hinted] if chances[place_hinted] >= 0.25 else []
