"""The run folder: `run.json`, `records.jsonl` and `report.html`."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ValidationError

from adversaries.errors import InputError
from spia_eval.runs.schema import SCHEMA, Record, RunSummary

SUMMARY_FILE = "run.json"
RECORDS_FILE = "records.jsonl"
REPORT_FILE = "report.html"


def to_json(model: BaseModel, indent: int | None = None) -> str:
    # ASCII reads the same under any locale, and keeps a text's escape codes out of a terminal.
    return json.dumps(model.model_dump(by_alias=True), indent=indent, allow_nan=False)


@dataclass(frozen=True)
class SavedRun:
    summary: RunSummary
    folder: Path

    def records(self) -> Iterator[Record]:
        """Streams the records, and raises InputError if any is damaged or missing."""
        path = self.folder / RECORDS_FILE
        if not path.is_file():
            raise InputError(f"{path} is missing. Copy the whole run folder, not run.json alone.")
        found = 0
        with path.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                if not line.strip():
                    continue
                try:
                    record = Record.model_validate(json.loads(line))
                except ValueError as error:
                    raise InputError(
                        f"{path}, line {number}: the record is damaged. Repeat the run."
                    ) from error
                found += 1
                yield record
        expected = sum(result.documents for result in self.summary.results)
        if found != expected:
            raise InputError(
                f"{path} has {found:,} records where {SUMMARY_FILE} counts {expected:,}. "
                "Repeat the run."
            )


def open_run(path: str | Path) -> SavedRun:
    """Opens a run folder, given as the folder or as its `run.json`."""
    path = Path(path).expanduser()
    file = path / SUMMARY_FILE if path.is_dir() else path
    if not file.is_file():
        raise InputError(
            f"{path} is not a finished run: there is no {SUMMARY_FILE}. "
            "Give a folder that `spia-eval run` or `spia-eval audit` wrote."
        )
    try:
        stored = json.loads(file.read_bytes())
        schema = stored["schema"]
        if schema > SCHEMA:
            raise InputError(
                f"{file} has format {schema}, and this release reads up to {SCHEMA}. "
                "Upgrade spia-eval."
            )
        return SavedRun(RunSummary.model_validate(stored), file.parent)
    except (ValidationError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{file} is damaged, or is not a spia-eval run.") from error
