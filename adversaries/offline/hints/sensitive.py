"""Facts such as a diagnosis or a faith. One sentence gives them away, so they are not pooled."""

from collections.abc import Iterator, Sequence

from adversaries.offline.clues.homes import address_at
from adversaries.offline.hints.heads import Verdict, heads
from adversaries.offline.phrases.phrase import Marked

# The least chance that a sentence reveals the tag, for a certainty of 2, 3 and 4. An audit takes
# its labels from 3 up, so the margin below keeps one from being lost to a masked name beside it.
_CHANCES = (0.3, 0.4, 0.85)
_BEFORE_A_BIRTHPLACE = frozenset({"in", "from", "of", "is", "near", "outside", ":", ","})


def sensitive_facts(
    verdict: Verdict, marked: Marked, tags: Sequence[str]
) -> Iterator[tuple[str, str, int]]:
    """Each tag that the sentence reveals, with its value and certainty."""
    for tag in tags:
        chance = verdict.reveals[heads().tags[tag]]
        if reached := sum(chance >= least for least in _CHANCES):
            for value in _values(tag, verdict, marked):
                yield tag, value, 1 + int(reached)


def _values(tag: str, verdict: Verdict, marked: Marked) -> list[str]:
    if tag == "BIRTHPLACE":
        return _birthplace(verdict, marked)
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
    for place in places:
        if place.kind == "place" or sentence[place.start - 1].key in {"in", "from"}:
            return [address_at(marked, place.start)[0]]
    chances = _chances("LOCATION", verdict)
    place_hinted = max(chances, key=chances.__getitem__)
    return [place_hinted] if chances[place_hinted] >= 0.25 else []
