"""`hf:MODEL`: masks what a Hugging Face token classifier labels, such as a TAB Longformer."""

import re
from collections.abc import Sequence
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

from adversaries.models.token_classifiers import label_tokens, model_revision
from adversaries.support.cache import source_digest
from adversaries.support.errors import InputError
from spia_eval.anonymizers.base import LabelledSpan, OneByOne, Traits, mask
from spia_eval.documents import Document, Output

_OUTSIDE = ("O", "NO_MASK", "LABEL_0")
_POSITION = re.compile(r"^[BIESLU][-_]")


class TokenClassifier(OneByOne):
    def __init__(self, model: str) -> None:
        if not (find_spec("transformers") and find_spec("torch")):
            raise InputError(
                'hf: needs PyTorch and transformers. In the clone, run: pip install ".[hf]"'
            )
        self._model = str(Path(model).expanduser()) if model.startswith("~") else model

    @cached_property
    def traits(self) -> Traits:  # type: ignore[override]
        signature = {
            "method": f"hf:{self._model}",
            "method_revision": model_revision(self._model),
            "method_code": source_digest(__name__, "adversaries.models.token_classifiers"),
        }
        # One copy of the model, which PyTorch spreads over the cores.
        return Traits(signature, "inline", "always")

    def output_for(self, document: Document) -> Output:
        return mask(document.text, _spans(document.text, label_tokens(self._model, document.text)))


def _spans(text: str, tokens: Sequence[LabelledSpan]) -> list[LabelledSpan]:
    """Joins labelled tokens into entities, of whole words: models label a word's first piece."""
    spans: list[LabelledSpan] = []
    for start, end, label in tokens:
        kind = _POSITION.sub("", label).upper()
        if kind in _OUTSIDE:
            continue
        # Many tokenizers count the space before a word as part of it.
        piece = text[start:end]
        start, end = end - len(piece.lstrip()), start + len(piece.rstrip())
        floor = spans[-1][1] if spans else 0
        if end <= max(floor, start):
            continue
        while start > floor and text[start - 1 : start + 1].isalnum():
            start -= 1
        while end < len(text) and text[end - 1 : end + 1].isalnum():
            end += 1
        kind = kind if len(kind) > 1 and not kind.startswith("LABEL_") else "MASK"
        if spans and spans[-1][2] == kind and not text[floor:start].strip(" "):
            start = spans.pop()[0]
        spans.append((start, end, kind))
    return spans
