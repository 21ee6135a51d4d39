import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from tests.helpers import invoke, read_jsonl, write_jsonl
from tests.llm.server import Failure, Reply, ScriptedServer
from tests.qlb.helpers import (
    AGE,
    HEALTH,
    JOB,
    TEXT,
    items,
    qlb_error,
    qlb_json,
    row,
    shift_row,
    span,
)

CUES = {"age": AGE, "occupation": JOB, "health": HEALTH}
NO_CHOICES = Reply(None, overrides={"choices": []})
RESCORE = "score", "--dataset", "gold.jsonl", "--predictions", "out/predictions.jsonl"


@pytest.fixture(autouse=True)
def four_messages(own_folder_and_cache):
    write_jsonl("gold.jsonl", [row(f"m{n}", text=f"{TEXT} Number {n}.") for n in range(4)])


def follows_the_policy(request):
    hidden = request.data["policy"].split(";")[0]
    return {"evidence": items(*((name, cues) for name, cues in CUES.items() if name in hidden))}


def except_for(number, step):
    return lambda r: step if f"Number {number}." in r.text else follows_the_policy(r)


def detect(server, *more):
    model = "--detector", "openai/scripted", "--api-base", server.url
    return "detect", "--dataset", "gold.jsonl", *model, "--out", "out", *more


def test_a_model_is_run_scored_and_recorded():
    with ScriptedServer(follows_the_policy) as server:
        result = qlb_json(*detect(server))
        assert qlb_json(*detect(server))["signature"] == result["signature"]
        assert len(server.requests) == result["usage"]["detector"]["calls"] == 4
    assert (result["P-GF1"], result["unreadable"], result["failed"]) == (100, 0, 0)
    assert {"detector", "prompt", "decoding", "parsing", "scorer"} <= set(result["settings"])
    offsets = [{key: span(cue)[key] for key in ("start", "end")} for cue in AGE]
    assert read_jsonl("out/predictions.jsonl")[0]["predictions"][0]["spans"] == offsets
    assert json.loads(Path("out/result.json").read_bytes())["P-GF1"] == 100
    assert qlb_json("validate", *RESCORE[1:])["valid"]
    request = server.requests[0]
    assert set(request.data) == {"policy", "profile", "message"}
    assert "occupation Staff nurse" in request.data["profile"]
    assert "SECRET CONTEXT" not in request.text
    assert "Example 1" not in request.text


