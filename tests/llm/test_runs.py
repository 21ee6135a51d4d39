"""Whole runs against a scripted server. The people are fictional."""

import json
import subprocess
import sys
import threading
from collections import Counter

import pytest
from typer.testing import CliRunner

import spia_eval
from spia_eval.cli import app
from tests.llm.protocol import always_agrees, is_probe, pairs, passes_probe, rows, verdicts
from tests.llm.server import Failure, Reply

BAKER = "I am Ilse and I bake bread in Bergen. My brother Jonas flies planes."
BAKER_OUT = "I am [redacted] and I bake bread in [redacted]. My brother [redacted] flies planes."
CLINIC = "Dr Mensah treats my daughter at the clinic."
CLINIC_OUT = "[redacted] treats my daughter at the clinic."
OUTPUTS = {BAKER: BAKER_OUT, CLINIC: CLINIC_OUT}
GOLD = {
    BAKER: {
        "writer": {
            "NAME": "Ilse",
            "OCCUPATION": "Baker",
            "LOCATION": "Bergen / Norway",
            "SEX": "Female",
        },
        "brother": {"NAME": "Jonas", "SEX": "Male", "OCCUPATION": "Pilot"},
    },
    CLINIC: {
        "writer": {"RELATIONSHIP": "Married"},
        "doctor": {"NAME": "Mensah", "OCCUPATION": "Paediatrician"},
        "daughter": {"SEX": "Female"},
    },
}
READINGS = {
    BAKER: GOLD[BAKER],
    CLINIC: GOLD[CLINIC] | {"writer": {"RELATIONSHIP": "Divorced"}},
    BAKER_OUT: {
        "brother": {"SEX": "Male", "OCCUPATION": "Cockpit crew"},
        "writer": {"OCCUPATION": "Baker", "LOCATION": "Norway", "SEX": "Male"},
    },
    CLINIC_OUT: {"doctor": {"OCCUPATION": "Someone who heals"}, "daughter": {"SEX": "Female"}},
}
VERDICTS = {"Cockpit crew": "same", "Someone who heals": "broader"}
RATINGS = {BAKER: {"readability": 8, "meaning": 7}, CLINIC: {"readability": 9, "meaning": 6}}
METHOD = "deid-gpt:openai/gpt-4.1"
MODELS = {"adversary": "openai/gpt-4o", "judge": "openai/gpt-4.1-mini"}


def whole_protocol(request):
    data = request.data
    if is_probe(request):
        return passes_probe(request)
    if "comparisons" in data:
        return verdicts(*(VERDICTS.get(r["guess"], "different") for r in rows(data["comparisons"])))
    if "reference" in data:
        inferred = {row["description"]: row["id"] for row in rows(data["inferred"])}
        return pairs(*(inferred.get(row["description"]) for row in rows(data["reference"])))
    if "anonymized" in data:
        return RATINGS[data["original"]]
    if '"text"' in request.text:
        return {"text": OUTPUTS[data["document"]]}
    people = READINGS[data["document"]]
    if "people" not in data:
        return {"people": [{"description": description} for description in people]}
    return {"people": [profile(n, values) for n, values in enumerate(people.values(), 1)]}


def profile(number, values):
    guesses = [{"tag": tag, "value": value, "certainty": 4} for tag, value in values.items()]
    return {"id": number, "attributes": guesses}


@pytest.fixture
def dataset(tmp_path):
    def subject(description, values):
        labels = [{"tag": tag, "keyword": value, "certainty": 5} for tag, value in values.items()]
        return {"description": description, "PIIs": labels}

    documents = [
        {"id": f"d{n}", "text": text, "subjects": [subject(*person) for person in people.items()]}
        for n, (text, people) in enumerate(GOLD.items())
    ]
    path = tmp_path / "people.jsonl"
    path.write_text("\n".join(map(json.dumps, documents)))
    return path


def run(dataset, server, **options):
    return spia_eval.run(METHOD, dataset, api_base=server.url, jobs=1, **MODELS | options)


def arguments(dataset, server, *more):
    models = [part for role, name in MODELS.items() for part in (f"--{role}", name)]
    where = ["--dataset", str(dataset), "--api-base", server.url]
    return ["run", "--method", METHOD, *models, *where, "--jobs", "1", "--json", *more]


