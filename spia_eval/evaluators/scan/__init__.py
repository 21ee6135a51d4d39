"""The identifier scan: counts those of an original, and those that its output still gives away."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np

from adversaries.identifiers import FINDER_VERSION, LANGUAGES
from adversaries.identifiers.kinds import COARSER, is_coded, plural
from adversaries.identifiers.patterns import NO_PATTERNS, Patterns
from adversaries.identifiers.verdict.following import FollowedIdentifiers, follow_identifiers
from adversaries.identifiers.verdict.survival import Survival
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
    Ratio,
    Stray,
    Totals,
    Values,
    ratio,
)
from spia_eval.evaluators.counts import add, by_slice, ratio_metric
from spia_eval.evaluators.scan.findings import LEAKS, findings_of, mark_document
from spia_eval.files.nested import keyed_spans, keys_in


def _removed(name: str, meaning: str, left: Ratio, why_null: str, **traits: Any) -> Metric:
    metric = ratio_metric(name, meaning, left, why_null, watched=True, **traits)
    return replace(metric, compute=partial(_share_gone, left))


def _share_gone(left: Ratio, total: Totals) -> Values:
    """It is 1 where texts were read and held nothing to remove."""
    return np.where((total(left.whole) == 0) & (total("scanned") > 0), 1.0, 1 - left(total))


_NO_NUMBER = "the scan found no number, key or e-mail address in the originals"
METRICS = (
    _removed(
        "identifiers_removed",
        "Of the originals' numbers, keys and e-mail addresses, the share now gone.",
        ratio("surviving_identifiers", "identifiers"),
        _NO_NUMBER,
        slices=("kind",),
        gloss="numbers, keys and e-mail",
        axis_title="Numbers, keys and e-mail addresses removed",
        shortfall="Card numbers, phone numbers and the like left in the output",
    ),
    _removed(
        "outputs_without_identifiers",
        "Of the documents with a number, key or e-mail address, the share with none left.",
        ratio("outputs_with_survivors", "originals_with_identifiers"),
        _NO_NUMBER,
        gloss="of those that had some",
    ),
    _removed(
        "safe_harbor_removed",
        "Of the names, addresses, dates, numbers and other identifiers on HIPAA's Safe "
        "Harbor list that the scan found in the originals, the share now gone.",
        ratio("surviving_safe_harbor", "safe_harbor"),
        "the scan found no identifier in the originals",
        label="Safe Harbor removed",
        slices=("kind",),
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
    finds_identifiers = counts_ids = True
    leaks = LEAKS

    @classmethod
    def build(cls, context: EvaluatorContext) -> "ScanEvaluator":
        from spia_eval.evaluators.scan.pattern_files import read_patterns

        return cls(read_patterns(context.settings.patterns, context.settings.encoding))

    def signature(self) -> Mapping[str, str]:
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
        return Evaluation(counts, findings_of(found, case), unchecked=unread)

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


def _counts(left: Iterable[tuple[str, bool, Survival]], earlier: Counts | None = None) -> Counts:
    """From the kind of each identifier, whether it is a number, key or address, and its verdict."""
    counts = dict.fromkeys(_COUNTS, 0.0) | (earlier or {})
    for kind, coded, survival in left:
        add(counts, "safe_harbor", kind=kind)
        add(counts, "surviving_safe_harbor", survival is not Survival.REMOVED, kind=kind)
        if survival is Survival.CHANGED:
            add(counts, "changed_safe_harbor", kind=kind)
        if coded:
            coarse = COARSER.get(kind, kind)
            add(counts, "identifiers", kind=coarse)
            add(counts, "surviving_identifiers", survival is Survival.SURVIVES, kind=coarse)
    mark_document(counts, counts["surviving_safe_harbor"] > counts.get("changed_safe_harbor", 0))
    return counts


def _by_kind(totals: Mapping[str, float], count: str) -> Counter[str]:
    return +Counter({plural(kind): round(n) for kind, n in by_slice(totals, count, "kind").items()})


def _listed(by_kind: Counter[str]) -> str:
    return ", ".join(f"{kind}: {count:,}" for kind, count in sorted(by_kind.items()))
