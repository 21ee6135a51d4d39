"""`qlb detect`."""

from pathlib import Path
from typing import Any

from qlb import Parameters
from spia_eval.api.evaluate import documenting
from spia_eval.datasets.qlb_corpus import BOTH_ARMS, read_corpus
from spia_eval.runs.detection.detect import detector_named, run_detector
from spia_eval.settings import DETECTION_OPTIONS, Settings


@documenting(DETECTION_OPTIONS)
def detect(
    detector: str,
    dataset: str | Path,
    *,
    shots: int = 0,
    shift: bool = False,
    parameters: Parameters | None = None,
    out: str | Path | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Runs and scores a detector, as `spia-eval qlb detect` does, and gives what `--json` prints.

    `parameters` are the scorer's; `failed` counts the messages that got no answer.
    """
    settings = Settings.of(options, DETECTION_OPTIONS)
    chosen = detector_named(detector, shots, settings)
    corpus = read_corpus(dataset, BOTH_ARMS if shift else None, settings.limit)
    folder = None if out is None else Path(out)
    return run_detector(chosen, corpus, parameters or Parameters(), settings, folder).as_json()
