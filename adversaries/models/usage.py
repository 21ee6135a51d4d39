"""Calls, tokens and cost, added up for one role."""

import logging
import threading
from collections import Counter
from typing import Any

_log = logging.getLogger(__name__)


class Usage:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._models: set[str] = set()
        self._notes: set[str] = set()
        self._counts = Counter(calls=0, cached_calls=0, input_tokens=0, output_tokens=0)
        self._cost: float | None = 0.0

    def add_model(self, name: str) -> None:
        self._models.add(name)

    def add_call(self, input_tokens: int, output_tokens: int, cost: float | None) -> None:
        with self._lock:
            self._counts.update(calls=1, input_tokens=input_tokens, output_tokens=output_tokens)
            self._cost = None if cost is None or self._cost is None else self._cost + cost

    def add_cached_call(self) -> None:
        with self._lock:
            self._counts["cached_calls"] += 1

    def add_note(self, note: str) -> None:
        with self._lock:
            if note not in self._notes:
                self._notes.add(note)
                _log.warning("%s", note)

    def as_dict(self) -> dict[str, Any]:
        with self._lock:
            models, notes = sorted(self._models), sorted(self._notes)
            return {"models": models, **self._counts, "cost": self._cost, "notes": notes}
