"""What each chart shows, as plain values. Nothing here needs matplotlib."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from spia_eval.causes.names import IDENTIFIER_NAMES, attribute_name, identifier_name
from spia_eval.evaluators.base import Metric
from spia_eval.evaluators.registry import METRICS
from spia_eval.report.escaping import shortened
from spia_eval.report.results import ResultGroup, documents_link, groups_of, plain_title
from spia_eval.report.tables import CAUTION, method_name, published_on
from spia_eval.stats.comparability import is_reference, voided
from spia_eval.stats.verdicts import PRIVACY_AXES, UTILITY_AXES
from spia_eval.store.catalog import measured_metrics
from spia_eval.store.schema import Estimate, Result, RunSummary

# Value, low, high.
Position = tuple[float, float, float]

# The page's filters, each with the dimensions of a chart's rows that lead to it.
_DIMENSIONS = {"attribute": ("tag", "attribute"), "identifier": ("kind", "entity_type")}
# What a row's size is counted in, so that it is not taken for a number of leaks.
_UNITS = {"tokens": "words", "labels": "facts"}
_ROLES = {"target": "Main person", "others": "Everyone else"}
_MOST_ROWS = 24


class ChartPoint(NamedTuple):
    x: Position
    y: Position
    voided: bool
    # Where its series has several.
    name: str = ""


class Series(NamedTuple):
    name: str
    # A method has the same style in every chart.
    style: int
    points: list[ChartPoint]
    reference: bool = False


class Chart(NamedTuple):
    title: str
    x_label: str
    series: list[Series]
    y_label: str = ""
    # With rows, y counts them from the top.
    rows: Sequence[str] = ()
    # On the page, the documents behind each row.
    links: Sequence[str] = ()
    # Named horizontal lines.
    levels: Sequence[tuple[str, float]] = ()
    frontier: Sequence[tuple[float, float]] = ()
    # The steps of each sweep in their order, with the style of its first.
    sweeps: Sequence[tuple[int, list[tuple[float, float]]]] = ()
    x_from: float = 0


class Charts:
    """Each method gives one chart for every dataset that has the figures for it."""

    def __init__(self, summary: RunSummary, *, linked: bool = False) -> None:
        self._summary, self._linked = summary, linked
        references_last = sorted(summary.results, key=is_reference)
        self._methods = list(dict.fromkeys(result.method for result in references_last))
        self.groups = groups_of(summary)

    def privacy_against_utility(self, group: ResultGroup) -> Chart | None:
        having = {metric.name for metric in measured_metrics(group.results)}
        privacy = next((name for name in PRIVACY_AXES if name in having), "")
        utility = next((name for name in UTILITY_AXES if name in having), "")
        if not (chart := self._against(group, utility, privacy)):
            return None
        unbeaten = set(map(self._methods.index, group.verdict.frontier))
        frontier = sorted(_joined(one for one in chart.series if one.style in unbeaten))
        lowest = min(point.x[1] for one in chart.series for point in one.points)
        x_from = max(0, min(int(lowest * 10 - 0.5) / 10, 0.6))
        return chart._replace(frontier=frontier, x_from=x_from)

    def recall_against_cpr(self, group: ResultGroup) -> Chart | None:
        return self._against(group, "token_recall", "cpr")

    def illustrations(self) -> list[tuple[str, str, list[Chart]]]:
        """Each one's title and caption, with a chart for every dataset that has its figures."""
        found = []
        for title, (chart_of, caption) in _ILLUSTRATIONS.items():
            if charts := [chart for group in self.groups if (chart := chart_of(self, group))]:
                cited = any(point.name for c in charts for s in c.series for point in s.points)
                found.append((title, caption + f" {CAUTION}" * cited, charts))
        return found

    def by_filter(self, group: ResultGroup, name: str) -> Chart | None:
        """Of the metrics that are given by it, the first to decide, or else the fullest."""
        charts = [
            (metric.privacy_axis or 9, -len(chart.rows), number, chart)
            for number, metric in enumerate(METRICS.values())
            for dimension in metric.slices
            if metric.watched and dimension in _DIMENSIONS[name]
            if (chart := self.slices(group, metric.name, dimension, name))
        ]
        return min(charts)[-1] if charts else None

    def _series(self, result: Result, points: list[ChartPoint]) -> Series:
        style = self._methods.index(result.method)
        return Series(shortened(method_name(result)), style, points, is_reference(result))

    def _against(self, group: ResultGroup, across: str, up: str) -> Chart | None:
        series, sweeps = [], defaultdict[str, list[Series]](list)
        for r in group.results:
            if (x := _position(r.metrics.get(across))) and (y := _position(r.metrics.get(up))):
                is_voided = bool(voided(r, across) or voided(r, up))
                series.append(self._series(r, [ChartPoint(x, y, is_voided)]))
                sweeps[r.settings.get("method_sweep", "")].append(series[-1])
        if not series:
            return None
        return Chart(
            shortened(group.title),
            plain_title(METRICS[across]),
            series + self._published(group, across, up),
            plain_title(METRICS[up]),
            levels=_levels(group, METRICS[up]),
            sweeps=[(steps[0].style, _joined(steps)) for name, steps in sweeps.items() if name],
        )

    def _published(self, group: ResultGroup, across: str, up: str) -> list[Series]:
        points = defaultdict[str, list[ChartPoint]](list)
        for row in published_on(group.results[0].dataset, self._summary):
            if {across, up} <= row.figures.keys():
                x, y = row.figures[across], row.figures[up]
                points[row.method].append(ChartPoint((x, x, x), (y, y, y), False, row.name))
        return [
            Series(f"{method} (published, another adversary)", style, points[method], True)
            for style, method in enumerate(points, len(self._methods))
        ]

    def slices(self, group: ResultGroup, metric: str, dimension: str, by: str = "") -> Chart | None:
        """`by` is the page's filter that its rows lead to."""
        sliced = [(r, slices) for r in group.results if (slices := r.slices(metric, dimension))]
        sizes: dict[str, float] = {}
        protection: dict[str, float] = {}
        for _, slices in sliced:
            for name, one in slices.items():
                sizes[name] = max(one.count, sizes.get(name, 0))
                protection[name] = (one.value or 0) + protection.get(name, 0)
        if not sizes:
            return None
        largest = sorted(sizes, key=lambda name: (-sizes[name], name))[:_MOST_ROWS]
        rows = sorted(largest, key=lambda name: (name != "target", protection[name]))
        series = []
        for number, (result, slices) in enumerate(sliced):
            shift = ((number + 0.5) / len(sliced) - 0.5) * 0.8
            points = [
                ChartPoint(position, (row + shift,) * 3, bool(voided(result, metric)))
                for row, name in enumerate(rows)
                if (position := _position(slices.get(name)))
            ]
            series.append(self._series(result, points))
        unit = _UNITS.get(METRICS[metric].over, "found")
        names = [f"{shortened(_slice_name(name))} ({sizes[name]:,.0f} {unit})" for name in rows]
        part = f" (the {len(rows)} commonest)" if len(rows) < len(sizes) else ""
        link = partial(documents_link, None, dataset=group.results[0].dataset)
        values = map(identifier_name, rows) if by == "identifier" else rows
        links = [link(**{by: value}) for value in values] if by and self._linked else []
        title = shortened(group.title) + part
        return Chart(title, plain_title(METRICS[metric]), series, rows=names, links=links)


