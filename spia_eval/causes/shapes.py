"""The shapes of codes, from which patterns are made that hold none of their characters."""

import re
from collections.abc import Iterable

_RUN = re.compile(r"[0-9]+|[A-Z]+|[a-z]+|.", re.DOTALL)
_CODE = re.compile(r"(?=(?:\D*\d){3})[A-Za-z0-9][A-Za-z0-9 ./_:#-]{3,38}[A-Za-z0-9]")
_CLASSES = {"9": "[0-9]", "A": "[A-Z]", "a": "[a-z]"}


def shape_of(written: str) -> str | None:
    """`29869/13` as `99999/99`. None for what is no code."""
    if not _CODE.fullmatch(written) or re.search("[a-z]{3}", written):
        return None
    return re.sub("[a-z]", "a", re.sub("[A-Z]", "A", re.sub("[0-9]", "9", written)))


def family_of(shape: str) -> str:
    """What shapes share that differ only in the lengths of their runs."""
    return "".join(run[0] for run in _RUN.findall(shape))


def pattern_for(shapes: Iterable[str]) -> str:
    """A regular expression for shapes of one family."""
    parts = []
    for runs in zip(*map(_RUN.findall, shapes), strict=True):
        sign, least, most = runs[0][0], min(map(len, runs)), max(map(len, runs))
        times = f"{{{least}}}" if least == most else f"{{{least},{most}}}"
        parts.append(_CLASSES[sign] + times if sign in _CLASSES else re.escape(sign))
    return rf"(?<!\w){''.join(parts)}(?!\w)"
