"""What a plan's model calls would come to, for `--dry-run`."""

from collections.abc import Iterable, Iterator

from adversaries.models.client import PlannedCall
from adversaries.models.usage import Usage
from spia_eval.anonymizers.nested import split
from spia_eval.evaluators.base import applies
from spia_eval.runs.plan import Plan
from spia_eval.store.schema import RoleUsage


def estimate_plan(plan: Plan) -> dict[str, RoleUsage]:
    return estimate_calls(_planned_calls(plan))


def _planned_calls(plan: Plan) -> Iterator[PlannedCall]:
    """Assumes outputs as long as their originals."""
    if plan.context.judge:
        yield from plan.context.judge.planned_probe_calls()
    outputs = sum(map(plan.repeats_of, plan.methods))
    for document in plan.documents():
        for adversary in plan.adversaries.values() if plan.is_read(document) else ():
            # The controls read the original once, whatever the number of methods.
            yield from adversary.planned_calls(document.text) * (outputs + 1)
        for method in plan.methods:
            for part in split(method.anonymizer, [document]):
                yield from method.anonymizer.planned_calls(part.text) * plan.repeats_of(method)
        for evaluator in plan.evaluators:
            if applies(evaluator, document):
                yield from evaluator.planned_calls(plan.context, document, outputs)


def estimate_calls(calls: Iterable[PlannedCall]) -> dict[str, RoleUsage]:
    """By role, as if nothing were cached and no reply had to be asked for again."""
    roles: dict[str, Usage] = {}
    for call in calls:
        usage = roles.setdefault(call.model.role, Usage())
        usage.add_model(call.model.name)
        tokens = (call.input_tokens, call.output_tokens)
        usage.add_call(*tokens, call.model.cost(*tokens))
    return {role: RoleUsage(**usage.as_dict()) for role, usage in roles.items()}
