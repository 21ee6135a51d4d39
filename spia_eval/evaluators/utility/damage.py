"""Ways in which an output is spoilt for its reader, though few of its words changed."""

import json
import re
from collections.abc import Iterator, Mapping

from adversaries.attributes import BUILT_IN
from adversaries.text.alignment import Alignment
from adversaries.text.placeholders import find_placeholders, placeholder_kind
from spia_eval.evaluators.base import Caveat, Counts

# An output has little left with under this share of the original's letters and digits.
_LITTLE = 0.2
# By count, the warning's code and message.
_WARNINGS = {
    "emptied_texts": (
        "little_text_left",
        f"Little text is left in {{}} outputs: under {_LITTLE:.0%} of the original, placeholders "
        "aside. Deleting a text scores as full protection, so read the privacy figures beside "
        "meaning_kept.",
    ),
    "broken_json": (
        "broken_json",
        "In {} documents the original is JSON, and the output no longer parses.",
    ),
    "merged_people": (
        "merged_people",
        "In {} outputs one numbered placeholder stands for different people, so a reader cannot "
        "tell who did what.",
    ),
}


def count_damage(original: str, output: str) -> Counts:
    is_json = original.lstrip().startswith(("{", "[")) and _parses(original)
    return {
        "emptied_texts": int(_substance(output) < _LITTLE * _substance(original)),
        "broken_json": int(is_json and not _parses(output)),
        "merged_people": int(_merges_people(original, output)),
    }


def damage_caveats(totals: Mapping[str, float]) -> Iterator[Caveat]:
    for count, (code, message) in _WARNINGS.items():
        if totals.get(count):
            yield Caveat(code, message.format(f"{totals[count]:,.0f} of {totals['texts']:,.0f}"))


def _merges_people(original: str, output: str) -> bool:
    """Whether one numbered placeholder, such as `<PERSON_1>`, stands for different names."""
    alignment = Alignment.of(original, output)
    placeholders = set(alignment.placeholders)
    names: dict[str, set[str]] = {}
    for change in alignment.replacements:
        placeholder, name = output[slice(*change.after)], original[slice(*change.before)]
        is_numbered = change.after in placeholders and re.search(r"\d", placeholder)
        if is_numbered and placeholder_kind(placeholder) == "person" and name.istitle():
            names.setdefault(placeholder, set()).add(name)
    for forms in names.values():
        fullest, *others = sorted(forms, key=lambda name: (-len(name), name))
        if not all(BUILT_IN.score("NAME", fullest, other, "strict") for other in others):
            return True
    return False


def _parses(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _substance(text: str) -> int:
    """The letters and digits outside placeholders."""
    in_placeholders = "".join(text[start:end] for start, end in find_placeholders(text))
    return sum(map(str.isalnum, text)) - sum(map(str.isalnum, in_placeholders))
