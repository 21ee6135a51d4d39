"""Lays a chart out for `templates/chart.html`.

The page does without matplotlib, which would take a quarter of a quick run's time.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from rich.cells import cell_len

from spia_eval.report.chart_data import Chart

_WIDTH, _TOP, _BOTTOM, _RIGHT = 440, 26, 42, 12
_LETTER, _KEY_LINE = 6.3, 18
# In the order of the markers in `drawing.py`.
SHAPES = (
    "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "M-3.5-3.5h7v7h-7z",
    "M0-4.5l4.5 8h-9z",
    "M0-5l5 5l-5 5l-5-5z",
    "M0 4.5l4.5-8h-9z",
    "M-1.5-4.5h3v3h3v3h-3v3h-3v-3h-3v-3h3z",
    "M0-2l2.5-2.5l2 2l-2.5 2.5l2.5 2.5l-2 2l-2.5-2.5l-2.5 2.5l-2-2l2.5-2.5l-2.5-2.5l2-2z",
    "M-4.5 0l8-4.5v9z",
)


@dataclass(frozen=True)
class Key:
    name: str
    style: int | None
    reference: bool
    x: int
    y: int
    voided: bool = False


class Layout:
    """Turns a chart's values into places on the picture."""

    def __init__(self, chart: Chart) -> None:
        self._chart = chart
        self.width, self.top, self.right = _WIDTH, _TOP, _WIDTH - _RIGHT
        self.left = min(14 + _width_of(chart.rows), _WIDTH * 2 // 3) if chart.rows else 50
        for_a_row = 13 + 7 * (len(chart.series) if chart.legend else 1)
        self.bottom = _TOP + (for_a_row * len(chart.rows) or 240)
        self.keys = self._keys()
        self.height = max([self.bottom + _BOTTOM, *(key.y + 10 for key in self.keys)])

    def x(self, value: float) -> float:
        share = (value - self._chart.x_from) / (1 - self._chart.x_from)
        return round(self.left + (self.right - self.left) * (share + 0.03) / 1.06, 1)

    def y(self, value: float) -> float:
        rows = len(self._chart.rows)
        down = (value + 0.5) / rows if rows else (1.03 - value) / 1.06
        return round(self.top + (self.bottom - self.top) * down, 1)

    def line(self, points: Iterable[tuple[float, float]]) -> str:
        return " ".join(f"{self.x(x)},{self.y(y)}" for x, y in points)

    def _keys(self) -> list[Key]:
        series = self._chart.series
        named = [(one.name, one.style, one.reference) for one in series if self._chart.legend]
        has_voided = any(point.voided for one in series for point in one.points)
        keys, x, y = [], 10, self.bottom + _BOTTOM + 8
        for number, (name, style, reference) in enumerate(
            named + [("hollow: voided", None, False)] * has_voided
        ):
            width = 28 + _width_of([name])
            if x + width > _WIDTH:
                x, y = 10, y + _KEY_LINE
            keys.append(Key(name, style, reference, x, y, voided=number == len(named)))
            x += width
        return keys


def _width_of(names: Iterable[str]) -> int:
    return round(_LETTER * max(map(cell_len, names)))
