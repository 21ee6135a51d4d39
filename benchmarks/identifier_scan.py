"""What the identifier scan finds in text that other people labelled, and what it invents.

    python -m benchmarks.identifier_scan [CORPUS ...] [--part development] [--presidio] [--misses]

Needs SPIA_EVAL_DATA with `identifiers/`, `spia/` and `presidio-research/dev.json`.
`training/identifiers/labelled.py` splits the first. Of the others, the part set aside is the
templates whose id leaves 2 when divided by 4, and every second document of TAB and PANORAMA.
"""

import argparse
import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from adversaries.identifiers.finder import find_identifiers
from spia_eval.documents import Document, Output, Span
from spia_eval.evaluators.base import Case
from spia_eval.evaluators.scan import ScanEvaluator
from training.identifiers.labelled import CORPORA, read_part

ENGLISH_SETS = ("presidio-research", "tab", "panorama")
KINDS = {
    "PERSON": "name",
    "STREET_ADDRESS": "address",
    "DOMAIN_NAME": "link",
    **dict.fromkeys(("DATE_TIME", "DATETIME"), "date"),
    **dict.fromkeys(("CODE", "CREDIT_CARD", "IBAN_CODE", "IP_ADDRESS"), "number"),
    **dict.fromkeys(("EMAIL_ADDRESS", "PHONE_NUMBER", "US_SSN", "US_DRIVER_LICENSE"), "number"),
}
# Dates finer than a year: not "1998", "six months" or "Tuesday".
FINE_DATE = re.compile(r"\d[/-]\d\d?[/-]\d|(?:Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec).* \d")


class Label(NamedTuple):
    start: int
    end: int
    type: str
    kind: str | None


Corpus = list[tuple[str, list[Label]]]


def labelled(text: str, spans: list[tuple[int, int, str, bool]]) -> tuple[str, list[Label]]:
    labels: list[Label] = []
    for start, end, type, wanted in sorted(spans, key=lambda span: (span[0], -span[1])):
        kind = KINDS.get(type) if wanted else None
        if kind == "date" and not FINE_DATE.search(text[start:end]):
            kind = None
        if not labels or start >= labels[-1].end:
            labels.append(Label(start, end, type, kind))
    return text, labels


def documents(dataset: str, set_aside: bool) -> Iterator[tuple[str, list[Label]]]:
    data = Path(os.environ["SPIA_EVAL_DATA"])
    if dataset in CORPORA:
        for row in read_part(data, dataset, "set-aside" if set_aside else "development"):
            labels = (Label(s["start"], s["end"], s["label"], s["kind"]) for s in row["spans"])
            yield row["text"], sorted(labels, key=lambda label: label.start)
        return
    if dataset == "presidio-research":
        for row in json.loads((data / dataset / "dev.json").read_bytes()):
            if (row["template_id"] % 4 == 2) == set_aside:
                spans = [
                    (span["start_position"], span["end_position"], span["entity_type"], True)
                    for span in row["spans"]
                ]
                yield labelled(row["full_text"], spans)
        return
    (file,) = (data / "spia").glob(f"entity_{dataset}_*.jsonl")
    for row in map(json.loads, file.read_bytes().splitlines()[set_aside::2]):
        spans = [
            (
                span["start_offset"],
                span["end_offset"],
                span["entity_type"],
                span["identifier_type"] == "DIRECT"
                or (span["identifier_type"] == "QUASI" and span["entity_type"] != "CODE"),
            )
            for span in row["entities"]
        ]
        yield labelled(row["text"], spans)


def masked(text: str, labels: list[Label]) -> str:
    output, position = "", 0
    for label in labels:
        output += f"{text[position : label.start]}<{label.type}>"
        position = max(position, label.end)
    return output + text[position:]


def is_among(span: Span, others: list[Span]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)


@dataclass
class Figures:
    labelled: Counter[str] = field(default_factory=Counter)
    found: Counter[str] = field(default_factory=Counter)
    unlabelled: int = 0
    characters: int = 0
    errors: list[str] = field(default_factory=list)

    def recall(self, kind: str | None = None) -> float:
        if kind:
            return self.found[kind] / self.labelled[kind]
        return self.found.total() / self.labelled.total()

    @property
    def unlabelled_rate(self) -> float:
        return 10_000 * self.unlabelled / self.characters


def measure(corpus: Corpus, findings: list[list[Span]] | None = None) -> Figures:
    """Of the finder, unless another tool's findings are given."""
    figures = Figures()
    findings = findings or [
        [each.span for each in find_identifiers(text, context="text")] for text, _ in corpus
    ]
    for (text, labels), found in zip(corpus, findings, strict=True):
        figures.characters += len(text)
        for start, end, _, kind in (label for label in labels if label.kind):
            figures.labelled[kind] += 1
            if is_among((start, end), found):
                figures.found[kind] += 1
            else:
                figures.errors.append(f"missed {kind}: {in_context(text, start, end)}")
        for span in found:
            if not is_among(span, [label[:2] for label in labels]):
                figures.unlabelled += 1
                figures.errors.append(f"unlabelled: {in_context(text, *span)}")
    return figures


def alarms(corpus: Corpus) -> int:
    """The documents in which the scan finds a survivor once every label is masked."""
    cases = (Case(Document("d", text), Output(masked(text, labels))) for text, labels in corpus)
    findings = (ScanEvaluator().evaluate(case).findings["identifiers"] for case in cases)
    return sum(any(each["in_original"] for each in found) for found in findings)


def in_context(text: str, start: int, end: int) -> str:
    return repr(f"{text[max(0, start - 30) : start]}«{text[start:end]}»{text[end : end + 20]}")


def found_by_presidio(corpus: Corpus) -> list[list[Span]]:
    from spia_eval.anonymizers.presidio import PresidioAnonymizer

    outputs = PresidioAnonymizer(None).anonymize([Document("d", text) for text, _ in corpus])
    return [list(output.spans) for output in outputs]


def describe(figures: Figures) -> str:
    kinds = (f"{kind} {figures.recall(kind):.3f} of {n}" for kind, n in figures.labelled.items())
    return (
        f"recall {figures.recall():.3f} of {figures.labelled.total()} "
        f"({', '.join(sorted(kinds))}), "
        f"{figures.unlabelled_rate:.1f} unlabelled in 10,000 characters"
    )


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("corpora", nargs="*", default=[*CORPORA, *ENGLISH_SETS])
    parser.add_argument("--part", choices=("set-aside", "development"), default="set-aside")
    parser.add_argument("--presidio", action="store_true", help="Add Presidio's figures.")
    parser.add_argument("--alarms", action="store_true", help="Audit fully masked copies too.")
    parser.add_argument("--misses", action="store_true", help="Print each error.")
    options = parser.parse_args()
    for name in options.corpora:
        corpus = list(documents(name, options.part == "set-aside"))
        figures = measure(corpus)
        print(f"{name}: {describe(figures)}")
        if options.presidio:
            print(f"  Presidio: {describe(measure(corpus, found_by_presidio(corpus)))}")
        if options.alarms:
            print(f"  Fully masked, {alarms(corpus)} of {len(corpus)} documents raise an alarm")
        if options.misses:
            print(*sorted(figures.errors), sep="\n")


if __name__ == "__main__":
    main()
