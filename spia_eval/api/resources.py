"""`fetch` and `export`."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from adversaries.support.errors import InputError, unknown_name
from adversaries.support.private_files import replacing
from spia_eval.api.evaluate import documenting
from spia_eval.datasets import NAMED, Datasets, export_documents, open_datasets
from spia_eval.settings import EXPORT_OPTIONS, Settings

_MAIN_JOB = ("en_core_web_lg", "encoder", "tab", "panorama")


def fetch(names: str | Sequence[str] = ()) -> list[str]:
    """Downloads datasets and models, as `spia-eval fetch` does, and gives their names.

    With no names it gets what `run` needs by default.
    """
    from adversaries.meaning import ENTAILMENT_MODEL
    from adversaries.models.encoder import ENCODER
    from adversaries.models.pipelines import FETCHABLE, ensure_pipeline

    fetchers: dict[str, Callable[[], object]] = {name: each.fetch for name, each in NAMED.items()}
    fetchers |= {name: partial(ensure_pipeline, name) for name in FETCHABLE}
    fetchers |= {"encoder": ENCODER.ensure, "entailment": ENTAILMENT_MODEL.ensure}
    wanted = [names] if isinstance(names, str) else list(names or _MAIN_JOB)
    if unknown := [name for name in wanted if name not in fetchers]:
        raise unknown_name("dataset or model", unknown[0], fetchers)
    for name in wanted:
        fetchers[name]()
    return wanted


@documenting(EXPORT_OPTIONS)
def export(
    datasets: Datasets, out: str | Path | TextIO, *, format: str | None = None, **options: Any
) -> int:
    """Writes ids and texts without labels, as `spia-eval export` does, and gives their number.

    `format` is jsonl or csv; by default the file's name decides.
    """
    by_name = "csv" if str(out).lower().endswith(".csv") else "jsonl"
    chosen: Any = by_name if format is None else format
    opened = open_datasets(datasets, **Settings.of(options, EXPORT_OPTIONS).options)
    if not isinstance(out, str | Path):
        return export_documents(opened, out, chosen)
    path = Path(out).expanduser()
    given = list(datasets.values()) if isinstance(datasets, Mapping) else datasets
    named = given if isinstance(given, list | tuple) else [given]
    files = [Path(each) for each in named if isinstance(each, str | Path)]
    if path.exists() and any(file.exists() and path.samefile(file) for file in files):
        raise InputError(f"--out {out} is the dataset itself, and would lose its labels.")
    with replacing(path) as file:
        return export_documents(opened, file, chosen)
