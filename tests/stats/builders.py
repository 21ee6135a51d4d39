"""Results made from chosen per-document counts, through the real tally and statistics."""

from spia_eval.evaluators.registry import METRICS, METRICS_OF
from spia_eval.stats.counts import CountTable
from spia_eval.stats.statistics import estimate_metrics
from spia_eval.stats.tally import Tally
from spia_eval.store.schema import Estimate, Record, Result, ResultWarning, StoredEvaluation

FAILED = None
LABELS = 10


def table_of(rows):
    table = CountTable()
    for index, counts in enumerate(rows):
        table.add(f"{index:05}", counts)
    return table


def counts_at(protection, overlap):
    leaked = LABELS * (1 - protection)
    return {
        "inference": {"labels": LABELS, "score": leaked},
        "spans": {"tokens": LABELS, "masked_tokens": LABELS - leaked},
        "cues": {"hide_groups": LABELS, "hide_groups_broken": LABELS - leaked},
        "utility": {"texts": 1, "rouge_l": overlap},
    }


def scored(
    method,
    protections,
    *,
    overlap=0.8,
    dataset="cases",
    evaluators=("inference", "utility"),
    voids=(),
    **settings,
):
    """One document for each protection rate. FAILED stands for one that the anonymizer failed."""
    tally = Tally()
    for index, protection in enumerate(protections):
        record = Record(dataset=dataset, method=method, id=f"{index:05}", text="")
        for name in evaluators:
            if protection is FAILED:
                record.errors["anonymizer"] = "crashed"
                record.forfeits[name] = counts_at(0, 0)[name]
            else:
                counts = counts_at(protection, overlap)[name]
                record.evaluations[name] = StoredEvaluation(counts=counts)
        tally.add(record)
    return result_of(tally, method, dataset, evaluators, voids, settings), tally


def result_of(tally, method, dataset, evaluators, voids=(), settings=None):
    metrics = {name: Estimate() for name in METRICS}
    for name in evaluators:
        metrics |= estimate_metrics(tally.tables[name], METRICS_OF[name], 0)
    usual = {"data": dataset, "protocol": "strict", "adversary": "offline", "judge": "none"}
    warning = ResultWarning(code="weak", message="The adversary is too weak.", voids=list(voids))
    return Result(
        dataset=dataset,
        method=method,
        documents=tally.documents,
        failed=tally.failed,
        signature="",
        settings=usual | (settings or {}),
        evaluators=list(evaluators),
        metrics=metrics,
        why_null={"utility": "needs --judge"},
        warnings=[warning] if voids else [],
    )
