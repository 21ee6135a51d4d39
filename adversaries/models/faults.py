"""The ways that a call fails, told apart by what should be done next."""

import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from enum import Enum
from typing import Any


class Fault(Enum):
    """Each value is what a user is told of the model."""

    # No call to this model can succeed.
    BAD_KEY = "refused the key"
    UNKNOWN_MODEL = "was not found"
    NO_CREDIT = "has no credit left"
    MISSING_PACKAGE = "needs another Python package"
    # The same call may succeed later.
    RATE_LIMITED = "stayed rate limited"
    SERVER_ERROR = "kept failing"
    UNREACHABLE = "could not be reached"
    TIMED_OUT = "did not answer in time"
    # This request will not do as it is.
    TOO_LONG = "finds the text too long for the context or the limits it has"
    REPLY_LIMIT = "allows only a shorter reply"
    BAD_REQUEST = "rejected the request"
    # It was answered, but with nothing to read.
    FILTERED = "the provider's content filter refused"
    MALFORMED = "the server's answer held no chat reply"


# By the name of any exception in the chain. Only these two of litellm's classes tell what to do:
# its InternalServerError may be a bad key or a closed port, and its RateLimitError a spent quota.
_BY_CLASS = {
    "ContextWindowExceededError": Fault.TOO_LONG,
    "ContentPolicyViolationError": Fault.FILTERED,
    "ConnectError|ConnectTimeout": Fault.UNREACHABLE,
    "ReadTimeout|WriteTimeout|PoolTimeout|TimeoutError": Fault.TIMED_OUT,
    "RemoteProtocolError|ReadError|WriteError": Fault.SERVER_ERROR,
}
_NEVER_SENT = {
    # The last two are what a key with a line break or an accent in it raises.
    r"(?:Authentication|\w+Credentials|LocalProtocol|UnicodeEncode)Error": Fault.BAD_KEY,
    "ImportError|ModuleNotFoundError": Fault.MISSING_PACKAGE,
}
_ANY_STATUS = range(1000)
_NO_CREDIT = (
    r"insufficient_quota|credit balance is too low|specified \w* ?API usage limits"
    r"|billing[ _](?:hard[ _]limit|not_active)"
)
_BAD_KEY = (
    r"api[ _]key[ _](?:not valid|invalid|(?:has )?expired)"
    r"|(?:invalid|incorrect)[ _-](?:x-)?api[ _-]key"
)
_UNKNOWN_MODEL = (
    r"model_not_found|(?:invalid|unknown|no such) model|not a valid model"
    r"|model \S+ (?:does not exist|(?:was |is )?not found)"
    r"|model identifier is invalid|model_decommissioned|with on-demand throughput isn"
)
_TOO_LONG = (
    r"context[ _](?:length|size|window|limit)|input is too long|maximum (?:model|prompt) length"
)
_REPLY_LIMIT = (
    r"max(?:imum)?[ _]?(?:completion|output|new)?[ _]?tokens.{0,40}"
    r"(?:too large|at most|less than|> \d|exceeds the|(?:valid|supported) range)"
)
# By the server's status and words; the first match decides.
_BY_ANSWER = (
    (Fault.NO_CREDIT, [402], ""),
    (Fault.NO_CREDIT, _ANY_STATUS, _NO_CREDIT),
    # A request that alone is over the limit of tokens a minute. No wait helps it.
    (Fault.TOO_LONG, [429], "request too large"),
    (Fault.RATE_LIMITED, [429], ""),
    (Fault.FILTERED, [400, 403], "content[ _](?:policy|filter|management)|moderation|flagged"),
    (Fault.BAD_KEY, [401, 403], ""),
    (Fault.BAD_KEY, [400], _BAD_KEY),
    (Fault.UNKNOWN_MODEL, [404, 405], ""),
    (Fault.UNKNOWN_MODEL, range(500), _UNKNOWN_MODEL),
    (Fault.TOO_LONG, [413], ""),
    (Fault.TOO_LONG, _ANY_STATUS, _TOO_LONG),
    (Fault.REPLY_LIMIT, _ANY_STATUS, _REPLY_LIMIT),
    (Fault.SERVER_ERROR, [408, 409], ""),
    # Some servers answer 500 to a parameter that they lack.
    (Fault.BAD_REQUEST, _ANY_STATUS, "response_format|json_schema|grammar|temperature|system role"),
    (Fault.SERVER_ERROR, range(500, 1000), ""),
)
_LITELLM_PREFIX = re.compile(r"^(?:(?:litellm\.)?\w*(?:Error|Exception)\s*[:-]\s*)+")


class ProviderError(Exception):
    """What an exception from litellm comes to. It keeps no hold of that, which may show a key."""

    def __init__(self, error: BaseException) -> None:
        causes = [error]
        while (cause := causes[-1].__cause__ or causes[-1].__context__) and cause not in causes:
            causes.append(cause)
        responses = list(filter(None, map(_real_response, causes)))
        self.status = next((r.status_code for r in responses if r.status_code >= 300), None)
        self.retry_after = _retry_after(responses)
        # The provider's own wording, which may hold a key: never show it as it is.
        self.detail = _LITELLM_PREFIX.sub("", str(error)).partition("Traceback (most recent")[0]
        self.kind = _kind_of(causes, self.status)
        super().__init__(self.kind.name)
        # It took the whole time allowed, connecting or waiting.
        self.hung = self.kind is Fault.TIMED_OUT or "ConnectTimeout" in _names(causes)

    def room_for_reply(self, asked: int) -> int | None:
        """The highest token limit that would have been accepted, if the provider says."""
        if self.kind is Fault.REPLY_LIMIT:
            # The floor leaves out status codes. Some providers want less than the limit they name.
            named = [int(number) for number in re.findall(r"(?<![\w.-])\d+\b(?!-)", self.detail)]
            return max((number - 1 for number in named if 512 <= number < asked), default=None)
        rate = re.search(r"Limit (?P<limit>\d+), Requested (?P<requested>\d+)", self.detail)
        return asked - (int(rate["requested"]) - int(rate["limit"])) if rate else None


def _kind_of(causes: list[BaseException], status: int | None) -> Fault:
    for classes, kind in (_BY_CLASS if status else _BY_CLASS | _NEVER_SENT).items():
        if status != 429 and any(re.fullmatch(classes, name) for name in _names(causes)):
            return kind
    if status is None:
        # litellm itself refused the request, or could not read a reply that came with status 200.
        status = getattr(causes[0], "status_code", 500)
        if status not in (400, 429):
            return Fault.MALFORMED
        causes = causes[:1]
    words = " ".join([*_names(causes), *map(str, causes)])
    for kind, statuses, wording in _BY_ANSWER:
        if status in statuses and re.search(wording, words, re.I):
            return kind
    return Fault.BAD_REQUEST


def _names(causes: list[BaseException]) -> list[str]:
    return [type(cause).__name__ for cause in causes]


def _real_response(error: BaseException) -> Any:
    """The server's answer, if this is an HTTP client's error. litellm's hold made-up ones."""
    is_real = type(error).__module__.startswith("openai") or "HTTPStatus" in type(error).__name__
    return getattr(error, "response", None) if is_real else None


def _retry_after(responses: list[Any]) -> float | None:
    for response in responses:
        value = response.headers.get("retry-after", "").strip()
        if re.fullmatch(r"\d+(?:\.\d+)?", value):
            return float(value)
        with suppress(ValueError):
            return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return None
