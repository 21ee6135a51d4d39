import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest

from adversaries.support.cache import cache_root
from spia_eval.execution import stored_answers
from tests.helpers import calls, score_spans
from tests.runs.test_interruptions import command


@pytest.fixture
def locked():
    """The figures of a run whose stored scores are now locked."""
    metrics = score_spans("oracle").results[0].metrics
    with closing(sqlite3.connect(cache_root() / "evaluations/answers.sqlite")) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        yield metrics


def test_the_run_goes_on_without_it(locked, monkeypatch, caplog):
    monkeypatch.setattr(stored_answers, "_SECONDS_TO_WAIT_FOR_A_LOCK", 0.1)
    assert score_spans("oracle").results[0].metrics == locked
    assert "stays locked" in caplog.text


def test_the_wait_is_announced_and_can_be_stopped(locked):
    arguments = command("--method", "oracle", "--dataset", calls())
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as run:
        assert "another program has locked" in run.stderr.readline()
        run.send_signal(signal.SIGTERM)
        assert "stays locked" not in run.stderr.read()
    assert run.returncode == 130
