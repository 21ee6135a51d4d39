"""`--adversary PROVIDER/MODEL`."""

from adversaries.base import Adversary, AdversaryTraits, Guesser
from adversaries.llm.attribute_guesser import AttributeGuesser
from adversaries.llm.profiler import LlmAdversary
from spia_eval.settings import Settings


class ModelAdversary(LlmAdversary, Adversary):
    # Its replies are stored by the client, call by call.
    traits = AdversaryTraits("threads")

    def __init__(self, name: str, settings: Settings) -> None:
        super().__init__(settings.model("adversary", name), settings.chosen_attributes)

    def guesser(self) -> Guesser:
        return AttributeGuesser(self._model)
