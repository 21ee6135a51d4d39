"""An anonymizer behind a URL: one POST a document."""

import logging
import threading

from adversaries.support.cache import digest
from adversaries.support.errors import DocumentError, InputError
from spia_eval.anonymizers.base import Answer, OneByOne, Traits
from spia_eval.anonymizers.presidio_config import PresidioConfig
from spia_eval.anonymizers.presidio_service import PresidioService
from spia_eval.anonymizers.replies import output_from_reply, request_for
from spia_eval.anonymizers.service_client import ServiceClient
from spia_eval.documents import Document
from spia_eval.settings import Settings

log = logging.getLogger(__name__)


class Service(OneByOne):
    def __init__(self, url: str, settings: Settings) -> None:
        self._url, self._settings = url, settings
        self._address = ServiceClient(url, settings)
        self._lock = threading.Lock()
        self._presidio: PresidioService | None = None
        signature = {"method": self._address.shown, "method_url": digest(url)[:8]}
        self.traits = Traits(signature, "threads", "resume", samples=True)

    def close(self) -> None:
        self._address.close()
        if self._presidio:
            self._presidio.close()

    def output_for(self, document: Document) -> Answer:
        if self._presidio:
            return self._presidio.output_for(document)
        try:
            reply = self._address.post(request_for(document))
        except DocumentError as error:
            # These are how Presidio's two services refuse our usual request.
            if "No language provided" in str(error) or "No text provided" in str(error):
                return self._as_presidio().output_for(document)
            if "must contain analyzer results" in str(error):
                raise InputError(
                    f"{self._address.shown} is Presidio's anonymizer, which finds nothing itself. "
                    "Name the analyzer's /analyze URL, or give both to presidio:CONFIG.yaml as "
                    "`analyzer_url` and `anonymizer_url`."
                ) from None
            raise
        # A result of Presidio's anonymizer. Its items point into the output, so they are no spans.
        if isinstance(reply, dict) and {"text", "items"} <= reply.keys():
            reply = {"anonymized_text": reply["text"], **reply}
        return output_from_reply(reply, document, self._settings.protocol, self._address.secrets)

    def _as_presidio(self) -> PresidioService:
        with self._lock:
            if self._presidio is None:
                log.warning(
                    "%s is Presidio's analyzer. Texts are sent as English, and each entity is "
                    "replaced by its type. For other settings, use presidio:CONFIG.yaml.",
                    self._address.shown,
                )
                config = PresidioConfig(analyzer_url=self._url)
                self._presidio = PresidioService(config, self._settings)
            return self._presidio
