"""Gives each leak its cause: what one change to the anonymizer would mend."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from spia_eval.causes.forms import Form, form_of_identifier, form_of_quotation
from spia_eval.causes.leaks import IDENTIFIERS, Leak
from spia_eval.causes.names import attribute_name, identifier_name, in_sentence, listed
from spia_eval.store.schema import Record

# Begins the key of a cause that has no words to point at.
UNQUOTED = "unquoted/"
_ADVICE = {
    "PERSON": "Add a list of the names that you know, such as those of your customers, and mask "
    "each wherever it stands. Name models miss single first names and lower case.",
    "CODE": "Add a pattern for each format of reference number that your documents use.",
    "LOC": "Add a list of the towns and regions that your documents name. Place models miss "
    "small places and abbreviations.",
    "ORG": "Mask organisations, which many tools leave by default. An employer or a school "
    "narrows a person down to a few hundred.",
    "DEM": "Words for a person's health, origin, work or family have no fixed form. Mask them "
    "from a list made for your field, or have a language model widen them.",
    "DATETIME": "Mask dates in every format that your documents use, or cut them to the year.",
    "QUANTITY": "Mask exact amounts with their units, or round them to a band.",
    "MISC": "Rare events and things have no fixed form. A rewriting method, or a person, has "
    "to widen them.",
}
_SAME_AS = {
    "name": "PERSON",
    "PER": "PERSON",
    "place": "LOC",
    "GPE": "LOC",
    "LOCATION": "LOC",
    "ORGANIZATION": "ORG",
    "date": "DATETIME",
    "DATE": "DATETIME",
}
_PATTERN = "Add a pattern for the formats in the examples, and for the words that announce them."
_PARTLY = (
    "The anonymizer finds these and stops short. Widen each match to the whole name or number."
)
_REMNANT = "Only a prefix or label is left. It tells what stood there, but not whose it was."
_STATED = "The text says so outright. Mask the value, or put a broader one in its place."
_HINTED = (
    "No single kind of word gives this away. Reword the passages in the examples, or use a "
    "rewriting method such as adversarial:MODEL, and check it with a model as the adversary."
)
_UNQUOTED = (
    "The adversary quoted nothing for these. Read the examples for what it may have gone by; "
    "it may also have guessed the commonest value."
)
_SENSITIVE = (
    "Remove or widen the passage, unless the release is meant to hold such facts. Masking names "
    "leaves them for whoever recognises the person."
)
_CUES = "Remove or widen all but one cue of each group. Each looks harmless alone."
_SINGLED_OUT = (
    "Widen one of these facts, such as an age to a decade or a town to its region, until enough "
    "people share them. A direct identifier has to go."
)
_LINKED = (
    "Rare words and style tie one person's documents together. Mask the rare words, or release "
    "one document a person."
)
_TIES = (
    "Use a fresh pseudonym in each document, or a hash with a secret key that changes. The same "
    "token in two outputs joins them, and a hash without a key can be undone by trying values."
)
_WAYS = {
    "stated": ("stated outright", _STATED),
    "hinted": ("from hints in the wording", _HINTED),
    "unquoted": ("from no quoted words", _UNQUOTED),
}
# A run has millions of leaks, and some dozens of reasons.
_made_once = lru_cache(maxsize=1 << 12)


@dataclass(frozen=True, eq=False)
class Reason:
    """A cause, before it is counted. It holds no word of any document."""

    key: str
    # `{attributes}` stands for those that leak through it.
    title: str
    advice: str
    unit: str
    form: Form | None = None


def reasons_of(leaks: Sequence[Leak], record: Record) -> list[Reason]:
    """One for each of a record's leaks."""
    left = [leak for leak in leaks if leak.kind in IDENTIFIERS and leak.kind != "remnant"][:200]
    return [
        _of_identifier(leak, record)
        if leak.kind in IDENTIFIERS
        else _of_fact(leak, left)
        if leak.kind == "evidence"
        else _of_other(leak.kind, leak.category)
        for leak in leaks
    ]


def _of_identifier(leak: Leak, record: Record) -> Reason:
    start = leak.stretch[0] if leak.stretch else 0
    # Annotators leave a handle's @ outside the mention.
    written = "@" * (record.text[start - 1 : start] == "@" and start > 0) + leak.value
    return _identifier_reason(leak.kind, leak.category, form_of_identifier(written), leak.share < 1)


@_made_once
def _identifier_reason(kind: str, category: str, form: Form | None, in_part: bool) -> Reason:
    name, rank = identifier_name(category), "quasi" if kind == "quasi" else "direct"
    unit = f"{rank} identifier" if rank == "direct" else "quasi-identifier"
    if kind == "remnant":
        return Reason(f"remnant/{category}", f"{name}, all but a prefix", _REMNANT, "prefix")
    if form:
        return Reason(f"{rank}/{form.key}", form.identifiers, form.advice, unit, form)
    if in_part:
        return Reason(f"{rank}/partly/{category}", f"{name}, masked in part", _PARTLY, unit)
    return Reason(f"{rank}/{category}", name, _advice(category), unit)


def _advice(category: str) -> str:
    return _ADVICE.get(_SAME_AS.get(category, category), _PATTERN)


def _of_fact(leak: Leak, identifiers: Sequence[Leak]) -> Reason:
    quotation = leak.quotation
    if not quotation:
        return _in_own_words("unquoted", leak.category)
    if form := form_of_quotation(quotation, leak.category):
        return _from_form(form)
    for left in identifiers:
        if len(left.value) > 2 and left.value in quotation:
            return _from_identifier(left.category)
    is_stated = leak.value.partition(" / ")[0].casefold() in quotation.casefold()
    return _in_own_words("stated" if is_stated else "hinted", leak.category)


@_made_once
def _from_form(form: Form) -> Reason:
    title = f"{{attributes}}, from {form.source}"
    return Reason(f"fact/{form.key}", title, form.advice, "fact", form)


@_made_once
def _from_identifier(category: str) -> Reason:
    title = f"{{attributes}}, from {in_sentence(identifier_name(category))} left"
    return Reason(f"fact/left/{category}", title, _advice(category), "fact")


@_made_once
def _in_own_words(way: str, tag: str) -> Reason:
    words, advice = _WAYS[way]
    return Reason(f"{way}/{tag}", f"{attribute_name(tag)}, {words}", advice, "fact")


@_made_once
def _of_other(kind: str, category: str) -> Reason:
    key = f"{kind}/{category}"
    name = listed([in_sentence(attribute_name(tag)) for tag in category.split("+")])
    if kind == "sensitive":
        return Reason(key, f"Sensitive facts: {name}", _SENSITIVE, "fact")
    if kind == "cue":
        return Reason(key, f"Cues to {name}", _CUES, "cue")
    if kind == "singled_out":
        return Reason(key, f"People singled out by {name or 'their facts'}", _SINGLED_OUT, "person")
    if category:
        return Reason(key, "Identifiers and pseudonyms that tie outputs together", _TIES, "tie")
    return Reason(key, "Outputs linked to the same person's other documents", _LINKED, "link")
