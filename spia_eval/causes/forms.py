"""The forms of words in `forms.yaml`, and the shapes of codes."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path

import regex
import yaml

_RUN = re.compile(r"[0-9]+|[A-Z]+|[a-z]+|.", re.DOTALL)
_CODE = re.compile(r"(?=(?:\D*\d){3})[A-Za-z0-9][A-Za-z0-9 ./_:#-]{3,38}[A-Za-z0-9]")
_CLASSES = {"9": "[0-9]", "A": "[A-Z]", "a": "[a-z]"}
# A form is looked for in this much of a quotation.
_LONGEST = 500


@dataclass(frozen=True, eq=False)
class Form:
    key: str
    pattern: str
    advice: str
    identifiers: str = ""
    source: str = ""
    entity: str = ""
    tags: tuple[str, ...] = ()

    @cached_property
    def compiled(self) -> regex.Pattern[str]:
        return regex.compile(self.pattern)


@cache
def forms() -> dict[str, Form]:
    entries = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text("utf-8"))
    return {each["key"]: Form(**each | {"tags": tuple(each.get("tags", ()))}) for each in entries}


def form_of_identifier(written: str) -> Form | None:
    """A form has to cover most of it: a sentence is no job title for having one in it."""
    return _first(written[:_LONGEST], None)


def form_of_quotation(quotation: str, tag: str) -> Form | None:
    return _first(quotation[:_LONGEST], tag.upper())


def shape_of(written: str) -> str | None:
    """`29869/13` as `99999/99`. None for what is no code."""
    if not _CODE.fullmatch(written) or re.search("[a-z]{3}", written):
        return None
    return re.sub("[a-z]", "a", re.sub("[A-Z]", "A", re.sub("[0-9]", "9", written)))


def outline(shape: str) -> str:
    """What shapes share that differ only in the lengths of their runs."""
    return "".join(run[0] for run in _RUN.findall(shape))


def pattern_for(shapes: Iterable[str]) -> str:
    """A regular expression for shapes of one outline."""
    parts = []
    for runs in zip(*map(_RUN.findall, shapes), strict=True):
        sign, least, most = runs[0][0], min(map(len, runs)), max(map(len, runs))
        times = f"{{{least}}}" if least == most else f"{{{least},{most}}}"
        parts.append(_CLASSES[sign] + times if sign in _CLASSES else re.escape(sign))
    return rf"(?<!\w){''.join(parts)}(?!\w)"


@lru_cache(maxsize=1 << 14)
def _first(words: str, tag: str | None) -> Form | None:
    for form in forms().values():
        if tag is None:
            match = form.compiled.search(words) if form.identifiers else None
            if match and 3 * len(match[0]) >= len(words):
                return form
        elif form.source and (not form.tags or tag in form.tags) and form.compiled.search(words):
            return form
    return None
