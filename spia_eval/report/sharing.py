"""A run with nothing in it that came from a document, or from the name of a user's file."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from spia_eval.causes.keys import pseudonym
from spia_eval.datasets import NAMED
from spia_eval.store.folder import ReadRecords
from spia_eval.store.schema import Record, Result, RunSummary

_NOTES_LEFT_OUT = "The full report has further notes, which can name files and columns."
# The keys of a summary that hold sentences, in which a dataset or a method can be named.
_WORDED = ("not_compared", "reason", "notes")
# Those that hold methods' names, and those whose own keys do.
_NAMING = ("method", "baseline", "best", "methods", "tied_with", "frontier", "references")
_BY_METHOD = ("ranking", "unranked")


def without_text(summary: RunSummary) -> RunSummary:
    """No error's message, which can quote a text, no document's id and no file's name."""
    shared = summary.model_copy(deep=True)
    for result in shared.results:
        _strip(result)
    for gate in shared.gates:
        if gate.documents:
            gate.reason, gate.documents = "the full report names the documents", []
    notes = list(dict.fromkeys(shared.shareable_notes))
    shared.notes = notes + [_NOTES_LEFT_OUT] * (len(notes) < len(shared.notes))
    shared.origins, shared.input_files, shared.shareable_notes = {}, [], shared.notes
    return RunSummary.model_validate(_renamed(shared.model_dump(), _aliases(summary)))


def renaming(summary: RunSummary, read: ReadRecords) -> ReadRecords:
    """Reads the records under the names that `without_text` gives their datasets and methods."""
    aliases = _aliases(summary)
    return lambda only: (
        r.model_copy(update=_renamed({"dataset": r.dataset, "method": r.method}, aliases))
        for r in read(only)
    )


def pseudonymous(summary: RunSummary, records: Iterable[Record]) -> Iterator[Record]:
    """Renamed, and with a pseudonym for each id. Their texts are still there."""
    for record in renaming(summary, lambda _: records)(None):
        yield record.model_copy(update={"id": pseudonym(record)})


def _aliases(summary: RunSummary) -> dict[str, dict[str, str]]:
    """For datasets and for methods: what stands in for each that is named after a file."""
    results = [r for r in summary.results if r.is_audit or summary.kind != "comparison"]
    datasets = (r.dataset for r in results if r.is_audit or r.dataset not in NAMED)
    methods = (r.method for r in results if r.method.startswith("file:"))
    return {
        what: {name: f"{word} {n}" for n, name in enumerate(dict.fromkeys(names), 1)}
        for what, word, names in (("dataset", "dataset", datasets), ("method", "outputs", methods))
    }


def _renamed(value: Any, aliases: dict[str, dict[str, str]], key: str = "") -> Any:
    if isinstance(value, dict):
        names = aliases["method"] if key in _BY_METHOD else {}
        return {names.get(k, k): _renamed(each, aliases, k) for k, each in value.items()}
    if isinstance(value, list):
        return [_renamed(each, aliases, key) for each in value]
    if isinstance(value, str) and key in _WORDED:
        for name, alias in (*aliases["method"].items(), *aliases["dataset"].items()):
            value = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", alias, value)
    return aliases.get("method" if key in _NAMING else key, {}).get(value, value)


def _strip(result: Result) -> None:
    stages: Counter[str] = Counter()
    for reason, documents in result.failures.items():
        stages[f"in the {reason.partition(':')[0]} stage"] += documents
    result.failures = dict(stages)
    # A user's evaluator words its own reasons, and might quote the text in them.
    reasons = [] if result.plugin_metrics else result.unchecked_documents
    result.unchecked_documents = {reason: [] for reason in reasons}
    for warning in result.warnings if result.plugin_metrics else ():
        if warning.code == "unchecked_documents":
            share = f"{result.unchecked:,} of {result.documents:,}"
            warning.message = f"{share} documents are unchecked."
    for name in result.plugin_metrics.keys() & result.coverage.keys():
        coverage = result.coverage[name]
        coverage.not_judged = {"left unchecked": sum(coverage.not_judged.values())}
    for cause in result.causes:
        for example in cause.examples:
            example.id = example.pseudonym
