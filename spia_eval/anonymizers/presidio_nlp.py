"""Presidio's spaCy engine, on this process's pipelines and with no work that it will not use."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from presidio_analyzer.nlp_engine import NlpArtifacts, SpacyNlpEngine
from spacy.tokens import Doc

from adversaries.models.annotating import annotate
from adversaries.models.pipelines import load_pipeline

_FOR_LEMMAS = ("attribute_ruler", "lemmatizer")
# In spaCy's own pipelines, only the entity recogniser comes after them, and it reads neither.
_USUAL_END = [*_FOR_LEMMAS, "ner"]


class SharedPipelines(SpacyNlpEngine):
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
        self, engine: SharedPipelines, doc: Doc, language: str, later: Sequence[str]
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
