"""A run's findings as a table, one a row: a pandas frame, or a Parquet, CSV or JSON Lines file."""

from __future__ import annotations

import csv
import json
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TextIO

from adversaries.support.errors import InputError
from adversaries.support.private_files import replacing
from adversaries.text.alignment import Alignment
from adversaries.text.letters import replace_surrogates
from spia_eval.causes.grouping import cause_keys
from spia_eval.causes.keys import document_key
from spia_eval.causes.leaks import in_output, keyed_leaks, why_unchecked, words_of
from spia_eval.files.parquet import import_parquet
from spia_eval.report.escaping import for_csv
from spia_eval.store.schema import Record

if TYPE_CHECKING:
    from pandas import DataFrame

_ROWS_IN_A_GROUP = 50_000


class _Finding(NamedTuple):
    dataset: str
    method: str
    id: str
    kind: str
    category: str | None = None
    value: str | None = None
    evidence: str | None = None
    share: float = 1.0
    start: int | None = None
    end: int | None = None
    output_start: int | None = None
    output_end: int | None = None
    cause: str | None = None
    key: str | None = None
    certainty: int | None = None
    state: str | None = None
    decision: str | None = None
    repeat: int = 0


# Fixed, so that a run without leaks has the same columns, and files can be stacked.
_TYPES = {
    **dict.fromkeys(_Finding._fields, "string"),
    **dict.fromkeys(("start", "end", "output_start", "output_end", "certainty", "repeat"), "Int64"),
    "share": "float64",
}


def findings_frame(records: Iterable[Record], include_text: bool) -> DataFrame:
    import pandas

    rows = list(_findings(records, include_text))
    return pandas.DataFrame(rows, columns=list(_TYPES), dtype=object).astype(_TYPES)


def write_findings(records: Iterable[Record], path: Path, include_text: bool) -> None:
    if (write := _WRITERS.get(path.suffix.lower())) is None:
        raise InputError(f"The findings' file, {path}, should end in .parquet, .csv or .jsonl.")
    with replacing(path) as file:
        write(_findings(records, include_text), file)


def _parquet(rows: Iterator[_Finding], file: TextIO) -> None:
    parquet = import_parquet()
    import pyarrow

    # With pandas' metadata, or it would read the offsets back as floats.
    schema = pyarrow.Schema.from_pandas(findings_frame((), include_text=True), preserve_index=False)
    with parquet.ParquetWriter(file.buffer, schema) as writer:
        while group := list(islice(rows, _ROWS_IN_A_GROUP)):
            writer.write_table(pyarrow.table(list(zip(*group, strict=True)), schema=schema))


def _csv(rows: Iterator[_Finding], file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(_Finding._fields)
    writer.writerows(map(for_csv, rows))


def _json_lines(rows: Iterator[_Finding], file: TextIO) -> None:
    file.writelines(json.dumps(row._asdict()) + "\n" for row in rows)


_WRITERS = {
    **dict.fromkeys((".parquet", ".parq", ".pq"), _parquet),
    **dict.fromkeys((".jsonl", ".ndjson"), _json_lines),
    ".csv": _csv,
}


def _findings(records: Iterable[Record], include_text: bool) -> Iterator[_Finding]:
    for row in (row for record in records for row in _rows_of(record)):
        yield row if include_text else row._replace(value=None, evidence=None)


def _rows_of(record: Record) -> Iterator[_Finding]:
    finding = partial(_Finding, record.dataset, record.method, record.id, repeat=record.repeat)
    # Without these, a document that nobody could check would pass for one without leaks.
    gaps = [("failed", stage, error) for stage, error in record.errors.items()]
    if reason := why_unchecked(record):
        gaps.append(("unchecked", next(iter(record.unchecked), ""), reason))
    for kind, stage, why in gaps:
        key = f"{document_key(record)}.{kind}.{stage}".rstrip(".")
        yield finding(kind, stage or None, _text(why), key=key)
    keyed, alignment = keyed_leaks(record), Alignment(record.text, record.output or "")
    for (key, leak), cause in zip(keyed, cause_keys([leak for _, leak in keyed]), strict=True):
        if (decision := record.decisions.get(key)) == "dismissed":
            continue
        start, end = next(iter(leak.stretches), (None, None))
        output_start, output_end = next(iter(in_output(leak, alignment)), (None, None))
        yield finding(
            kind=leak.kind.public_name,
            category=_text(leak.category),
            value=_text(leak.value),
            evidence=_text(words_of(leak, alignment)),
            share=leak.share,
            start=start,
            end=end,
            output_start=output_start,
            output_end=output_end,
            cause=cause,
            key=key,
            certainty=leak.certainty,
            state=leak.state or None,
            decision=decision,
        )


def _text(words: str) -> str | None:
    # Arrow refuses half an emoji, which a model's answer can hold.
    return replace_surrogates(words) or None
