"""A text that no adversary can read is unchecked, not protected."""

from collections.abc import Sequence

from adversaries.text import language
from spia_eval.evaluators.base import Case, Readings


def credible(readings: Sequence[Readings]) -> Sequence[Readings]:
    """Those whose traits count for this document. Beside others, one that claims to read anything
    must at least have found something in the original."""
    return [
        each
        for each in readings
        if each.traits.languages is not None
        or any(person.attributes for person in each.original or each.output)
    ] or readings


def unchecked_language(case: Case, readings: Sequence[Readings] = ()) -> str | None:
    """Why the case is unchecked, such as "in German". By default, for its credible readings."""
    declared = [each.traits.languages for each in readings or credible(case.readings)]
    if None in declared:
        return None
    read = sorted({code for codes in declared for code in codes or ()})
    return language.unread_language(case.document.text, case.output.text, read)
