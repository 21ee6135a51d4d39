"""The second step of evaluators that need the whole corpus. Records wait on disk meanwhile."""

import marshal
import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from typing import IO

from adversaries.support.cache import cache_folder
from adversaries.support.errors import InputError
from spia_eval.evaluators.base import Evaluation, Evaluator
from spia_eval.runs.scoring import store_evaluation
from spia_eval.store.folder import record_from_json, record_to_json
from spia_eval.store.schema import Record, StoredEvaluation

_WAITING = StoredEvaluation(counts={})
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
            for name in by_name.keys() & record.evaluations.keys():
                if (row := (name, record.dataset, record.method)) not in first_steps:
                    first_steps[row] = spool()
                first, record.evaluations[name] = record.evaluations[name], _WAITING
                packed = marshal.dumps([first.counts, first.findings, record.errors.get(name)])
                first_steps[row].write(len(packed).to_bytes(_SIZE_BYTES) + packed)
            waiting.write(f"{record_to_json(record)}\n".encode())
        finals = {
            row: iter(by_name[row[0]].combine(partial(_evaluations, file)))
            for row, file in first_steps.items()
        }
        waiting.seek(0)
        for record in map(record_from_json, waiting):
            for name in by_name.keys() & record.evaluations.keys():
                if (final := next(finals[name, record.dataset, record.method], None)) is None:
                    raise InputError(f"`combine` of {name} gave too few evaluations.")
                store_evaluation(record, name, final)
            yield record


def _evaluations(file: IO[bytes]) -> Iterator[Evaluation]:
    """Several readers may be part way through one file at once."""
    position, end = 0, file.seek(0, os.SEEK_END)
    while position < end:
        file.seek(position)
        size = int.from_bytes(file.read(_SIZE_BYTES))
        position += _SIZE_BYTES + size
        yield Evaluation(*marshal.loads(file.read(size)))
