import csv
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import calls, invoke, read_jsonl, row, score_spans

HEAVY = {"spacy", "litellm", "pandas", "scipy", "matplotlib", "nltk", "presidio_analyzer"}
# Python imports this in the command and in each of its workers.
WATCHER = """
import atexit, os, sys
def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        print(event, arguments, file=open(os.environ["WATCHED"], "a"))
        raise OSError("no connections in this test")
    if event == "import":
        print(arguments[0].partition(".")[0], file=imported, flush=True)
imported = open(os.environ["WATCHED"] + ".imports", "a")
sys.addaudithook(watch)
"""


@pytest.fixture
def watched(cli, tmp_path):
    """Runs the command, and gives what it imported and the connections that it tried."""
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sitecustomize.py").write_text(WATCHER)
    connections, imports = tmp_path / "watched", tmp_path / "watched.imports"

    def run(*arguments):
        connections.write_text("")
        imports.write_text("")
        env = {"PYTHONPATH": str(tmp_path / "site"), "WATCHED": str(connections)}
        done = cli(*arguments, env=env)
        assert done.returncode == 0, done.stderr
        return done, set(imports.read_text().split()), connections.read_text()

    return run


@pytest.mark.parametrize("command", [(), ("run",), ("qlb", "score")])
def test_help_imports_nothing_heavy(watched, command):
    done, imported, _ = watched(*command, "--help")
    assert "Usage" in done.stdout
    assert "typer" in imported
    assert not imported & {*HEAVY, "numpy"}


def test_the_main_job_opens_no_connection_and_a_repeat_loads_no_model(watched):
    job = ("run", "--method", "presidio", "--dataset", "sample", "--out", "out", "--json")
    first, imported, connections = watched(*job)
    assert connections == ""
    assert "spacy" in imported
    assert "litellm" not in imported
    assert any("<EMAIL_ADDRESS>" in record["output"] for record in read_jsonl("out/records.jsonl"))
    assert json.loads(first.stdout) == json.loads(Path("out/run.json").read_bytes())

    repeat, imported, _ = watched(*job)
    assert not imported & HEAVY
    assert json.loads(repeat.stdout)["results"] == json.loads(first.stdout)["results"]


