"""The identifier scan: counts the verdicts on what the finder finds in an original."""

from spia_eval.evaluators.scan.evaluator import METRICS, ScanEvaluator, followed

__all__ = ["METRICS", "ScanEvaluator", "followed"]
