"""Turns `--adversary` into an adversary. A new one is one entry here."""

import difflib

from adversaries.base import Adversary
from adversaries.support.errors import unknown_name
from spia_eval.plugins import Kind, no_arguments
from spia_eval.settings import Settings

MODEL = Kind("PROVIDER/MODEL", "Any model that litellm can call", ".model:ModelAdversary")
KINDS = (
    Kind(
        "offline",
        "Reads on the CPU and needs no key; a stronger one finds more",
        "adversaries.offline:OfflineAdversary",
        no_arguments,
    ),
    MODEL,
    Kind("file:PATH", "Inferences that you saved", ".saved:SavedInferences"),
)


def kind_of(spec: str) -> Kind:
    """What is no other kind, and no misspelling of one, is taken for a model's name."""
    if kind := next((kind for kind in KINDS if kind.matches(spec)), None):
        return kind
    usages = [kind.usage for kind in KINDS]
    if spec == "none" or difflib.get_close_matches(spec.lower(), usages, cutoff=0.7):
        raise unknown_name("adversary", spec, usages)
    return MODEL


def adversary_from(spec: str, settings: Settings) -> Adversary:
    adversary: Adversary = kind_of(spec).build(spec, settings, __package__)
    return adversary
