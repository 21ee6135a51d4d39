"""`none`: the text as it is, to show what no protection scores."""

from collections.abc import Sequence

from spia_eval.anonymizers.base import Anonymizer, Traits
from spia_eval.documents import Document, Output


class Unchanged(Anonymizer):
    traits = Traits({"method": "none"}, "inline", "never")

    def anonymize(self, documents: Sequence[Document]) -> list[Output]:
        return [Output(document.text) for document in documents]
