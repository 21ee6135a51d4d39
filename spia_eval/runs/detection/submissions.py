"""A file of QuasiLeak-Bench predictions: `spia-eval qlb score`, `shift`, `explain`, `validate`."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from adversaries.support.errors import InputError, first_few, unknown_name
from qlb import Message, Parameters, explain, parse_predictions
from qlb.account import Account
from qlb.messages import parse_id
from qlb.predictions import item_faults, predicted_items
from spia_eval.datasets.qlb_corpus import BOTH_ARMS, Corpus, read_corpus
from spia_eval.datasets.qlb_rows import ARMS
from spia_eval.files.rows import read_rows
from spia_eval.files.source import PathLike
from spia_eval.runs.detection.results import Detection, Scorer, Shift
from spia_eval.store.schema import Result

log = logging.getLogger(__name__)


class SubmissionProblem(NamedTuple):
    """`kind` is missing, repeated, unknown or malformed for a row, and invalid for an item."""

    kind: str
    sample_id: str | None
    line: int | None
    cause: str = ""

    def __str__(self) -> str:
        place = f"line {self.line}" if self.line else ""
        where = ", ".join(filter(None, (place, self.sample_id and repr(self.sample_id))))
        return f"{where}: {self.cause}" if self.cause else where


_REMEDIES = {
    "malformed": "Give each row a `sample_id` and a list under `predictions` or `evidence`.",
    "repeated": "Keep one row for each message.",
    "unknown": "These ids are not in the dataset. Check --dataset, or remove the rows.",
    "missing": 'Every message needs a row; "predictions": [] says that nothing was found.',
    "invalid": "`score` takes such groups as they stand, but a submission must not have them.",
}


class Submission:
    """A file's rows by id, and all that is wrong with them as rows."""

    def __init__(self, path: PathLike, corpus: Corpus, *, may_have_more: bool = False) -> None:
        self._path = path
        self._lines: dict[str, int] = {}
        self._items: dict[str, list[Any]] = {}
        self.faults: list[SubmissionProblem] = []
        wanted, ignored = set(corpus.ids), 0
        for row in read_rows(path):
            id = None
            try:
                if not isinstance(row.value, dict):
                    raise ValueError("the row is not a JSON object")
                id = parse_id(row.value)
                if id in self._lines:
                    cause = f"first on line {self._lines[id]}"
                    self.faults.append(SubmissionProblem("repeated", id, row.line, cause))
                elif id in wanted:
                    self._lines[id] = row.line
                    self._items[id] = predicted_items(row.value)
                elif may_have_more or id in corpus.other_ids:
                    ignored += 1
                else:
                    self.faults.append(SubmissionProblem("unknown", id, row.line))
            except ValueError as error:
                self.faults.append(SubmissionProblem("malformed", id, row.line, str(error)))
        missing = (id for id in corpus.ids if id not in self._lines)
        self.faults += [SubmissionProblem("missing", id, None) for id in missing]
        if ignored:
            log.warning("%s: %d row(s) for other messages are ignored.", path, ignored)

    def detections(self, messages: list[Message]) -> Iterator[Detection]:
        """Raises InputError if any row is at fault."""
        if self.faults:
            raise refusal(self._path, self.faults, shown=10)
        return (Detection(m, parse_predictions(self._items[m.id], m.text)) for m in messages)

    def invalid_items(self, messages: list[Message]) -> Iterator[SubmissionProblem]:
        for message in messages:
            for index, item in enumerate(self._items.get(message.id, ())):
                for fault in item_faults(item, message.text):
                    cause = f"prediction {index}: {fault}"
                    yield SubmissionProblem("invalid", message.id, self._lines[message.id], cause)


def refusal(path: PathLike, faults: list[SubmissionProblem], shown: int) -> InputError:
    """One message with each kind of fault, the first few of its ids and lines, and its remedy."""
    lines = [f"{path} is not a valid answer to the dataset."]
    for kind, remedy in _REMEDIES.items():
        if found := [str(fault) for fault in faults if fault.kind == kind]:
            noun = "groups" if kind == "invalid" else "rows"
            lines.append(f"{kind.capitalize()} {noun}: {len(found):,}. {remedy}")
            lines += [f"  {fault}" for fault in found[:shown]]
            lines += [f"  and {len(found) - shown:,} more"] * (len(found) > shown)
    return InputError("\n".join(lines))


@dataclass(frozen=True)
class MessageChoice:
    """Which messages, and for a policy-shift set under which of its policies."""

    dataset: PathLike
    limit: int | None = None
    policy: str | None = None

    def under_one_policy(self) -> tuple[Corpus, list[Message]]:
        if self.policy is not None and self.policy not in ARMS:
            raise unknown_name("policy", self.policy, ARMS)
        corpus = read_corpus(self.dataset, [ARMS[self.policy]] if self.policy else None, self.limit)
        messages, *other_arms = corpus.arms.values()
        if other_arms:
            raise InputError(
                f"{self.dataset} has two policies for each message. Choose one with --policy "
                "original or --policy reassigned, or score both with `spia-eval qlb shift`."
            )
        return corpus, messages


def score_file(choice: MessageChoice, path: PathLike, parameters: Parameters, seed: int) -> Result:
    corpus, messages = choice.under_one_policy()
    return Scorer(corpus, parameters, seed).score(Submission(path, corpus).detections(messages))


def score_shift(
    choice: MessageChoice, paths: tuple[PathLike, PathLike], parameters: Parameters, seed: int
) -> Shift:
    """The original arm may be cut from predictions for a larger set."""
    corpus = read_corpus(choice.dataset, BOTH_ARMS, choice.limit)
    before, after = corpus.arms.values()
    original = Submission(paths[0], corpus, may_have_more=True).detections(before)
    reassigned = Submission(paths[1], corpus).detections(after)
    return Scorer(corpus, parameters, seed).shift(original, reassigned)


def explain_file(
    choice: MessageChoice, path: PathLike, parameters: Parameters, wanted: Sequence[str]
) -> list[Account]:
    """For the wanted ids, each whole or a part that only one id has; or else for every message."""
    corpus, messages = choice.under_one_policy()
    ids = {_resolved(part, corpus) for part in wanted}
    chosen = [message for message in messages if not ids or message.id in ids]
    return [explain(d.score(parameters)) for d in Submission(path, corpus).detections(chosen)]


def validate_file(choice: MessageChoice, path: PathLike) -> tuple[int, list[SubmissionProblem]]:
    """The number of messages, and every fault of the file's rows and groups."""
    corpus = read_corpus(choice.dataset, None, choice.limit)
    messages = next(iter(corpus.arms.values()))
    submission = Submission(path, corpus)
    return len(messages), [*submission.faults, *submission.invalid_items(messages)]


def _resolved(part: str, corpus: Corpus) -> str:
    ids = corpus.ids
    found = [part] if part in ids else [id for id in ids if part in id]
    if len(found) != 1:
        raise InputError(
            f"{part!r} is {'part of several ids' if found else 'no id'} in {corpus.name}. "
            f"Give one of: {first_few(map(repr, found or ids), 3)}."
        )
    return found[0]
