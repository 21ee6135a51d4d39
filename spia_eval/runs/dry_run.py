"""Walks a plan and lists the model calls that it would make."""

from collections.abc import Iterator
from typing import Protocol, runtime_checkable

from adversaries.models.client import PlannedCall
from spia_eval.documents import Document
from spia_eval.evaluators.cues.guesses import hidden_values
from spia_eval.runs.plan import Plan


@runtime_checkable
class _CallsModel(Protocol):
    def planned_calls(self, text: str) -> list[PlannedCall]: ...


def planned_calls(plan: Plan) -> Iterator[PlannedCall]:
    """Assumes an empty cache, and outputs as long as their originals."""
    if plan.judge:
        yield from plan.judge.planned_probe_calls()
    for document in plan.documents():
        # The controls read the original once, whatever the number of methods.
        readings = _reading_calls(plan, document)
        yield from readings * (len(plan.methods) + 1)
        for method in plan.methods:
            if isinstance(method.anonymizer, _CallsModel):
                yield from method.anonymizer.planned_calls(document.text)
            if plan.judge and any(each.evaluator.name == "utility" for each in plan.scorings):
                yield from plan.judge.planned_rating_calls(document.text)


def _reading_calls(plan: Plan, document: Document) -> list[PlannedCall]:
    calls: list[PlannedCall] = []
    if plan.is_read(document) and isinstance(plan.adversary, _CallsModel):
        calls += plan.adversary.planned_calls(document.text)
    if plan.is_read(document) and plan.judge:
        calls += plan.judge.planned_matching_calls(document.text)
    if plan.guesser and document.message and hidden_values(document.message):
        calls += plan.guesser.planned_calls(document.text)
    return calls
