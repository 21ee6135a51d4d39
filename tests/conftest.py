import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from adversaries.meaning.nli import ENTAILMENT_MODEL
from adversaries.models.hub import ENCODER
from adversaries.models.pipelines import LARGE, MEDIUM, ensure_pipeline
from spia_eval.execution import scheduler
from spia_eval.execution.workers import Workers

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def pipelines(tmp_path_factory):
    """The real pipelines and models, fetched once into the user's cache and lent to every test."""
    folder = tmp_path_factory.mktemp("pipelines")
    for name in (LARGE, MEDIUM):
        (folder / name).symlink_to(ensure_pipeline(name), target_is_directory=True)
    with pytest.MonkeyPatch.context() as patch, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for model in (ENCODER, ENTAILMENT_MODEL):
            patch.setenv(model.variable, str(model.ensure()))
        patch.setenv("SPIA_EVAL_SPACY", str(folder))
        patch.setenv("SPIA_EVAL_CACHE", str(tmp_path_factory.mktemp("cache")))
        # A closed port on this machine: no test may reach the real download address.
        patch.setenv("SPIA_EVAL_MIRROR", f"http://127.0.0.1:{closed.getsockname()[1]}")
        patch.delenv("SPIA_EVAL_DATA", raising=False)
        yield folder


class KeptWorkers(Workers):
    def close(self):
        """They serve the next run."""


@pytest.fixture(scope="session", autouse=True)
def kept_workers(pipelines):
    """Runs share their real worker processes, since loading the models takes seconds each time.

    A user's code still gets its own, and so does a run that is pointed at other models.
    """

    def model_settings():
        named = (name for name in os.environ if name.startswith(("SPIA_EVAL_", "HF_")))
        unused = ("SPIA_EVAL_CACHE", "SPIA_EVAL_DATA", "SPIA_EVAL_MIRROR")
        return {name: os.environ[name] for name in named if name not in unused}

    def workers(jobs, timeout):
        is_usual = jobs in (None, 1) and timeout is None and model_settings() == usual
        return kept if is_usual else Workers(jobs, timeout)

    usual, kept = model_settings(), KeptWorkers(1)
    with pytest.MonkeyPatch.context() as patch:
        # Each of pytest's own processes has a core.
        patch.setenv("OPENBLAS_NUM_THREADS", "1")
        patch.setattr(scheduler, "Workers", workers)
        yield
    Workers.close(kept)


@pytest.fixture(autouse=True)
def own_folder_and_cache(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SPIA_EVAL_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and conformance sets."""
    if not (SHARED / "conformance").is_dir():
        pytest.skip("needs the benchmark data and conformance sets in ../shared")
    return SHARED


@pytest.fixture
def real_data(shared, monkeypatch):
    monkeypatch.setenv("SPIA_EVAL_DATA", str(shared / "data"))
    return shared / "data"


@pytest.fixture(scope="session")
def cli():
    """Runs the command as a user does, in a process of its own."""

    def run(*arguments, env=None):
        return subprocess.run(
            [sys.executable, "-m", "spia_eval", *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            env={**os.environ, **(env or {})},
            timeout=600,
        )

    return run
