"""The page for the person who signs: what was checked, what is left, and what was not examined.

It is made from the summary alone, so it holds nothing from any document.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from math import ceil
from typing import Literal, NamedTuple

from adversaries.identifiers.kinds import SAFE_HARBOR, plural
from spia_eval.causes.leaks import KINDS, SOURCES
from spia_eval.causes.names import attribute_name, identifier_name, listed
from spia_eval.evaluators.leaks import Risk
from spia_eval.evaluators.registry import METRICS
from spia_eval.report.blocks import counted, percent
from spia_eval.report.results import documents_link, groups_of
from spia_eval.stats.comparability import voided, without_references
from spia_eval.store.schema import Result, RunSummary

Status = Literal["left", "none left", "none found", "partly checked", "not checked"]
_IDENTIFIERS, _SENSITIVE = "safe_harbor_removed", "sensitive_protection"
# Kinds of leak that are an identifier of the document's own, standing as it stood.
_STANDING = ("scanned", "quasi")


class Check(NamedTuple):
    name: str
    status: Status
    # How many were found in the originals, and how many findings are open.
    numbers: tuple[int, int] | None = None
    remark: str = ""
    link: str = ""


class SignerPage:
    """One method on one dataset."""

    def __init__(self, result: Result, summary: RunSummary) -> None:
        self.result, self.not_examined = result, list(_not_examined(result))
        self.identifiers, self.sensitive = list(_identifiers(result)), list(_sensitive(result))
        risks = (_risk(result, risk) for source in SOURCES.values() for risk in source.risks)
        self.risks = sorted(risks, key=lambda check: check.name, reverse=True)
        self.gates = [gate for gate in summary.gates if gate.row == result.row]

    @property
    def conclusion(self) -> str:
        parts = self.identifiers, self.risks, self.sensitive
        identifiers, risks, facts = (sum(row.status == "left" for row in rows) for rows in parts)
        left = [
            f"{identifiers} of the {len(self.identifiers)} identifiers" * bool(identifiers),
            f"{risks} of the {len(self.risks)} risks" * bool(risks),
            f"{counted(facts, 'kind')} of sensitive fact" * bool(facts),
        ]
        statuses = Counter(row.status for rows in parts for row in rows)
        said = ["The checks raised no finding in the text that they read."]
        if any(left):
            said = [f"Left: {listed(list(filter(None, left)))}."]
        elif len(statuses) == 1 and "not checked" in statuses:
            said = ["Nothing was measured."]
        if unread := sum(_not_judged(self.result, _IDENTIFIERS).values()):
            share = f"{unread:,} of {counted(self.result.documents, 'document')}"
            said.append(f"Not read for identifiers, and may leak in full: {share}.")
        unchecked = statuses["not checked"] + statuses["partly checked"]
        said.append(f"Not checked, or only in part: {counted(unchecked, 'row')} below.")
        return " ".join(said)

    @property
    def decisions(self) -> str:
        if (review := self.result.review) is None:
            return "No reader has reviewed the findings."
        everywhere = f" ({counted(n, 'value')} everywhere)" if (n := review.everywhere) else ""
        return (
            f"A reader confirmed {counted(review.confirmed, 'finding')}, dismissed "
            f"{review.dismissed:,}{everywhere} and marked {counted(review.missed, 'passage')} as "
            "missed. Dismissed findings are not counted below."
        )

    @property
    def may_remain(self) -> str:
        review = self.result.review
        if review is None or review.bound is None:
            return (
                "How many of the rows that passed still leak is unknown: the checks cannot count "
                "what they miss, and no reader has gone through a random sample."
            )
        read = f"{review.sample_read:,} read, {review.sample_leaked or 'none'} leaked"
        if review.sample_skipped:
            read += f", and {review.sample_skipped:,} not yet read count as leaks"
        return (
            f"Of a random sample of the rows that passed, {read}: with 95% confidence under "
            f"{ceil(1000 * review.bound) / 10:g}% of the released rows do."
        )


def signer_pages(summary: RunSummary) -> list[SignerPage]:
    """Nobody signs for a comparison, nor for a reference line unless nothing else was run."""
    results = (result for group in groups_of(summary) for result in group.best_first())
    audited = [result for result in results if result.is_audit and summary.kind != "comparison"]
    return [SignerPage(result, summary) for result in without_references(audited)]


def _identifiers(result: Result) -> Iterator[Check]:
    found = _found(result, _IDENTIFIERS, "kind")
    left = {k: counts for k, counts in result.leaks.items() if KINDS[k].about == "identifier"}
    named = {kind for kinds in SAFE_HARBOR.values() for kind in kinds or ()}
    others = {*found, *(kind for counts in left.values() for kind in counts)} - named
    for name, listed_kinds in SAFE_HARBOR.items():
        kinds = sorted(others) if listed_kinds == () else listed_kinds or ()
        own = {(leak, k): left[leak][k] for leak in left for k in kinds if k in left[leak]}
        if listed_kinds is None or not (own or "scan" in result.evaluators):
            yield Check(name, "not checked")
            continue
        numbers = sum(found.get(kind, 0) for kind in kinds), sum(own.values())
        remark = ", ".join(_apart(own, by_kind=len(listed_kinds) != 1))
        names = "|".join(dict.fromkeys(identifier_name(kind) for _, kind in own))
        link = documents_link(result, identifier=names) if own else ""
        yield Check(name, _status(result, _IDENTIFIERS, *numbers), numbers, remark, link)


def _apart(left: Mapping[tuple[str, str], int], *, by_kind: bool) -> Iterator[str]:
    """Those that were changed or came from elsewhere are said apart from those that stand."""
    kinds, elsewise = Counter[str](), Counter[str]()
    for (leak, kind), number in left.items():
        kinds[kind] += number
        elsewise[leak] += number * (leak not in _STANDING)
    yield from (f"{plural(kind)} {number:,}" for kind, number in kinds.items() if by_kind)
    yield from (f"of which {counted(n, KINDS[leak].unit)}" for leak, n in elsewise.items() if n)


def _risk(result: Result, risk: Risk) -> Check:
    """A figure that a warning voids can still show a leak, but not that there is none."""
    value = result.value(risk.metric)
    shown_by = {kind: n for kind in risk.shown_by if (n := result.documents_with.get(kind.name))}
    said = [f"{kind.label}: in {counted(n, 'output')}." for kind, n in shown_by.items()]
    if value is None:
        why = result.why_null.get(risk.metric, "it was not among the evaluators")
        remark = " ".join([*said, f"Not measured: {why}."])
        return Check(risk.name, "left" if shown_by else "not checked", remark=remark)
    counts = result.counts.get(METRICS[risk.metric].evaluator, {})
    said.append(f"{risk.words(counts, result.settings)} That is {percent(1 - value)}")
    untouched = result.value(f"{risk.metric}_original")
    said[-1] += "." if untouched is None else f", against {percent(1 - untouched)} untouched."
    if doubt := voided(result, risk.metric):
        said.append(f"It may be more. {doubt}")
    status = _status(result, risk.metric, 0, int(value < 1 or bool(shown_by)))
    return Check(risk.name, status, remark=" ".join(said))


def _sensitive(result: Result) -> Iterator[Check]:
    tags = [tag for tag in result.settings.get("sensitive_tags", "").split(",") if tag]
    found, left = _found(result, _SENSITIVE, "tag"), result.leaks.get("sensitive", {})
    if not tags or "sensitive_facts" not in result.counts.get("sensitive", {}):
        yield Check("Health, beliefs and the like", "not checked")
        return
    for tag in tags:
        numbers = found.get(tag, 0), left.get(tag, 0)
        link = documents_link(result, attribute=tag) if tag in left else ""
        yield Check(attribute_name(tag), _status(result, _SENSITIVE, *numbers), numbers, link=link)


def _not_examined(result: Result) -> Iterator[str]:
    for what, metric in (("Identifiers", _IDENTIFIERS), ("What can be inferred", "cpr")):
        for reason, number in _not_judged(result, metric).items():
            yield f"{what}, in {counted(number, 'document')} {reason}."
    if new := result.counts.get("scan", {}).get("new_identifiers"):
        yield f"Whether the numbers and addresses that only the outputs have ({new:,.0f}) are fake."
    if ignored := result.settings.get("scan_ignored"):
        yield f"{counted(int(ignored), 'value')} that the patterns file tells the scan to ignore."
    yield "Other documents, other columns, attachments, images and sound."
    yield "Years of birth that imply an age over 89, and three-digit ZIP codes of small areas."
    yield (
        "Whatever the scan and the adversary miss in the originals, and what a reader knows from "
        "elsewhere."
    )


def _not_judged(result: Result, metric: str) -> Mapping[str, int]:
    """The documents that the metric says nothing about, by reason."""
    if metric in result.coverage:
        return result.coverage[metric].not_judged
    # An earlier release did not store which evaluator could not read a document.
    gaps = {"that failed": result.failed, "left unchecked": result.documents_with.get("unchecked")}
    ran = METRICS[metric].evaluator in result.evaluators
    return {reason: number for reason, number in gaps.items() if number and ran}


def _found(result: Result, metric: str, dimension: str) -> Mapping[str, int]:
    return {name: round(each.count) for name, each in result.slices(metric, dimension).items()}


def _status(result: Result, metric: str, found: int, left: int) -> Status:
    unread = sum(_not_judged(result, metric).values())
    if left:
        return "left"
    if voided(result, metric) or unread >= result.documents:
        return "not checked"
    return "partly checked" if unread else "none left" if found else "none found"
