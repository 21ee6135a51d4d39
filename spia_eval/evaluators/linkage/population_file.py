"""Reads `--population`: a column for each tag that is known, and an optional `weight`."""

import math
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from adversaries.attributes import Attributes
from adversaries.support.errors import first_few
from spia_eval.evaluators.linkage.population import Known, Population
from spia_eval.files.fields import plain_name, quoted
from spia_eval.files.tables import open_table

_WEIGHT = "weight"
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2},\d{3}")


def read_population(data: Any, attributes: Attributes) -> Population:
    """Direct identifiers single out alone, so they are not read."""
    indirect = [each for each in attributes.values() if not each.direct]
    meant = {plain_name(alias): each.name for each in indirect for alias in each.aliases}
    meant |= {plain_name(each.name): each.name for each in indirect} | {_WEIGHT: _WEIGHT}
    table = open_table(data, columns=(*attributes, _WEIGHT))

    @lru_cache(maxsize=64)
    def columns(names: tuple[str, ...]) -> dict[str, str]:
        found: dict[str, str] = {}
        for name in names:
            if (tag := meant.get(plain_name(str(name)))) and found.setdefault(tag, name) != name:
                raise ValueError(f"{quoted(found[tag])} and {quoted(name)} are both {tag}")
        return dict(sorted(found.items()))

    def rows() -> Iterator[tuple[list[Known], float]]:
        for row in table:
            try:
                if not isinstance(row.value, dict | Mapping):
                    raise ValueError("this is no row of a table. Give a column for each tag")
                cells = {tag: row.value[name] for tag, name in columns(tuple(row.value)).items()}
                weight = _weight(cells.pop(_WEIGHT)) if _WEIGHT in cells else 1.0
            except ValueError as error:
                raise row.error(f"{error}.") from None
            yield [(tag, value) for tag, cell in cells.items() for value in _values(cell)], weight

    population = Population(attributes, rows())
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


def _weight(cell: Any) -> float:
    """A row with an empty weight is one person."""
    written = "".join(next(iter(_values(cell)), "1").split())
    if _AMBIGUOUS.fullmatch(written):
        raise ValueError(
            f"`weight` is {quoted(cell)}, which could be two numbers. Write 1250 or 1.25"
        )
    try:
        weight = float(written.replace(",", ".", 1))
    except ValueError:
        weight = math.nan
    if not 0 <= weight < math.inf:
        raise ValueError(f"`weight` is {quoted(cell)}. Give the number of people, such as 1250")
    return weight
