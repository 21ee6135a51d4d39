"""A run's findings as a table, one a row: a pandas frame, or a Parquet, CSV or JSON Lines file."""

from __future__ import annotations

import csv
import json
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from adversaries.support.errors import InputError
from adversaries.support.private_files import replacing
from adversaries.text.alignment import Alignment
from adversaries.text.letters import replace_surrogates
from spia_eval.causes.grouping import cause_keys
from spia_eval.causes.keys import document_key
from spia_eval.causes.leaks import keyed_leaks, why_unchecked
from spia_eval.causes.samples import in_output, words_of
from spia_eval.files.parquet import import_parquet
from spia_eval.report.escaping import for_csv
from spia_eval.store.schema import Record

if TYPE_CHECKING:
    from pandas import DataFrame

_ROWS_IN_A_GROUP = 50_000


_PLACES = ("start", "end", "output_start", "output_end")
_NOWHERE = [(None, None)]
# Fixed, so that a run without leaks has the same columns, and files can be stacked.
_TYPES = {
    **dict.fromkeys(("dataset", "method", "id", "kind", "category", "value", "evidence"), "string"),
    "share": "float64",
    **dict.fromkeys(_PLACES, "Int64"),
    **dict.fromkeys(("cause", "key"), "string"),
    "certainty": "Int64",
    **dict.fromkeys(("state", "decision"), "string"),
    "repeat": "Int64",
}
_BLANK: dict[str, object] = {**dict.fromkeys(_TYPES), "share": 1.0}


def findings_frame(records: Iterable[Record], include_text: bool) -> DataFrame:
    import pandas

    rows = list(_findings(records, include_text))
    return pandas.DataFrame(rows, columns=list(_TYPES), dtype=object).astype(_TYPES)


def write_findings(records: Iterable[Record], path: Path, include_text: bool) -> None:
    suffix, rows = path.suffix.lower(), _findings(records, include_text)
    if suffix not in (".parquet", ".parq", ".pq", ".jsonl", ".ndjson", ".csv"):
        raise InputError(f"The findings' file, {path}, should end in .parquet, .csv or .jsonl.")
    with replacing(path) as file:
        if suffix == ".csv":
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(_TYPES)
            writer.writerows(for_csv(row.values()) for row in rows)
        elif "json" in suffix:
            file.writelines(json.dumps(row) + "\n" for row in rows)
        else:
            _write_parquet(rows, file)


def _write_parquet(rows: Iterator[dict[str, object]], file: TextIO) -> None:
    parquet = import_parquet()
    import pyarrow

    # With pandas' metadata, or it would read the offsets back as floats.
    schema = pyarrow.Schema.from_pandas(findings_frame((), include_text=True), preserve_index=False)
    with parquet.ParquetWriter(file.buffer, schema) as writer:
        while group := list(islice(rows, _ROWS_IN_A_GROUP)):
            writer.write_table(pyarrow.Table.from_pylist(group, schema))


def _findings(records: Iterable[Record], include_text: bool) -> Iterator[dict[str, object]]:
    left_out = {} if include_text else dict.fromkeys(("value", "evidence"))
    for record in records:
        blank = _BLANK | record.model_dump(include={"dataset", "method", "id", "repeat"})
        yield from (blank | row | left_out for row in (*_gaps(record), *_leaks(record)))


def _gaps(record: Record) -> Iterator[dict[str, object]]:
    """Without these, a document that nobody could check would pass for one without leaks."""
    gaps = [("failed", stage, error) for stage, error in record.errors.items()]
    if reason := why_unchecked(record):
        gaps.append(("unchecked", next(iter(record.unchecked), ""), reason))
    for kind, stage, why in gaps:
        key = f"{document_key(record)}.{kind}.{stage}".rstrip(".")
        yield {"kind": kind, "category": stage or None, "value": _text(why), "key": key}


def _leaks(record: Record) -> Iterator[dict[str, object]]:
    keyed, alignment = keyed_leaks(record), Alignment(record.text, record.output or "")
    for (key, leak), cause in zip(keyed, cause_keys([leak for _, leak in keyed]), strict=True):
        if record.decisions.get(key) == "dismissed":
            continue
        source, left = leak.stretches or _NOWHERE, in_output(leak, alignment) or _NOWHERE
        yield {
            "kind": leak.kind.public_name,
            "category": _text(leak.category),
            "value": _text(leak.value),
            "evidence": _text(words_of(leak, alignment)),
            "share": leak.share,
            **dict(zip(_PLACES, (*source[0], *left[0]), strict=True)),
            "cause": cause,
            "key": key,
            "certainty": leak.certainty,
            "state": leak.state or None,
            "decision": record.decisions.get(key),
        }


def _text(words: str) -> str | None:
    # Arrow refuses half an emoji, which a model's answer can hold.
    return replace_surrogates(words) or None
