"""A review file, and what it does to a record."""

import json
import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from adversaries.support.errors import InputError
from adversaries.support.private_files import replacing
from spia_eval.causes.keys import document_key
from spia_eval.causes.leaks import MISSED, SOURCES, keyed_leaks, leaks_of
from spia_eval.evaluators.base import Stray
from spia_eval.evaluators.leaks import Leak
from spia_eval.evaluators.registry import offered
from spia_eval.files.tables import open_table
from spia_eval.store.schema import Record

log = logging.getLogger(__name__)

# An audit's evaluators that count identifiers, and so also the words that a reader marks.
FINDERS = {name: each() for name, each in offered("audit").items() if each.finds_identifiers}
_DOCUMENT = r"[0-9a-f]{16}"
_KEY_OF = {
    **dict.fromkeys(("dismissed", "confirmed"), rf"{_DOCUMENT}\.[0-9a-f]{{8}}"),
    **dict.fromkeys(("clean", "leaks"), _DOCUMENT),
    "missed": rf"{_DOCUMENT}-\d+-\d+",
}


class Decision(BaseModel):
    key: str
    decision: Literal["dismissed", "confirmed", "missed", "clean", "leaks"]
    reason: str | None = None
    # With `category` and `value`, it also holds in batches that lack this key.
    everywhere: bool = False
    category: str | None = None
    value: str | None = None
    # Of words that were missed, in the output.
    start: int | None = None
    end: int | None = None


class Review:
    def __init__(self, path: str | Path) -> None:
        self.path = path
        # A later row wins.
        self.decisions = {each.key: each for each in _read(path)}
        if not self.decisions:
            raise InputError(f"{path} holds no decision. Save a review from the report.")
        self._by_document = defaultdict[str, list[Decision]](list)
        for each in self.decisions.values():
            self._by_document[each.key[:16]].append(each)
        self._matched: set[str] = set()
        # The category and value of each dismissal that holds everywhere -> its key.
        self.everywhere: dict[tuple[str, str], str] = {}

    def resolve(self, records: Iterable[Record]) -> None:
        """Looks up what each dismissal that says `everywhere`, and gives only a key, is about."""
        general = [e for e in self.decisions.values() if e.everywhere and e.decision == "dismissed"]
        for record in records if any(each.value is None for each in general) else ():
            if document_key(record) in self._by_document:
                for key, leak in keyed_leaks(record):
                    if (each := self.decisions.get(key)) and each.everywhere:
                        each.category, each.value = leak.category, leak.value
        self.everywhere = {_what(e.category, e.value): e.key for e in general if e.value}

    def apply(self, record: Record, *, recount: bool) -> Record:
        """In place of any earlier review. Without `recount`, the figures stay as they are."""
        for name, counts in record.unreviewed.items():
            record.evaluations[name].counts = counts
        record.unreviewed, record.decisions = {}, {}
        own, everywhere = self._by_document.get(document_key(record), ()), self.everywhere
        if not (own or everywhere):
            return record
        keyed = dict(keyed_leaks(record))
        for key, leak in keyed.items():
            if general := everywhere.get(_what(leak.category, leak.value)):
                record.decisions[key] = "dismissed"
                self._matched.add(general)
        for each in own:
            if each.key in keyed or _fits(each, record):
                record.decisions[each.key] = each.decision
                self._matched.add(each.key)
        said = set(record.decisions.values())
        if "leaks" in said and "missed" not in said:
            record.decisions[f"{document_key(record)}-0-{len(record.output or '')}"] = "missed"
        if recount and record.decisions:
            _recount(record, [keyed[k] for k in keyed if record.decisions.get(k) == "dismissed"])
        return record

    def check_matches(self) -> None:
        """Once it has been applied to every record."""
        lapse = "A key lapses when its document or its output changes"
        if not self._matched:
            raise InputError(f"No decision in {self.path} matches anything in this run. {lapse}.")
        if unmatched := len(self.decisions) - len(self._matched):
            log.warning("%s: %d decision(s) match nothing here. %s.", self.path, unmatched, lapse)

    def save(self, path: Path) -> None:
        with replacing(path) as lines:
            lines.writelines(json.dumps(row) + "\n" for row in self.rows())

    def rows(self) -> list[dict[str, object]]:
        return [each.model_dump(exclude_defaults=True) for each in self.decisions.values()]


def _read(path: str | Path) -> Iterable[Decision]:
    """Any table will do, so a findings file with a `decision` column filled in is a review."""
    for row in open_table(path, ("key", "decision")):
        if "decision" not in row.value:
            raise row.error("a review's row needs a `key` and a `decision`")
        given = {k: v for k, v in row.value.items() if v not in (None, "")}
        if "decision" not in given:
            continue
        given |= {name: str(given[name]).strip().lower() for name in {"key", "decision"} & {*given}}
        try:
            decision = Decision.model_validate(given)
        except ValidationError as error:
            fault = error.errors()[0]
            raise row.error(f"`{fault['loc'][0]}` cannot be read ({fault['msg']})") from None
        if not re.fullmatch(_KEY_OF[decision.decision], decision.key):
            raise row.error(
                f"this is no key of something that can be {decision.decision}, so it matches "
                "nothing. Take keys from the report, or from --findings"
            )
        yield decision


def _what(category: str | None, value: str) -> tuple[str, str]:
    return category or "", " ".join(value.casefold().split())


def _fits(decision: Decision, record: Record) -> bool:
    if decision.decision == "missed":
        start, end = map(int, decision.key.split("-")[1:])
        return start < end <= len(record.output or "")
    return decision.decision in ("clean", "leaks")


def _recount(record: Record, dismissed: Sequence[Leak]) -> None:
    """A dismissed finding is a false alarm: no leak, and no credit to the anonymizer either."""
    left = leaks_of(record)
    marks = [Stray(e.category, e.value, None, record.id) for e in left if e.kind is MISSED]
    for name, evaluation in record.evaluations.items():
        after = dict(evaluation.counts)
        if dismissed and name in SOURCES:
            SOURCES[name].without(after, evaluation.findings, dismissed, left)
        if marks and name in FINDERS:
            after = FINDERS[name].count_strays(after, marks) or after
        if after != evaluation.counts:
            record.unreviewed[name], evaluation.counts = evaluation.counts, after
