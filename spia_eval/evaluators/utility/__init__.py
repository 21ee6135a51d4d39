"""How much of the text is left to use."""

from spia_eval.evaluators.utility.evaluator import UtilityEvaluator
from spia_eval.evaluators.utility.raters import is_users_judge

__all__ = ["UtilityEvaluator", "is_users_judge"]
