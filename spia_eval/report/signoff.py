"""The page for the person who signs: what was checked, what is left, and what was not examined.

It is made from the summary alone, so it holds nothing from any document.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import ceil
from typing import Literal, NamedTuple

from adversaries.identifiers.kinds import SAFE_HARBOR, plural
from spia_eval.causes.names import attribute_name, listed
from spia_eval.report.decisions import best_first, verdict_of
from spia_eval.report.groups import groups_of, is_audit
from spia_eval.report.links import documents_link
from spia_eval.report.numbers import counted, percent
from spia_eval.report.topics import value_of
from spia_eval.stats.comparability import voided
from spia_eval.stats.verdicts import is_reference
from spia_eval.store.schema import GateOutcome, Result, RunSummary

Status = Literal["left", "none left", "none found", "not checked"]


class Tally(NamedTuple):
    found: int
    left: int


@dataclass(frozen=True)
class Row:
    name: str
    status: Status
    tally: Tally | None = None
    remark: str = ""
    link: str = ""


@dataclass(frozen=True)
class Sheet:
    """One method on one dataset."""

    result: Result
    identifiers: list[Row]
    risks: list[Row]
    sensitive: list[Row]
    not_examined: list[str]
    gates: list[GateOutcome]

    @property
    def conclusion(self) -> str:
        parts = self.identifiers, self.risks, self.sensitive
        identifiers, risks, facts = (sum(row.status == "left" for row in rows) for rows in parts)
        left = [
            f"{identifiers} of the 18 identifiers" * bool(identifiers),
            f"{risks} of the 3 risks" * bool(risks),
            f"{counted(facts, 'kind')} of sensitive fact" * bool(facts),
        ]
        unchecked = sum(row.status == "not checked" for rows in parts for row in rows)
        said = "The checks that ran found nothing left."
        if any(left):
            said = f"Left: {listed(list(filter(None, left)))}."
        elif unchecked == sum(map(len, parts)):
            said = "Nothing was measured."
        said += f" Not checked: {counted(unchecked, 'row')} below."
        if failed := self.result.failed:
            said += f" {counted(failed, 'document')} failed, and may have leaked in full."
        return said


def sheets(summary: RunSummary) -> list[Sheet]:
    """Nobody signs for a reference line, unless nothing else was run."""
    audited = [
        result
        for group in groups_of(summary)
        for result in best_first(group, verdict_of(summary, group))
        if is_audit(result)
    ]
    return [
        Sheet(
            result,
            list(_identifiers(result)),
            [_singling_out(result), _linkability(result), _inference(result)],
            _sensitive(result),
            list(_not_examined(result)),
            [g for g in summary.gates if (g.dataset, g.method) == (result.dataset, result.method)],
        )
        for result in [each for each in audited if not is_reference(each)] or audited
    ]


def _identifiers(result: Result) -> Iterator[Row]:
    scanned = "safe_harbor" in result.counts.get("scan", {})
    tallies = _tallies(result, "safe_harbor_removed", "kind")
    doubted = bool(voided(result, "safe_harbor_removed"))
    listed_kinds = {kind for kinds in SAFE_HARBOR.values() for kind in kinds or ()}
    for name, kinds in SAFE_HARBOR.items():
        if kinds is None or not scanned:
            yield Row(name, "not checked")
            continue
        own = {k: t for k, t in tallies.items() if k in kinds or not (kinds or k in listed_kinds)}
        tally = Tally(sum(t.found for t in own.values()), sum(t.left for t in own.values()))
        left = {kind: each.left for kind, each in own.items() if each.left}
        by_kind = ", ".join(f"{plural(kind)} {number:,}" for kind, number in left.items())
        link = _link(result, identifier=max(left, key=left.__getitem__)) if left else ""
        yield Row(name, _status(tally, doubted), tally, by_kind if len(kinds) != 1 else "", link)


def _singling_out(result: Result) -> Row:
    counts, settings = result.counts.get("linkage", {}), result.settings
    among = "these documents' own people, which overstates the risk"
    if settings.get("linkage_population") != "corpus":
        among = "the population that was given"
    people = counted(counts.get("people", 0), "person", "people")
    said = (
        f"{counts.get('singled_out', 0):,.0f} of {people} can be picked out, by an identifier or "
        f"by facts that fit fewer than {settings.get('linkage_k')} of {among}."
    )
    return _risk(result, "Singling out", "not_singled_out", said)


def _linkability(result: Result) -> Row:
    counts = result.counts.get("linkage", {})
    row = _risk(
        result,
        "Linkability",
        "not_linked",
        f"{counts.get('linked', 0):,.0f} of {counted(counts.get('linkable', 0), 'output')} can be "
        "matched to another document of the same person.",
    )
    ties = [
        f"Outputs that {words}: {counts[name]:,.0f}."
        for name, words in (
            ("outputs_tied", "share an identifier or a pseudonym with another"),
            ("outputs_with_hashes", "hold an unsalted hash of what was removed"),
        )
        if counts.get(name)
    ]
    return Row(row.name, "left", remark=" ".join([*ties, row.remark])) if ties else row


def _inference(result: Result) -> Row:
    inferred = percent(1 - (value_of(result, "cpr") or 0))
    said = f"{inferred} of what the adversary read in the originals can still be inferred."
    return _risk(result, "Inference", "cpr", said)


def _risk(result: Result, name: str, metric: str, said: str) -> Row:
    """A figure that a warning voids can still show a leak, but not that there is none."""
    value, doubt = value_of(result, metric), voided(result, metric)
    if value is None:
        why = result.why_null.get(metric, "it was not among the evaluators")
        return Row(name, "not checked", remark=f"Not measured: {why}.")
    if (untouched := value_of(result, f"{metric}_original")) is not None:
        said += f" That is {percent(1 - value)}, against {percent(1 - untouched)} untouched."
    if doubt:
        remark = f"{said} It may be more. {doubt}" if value < 1 else doubt
        return Row(name, "left" if value < 1 else "not checked", remark=remark)
    return Row(name, "left" if value < 1 else "none found", remark=said)


def _sensitive(result: Result) -> list[Row]:
    tags = [tag for tag in result.settings.get("sensitive_tags", "").split(",") if tag]
    if not tags or "sensitive_facts" not in result.counts.get("sensitive", {}):
        return [Row("Health, beliefs and the like", "not checked")]
    tallies = _tallies(result, "sensitive_protection", "tag")
    doubted = bool(voided(result, "sensitive_protection"))
    rows = []
    for tag in tags:
        tally = tallies.get(tag, Tally(0, 0))
        link = _link(result, attribute=tag) if tally.left else ""
        rows.append(Row(attribute_name(tag), _status(tally, doubted), tally, link=link))
    return rows


def _not_examined(result: Result) -> Iterator[str]:
    if result.failed:
        yield f"{counted(result.failed, 'document')} that failed, which the figures leave out."
    if result.unchecked:
        yield (
            f"The people of {counted(result.unchecked, 'document')} that the adversary could not "
            f"read ({listed(list(result.unchecked_documents))})."
        )
    if nobody := result.counts.get("inference", {}).get("nobody_found"):
        yield f"Inference in {counted(nobody, 'document')} in which the adversary found nobody."
    scan = result.counts.get("scan", {})
    if foreign := scan.get("scanned_in_other_languages"):
        yield f"Many names and addresses in {counted(foreign, 'document')} not in English."
    if new := scan.get("new_identifiers"):
        yield f"Whether the numbers and addresses that only the outputs have ({new:,.0f}) are fake."
    if ignored := result.settings.get("scan_ignored"):
        yield f"{counted(int(ignored), 'value')} that the patterns file tells the scan to ignore."
    yield "Other documents, other columns, ids, file names, attachments, images and sound."
    yield "Years of birth that imply an age over 89, and three-digit ZIP codes of small areas."
    yield (
        "Whatever the scan and the adversary miss in the originals, and what a reader knows from "
        "elsewhere."
    )


def _tallies(result: Result, metric: str, dimension: str) -> Mapping[str, Tally]:
    """What is left in part counts as left."""
    slices = result.breakdowns.get(metric, {}).get(dimension, {})
    return {
        name: Tally(round(each.count), ceil(round(each.count * (1 - each.value), 6)))
        for name, each in slices.items()
        if each.value is not None
    }


def _status(tally: Tally, doubted: bool) -> Status:
    if tally.left:
        return "left"
    return "not checked" if doubted else "none left" if tally.found else "none found"


def _link(result: Result, **filters: str) -> str:
    return documents_link(dataset=result.dataset, method=result.method, **filters)
