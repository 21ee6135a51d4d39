"""`none` and `oracle`: what no protection scores, and what perfect span recall still leaks."""

from collections.abc import Iterable

from adversaries.support.errors import InputError
from qlb import hide_cue_spans
from spia_eval.anonymizers.base import OneByOne, Traits, mask
from spia_eval.documents import Document, Output


class Unchanged(OneByOne):
    traits = Traits({"method": "none"}, "inline", "never")

    def output_for(self, document: Document) -> Output:
        return Output(document.text)


class Oracle(OneByOne):
    traits = Traits({"method": "oracle"}, "inline", "never", sees_labels=True)

    def check(self, documents: Iterable[Document], *, limited: bool) -> None:
        for document in documents:
            if document.annotations is None and document.message is None:
                raise InputError(
                    f"oracle masks the gold spans, and document {document.id} has none. "
                    "Use it on a dataset with `entities` or with QLB cues."
                )

    def output_for(self, document: Document) -> Output:
        return mask(document.text, _gold_spans(document))


def _gold_spans(document: Document) -> list[tuple[int, int, str]]:
    if document.message is not None:
        return [(start, end, "REDACTED") for start, end in hide_cue_spans(document.message)]
    return [
        (mention.start, min(mention.end, len(document.text)), mention.entity_type)
        for mentions in document.annotations or ()
        for mention in mentions
        if mention.identifier_type != "NO_MASK"
    ]
