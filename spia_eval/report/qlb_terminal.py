"""QuasiLeak-Bench results on a terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.text import Text

from qlb.account import Account, Quotation
from spia_eval.evaluators.base import Metric
from spia_eval.report.numbers import counted, p_value
from spia_eval.report.remarks import Remarks, model_usage
from spia_eval.report.terminal import Screen
from spia_eval.runs.detection.results import (
    CHANGE,
    HEADLINE,
    DetectionFigures,
    DetectorRun,
    Figures,
    ShiftFigures,
)
from spia_eval.store.schema import Estimate

_FAILURES_SHOWN = 5
_SCALE = "Figures run from 0 to 100, with 95% intervals over messages."
_SLICE_TITLES = {"groups": "gold groups"}
_SIZES = ("pair", "trio", "quad", "NEAR", "MEDIUM", "FAR")


def print_figures(figures: DetectionFigures | ShiftFigures, console: Console) -> None:
    screen = Screen(console)
    if isinstance(figures, DetectionFigures):
        _print_scored(figures, screen)
    else:
        _print_shifted(figures, screen)
    screen.remarks(Remarks("Signature", [figures.signature]), wrap=False)
    if figures.warnings:
        screen.remarks(Remarks("Warnings", [w.message for w in figures.warnings], "caution"))


def print_detector_run(run: DetectorRun, console: Console) -> None:
    print_figures(run.figures, console)
    reasons = Counter(run.failures.values()).most_common(_FAILURES_SHOWN)
    failures = [f"{counted(number, 'message')}: {reason}" for reason, number in reasons]
    for section in (model_usage(run.usage), Remarks("Failures", failures, "alarm")):
        if section.lines:
            Screen(console).remarks(section)


def print_accounts(accounts: Sequence[Account], console: Console) -> None:
    screen = Screen(console)
    for account in accounts:
        counts = account["counts"]
        screen.paragraph(account["sample_id"], style="bold")
        screen.paragraph(
            f"Policy credit {counts['c_P']:.2f} of {counted(counts['n_hide'], 'HIDE group')}; "
            f"N_pred {counts['n_pred']}, N_K {counts['n_keep']}."
        )
        screen.remarks(Remarks("Gold groups", list(_groups(account)) or ["None."]))
        screen.remarks(Remarks("Predictions", list(_predictions(account)) or ["None."]))
        console.print()


def _print_scored(scored: DetectionFigures, screen: Screen) -> None:
    counts, estimates = scored.counts, scored.estimates
    headline = _cell(estimates[HEADLINE], width=1)
    screen.paragraph(f"{HEADLINE} on {scored.dataset}: {headline}", style="bold")
    screen.paragraph(
        f"{counted(counts['N_docs'], 'message')}, {counts['N_no_hide']:,} with nothing to hide; "
        f"{counted(counts['N_pred'], 'predicted group')}. {_SCALE}"
    )
    stages = [
        [f"{name} ({name[0]})", *(_cell(estimates[f"{name[0]}-{s}"]) for s in ("GP", "GR", "GF1"))]
        for name in ("Policy", "Binding", "Evidence")
    ]
    _table(screen, ["Stage", "Precision (GP)", "Recall (GR)", "F1 (GF1)"], stages)
    others = [metric for metric in scored.metrics if "-" not in metric.name]
    _table(screen, ["Figure", "Meaning", "Value"], [_row(metric, scored) for metric in others])
    slices = [
        [_SLICE_TITLES.get(dimension, dimension), name, f"{each.count:6,.0f}", _cell(each)]
        for dimension, named in scored.slices.items()
        for name, each in sorted(named.items(), key=lambda item: _slice_order(item[0]))
    ]
    if slices:
        _table(screen, ["Slice", "", "Groups", "Recall (P-GR)"], slices)


def _print_shifted(shifted: ShiftFigures, screen: Screen) -> None:
    before, after = shifted.original, shifted.reassigned
    change = _cell(shifted.estimates[CHANGE], width=1, sign="+")
    chance = "" if shifted.p_value is None else f", {p_value(shifted.p_value)}"
    title = f"Policy shift on {shifted.dataset}: {HEADLINE} changes by {change}{chance}"
    screen.paragraph(title, style="bold")
    screen.paragraph(f"{counted(before.counts['N_docs'], 'message')}. {_SCALE}")
    rows = [
        [metric.name, *(_cell(arm.estimates[metric.name]) for arm in (before, after))]
        for metric in before.metrics
    ]
    rows += [[name, f"{n:5,}", f"{after.counts[name]:5,}"] for name, n in before.counts.items()]
    _table(screen, ["Figure", "Original policy", "Reassigned policy"], rows)
    lines = [
        f"{metric.name}: {_value(metric, shifted).strip()}, over "
        f"{counted(shifted.counts[metric.over], 'group')}. {metric.meaning}."
        for metric in shifted.metrics
    ]
    screen.remarks(Remarks("Following the policy", lines))


def _row(metric: Metric, figures: Figures) -> list[str]:
    return [metric.name, metric.meaning, _value(metric, figures)]


def _value(metric: Metric, figures: Figures) -> str:
    estimate = figures.estimates[metric.name]
    return f"n/a ({metric.why_null})" if estimate.value is None else _cell(estimate)


def _cell(estimate: Estimate, width: int = len("100.0"), sign: str = "") -> str:
    if estimate.value is None or estimate.low is None or estimate.high is None:
        return "n/a"
    value, low, high = (_points(end, sign) for end in (estimate.value, estimate.low, estimate.high))
    return f"{value:>{width}} [{low}, {high}]"


def _points(share: float, sign: str) -> str:
    # Only a perfect score is written as 100.
    return f"{min(100 * share, 99.9 if share < 1 else 100):{sign}z.1f}"


def _slice_order(name: str) -> tuple[int, str]:
    return _SIZES.index(name) if name in _SIZES else len(name) * name.isdecimal(), name


def _table(screen: Screen, header: list[str], rows: list[list[str]]) -> None:
    cells = [[screen.printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    title, *lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
    screen.table(iter([Text(), Text(title, "bold"), *map(Text, lines)]))


def _groups(account: Account) -> Iterator[str]:
    for index, group in enumerate(account["groups"]):
        met = f"Met by prediction {group['prediction']}."
        if group["prediction"] is None:
            met = "Missed." if group["policy"] == "HIDE" else "Rightly left."
        cues = _quoted(group["cues"])
        yield f"{index}. {group['attribute']} ({group['policy']}): {cues}. {met}"


def _predictions(account: Account) -> Iterator[str]:
    for index, each in enumerate(account["predictions"]):
        factors = ", ".join(f"{name} {value:.2f}" for name, value in each["factors"].items())
        met = "" if each["group"] is None else f" for group {each['group']} ({factors})"
        yield " ".join(
            [
                f"{index}. {each['attribute'] or 'no attribute'}: {_quoted(each['spans'])}.",
                f"Credit {each['credit']:.2f}{met}.",
                *each["reasons"],
            ]
        )


def _quoted(spans: Sequence[Quotation | None]) -> str:
    return ", ".join(f'"{s["text"]}"' if s else "(not in the message)" for s in spans) or "no spans"
