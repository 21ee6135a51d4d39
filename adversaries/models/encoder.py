"""Turns sentences into vectors on the CPU, so that those of like meaning lie close together."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from adversaries.models.hub import ENCODER
from adversaries.models.onnx import open_session

Vectors = NDArray[np.float32]

MODEL, TOKENIZER = ENCODER.files
WIDTH = 384
# The tokenizer keeps 128 word pieces, which are never more characters than this.
_LONGEST = 2000
# About 60 MB of vectors.
_REMEMBERED = 30_000
_SURROGATES = re.compile(r"[\ud800-\udfff]")


def encode(sentences: Sequence[str]) -> Vectors:
    """A unit vector for each sentence, of which the first 100 words or so are read."""
    vectors = np.empty((len(sentences), WIDTH), np.float32)
    for row, sentence in enumerate(sentences):
        # The model ignores case and spacing, so sentences that differ only so are one.
        vectors[row] = _vector(" ".join(_SURROGATES.sub(" ", sentence[:_LONGEST]).lower().split()))
    return vectors


def token_vectors(sentence: str) -> tuple[list[tuple[int, int]], Vectors]:
    """Each word piece's place in the sentence, and its vector in that context.

    Never in a batch: the model scales its 8-bit numbers to all that it is given at once, so a
    vector would depend on its neighbours, and a result on the number of workers.
    """
    tokenizer, session = _load()
    pieces = tokenizer.encode(_SURROGATES.sub(" ", sentence[:_LONGEST]))
    ids = np.array([pieces.ids], np.int64)
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
    return pieces.offsets, session.run(None, inputs)[0][0]


@lru_cache(maxsize=_REMEMBERED)
def _vector(sentence: str) -> Vectors:
    mean = token_vectors(sentence)[1].mean(axis=0)
    unit: Vectors = mean / np.linalg.norm(mean)
    return unit


@cache
def _load() -> tuple[Any, Any]:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(ENCODER.path(TOKENIZER)))
    tokenizer.no_padding()
    return tokenizer, open_session(ENCODER.path(MODEL))
