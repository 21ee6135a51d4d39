"""A URL that the user named, which takes and gives JSON."""

import json
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import httpx

from adversaries.models.deadline import within
from adversaries.models.redaction import Secrets, without_secrets
from adversaries.support.errors import DocumentError, InputError
from spia_eval.execution.children import too_slow
from spia_eval.settings import Settings

_BUSY = (429, 502, 503, 504)
_PAUSES = (0.5, 2.0)
_REASON_KEYS = ("error", "message", "detail")


class Address:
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
            headers={"Content-Type": "application/json"},
            trust_env=self._url.host not in ("localhost", "127.0.0.1", "::1"),
        )

    def post(self, request: Mapping[str, Any]) -> object:
        """Raises DocumentError, which quotes neither a credential nor the request's `text`."""
        sent = json.dumps(request).encode()
        with self._turns:
            status, body = self._exchange(sent)
            for pause in _PAUSES:
                if status in _BUSY:
                    time.sleep(pause)
                    status, body = self._exchange(sent)
        if not httpx.codes.is_success(status):
            reason = self.secrets.quote(_reason_in(body), request["text"])
            raise DocumentError(f"it answered HTTP {status}: {reason}".removesuffix(": "))
        try:
            return json.loads(body)
        except (ValueError, RecursionError):
            raise DocumentError("its reply is not JSON") from None

    def close(self) -> None:
        self._client.close()

    def _exchange(self, request: bytes) -> tuple[int, bytearray]:
        try:
            return within(self._timeout, partial(self._receive, request))
        except (TimeoutError, httpx.TimeoutException):
            raise too_slow(self._timeout) from None
        except httpx.HTTPError as error:
            cause = self.secrets.quote(str(error))
            raise DocumentError(f"{self.shown} did not answer: {cause}") from None

    def _receive(self, request: bytes) -> tuple[int, bytearray]:
        deadline = time.monotonic() + self._timeout
        body = bytearray()
        with self._client.stream("POST", self._url, content=request) as response:
            for chunk in response.iter_bytes():
                # Nobody waits for it any more, and an endless reply would fill the memory.
                if time.monotonic() > deadline:
                    raise TimeoutError
                body += chunk
        return response.status_code, body


def _reason_in(body: bytearray) -> str:
    """The sentence under the usual keys of a JSON error. Anything else may be any dump at all."""
    with suppress(ValueError, RecursionError, AttributeError):
        for key, value in json.loads(body).items():
            if key in _REASON_KEYS and isinstance(value, str):
                return value
    return ""
