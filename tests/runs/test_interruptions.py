"""Ctrl-C, kill -9, a full disk, shared and damaged caches, and workers that die."""

import errno
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import spia_eval
from spia_eval.execution.stored_answers import StoredAnswers
from tests.helpers import NAMES, calls, failed_ids, row, score_spans, write_jsonl

STALLING = """
import os, time

def mask(text):
    print(text, file=open("seen", "a"))
    if "Ravi" in text and not os.path.exists("go"):
        open("stalled", "w").close()
        time.sleep(600)
    return "Somebody rang."
"""


def command(*arguments):
    return [sys.executable, "-m", "spia_eval", "run", "--evaluators", "spans", *arguments]


def earlier_run():
    return spia_eval.load_run(
        shutil.copytree(Path(__file__).with_name("format-1"), "out")
    ).to_json()


def wait_for(condition):
    for _ in range(2400):
        if condition():
            return
        time.sleep(0.05)
    raise AssertionError("it never happened")


def stored(name):
    return sum(
        StoredAnswers(file.parent.relative_to("cache").as_posix()).count()
        for file in Path("cache", name).rglob("*.sqlite")
    )


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_loses_nothing_and_carries_on(stop):
    earlier = earlier_run()
    Path("tool.py").write_text(STALLING)
    run = command("--method", "py:tool:mask", "--dataset", calls(), "--jobs", "1", "--out", "out")
    with subprocess.Popen(run, stderr=subprocess.PIPE, encoding="utf-8") as process:
        wait_for(lambda: Path("stalled").exists() and stored("unfinished") == 3)
        workers = psutil.Process(process.pid).children()
        process.send_signal(stop)
        messages = process.stderr.read()
    assert "Traceback" not in messages
    assert process.returncode == (-9 if stop == signal.SIGKILL else 130)
    assert ("3 outputs of py:tool:mask are kept" in messages) == (stop != signal.SIGKILL)
    assert workers
    wait_for(lambda: all(map(is_gone, workers)))
    assert spia_eval.load_run("out").to_json() == earlier
    if stop != signal.SIGKILL:
        return

    Path("go").touch()
    Path("seen").unlink()
    resumed = subprocess.run([*run, "--resume"], capture_output=True, encoding="utf-8", check=True)
    assert "Resuming an interrupted run: reusing 3 outputs" in resumed.stderr
    assert [line.split()[1] for line in Path("seen").read_text().splitlines()] == [
        name.split()[0] for name in NAMES[3:]
    ]
    assert sorted(path.name for path in Path("out").iterdir()) == [
        "records.jsonl",
        "report.html",
        "run.json",
    ]
    assert [record.output for record in spia_eval.load_run("out").records()] == [
        "Somebody rang."
    ] * 6


def test_a_full_disk_is_reported_and_the_earlier_run_stays():
    earlier = earlier_run()
    run = command("--method", "oracle", "--dataset", "sample", "--out", "out")
    full = subprocess.run(
        run,
        capture_output=True,
        encoding="utf-8",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert full.returncode == 3
    assert any(os.strerror(code) in full.stderr for code in (errno.EFBIG, errno.ENOSPC))
    assert "Traceback" not in full.stderr
    assert not list(Path("out").glob(".*"))
    assert spia_eval.load_run("out").to_json() == earlier
    assert score_spans("oracle", "sample", out="out").exit_code == 0


def test_two_runs_at_once_share_a_cache_and_get_their_own_folders():
    run = command("--method", "oracle", "--dataset", "sample", "--json")
    both = [subprocess.Popen(run, stdout=subprocess.PIPE) for _ in range(2)]
    first, second = (json.loads(process.communicate()[0])["results"] for process in both)
    assert first == second
    assert len(list(Path("spia-eval-runs").glob("*/run.json"))) == 2


def test_a_damaged_cache_is_made_again():
    def mask(text):
        return text.replace("Ruiz", "<PERSON>")

    first = score_spans(mask).results
    file = Path("cache/evaluations/answers.sqlite")
    sound = file.read_bytes()
    assert b": 1" in sound
    for damaged in (
        sound.replace(b": 1", b": 0"),
        sound[:5000],
        sound[:4096] + b"\xff" * (len(sound) - 4096),
        b"not a database" * 100,
    ):
        file.write_bytes(damaged)
        assert score_spans(mask).results == first
        assert stored("evaluations") == len(NAMES)


def test_a_worker_that_dies_costs_only_the_document_that_kills_it(monkeypatch):
    Path("site").mkdir()
    Path("site/sitecustomize.py").write_text(
        "import os\n"
        "from spia_eval.evaluators.spans import SpanEvaluator as Spans\n"
        "real = Spans.evaluate\n"
        "Spans.evaluate = lambda s, c: os._exit(9) if c.document.id == 'd1' else real(s, c)\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(Path("site").resolve()), prepend=os.pathsep)
    dataset = write_jsonl("three.jsonl", [row(f"d{n}", NAMES[n]) for n in range(3)])
    run = score_spans("oracle", dataset, jobs=2, max_failures=1, fail_under={"er_di": 0.9})
    assert failed_ids(run) == ["d1"]
    assert run.results[0].metrics["er_di"].value == 1
    assert (run.summary.gates[0].tested, run.exit_code) == (pytest.approx(2 / 3), 1)
