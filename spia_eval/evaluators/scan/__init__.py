"""The identifier scan: formats, labels and word lists that share no blind spot with a tagger.

`finder` runs the rules over one text, `survival` follows what they found into the output, and
`evaluator` counts it.
"""

from adversaries.identifiers.finder import Identifier, find_identifiers
from adversaries.identifiers.kinds import INDIRECT, KINDS
from spia_eval.evaluators.scan.evaluator import METRICS, ScanEvaluator
from spia_eval.evaluators.scan.survival import Survival, follow_identifiers

__all__ = [
    "INDIRECT",
    "KINDS",
    "METRICS",
    "Identifier",
    "ScanEvaluator",
    "Survival",
    "find_identifiers",
    "follow_identifiers",
]
