"""What sections are made of. Each format can show these two, and escapes them itself."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from spia_eval.evaluators.base import Metric
from spia_eval.report.topics import Part


@dataclass(frozen=True)
class Remarks:
    """A list under its title, or without one, paragraphs."""

    title: str
    lines: list[str]
    tone: Literal["plain", "caution", "alarm"] = "plain"
    # On the page: a line -> the words and address of each link to the documents that it is about.
    links: Mapping[str, list[tuple[str, str]]] = field(default_factory=dict)


@dataclass(frozen=True)
class Figure:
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
        return [f"({', '.join(each)})" for each in [self.interval] if each] + [self.note] * bool(
            self.note
        )


@dataclass(frozen=True)
class FigureRow:
    dataset: str
    method: str
    figures: tuple[Figure | None, ...]
    role: Literal["method", "reference", "published"] = "method"


@dataclass(frozen=True)
class FigureTable:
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
