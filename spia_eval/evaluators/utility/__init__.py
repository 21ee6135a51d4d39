"""How much of the text is left to use."""

from spia_eval.evaluators.utility.evaluator import UtilityEvaluator

__all__ = ["UtilityEvaluator"]
