"""The documents that fail, by id and kind of leak, with no text."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from spia_eval.causes.keys import pseudonym
from spia_eval.causes.leaks import IN_ID, SOURCES, leaks_of, passed, why_unchecked
from spia_eval.causes.names import identifier_name, in_sentence
from spia_eval.evaluators.registry import METRICS
from spia_eval.stats.gates import gated
from spia_eval.store.schema import Record, RunSummary


class FailingDocument(NamedTuple):
    dataset: str
    method: str
    id: str
    # Such as `direct/phone`.
    kinds: list[str]
    words: str


def failing_documents(summary: RunSummary, records: Iterable[Record]) -> Iterator[FailingDocument]:
    """In an audit, those that could not be released. Also those that a failed gate is about."""
    methods = gated(summary.results) if summary.kind == "audit" else set()
    # By result: the evaluators whose gates failed.
    failed = {(r.dataset, r.method): set[str]() for r in summary.results if r.method in methods}
    for gate in (each for each in summary.gates if not each.passed):
        metric = METRICS.get(gate.gate.split("=")[0].split(".")[0].split()[-1])
        failed.setdefault((gate.dataset, gate.method), set()).add(
            metric.evaluator if metric else ""
        )
    for record in records if failed else ():
        if (evaluators := failed.get((record.dataset, record.method))) is None:
            continue
        gated_kinds = [kind for name in evaluators & SOURCES.keys() for kind in SOURCES[name].kinds]
        every = leaks_of(record)
        leaks = [e for e in every if e.kind.about == "identifier" or e.kind in gated_kinds]
        doubted = not passed(record, ()) or not evaluators.isdisjoint(record.unchecked)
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
            yield FailingDocument(
                record.dataset, record.method, id, [*states, *dict.fromkeys(kinds)], words
            )
