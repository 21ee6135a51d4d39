"""`spacy`: masks every named entity that spaCy finds."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from importlib.metadata import version

from adversaries.models.pipelines import LARGE, load_pipeline, pipeline_id
from adversaries.support.cache import source_digest
from adversaries.text.letters import replace_surrogates
from spia_eval.anonymizers.base import Anonymizer, Processed, Traits, in_pieces, mask
from spia_eval.documents import Document, Output

_CODE = __name__, mask.__module__, "adversaries.text.pieces", "adversaries.models.annotating"


class SpacyEntities(Anonymizer):
    @cached_property
    def traits(self) -> Traits:  # type: ignore[override]
        signature = {
            "method": "spacy",
            "method_library": version("spacy"),
            "method_spacy": pipeline_id(LARGE),
            "method_code": source_digest(*_CODE),
        }
        return Traits(signature, "workers", "always")

    def anonymize(self, documents: Sequence[Document]) -> list[Output]:
        return [mask(*each) for each in in_pieces([each.text for each in documents], _entities)]


def _entities(texts: list[str]) -> Iterator[Processed]:
    from adversaries.models.annotating import annotate

    # The parser stays: no entity crosses the end of a sentence that it finds.
    unused = ["tagger", "attribute_ruler", "lemmatizer"]
    parsed = annotate(load_pipeline(LARGE), list(map(replace_surrogates, texts)), unused)
    for text, doc in zip(texts, parsed, strict=True):
        yield text, [(entity.start_char, entity.end_char, entity.label_) for entity in doc.ents]
