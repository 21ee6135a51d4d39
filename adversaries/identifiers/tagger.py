"""The learned tagger. `training/identifiers/train.py` makes its weights."""

from bisect import bisect_left
from functools import cache, lru_cache
from importlib.resources import files
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from adversaries.identifiers.tokens import END, START, Token, tokenize, windows
from adversaries.models.onnx import open_session

STAGES = ("tagger-1.onnx", "tagger-2.onnx")
# The first is for a token that is no identifier.
TAGS = (
    "",
    *("name", "username", "street_address", "postcode", "place", "facility", "employer"),
    *("date", "age_over_89", "phone", "number"),
)
# The second stage runs only if the first leaves more doubt than this about some token.
_DOUBT = 0.1

Chances = NDArray[np.float32]


def tag(text: str, places: list[int] | None = None) -> tuple[list[Token], Chances]:
    """The tokens, and the chance of each tag for each. `places` picks the windows to read."""
    tokens = tokenize(text)
    chances = np.zeros((len(tokens), len(TAGS)), np.float32)
    chances[:, 0] = 1
    for context, start, end in windows(text, tokens):
        if places and bisect_left(places, tokens[start].start) == bisect_left(
            places, tokens[end - 1].end
        ):
            continue
        window = tuple((token.word, token.shape) for token in tokens[context:end])
        chances[start:end] = _tag_window(window)[start - context :]
    return tokens, chances


def model_input(tokens: list[Token]) -> tuple[tuple[int, ...], tuple[int, ...]]:
    pieces = (piece for token in tokens for piece in token.pieces)
    shapes = (shape for token in tokens for shape in token.shapes)
    return (START, *pieces, END), (0, *shapes, 0)


# About 5 KB each.
@lru_cache(maxsize=8192)
def _tag_window(window: tuple[tuple[str, int], ...]) -> Chances:
    """One at a time: activations are quantized by their range, which a batch would share."""
    tokens = [Token(0, 0, *each) for each in window]
    pieces, shapes = (np.array([each], np.int64) for each in model_input(tokens))
    states, scores = _session(0).run(None, {"pieces": pieces, "shapes": shapes})
    chances = _by_token(tokens, scores)
    if chances.max(1).min() < 1 - _DOUBT:
        chances = _by_token(tokens, _session(1).run(None, {"states": states})[1])
    return chances


def _by_token(tokens: list[Token], scores: Chances) -> Chances:
    sizes = [len(token.pieces) for token in tokens]
    chances: Chances = np.add.reduceat(np.exp(scores[0, 1:-1]), [0, *accumulate(sizes[:-1])])
    chances /= np.array(sizes, np.float32)[:, None]
    # Nothing was learned about placeholders and links.
    chances[[token.is_hidden for token in tokens]] = np.eye(len(TAGS))[0]
    return chances


@cache
def _session(stage: int) -> Any:
    return open_session(files(__package__).joinpath("data", STAGES[stage]).read_bytes())
