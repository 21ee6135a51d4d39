"""Scores a few outputs again with a cause's words masked, as a small run of its own."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from adversaries.text.spans import word_spans
from spia_eval.anonymizers.registry import Method
from spia_eval.anonymizers.saved import SuppliedOutputs
from spia_eval.causes.grouping import way_of
from spia_eval.causes.samples import Sampled
from spia_eval.documents import Dataset, Document
from spia_eval.evaluators.base import Evaluator, Metric
from spia_eval.execution.scheduler import Scheduler
from spia_eval.runs.plan import Plan
from spia_eval.runs.runner import run_plan
from spia_eval.stats.comparability import is_reference, voided
from spia_eval.stats.statistics import value_of
from spia_eval.store.schema import Cause, MaskingTrial, Record, Result

_MASK = "<REDACTED>"
_CAUSES_TRIED = 3
# The adversary reads this much more for a cause, at most.
_CHARACTERS = 24_000


@dataclass(frozen=True)
class Attempt:
    result: Result
    cause: Cause
    sample: Sequence[Sampled]

    @classmethod
    def of(cls, result: Result, cause: Cause, drawn: Sequence[Sampled]) -> "Attempt":
        sample: list[Sampled] = []
        for each in (each for each in drawn if each.words):
            if not sample or sum(len(one.output) for one in (*sample, each)) <= _CHARACTERS:
                sample.append(each)
        return cls(result, cause, sample)

    @property
    def words_masked(self) -> float:
        """As a share of the words in the sampled outputs."""
        masked = sum(len(word_spans(one.output, span)) for one in self.sample for span in one.words)
        return min(masked / max(sum(len(word_spans(one.output)) for one in self.sample), 1), 1)


def worth_trying(plan: Plan, result: Result) -> list[Cause]:
    """The gravest causes of inferred facts, where the adversary costs nothing to ask again."""
    evaluator = _free_evaluator(plan)
    if evaluator is None or is_reference(result) or voided(result, evaluator.metrics[0].name):
        return []
    quoted = (c for c in result.causes if way_of(c.key) in ("from", "stated", "hinted"))
    return sorted(quoted, key=lambda cause: -cause.harm)[:_CAUSES_TRIED]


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
                for text in (one.output, _masked(one))
            ]
            for one in each.sample
        ]
        for each in attempts
    ]
    documents = [
        replace(originals[dataset, id], id=number, supplied_output=text, supplied_nested=None)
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
        before, after = values or (None, None)
        if before is not None and after is not None:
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


def _value(metric: Metric, evaluator: str, records: Sequence[Record]) -> float | None:
    totals: Counter[str] = Counter()
    for record in records:
        if evaluator in record.evaluations:
            totals.update(record.evaluations[evaluator].counts)
    return value_of(metric, totals)


def _masked(sampled: Sampled) -> str:
    bounds = [0, *(edge for span in sampled.words for edge in span), len(sampled.output)]
    pieces = zip(bounds[::2], bounds[1::2], strict=True)
    return _MASK.join(sampled.output[start:end] for start, end in pieces)
