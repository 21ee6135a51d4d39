"""`presidio` and `presidio:CONFIG.yaml`."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from importlib.metadata import version

from adversaries.models.pipelines import pipeline_id
from adversaries.support.cache import source_digest
from spia_eval.anonymizers.base import Anonymizer, Processed, Traits, in_pieces
from spia_eval.anonymizers.presidio_config import PresidioConfig, read_config
from spia_eval.documents import Document, Output
from spia_eval.settings import Settings

_CODE = (
    *(f"{__name__}{part}" for part in ("", "_config", "_engine", "_operators")),
    *(in_pieces.__module__, "adversaries.text.pieces", "adversaries.models.annotating"),
)


def configured(config_path: str, settings: Settings) -> Anonymizer:
    config = read_config(config_path)
    if config.analyzer_url is None:
        return PresidioAnonymizer(config)
    from spia_eval.anonymizers.service import PresidioService

    return PresidioService(config, settings)


class PresidioAnonymizer(Anonymizer):
    """Presidio's analyzer and anonymizer, with its default settings or a user's."""

    def __init__(self, config: PresidioConfig | None = None) -> None:
        self._config = config or PresidioConfig()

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

    def anonymize(self, documents: Sequence[Document]) -> Iterator[Output]:
        for text, spans in self.process(documents):
            yield self._config.output(text, [span[:2] for span in spans])

    def process(self, documents: Sequence[Document]) -> Iterator[Processed]:
        from spia_eval.anonymizers.presidio_engine import engine_for

        return in_pieces([each.text for each in documents], engine_for(self._config).process)
