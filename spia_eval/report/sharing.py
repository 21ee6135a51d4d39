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
        if gate.documents:
            gate.reason, gate.documents = "the full report names the documents", []
    is_own_data = any(map(is_audit, shared.results))
    notes = [note for note in shared.notes if not (is_own_data or note.startswith("Left out"))]
    shared.notes = notes + [_NOTES_LEFT_OUT] * (notes != shared.notes)
    return shared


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
            warning.message = (
                f"{result.unchecked:,} of {result.documents:,} documents are unchecked."
            )
    for cause in result.causes:
        for example in cause.examples:
            example.id = example.pseudonym
