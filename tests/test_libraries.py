"""Whole jobs that between them call each library. `.ci/lowest` runs them on the oldest versions."""

from pathlib import Path

import pandas
import pytest
from distributed import Client

import spia_eval
from tests.helpers import calls, invoke

TICKETS = [
    "I'm Ana Ruiz, a 34-year-old nurse in Leeds. Ring 0113 496 0821 or write to ana@example.org.",
    "Please refund Tomas Berg at DE89 3704 0044 0532 0130 00. He has had diabetes for years.",
    "Ich wohne seit zehn Jahren in Köln und arbeite dort als Lehrerin an einer kleinen Schule.",
]


def figures(run):
    return [{name: each.value for name, each in result.metrics.items()} for result in run.results]


def test_the_main_job_from_the_command_line():
    datasets = ("--dataset", "sample", "--dataset", "qlb-sample")
    done = invoke("run", "--method", "presidio", *datasets, "--limit=4", "--jobs=1", "--out=run")
    assert done.exit_code == 0, done.output
    sample, _ = figures(spia_eval.load_run("run"))
    assert 0.5 < sample["token_recall"] < 0.8
    assert 0 < sample["cpr"] < 1
    assert 0.7 < sample["rouge_l"] < 0.9
    assert "<svg" in Path("run/report.html").read_text("utf-8")
    assert "--method" in invoke("run", "--help").output


@pytest.mark.parametrize("form", ["xlsx", "parquet"])
def test_an_audit_of_a_table_lists_what_is_left(form):
    frame = pandas.DataFrame({"text": TICKETS})
    (frame.to_excel if form == "xlsx" else frame.to_parquet)(f"tickets.{form}", index=False)
    run = spia_eval.audit(f"tickets.{form}", "none", jobs=1)
    run.write_findings("findings.parquet")
    found = pandas.read_parquet("findings.parquet").to_csv()
    assert run.results[0].failed == 0
    for left in ("Ana Ruiz", "0113 496 0821", "ana@example.org", "DE89 3704", "diabetes", "German"):
        assert left in found


def test_a_function_gives_the_same_figures_in_workers_and_on_a_cluster():
    Path("masker.py").write_text("def mask(text):\n    return text.replace('Ana Ruiz', '***')\n")
    options = {"evaluators": "spans,utility", "cache": False}
    local = spia_eval.run("py:masker:mask", calls(), jobs=1, **options)
    with Client(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as dask:
        remote = spia_eval.run("py:masker:mask", calls(), scheduler=dask, **options)
    assert figures(remote) == figures(local)
    assert figures(local)[0]["er_di"] == pytest.approx(1 / 6)
