"""Data that is already in Python, as a table: a frame, a dataset, or rows or strings."""

import dataclasses
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from adversaries.text.letters import replace_surrogates
from spia_eval.files.base import Row, Table
from spia_eval.files.class_labels import class_names, name_classes
from spia_eval.files.fields import list_quoted, quoted
from spia_eval.files.parquet import arrow_rows
from spia_eval.files.records import fields_of_list
from spia_eval.files.spool import Replay

_ROWS_AT_ONCE = 1024
_LIBRARIES = ("pandas", "polars", "datasets", "pyarrow", "dask")
_NULL_TYPES = ("NAType", "NaTType")
_Reader = Callable[[Collection[str] | None], Iterable[Any]]


def library_of(data: object) -> str | None:
    """Told without importing any of them."""
    packages = {kind.__module__.partition(".")[0] for kind in type(data).__mro__}
    return next((library for library in _LIBRARIES if library in packages), None)


class InMemory(Table):
    """Rows are counted from 1, as in a file. What can be read only once is kept as it is read."""

    def __init__(self, data: object, name: str = "data") -> None:
        self.name = name
        self.is_lazy = False
        self._read = self._reader(data)
        self._replay = Replay(self._rows(self._read(None))) if self.is_lazy else None

    def __iter__(self) -> Iterator[Row]:
        return iter(self._replay) if self._replay else self._rows(self._read(None))

    def with_only(self, columns: Collection[str]) -> Iterator[Row]:
        return iter(self._replay) if self._replay else self._rows(self._read(columns))

    def _rows(self, items: Iterable[Any]) -> Iterator[Row]:
        for number, item in enumerate(items, 1):
            if number == 1 and _names_a_file(item):
                # Checked as texts, their names would come out clean.
                raise self.error("these are the names of files, not texts. Give one path at a time")
            yield Row(number, item, self.name, "row").converted(_fields)

    def _reader(self, data: Any) -> _Reader:
        library = library_of(data)
        if library == "dask" and hasattr(data, "to_delayed"):
            parts = (part.compute() for part in data.to_delayed())
            return self._items(row for part in parts for row in self._reader(part)(None))
        if library == "polars" and hasattr(data, "collect"):
            data = data.collect()
        if library == "pandas" and hasattr(data, "iloc") and data.ndim == 1:
            data = data.to_frame("text") if any(data.index.names) else data.tolist()
        if library == "pandas" and hasattr(data, "iloc"):
            return partial(_pandas_rows, self._with_index(data))
        if library == "polars" and hasattr(data, "iter_rows"):
            return partial(_polars_rows, data)
        if library == "pyarrow" and hasattr(data, "to_pylist"):
            return partial(_arrow_rows, data)
        if isinstance(data, Mapping):
            return self._columns(data, are_splits=library == "datasets")
        if library == "datasets" and hasattr(data, "with_format"):
            if hasattr(data, "num_rows"):
                return partial(_dataset_rows, data)
            data = _dataset_rows(data, None)
        return self._items(data)

    def _items(self, data: object) -> _Reader:
        # Going through a frame gives the names of its columns, which would come out clean.
        is_unknown = hasattr(data, "readline") or _is_frame(data)
        if isinstance(data, bytes) or not isinstance(data, Iterable) or is_unknown:
            raise self.error(
                f"{type(data).__name__} is not data that can be read. Give a path, a pandas, "
                "Polars or Dask frame, a Hugging Face dataset, or an iterable of dicts or strings"
            )
        self.is_lazy |= not isinstance(data, Sequence)
        return lambda _: self._single_rows(data)

    def _single_rows(self, items: Iterable[Any]) -> Iterator[Any]:
        """Of rows, of a database's cursor, or of frames, as `read_csv(chunksize=...)` gives."""
        names = [column[0] for column in getattr(items, "description", None) or ()]
        for item in items:
            if isinstance(item, str | dict):
                yield item
            elif _is_frame(item) and hasattr(item, "shape"):
                yield from self._reader(item)(None)
            else:
                yield dict(zip(names, item, strict=True)) if names else item

    def _with_index(self, frame: Any) -> Any:
        named = [name for name in frame.index.names if name and name not in frame.columns]
        frame = frame.reset_index(named) if named else frame
        if not frame.columns.is_unique:
            repeated = frame.columns[frame.columns.duplicated()]
            raise self.error(f"several columns are called {list_quoted(repeated)}. Rename them")
        return frame

    def _columns(self, data: Mapping[Any, Any], *, are_splits: bool) -> _Reader:
        if are_splits and len(data) == 1:
            return self._reader(*data.values())
        if are_splits:
            raise self.error(f"this has the splits {list_quoted(data)}. Give one of them")
        lengths = {
            len(column) if isinstance(column, Collection) and not isinstance(column, str) else -1
            for column in data.values()
        }
        if len(lengths) != 1 or -1 in lengths:
            raise self.error(
                "a dict is read as columns, and these are not lists of one length. "
                "Give a list of rows"
            )
        return lambda _: (
            dict(zip(data, values, strict=True)) for values in zip(*data.values(), strict=True)
        )


