"""A summary with nothing in it that came from a document."""

from collections import Counter

from spia_eval.report.groups import is_audit
from spia_eval.store.schema import Result, RunSummary

_NOTES_LEFT_OUT = (
    "The full report has notes on which documents and columns were checked. "
    "They are left out here, since they can name them."
)


def without_text(summary: RunSummary) -> RunSummary:
    """No error's message, which can quote a text, and no document's id."""
    shared = summary.model_copy(deep=True)
    for result in shared.results:
        _strip(result)
    for gate in shared.gates:
        gate.reason = gate.reason.partition("Documents: ")[0].rstrip()
        gate.documents = []
    if shared.notes and any(map(is_audit, shared.results)):
        shared.notes = [_NOTES_LEFT_OUT]
    return shared


def _strip(result: Result) -> None:
    stages: Counter[str] = Counter()
    for reason, documents in result.failures.items():
        stages[f"in the {reason.partition(':')[0]} stage"] += documents
    result.failures = dict(stages)
    result.unchecked_documents = {reason: [] for reason in result.unchecked_documents}
    for cause in result.causes:
        for example in cause.examples:
            example.id = example.pseudonym
