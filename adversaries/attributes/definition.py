"""All that the project knows of one attribute. The built-in ones are in `sets/`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import NamedTuple

import yaml

from adversaries.attributes.paper import similar


class Comparer(NamedTuple):
    """From (gold, guess) to 1, 0.5 (true but less precise) or 0. None is "cannot tell"."""

    strict: Callable[[str, str], float | None]
    paper: Callable[[str, str], float] = similar


@dataclass(frozen=True, slots=True)
class Attribute:
    name: str
    description: str  # For a model: what it is, and the form of a value.
    compare: Comparer
    values: Sequence[str] = ()
    direct: bool = False  # One value identifies a person.
    several: bool = False  # A person may have several values, so every guess counts.
    aliases: Sequence[str] = ()  # Other tags that models write for it.

    def score(self, gold: str, guess: str, protocol: str) -> float:
        gold, guess = gold.strip(), guess.strip()
        if protocol == "paper" and gold and guess:
            return float(self.compare.paper(gold.lower(), guess.lower()))
        return float(self.compare.strict(gold, guess) or 0)


def read_set(name: str, comparers: Mapping[str, Comparer]) -> dict[str, Attribute]:
    entries = yaml.safe_load(files(__package__).joinpath(f"sets/{name}.yaml").read_bytes())
    return {e["name"]: Attribute(**e | {"compare": comparers[e["compare"]]}) for e in entries}
