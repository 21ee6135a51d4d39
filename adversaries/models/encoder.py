"""Turns sentences into vectors on the CPU, so that those of like meaning lie close together."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from adversaries.models.encoder_files import (
    ENCODER_ID,
    MODEL,
    TOKENIZER,
    EncoderUnavailable,
    ensure_encoder,
    file_in,
    has_encoder,
)

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vectors = NDArray[np.float32]

__all__ = ["ENCODER_ID", "WIDTH", "EncoderUnavailable", "encode", "ensure_encoder", "has_encoder"]

WIDTH = 384
# The tokenizer keeps 128 word pieces, which are never more characters than this.
_LONGEST = 2000
# About 60 MB of vectors.
_REMEMBERED = 30_000
_SURROGATES = re.compile(r"[\ud800-\udfff]")


def encode(sentences: Sequence[str]) -> Vectors:
    """A unit vector for each sentence, of which the first 100 words or so are read."""
    import numpy as np

    vectors = np.empty((len(sentences), WIDTH), np.float32)
    for row, sentence in enumerate(sentences):
        # The model ignores case and spacing, so sentences that differ only so are one.
        vectors[row] = _vector(" ".join(_SURROGATES.sub(" ", sentence[:_LONGEST]).lower().split()))
    return vectors


@lru_cache(maxsize=_REMEMBERED)
def _vector(sentence: str) -> Vectors:
    """Never in a batch: the model scales its 8-bit numbers to all that it is given at once, so a
    sentence's vector would depend on its neighbours, and a result on the number of workers."""
    import numpy as np

    tokenizer, session = _load()
    ids = np.array([tokenizer.encode(sentence).ids], np.int64)
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
    mean = session.run(None, inputs)[0][0].mean(axis=0)
    unit: Vectors = mean / np.linalg.norm(mean)
    return unit


@cache
def _load() -> tuple[Any, Any]:
    import onnxruntime
    from tokenizers import Tokenizer

    folder = ensure_encoder()
    tokenizer = Tokenizer.from_file(str(file_in(folder, TOKENIZER)))
    tokenizer.no_padding()
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # A run spreads over the cores by its workers.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    model = str(file_in(folder, MODEL))
    return tokenizer, onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
