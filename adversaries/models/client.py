"""One client for every role: it shares the concurrency, the cost cap and the cache of replies."""

from __future__ import annotations

import logging
import threading
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from adversaries.models.connection import Connection
from adversaries.models.endpoints import find_endpoint
from adversaries.models.exchange import Exchange
from adversaries.models.pacing import Throttle
from adversaries.models.questions import Question, ReplyT, likely_tokens, read_reply
from adversaries.models.usage import Usage
from adversaries.support.cache import Store, digest
from adversaries.support.errors import InputError

_RETIREMENT_NOTICE = timedelta(days=90)

log = logging.getLogger(__name__)


class PlannedCall(NamedTuple):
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
        self.throttle = Throttle(concurrency, max_cost)
        self.replies = Store("replies", reuse=reuse)
        self._dry_run = dry_run
        self._connections: dict[tuple[str, str | None], Connection] = {}
        self._usage: dict[str, Usage] = defaultdict(Usage)
        self._lock = threading.Lock()
        self._turns: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()
        if dry_run:
            self.close()

    def model(self, role: str, name: str, api_base: str | None = None) -> Model:
        """Raises InputError for whatever can be known to be wrong before a call."""
        if (name, api_base) not in self._connections:
            self._connections[name, api_base] = self._open(role, name, api_base or None)
        self._usage[role].add_model(name)
        return Model(role, name, self, self._connections[name, api_base], self._usage[role])

    def usage(self) -> dict[str, dict[str, Any]]:
        """What each role has used so far. A cached call adds no tokens and no cost."""
        return {role: usage.as_dict() for role, usage in self._usage.items()}

    @property
    def cap_reached(self) -> bool:
        return self.throttle.cap_reached

    def close(self) -> None:
        """Calls that wait or back off fail at once. Replies on their way are still stored."""
        self.throttle.stop()

    def turn(self, key: str) -> threading.Semaphore:
        """Equal questions take turns, so that the first one's reply serves the rest."""
        with self._lock:
            return self._turns.setdefault(key, threading.Semaphore())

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
        if self.throttle.max_cost is not None and not endpoint.prices:
            raise InputError(
                f"--max-cost cannot be kept: no price is known for the {role} {name}. "
                "Leave it out and bound the run with --limit; --dry-run counts the tokens."
            )
        if (day := endpoint.retires) and day <= str(date.today() + _RETIREMENT_NOTICE):
            log.warning(
                "%s %s on %s, says LiteLLM's table. For a repeatable run, name a newer model.",
                name,
                "was retired" if day < str(date.today()) else "will be retired",
                day,
            )
        return Connection(name, endpoint, api_base)


@dataclass(frozen=True)
class Model:
    """One model in one role. It can be called from any number of threads."""

    role: str
    name: str
    _pool: ModelPool
    _connection: Connection
    _usage: Usage

    def signature(self) -> str:
        """The name, and a hash of the address unless that is the provider's own."""
        mark = self._connection.endpoint.mark
        return f"{self.name}@{mark}" if mark else self.name

    def cost(self, input_tokens: int, output_tokens: int) -> float | None:
        """Of one call, in US dollars. None if the price is unknown."""
        return self._connection.endpoint.cost(input_tokens, output_tokens)

    def plan(self, question: Question[Any], more_input_tokens: int = 0) -> PlannedCall:
        """`more_input_tokens` stands for what an earlier call would add to the messages."""
        tokens = likely_tokens(replace(question, items=None, most_items=None).text)
        return PlannedCall(self, tokens + more_input_tokens, question.output_tokens)

    def ask(self, question: Question[ReplyT]) -> ReplyT:
        """The model's reply, from the cache if it is there.

        Raises DocumentError (UnreadableReply if replies came but none would do), or InputError
        when no call to this model can succeed.
        """
        pool = self._pool
        # That bound is no part of the key: a reply that was accepted without it still serves.
        schema = replace(question, most_items=None).schema()
        asked = [question.messages, schema, question.temperature, question.seed]
        key = digest([self.signature(), *asked])

        def read(content: str, notes: list[str]) -> ReplyT:
            reply = read_reply(content, question.reply_type)
            question.check(reply)
            for note in notes:
                self._usage.add_note(f"{self.name} {note}.")
            return reply

        def accept(content: str, notes: list[str]) -> ReplyT:
            reply = read(content, notes)
            pool.replies.put(key, {"content": content, "notes": notes})
            return reply

        with pool.turn(key):
            if (stored := pool.replies.get(key)) is not None:
                # A reply that today's checks reject is asked for again.
                with suppress(ValueError):
                    reply = read(**stored)
                    self._usage.add_cached_call()
                    return reply
            pool.throttle.raise_if_stopped()
            return Exchange(self._connection, pool.throttle, self._usage, question, accept).run()
