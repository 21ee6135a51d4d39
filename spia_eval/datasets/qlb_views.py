"""The named views of QuasiLeak-Bench. The data is not ours to ship: it is downloaded."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from pydantic import TypeAdapter

from adversaries.support.errors import InputError, first_few
from spia_eval.datasets.downloads import RemoteFile
from spia_eval.datasets.named import SAMPLES, NamedDataset
from spia_eval.datasets.qlb_rows import ARMS, qlb_message
from spia_eval.files.base import Row
from spia_eval.files.rows import read_objects
from spia_eval.files.source import Source, read_text

SPLITS = ("train", "validation", "test", "subset_non_revealing")

_BASE = (
    "https://raw.githubusercontent.com/Yufannnn/QuasiLeak-Bench/"
    "1805046cc9985f9263b56630d19177d12773fc19/data/"
)
_LICENCE = "CC BY-NC-SA 4.0"
_NOTICE = (
    f"QuasiLeak-Bench (Zhu et al., 2026) is licensed under {_LICENCE}: credit its authors, "
    "do not use it commercially, and share what you derive from it on the same terms."
)


def read_splits(path: Path) -> dict[str, list[str]]:
    """The ids of each split, from the manifest."""
    try:
        membership = json.loads(read_text(path))["membership"]
        return TypeAdapter(dict[str, list[str]]).validate_python({s: membership[s] for s in SPLITS})
    except (ValueError, KeyError, TypeError):
        raise InputError(
            f"{path} is not QuasiLeak-Bench's split manifest: `membership` must list the ids of "
            f"{', '.join(SPLITS)}. Replace it with the published file."
        ) from None


def _check_shift_rows(path: Path) -> None:
    if not [qlb_message(r.value, key) for r in read_objects(Source(path)) for key in ARMS.values()]:
        raise ValueError("it holds no messages")


def _split_rows(split: str, corpus: Source, manifest: Source) -> Iterator[Row]:
    wanted = set(read_splits(manifest.path)[split])
    missing = set(wanted)
    for row in read_objects(corpus):
        if (id := row.value.get("sample_id")) in wanted:
            missing.discard(id)
            yield row
    if missing:
        raise InputError(
            f"{manifest.name} lists ids for {split} that the corpus lacks: "
            f"{first_few(sorted(missing))}. Replace it with the published file."
        )


CORPUS = RemoteFile(
    "qlb",
    _BASE + "quasileak_bench_data.zip",
    "4d1fb4730776c949a5513cc9628fbd706a4d587ec6044cf59b489c06a77bc480",
    _NOTICE,
)
MANIFEST = RemoteFile("qlb", _BASE + "splits/split_manifest.json", None, _NOTICE, read_splits)
SHIFT = RemoteFile("qlb", _BASE + "splits/policy_shift.jsonl.gz", None, _NOTICE, _check_shift_rows)


def _split(split: str, description: str) -> NamedDataset:
    return NamedDataset(description, _LICENCE, (CORPUS, MANIFEST), partial(_split_rows, split))


QLB_VIEWS: dict[str, NamedDataset] = {
    "qlb-test": _split("test", "QuasiLeak-Bench's test split: 1,000 messages"),
    "qlb-full": NamedDataset("All of QuasiLeak-Bench: 5,000 messages", _LICENCE, (CORPUS,)),
    "qlb-train": _split("train", "QuasiLeak-Bench's training split: 3,500 messages"),
    "qlb-validation": _split("validation", "QuasiLeak-Bench's validation split: 500 messages"),
    "qlb-snr": _split(
        "subset_non_revealing", "QuasiLeak-Bench's subset-non-revealing view: 1,618 messages"
    ),
    "qlb-shift": NamedDataset(
        "QuasiLeak-Bench's policy-shift set: 500 messages, each with two policies",
        _LICENCE,
        (SHIFT,),
    ),
    "qlb-sample": NamedDataset(
        "Fictional, model-labelled messages in QuasiLeak-Bench's format, bundled",
        "MIT",
        (SAMPLES / "qlb_sample.jsonl",),
        notes=(
            "qlb-sample is a small set of fictional, model-labelled messages. "
            "Its figures are not QuasiLeak-Bench results.",
        ),
    ),
}
