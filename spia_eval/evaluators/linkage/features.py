"""What a text is recognised by: its rare words, its runs of characters, its style and its sense."""

import base64
import hashlib
import re
import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from adversaries.models.encoder import WIDTH, encode
from adversaries.text.letters import fold

Hashes = NDArray[np.uint32]
Vector = NDArray[np.float32]

BUCKETS = 1 << 20
STYLE_WIDTH = 256
# Of a longer text, so many sentences are encoded, evenly spread.
_MOST_SENTENCES = 200
# Runs of characters and style are taken from its start. Its words all count.
MOST_CHARACTERS = 20_000
_RUN = 4
_WORD = re.compile(r"\w{2,}")
_SENTENCE = re.compile(r"\S.{0,400}(?:[.!?。](?=\s)|$)|\S.{0,400}", re.MULTILINE)
_SHAPES = (
    (re.compile(r"[^\W\d_A-Z]+"), "a"),
    (re.compile(r"[A-Z]+"), "A"),
    (re.compile(r"\d+"), "0"),
)


def key_of(text: str) -> int:
    return int.from_bytes(hashlib.sha1(ascii(text).encode()).digest()[:8], signed=True)


def hashed(terms: Iterable[str]) -> Hashes:
    sums = (zlib.crc32(term.encode(errors="replace")) % BUCKETS for term in terms)
    return np.fromiter(sums, np.uint32)


def words(text: str) -> Hashes:
    return hashed(_WORD.findall(fold(text)))


def runs(text: str) -> Hashes:
    return _runs(" ".join(text[:MOST_CHARACTERS].lower().split()), _RUN)


def style(text: str) -> Vector:
    """How often each short pattern of capitals, digits, spacing and punctuation occurs."""
    shape = text[:MOST_CHARACTERS]
    for pattern, sign in _SHAPES:
        shape = pattern.sub(sign, shape)
    patterns = np.concatenate([_runs(shape, length) for length in (1, 2, 3)])
    counts = np.bincount(patterns % STYLE_WIDTH, minlength=STYLE_WIDTH)
    return np.sqrt(counts / max(1, len(patterns))).astype(np.float32)


def sense(text: str) -> str:
    """The mean of its sentences' vectors, packed for JSON."""
    sentences = [each for each in _SENTENCE.findall(text) if _WORD.search(each)]
    chosen = sentences[:: len(sentences) // _MOST_SENTENCES + 1]
    return packed(encode(chosen).mean(axis=0) if chosen else np.zeros(WIDTH))


def packed(vector: NDArray[Any]) -> str:
    return base64.b64encode(vector.astype("<f2").tobytes()).decode()


def unpacked(text: str) -> Vector:
    return np.frombuffer(base64.b64decode(text), "<f2").astype(np.float32)


def _runs(text: str, length: int) -> Hashes:
    points = np.frombuffer(text.encode("utf-32-le", "replace"), "<u4")
    mixed = np.zeros(max(0, len(points) - length + 1), np.uint32)
    for offset in range(length):
        mixed = (mixed + points[offset : offset + len(mixed)]) * np.uint32(0x9E3779B1)
    return (mixed >> 12).astype(np.uint32)
