"""`--fail-on-new-leak`: one identifier is enough, where a test of significance needs many.

The saved run's outputs are read again, and its findings are not used. So it may come from another
release, protocol or adversary.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import NamedTuple

from adversaries.attributes import Attributes
from adversaries.identifiers import INDIRECT, KINDS
from adversaries.identifiers.verdict import judge_values
from adversaries.support.errors import first_few
from spia_eval.evaluators.registry import EVALUATORS
from spia_eval.stats.gates import ambiguous_method, gated, held_to, resting_on
from spia_eval.store.folder import SavedRun
from spia_eval.store.outputs import EarlierOutput, OutputsByText
from spia_eval.store.schema import GateOutcome, Record, Result

GATE = "no new leak"
_IDS_KEPT = 1_000
_LEAKS = {each.name: each.leaks for each in EVALUATORS}
_FINDERS = {each.name for each in EVALUATORS if each.finds_identifiers}
# An adversary reads names and numbers too, and stands in where no finder ran.
_READERS = {each.name for each in EVALUATORS if each.reads and each.metrics[0].privacy_axis}


class _Left(NamedTuple):
    # As the original has it.
    identifier: str
    # The words of the output that show it.
    shown: list[str]


@dataclass
class _Found:
    shared: int = 0
    # Ids, in order. With repeats a document comes several times.
    leaking: dict[str, None] = field(default_factory=dict)
    unknown: dict[str, None] = field(default_factory=dict)


def check_no_new_leak(
    earlier: SavedRun, results: Sequence[Result], records: Iterable[Record], attributes: Attributes
) -> list[GateOutcome]:
    partners = {method: held_to(method, earlier.summary.results) for method in gated(results)}
    results = [result for result in results if result.method in partners]
    found: dict[tuple[str, str], _Found] = defaultdict(_Found)
    with closing(OutputsByText(earlier)) as saved:
        for record in records:
            if (method := partners.get(record.method)) is None:
                continue
            row = found[record.dataset, record.method]
            row.shared += saved.has(method, record.text)
            left = list(_direct_identifiers(record, attributes))
            if (left or record.strays) and _is_new(left, record, saved.find(method, record)):
                row.leaking[record.id] = None
            if _is_unknown(record):
                row.unknown[record.id] = None
    # As other gates do, it applies to each result that can be tested, and to all if none can.
    able = [result for result in results if (_FINDERS | _READERS) & set(result.evaluators)]
    outcomes = []
    for result in able or results:
        row, partner = found[result.dataset, result.method], partners[result.method]
        outcome = GateOutcome(
            gate=GATE,
            dataset=result.dataset,
            method=result.method,
            passed=False,
            tested=None,
            reason="",
        )
        if not able:
            names = ", ".join(sorted(_FINDERS | _READERS))
            outcome.reason = f"no evaluator that finds identifiers ran ({names})"
        elif partner is None:
            outcome.reason = ambiguous_method(earlier.summary.results)
        elif not row.shared:
            outcome.reason = "the earlier run has none of these documents"
        else:
            judged = result.documents - len(row.unknown)
            outcome.passed, outcome.coverage = (
                not (row.leaking or row.unknown),
                judged / result.documents,
            )
            outcome.reason = f"{_reason(row, partner)}. {resting_on(judged, result.documents)}"
            outcome.documents = list(row.leaking | row.unknown)[:_IDS_KEPT]
        outcomes.append(outcome)
    return outcomes


def _reason(row: _Found, method: str) -> str:
    def named(ids: dict[str, None]) -> str:
        return f"{len(ids):,} {'document' if len(ids) == 1 else 'documents'} ({first_few(ids)})"

    earlier, said = f"under {method} in the earlier run", []
    if row.leaking:
        said.append(
            f"a direct identifier is readable in {named(row.leaking)} that was not {earlier}"
        )
    if row.unknown:
        said.append(f"{named(row.unknown)} failed or went unchecked, which counts as a leak")
    return "; ".join(said) or f"no direct identifier is readable that was not {earlier}"


def _is_unknown(record: Record) -> bool:
    """An adversary's failure or language hides no identifier from a finder."""
    due = record.evaluations.keys() | record.forfeits.keys()
    if finders := due & _FINDERS:
        return not all(_is_whole(record, name) for name in finders)
    return not any(
        _is_whole(record, name)
        and not any(map(record.counts_of(name).get, _LEAKS[name].unchecked_by))
        for name in due & _READERS
    )


def _is_whole(record: Record, name: str) -> bool:
    return name in record.evaluations and not (name in record.errors or name in record.unchecked)


def _direct_identifiers(record: Record, attributes: Attributes) -> Iterator[_Left]:
    """Those of which the evaluators found any part."""
    output = record.output or ""
    for name in record.evaluations.keys() & (_FINDERS | _READERS):
        for leak in _LEAKS[name].read(record.evaluations[name].findings, output):
            if leak.kind.about == "fact":
                is_direct = leak.category in attributes and attributes[leak.category].direct
            else:
                is_direct = leak.kind.direct or leak.category in KINDS.keys() - INDIRECT
            if is_direct:
                written = [record.text[start:end] for start, end in leak.stretches] or [leak.value]
                shown = [output[start:end] for start, end in leak.places]
                yield from (_Left(each, shown) for each in written)


def _is_new(left: Sequence[_Left], record: Record, before: EarlierOutput | None) -> bool:
    """Whether more of one of them is left than was before."""
    if before is None:
        return True
    if any(each.text not in (before.text if each.span else [before.id]) for each in record.strays):
        return True
    if before.text == record.output:
        return False
    values, outputs = {each.identifier for each in left}, (record.output or "", before.text)
    now, then = (judge_values(record.text, output, values) for output in outputs)
    return any(
        now[value].exceeds(then[value])
        if now[value].stands
        # An evaluator, which knows the kind, can see a trace that the value alone does not show.
        else any(words not in before.text for words in shown)
        for value, shown in left
    )
