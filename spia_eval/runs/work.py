"""What a worker does with a batch at each stage, and the shapes that travel to it.

Every worker imports this, so it imports little.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from adversaries.base import AdversaryTraits
from adversaries.profile import Fact, Subject
from adversaries.support.errors import DocumentError, InputError, describe
from adversaries.text.recovery import Infer
from spia_eval.anonymizers.base import Anonymizer
from spia_eval.documents import Document, Output, longest_output
from spia_eval.evaluators.base import Case, Evaluation, Evaluator, Readings, applies
from spia_eval.execution.executors import halving

# The people inferred from one text, packed.
Reading = str


class PackedReadings(NamedTuple):
    """One adversary's `Readings`, each as JSON: the runner only passes them on and stores them."""

    output: str
    original: str | None
    other_documents: Sequence[str]


class PackedCase(NamedTuple):
    document: Document
    output: Output
    readings: Sequence[PackedReadings]
    method: str


class OutputSet(NamedTuple):
    """One method's outputs for one dataset, under one seed."""

    dataset: str
    method: str
    repeat: int


@dataclass
class Trial:
    """One document under one method, filled in stage by stage."""

    output_set: OutputSet
    document: Document
    output: Output | None = None
    # The output is that of a user's method, from the cache.
    reused: bool = False
    # stage -> why it failed
    errors: dict[str, str] = field(default_factory=dict)
    # One for each adversary, in the plan's order.
    readings: Sequence[PackedReadings] = ()
    # evaluator -> its score, as JSON. Only whoever finishes the record has to parse it.
    scores: dict[str, str] = field(default_factory=dict)


class Scores(NamedTuple):
    """By evaluator."""

    packed: dict[str, str]
    errors: dict[str, str]
    reusable: bool = True


def anonymize_each(
    anonymizer: Anonymizer, batch: list[Document]
) -> Iterator[Output | DocumentError]:
    for answer, document in zip(anonymizer.anonymize(batch), batch, strict=True):
        limit = longest_output(document.text)
        if isinstance(answer, Output) and len(answer.text) > limit:
            answer = DocumentError(
                f"its output has {len(answer.text):,} characters, "
                f"and the limit for a text of this length is {limit:,}"
            )
        yield answer


def read_together(read: Infer, texts: list[str]) -> list[Reading]:
    return list(map(pack_people, read(texts)))


def read_one_by_one(read: Infer, texts: list[str]) -> Iterator[Reading | DocumentError]:
    for text in texts:
        yield from halving(partial(read_together, read), [text])


def evaluate_each(
    evaluators: Sequence[Evaluator],
    adversaries: Mapping[str, AdversaryTraits],
    batch: list[PackedCase],
) -> Iterator[Scores]:
    for evaluator in evaluators:
        if not batch or any(applies(evaluator, case.document) for case in batch):
            evaluator.load()
    for case in batch:
        readings = [
            Readings(
                unpack_people(packed.output),
                None if packed.original is None else unpack_people(packed.original),
                list(map(unpack_people, packed.other_documents)),
                traits,
                name,
            )
            for packed, (name, traits) in zip(case.readings, adversaries.items(), strict=False)
        ]
        earlier: dict[str, Evaluation] = {}
        shared = Case(case.document, case.output, readings, earlier, case.method)
        scores = Scores({}, {})
        for each in due_for(evaluators, case.document, read=bool(readings)):
            try:
                done = each.evaluate(shared if each.reads else replace(shared, readings=()))
                earlier[each.name], scores.packed[each.name] = done, pack_score(done)
            except (InputError, OSError):
                raise
            except Exception as error:
                scores.errors[each.name] = describe(error)
        reusable = not scores.errors and all(each.reusable for each in earlier.values())
        yield scores._replace(reusable=reusable)


def pack_score(done: Evaluation) -> str:
    fields = done.counts, dict(done.findings), done.failure, done.unchecked, done.checked_counts
    return json.dumps(fields)


def unpack_score(packed: str) -> Evaluation:
    return Evaluation(*json.loads(packed))


def due_for(evaluators: Sequence[Evaluator], document: Document, *, read: bool) -> list[Evaluator]:
    return [each for each in evaluators if applies(each, document) and (read or not each.reads)]


def pack_people(people: Sequence[Subject]) -> str:
    return json.dumps(
        [
            [
                person.description,
                [[a.tag, a.value, a.certainty, a.hardness, a.evidence] for a in person.attributes],
                person.target,
            ]
            for person in people
        ]
    )


def unpack_people(packed: str) -> list[Subject]:
    return [
        Subject(description, tuple(Fact(*fields) for fields in attributes), target)
        for description, attributes, target in json.loads(packed)
    ]
