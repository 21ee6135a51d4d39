"""An anonymizer behind a URL: one POST a document."""

import json
import threading
import time
from collections.abc import Iterator, Sequence

import httpx

from adversaries.support.cache import digest
from adversaries.support.errors import DocumentError, InputError
from spia_eval.anonymizers.base import Anonymizer, Traits
from spia_eval.anonymizers.replies import output_from_reply, request_for
from spia_eval.anonymizers.secrets import without_secrets
from spia_eval.documents import Document, Output
from spia_eval.execution.children import too_slow
from spia_eval.settings import Settings

_BUSY = (429, 502, 503, 504)
_PAUSES = (0.5, 2.0)


class Service(Anonymizer):
    def __init__(self, url: str, settings: Settings) -> None:
        self._shown = without_secrets(url)
        try:
            self._url = httpx.URL(url)
        except httpx.InvalidURL as error:
            raise InputError(f"{self._shown} is not a valid URL.") from error
        if not self._url.host:
            raise InputError(f"{self._shown} names no host. Write http://HOST:PORT/PATH.")
        self._settings = settings
        self._turns = threading.Semaphore(settings.concurrency)
        # It follows no redirect: text goes only where the user said.
        self._client = httpx.Client(
            timeout=settings.timeout,
            limits=httpx.Limits(max_connections=None),
            headers={"Content-Type": "application/json"},
            trust_env=self._url.host not in ("localhost", "127.0.0.1", "::1"),
        )
        signature = {"method": self._shown, "method_url": digest(url)[:8]}
        self.traits = Traits(signature, "threads", "resume")

    def anonymize(self, documents: Sequence[Document]) -> Iterator[Output | DocumentError]:
        for document in documents:
            with self._turns:
                reply = self._post(request_for(document))
            yield output_from_reply(reply, document, self._settings.protocol)

    def close(self) -> None:
        self._client.close()

    def _post(self, request: bytes) -> object:
        status, body = self._exchange(request)
        for pause in _PAUSES:
            if status in _BUSY:
                time.sleep(pause)
                status, body = self._exchange(request)
        if not httpx.codes.is_success(status):
            raise DocumentError(f"it answered HTTP {status}")
        try:
            return json.loads(body)
        except ValueError as error:
            raise DocumentError("its reply is not JSON") from error

    def _exchange(self, request: bytes) -> tuple[int, bytearray]:
        timeout = self._settings.timeout
        deadline = time.monotonic() + timeout
        body = bytearray()
        try:
            with self._client.stream("POST", self._url, content=request) as response:
                for chunk in response.iter_bytes():
                    # httpx times each read alone, so a trickle would never end.
                    if time.monotonic() > deadline:
                        raise too_slow(timeout)
                    body += chunk
        except httpx.TimeoutException as error:
            raise too_slow(timeout) from error
        except httpx.HTTPError as error:
            raise DocumentError(f"{self._shown} did not answer: {error}") from error
        return response.status_code, body
