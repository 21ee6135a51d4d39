"""From scored messages to the benchmark's figures.

A message gives counts, and each figure is a function of their sums. The sums may be arrays, one
element for each bootstrap draw, so the same formulas give the intervals.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial

import numpy as np
from numpy.typing import NDArray

from qlb.messages import Group
from qlb.scoring import DEFAULTS, MessageScore, Parameters

Values = NDArray[np.float64]
Totals = Callable[[str], Values]
Formula = Callable[[Totals], Values]

SLICES = ("size", "attribute", "distance", "context", "groups")
COUNTS = {"N_pred": "n_pred", "N_docs": "n_docs", "N_no_hide": "n_no_hide"}
# Figures that are one count over another, and have no value without the second.
SHARES = {
    "E_C": ("E_C", "aligned"),
    "E_L": ("E_L", "aligned"),
    "B_G": ("B_G", "aligned"),
    "B_A": ("B_A", "aligned"),
    "E_R": ("hide_cues_found", "hide_cues"),
    "DSR": ("distractors_hit", "distractors"),
    "FAR": ("false_alarms", "n_no_hide"),
}
_SIZES = {2: "pair", 3: "trio", 4: "quad"}
# Policy shift: does a detector follow the policy when it changes?
SHIFT_SHARES = {"Suppress": ("suppressed", "N_suppress"), "Surface": ("surfaced", "N_surface")}
SHIFT_COUNTS = ("N_suppress", "N_surface")


def count_message(score: MessageScore) -> dict[str, float]:
    """What one message adds to the pooled figures."""
    hide = score.message.policy.hide
    n_hide = sum([group.attribute in hide for group in score.message.groups])
    n_pred = len(score.predictions) - len(score.exempt)
    evidence = binding = policy = coverage = locality = purity = naming = 0.0
    for credit in score.credits.values():
        evidence += credit.evidence
        binding += credit.binding
        policy += credit.policy
    for pair in score.pairs:
        coverage += pair.coverage
        locality += pair.locality
        purity += pair.purity
        naming += pair.naming
    return {
        "c_E": evidence,
        "c_B": binding,
        "c_P": policy,
        "n_pred": n_pred,
        "n_keep": len(score.against_keep),
        "n_hide": n_hide,
        "aligned": len(score.pairs),
        "E_C": coverage,
        "E_L": locality,
        "B_G": purity,
        "B_A": naming,
        "hide_cues": score.hide_cues,
        "hide_cues_found": score.hide_cues_found,
        "distractors": len(score.message.distractors),
        "distractors_hit": score.distractors_hit,
        "n_docs": 1,
        "n_no_hide": int(not n_hide),
        "false_alarms": int(not n_hide and n_pred > 0),
    }


def sliced_credits(score: MessageScore) -> Iterator[tuple[tuple[str | None, ...], float]]:
    """For each HIDE group: its slice in each of SLICES (None if unknown), and its policy credit."""
    message = score.message
    crowd = str(len(message.groups))
    for g, group in enumerate(message.groups):
        if group.attribute in message.policy.hide:
            slices = size_name(group), group.attribute, group.distance, message.context, crowd
            yield slices, score.credits[g].policy if g in score.credits else 0.0


def size_name(group: Group) -> str:
    return _SIZES.get(len(group.cues)) or str(len(group.cues))


def share(part: str, whole: str, total: Totals) -> Values:
    """NaN where there is no denominator."""
    return _divide(total(part), total(whole), np.nan)


def formulas(parameters: Parameters = DEFAULTS) -> dict[str, Formula]:
    """Each figure, from 0 to 1, by its published name."""
    stages: dict[str, Formula] = {
        f"{stage}-{side}": partial(_stage_figure, f"c_{stage}", side, penalty)
        for stage, penalty in (("P", parameters.lambda_k), ("B", 0.0), ("E", 0.0))
        for side in ("GP", "GR", "GF1")
    }
    return stages | {name: partial(share, *counts) for name, counts in SHARES.items()}


def summarize(
    scores: Iterable[MessageScore], parameters: Parameters = DEFAULTS
) -> dict[str, float | None]:
    """The benchmark's figures over a corpus, from 0 to 100, and its three counts."""
    return _pooled(map(count_message, scores), formulas(parameters), COUNTS)


def recall_by_slice(scores: Iterable[MessageScore]) -> dict[str, dict[str, float]]:
    """P-GR, from 0 to 100, by dimension and slice."""
    earned: dict[str, dict[str, list[float]]] = {dimension: {} for dimension in SLICES}
    for score in scores:
        for slices, credit in sliced_credits(score):
            for dimension, name in zip(SLICES, slices, strict=True):
                if name is not None:
                    earned[dimension].setdefault(name, []).append(credit)
    return {
        dimension: {name: 100 * sum(credits) / len(credits) for name, credits in slices.items()}
        for dimension, slices in earned.items()
    }


def _pooled(
    counts: Iterable[Mapping[str, float]], figures: Mapping[str, Formula], shown: Mapping[str, str]
) -> dict[str, float | None]:
    """The figures of the summed counts, from 0 to 100, and the sums that are `shown`."""
    totals: Counter[str] = Counter()
    for added in counts:
        totals.update(added)
    result: dict[str, float | None] = {}
    for name, formula in figures.items():
        value = formula(lambda count: np.asarray(totals[count], dtype=np.float64))
        result[name] = None if np.isnan(value) else 100 * float(value)
    return result | {name: int(totals[count]) for name, count in shown.items()}


def _divide(part: Values, whole: Values, otherwise: Values | float) -> Values:
    return np.where(whole > 0, part / np.where(whole > 0, whole, 1), otherwise)


def _stage_figure(credit: str, side: str, penalty: float, total: Totals) -> Values:
    """With nothing to divide by, it is 1 if nothing was predicted and nothing was to be found."""
    charged, wanted = total("n_pred") + penalty * total("n_keep"), total("n_hide")
    # F1 is the harmonic mean of two shares with one numerator.
    whole = {"GP": charged, "GR": wanted, "GF1": (charged + wanted) / 2}[side]
    return _divide(total(credit), whole, 1.0 * (charged + wanted == 0))


def count_shift(original: MessageScore, reassigned: MessageScore) -> dict[str, float]:
    """One message's counts, from its scores under the two policies. Only alignment matters."""
    hidden_before, hidden_now = _hidden(original), _hidden(reassigned)
    aligned_now = {pair.group for pair in reassigned.pairs}
    to_suppress = (hidden_before - hidden_now) & {pair.group for pair in original.pairs}
    to_surface = hidden_now - hidden_before
    return {
        "N_suppress": len(to_suppress),
        "suppressed": len(to_suppress - aligned_now),
        "N_surface": len(to_surface),
        "surfaced": len(to_surface & aligned_now),
    }


def summarize_shift(
    scores: Iterable[tuple[MessageScore, MessageScore]],
) -> dict[str, float | None]:
    """Suppress and Surface, from 0 to 100, over (original, reassigned) scores of each message."""
    counts = (count_shift(*arms) for arms in scores)
    figures = {name: partial(share, *each) for name, each in SHIFT_SHARES.items()}
    return _pooled(counts, figures, {name: name for name in SHIFT_COUNTS})


def _hidden(score: MessageScore) -> set[int]:
    message = score.message
    return {g for g, group in enumerate(message.groups) if group.attribute in message.policy.hide}
