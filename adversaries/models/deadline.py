"""A limit on a whole call. HTTP clients time each read alone, so a trickle would never end."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

Result = TypeVar("Result")

# A client that meets silence gets to close its own connection first.
_GRACE_SECONDS = 0.5


def within(seconds: float, call: Callable[[], Result]) -> Result:
    """Raises TimeoutError if the call is not done by then. It is left to end by itself."""
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome.result(min(seconds + _GRACE_SECONDS, threading.TIMEOUT_MAX))
