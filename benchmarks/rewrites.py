"""How well the keyless figures agree with a frontier model's reading of rewrites.

    python benchmarks/rewrites.py [--part aside|dev] [--only utility,cpr,cues,cost]

It needs ../shared. The rewrites in data/rewrites.jsonl and the ratings in data/rewrites_ratings.csv
are model-written and model-labelled, and their people are fictional. `meaning` is a rating from 1
to 10, and `leaked` the sum of the gold labels that the output still gives away. Both were given
before any score was seen. The constants were chosen on `dev`, so report `aside`, and tune nothing
on it.
"""

import argparse
import csv
import json
import logging
import multiprocessing
import os
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from scipy.stats import spearmanr

import spia_eval
from adversaries.attributes import SPIA
from adversaries.offline import OfflineAdversary
from adversaries.text.language import foreign_language
from spia_eval.datasets import open_dataset
from spia_eval.documents import Document, Output
from spia_eval.evaluators.base import Case, Readings, applies
from spia_eval.evaluators.inference import InferenceEvaluator
from spia_eval.evaluators.spans import SpanEvaluator
from spia_eval.evaluators.utility import UtilityEvaluator

ROOT = Path(__file__).parents[1]
SHARED, DATA = ROOT.parent / "shared", ROOT / "benchmarks" / "data"
REAL, CASES = SHARED / "data" / "rewrites", SHARED / "cases" / "rewrites"
SAMPLES = ROOT / "spia_eval" / "datasets" / "samples"
PUBLISHED = ("biographies", "tab")


def rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def id_of(row: dict) -> str:
    return row.get("id") or row.get("sample_id") or row["metadata"]["data_id"]


def text_of(row: dict) -> str:
    return row.get("text") or row["document"]


class Corpus:
    """The rated outputs of one part, and runs of the toolkit over them."""

    def __init__(self, part: str, scratch: Path) -> None:
        own, biographies = rows(DATA / "rewrites.jsonl"), rows(REAL / "biographies.jsonl")
        originals = [
            *({"id": row["id"], "text": row["text"]} for row in biographies),
            *({"id": r["id"], "text": r["text"]} for r in own if r["method"] == "original"),
            *rows(REAL / "tab.jsonl"),
            *rows(SHARED / "data" / "spia" / "spia_panorama_151.jsonl"),
            *rows(SAMPLES / "sample.jsonl"),
            *rows(SAMPLES / "qlb_sample.jsonl"),
        ]
        self._originals = {id_of(row): row for row in originals}
        self._outputs = {(row["id"], row["method"]): row["text"] for row in own}
        self._outputs |= {(row["id"], "rupta"): row["anon"] for row in biographies}
        for path in [*REAL.glob("tab_*.jsonl"), *CASES.glob("panorama_*.jsonl")]:
            method = path.stem.partition("_")[2]
            self._outputs |= {(row["id"], method): row["anonymized_text"] for row in rows(path)}
        # By source and method, the ratings by id.
        self.rated: dict[tuple[str, str], dict[str, dict]] = defaultdict(dict)
        with (DATA / "rewrites_ratings.csv").open(newline="") as file:
            for row in csv.DictReader(file):
                if row["part"] == part:
                    self.rated[row["source"], row["method"]][row["id"]] = row
        self._scratch = scratch

    def run(self, source: str, method: str, like: str = "", **options: object) -> spia_eval.Run:
        """On the documents that are rated for the method, or for the one that it is `like`."""
        ids = list(self.rated[source, like or method])
        path = self.path = self._scratch / f"{source}.jsonl"
        path.write_text("".join(json.dumps(self._originals[id]) + "\n" for id in ids))
        saved = {text_of(self._originals[id]): self._outputs.get((id, method)) for id in ids}
        anonymizer = {"presidio": "presidio", "cut": first_third}.get(method, lambda t: saved[t])
        job = spia_eval.audit if source in ("own", "biographies") else spia_eval.run
        arguments = (path, anonymizer) if job is spia_eval.audit else (anonymizer, path)
        out = tempfile.mkdtemp(dir=self._scratch)
        return job(*arguments, out=out, jobs=1, progress=False, **options)