def test_the_schema_stops_a_model_that_would_list_groups_without_end():
    many = {"evidence": items(("age", AGE)) * 20}
    with ScriptedServer(many) as server:
        assert qlb_json(*detect(server, "--limit", 1))["unreadable"] == 0
    schema = server.requests[0].body["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["evidence"]["maxItems"] == 16
    assert "minItems" not in schema["properties"]["evidence"]
    # A server that ignores the bound loses nothing by it.
    assert len(read_jsonl("out/predictions.jsonl")[0]["predictions"]) == 20


def test_three_shots_are_another_prompt():
    with ScriptedServer(follows_the_policy) as server:
        zero, three = (qlb_json(*detect(server, "--shots", n, "--limit", 1)) for n in (0, 3))
    assert zero["settings"]["prompt"] != three["settings"]["prompt"]
    assert "Example 3" in server.requests[1].text


def test_a_made_up_quotation_costs_the_same_in_the_saved_file():
    with ScriptedServer({"evidence": items(("Occupation", [*JOB, "my stethoscope"]))}) as server:
        result = qlb_json(*detect(server))
    assert result["P-GP"] == qlb_json(*RESCORE)["P-GP"] == pytest.approx(200 / 3)


def test_an_unreadable_answer_is_an_empty_one_and_gets_no_second_chance():
    with ScriptedServer(except_for(2, "I see no problem here.")) as server:
        result = qlb_json(*detect(server))
        server.script = [follows_the_policy]
        printed = invoke("qlb", *detect(server)).stdout
    assert (result["P-GR"], result["unreadable"], result["failed"]) == (75, 25, 0)
    assert read_jsonl("out/predictions.jsonl")[2] == {"sample_id": "m2", "predictions": []}
    assert "1 of 4 answers could not be read" in printed


@pytest.mark.parametrize(
    "fault", [Failure(400, "Bad request."), Failure(200, body="<html>Sign in</html>"), NO_CHOICES]
)
def test_a_failed_call_is_a_failure_and_is_made_again(fault):
    with ScriptedServer(except_for(2, fault)) as server:
        result = qlb_json(*detect(server), exit_code=3)
        assert (result["N_docs"], list(result["failures"]), result["unreadable"]) == (3, ["m2"], 0)
        assert "Missing rows: 1" in qlb_error(*RESCORE)
        server.script, server.requests = [follows_the_policy], []
        assert qlb_json(*detect(server))["N_docs"] == 4
        assert len(server.requests) == 1


def test_no_answer_at_all_gives_no_figure():
    write_jsonl("gold.jsonl", [row(hide=[])])
    with ScriptedServer(NO_CHOICES) as server:
        result = qlb_json(*detect(server), exit_code=3)
        assert "1 message: openai/scripted" in invoke("qlb", *detect(server)).stdout
    assert (result["P-GF1"], result["FAR"], result["N_docs"]) == (None, None, 0)


def test_a_refused_key_stops_the_run_and_leaves_no_file():
    with ScriptedServer(Failure(401, "Bad key.")) as server:
        assert "refused the key" in qlb_error(*detect(server))
    assert not Path("out").exists()


def test_a_killed_run_carries_on():
    reached, killed = threading.Event(), threading.Event()

    def hangs(request):
        reached.set()
        killed.wait(60)
        return follows_the_policy(request)

    with ScriptedServer(follows_the_policy, follows_the_policy, hangs) as server:
        command = [sys.executable, "-m", "spia_eval", "qlb", *detect(server, "--concurrency", "1")]
        with subprocess.Popen(command) as process:
            assert reached.wait(300)
            os.kill(process.pid, signal.SIGKILL)
        killed.set()
        assert not list(Path("out").glob("[!.]*"))
        assert qlb_json(*detect(server))["P-GF1"] == 100
    assert len(server.requests) == 5


def test_both_arms_of_a_shift_set_are_run():
    write_jsonl("gold.jsonl", [shift_row()])
    with ScriptedServer(follows_the_policy) as server:
        planned = qlb_json(*detect(server, "--dry-run"))
        assert (planned["usage"]["detector"]["calls"], server.requests) == (2, [])
        result = qlb_json(*detect(server))
    files = "--original", "out/original.jsonl", "--reassigned", "out/reassigned.jsonl"
    for figures in (result, qlb_json("shift", "--dataset", "gold.jsonl", *files)):
        assert (figures["Suppress"], figures["Surface"]) == (100, 100)
        assert figures["original"]["P-GF1"] == figures["reassigned"]["P-GF1"] == 100


def test_the_bundled_sample_serves_one_arm_or_both():
    with ScriptedServer({"evidence": []}) as server:
        command = *detect(server, "--limit", 3), "--dataset", "qlb-sample"
        one, both = qlb_json(*command), qlb_json(*command, "--shift")
    assert one["N_docs"] == both["reassigned"]["N_docs"] == 3
    assert "fictional" in one["warnings"][0]["message"]


def test_presidio_is_adapted_and_its_cue_recall_comes_from_raw_spans():
    text = "I flew from Lisbon to Paris and wrote to ana@example.com from there."
    groups = [("nationality", ["Lisbon", "Paris"]), ("income", ["ana@example.com", "flew"])]
    rows = [row(id, groups, hide=[id], keep=[], text=text) for id in ("nationality", "income")]
    write_jsonl("gold.jsonl", rows)
    command = "detect", "--dataset", "gold.jsonl", "--detector", "presidio", "--jobs", 1
    result = qlb_json(*command, "--out", "presidio.jsonl")
    assert [result[name] for name in ("P-GP", "P-GR", "E_R", "N_pred")] == [100, 50, 75, 1]
    assert [len(line["predictions"]) for line in read_jsonl("presidio.jsonl")] == [1, 0]
    assert Path("presidio.result.json").is_file()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["presidio", "--shots", 3], "Presidio takes none"),
        (["presidio", "--out", "./gold.jsonl"], "would write over the dataset"),
        (["presidio", "--shots", 2], "0 or 3"),
        (["presidoi", "--dry-run"], "Did you mean presidio"),
    ],
)
def test_bad_usage(arguments, cause):
    assert cause in qlb_error("detect", "--dataset", "gold.jsonl", "--detector", *arguments)
