"""Times spia-eval beside plain scripts that do the same work, as whole processes.

    python benchmarks/speed.py [main] [audit] [long]

Needs TAB and PANORAMA (downloaded, or under SPIA_EVAL_DATA) and the `test` extra.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import psutil

from adversaries.models.pipelines import LARGE, ensure_pipeline
from adversaries.support.cache import cache_folder
from spia_eval.datasets import open_dataset

PLAIN = Path(__file__).with_name("plain.py")


@dataclass
class Cost:
    seconds: float
    gigabytes: float


def measure(*arguments: object) -> Cost:
    """Wall time, and the peak of the resident memory summed over the process and its children."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
            process.wait(timeout=0.25)
    if process.returncode:
        sys.exit(f"{arguments} ended with exit code {process.returncode}")
    return Cost(time.perf_counter() - started, peak / 1e9)


def spia_eval(*arguments: object, out: str = "run") -> Cost:
    return measure("-m", "spia_eval", *arguments, "--out", out)


def show(job: str, cost: Cost, against: str = "", reference: Cost | None = None) -> None:
    ratio = f"{cost.seconds / reference.seconds:.2f} of {against}" if reference else ""
    print(f"| {job} | {cost.seconds:.1f} s | {cost.gigabytes:.2f} GB | {ratio} |", flush=True)


def write(path: str, rows: object) -> str:
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def read(path: str) -> list[dict]:
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def main_job(texts: dict[str, list[dict]], pipeline: Path) -> None:
    write("texts.jsonl", texts["tab"] + texts["panorama"])
    loop = measure(PLAIN, "presidio", "texts.jsonl", "outputs.jsonl", pipeline)
    show("A plain Presidio loop", loop)
    light = ("--evaluators", "spans,utility", "--no-cache")
    cost = spia_eval("run", "--method", "presidio", *light)
    show("`presidio`, spans and utility", cost, "the loop", loop)
    ours = {row["id"]: sorted(row["spans"]) for row in read("run/records.jsonl")}
    if ours != {row["id"]: sorted(row["entities"]) for row in read("outputs.jsonl")}:
        sys.exit("The spans differ from the plain loop's.")
    first = spia_eval("run", "--method", "presidio", "--no-cache")
    show("The main job", first, "the loop", loop)
    show("The main job again", spia_eval("run", "--method", "presidio"), "the first run", first)
    rouge = measure(PLAIN, "rouge", "texts.jsonl", "outputs.jsonl")
    show("A plain rouge-score script", rouge)
    saved = spia_eval("run", "--method", "file:outputs.jsonl", *light)
    show("`file:`, spans and utility", saved, "the script", rouge)


def audits(texts: dict[str, list[dict]], _: Path) -> None:
    costs = []
    for size in (3_000, 30_000):
        # Numbered, so that no post is served from another's stored result.
        posts = enumerate(islice(cycle(texts["panorama"]), size))
        write("posts.jsonl", ({"id": n, "text": f"{p['text']} (post {n})"} for n, p in posts))
        costs.append(spia_eval("audit", "posts.jsonl", "--method", "presidio", "--no-cache"))
    show("An audit of 3,000 posts", costs[0])
    show("An audit of 30,000 posts", costs[1], "3,000", costs[0])


def long_texts(texts: dict[str, list[dict]], _: Path) -> None:
    court = "\n\n".join(row["text"] for row in texts["tab"])
    words = court.split()[:20_000]
    masked = " ".join("<X>" if word[0].isupper() else word for word in words)
    write("pair.jsonl", [labelled(" ".join(words))])
    write("masked.jsonl", [{"id": "long", "anonymized_text": masked}])
    light = ("--evaluators", "spans,utility", "--no-cache")
    pair = spia_eval("run", "--dataset", "pair.jsonl", "--method", "file:masked.jsonl", *light)
    show("A pair of 20,000-word texts, spans and utility", pair)
    write("million.jsonl", [labelled((court * 2)[:1_000_000])])
    million = spia_eval("run", "--dataset", "million.jsonl", "--method", "presidio", *light)
    show("A million characters through Presidio, spans and utility", million)
    (record,) = read("run/records.jsonl")
    if record["evaluations"]["spans"]["findings"]["missed"]:
        sys.exit("The address at the end of the text was not masked at its true offsets.")


def labelled(text: str) -> dict:
    address = "ana.ruiz@example.com"
    span = {"start_offset": len(text) + 1, "end_offset": len(text) + 1 + len(address)}
    label = {"entity_id": "1", "entity_type": "CODE", "identifier_type": "DIRECT"}
    return {"id": "long", "text": f"{text} {address}", "entities": [span | label]}


def main() -> None:
    parts = {"main": main_job, "audit": audits, "long": long_texts}
    pipeline = ensure_pipeline(LARGE)
    texts = {
        name: [{"id": each.id, "text": each.text} for each in open_dataset(name).documents()]
        for name in ("tab", "panorama")
    }
    with tempfile.TemporaryDirectory() as scratch:
        # An empty cache of results, with the downloads of the real one.
        for download in ("pipelines", "datasets"):
            Path(scratch, download).symlink_to(cache_folder(download))
        if data := os.environ.get("SPIA_EVAL_DATA"):
            os.environ["SPIA_EVAL_DATA"] = str(Path(data).resolve())
        os.environ["SPIA_EVAL_CACHE"] = scratch
        os.chdir(scratch)
        print("| Job | Time | Memory | Ratio of times |\n|---|---|---|---|")
        for name in sys.argv[1:] or parts:
            parts[name](texts, pipeline)


if __name__ == "__main__":
    main()
