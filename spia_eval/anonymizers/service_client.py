"""A URL that the user named, which takes and gives JSON."""

import json
import threading
import time
import zlib
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import httpx

from adversaries.models.deadline import within
from adversaries.models.redaction import Secrets, without_secrets
from adversaries.support.errors import DocumentError, InputError
from spia_eval.anonymizers.replies import longest_reply, too_long
from spia_eval.execution.children import too_slow
from spia_eval.settings import Settings

_BUSY = (429, 502, 503, 504)
_PAUSES = (0.5, 2.0)
_ANY_HEADER = zlib.MAX_WBITS | 32
_REASON_KEYS = ("error", "message", "detail")


class ServiceClient:
    def __init__(self, url: str, settings: Settings) -> None:
        self.shown = without_secrets(url)
        self.secrets = Secrets(url)
        try:
            self._url = httpx.URL(url)
        except httpx.InvalidURL:
            raise InputError(f"{self.shown} is not a valid URL.") from None
        if not self._url.host:
            raise InputError(f"{self.shown} names no host. Write http://HOST:PORT/PATH.")
        self._timeout = settings.timeout
        self._turns = threading.Semaphore(settings.concurrency)
        # It follows no redirect: text goes only where the user said.
        self._client = httpx.Client(
            timeout=settings.timeout,
            limits=httpx.Limits(max_connections=None),
            headers={"Content-Type": "application/json", "Accept-Encoding": "gzip"},
            trust_env=self._url.host not in ("localhost", "127.0.0.1", "::1"),
        )

    def post(self, request: Mapping[str, Any]) -> object:
        """Raises DocumentError, which quotes neither a credential nor the request's `text`."""
        sent = json.dumps(request).encode()
        limit = longest_reply(request["text"])
        with self._turns:
            status, body = self._exchange(sent, limit)
            for pause in _PAUSES:
                if status in _BUSY:
                    time.sleep(pause)
                    status, body = self._exchange(sent, limit)
        if not httpx.codes.is_success(status):
            reason = self.secrets.quote(_reason_in(body), request["text"])
            raise DocumentError(f"it answered HTTP {status}: {reason}".removesuffix(": "))
        if len(body) > limit:
            raise too_long(limit)
        try:
            return json.loads(body)
        except (ValueError, RecursionError):
            raise DocumentError("its reply is not JSON") from None

    def close(self) -> None:
        self._client.close()

    def _exchange(self, request: bytes, limit: int) -> tuple[int, bytearray]:
        try:
            return within(self._timeout, partial(self._receive, request, limit))
        except (TimeoutError, httpx.TimeoutException):
            raise too_slow(self._timeout) from None
        except httpx.HTTPError as error:
            cause = self.secrets.quote(str(error))
            raise DocumentError(f"{self.shown} did not answer: {cause}") from None
        except zlib.error:
            raise DocumentError("its reply is marked as compressed, but does not unpack") from None

    def _receive(self, request: bytes, limit: int) -> tuple[int, bytearray]:
        """Stops reading once the body is over the limit."""
        deadline = time.monotonic() + self._timeout
        body = bytearray()
        with self._client.stream("POST", self._url, content=request) as response:
            packed = response.headers.get("Content-Encoding", "").lower() in ("gzip", "deflate")
            # httpx would unpack each chunk whole, to a thousand times its size.
            unpacker = zlib.decompressobj(_ANY_HEADER)
            for chunk in response.iter_raw():
                # Nobody waits for it any more.
                if time.monotonic() > deadline:
                    raise TimeoutError
                body += unpacker.decompress(chunk, limit + 1) if packed else chunk
                if len(body) > limit or unpacker.unused_data:
                    break
        return response.status_code, body


def _reason_in(body: bytearray) -> str:
    """The sentence under the usual keys of a JSON error. Anything else may be any dump at all."""
    with suppress(ValueError, RecursionError, AttributeError):
        for key, value in json.loads(body).items():
            if key in _REASON_KEYS and isinstance(value, str):
                return value
    return ""
