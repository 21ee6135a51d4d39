"""Data that is already in Python, as a table: a frame, a dataset, or rows or strings."""

import dataclasses
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from adversaries.text.letters import replace_surrogates
from spia_eval.files.base import Row, Table, Wanted, input_error
from spia_eval.files.fields import list_quoted, quoted
from spia_eval.files.parquet import arrow_rows, class_names, name_classes
from spia_eval.files.rows import fields_of_list
from spia_eval.files.spool import replayed

IN_MEMORY = "data"
_ROWS_AT_ONCE = 1024
_LIBRARIES = ("pandas", "polars", "datasets", "pyarrow", "dask")
_NULL_TYPES = ("NAType", "NaTType")
_error = partial(input_error, IN_MEMORY)


def library_of(data: object) -> str | None:
    """Told without importing any of them."""
    packages = {kind.__module__.partition(".")[0] for kind in type(data).__mro__}
    return next((library for library in _LIBRARIES if library in packages), None)


def open_in_memory(data: object) -> Table:
    """Rows are counted from 1, as in a file. What can be read only once is kept as it is read."""
    data = _opened(data)
    if isinstance(data, Sequence | Mapping) or _frame_reader(data):
        return Table(IN_MEMORY, partial(_rows, data))
    return Table(IN_MEMORY, replayed(_rows(data, None)), is_lazy=True)


def _rows(data: object, wanted: Wanted) -> Iterator[Row]:
    for number, item in enumerate(_items(data, wanted), 1):
        if number == 1 and _names_a_file(item):
            # Checked as texts, their names would come out clean.
            raise _error("these are the names of files, not texts. Give one path at a time")
        yield Row(number, item, IN_MEMORY, "row").converted(_fields)


def _opened(data: Any) -> Any:
    """What lies behind a lazy frame, a series or a set of splits."""
    match library_of(data):
        case "dask" if hasattr(data, "to_delayed"):
            return (row for part in data.to_delayed() for row in _items(_opened(part.compute())))
        case "polars" if hasattr(data, "collect"):
            return data.collect()
        case "pandas" if hasattr(data, "iloc") and data.ndim == 1:
            return _opened(data.to_frame("text")) if any(data.index.names) else data.tolist()
        case "pandas" if hasattr(data, "iloc"):
            named = [name for name in data.index.names if name and name not in data.columns]
            return data.reset_index(named) if named else data
        case "datasets" if isinstance(data, Mapping):
            if len(data) != 1:
                raise _error(f"this has the splits {list_quoted(data)}. Give one of them")
            return _opened(*data.values())
        case "datasets" if hasattr(data, "with_format") and not hasattr(data, "num_rows"):
            return _dataset_rows(data, None)
    return data


def _frame_reader(data: object) -> Callable[[Any, Wanted], Iterable[Any]] | None:
    readers = {
        "pandas": ("iloc", _pandas_rows),
        "polars": ("iter_rows", _polars_rows),
        "pyarrow": ("to_pylist", _arrow_rows),
        "datasets": ("num_rows", _dataset_rows),
    }
    mark, read = readers.get(library_of(data) or "", ("", None))
    return read if hasattr(data, mark) else None


def _items(data: Any, wanted: Wanted = None) -> Iterable[Any]:
    if read := _frame_reader(data):
        return read(data, wanted)
    if isinstance(data, Mapping):
        return _rows_of_columns(data)
    # Going through a frame gives the names of its columns, which would come out clean.
    is_unknown = hasattr(data, "readline") or _is_frame(data)
    if isinstance(data, bytes) or not isinstance(data, Iterable) or is_unknown:
        raise _error(
            f"{type(data).__name__} is not data that can be read. Give a path, a pandas, "
            "Polars or Dask frame, a Hugging Face dataset, or an iterable of dicts or strings"
        )
    return _single_rows(data)


def _single_rows(items: Iterable[Any]) -> Iterator[Any]:
    """Of rows, of a database's cursor, or of frames, as `read_csv(chunksize=...)` gives."""
    names = [column[0] for column in getattr(items, "description", None) or ()]
    for item in items:
        if isinstance(item, str | dict):
            yield item
        elif _is_frame(item) and hasattr(item, "shape"):
            yield from _items(_opened(item))
        else:
            yield dict(zip(names, item, strict=True)) if names else item


def _rows_of_columns(data: Mapping[Any, Any]) -> Iterator[dict[Any, Any]]:
    are_lists = all(isinstance(c, Collection) and not isinstance(c, str) for c in data.values())
    if not are_lists or len(set(map(len, data.values()))) != 1:
        raise _error(
            "a dict is read as columns, and these are not lists of one length. Give a list of rows"
        )
    return (dict(zip(data, values, strict=True)) for values in zip(*data.values(), strict=True))


def _is_frame(data: object) -> bool:
    marks = ("columns", "column_names", "colnames", "__dataframe__")
    return not isinstance(data, tuple) and any(hasattr(data, mark) for mark in marks)


def _pandas_rows(frame: Any, wanted: Wanted) -> Iterator[dict[str, Any]]:
    if len(repeated := frame.columns[frame.columns.duplicated()]):
        raise _error(f"several columns are called {list_quoted(repeated)}. Rename them")
    names = [".".join(map(str, n)) if isinstance(n, tuple) else str(n) for n in frame.columns]
    kept = {name: n for n, name in enumerate(names) if wanted is None or name in wanted}
    for start in range(0, len(frame) if kept else 0, _ROWS_AT_ONCE):
        part = frame.iloc[start : start + _ROWS_AT_ONCE]
        yield from _rows_of_columns({name: part.iloc[:, n].tolist() for name, n in kept.items()})


def _polars_rows(frame: Any, wanted: Wanted) -> Any:
    kept = frame if wanted is None else frame[[name for name in frame.columns if name in wanted]]
    return kept.iter_rows(named=True)


def _arrow_rows(table: Any, _: Wanted) -> Iterator[Any]:
    for start in range(0, len(table), _ROWS_AT_ONCE):
        part = table.slice(start, _ROWS_AT_ONCE)
        yield from arrow_rows(part) if hasattr(part, "columns") else part.to_pylist()


def _dataset_rows(dataset: Any, wanted: Wanted) -> Iterator[dict[str, Any]]:
    classes = class_names(dataset.features.to_dict()) if dataset.features else {}
    if wanted is not None:
        dataset = dataset.select_columns([n for n in dataset.column_names if n in wanted])
    for batch in dataset.with_format(None).iter(_ROWS_AT_ONCE):
        yield from (name_classes(row, classes) for row in _rows_of_columns(batch))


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
