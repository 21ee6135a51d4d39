"""Pairs the rows of a file of saved answers with the documents of a run, by id."""

import logging
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from adversaries.support.errors import InputError
from spia_eval.datasets.assembly import repeated_id
from spia_eval.datasets.opening import NAMED, open_dataset
from spia_eval.files.base import Row
from spia_eval.files.fields import list_quoted, loose_id, row_id

log = logging.getLogger(__name__)


def required_id(row: Row) -> str:
    if (id := row.read(row_id)) is None:
        raise row.error("the row has no id. Give it `id`, `sample_id` or `metadata.data_id`")
    return id


def rows_by_id(rows: Iterable[Row]) -> dict[str, Row]:
    """Every row needs an id of its own."""
    found: dict[str, Row] = {}
    for row in rows:
        id = required_id(row)
        if id in found:
            raise row.error(repeated_id(id, found[id].place))
        found[id] = row
    return found


@dataclass
class SavedIds:
    ids: Collection[str]
    file: str
    # What it holds, such as "outputs".
    kind: str

    @cached_property
    def _loose(self) -> dict[str, str | None]:
        loose: dict[str, str | None] = {}
        for id in self.ids:
            key = loose_id(id)
            loose[key] = None if key in loose else id
        return loose

    def find(self, document_id: str) -> str | None:
        """The file's id for a document: the same, or the only one that is the same number."""
        return document_id if document_id in self.ids else self._loose.get(loose_id(document_id))

    def check(self, document_ids: Iterable[str], *, limited: bool) -> None:
        """Raises InputError unless the file covers these documents and has no stray rows."""
        used: set[str] = set()
        missing = []
        # Exact ids first: the row "7" belongs to the document "7", and not to "007" as well.
        for id in sorted(dict.fromkeys(document_ids), key=lambda id: id not in self.ids):
            found = self.find(id)
            if found is None or found in used:
                missing.append(id)
            else:
                used.add(found)
        extra = [id for id in self.ids if id not in used]
        if missing:
            strays = f" Ids in it that match nothing: {list_quoted(extra)}." if extra else ""
            raise InputError(
                f"{self.file}: no {self.kind} for {len(missing):,} of the "
                f"{len(missing) + len(used):,} documents: {list_quoted(missing)}."
                f"{'' if limited and used else strays} Add them, or check --dataset. "
                "`spia-eval export` writes the ids and texts."
            )
        if extra and not limited:
            self._check_extra(extra)

    def _check_extra(self, extra: list[str]) -> None:
        covered = []
        for name, named in NAMED.items():
            if extra and named.is_at_hand():
                with suppress(InputError):
                    # `paper` makes no repairs, and so no notices about a dataset that is not run.
                    ids = {d.id for d in open_dataset(name, protocol="paper").documents()}
                    if not ids.isdisjoint(extra):
                        covered.append(name)
                        extra = [id for id in extra if id not in ids]
        if extra:
            raise InputError(
                f"{self.file}: {len(extra):,} id(s) match no document: {list_quoted(extra)}. "
                "Correct or remove those rows, or add the --dataset that they belong to."
            )
        names = " and ".join(covered)
        log.warning(
            "%s also has %s for %s, which this run leaves out.", self.file, self.kind, names
        )
