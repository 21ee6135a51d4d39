"""Reads `--population`: a column for each tag that is known, and an optional `weight`."""

import math
import os
import re
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from typing import Any

from adversaries.attributes import Attributes
from adversaries.support.errors import first_few
from spia_eval.evaluators.linkage.population import Known, Population
from spia_eval.files.fields import plain_name, quoted
from spia_eval.files.source import Source
from spia_eval.files.tables import open_table

_WEIGHT = "weight"
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_FORMS = {
    ",": re.compile(r"\d*,\d+|\d{1,3}(?:\.\d{3})+(?:,\d+)?"),
    ".": re.compile(r"\d*\.\d+(?:[eE][+-]?\d+)?|\d{1,3}(?:,\d{3})+(?:\.\d+)?"),
}


def read_population(data: Any, attributes: Attributes, encoding: str | None = None) -> Population:
    """Direct identifiers single out alone, so they are not read."""
    indirect = [each for each in attributes.values() if not each.direct]
    meant = {plain_name(alias): each.name for each in indirect for alias in each.aliases}
    meant |= {plain_name(each.name): each.name for each in indirect} | {_WEIGHT: _WEIGHT}
    source = Source(data, legacy=encoding) if isinstance(data, str | os.PathLike) else data
    table = open_table(source, columns=(*attributes, _WEIGHT))

    @lru_cache(maxsize=64)
    def columns(names: tuple[str, ...]) -> dict[str, str]:
        found: dict[str, str] = {}
        for name in names:
            if (tag := meant.get(plain_name(str(name)))) and found.setdefault(tag, name) != name:
                raise ValueError(f"{quoted(found[tag])} and {quoted(name)} are both {tag}.")
        return dict(sorted(found.items()))

    @cache
    def signs_used() -> set[str]:
        rows = (row.value for row in table if isinstance(row.value, Mapping))
        cells = (row.get(columns(tuple(row)).get(_WEIGHT)) for row in rows)
        return {_decimal_sign(cell.strip()) for cell in cells if isinstance(cell, str)} - {""}

    def decimal_sign(ambiguous: str) -> str:
        """As the other weights have it. Semicolons part the cells where commas are decimal."""
        if signs := signs_used():
            return min(signs) if len(signs) == 1 else ""
        return "." if "." in ambiguous and table.delimiter != ";" else ""

    def person(row: object) -> tuple[list[Known], float]:
        if not isinstance(row, dict | Mapping):
            raise ValueError("this is no row of a table. Give a column for each tag.")
        cells = {tag: row[name] for tag, name in columns(tuple(row)).items()}
        weight = _weight(cells.pop(_WEIGHT), decimal_sign) if _WEIGHT in cells else 1.0
        return [(tag, value) for tag, cell in cells.items() for value in _values(cell)], weight

    population = Population(attributes, (row.read(person) for row in table))
    if not population.columns:
        raise table.error(
            "this population has no values under a known tag. Name its columns after the "
            f"attributes: {first_few((each.name for each in indirect), 20)}."
        )
    return population


def _values(cell: object) -> list[str]:
    if isinstance(cell, str):
        return [value] if (value := cell.strip()) else []
    if isinstance(cell, list | tuple):
        return [value for item in cell for value in _values(item)]
    if isinstance(cell, bool):
        return ["yes" if cell else "no"]
    return [] if cell is None or cell != cell else [str(cell).removesuffix(".0")]


def _weight(cell: Any, decimal_sign: Callable[[str], str]) -> float:
    """A row with an empty weight is one person."""
    written = re.sub(r"[\s'’]", "", next(iter(_values(cell)), "1"))
    sign = _decimal_sign(written) if isinstance(cell, str) else "."
    if not sign and _AMBIGUOUS.fullmatch(written):
        sign = decimal_sign(written)
        if not sign:
            raise ValueError(
                f"`weight` is {quoted(cell)}, which could be two numbers. Write 1250 or 1.25."
            )
    try:
        weight = float(written.replace({",": ".", ".": ","}.get(sign, " "), "").replace(",", "."))
    except ValueError:
        weight = math.nan
    if not 0 <= weight < math.inf:
        raise ValueError(f"`weight` is {quoted(cell)}. Give the number of people, such as 1250.")
    return weight


def _decimal_sign(written: str) -> str:
    """The one that a number shows its writer to use, or "" if it does not."""
    if _AMBIGUOUS.fullmatch(written):
        return ""
    return next((sign for sign, form in _FORMS.items() if form.fullmatch(written)), "")
