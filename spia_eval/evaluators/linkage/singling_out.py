"""The second step of singling out: each document's people, held against a population."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from adversaries.attributes import Attributes
from spia_eval.evaluators.base import Counts, sliced
from spia_eval.evaluators.linkage.findings import SingledOutFinding
from spia_eval.evaluators.linkage.people import OUTPUT, KnownPerson
from spia_eval.evaluators.linkage.population import Known, Population

# Where the corpus stands in for a population, it does so in even parts of up to so many documents.
# That keeps memory flat and time linear.
PART = 10_000

Outcome = tuple[Counts, list[SingledOutFinding]]


def in_population(people: Sequence[KnownPerson], population: Population, k: int) -> Outcome:
    counts: Counts = defaultdict(int)
    findings = []
    for person in people:
        for arm, known in person["known"].items():
            facts, direct = [(tag, value) for tag, value in known["facts"]], known["identifier"]
            singled_out = bool(direct) or population.singles_out(facts, k)
            counts[f"people{arm}"] += 1
            counts[f"singled_out{arm}"] += singled_out
            if arm != OUTPUT:
                continue
            for tag in (tag for tag, _ in facts if tag not in population.columns):
                counts[sliced("no_column", "tag", tag)] += 1
            if singled_out:
                counts["singled_out_direct"] += bool(direct)
                fewest = [direct] if direct else population.fewest(facts, k)
                matches = 1 if direct else population.matches(fewest)
                if not matches and len(fewest) == 1:
                    counts[sliced("no_row", "tag", fewest[0][0])] += 1
                finding = SingledOutFinding(
                    description=person["description"],
                    facts=[{"tag": tag, "value": value} for tag, value in fewest],
                    matches=matches,
                    direct=bool(direct),
                )
                findings.append(finding)
    return counts, findings


def in_corpus(
    documents: Iterable[Sequence[KnownPerson]], size: int, attributes: Attributes, k: int
) -> Iterator[Outcome]:
    remaining = iter(documents)
    parts = -(-size // PART)
    while size and (part := list(islice(remaining, -(-size // parts)))):
        # Somebody who is in five documents is no crowd.
        rows: dict[str | int, list[Known]] = defaultdict(list)
        for number, person in enumerate(chain.from_iterable(part)):
            rows[person["identity"] or number] += person["truth"]
        population = Population(attributes, ((facts, 1.0) for facts in rows.values()))
        yield from (in_population(people, population, k) for people in part)
