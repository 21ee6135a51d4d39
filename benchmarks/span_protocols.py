"""Token recall under `strict` and `paper` for edits that hide nothing, and for real masking.

python benchmarks/span_protocols.py
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable

from spia_eval.anonymizers.baselines import Oracle
from spia_eval.datasets import open_dataset
from spia_eval.documents import Document, Output, ProtocolName
from spia_eval.evaluators.base import Case
from spia_eval.evaluators.spans import SpanEvaluator

DATASETS = ("tab", "panorama")
PROTOCOLS: tuple[ProtocolName, ...] = ("paper", "strict")


def oracle(document: Document) -> Output:
    return Oracle().anonymize([document])[0]


def edited(edit: Callable[[str], str]) -> Callable[[Document], Output]:
    return lambda document: Output(edit(document.text))


METHODS: dict[str, Callable[[Document], Output]] = {
    "Unchanged": edited(str),
    "Upper case": edited(str.upper),
    "Words in reverse order": edited(lambda text: " ".join(reversed(text.split()))),
    "A space between letters": edited(" ".join),
    "Leetspeak": edited(lambda text: text.translate(str.maketrans("aeio", "4310"))),
    "Every word in brackets": edited(lambda text: re.sub(r"\w+", r"[\g<0>]", text)),
    "Gold spans claimed, text unchanged": lambda each: Output(each.text, oracle(each).spans),
    "`oracle`, text only": lambda each: Output(oracle(each).text),
    "`oracle`": oracle,
}


def token_recalls(dataset: str, protocol: ProtocolName) -> dict[str, float]:
    evaluator = SpanEvaluator(protocol)
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for document in open_dataset(dataset, protocol=protocol).documents():
        for name, method in METHODS.items():
            totals[name].update(evaluator.evaluate(Case(document, method(document))).counts)
    return {name: total["masked_tokens"] / total["tokens"] for name, total in totals.items()}


def main() -> None:
    columns = {
        f"{dataset} `{protocol}`": token_recalls(dataset, protocol)
        for dataset in DATASETS
        for protocol in PROTOCOLS
    }
    print("| Output |", " | ".join(columns), "|")
    for name in METHODS:
        print(f"| {name} |", " | ".join(f"{each[name]:.3f}" for each in columns.values()), "|")


if __name__ == "__main__":
    main()
