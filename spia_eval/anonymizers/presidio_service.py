"""Presidio's two REST services: the analyzer finds entities, and the anonymizer replaces them."""

from typing import Any

from adversaries.support.errors import DocumentError, InputError
from spia_eval.anonymizers.base import OneByOne, Traits
from spia_eval.anonymizers.presidio_config import PresidioConfig
from spia_eval.anonymizers.service import ServiceClient
from spia_eval.documents import Document, Output
from spia_eval.settings import Settings

_RESULT = {"entity_type": str, "start": int, "end": int, "score": int | float}


class PresidioService(OneByOne):
    """Without an anonymizer's URL, the library that such a service runs is called here."""

    def __init__(self, config: PresidioConfig, settings: Settings) -> None:
        assert config.analyzer_url
        self._config = config
        self._analyzer = ServiceClient(_route(config.analyzer_url, "analyze"), settings)
        self._anonymizer = None
        if config.anonymizer_url:
            self._anonymizer = ServiceClient(_route(config.anonymizer_url, "anonymize"), settings)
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
