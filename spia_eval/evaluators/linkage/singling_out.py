"""The second step of singling out: each document's people, held against a population."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from adversaries.attributes import Attributes
from spia_eval.evaluators.base import sliced
from spia_eval.evaluators.linkage.findings import SingledOutFinding
from spia_eval.evaluators.linkage.people import OUTPUT, Person
from spia_eval.evaluators.linkage.population import Known, Population

# Where the corpus stands in for a population, it does so in even parts of up to so many documents.
# That keeps memory flat and time linear.
PART = 10_000

Outcome = tuple[Counter[str], list[SingledOutFinding]]


def in_population(people: Sequence[Person], population: Population, k: int) -> Outcome:
    counts: Counter[str] = Counter()
    findings = []
    for person in people:
        for arm, known in person["known"].items():
            facts: Sequence[Known] = [(tag, value) for tag, value in known["facts"]]
            direct = known["identifier"]
            giveaway = [direct] if direct else population.giveaway(facts, k, fewest=arm == OUTPUT)
            counts.update({f"people{arm}": 1, f"singled_out{arm}": int(bool(giveaway))})
            if arm == OUTPUT:
                unused = (tag for tag, _ in facts if tag not in population.columns)
                counts.update(sliced("no_column", "tag", tag) for tag in unused)
            if arm == OUTPUT and giveaway:
                counts["singled_out_direct"] += bool(direct)
                findings.append(
                    SingledOutFinding(
                        description=person["description"],
                        facts=[{"tag": tag, "value": value} for tag, value in giveaway],
                        matches=1 if direct else population.matches(giveaway),
                        direct=bool(direct),
                    )
                )
    return counts, findings


def in_corpus(
    documents: Iterable[Sequence[Person]], size: int, attributes: Attributes, k: int
) -> Iterator[Outcome]:
    remaining = iter(documents)
    parts = -(-size // PART)
    while size and (part := list(islice(remaining, -(-size // parts)))):
        rows = ((person["truth"], 1.0) for people in part for person in people)
        population = Population(attributes, rows)
        yield from (in_population(people, population, k) for people in part)
