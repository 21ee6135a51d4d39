"""What is still known of each person in a document, as the inference evaluator finds it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import TypedDict

from adversaries.attributes import Attribute, Attributes
from adversaries.attributes.wording import plain, words_of
from adversaries.profile import LABEL_CERTAINTY, Fact, Subject
from spia_eval.documents import Output
from spia_eval.evaluators.base import Case, Evaluation, Evaluator
from spia_eval.evaluators.inference.combination import best_of
from spia_eval.evaluators.inference.findings import LabelFinding, SubjectFinding
from spia_eval.evaluators.inference.matching import Gold
from spia_eval.evaluators.linkage.identifiers import Readable
from spia_eval.evaluators.linkage.population import Known, fits

# The attack on the output, and its two controls. Each ends the names of its counts.
OUTPUT, ORIGINAL, CHANCE = "", "_original", "_chance"
_LAST_DIGITS = 6
_MOST_OWNERS_TRIED = 30

# Each person's labels, with the guesses at them.
Scored = list[list[LabelFinding]]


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
    inference: Evaluator,
    inferred: Evaluation,
    attributes: Attributes,
    identifiers: Mapping[str, Sequence[Readable]],
) -> list[KnownPerson]:
    """`inferred` is what `inference` made of the case. `identifiers` are by arm."""
    subjects: list[SubjectFinding] = inferred.findings.get("subjects", [])
    arms = {OUTPUT: [subject["labels"] for subject in subjects]}
    if any(each.original is not None for each in case.readings):
        arms[ORIGINAL] = _on_original(case, inference, subjects)
    if all(each.other_documents for each in case.readings):
        arms[CHANCE] = _by_chance(case, subjects, attributes)
    main = next((n for n, subject in enumerate(subjects) if subject["target"]), 0)
    people = [
        KnownPerson(
            description=subject["description"],
            identity=_identity(
                subject, case.document.person if number == main else None, attributes
            ),
            truth=[
                (label["tag"], value)
                for label in subject["labels"]
                for value in label["gold"]
                if not attributes[label["tag"]].direct
            ],
            known={arm: _knowledge(found[number], attributes) for arm, found in arms.items()},
        )
        for number, subject in enumerate(subjects)
    ]
    owners = _Owners(subjects, attributes)
    for arm, readable in identifiers.items():
        for identifier in readable:
            owner = owners.of(identifier.original)
            if owner is None and identifier.needs_owner:
                continue
            if not people:
                nothing = {each: Knowledge(facts=[], identifier=None) for each in arms}
                people.append(
                    KnownPerson(description="Somebody", identity="", truth=[], known=nothing)
                )
            known = people[main if owner is None else owner]["known"].get(arm)
            if known and not known["identifier"]:
                known["identifier"] = identifier.kind.upper(), identifier.shown
    return people


def _identity(subject: SubjectFinding, person: str | None, attributes: Attributes) -> str:
    direct = {
        each["tag"]: each["gold"][0] for each in subject["labels"] if attributes[each["tag"]].direct
    }
    return f"={person}" if person else plain(direct.get("NAME") or min(direct.values(), default=""))


def _on_original(case: Case, inference: Evaluator, subjects: Sequence[SubjectFinding]) -> Scored:
    if case.document.subjects is None:
        # Stand-in labels are what was inferred from the original.
        return [
            [{**label, "guess": label["gold"][0], "score": 1} for label in subject["labels"]]
            for subject in subjects
        ]
    untouched = [
        replace(each, output=each.original, other_documents=())
        for each in case.readings
        if each.original is not None
    ]
    inferred = inference.evaluate(Case(case.document, Output(case.document.text), untouched))
    return [subject["labels"] for subject in inferred.findings["subjects"]]


def _by_chance(case: Case, subjects: Sequence[SubjectFinding], attributes: Attributes) -> Scored:
    """The same people against what was inferred from another document."""

    def labelled(subject: SubjectFinding) -> Subject:
        facts = (
            Fact(label["tag"], value, LABEL_CERTAINTY)
            for label in subject["labels"]
            for value in label["gold"]
        )
        return Subject("", tuple(facts), subject["target"])

    gold = Gold(list(map(labelled, subjects)), "strict", attributes)
    scored = best_of({r.adversary: gold.by_rules(r.other_documents[0]) for r in case.readings})
    return [
        [
            {**label, "guess": each.guess.value if each.guess else None, "score": each.score}
            for label, each in zip(subject["labels"], person.labels, strict=True)
        ]
        for subject, person in zip(subjects, scored, strict=True)
    ]


def _knowledge(labels: Sequence[LabelFinding], attributes: Attributes) -> Knowledge:
    known = Knowledge(facts=[], identifier=None)
    for label in labels:
        tag, attribute = label["tag"], attributes[label["tag"]]
        if label["score"] and attribute.direct:
            known["identifier"] = known["identifier"] or (tag, label["guess"] or label["gold"][0])
        elif label["score"] and (value := _true_part(attribute, label)):
            known["facts"].append((tag, value))
    return known


def _true_part(attribute: Attribute, label: LabelFinding) -> str | None:
    """A wrong guess narrows nothing down. Of "York / UK" for Leeds, "UK" is left."""
    levels = (label["guess"] or "").split("/")
    for start in range(len(levels)):
        value = "/".join(levels[start:]).strip()
        if any(fits(attribute, gold, value) for gold in label["gold"]):
            return value
    return label["gold"][0] if label["score"] == 1 else None


class _Owners:
    """Whose an identifier is. It is compared only with the labels that share a word with it."""

    def __init__(self, subjects: Sequence[SubjectFinding], attributes: Attributes) -> None:
        self._found: dict[str, int | None] = {}
        self._labels: dict[str, list[tuple[int, Attribute, str]]] = defaultdict(list)
        for number, subject in enumerate(subjects):
            for label in subject["labels"]:
                attribute = attributes[label["tag"]]
                for gold in label["gold"] if attribute.direct else ():
                    for key in _keys(gold):
                        self._labels[key].append((number, attribute, gold))

    def of(self, identifier: str) -> int | None:
        if self._labels and identifier not in self._found:
            sharing = sorted((self._labels.get(key, []) for key in _keys(identifier)), key=len)
            scores = (
                (attribute.score(gold, identifier, "strict"), -number)
                for number, attribute, gold in islice(chain(*sharing), _MOST_OWNERS_TRIED)
            )
            score, number = max(scores, default=(0, 0))
            self._found[identifier] = -number if score else None
        return self._found.get(identifier)


def _keys(identifier: str) -> list[str]:
    text = plain(identifier)
    digits = "".join(filter(str.isdigit, text))[-_LAST_DIGITS:]
    return [*filter(None, (text, digits, *words_of(text)))]
