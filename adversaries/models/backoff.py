"""When to try a failed call again, given how its server has fared on all calls."""

import random
import threading
import time

from adversaries.models.faults import FaultKind, ProviderError

# Seconds before each further try. Rate limits are mostly by the minute, so theirs outlast one.
_WAITS = {
    FaultKind.RATE_LIMITED: (1, 2, 4, 8, 16, 32),
    FaultKind.SERVER_ERROR: (0.5, 1, 2, 4),
    FaultKind.UNREACHABLE: (0.5, 1, 2),
    FaultKind.TIMED_OUT: (0,),
}
PASSING_FAULTS = frozenset(_WAITS)
# A rate limit that lets other calls through is only a queue, and is worth this many tries.
_MOST_TRIES_IN_A_QUEUE = 30
_LONGEST_WAIT = 120.0
_STRIKES = 3


class ServerHealth:
    """Shared by all calls to one model, so that a dead server is waited for only once."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._not_before = 0.0
        # Calls given up, and calls that hung, since the last answer.
        self._given_up = 0
        self._hung = 0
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
        waits = _WAITS[fault.kind]
        with self._lock:
            queued = fault.kind is FaultKind.RATE_LIMITED and self.answers > answers_before
            allowed = _MOST_TRIES_IN_A_QUEUE if queued else len(waits)
            if tries > allowed or self._given_up >= _STRIKES:
                self._given_up += 1
                return None
        if fault.retry_after is not None:
            # The pause holds every call back. This only keeps them from all returning at once.
            return random.uniform(0, 0.25)
        return waits[min(tries, len(waits)) - 1] * random.uniform(1, 1.25)
