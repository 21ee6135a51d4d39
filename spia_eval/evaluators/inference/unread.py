"""Attributes that no adversary reads. Its silence on them is not protection."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from adversaries.attributes import TAGS
from adversaries.profile import LABEL_CERTAINTY, Subject
from spia_eval.evaluators.base import Caveat, Counts, Readings, sliced

_LABELLED, _GUESSED, _UNREAD = "unusual_labels", "unusual_guesses", "unread_labels"


def without_unread(
    subjects: Sequence[Subject], readings: Sequence[Readings]
) -> tuple[Sequence[Subject], Counts]:
    """Leaves out the labels of tags that every adversary declares that it cannot read."""
    tags = {f.tag for each in subjects for f in each.attributes if f.certainty >= LABEL_CERTAINTY}
    declared = [each.traits.tags for each in readings]
    unread = {tag for tag in tags if all(read is not None and tag not in read for read in declared)}
    counts: Counts = {sliced(_UNREAD, "tag", tag): 1 for tag in sorted(unread)}
    # One that declares nothing may still know SPIA's tags alone.
    counts |= {sliced(_LABELLED, "tag", tag): 1 for tag in sorted(tags - unread - set(TAGS))}
    people = (person for each in readings for person in (*each.output, *(each.original or ())))
    guessed = {fact.tag for person in people for fact in person.attributes}
    counts |= {sliced(_GUESSED, "tag", tag): 1 for tag in sorted(guessed - set(TAGS))}
    if unread:
        subjects = [
            replace(each, attributes=tuple(f for f in each.attributes if f.tag not in unread))
            for each in subjects
        ]
    return subjects, counts


def unread_caveats(
    totals: Mapping[str, float], declared: Sequence[str], metrics: tuple[str, ...]
) -> list[Caveat]:
    """`declared` are tags that are known to be unread whatever the labels."""

    def tags(count: str) -> set[str]:
        prefix = sliced(count, "tag", "")
        return {name.removeprefix(prefix) for name in totals if name.startswith(prefix)}

    unread, silent = sorted({*tags(_UNREAD), *declared}), sorted(tags(_LABELLED) - tags(_GUESSED))
    said = [f"cannot read {', '.join(unread)}, which the figures leave out"] * bool(unread)
    said += [f"never guessed {', '.join(silent)}, and may not read it"] * bool(silent)
    if not said:
        return []
    message = (
        f"The adversary {', and '.join(said)}. Its silence is not protection, so gates on the "
        "inference metrics fail. Add an --adversary that reads it, or leave it out of "
        "--attributes."
    )
    return [Caveat("unread_attributes", message, voids=metrics)]
