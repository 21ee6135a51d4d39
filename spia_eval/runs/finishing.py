"""Turns a scored trial into its record. In a large run the workers do it, to spare the client."""

import pickle
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from adversaries.text.spans import merged
from spia_eval.causes.outline import Outline, outline_of
from spia_eval.documents import Document
from spia_eval.evaluators.base import Evaluation, Evaluator, Stray, applies, measures_privacy
from spia_eval.runs.crosscheck.index import Matches
from spia_eval.runs.crosscheck.keys import new_keys
from spia_eval.runs.work import Trial, unpack_score
from spia_eval.store.folder import record_to_json
from spia_eval.store.schema import Record, StoredEvaluation


class Draft(NamedTuple):
    """A pickled trial, and what the whole corpus adds to it."""

    trial: bytes
    # By evaluator, from its `combine`.
    finals: dict[str, Evaluation]
    # The keys in its output that other originals have.
    matches: Matches
    # The kinds of identifier in its id.
    in_id: list[str]
    # Its output is a copy of another document.
    is_copy: bool


class FinishedRecord(NamedTuple):
    # For records.jsonl.
    line: str
    # The record without its texts and findings, for the totals.
    counted: Record
    outline: Outline


@dataclass(frozen=True)
class Finisher:
    evaluators: Sequence[Evaluator]
    seed: int
    # Under `paper` the reported figures stay as published, and only gates count strays.
    reports_strays: bool

    def finish_each(self, drafts: list[Draft]) -> Iterator[FinishedRecord]:
        for record in map(self.record, drafts):
            line, outline = record_to_json(record), outline_of(record, self.seed)
            record.text, record.output, record.nested, record.spans = "", None, None, None
            for evaluation in record.evaluations.values():
                evaluation.findings = {}
            yield FinishedRecord(line, record, outline)

    def record(self, draft: Draft) -> Record:
        trial: Trial = pickle.loads(draft.trial)
        document, output = trial.document, trial.output
        record = Record(**trial.output_set._asdict(), id=document.id, text=document.text)
        record.errors, record.reused = trial.errors, trial.reused
        if output:
            record.output, record.nested = output.text, output.nested
            record.spans = None if output.spans is None else list(output.spans)
        record.strays = list(_strays(record, draft))
        unread = output and (document.unread or output.unread)
        if draft.is_copy and not record.strays:
            unread = "with another document's text as the output"
        for evaluator in (each for each in self.evaluators if applies(each, document)):
            evaluation = _evaluation(
                trial.scores.get(evaluator.name), draft.finals.get(evaluator.name)
            )
            if evaluation and unread:
                evaluation = replace(evaluation, unchecked=unread, checked_counts=())
            _store(record, document, evaluator, evaluation)
            self._count_strays(record, document, evaluator)
        return record

    def _count_strays(self, record: Record, document: Document, evaluator: Evaluator) -> None:
        name, scored = evaluator.name, record.evaluations.get(evaluator.name)
        seen = (each for each in record.strays if each.span or evaluator.counts_ids)
        strays = list({each.text.lower(): each for each in seen}.values())
        if not (strays and scored and measures_privacy(evaluator)):
            return
        counts = evaluator.count_strays(dict(scored.counts), strays)
        if counts is not None and self.reports_strays:
            scored.counts = counts
        elif name not in record.forfeits:
            record.forfeits[name] = evaluator.forfeit(document) if counts is None else counts


def _evaluation(packed: str | None, final: Evaluation | None) -> Evaluation | None:
    first = unpack_score(packed) if packed else None
    if not (first and final):
        return first or final
    return replace(
        final,
        failure=final.failure or first.failure,
        unchecked=final.unchecked or first.unchecked,
        checked_counts=final.checked_counts or first.checked_counts,
    )


def _store(
    record: Record, document: Document, evaluator: Evaluator, evaluation: Evaluation | None
) -> None:
    """Whatever could not be scored is forfeited."""
    name, kept = evaluator.name, set[str]()
    if evaluation:
        if evaluation.failure:
            record.errors[name] = evaluation.failure
        if evaluation.unchecked:
            record.unchecked[name] = evaluation.unchecked
        if evaluation.counts or not evaluation.unchecked:
            findings = dict(evaluation.findings)
            record.evaluations[name] = StoredEvaluation(counts=evaluation.counts, findings=findings)
        if not (evaluation.failure or evaluation.unchecked):
            return
        kept.update(evaluation.checked_counts if evaluation.unchecked else evaluation.counts)
    forfeit = evaluator.forfeit(document)
    record.forfeits[name] = {count: n for count, n in forfeit.items() if count not in kept}


def _strays(record: Record, draft: Draft) -> Iterator[Stray]:
    if draft.matches and record.output:
        places = new_keys(record.output, record.text)
        found = {span: match for key, match in draft.matches.items() for span in places[key]}
        starting_at = {start: match for (start, _), match in found.items()}
        # One identifier has several keys, which overlap.
        for start, end in merged(found):
            kind, source = starting_at[start]
            yield Stray(kind, record.output[start:end], (start, end), source)
    yield from (Stray(kind, record.id, None, record.id) for kind in draft.in_id)