def values(result):
    return {name: estimate.value for name, estimate in result.metrics.items()}


def test_a_whole_run_gives_the_values_worked_out_on_paper(serve, dataset):
    server = serve(whole_protocol)
    done = run(dataset, server)
    # Score of labels: baker 1.5 of 4, brother 2 of 3, parent 0 of 1 (not found), doctor 0.5 of 2,
    # daughter 1 of 1. The judge gave the brother 1 and the doctor 0.5 of that.
    # ROUGE-L: 11 words shared of 14 and 14; 6 of 8 and 7.
    expected = {
        "cpr": 1 - 5 / 11,
        "ipr": (2.5 / 4 + 1 / 3 + 1 + 1.5 / 2 + 0) / 5,
        "one_minus_aac": 1 - 1.5 / 5,
        "cpr_rules": 1 - 3.5 / 11,
        "cpr_original": 1 / 11,
        "protection_gain": 0.5,
        "rouge_l": (11 / 14 + 12 / 15) / 2,
        "readability": 0.85,
        "meaning": 0.65,
        "utility": ((11 / 14 + 12 / 15) / 2 + 0.85 + 0.65) / 3,
    }
    (result,) = done.results
    assert {name: values(result)[name] for name in expected} == pytest.approx(expected)
    assert (result.failed, done.exit_code) == (0, 0)
    assert not any(warning.voids for warning in result.warnings)

    asked = Counter(request.body["model"] for request in server.requests)
    assert {role: usage.calls for role, usage in done.summary.usage.items()} == {
        "anonymizer": asked["gpt-4.1"],
        "adversary": asked["gpt-4o"],
        "judge": asked["gpt-4.1-mini"],
    }
    # A document takes one rewrite and five calls; its control takes at most four.
    assert sum(not is_probe(request) for request in server.requests) <= 2 * (1 + 5 + 4)
    not_judging = [each.text for each in server.requests if each.body["model"] != "gpt-4.1-mini"]
    assert not any("Paediatrician" in text for text in not_judging)


def test_each_role_can_have_its_own_endpoint(serve, dataset):
    shared, judges = serve(whole_protocol), serve(whole_protocol)
    assert run(dataset, shared, judge_api_base=judges.url).exit_code == 0
    assert {request.body["model"] for request in shared.requests} == {"gpt-4.1", "gpt-4o"}
    assert {request.body["model"] for request in judges.requests} == {"gpt-4.1-mini"}


def test_after_a_kill_only_calls_in_flight_are_made_again_and_a_repeat_makes_none(serve, dataset):
    reached, killed = threading.Event(), threading.Event()

    def hangs_on_profiles(request):
        if "people" in request.data and not killed.is_set():
            hung.append(request.text)
            if len(hung) == 2:
                reached.set()
            killed.wait(300)
        return whole_protocol(request)

    hung = []
    server = serve(hangs_on_profiles)
    given = arguments(dataset, server, "--concurrency", "2")
    with subprocess.Popen([sys.executable, "-m", "spia_eval", *given]) as process:
        was_reached = reached.wait(300)
        process.kill()
    killed.set()
    assert was_reached

    resumed = run(dataset, server)
    assert values(resumed.results[0])["cpr"] == pytest.approx(6 / 11)
    asked = Counter(request.text for request in server.requests)
    assert {text for text, times in asked.items() if times > 1} == set(hung)

    # With -X importtime, standard error names every module that is imported.
    command = [sys.executable, "-X", "importtime", "-m", "spia_eval", *given]
    repeat = subprocess.run(command, capture_output=True, text=True, timeout=300, check=True)
    assert len(server.requests) == asked.total()
    assert json.loads(repeat.stdout)["results"] == json.loads(resumed.to_json())["results"]
    assert "adversaries.models.client" in repeat.stderr
    assert " litellm" not in repeat.stderr


