"""`presidio` and `presidio:CONFIG.yaml`."""

import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from adversaries.models.pipelines import LARGE, pipeline_id
from adversaries.support.cache import digest, source_digest
from adversaries.support.errors import InputError
from spia_eval.anonymizers.base import Anonymizer, LabelledSpan, Traits
from spia_eval.anonymizers.pieces import in_pieces, true_offsets
from spia_eval.documents import Document, Output
from spia_eval.files.text import read_text

_ENGINE = "spia_eval.anonymizers.presidio_engine"


class PresidioAnonymizer(Anonymizer):
    """Presidio's analyzer and anonymizer, with its default settings or a user's."""

    def __init__(self, config_path: str | None) -> None:
        self._source = config_path or "Presidio's default configuration"
        config = _read_config(Path(config_path).expanduser()) if config_path else {}
        self._config = json.dumps(config, default=str)
        self._pipelines = _pipelines(config, self._source)

    @cached_property
    def traits(self) -> Traits:  # type: ignore[override]
        signature = {
            "method": "presidio",
            "method_library": version("presidio-analyzer"),
            "method_spacy": ",".join(map(pipeline_id, self._pipelines)),
            "method_code": source_digest(__name__, _ENGINE, "adversaries.text.pieces"),
        }
        if self._config != "{}":
            signature["method_config"] = digest(self._config)[:8]
        return Traits(signature, "workers", "always")

    def find(self, texts: Sequence[str]) -> list[list[LabelledSpan]]:
        return [
            true_offsets((offset, spans) for offset, (_, spans) in pieces)
            for pieces in in_pieces(texts, self._process)
        ]

    def anonymize(self, documents: Sequence[Document]) -> Iterator[Output]:
        for pieces in in_pieces([document.text for document in documents], self._process):
            spans = true_offsets((offset, spans) for offset, (_, spans) in pieces)
            yield Output("".join(text for _, (text, _) in pieces), tuple(s[:2] for s in spans))

    def _process(self, texts: list[str]) -> list[tuple[str, list[LabelledSpan]]]:
        from spia_eval.anonymizers.presidio_engine import engine_for

        return engine_for(self._config, self._source).process(texts)


def _read_config(path: Path) -> dict[str, Any]:
    # Presidio itself falls back to its defaults on a file that it cannot read.
    import yaml

    try:
        config = yaml.safe_load(read_text(path))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else path
        problem = getattr(error, "problem", None) or error
        raise InputError(f"{place}: this is not valid YAML ({problem}). Mend it.") from error
    if not isinstance(config, dict) or not config:
        raise InputError(
            f"{path} holds no Presidio settings. "
            "Give an analyzer configuration, such as `default_score_threshold: 0.4`."
        )
    # Presidio's NLP and recognizer files are sections of its analyzer file.
    if "nlp_engine_name" in config:
        return {"nlp_configuration": config}
    if "recognizers" in config and "default_score_threshold" not in config:
        languages = config.get("supported_languages", ["en"])
        return {"supported_languages": languages, "recognizer_registry": config}
    return config


def _pipelines(config: dict[str, Any], source: str) -> list[str]:
    nlp = config.get("nlp_configuration")
    if nlp is None:
        return [LARGE]
    try:
        if nlp["nlp_engine_name"] == "spacy":
            return [str(model["model_name"]) for model in nlp["models"]]
    except (KeyError, TypeError) as error:
        raise InputError(
            f"{source}: nlp_configuration needs `nlp_engine_name`, and `models` with a "
            "`lang_code` and a `model_name` each."
        ) from error
    raise InputError(
        f"{source}: presidio: runs the spacy engine only. For {nlp['nlp_engine_name']}, "
        "build the analyzer in a function and name it with --method py:module:function."
    )
