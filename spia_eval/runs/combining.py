"""The second step of evaluators that need the whole corpus. Records wait on disk meanwhile."""

import marshal
import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import starmap
from typing import IO, Any

from adversaries.support.cache import cache_folder
from adversaries.support.errors import InputError
from spia_eval.evaluators.base import Evaluation, Evaluator
from spia_eval.runs.scoring import store_evaluation
from spia_eval.store.folder import record_from_json, record_to_json
from spia_eval.store.schema import Record

_SIZE_BYTES = 8


def combined(records: Iterable[Record], evaluators: Sequence[Evaluator]) -> Iterator[Record]:
    by_name = {each.name: each for each in evaluators if each.combines}
    if not by_name:
        yield from records
        return
    with ExitStack() as files:

        def spool() -> IO[bytes]:
            # It has no name, so it goes with the process however that ends.
            return files.enter_context(tempfile.TemporaryFile(dir=cache_folder("spool")))

        waiting, first_steps = spool(), dict[tuple[str, str, str], IO[bytes]]()
        for record in records:
            # None holds the place of an evaluation that waits for its second step.
            scored: dict[str, Any] = dict.fromkeys(record.evaluations)
            for name, each in record.evaluations.items():
                if name not in by_name:
                    scored[name] = each.counts, each.findings
                    continue
                if (row := (name, record.dataset, record.method)) not in first_steps:
                    first_steps[row] = spool()
                _write(first_steps[row], [each.counts, each.findings, record.errors.get(name)])
            # They are most of a record, and marshal is several times as fast as JSON.
            record.evaluations = {}
            _write(waiting, [record_to_json(record), scored])
        finals = {
            row: iter(by_name[row[0]].combine(partial(_evaluations, file)))
            for row, file in first_steps.items()
        }
        for line, scored in _read(waiting):
            record = record_from_json(line.encode())
            for name, kept in scored.items():
                row = name, record.dataset, record.method
                final = next(finals[row], None) if kept is None else Evaluation(*kept)
                if final is None:
                    raise InputError(f"`combine` of {name} gave too few evaluations.")
                store_evaluation(record, name, final)
            yield record


def _evaluations(file: IO[bytes]) -> Iterator[Evaluation]:
    return starmap(Evaluation, _read(file))


def _write(file: IO[bytes], value: list[Any]) -> None:
    packed = marshal.dumps(value)
    file.write(len(packed).to_bytes(_SIZE_BYTES) + packed)


def _read(file: IO[bytes]) -> Iterator[Any]:
    """Several readers may be part way through one file at once."""
    position, end = 0, file.seek(0, os.SEEK_END)
    while position < end:
        file.seek(position)
        size = int.from_bytes(file.read(_SIZE_BYTES))
        position += _SIZE_BYTES + size
        yield marshal.loads(file.read(size))
