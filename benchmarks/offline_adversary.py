"""How much the offline adversary recovers, how it bears edits, and what it costs.

Prints Markdown tables, scored under `strict` with no judge. But for `ordinary` it prints totals
only, so that the held-out documents stay unseen.
Usage: python -m benchmarks.offline_adversary [TABLE...] [--development-only]
"""

import argparse
import hashlib
import json
import os
import random
import re
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from faker import Faker

import spia_eval
from adversaries.attributes import SENSITIVE, TAGS
from adversaries.models.pipelines import LARGE, load_pipeline
from adversaries.offline import OfflineAdversary
from adversaries.profile import LABEL_CERTAINTY, Subject
from spia_eval.datasets import open_dataset
from spia_eval.documents import Document
from spia_eval.evaluators.inference.matching import Gold
from training.read_corpus import posts

SHUFFLES = 5
DATA = Path(os.environ.get("SPIA_EVAL_DATA", ""))
SYNTHPAI = DATA / "synthpai/dev_150.jsonl"
SYNTHPAI_AFTER_AZURE = DATA / "synthpai/dev_150_azure.jsonl"
MASKERS = ("presidio", "spacy", "oracle")


@dataclass
class Score:
    earned: Counter[str] = field(default_factory=Counter)
    labels: Counter[str] = field(default_factory=Counter)
    # Guesses on labelled attributes, and those that earned credit, by certainty.
    guesses: Counter[int] = field(default_factory=Counter)
    credited: Counter[int] = field(default_factory=Counter)

    @property
    def recovered(self) -> float:
        return self.earned.total() / self.labels.total()


def score(documents: Sequence[Document], readings: Iterable[Sequence[Subject]]) -> Score:
    total = Score()
    for document, reading in zip(documents, readings, strict=True):
        for subject in Gold(document.subjects or (), "strict").by_rules(reading):
            guessed = reversed(subject.paired_with.attributes if subject.paired_with else ())
            certainties = {guess.tag: guess.certainty for guess in guessed}
            for scored in subject.labels:
                tag = scored.label.tag
                total.labels[tag] += 1
                total.earned[tag] += scored.score
                if tag in certainties:
                    total.guesses[certainties[tag]] += 1
                    total.credited[certainties[tag]] += scored.score > 0
    return total


def by_chance(documents: Sequence[Document], readings: Sequence[Sequence[Subject]]) -> float:
    """What it recovers of each document from its reading of another."""
    shifts = random.Random(0).sample(range(1, len(documents)), SHUFFLES)
    shuffled = ([*readings[shift:], *readings[:shift]] for shift in shifts)
    return sum(score(documents, others).recovered for others in shuffled) / SHUFFLES


def load_splits(development_only: bool) -> dict[str, list[Document]]:
    tab = sorted(open_dataset("tab").documents(), key=lambda document: document.id)
    splits = {"TAB, development": tab[:72]}
    if not development_only:
        splits["TAB, held out"] = tab[72:]
    development = DATA / "spia/spia_panorama_dev_190.jsonl"
    if development.is_file():
        splits["PANORAMA, development"] = list(open_dataset(development).documents())
    if not development_only:
        splits["PANORAMA, held out"] = list(open_dataset("panorama").documents())
        splits["`sample`, held out"] = list(open_dataset("sample").documents())
    return splits


def print_table(columns: Iterable[str], rows: dict[str, list[str]]) -> None:
    names = list(columns)
    print("| | " + " | ".join(names) + " |\n|---|" + "---:|" * len(names))
    for name, cells in rows.items():
        print(f"| {name} | {' | '.join(cells)} |")
    print()


def share(part: float, whole: int) -> str:
    return f"{part / whole:.2f} ({whole:,})" if whole else "–"


def report_recovery(development_only: bool) -> None:
    splits = load_splits(development_only)
    summary: dict[str, list[str]] = {}
    scores = []
    for documents in splits.values():
        readings = OfflineAdversary().infer([document.text for document in documents])
        scores.append(total := score(documents, readings))
        gold_people = sum(len(document.subjects or ()) for document in documents)
        cells = summarise(documents, readings, total)
        cells["People listed for each gold one"] = f"{sum(map(len, readings)) / gold_people:.2f}"
        for name, cell in cells.items():
            summary.setdefault(name, []).append(cell)
    print_table(splits, summary)
    print_by_tag(splits, scores)


