"""A QuasiLeak-Bench dataset as the detector commands need it: messages under each policy."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_json

from qlb import Message
from qlb.messages import parse_id, parse_policy
from spia_eval.datasets.entries import checked_text, repeated_id
from spia_eval.datasets.named import find_name
from spia_eval.datasets.qlb_rows import ARMS, POLICY, is_qlb_row, is_shift_only, qlb_message
from spia_eval.datasets.qlb_views import CORPUS_MEMBER, QLB_VIEWS, corpus_ids
from spia_eval.files.rows import Row, read_rows
from spia_eval.files.source import PathLike, Source
from spia_eval.settings import Settings

BOTH_ARMS = tuple(ARMS.values())


@dataclass(frozen=True)
class Corpus:
    name: str
    # The name or path, as it was given.
    given: PathLike
    # By the key of the policy that they are under. Each list has the same messages.
    arms: dict[str, list[Message]]
    # A hash of the ids, texts, policies and labels, whatever file they came in.
    digest: str
    # The ids beyond the chosen split or limit. Predictions for them are ignored.
    other_ids: frozenset[str]
    notes: tuple[str, ...]

    @property
    def ids(self) -> list[str]:
        return [message.id for message in next(iter(self.arms.values()))]


def read_corpus(
    dataset: PathLike, policy_keys: Sequence[str] | None = None, limit: int | None = None
) -> Corpus:
    """Without `policy_keys`: under `policy`, or under both policies of a policy-shift set."""
    Settings(limit=limit)  # Refuses a bad limit.
    name, rows, other_ids, notes = _open(dataset)
    arms: dict[str, list[Message]] = {}
    first_lines: dict[str, int] = {}
    for row in rows:
        try:
            fields = _fields(row.value)
            id = parse_id(fields)
            if id in first_lines:
                raise ValueError(repeated_id(id, f"line {first_lines[id]}"))
            if len(first_lines) == limit:
                other_ids.add(id)
                continue
            first_lines[id] = row.line
            if not arms:
                keys = policy_keys or (BOTH_ARMS if is_shift_only(fields) else (POLICY,))
                arms = {key: [] for key in keys}
            _add(fields, arms)
        except ValueError as error:
            raise row.error(error) from None
    if not arms:
        raise Source(dataset).error("there are no rows. Check that it was written in full.")
    if len(first_lines) == limit and other_ids:
        notes = (*notes, f"Only the first {limit:,} of the messages were used.")
    return Corpus(
        name, dataset, arms, _digest(arms.values()), frozenset(other_ids - set(first_lines)), notes
    )


def _open(dataset: PathLike) -> tuple[str, Iterable[Row], set[str], tuple[str, ...]]:
    if name := find_name(dataset, QLB_VIEWS, "QLB dataset"):
        view = QLB_VIEWS[name]
        return name, view.rows(view.fetch()), corpus_ids(view), view.notes
    source = Source(dataset, CORPUS_MEMBER)
    return source.path.name, read_rows(source), set(), ()


def _fields(row: Any) -> dict[str, Any]:
    if not is_qlb_row(row):
        raise ValueError(
            "this is not a QuasiLeak-Bench message. "
            "A dataset's rows have `sample_id`, `document`, `policy` and `gold`"
        )
    fields: dict[str, Any] = row
    return fields


def _add(fields: dict[str, Any], arms: dict[str, list[Message]]) -> None:
    first, *others = arms
    message = qlb_message(fields, first)
    checked_text(message.text, "document")
    arms[first].append(message)
    for key in others:
        arms[key].append(message._replace(policy=parse_policy(fields, key)))


def _digest(arms: Iterable[list[Message]]) -> str:
    hashed = hashlib.sha256()
    for messages in arms:
        for message in messages:
            hashed.update(to_json(message))
    return hashed.hexdigest()[:12]
