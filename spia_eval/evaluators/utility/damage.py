"""Ways in which an output is spoilt for its reader, though few of its words changed."""

import json
import re

from adversaries.attributes import BUILT_IN
from adversaries.text import find_placeholders
from adversaries.text.alignment import Alignment
from adversaries.text.placeholders import placeholder_kind

# An output has little left with under this share of the original's letters and digits.
LITTLE = 0.2


def leaves_little(original: str, output: str) -> bool:
    return _substance(output) < LITTLE * _substance(original)


def breaks_json(original: str, output: str) -> bool:
    return original.lstrip().startswith(("{", "[")) and _parses(original) and not _parses(output)


def merges_people(original: str, output: str) -> bool:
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
