"""Turns `--method` into an anonymizer. A new one is one entry here."""

from dataclasses import dataclass

from adversaries.models.redaction import without_secrets
from adversaries.support.errors import unknown_name
from spia_eval.anonymizers.base import Anonymizer
from spia_eval.documents import Document
from spia_eval.plugins import Kind, installed
from spia_eval.settings import Settings
from spia_eval.user_code import UserCode


@dataclass(frozen=True)
class Method:
    label: str
    anonymizer: Anonymizer
    version: str = "1"
    # The label that the methods of one `--sweep` share.
    sweep: str | None = None
    # What it is read from, if its name says.
    file: str | None = None

    def view_of(self, document: Document) -> Document:
        return document if self.anonymizer.traits.sees_labels else document.without_labels()


KINDS = (
    Kind("presidio", "Presidio with its default settings", ".presidio:PresidioAnonymizer"),
    Kind(
        "presidio:CONFIG.yaml",
        "Presidio with your settings, or its REST services",
        ".presidio:configured",
        version="2",
    ),
    Kind("spacy", "Masks every entity that spaCy finds", ".spacy_entities:SpacyEntities"),
    Kind(
        "hf:MODEL",
        "A Hugging Face token classifier (needs the hf extra)",
        ".token_classifier:TokenClassifier",
        lambda model, _: (model,),
        version="3",
    ),
    Kind("none", "Leaves the text as it is", ".baselines:Unchanged"),
    Kind("oracle", "Masks exactly the gold spans", ".baselines:Oracle"),
    Kind("deid-gpt:MODEL", "An LLM redacts eight kinds of detail", ".llm:DeidGpt", version="2"),
    Kind(
        "dp-prompt:MODEL", "An LLM paraphrases at a high temperature", ".llm:DpPrompt", version="2"
    ),
    Kind(
        "adversarial:MODEL",
        "An LLM rewrites against its own inferences",
        ".llm:Adversarial",
        version="2",
    ),
    Kind("file:PATH", "Outputs that you saved", ".saved:SavedOutputs"),
    Kind(
        "py:module:function",
        "Your Python function",
        ".function:Function",
        lambda target, settings: (UserCode.of(target), settings.protocol),
    ),
    Kind("cmd:COMMAND", "Your program, over JSON Lines", ".command:Command"),
    Kind("http://URL", "Your service, by POST", ".service:Service"),
    Kind("https://URL", "Your service, by POST", ".service:Service"),
)


def method_from(text: str, settings: Settings) -> Method:
    """Reads `METHOD` or `LABEL=METHOD`. Either part may hold an equals sign of its own."""
    starts = [0, *(place + 1 for place, character in enumerate(text) if character == "=")]
    for start in starts:
        spec = text[start:].strip()
        if kind := next((kind for kind in KINDS if kind.matches(spec)), None):
            label = text[: max(start - 1, 0)].strip() or without_secrets(spec)
            file = spec.partition(":")[2] if kind.usage.endswith(("PATH", ".yaml")) else None
            return Method(label, kind.build(spec, settings, __package__), kind.version, file=file)
    label, _, spec = (part.strip() for part in text.rpartition("="))
    plugins = installed("anonymizers")
    if spec in plugins:
        return method_from(f"{label or spec}=py:{plugins[spec].target}", settings)
    name, colon, _ = spec.partition(":")
    raise unknown_name("method", name + colon, [*(kind.usage for kind in KINDS), *plugins])