def summarise(
    documents: Sequence[Document], readings: Sequence[Sequence[Subject]], total: Score
) -> dict[str, str]:
    sure = range(LABEL_CERTAINTY, 6)
    return {
        "Documents": str(len(documents)),
        "Labels recovered": share(total.earned.total(), total.labels.total()),
        "Recovered by chance": f"{by_chance(documents, readings):.2f}",
        "Guesses of certainty 3 or more that earn credit": share(
            sum(total.credited[level] for level in sure),
            sum(total.guesses[level] for level in sure),
        ),
    }


def print_by_tag(columns: Iterable[str], scores: Sequence[Score]) -> None:
    tags = (tag for tag in TAGS if any(each.labels[tag] for each in scores))
    print_table(columns, {t: [share(s.earned[t], s.labels[t]) for s in scores] for t in tags})


def is_development_author(name: str) -> bool:
    return hashlib.sha256(name.encode()).digest()[0] % 2 == 0


def report_hints(development_only: bool) -> None:
    """SynthPAI, before and after Azure's anonymizer."""
    authors = list(open_dataset(SYNTHPAI).documents())
    masked = {each.id: each.text for each in open_dataset(SYNTHPAI_AFTER_AZURE).documents()}
    splits = {"Development": [each for each in authors if is_development_author(each.id)]}
    if not development_only:
        splits["Held out"] = [each for each in authors if not is_development_author(each.id)]
    summary: dict[str, list[str]] = {}
    scores = []
    for documents in splits.values():
        readings = OfflineAdversary().infer([document.text for document in documents])
        scores.append(total := score(documents, readings))
        after = score(documents, OfflineAdversary().infer([masked[d.id] for d in documents]))
        cells = summarise(documents, readings, total)
        cells["Recovered after Azure"] = f"{after.recovered:.2f}"
        for name, cell in cells.items():
            summary.setdefault(name, []).append(cell)
    print_table(splits, summary)
    print_by_tag(splits, scores)


def report_masked(_: bool) -> None:
    """The CPR that `spia-eval run` gives."""
    with tempfile.TemporaryDirectory() as folder:
        run = spia_eval.run(MASKERS, ["tab", "panorama"], evaluators="inference", out=folder)
    rows: dict[str, list[str]] = {}
    for result in run.results:
        rows.setdefault(result.dataset, []).append(f"{result.metrics['cpr'].value:.2f}")
    print_table(MASKERS, rows)


def sensitive_rows(name: str) -> list[dict[str, str]]:
    lines = Path(__file__).with_name("data").joinpath(f"sensitive_{name}.jsonl").read_bytes()
    return [json.loads(line) for line in lines.splitlines()]


def report_ordinary(_: bool) -> None:
    """Some real posts do give a fact away, so each finding is printed to be read."""
    sets = {"Chats, prompts, logs and code": [row["text"] for row in sensitive_rows("ordinary")]}
    if (DATA / "identifiers/wnut17.jsonl").is_file():
        sets["WNUT-17 posts, not trained on"] = list(posts(DATA, held_out=True).values())
    for name, texts in sets.items():
        found = [
            fact
            for people in OfflineAdversary(SENSITIVE).infer(texts)
            for person in people
            for fact in person.attributes
            if fact.certainty >= LABEL_CERTAINTY
        ]
        print(f"{name}: {len(found)} sensitive facts in {len(texts):,} texts")
        print(*(f"- {fact.tag}, {fact.value}: {fact.evidence!r}" for fact in found), "", sep="\n")


def report_sensitive(development_only: bool) -> None:
    """Only what an audit would take for a label counts as found, or as an alarm."""
    names = ["dev"] if development_only else ["dev", "test"]
    table: dict[str, list[str]] = {}
    for name in names:
        rows = sensitive_rows(name)
        readings = OfflineAdversary(SENSITIVE).infer([row["text"] for row in rows])
        outcomes: dict[str, list[bool]] = {}
        for row, people in zip(rows, readings, strict=True):
            for measure, outcome in sensitive_outcomes(row, people).items():
                outcomes.setdefault(measure, []).append(outcome)
        for measure, found in sorted(outcomes.items()):
            table.setdefault(measure, []).append(share(sum(found), len(found)))
    print_table(names, table)


