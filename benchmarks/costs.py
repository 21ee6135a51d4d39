"""What the speed benchmarks share: timing whole processes, a scratch folder and a Dask cluster."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from adversaries.models.hub import ENCODER
from adversaries.models.pipelines import LARGE, ensure_pipeline
from adversaries.support.cache import cache_folder
from spia_eval.datasets import open_dataset


@dataclass
class Cost:
    seconds: float
    # The peak of the resident memory, summed over the process and its children.
    gigabytes: float
    # Of the process alone.
    own_cpu_seconds: float
    own_gigabytes: float


def measure(*arguments: object, code: Path | None = None) -> Cost:
    """`code` is a folder that holds another version of spia-eval."""
    started, peak, own_peak, cpu = time.perf_counter(), 0, 0, 0.0
    process = psutil.Popen(
        [sys.executable, *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        env=os.environ | ({"PYTHONPATH": str(code)} if code else {}),
    )
    while process.poll() is None:
        with suppress(psutil.Error):
            sizes = [each.memory_info().rss for each in family(process)]
            peak, own_peak = max(peak, sum(sizes)), max(own_peak, sizes[0])
            cpu = sum(process.cpu_times()[:2])
            process.wait(timeout=0.2)
    if process.returncode:
        sys.exit(f"{arguments} ended with exit code {process.returncode}")
    return Cost(time.perf_counter() - started, peak / 1e9, cpu, own_peak / 1e9)


def spia_eval(*arguments: object, code: Path | None = None) -> Cost:
    return measure("-m", "spia_eval", *arguments, "--out", "run", code=code)


def family(process: psutil.Process) -> list[psutil.Process]:
    return [process, *process.children(recursive=True)]


def write(path: str, rows: Iterable[object]) -> str:
    with Path(path).open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def texts_of(dataset: str) -> list[dict]:
    return [{"id": each.id, "text": each.text} for each in open_dataset(dataset).documents()]


def short_texts(size: int, skip: int = 0) -> str:
    """Posts, comments and judgments' paragraphs. None repeats, since a sentence is read once."""
    part = Path(os.environ.get("SPIA_EVAL_DATA", ""), "synthpai/dev_150.jsonl")
    long = texts_of("tab") + texts_of(str(part) if part.is_file() else "synthpai")
    texts = {line.strip() for row in long for line in row["text"].splitlines() if len(line) > 40}
    pool = sorted(texts | {row["text"] for row in texts_of("panorama")})
    chosen = random.Random(0).sample(pool, skip + size)[skip:]
    return write("short.jsonl", ({"id": n, "text": text} for n, text in enumerate(chosen)))


@contextmanager
def in_scratch_folder() -> Iterator[None]:
    """With an empty cache of results, and the downloads of the real one."""
    ensure_pipeline(LARGE)
    ENCODER.ensure()
    with tempfile.TemporaryDirectory() as scratch:
        for download in ("pipelines", "datasets", "encoders"):
            Path(scratch, download).symlink_to(cache_folder(download))
        if data := os.environ.get("SPIA_EVAL_DATA"):
            os.environ["SPIA_EVAL_DATA"] = str(Path(data).resolve())
        os.environ["SPIA_EVAL_CACHE"] = scratch
        os.chdir(scratch)
        yield


@contextmanager
def dask_cluster(workers: int) -> Iterator[tuple[str, psutil.Process, list[psutil.Process]]]:
    """Its address, its scheduler and its workers, on loopback. They have loaded nothing yet."""
    from distributed import Client

    def start(*arguments: str) -> psutil.Process:
        local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        command = [sys.executable, "-m", "dask", *arguments, *local, "--scheduler-file", file]
        return psutil.Popen(command, stderr=subprocess.DEVNULL)

    file = f"scheduler-{time.time_ns()}.json"
    started = [start("scheduler", "--port", "0")]
    started += [start("worker", "--nthreads", "1") for _ in range(workers)]
    try:
        with Client(scheduler_file=file, set_as_default=False) as client:
            client.wait_for_workers(workers)
            address = client.scheduler.address
        yield address, started[0], started[1:]
    finally:
        for process in [each for top in started for each in family(top)]:
            with suppress(psutil.Error):
                process.kill()
