"""What a result's figures depend on. Our parts stand in it by version, so that runs of different
releases compare; the hashes of their source are for the cache alone."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from adversaries.base import Adversary
from spia_eval.anonymizers.registry import Method
from spia_eval.documents import Dataset
from spia_eval.evaluators.base import Evaluator
from spia_eval.runs.plan import Plan
from spia_eval.settings import Settings
from spia_eval.version import __version__


def result_settings(
    plan: Plan, dataset: Dataset, method: Method, evaluators: Sequence[Evaluator]
) -> dict[str, str]:
    settings, judge = plan.settings, plan.context.judge
    parts = {"version": __version__, "data": dataset.digest[:12], "protocol": settings.protocol}
    if settings.mode == "audit":
        parts["mode"] = "audit"
    seeded = replace(method, anonymizer=method.anonymizer.with_seed(settings.seed))
    parts |= versioned(method_signature(seeded, settings), method.version)
    if (repeats := plan.repeats_of(method)) > 1:
        parts["method_repeats"] = str(repeats)
    if settings.method_version and method.anonymizer.traits.reuse == "resume":
        parts["method_version"] = settings.method_version
    if method.sweep:
        parts["method_sweep"] = method.sweep
    for evaluator in evaluators:
        parts[f"{evaluator.name}_version"] = evaluator.version
        if evaluator.reads:
            parts |= settings.chosen_attributes.signature()
        if evaluator.judged and not judge:
            parts.setdefault("judge", "none")
        parts |= versioned(evaluator.signature(), evaluator.version)
        if judge and (evaluator.judged or "judge" in evaluator.signature()):
            parts |= versioned(judge.signature(), judge.version)
    if any(each.reads for each in evaluators) or "adversary" in parts:
        parts = {key: value for key, value in parts.items() if not key.startswith("adversary")}
        parts |= _adversaries(plan.adversaries)
    return parts


def method_signature(method: Method, settings: Settings) -> dict[str, str]:
    """`--method-version` vouches for a user's code, in place of its hash."""
    signature = dict(method.anonymizer.traits.signature)
    if settings.method_version and method.anonymizer.traits.reuse == "resume":
        signature.pop("method_module", None)
    return signature


def versioned(signature: Mapping[str, str], version: str) -> dict[str, str]:
    return dict(
        (f"{key.removesuffix('_code')}_version", version) if key.endswith("_code") else (key, value)
        for key, value in signature.items()
    )


def _adversaries(adversaries: Mapping[str, Adversary]) -> dict[str, str]:
    signatures = [versioned(each.signature(), each.version) for each in adversaries.values()]
    if len(signatures) == 1:
        return signatures[0]
    details = {
        key.replace("adversary", f"adversary_{number}"): value
        for number, signature in enumerate(signatures, 1)
        for key, value in signature.items()
        if key != "adversary"
    }
    return {"adversary": " + ".join(each["adversary"] for each in signatures), **details}
