"""From `--attributes` to the attributes of a run."""

import difflib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from adversaries.attributes.definition import BUILT_IN, SETS, SPIA, Attribute, Attributes
from adversaries.attributes.user_file import read_attributes, tag_of
from adversaries.support.errors import InputError

_SUFFIXES = (".yaml", ".yml", ".json")


def choose_attributes(spec: str | Path | Sequence[str | Path] | Attributes | None) -> Attributes:
    """From sets, tags and YAML files. A file's definition replaces the built-in one of its name."""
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
