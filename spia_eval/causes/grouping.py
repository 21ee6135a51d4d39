"""Gives each leak its cause: what one change to the anonymizer would mend.

A cause's key is `kind/way/category`. It holds no word of any document.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import yaml

from adversaries.identifiers.finder import format_of
from adversaries.identifiers.kinds import KINDS as FOUND_KINDS
from spia_eval.causes.leaks import KINDS
from spia_eval.causes.names import attribute_name, identifier_name, in_sentence, listed
from spia_eval.evaluators.leaks import Leak
from spia_eval.store.schema import Recognizer

_ADD_A_PATTERN = "Add a pattern for the formats in the examples, and for words that announce them."
# The way in which it leaks -> the cause's title, and its advice where the category has none.
_WAYS = {
    "left": ("{name}", _ADD_A_PATTERN),
    "partly": (
        "{name}, masked in part",
        "The anonymizer finds these and stops short. Widen each match to the whole name or number.",
    ),
    "from": ("{attributes}, from {name} left", _ADD_A_PATTERN),
    "stated": (
        "{name}, stated outright",
        "The text says so outright. Mask the value, or put a broader one in its place.",
    ),
    "hinted": (
        "{name}, from hints in the wording",
        "No single kind of word gives this away. Reword the passages in the examples, or use a "
        "rewriting method such as adversarial:MODEL, and check it with a model as the adversary.",
    ),
    "unquoted": (
        "{name}, from no quoted words",
        "The adversary quoted nothing for these. Read the examples for what it may have gone by; "
        "it may also have guessed the commonest value.",
    ),
}
# Kinds that say no more than a dataset's own label does.
_VAGUE = ("code", "labelled_number", "other_number", "date")
_LONGEST_VALUE, _MOST_IDENTIFIERS = 200, 200
_format_of = lru_cache(maxsize=1 << 12)(format_of)


def cause_keys(leaks: Sequence[Leak]) -> list[str]:
    """One for each of a record's leaks."""
    left = [leak for leak in leaks if leak.kind.about == "identifier"][:_MOST_IDENTIFIERS]
    return ["/".join((leak.kind.name, *_way_and_category(leak, left))) for leak in leaks]


def kind_as_found(leak: Leak) -> str:
    """A dataset's label, such as CODE, gives way to the finder's kind, such as phone."""
    if leak.category in FOUND_KINDS or not leak.kind.direct or len(leak.value) > _LONGEST_VALUE:
        return leak.category
    found = _format_of(leak.value) or leak.category
    says_more = found not in _VAGUE and identifier_name(found) != identifier_name(leak.category)
    return found if says_more else leak.category


def describe(key: str, attributes: Sequence[str]) -> tuple[str, str]:
    """A cause's title and advice. `attributes` are those that leak through it."""
    kind_name, way, category = key.split("/", 2)
    kind = KINDS[kind_name]
    title, advice = _WAYS.get(way) or (kind.cause, kind.advice)
    if way in ("left", "from", "stated", "hinted"):
        advice = _advice().get(category, {}).get("hints" if way == "hinted" else "advice", advice)
    if kind.about == "identifier" or way == "from":
        names = [identifier_name(category)]
    else:
        names = [attribute_name(tag) or "their facts" for tag in category.split("+")]
    through = [attribute_name(tag) for tag in attributes]
    through[2:] = ["more"] if len(through) > 3 else through[2:]
    title = title.format(
        name=listed(list(map(in_sentence, names))),
        attributes=listed(list(map(in_sentence, through))),
    )
    return title[0].upper() + title[1:], advice


def way_of(key: str) -> str:
    return key.split("/")[1]


def recognizers_for(key: str) -> list[Recognizer]:
    """For words of the cause's category, under Presidio's names for them."""
    _, way, category = key.split("/", 2)
    is_worded = way in ("left", "partly", "from", "stated")
    patterns = _advice().get(category, {}).get("recognizers", {}) if is_worded else {}
    return [Recognizer(name=name.lower(), entity=name, regex=p) for name, p in patterns.items()]


def _way_and_category(leak: Leak, identifiers: Sequence[Leak]) -> tuple[str, str]:
    if leak.kind.advice:
        return "", leak.category
    if leak.kind.about == "identifier":
        return "partly" if leak.share < 1 else "left", kind_as_found(leak)
    if not leak.quotation:
        return "unquoted", leak.category
    for left in identifiers:
        if len(left.value) > 2 and left.value in leak.quotation:
            return "from", kind_as_found(left)
    is_stated = leak.value.partition(" / ")[0].casefold() in leak.quotation.casefold()
    return "stated" if is_stated else "hinted", leak.category


@cache
def _advice() -> dict[str, dict[str, Any]]:
    entries = yaml.safe_load(Path(__file__).with_name("advice.yaml").read_text("utf-8"))
    return {category: entry for entry in entries for category in entry["categories"]}
