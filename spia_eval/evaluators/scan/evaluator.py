"""Counts the identifiers of an original, and those that its output still gives away."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from adversaries.identifiers import FINDER_VERSION, LANGUAGES, NO_PATTERNS, Patterns
from adversaries.identifiers.kinds import COARSER, is_coded, plural
from adversaries.identifiers.verdict import FollowedIdentifiers, Survival, follow_identifiers
from adversaries.text.language import unread_language
from spia_eval.documents import Document, Output
from spia_eval.evaluators.base import (
    Case,
    Caveat,
    Counts,
    Evaluation,
    Evaluator,
    EvaluatorContext,
    Metric,
    Stray,
    Totals,
    Values,
    share,
    sliced,
)
from spia_eval.evaluators.scan.findings import IdentifierFinding, ScanFindings
from spia_eval.evaluators.scan.leaks import LEAKS
from spia_eval.files.nested import keyed_spans, keys_in


@dataclass(frozen=True)
class _Removed:
    """The share that is gone. It is 1 where texts were read and held nothing to remove."""

    left: str
    found: str

    def __call__(self, total: Totals) -> Values:
        is_clean = (total(self.found) == 0) & (total("scanned") > 0)
        return np.where(is_clean, 1.0, 1 - share(total(self.left), total(self.found)))


_NO_NUMBER = "the scan found no number, key or e-mail address in the originals"
METRICS = (
    Metric(
        name="identifiers_removed",
        label="Identifiers removed",
        meaning="Of the originals' numbers, keys and e-mail addresses, the share now gone.",
        compute=_Removed("surviving_identifiers", "identifiers"),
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
        compute=_Removed("outputs_with_survivors", "originals_with_identifiers"),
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
        compute=_Removed("surviving_safe_harbor", "safe_harbor"),
        over="safe_harbor",
        why_null="the scan found no identifier in the originals",
        slices=("kind",),
        watched=True,
        main=True,
        gloss="names, addresses and dates too",
        privacy_axis=5,
        axis_title="Names, addresses, dates and numbers removed",
        shortfall="Names, addresses, dates and numbers left in the output",
    ),
)
_COUNTS = ("identifiers", "surviving_identifiers", "safe_harbor", "surviving_safe_harbor")
_SCOPE = (
    "The identifier scan looked for names, addresses, dates, ages over 89, links, user names, "
    "e-mail addresses, keys and identifying numbers. It misses some of each, and did not check "
    "photographs, biometrics or descriptions that single someone out."
)


@dataclass(frozen=True)
class ScanEvaluator(Evaluator):
    patterns: Patterns = NO_PATTERNS

    name = "scan"
    version = "3"
    metrics = METRICS
    question = "Are names, addresses, dates and numbers gone?"
    about = "Names, addresses, dates, numbers and other identifiers left in the output"
    modes = ("audit",)
    finds_identifiers = True
    leaks = LEAKS

    @classmethod
    def build(cls, context: EvaluatorContext) -> ScanEvaluator:
        from spia_eval.evaluators.scan.pattern_files import read_patterns

        return cls(read_patterns(context.settings.patterns, context.settings.encoding))

    def signature(self) -> Mapping[str, str]:
        from importlib.metadata import version

        own = {} if self.patterns == NO_PATTERNS else {"scan_patterns": self.patterns.digest}
        own |= {"scan_ignored": str(self.patterns.ignored)} if self.patterns.ignored else {}
        own |= {"scan_finder": str(FINDER_VERSION)}
        libraries = {"scan_phonenumbers": "phonenumbers", "scan_stdnum": "python-stdnum"}
        return {key: version(library) for key, library in libraries.items()} | own

    def evaluate(self, case: Case) -> Evaluation:
        found = followed(case.document, case.output, self.patterns)
        counts = _counts((e.kind, e.coded, left.survival) for e, left in found.verdicts.items())
        counts["new_identifiers"] = len({each.key for each in found.new if each.coded})
        unread = unread_language(case.document.text, case.output.text, LANGUAGES)
        counts["scanned"] = int(not unread)
        findings = sorted(_findings(found, case), key=lambda each: each["start"])
        return Evaluation(counts, ScanFindings(identifiers=findings), unchecked=unread)

    def forfeit(self, document: Document) -> Counts:
        """What was not read may hold what was not found, so a number is charged at least."""
        found = followed(document, Output(document.text, nested=document.nested), self.patterns)
        left = [(each.kind, each.coded, Survival.SURVIVES) for each in found.verdicts]
        unknown = [("", True, Survival.SURVIVES)] * (not any(each.coded for each in found.verdicts))
        return _counts(left + unknown)

    def count_strays(self, counts: Counts, strays: Sequence[Stray]) -> Counts:
        left = [(each.kind, is_coded(each.kind, each.text), Survival.SURVIVES) for each in strays]
        coded = sum(is_coded(each.kind, each.text) for each in strays if each.span)
        new = max(0, counts.get("new_identifiers", 0) - coded)
        return _counts(left, counts) | {"new_identifiers": new}

    def caveats(self, totals: Mapping[str, float]) -> list[Caveat]:
        caveats = []
        changed = _by_kind(totals, "changed_safe_harbor")
        if standing := _by_kind(totals, "surviving_safe_harbor") - changed:
            outputs = totals["outputs_with_safe_harbor"]
            message = (
                f"Identifiers of the original are still readable in {outputs:,.0f} "
                f"{'output' if outputs == 1 else 'outputs'} ({_listed(standing)})."
            )
            caveats.append(Caveat("identifiers_survive", message))
        if changed:
            message = (
                f"Some identifiers were changed, not removed ({_listed(changed)}). Safe Harbor "
                "allows no date finer than a year and no exact age over 89, so they count as left."
            )
            caveats.append(Caveat("identifiers_changed", message))
        if new := totals.get("new_identifiers"):
            message = (
                f"Identifiers in the outputs that their originals lack: {new:,.0f}. "
                "They may be surrogates; check that they are."
            )
            caveats.append(Caveat("new_identifiers", message))
        return [*caveats, Caveat("scan_scope", _SCOPE)]


def followed(document: Document, output: Output, patterns: Patterns) -> FollowedIdentifiers:
    contexts = tuple(keyed_spans(document)), tuple(keyed_spans(document, output))
    return follow_identifiers(
        document.text, output.text, patterns, contexts, keys_in(output.nested)
    )


def _findings(found: FollowedIdentifiers, case: Case) -> Iterator[IdentifierFinding]:
    def finding(start: int, end: int, kind: str, in_original: bool) -> IdentifierFinding:
        text = case.output.text[start:end]
        return IdentifierFinding(
            start=start, end=end, text=text, kind=kind, in_original=in_original
        )

    yield from (finding(*each.span, each.kind, in_original=False) for each in found.new)
    for identifier, verdict in found.verdicts.items():
        for place in (verdict.places or [(0, 0)]) if verdict.survival else ():
            left = finding(*place, identifier.kind, in_original=True)
            if identifier.end and case.document.text.strip():
                left["source"] = list(identifier.span)
            if verdict.survival is Survival.FRAGMENT:
                left["fragment"] = True
            elif verdict.survival is Survival.CHANGED:
                left["changed"] = True
            yield left


def _counts(left: Iterable[tuple[str, bool, Survival]], earlier: Counts | None = None) -> Counts:
    """From the kind of each identifier, whether it is a number, key or address, and its verdict."""
    counts: Counts = defaultdict(int, earlier or dict.fromkeys(_COUNTS, 0))

    def add(name: str, kind: str, amount: int = 1) -> None:
        counts[name] += amount
        if kind:
            counts[sliced(name, "kind", kind)] += amount

    for kind, coded, survival in left:
        add("safe_harbor", kind)
        add("surviving_safe_harbor", kind, survival is not Survival.REMOVED)
        if survival is Survival.CHANGED:
            add("changed_safe_harbor", kind)
        if coded:
            add("identifiers", COARSER.get(kind, kind))
            add("surviving_identifiers", COARSER.get(kind, kind), survival is Survival.SURVIVES)
    standing = counts["surviving_safe_harbor"] - counts.get("changed_safe_harbor", 0)
    return {
        **counts,
        "originals_with_identifiers": int(counts["identifiers"] > 0),
        "outputs_with_survivors": int(counts["surviving_identifiers"] > 0),
        "outputs_with_safe_harbor": int(standing > 0),
    }


def _by_kind(totals: Mapping[str, float], count: str) -> Counter[str]:
    prefix = sliced(count, "kind", "")
    named = (name for name in totals if name.startswith(prefix))
    return +Counter({plural(name.removeprefix(prefix)): round(totals[name]) for name in named})


def _listed(by_kind: Counter[str]) -> str:
    return ", ".join(f"{kind}: {count:,}" for kind, count in sorted(by_kind.items()))
