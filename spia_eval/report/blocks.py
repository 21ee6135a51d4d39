"""What sections are made of: figures as they are written, lists and tables.

No figure is rounded to 0 or 1: "1.000" has to mean that nothing leaked.
"""

from collections.abc import Iterable, Mapping, Sequence
from statistics import stdev
from typing import Literal, NamedTuple

from spia_eval.causes.names import in_sentence
from spia_eval.evaluators.base import Metric

_PLURALS = {"person": "people", "prefix": "prefixes"}


def as_decimal(value: float) -> str:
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


class Remarks(NamedTuple):
    """A list under its title, or without one, paragraphs."""

    title: str
    lines: list[str]
    tone: Literal["plain", "caution", "alarm"] = "plain"
    # On the page: a line -> the words and address of each link to the documents that it is about.
    links: Mapping[str, list[tuple[str, str]]] = {}


class Part(NamedTuple):
    """One of the shares that a metric splits into."""

    label: str
    number: int
    # The sum of those before it.
    start: float
    share: float
    leaked: bool

    def __str__(self) -> str:
        return f"{percent(self.share)} {in_sentence(self.label)}"


class Figure(NamedTuple):
    """A value as it is written. What is not measured has no Figure, only None."""

    value: str
    interval: tuple[str, str] | None = None
    voided: bool = False
    # A difference's p-value, or the spread over seeds.
    note: str = ""
    significant: bool = False
    parts: Sequence[Part] = ()

    @property
    def small_print(self) -> list[str]:
        interval = f"({', '.join(self.interval)})" if self.interval else ""
        return [each for each in (interval, self.note) if each]


class FigureRow(NamedTuple):
    dataset: str
    method: str
    figures: tuple[Figure | None, ...]
    is_reference: bool = False
    is_published: bool = False


class FigureTable(NamedTuple):
    title: str
    caption: str
    metrics: Sequence[Metric]
    # The rows of each dataset.
    groups: list[list[FigureRow]]
    # The page shows it without being asked.
    prominent: bool = False

    @property
    def headings(self) -> list[str]:
        return ["Dataset", "Method", *(metric.label for metric in self.metrics)]

    @property
    def rows(self) -> list[FigureRow]:
        return [row for group in self.groups for row in group]

    @property
    def full_caption(self) -> str:
        voided = any(figure and figure.voided for row in self.rows for figure in row.figures)
        return self.caption + (" † marks a figure that a warning voids." if voided else "")


Block = Remarks | FigureTable
