"""Whether an output still says what a passage said, with no key. The models read English only."""

from adversaries.meaning.nli import ENTAILMENT_MODEL, Entailment, entailment
from adversaries.meaning.rewrite import Rewrite

__all__ = ["ENTAILMENT_MODEL", "Entailment", "Rewrite", "entailment"]
