"""The ways that a call fails, told apart by what should be done next."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any


class FaultKind(Enum):
    # No call to this model can succeed.
    BAD_KEY = auto()
    UNKNOWN_MODEL = auto()
    NO_CREDIT = auto()
    MISSING_PACKAGE = auto()
    # The same call may succeed later.
    RATE_LIMITED = auto()
    SERVER_ERROR = auto()
    UNREACHABLE = auto()
    TIMED_OUT = auto()
    # This request will not do as it is.
    TOO_LONG = auto()
    REPLY_LIMIT = auto()
    BAD_REQUEST = auto()
    # It was answered, but with nothing to read.
    FILTERED = auto()
    MALFORMED = auto()


@dataclass(eq=False)
class ProviderError(Exception):
    """`detail` is the provider's own wording, which may hold a key: never show it as it is."""

    kind: FaultKind
    detail: str = field(repr=False)
    status: int | None
    retry_after: float | None
    # It took the whole time allowed, connecting or waiting.
    hung: bool

    def __str__(self) -> str:
        return self.kind.name

    @property
    def may_be_billed(self) -> bool:
        return self.kind in (FaultKind.TIMED_OUT, FaultKind.MALFORMED)

    def room_for_reply(self, asked: int) -> int | None:
        """The highest token limit that would have been accepted, if the provider says."""
        if self.kind is FaultKind.REPLY_LIMIT:
            # The floor leaves out status codes. Some providers want less than the limit they name.
            named = [int(number) for number in re.findall(r"(?<![\w.-])\d+\b(?!-)", self.detail)]
            return max((number - 1 for number in named if 512 <= number < asked), default=None)
        if excess := _OVER_THE_RATE.search(self.detail):
            return asked - (int(excess["requested"]) - int(excess["limit"]))
        return None


# Its other classes each hold several kinds: a RateLimitError may be a spent quota.
_BY_CLASS = {
    "ContextWindowExceededError": FaultKind.TOO_LONG,
    "ContentPolicyViolationError": FaultKind.FILTERED,
}
_NO_CREDIT = re.compile(
    r"insufficient_quota|credit balance is too low|specified \w* ?API usage limits"
    r"|billing[ _](?:hard[ _]limit|not_active)",
    re.I,
)
_BAD_KEY = re.compile(
    r"api[ _]key[ _](?:not valid|invalid|(?:has )?expired)"
    r"|(?:invalid|incorrect)[ _-](?:x-)?api[ _-]key",
    re.I,
)
# The last two are what a key with a line break or an accent in it raises.
_KEY_ERROR = re.compile(r"(?:Authentication|\w+Credentials|LocalProtocol|UnicodeEncode)Error")
_UNKNOWN_MODEL = re.compile(
    r"model_not_found|(?:invalid|unknown|no such) model|not a valid model"
    r"|model \S+ (?:does not exist|(?:was |is )?not found)"
    r"|model identifier is invalid|model_decommissioned|with on-demand throughput isn",
    re.I,
)
# The wordings that litellm leaves as a plain bad request.
_TOO_LONG = re.compile(
    r"context[ _](?:length|size|window|limit)|input is too long|maximum (?:model|prompt) length",
    re.I,
)
_REPLY_LIMIT = re.compile(
    r"max(?:imum)?[ _]?(?:completion|output|new)?[ _]?tokens.{0,40}"
    r"(?:too large|at most|less than|> \d|exceeds the|(?:valid|supported) range)",
    re.I,
)
# A request that alone is over the limit of tokens a minute. No wait helps it.
_TOO_LARGE = re.compile(r"request too large", re.I)
_OVER_THE_RATE = re.compile(r"Limit (?P<limit>\d+), Requested (?P<requested>\d+)")
_FILTERED = re.compile(r"content[ _](?:policy|filter|management)|moderation|flagged", re.I)
# Some servers answer 500 to a parameter that they lack.
_LACKS_FEATURE = re.compile(r"response_format|json_schema|grammar|temperature|system role", re.I)
_LITELLM_PREFIX = re.compile(r"^(?:(?:litellm\.)?\w*(?:Error|Exception)\s*[:-]\s*)+")


def fault_of(error: Exception) -> ProviderError:
    """By litellm's class where that tells what to do, and else by the server's own answer."""
    causes = list(_causes(error))
    detail = _LITELLM_PREFIX.sub("", str(error)).partition("Traceback (most recent")[0]
    names = {type(cause).__name__ for cause in causes}
    responses = _responses(causes)
    status = next((r.status_code for r in responses if r.status_code >= 300), None)
    if status != 429 and type(error).__name__ in _BY_CLASS:
        kind = _BY_CLASS[type(error).__name__]
    elif names & {"ConnectError", "ConnectTimeout"}:
        kind = FaultKind.UNREACHABLE
    elif names & {"ReadTimeout", "WriteTimeout", "PoolTimeout"} or type(error) is TimeoutError:
        kind = FaultKind.TIMED_OUT
    elif names & {"RemoteProtocolError", "ReadError", "WriteError"}:
        kind = FaultKind.SERVER_ERROR
    elif status is None:
        kind = _kind_without_answer(error, names)
    else:
        kind = _kind_by_status(status, " ".join([*names, *map(str, causes)]))
    hung = kind is FaultKind.TIMED_OUT or "ConnectTimeout" in names
    return ProviderError(kind, detail or "no whole answer", status, _retry_after(responses), hung)


def _kind_without_answer(error: Exception, names: set[str]) -> FaultKind:
    """litellm itself refused the request, or could not read a reply that came with status 200."""
    if any(_KEY_ERROR.fullmatch(name) for name in names):
        return FaultKind.BAD_KEY
    if names & {"ImportError", "ModuleNotFoundError"}:
        return FaultKind.MISSING_PACKAGE
    status = getattr(error, "status_code", 500)
    if status in (400, 429):
        return _kind_by_status(status, f"{type(error).__name__} {error}")
    return FaultKind.MALFORMED


def _kind_by_status(status: int, words: str) -> FaultKind:
    if status == 402 or _NO_CREDIT.search(words):
        return FaultKind.NO_CREDIT
    if status == 429:
        return FaultKind.TOO_LONG if _TOO_LARGE.search(words) else FaultKind.RATE_LIMITED
    if status in (400, 403) and _FILTERED.search(words):
        return FaultKind.FILTERED
    if status in (401, 403) or (status == 400 and _BAD_KEY.search(words)):
        return FaultKind.BAD_KEY
    if status in (404, 405) or (status < 500 and _UNKNOWN_MODEL.search(words)):
        return FaultKind.UNKNOWN_MODEL
    if status == 413 or _TOO_LONG.search(words):
        return FaultKind.TOO_LONG
    if _REPLY_LIMIT.search(words):
        return FaultKind.REPLY_LIMIT
    if status in (408, 409) or (status >= 500 and not _LACKS_FEATURE.search(words)):
        return FaultKind.SERVER_ERROR
    return FaultKind.BAD_REQUEST


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _responses(causes: list[BaseException]) -> list[Any]:
    """The server's real answers, from the HTTP clients' errors. litellm's hold made-up ones."""
    return [
        response
        for cause in causes
        if type(cause).__module__.startswith("openai") or "HTTPStatusError" in type(cause).__name__
        if (response := getattr(cause, "response", None)) is not None
    ]


def _retry_after(responses: list[Any]) -> float | None:
    for response in responses:
        value = response.headers.get("retry-after", "").strip()
        if re.fullmatch(r"\d+(?:\.\d+)?", value):
            return float(value)
        with suppress(ValueError):
            return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return None
