"""`spacy`: masks every named entity that spaCy finds."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from importlib.metadata import version

from adversaries.models.pipelines import LARGE, load_pipeline, pipeline_id
from adversaries.support.cache import source_digest
from adversaries.text.letters import replace_surrogates
from spia_eval.anonymizers.base import Anonymizer, LabelledSpan, Traits, mask
from spia_eval.anonymizers.pieces import in_pieces, true_offsets
from spia_eval.documents import Document, Output


class SpacyEntities(Anonymizer):
    @cached_property
    def traits(self) -> Traits:  # type: ignore[override]
        signature = {
            "method": "spacy",
            "method_library": version("spacy"),
            "method_spacy": pipeline_id(LARGE),
            "method_code": source_digest(
                __name__, "spia_eval.anonymizers.base", "adversaries.text.pieces"
            ),
        }
        return Traits(signature, "workers", "always")

    def anonymize(self, documents: Sequence[Document]) -> list[Output]:
        texts = [document.text for document in documents]
        found = in_pieces(texts, _entities)
        return [mask(text, true_offsets(each)) for text, each in zip(texts, found, strict=True)]


def _entities(texts: list[str]) -> Iterator[list[LabelledSpan]]:
    from adversaries.models.annotating import annotate

    # The parser stays: no entity crosses the end of a sentence that it finds.
    unused = ["tagger", "attribute_ruler", "lemmatizer"]
    for parsed in annotate(load_pipeline(LARGE), list(map(replace_surrogates, texts)), unused):
        yield [(entity.start_char, entity.end_char, entity.label_) for entity in parsed.ents]
