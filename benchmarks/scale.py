"""How many Dask workers one client can feed, and what a million documents take.

    python -m benchmarks.scale [client] [million]

Needs the datasets (downloaded, or under SPIA_EVAL_DATA), the `test` extra, and 5 GB of disk.
"""

import sys
from pathlib import Path

from benchmarks.costs import dask_cluster, family, in_scratch_folder, short_texts, spia_eval, write

CHEAP_METHOD = r"""
import re

def mask(text):
    return re.sub(r"\S*[\d@]\S*", "<CODE>", text)
"""


def client() -> None:
    """The difference between two sizes leaves out what is paid once."""
    sizes, costs = (1_000, 4_400), []
    with dask_cluster(2) as (address, scheduler, workers):

        def cpu_seconds() -> list[float]:
            groups = [scheduler], [each for worker in workers for each in family(worker)]
            return [sum(sum(each.cpu_times()[:2]) for each in group) for group in groups]

        audit = ("--method", "presidio", "--no-cache", "--scheduler", address)
        spia_eval("audit", short_texts(150), *audit)
        for size, used in zip(sizes, (150, 150 + sizes[0]), strict=True):
            before, cost = cpu_seconds(), spia_eval("audit", short_texts(size, used), *audit)
            theirs = [now - then for now, then in zip(cpu_seconds(), before, strict=True)]
            costs.append((cost.own_cpu_seconds, *theirs))
    own, scheduling, working = (
        1000 * (large - small) / (sizes[1] - sizes[0]) for small, large in zip(*costs, strict=True)
    )
    print(f"CPU for a text: client {own:.2f} ms, scheduler {scheduling:.2f}, workers {working:.1f}")
    print(f"One client feeds {working / own:.0f} workers, and took {cost.own_gigabytes:.2f} GB")


def ticket(number: int) -> str:
    """Fictional. The cheap method misses the name that one in ten has."""
    who = "the customer" if number % 10 else "Ana Ruiz"
    return f"Please tell {who} at u{number}@example.org that the parcel is late."


def million(size: int = 1_000_000) -> None:
    Path("cheap.py").write_text(CHEAP_METHOD)
    data = write("tickets.jsonl", ({"id": n, "text": ticket(n)} for n in range(size)))
    audit = ("audit", data, "--method", "py:cheap:mask", "--evaluators", "scan,utility")
    for name in ("First run", "Again, from the cache"):
        cost = spia_eval(*audit, "--method-version", "1")
        print(
            f"{name}: {cost.seconds:.0f} s, {cost.gigabytes:.2f} GB in all; the client took "
            f"{1000 * cost.own_cpu_seconds / size:.2f} ms a text and {cost.own_gigabytes:.2f} GB",
            flush=True,
        )
    for file in [*Path().glob("*/*.sqlite"), *Path("run").iterdir()]:
        print(f"{file}: {file.stat().st_size / 1e6:,.1f} MB")


if __name__ == "__main__":
    parts = {"client": client, "million": million}
    with in_scratch_folder():
        for part in sys.argv[1:] or parts:
            parts[part]()
