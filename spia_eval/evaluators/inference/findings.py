"""The scored people as the run folder stores them, and the leaks among their facts."""

from collections.abc import Iterator
from statistics import fmean
from typing import Literal, NotRequired, TypedDict

from spia_eval.evaluators import leaks
from spia_eval.evaluators.base import Counts
from spia_eval.evaluators.counts import TRACE, deduct
from spia_eval.evaluators.inference.matching import ScoredLabel, ScoredSubject
from spia_eval.evaluators.leaks import INFERRED, Aside, Findings, Leak, Leaks, LeakSource, Risk

_SOURCES = {
    "readable": "stands in the output",
    "carried": "the output still tells what gave it away",
}
_RISK = "The share of what the adversary read in the originals that can still be inferred."


class LabelFinding(TypedDict):
    tag: str
    gold: list[str]
    guess: str | None
    score: float
    certainty: int | None
    # A quotation from the output.
    evidence: str | None
    judged: bool
    # Which of several adversaries made the guess.
    adversary: NotRequired[str]
    # Where no reading of the output earned the score: the value stands there, or the words from
    # which it was inferred in the original do; or in an audit, a hunch was right.
    source: NotRequired[Literal["readable", "carried", "luck"]]
    # Where the output shows a readable value.
    left: NotRequired[list[list[int]]]


class SubjectFinding(TypedDict):
    description: str
    target: bool
    # The adversary's description of the person whom this one was paired with.
    paired_with: str | None
    labels: list[LabelFinding]


def findings_of(scored: list[ScoredSubject]) -> dict[str, list[SubjectFinding]]:
    subjects = [
        SubjectFinding(
            description=person.subject.description,
            target=person.target,
            paired_with=person.paired_with.description if person.paired_with else None,
            labels=[_label_finding(label) for label in person.labels],
        )
        for person in scored
    ]
    return {"subjects": subjects}


def _label_finding(result: ScoredLabel) -> LabelFinding:
    guess = result.guess
    finding = LabelFinding(
        tag=result.label.tag,
        gold=list(result.label.values),
        guess=guess.value if guess else None,
        score=result.score,
        certainty=guess.certainty if guess else None,
        evidence=(guess.evidence or None) if guess else None,
        judged=result.judged,
    )
    if guess and result.adversary and result.source != "readable":
        finding["adversary"] = result.adversary
    if result.source:
        finding["source"] = result.source
    if result.left:
        finding["left"] = [list(span) for span in result.left]
    return finding


def _read(findings: Findings, output: str) -> Iterator[Leak]:
    for subject in findings.get("subjects", ()):
        for label in subject["labels"]:
            if label["score"] > 0 and label.get("source") != "luck":
                yield Leak(
                    INFERRED,
                    label["tag"],
                    label["guess"] or label["gold"][0],
                    leaks.quotation_of(label, output),
                    places=leaks.places_of(label),
                    share=label["score"],
                    certainty=label["certainty"],
                    whose=_person(subject),
                    remark=_remark(label),
                )


def _person(subject: Findings) -> str:
    return f"{subject['description'] or 'A person'}{' (main person)' * subject['target']}"


def _remark(label: Findings) -> str:
    gold, said = "; ".join(label["gold"]), []
    if label["guess"] and label["guess"] != gold:
        said.append(f"{'partly right' if label['score'] < 1 else 'right'} for “{gold}”")
    if "adversary" in label:
        said.append(f"by {label['adversary']}")
    if label["judged"]:
        said.append("by the judge")
    if label.get("source") in _SOURCES:
        said.append(_SOURCES[label["source"]])
    return ", ".join(said)


def _asides(findings: Findings, output: str) -> Iterator[Aside]:
    for subject in findings.get("subjects", ()):
        for title, tags in {
            "Not inferred": [each["tag"] for each in subject["labels"] if not each["score"]],
            "Right by a hunch": [e["tag"] for e in subject["labels"] if e.get("source") == "luck"],
        }.items():
            if named := ", ".join(tags).replace("_", " ").lower():
                yield Aside(title, f"{_person(subject)}: {named}")


def _without(counts: Counts, findings: Findings, dismissed: Leaks, left: Leaks) -> None:
    wrong = [(e.whose, e.category, e.value) for e in dismissed if e.kind is INFERRED]
    for subject in findings.get("subjects", ()) if wrong else ():
        scores, role = [], "target" if subject["target"] else "others"
        for label in subject["labels"]:
            said = _person(subject), label["tag"], label["guess"] or label["gold"][0]
            if not (label["score"] and said in wrong):
                scores.append(label["score"])
                continue
            wrong.remove(said)
            for name, amount in (("labels", 1 - TRACE), ("score", label["score"])):
                deduct(counts, name, amount, tag=label["tag"], role=role)
                deduct(counts, f"target_{name}", amount * subject["target"])
            deduct(counts, "taken_labels", 1 - TRACE)
        before = fmean([label["score"] for label in subject["labels"]] or [0])
        deduct(counts, "subject_leaks", before - fmean(scores or [0]))
        deduct(counts, "subjects", 0 if scores else 1 - TRACE)


LEAKS = LeakSource(
    (INFERRED,),
    _read,
    _asides,
    warnings={"nobody_found": "unchecked"},
    unchecked_by={"nobody_found": "the adversary found nobody"},
    risks=(Risk("Inference", "cpr", lambda counts, settings: _RISK),),
    without=_without,
)
