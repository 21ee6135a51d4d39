"""One client for every role: it shares the concurrency, the cost cap and the cache of replies."""

from __future__ import annotations

import logging
import math
import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any
from weakref import WeakValueDictionary

from pydantic import BaseModel

from adversaries.models.dialect import Question
from adversaries.models.endpoints import find_endpoint
from adversaries.models.exchange import Connection, Exchange, UnreadableReply
from adversaries.models.replies import ReplyT, read_reply
from adversaries.models.throttle import Throttle
from adversaries.models.tokens import Message, likely_tokens
from adversaries.models.usage import Usage
from adversaries.support.cache import Store, digest
from adversaries.support.errors import InputError

__all__ = ["Model", "ModelPool", "PlannedCall", "UnreadableReply"]

_TIMEOUT_VARIABLE = "SPIA_EVAL_MODEL_TIMEOUT"
_DEFAULT_TIMEOUT = 300.0
_USUAL_REPLY_TOKENS = 500
_RETIREMENT_NOTICE = timedelta(days=90)

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class PlannedCall:
    """A call that a run would make, with its likely size."""

    model: Model
    input_tokens: int
    output_tokens: int


class ModelPool:
    def __init__(
        self,
        *,
        concurrency: int = 8,
        max_cost: float | None = None,
        reuse: bool = True,
        dry_run: bool = False,
    ) -> None:
        if concurrency < 1:
            raise InputError(f"--concurrency must be at least 1, not {concurrency}.")
        if max_cost is not None and not max_cost >= 0:
            raise InputError(f"--max-cost must be 0 or more US dollars, not {max_cost}.")
        self._capped = max_cost is not None
        self._dry_run = dry_run
        self._throttle = Throttle(concurrency, max_cost)
        self._replies = _Replies(reuse=reuse)
        self._connections: dict[tuple[str, str | None], Connection] = {}
        self._usage: dict[str, Usage] = {}
        if dry_run:
            self._throttle.stop()

    def model(self, role: str, name: str, api_base: str | None = None) -> Model:
        """Raises InputError for whatever can be known to be wrong before a call."""
        if (name, api_base) not in self._connections:
            self._connections[name, api_base] = self._open(role, name, api_base or None)
        usage = self._usage.setdefault(role, Usage())
        usage.add_model(name)
        return Model(role, self._connections[name, api_base], usage, self._replies)

    def usage(self) -> dict[str, dict[str, Any]]:
        """What each role has used so far. A cached call adds no tokens and no cost."""
        return {role: usage.as_dict() for role, usage in self._usage.items()}

    @property
    def cap_reached(self) -> bool:
        return self._throttle.cap_reached

    def close(self) -> None:
        """Calls that wait or back off fail at once. Replies on their way are still stored."""
        self._throttle.stop()

    def _open(self, role: str, name: str, api_base: str | None) -> Connection:
        endpoint = find_endpoint(name, api_base)
        if endpoint.lacks_address and not self._dry_run:
            raise InputError(
                f"The {role} {name} has no address. Give its server's with --api-base."
            )
        if endpoint.missing_keys and api_base is None and not self._dry_run:
            raise InputError(
                f"The {role} {name} needs a key: set {' or '.join(endpoint.missing_keys)}. "
                "For a server of your own, which needs none, give --api-base."
            )
        if self._capped and not endpoint.prices:
            raise InputError(
                f"--max-cost cannot be kept: no price is known for the {role} {name}. "
                "Leave it out and bound the run with --limit; --dry-run counts the tokens."
            )
        _warn_of_retirement(name, endpoint.retires)
        # Claude's scale ends at 1, and it takes no top-p beside a temperature, nor a seed.
        refused = frozenset(("heat", "top_p", "seed") if "claude" in name.lower() else ())
        return Connection(name, endpoint, api_base, _timeout(), self._throttle, refused)


