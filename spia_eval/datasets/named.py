"""Datasets that are known by name: how their files and rows are got, and SPIA's own."""

import os
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from adversaries.support.errors import InputError, unknown_name
from spia_eval.datasets.downloads import RemoteFile, Unavailable, how_to_supply
from spia_eval.files.base import Row, Table
from spia_eval.files.fields import row_id
from spia_eval.files.rows import read_objects
from spia_eval.files.source import PathLike, Source

SAMPLES = Path(__file__).with_name("samples")
# What is read of QuasiLeak-Bench's archive.
CORPUS_MEMBER = "quasileak_bench_data_full.jsonl"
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


@dataclass(frozen=True)
class NamedDataset:
    description: str
    licence: str
    # A Path is a file that ships with the package.
    files: tuple[RemoteFile | Path, ...]
    # Takes each of `files` as a Source, and gives rows in any shape that a user's file may have.
    rows: Callable[..., Iterator[Row]] = read_objects
    # What a reader of the results should know about the data.
    notes: tuple[str, ...] = ()

    def missing(self) -> list[RemoteFile]:
        return [f for f in self.files if isinstance(f, RemoteFile) and not f.is_at_hand()]

    def is_at_hand(self) -> bool:
        """Whether it opens without a download."""
        return not self.missing()

    def fetch(self) -> list[Path]:
        """The paths of its files, checked, and downloaded first if need be."""
        try:
            return [file if isinstance(file, Path) else file.fetch() for file in self.files]
        except Unavailable as error:
            raise Unavailable(error.cause, how_to_supply(self.missing())) from None

    def table(self, name: str) -> Table:
        sources = [Source(path, CORPUS_MEMBER) for path in self.fetch()]
        return Table(name, lambda _: self.rows(*sources), notes=self.notes)


def find_name(name_or_path: PathLike, names: Collection[str], kind: str) -> str | None:
    """Which of the names was meant, or None for a path. A misspelt name is an InputError."""
    if not isinstance(name_or_path, str):
        return None
    exists = bool(name_or_path) and os.access(Source(name_or_path).path, os.F_OK)
    name = name_or_path if exists else name_or_path.strip().lower()
    if name in names:
        return name
    if not exists and not any(mark in name for mark in "./\\"):
        raise InputError(f"{unknown_name(kind, name, names)} Or give the path of a file.")
    return None


def _files(ending: str) -> tuple[RemoteFile, ...]:
    return tuple(
        RemoteFile("spia", _PINNED + path, sha256)
        for path, sha256 in _CHECKSUMS.items()
        if path.endswith(f"_{ending}.jsonl")
    )


def _joined(subjects: Source, entities: Source) -> Iterator[Row]:
    """The subjects' rows, in their order, each with its entities from the other file."""
    by_id = {row.read(row_id): row.value["entities"] for row in read_objects(entities)}
    for row in read_objects(subjects):
        row.value["entities"] = by_id[row.read(row_id)]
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
