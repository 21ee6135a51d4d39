"""Keeps a spreadsheet from running a CSV cell as a formula, in a way that can be undone."""

import re

# A text that already looks guarded is guarded again, so that undoing it is never a guess.
_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")


def guard(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
