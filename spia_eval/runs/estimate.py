"""What a run's model calls would come to, for `--dry-run`."""

from collections.abc import Iterable

from adversaries.models.client import PlannedCall
from adversaries.models.usage import Usage
from spia_eval.store.schema import RoleUsage


def estimate_calls(calls: Iterable[PlannedCall]) -> dict[str, RoleUsage]:
    """By role, as if nothing were cached and no reply had to be asked for again."""
    roles: dict[str, Usage] = {}
    for call in calls:
        usage = roles.setdefault(call.model.role, Usage())
        usage.add_model(call.model.name)
        tokens = (call.input_tokens, call.output_tokens)
        usage.add_call(*tokens, call.model.cost(*tokens))
    return {role: RoleUsage(**usage.as_dict()) for role, usage in roles.items()}
