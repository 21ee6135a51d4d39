"""The time and memory of a release, at two sizes.

    python -m benchmarks.release

The records of a small fictional audit are repeated, since a release reads each by itself.
"""

import json
from pathlib import Path

from benchmarks.costs import in_scratch_folder, measure, spia_eval, write
from benchmarks.scale import CHEAP_METHOD, ticket

AUDITED = 100


def main() -> None:
    Path("cheap.py").write_text(CHEAP_METHOD)
    data = write("tickets.jsonl", ({"id": n, "text": ticket(n)} for n in range(AUDITED)))
    spia_eval("audit", data, "--method", "py:cheap:mask", "--evaluators", "scan")
    records, summary = Path("run/records.jsonl"), Path("run/run.json")
    lines, stored = records.read_bytes(), json.loads(summary.read_bytes())
    for size in (100_000, 1_000_000):
        with records.open("wb") as file:
            file.writelines([lines] * (size // AUDITED))
        stored["results"][0]["documents"] = size
        summary.write_text(json.dumps(stored))
        cost = measure("-m", "spia_eval", "release", "run", "--out", "released.jsonl")
        print(f"{size:,} rows: {cost.seconds:.0f} s, {cost.gigabytes:.3f} GB", flush=True)


if __name__ == "__main__":
    with in_scratch_folder():
        main()
