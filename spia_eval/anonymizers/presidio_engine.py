"""Presidio's engines, built so that they open no connection. Importing this takes seconds."""

import json
import logging
import warnings
from functools import cache
from typing import Any

import tldextract
from presidio_analyzer import AnalyzerEngineProvider
from presidio_analyzer.input_validation import ConfigurationValidator
from presidio_analyzer.nlp_engine import NlpEngine, NlpEngineProvider, SpacyNlpEngine
from presidio_analyzer.predefined_recognizers import EmailRecognizer
from presidio_anonymizer import AnonymizerEngine
from presidio_anonymizer.entities import RecognizerResult

from adversaries.models.pipelines import load_pipeline
from adversaries.support.errors import InputError, describe, unknown_name
from adversaries.text.letters import replace_surrogates
from spia_eval.anonymizers.base import LabelledSpan

_ANALYZER_KEYS = (
    "supported_languages",
    "default_score_threshold",
    "nlp_configuration",
    "recognizer_registry",
    "context_aware_enhancer",
)
# Arguments of `analyze`, which Presidio's own file has no place for.
_REQUEST_KEYS = ("entities", "allow_list")


class _SharedPipelines(SpacyNlpEngine):
    """Presidio would start a download, and exit, where a pipeline is not installed."""

    def load(self) -> None:
        pipelines = {each["lang_code"]: load_pipeline(each["model_name"]) for each in self.models}
        self.nlp = pipelines  # type: ignore[assignment]


class _OfflineEmailRecognizer(EmailRecognizer):
    """Presidio's own would fetch the public suffix list to check a domain."""

    _extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)

    def validate_result(self, pattern_text: str) -> bool:
        return bool(self._extract(pattern_text).fqdn)


class _Provider(AnalyzerEngineProvider):
    def __init__(self, config: dict[str, Any]) -> None:
        super().__init__()
        self.configuration = {**self.configuration, **config}
        ConfigurationValidator.validate_analyzer_configuration(self.configuration)

    def _load_nlp_engine(self) -> NlpEngine:
        nlp = self.configuration.get("nlp_configuration")
        return NlpEngineProvider((_SharedPipelines,), nlp_configuration=nlp).create_engine()


class Engine:
    def __init__(self, config: dict[str, Any]) -> None:
        for key in config:
            if key not in _ANALYZER_KEYS + _REQUEST_KEYS:
                raise unknown_name("setting", key, _ANALYZER_KEYS + _REQUEST_KEYS)
        self._request = {key: config.pop(key) for key in _REQUEST_KEYS if key in config}
        for key, values in self._request.items():
            if not isinstance(values, list) or not all(isinstance(each, str) for each in values):
                raise InputError(f'{key} must be a list of texts, such as ["PERSON"].')
        self._analyzer = _Provider(config).create_engine()
        for recognizer in self._analyzer.registry.recognizers:
            if type(recognizer) is EmailRecognizer:
                recognizer.__class__ = _OfflineEmailRecognizer
        self._anonymizer = AnonymizerEngine()  # type: ignore[no-untyped-call]
        languages = self._analyzer.supported_languages
        self._language = "en" if "en" in languages else languages[0]
        known = sorted(self._analyzer.get_supported_entities(self._language))
        for entity in self._request.get("entities", ()):
            if entity not in known:
                raise unknown_name("entity", entity, known)

    def process(self, texts: list[str]) -> list[tuple[str, list[LabelledSpan]]]:
        """Each text anonymized, with the analyzer's spans."""
        parsed = self._analyzer.nlp_engine.process_batch(
            [replace_surrogates(text) for text in texts],
            self._language,
            batch_size=max(1, len(texts)),
        )
        processed = []
        for text, (readable, artifacts) in zip(texts, parsed, strict=True):
            results = self._analyzer.analyze(
                readable, self._language, nlp_artifacts=artifacts, **self._request
            )
            found = [RecognizerResult(r.entity_type, r.start, r.end, r.score) for r in results]
            spans = sorted((result.start, result.end, result.entity_type) for result in results)
            processed.append((self._anonymizer.anonymize(text, found).text, spans))
        return processed


@cache
def engine_for(config_json: str, source: str) -> Engine:
    logging.getLogger("presidio-analyzer").setLevel(logging.ERROR)
    warnings.filterwarnings("ignore", "NLP recognizer .* is not in the list")
    try:
        return Engine(json.loads(config_json))
    except Exception as error:
        raise InputError(f"{source}: {describe(error)}") from error
