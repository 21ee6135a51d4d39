"""The cue check: what an anonymizer leaves of QuasiLeak-Bench's groups."""

from spia_eval.evaluators.cues.evaluator import CueEvaluator
from spia_eval.evaluators.cues.metrics import METRICS

__all__ = ["METRICS", "CueEvaluator"]
