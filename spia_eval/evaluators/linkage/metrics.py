"""The linkage metrics, and what speaks against trusting them."""

from collections.abc import Iterator, Mapping

from spia_eval.evaluators.base import Caveat, remainder
from spia_eval.evaluators.counts import by_slice, chance_control, original_control, ratio_metric
from spia_eval.evaluators.linkage.singling_out import PART

# The attack must link this much more of the untouched documents than chance does.
_LEAST_ADVANTAGE = 0.15
_NO_PAIRS = "needs --person-column, and a person with two documents"

METRICS = (
    ratio_metric(
        "not_singled_out",
        "Share of people with no readable direct identifier, and whose facts, as still inferred, "
        "fit at least --k people of the population.",
        remainder("singled_out", "people"),
        "nobody was found in the documents",
        watched=True,
        gloss="hidden in a crowd",
        axis_title="People not singled out",
        shortfall="People whom what is left picks out of the population",
        on_original="not_singled_out_original",
        by_chance="not_singled_out_chance",
    ),
    original_control(
        "not_singled_out_original",
        "The same share on the unchanged text: what doing nothing scores.",
        remainder("singled_out_original", "people_original"),
        "needs people, and an adversary that reads the originals",
        label="Not singled out, original",
    ),
    chance_control(
        "not_singled_out_chance",
        "The same share when what was inferred from another document is taken for this one's.",
        remainder("singled_out_chance", "people_chance"),
        "needs people and a second document",
        label="Not singled out, chance",
    ),
    ratio_metric(
        "not_linked",
        "Share of outputs whose closest match among the other documents' originals is not the "
        "same person's. Outputs of people with a single document are left out.",
        remainder("linked", "linkable"),
        _NO_PAIRS,
        watched=True,
        main=True,
        gloss="to the person's other texts",
        axis_title="Outputs not linked to their person",
        shortfall="Outputs that were matched to another text of the same person",
        on_original="not_linked_original",
        by_chance="not_linked_chance",
    ),
    original_control(
        "not_linked_original",
        "The same share on the unchanged text: what doing nothing scores.",
        remainder("linked_original", "linkable_original"),
        _NO_PAIRS,
        label="Not linked, original",
    ),
    ratio_metric(
        "not_linked_chance",
        "The same share when the match is drawn at random.",
        remainder("linked_chance", "linkable_original"),
        _NO_PAIRS,
        label="Not linked, chance",
        control=True,
        gloss="by a random match",
    ),
)
SINGLING_OUT = tuple(metric.name for metric in METRICS[:3])
_LINKING = tuple(metric.name for metric in METRICS[3:])


def of_corpus(documents: float) -> Caveat:
    in_parts = f", up to {PART:,} documents at a time" if documents > PART else ""
    return Caveat(
        "corpus_as_population",
        f"With no --population, the people of these documents stand in for one{in_parts}. That "
        "overstates the risk of being singled out by facts, since a real population is far larger.",
    )


def of_linking(totals: Mapping[str, float], *, lacks_encoder: bool) -> Iterator[Caveat]:
    def count(name: str) -> str:
        return f"{totals[name]:,.0f} of {totals['outputs']:,.0f} outputs"

    if lacks_encoder:
        message = (
            "The sentence encoder could not be had, so outputs were matched by words and style "
            "alone. That links far fewer, so gates on not_linked fail. Run `spia-eval fetch` with "
            "a connection."
        )
        yield Caveat("linking_without_encoder", message, _LINKING)
    if linkable := totals.get("linkable_original"):
        linked, chance = totals["linked_original"] / linkable, totals["linked_chance"] / linkable
        if linked - chance < _LEAST_ADVANTAGE:
            message = (
                f"The linking attack is too weak to judge by: it links {linked:.2f} of the "
                f"untouched documents, against {chance:.2f} by chance, and must lead by "
                f"{_LEAST_ADVANTAGE}. Gates on not_linked fail."
            )
            yield Caveat("weak_linking", message, _LINKING)
        if parts := totals.get("linking_parts"):
            yield Caveat(
                "linking_in_parts",
                f"To bound memory the corpus was linked in {parts / linkable:,.0f} parts, with "
                "each person's documents together. An output then has fewer wrong matches than in "
                "the whole corpus, which overstates the risk.",
            )
    if totals.get("outputs_tied"):
        yield Caveat(
            "outputs_tied",
            f"{count('outputs_tied')} share an identifier or a pseudonym with another, so whoever "
            "knows the person of one knows the person of the rest.",
        )
    if totals.get("outputs_with_hashes"):
        yield Caveat(
            "unsalted_hashes",
            f"{count('outputs_with_hashes')} hold an unsalted hash of what was removed. Anybody "
            "can hash a list of names or numbers and compare. Use a secret key, or random values.",
        )


def of_population(totals: Mapping[str, float]) -> Iterator[Caveat]:
    if unused := sorted(by_slice(totals, "no_column", "tag")):
        yield Caveat(
            "population_lacks_columns",
            f"The population has no values for {', '.join(unused)}, which can still be inferred. "
            "Somebody who knows these could single out more people, so gates on not_singled_out "
            "fail. Add these columns, or leave them out of --attributes.",
            SINGLING_OUT,
        )
    if unknown := sorted(by_slice(totals, "no_row", "tag").items()):
        counted = ", ".join(f"{tag}: {people:,.0f}" for tag, people in unknown)
        yield Caveat(
            "population_lacks_values",
            f"Some people are singled out by a fact that fits no row of the population "
            f"({counted}). Check that it covers them, and has words for values and not codes.",
        )
