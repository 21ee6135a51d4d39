"""What the anonymizers that call a language model have in common."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence

from adversaries.llm.prompts import Prompt
from adversaries.models.client import Model, PlannedCall
from adversaries.support.cache import digest, source_digest
from adversaries.support.errors import DocumentError
from spia_eval.anonymizers.base import Anonymizer, Traits
from spia_eval.documents import Document, Output


class ModelAnonymizer(Anonymizer):
    def __init__(
        self, method: str, model: Model, prompts: Sequence[Prompt], **options: str
    ) -> None:
        code = (type(self).__module__, "adversaries.llm.rewriter", "adversaries.llm.rewrite_checks")
        signature = {
            "method": f"{method}:{model.signature()}",
            "method_prompts": digest([prompt.digest for prompt in prompts])[:8],
            "method_code": source_digest(*code),
            **{f"method_{name}": value for name, value in options.items()},
        }
        # The client stores each reply, with its notes, such as a lowered temperature.
        self.traits = Traits(signature, "threads", "never", samples="seed" in options)

    def anonymize(self, documents: Sequence[Document]) -> Iterator[Output | DocumentError]:
        for document in documents:
            text = document.text
            try:
                yield Output(self._rewrite(text) if text.strip() else text)
            except DocumentError as error:
                yield error

    @abstractmethod
    def planned_calls(self, text: str) -> list[PlannedCall]: ...

    @abstractmethod
    def _rewrite(self, text: str) -> str: ...
