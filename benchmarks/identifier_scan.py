"""What the identifier scan reports when one kind is left in, and when everything is masked.

    python benchmarks/identifier_scan.py [--part held-out|development] [--presidio] [--misses]

Needs SPIA_EVAL_DATA with `spia/` and `presidio-research/dev.json`. The held-out part is the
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

from spia_eval.documents import Document, Output, Span
from spia_eval.evaluators.base import Case
from spia_eval.evaluators.scan import ScanEvaluator

KINDS = {
    "PERSON": "Names",
    "STREET_ADDRESS": "Street addresses",
    "DOMAIN_NAME": "Links",
    "DATE_TIME": "Dates",
    "DATETIME": "Dates",
    **dict.fromkeys(("CODE", "CREDIT_CARD", "IBAN_CODE", "IP_ADDRESS"), "Numbers and e-mail"),
    **dict.fromkeys(("EMAIL_ADDRESS", "PHONE_NUMBER", "US_SSN"), "Numbers and e-mail"),
    "US_DRIVER_LICENSE": "Numbers and e-mail",
}
# Dates finer than a year: not "1998", "six months" or "Tuesday".
FINE_DATE = re.compile(r"\d[/-]\d\d?[/-]\d|(?:Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec).* \d")


class Label(NamedTuple):
    start: int
    end: int
    type: str
    kind: str | None


def labelled(text: str, spans: list[tuple[int, int, str, bool]]) -> tuple[str, list[Label]]:
    labels: list[Label] = []
    for start, end, type, wanted in sorted(spans, key=lambda span: (span[0], -span[1])):
        kind = KINDS.get(type) if wanted else None
        if kind == "Dates" and not FINE_DATE.search(text[start:end]):
            kind = None
        if not labels or start >= labels[-1].end:
            labels.append(Label(start, end, type, kind))
    return text, labels


def documents(dataset: str, held_out: bool) -> Iterator[tuple[str, list[Label]]]:
    data = Path(os.environ["SPIA_EVAL_DATA"])
    if dataset == "presidio-research":
        for row in json.loads((data / dataset / "dev.json").read_bytes()):
            if (row["template_id"] % 4 == 2) == held_out:
                spans = [
                    (span["start_position"], span["end_position"], span["entity_type"], True)
                    for span in row["spans"]
                ]
                yield labelled(row["full_text"], spans)
        return
    (file,) = (data / "spia").glob(f"entity_{dataset}_*.jsonl")
    for row in map(json.loads, file.read_bytes().splitlines()[held_out::2]):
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


def masked(text: str, labels: list[Label], kept: str) -> tuple[str, list[Span]]:
    """The text with all but one kind masked, and where that kind then stands."""
    output, places, position = "", [], 0
    for label in labels:
        output += text[position : label.start]
        if label.kind == kept:
            places.append((len(output), len(output) + label.end - label.start))
        output += text[label.start : label.end] if label.kind == kept else f"<{label.type}>"
        position = label.end
    return output + text[position:], places


def reported(text: str, output: str) -> dict[Span, str]:
    findings = ScanEvaluator().evaluate(Case(Document("d", text), Output(output))).findings
    return {(each["start"], each["end"]): each["kind"] for each in findings["identifiers"]}


def is_among(span: Span, others: list[Span]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)


@dataclass
class Figures:
    documents: int
    labelled: Counter[str] = field(default_factory=Counter)
    reported: Counter[str] = field(default_factory=Counter)
    # Documents with a finding once every label is masked, and with one that is no date.
    alarms: int = 0
    alarms_but_dates: int = 0
    misses: list[str] = field(default_factory=list)

    def recall(self, kind: str) -> float:
        return self.reported[kind] / self.labelled[kind]


def measure(corpus: list[tuple[str, list[Label]]]) -> Figures:
    figures = Figures(len(corpus))
    for text, labels in corpus:
        for kind in {label.kind for label in labels if label.kind}:
            output, places = masked(text, labels, kind)
            found = list(reported(text, output))
            missed = [place for place in places if not is_among(place, found)]
            figures.labelled[kind] += len(places)
            figures.reported[kind] += len(places) - len(missed)
            figures.misses += (f"missed {kind}: {in_context(output, each)}" for each in missed)
        output, _ = masked(text, labels, "nothing")
        kinds = reported(text, output)
        figures.alarms += bool(kinds)
        figures.alarms_but_dates += bool(set(kinds.values()) - {"date"})
        figures.misses += (f"alarm: {in_context(output, each)}" for each in kinds)
    return figures


def in_context(text: str, span: Span) -> str:
    start, end = span
    return repr(f"{text[max(0, start - 30) : start]}«{text[start:end]}»{text[end : end + 20]}")


def found_by_presidio(corpus: list[tuple[str, list[Label]]]) -> Counter[str | None]:
    from spia_eval.anonymizers.presidio import PresidioAnonymizer

    outputs = PresidioAnonymizer(None).anonymize([Document("d", text) for text, _ in corpus])
    return Counter(
        label.kind
        for (_, labels), output in zip(corpus, outputs, strict=True)
        for label in labels
        if is_among(label[:2], output.spans)
    )


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--part", choices=("held-out", "development"), default="held-out")
    parser.add_argument("--presidio", action="store_true", help="Add Presidio's own recall.")
    parser.add_argument("--misses", action="store_true", help="Print each miss and alarm.")
    options = parser.parse_args()
    print("| Data | Kind | Labelled | Scan | Presidio |")
    for dataset in ("presidio-research", "tab", "panorama"):
        corpus = list(documents(dataset, options.part == "held-out"))
        figures = measure(corpus)
        presidio = found_by_presidio(corpus) if options.presidio else None
        for kind, count in sorted(figures.labelled.items()):
            beside = "" if presidio is None else f"{presidio[kind] / count:.2f}"
            print(f"| {dataset} | {kind} | {count} | {figures.recall(kind):.2f} | {beside} |")
        print(
            f"{dataset}: with all labels masked, {figures.alarms} of {len(corpus)} documents raise "
            f"an alarm, {figures.alarms_but_dates} of them for more than a date"
        )
        if options.misses:
            print(*figures.misses, sep="\n")


if __name__ == "__main__":
    main()
