"""Which results, and which of their metrics, may be set against each other."""

from collections.abc import Iterator, Sequence

from adversaries.support.errors import first_few
from spia_eval.evaluators.registry import EVALUATORS
from spia_eval.store.schema import Result

# Each is a key of Result.settings, and the prefix of the keys that detail it.
CONDITIONS = ("data", "protocol", "mode", "attributes", "adversary", "judge")
_UNSET = {"mode": "run", "attributes": "the default"}
_USED_BY = {
    "attributes": {each.name for each in EVALUATORS if each.reads},
    "adversary": {each.name for each in EVALUATORS if each.reads or each.guesses},
    "judge": {each.name for each in EVALUATORS if each.judged or each.guesses},
}

# Methods that are there to be measured against. Nobody can ship them.
REFERENCES = {
    "none": "leaves the text as it is",
    "oracle": "is told the marked spans, and masks exactly those",
}


def is_reference(result: Result) -> bool:
    return result.settings.get("method") in REFERENCES


def without_references(results: Sequence[Result]) -> Sequence[Result]:
    """Unless nothing else was run."""
    return [result for result in results if not is_reference(result)] or results


def differing_conditions(one: Result, other: Result) -> list[str]:
    """Such as `protocol (strict against paper)`. Empty if the two can be ranked together."""
    return [
        f"{condition} ({difference})"
        for condition in CONDITIONS
        if _matters(condition, one, other) and (difference := _differs(condition, one, other))
    ]


def comparable_groups(results: Sequence[Result]) -> Iterator[list[list[Result]]]:
    """For each dataset: its results in groups that can each be ranked together, in their order."""
    for dataset in dict.fromkeys(result.dataset for result in results):
        groups: list[list[Result]] = []
        for result in (each for each in results if each.dataset == dataset):
            for group in groups:
                if not any(differing_conditions(result, member) for member in group):
                    group.append(result)
                    break
            else:
                groups.append([result])
        yield groups


def differing_settings(evaluator: str, one: Result, other: Result) -> str | None:
    """What makes one evaluator's counts mean different things in the two results."""
    difference = _differs(evaluator, one, other)
    return difference and f"the settings of the {evaluator} evaluator differ ({difference})"


def voided(result: Result, metric: str) -> str | None:
    """The warning that says the metric cannot be read as privacy, if there is one."""
    return next((warning.message for warning in result.warnings if metric in warning.voids), None)


def _matters(condition: str, one: Result, other: Result) -> bool:
    """A run that scored nothing with an adversary or a judge has none to disagree about."""
    if condition not in _USED_BY:
        return True
    return all(
        _USED_BY[condition] & set(result.evaluators)
        or (result.plugin_metrics and condition in result.settings)
        for result in (one, other)
    )


def _differs(part: str, one: Result, other: Result) -> str | None:
    for key in sorted({*one.settings, *other.settings}):
        # Format 1 runs hold source hashes, and no versions: each of their parts is the first.
        if (key != part and not key.startswith(f"{part}_")) or key.endswith("_code"):
            continue
        unset = "1" if key.endswith("_version") else _UNSET.get(key, "none")
        ours, theirs = one.settings.get(key, unset), other.settings.get(key, unset)
        if ours != theirs:
            detail = "" if key == part else f"{key}: "
            return f"{detail}{ours} against {theirs}"
    return None


def why_apart(first: Sequence[Result], group: Sequence[Result]) -> str:
    differing = next(filter(None, (differing_conditions(group[0], other) for other in first)))
    ours, theirs = (first_few(member.method for member in side) for side in (group, first))
    return (
        f"On {group[0].dataset}, {ours} cannot be ranked with {theirs}: "
        f"they differ in {' and '.join(differing)}."
    )
