"""Looks up a saved run's outputs by their originals, without holding the texts in memory."""

import json
from hashlib import blake2b
from typing import NamedTuple

from spia_eval.store.folder import RECORDS_FILE, SavedRun
from spia_eval.store.schema import Record


class EarlierOutput(NamedTuple):
    id: str
    text: str


class OutputsByText:
    """By text, since ids and the names of datasets change when a file is exported again."""

    def __init__(self, run: SavedRun) -> None:
        self._file = (run.folder / RECORDS_FILE).open("rb")
        self._offsets: dict[bytes, int] = {}
        offset = 0
        for line in self._file:
            if line.strip():
                record = json.loads(line)
                key = _key(record["method"], record["text"])
                # A text that came before is told apart by its id.
                if self._offsets.setdefault(key, offset) != offset and not record.get("repeat"):
                    self._offsets[_key(record["method"], record["text"], record["id"])] = offset
            offset += len(line)

    def has(self, method: str, text: str) -> bool:
        return _key(method, text) in self._offsets

    def find(self, method: str, record: Record) -> EarlierOutput | None:
        """None if the run lacks the record's text, or failed on it."""
        keys = _key(method, record.text, record.id), _key(method, record.text)
        offset = next((self._offsets[key] for key in keys if key in self._offsets), None)
        if offset is None:
            return None
        self._file.seek(offset)
        found = json.loads(self._file.readline())
        return None if found.get("output") is None else EarlierOutput(found["id"], found["output"])

    def close(self) -> None:
        self._file.close()


def _key(*parts: str) -> bytes:
    return blake2b(json.dumps(parts).encode(), digest_size=12).digest()