def sensitive_outcomes(row: dict[str, str], people: Sequence[Subject]) -> dict[str, bool]:
    tag, facts = row["topic"], (fact for person in people for fact in person.attributes)
    sure = [fact.value for fact in facts if fact.tag == tag and fact.certainty >= LABEL_CERTAINTY]
    if row["kind"] == "mention":
        return {"False alarms on mere mentions": bool(sure)}
    is_right = any(SENSITIVE.score(tag, row["value"], value, "strict") for value in sure)
    return {
        "Found": bool(sure),
        f"Found, if {row['kind']}": bool(sure),
        "Found, with a value that earns credit": is_right,
    }


def with_surrogates(document: Document) -> str:
    """Each word of a labelled name becomes an invented one, of whichever sex comes up."""
    faker = Faker("en_US")
    faker.seed_instance(document.id)
    text = document.text
    attributes = (each for subject in document.subjects or () for each in subject.attributes)
    for name in (each.value for each in attributes if each.tag == "NAME"):
        words = re.findall(r"[^\W\d_]{3,}", name)
        for word in words:
            surrogate = faker.last_name() if word == words[-1] != name else faker.first_name()
            text = re.sub(rf"(?i)(?<![^\W\d_]){word}(?![^\W\d_])", surrogate, text)
    return text


def scrambled_case(document: Document) -> str:
    choose = random.Random(document.id).choice
    return "".join(choose((letter.lower(), letter.upper())) for letter in document.text)


EDITS: dict[str, Callable[[Document], str]] = {
    "Unchanged": lambda document: document.text,
    "Upper case": lambda document: document.text.upper(),
    "Lower case": lambda document: document.text.lower(),
    "Random case": scrambled_case,
    "Line breaks collapsed": lambda document: " ".join(document.text.split()),
    "Spaces doubled": lambda document: document.text.replace(" ", "  "),
    "Zero-width spaces throughout": lambda document: "\u200b".join(document.text),
    "Cyrillic look-alikes": lambda document: document.text.translate(str.maketrans("aeo", "аео")),
    "Surrogate names": with_surrogates,
}


def report_edits(_: bool) -> None:
    documents = list(open_dataset("sample").documents())
    rows = {}
    for name, edit in EDITS.items():
        readings = OfflineAdversary().infer(list(map(edit, documents)))
        rows[name] = [f"{score(documents, readings).recovered:.2f}"]
    print_table(["`sample`"], rows)


def cpu_seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def invented_people(length: int) -> str:
    faker = Faker("en_US")
    faker.seed_instance(length)
    return " ".join(f"{faker.name()} met {faker.name()}." for _ in range(length // 25))[:length]


def report_cost(_: bool) -> None:
    """No text is read twice, since what was read before costs far less."""
    splits, infer, nlp = load_splits(False), OfflineAdversary().infer, load_pipeline(LARGE)
    infer([each.text for each in splits["`sample`, held out"]])
    rows = {}
    for name in ("TAB, held out", "PANORAMA, held out"):
        texts = [each.text for each in splits[name]]
        reading = cpu_seconds(infer, texts)
        whole = cpu_seconds(list, nlp.pipe(texts, batch_size=32))
        rows[name] = [f"{reading:.1f}", f"{reading / whole:.2f}"]
    print_table(("CPU seconds", "÷ the whole spaCy pipeline"), rows)
    judgments, rows = "\n\n".join(each.text for each in splits["TAB, development"]), {}
    for length in (2_000, 20_000, 200_000):
        texts = [judgments[length // 9 :][:length], invented_people(length)]
        costs = (cpu_seconds(infer, [text]) / len(text) * 1e6 for text in texts)
        rows[f"{length:,} characters"] = [f"{cost:.0f}" for cost in costs]
    print_table(["Judgments, CPU µs a character", "Nothing but names"], rows)


REPORTS = {
    "cost": report_cost,
    "hints": report_hints,
    "sensitive": report_sensitive,
    "ordinary": report_ordinary,
    "recovery": report_recovery,
    "masked": report_masked,
    "edits": report_edits,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(REPORTS)}; all by default")
    parser.add_argument("--development-only", action="store_true")
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - set(REPORTS):
        parser.error(f"no such table: {', '.join(sorted(unknown))}")
    for name, report in REPORTS.items():
        if name == "hints" and not SYNTHPAI_AFTER_AZURE.is_file():
            print(f"No table of hints: it needs {SYNTHPAI} and {SYNTHPAI_AFTER_AZURE.name}.\n")
        elif name in (arguments.tables or REPORTS):
            report(arguments.development_only)


if __name__ == "__main__":
    main()
