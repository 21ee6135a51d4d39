"""QuasiLeak-Bench rows as messages and documents."""

import logging
from functools import cache
from typing import Any

from qlb import Message, parse_message
from qlb.messages import MisplacedSpan
from spia_eval.datasets.assembly import checked_text
from spia_eval.datasets.offsets import recounter
from spia_eval.documents import Document

log = logging.getLogger(__name__)

POLICY = "policy"
# A policy-shift row has these in place of `policy`, or beside it.
ARMS = {"original": "policy_original", "reassigned": "policy_reassigned"}


def is_qlb_row(row: object) -> bool:
    """Also true of a row that is meant as one but lacks a part, so that its error is apt."""
    if not isinstance(row, dict):
        return False
    marks = sum(key in row for key in ("sample_id", "document", "gold"))
    has_policy = any(key in row for key in (POLICY, *ARMS.values()))
    return marks + has_policy >= 3


def is_shift_only(row: dict[str, Any]) -> bool:
    return row.get(POLICY) is None and ARMS["reassigned"] in row


def qlb_document(row: dict[str, Any]) -> Document:
    """Raises ValueError with the cause."""
    if is_shift_only(row):
        _tell_once("These rows have two policies. Cues are checked under `policy_reassigned`.")
    message = qlb_message(row, ARMS["reassigned"] if is_shift_only(row) else POLICY)
    return Document(message.id, message.text, message=message, policy=message.policy.as_lists())


def qlb_message(row: dict[str, Any], policy_key: str) -> Message:
    """Raises ValueError with the cause."""
    try:
        message = parse_message(row, policy_key)
    except MisplacedSpan as error:
        try:
            message = parse_message(_in_code_points(row), policy_key)
        except (ValueError, KeyError, TypeError):
            raise error from None
        _tell_once("Some gold offsets count UTF-16 units. They are read as code points.")
    checked_text(message.text, "document")
    return message


def _in_code_points(row: dict[str, Any]) -> dict[str, Any]:
    at = recounter(row["document"])
    # Only a span's own text can show that the repair is right, so each must have it.
    repaired = {
        key: [{**s, "start": at(s["start"]), "end": at(s["end"]), "text": s["text"]} for s in spans]
        for key in ("spans", "distractors", "decoys")
        if (spans := row["gold"].get(key))
    }
    return {**row, "gold": {**row["gold"], **repaired}}


@cache
def _tell_once(notice: str) -> None:
    log.warning(notice)
