"""The examples in the docs run as they stand, and the links lead somewhere."""

import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, nullcontext
from importlib.util import find_spec
from pathlib import Path

import pytest

import spia_eval

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE_PORT = "8765"


def blocks(page, opening):
    return re.findall(rf"^```{opening}\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.M | re.S)


@contextmanager
def example_service(port):
    with subprocess.Popen([sys.executable, "service.py", str(port)]) as service:
        try:
            while service.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            yield
        finally:
            service.kill()


@pytest.mark.parametrize(
    "commands", blocks("docs/anonymizers.md", "bash"), ids=lambda text: text.split()[-1]
)
def test_each_way_of_bringing_an_anonymizer(commands):
    if "hf:" in commands and not find_spec("transformers"):
        pytest.skip("needs the hf extra")
    for name, content in blocks("docs/anonymizers.md", r'\w+ title="(.*?)"'):
        Path(name).write_text(content)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with example_service(port) if EXAMPLE_PORT in commands else nullcontext():
        script = commands.replace(EXAMPLE_PORT, str(port))
        subprocess.run(["bash", "-ec", script], check=True, env={**os.environ, "PATH": path})
    (folder,) = Path("spia-eval-runs").glob("2*")
    (result,) = spia_eval.load_run(folder).results
    assert result.failed == 0
    assert 0.05 < result.metrics["token_recall"].value < 1


def test_the_python_example_runs_as_a_script_with_no_main_guard():
    (example,) = blocks("docs/python-api.md", "python")
    Path("example.py").write_text(example)
    done = subprocess.run([sys.executable, "example.py"], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert "mask_numbers sample-legal-01 ['Ms Halina Wroblewska'" in done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
