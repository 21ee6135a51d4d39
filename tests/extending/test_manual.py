"""The examples of docs/extending.md run as they stand, the last as an installed package."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import spia_eval
from tests.test_docs import blocks

PAGE = "docs/extending.md"
*EXAMPLES, INSTALLED = blocks(PAGE, "bash")


@pytest.fixture(autouse=True)
def example_files():
    for name, content in blocks(PAGE, r'\w+ title="(.*?)"'):
        Path(name).write_text(content)


def shell(commands, **env):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["bash", "-ec", commands], check=True, env={**os.environ, "PATH": path, **env})
    (folder,) = Path("spia-eval-runs").glob("2*")
    results = spia_eval.load_run(folder).results
    assert not any(result.failed for result in results)
    return results


@pytest.mark.parametrize(
    ("commands", "signed"),
    list(
        zip(
            EXAMPLES,
            ["offline + py:mine:ages", "attribute_files", "longer_than=12", "digits_version:1"],
            strict=True,
        )
    ),
    ids=["adversary", "attribute", "metric", "evaluator"],
)
def test_each_example(commands, signed):
    assert signed in shell(commands)[-1].signature


def test_an_installed_package_and_a_broken_one_beside_it(cli, monkeypatch):
    site = Path("site").resolve()
    install, command = INSTALLED.splitlines()
    elsewhere = ["--quiet", "--no-index", "--no-build-isolation", "--target", site]
    subprocess.run([sys.executable, "-m", *install.split(), *elsewhere], check=True)
    broken = site / "broken-1.dist-info"
    broken.mkdir()
    (broken / "METADATA").write_text("Name: broken\nVersion: 1\n")
    (broken / "entry_points.txt").write_text("[spia_eval.evaluators]\nbroken = absent:Broken\n")
    Path("empty").mkdir()
    monkeypatch.chdir("empty")
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)

    (result,) = shell(command)
    assert (result.dataset, result.method, result.metrics["cpr"].value) == (
        "letters",
        "long-words",
        0,
    )
    assert result.metrics["digits_gone"].value == 0
    listed = json.loads(cli("list", "--json").stdout)
    assert "my-privacy-tools" in listed["methods"]["long-words"]
    assert {"digits", "broken"} < set(listed["evaluators"])
    named = cli("run", "--method", "none", "--dataset", "sample", "--evaluators", "broken")
    assert (named.returncode, "No module named 'absent'" in named.stderr) == (2, True)
