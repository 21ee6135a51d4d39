"""Opens labelled datasets: by name, by path, or from data that is in Python."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from adversaries.support.errors import InputError, describe
from spia_eval.datasets.assembly import assemble
from spia_eval.datasets.columns import Column, ColumnSamples
from spia_eval.datasets.downloads import Unavailable, how_to_supply
from spia_eval.datasets.labelled import COLUMNS, LabelReader
from spia_eval.datasets.named import CORPUS_MEMBER, SPIA_DATASETS, NamedDataset, find_name
from spia_eval.datasets.qlb_views import QLB_VIEWS
from spia_eval.datasets.sources import name_of, open_rows
from spia_eval.datasets.synthpai import SYNTHPAI, SYNTHPAI_BY_PATH, is_synthpai_row
from spia_eval.documents import Dataset
from spia_eval.files.base import Table
from spia_eval.files.frames import IN_MEMORY, library_of
from spia_eval.files.tables import Data, source_of
from spia_eval.plugins import installed
from spia_eval.settings import Settings
from spia_eval.user_code import UserCode

log = logging.getLogger(__name__)

NAMED: dict[str, NamedDataset] = {**SPIA_DATASETS, "synthpai": SYNTHPAI, **QLB_VIEWS}
_DEFAULTS = ("tab", "panorama")
_FALLBACK = "sample"

# One, several, or several by the names to give them. None stands for the default datasets.
Datasets = Data | Sequence[Data] | Mapping[str, Data] | None


def open_datasets(datasets: Datasets, **options: Any) -> list[Dataset]:
    """The options are those of Settings."""
    if isinstance(datasets, Mapping) and all(map(_is_a_dataset, datasets.values())):
        opened = [replace(open_dataset(d, **options), name=str(n)) for n, d in datasets.items()]
    elif isinstance(datasets, list | tuple | set) and all(map(_is_a_dataset, datasets)):
        distinct = {os.fspath(data) if _is_path(data) else id(data): data for data in datasets}
        opened = [open_dataset(data, **options) for data in distinct.values()]
        if sum(dataset.name == IN_MEMORY for dataset in opened) > 1:
            raise InputError('Give several frames their names, as in {"train": ..., "test": ...}.')
    else:
        opened = [] if datasets is None else [open_dataset(datasets, **options)]
    return opened or _default_datasets(Settings(**options))


def _is_path(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


def _is_a_dataset(data: object) -> bool:
    """Rather than a row or a column of one."""
    if isinstance(data, list | tuple):
        return bool(data) and all(isinstance(row, dict) and row for row in data[:2])
    return _is_path(data) or library_of(data) is not None or hasattr(data, "__next__")


def open_dataset(data: Data, **options: Any) -> Dataset:
    """A named dataset, downloaded if need be, or data whose content tells its format."""
    settings = Settings(**options)
    if isinstance(data, str):
        is_free = data not in NAMED and not os.path.lexists(data)
        if is_free and (plugin := installed("datasets").get(data)):
            return _open_own(_offered(data, plugin.target), settings, data)
        if name := find_name(data, NAMED, "dataset"):
            return _open_named(name, settings)
    return _open_own(data, settings)


def _default_datasets(settings: Settings) -> list[Dataset]:
    """TAB and PANORAMA. Where they cannot be had: the one that can, or else the sample."""
    fault = None
    names = []
    for name in _DEFAULTS:
        # One wait for a dead network is enough.
        if fault is None or NAMED[name].is_at_hand():
            try:
                NAMED[name].fetch()
                names.append(name)
            except Unavailable as error:
                fault = error.cause
    datasets = [_open_named(name, settings) for name in names or [_FALLBACK]]
    if fault is None:
        return datasets
    missing = [name for name in _DEFAULTS if name not in names]
    outcome = "it is left out" if names else f"the bundled {_FALLBACK} is used instead"
    note = f"The data for {' and '.join(missing)} could not be had, so {outcome}."
    files = [file for name in missing for file in NAMED[name].missing()]
    log.warning("%s %s\n%s", fault, note, how_to_supply(files))
    return [dataset.with_notes(note) for dataset in datasets]


def _open_named(name: str, settings: Settings) -> Dataset:
    dataset = _read(name, NAMED[name].table(name), settings)
    return replace(dataset, shareable_notes=dataset.notes)


def _open_own(data: Data, settings: Settings, name: str | None = None) -> Dataset:
    source, person = source_of(data, CORPUS_MEMBER, settings.encoding), settings.person_column
    table = open_rows(source or data, COLUMNS, [person] if person else ())
    dataset = _read(name or name_of(source), table, settings)
    audit = "To check unlabelled text, use `spia-eval audit`"
    if (first := next(iter(table), None)) is None:
        raise table.no_rows()
    if not dataset.size:
        raise table.error(
            "no task has been annotated. If these are a model's predictions, give them as "
            f"--method file:PATH. {audit}"
        )
    if not dataset.labels:
        raise table.error(f"no row has `entities`, `subjects` or spans to score against. {audit}")
    notes = [SYNTHPAI_BY_PATH] if is_synthpai_row(first.value) else []
    return dataset.with_notes(*notes, *(source.notes if source else ()))


def _read(name: str, table: Table, settings: Settings) -> Dataset:
    person: Column = ()
    if settings.person_column is not None:
        samples = ColumnSamples(table)
        person = samples.columns[samples.named(settings.person_column, "--person-column")]
    reader = LabelReader(settings, person)
    dataset = assemble(name, table, partial(reader.entries, table), settings)
    for note in reader.notes():
        log.warning("%s: %s", name, note)
    return replace(dataset, notes=(*dataset.notes, *reader.notes()))


def _offered(name: str, target: str) -> Data:
    """Another package offers a path or rows, or a function that gives either."""

    @contextmanager
    def worded() -> Iterator[None]:
        try:
            yield
        except Exception as error:
            cause = describe(error).rstrip(".")
            raise InputError(f"The dataset {name} cannot be loaded: {cause}.") from error

    def guarded(rows: Iterator[Any]) -> Iterator[Any]:
        with worded():
            yield from rows

    with worded():
        found = UserCode.of(target).load()
        data: Data = found() if callable(found) else found
    if data is None:
        raise InputError(f"The dataset {name} ({target}) gave None. Give rows or a path.")
    return guarded(data) if isinstance(data, Iterator) else data
