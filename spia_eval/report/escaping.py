"""Keeps a text, id or label from acting as anything but text, in each format."""

import re
from collections.abc import Iterable

from spia_eval.files.formulas import guard

# Controls, line separators, overrides of the writing direction, and what UTF-8 or XML cannot hold.
ACTIVE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_LONGEST_NAME = 36
_LAYOUT = str.maketrans({"\n": r"\n", "\t": r"\t"})
# An underscore between two letters or digits starts no emphasis, so ER_di can stay as it is.
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$#!@]|(?<![^\W_])_|_(?![^\W_])|(?<=:)/(?=/)|(?<=www)\.")
_MARKDOWN_BLOCK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=]))")
_LATEX = str.maketrans(
    {
        **{special: f"\\{special}" for special in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # At the start of a row, these would be read as an option of the line break before it.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
    }
)


def for_terminal(text: str) -> str:
    """The text with its control characters spelt out. Newlines and tabs are kept."""
    return ACTIVE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return for_terminal(text).translate(_LAYOUT)


def shortened(name: str) -> str:
    """Keeps both ends, since long names tend to differ at one of them."""
    name, half = one_line(name), _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[: half - 1]}...{name[2 - half :]}"


def for_markdown(text: str) -> str:
    inline = _MARKDOWN.sub(r"\\\g<0>", one_line(text).strip())
    return _MARKDOWN_BLOCK.sub(r"\1\\", inline)


def for_latex(text: str) -> str:
    return one_line(text).translate(_LATEX).replace("--", "-{}-")


def for_csv(row: Iterable[object]) -> list[object]:
    return [guard(one_line(cell)) if isinstance(cell, str) else cell for cell in row]
