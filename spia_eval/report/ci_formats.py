"""JUnit and SARIF: the gates, and each failing document with its kinds of leak. No text."""

import json
import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote
from xml.etree import ElementTree as xml

from spia_eval.report.escaping import one_line
from spia_eval.report.failing import failing_documents
from spia_eval.store.schema import Record, RunSummary


def junit(summary: RunSummary, records: Iterable[Record]) -> str:
    root = xml.Element("testsuites", name="spia-eval")
    suites = {
        (r.dataset, r.method): xml.SubElement(
            root, "testsuite", name=one_line(f"{r.method} on {r.dataset}")
        )
        for r in summary.results
    }
    for row, name, kinds, problem in _checks(summary, records):
        case = xml.SubElement(
            suites[row], "testcase", classname=suites[row].attrib["name"], name=one_line(name)
        )
        if kinds:
            xml.SubElement(case, "failure", type=one_line(kinds[0]), message=one_line(problem))
    for element in (root, *suites.values()):
        element.set("tests", str(len(element.findall(".//testcase"))))
        element.set("failures", str(len(element.findall(".//failure"))))
    xml.indent(root)
    return str(xml.tostring(root, "utf-8", xml_declaration=True), "utf-8")


def sarif(summary: RunSummary, records: Iterable[Record]) -> str:
    results = [
        {
            "ruleId": kind,
            "level": "error",
            "message": {"text": _literal(f"{name} ({method}): {problem}")},
            "locations": [
                {
                    "physicalLocation": {"artifactLocation": {"uri": _uri(dataset)}},
                    "logicalLocations": [{"name": name}],
                }
            ],
        }
        for (dataset, method), name, kinds, problem in _checks(summary, records)
        for kind in kinds
    ]
    rules = [{"id": kind} for kind in dict.fromkeys(str(each["ruleId"]) for each in results)]
    driver = {"name": "spia-eval", "version": summary.version, "rules": rules}
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    runs = [{"tool": {"driver": driver}, "results": results}]
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": runs}, indent=2)


def _checks(
    summary: RunSummary, records: Iterable[Record]
) -> Iterator[tuple[tuple[str, str], str, list[str], str]]:
    """Each with its result, its name, what it failed for, and that in words."""
    for result in summary.results:
        row, failed = (result.dataset, result.method), f"{result.failed:,} documents failed"
        yield row, "the run is complete", ["incomplete"] * summary.incomplete, failed
    for gate in summary.gates:
        row = gate.dataset, gate.method
        yield row, f"gate {gate.gate}", ["gate"] * (not gate.passed), gate.reason
    for each in failing_documents(summary, records):
        yield (each.dataset, each.method), each.id, each.kinds, each.words


def _uri(name: str) -> str:
    return quote(name, errors="replace")


def _literal(text: str) -> str:
    """SARIF reads brackets as links, and braces as arguments."""
    return re.sub(r"[\\\[\]]", r"\\\g<0>", text).replace("{", "{{").replace("}", "}}")
