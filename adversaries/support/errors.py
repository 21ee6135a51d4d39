"""The two ways that work goes wrong: the whole run cannot go on, or one document cannot."""

import difflib
from collections.abc import Iterable


class InputError(Exception):
    """Bad usage or input. It stops the run; the message gives the place, cause and remedy."""


class DocumentError(Exception):
    """One document failed a stage. It is counted as failed and never scored."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a misspelt name, with the nearest real ones."""
    names = list(known)
    lowered = {each.lower(): each for each in names}
    nearest = [lowered[each] for each in difflib.get_close_matches(name.lower(), lowered, 3, 0.5)]
    guess = f" Did you mean {' or '.join(nearest)}?" if nearest else ""
    return InputError(f"Unknown {kind} {name!r}.{guess} Choose from: {', '.join(names)}.")


def first_few(items: Iterable[object], shown: int = 5) -> str:
    """'a, b, c and 7 more', for messages."""
    names = [str(item) for item in items]
    rest = len(names) - shown
    return ", ".join(names[:shown]) + (f" and {rest:,} more" if rest > 0 else "")


def describe(error: BaseException) -> str:
    """An exception in one short line, for a failed document's record."""
    ours = isinstance(error, InputError | DocumentError)
    # A lone surrogate would make a log's handler raise.
    message = " ".join(str(error).split()).encode(errors="backslashreplace").decode()
    return (message if ours else f"{type(error).__name__}: {message}".rstrip(": "))[:500]
