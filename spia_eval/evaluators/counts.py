"""Keeping counts by slice, and declaring the metrics that are shares of them."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from spia_eval.evaluators.base import Counts, Metric, Ratio, sliced

# What a dismissed fact still weighs, so that a metric over nothing else is 1 and not void.
TRACE = 1e-9


def add(counts: Counts, name: str, amount: float = 1, **slices: object) -> None:
    """To a count, and to each of its slices that has a value."""
    for each in (name, *(sliced(name, *where) for where in slices.items() if where[1])):
        counts[each] = counts.get(each, 0) + amount


def deduct(counts: Counts, name: str, amount: float, **slices: str) -> None:
    for each in (name, *(sliced(name, *where) for where in slices.items())):
        if each in counts:
            counts[each] = max(0, counts[each] - amount)


def by_slice(totals: Mapping[str, float], name: str, dimension: str) -> Counts:
    prefix = sliced(name, dimension, "")
    return {each.removeprefix(prefix): n for each, n in totals.items() if each.startswith(prefix)}


def ratio_metric(name: str, meaning: str, formula: Ratio, why_null: str, **traits: Any) -> Metric:
    """Its `label` is its name in words, unless one is given."""
    label = traits.pop("label", name.replace("_", " ").capitalize())
    return Metric(name, label, meaning, formula, formula.whole, why_null, **traits)


original_control = partial(ratio_metric, control=True, gloss="on untouched text")
chance_control = partial(ratio_metric, control=True, gloss="on the wrong text")
