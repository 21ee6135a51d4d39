"""Whether what is left of a direct identifier still points to anybody."""

import re

from adversaries.text.exposure.streams import shape
from adversaries.text.exposure.view import View
from adversaries.text.exposure.words import Words
from adversaries.text.placeholders import LABEL_WORDS

# As in the last four of a card. Fewer are shared by too many numbers.
_FEWEST_CHARACTERS = 4
# Of a number whose other digits were replaced: so many in a row, or this share, are no chance.
_SHORTEST_RUN = 5
_BEYOND_CHANCE = 0.7
_LONGEST_PREFIX = 4
_LONGEST_NUMBER = 200

_ADDRESS = re.compile(r"\S@\S|://|www\.")
_IN_ANY_ADDRESS = frozenset(
    """
    http https www mailto com org net edu gov info biz mail email example gmail googlemail yahoo
    hotmail outlook live msn aol icloud proton protonmail gmx web yandex
    """.split()  # noqa: SIM905
)
_BESIDE_A_NUMBER = LABEL_WORDS | {"x", "ext", "no", "nos", "nr"}
_YEAR = re.compile(r"(?:19|20)[0-9]{2}")


def gives_away(original: Words, span: slice, view: View) -> bool:
    """No for `IE-DL-` or `@gmail.com` alone, and for digits that a fake number has by chance."""
    indices = [at for at in range(span.start, span.stop) if original.keys[at]]
    exposed = view.comparison.exposed
    if not indices or not exposed[indices].any():
        return False
    written = original.text[original.starts[indices[0]] : original.ends[indices[-1]]]
    if _ADDRESS.search(written):
        own = [at for at in indices if not _is_in_any_address(original, at)]
        return bool(exposed[own].all()) or any(_names_somebody(original, at, view) for at in own)
    groups = _number_groups(original, indices)
    return not groups or _number_is_left(original, groups, view)


def _names_somebody(original: Words, at: int, view: View) -> bool:
    """An initial does not, nor a domain that is only like the old one."""
    comparison = view.comparison
    is_close = comparison.likeness[at] == 1 or not original.text.endswith(
        "@", 0, original.starts[at]
    )
    return bool(comparison.exposed[at] and is_close) and len(original.keys[at]) > 2


def _is_in_any_address(original: Words, at: int) -> bool:
    key, start = original.keys[at], original.starts[at]
    is_country = len(key) == 2 and original.text[start - 1 : start] == "."
    in_mailbox = re.match(r"[\w.+-]{1,64}@", original.text[start : start + 65])
    return not in_mailbox and (is_country or key in _IN_ANY_ADDRESS)


def _number_groups(original: Words, indices: list[int]) -> list[int]:
    """The words that are a number's own: no prefix, country code or year. None, for no number."""
    keys = original.keys
    groups = [at for at in indices if not keys[at].isalpha()]
    prefixes = [original.spelling(at) for at in indices if keys[at].isalpha()]
    digits = sum(character.isdigit() for at in groups for character in keys[at])
    if not _FEWEST_CHARACTERS <= digits <= _LONGEST_NUMBER or not all(
        word.lower() in _BESIDE_A_NUMBER or (word.isupper() and len(word) <= _LONGEST_PREFIX)
        for word in prefixes
    ):
        return []
    first = groups[0]
    is_dialled = original.text.endswith("+", 0, original.starts[first]) or keys[first].startswith(
        "00"
    )
    if is_dialled and len(keys[first]) <= 3 and len(groups) > 1:
        groups = groups[1:]
    serials = [at for at in groups if not _YEAR.fullmatch(keys[at])]
    has_serial = any(len(keys[at]) > _FEWEST_CHARACTERS for at in serials)
    return serials if has_serial else groups


def _number_is_left(original: Words, groups: list[int], view: View) -> bool:
    comparison = view.comparison
    sizes = {at: len(original.keys[at]) for at in groups}
    kept = {
        at: size * comparison.likeness[at] for at, size in sizes.items() if comparison.exposed[at]
    }
    whole = [sizes[at] for at in kept if comparison.likeness[at] == 1]
    size, left = sum(sizes.values()), sum(kept.values())
    if 2 * sum(whole) > size or max(whole, default=0) >= _FEWEST_CHARACTERS:
        return True
    there = sorted(
        {
            at
            for first, stop in set(map(tuple, comparison.place[groups].tolist()))
            for at in range(first, min(stop, first + _LONGEST_NUMBER))
        }
    )
    new = "".join(view.words.keys[at] for at in there if not comparison.accounted[at])
    if sum(map(str.isdigit, new)) <= left - sum(whole) + 1:
        return bool(left >= _FEWEST_CHARACTERS or 2 * left > size)
    number = shape("".join(original.keys[at] for at in groups))
    standing = shape("".join(view.words.keys[at] for at in there))
    run = max(_SHORTEST_RUN, size // 2 + 1)
    # Any date has a group of two digits to match.
    left -= sum(each for each in whole if each <= 2)
    return bool(left >= _BEYOND_CHANCE * size) or any(
        number[start : start + run] in standing for start in range(size - run + 1)
    )
