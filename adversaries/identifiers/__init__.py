"""The one finder of identifiers, and the one verdict on what is left of a find."""

from adversaries.identifiers.dates import month_number
from adversaries.identifiers.finder import Identifier, find_identifiers, format_of
from adversaries.identifiers.kinds import INDIRECT, KINDS
from adversaries.identifiers.patterns import NO_PATTERNS, Patterns
from adversaries.identifiers.words import WORD, is_ordinary_word, word_list

# Those in which it was trained and measured. Text in any other is unchecked.
LANGUAGES = ("en", "de", "fr", "es")
# Part of the signature of whatever uses the finder. Raise it when the answers change.
FINDER_VERSION = 3

__all__ = [
    "FINDER_VERSION",
    "INDIRECT",
    "KINDS",
    "LANGUAGES",
    "NO_PATTERNS",
    "WORD",
    "Identifier",
    "Patterns",
    "find_identifiers",
    "format_of",
    "is_ordinary_word",
    "month_number",
    "word_list",
]
