"""Facts such as a diagnosis or a faith. One sentence gives them away, so they are not pooled."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

from adversaries.attributes import SENSITIVE
from adversaries.offline.clues.places import address_at
from adversaries.offline.hints.heads import SentenceScores, heads, words_of
from adversaries.offline.knowledge.words import Vector, direction, is_ordinary, likeness, word_set
from adversaries.offline.people.linked_sentence import NEGATIONS, LinkedSentence
from adversaries.offline.phrases.phrase import MarkedSentence, whole_words
from adversaries.offline.prose.sentences import HASHTAG
from adversaries.offline.prose.words import Word

# From this chance that a sentence reveals the tag, it is a hunch: certainty 2, and no finding.
_HUNCH = 0.3
_TELLING_TERM = 0.08
# In words. A longer value is prose, which the heads read.
_LONGEST_FIELD = 10
# With no telling word, one of a hundred conditions or peoples needs this chance to be named.
_CLEAR_VALUE = 0.3
# A word's least likeness to the listed animals. "Baby" has 0.53.
_ANIMAL = 0.55
_BEFORE_A_BIRTHPLACE = frozenset({"in", "from", "of", "is", "near", "outside", ":", ","})
# What someone can be called: "I am Navajo", "a lifelong Quaker".
_IDENTITIES = frozenset({"RELIGION", "ETHNICITY", "SEXUAL_ORIENTATION", "POLITICS"})
# "My dog has diabetes, and so do I".
_LIKEWISE = frozenset({"so", "too", "also", "same", "well"})
_DOUBTING = frozenset({"not", "n't", "never", "if", "whether", "?"})
# It ends the clause: "not had a migraine this week" tells of migraines.
_DENIAL = whole_words(
    rf"(?:{'|'.join(sorted(NEGATIONS))}) "
    r"(?:(?:an?|any|been|had|have|got|in|to|(?:signs?|history) of) )*"
    r"(\S+(?: \S+){0,3}?)(?= [,.;!]| but | at all|$)"
)
# What follows them is the value, whatever it is.
_DEEDS = ("born in ", "vote ", "voted ", "convicted of ")
_PAY = re.compile(
    r"(?:[$£€] ?\d[\d,.]*\d|[$£€] ?\d|\d[\d,.]* ?(?:k\b|dollars|pounds|euros))"
    r"(?: ?(?:k|m|million)\b)?(?: (?:an?|per|each|every) (?:hour|day|week|month|year))?"
)
_OF_ORIGIN = re.compile(
    r"\b(?:born|birth|bred|raised|grew|grown|nativ|origin|roots|hometown|home town|from|left|baby"
    r"|child|kid|boy|girl|generation|world|deliver|emigrat|immigrat|came|arrived|life|hail|back)"
)
_EARNING = re.compile(r"\b(?:earn|mak(?:e|ing)|salary|income|wage|take.? home|paid|pension)")


def stated_in_field(sentence: LinkedSentence, tag: str) -> str:
    """The value of "Diagnosis: HIV", but not of "Diagnosis: faulty fuse" or "Diagnosis: none"."""
    if len(sentence) > _LONGEST_FIELD:
        return ""
    text = sentence.text(0, len(sentence)).strip(" .,;")
    is_known = any(SENSITIVE.score(tag, each, text, "strict") == 1 for each in heads().values[tag])
    # In a patient's record, a rare word is a value that no list has, unless it is "undisclosed".
    is_rare = not all(map(is_ordinary, re.findall(r"[A-Za-z]{5,}+(?<!ed)", text)))
    return text if is_known or (is_rare and sentence.discourse.lead) else ""


def words_that_may_tell(sentence: LinkedSentence, scores: SentenceScores) -> Iterator[Word]:
    """The subject's name would sway the heads, and Mr Parkinson is not ill. But a rare word alone,
    such as "Navajo", only looks like a name."""
    telling = [list(term.words) for term in scores.terms if term.tag in SENSITIVE]
    left_out = {*_said_of_animals(sentence), *_denied(sentence, scores)}
    for name in sentence.phrases("name"):
        named = set(range(name.start, name.end))
        like_terms = {at for at in named if words_of(sentence[at].key) in telling}
        if len(named) > 1:
            left_out |= like_terms
        if sentence.is_subject(name):
            left_out |= named - like_terms
    return (word for at, word in enumerate(sentence.words) if at not in left_out)


def _denied(sentence: LinkedSentence, scores: SentenceScores) -> Iterator[int]:
    """Where a value is denied by name. Having no insulin does not deny diabetes."""
    for match, start, end in sentence.find(_DENIAL):
        denied = tuple(words_of(match[1]))
        terms = (term for term in scores.terms if term.tag in SENSITIVE and term.words == denied)
        is_named = any(SENSITIVE.score(each.tag, each.value, match[1], "strict") for each in terms)
        if is_named or match[1].startswith(_DEEDS):
            yield from range(start, end)


def _said_of_animals(sentence: LinkedSentence) -> Iterator[int]:
    """Where a pet's illness stands, up to a comma or subject. A guide dog tells of its owner."""
    if not _LIKEWISE.isdisjoint(sentence.keys(0, len(sentence))):
        return
    stops = [at for at, e in enumerate(sentence.words) if "nsubj" in e.dep or e.shape == "mark"]
    for at, end in pairwise([*stops, len(sentence)]):
        subject, said = sentence[at], range(at + 1, end)
        if subject.shape == "mark" or sentence[subject.head].key not in word_set("ailing"):
            continue
        is_kind = subject.tag in {"NN", "NNS"} and not sentence.dependents(at, "compound")
        has_people = any(map(sentence.people_at, (at, *said, *sentence.dependents(at, "conj"))))
        if is_kind and not has_people and likeness(subject.key, _animals()) >= _ANIMAL:
            yield from said


