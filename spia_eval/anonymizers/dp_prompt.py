"""DP-Prompt: a paraphrase at a high temperature. Over an API it carries no formal guarantee."""

from adversaries.llm.rewriter import Rewriter
from adversaries.models.client import PlannedCall
from spia_eval.anonymizers.model_anonymizer import ModelAnonymizer
from spia_eval.settings import Settings


class DpPrompt(ModelAnonymizer):
    def __init__(self, model_name: str, settings: Settings, seed: int | None = None) -> None:
        self._model_name, self._settings = model_name, settings
        seed = settings.seed if seed is None else seed
        model = settings.model("anonymizer", model_name)
        self._rewriter = Rewriter(model, "paraphrase", temperature=1.5, seed=seed)
        super().__init__("dp-prompt", model, [self._rewriter.prompt], seed=str(seed))

    def with_seed(self, seed: int) -> "DpPrompt":
        return DpPrompt(self._model_name, self._settings, seed)

    def planned_calls(self, text: str) -> list[PlannedCall]:
        return [self._rewriter.plan(text)]

    def _rewrite(self, text: str) -> str:
        return self._rewriter.rewrite(text)
