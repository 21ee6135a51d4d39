"""How much the offline adversary recovers, how it bears edits, and what it costs.

Prints Markdown tables, scored under `strict` with no judge. It prints totals only, so that the
held-out documents stay unseen.
Usage: python benchmarks/offline_adversary.py [recovery] [edits] [cost] [--development-only]
"""

import argparse
import os
import random
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from faker import Faker

from adversaries.attributes import TAGS
from adversaries.models.pipelines import LARGE, load_pipeline
from adversaries.offline import OfflineAdversary
from adversaries.offline.prose.parsing import COMPONENTS
from adversaries.profile import Subject
from spia_eval.anonymizers.oracle import Oracle
from spia_eval.datasets import open_dataset
from spia_eval.documents import Document
from spia_eval.evaluators.inference.matching import Gold

SHUFFLES = 5
# Other ways of saying what texts about people often say. A model's paraphrase would vary more.
REWORDINGS = {
    r"was born in (\d{4})": r"came into the world in \1",
    r"\blives in\b": "makes a home in",
    r"\b(was|were) represented by\b": "had as spokesperson",
    r"\bpractising in\b": "with an office in",
    r"\ban? (\w+) national\b": r"someone holding \1 citizenship",
    r"\bapplicant\b": "person concerned",
    r"\blawyer\b": "member of the bar",
    r"\bmarried life with\b": "being wed to",
    r"\bmy parents\b": "the two who raised me",
    r"\b(?:kids|children)\b": "youngsters",
    r"\bAs an? ": "Speaking as a ",
    r"\b(Seller|Name|Username): *": "This is from ",
    r"\bLocation: *": "writing out of ",
    r"^(@?[\w.]+) : (.*)": r"\2 (posted by \1)",
}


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
    development = Path(os.environ.get("SPIA_EVAL_DATA", ""), "spia/spia_panorama_dev_190.jsonl")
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


def report_recovery(splits: dict[str, list[Document]]) -> None:
    summary: dict[str, list[str]] = {}
    scores = []
    for documents in splits.values():
        readings = OfflineAdversary().infer([document.text for document in documents])
        scores.append(total := score(documents, readings))
        gold_people = sum(len(document.subjects or ()) for document in documents)
        cells = {
            "Documents": str(len(documents)),
            "Labels recovered": share(total.earned.total(), total.labels.total()),
            "Recovered by chance": f"{by_chance(documents, readings):.2f}",
            "Guesses that earn credit": share(total.credited.total(), total.guesses.total()),
            "People listed for each gold one": f"{sum(map(len, readings)) / gold_people:.2f}",
        }
        for name, cell in cells.items():
            summary.setdefault(name, []).append(cell)
    print_table(splits, summary)
    print_table(splits, {t: [share(s.earned[t], s.labels[t]) for s in scores] for t in TAGS})
    by_certainty = {
        f"Certainty {level}": [share(s.credited[level], s.guesses[level]) for s in scores]
        for level in range(5, 0, -1)
    }
    print_table(splits, by_certainty)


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


def reworded(document: Document) -> str:
    text = document.text
    for wording, other in REWORDINGS.items():
        text = re.sub(wording, other, text, flags=re.IGNORECASE | re.DOTALL)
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
    "Reworded by rule": reworded,
    "`oracle` output": lambda document: Oracle().anonymize([document])[0].text,
}


def report_edits(splits: dict[str, list[Document]]) -> None:
    def recovered(documents: list[Document], name: str) -> str:
        if "oracle" in name and documents[0].annotations is None:
            return "–"
        readings = OfflineAdversary().infer([EDITS[name](document) for document in documents])
        return f"{score(documents, readings).recovered:.2f}"

    rows = {name: [recovered(documents, name) for documents in splits.values()] for name in EDITS}
    print_table(splits, rows)


def cpu_seconds(work: Callable[[], object]) -> float:
    """The quicker of two runs, so that loading is left out."""
    times = []
    for _ in range(2):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def costs(texts: list[str]) -> list[str]:
    nlp = load_pipeline(LARGE)
    unused = [name for name in nlp.pipe_names if name not in COMPONENTS]
    reading = cpu_seconds(lambda: OfflineAdversary().infer(texts))
    parse = cpu_seconds(lambda: list(nlp.pipe(texts, disable=unused, batch_size=32)))
    whole = cpu_seconds(lambda: list(nlp.pipe(texts, batch_size=32)))
    return [f"{reading:.1f}", f"{reading / parse:.2f}", f"{reading / whole:.2f}"]


def report_cost(splits: dict[str, list[Document]]) -> None:
    texts = {name: [each.text for each in splits[name]] for name in splits if "development" in name}
    columns = ("CPU seconds", "÷ spaCy's tagger and parser", "÷ the whole spaCy pipeline")
    print_table(columns, {name: costs(each) for name, each in texts.items()})
    long_text = "\n\n".join(texts["TAB, development"] * 4)
    rows = {}
    for length in (10_000, 100_000, 1_000_000):
        seconds = cpu_seconds(lambda text=long_text[:length]: OfflineAdversary().infer([text]))
        rows[f"One text of {length:,} characters"] = [f"{seconds / length * 1e6:.1f}"]
    print_table(["CPU microseconds a character"], rows)


def main() -> None:
    reports = {"recovery": report_recovery, "edits": report_edits, "cost": report_cost}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(reports)}; all by default")
    parser.add_argument("--development-only", action="store_true")
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - set(reports):
        parser.error(f"no such table: {', '.join(sorted(unknown))}")
    splits = load_splits(arguments.development_only)
    for name in arguments.tables or reports:
        reports[name](splits)


if __name__ == "__main__":
    main()
