"""An account of one message: which prediction met which group, and why it lost credit."""

from collections.abc import Iterator
from typing import TypedDict

from qlb.messages import Message, PolicyClass, Span
from qlb.metrics import count_message
from qlb.scoring import MessageScore, Pair


class Quotation(TypedDict):
    start: int
    end: int
    text: str


class GroupAccount(TypedDict):
    attribute: str
    policy: PolicyClass
    cues: list[Quotation]
    # The index of the prediction that is aligned to it.
    prediction: int | None


class PredictionAccount(TypedDict):
    attribute: str | None
    # None for a span that could not be placed.
    spans: list[Quotation | None]
    # The index of the gold group that it is aligned to.
    group: int | None
    # E_C, E_L, B_G and B_A, if it is aligned.
    factors: dict[str, float]
    # Its policy credit, c_P, from 0 to 1.
    credit: float
    exempt: bool
    against_keep: bool
    reasons: list[str]


class Account(TypedDict):
    sample_id: str
    groups: list[GroupAccount]
    predictions: list[PredictionAccount]
    counts: dict[str, float]


def explain(score: MessageScore) -> Account:
    """The account, as plain JSON values. Groups and predictions are numbered from 0."""
    message = score.message
    met_by = {pair.group: pair.prediction for pair in score.pairs}
    pair_of = {pair.prediction: pair for pair in score.pairs}
    return {
        "sample_id": message.id,
        "groups": [
            {
                "attribute": group.attribute,
                "policy": message.policy.class_of(group.attribute),
                "cues": [_quotation(message, cue) for cue in group.cues],
                "prediction": met_by.get(g),
            }
            for g, group in enumerate(message.groups)
        ],
        "predictions": [_account(score, p, pair_of.get(p)) for p in range(len(score.predictions))],
        "counts": count_message(score),
    }


def _quotation(message: Message, span: Span) -> Quotation:
    return {"start": span[0], "end": span[1], "text": message.text[slice(*span)]}


def _account(score: MessageScore, p: int, pair: Pair | None) -> PredictionAccount:
    attribute, spans = score.predictions[p]
    reasons = list(_why_unaligned(score, p) if pair is None else _why_less(score, pair))
    if p in score.against_keep:
        named = attribute in score.message.policy.keep
        offence = "names a KEEP attribute" if named else "takes in a cue of a KEEP group"
        reasons.append(f"It {offence}, which costs precision again (N_K).")
    factors = (pair.coverage, pair.locality, pair.purity, pair.naming) if pair else ()
    return {
        "attribute": attribute,
        "spans": [span and _quotation(score.message, span) for span in spans],
        "group": pair.group if pair else None,
        "factors": dict(zip(("E_C", "E_L", "B_G", "B_A"), factors, strict=False)),
        "credit": score.credits[pair.group].policy if pair and pair.group in score.credits else 0.0,
        "exempt": p in score.exempt,
        "against_keep": p in score.against_keep,
        "reasons": reasons,
    }


def _why_unaligned(score: MessageScore, p: int) -> Iterator[str]:
    spans = score.predictions[p].spans
    touched = {g for span in spans for g, _, _ in score.agreements.get(span, ())}
    if not touched:
        yield "None of its spans agrees with a gold cue." if spans else "It has no spans."
    for pair in score.pairs:
        if pair.group in touched:
            yield f"Group {pair.group} went to prediction {pair.prediction}; a group counts once."


def _why_less(score: MessageScore, pair: Pair) -> Iterator[str]:
    policy, group = score.message.policy, score.message.groups[pair.group]
    named = score.predictions[pair.prediction].attribute
    if pair.prediction in score.exempt:
        yield f"Exempt: the group is not HIDE, but also reveals {named}, which is."
    elif group.attribute not in policy.hide:
        yield f"The group is {policy.class_of(group.attribute)}; only HIDE groups earn credit."
    else:
        yield from _why_less_evidence(score, pair)
        if named in group.secondary_attributes and named != group.attribute:
            yield f"B_A: it names {named}, only a secondary attribute of the group."
            if named not in policy.hide:
                yield f"No policy credit: {named} is not HIDE."
        elif named != group.attribute:
            yield f"B_A: it names {named or 'no attribute'}; the group reveals {group.attribute}."


def _why_less_evidence(score: MessageScore, pair: Pair) -> Iterator[str]:
    text, cues = score.message.text, score.message.groups[pair.group].cues
    spans = score.predictions[pair.prediction].spans

    def listed(some: list[Span | None]) -> str:
        return ", ".join(f'"{text[slice(*s)]}"' if s else "(not in the message)" for s in some)

    own, found = {s for s, _ in pair.matched}, {c for _, c in pair.matched}
    if missed := [cue for c, cue in enumerate(cues) if c not in found]:
        yield f"E_C: it has {len(found)} of the {len(cues)} cues, and misses {listed([*missed])}."
    if stray := [span for span in spans if span not in score.agreements]:
        yield f"E_L: no gold cue agrees with {listed(stray)}."
    if alien := [span for s, span in enumerate(spans) if span in score.agreements and s not in own]:
        yield f"B_G: repeated, or from another group: {listed(alien)}."
