"""What each versioned part answers on the bundled samples, as a short hash for each document.

After raising a part's version, record its answers: python -m tests.versions.answers
"""

import json
import os
import re
import tempfile
from functools import cache
from pathlib import Path

import spia_eval
from adversaries.attributes import choose_attributes
from adversaries.offline import OfflineAdversary
from adversaries.support.cache import digest
from spia_eval.datasets import open_dataset
from spia_eval.evaluators.registry import EVALUATORS

RECORDED = Path(__file__).with_name("answers.json")
METHODS = ("oracle", "presidio", "spacy")
PARTS = (
    *(f"method {name}" for name in METHODS),
    "adversary offline",
    *dict.fromkeys(f"evaluator {each.name}" for each in EVALUATORS),
)
# The parts of a signature that say which libraries and models answered.
OUTSIDE = ("_library", "_spacy", "_encoder")


def answers_of(part):
    kind, name = part.split()
    return {"method": methods, "adversary": adversaries, "evaluator": evaluators}[kind]()[name]


def entry(version, signature, answers):
    outside = {key: value for key, value in signature.items() if key.endswith(OUTSIDE)}
    return {
        "version": version,
        "with": outside,
        "answers": " ".join(digest(a)[:4] for a in answers),
    }


@cache
def methods():
    run = spia_eval.run(METHODS, "sample", evaluators="utility", jobs=1, progress=False)
    return {
        result.method: entry(
            result.settings.get("method_version", "1"),
            result.settings,
            [[each.output, each.spans] for each in run.records() if each.method == result.method],
        )
        for result in run.results
    }


@cache
def adversaries():
    offline = OfflineAdversary(choose_attributes("spia,sensitive"))
    read = offline.infer([each.text for each in open_dataset("sample").documents()])
    facts = [[[(a.tag, a.value) for a in each.attributes] for each in people] for people in read]
    return {"offline": entry(offline.version, offline.signature(), facts)}


def mask(text):
    return re.sub(r"(?<=[a-z] )[A-Z]\w+|\d{3}(?!\d)", "<X>", text)


def disguise(text):
    return mask(text).replace(" ", "_").replace("e", "3")


@cache
def evaluators():
    """With methods and an adversary of this file's, so that no other part moves the counts."""
    documents = list(open_dataset("sample").documents())
    people_in = {}
    for number, document in enumerate(documents):
        people_in[document.text] = people(document, lambda value: value)
        people_in[mask(document.text)] = people(document, lambda value: value.split()[-1])
        people_in[disguise(document.text)] = people_in[mask(document.text)][: number % 2]
    options = {"adversary": lambda text: people_in.get(text, []), "jobs": 1, "progress": False}
    rows = [each.text for each in documents]
    runs = [
        spia_eval.run([mask, disguise], ["sample", "qlb-sample"], **options),
        spia_eval.audit(rows, [mask, disguise], **options),
    ]
    found = {}
    for name in {each.name for each in EVALUATORS}:
        counts = [
            {count: round(n, 6) for count, n in record.evaluations[name].counts.items() if n}
            for run in runs
            for record in run.records()
            if name in record.evaluations
        ]
        key = f"{name}_version"
        (version,) = {r.settings[key] for run in runs for r in run.results if key in r.settings}
        found[name] = entry(version, {}, [counts[at::16] for at in range(16)])
    return found


def people(document, reworded):
    illness = {"tag": "HEALTH", "keyword": reworded("type 1 diabetes"), "certainty": 4}
    return [
        {
            "PIIs": [
                {"tag": each.tag, "keyword": reworded(each.value), "certainty": 4}
                for each in person.attributes
                if each.value.strip()
            ]
            + [illness] * person.target
        }
        for person in document.subjects
    ]


if __name__ == "__main__":
    recorded = json.loads(RECORDED.read_text()) if RECORDED.exists() else {}
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for part in PARTS:
            now, then = answers_of(part), recorded.get(part)
            if then is None or (now["version"], now["with"]) != (then["version"], then["with"]):
                recorded[part] = now
                print(f"Recorded {part}, version {now['version']}")
    RECORDED.write_text(json.dumps(recorded, indent=2, sort_keys=True) + "\n")
