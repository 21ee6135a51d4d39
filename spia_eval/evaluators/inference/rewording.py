"""Goes once `sensitive` has moved to `unreadable`."""

from spia_eval.evaluators.inference.unreadable import count_unreadable as count_rewording
from spia_eval.evaluators.inference.unreadable import unreadable_caveats as rewording_caveats

__all__ = ["count_rewording", "rewording_caveats"]
