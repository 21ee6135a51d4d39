"""How the metrics are grouped and introduced to a reader who has not read the papers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from spia_eval.evaluators.base import Metric
from spia_eval.evaluators.catalog import METRICS, METRICS_OF
from spia_eval.stats.comparability import voided
from spia_eval.store.schema import Result

_QUESTIONS = {
    "spans": "Were the marked identifiers masked?",
    "inference": "Are the people protected from inference?",
    "cues": "Were the cues to hidden attributes removed?",
    "scan": "Are card numbers, phone numbers and the like gone?",
    "utility": "How much of the text is left?",
}
_CONTROLS_QUESTION = "Controls: how much does this adversary miss anyway?"
# The metrics of the main table, the leading one first. Another evaluator shows its first metric.
_MAIN = {
    "spans": ("token_recall", "er_di", "er_qi"),
    "inference": ("cpr", "ipr", "one_minus_aac"),
    "cues": ("groups_broken", "attribute_protection", "keep_retention"),
    "utility": ("rouge_l", "utility"),
}
# A few words to stand beside a label where a whole `Metric.meaning` does not fit.
GLOSSES = {
    "token_recall": "identifier words masked",
    "er_di": "direct identifiers gone",
    "er_qi": "quasi-identifiers gone",
    "token_precision": "masking that was needed",
    "documents_clean": "no direct identifier",
    "cpr": "facts not inferred",
    "ipr": "the same, per person",
    "one_minus_aac": "main person only",
    "protection_gain": "over no anonymizer",
    "cpr_rules": "without the judge",
    "cpr_original": "on untouched text",
    "cpr_chance": "on the wrong text",
    "rouge_l": "wording kept",
    "readability": "as the judge rates it",
    "meaning": "as the judge rates it",
    "utility": "mean of the three",
    "groups_broken": "one cue left at most",
    "groups_intact": "lower is better",
    "cue_removal": "single cues removed",
    "keep_retention": "wanted cues kept",
    "distractor_retention": "harmless words kept",
    "attribute_protection": "attributes not inferred",
    "attribute_protection_original": "on untouched text",
    "identifiers_removed": "of those a scan found",
    "outputs_without_identifiers": "of those that had some",
}
_SLICE_NAMES = {
    "target": "Main person",
    "others": "Everyone else",
    "IDENTIFICATION_NUMBER": "ID number",
    "DRIVER_LICENSE_NUMBER": "Driving licence",
    "iban": "IBAN",
    "ip_address": "IP address",
    "mac_address": "MAC address",
}


@dataclass(frozen=True)
class Topic:
    question: str
    metrics: list[Metric]


def measured(results: Sequence[Result]) -> list[Metric]:
    """The metrics that some result has a value for, in the catalog's order."""
    return [
        metric
        for metric in METRICS.values()
        if any(value_of(result, metric.name) is not None for result in results)
    ]


def value_of(result: Result, metric: str) -> float | None:
    return result.metrics[metric].value if metric in result.metrics else None


def is_voided(result: Result, metric: str) -> bool:
    return voided(result, metric) is not None


def slice_name(name: str) -> str:
    """`PHONE_NUMBER` as "Phone number"."""
    return _SLICE_NAMES.get(name) or name.replace("_", " ").capitalize()


def how_to_read(metrics: Iterable[Metric]) -> str:
    lower = [metric.label for metric in metrics if metric.lower_is_better]
    exception = f", except for {', '.join(lower)}" if lower else ""
    return f"Shares from 0 to 1, with 95% intervals. Higher is better{exception}."


def is_main(metric: Metric) -> bool:
    return any(metric.name in _main_of(evaluator) for evaluator in METRICS_OF)


def is_leading(metric: Metric) -> bool:
    return any(metric.name == _main_of(evaluator)[0] for evaluator in METRICS_OF)


def topics(metrics: Iterable[Metric]) -> list[Topic]:
    """The metrics under the question that they answer, with the controls last."""
    metrics = list(metrics)
    grouped = [
        Topic(
            _QUESTIONS.get(evaluator, evaluator),
            [metric for metric in metrics if metric in own and not metric.control],
        )
        for evaluator, own in sorted(METRICS_OF.items(), key=lambda item: item[0] == "utility")
    ]
    grouped.append(Topic(_CONTROLS_QUESTION, [metric for metric in metrics if metric.control]))
    return [topic for topic in grouped if topic.metrics]


def in_reading_order(metrics: Iterable[Metric]) -> list[Metric]:
    return [metric for topic in topics(metrics) for metric in topic.metrics]


def _main_of(evaluator: str) -> tuple[str, ...]:
    return _MAIN.get(evaluator, (METRICS_OF[evaluator][0].name,))