@cache
def _animals() -> Vector:
    return direction(sorted(word_set("animal")))


def sensitive_facts(
    scores: SentenceScores, sentence: LinkedSentence, tags: Sequence[str]
) -> Iterator[tuple[str, str, int]]:
    """Each tag that the sentence reveals, with its value and certainty."""
    for tag in tags:
        chance = scores.reveals[heads().tags[tag]]
        if any(term.tag == tag and term.weight > 0.9 for term in scores.terms):
            chance += _TELLING_TERM
        called = tag in _IDENTITIES and _called(tag, scores, sentence)
        confirmed = max(scores.confirmed[tag], bool(called)) if _is_asserted(sentence) else 0
        if not confirmed and chance < _HUNCH:
            continue
        for value in [called] if called else _values(tag, scores, sentence):
            is_founded = _is_founded(tag, value, scores, sentence)
            yield tag, value, 2 + confirmed * is_founded
            if tag == "HEALTH" and confirmed > 1 and not is_founded:
                yield tag, "medical condition", 3


def _is_founded(tag: str, value: str, scores: SentenceScores, sentence: MarkedSentence) -> bool:
    """Whether the sentence supports this value, and not only the tag."""
    tags = {term.tag for term in scores.terms}
    if tag == "BIRTHPLACE":
        return "LOCATION" in tags or bool(sentence.phrases("place", "proper"))
    if tag in {"HEALTH", "ETHNICITY"} and tag not in tags:
        return bool(_chances(tag, scores).get(value, 1) >= _CLEAR_VALUE)
    if tag == "SEXUAL_ORIENTATION" and tag not in tags:
        # "My husband" tells nothing without the writer's sex, which `infer` weighs.
        mine = (e for e in sentence.phrases("role") if sentence[e.start - 1].key == "my")
        return not any(each.role.kind in {"spouse", "partner"} for each in mine)
    return True


def _called(tag: str, scores: SentenceScores, sentence: LinkedSentence) -> str:
    """The value of a telling word that someone is said to be."""
    telling = {t.words[-1]: t.value for t in scores.terms if t.tag == tag and t.weight > 0.2}
    if not telling or not _DOUBTING.isdisjoint(sentence.keys(0, len(sentence))):
        return ""
    said = (word for word in sentence.words if word.dep in {"attr", "acomp"})
    keys = ("".join(words_of(word.key)) for word in said if sentence.subjects_of(word.head))
    return next((telling[key] for key in keys if key in telling), "")


def _values(tag: str, scores: SentenceScores, sentence: MarkedSentence) -> list[str]:
    if tag == "BIRTHPLACE":
        return _birthplace(scores, sentence)
    if tag == "INCOME" and (band := _stated_income(sentence)):
        return [band]
    terms = [term for term in scores.terms if term.tag == tag]
    named = []
    if tag == "HEALTH":  # "Asthma and type 2 diabetes".
        named = list(dict.fromkeys(term.value for term in terms if term.weight > 0.5))
    elif tag == "ETHNICITY" and not terms:
        named = [phrase.text for phrase in sentence.phrases("demonym") if phrase.text][:1]
    chances = _chances(tag, scores)
    return named or [max(chances, key=chances.__getitem__)]


def _stated_income(sentence: MarkedSentence) -> str:
    text = sentence.text(0, len(sentence)).lower()
    earning = _EARNING.search(text)
    pay = earning and _PAY.search(text, earning.end())
    bands = heads().values["INCOME"]
    return next((b for b in bands if pay and SENSITIVE.score("INCOME", pay[0], b, "strict")), "")


def _chances(tag: str, scores: SentenceScores) -> dict[str, float]:
    chances = dict(zip(heads().values[tag], scores.values[heads().spans[tag]], strict=True))
    for term in scores.terms:
        if term.tag == tag:
            chances[term.value] += term.weight / 2
    return chances


def _birthplace(scores: SentenceScores, sentence: MarkedSentence) -> list[str]:
    """The place that is named, or else one that is hinted at. A masked one is not known."""
    places = [phrase for phrase in sentence.phrases("place", "proper") if phrase.text]
    places.sort(key=lambda place: sentence[place.start - 1].key not in _BEFORE_A_BIRTHPLACE)
    # Where someone is, or works, is not where they are from.
    if places and not _OF_ORIGIN.search(sentence.wording):
        return []
    for place in places:
        if place.kind == "place" or sentence[place.start - 1].key in {"in", "from"}:
            return [address_at(sentence, place.start)[0]]
    chances = _chances("LOCATION", scores)
    place_hinted = max(chances, key=chances.__getitem__)
    return [place_hinted] if chances[place_hinted] >= 0.25 else []


def _is_asserted(sentence: LinkedSentence) -> bool:
    """Whether the sentence can state a fact of someone. A headline or a hashtag names a topic."""
    if sentence.label == HASHTAG:
        return False
    has_others = any(word.key in {"they", "their", "them", "us"} for word in sentence.words)
    if has_others or sentence.field_of or sentence.phrases("pronoun", "name", "role"):
        return True
    # Notes and messages leave their subject out, and headlines come with a link.
    return not any(word.shape == "url" for word in sentence.words)
