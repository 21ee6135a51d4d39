"""Chooses the outputs that may go out, and masks what was found in the others."""

from collections.abc import Collection
from dataclasses import dataclass

from adversaries.support.errors import InputError, unknown_name
from adversaries.text.spans import merged
from spia_eval.anonymizers.base import mask
from spia_eval.causes.leaks import SOURCES, leaks_of, passed, unchecked_by
from spia_eval.documents import Document, Nested, Output
from spia_eval.evaluators.base import Case
from spia_eval.evaluators.leaks import Leak
from spia_eval.evaluators.registry import METRICS
from spia_eval.evaluators.scan import ScanEvaluator
from spia_eval.files.nested import text_of, with_replacements
from spia_eval.store.schema import Record, Result

_SCAN = ScanEvaluator.name
# What `--hold` takes -> the evaluators that find it.
HOLDABLE: dict[str, set[str]] = {}
for _name, _source in SOURCES.items():
    for _kind in (each for each in _source.kinds if each.about != "identifier"):
        HOLDABLE.setdefault(_kind.public_name, set()).add(_name)
# A mask can lay bare what its neighbours hid from the tagger.
_MASKING_ROUNDS = 3


def evaluators_for(hold: Collection[str], result: Result) -> set[str]:
    """Those that must have read a row before it goes out."""
    if _SCAN not in result.evaluators:
        raise InputError("A release needs the identifier scan. Audit again with its evaluator.")
    needed = {_SCAN}
    for kind in hold:
        if kind not in HOLDABLE:
            raise unknown_name("kind to hold", kind, HOLDABLE)
        ran = HOLDABLE[kind].intersection(result.evaluators)
        if not ran:
            raise InputError(f"--hold {kind}: the audit did not look for that. Run it again.")
        for warning in result.warnings:
            if any(name in METRICS and METRICS[name].evaluator in ran for name in warning.voids):
                raise InputError(f"--hold {kind} cannot be trusted here. {warning.message}")
        needed |= ran
    return needed


@dataclass(frozen=True)
class Ruling:
    """Either an output or reasons, which quote nothing."""

    output: str | Nested | None = None
    reasons: tuple[str, ...] = ()
    masked: bool = False


@dataclass(frozen=True)
class Gatekeeper:
    hold: Collection[str]
    evaluators: Collection[str]
    # With it, what was found is masked and the output is scanned again.
    scan: ScanEvaluator | None = None
    column: str = ""

    def rule_on(self, record: Record) -> Ruling:
        if record.errors or record.output is None:
            return Ruling(reasons=tuple(f"failed: {stage}" for stage in record.errors))
        leaks = leaks_of(record)
        reasons = [
            f"unchecked: {why}" for name, why in unchecked_by(record) if name in self.evaluators
        ]
        reasons += (_reason(e) for e in leaks if e.kind.public_name in self.hold)
        output = Output(record.output, nested=record.nested)
        found = [leak for leak in leaks if leak.kind.about == "identifier"]
        masked = bool(self.scan and found and not reasons)
        if masked:
            output, found = self._masked(record, output, found)
        reasons += map(_reason, found)
        if reasons or not passed(record, ()):
            return Ruling(reasons=tuple(dict.fromkeys(reasons or ["unchecked"])))
        return Ruling(output.text if output.nested is None else output.nested, masked=masked)

    def _masked(
        self, record: Record, output: Output, found: list[Leak]
    ) -> tuple[Output, list[Leak]]:
        """Also gives what is still there."""
        assert self.scan
        is_open = {(leak.category, leak.value) for leak in found}
        dismissed = {(e.category, e.value) for e in leaks_of(record, dismissed=True)} - is_open
        original = Document(record.id, record.text, column=self.column)
        for _ in range(_MASKING_ROUNDS):
            if not found or not all(any(a < b for a, b in leak.places) for leak in found):
                break
            output = _with_masks(output, found)
            # Read beside the original, and by itself, as whoever gets the release would read it.
            alone = Document(record.id, output.text, column=self.column, nested=output.nested)
            beside, by_itself = (self.scan.evaluate(Case(d, output)) for d in (original, alone))
            if beside.unchecked:
                break
            left, seen = (SOURCES[_SCAN].read(e.findings, output.text) for e in (beside, by_itself))
            left = [*left, *(leak for leak in seen if leak.value in record.text)]
            found = [leak for leak in left if (leak.category, leak.value) not in dismissed]
        return output, found


def _with_masks(output: Output, leaks: list[Leak]) -> Output:
    starting_at = {start: leak.category for leak in leaks for start, _ in leak.places}
    spans = merged(place for leak in leaks for place in leak.places if place[0] < place[1])
    labelled = [(start, end, starting_at[start].upper()) for start, end in spans]
    if output.nested is None:
        return Output(mask(output.text, labelled).text)
    nested = with_replacements(output.nested, [(a, b, f"<{label}>") for a, b, label in labelled])
    return Output(text_of(nested), nested=nested)


def _reason(leak: Leak) -> str:
    return ": ".join(filter(None, [leak.kind.public_name, leak.category]))