class Model:
    """One model in one role. It can be called from any number of threads."""

    def __init__(self, role: str, connection: Connection, usage: Usage, replies: _Replies) -> None:
        self.role = role
        self.name = connection.name
        self._connection = connection
        self._usage = usage
        self._replies = replies

    def signature(self) -> str:
        """The name, and a hash of the address unless that is the provider's own."""
        mark = self._connection.endpoint.mark
        return f"{self.name}@{mark}" if mark else self.name

    def cost(self, input_tokens: int, output_tokens: int) -> float | None:
        """Of one call, in US dollars. None if the price is unknown."""
        return self._connection.endpoint.cost(input_tokens, output_tokens)

    def plan(
        self,
        messages: Sequence[Message],
        reply_type: type[BaseModel],
        *,
        output_tokens: int = _USUAL_REPLY_TOKENS,
        more_input_tokens: int = 0,
    ) -> PlannedCall:
        """`more_input_tokens` stands for what an earlier call would add to the messages."""
        question = Question(messages, reply_type, 0.0, None, output_tokens)
        return PlannedCall(self, likely_tokens(question.text) + more_input_tokens, output_tokens)

    def ask(
        self,
        messages: Sequence[Message],
        reply_type: type[ReplyT],
        *,
        temperature: float = 0.0,
        check: Callable[[ReplyT], object] | None = None,
        output_tokens: int = _USUAL_REPLY_TOKENS,
        items: int | None = None,
        most_items: int | None = None,
        seed: int | None = None,
    ) -> ReplyT:
        """The model's reply, from the cache if it is there.

        `check` rejects a reply by raising ValueError. Its reason goes to the model and into
        results, so it must quote no text. `output_tokens` is the length of a usual reply; the limit
        is set well above it. `items` is the length of the reply's one list, for servers that can
        enforce it, and `most_items` a length that only a runaway reply passes. `seed` says that
        sampling is the method: each seed has its own replies, and a refused temperature stops
        the run.

        Raises DocumentError (UnreadableReply if replies came but none would do), or InputError
        when no call to this model can succeed.
        """
        messages = [dict(message) for message in messages]
        question = Question(messages, reply_type, temperature, seed, output_tokens, items)
        key = digest([self.signature(), messages, question.schema(), temperature, seed])
        # No part of the key: a reply that was accepted without it still serves.
        question = replace(question, most_items=most_items)

        def read(content: str, notes: list[str]) -> ReplyT:
            reply = read_reply(content, reply_type)
            if check is not None:
                check(reply)
            for note in notes:
                self._usage.add_note(f"{self.name} {note}.")
            return reply

        def read_and_store(content: str, notes: list[str]) -> ReplyT:
            reply = read(content, notes)
            self._replies.put(key, {"content": content, "notes": notes})
            return reply

        with self._replies.turn(key):
            if (stored := self._replies.get(key)) is not None:
                # A reply that today's checks reject is asked for again.
                with suppress(ValueError):
                    reply = read(**stored)
                    self._usage.add_cached_call()
                    return reply
            self._connection.throttle.raise_if_stopped()
            return Exchange(self._connection, self._usage, question, read_and_store).run()


class _Replies:
    """Accepted replies. Without `reuse`, only those of this run are read back."""

    def __init__(self, *, reuse: bool) -> None:
        self._store = Store("replies")
        self._fresh: set[str] | None = None if reuse else set()
        self._lock = threading.Lock()
        self._turns: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()

    def turn(self, key: str) -> threading.Semaphore:
        """Equal questions take turns, so that the first one's reply serves the rest."""
        with self._lock:
            return self._turns.setdefault(key, threading.Semaphore())

    def get(self, key: str) -> Any:
        return self._store.get(key) if self._fresh is None or key in self._fresh else None

    def put(self, key: str, reply: object) -> None:
        self._store.put(key, reply)
        if self._fresh is not None:
            self._fresh.add(key)


def _warn_of_retirement(name: str, day: str | None) -> None:
    today = date.today()
    if day and day <= (today + _RETIREMENT_NOTICE).isoformat():
        log.warning(
            "%s %s on %s, says LiteLLM's table. For a repeatable run, name a newer model.",
            name,
            "was retired" if day < today.isoformat() else "will be retired",
            day,
        )


def _timeout() -> float:
    written = os.environ.get(_TIMEOUT_VARIABLE) or _DEFAULT_TIMEOUT
    with suppress(ValueError):
        if 0 < float(written) < math.inf:
            return float(written)
    raise InputError(f"{_TIMEOUT_VARIABLE} must be a number of seconds above 0, not {written!r}.")
