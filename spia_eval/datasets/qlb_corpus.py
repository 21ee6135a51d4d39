"""A QuasiLeak-Bench dataset as the detector commands need it: messages under each policy."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from pydantic_core import to_json

from qlb import Message
from qlb.messages import parse_id, parse_policy
from spia_eval.datasets.assembly import repeated_id
from spia_eval.datasets.named import CORPUS_MEMBER, find_name
from spia_eval.datasets.qlb_rows import ARMS, POLICY, is_qlb_row, is_shift_only, qlb_message
from spia_eval.datasets.qlb_views import MANIFEST, QLB_VIEWS, read_splits
from spia_eval.files.base import Table
from spia_eval.files.rows import read_rows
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
    other_ids: set[str] = set()
    if name := find_name(dataset, QLB_VIEWS, "QLB dataset"):
        table = QLB_VIEWS[name].table(name)
        if MANIFEST in QLB_VIEWS[name].files:
            other_ids.update(*read_splits(MANIFEST.fetch()).values())
    else:
        source = Source(dataset, CORPUS_MEMBER)
        name, table = source.path.name, Table(source.name, lambda _: read_rows(source))
    arms: dict[str, list[Message]] = {}
    lines: dict[str, int] = {}
    for row in table:
        if (id := row.read(_id)) in lines:
            raise row.error(repeated_id(id, f"line {lines[id]}"))
        if len(lines) == limit:
            other_ids.add(id)
            continue
        lines[id] = row.line
        if not arms:
            keys = policy_keys or (BOTH_ARMS if is_shift_only(row.value) else (POLICY,))
            arms = {key: [] for key in keys}
        row.read(_add, arms)
    if not arms:
        raise table.no_rows()
    notes = tuple(table.notes)
    if len(lines) == limit and other_ids:
        notes += (f"Only the first {limit:,} of the messages were used.",)
    hashed = hashlib.sha256()
    for message in chain.from_iterable(arms.values()):
        hashed.update(to_json(message))
    other_ids -= lines.keys()
    return Corpus(name, dataset, arms, hashed.hexdigest()[:12], frozenset(other_ids), notes)


def _id(row: Any) -> str:
    if not is_qlb_row(row):
        raise ValueError(
            "this is not a QuasiLeak-Bench message. "
            "A dataset's rows have `sample_id`, `document`, `policy` and `gold`"
        )
    return parse_id(row)


def _add(fields: dict[str, Any], arms: dict[str, list[Message]]) -> None:
    first, *others = arms
    message = qlb_message(fields, first)
    arms[first].append(message)
    for key in others:
        arms[key].append(message._replace(policy=parse_policy(fields, key)))
