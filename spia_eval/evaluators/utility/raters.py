"""`--judge py:` and `--judge file:`: a user's own ratings of readability and meaning."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from adversaries.base import Execution
from adversaries.profile import Ratings
from adversaries.support.cache import digest
from adversaries.support.errors import DocumentError, InputError, describe
from spia_eval.datasets.ids import SavedIds, rows_by_id
from spia_eval.evaluators.base import Case
from spia_eval.files.base import Row
from spia_eval.files.fields import ID_FIELDS
from spia_eval.files.tables import open_table
from spia_eval.user_code import UserCode

_SCALES = ("readability", "meaning")


class FunctionRater:
    def __init__(self, source: object) -> None:
        self._code = UserCode.of(source)
        self.execution = self._code.execution

    def signature(self) -> Mapping[str, str]:
        return self._code.signature("judge")

    def rate(self, case: Case) -> Ratings:
        function = self._code.function("an original and an output to ratings")
        try:
            return _ratings(function(case.document.text, case.output.text))
        except Exception as error:
            raise DocumentError(describe(error)) from error


class SavedRater:
    """Rows of an id, the two ratings and, where several methods run, the `method` that is rated."""

    execution: Execution = "inline"

    def __init__(self, path: str) -> None:
        self._path = path
        table = open_table(Path(path).expanduser(), ("method", *_SCALES, *ID_FIELDS))
        rows: dict[str, list[Row]] = {}
        for row in table:
            rows.setdefault(str(row.value.get("method") or ""), []).append(row)
        if not rows:
            raise table.no_rows()
        rated = {
            method: {id: row.read(_ratings) for id, row in rows_by_id(own).items()}
            for method, own in rows.items()
        }
        self._digest = digest(repr(sorted((m, sorted(each.items())) for m, each in rated.items())))
        self._rated = {m: (SavedIds(each, path, "ratings"), each) for m, each in rated.items()}

    def signature(self) -> Mapping[str, str]:
        return {"judge": "file", "judge_file": self._digest[:8]}

    def rate(self, case: Case) -> Ratings:
        if list(self._rated) == [""]:
            # The first method takes them, so that a second cannot borrow its ratings.
            self._rated = {case.method: self._rated[""]}
        if case.method not in self._rated:
            raise InputError(
                f"{self._path} has no ratings for the method {case.method}. Give each row a "
                "`method`, with the label of the one that it rates."
            )
        ids, rated = self._rated[case.method]
        if (id := ids.find(case.document.id)) is None:
            raise DocumentError(f"{self._path} has no row for it")
        ratings: Ratings = rated[id]
        return ratings


Rater = FunctionRater | SavedRater


def users_rater(judge: Any) -> Rater:
    if callable(judge):
        return FunctionRater(judge)
    kind, _, rest = judge.partition(":")
    return FunctionRater(rest) if kind == "py" else SavedRater(rest)


def _ratings(given: Any) -> Ratings:
    pair: Any = [given.get(scale) for scale in _SCALES] if isinstance(given, Mapping) else given
    try:
        readability, meaning = (float(each) for each in pair if not isinstance(each, bool))
    except (TypeError, ValueError):
        readability = meaning = 0
    if isinstance(pair, str) or not (1 <= readability <= 10 and 1 <= meaning <= 10):
        raise ValueError("`readability` and `meaning` must each be a number from 1 to 10")
    return Ratings(readability, meaning)
