"""The run folder: `run.json`, `records.jsonl` and `report.html`."""

import json
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, ValidationError

from adversaries.support.errors import InputError
from adversaries.support.private_files import private_folder, replacing
from spia_eval.store.schema import SCHEMA, Record, RunSummary

SUMMARY_FILE = "run.json"
RECORDS_FILE = "records.jsonl"
REPORT_FILE = "report.html"
RUN_FILES = (RECORDS_FILE, REPORT_FILE, SUMMARY_FILE)
REVIEW_FILE = "applied-review.jsonl"
DEFAULT_PARENT = Path("spia-eval-runs")

# Reads a run's records anew: those at some positions, or with None all.
ReadRecords = Callable[[Collection[int] | None], Iterable[Record]]


def to_json(model: BaseModel, indent: int | None = None) -> str:
    # ASCII reads the same under any locale, and keeps a text's escape codes out of a terminal.
    return json.dumps(model.model_dump(by_alias=True), indent=indent, allow_nan=False)


def record_to_json(record: Record) -> str:
    """pydantic is several times as fast as `json`, but cannot hold a lone surrogate."""
    with suppress(ValueError):
        if "\\ufffd" not in (line := record.model_dump_json(ensure_ascii=True)):
            return line
    return to_json(record)


def _record_from_json(line: bytes, path: Path, number: int) -> Record:
    with suppress(ValidationError):
        return Record.model_validate_json(line)
    try:
        return Record.model_validate(json.loads(line))
    except ValueError as error:
        raise InputError(
            f"{path}, line {number}: the record is damaged. Repeat the run."
        ) from error


def read_at(read: ReadRecords, positions: Collection[int]) -> Iterator[tuple[int, Record]]:
    """Each record with its position, in the order of the file."""
    return zip(sorted(positions), read(positions) if positions else (), strict=True)


@dataclass(frozen=True)
class SavedRun:
    summary: RunSummary
    folder: Path
    records_file: str = RECORDS_FILE

    def records(self, only: Collection[int] | None = None) -> Iterator[Record]:
        """Raises InputError if any is damaged or missing.

        `only` are positions among the records, from 0. The others are not parsed.
        """
        path, found = self.folder / self.records_file, 0
        if not path.is_file():
            raise InputError(f"{path} is missing. Copy the whole run folder, not run.json alone.")
        with path.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                if line.isspace():
                    continue
                if only is None or found in only:
                    yield _record_from_json(line, path, number)
                found += 1
        expected = sum(result.documents * result.repeats for result in self.summary.results)
        if only is None and found != expected:
            raise InputError(
                f"{path} has {found:,} records where {SUMMARY_FILE} counts {expected:,}. "
                "Repeat the run."
            )

    def review_rows(self) -> list[dict[str, object]]:
        """Of the review that was applied."""
        path = self.folder / REVIEW_FILE
        is_reviewed = any(each.review for each in self.summary.results) and path.is_file()
        return list(map(json.loads, path.read_bytes().splitlines())) if is_reviewed else []


@contextmanager
def new_run(
    out: str | Path | None, names: Sequence[str] = RUN_FILES
) -> Iterator[tuple[Path, dict[str, Path]]]:
    """Gives the run's folder, and for each of its files a path to write it at.

    They take their real names together, at the end, so a run that stops early leaves an
    earlier run in the same folder as it was. The last name marks the folder as finished.
    """
    folder = _dated_folder() if out is None else Path(out).expanduser()
    if folder.exists() and not folder.is_dir():
        raise InputError(f"--out {folder} is a file. Name a folder.")
    drafts = {name: folder / f".{name}.{os.getpid()}.partial" for name in names}
    is_new = out is None or not folder.exists()
    try:
        with _alone(private_folder(folder) / f".{names[-1]}.lock"), ExitStack() as cleanup:
            for name, draft in drafts.items():
                cleanup.callback(draft.unlink, missing_ok=True)
                for leftover in folder.glob(f".*{name}.*.partial"):
                    leftover.unlink(missing_ok=True)
            yield folder, drafts
            (folder / names[-1]).unlink(missing_ok=True)
            for name, draft in drafts.items():
                draft.replace(folder / name)
    finally:
        if is_new and folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()


@contextmanager
def _alone(path: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(path, timeout=0, mode=0o600)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(
            f"Another run is writing to {path.parent}. Wait for it, or give this one another --out."
        ) from None
    try:
        yield
    finally:
        with suppress(OSError):
            path.unlink()
        lock.release()


def _dated_folder() -> Path:
    stamp = datetime.now().strftime("%Y-%m-%d_%H%M%S")
    private_folder(DEFAULT_PARENT)
    # The runs hold people's text: keep them out of a repository that they are made in.
    with replacing(DEFAULT_PARENT / ".gitignore") as ignore:
        ignore.write("*\n")
    attempt = 1
    while True:
        folder = DEFAULT_PARENT / (stamp if attempt == 1 else f"{stamp}_{attempt}")
        with suppress(FileExistsError):
            folder.mkdir(mode=0o700)
            return folder
        attempt += 1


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
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{file} is damaged, or is not a spia-eval run.") from error
