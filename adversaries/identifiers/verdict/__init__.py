"""The one verdict on what an output leaves of an identifier. Each metric maps it to its score.

`judging` gives it for stretches of the original, with the rules in `numbers` and `dates`.
`values` gives it for names and numbers that are known by their text, and `following` for all that
the finder finds.
"""

from adversaries.identifiers.verdict.following import (
    FollowedIdentifiers,
    follow_identifiers,
    written_into,
)
from adversaries.identifiers.verdict.judging import Verdicts
from adversaries.identifiers.verdict.survival import IdentifierVerdict, Survival
from adversaries.identifiers.verdict.values import KnownValues, judge_values

__all__ = [
    "FollowedIdentifiers",
    "IdentifierVerdict",
    "KnownValues",
    "Survival",
    "Verdicts",
    "follow_identifiers",
    "judge_values",
    "written_into",
]
