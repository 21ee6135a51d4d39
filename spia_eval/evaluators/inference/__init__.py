"""What an adversary can still infer about each person."""

from spia_eval.evaluators.inference.evaluator import InferenceEvaluator
from spia_eval.evaluators.inference.stand_in import StandInInferenceEvaluator

__all__ = ["InferenceEvaluator", "StandInInferenceEvaluator"]
