"""The outputs that came with the texts, in an audit of pairs."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace

from adversaries.support.errors import DocumentError
from spia_eval.anonymizers.base import Traits
from spia_eval.anonymizers.nested import WholeDocuments
from spia_eval.documents import Document, Output
from spia_eval.files.fields import is_cut_by_excel, is_null_marker, quoted


class SuppliedOutputs(WholeDocuments):
    """A blank cell is more often a row that was never anonymized than an answer, so it fails."""

    # The outputs travel with the documents, as labels do.
    traits = Traits({"method": "supplied"}, execution="inline", reuse="never", sees_labels=True)

    def check(self, documents: Iterable[Document], *, limited: bool) -> None:
        # The dataset's digest covers the originals alone, so the outputs are signed here.
        hashed = hashlib.sha256()
        for document in documents:
            hashed.update(ascii(document.supplied_output).encode())
        signature = {"method": "supplied", "method_outputs": hashed.hexdigest()[:12]}
        self.traits = replace(self.traits, signature=signature)

    def output_for(self, document: Document) -> Output:
        text = document.supplied_output or ""
        if is_cut_by_excel(text, document.text):
            raise DocumentError("Its anonymized text ends just where Excel cuts a long cell.")
        if not text.strip() or is_null_marker(text, document.text):
            raise DocumentError(
                f"Its anonymized text is {quoted(text) if text.strip() else 'blank'}, so it is "
                "taken as missing. If the whole text was removed, write [REDACTED] there."
            )
        return Output(text, nested=document.supplied_nested)
