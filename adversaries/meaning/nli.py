"""Whether one English sentence follows from another, by a small cross-encoder on the CPU."""

import threading
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from adversaries.models.hub import HubModel
from adversaries.models.onnx import open_session, session_options
from adversaries.text.letters import replace_surrogates

_WEIGHTS, _TOKENIZER = "model.safetensors", "tokenizer.json"
ENTAILMENT_MODEL = HubModel(
    "entailment model",
    "cross-encoder/nli-deberta-v3-xsmall",
    "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    {
        _WEIGHTS: "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9",
        _TOKENIZER: "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964",
    },
    megabytes=292,
    variable="SPIA_EVAL_ENTAILMENT",
)
# The network without its weights, from training/meaning/build_graph.py.
_GRAPH = Path(__file__).with_name("deberta.onnx")
_EMBEDDINGS = "deberta.embeddings.word_embeddings.weight"
_NOT_IN_GRAPH = (_EMBEDDINGS, "deberta.embeddings.position_ids")
_HEADS = 6
# DeBERTa has 512 relative positions: exact up to 128 tokens apart, and logarithmic beyond.
_POSITIONS, _EXACT = 512, 128
_MOST_TOKENS, _MOST_CHARACTERS = 256, 2000
# Beside a judge, many threads ask at once.
_LOADING = threading.Lock()


class Entailment(NamedTuple):
    """Probabilities, which sum to 1."""

    contradicted: float
    entailed: float
    neutral: float


@lru_cache(maxsize=20_000)
def entailment(premise: str, hypothesis: str) -> Entailment:
    """About 200 words of the two are read. Raises ModelUnavailable.

    One pair at a time: 8-bit activations are scaled to a whole batch, so an answer would depend on
    its neighbours.
    """
    with _LOADING:
        tokenizer, embeddings, session = _load()
    pair = (replace_surrogates(text[:_MOST_CHARACTERS]) for text in (premise, hypothesis))
    ids = tokenizer.encode(*pair).ids
    positions = _relative_positions(len(ids))
    first = positions.min()
    inputs = {
        "embeddings": np.concatenate([embeddings[token : token + 1] for token in ids]),
        "offsets": np.tile(positions - first, (_HEADS, 1, 1)),
        "first": np.array([first]),
        "stop": np.array([positions.max() + 1]),
    }
    return Entailment(*session.run(None, inputs)[0][0].tolist())


def _relative_positions(tokens: int) -> Any:
    apart = np.subtract.outer(np.arange(tokens), np.arange(tokens))
    growth = np.log(np.maximum(abs(apart), _EXACT) / _EXACT) / np.log((_POSITIONS - 1) / _EXACT)
    far = np.sign(apart) * (_EXACT + np.ceil(growth * (_EXACT - 1)))
    return np.where(abs(apart) <= _EXACT, apart, far).astype(np.int64) + _POSITIONS // 2


@cache
def _load() -> tuple[Any, Any, Any]:
    from onnxruntime import OrtValue
    from safetensors import safe_open
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(ENTAILMENT_MODEL.path(_TOKENIZER)))
    tokenizer.enable_truncation(_MOST_TOKENS)
    weights: Any = safe_open(ENTAILMENT_MODEL.path(_WEIGHTS), "numpy")
    names = sorted(set(weights.keys()).difference(_NOT_IN_GRAPH))
    values = [OrtValue.ortvalue_from_numpy(weights.get_tensor(name)) for name in names]
    options = session_options()
    options.add_external_initializers(names, values)
    # The embeddings, two thirds of the file, stay mapped, so that workers share them.
    return tokenizer, weights.get_slice(_EMBEDDINGS), open_session(_GRAPH.read_bytes(), options)
