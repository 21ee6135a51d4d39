"""Counts of what may make a document look better protected than it is."""

from adversaries.attributes import Attributes
from spia_eval.evaluators.base import Case, Counts
from spia_eval.evaluators.inference.floor import DirectLeaks
from spia_eval.evaluators.inference.languages import credible, unchecked_language
from spia_eval.evaluators.inference.matching import Gold, counted_guesses
from spia_eval.evaluators.inference.strength import count_reliance
from spia_eval.evaluators.inference.unreadable import WITHOUT_MODEL, count_unreadable


def count_doubts(case: Case, gold: Gold, direct: DirectLeaks, attributes: Attributes) -> Counts:
    if direct.applies and all(each.traits.saved for each in credible(case.readings)):
        people = (person for each in case.readings for person in each.output)
        said = any(counted_guesses(each, "strict", attributes) for each in people)
        return {"saved_documents": 1, "saved_empty": int(not said)}
    keyless = [each for each in case.readings if not each.traits.follows_rewording]
    if not keyless:
        return {}
    counts = count_unreadable(case, direct.exposure)
    counts["recoded_labels"] = gold.size * counts["outputs_recoded"]
    if len(keyless) == len(case.readings):
        return counts
    chosen = {tag for tag, attribute in attributes.items() if not attribute.sensitive}
    needs_others = bool(
        counts["outputs_recoded"]
        or counts.get(WITHOUT_MODEL)
        or chosen - {tag for each in keyless for tag in each.traits.tags or chosen}
        or (direct.applies and unchecked_language(case, keyless))
    )
    if any(each.traits.follows_rewording for each in credible(case.readings)):
        counts = {"outputs": 1}
    return counts | count_reliance(case.readings, gold, needs_others=needs_others)
