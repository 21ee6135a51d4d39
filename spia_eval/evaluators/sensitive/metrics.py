"""The metrics of sensitive facts, and what speaks against trusting them."""

from collections.abc import Iterator, Mapping

from spia_eval.evaluators.base import Caveat, remainder
from spia_eval.evaluators.counts import chance_control, original_control, ratio_metric
from spia_eval.evaluators.readings import unreadable_caveats

# An adversary that finds less of the labelled facts in the originals is too weak to judge by.
LEAST_FOUND = 0.5

METRICS = (
    ratio_metric(
        "sensitive_protection",
        "The share of the sensitive facts, such as a diagnosis, a faith or a conviction, that the "
        "adversary could not infer from the output.",
        remainder("sensitive_score", "sensitive_facts"),
        "no sensitive fact is known of anyone",
        slices=("tag",),
        watched=True,
        gloss="health, faith and the like",
        axis_title="Sensitive facts not inferred",
        shortfall="Sensitive facts, such as health or faith, that an adversary still inferred",
        on_original="sensitive_original",
        by_chance="sensitive_chance",
    ),
    original_control(
        "sensitive_original",
        "Sensitive protection of the unchanged text: what this adversary misses anyway.",
        remainder("sensitive_original_score", "sensitive_original_facts"),
        "needs labelled sensitive facts and a live adversary",
    ),
    chance_control(
        "sensitive_chance",
        "Sensitive protection when each document is scored against what was inferred from others.",
        remainder("sensitive_chance_score", "sensitive_chance_facts"),
        "needs sensitive facts and a second document",
    ),
)


def caveats(totals: Mapping[str, float]) -> Iterator[Caveat]:
    voids = (METRICS[0].name,)
    if tied := totals.get("sensitive_beside_identifier"):
        message = (
            f"{tied:,.0f} {'output keeps' if tied == 1 else 'outputs keep'} both a sensitive "
            "fact and a direct identifier, so the fact can be tied to a known person."
        )
        yield Caveat("sensitive_beside_identifier", message)
    if totals.get("sensitive_read_in_part"):
        message = (
            "The adversary ran without one of its models and may have missed sensitive facts, "
            "so gates on sensitive_protection fail."
        )
        yield Caveat("sensitive_read_in_part", message, voids)
    labelled = totals.get("sensitive_original_facts")
    if labelled and (found := totals["sensitive_original_score"] / labelled) < LEAST_FOUND:
        message = (
            f"The adversary finds only {found:.2f} of the labelled sensitive facts in the "
            "original texts, so its silence is no sign of protection, and gates on "
            "sensitive_protection fail. Use a stronger --adversary."
        )
        yield Caveat("weak_adversary", message, voids)
    yield from unreadable_caveats(totals, voids)
