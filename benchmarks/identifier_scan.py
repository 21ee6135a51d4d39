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
from pathlib import Path
from typing import NamedTuple

from spia_eval.documents import Document, Output
from spia_eval.evaluators.base import Case
from spia_eval.evaluators.scan import ScanEvaluator

KINDS = {
    "PERSON": "Names",
    "STREET_ADDRESS": "Street addresses",
    "DOMAIN_NAME": "Links",
    "DATE_TIME": "Dates",
    "DATETIME": "Dates",
    "GPE": None,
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


def masked(text: str, labels: list[Label], kept: str) -> tuple[str, list[tuple[int, int]]]:
    """The text with all but one kind masked, and where that kind then stands."""
    output, places, position = "", [], 0
    for label in labels:
        output += text[position : label.start]
        if label.kind == kept:
            places.append((len(output), len(output) + label.end - label.start))
        output += text[label.start : label.end] if label.kind == kept else f"<{label.type}>"
        position = label.end
    return output + text[position:], places


def reported(text: str, output: str) -> list[tuple[int, int]]:
    findings = ScanEvaluator().evaluate(Case(Document("d", text), Output(output))).findings
    return [(each["start"], each["end"]) for each in findings["identifiers"]]


def is_among(span: tuple[int, int], others: list[tuple[int, int]]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)


def measure(dataset: str, options: argparse.Namespace) -> None:
    corpus = list(documents(dataset, options.part == "held-out"))
    total, scan, presidio = Counter[str](), Counter[str](), Counter[str]()
    alarms = 0
    for text, labels in corpus:
        for kind in {label.kind for label in labels if label.kind}:
            output, places = masked(text, labels, kind)
            found = reported(text, output)
            for place in places:
                total[kind] += 1
                scan[kind] += is_among(place, found)
                if options.misses and not is_among(place, found):
                    start, end = place
                    around = output[max(0, start - 30) : start], output[end : end + 20]
                    print(f"missed {kind}: {around[0]!r} {output[start:end]!r} {around[1]!r}")
        output, _ = masked(text, labels, "nothing")
        found = reported(text, output)
        alarms += bool(found)
        for start, end in found if options.misses else ():
            print(f"alarm: {output[max(0, start - 30) : start]!r} {output[start:end]!r}")
    if options.presidio:
        from spia_eval.anonymizers.presidio import PresidioAnonymizer

        outputs = PresidioAnonymizer().anonymize([Document("d", text) for text, _ in corpus])
        for (_, labels), made in zip(corpus, outputs, strict=True):
            presidio.update(each.kind for each in labels if is_among(each[:2], made.spans))
    for kind, count in sorted(total.items()):
        beside = f"{presidio[kind] / count:.2f}" if options.presidio else ""
        print(f"| {dataset} | {kind} | {count} | {scan[kind] / count:.2f} | {beside} |")
    print(
        f"| {dataset} | Alarms when all is masked | {len(corpus)} | {alarms / len(corpus):.3f} | |"
    )


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--part", choices=("held-out", "development"), default="held-out")
    parser.add_argument("--presidio", action="store_true", help="Add Presidio's own recall.")
    parser.add_argument("--misses", action="store_true", help="Print each miss and alarm.")
    options = parser.parse_args()
    print("| Data | Kind | Labelled | Scan | Presidio |")
    for dataset in ("presidio-research", "tab", "panorama"):
        measure(dataset, options)


if __name__ == "__main__":
    main()
