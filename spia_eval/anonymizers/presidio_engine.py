"""Presidio's engines, built so that they open no connection. Importing this takes seconds."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import Any

import tldextract
from presidio_analyzer import AnalyzerEngineProvider
from presidio_analyzer.input_validation import ConfigurationValidator
from presidio_analyzer.nlp_engine import NlpArtifacts, NlpEngine, NlpEngineProvider, SpacyNlpEngine
from presidio_analyzer.predefined_recognizers import EmailRecognizer
from presidio_analyzer.recognizer_registry import RecognizerRegistryProvider
from pydantic import ValidationError
from spacy.tokens import Doc

from adversaries.models.annotating import annotate
from adversaries.models.pipelines import load_pipeline
from adversaries.support.errors import InputError, describe, unknown_name
from adversaries.text.letters import replace_surrogates
from spia_eval.anonymizers.base import Processed
from spia_eval.anonymizers.presidio_config import PresidioConfig
from spia_eval.anonymizers.presidio_operators import Operators

_FOR_LEMMAS = ("attribute_ruler", "lemmatizer")
# In spaCy's own pipelines, only the entity recogniser comes after them, and it reads neither.
_USUAL_END = [*_FOR_LEMMAS, "ner"]


class _SharedPipelines(SpacyNlpEngine):
    """Presidio would start a download, and exit, where a pipeline is not installed."""

    def load(self) -> None:
        pipelines = {each["lang_code"]: load_pipeline(each["model_name"]) for each in self.models}
        self.nlp = pipelines  # type: ignore[assignment]

    def artifacts(self, texts: Sequence[str], language: str) -> Iterator[NlpArtifacts]:
        nlp = self.get_nlp(language)
        later = _FOR_LEMMAS if nlp.pipe_names[-len(_USUAL_END) :] == _USUAL_END else ()
        for doc in annotate(nlp, texts, skip=later):
            yield _LemmasOnDemand(self, doc, language, later)


class _LemmasOnDemand(NlpArtifacts):
    """Lemmas take a sixth of the time, and are read only around a pattern's match."""

    def __init__(
        self, engine: _SharedPipelines, doc: Doc, language: str, later: Sequence[str]
    ) -> None:
        self._language, self._later = language, later
        self.nlp_engine, self.tokens = engine, doc
        self.tokens_indices = [token.idx for token in doc]
        self.entities, self.scores = engine._get_updated_entities(
            engine._get_entities(doc), engine._get_scores_for_entities(doc)
        )

    @cached_property
    def lemmas(self) -> list[str]:  # type: ignore[override]
        for name in self._later:
            self.nlp_engine.get_nlp(self._language).get_pipe(name)(self.tokens)
        return [token.lemma_ for token in self.tokens]

    @cached_property
    def keywords(self) -> list[str]:  # type: ignore[override]
        return self.set_keywords(self.nlp_engine, self.lemmas, self._language)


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

    def process(self, texts: list[str]) -> list[Processed]:
        """Each text anonymized, with the analyzer's spans."""
        readable, engine = list(map(replace_surrogates, texts)), self._analyzer.nlp_engine
        assert isinstance(engine, _SharedPipelines)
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
