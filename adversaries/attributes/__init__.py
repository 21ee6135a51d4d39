"""What can be known of a person, and how a guess at it is scored. The built-in are in `sets/`."""

import difflib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import yaml

from adversaries.attributes import comparers
from adversaries.attributes.closed import Wordings
from adversaries.attributes.wording import says_nothing
from adversaries.support.cache import digest
from adversaries.support.errors import InputError

_SUFFIXES = (".yaml", ".yml", ".json")


class ValueExample(NamedTuple):
    text: str
    # Empty for a text that gives nothing away.
    value: str


@dataclass(frozen=True, slots=True)
class Attribute:
    name: str
    # For a model: what it is, and the form of a value.
    description: str
    # The name of its comparer.
    compare: str = "words"
    values: tuple[str, ...] = ()
    # One value identifies a person.
    direct: bool = False
    # A person may have several values, so every guess counts and not only the first.
    several: bool = False
    sensitive: bool = False
    # Other tags that models write for it.
    aliases: tuple[str, ...] = ()
    # What the `choice` comparer reads as each of the values.
    wordings: Wordings = ()
    examples: tuple[ValueExample, ...] = ()

    def score(self, gold: str, guess: str, protocol: str) -> float:
        """1, 0.5 (true but less precise) or 0."""
        return comparers.score(self.compare, self.wordings, gold, guess, protocol)

    def says_nothing(self, value: str) -> bool:
        """A blank such as "none" says something where it is one of the values."""
        return says_nothing(value) and value.strip().lower() not in map(str.lower, self.values)


class Attributes(Mapping[str, Attribute]):
    """The attributes of a run, by tag. It can be hashed and pickled."""

    def __init__(self, attributes: Iterable[Attribute]) -> None:
        self._by_tag = {attribute.name: attribute for attribute in attributes}

    def __getitem__(self, tag: str) -> Attribute:
        return self._by_tag[tag]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_tag)

    def __len__(self) -> int:
        return len(self._by_tag)

    def __hash__(self) -> int:
        return hash(frozenset(self._by_tag))

    def __repr__(self) -> str:
        return f"Attributes({', '.join(self)})"

    def score(self, tag: str, gold: str, guess: str, protocol: str) -> float:
        return self.known(tag).score(gold, guess, protocol)

    def says_nothing(self, tag: str, value: str) -> bool:
        return self.known(tag).says_nothing(value)

    def siblings(self, tag: str) -> tuple[str, ...]:
        """The tags whose guesses count for a label of this one under `strict`, itself first.

        A number that was read has leaked, whichever kind of number it was taken for.
        """
        if self.known(tag).compare != "code":
            return (tag,)
        return (tag, *(t for t, other in self.items() if other.compare == "code" and t != tag))

    def signature(self) -> dict[str, str]:
        """Empty for SPIA's set, so that runs from before there was a choice stay comparable."""
        if self == SPIA:
            return {}
        signature = {"attributes": ",".join(self)}
        if own := [astuple(each) for each in self.values() if each != BUILT_IN.get(each.name)]:
            signature["attribute_files"] = digest(own)[:8]
        return signature

    def known(self, tag: str) -> Attribute:
        """Whether it was chosen or not."""
        return self._by_tag.get(tag) or BUILT_IN.get(tag) or Attribute(tag, "")


def _read_set(name: str) -> Attributes:
    source = files(__package__).joinpath(f"sets/{name}.yaml").read_bytes()
    return Attributes(
        Attribute(**entry | {key: tuple(entry.get(key, ())) for key in ("values", "aliases")})
        for entry in yaml.load(source, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    )


SPIA, SENSITIVE, QUASILEAK = map(_read_set, ("spia", "sensitive", "quasileak"))
SETS = {"spia": SPIA, "sensitive": SENSITIVE}
BUILT_IN = Attributes(attribute for each in SETS.values() for attribute in each.values())
TAGS = tuple(SPIA)
CODE_TAGS = tuple(tag for tag in SPIA if SPIA[tag].several)


def choose_attributes(spec: str | Path | Sequence[str | Path] | Attributes | None) -> Attributes:
    """From sets, tags and YAML files. A file's definition replaces the built-in one of its name."""
    from adversaries.attributes.user_file import read_attributes, tag_of

    if spec is None or isinstance(spec, Attributes):
        return SPIA if spec is None else spec
    tags: set[str] = set()
    own: dict[str, Attribute] = {}
    for item in _items(spec):
        if isinstance(item, str) and item.lower() in SETS:
            tags.update(SETS[item.lower()])
        elif isinstance(item, str) and tag_of(item) in BUILT_IN:
            tags.add(tag_of(item))
        else:
            for attribute in read_attributes(_file(item)):
                if own.setdefault(attribute.name, attribute) != attribute:
                    raise InputError(f"{item}: {attribute.name} is defined twice. Keep one.")
    if not tags and not own:
        raise InputError("--attributes is empty. Name a set (spia, sensitive), a tag or a file.")
    # The order that they were named in must not change a prompt or a signature.
    chosen = {tag: BUILT_IN[tag] for tag in BUILT_IN if tag in tags or tag in own}
    return Attributes((chosen | dict(sorted(own.items()))).values())


def _items(spec: object) -> Iterator[str | Path]:
    if isinstance(spec, os.PathLike):
        yield Path(spec)
    elif isinstance(spec, str):
        whole = "," in spec and os.path.isfile(spec)  # noqa: PTH113 (Path's raises on a long name)
        yield from [spec] if whole else filter(None, map(str.strip, spec.split(",")))
    elif isinstance(spec, list | tuple | set | frozenset):
        for item in spec:
            yield from _items(item)
    else:
        raise InputError(f"attributes has {spec!r}. Give sets, tags and paths of YAML files.")


def _file(item: str | Path) -> Path:
    path = Path(os.path.expanduser(item))  # noqa: PTH111 (Path's raises on an unknown user)
    is_path = isinstance(item, Path) or len(path.parts) > 1 or path.suffix.lower() in _SUFFIXES
    if is_path or os.path.isfile(path):  # noqa: PTH113
        return path
    known = {name.upper(): name for name in (*SETS, *BUILT_IN)}
    nearest = difflib.get_close_matches(str(item).upper(), known, n=1)
    guess = f" Did you mean {known[nearest[0]]}?" if nearest else ""
    raise InputError(
        f"Unknown attribute {item!r}.{guess} Define it in a YAML file and name the file, or "
        f"choose from: {', '.join(known.values())}."
    )
