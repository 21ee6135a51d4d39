"""Against a real Dask scheduler and real workers, on loopback."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
import spacy
from distributed import Client

import spia_eval
from tests.helpers import NAMES, calls, failed_ids, invoke, row, score_spans, write_jsonl
from tests.runs.test_interruptions import command, stored, wait_for

ROOT = Path(spia_eval.__file__).parents[1]
HOST = ("--host", "127.0.0.1", "--no-dashboard")

# It logs where and in which process it ran, and stalls once on Ravi if told to.
TOOL = """
import os, time
from words.masks import MASK

HERE = {here!r}
print(os.getpid(), file=open(HERE + "/loaded", "a"))

def mask(text):
    print(os.getppid(), text[:20], file=open(HERE + "/seen", "a"))
    if "Ravi" in text and os.path.exists(HERE + "/stall"):
        os.rename(HERE + "/stall", HERE + "/stalled")
        time.sleep(600)
    if "Crash" in text:
        os._exit(3)
    return text.replace("Ana Ruiz", MASK)
"""


class Dask:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        self.file = folder / "scheduler.json"
        port = ("--port", "0", "--dashboard-address", "127.0.0.1:0")
        self.start("scheduler", *port, "--scheduler-file", self.file)
        wait_for(lambda: self.file.exists() and self.file.read_text().endswith("}"))
        self.address = json.loads(self.file.read_text())["address"]
        self.client = Client(self.address, set_as_default=False, timeout=60)

    def start(self, *arguments, code=ROOT, **variables):
        """In a folder and with a cache of its own, as on another machine."""
        home = self.folder / str(len(self.processes))
        home.mkdir()
        own = {"SPIA_EVAL_CACHE": str(home / "cache"), "TMPDIR": str(home), "PYTHONPATH": str(code)}
        dask = [sys.executable, "-m", "dask", *map(str, arguments), *HOST]
        self.processes.append(
            psutil.Popen(
                dask, cwd=home, env=os.environ | own | variables, stderr=subprocess.DEVNULL
            )
        )
        return self.processes[-1]

    def worker(self, *options, **more):
        port = ("--dashboard-address", "127.0.0.1:0")
        return self.start("worker", self.address, "--nthreads", 1, *port, *options, **more)

    def wait_for_workers(self, count):
        wait_for(lambda: len(self.client.nthreads()) == count)


def kill(process):
    with suppress(psutil.NoSuchProcess):
        for each in [process, *process.children(recursive=True)]:
            each.kill()
    process.wait()


@contextmanager
def started(folder):
    dask = Dask(folder)
    try:
        yield dask
    finally:
        dask.client.close()
        for process in dask.processes:
            kill(process)


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    with started(tmp_path_factory.mktemp("dask")) as dask:
        dask.worker()
        dask.worker()
        dask.wait_for_workers(2)
        yield dask


@pytest.fixture
def tool():
    Path("tool.py").write_text(TOOL.format(here=str(Path.cwd())))
    Path("words").mkdir()
    Path("words/__init__.py").touch()
    Path("words/masks.py").write_text("MASK = '<PERSON>'")
    return "py:tool:mask"


def lines(name):
    return Path(name).read_text().splitlines()


def test_the_figures_equal_a_local_runs(dask):
    local = spia_eval.run("spacy", "sample", jobs=1, limit=12)
    remote = spia_eval.run("spacy", "sample", scheduler=dask.client, cache=False, limit=12)
    assert 0 < remote.results[0].metrics["cpr"].value < 1
    assert remote.results == local.results
    assert list(remote.records()) == list(local.records())
    assert dask.client.status == "running"


def test_a_module_travels_and_is_loaded_once_for_many_rounds(dask, tool):
    rows = [row(f"d{n}", NAMES[n % 6], after=f" rang {n} times.") for n in range(2100)]
    rows[7] = row("d7", "Crash Dummy")
    run = score_spans(tool, write_jsonl("many.jsonl", rows), scheduler=dask.address, max_failures=1)
    assert [record.id for record in run.records()] == [each["metadata"]["data_id"] for each in rows]
    assert failed_ids(run) == ["d7"]
    assert run.results[0].metrics["er_di"].value == pytest.approx(350 / 2099)
    workers = {child.pid for each in dask.processes for child in each.children()}
    assert {int(line.split()[0]) for line in lines("seen")} <= workers
    # On each worker, and once more after the crash.
    assert len(lines("loaded")) <= 3
    assert not any(map(psutil.pid_exists, map(int, lines("loaded"))))

    Path("words/masks.py").write_text("MASK = 'Ana Ruiz'")
    assert score_spans(tool, scheduler=dask.address).results[0].metrics["er_di"].value == 0
    Path("words/masks.py").write_text("import no_such_library")
    with pytest.raises(spia_eval.InputError, match=r"does not load.*no_such_library"):
        score_spans(tool, scheduler=dask.address)


def long_calls():
    """Each is a batch of its own."""
    rows = [row(f"d{n}", name, after=" rang." * 1200) for n, name in enumerate(NAMES)]
    return write_jsonl("long.jsonl", rows)


def test_a_killed_worker_loses_nothing(dask, tool):
    Path("stall").touch()
    run = command("--method", tool, "--dataset", long_calls(), "--scheduler", dask.address)
    with subprocess.Popen([*run, "--out", "out"], stdout=subprocess.DEVNULL) as client:
        wait_for(Path("stalled").exists)
        (stalled,) = [line.split()[0] for line in lines("seen") if "Ravi" in line]
        psutil.Process(int(stalled)).kill()
    assert client.returncode == 0
    (result,) = spia_eval.load_run("out").results
    assert (result.documents, result.failed) == (6, 0)
    assert result.metrics["er_di"].value == pytest.approx(1 / 6)
    dask.wait_for_workers(2)


def test_a_killed_client_resumes(dask, tool):
    Path("stall").touch()
    run = command("--method", tool, "--dataset", long_calls(), "--scheduler", dask.address)
    with subprocess.Popen([*run, "--timeout", "20"]) as client:
        wait_for(lambda: Path("stalled").exists() and stored("unfinished") >= 1)
        client.kill()
    kept = stored("unfinished")
    for pid in lines("loaded"):
        psutil.Process(int(pid)).kill()
    resumed = subprocess.run(
        [*run, "--out", "out", "--resume"], capture_output=True, text=True, check=True
    )
    assert f"reusing {kept} outputs" in resumed.stderr
    (result,) = spia_eval.load_run("out").results
    assert (result.documents, result.failed, result.reused_outputs) == (6, 0, kept)


def test_a_worker_that_differs_in_anything_signed_is_refused(tmp_path):
    for package in ("spia_eval", "adversaries", "qlb"):
        shutil.copytree(ROOT / package, tmp_path / "other" / package)
    (tmp_path / "other/spia_eval/version.py").write_text('__version__ = "99.0"')
    blank = spacy.blank("en")
    blank.meta.update(name="core_web_lg", version="3.8.0")
    blank.to_disk(tmp_path / "blank")
    (tmp_path / "newer.py").write_text(
        "from distributed import versions\n"
        "versions.get_system_info = lambda: {'python': '3.99.0.final.0'}\n"
    )
    cases = [
        (r"worker tcp://.*has spia-eval 99\.0", (), {"code": tmp_path / "other"}),
        (r"worker tcp://.*runs Python 3\.99", ("--preload", tmp_path / "newer.py"), {}),
        (r"pipeline en_core_web_lg is .*\+", (), {"SPIA_EVAL_SPACY": str(tmp_path / "blank")}),
    ]
    with started(tmp_path) as dask:
        for message, options, more in cases:
            worker = dask.worker("--no-nanny", *options, **more)
            dask.wait_for_workers(1)
            with pytest.raises(spia_eval.InputError, match=message):
                score_spans("spacy", scheduler=dask.address)
            kill(worker)
            dask.wait_for_workers(0)


def test_a_lost_scheduler_stops_the_run(tmp_path):
    with started(tmp_path) as dask:
        dask.client.close()
        run = command("--method", "oracle", "--dataset", calls(), "--scheduler", dask.address)
        with psutil.Popen(run, stderr=subprocess.PIPE, text=True) as client:
            assert "has no workers" in client.stderr.readline()
            # Stopped while idle for over 5 s, Dask wakes with a heartbeat to write.
            time.sleep(0.5)
            client.suspend()
            kill(dask.processes[0])
            time.sleep(5.2)
            client.resume()
            messages = client.stderr.read()
    assert client.returncode == 2
    assert messages.startswith("Error: The Dask cluster was lost"), messages
    assert "Traceback" not in messages, messages


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{}", "nonsense://127.0.0.1:{}"])
def test_no_scheduler_is_bad_input(address):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = address.format(closed.getsockname()[1])
        ran = invoke("run", "--method", "oracle", "--dataset", calls(), "--scheduler", address)
    assert ran.exit_code == 2
    assert f"No Dask scheduler answers at {address}" in " ".join(ran.stderr.split())
