"""How text is compared: what is only cosmetic, and what is a placeholder."""

from adversaries.text.letters import fold
from adversaries.text.placeholders import find_placeholders

__all__ = ["find_placeholders", "fold"]
