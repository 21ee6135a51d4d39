"""Whether the adversary is strong enough, and reads enough, for its silence to mean anything."""

from collections.abc import Iterable, Iterator, Mapping

from adversaries.attributes import TAGS
from spia_eval.evaluators import readings
from spia_eval.evaluators.base import Case, Caveat, Counts, sliced
from spia_eval.evaluators.counts import by_slice
from spia_eval.evaluators.inference.floor import DirectLeaks
from spia_eval.evaluators.inference.matching import Gold
from spia_eval.evaluators.inference.metrics import ALL_METRICS

# The share of labels by which the adversary must beat chance on the originals.
LEAST_ADVANTAGE = 0.15
# Under `strict`, the share of them that it must recover there.
LEAST_RECOVERED = 0.5

_NO_SIGN = "A high CPR here is no sign of protection, and gates on the inference metrics fail."


def count_tags(case: Case, labelled: set[str], unread: set[str]) -> Counts:
    """An adversary that declares no limit may still know SPIA's tags alone."""
    people = (person for each in case.readings for person in (*each.output, *(each.original or ())))
    guessed = {fact.tag for person in people for fact in person.attributes}
    tags = {
        "unread_labels": unread,
        "unusual_labels": labelled.difference(unread, TAGS),
        "unusual_guesses": guessed.difference(TAGS),
    }
    return {sliced(count, "tag", tag): 1 for count in tags for tag in sorted(tags[count])}


def count_limits(case: Case, gold: Gold, direct: DirectLeaks) -> Counts:
    """What may make a document look better protected than it is."""
    credible = [each.traits for each in readings.credible(case.readings)]
    if gold.is_strict and all(each.saved for each in credible):
        said = any(gold.guesses_of(person) for each in case.readings for person in each.output)
        return {"saved_documents": 1, "saved_empty": int(not said)}
    keyless = [each for each in case.readings if not each.traits.follows_rewording]
    added = [each for each in case.readings if each.traits.follows_rewording]
    if not keyless:
        return {}
    counts = readings.count_unreadable(direct.exposure)
    counts["recoded_labels"] = gold.size * counts["outputs_recoded"]
    if not added:
        return counts
    chosen = (tag for tag, attribute in gold.attributes.items() if not attribute.sensitive)
    needs_added = (
        counts["outputs_recoded"]
        or readings.WITHOUT_MODEL in counts
        or not all(any(each.traits.reads(tag) for each in keyless) for tag in chosen)
        or (gold.is_strict and readings.unchecked_language(case, keyless))
    )
    if any(each.follows_rewording for each in credible):
        counts = {"outputs": 1}
    for each in added:
        found = gold.total_by_rules(each.original or ())
        counts[sliced("added_labels", "adversary", each.adversary)] = gold.size
        counts[sliced("added_score", "adversary", each.adversary)] = found
    return counts | {"documents_relying": int(bool(needs_added))}


def weak_adversary(message: str) -> Caveat:
    return Caveat("weak_adversary", message, ALL_METRICS)


def why_weak(found: float, totals: Mapping[str, float], least: float) -> str | None:
    """`found` is the share of labels that the adversary recovers from the originals, by rules."""
    if labels := totals.get("chance_labels"):
        by_chance = totals["chance_score"] / labels
        if round(found - by_chance, 9) < LEAST_ADVANTAGE:
            return f"against {by_chance:.2f} by chance, and must lead by {LEAST_ADVANTAGE}"
    return f"and must recover {least}" if round(found, 9) < least else None


def of_strength(totals: Mapping[str, float], *, is_strict: bool) -> Iterator[Caveat]:
    if not totals.get("original_rules_labels"):
        message = (
            "These inferences were saved, so their adversary was not tried on the original texts. "
            "A weak adversary makes any text look protected: give a folder with original.jsonl to "
            "test it."
        )
        yield Caveat("adversary_strength_unknown", message, ALL_METRICS if is_strict else ())
        return
    yield from of_chance(totals)
    found = totals["original_rules_score"] / totals["original_rules_labels"]
    if why := why_weak(found, totals, LEAST_RECOVERED if is_strict else 0):
        yield weak_adversary(
            f"The adversary is too weak to judge by: it recovers {found:.2f} of the labels from "
            f"the original texts, {why}. {_NO_SIGN} Use a stronger --adversary."
        )
    if 0 < totals.get("original_score", 0) < totals.get("score", 0):
        yield Caveat(
            "negative_gain",
            "The adversary inferred more from the output than from the original, so the protection "
            "gain is negative. It is shown as 0.",
        )


def of_chance(totals: Mapping[str, float]) -> Iterator[Caveat]:
    if not totals.get("chance_labels"):
        message = (
            "With no second document to compare with, the adversary cannot be told from one that "
            "guesses without reading. Gates on the inference metrics fail; run on more documents."
        )
        yield Caveat("no_chance_control", message, ALL_METRICS)


def of_limits(totals: Mapping[str, float]) -> Iterator[Caveat]:
    """An adversary beside a keyless one lifts a void only if it is strong enough by itself."""

    def share(kind: str, name: str) -> float:
        labels = totals.get(sliced(f"{kind}_labels", "adversary", name))
        return totals.get(sliced(f"{kind}_score", "adversary", name), 0) / labels if labels else 0

    def is_strong(name: str) -> bool:
        found = share("added", name)
        return found >= LEAST_RECOVERED and found - share("chance", name) >= LEAST_ADVANTAGE

    yield from readings.unreadable_caveats(totals, ALL_METRICS)
    added = by_slice(totals, "added_labels", "adversary")
    if (relying := totals.get("documents_relying")) and not any(map(is_strong, added)):
        yield weak_adversary(
            f"{relying:,.0f} documents have a language, an attribute or an output that only "
            f"{' or '.join(added)} may read, which is too weak by itself: it must recover "
            f"{LEAST_RECOVERED} of the labels from the originals, and lead chance by "
            f"{LEAST_ADVANTAGE}. {_NO_SIGN}"
        )


def of_silence(totals: Mapping[str, float], declared: Iterable[str] = ()) -> Iterator[Caveat]:
    """`declared` are tags that are known to be unread whatever the labels."""
    unread = sorted({*by_slice(totals, "unread_labels", "tag"), *declared})
    guessed = by_slice(totals, "unusual_guesses", "tag")
    silent = sorted(by_slice(totals, "unusual_labels", "tag").keys() - guessed)
    said = [f"cannot read {', '.join(unread)}, which the figures leave out"] * bool(unread)
    said += [f"never guessed {', '.join(silent)}, and may not read it"] * bool(silent)
    if said:
        message = (
            f"The adversary {', and '.join(said)}. Its silence is not protection, so gates on the "
            "inference metrics fail. Add an --adversary that reads it, or leave it out of "
            "--attributes."
        )
        yield Caveat("unread_attributes", message, ALL_METRICS)
    empty, saved = totals.get("saved_empty", 0), totals.get("saved_documents", 0)
    if 2 * empty > saved:
        yield weak_adversary(
            f"The saved inferences are empty for {empty:,.0f} of {saved:,.0f} labelled documents, "
            f"as those of a broken or weak adversary would be. {_NO_SIGN} Check how they were "
            "made, or use a live --adversary."
        )
