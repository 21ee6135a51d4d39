"""A run's leaks as a table, one a row: a pandas frame or a Parquet file."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from adversaries.support.errors import InputError
from adversaries.support.private_files import replacing
from adversaries.text.letters import replace_surrogates
from spia_eval.causes.alignment import Alignment
from spia_eval.causes.grouping import reasons_of
from spia_eval.causes.leaks import leaks_of, pseudonym, why_unchecked
from spia_eval.files.parquet import import_parquet
from spia_eval.store.schema import Record

if TYPE_CHECKING:
    from pandas import DataFrame

_ROWS_IN_A_GROUP = 50_000
_PUBLIC_KINDS = {"scanned": "direct", "evidence": "inferred"}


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


# Fixed, so that a run without leaks has the same columns, and files can be stacked.
_TYPES = {
    **dict.fromkeys(_Finding._fields, "string"),
    **dict.fromkeys(("start", "end", "output_start", "output_end"), "Int64"),
    "share": "float64",
}


def findings_frame(records: Iterable[Record], *, include_text: bool) -> DataFrame:
    import pandas

    rows = list(_findings(records, include_text))
    return pandas.DataFrame(rows, columns=list(_TYPES), dtype=object).astype(_TYPES)


def write_findings(records: Iterable[Record], path: Path, *, include_text: bool) -> None:
    if path.suffix.lower() not in (".parquet", ".parq", ".pq"):
        raise InputError(f"Findings are written as Parquet, so {path} should end in .parquet.")
    parquet = import_parquet()
    import pyarrow

    # With pandas' metadata, or it would read the offsets back as floats.
    schema = pyarrow.Schema.from_pandas(findings_frame((), include_text=True), preserve_index=False)
    rows = _findings(records, include_text)
    with replacing(path) as file, parquet.ParquetWriter(file.buffer, schema) as writer:
        while group := list(islice(rows, _ROWS_IN_A_GROUP)):
            writer.write_table(pyarrow.table(list(zip(*group, strict=True)), schema=schema))


def _findings(records: Iterable[Record], include_text: bool) -> Iterator[_Finding]:
    for record in records:
        id = record.id if include_text else pseudonym(record)
        for row in (*_gaps(record), *_leaks(record)):
            yield row if include_text else row._replace(id=id, value=None, evidence=None)


def _gaps(record: Record) -> Iterator[_Finding]:
    """Without these, a document that nobody could check would pass for one without leaks."""
    place = record.dataset, record.method, record.id
    for stage, error in record.errors.items():
        yield _Finding(*place, "failed", stage, _text(error))
    if reason := why_unchecked(record):
        yield _Finding(*place, "unchecked", next(iter(record.unchecked), None), _text(reason))


def _leaks(record: Record) -> Iterator[_Finding]:
    leaks, alignment = leaks_of(record), Alignment(record.text, record.output or "")
    for leak, reason in zip(leaks, reasons_of(leaks, record), strict=True):
        start, end = leak.stretch or (None, None)
        left = leak.in_output(alignment)
        yield _Finding(
            record.dataset,
            record.method,
            record.id,
            _PUBLIC_KINDS.get(leak.kind, leak.kind),
            _text(leak.category),
            _text(leak.value),
            _text(leak.quotation),
            leak.share,
            start,
            end,
            left[0][0] if left else None,
            left[-1][1] if left else None,
            reason.key,
        )


def _text(words: str) -> str | None:
    # Arrow refuses half an emoji, which a model's answer can hold.
    return replace_surrogates(words) or None
