"""`--fail-on-new-leak`: one identifier is enough, where a test of significance needs many.

The saved run's outputs are read again, and its findings are not used. So it may come from another
release, protocol or adversary.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from adversaries.attributes import BUILT_IN, Attributes
from adversaries.identifiers.kinds import INDIRECT
from adversaries.support.errors import first_few
from adversaries.text.plain import PlainText
from spia_eval.documents import Output, Span
from spia_eval.evaluators.exposure import Exposure
from spia_eval.evaluators.inference.mentions import Mentions, Value
from spia_eval.store.folder import SavedRun
from spia_eval.store.outputs import SavedOutputs
from spia_eval.store.schema import GateOutcome, Record, Result

GATE = "no new leak"
_FINDERS = ("spans", "scan", "inference")
_IDS_KEPT = 1_000
_NAME, _OTHER = BUILT_IN["NAME"], BUILT_IN["IDENTIFICATION_NUMBER"]


@dataclass
class _Found:
    shared: int = 0
    leaking: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)


def check_no_new_leak(
    earlier: SavedRun, results: Sequence[Result], records: Iterable[Record], attributes: Attributes
) -> list[GateOutcome]:
    methods = list(dict.fromkeys(result.method for result in earlier.summary.results))
    held_to = {
        result.method: result.method if result.method in methods else methods[0]
        for result in results
        if result.method in methods or len(methods) == 1
    }
    found: dict[tuple[str, str], _Found] = defaultdict(_Found)
    with closing(SavedOutputs(earlier)) as saved:
        for record in records:
            if (method := held_to.get(record.method)) is None:
                continue
            row = found[record.dataset, record.method]
            row.shared += saved.has(method, record.text)
            identifiers = list(_identifiers(record, attributes))
            if identifiers and _is_new(identifiers, record, saved.output(method, record)):
                row.leaking.append(record.id)
            elif _is_unknown(record):
                row.unknown.append(record.id)
    # As other gates do, it applies to each result that can be tested, and to all if none can.
    able = [result for result in results if set(result.evaluators) & set(_FINDERS)]
    outcomes = []
    for result in able or results:
        row = found[result.dataset, result.method]
        doubt = _doubt(result, row, methods, held_to.get(result.method))
        outcomes.append(
            GateOutcome(
                gate=GATE,
                dataset=result.dataset,
                method=result.method,
                passed=not (doubt or row.leaking or row.unknown),
                tested=None,
                reason=doubt or _reason(row, held_to[result.method]),
                documents=[] if doubt else [*row.leaking, *row.unknown][:_IDS_KEPT],
            )
        )
    return outcomes


def _doubt(result: Result, row: _Found, methods: list[str], held_to: str | None) -> str | None:
    if not set(result.evaluators) & set(_FINDERS):
        return f"no evaluator that finds identifiers ran ({', '.join(_FINDERS)})"
    if held_to is None:
        return (
            f"the earlier run has several methods ({first_few(methods)}) and none of this name. "
            "Put the LABEL= of one of them in front of this method"
        )
    return None if row.shared else "the earlier run has none of these documents"


def _reason(row: _Found, method: str) -> str:
    def named(ids: list[str]) -> str:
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
    """An adversary's failure or language hides no identifier from spans or the scan."""
    done = [name for name in _FINDERS if name in record.evaluations and name not in record.errors]
    return not done or any(name in record.forfeits for name in ("spans", "scan"))


def _identifiers(record: Record, attributes: Attributes) -> Iterator[tuple[Value, list[Span]]]:
    """The direct identifiers that were found readable, with their places in the original."""

    def findings(evaluator: str, key: str) -> list[dict[str, Any]]:
        evaluation = record.evaluations.get(evaluator)
        return list(evaluation.findings.get(key, ())) if evaluation else []

    def value(text: str, is_name: bool) -> Value:
        return Value(_NAME if is_name else _OTHER, text)

    for each in findings("spans", "missed"):
        if each["identifier_type"] == "DIRECT":
            is_name = not any(map(str.isdigit, each["text"])) and "@" not in each["text"]
            yield value(each["text"], is_name), [(each["start"], each["end"])]
    for each in findings("scan", "identifiers"):
        if each["in_original"] and each["kind"] not in INDIRECT:
            places = [(source[0], source[1])] if (source := each.get("source")) else []
            text = record.text[slice(*places[0])] if places else each["text"]
            yield value(text, each["kind"] == "name"), places
    for subject in findings("inference", "subjects"):
        for label in subject["labels"]:
            if label["score"] and (known := attributes.get(label["tag"])) and known.direct:
                yield from ((Value(known, text), []) for text in label["gold"])


def _is_new(
    identifiers: list[tuple[Value, list[Span]]], record: Record, before: str | None
) -> bool:
    """Whether a word of one of them is readable now, and was at none of its mentions before."""
    if before is None or before == record.output:
        return before is None
    mentions = Mentions(PlainText.of(record.text), {value for value, _ in identifiers})
    places: dict[Value, set[Span]] = {}
    for value, given in identifiers:
        if value not in places:
            places[value] = set(mentions.spans_of(value))
        places[value].update(given)
    direct = sorted({span for spans in places.values() for span in spans})
    now, then = (
        Exposure.of(record.text, Output(text), direct=direct)
        for text in (record.output or "", before)
    )
    for value, spans in places.items():
        shown, known = (set().union(*(each.words_left(*s) for s in spans)) for each in (now, then))
        # What cannot be followed word by word is new unless the earlier output spells it too.
        if shown - known or (
            not shown and value.text in (record.output or "") and value.text not in before
        ):
            return True
    return False
