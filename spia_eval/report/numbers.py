"""How figures are written. None is rounded to 0 or 1: "1.000" has to mean that nothing leaked."""

from collections.abc import Iterable
from statistics import stdev

_PLURALS = {"person": "people", "prefix": "prefixes"}


def figure(value: float) -> str:
    if 0 < value < 1:
        value = min(max(value, 0.001), 0.999)
    return f"{value:z.3f}"


def signed(value: float) -> str:
    written = f"{value:+.3f}"
    return written if value else written[1:]


def percent(value: float) -> str:
    if 0 < value < 0.01:
        return "<1%"
    if 0.99 < value < 1:
        return ">99%"
    return f"{value:z.0%}"


def p_value(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.3f}"


def spread(values: Iterable[float | None]) -> float | None:
    """The standard deviation, if there are two values or more."""
    known = [value for value in values if value is not None]
    return stdev(known) if len(known) > 1 else None


def counted(number: float, noun: str) -> str:
    *qualifiers, last = noun.split(" ")
    written = last if number == 1 else _PLURALS.get(last, f"{last}s")
    return " ".join([f"{number:,.0f}", *qualifiers, written])
