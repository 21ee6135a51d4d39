"""The scan's metrics."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from spia_eval.evaluators.base import Metric, Ratio, Totals, Values, ratio
from spia_eval.evaluators.counts import ratio_metric


def _removed(name: str, meaning: str, left: Ratio, why_null: str, **traits: Any) -> Metric:
    metric = ratio_metric(name, meaning, left, why_null, watched=True, **traits)
    return replace(metric, compute=partial(_share_gone, left))


def _share_gone(left: Ratio, total: Totals) -> Values:
    """It is 1 where texts were read and held nothing to remove."""
    return np.where((total(left.whole) == 0) & (total("scanned") > 0), 1.0, 1 - left(total))


_NO_NUMBER = "the scan found no number, key or e-mail address in the originals"
METRICS = (
    _removed(
        "identifiers_removed",
        "Of the originals' numbers, keys and e-mail addresses, the share now gone.",
        ratio("surviving_identifiers", "identifiers"),
        _NO_NUMBER,
        slices=("kind",),
        gloss="numbers, keys and e-mail",
        axis_title="Numbers, keys and e-mail addresses removed",
        shortfall="Card numbers, phone numbers and the like left in the output",
    ),
    _removed(
        "outputs_without_identifiers",
        "Of the documents with a number, key or e-mail address, the share with none left.",
        ratio("outputs_with_survivors", "originals_with_identifiers"),
        _NO_NUMBER,
        gloss="of those that had some",
    ),
    _removed(
        "safe_harbor_removed",
        "Of the names, addresses, dates, numbers and other identifiers on HIPAA's Safe "
        "Harbor list that the scan found in the originals, the share now gone.",
        ratio("surviving_safe_harbor", "safe_harbor"),
        "the scan found no identifier in the originals",
        label="Safe Harbor removed",
        slices=("kind",),
        main=True,
        gloss="names, addresses and dates too",
        privacy_axis=5,
        axis_title="Names, addresses, dates and numbers removed",
        shortfall="Names, addresses, dates and numbers left in the output",
    ),
)
