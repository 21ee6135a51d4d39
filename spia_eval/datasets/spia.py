"""SPIA's published datasets, and the fictional sample in the same shape."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from spia_eval.datasets.downloads import RemoteFile
from spia_eval.datasets.named import SAMPLES, NamedDataset
from spia_eval.files.rows import Row, read_rows

_PINNED = (
    "https://raw.githubusercontent.com/maisonOP/spia/3fa78a1b3c75788c6294f40024fc79e1ef42923f/data/"
)
_CHECKSUMS = {
    "spia/spia_tab_144.jsonl": "6b76fe4c26ea619a12913aa3601b31c61acef29b99a7293098876f6ec56b03ac",
    "entity/entity_tab_144.jsonl": (
        "452e0a39735b44e96526c5e53a7400c6d0e741b2fd621bd98d9cf3aba91822de"
    ),
    "spia/spia_panorama_151.jsonl": (
        "5c3c95d752ef8bc3c85e8db9d491d4dd3eed50b87ffd4fd4676ef62d00b70177"
    ),
    "entity/entity_panorama_151.jsonl": (
        "27080fd6a075d646d37819dccfeb429302963f7194412f17cb63db3fdc98d656"
    ),
    "spia/spia_panorama_531.jsonl": (
        "0d94babe7e2ce19c82a7d4eda4f9d169f1797e0ba5170d291bb01ace0fd0d139"
    ),
}
_PANORAMA_LICENCE = "CC BY 4.0 (texts), MIT (labels)"


def _files(ending: str) -> tuple[RemoteFile, ...]:
    return tuple(
        RemoteFile("spia", _PINNED + path, sha256)
        for path, sha256 in _CHECKSUMS.items()
        if path.endswith(f"_{ending}.jsonl")
    )


def _joined(paths: Sequence[Path]) -> Iterator[Row]:
    """The subjects' rows, in their order, each with its entities from the other file."""
    subjects, entities = paths
    by_id = {row.value["metadata"]["data_id"]: row.value["entities"] for row in read_rows(entities)}
    for row in read_rows(subjects):
        row.value["entities"] = by_id[row.value["metadata"]["data_id"]]
        yield row


SPIA_DATASETS = {
    "tab": NamedDataset(
        "144 European Court of Human Rights cases, with spans and subjects",
        "MIT",
        _files("tab_144"),
        _joined,
    ),
    "panorama": NamedDataset(
        "151 synthetic online posts, with spans and subjects",
        _PANORAMA_LICENCE,
        _files("panorama_151"),
        _joined,
    ),
    "panorama-full": NamedDataset(
        "531 synthetic online posts, with subjects but no spans",
        _PANORAMA_LICENCE,
        _files("panorama_531"),
    ),
    "sample": NamedDataset(
        "Bundled fictional documents, with model-labelled spans and subjects",
        "MIT",
        (SAMPLES / "sample.jsonl",),
        notes=("The sample is fictional and model-labelled: a demonstration, not a benchmark.",),
    ),
}
