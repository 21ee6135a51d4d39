"""`--fail-on-new-leak`: one identifier is enough, where a test of significance needs many.

The saved run's outputs are read again, and its findings are not used. So it may come from another
release, protocol or adversary.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import BinaryIO

from adversaries.attributes import Attributes
from adversaries.identifiers.kinds import INDIRECT, KINDS
from adversaries.identifiers.verdict.values import judge_values
from adversaries.support.errors import first_few
from spia_eval.evaluators.registry import EVALUATORS
from spia_eval.stats.gates import ambiguous_method, gate_outcome, gated, held_to, resting_on
from spia_eval.store.folder import RECORDS_FILE, SavedRun
from spia_eval.store.schema import GateOutcome, Record, Result

_GATE = "no new leak"
_IDS_KEPT = 1_000
_LEAKS = {each.name: each.leaks for each in EVALUATORS}
_FINDERS = {each.name for each in EVALUATORS if each.finds_identifiers}
# An adversary reads names and numbers too, and stands in where no finder ran.
_READERS = {each.name for each in EVALUATORS if each.reads and each.metrics[0].privacy_axis}
_EITHER = _FINDERS | _READERS

# An identifier as the original has it, and the words of the output that show it.
_Left = tuple[str, list[str]]


@dataclass
class _Found:
    is_shared: bool = False
    # Ids, in order. With repeats a document comes several times.
    leaking: dict[str, None] = field(default_factory=dict)
    unknown: dict[str, None] = field(default_factory=dict)


class _EarlierRecords:
    """Found by text, since ids and the names of datasets change when a file is exported again.

    Only their offsets in the file are held in memory.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._file, offset = file, 0
        self._offsets: dict[bytes, int] = {}
        for line in file:
            if line.strip():
                record = json.loads(line)
                key = _key(record["method"], record["text"])
                # A text that came before is told apart by its id.
                if self._offsets.setdefault(key, offset) != offset and not record.get("repeat"):
                    self._offsets[_key(record["method"], record["text"], record["id"])] = offset
            offset += len(line)

    def has(self, method: str, text: str) -> bool:
        return _key(method, text) in self._offsets

    def find(self, method: str, record: Record) -> Record | None:
        for key in (_key(method, record.text, record.id), _key(method, record.text)):
            if key in self._offsets:
                self._file.seek(self._offsets[key])
                return Record.model_validate(json.loads(self._file.readline()))
        return None


def check_no_new_leak(
    earlier: SavedRun, results: Sequence[Result], records: Iterable[Record], attributes: Attributes
) -> list[GateOutcome]:
    partners = {method: held_to(method, earlier.summary.results) for method in gated(results)}
    results = [result for result in results if result.method in partners]
    # As other gates do, it applies to each result that can be tested, and to all if none can.
    able = [result for result in results if _EITHER & set(result.evaluators)]
    if not able:
        reason = f"no evaluator that finds identifiers ran ({', '.join(sorted(_EITHER))})"
        return [gate_outcome(_GATE, result, reason) for result in results]
    found = defaultdict[tuple[str, str], _Found](_Found)
    with (earlier.folder / RECORDS_FILE).open("rb") as file:
        saved = _EarlierRecords(file)
        for record in records:
            if (method := partners.get(record.method)) is None:
                continue
            row = found[record.row]
            row.is_shared = row.is_shared or saved.has(method, record.text)
            left = list(_direct_identifiers(record, attributes))
            if (left or record.strays) and _is_new(left, record, saved.find(method, record)):
                row.leaking[record.id] = None
            if _is_unknown(record):
                row.unknown[record.id] = None
    return [_outcome(each, found[each.row], partners[each.method], earlier) for each in able]


def _outcome(result: Result, row: _Found, partner: str | None, earlier: SavedRun) -> GateOutcome:
    if partner is None:
        return gate_outcome(_GATE, result, ambiguous_method(earlier.summary.results))
    if not row.is_shared:
        return gate_outcome(_GATE, result, "the earlier run has none of these documents")
    judged, failing = result.documents - len(row.unknown), list(row.leaking | row.unknown)
    reason = f"{_reason(row, partner)}. {resting_on(judged, result.documents)}"
    outcome = gate_outcome(_GATE, result, reason, passed=not failing)
    outcome.coverage, outcome.documents = judged / result.documents, failing[:_IDS_KEPT]
    return outcome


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
    for name in record.evaluations.keys() & _EITHER:
        for leak in _LEAKS[name].read(record.evaluations[name].findings, output):
            if leak.kind.about == "fact":
                is_direct = leak.category in attributes and attributes[leak.category].direct
            else:
                is_direct = leak.kind.direct or leak.category in KINDS.keys() - INDIRECT
            if is_direct:
                written = [record.text[start:end] for start, end in leak.stretches] or [leak.value]
                shown = [output[start:end] for start, end in leak.places]
                yield from ((each, shown) for each in written)


def _is_new(left: Sequence[_Left], record: Record, before: Record | None) -> bool:
    """Whether more of one of them is left than was before."""
    if before is None or (earlier := before.output) is None:
        return True
    if any(each.text not in (earlier if each.span else [before.id]) for each in record.strays):
        return True
    if earlier == record.output:
        return False
    values, outputs = {value for value, _ in left}, (record.output or "", earlier)
    now, then = (judge_values(record.text, output, values) for output in outputs)
    return any(
        now[value].exceeds(then[value])
        if now[value].stands
        # An evaluator, which knows the kind, can see a trace that the value alone does not show.
        else any(words not in earlier for words in shown)
        for value, shown in left
    )


def _key(*parts: str) -> bytes:
    return blake2b(json.dumps(parts).encode(), digest_size=12).digest()