_ILLUSTRATIONS: dict[str, tuple[Callable[[Charts, ResultGroup], Chart | None], str]] = {
    "Privacy against utility": (
        Charts.privacy_against_utility,
        "Up is more private, and right keeps more of the text. Bars are 95% intervals. A grey "
        "line joins the usable methods that no other beats on both, and a dashed one the steps "
        "of a sweep. Reference lines are grey. The further apart chance and untouched text lie, "
        "the stronger the adversary.",
    ),
    "Masking against protection": (
        Charts.recall_against_cpr,
        "Right means that more of the marked words were masked; up, that less can be inferred. "
        "A method low on the right hides the words and still gives the people away.",
    ),
    "Protection by attribute": (
        lambda charts, group: charts.by_filter(group, "attribute"),
        "Left means more exposed. What an adversary cannot read even in the original lies on the "
        "right too. In brackets: what the originals hold.",
    ),
    "Masking by kind of identifier": (
        lambda charts, group: charts.by_filter(group, "identifier"),
        "Left means that more of that kind is readable. In brackets: what the originals hold.",
    ),
    "The main person against the others": (
        lambda charts, group: charts.slices(group, "cpr", "role"),
        "A text is usually about its author or applicant, but it names other people too.",
    ),
}


def _position(estimate: Estimate | None) -> Position | None:
    if estimate is None or estimate.value is None:
        return None
    value, low, high = estimate.value, estimate.low, estimate.high
    return value, value if low is None else low, value if high is None else high


def _joined(series: Iterable[Series]) -> list[tuple[float, float]]:
    return [(point.x[0], point.y[0]) for one in series for point in one.points]


def _levels(group: ResultGroup, metric: Metric) -> list[tuple[str, float]]:
    """The controls do not depend on the method, unless some of its documents failed."""
    fullest = min(group.results, key=lambda result: result.failed)
    controls = {"untouched text": metric.on_original, "chance": metric.by_chance}
    return [(name, v) for name, m in controls.items() if (v := fullest.value(m)) is not None]


def _slice_name(name: str) -> str:
    plain = identifier_name if name in IDENTIFIER_NAMES else attribute_name
    return _ROLES.get(name) or plain(name)
