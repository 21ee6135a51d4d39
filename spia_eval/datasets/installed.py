"""Datasets that other packages offer: a path or rows, or a function that gives either."""

import os
from collections.abc import Iterator
from typing import Any

from adversaries.support.errors import InputError, describe
from spia_eval.files.tables import Data
from spia_eval.plugins import installed
from spia_eval.user_code import UserCode


def installed_data(name: str) -> Data | None:
    """None unless a package offers this name, and no file has it."""
    if os.path.lexists(name) or (plugin := installed("datasets").get(name)) is None:
        return None
    try:
        found = UserCode.of(plugin.target).load()
        data: Data = found() if callable(found) else found
    except Exception as error:
        raise _failed(name, error) from error
    if data is None:
        raise InputError(f"The dataset {name} ({plugin.target}) gave None. Give rows or a path.")
    return _guarded(name, data) if isinstance(data, Iterator) else data


def _guarded(name: str, rows: Iterator[Any]) -> Iterator[Any]:
    try:
        yield from rows
    except Exception as error:
        raise _failed(name, error) from error


def _failed(name: str, error: Exception) -> InputError:
    return InputError(f"The dataset {name} cannot be loaded: {describe(error).rstrip('.')}.")
