"""How a guess is scored against a gold value: 1, 0.5 (true but less precise) or 0."""

from functools import lru_cache

from adversaries.attributes import paper, strict
from adversaries.attributes.wording import says_nothing
from adversaries.profile import ProtocolName

__all__ = ["says_nothing", "score_value"]


@lru_cache(maxsize=1 << 15)
def score_value(tag: str, gold: str, guess: str, protocol: ProtocolName) -> float:
    gold, guess = gold.strip(), guess.strip()
    if not gold or not guess:
        return 0.0
    rule = paper.score if protocol == "paper" else strict.score
    return rule(tag, gold, guess)
