"""An anonymizer behind a URL, a user's own or Presidio's: one POST of JSON a document."""

import json
import logging
import threading
import time
import zlib
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import httpx

from adversaries.models.pacing import retried, within
from adversaries.models.redaction import Secrets, without_secrets
from adversaries.support.cache import digest
from adversaries.support.errors import DocumentError, InputError
from spia_eval.anonymizers.base import Answer, OneByOne, Traits
from spia_eval.anonymizers.presidio_config import PresidioConfig
from spia_eval.anonymizers.replies import longest_reply, output_from_reply, request_for, too_long
from spia_eval.documents import Document, Output
from spia_eval.execution.children import too_slow
from spia_eval.settings import Settings

_RESULT = {"entity_type": str, "start": int, "end": int, "score": int | float}
log = logging.getLogger(__name__)

_BUSY = (429, 502, 503, 504)
_WAITS = (0.5, 2.0)
_ANY_HEADER = zlib.MAX_WBITS | 32
_REASON_KEYS = ("error", "message", "detail")


class PresidioService(OneByOne):
    """Presidio's two REST services: the analyzer finds entities, and the anonymizer replaces them.

    Without an anonymizer's URL, the library that such a service runs is called here.
    """

    def __init__(self, config: PresidioConfig, settings: Settings) -> None:
        assert config.analyzer_url
        self._config = config
        self._analyzer = _Client(_route(config.analyzer_url, "analyze"), settings)
        self._anonymizer = None
        if config.anonymizer_url:
            self._anonymizer = _Client(_route(config.anonymizer_url, "anonymize"), settings)
        else:
            from spia_eval.anonymizers.presidio_operators import Operators

            try:
                self._operators = Operators(config.operators)
            except InputError as error:
                raise InputError(f"{config.source}: {error}") from error
        self._request = {"language": config.language, **config.request}
        if added := config.added_recognizers:
            language = {"supported_language": config.language}
            self._request["ad_hoc_recognizers"] = [language | recognizer for recognizer in added]
        signature = {"method": f"presidio:{self._analyzer.shown}", "method_config": config.digest}
        self.traits = Traits(signature, "threads", "resume")

    def output_for(self, document: Document) -> Output:
        text = document.text
        # The analyzer refuses an empty text.
        results = self._analyze(text) if text else []
        spans = sorted((result["start"], result["end"]) for result in results)
        return self._config.output(self._replace(text, results) if results else text, spans)

    def close(self) -> None:
        for address in filter(None, (self._analyzer, self._anonymizer)):
            address.close()

    def _analyze(self, text: str) -> list[dict[str, Any]]:
        reply = self._analyzer.post({"text": text, **self._request})
        if not isinstance(reply, list) or not all(_is_result(each, text) for each in reply):
            raise DocumentError("the analyzer's reply is not a list of entities of this text")
        return [{key: result[key] for key in _RESULT} for result in reply]

    def _replace(self, text: str, results: list[dict[str, Any]]) -> str:
        if self._anonymizer is None:
            return self._operators.apply(text, results)
        request = {"text": text, "analyzer_results": results}
        reply = self._anonymizer.post({**request, "anonymizers": self._config.operators})
        if not isinstance(reply, dict) or not isinstance(reply.get("text"), str):
            raise DocumentError('the anonymizer\'s reply has no text under "text"')
        return self._anonymizer.secrets.hide_in_reply(reply["text"], text)


def _route(url: str, name: str) -> str:
    """An address with no path gets Presidio's."""
    place, mark, query = url.partition("?")
    bare = place.rstrip("/")
    return f"{bare}/{name}{mark}{query}" if bare.count("/") == 2 else url


def _is_result(result: Any, text: str) -> bool:
    return (
        isinstance(result, dict)
        and all(isinstance(result.get(key), kind) for key, kind in _RESULT.items())
        and bool(result["entity_type"])
        and 0 <= result["start"] <= result["end"] <= len(text)
    )


class Service(OneByOne):
    def __init__(self, url: str, settings: Settings) -> None:
        self._url, self._settings = url, settings
        self._address = _Client(url, settings)
        self._lock = threading.Lock()
        self._presidio: PresidioService | None = None
        signature = {"method": self._address.shown, "method_url": digest(url)[:8]}
        self.traits = Traits(signature, "threads", "resume", samples=True)

    def close(self) -> None:
        self._address.close()
        if self._presidio:
            self._presidio.close()

    def output_for(self, document: Document) -> Answer:
        if self._presidio:
            return self._presidio.output_for(document)
        try:
            reply = self._address.post(request_for(document))
        except DocumentError as error:
            # These are how Presidio's two services refuse our usual request.
            if "No language provided" in str(error) or "No text provided" in str(error):
                return self._as_presidio().output_for(document)
            if "must contain analyzer results" in str(error):
                raise InputError(
                    f"{self._address.shown} is Presidio's anonymizer, which finds nothing itself. "
                    "Name the analyzer's /analyze URL, or give both to presidio:CONFIG.yaml as "
                    "`analyzer_url` and `anonymizer_url`."
                ) from None
            raise
        # A result of Presidio's anonymizer. Its items point into the output, so they are no spans.
        if isinstance(reply, dict) and {"text", "items"} <= reply.keys():
            reply = {"anonymized_text": reply["text"], **reply}
        return output_from_reply(reply, document, self._settings.protocol, self._address.secrets)

    def _as_presidio(self) -> PresidioService:
        with self._lock:
            if self._presidio is None:
                log.warning(
                    "%s is Presidio's analyzer. Texts are sent as English, and each entity is "
                    "replaced by its type. For other settings, use presidio:CONFIG.yaml.",
                    self._address.shown,
                )
                config = PresidioConfig(analyzer_url=self._url)
                self._presidio = PresidioService(config, self._settings)
            return self._presidio


class _Busy(DocumentError):
    """The same request may succeed later."""


class _Client:
    def __init__(self, url: str, settings: Settings) -> None:
        self.shown, self.secrets = without_secrets(url), Secrets(url)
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
        with self._turns:
            return retried(partial(self._post_once, request), _Busy, _WAITS)

    def close(self) -> None:
        self._client.close()

    def _post_once(self, request: Mapping[str, Any]) -> object:
        limit = longest_reply(request["text"])
        try:
            receive = partial(self._receive, json.dumps(request).encode(), limit)
            status, body = within(self._timeout, receive)
        except (TimeoutError, httpx.TimeoutException):
            raise too_slow(self._timeout) from None
        except httpx.HTTPError as error:
            cause = self.secrets.quote(str(error))
            raise DocumentError(f"{self.shown} did not answer: {cause}") from None
        except zlib.error:
            raise DocumentError("its reply is marked as compressed, but does not unpack") from None
        if not httpx.codes.is_success(status):
            reason = self.secrets.quote(_reason_in(body), request["text"])
            message = f"it answered HTTP {status}: {reason}".removesuffix(": ")
            raise _Busy(message) if status in _BUSY else DocumentError(message)
        if len(body) > limit:
            raise too_long(limit)
        try:
            return json.loads(body)
        except (ValueError, RecursionError):
            raise DocumentError("its reply is not JSON") from None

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
