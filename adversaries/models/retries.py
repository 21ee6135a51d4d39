"""How long a call over the network may take, and when one that failed is tried again."""

import logging
import random
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from typing import TypeVar

from adversaries.models.faults import Fault, ProviderError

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
