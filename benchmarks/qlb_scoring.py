"""Times the QuasiLeak-Bench scorer against `json.loads` over the same lines, and on hard messages.

    SPIA_EVAL_DATA=FOLDER python benchmarks/qlb_scoring.py [--messages 5000] [--repeats 5]

The messages are copies, under new ids, of FOLDER/qlb/excerpt.jsonl or of --rows. Times are the
least CPU time of the repeats. Exits 1 if reading and scoring takes over 6 times `json.loads`, or a
hard message takes over half a second.
"""

import argparse
import json
import os
import random
import tempfile
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import qlb
from spia_eval.runs.detection.results import Scorer
from spia_eval.runs.detection.submissions import MessageChoice, Submission, score_file

MOST_RATIO = 6
MOST_SECONDS = 0.5

Row = dict[str, Any]


def imperfect_answer(row: Row, chance: random.Random) -> list[Row]:
    """Most HIDE groups and some others, with cues dropped, widened, borrowed or made up."""
    text, gold = row["document"], row["gold"]
    cues = {span["span_id"]: span for span in gold["spans"]}
    items = []
    for group in gold["groups"]:
        if chance.random() > (0.9 if group["attribute"] in row["policy"]["hide"] else 0.3):
            continue
        spans = [cues[id] for id in group["cue_ids"] if chance.random() < 0.85]
        if chance.random() < 0.3:
            spans.append(chance.choice(gold["spans"] + gold["distractors"]))
        wordings = [
            chance.choice(
                [
                    span["text"],
                    {"start": span["start"], "end": span["end"]},
                    text[text.rfind(" ", 0, span["start"] - 1) + 1 : span["end"]],
                ]
            )
            for span in spans
        ]
        items.append({"attribute": group["attribute"], "spans": wordings})
    return items


def write_corpus(rows: list[Row], size: int, gold: Path, predictions: Path) -> None:
    chance = random.Random(0)
    with (
        gold.open("w", encoding="utf-8") as out,
        predictions.open("w", encoding="utf-8") as answers,
    ):
        for number, row in enumerate(islice(cycle(rows), size)):
            id = f"{row['sample_id']}-{number}"
            answer = {"sample_id": id, "predictions": imperfect_answer(row, chance)}
            out.write(json.dumps(row | {"sample_id": id}, ensure_ascii=False) + "\n")
            answers.write(json.dumps(answer, ensure_ascii=False) + "\n")


def hard_message(cues_a_group: int, predictions: int) -> Callable[[], object]:
    """30 gold cues, and predictions that all compete for them."""
    chance = random.Random(0)
    cues = [(20 * n, 20 * n + 14) for n in range(30)]
    groups = [
        qlb.Group("age", tuple(cues[first : first + cues_a_group]))
        for first in range(0, len(cues), cues_a_group)
    ]
    message = qlb.Message("hard", "word word word word " * 200, qlb.Policy(("age",)), tuple(groups))
    spans = [*cues, *((start, end + 5) for start, end in cues)]
    size = max(4, cues_a_group)
    guesses = [qlb.Prediction("age", tuple(chance.sample(spans, size))) for _ in range(predictions)]
    return lambda: qlb.score_message(message, guesses)


def least_seconds(jobs: dict[str, Callable[[], object]], repeats: int) -> dict[str, float]:
    """The jobs take turns, so that a busy spell of the machine slows them all."""
    least = dict.fromkeys(jobs, float("inf"))
    for _ in range(repeats):
        for name, job in jobs.items():
            start = time.process_time()
            job()
            least[name] = min(least[name], time.process_time() - start)
    return least


def corpus_jobs(gold: Path, predictions: Path) -> dict[str, Callable[[], object]]:
    def parse() -> object:
        with gold.open(encoding="utf-8") as rows, predictions.open(encoding="utf-8") as answers:
            return sum(len(json.loads(line)) for lines in (rows, answers) for line in lines)

    def read_and_score() -> object:
        corpus, messages = MessageChoice(gold).under_one_policy()
        detections = Submission(predictions, corpus).detections(messages)
        return Scorer(corpus, qlb.Parameters(), 0).tally(detections).totals()

    return {
        "json.loads of each line": parse,
        "reading and scoring": read_and_score,
        "the same, with all intervals": lambda: score_file(
            MessageChoice(gold), predictions, qlb.Parameters(), 0
        ),
    }


def main() -> int:
    excerpt = Path(os.environ.get("SPIA_EVAL_DATA", ".")) / "qlb" / "excerpt.jsonl"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=Path, default=excerpt, help="real QLB rows, as JSON Lines")
    parser.add_argument("--messages", type=int, default=5000)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    if not arguments.rows.is_file():
        parser.error(f"{arguments.rows} is missing. Name a file of QLB rows with --rows.")
    with arguments.rows.open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]

    with tempfile.TemporaryDirectory() as folder:
        gold, predictions = Path(folder, "gold.jsonl"), Path(folder, "predictions.jsonl")
        write_corpus(rows, arguments.messages, gold, predictions)
        print(f"{arguments.messages:,} messages, {gold.stat().st_size / 1e6:.0f} MB")
        corpus = least_seconds(corpus_jobs(gold, predictions), arguments.repeats)
    baseline, scoring, _ = corpus.values()
    for name, seconds in corpus.items():
        print(f"  {name:<44}{seconds:6.3f} s {seconds / baseline:5.1f}x")

    print("One message with 30 gold cues")
    cases = {
        "15 pairs, 500 predicted groups": hard_message(2, 500),
        "10 trios, 500 predicted groups": hard_message(3, 500),
        "one group, 20 predictions of 30 spans each": hard_message(30, 20),
    }
    hard = least_seconds(cases, arguments.repeats)
    for name, seconds in hard.items():
        print(f"  {name:<44}{seconds:6.3f} s")
    return int(scoring > MOST_RATIO * baseline or max(hard.values()) > MOST_SECONDS)


if __name__ == "__main__":
    raise SystemExit(main())
