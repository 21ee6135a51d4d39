"""One question put to one model, through faults and bad replies, until it is answered or fails."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, NoReturn

from pydantic import BaseModel

from adversaries.models import ollama, redaction
from adversaries.models.backoff import PASSING_FAULTS, ServerHealth
from adversaries.models.dialect import Dialect, JsonFormat, Question
from adversaries.models.endpoints import OLLAMA, Endpoint
from adversaries.models.faults import FaultKind, ProviderError
from adversaries.models.replies import ReplyT
from adversaries.models.throttle import Charge, Throttle
from adversaries.models.tokens import fewest_tokens, likely_tokens, most_tokens, text_of
from adversaries.models.transport import Completion, complete
from adversaries.models.usage import Usage
from adversaries.support.cache import digest
from adversaries.support.errors import DocumentError, InputError

ATTEMPTS = 3
_SPARE_TOKENS = 2048
_REASONING_TOKENS = 8192
# Counts below any real context size are a gateway's made-up ones, and prove no cut.
_SMALLEST_CONTEXT = 2000
_FATAL = {
    FaultKind.BAD_KEY: ("refused the key", "Check the provider's API key variable."),
    FaultKind.UNKNOWN_MODEL: (
        "was not found",
        "Check the model's name, and any API base (an OpenAI-style one mostly ends in /v1).",
    ),
    FaultKind.MISSING_PACKAGE: ("needs another Python package", "Install it."),
    FaultKind.NO_CREDIT: (
        "has no credit left",
        "Top up the account or raise its limit; finished calls are kept.",
    ),
}
_FAILED = {
    FaultKind.RATE_LIMITED: "stayed rate limited",
    FaultKind.SERVER_ERROR: "kept failing",
    FaultKind.UNREACHABLE: "could not be reached",
    FaultKind.TIMED_OUT: "did not answer in time",
    FaultKind.BAD_REQUEST: "rejected the request",
}
_NO_DOCUMENT = [
    {"role": "system", "content": "Reply in JSON."},
    {"role": "user", "content": "Give an empty object."},
]
_NO_DOCUMENT_TOKENS = 256


class UnreadableReply(DocumentError):
    """The model answered every time, but never with anything usable."""


@dataclass
class Connection:
    """One model at one address, and what it has turned out to refuse. All roles share it."""

    name: str
    endpoint: Endpoint
    api_base: str | None = field(repr=False)
    timeout: float
    throttle: Throttle
    refused: frozenset[str]
    # The strictest format that each shape of reply has been answered in. So one refused schema,
    # or one odd document, does not cost the others theirs.
    formats: dict[type[BaseModel], JsonFormat] = field(default_factory=dict)
    # The highest token limit that the server takes, once it has refused a higher one.
    reply_limit: int | None = None
    health: ServerHealth = field(default_factory=ServerHealth)
    # It only grows, since Ollama loads the model again whenever it changes.
    ollama_context: int = ollama.SMALLEST_CONTEXT

    def dialect(self, question: Question) -> Dialect:
        return Dialect(self.formats.get(question.reply_type, JsonFormat.SCHEMA), self.refused)

    def answered(self, question: Question, dialect: Dialect) -> None:
        self.health.answered()
        self.refused |= dialect.refused
        known = self.formats.get(question.reply_type, dialect.format)
        self.formats[question.reply_type] = min(known, dialect.format)


class Exchange(Generic[ReplyT]):
    """`accept` reads and stores a reply's content with its notes, or raises ValueError."""

    def __init__(
        self,
        connection: Connection,
        usage: Usage,
        question: Question,
        accept: Callable[[str, list[str]], ReplyT],
    ) -> None:
        self._connection = connection
        self._usage = usage
        self._question = question
        self._accept = accept
        self._dialect = connection.dialect(question)
        self._secrets = redaction.Secrets(connection.api_base)
        self._fewest_tokens = fewest_tokens(text_of(question.messages))
        self._suspect_count: int | None = None
        self._complaints: list[str] = []
        self._tries: Counter[FaultKind] = Counter()
        self._answers_before = connection.health.answers
        spare = _REASONING_TOKENS if connection.endpoint.reasons else _SPARE_TOKENS
        self._max_tokens = 2 * question.output_tokens + spare
        # The most that fits beside this prompt, once more has been refused.
        self._room: int | None = None

    def run(self) -> ReplyT:
        context = self._connection.endpoint.max_input_tokens
        if context is not None and self._fewest_tokens > context:
            raise self._too_long(None)
        while len(self._complaints) < ATTEMPTS:
            try:
                reply = self._try_once()
            except ProviderError as fault:
                self._recover(fault)
            else:
                if reply is not None:
                    return reply
        server_at_fault = self._tries[FaultKind.MALFORMED] > 0
        raise (DocumentError if server_at_fault else UnreadableReply)(
            f"{self._connection.name} gave no usable reply in {ATTEMPTS} tries: "
            f"{self._complaints[-1]}."
        )

    def _try_once(self) -> ReplyT | None:
        connection = self._connection
        if connection.health.hopeless() is None:
            connection.throttle.sleep(connection.health.pause())
        limits = (
            self._max_tokens,
            self._room,
            connection.reply_limit,
            connection.endpoint.max_output_tokens,
        )
        max_tokens = self._max_tokens = min(filter(None, limits))
        worst = connection.endpoint.cost(most_tokens(self._question.text), max_tokens) or 0.0
        # The place is held until the reply is stored, so a kill loses only what is in flight.
        with connection.throttle.admit(worst) as charge:
            # The server may have failed other calls while this one waited for its place.
            if reason := connection.health.hopeless():
                raise DocumentError(f"Not sent: {connection.name} {reason}.")
            if connection.health.pause():
                return None
            request = self._request(max_tokens)
            answers_before = connection.health.answers
            try:
                completion = complete(
                    connection.endpoint, connection.api_base, request, connection.timeout
                )
            except ProviderError as fault:
                charge.cost = worst if fault.may_be_billed else 0.0
                if fault.kind in _FATAL:
                    self._stop_run(fault, *_FATAL[fault.kind])
                if fault.kind in PASSING_FAULTS:
                    connection.health.failed(fault, answers_before)
                raise
            connection.answered(self._question, self._dialect)
            self._charge(completion, self._question, charge)
            return self._read(completion, request)

    def _request(self, max_tokens: int) -> dict[str, Any]:
        connection, question = self._connection, self._question
        if not self._tries[FaultKind.BAD_REQUEST]:
            self._dialect = connection.dialect(question)
        if question.seed is not None and "temperature" in self._dialect.refused:
            self._stop_run(
                None,
                "refused a temperature",
                "The temperature is this method: choose another model.",
            )
        draw = digest([question.seed, question.text, len(self._complaints)])
        request = self._dialect.request(
            question,
            complaint=self._complaints[-1] if self._complaints else None,
            max_tokens=max_tokens,
            draw=int(draw[:7], 16),
        )
        if connection.endpoint.provider == OLLAMA:
            needed = ollama.context_for(likely_tokens(question.text), max_tokens)
            # Some scripts take far more tokens than is likely.
            needed <<= self._tries[FaultKind.TOO_LONG]
            connection.ollama_context = max(connection.ollama_context, needed)
            request |= ollama.request_options(connection.ollama_context)
        return request

    def _charge(self, completion: Completion, question: Question, charge: Charge) -> None:
        if not completion.input_tokens:
            self._usage.add_note(
                f"{self._connection.name} reports no token counts, so they are estimates."
            )
        input_tokens = completion.input_tokens or likely_tokens(question.text)
        output_tokens = completion.output_tokens or likely_tokens(completion.content)
        cost = self._connection.endpoint.cost(input_tokens, output_tokens)
        self._usage.add_call(input_tokens, output_tokens, cost)
        charge.cost = cost or 0.0

    def _read(self, completion: Completion, request: dict[str, Any]) -> ReplyT | None:
        if self._prompt_was_cut(completion, request.get("num_ctx")):
            raise DocumentError(
                f"{self._connection.name} read only part of the text: it is too long for the "
                "model's context. Raise the server's context size, or choose another model."
            )
        if completion.from_ollama and ollama.may_be_cut(completion.input_tokens):
            # The complaint lengthens the prompt. If the count stays, that was no coincidence.
            self._suspect_count = completion.input_tokens
            self._complaints.append("it may not have covered the whole text")
        elif completion.refused:
            self._complaints.append("the model refused")
        elif completion.cut_off:
            self._complaints.append("it was cut off at the token limit")
            self._max_tokens *= 2
        else:
            content = self._secrets.hide_in_reply(completion.content, self._question.text)
            try:
                return self._accept(content, self._dialect.notes(self._question))
            except ValueError as error:
                self._complaints.append(str(error).rstrip("."))
        return None

    def _prompt_was_cut(self, completion: Completion, context: int | None) -> bool:
        read = completion.input_tokens
        if not completion.from_ollama:
            return _SMALLEST_CONTEXT <= read < self._fewest_tokens
        overflows = context is not None and read + completion.output_tokens > context
        return 0 < read < self._fewest_tokens or overflows or read == self._suspect_count

    def _recover(self, fault: ProviderError) -> None:
        """Prepares the next try, or raises."""
        self._tries[fault.kind] += 1
        if fault.kind in PASSING_FAULTS:
            self._back_off(fault)
        elif fault.kind is FaultKind.TOO_LONG and self._connection.endpoint.provider == OLLAMA:
            if self._tries[fault.kind] > 1:
                raise self._too_long(fault) from None
        elif fault.kind in (FaultKind.TOO_LONG, FaultKind.REPLY_LIMIT):
            self._ask_for_less(fault)
        elif fault.kind is FaultKind.BAD_REQUEST:
            plainer = self._dialect.after_refusal(fault.detail, self._question)
            if plainer is None:
                self._stop_if_nothing_is_accepted()
                raise DocumentError(self._describe(fault, _FAILED[fault.kind])) from None
            self._dialect = plainer
        elif fault.kind is FaultKind.FILTERED:
            self._complaints.append("the provider's content filter refused")
        else:
            self._usage.add_call(0, 0, self._connection.endpoint.cost(0, 0))
            self._complaints.append("the server's answer held no chat reply")

    def _ask_for_less(self, fault: ProviderError) -> None:
        """The room kept for the reply counts toward a context, and toward a limit by the minute."""
        usual = self._question.output_tokens
        stated = fault.room_for_reply(self._max_tokens)
        if stated and fault.kind is FaultKind.REPLY_LIMIT:
            self._connection.reply_limit = stated
        room = int(1.5 * usual) + 256 if stated is None else stated
        if not usual // 2 < room < self._max_tokens or self._tries[fault.kind] > ATTEMPTS:
            raise self._too_long(fault) from None
        self._room = room

    def _stop_if_nothing_is_accepted(self) -> None:
        """A 400 can be about the account. A request with no document in it tells."""
        connection = self._connection
        question = Question(_NO_DOCUMENT, self._question.reply_type, 0.0, None, 0)
        request = self._dialect.request(
            question, complaint=None, max_tokens=_NO_DOCUMENT_TOKENS, draw=0
        )
        if connection.endpoint.provider == OLLAMA:
            request |= ollama.request_options(connection.ollama_context)
        worst = connection.endpoint.cost(most_tokens(question.text), _NO_DOCUMENT_TOKENS) or 0.0
        with connection.throttle.admit(worst) as charge:
            try:
                completion = complete(
                    connection.endpoint, connection.api_base, request, connection.timeout
                )
            except ProviderError as fault:
                charge.cost = worst if fault.may_be_billed else 0.0
                if fault.kind is FaultKind.BAD_REQUEST:
                    self._stop_run(
                        fault, "rejects every request", "Mend that; finished calls are kept."
                    )
            else:
                self._charge(completion, question, charge)

    def _back_off(self, fault: ProviderError) -> None:
        health = self._connection.health
        wait = health.wait_after(fault, self._tries[fault.kind], self._answers_before)
        if wait is not None:
            self._connection.throttle.sleep(wait)
        elif fault.kind is FaultKind.UNREACHABLE and not health.answers:
            self._stop_run(
                fault, _FAILED[fault.kind], "Check the address, and that the server is running."
            )
        else:
            raise DocumentError(self._describe(fault, _FAILED[fault.kind])) from None

    def _stop_run(self, fault: ProviderError | None, problem: str, remedy: str) -> NoReturn:
        where = (
            f"at {redaction.origin(self._connection.api_base)} "
            if self._connection.api_base
            else ""
        )
        message = f"{self._describe(fault, where + problem)} {remedy}"
        self._connection.throttle.stop(message)
        raise InputError(message) from None

    def _describe(self, fault: ProviderError | None, problem: str) -> str:
        if fault is None:
            return f"{self._connection.name} {problem}."
        said = self._secrets.quote(fault.detail, text_of(self._question.messages))
        status = f"HTTP {fault.status}: " if fault.status else ""
        return f"{self._connection.name} {problem} ({status}{said})."

    def _too_long(self, fault: ProviderError | None) -> DocumentError:
        return DocumentError(
            self._describe(fault, "finds the text too long for the context or the limits it has")
        )
