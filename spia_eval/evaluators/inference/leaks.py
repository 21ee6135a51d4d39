"""The facts that an adversary recovered."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from spia_eval.evaluators.leaks import (
    INFERRED,
    TRACE,
    Aside,
    Findings,
    Leak,
    LeakSource,
    Risk,
    deduct,
    places_of,
    quotation_of,
)

_SOURCES = {
    "readable": "stands in the output",
    "carried": "the output still tells what gave it away",
}


def _read(findings: Findings, output: str) -> Iterator[Leak]:
    for subject in findings.get("subjects", ()):
        for label in subject["labels"]:
            if label["score"] > 0:
                yield Leak(
                    INFERRED,
                    label["tag"],
                    label["guess"] or label["gold"][0],
                    quotation_of(label, output),
                    places=places_of(label),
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
        if tags := [label["tag"] for label in subject["labels"] if not label["score"]]:
            hidden = ", ".join(tags).replace("_", " ").lower()
            yield Aside("Not inferred", f"{_person(subject)}: {hidden}")


def _inference(counts: Mapping[str, float], settings: Mapping[str, str]) -> str:
    return "The share of what the adversary read in the originals that can still be inferred."


def _without(
    counts: dict[str, float], findings: Findings, dismissed: Sequence[Leak], left: Sequence[Leak]
) -> None:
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
    risks=(Risk("Inference", "cpr", _inference),),
    without=_without,
)
