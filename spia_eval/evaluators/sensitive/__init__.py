"""Whether a diagnosis, a faith or the like can still be inferred."""

from spia_eval.evaluators.sensitive.evaluator import SensitiveEvaluator, StandInSensitiveEvaluator

__all__ = ["SensitiveEvaluator", "StandInSensitiveEvaluator"]
