"""Finds the identifiers of an original, and follows each into the output."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from adversaries.identifiers.finder import Context, Identifier, find_identifiers
from adversaries.identifiers.kinds import INDIRECT
from adversaries.identifiers.patterns import NO_PATTERNS, Patterns
from adversaries.identifiers.verdict.judging import Verdicts
from adversaries.identifiers.verdict.survival import IdentifierVerdict, Survival, whole_at, worst
from adversaries.identifiers.words import WORD, compact
from adversaries.text.alignment import Alignment
from adversaries.text.plain import PlainText
from adversaries.text.spans import blanked, merged, overlapping, word_spans

# Fewer characters stand in another word by chance.
_SHORTEST = 6


class FollowedIdentifiers(NamedTuple):
    # Each mention. Where the original is blank, they point into the output.
    originals: list[Identifier]
    # One for each identifier, with its first mention.
    verdicts: dict[Identifier, IdentifierVerdict]
    # In the output, and derived from none of the original's.
    new: list[Identifier]


@lru_cache(maxsize=16)
def follow_identifiers(
    original: str,
    output: str,
    patterns: Patterns = NO_PATTERNS,
    contexts: tuple[Context, Context] = ((), ()),
    labels: frozenset[str] = frozenset(),
) -> FollowedIdentifiers:
    """With a blank original, nothing shows the output's identifiers to be made up.

    `labels` go out with the output, and are no part of its text.
    """
    if not original.strip():
        original, contexts = output, (contexts[1], contexts[1])
    originals = find_identifiers(original, patterns, context=contexts[0])
    if original == output:
        whole = ((each.key, whole_at(each.span)) for each in originals)
        return FollowedIdentifiers(originals, _by_first_mention(originals, whole), [])
    verdicts = Verdicts(
        original,
        output,
        {each.span: each.kind for each in originals},
        direct=[each.span for each in originals if each.kind in ("name", "username") or each.coded],
    )
    tag_at = _new_words(original, output) if verdicts.exposure.has_additions else ()
    found = find_identifiers(output, patterns, context=contexts[1], tag_at=tag_at)
    keys = {each.key for each in originals}
    others = [each for each in found if each.key not in keys]
    made_up = [each for each in others if each.written not in original]
    left = [(each.key, _beyond_chance(each, verdicts[each.span], made_up)) for each in originals]
    left += [(each.key, whole_at(each.span)) for each in found if each.key in keys]
    left += [(each.key, whole_at()) for each in written_into(labels, originals)]
    taken = merged(place for _, verdict in left for place in verdict.places)
    unknown = [each for each in found if not overlapping(taken, each.span)]
    # A value that the user listed is a real one, whoever's it is.
    bare = [
        *_laid_bare(others, original, originals),
        *(e for e in unknown if patterns.lists(e.written)),
        *_in_place_of_nothing(unknown, original, output, originals),
    ]
    left += [(each.key, whole_at(each.span)) for each in bare]
    # Other words that only now look like an identifier are no surrogates.
    new = [e for e in unknown if e not in bare and output[e.start : e.end] not in original]
    # A rewrite can move a shifted date far from the place of the true one.
    standing = {key for key, verdict in left if verdict.survival}
    for kind in ("date", "age_over_89"):
        gone = dict.fromkeys(e.key for e in originals if e.kind == kind and e.key not in standing)
        for key, other in zip(gone, [each for each in new if each.kind == kind], strict=False):
            left.append((key, IdentifierVerdict(Survival.CHANGED, [other.span])))
            new.remove(other)
    originals = [*originals, *(replace(each, start=0, end=0) for each in bare)]
    return FollowedIdentifiers(originals, _by_first_mention(originals, left), new)


def _by_first_mention(
    mentions: list[Identifier], left: Iterable[tuple[str, IdentifierVerdict]]
) -> dict[Identifier, IdentifierVerdict]:
    by_key = defaultdict(list)
    for key, verdict in left:
        by_key[key].append(verdict)
    return {each: worst(by_key.pop(each.key)) for each in mentions if each.key in by_key}


def _beyond_chance(
    identifier: Identifier, verdict: IdentifierVerdict, made_up: list[Identifier]
) -> IdentifierVerdict:
    """Made-up streets and people draw on the same surnames, so one word of a name can turn up
    in a street's surrogate, and the other way round."""
    other_kind = {"name": "street_address", "street_address": "name"}.get(identifier.kind)
    if other_kind and not verdict.is_whole and len(verdict.words) == len(verdict.places) == 1:
        ((start, end),) = verdict.places
        if any(e.kind == other_kind and e.start <= start and end <= e.end for e in made_up):
            return IdentifierVerdict()
    return verdict


def _in_place_of_nothing(
    unknown: list[Identifier], original: str, output: str, originals: list[Identifier]
) -> Iterator[Identifier]:
    """A number or an address that was added where the original had none is no surrogate."""
    if not any(each.coded for each in originals):
        for each in (each for each in unknown if each.coded and each.written not in original):
            changes = Alignment.of(original, output).replacements_in(each.span)
            if changes and not any(WORD.search(original, *change.before) for change in changes):
                yield each


def _new_words(original: str, output: str) -> tuple[int, ...]:
    """Where they start. The tagger is costly, and has read the other sentences in the original."""
    changes = Alignment.of(original, output).replacements
    added = (each.after for each in changes if each.kind in ("substituted", "reworded"))
    return tuple(start for span in added for start, _ in word_spans(output, span))


def _laid_bare(
    unknown: list[Identifier], original: str, originals: list[Identifier]
) -> Iterator[Identifier]:
    """Numbers that the original had too, but glued to something that has now been masked."""
    if coded := [each for each in unknown if each.coded]:
        known = merged(each.span for each in originals if each.coded)
        rest = compact(PlainText.of(blanked(original, known, "Z")).text)
        yield from (each for each in coded if compact(each.written) in rest)


def written_into(labels: Iterable[str], identifiers: Iterable[Identifier]) -> Iterator[Identifier]:
    """The direct identifiers that an id or a key spells, as `ellen_marsh` and `MRN0048213` do."""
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
