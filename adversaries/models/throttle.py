"""Decides when a call may be sent: so many at once, within the cost cap, and not after a stop."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from adversaries.support.errors import DocumentError, InputError

# Calls sent together return together and queue for the interpreter, wave after wave. So a burst is
# spread out: by this gap between calls, or by less where it would last too long.
_GAP_SECONDS = 0.02
_LONGEST_BURST_SECONDS = 0.7


@dataclass
class Charge:
    """The most that one call can cost, and what it did, which the caller fills in."""

    worst: float
    cost: float = 0.0


class Throttle:
    def __init__(self, concurrency: int, max_cost: float | None) -> None:
        self._concurrency = concurrency
        self.max_cost = max_cost
        self._changed = threading.Condition()
        self._stopped = threading.Event()
        self._fatal: str | None = None
        # The most that each call in flight can cost.
        self._reserved: list[float] = []
        self._spent = 0.0
        self._gap = min(_GAP_SECONDS, _LONGEST_BURST_SECONDS / concurrency)
        self._last_start = 0.0
        # Some providers bill hidden reasoning beyond the token limit. Allow for it once seen.
        self._overrun = 0.0
        self.cap_reached = False

    @contextmanager
    def admit(self, worst_cost: float) -> Iterator[Charge]:
        """Waits for a free place, and until the call would fit under the cap at its worst."""
        with self._changed:
            while not self._has_room(reserve := worst_cost + self._overrun):
                self._changed.wait()
            now = time.monotonic()
            start = max(now, self._last_start + self._gap) if self._reserved else now
            self._last_start = start
            self._reserved.append(reserve)
            # Each waiter wakes the next, which is far cheaper than waking them all.
            if len(self._reserved) < self._concurrency:
                self._changed.notify()
        charge = Charge(worst_cost)
        try:
            self.sleep(start - now)
            yield charge
        finally:
            with self._changed:
                self._reserved.remove(reserve)
                self._spent += charge.cost
                self._overrun = max(self._overrun, charge.cost - worst_cost)
                self._changed.notify()

    def sleep(self, seconds: float) -> None:
        self._stopped.wait(seconds)
        self.raise_if_stopped()

    def stop(self, fatal: str | None = None) -> None:
        """No further call is sent. With `fatal`, each raises that as an InputError."""
        with self._changed:
            self._fatal = self._fatal or fatal
            self._stopped.set()
            self._changed.notify_all()

    def raise_if_stopped(self) -> None:
        if self._fatal is not None:
            raise InputError(self._fatal)
        if self.cap_reached:
            raise DocumentError(f"Not sent: it could pass the cost cap of ${self.max_cost:g}.")
        if self._stopped.is_set():
            raise DocumentError("Not sent: the run was stopped.")

    def _has_room(self, reserve: float) -> bool:
        self.raise_if_stopped()
        committed = self._spent + sum(self._reserved)
        if self.max_cost is None or reserve == 0 or committed + reserve <= self.max_cost:
            return len(self._reserved) < self._concurrency
        # Calls in flight mostly cost less than was reserved, so only their end decides it.
        if not self._reserved:
            self.cap_reached = True
            self.stop()
            self.raise_if_stopped()
        return False
