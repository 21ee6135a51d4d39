"""The ways and wordings of single providers, played to real litellm by a scripted server."""

import json
import re
from datetime import date
from pathlib import Path

import pytest
from pydantic import BaseModel, Field

from adversaries.models import client
from adversaries.models.client import ModelPool
from adversaries.models.endpoints import find_endpoint
from adversaries.models.questions import Question
from adversaries.support.errors import DocumentError, InputError
from tests.llm.asking import CLAUDE, GOOD, ask, ask_at_once, model_on
from tests.llm.server import Failure, Reply

GEMINI = "gemini/gemini-2.5-flash"
BEDROCK = "bedrock/us.meta.llama3-3-70b-instruct-v1:0"
POLISH = "Pani Żaneta Brzęczyszczykiewicz przeprowadziła się niespodziewanie nad wybrzeże. "
CHINESE = "她在春天搬到了海边并且在那里开了一家很小的面包店。"


@pytest.fixture(autouse=True)
def dummy_credentials(only_scripted_servers, monkeypatch):
    for variable in ("GEMINI_API_KEY", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(variable, "made-up-for-tests")
    monkeypatch.setenv("AWS_REGION_NAME", "us-east-1")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")


@pytest.mark.parametrize(
    ("name", "words", "message", "calls"),
    [
        (CLAUDE, "You have reached your specified API usage limits.", "no credit", 1),
        (GEMINI, "API key expired. Please renew the API key.", "refused the key", 1),
        (BEDROCK, "Model ID x with on-demand throughput isn’t supported.", "on-demand", 1),
        (GEMINI, "User location is not supported.", "rejects every request.*location", 4),
        ("openai/scripted", "A wording that nobody has met.", "rejects every request", 4),
    ],
)
def test_a_400_that_no_request_escapes_stops_the_run(serve, name, words, message, calls):
    server = serve(GOOD, Failure(400, words))
    model = model_on(server, name, ModelPool(concurrency=1))
    assert ask(model) == 7
    for text in "abc":
        with pytest.raises(InputError, match=message):
            ask(model, text)
    assert len(server.requests) == 1 + calls


def test_rejected_documents_alone_never_stop_a_run(serve):
    server = serve(lambda request: Failure(400) if "odd" in request.text else GOOD)
    answers = ask_at_once(model_on(server), [f"odd {number}" for number in range(5)])
    assert {type(answer) for answer in answers} == {DocumentError}


def token_limit(request):
    return int(re.search(r'(?i)"max\w*tokens": (\d+)', json.dumps(request.body))[1])


@pytest.mark.parametrize(
    ("name", "words"),
    [
        (BEDROCK, "The maximum tokens you requested exceeds the model limit of 2048. Try again."),
        (CLAUDE, "max_tokens: {} > 2048, which is the maximum allowed number of output tokens"),
        (GEMINI, "It has a maxOutputTokens value of {} but the supported range is from 1 to 2048"),
        ("openai/x", "max_tokens is too large: {}. This model supports at most 2048 tokens."),
        ("openai/x", "Invalid max_tokens value, the valid range of max_tokens is [1, 2048]"),
    ],
)
def test_a_limit_on_the_reply_is_learnt_once_and_used_in_full(serve, name, words):
    def limited(request):
        asked = token_limit(request)
        return Failure(400, words.format(asked)) if asked >= 2048 else GOOD

    server = serve(limited)
    model = model_on(server, name)
    assert [ask(model, text, output_tokens=1500) for text in "ab"] == [7, 7]
    assert [token_limit(request) for request in server.requests[1:]] == [2047, 2047]


@pytest.mark.parametrize("status", [429, 413])
def test_a_request_over_the_limit_by_the_minute_is_shrunk_not_waited_for(serve, status):
    def by_the_minute(request):
        needs = len(request.text) // 4 + token_limit(request)
        words = f"Request too large on tokens per min (TPM): Limit 3000, Requested {needs}."
        return Failure(status, words) if needs > 3000 else GOOD

    server = serve(by_the_minute)
    model = model_on(server)
    assert ask(model, "word " * 800) == 7
    with pytest.raises(DocumentError, match=r"too long.*Limit 3000"):
        ask(model, "word " * 4000)
    assert len(server.requests) == 3


class Rating(BaseModel):
    stars: int = Field(ge=0, le=5)


class Ratings(BaseModel):
    ratings: list[Rating]


def test_refused_bounds_are_dropped_before_the_schema(serve):
    def few_states(request):
        if "maxItems" in json.dumps(request.body["generationConfig"]):
            return Failure(400, "The schema produces a constraint that has too many states.")
        return {"ratings": [{"stars": 1}]}

    server, pool = serve(few_states), ModelPool()
    model = model_on(server, GEMINI, pool)
    for text in "ab":
        assert model.ask(Question([{"role": "user", "content": text}], Ratings, items=1)).ratings
    sent = [json.dumps(request.body["generationConfig"]) for request in server.requests]
    assert [("stars" in each, "maximum" in each) for each in sent] == [
        (True, True),
        (True, False),
        (True, False),
    ]
    assert pool.usage()["judge"]["notes"] == []


def test_a_refusal_costs_no_other_shape_its_schema_nor_one_that_has_worked(serve):
    server = serve(Failure(400), Failure(400), {"stars": 1}, GOOD, Failure(400), GOOD)
    model = model_on(server)
    model.ask(Question([{"role": "user", "content": "Rate."}], Rating))
    assert [ask(model, text) for text in "abc"] == [7, 7, 7]
    assert [request.format for request in server.requests[3:]] == [
        "json_schema",
        "json_schema",
        "json_object",
        "json_schema",
    ]


def test_a_reply_that_drips_meets_the_time_limit(serve, monkeypatch):
    monkeypatch.setenv("SPIA_EVAL_MODEL_TIMEOUT", "0.3")
    server = serve(Failure(200, body=" " * 100, drip=0.05))
    with pytest.raises(DocumentError, match="did not answer in time"):
        ask(model_on(server))


@pytest.mark.parametrize(
    ("name", "ending", "path"),
    [
        (CLAUDE, "/v1", "/v1/messages"),
        (CLAUDE, "/gateway/v1/", "/gateway/v1/messages"),
        (CLAUDE, "/v1/messages", "/v1/messages"),
        ("ollama/scripted", "/v1", "/api/chat"),
        ("ollama/scripted", "/api", "/api/chat"),
        ("openai/scripted", "/v1", "/v1/chat/completions"),
        ("openai/scripted", "/v1/chat/completions", "/v1/chat/completions"),
    ],
)
def test_no_part_of_a_route_is_doubled(serve, name, ending, path):
    server = serve(GOOD)
    assert ask(ModelPool().model("judge", name, server.origin + ending)) == 7
    assert server.requests[0].path == path


def test_nor_is_it_in_an_address_from_the_environment(serve, monkeypatch):
    server = serve(GOOD)
    monkeypatch.setenv("OLLAMA_API_BASE", server.url)
    assert ask(ModelPool().model("judge", "ollama/scripted")) == 7
    assert server.requests[0].path == "/api/chat"


@pytest.mark.parametrize("name", ["ollama/scripted", "openai/scripted"])
@pytest.mark.parametrize(
    ("text", "read"),
    [
        (POLISH * 120, 4096 // 2 + 2),
        (POLISH * 400, 8192 // 2 + 2),
        (CHINESE * 200, 5000 // 2 + 2),
        (CHINESE * 2400, 40960 // 2 + 2),
        (CHINESE * 2400, 40960),
    ],
    ids=range(5),
)
def test_a_prompt_that_ollama_cut_fails_in_any_language(serve, name, text, read):
    server = serve(Reply(GOOD, input_tokens=read, overrides={"system_fingerprint": "fp_ollama"}))
    with pytest.raises(DocumentError, match="read only part of the text"):
        ask(model_on(server, name), text)


def test_ollama_is_told_to_refuse_a_long_prompt_and_given_more_room_once(serve):
    too_long = Failure(400, body='{"error":"the input length exceeds the context length"}')
    server = serve(too_long, GOOD, too_long)
    model = model_on(server, "ollama/scripted")
    assert ask(model, CHINESE * 100) == 7
    with pytest.raises(DocumentError, match="too long for the context"):
        ask(model, CHINESE * 101)
    first, second, *_ = (request.body for request in server.requests)
    assert (first["truncate"], first["shift"]) == (False, False)
    assert second["options"] == first["options"] | {"num_ctx": 2 * first["options"]["num_ctx"]}


def test_a_reply_that_the_context_window_cut_is_not_complete(serve):
    server = serve(Reply({"answer": 1}, overrides={"stop_reason": "model_context_window_exceeded"}))
    with pytest.raises(DocumentError, match="cut off"):
        ask(model_on(server, CLAUDE))


@pytest.mark.parametrize(
    ("days_before", "warning"), [(91, None), (90, "will be retired"), (-1, "was retired")]
)
def test_a_models_end_is_announced(monkeypatch, caplog, days_before, warning):
    name = "openai/gpt-4-0613"
    end = find_endpoint(name, None).retires

    class Day(date):
        @classmethod
        def today(cls):
            return date.fromordinal(date.fromisoformat(end).toordinal() - days_before)

    monkeypatch.setattr(client, "date", Day)
    pool = ModelPool(dry_run=True)
    for role in ("adversary", "judge"):
        pool.model(role, name)
    said = [message.partition(",")[0] for message in caplog.messages]
    assert said == ([f"{name} {warning} on {end}"] if warning else [])


def test_the_models_that_the_manual_names_have_a_price_and_no_end():
    root = Path(__file__).parents[2]
    files = [root / "README.md", *root.glob("docs/*.md"), *root.glob("spia_eval/**/*.py")]
    page = "\n".join(file.read_text("utf-8") for file in files)
    names = set(re.findall(r"\b(?:anthropic/claude|openai/gpt)[\w.-]*\w", page))
    endpoints = [find_endpoint(name, None) for name in names]
    assert {(bool(each.prices), each.retires) for each in endpoints} == {(True, None)}
