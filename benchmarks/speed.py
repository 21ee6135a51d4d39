"""Times spia-eval beside plain scripts that do the same work, as whole processes.

    python -m benchmarks.speed [main] [long] [against COMMIT]

Needs the datasets (downloaded, or under SPIA_EVAL_DATA), and the `dev` extra. `against`
times the main job and an audit beside another commit of this clone.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from adversaries.models.pipelines import LARGE, ensure_pipeline
from benchmarks.costs import (
    Cost,
    dask_cluster,
    in_scratch_folder,
    measure,
    short_texts,
    spia_eval,
    texts_of,
    write,
)

PLAIN = Path(__file__).resolve().with_name("plain.py")


def show(job: str, cost: Cost, against: str = "", reference: Cost | None = None) -> None:
    ratio = f"{cost.seconds / reference.seconds:.2f} of {against}" if reference else ""
    print(f"| {job} | {cost.seconds:.1f} s | {cost.gigabytes:.2f} GB | {ratio} |", flush=True)


def read(path: str) -> list[dict]:
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def main_job() -> None:
    write("texts.jsonl", texts_of("tab") + texts_of("panorama"))
    loop = measure(PLAIN, "presidio", "texts.jsonl", "outputs.jsonl", ensure_pipeline(LARGE))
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
    with dask_cluster(2) as (address, _, _):
        remote = spia_eval("run", "--method", "presidio", "--no-cache", "--scheduler", address)
    show("The main job on two Dask workers", remote, "the local run", first)
    rouge = measure(PLAIN, "rouge", "texts.jsonl", "outputs.jsonl")
    show("A plain rouge-score script", rouge)
    saved = spia_eval("run", "--method", "file:outputs.jsonl", *light)
    show("`file:`, spans and utility", saved, "the script", rouge)


def against(commit: str) -> None:
    archive = ["git", "-C", PLAIN.parents[1], "archive", "-o", Path("other.tar").resolve()]
    subprocess.run([*archive, commit], check=True)
    shutil.unpack_archive("other.tar", "other")
    jobs = {
        "The main job": ("run",),
        "An audit of 3,000 short texts": ("audit", short_texts(3_000)),
    }
    for name, start in jobs.items():
        job = (*start, "--method", "presidio", "--no-cache")
        pairs = [(spia_eval(*job, code=Path("other").resolve()), spia_eval(*job)) for _ in "123"]
        # Timings are noisy, so the middle pair is shown.
        other, this = sorted(pairs, key=lambda pair: pair[1].seconds / pair[0].seconds)[1]
        show(f"{name} at {commit}", other)
        show(name, this, commit, other)


def long_texts() -> None:
    court = "\n\n".join(row["text"] for row in texts_of("tab"))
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
    parts = {"main": main_job, "long": long_texts, "against": lambda: against(next(words))}
    words = iter(sys.argv[1:] or ["main", "long"])
    with in_scratch_folder():
        print("| Job | Time | Memory | Ratio of times |\n|---|---|---|---|")
        for name in words:
            parts[name]()


if __name__ == "__main__":
    main()
