"""Opens labelled datasets: by name, by path, or from data that is in Python."""

import logging
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, TypedDict, Unpack

from adversaries.attributes import SPIA, Attributes
from adversaries.support.errors import InputError
from spia_eval.datasets.assembly import Subset, assemble, with_notes
from spia_eval.datasets.columns import Column, ColumnSamples
from spia_eval.datasets.downloads import Unavailable
from spia_eval.datasets.identifier_types import Choices, IdentifierTypes
from spia_eval.datasets.installed import installed_data
from spia_eval.datasets.labelled import COLUMNS, LabelReader
from spia_eval.datasets.named import NamedDataset, find_name, how_to_supply
from spia_eval.datasets.qlb_views import CORPUS_MEMBER, QLB_VIEWS
from spia_eval.datasets.sources import name_of, open_rows
from spia_eval.datasets.spia import SPIA_DATASETS
from spia_eval.datasets.synthpai import SYNTHPAI, SYNTHPAI_BY_PATH, is_synthpai_row
from spia_eval.datasets.text_column import named_column
from spia_eval.documents import Dataset, ProtocolName
from spia_eval.files.base import Row
from spia_eval.files.frames import library_of
from spia_eval.files.tables import Data, source_of

log = logging.getLogger(__name__)

NAMED: dict[str, NamedDataset] = {**SPIA_DATASETS, "synthpai": SYNTHPAI, **QLB_VIEWS}
_DEFAULTS = ("tab", "panorama")
_FALLBACK = "sample"
_ROWS_SAMPLED = 200

# One, several, or several by the names to give them. None stands for the default datasets.
Datasets = Data | Sequence[Data] | Mapping[str, Data] | None


class DatasetOptions(TypedDict, total=False):
    """How to read a dataset. Each mirrors a flag."""

    protocol: ProtocolName
    limit: int | None
    sample: int | None
    seed: int
    attributes: Attributes
    identifier_types: Choices
    person_column: str | None
    encoding: str | None


def open_datasets(datasets: Datasets, **options: Unpack[DatasetOptions]) -> list[Dataset]:
    if isinstance(datasets, Mapping) and all(map(_is_a_dataset, datasets.values())):
        return [
            replace(open_dataset(data, **options), name=str(name))
            for name, data in datasets.items()
        ] or default_datasets(**options)
    several: Iterable[Any] = () if datasets is None else [datasets]
    if isinstance(datasets, list | tuple | set) and all(map(_is_a_dataset, datasets)):
        several = {os.fspath(d) if _is_path(d) else id(d): d for d in datasets}.values()
    opened = [open_dataset(data, **options) for data in several]
    if sum(dataset.name == name_of(()) for dataset in opened) > 1:
        raise InputError('Give several frames their names, as in {"train": ..., "test": ...}.')
    return opened or default_datasets(**options)


def _is_path(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


def _is_a_dataset(data: object) -> bool:
    """Rather than a row or a column of one."""
    if isinstance(data, list | tuple):
        return bool(data) and all(isinstance(row, dict) and row for row in data[:2])
    return _is_path(data) or library_of(data) is not None or hasattr(data, "__next__")


def open_dataset(name_or_path: Data, **options: Unpack[DatasetOptions]) -> Dataset:
    """A named dataset, downloaded if need be, or data whose content tells its format."""
    if isinstance(name_or_path, str):
        if name_or_path not in NAMED and (data := installed_data(name_or_path)) is not None:
            return _open_own(data, options, name_or_path)
        if name := find_name(name_or_path, NAMED, "dataset"):
            return _open_named(name, options)
    return _open_own(name_or_path, options)


def default_datasets(**options: Unpack[DatasetOptions]) -> list[Dataset]:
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
    datasets = [_open_named(name, options) for name in names or [_FALLBACK]]
    if fault is None:
        return datasets
    missing = [name for name in _DEFAULTS if name not in names]
    outcome = "it is left out" if names else f"the bundled {_FALLBACK} is used instead"
    note = f"The data for {' and '.join(missing)} could not be had, so {outcome}."
    files = [file for name in missing for file in NAMED[name].files]
    log.warning("%s %s\n%s", fault, note, how_to_supply(files))
    return [with_notes(dataset, note) for dataset in datasets]


def _open_named(name: str, options: DatasetOptions) -> Dataset:
    named = NAMED[name]
    paths = named.fetch()
    dataset = _read(name, lambda: named.rows(paths), options, named.notes)[0]
    return replace(dataset, shareable_notes=dataset.notes)


def _open_own(data: Data, options: DatasetOptions, name: str | None = None) -> Dataset:
    source = source_of(data, CORPUS_MEMBER, options.get("encoding"))
    person = options.get("person_column")
    table = open_rows(source or data, COLUMNS, [person] if person else ())
    dataset, reader = _read(
        name or name_of(source or data), table.__iter__, options, table.notes, is_lazy=table.is_lazy
    )
    audit = "To check unlabelled text, use `spia-eval audit`"
    if reader.tools and not dataset.size:
        raise table.error(
            "no task has been annotated. If these are a model's predictions, give them as "
            f"--method file:PATH. {audit}"
        )
    if not dataset.size:
        raise table.no_rows()
    if not dataset.labels:
        raise table.error(f"no row has `entities`, `subjects` or spans to score against. {audit}")
    notes = [SYNTHPAI_BY_PATH] if is_synthpai_row(next(iter(table)).value) else []
    return with_notes(dataset, *notes, *(source.notes if source else ()))


def _read(
    name: str,
    rows: Callable[[], Iterable[Row]],
    options: DatasetOptions,
    notes: Iterable[str],
    *,
    is_lazy: bool = False,
) -> tuple[Dataset, LabelReader]:
    subset = Subset(options.get("limit"), options.get("sample"), options.get("seed", 0))
    reader = LabelReader(
        options.get("protocol", "strict"),
        options.get("attributes", SPIA),
        IdentifierTypes(options.get("identifier_types")),
        _person_column(name, rows(), options.get("person_column")),
    )
    dataset = assemble(name, lambda: reader.entries(rows()), subset, notes, is_lazy=is_lazy)
    for note in reader.notes():
        log.warning("%s: %s", name, note)
    return replace(dataset, notes=(*dataset.notes, *reader.notes())), reader


def _person_column(dataset: str, rows: Iterable[Row], name: str | None) -> Column | None:
    if name is None:
        return None
    columns = ColumnSamples(row.value for row in islice(rows, _ROWS_SAMPLED)).columns
    try:
        return columns[named_column(list(columns), name, "--person-column")]
    except ValueError as error:
        raise InputError(f"{dataset}: {error}.") from None
