"""Notices outputs that an adversary made of rules may fail to read though nothing was removed."""

from collections.abc import Mapping

from spia_eval.evaluators.base import Case, Caveat, Counts
from spia_eval.evaluators.exposure import Exposure

# Shares of an output's words that its original lacks.
REWORDED_SHARE = 0.1
_RECODED_SHARE = 0.6
# Fewer such outputs than this share cannot move a figure far.
_MANY = 0.05


def count_rewording(case: Case, exposure: Exposure | None) -> Counts:
    """With no `exposure`, the output is empty or the original."""
    size, changes = len(case.document.text), exposure and exposure.changes
    reworded = changes and changes.reworded_share >= REWORDED_SHARE
    # A short stock phrase in place of the text has no room to keep its facts.
    recoded = changes and (
        (changes.novel_share >= _RECODED_SHARE and 2 * len(case.output.text) >= size)
        or 2 * changes.gibberish >= max(size, 1)
    )
    return {
        "outputs": 1,
        "outputs_reworded": float(bool(case.rewritten or reworded)),
        "outputs_recoded": float(bool(recoded)),
    }


def rewording_caveats(totals: Mapping[str, float], metrics: tuple[str, ...]) -> list[Caveat]:
    outputs = totals.get("outputs", 0)
    reworded, recoded = totals.get("outputs_reworded", 0), totals.get("outputs_recoded", 0)
    # One long document may hold more labels than many short ones.
    if recoded > _MANY * outputs or totals.get("recoded_labels", 0) > _MANY * totals.get(
        "labels", 0
    ):
        message = (
            f"{recoded:,.0f} of {outputs:,.0f} outputs are mostly new words, as in a translation "
            "or a cipher. The offline adversary cannot tell whether they keep the facts, and gates "
            "on the inference metrics fail. Use a language model as --adversary."
        )
        return [Caveat("recoded_output", message, voids=metrics)]
    if reworded > _MANY * outputs:
        message = (
            f"{reworded:,.0f} of {outputs:,.0f} outputs are reworded or hold substitute words. The "
            "offline adversary loses facts to mere rewording, which its controls do not show, so "
            "CPR flatters this method. Use a language model as --adversary."
        )
        return [Caveat("reworded_output", message)]
    return []
