"""Presidio's engines, built so that they open no connection. Importing this takes seconds."""

import logging
import warnings
from functools import cache
from typing import Any

import tldextract
from presidio_analyzer import AnalyzerEngineProvider
from presidio_analyzer.input_validation import ConfigurationValidator
from presidio_analyzer.nlp_engine import NlpEngine, NlpEngineProvider
from presidio_analyzer.predefined_recognizers import EmailRecognizer
from presidio_analyzer.recognizer_registry import RecognizerRegistryProvider
from pydantic import ValidationError

from adversaries.support.errors import InputError, describe, unknown_name
from adversaries.text.letters import replace_surrogates
from spia_eval.anonymizers.base import LabelledSpan
from spia_eval.anonymizers.presidio_config import PresidioConfig
from spia_eval.anonymizers.presidio_nlp import SharedPipelines
from spia_eval.anonymizers.presidio_operators import Operators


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
        return NlpEngineProvider((SharedPipelines,), nlp_configuration=nlp).create_engine()


class Engine:
    def __init__(self, config: PresidioConfig) -> None:
        self._request = config.request
        self._language = config.language
        self._operators = Operators(config.operators)
        self._analyzer = _Provider(config.analyzer).create_engine()
        registry = self._analyzer.registry
        for recognizer in registry.recognizers:
            if type(recognizer) is EmailRecognizer:
                recognizer.__class__ = _OfflineEmailRecognizer
        for added in config.added_recognizers:
            # A registry of its own reads both of Presidio's forms, and keeps the entry's flags.
            alone = {
                "recognizers": [added],
                "supported_languages": [self._language],
                "global_regex_flags": added.get("global_regex_flags", registry.global_regex_flags),
            }
            provider = RecognizerRegistryProvider(registry_configuration=alone)
            for recognizer in provider.create_recognizer_registry().recognizers:
                registry.add_recognizer(recognizer)
        known = sorted(self._analyzer.get_supported_entities(self._language))
        self._operators.refuse_misspelt(known)
        for entity in self._request.get("entities", ()):
            if entity not in known:
                raise unknown_name("entity", entity, known)
        # Presidio reads some settings, such as an allow list's patterns, only when it runs.
        self.process(["A trial."])

    def process(self, texts: list[str]) -> list[tuple[str, list[LabelledSpan]]]:
        """Each text anonymized, with the analyzer's spans."""
        readable, engine = list(map(replace_surrogates, texts)), self._analyzer.nlp_engine
        assert isinstance(engine, SharedPipelines)
        processed, parsed = [], engine.artifacts(readable, self._language)
        for text, shown, artifacts in zip(texts, readable, parsed, strict=True):
            results = self._analyzer.analyze(
                shown, self._language, nlp_artifacts=artifacts, **self._request
            )
            spans = sorted((result.start, result.end, result.entity_type) for result in results)
            replaced = self._operators.apply(text, (result.to_dict() for result in results))
            processed.append((replaced, spans))
        return processed


@cache
def engine_for(config: PresidioConfig) -> Engine:
    logging.getLogger("presidio-analyzer").setLevel(logging.ERROR)
    warnings.filterwarnings("ignore", "NLP recognizer .* is not in the list")
    try:
        return Engine(config)
    except Exception as error:
        raise InputError(f"{config.source}: {_cause_of(error)}") from error


def _cause_of(error: Exception) -> str:
    """Of a bad recognizer, Presidio says only that the configuration is invalid."""
    if not isinstance(error.__cause__, ValidationError):
        return describe(error)
    problem = error.__cause__.errors()[0]
    parts = [*problem["loc"][-1:], problem["msg"].removeprefix("Value error, ")]
    return f"{error} ({': '.join(map(str, parts))})."
