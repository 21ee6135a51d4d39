"""The corpora that other people labelled, each split by a seeded hash."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any, Literal

Part = Literal["training", "development", "set-aside"]

CORPORA = ("asq_phi", "meddocan", "eds_pseudo", "grascco", "wnut17")
# Its licence is not confirmed.
NEVER_TRAINED_ON = "grascco"
_SEED = "identifiers-1"
_SET_ASIDE, _DEVELOPMENT = 0.25, 0.12


def read_part(data: Path, corpus: str, part: Part) -> list[dict[str, Any]]:
    """Rows of `id`, `text` and `spans`. Near-duplicates share a part."""
    lines = (data / "identifiers" / f"{corpus}.jsonl").read_bytes().splitlines()
    rows = [json.loads(line) for line in lines]
    groups = _groups([_trigrams(row) for row in rows])
    return [
        row
        for row, group in zip(rows, groups, strict=True)
        if _part(corpus, rows[group]["id"]) == part
    ]


def _part(corpus: str, name: str) -> Part:
    share = int.from_bytes(hashlib.sha256(f"{_SEED}/{corpus}/{name}".encode()).digest()[:4]) / 2**32
    if corpus == NEVER_TRAINED_ON:
        return "set-aside" if share < 0.5 else "development"
    if share < _SET_ASIDE:
        return "set-aside"
    return "development" if share < _SET_ASIDE + _DEVELOPMENT else "training"


def _trigrams(row: dict[str, Any]) -> set[tuple[str, ...]]:
    """Without the labelled spans, so that two fillings of one template are alike."""
    text = row["text"]
    for span in sorted(row["spans"], key=lambda span: -span["start"]):
        text = f"{text[: span['start']]} _ {text[span['end'] :]}"
    words = re.findall(r"\w+", text.lower())
    return set(zip(words, words[1:], words[2:], strict=False))


def _groups(texts: list[set[tuple[str, ...]]]) -> list[int]:
    """Each text joins the group of the earlier one with which it shares most, if that is half."""
    holders: dict[tuple[str, ...], list[int]] = defaultdict(list)
    groups: list[int] = []
    for at, trigrams in enumerate(texts):
        shared = Counter(other for trigram in trigrams for other in holders[trigram])
        alike = [
            (count, other)
            for other, count in shared.items()
            if 4 * count >= len(trigrams) + len(texts[other])
        ]
        groups.append(groups[max(alike)[1]] if alike else at)
        for trigram in trigrams:
            holders[trigram].append(at)
    return groups
