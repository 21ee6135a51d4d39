"""Finds, fetches and loads spaCy pipelines. One is never swapped for another."""

from __future__ import annotations

import json
import os
from functools import cache
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from adversaries.support.cache import cache_root, digest
from adversaries.support.download import checksum
from adversaries.support.errors import InputError

if TYPE_CHECKING:
    from spacy.language import Language

LARGE = "en_core_web_lg"
MEDIUM = "en_core_web_md"
FETCHABLE = ("en_core_web_sm", MEDIUM, LARGE)
FETCHED_VERSION = "3.8.0"
# The fingerprints of those three as published.
_PUBLISHED = ("efaa0a08", "7deded0b", "d16c48a8")

# What each pipeline was when this process last put it in a signature. A cluster's must match.
signed: dict[str, str] = {}


def ensure_pipeline(name: str) -> Path:
    """The folder of a pipeline: named by the user, installed, or fetched once into the cache."""
    found = _named_by_user(name) or _installed(name)
    if found:
        return found
    if name not in FETCHABLE:
        raise InputError(
            f"The spaCy pipeline {name!r} is not installed and is not a pipeline's folder. "
            f"Install it, or use one that can be fetched: {', '.join(FETCHABLE)}."
        )
    from adversaries.models.pipeline_download import fetched_pipeline

    return fetched_pipeline(name, FETCHED_VERSION, cache_root() / "pipelines")


def pipeline_id(name: str) -> str:
    """Such as `en_core_web_lg-3.8.0`, with a hash unless it is the published one of that name."""
    folder = ensure_pipeline(name)
    weights = [file for file in folder.glob("*/*") if file.parent.name != "vocab"]
    files = [folder / "config.cfg", folder / "tokenizer", *sorted(weights, key=Path.as_posix)]
    fingerprint = digest(list(map(checksum, files)))[:8]
    signed[name] = _identity(folder) + ("" if fingerprint in _PUBLISHED else f"+{fingerprint}")
    return signed[name]


@cache
def load_pipeline(name: str) -> Language:
    """The pipeline, shared by all of this process: pass `disable=` to it, never change it."""
    import numpy
    import spacy

    from adversaries.models.annotating import speed_up

    folder = ensure_pipeline(name)
    try:
        # The spellings of the vectors take a second to load, and only their hashes are used.
        nlp = spacy.load(folder, exclude=["vectors", *["strings"] * (name in FETCHABLE)])
        for label in chain.from_iterable(nlp.pipe_labels.values()):
            nlp.vocab.strings.add(label)
        # Mapped, the 400 MB of vectors load at once and are shared between workers.
        vectors = nlp.vocab.vectors
        vectors.from_disk(folder / "vocab", exclude=["strings", "vectors"])
        if (folder / "vocab" / "vectors").exists():
            vectors.data = numpy.asarray(numpy.load(folder / "vocab" / "vectors", mmap_mode="c"))
    except Exception as error:
        raise InputError(
            f"The spaCy pipeline in {folder} does not load ({error}). "
            "Delete or reinstall it, then run again."
        ) from error
    speed_up(nlp)
    return nlp


def _identity(folder: Path) -> str:
    try:
        meta = json.loads((folder / "meta.json").read_bytes())
        return f"{meta['lang']}_{meta['name']}-{meta['version']}"
    except (OSError, ValueError, KeyError) as error:
        raise InputError(f"{folder} has no readable meta.json. Reinstall the pipeline.") from error


def _pipeline_in(folder: Path, name: str) -> Path | None:
    configs = [folder / "config.cfg", *sorted(folder.glob(f"{name}-*/config.cfg"), reverse=True)]
    return next((config.parent for config in configs if config.is_file()), None)


def _named_by_user(name: str) -> Path | None:
    if not name.isidentifier():
        return _pipeline_in(Path(name).expanduser(), "*")
    named = os.environ.get("SPIA_EVAL_SPACY")
    if not named:
        return None
    root = Path(named).expanduser()
    if not root.is_dir():
        raise InputError(f"SPIA_EVAL_SPACY names {root}, which is not a folder.")
    found = _pipeline_in(root / name, name) or _pipeline_in(root, name)
    return found if found and _identity(found).startswith(f"{name}-") else None


def _installed(name: str) -> Path | None:
    spec = find_spec(name) if name.isidentifier() else None
    return _pipeline_in(Path(spec.origin).parent, name) if spec and spec.origin else None
