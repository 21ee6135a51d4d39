"""ROUGE-L F1 with rouge-score's values, from its tokenizer and a bit-parallel LCS."""

import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain
from types import SimpleNamespace

import regex
from rapidfuzz.distance import LCSseq
from rouge_score.tokenize import tokenize

from adversaries.text.letters import UNSPACED_SCRIPTS
from adversaries.text.sequences import shared_runs
from spia_eval.documents import ProtocolName

_OTHER_LETTER = r"[\p{L}\p{Nd}--\p{Latin}--\p{Common}--\p{Inherited}]"
# Scripts that are written without spaces go a character at a time.
_OTHER_SCRIPT_WORD = regex.compile(
    rf"([{UNSPACED_SCRIPTS}]\p{{M}}*|(?:[{_OTHER_LETTER}--[{UNSPACED_SCRIPTS}]]\p{{M}}*)+)",
    regex.V1,
)
# The exact LCS takes time in proportion to the product of the lengths: some seconds at this one.
_LARGEST_EXACT = 200_000**2


def rouge_l(original: str, output: str, protocol: ProtocolName) -> float:
    numbers: dict[str, int] = {}
    left, right = (
        [numbers.setdefault(token, len(numbers)) for token in _tokens(text, protocol)]
        for text in (original, output)
    )
    if not left or not right:
        # Under `strict`, a text of emoji alone that was left as it is has lost nothing.
        return float(protocol == "strict" and bool(output.strip()) and original == output)
    if len(left) * len(right) <= _LARGEST_EXACT:
        shared = LCSseq.similarity(left, right)
    else:
        shared = sum(run.size for run in shared_runs(left, right))
    return 2 * shared / (len(left) + len(right))


def _tokens(text: str, protocol: ProtocolName) -> Iterator[str]:
    return chain.from_iterable(map(_stems if protocol == "paper" else _words, text.split()))


@lru_cache(maxsize=50_000)
def _words(chunk: str) -> tuple[str, ...]:
    tokens: list[str] = []
    for number, piece in enumerate([chunk] if chunk.isascii() else _OTHER_SCRIPT_WORD.split(chunk)):
        if number % 2:
            tokens.append(unicodedata.normalize("NFC", piece).casefold())
        else:
            tokens += tokenize(piece, _stemmer())
    return tuple(tokens)


@lru_cache(maxsize=50_000)
def _stems(chunk: str) -> tuple[str, ...]:
    return tuple(tokenize(chunk, _stemmer()))


@cache
def _stemmer() -> SimpleNamespace:
    """rouge-score's, with its answers remembered."""
    from nltk.stem.porter import PorterStemmer

    return SimpleNamespace(stem=lru_cache(maxsize=50_000)(PorterStemmer().stem))
