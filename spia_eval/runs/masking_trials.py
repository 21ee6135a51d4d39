"""Scores a few outputs again with a cause's words masked, as a small run of its own."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from spia_eval.anonymizers.registry import Method
from spia_eval.anonymizers.supplied import SuppliedOutputs
from spia_eval.causes.trials import Attempt, masked
from spia_eval.documents import Dataset, Document
from spia_eval.evaluators.base import Evaluator, Metric
from spia_eval.execution.scheduler import Scheduler
from spia_eval.runs.plan import Plan
from spia_eval.runs.runner import run_plan
from spia_eval.stats.comparability import voided
from spia_eval.stats.verdicts import is_reference
from spia_eval.store.schema import MaskingTrial, Record, Result


def can_try(plan: Plan, result: Result) -> bool:
    """Only where the adversary costs nothing to ask again, and its figure counts."""
    evaluator = _free_evaluator(plan)
    if evaluator is None or is_reference(result):
        return False
    return not voided(result, evaluator.metrics[0].name)


def try_masking(plan: Plan, attempts: Sequence[Attempt], scheduler: Scheduler) -> None:
    """Gives each attempt's cause its trial."""
    evaluator = _free_evaluator(plan)
    if evaluator is None or not attempts:
        return
    metric = evaluator.metrics[0]
    originals = _originals(plan, attempts)
    # Each output is scored as it was, too: in the same way, and from the cache.
    numbers: dict[tuple[str, str, str], str] = {}
    pairs = [
        [
            [
                numbers.setdefault((each.result.dataset, one.example.id, text), str(len(numbers)))
                for text in (one.output, masked(one))
            ]
            for one in each.sample
        ]
        for each in attempts
    ]
    documents = [
        replace(originals[dataset, id], id=number, supplied_output=text)
        for (dataset, id, text), number in numbers.items()
    ]
    labels = frozenset(kind for document in documents for kind in document.labels)
    sample = Dataset("masking trials", len(documents), "", labels, lambda: iter(documents))
    method = Method("masking trials", SuppliedOutputs())
    small = replace(plan, datasets=[sample], methods=[method], evaluators=[evaluator])
    scored = {r.id: r for r in run_plan(small, scheduler) if not r.errors and not r.unchecked}
    for attempt, its in zip(attempts, pairs, strict=True):
        whole = [[scored[id] for id in pair] for pair in its if set(pair) <= scored.keys()]
        values = [_value(metric, evaluator.name, side) for side in zip(*whole, strict=True)]
        if values and np.isfinite(values).all():
            before, after = values
            attempt.cause.trial = MaskingTrial(
                metric=metric.name,
                documents=len(whole),
                before=before,
                after=after,
                gain=after - before,
                words_masked=attempt.words_masked,
            )


def _free_evaluator(plan: Plan) -> Evaluator | None:
    """A user's own adversary may call a paid model, and saved inferences cannot read anew."""
    if any(each.traits.execution != "workers" for each in plan.adversaries.values()):
        return None
    reading = (each for each in plan.evaluators if each.reads and each.metrics[0].on_original)
    return next((each for each in reading if plan.execution_of(each) == "workers"), None)


def _originals(plan: Plan, attempts: Sequence[Attempt]) -> dict[tuple[str, str], Document]:
    wanted: dict[str, set[str]] = defaultdict(set)
    for attempt in attempts:
        wanted[attempt.result.dataset].update(each.example.id for each in attempt.sample)
    return {
        (dataset.name, document.id): document
        for dataset in plan.datasets
        if dataset.name in wanted
        for document in dataset.documents()
        if document.id in wanted[dataset.name]
    }


def _value(metric: Metric, evaluator: str, records: Sequence[Record]) -> float:
    totals: Counter[str] = Counter()
    for record in records:
        if evaluator in record.evaluations:
            totals.update(record.evaluations[evaluator].counts)
    return float(metric.compute(lambda name: np.array([float(totals[name])]))[0])
