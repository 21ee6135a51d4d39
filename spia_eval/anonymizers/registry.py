"""Turns `--method` into an anonymizer. A new one is one entry here."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from adversaries.support.errors import InputError, unknown_name
from spia_eval.anonymizers.base import Anonymizer
from spia_eval.anonymizers.secrets import without_secrets
from spia_eval.documents import Document
from spia_eval.settings import Settings


@dataclass(frozen=True)
class Method:
    label: str
    anonymizer: Anonymizer

    def view_of(self, document: Document) -> Document:
        return document if self.anonymizer.traits.sees_labels else document.without_labels()


@dataclass(frozen=True)
class MethodKind:
    # As the user writes it. What follows a colon is its argument.
    usage: str
    about: str
    # `module.Class` in this package, imported only when it is used.
    implementation: str
    arguments: Callable[[str, Settings], tuple[Any, ...]] = lambda text, settings: (text, settings)

    @property
    def prefix(self) -> str:
        name, colon, _ = self.usage.partition(":")
        return name + colon

    def matches(self, spec: str) -> bool:
        return spec.startswith(self.prefix) if ":" in self.usage else spec == self.usage

    def build(self, spec: str, settings: Settings) -> Anonymizer:
        argument = spec.removeprefix(self.prefix)
        if ":" in self.usage and not argument.strip():
            raise InputError(f"--method {spec} is incomplete. Write {self.usage}.")
        module, _, name = self.implementation.partition(".")
        make: Callable[..., Anonymizer] = getattr(import_module(f"{__package__}.{module}"), name)
        return make(*self.arguments(argument, settings))


KINDS = (
    MethodKind(
        "presidio",
        "Presidio with its default settings",
        "presidio.PresidioAnonymizer",
        lambda *_: (None,),
    ),
    MethodKind(
        "presidio:CONFIG.yaml",
        "Presidio with your settings",
        "presidio.PresidioAnonymizer",
        lambda path, _: (path,),
    ),
    MethodKind(
        "spacy",
        "Masks every entity that spaCy finds",
        "spacy_entities.SpacyEntities",
        lambda *_: (),
    ),
    MethodKind(
        "hf:MODEL",
        "A Hugging Face token classifier (needs the hf extra)",
        "token_classifier.TokenClassifier",
        lambda model, _: (model,),
    ),
    MethodKind("none", "Leaves the text as it is", "unchanged.Unchanged", lambda *_: ()),
    MethodKind("oracle", "Masks exactly the gold spans", "oracle.Oracle", lambda *_: ()),
    MethodKind("deid-gpt:MODEL", "An LLM redacts eight kinds of detail", "deid_gpt.DeidGpt"),
    MethodKind("dp-prompt:MODEL", "An LLM paraphrases at a high temperature", "dp_prompt.DpPrompt"),
    MethodKind(
        "adversarial:MODEL", "An LLM rewrites against its own inferences", "adversarial.Adversarial"
    ),
    MethodKind("file:PATH", "Outputs that you saved", "saved.SavedOutputs"),
    MethodKind(
        "py:module:function",
        "Your Python function",
        "function.NamedFunction",
        lambda target, settings: (target, settings.protocol),
    ),
    MethodKind("cmd:COMMAND", "Your program, over JSON Lines", "command.Command"),
    MethodKind(
        "http://URL",
        "Your service, by POST",
        "service.Service",
        lambda rest, settings: (f"http:{rest}", settings),
    ),
    MethodKind(
        "https://URL",
        "Your service, by POST",
        "service.Service",
        lambda rest, settings: (f"https:{rest}", settings),
    ),
)


def method_from(text: str, settings: Settings) -> Method:
    """Reads `METHOD` or `LABEL=METHOD`. Either part may hold an equals sign of its own."""
    starts = [0, *(place + 1 for place, character in enumerate(text) if character == "=")]
    for start in starts:
        spec = text[start:].strip()
        if kind := next((kind for kind in KINDS if kind.matches(spec)), None):
            label = text[: max(start - 1, 0)].strip() or without_secrets(spec)
            return Method(label, kind.build(spec, settings))
    name, colon, _ = text.rpartition("=")[2].partition(":")
    raise unknown_name("method", name + colon, [kind.usage for kind in KINDS])
