"""What a label gives away that travels with an output and is no prose: an id, or a field's key."""

from collections.abc import Iterable, Iterator

from adversaries.identifiers import INDIRECT, Identifier, compact

# Fewer characters stand in another word by chance.
_SHORTEST = 6


def written_into(labels: Iterable[str], identifiers: Iterable[Identifier]) -> Iterator[Identifier]:
    """The direct identifiers that a label spells, as `ellen_marsh` and `MRN0048213` do."""
    spelt = set(map(compact, labels))
    for each in identifiers if spelt else ():
        own, words = compact(each.written), each.written.split()
        if each.kind in INDIRECT or len(own) < _SHORTEST:
            continue
        # One word may be part of any other, so it has to be the whole label.
        if own.isalpha() and len(words) == 1:
            is_spelt = own in spelt
        else:
            forms = (own, compact("".join(reversed(words)))) if own.isalpha() else (own,)
            is_spelt = any(form in label for form in forms for label in spelt)
        if is_spelt:
            yield each
