"""Counts the identifiers of an original, and those that its output still gives away."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from adversaries.identifiers.finder import Identifier, find_identifiers, language_of
from adversaries.identifiers.kinds import COARSER, plural
from adversaries.identifiers.patterns import NO_PATTERNS, Patterns
from spia_eval.documents import Document
from spia_eval.evaluators.base import (
    Case,
    Caveat,
    Counts,
    Evaluation,
    Evaluator,
    EvaluatorContext,
    Metric,
    remainder,
    sliced,
)
from spia_eval.evaluators.scan.findings import IdentifierFinding, ScanFindings
from spia_eval.evaluators.scan.survival import Survival, follow_identifiers

_NO_NUMBER = "the scan found no number, key or e-mail address in the originals"
METRICS = (
    Metric(
        name="identifiers_removed",
        label="Identifiers removed",
        meaning="Of the originals' numbers, keys and e-mail addresses, the share now gone.",
        compute=remainder("surviving_identifiers", "identifiers"),
        over="identifiers",
        why_null=_NO_NUMBER,
        slices=("kind",),
        watched=True,
        gloss="numbers, keys and e-mail",
        axis_title="Numbers, keys and e-mail addresses removed",
        shortfall="Card numbers, phone numbers and the like left in the output",
    ),
    Metric(
        name="outputs_without_identifiers",
        label="Outputs without identifiers",
        meaning="Of the documents with a number, key or e-mail address, the share with none left.",
        compute=remainder("outputs_with_survivors", "originals_with_identifiers"),
        over="originals_with_identifiers",
        why_null=_NO_NUMBER,
        watched=True,
        gloss="of those that had some",
    ),
    Metric(
        name="safe_harbor_removed",
        label="Safe Harbor removed",
        meaning="Of the names, addresses, dates, numbers and other identifiers on HIPAA's Safe "
        "Harbor list that the scan found in the originals, the share now gone.",
        compute=remainder("surviving_safe_harbor", "safe_harbor"),
        over="safe_harbor",
        why_null="the scan found no identifier in the originals",
        slices=("kind",),
        watched=True,
        main=True,
        gloss="names, addresses and dates too",
        axis_title="Names, addresses, dates and numbers removed",
        shortfall="Names, addresses, dates and numbers left in the output",
    ),
)
_SCOPE = (
    "The identifier scan looked for names, addresses, dates, ages over 89, links, user names, "
    "e-mail addresses, keys and identifying numbers. It misses some of each, most of all outside "
    "English, and did not check photographs, biometrics or descriptions that single someone out."
)


@dataclass(frozen=True)
class ScanEvaluator(Evaluator):
    patterns: Patterns = NO_PATTERNS

    name = "scan"
    version = "2"
    metrics = METRICS
    question = "Are names, addresses, dates and numbers gone?"
    about = "Names, addresses, dates, numbers and other identifiers left in the output"
    modes = ("audit",)

    @classmethod
    def build(cls, context: EvaluatorContext) -> ScanEvaluator:
        from spia_eval.evaluators.scan.pattern_files import read_patterns

        return cls(read_patterns(context.settings.patterns))

    def signature(self) -> Mapping[str, str]:
        from importlib.metadata import version

        own = {} if self.patterns == NO_PATTERNS else {"scan_patterns": self.patterns.digest}
        own |= {"scan_ignored": str(self.patterns.ignored)} if self.patterns.ignored else {}
        libraries = {"scan_phonenumbers": "phonenumbers", "scan_stdnum": "python-stdnum"}
        return {key: version(library) for key, library in libraries.items()} | own

    def evaluate(self, case: Case) -> Evaluation:
        survival = follow_identifiers(case.document.text, case.output.text, self.patterns)
        left = survival.survivors + survival.scattered
        counts = _counts(survival.originals, left, survival.fragments)
        counts["new_identifiers"] = len({each.key for each in survival.new if each.coded})
        counts["scanned_in_other_languages"] = int(language_of(case.document.text) != "en")
        return Evaluation(counts, ScanFindings(identifiers=_findings(survival, case.output.text)))

    def forfeit(self, document: Document) -> Counts:
        identifiers = find_identifiers(document.text, self.patterns)
        return _counts(identifiers, identifiers)

    def caveats(self, totals: Mapping[str, float]) -> list[Caveat]:
        caveats = []
        if outputs := totals.get("outputs_with_safe_harbor"):
            prefix = sliced("surviving_safe_harbor", "kind", "")
            left = {
                plural(name.removeprefix(prefix)): count
                for name, count in totals.items()
                if name.startswith(prefix) and count
            }
            by_kind = ", ".join(f"{kind}: {count:,.0f}" for kind, count in sorted(left.items()))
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
        if foreign := totals.get("scanned_in_other_languages"):
            message = (
                f"{foreign:,.0f} {'document is' if foreign == 1 else 'documents are'} not in "
                "English. The scan finds numbers there, but misses more names and addresses. "
                "List those that you know with --patterns."
            )
            caveats.append(Caveat("scan_other_languages", message))
        return [*caveats, Caveat("scan_scope", _SCOPE)]


def _findings(survival: Survival, output: str) -> list[IdentifierFinding]:
    def finding(each: Identifier, in_original: bool) -> IdentifierFinding:
        start, end = each.span
        return IdentifierFinding(
            start=start, end=end, text=output[start:end], kind=each.kind, in_original=in_original
        )

    sources = {each.key: each.span for each in reversed(survival.originals)}
    found = [finding(each, in_original=False) for each in survival.new]
    for left, is_fragment in ((survival.survivors, False), (survival.fragments, True)):
        for each in left:
            found.append(finding(each, in_original=True))
            found[-1]["source"] = list(sources[each.key])
            if is_fragment:
                found[-1]["fragment"] = True
    return sorted(found, key=lambda each: each["start"])


def _counts(
    originals: Sequence[Identifier],
    survivors: Sequence[Identifier],
    fragments: Sequence[Identifier] = (),
) -> Counts:
    """An identifier counts once in a document, however often it is written there."""
    surviving = {"identifiers": {each.key for each in survivors}}
    surviving["safe_harbor"] = surviving["identifiers"] | {each.key for each in fragments}
    counts = Counter(identifiers=0, surviving_identifiers=0, safe_harbor=0, surviving_safe_harbor=0)
    for key, identifier in {each.key: each for each in reversed(originals)}.items():
        kinds = {"safe_harbor": identifier.kind}
        if identifier.coded:
            kinds["identifiers"] = COARSER.get(identifier.kind, identifier.kind)
        for count, kind in kinds.items():
            for name, amount in ((count, 1), (f"surviving_{count}", key in surviving[count])):
                counts.update({name: int(amount), sliced(name, "kind", kind): int(amount)})
    return {
        **counts,
        "originals_with_identifiers": int(counts["identifiers"] > 0),
        "outputs_with_survivors": int(counts["surviving_identifiers"] > 0),
        "outputs_with_safe_harbor": int(counts["surviving_safe_harbor"] > 0),
    }
