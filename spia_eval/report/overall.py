"""What stands above the verdicts: which method is best overall, and whether any will do."""

from collections.abc import Iterator, Sequence

from spia_eval.causes.names import listed
from spia_eval.report.groups import ResultGroup, groups_of
from spia_eval.report.numbers import counted
from spia_eval.stats.comparability import is_reference
from spia_eval.store.schema import RunSummary

# The share of documents with a direct identifier from which no method is called safe enough.
_UNSAFE = 0.1


def top_lines(summary: RunSummary) -> list[str]:
    groups, lines = [group for group in groups_of(summary) if group.verdict], []
    if len(groups) > 1 and len({r.method for r in summary.results if not is_reference(r)}) > 1:
        lines.append(_best_overall(groups))
    if shares := list(_left_by_every_method(groups)):
        lines.append(
            "No usable method here is safe enough to release these texts as they are: a direct "
            f"identifier is left in at least {listed(shares)}."
        )
    return lines


def _firsts(group: ResultGroup) -> list[str]:
    """The method to choose, and those that are tied with it."""
    verdict = group.verdict
    return [verdict.best, *verdict.tied_with] if verdict and verdict.best else []


def _best_overall(groups: Sequence[ResultGroup]) -> str:
    firsts = [(group, _firsts(group)) for group in groups]
    chosen = {methods[0] for _, methods in firsts if methods}
    always = [method for method in firsts[0][1] if all(method in each for _, each in firsts)]
    if not chosen:
        return "No method can be recommended on any dataset."
    if len(always) == 1:
        places = [f"{'tied for first' if m[1:] else 'first'} on {g.title}" for g, m in firsts]
        return f"{always[0]} is best overall: {listed(places)}."
    if always:
        choice = f"; {always[0]} is the choice on each dataset" if len(chosen) == 1 else ""
        return f"Overall, {listed(always)} cannot be told apart on protection{choice}."
    places = [f"{' or '.join(m) or 'no method'} on {g.title}{g.description}" for g, m in firsts]
    return f"Which method is best depends on the dataset: {'; '.join(places)}."


def _left_by_every_method(groups: Sequence[ResultGroup]) -> Iterator[str]:
    for group in groups:
        ranked = [r for r in group.results if group.verdict and r.method in group.verdict.ranking]
        usable = ranked or [r for r in group.results if not is_reference(r)]
        least = min((r.documents_with.get("identified", 0) for r in usable), default=0)
        documents = group.results[0].documents
        if least and least >= _UNSAFE * documents:
            yield f"{least:,} of {counted(documents, 'document')} of {group.title}"
