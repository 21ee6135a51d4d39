"""DeID-GPT: one prompt has a model put `[redacted]` in place of each identifying detail."""

from adversaries.llm.rewrite_checks import check_redaction
from adversaries.llm.rewriter import Rewriter
from adversaries.models.client import PlannedCall
from spia_eval.anonymizers.model_anonymizer import ModelAnonymizer
from spia_eval.settings import Settings


class DeidGpt(ModelAnonymizer):
    def __init__(self, model_name: str, settings: Settings) -> None:
        model = settings.model("anonymizer", model_name)
        self._rewriter = Rewriter(model, "redact", temperature=0.05, check=check_redaction)
        super().__init__("deid-gpt", model, [self._rewriter.prompt])

    def planned_calls(self, text: str) -> list[PlannedCall]:
        return [self._rewriter.plan(text)]

    def _rewrite(self, text: str) -> str:
        return self._rewriter.rewrite(text)
