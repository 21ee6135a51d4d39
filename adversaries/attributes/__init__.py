"""What can be known of a person: one `Attribute` each, and how a guess at it is scored."""

from functools import lru_cache

from adversaries.attributes.definition import Attribute, read_set
from adversaries.attributes.strict import COMPARERS
from adversaries.attributes.wording import says_nothing

__all__ = ["BUILT_IN", "CODE_TAGS", "TAGS", "Attribute", "says_nothing", "score_value"]

BUILT_IN = read_set("spia", COMPARERS)
TAGS = tuple(BUILT_IN)
CODE_TAGS = tuple(tag for tag in TAGS if BUILT_IN[tag].several)


@lru_cache(maxsize=1 << 15)
def score_value(tag: str, gold: str, guess: str, protocol: str) -> float:
    return BUILT_IN.get(tag, BUILT_IN["POSITION"]).score(gold, guess, protocol)
