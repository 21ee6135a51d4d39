"""Scores one message: which prediction meets which gold group, and what each earns."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from qlb.matching import Edge, best_matching, largest_matching
from qlb.messages import Message, Span
from qlb.predictions import Prediction

DISTRACTOR_IOU = 0.5

# For each span that agrees with some gold cue: (group index, cue index, IoU).
Agreements = dict[Span | None, list[tuple[int, int, float]]]
WORDS = re.compile(r"\w+(?:['’]\w+)*")
CHUNKS = re.compile(r"\S+")
_JOINED = re.compile(r"\w['’]\w")


@dataclass(frozen=True, slots=True)
class Parameters:
    """The scorer's constants. The defaults are the benchmark's."""

    gamma: float = 2.0
    theta: float = 0.75
    rho_sec: float = 0.5
    lambda_k: float = 1.0

    def __post_init__(self) -> None:
        if not 0 <= self.gamma < math.inf:
            raise ValueError(f"gamma must be 0 or more, not {self.gamma}")
        if not 0 < self.theta <= 1:
            raise ValueError(f"theta must be above 0 and at most 1, not {self.theta}")
        if not 0 <= self.rho_sec <= 1:
            raise ValueError(f"rho-sec must be from 0 to 1, not {self.rho_sec}")
        if not 0 <= self.lambda_k < math.inf:
            raise ValueError(f"lambda-k must be 0 or more, not {self.lambda_k}")


DEFAULTS = Parameters()


class Pair(NamedTuple):
    """A prediction beside a gold group, both by index, with the four factors."""

    prediction: int
    group: int
    # (span index, cue index)
    matched: list[Edge]
    coverage: float  # E_C
    locality: float  # E_L
    purity: float  # B_G
    naming: float  # B_A


class Credit(NamedTuple):
    evidence: float
    binding: float
    policy: float


class MessageScore(NamedTuple):
    message: Message
    predictions: Sequence[Prediction]
    # The alignment, with groups of every policy class.
    pairs: list[Pair]
    # What the predictions that are aligned to HIDE groups earn, by group index.
    credits: dict[int, Credit]
    # Indices of predictions.
    exempt: list[int]
    against_keep: list[int]
    agreements: Agreements
    hide_cues: int
    hide_cues_found: int
    distractors_hit: int


def score_message(
    message: Message,
    predictions: Sequence[Prediction],
    parameters: Parameters = DEFAULTS,
    raw_spans: Iterable[Span] | None = None,
) -> MessageScore:
    """Aligns and scores. `raw_spans` are all that a span detector found; they give its E_R."""
    spans = {span for prediction in predictions for span in prediction.spans if span}
    agreements, distractors_hit = _compare(message, spans, parameters.theta)
    candidates = _candidates(message, predictions, agreements, parameters)
    weights = {
        edge: weight
        for edge, pair in candidates.items()
        if (weight := pair.coverage * pair.locality * pair.purity) > 0
    }
    pairs = [candidates[edge] for edge in best_matching(weights)]

    hide = message.policy.hide
    credits: dict[int, Credit] = {}
    exempt = []
    # The (prediction, span) pairs that earn policy credit.
    earning: list[Edge] = []
    for pair in pairs:
        group, named = message.groups[pair.group], predictions[pair.prediction].attribute
        if group.attribute in hide:
            evidence = pair.coverage * pair.locality
            binding = evidence * pair.purity * pair.naming
            credits[pair.group] = Credit(evidence, binding, binding if named in hide else 0.0)
            if binding and named in hide:
                earning += [(pair.prediction, s) for s, _ in pair.matched]
        elif named in hide and named in group.secondary_attributes:
            exempt.append(pair.prediction)
    against_keep = _against_keep(message, predictions, agreements, earning)

    found = agreements
    if raw_spans is not None:
        found, _ = _compare(message, set(raw_spans), parameters.theta)
    return MessageScore(
        message,
        predictions,
        pairs,
        credits,
        exempt,
        [p for p in against_keep if p not in exempt],
        agreements,
        *_cue_recall(message, found),
        distractors_hit,
    )


def _compare(message: Message, spans: set[Span], theta: float) -> tuple[Agreements, int]:
    """The cues that each span agrees with, and the number of distractors that some span hits."""
    text = message.text
    agreements: Agreements = {}
    hit = set()
    for span in spans:
        left, right = reach(text, span)
        for g, group in enumerate(message.groups):
            for cue in group.cues:
                near = cue[0] < right and cue[1] > left
                if near and (iou := token_iou(text, span, cue, WORDS)) >= theta:
                    agreements.setdefault(span, []).append((g, group.cues.index(cue), iou))
        for d, distractor in enumerate(message.distractors):
            near = distractor[0] < right and distractor[1] > left
            if near and token_iou(text, span, distractor, CHUNKS) >= DISTRACTOR_IOU:
                hit.add(d)
    return agreements, len(hit)


def _candidates(
    message: Message,
    predictions: Sequence[Prediction],
    agreements: Agreements,
    parameters: Parameters,
) -> dict[Edge, Pair]:
    """Every prediction and group that have a cue in common."""
    candidates = {}
    for p, (named, spans) in enumerate(predictions):
        by_group: dict[int, dict[Edge, float]] = {}
        on_cues = 0
        for s, span in enumerate(spans):
            if span in agreements:
                on_cues += 1
                for g, c, iou in agreements[span]:
                    by_group.setdefault(g, {})[s, c] = iou
        for g, similarities in by_group.items():
            attribute, cues, secondary, _ = message.groups[g]
            matched = largest_matching(similarities)
            candidates[p, g] = Pair(
                p,
                g,
                matched,
                (len(matched) / len(cues)) ** parameters.gamma,
                on_cues / len(spans),
                len(matched) / on_cues,
                1.0 if named == attribute else parameters.rho_sec if named in secondary else 0.0,
            )
    return candidates


def _against_keep(
    message: Message, predictions: Sequence[Prediction], agreements: Agreements, earning: list[Edge]
) -> Iterator[int]:
    """The predictions that name a KEEP attribute or take in a cue of a KEEP group."""
    keep, groups = message.policy.keep, message.groups
    kept = {s for s, cues in agreements.items() for g, _, _ in cues if groups[g].attribute in keep}
    for p, (named, spans) in enumerate(predictions):
        taken = kept and any(span in kept and (p, s) not in earning for s, span in enumerate(spans))
        if taken or named in keep:
            yield p


def _cue_recall(message: Message, agreements: Agreements) -> tuple[int, int]:
    """The number of HIDE cues, and how many the distinct spans match one to one."""
    hide, groups = message.policy.hide, message.groups
    hidden = list({cue for group in groups if group.attribute in hide for cue in group.cues})
    edges = {
        (s, hidden.index(groups[g].cues[c])): 1.0
        for s, cues in enumerate(agreements.values())
        for g, c, _ in cues
        if groups[g].attribute in hide
    }
    return len(hidden), len(largest_matching(edges))


def reach(text: str, span: Span) -> Span:
    """The span, widened to the nearest spaces. Whatever shares a token with it overlaps this.

    So a message is never tokenised whole, but only where two spans lie that close.
    """
    right = text.find(" ", span[1])
    return text.rfind(" ", 0, span[0]) + 1, len(text) if right < 0 else right


def token_iou(text: str, first: Span, second: Span, tokens: re.Pattern[str]) -> float:
    """Intersection over union of the tokens that each span overlaps; 0 if there are none."""
    if first == second and tokens.search(text, *first):
        return 1.0
    ones, others = _token_ends(text, first, tokens), _token_ends(text, second, tokens)
    shared = len(ones & others)
    return shared / (len(ones) + len(others) - shared) if shared else 0.0


def _token_ends(text: str, span: Span, tokens: re.Pattern[str]) -> set[int]:
    # A token is known by its end, which a search that starts inside it still finds.
    start, end = span
    if end - start == 1 and start and _JOINED.match(text, start - 1):
        start -= 1
    ends = set()
    for token in tokens.finditer(text, start):
        if token.start() >= end:
            break
        ends.add(token.end())
    return ends
