"""When a call over the network may be sent, how long it may take, and when it is tried again."""

import logging
import random
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from adversaries.models.faults import Fault, ProviderError
from adversaries.support.errors import DocumentError, InputError

Result = TypeVar("Result")

log = logging.getLogger(__name__)

# Seconds before each further try. Rate limits are mostly by the minute, so theirs outlast one.
WAITS = {
    Fault.RATE_LIMITED: (1, 2, 4, 8, 16, 32),
    Fault.SERVER_ERROR: (0.5, 1, 2, 4),
    Fault.UNREACHABLE: (0.5, 1, 2),
    Fault.TIMED_OUT: (0,),
}
# A rate limit that lets other calls through is only a queue, and is worth this many tries.
_MOST_TRIES_IN_A_QUEUE = 30
_LONGEST_WAIT = 120.0
_STRIKES = 3
# A client that meets silence gets to close its own connection first.
_GRACE_SECONDS = 0.5
# Calls sent together return together and queue for the interpreter, wave after wave. So a burst is
# spread out: by this gap between calls, or by less where it would last too long.
_GAP_SECONDS = 0.02
_LONGEST_BURST_SECONDS = 0.7


def within(seconds: float, call: Callable[[], Result]) -> Result:
    """Raises TimeoutError if the call is not done by then, and leaves it to end by itself.

    HTTP clients time each read alone, so a trickle would never end.
    """
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome.result(min(seconds + _GRACE_SECONDS, threading.TIMEOUT_MAX))


def retried(
    call: Callable[[], Result], on: type[Exception], waits: Iterable[float], *, tell: bool = False
) -> Result:
    """For a call that costs nothing. A model's must pass the cost cap at each try."""
    for seconds in waits:
        try:
            return call()
        except on as error:
            if tell:
                log.warning("That failed (%s). Trying again.", error)
            time.sleep(seconds)
    return call()


@dataclass
class Charge:
    """The most that one call can cost, and what it did, which the caller fills in."""

    worst: float
    cost: float = 0.0


class Throttle:
    """So many calls at once, within the cost cap, and none after a stop."""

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


class ServerHealth:
    """Shared by all calls to one model, so that a dead server is waited for only once."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._not_before = 0.0
        # Calls given up, and calls that hung, since the last answer.
        self._given_up = self._hung = 0
        self.answers = 0

    def answered(self) -> None:
        with self._lock:
            self.answers += 1
            self._given_up = self._hung = 0

    def pause(self) -> float:
        """Seconds left of the wait that the server asked for."""
        return max(0.0, self._not_before - time.monotonic())

    def hopeless(self) -> str | None:
        """Why a call should not even be tried."""
        if self._hung >= _STRIKES:
            return "has stopped answering"
        if self.pause() > _LONGEST_WAIT:
            return f"asked for a wait of over {_LONGEST_WAIT:g} s"
        return None

    def failed(self, fault: ProviderError, answers_before: int) -> None:
        with self._lock:
            if fault.retry_after is not None:
                self._not_before = max(self._not_before, time.monotonic() + fault.retry_after)
            if fault.hung and self.answers == answers_before:
                self._hung += 1

    def wait_after(self, fault: ProviderError, tries: int, answers_before: int) -> float | None:
        """Seconds to wait for a call that has met this fault `tries` times; None to give up."""
        waits = WAITS[fault.kind]
        with self._lock:
            queued = fault.kind is Fault.RATE_LIMITED and self.answers > answers_before
            allowed = _MOST_TRIES_IN_A_QUEUE if queued else len(waits)
            if tries > allowed or self._given_up >= _STRIKES:
                self._given_up += 1
                return None
        if fault.retry_after is not None:
            # The pause holds every call back. This only keeps them from all returning at once.
            return random.uniform(0, 0.25)
        return waits[min(tries, len(waits)) - 1] * random.uniform(1, 1.25)
