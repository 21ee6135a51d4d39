"""The outputs that came with the texts, in an audit of pairs."""

from collections.abc import Iterator, Sequence

from adversaries.errors import DocumentError
from spia_eval.anonymizers.base import Anonymizer, Traits
from spia_eval.documents import Document, Output
from spia_eval.files.fields import is_null_marker, quoted


class SuppliedOutputs(Anonymizer):
    """A blank cell is more often a row that was never anonymized than an answer, so it fails."""

    # The outputs travel with the documents, as labels do.
    traits = Traits({"method": "supplied"}, execution="inline", reuse="never", sees_labels=True)

    def anonymize(self, documents: Sequence[Document]) -> Iterator[Output | DocumentError]:
        for document in documents:
            text = document.supplied_output or ""
            if text.strip() and not is_null_marker(text, document.text):
                yield Output(text)
            else:
                yield DocumentError(
                    f"Its anonymized text is {quoted(text) if text.strip() else 'blank'}, so it is "
                    "taken as missing. If the whole text was removed, write [REDACTED] there."
                )
