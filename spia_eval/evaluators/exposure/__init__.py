"""Moved to `adversaries.text.exposure`. This goes once nothing imports it."""

from typing import Any

from adversaries.text import exposure
from adversaries.text.exposure import TITLES as TITLES
from spia_eval.documents import Output


class Exposure(exposure.Exposure):
    @classmethod
    def of(cls, original: str, output: Output, **spans: Any) -> Any:  # type: ignore[override]
        return exposure.Exposure.of(original, output.text, claimed=output.spans, **spans)