def first_third(text: str) -> str:
    words = text.split()
    return " ".join(words[: len(words) // 3])


def values(run: spia_eval.Run) -> dict[str, float]:
    return {name: estimate.value for name, estimate in run.results[0].metrics.items()}


def utility(corpus: Corpus) -> None:
    print(f"{'':24}{'outputs':>8}{'rating':>8}{'kept':>8}{'faithful':>9}{'ROUGE-L':>8}")
    scored = []
    for (source, method), rated in list(corpus.rated.items()):
        if source == "qlb-sample" or not rated:
            continue
        run = corpus.run(source, method, evaluators="utility")
        ratings = {id: float(row["meaning"]) for id, row in rated.items()}
        scored += [(source, ratings[r.id], r.evaluations["utility"].counts) for r in run.records()]
        found = values(run)
        print(
            f"{source + ' ' + method:24}{len(rated):8}{fmean(ratings.values()):8.1f}"
            f"{found['meaning_kept']:8.2f}{found['faithful']:9.2f}{found['rouge_l']:8.2f}"
        )
    for name, chosen in (
        ("all outputs", scored),
        ("published systems", [each for each in scored if each[0] in PUBLISHED]),
    ):
        agreement = {
            metric: spearmanr([(rating, counts[metric]) for _, rating, counts in chosen])[0]
            for metric in ("meaning_kept", "rouge_l")
        }
        shown = ", ".join(f"{metric} {value:.2f}" for metric, value in agreement.items())
        print(f"Spearman with the ratings, {name} ({len(chosen)}): {shown}")


def cpr(corpus: Corpus) -> None:
    print(f"{'':24}{'reading':>8}{'CPR':>8}{'gap':>8}{'original':>9}")
    gaps = []
    for (source, method), rated in list(corpus.rated.items()):
        if rated and all(row["leaked"] for row in rated.values()):
            run = corpus.run(source, method, evaluators="inference")
            labels = run.results[0].counts["inference"]["labels"]
            read = 1 - sum(float(row["leaked"]) for row in rated.values()) / labels
            found = values(run)
            gaps.append(found["cpr"] - read)
            voids = " void" * any(warning.voids for warning in run.results[0].warnings)
            print(
                f"{source + ' ' + method:24}{read:8.2f}{found['cpr']:8.2f}{gaps[-1]:+8.2f}"
                f"{found['cpr_original']:9.2f}{voids}"
            )
    print(f"Distance: {fmean(map(abs, gaps)):.2f} on average, {max(map(abs, gaps)):.2f} at worst")


def cues(corpus: Corpus) -> None:
    for method in ("reworded", "removed"):
        found = values(corpus.run("qlb-sample", method, evaluators="cues"))
        shown = (f"{name} {found[name]:.2f}" for name in ("groups_broken", "keep_retention"))
        print(f"Cues {method}: {', '.join(shown)}")


def cost(corpus: Corpus) -> None:
    """CPU time to read and score saved outputs, once the models are loaded."""
    adversary = OfflineAdversary(SPIA)
    evaluators = SpanEvaluator("strict"), InferenceEvaluator("strict"), UtilityEvaluator("strict")

    def pairs(source: str, method: str, like: str) -> list[tuple[Document, str]]:
        run = corpus.run(source, method, like, evaluators="utility")
        documents = open_dataset(corpus.path).documents()
        return list(zip(documents, [record.output for record in run.records()], strict=True))

    def score(cases: list[tuple[Document, str]]) -> None:
        for document, output in cases:
            readings = Readings(*adversary.infer([output, document.text]), traits=adversary.traits)
            for evaluator in (each for each in evaluators if applies(each, document)):
                evaluator.evaluate(Case(document, Output(output), [readings]))

    def seconds(cases: list[tuple[Document, str]]) -> float:
        """In a fork, so that no measurement remembers another's answers."""
        process = multiprocessing.get_context("fork").Process(target=score, args=[cases])
        before = os.times().children_user
        process.start()
        process.join()
        assert process.exitcode == 0
        return os.times().children_user - before

    score(pairs("sample", "para", "para"))
    foreign_language("Der Detektor wird auch geladen, bevor die Zeit gemessen wird.", ["en"])
    for source, method in (("panorama", "para"), ("tab", "dou")):
        masked, reworded = (seconds(pairs(source, each, method)) for each in ("presidio", method))
        print(f"{source} {method}: {reworded:.1f} s, {reworded / masked:.1f} times Presidio's")


if __name__ == "__main__":
    sections = {each.__name__: each for each in (utility, cpr, cues, cost)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--part", choices=("aside", "dev"), default="aside")
    parser.add_argument("--only", default=",".join(sections))
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        corpus = Corpus(arguments.part, Path(folder))
        for name in arguments.only.split(","):
            sections[name](corpus)
