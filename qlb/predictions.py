"""A detector's answer for one message: reading it, checking it and writing it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from qlb.messages import ATTRIBUTE_NAMED, ATTRIBUTES, Span, whole_number

GROUP_SIZES = range(2, 5)


class Prediction(NamedTuple):
    """One predicted group. A span that could not be placed in the text is None."""

    attribute: str | None
    spans: tuple[Span | None, ...]

    def is_valid(self) -> bool:
        spans = self.spans
        return self.attribute in ATTRIBUTES and len(spans) in GROUP_SIZES and None not in spans


def predicted_items(row: Mapping[str, Any]) -> list[Any]:
    """The list of a prediction row. Raises ValueError if the row is malformed."""
    predictions, evidence = row.get("predictions"), row.get("evidence")
    if predictions is not None and evidence is not None and predictions != evidence:
        raise ValueError("the row has both `predictions` and `evidence`, and they differ")
    items = evidence if predictions is None else predictions
    if not isinstance(items, list):
        raise ValueError("the row needs a list under `predictions` or `evidence`")
    return items


def parse_predictions(items: Sequence[object], text: str) -> list[Prediction]:
    """Places each item's spans in the text. A bad item stays, as a prediction like any other."""
    predictions = []
    for item in items:
        fields = item if isinstance(item, dict) else {}
        name, spans = fields.get("attribute"), fields.get("spans")
        predictions.append(
            Prediction(
                ATTRIBUTE_NAMED.get(name, name) if isinstance(name, str) else None,
                tuple([_place(span, text) for span in spans]) if isinstance(spans, list) else (),
            )
        )
    return predictions


def _place(span: object, text: str) -> Span | None:
    if isinstance(span, str):
        quotation = span.strip()
        at = text.find(quotation) if quotation else -1
        return None if at < 0 else (at, at + len(quotation))
    if isinstance(span, dict):
        start, end = whole_number(span.get("start")), whole_number(span.get("end"))
        if start is not None and end is not None and 0 <= start < end <= len(text):
            return start, end
    return None


def item_faults(item: object, text: str) -> list[str]:
    """Why one item of a prediction row is not a valid group."""
    if not isinstance(item, dict):
        return ["it is not an object with `attribute` and `spans`"]
    [prediction] = parse_predictions([item], text)
    faults = []
    if prediction.attribute not in ATTRIBUTES:
        faults.append(f"unknown attribute {item.get('attribute')!r}")
    if not isinstance(item.get("spans"), list):
        return [*faults, "`spans` is not a list"]
    if len(prediction.spans) not in GROUP_SIZES:
        faults.append(f"a group has 2 to 4 spans, and this has {len(prediction.spans)}")
    for given, placed in zip(item["spans"], prediction.spans, strict=True):
        if placed is None and isinstance(given, str):
            faults.append(f"the quotation {given!r} is not in the message")
        elif placed is None:
            faults.append(f"{given!r} is not a stretch of the message's {len(text)} characters")
    return faults


def solution_row(message_id: str, predictions: Sequence[Prediction]) -> dict[str, Any]:
    """A row of the submission format, `qlb.solution.v1`.

    A span that could not be placed is written as 0-0. Leaving it out would raise the score.
    """
    return {
        "sample_id": message_id,
        "predictions": [
            {
                "attribute": attribute,
                "spans": [{"start": s, "end": e} for s, e in (span or (0, 0) for span in spans)],
            }
            for attribute, spans in predictions
        ],
    }
