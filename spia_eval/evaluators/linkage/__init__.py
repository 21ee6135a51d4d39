"""Two of the GDPR's three risks: whether a person is singled out, and whether texts are linked."""

from spia_eval.evaluators.linkage.evaluator import LinkageEvaluator

__all__ = ["LinkageEvaluator"]
