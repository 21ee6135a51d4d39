"""The documents that fail, by id and kind of leak, and those as JUnit and SARIF. No text."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import quote
from xml.etree import ElementTree as xml

from spia_eval.causes.keys import pseudonym
from spia_eval.causes.leaks import IN_ID, SOURCES, leaks_of, was_read, why_unchecked
from spia_eval.causes.names import identifier_name, in_sentence
from spia_eval.evaluators.registry import METRICS
from spia_eval.report.escaping import one_line
from spia_eval.stats.gates import gated
from spia_eval.store.schema import Record, RunSummary


class Checked(NamedTuple):
    """A document, a gate, or the run as a whole."""

    row: tuple[str, str]
    name: str
    # What it failed for, such as `direct/phone`. Empty if it passed.
    kinds: list[str]
    words: str


def failing_documents(summary: RunSummary, records: Iterable[Record]) -> Iterator[Checked]:
    """In an audit, those that could not be released. Also those that a failed gate is about."""
    methods = gated(summary.results) if summary.kind == "audit" else set()
    # By result: the evaluators whose gates failed.
    failed = {(r.dataset, r.method): set[str]() for r in summary.results if r.method in methods}
    for gate in (each for each in summary.gates if not each.passed):
        metric = METRICS.get(gate.metric)
        failed.setdefault(gate.row, set()).add(metric.evaluator if metric else "")
    for record in records if failed else ():
        if (evaluators := failed.get(record.row)) is None:
            continue
        gated_kinds = [kind for name in evaluators & SOURCES.keys() for kind in SOURCES[name].kinds]
        every = leaks_of(record)
        leaks = [e for e in every if e.kind.about == "identifier" or e.kind in gated_kinds]
        doubted = not was_read(record) or not evaluators.isdisjoint(record.unchecked)
        states = ["failed"] if record.errors else ["unchecked"] * bool(why_unchecked(record))
        states *= doubted
        names = Counter(
            identifier_name(e.category) if e.kind.about == "identifier" else e.kind.label
            for e in leaks
        )
        kinds = (f"{e.kind.public_name}/{e.category}".rstrip("/") for e in leaks)
        words = ", ".join([*states, *(f"{in_sentence(k)} ({n:,})" for k, n in names.items())])
        if words:
            id = pseudonym(record) if any(e.kind is IN_ID for e in every) else record.id
            yield Checked(record.row, id, [*states, *dict.fromkeys(kinds)], words)


def junit(summary: RunSummary, records: Iterable[Record]) -> str:
    root = xml.Element("testsuites", name="spia-eval")
    titles = {each.row: one_line(f"{each.method} on {each.dataset}") for each in summary.results}
    suites = {row: xml.SubElement(root, "testsuite", name=title) for row, title in titles.items()}
    for row, name, kinds, problem in _checks(summary, records):
        case = xml.SubElement(suites[row], "testcase", classname=titles[row], name=one_line(name))
        if kinds:
            xml.SubElement(case, "failure", type=one_line(kinds[0]), message=one_line(problem))
    for element in (root, *suites.values()):
        element.set("tests", str(len(element.findall(".//testcase"))))
        element.set("failures", str(len(element.findall(".//failure"))))
    xml.indent(root)
    return str(xml.tostring(root, "utf-8", xml_declaration=True), "utf-8")


def sarif(summary: RunSummary, records: Iterable[Record]) -> str:
    results: list[dict[str, object]] = []
    for (dataset, method), name, kinds, problem in _checks(summary, records):
        location = {
            "physicalLocation": {"artifactLocation": {"uri": quote(dataset, errors="replace")}},
            "logicalLocations": [{"name": name}],
        }
        message = {"text": _literal(f"{name} ({method}): {problem}")}
        found = {"level": "error", "message": message, "locations": [location]}
        results += ({"ruleId": kind, **found} for kind in kinds)
    rules = [{"id": kind} for kind in dict.fromkeys(each["ruleId"] for each in results)]
    driver = {"name": "spia-eval", "version": summary.version, "rules": rules}
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    runs = [{"tool": {"driver": driver}, "results": results}]
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": runs}, indent=2)


def _checks(summary: RunSummary, records: Iterable[Record]) -> Iterator[Checked]:
    for result in summary.results:
        failed = f"{result.failed:,} documents failed"
        yield Checked(
            result.row, "the run is complete", ["incomplete"] * summary.incomplete, failed
        )
    for gate in summary.gates:
        yield Checked(gate.row, f"gate {gate.gate}", [] if gate.passed else ["gate"], gate.reason)
    yield from failing_documents(summary, records)


def _literal(text: str) -> str:
    """SARIF reads brackets as links, and braces as arguments."""
    return re.sub(r"[\\\[\]]", r"\\\g<0>", text).replace("{", "{{").replace("}", "}}")
