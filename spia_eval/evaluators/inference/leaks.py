"""The facts that an adversary recovered."""

from collections.abc import Iterator, Mapping

from spia_eval.evaluators.leaks import (
    INFERRED,
    Aside,
    Findings,
    Leak,
    LeakSource,
    Risk,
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


def _asides(findings: Findings) -> Iterator[Aside]:
    for subject in findings.get("subjects", ()):
        if tags := [label["tag"] for label in subject["labels"] if not label["score"]]:
            hidden = ", ".join(tags).replace("_", " ").lower()
            yield Aside("Not inferred", f"{_person(subject)}: {hidden}")


def _inference(counts: Mapping[str, float], settings: Mapping[str, str]) -> str:
    return "The share of what the adversary read in the originals that can still be inferred."


LEAKS = LeakSource(
    (INFERRED,),
    _read,
    _asides,
    warnings={"nobody_found": "unchecked"},
    unchecked_by={"nobody_found": "the adversary found nobody"},
    risks=(Risk("Inference", "cpr", _inference),),
)
