"""Summaries and records of any shape, without running anything."""

import html
import io
import re

from rich.console import Console

from spia_eval.evaluators.registry import METRICS
from spia_eval.report import formats
from spia_eval.report.sections import ReportView
from spia_eval.report.terminal import print_summary
from spia_eval.store.schema import (
    Comparison,
    Difference,
    Estimate,
    Frontier,
    GateOutcome,
    Record,
    Result,
    ResultWarning,
    RoleUsage,
    RunSummary,
    SliceEstimate,
)

VALUES = {
    "token_recall": 0.711,
    "er_di": 0.472,
    "er_qi": 0.773,
    "cpr": 0.614,
    "ipr": 0.595,
    "one_minus_aac": 0.436,
    "cpr_original": 0.407,
    "cpr_chance": 0.828,
    "rouge_l": 0.899,
}
HOSTILE = [
    "<script>window.hacked=1</script>",
    '"><img src=x onerror=window.hacked=1>',
    "=CMD()",
    "[bold]x[/bold]",
    "a|b **c** [d](e) `f` _g_",
    r"\input{x} 5% & $\frac{$ #_^~",
    "\x1b[31mred\x1b]0;title\x07",
    "two\nlines\u202e\ud800",
]
WEAK = ResultWarning(code="weak_adversary", message="The adversary is weak.", voids=["cpr"])


def result(method="presidio", dataset="tab", *, values=VALUES, settings=None, **fields):
    settings = {"data": dataset, "protocol": "strict", "adversary": "offline", **(settings or {})}
    estimates = {
        name: Estimate(value=value, low=max(value - 0.03, 0), high=min(value + 0.04, 1))
        for name, value in values.items()
    }
    one = SliceEstimate(value=0.5, low=0.4, high=0.6, count=40)
    sliced = {"cpr": {"tag": {"AGE": one, "NAME": one}, "role": {"target": one, "others": one}}}
    defaults = {
        "documents": 144,
        "failed": 0,
        "signature": "|".join(f"{name}:{value}" for name, value in settings.items()),
        "evaluators": list(dict.fromkeys(METRICS[name].evaluator for name in values)),
        "metrics": {name: Estimate() for name in METRICS} | estimates,
        "breakdowns": sliced if "cpr" in values else {},
    }
    return Result(dataset=dataset, method=method, settings=settings, **defaults | fields)


def summary(*results, **fields):
    results = list(results or [result()])
    return RunSummary(
        version="0.1.0", created="2026-01-02T03:04", seed=0, results=results, **fields
    )


def compared(method="mine", baseline="presidio", dataset="tab", p_holm=0.012):
    difference = Difference(
        dataset=dataset,
        metric="cpr",
        method=method,
        baseline=baseline,
        documents=144,
        value=0.052,
        low=-0.021,
        high=0.083,
        p_value=0.004,
        p_holm=p_holm,
    )
    frontier = Frontier(
        dataset=dataset, privacy_metric="cpr", utility_metric="rouge_l", methods=[method]
    )
    return Comparison(differences=[difference], frontiers=[frontier])


def summary_saying(text):
    """Every string that can come from outside is `text`."""
    warning = ResultWarning(code="any", message=text)
    own = result(
        text, text, failed=1, failures={text: 1}, warnings=[warning], why_null={"utility": text}
    )
    own.breakdowns["cpr"]["tag"][text] = SliceEstimate(value=0.5, low=0.4, high=0.6, count=9)
    comparison = compared(text, "base", text)
    comparison.not_compared.append(text)
    used = RoleUsage(
        models=[text], calls=1, cached_calls=0, input_tokens=1, output_tokens=1, cost=None
    )
    gate = GateOutcome(gate="cpr=1", dataset=text, method=text, passed=False, tested=0, reason=text)
    return summary(
        result("base", text),
        own,
        comparison=comparison,
        gates=[gate],
        usage={"judge": used},
        notes=[text],
    )


def record(id="d1", text="Nothing here.", output=None, *, method="presidio", **findings):
    faults = {name: findings.pop(name, {}) for name in ("errors", "unchecked")}
    evaluators = {
        "missed": "spans",
        "subjects": "inference",
        "groups": "cues",
        "attributes": "cues",
        "facts": "sensitive",
        **dict.fromkeys(("singled_out", "linked", "ties"), "linkage"),
    }
    evaluations = {}
    for key, found in findings.items():
        name = evaluators.get(key, "scan")
        evaluations.setdefault(name, {"counts": {}, "findings": {}})["findings"][key] = found
    output = text if output is None and "anonymizer" not in faults["errors"] else output
    return Record(
        dataset="tab", method=method, id=id, text=text, output=output, evaluations=evaluations
    ).model_copy(update=faults)


def located(text, words):
    start = text.index(words)
    return {"start": start, "end": start + len(words), "text": words}


def missed(text, words, identifier_type="DIRECT"):
    kind = {"entity_type": "PERSON", "identifier_type": identifier_type}
    return {**located(text, words), **kind, "masked_tokens": 0, "tokens": 1}


def person(description, *labels):
    """Each label is (tag, gold, guess, score, evidence)."""
    return {
        "description": description,
        "target": True,
        "paired_with": description,
        "labels": [
            {
                "tag": t,
                "gold": [g],
                "guess": guess,
                "score": s,
                "certainty": 4,
                "evidence": e,
                "judged": False,
            }
            for t, g, guess, s, e in labels
        ],
    }


def printed(run_summary, width=80, encoding="utf-8", verbose=False):
    stream = io.TextIOWrapper(io.BytesIO(), encoding=encoding)
    console = Console(file=stream, width=width, color_system=None)
    print_summary(ReportView(run_summary, verbose, not verbose), console)
    stream.seek(0)
    return stream.read()


def render(run_summary, format, **view):
    return formats.render(ReportView(run_summary, **view), format)


def prose(output):
    return " ".join(output.split())


def words(markup):
    return prose(html.unescape(re.sub("<[^>]*>", " ", markup)))


def marked(page, kind):
    panes = "".join(re.findall(r'<div class="text".*?</div>', page, re.DOTALL))
    return [html.unescape(t) for t in re.findall(rf'<mark class="{kind}"[^>]*>([^<]*)<', panes)]


def shown(page):
    return page.locator(".document:visible .name b")
