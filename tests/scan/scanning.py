"""Shortcuts for these tests. All identifiers in them are fictional, or published test values."""

from spia_eval.documents import Document, Output
from spia_eval.evaluators.base import Case
from spia_eval.evaluators.scan import ScanEvaluator

SCAN = ScanEvaluator()


def scanned(original, output, scan=SCAN):
    return scan.evaluate(Case(Document("d", original), Output(output)))


def survivors(original, output, scan=SCAN):
    findings = scanned(original, output, scan).findings["identifiers"]
    return [(each["kind"], each["text"]) for each in findings if each["in_original"]]


def found_in(text, scan=SCAN):
    return survivors(text, text, scan)


def sentence(value):
    return f"The note said {value}, and nothing more."
