"""Singling out: what is still known of each person, held against a population."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, islice
from typing import TypedDict

from adversaries.attributes import Attribute, Attributes
from adversaries.attributes.wording import plain, words_of
from spia_eval.evaluators.base import Case, Counts, sliced
from spia_eval.evaluators.inference import Inferred
from spia_eval.evaluators.inference.matching import Gold, ScoredLabel, ScoredSubject, best_of
from spia_eval.evaluators.linkage.findings import SingledOutFinding
from spia_eval.evaluators.linkage.identifiers import Readable
from spia_eval.evaluators.linkage.population import Known, Population, fits

# The attack on the output, and its two controls. Each ends the names of its counts.
OUTPUT, ORIGINAL, CHANCE = "", "_original", "_chance"
_LAST_DIGITS = 6
_MOST_OWNERS_TRIED = 30
# Where the corpus stands in for a population, it does so in even parts of up to so many documents.
# That keeps memory flat and time linear.
PART = 10_000

Outcome = tuple[Counts, list[SingledOutFinding]]


class Knowledge(TypedDict):
    facts: list[Known]
    # A direct identifier that can be read.
    identifier: Known | None


class KnownPerson(TypedDict):
    description: str
    # The same in each document that they are in, as far as can be told. Otherwise empty.
    identity: str
    # Their labels, which are their row where the corpus stands in for a population.
    truth: list[Known]
    known: dict[str, Knowledge]


def people_of(
    case: Case,
    inferred: Inferred,
    attributes: Attributes,
    identifiers: Mapping[str, Sequence[Readable]],
) -> list[KnownPerson]:
    """`identifiers` are by arm."""
    subjects = inferred.on_output
    arms = {OUTPUT: [each.labels for each in subjects]}
    if readers := [each.traits for each in case.readings if each.original is not None]:
        # A labelled tag is part of this control only if a reader of the original reads it.
        stand_in = case.document.subjects is None
        arms[ORIGINAL] = [
            tuple(e for e in each.labels if stand_in or any(r.reads(e.label.tag) for r in readers))
            for each in inferred.on_original
        ]
    if all(each.other_documents for each in case.readings):
        gold = Gold([each.subject for each in subjects], "strict", attributes)
        others = {each.adversary: gold.by_rules(each.other_documents[0]) for each in case.readings}
        arms[CHANCE] = [each.labels for each in best_of(others)]
    main = next((n for n, subject in enumerate(subjects) if subject.target), 0)
    people = []
    for number, subject in enumerate(subjects):
        labels = [each.label for each in subject.labels]
        direct = {tag: values[0] for tag, values, _ in labels if attributes[tag].direct}
        identity = plain(direct.get("NAME") or min(direct.values(), default=""))
        if case.document.person and number == main:
            identity = f"={case.document.person}"
        people.append(
            KnownPerson(
                description=subject.subject.description,
                identity=identity,
                truth=[(e.tag, value) for e in labels if e.tag not in direct for value in e.values],
                known={arm: _knowledge(arms[arm][number], attributes) for arm in arms},
            )
        )
    owner_of = _owners(subjects, attributes)
    for arm, readable in identifiers.items():
        for identifier in readable:
            owner = owner_of(identifier.original)
            if owner is None and identifier.needs_owner:
                continue
            if not people:
                nothing = {each: _knowledge((), attributes) for each in arms}
                people.append(
                    KnownPerson(description="Somebody", identity="", truth=[], known=nothing)
                )
            known = people[main if owner is None else owner]["known"].get(arm)
            if known and not known["identifier"]:
                known["identifier"] = identifier.kind.upper(), identifier.shown
    return people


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


def _knowledge(labels: Sequence[ScoredLabel], attributes: Attributes) -> Knowledge:
    known = Knowledge(facts=[], identifier=None)
    for result in (each for each in labels if each.score and each.source != "luck"):
        tag, golds, _ = result.label
        guess = result.guess.value if result.guess else golds[0]
        if attributes[tag].direct:
            known["identifier"] = known["identifier"] or (tag, guess or golds[0])
        elif value := _true_part(attributes[tag], golds, guess) or golds[0] * (result.score == 1):
            known["facts"].append((tag, value))
    return known


def _true_part(attribute: Attribute, golds: Sequence[str], guess: str) -> str:
    """A wrong guess narrows nothing down. Of "York / UK" for Leeds, "UK" is left."""
    levels = guess.split("/")
    wider = ("/".join(levels[start:]).strip() for start in range(len(levels)))
    return next((each for each in wider if any(fits(attribute, gold, each) for gold in golds)), "")


def _owners(
    subjects: Sequence[ScoredSubject], attributes: Attributes
) -> Callable[[str], int | None]:
    """Whose an identifier is. It is compared only with the labels that share a word with it."""
    labels: dict[str, list[tuple[int, str, str]]] = defaultdict(list)
    for number, subject in enumerate(subjects):
        for tag, golds, _ in (each.label for each in subject.labels):
            for gold in golds if attributes[tag].direct else ():
                for key in _keys(gold):
                    labels[key].append((number, tag, gold))

    @cache
    def owner_of(identifier: str) -> int | None:
        sharing = sorted((labels.get(key, []) for key in _keys(identifier)), key=len)
        scores = (
            (attributes.score(tag, gold, identifier, "strict"), -number)
            for number, tag, gold in islice(chain(*sharing), _MOST_OWNERS_TRIED)
        )
        score, number = max(scores, default=(0, 0))
        return -number if score else None

    return owner_of if labels else lambda identifier: None


def _keys(identifier: str) -> list[str]:
    text = plain(identifier)
    digits = "".join(filter(str.isdigit, text))[-_LAST_DIGITS:]
    return [*filter(None, (text, digits, *words_of(text)))]
