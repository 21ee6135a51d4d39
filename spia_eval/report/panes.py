"""A document's original and outputs, cut into highlighted stretches."""

from collections.abc import Iterator

from markupsafe import Markup

from spia_eval.causes.alignment import joined
from spia_eval.causes.leaks import IDENTIFIERS, Leak
from spia_eval.causes.names import attribute_name, identifier_name
from spia_eval.report.highlights import KINDS, Highlight, highlighted
from spia_eval.report.outcomes import ComparedDocument, Outcome

_MOST_LEAKS = 500


def original_pane(document: ComparedDocument) -> Markup:
    """What any usable method left. With only one, also what it masked."""
    found = [
        Highlight(*span, leak.kind, _note(leak))
        for outcome in document.usable
        for leak in _marked(outcome)
        for span in leak.in_original(outcome.alignment)
    ]
    if len(document.usable) == 1:
        found += (Highlight(*span, "masked", "") for span in document.record.spans or ())
    return highlighted(document.record.text, set(found))


def output_pane(document: ComparedDocument, outcome: Outcome) -> Markup:
    alignment = outcome.alignment
    found = [
        Highlight(*span, leak.kind, _note(leak))
        for leak in _marked(outcome)
        for span in leak.in_output(alignment)
    ]
    found += (Highlight(*span, "masked", "") for span in alignment.changed())
    found += (Highlight(*span, "placeholder", "") for span in alignment.placeholders)
    return highlighted(alignment.output, {*found, *_left_only_here(document, outcome)})


def _left_only_here(document: ComparedDocument, outcome: Outcome) -> Iterator[Highlight]:
    for other in document.usable if outcome in document.usable else ():
        if other is not outcome and other.record.output is not None:
            left = (
                each
                for gone in other.alignment.removed()
                for each in outcome.alignment.in_place(gone)
            )
            for span in joined(outcome.alignment.output, (place for _, place in left)):
                yield Highlight(*span, "differs", f"masked by {other.record.method}")


def _marked(outcome: Outcome) -> list[Leak]:
    return [leak for leak in outcome.every_leak if leak.kind in KINDS][:_MOST_LEAKS]


def _note(leak: Leak) -> str:
    if leak.kind in IDENTIFIERS:
        return f"{'partly ' * (leak.share < 1)}left: {identifier_name(leak.category)}"
    if leak.kind == "linked":
        return "ties outputs together"
    return f"{'cue to' if leak.kind == 'cue' else 'gave away:'} {attribute_name(leak.category)}"