def test_without_the_data_it_says_so_and_runs_the_sample():
    done = invoke("run", "--method", "none", "--evaluators", "spans")
    assert done.exit_code == 0
    assert "SPIA_EVAL_DATA" in done.stderr
    assert "none on sample" in done.stdout
    assert "fictional" in done.stdout
    notes = json.loads(next(Path().glob("spia-eval-runs/*/run.json")).read_bytes())["notes"]
    assert [" ".join(done.output.split()).count(note) for note in notes] == [1, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Name at least one method"),
        ("--method presido", "Did you mean presidio"),
        ("--method mine=orakle", "Did you mean oracle"),
        ("--method none --dataset panorma", "panorama"),
        ("--method none --dataset tab", "SPIA_EVAL_DATA"),
        ("--method none --evaluators span", "Did you mean spans"),
        ("--method none --evaluators cues", "no labels for --evaluators cues"),
        ("--method none --adversary ofline", "Did you mean offline"),
        ("--method none --adversary openai/gpt-4o", "The adversary openai/gpt-4o needs a key"),
        ("--method none --judge offline", "Unknown model 'offline'. Write"),
        ("--method none --protocol papers", "Did you mean paper"),
        ("--method none --fail-under crp=0.5", "Unknown metric"),
        ("--method none --baseline nome", "Did you mean none"),
        ("--method a=none --method a=oracle", "More than one method is called a"),
        ("--method none --limit 0", "--limit must be"),
        ("--method none --jobs 0", "--jobs must be"),
        ("--method none --seed -1", "--seed must be"),
        ("--method none --max-cost nan", "--max-cost must be"),
        ("--method none --fail-on-drop nowhere", "not a finished run"),
        ("--method none --out calls.jsonl", "is a file"),
        ("--method none --out calls.jsonl/run", "calls.jsonl"),
        ("--method http://", "names no host"),
    ],
)
def test_bad_usage_gets_exit_2_and_one_message(arguments, message, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    done = invoke("run", "--dataset", calls(), *arguments.split())
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr
    assert done.stderr.count("Error:") == 1
    assert not list(Path().glob("spia-eval-runs/2*"))


@pytest.mark.parametrize(
    ("gate", "code"), [("er_di=1", 0), ("er_di.low=1", 1), ("utility=0", 1), ("cpr=0", 1)]
)
def test_gates_set_the_exit_code(gate, code):
    run = ("run", "--method", "oracle", "--dataset", calls(), "--evaluators", "spans")
    assert invoke(*run, "--fail-under", gate).exit_code == code


def test_saved_runs_are_compared_and_reported_again():
    for method in ("none", "oracle"):
        invoke(
            "run",
            "--method",
            method,
            "--dataset",
            calls(),
            "--evaluators",
            "spans",
            "--out",
            method,
        )
    compared = json.loads(invoke("compare", "none", "oracle", "--json").stdout)
    gains = {each["metric"]: each["value"] for each in compared["comparison"]["differences"]}
    assert gains["token_recall"] == 1
    shown = invoke("report", "none", "--no-text", "--format", "csv")
    assert next(csv.DictReader(shown.stdout.splitlines()))["method"] == "none"
    assert "Ana Ruiz" in Path("none/report.html").read_text("utf-8")
    assert "Ana Ruiz" not in Path("none/report-no-text.html").read_text("utf-8")


@pytest.mark.parametrize("format", ["table", "json", "markdown", "latex", "csv"])
def test_no_text_prints_nothing_that_an_error_quoted(format):
    def fails(text):
        if "Ana" in text:
            raise KeyError(text.split()[2])
        return text

    score_spans(fails, out="run", progress=False)
    assert "Ruiz" in invoke("report", "run").stdout
    shown = invoke("report", "run", "--no-text", "--verbose", "--format", format)
    assert shown.exit_code == 0
    for written in (shown.output, Path("run/report-no-text.html").read_text("utf-8")):
        assert "failed" in written
        assert not re.search(r"Ruiz|Okafor|\bd[0-5]\b", written)


def test_export_never_overwrites_its_own_dataset():
    before = read_jsonl(calls())
    assert invoke("export", "--dataset", "calls.jsonl", "--out", "calls.jsonl").exit_code == 2
    assert read_jsonl("calls.jsonl") == before
    exported = invoke("export", "--dataset", "calls.jsonl", "--limit", 1).stdout
    assert json.loads(exported) == {"id": "d0", "text": before[0]["text"]}


def test_list_and_fetch():
    listed = json.loads(invoke("list", "--json").stdout)
    assert "at hand" in listed["datasets"]["sample"]
    assert "not downloaded" in listed["datasets"]["tab"]
    assert "presidio:CONFIG.yaml" in invoke("list").stdout
    assert invoke("fetch", "en_core_web_md", "sample").stdout.count("is ready") == 2
    assert "Did you mean tab" in invoke("fetch", "tabs").stderr


def test_a_dry_run_does_no_work(monkeypatch):
    # Any look for a pipeline would now be an error.
    monkeypatch.setenv("SPIA_EVAL_SPACY", "nowhere")
    done = invoke("run", "--method", "presidio", "--dataset", "sample", "--dry-run")
    assert "no model calls" in done.stdout
    assert not Path("spia-eval-runs").exists()


def test_a_locale_that_is_not_utf_8():
    env = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    run = ["run", "--method", "größe=oracle", "--dataset", "sample", "--evaluators", "spans"]
    done = subprocess.run([sys.executable, "-m", "spia_eval", *run], env=env, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert b"Token recall" in done.stdout


def test_the_encoding_that_is_given_holds_for_a_dataset():
    line = json.dumps(row("d0", "Иван"), ensure_ascii=False)
    Path("calls.jsonl").write_text(line, "koi8-r")
    (record,) = score_spans("none", "calls.jsonl", encoding="koi8-r").records()
    assert "Иван" in record.text
