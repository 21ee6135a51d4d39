"""What an adversary can still infer about each person."""

from spia_eval.evaluators.inference.evaluator import METRICS

__all__ = ["METRICS"]
