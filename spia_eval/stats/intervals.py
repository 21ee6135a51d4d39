"""From bootstrap draws to a 95% interval that holds up near 0 and 1 and on few documents.

`documents` is the effective number throughout: how many of equal size would weigh the same.
"""

import math

import numpy as np

from spia_eval.evaluators.base import Values

ALPHA = 0.05
# Figures this close differ only by floating-point error.
TOLERANCE = 1e-12
_Z = 1.959963984540054

Interval = tuple[float, float]


def rate_interval(value: float, draws: Values, documents: float) -> Interval:
    """The percentile interval, widened wherever it is known to be too narrow."""
    draws = _usable(draws, value)
    # No result is surer than a perfect one on as many documents would be.
    unseen = _unseen_share(documents)
    ends = [value, *_percentiles(draws), min(value, 1 - unseen), max(value, unseen)]
    if _all_agree(draws):
        ends += [value * (1 - unseen), value * (1 - unseen) + unseen]
    elif 0 < value < 1:
        ends += _wilson(value, float(draws.var()), documents)
    return _span(ends, value, floor=0)


def difference_interval(value: float, draws: Values, documents: float, p_value: float) -> Interval:
    """The same for one rate minus another. It holds 0 unless the test says otherwise."""
    draws = _usable(draws, value)
    ends = [value, *_percentiles(draws)]
    if _all_agree(draws):
        unseen = _unseen_share(documents)
        ends += [value * (1 - unseen) - unseen, value * (1 - unseen) + unseen]
    else:
        margin = _critical_value(documents) * float(draws.std())
        ends += [value - margin, value + margin]
    if p_value >= ALPHA:
        ends.append(0)
    return _span(ends, value, floor=-1)


def _usable(draws: Values, value: float) -> Values:
    """Drops the resamples that had no denominator."""
    finite = draws[np.isfinite(draws)]
    return finite if len(finite) else np.array([value])


def _all_agree(draws: Values) -> bool:
    return bool(np.ptp(draws) < TOLERANCE)


def _percentiles(draws: Values) -> list[float]:
    ordered = np.sort(draws)
    tail = int(len(ordered) * ALPHA / 2)
    return [float(ordered[tail]), float(ordered[-1 - tail])]


def _unseen_share(documents: float) -> float:
    """The exact (Clopper-Pearson) bound on the share of documents unlike any in the sample."""
    return 1 - math.pow(ALPHA / 2, 1 / documents) if documents else 1


def _wilson(rate: float, variance: float, documents: float) -> list[float]:
    """Wilson's interval, on as many independent trials as would give the bootstrap's variance.

    It leans away from the nearer end of the scale, where the percentile interval falls short.
    Half a trial on each side corrects for continuity.
    """
    trial = variance / (rate * (1 - rate))
    pull = _critical_value(documents) ** 2 * trial

    def end(side: int) -> float:
        start = min(max(rate + side * trial / 2, 0), 1)
        margin = math.sqrt(pull * start * (1 - start) + pull**2 / 4)
        return (start + pull / 2 + side * margin) / (1 + pull)

    return [end(-1), end(1)]


def _critical_value(documents: float) -> float:
    """Student's t by Fisher's expansion, scaled up for the bootstrap's low variance."""
    freedom = max(documents - 1, 1)
    terms = (
        _Z,
        (_Z**3 + _Z) / 4,
        (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96,
        (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384,
        (79 * _Z**9 + 776 * _Z**7 + 1482 * _Z**5 - 1920 * _Z**3 - 945 * _Z) / 92160,
    )
    student = sum(term / freedom**power for power, term in enumerate(terms))
    return student * math.sqrt(1 + 1 / freedom)


def _span(ends: list[float], value: float, floor: float) -> Interval:
    # Rounding hides the last bits, in which linear algebra libraries differ.
    low, high = round(max(min(ends), floor), 10), round(min(max(ends), 1), 10)
    return float(min(low, value)), float(max(high, value))
