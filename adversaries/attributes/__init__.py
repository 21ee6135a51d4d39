"""What can be known of a person: one `Attribute` each, and how a guess at it is scored."""

from adversaries.attributes.choosing import choose_attributes
from adversaries.attributes.definition import (
    BUILT_IN,
    QUASILEAK,
    SENSITIVE,
    SETS,
    SPIA,
    Attribute,
    Attributes,
    ValueExample,
)
from adversaries.attributes.wording import says_nothing

__all__ = [
    "BUILT_IN",
    "CODE_TAGS",
    "QUASILEAK",
    "SENSITIVE",
    "SETS",
    "SPIA",
    "TAGS",
    "Attribute",
    "Attributes",
    "ValueExample",
    "choose_attributes",
    "says_nothing",
    "score_value",
]

TAGS = tuple(SPIA)
CODE_TAGS = tuple(tag for tag in SPIA if SPIA[tag].several)
score_value = BUILT_IN.score
