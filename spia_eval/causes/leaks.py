"""One record's findings, as the one list behind every count, link, filter and export."""

from collections.abc import Iterator, Sequence
from functools import partial

from spia_eval.causes.keys import finding_keys
from spia_eval.evaluators.base import Stray
from spia_eval.evaluators.leaks import Aside, Findings, Leak, LeakKind, LeakSource, merged
from spia_eval.evaluators.registry import EVALUATORS
from spia_eval.store.schema import Record

# Direct identifiers that no evaluator of one document finds.
_direct = partial(LeakKind, harm=10, about="identifier", direct=True, exported_as="direct")
MISSED = _direct(
    "missed",
    "Marked by a reader",
    "marked passage",
    cause="Words that a reader marked",
    advice="Our checks miss these too. List them in a --patterns file, so that the next audit "
    "finds them.",
    outcome="kept words that a reader marked",
)
FOREIGN = _direct(
    "foreign",
    "Identifier of another document",
    "foreign identifier",
    cause="{name} of other documents",
    advice="Check that the outputs are in step with their originals, and that the anonymizer keeps "
    "nothing from one text for the next, such as real values that it uses as surrogates.",
    outcome="hold an identifier of another document",
)
IN_ID = _direct(
    "in_id",
    "Identifier in the id",
    "identifying id",
    cause="{name} in the documents' ids",
    advice="Number the rows afresh before they are released.",
    outcome="have an identifier in their id",
)
SOURCES = {each.name: each.leaks for each in EVALUATORS}
_EVERY_KIND = [*(kind for each in SOURCES.values() for kind in each.kinds), FOREIGN, IN_ID, MISSED]
# The gravest first.
KINDS = {kind.name: kind for kind in sorted(_EVERY_KIND, key=lambda kind: -kind.harm)}
# What a document can be counted and filtered by, with its label.
OUTCOMES = {
    "failed": "Failed",
    "unchecked": "Unchecked",
    "identifier": "Identifier of any kind",
    "identified": "Direct identifier of any kind",
    **{name: kind.label for name, kind in KINDS.items()},
    **{state: label for source in SOURCES.values() for state, label in source.states.items()},
}
# A warning's code -> the outcome of the documents that it counts.
WARNED = {
    "unchecked_documents": "unchecked",
    "identifiers_of_others": FOREIGN.name,
    "identifiers_in_ids": IN_ID.name,
    **{code: name for source in SOURCES.values() for code, name in source.warnings.items()},
}
_FIND_IDENTIFIERS = [name for name, s in SOURCES.items() if any(k.direct for k in s.kinds)]


def leaks_of(record: Record) -> list[Leak]:
    """The gravest first, and only those that a review has left open."""
    if not record.decisions:
        return _every_leak(record)
    return [leak for key, leak in keyed_leaks(record) if record.decisions.get(key) != "dismissed"]


def keyed_leaks(record: Record) -> list[tuple[str, Leak]]:
    """Each with its key. Dismissed ones are among them."""
    leaks = _every_leak(record)
    return list(zip(finding_keys(record, leaks), leaks, strict=True))


def _every_leak(record: Record) -> list[Leak]:
    output = record.output or ""
    leaks = [leak for source, found in _findings(record) for leak in source.read(found, output)]
    if record.strays:
        leaks += merged((stray.text, _stray(stray)) for stray in record.strays)
    marked = (key.split("-") for key, said in record.decisions.items() if said == "missed")
    for start, end in sorted((int(start), int(end)) for _, start, end in marked):
        leaks.append(Leak(MISSED, "missed", output[start:end], places=[(start, end)]))
    return sorted(leaks, key=lambda leak: -leak.kind.harm)


def asides_of(record: Record) -> list[Aside]:
    output = record.output or ""
    return [aside for source, found in _findings(record) for aside in source.asides(found, output)]


def outcomes_of(record: Record, leaks: Sequence[Leak]) -> set[str]:
    """Those of OUTCOMES that apply."""
    kinds = {leak.kind for leak in leaks}
    general = {
        "failed": record.errors,
        "unchecked": why_unchecked(record),
        "identifier": any(kind.about == "identifier" for kind in kinds),
        "identified": any(kind.direct for kind in kinds),
    }
    states = {leak.state for leak in leaks} & OUTCOMES.keys()
    return {name for name in general if general[name]} | {kind.name for kind in kinds} | states


def why_unchecked(record: Record) -> str | None:
    """Why finding nothing in this output says nothing."""
    return next((why for _, why in unchecked_by(record)), None)


def unchecked_by(record: Record) -> Iterator[tuple[str, str]]:
    """Each evaluator that could not check it, with the reason."""
    yield from record.unchecked.items()
    for name, evaluation in record.evaluations.items():
        if name in SOURCES:
            reasons = SOURCES[name].unchecked_by.items()
            yield from ((name, why) for count, why in reasons if evaluation.counts.get(count))


def was_read(record: Record) -> bool:
    """Whether it was read for identifiers, so that finding none says something."""
    ran = any(name in record.evaluations for name in _FIND_IDENTIFIERS)
    return ran and not record.errors and record.unchecked.keys().isdisjoint(_FIND_IDENTIFIERS)


def _stray(stray: Stray) -> Leak:
    if stray.span is None:
        return Leak(IN_ID, stray.kind, stray.text, state=IN_ID.name)
    remark = f"stands in the original of {stray.source}"
    return Leak(
        FOREIGN, stray.kind, stray.text, places=[stray.span], state=FOREIGN.name, remark=remark
    )


def _findings(record: Record) -> Iterator[tuple[LeakSource, Findings]]:
    for name, source in SOURCES.items():
        if name in record.evaluations:
            yield source, record.evaluations[name].findings
