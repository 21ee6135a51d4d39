"""QuasiLeak-Bench results on a terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence

from qlb import Parameters
from qlb.account import Account, Quotation
from spia_eval.report.blocks import Remarks, counted, p_value
from spia_eval.report.remarks import model_usage
from spia_eval.report.terminal import Screen
from spia_eval.runs.detection.detect import DetectorRun
from spia_eval.runs.detection.results import (
    CHANGE,
    HEADLINE,
    SHIFT_METRICS,
    UNREADABLE,
    Shift,
    detection_metrics,
)
from spia_eval.store.schema import Estimate, Result

_FAILURES_SHOWN = 5
_METRICS = {m.name: m for m in (*detection_metrics(Parameters()), UNREADABLE, *SHIFT_METRICS)}
_SIZES = ("pair", "trio", "quad", "NEAR", "MEDIUM", "FAR")


def print_figures(scored: Result | Shift) -> None:
    screen = Screen()
    if isinstance(scored, Shift):
        result = scored.change
        chance = "" if scored.p_value is None else f", {p_value(scored.p_value)}"
        change = _cell(result.metrics[CHANGE], sign="+")
        title = f"Policy shift on {result.dataset}: {HEADLINE} changes by {change}{chance}"
        arms = {"Original policy": scored.original, "Reassigned policy": scored.reassigned}
        tables = [_figures(arms), _figures({"Following the policy": result})]
    else:
        result = scored
        title = f"{HEADLINE} on {result.dataset}: {_cell(result.metrics[HEADLINE])}"
        tables = [_figures({"Value": result}), _slices(result)]
    screen.paragraph(title, style="bold")
    screen.paragraph(
        f"{counted(result.documents, 'message')}. Figures run from 0 to 100, with 95% intervals."
    )
    for header, *rows in (table for table in tables if table[1:]):
        screen.grid(header, rows)
    screen.remarks(Remarks("Signature", [result.signature]))
    screen.remarks(Remarks("Warnings", [each.message for each in result.warnings], "caution"))


def print_detector_run(run: DetectorRun) -> None:
    print_figures(run.scored)
    reasons = Counter(run.failures.values()).most_common(_FAILURES_SHOWN)
    failures = [f"{counted(number, 'message')}: {reason}" for reason, number in reasons]
    for section in (model_usage(run.usage), Remarks("Failures", failures, "alarm")):
        Screen().remarks(section)


def print_accounts(accounts: Sequence[Account]) -> None:
    screen = Screen()
    for account in accounts:
        counts = account["counts"]
        screen.paragraph(account["sample_id"], style="bold")
        screen.paragraph(
            f"Policy credit {counts['c_P']:.2f} of {counted(counts['n_hide'], 'HIDE group')}; "
            f"N_pred {counts['n_pred']}, N_K {counts['n_keep']}."
        )
        screen.remarks(Remarks("Gold groups", list(_groups(account)) or ["None."]))
        screen.remarks(Remarks("Predictions", list(_predictions(account)) or ["None."]))
        screen.paragraph("")


def _figures(columns: dict[str, Result]) -> list[list[str]]:
    results = list(columns.values())
    rows = [
        [name, _METRICS[name].meaning, *(_cell(r.metrics[name], name) for r in results)]
        for name in results[0].metrics
        if name in _METRICS
    ]
    for part, counts in results[0].counts.items():
        rows += [[name, "", *(f"{r.counts[part][name]:,.0f}" for r in results)] for name in counts]
    return [["Figure", "Meaning", *columns], *rows]


def _slices(result: Result) -> list[list[str]]:
    rows = [
        [dimension, name, f"{each.count:,.0f}", _cell(each)]
        for dimension, named in result.breakdowns.get("P-GR", {}).items()
        for name, each in sorted(named.items(), key=lambda item: _slice_order(item[0]))
    ]
    return [["Slice", "", "HIDE groups", "Recall (P-GR)"], *rows]


def _cell(estimate: Estimate, metric: str = "", sign: str = "") -> str:
    if estimate.value is None or estimate.low is None or estimate.high is None:
        return f"n/a ({_METRICS[metric].why_null})" if metric else "n/a"
    value, low, high = (_points(end, sign) for end in (estimate.value, estimate.low, estimate.high))
    return f"{value} [{low}, {high}]"


def _points(share: float, sign: str) -> str:
    # Only a perfect score is written as 100.
    return f"{min(100 * share, 99.9 if share < 1 else 100):{sign}z.1f}"


def _slice_order(name: str) -> tuple[int, str]:
    return _SIZES.index(name) if name in _SIZES else len(name) * name.isdecimal(), name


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
        what = f"{index}. {each['attribute'] or 'no attribute'}: {_quoted(each['spans'])}."
        yield " ".join([what, f"Credit {each['credit']:.2f}{met}.", *each["reasons"]])


def _quoted(spans: Sequence[Quotation | None]) -> str:
    return ", ".join(f'"{s["text"]}"' if s else "(not in the message)" for s in spans) or "no spans"
