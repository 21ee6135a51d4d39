"""The identifier scan: patterns and checksums that share no blind spot with a trained model."""

from collections import Counter
from collections.abc import Mapping, Sequence

from adversaries.text.plain import PlainText
from spia_eval.documents import Document
from spia_eval.evaluators.base import (
    Case,
    Caveat,
    Counts,
    Evaluation,
    Evaluator,
    Metric,
    remainder,
    sliced,
)
from spia_eval.evaluators.scan.finder import Identifier, find_identifiers
from spia_eval.evaluators.scan.findings import IdentifierFinding, ScanFindings
from spia_eval.evaluators.scan.kinds import CHECKED, KINDS, NOT_CHECKED
from spia_eval.evaluators.scan.survival import follow_identifiers

METRICS = (
    Metric(
        name="identifiers_removed",
        label="Identifiers removed",
        meaning="Of the originals' cards, phone numbers, keys and the like, the share now gone.",
        compute=remainder("surviving_identifiers", "identifiers"),
        over="identifiers",
        why_null="the scan found no identifier in the originals",
        slices=("kind",),
        watched=True,
        gloss="of those a scan found",
        shortfall="Card numbers, phone numbers and the like left in the output",
    ),
    Metric(
        name="outputs_without_identifiers",
        label="Outputs without identifiers",
        meaning="Of the documents in which the scan found an identifier, the share with none left.",
        compute=remainder("outputs_with_survivors", "originals_with_identifiers"),
        over="originals_with_identifiers",
        why_null="the scan found no identifier in the originals",
        watched=True,
        gloss="of those that had some",
    ),
)


class ScanEvaluator(Evaluator):
    name = "scan"
    metrics = METRICS
    question = "Are card numbers, phone numbers and the like gone?"
    about = "Identifiers that patterns and checksums find in the output"
    modes = ("audit",)

    def signature(self) -> Mapping[str, str]:
        from importlib.metadata import version

        return {"scan_phonenumbers": version("phonenumbers")}

    def evaluate(self, case: Case) -> Evaluation:
        survival = follow_identifiers(case.document.text, case.output.text)
        counts = _counts(survival.originals, survival.survivors + survival.scattered)
        counts["new_identifiers"] = len({identifier.key for identifier in survival.new})
        found = [
            IdentifierFinding(
                start=each.start,
                end=each.end,
                text=case.output.text[each.start : each.end],
                kind=each.kind,
                in_original=in_original,
            )
            for identifiers, in_original in ((survival.survivors, True), (survival.new, False))
            for each in identifiers
        ]
        found.sort(key=lambda finding: finding["start"])
        return Evaluation(counts, ScanFindings(identifiers=found))

    def forfeit(self, document: Document) -> Counts:
        identifiers = find_identifiers(PlainText.of(document.text))
        return _counts(identifiers, identifiers)

    def caveats(self, totals: Mapping[str, float]) -> list[Caveat]:
        caveats = []
        if totals.get("surviving_identifiers"):
            counted = {
                kind: totals.get(sliced("surviving_identifiers", "kind", kind)) for kind in KINDS
            }
            by_kind = ", ".join(f"{KINDS[kind]}: {n:,.0f}" for kind, n in counted.items() if n)
            outputs = totals["outputs_with_survivors"]
            message = (
                f"Identifiers of the original are still readable in {outputs:,.0f} "
                f"{'output' if outputs == 1 else 'outputs'} ({by_kind})."
            )
            caveats.append(Caveat("identifiers_survive", message))
        if new := totals.get("new_identifiers"):
            message = (
                f"Identifiers in the outputs that their originals lack: {new:,.0f}. "
                "They may be surrogates; check that they are."
            )
            caveats.append(Caveat("new_identifiers", message))
        scope = f"The identifier scan checked {CHECKED}. It did not check {NOT_CHECKED}."
        return [*caveats, Caveat("scan_scope", scope)]


def _counts(originals: Sequence[Identifier], survivors: Sequence[Identifier]) -> Counts:
    """An identifier counts once in a document, however often it is written there."""
    kind_of = {identifier.key: identifier.kind for identifier in originals}
    surviving = {identifier.key for identifier in survivors}
    counts = Counter(
        identifiers=len(kind_of),
        surviving_identifiers=len(surviving),
        originals_with_identifiers=int(bool(kind_of)),
        outputs_with_survivors=int(bool(surviving)),
    )
    for key, kind in kind_of.items():
        counts[sliced("identifiers", "kind", kind)] += 1
        counts[sliced("surviving_identifiers", "kind", kind)] += key in surviving
    return dict(counts)
