"""One question put to one model, through faults and bad replies, until it is answered or fails."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Generic, NoReturn

from adversaries.models.connection import Completion, Connection
from adversaries.models.faults import Fault, ProviderError
from adversaries.models.pacing import WAITS, Charge, Throttle
from adversaries.models.questions import Question, ReplyT, likely_tokens, text_of
from adversaries.models.redaction import Secrets, origin
from adversaries.models.usage import Usage
from adversaries.support.errors import DocumentError, InputError

_ATTEMPTS = 3
_SPARE_TOKENS = 2048
_REASONING_TOKENS = 8192
# Counts below any real context size are a gateway's made-up ones, and prove no cut.
_SMALLEST_CONTEXT = 2000
_SMALLEST_OLLAMA_CUT = 1000
_REMEDIES = {
    Fault.BAD_KEY: "Check the provider's API key variable.",
    Fault.UNKNOWN_MODEL: (
        "Check the model's name, and any API base (an OpenAI-style one mostly ends in /v1)."
    ),
    Fault.MISSING_PACKAGE: "Install it.",
    Fault.NO_CREDIT: "Top up the account or raise its limit; finished calls are kept.",
}
_NO_DOCUMENT = [
    {"role": "system", "content": "Reply in JSON."},
    {"role": "user", "content": "Give an empty object."},
]
_NO_DOCUMENT_TOKENS = 256


class UnreadableReply(DocumentError):
    """The model answered every time, but never with anything usable."""


class Exchange(Generic[ReplyT]):
    """`accept` reads and stores a reply's content with its notes, or raises ValueError."""

    def __init__(
        self,
        connection: Connection,
        throttle: Throttle,
        usage: Usage,
        question: Question[ReplyT],
        accept: Callable[[str, list[str]], ReplyT],
    ) -> None:
        self._connection, self._throttle, self._usage = connection, throttle, usage
        self._name, self._endpoint = connection.name, connection.endpoint
        self._question, self._accept = question, accept
        self._dialect = connection.dialect(question)
        self._secrets = Secrets(connection.api_base)
        self._suspect_count: int | None = None
        self._complaints: list[str] = []
        self._tries: Counter[Fault] = Counter()
        self._answers_before = connection.health.answers
        spare = _REASONING_TOKENS if self._endpoint.reasons else _SPARE_TOKENS
        self._max_tokens = 2 * question.output_tokens + spare
        # The most that fits beside this prompt, once more has been refused.
        self._room = self._endpoint.max_output_tokens

    def run(self) -> ReplyT:
        context = self._endpoint.max_input_tokens
        if context is not None and self._question.fewest_tokens > context:
            self._fail(Fault.TOO_LONG)
        while len(self._complaints) < _ATTEMPTS:
            try:
                if (reply := self._try_once()) is not None:
                    return reply
            except ProviderError as fault:
                self._tries[fault.kind] += 1
                self._recover(fault)
        raise (DocumentError if self._tries[Fault.MALFORMED] else UnreadableReply)(
            f"{self._name} gave no usable reply in {_ATTEMPTS} tries: {self._complaints[-1]}."
        )

    def _try_once(self) -> ReplyT | None:
        connection, health = self._connection, self._connection.health
        if not health.hopeless():
            self._throttle.sleep(health.pause())
        self._max_tokens = min(filter(None, (self._max_tokens, self._room, connection.reply_limit)))
        worst = self._endpoint.cost(self._question.most_tokens, self._max_tokens)
        # The place is held until the reply is stored, so a kill loses only what is in flight.
        with self._throttle.admit(worst or 0.0) as charge:
            # The server may have failed other calls while this one waited for its place.
            if reason := health.hopeless():
                raise DocumentError(f"Not sent: {self._name} {reason}.")
            if health.pause():
                return None
            completion = self._send(self._request(), self._question, charge)
            connection.answered(self._dialect)
            return self._read(completion)

    def _request(self) -> dict[str, Any]:
        connection, question = self._connection, self._question
        if not self._tries[Fault.BAD_REQUEST]:
            self._dialect = connection.dialect(question)
        if question.seed is not None and "temperature" in self._dialect.refused:
            remedy = "The temperature is this method: choose another model."
            self._stop_run("refused a temperature", remedy)
        if connection.is_ollama:
            # A power of two, doubled after a refusal: some scripts take far more tokens than is
            # likely. Ollama lowers it to the model's maximum, and does not say so.
            needed = int(1.5 * likely_tokens(question.text)) + self._max_tokens
            context = 2 ** (needed.bit_length() + self._tries[Fault.TOO_LONG])
            connection.ollama_context = max(connection.ollama_context, context)
        return self._dialect.request(self._max_tokens, self._complaints)

    def _send(self, request: dict[str, Any], question: Question[Any], charge: Charge) -> Completion:
        """Every request goes through here, and is charged."""
        answers_before = self._connection.health.answers
        try:
            completion = self._connection.complete(request)
        except ProviderError as fault:
            if fault.kind in (Fault.TIMED_OUT, Fault.MALFORMED):
                charge.cost = charge.worst
            if fault.kind in _REMEDIES:
                self._stop_run(fault.kind.value, _REMEDIES[fault.kind], fault)
            if fault.kind in WAITS:
                self._connection.health.failed(fault, answers_before)
            raise
        if not completion.input_tokens:
            self._usage.add_note(f"{self._name} reports no token counts, so they are estimates.")
        input_tokens = completion.input_tokens or likely_tokens(question.text)
        output_tokens = completion.output_tokens or likely_tokens(completion.content)
        cost = self._endpoint.cost(input_tokens, output_tokens)
        self._usage.add_call(input_tokens, output_tokens, cost)
        charge.cost = cost or 0.0
        return completion

    def _read(self, completion: Completion) -> ReplyT | None:
        if self._prompt_was_cut(completion):
            raise DocumentError(
                f"{self._name} read only part of the text: it is too long for the "
                "model's context. Raise the server's context size, or choose another model."
            )
        if completion.from_ollama and _may_be_cut_by_ollama(completion.input_tokens):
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
                return self._accept(content, self._dialect.notes())
            except ValueError as error:
                self._complaints.append(str(error).rstrip("."))
        return None

    def _prompt_was_cut(self, completion: Completion) -> bool:
        read, fewest = completion.input_tokens, self._question.fewest_tokens
        if not completion.from_ollama:
            return _SMALLEST_CONTEXT <= read < fewest
        overflows = read + completion.output_tokens > (completion.context or math.inf)
        return 0 < read < fewest or overflows or read == self._suspect_count

    def _recover(self, fault: ProviderError) -> None:
        """Prepares the next try, or raises."""
        if fault.kind in WAITS:
            self._back_off(fault)
        elif fault.kind is Fault.TOO_LONG and self._connection.is_ollama:
            if self._tries[fault.kind] > 1:
                self._fail(fault.kind, fault)
        elif fault.kind in (Fault.TOO_LONG, Fault.REPLY_LIMIT):
            self._ask_for_less(fault)
        elif fault.kind is Fault.BAD_REQUEST:
            self._dialect = self._dialect.after_refusal(fault.detail) or self._rejected(fault)
        else:
            if fault.kind is Fault.MALFORMED:
                self._usage.add_call(0, 0, self._endpoint.cost(0, 0))
            self._complaints.append(fault.kind.value)

    def _back_off(self, fault: ProviderError) -> None:
        health = self._connection.health
        wait = health.wait_after(fault, self._tries[fault.kind], self._answers_before)
        if wait is not None:
            self._throttle.sleep(wait)
        elif fault.kind is Fault.UNREACHABLE and not health.answers:
            remedy = "Check the address, and that the server is running."
            self._stop_run(fault.kind.value, remedy, fault)
        else:
            self._fail(fault.kind, fault)

    def _ask_for_less(self, fault: ProviderError) -> None:
        """The room kept for the reply counts toward a context, and toward a limit by the minute."""
        usual = self._question.output_tokens
        stated = fault.room_for_reply(self._max_tokens)
        if stated and fault.kind is Fault.REPLY_LIMIT:
            self._connection.reply_limit = stated
        self._room = int(1.5 * usual) + 256 if stated is None else stated
        if not usual // 2 < self._room < self._max_tokens or self._tries[fault.kind] > _ATTEMPTS:
            self._fail(Fault.TOO_LONG, fault)

    def _rejected(self, fault: ProviderError) -> NoReturn:
        """A 400 can be about the account. A request with no document in it tells."""
        question = Question(_NO_DOCUMENT, self._question.reply_type)
        request = replace(self._dialect, question=question).request(_NO_DOCUMENT_TOKENS, [])
        worst = self._endpoint.cost(question.most_tokens, _NO_DOCUMENT_TOKENS)
        with self._throttle.admit(worst or 0.0) as charge:
            try:
                self._send(request, question, charge)
            except ProviderError as second:
                if second.kind is Fault.BAD_REQUEST:
                    remedy = "Mend that; finished calls are kept."
                    self._stop_run("rejects every request", remedy, second)
        self._fail(fault.kind, fault)

    def _fail(self, kind: Fault, fault: ProviderError | None = None) -> NoReturn:
        raise DocumentError(self._describe(kind.value, fault)) from None

    def _stop_run(self, problem: str, remedy: str, fault: ProviderError | None = None) -> NoReturn:
        if self._connection.api_base:
            problem = f"at {origin(self._connection.api_base)} {problem}"
        message = f"{self._describe(problem, fault)} {remedy}"
        self._throttle.stop(message)
        raise InputError(message) from None

    def _describe(self, problem: str, fault: ProviderError | None) -> str:
        if fault is None:
            return f"{self._name} {problem}."
        said = self._secrets.quote(fault.detail, text_of(self._question.messages))
        status = f"HTTP {fault.status}: " if fault.status else ""
        return f"{self._name} {problem} ({status}{said or 'no whole answer'})."


def _may_be_cut_by_ollama(tokens: int) -> bool:
    """Whether a cut to some round context, such as 40,960 or 32,000, would leave this many.

    By version, a cut prompt fills the context, lacks one, or is half of it and two.
    """
    contexts = (step * round(size / step) for step in (1024, 1000) for size in (tokens, 2 * tokens))
    return tokens >= _SMALLEST_OLLAMA_CUT and any(
        tokens in (context, context - 1, context // 2 + 2, context // 2 + 3) for context in contexts
    )
