"""QuasiLeak-Bench (Zhu et al., 2026) as pure functions: no files and no models."""

from qlb.account import explain
from qlb.messages import Group, Message, Policy, hide_cue_spans, parse_message
from qlb.metrics import recall_by_slice, summarize, summarize_shift
from qlb.predictions import Prediction, parse_predictions
from qlb.scoring import Parameters, score_message

__all__ = [
    "Group",
    "Message",
    "Parameters",
    "Policy",
    "Prediction",
    "explain",
    "hide_cue_spans",
    "parse_message",
    "parse_predictions",
    "recall_by_slice",
    "score_message",
    "summarize",
    "summarize_shift",
]
