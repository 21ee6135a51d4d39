"""`presidio` and `presidio:CONFIG.yaml`."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from importlib.metadata import version

from adversaries.models.pipelines import pipeline_id
from adversaries.support.cache import source_digest
from adversaries.support.errors import InputError
from spia_eval.anonymizers.base import Anonymizer, LabelledSpan, Traits
from spia_eval.anonymizers.pieces import in_pieces, true_offsets
from spia_eval.anonymizers.presidio_config import PresidioConfig, read_config
from spia_eval.documents import Document, Output
from spia_eval.settings import Settings

_CODE = (
    *(f"{__name__}{part}" for part in ("", "_config", "_engine", "_nlp", "_operators")),
    "adversaries.text.pieces",
)


def configured(config_path: str, settings: Settings) -> Anonymizer:
    config = read_config(config_path)
    if config.analyzer_url is None:
        return PresidioAnonymizer(config)
    from spia_eval.anonymizers.presidio_service import PresidioService

    return PresidioService(config, settings)


class PresidioAnonymizer(Anonymizer):
    """Presidio's analyzer and anonymizer, with its default settings or a user's."""

    def __init__(self, config: PresidioConfig | str | None) -> None:
        self._config = (
            read_config(config) if isinstance(config, str) else config or PresidioConfig()
        )
        if self._config.analyzer_url:
            raise InputError(f"{self._config.source}: analyzer_url works only with --method.")

    @cached_property
    def traits(self) -> Traits:  # type: ignore[override]
        signature = {
            "method": "presidio",
            "method_library": version("presidio-analyzer"),
            "method_spacy": pipeline_id(self._config.pipeline),
            "method_code": source_digest(*_CODE),
        }
        if self._config.digest:
            signature["method_config"] = self._config.digest
        return Traits(signature, "workers", "always")

    def find(self, texts: Sequence[str]) -> list[list[LabelledSpan]]:
        return [
            true_offsets((offset, spans) for offset, (_, spans) in pieces)
            for pieces in in_pieces(texts, self._process)
        ]

    def anonymize(self, documents: Sequence[Document]) -> Iterator[Output]:
        for pieces in in_pieces([document.text for document in documents], self._process):
            spans = true_offsets((offset, spans) for offset, (_, spans) in pieces)
            text = "".join(text for _, (text, _) in pieces)
            yield self._config.output(text, [span[:2] for span in spans])

    def _process(self, texts: list[str]) -> list[tuple[str, list[LabelledSpan]]]:
        from spia_eval.anonymizers.presidio_engine import engine_for

        return engine_for(self._config).process(texts)
