"""SPIA's own results. They come from another adversary, so they are shown and never tested."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import yaml

from spia_eval.store.schema import RunSummary

CAUTION = (
    "Published figures are from Table 4 of SPIA (Oh et al., 2026), on all of each dataset, under "
    "the paper protocol and with another adversary (Claude Sonnet 4.5). They are not ranked or "
    "tested against this run's."
)


class Published(NamedTuple):
    method: str
    model: str
    figures: dict[str, float]

    @property
    def name(self) -> str:
        return f"{self.method}{f', {self.model}' * bool(self.model)} (published)"


def published_on(dataset: str, summary: RunSummary) -> list[Published]:
    """Empty unless they were asked for."""
    return _by_dataset().get(dataset, []) if summary.published else []


def published_notes(summary: RunSummary) -> list[str]:
    if any(published_on(result.dataset, summary) for result in summary.results):
        return [CAUTION]
    return ["SPIA published results only for the datasets tab and panorama."] * summary.published


@cache
def _by_dataset() -> dict[str, list[Published]]:
    table = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text("utf-8"))
    return {
        dataset: [
            Published(method, model, dict(zip(table["metrics"], figures, strict=True)))
            for method, models in methods.items()
            for model, figures in models.items()
        ]
        for dataset, methods in table["datasets"].items()
    }