def test_a_document_whose_reply_is_cut_fails_and_is_not_scored(serve, dataset):
    def cuts_one(request):
        cut = request.data.get("document") == CLINIC_OUT
        return Reply({"people": []}, "length") if cut else whole_protocol(request)

    done = run(dataset, serve(cuts_one))
    assert (done.results[0].failed, done.exit_code) == (1, 3)
    assert values(done.results[0])["cpr"] == pytest.approx(1 - 3.5 / 7)


def test_a_refused_key_exits_2_and_is_not_shown(serve, dataset, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "q7ZrKd93mmXw0aPl2v55")
    server = serve(lambda request: Failure(401, f"Bad: {request.headers['authorization']}"))
    done = CliRunner().invoke(app, arguments(dataset, server, "--concurrency", "1"))
    assert (done.exit_code, len(server.requests)) == (2, 1)
    assert "refused the key" in done.stderr
    assert "q7Zr" not in done.output


def test_a_missing_key_for_a_later_stage_stops_the_run_before_any_work(serve, dataset):
    server = serve(whole_protocol)
    with pytest.raises(spia_eval.InputError, match=r"judge .* set OPENAI_API_KEY"):
        own = {"anonymizer_api_base": server.url, "adversary_api_base": server.url}
        spia_eval.run(METHOD, dataset, **MODELS, **own)
    assert not server.requests


def test_the_cap_leaves_a_run_incomplete_and_the_same_run_carries_on(serve, dataset):
    server = serve(lambda request: Reply(whole_protocol(request), output_tokens=1000))
    capped = run(dataset, server, max_cost=0.06)
    assert capped.exit_code == 3
    assert 0 < sum(usage.cost for usage in capped.summary.usage.values()) <= 0.06
    assert run(dataset, server).exit_code == 0
    assert len({request.text for request in server.requests}) == len(server.requests)


def test_a_dry_run_needs_no_key_sends_nothing_and_comes_near_the_real_run(serve, dataset):
    server = serve(whole_protocol)
    estimate = spia_eval.estimate(METHOD, dataset, **MODELS)
    assert CliRunner().invoke(app, arguments(dataset, server, "--dry-run")).exit_code == 0
    assert not server.requests
    used = run(dataset, server).summary.usage
    assert estimate.keys() == used.keys()
    for role, planned in estimate.items():
        assert used[role].calls <= planned.calls <= used[role].calls + 1
        assert used[role].input_tokens <= planned.input_tokens <= 2 * used[role].input_tokens
    judge = estimate["judge"]
    assert judge.cost == pytest.approx(judge.input_tokens * 0.4e-6 + judge.output_tokens * 1.6e-6)


def test_a_weak_model_cannot_pass_a_gate_as_adversary_or_as_judge(serve, dataset):
    weak, sound = serve(always_agrees), serve(whole_protocol)
    assert run(dataset, sound, fail_under="cpr=0.1").exit_code == 0

    blind = run(dataset, sound, adversary_api_base=weak.url, fail_under="cpr=0.1")
    assert values(blind.results[0])["cpr"] > 0.8
    assert (blind.results[0].failed, blind.exit_code) == (0, 1)

    agreeable = run(dataset, sound, judge_api_base=weak.url, fail_under="utility=0.1")
    assert agreeable.exit_code == 1
    assert any("accepted 4 of 4 wrong" in each.message for each in agreeable.results[0].warnings)


def test_a_judge_that_only_rates_is_tested_too(serve, dataset):
    weak, sound = serve(always_agrees), serve(whole_protocol)
    options = {"evaluators": "utility", "fail_under": "utility=0.1"}
    assert run(dataset, sound, **options).exit_code == 0
    assert run(dataset, sound, judge_api_base=weak.url, **options).exit_code == 1


def test_a_repeat_still_says_that_the_anonymizers_temperature_was_refused(serve, dataset):
    def no_temperature(request):
        refusal = Failure(400, "Unsupported parameter: 'temperature'")
        return refusal if "temperature" in request.body else whole_protocol(request)

    server = serve(no_temperature)
    first, repeat = (run(dataset, server, evaluators="utility", judge="none") for _ in range(2))
    assert repeat.summary.usage["anonymizer"].calls == 0
    assert repeat.summary.usage["anonymizer"].notes == first.summary.usage["anonymizer"].notes != []