def _is_frame(data: object) -> bool:
    marks = ("columns", "column_names", "colnames", "__dataframe__")
    return not isinstance(data, tuple) and any(hasattr(data, mark) for mark in marks)


def _pandas_rows(frame: Any, columns: Collection[str] | None) -> Iterator[dict[str, Any]]:
    names = [".".join(map(str, n)) if isinstance(n, tuple) else str(n) for n in frame.columns]
    kept = [n for n, name in enumerate(names) if columns is None or name in columns]
    names = [names[n] for n in kept]
    for start in range(0, len(frame), _ROWS_AT_ONCE):
        part = frame.iloc[start : start + _ROWS_AT_ONCE]
        for values in zip(*(part.iloc[:, n].tolist() for n in kept), strict=True):
            yield dict(zip(names, values, strict=True))


def _polars_rows(frame: Any, columns: Collection[str] | None) -> Iterable[dict[str, Any]]:
    kept = frame if columns is None else frame[[name for name in frame.columns if name in columns]]
    rows: Iterable[dict[str, Any]] = kept.iter_rows(named=True)
    return rows


def _arrow_rows(table: Any, _: Collection[str] | None) -> Iterator[Any]:
    for start in range(0, len(table), _ROWS_AT_ONCE):
        part = table.slice(start, _ROWS_AT_ONCE)
        yield from arrow_rows(part) if hasattr(part, "columns") else part.to_pylist()


def _dataset_rows(dataset: Any, columns: Collection[str] | None) -> Iterator[dict[str, Any]]:
    classes = class_names(dataset.features.to_dict()) if dataset.features else {}
    if columns is not None:
        dataset = dataset.select_columns([n for n in dataset.column_names if n in columns])
    for batch in dataset.with_format(None).iter(_ROWS_AT_ONCE):
        for values in zip(*batch.values(), strict=True):
            yield name_classes(dict(zip(batch, values, strict=True)), classes)


def _names_a_file(item: object) -> bool:
    return isinstance(item, os.PathLike) or (isinstance(item, str) and os.path.isfile(item))  # noqa: PTH113


def _fields(item: Any) -> dict[str, Any]:
    value = _plain(item if isinstance(item, str | dict) else _unpacked(item))
    if isinstance(value, dict):
        return value
    if value is None or isinstance(value, str | bytes):
        return {"text": value}
    if not isinstance(value, list):
        raise ValueError(f"found {quoted(item)}. Give a string, or a dict that names its columns")
    # Columns without names are numbered, as in pandas.
    return fields_of_list(value) or {str(number): cell for number, cell in enumerate(value)}


def _unpacked(item: Any) -> Any:
    if hasattr(item, "_asdict"):
        return item._asdict()
    if hasattr(item, "model_dump"):
        return item.model_dump()
    if dataclasses.is_dataclass(item) and not isinstance(item, type):
        return dataclasses.asdict(item)
    if hasattr(item, "ents") and hasattr(item, "to_json"):
        # A Doc of spaCy's.
        return item.to_json()
    if isinstance(item, tuple) and len(item) == 2 and hasattr(item[1], "iloc"):
        # From `iterrows()`.
        return dict(item[1])
    return dict(item) if hasattr(item, "keys") else item


def _plain(value: Any) -> Any:
    """As JSON would give it: no arrays, no NumPy numbers, and None for each kind of null."""
    if isinstance(value, str):
        return str(value) if value.isascii() else replace_surrogates(value)
    if value is None or type(value) is int:
        return value
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    is_null = value != value if isinstance(value, float) else type(value).__name__ in _NULL_TYPES
    return None if is_null else value
