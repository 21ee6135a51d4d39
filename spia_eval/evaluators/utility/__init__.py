"""How much of the text is left to use."""

from spia_eval.evaluators.utility.evaluator import METRICS

__all__ = ["METRICS"]
