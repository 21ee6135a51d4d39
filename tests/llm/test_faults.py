"""What real providers do, played to real litellm by a scripted server."""

import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest

from adversaries.models.client import ModelPool
from adversaries.models.exchange import UnreadableReply
from adversaries.support.errors import DocumentError, InputError
from tests.llm.asking import CLAUDE, GOOD, ask, ask_at_once, model_on
from tests.llm.server import Failure, Reply, ScriptedServer

every_api = pytest.mark.parametrize("name", ["openai/scripted", "ollama/scripted", CLAUDE])
LONG_TEXT = "She moved to the coast in spring. " * 700


@every_api
def test_retry_after_is_honoured(serve, short_waits, name):
    server = serve(Failure(429, headers={"Retry-After": "0.3"}), GOOD)
    assert ask(model_on(server, name)) == 7
    first, second = server.requests
    assert second.arrived - first.arrived >= 0.3


@pytest.mark.parametrize("status", [408, 429, 500, 502, 503, 529])
def test_a_passing_fault_is_waited_out(serve, short_waits, status):
    server = serve(Failure(status), Failure(status, body="<html>Bad gateway</html>"), GOOD)
    assert ask(model_on(server)) == 7
    assert [request.format for request in server.requests] == ["json_schema"] * 3


def test_a_wait_of_hours_fails_documents_without_troubling_the_server(serve):
    tomorrow = formatdate(time.time() + 86400, usegmt=True)
    server = serve(Failure(429, headers={"Retry-After": tomorrow}))
    model = model_on(server)
    for text in "ab":
        with pytest.raises(DocumentError, match="asked for a wait"):
            ask(model, text)
    assert len(server.requests) == 1


def test_a_failing_server_is_soon_tried_once_a_document_and_can_recover(serve, short_waits):
    server = serve(Failure(503))
    model = model_on(server)
    for text in "abcdef":
        with pytest.raises(DocumentError, match=r"kept failing \(HTTP 503"):
            ask(model, text)
    assert len(server.requests) == 3 * 5 + 3
    server.script = [GOOD, Failure(503), GOOD]
    assert [ask(model, "g"), ask(model, "h")] == [7, 7]


def test_a_server_that_was_never_up_stops_the_run(only_scripted_servers, short_waits):
    with ScriptedServer(GOOD) as server:
        model = model_on(server)
    with pytest.raises(InputError, match=f"{server.origin} could not be reached"):
        ask(model)


def test_a_server_that_goes_down_fails_only_the_remaining_documents(serve, short_waits):
    with ScriptedServer(GOOD) as server:
        model = model_on(server)
        ask(model)
    with pytest.raises(DocumentError, match="could not be reached"):
        ask(model, "another")
    assert ask(model) == 7


def test_a_server_that_hangs_is_given_up(serve, monkeypatch):
    monkeypatch.setenv("SPIA_EVAL_MODEL_TIMEOUT", "0.2")
    release = threading.Event()
    server = serve(lambda request: release.wait(60) and GOOD)
    answers = ask_at_once(model_on(server, pool=ModelPool(concurrency=1)), range(12))
    release.set()
    assert all(isinstance(answer, DocumentError) for answer in answers)
    assert len(server.requests) <= 3


def test_closing_frees_a_call_that_is_backing_off(serve):
    arrived = threading.Event()
    server = serve(lambda request: arrived.set() or Failure(429, headers={"Retry-After": "100"}))
    pool = ModelPool()
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(ask, model_on(server, pool=pool))
        assert arrived.wait(90)
        pool.close()
        with pytest.raises(DocumentError, match="stopped"):
            waiting.result(60)
    assert len(server.requests) == 1


@every_api
@pytest.mark.parametrize(
    ("failure", "message"),
    [
        (Failure(401), "refused the key"),
        (Failure(403), "refused the key"),
        (Failure(404, "model 'scripted' not found"), "was not found"),
        (Failure(400, "Invalid model name passed in model=scripted"), "was not found"),
        (Failure(429, "insufficient_quota"), "no credit"),
    ],
)
def test_a_fatal_fault_stops_every_call_at_once(serve, name, failure, message):
    server = serve(failure)
    answers = ask_at_once(model_on(server, name, ModelPool(concurrency=1)), range(5))
    assert all(isinstance(each, InputError) and message in str(each) for each in answers)
    assert len(server.requests) == 1


def test_a_refused_schema_falls_back_to_json_mode_then_to_the_prompt_for_good(serve):
    server = serve(lambda request: Failure(400, "Unavailable now") if request.format else GOOD)
    pool = ModelPool()
    model = model_on(server, pool=pool)
    assert [ask(model, "a"), ask(model, "b")] == [7, 7]
    assert [each.format for each in server.requests] == ["json_schema", "json_object", None, None]
    assert '"answer": {"type": "integer"}' in server.requests[-1].text
    assert "the prompt alone" in pool.usage()["judge"]["notes"][0]


def test_one_rejected_document_does_not_cost_the_others_their_schema(serve):
    server = serve(lambda request: Failure(400) if "odd" in request.text else GOOD)
    model = model_on(server)
    with pytest.raises(DocumentError, match="rejected the request"):
        ask(model, "odd")
    assert ask(model) == 7
    assert server.requests[-1].format == "json_schema"


def refusing(parameter, message):
    return lambda request: Failure(400, message) if parameter in request.body else GOOD


def test_a_refused_temperature_is_left_out_and_recorded_even_from_the_cache(serve):
    server = serve(refusing("temperature", "Unsupported parameter: 'temperature'"))
    for pool in (ModelPool(), ModelPool()):
        assert ask(model_on(server, pool=pool), temperature=0.1) == 7
        assert "refused a temperature" in pool.usage()["judge"]["notes"][0]
    assert [request.format for request in server.requests] == ["json_schema"] * 2


def test_other_refused_parameters_are_adapted(serve):
    def picky(request):
        if request.body["messages"][0]["role"] == "system":
            return Failure(400, "System role not supported")
        return refusing("max_tokens", "Use 'max_completion_tokens' instead.")(request)

    server = serve(picky)
    assert ask(model_on(server)) == 7
    assert server.requests[-1].text.strip() == "Reply in JSON.\nHow many?"
    assert server.requests[-1].body["max_completion_tokens"] > 0


@pytest.mark.parametrize(
    "bad",
    [
        Reply(None),
        Reply(GOOD, overrides={"choices": []}),
        Reply(GOOD, refusal="No."),
        Reply(GOOD, "content_filter"),
        Reply(GOOD, "length"),
        Reply(GOOD, "error"),
        Reply("I'm sorry, but I can't help with that."),
        Reply('{"answer": 7'),
        Reply({"answer": "many"}),
        Failure(200, body="<html>Sign in to the network</html>"),
        Failure(400, "The prompt triggered our content management policy."),
    ],
)
def test_a_bad_reply_is_asked_for_again_then_fails_and_is_never_cached(serve, bad):
    server = serve(bad, bad, bad, bad, {"answer": 8})
    with pytest.raises(DocumentError, match="3 tries"):
        ask(model_on(server))
    assert len(server.requests) == 3
    assert ask(model_on(server)) == 8
    assert "could not be used" in server.requests[-1].text


def test_a_models_bad_replies_are_told_apart_from_a_servers(serve):
    (from_model,) = ask_at_once(model_on(serve("No idea.")), "a")
    (from_server,) = ask_at_once(model_on(serve(Failure(200, body="<html>"))), "a")
    assert (type(from_model), type(from_server)) == (UnreadableReply, DocumentError)


@pytest.mark.parametrize("key", ["q7ZrKd93mmXw\n0aPl2v", "q7ZrKd93mmXw0aPl2v”"])
def test_a_key_that_cannot_be_sent_stops_the_run(serve, monkeypatch, key):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    with pytest.raises(InputError, match="key variable") as raised:
        ask(model_on(serve(GOOD)))
    assert "q7Zr" not in str(raised.value)
    assert "0aPl" not in str(raised.value)


def test_an_error_that_repeats_the_request_does_not_cost_the_temperature(serve):
    def no_schemas(request):
        return Failure(422, f"Invalid: {request.body}") if request.format == "json_schema" else GOOD

    server = serve(no_schemas)
    assert ask(model_on(server), temperature=0.1) == 7
    assert (server.requests[-1].format, server.requests[-1].body["temperature"]) == (
        "json_object",
        0.1,
    )


@every_api
def test_a_cut_off_reply_gets_more_room(serve, name):
    server = serve(Reply({"answer": 1}, "length"), GOOD)
    assert ask(model_on(server, name)) == 7
    first, second = (
        request.body.get("max_tokens") or request.body["options"]["num_predict"]
        for request in server.requests
    )
    assert second == 2 * first


def test_ollama_is_given_a_context_that_holds_prompt_and_reply(serve):
    server = serve(GOOD)
    model = model_on(server, "ollama/scripted")
    assert [ask(model, LONG_TEXT * 2), ask(model)] == [7, 7]
    long, short = (request.body["options"] for request in server.requests)
    assert long["num_ctx"] > len(LONG_TEXT * 2) / 3 + long["num_predict"]
    assert short["num_ctx"] == long["num_ctx"]


@pytest.mark.parametrize(
    ("name", "reply"),
    [
        ("ollama/scripted", Reply(GOOD, input_tokens=1026)),
        ("ollama_chat/scripted", Reply(GOOD, input_tokens=8191)),
        ("openai/scripted", Reply(GOOD, input_tokens=2048)),
        ("openai/x", Reply(GOOD, input_tokens=1026, overrides={"system_fingerprint": "fp_ollama"})),
    ],
)
def test_a_prompt_that_was_cut_fails_the_document(serve, name, reply):
    server = serve(reply)
    with pytest.raises(DocumentError, match="read only part of the text"):
        ask(model_on(server, name), LONG_TEXT)
    server.script = [{"answer": 8}]
    assert ask(model_on(server, name), LONG_TEXT) == 8


def test_a_prompt_that_only_happens_to_be_of_a_context_size_passes(serve):
    server = serve(Reply({"answer": 1}, input_tokens=2048), Reply(GOOD, input_tokens=2070))
    assert ask(model_on(server, "ollama/scripted")) == 7


def test_a_text_too_long_for_the_context_fails_but_one_that_just_fits_passes(serve):
    def small_context(request):
        fits = len(request.text) // 4 + request.body["max_tokens"] <= 2048
        return GOOD if fits else Failure(400, "This model's maximum context length is 2048 tokens.")

    model = model_on(serve(small_context))
    with pytest.raises(DocumentError, match="too long for the context"):
        ask(model, LONG_TEXT)
    assert ask(model) == 7


def test_a_text_over_a_known_limit_is_not_sent(serve):
    server = serve(GOOD)
    with pytest.raises(DocumentError, match="too long for the context"):
        ask(model_on(server, "openai/gpt-4"), LONG_TEXT * 3)
    assert not server.requests


@every_api
@pytest.mark.parametrize("status", [400, 401])
def test_no_error_shows_a_key(serve, monkeypatch, capfd, caplog, name, status):
    key, password = "q7Zr/Kd+93mmXw0aPl2v", "hunter2hunter2"
    for variable in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "OLLAMA_API_KEY"):
        monkeypatch.setenv(variable, key)
    server = serve(Failure(status, f"Bad: {key}, {password} and sk-proj-ab****wxyz."))
    model = ModelPool().model("judge", name, server.url.replace("//", f"//me:{password}@"))
    with pytest.raises((InputError, DocumentError), match=r"Bad: \[hidden], \[hidden]") as raised:
        ask(model)
    assert capfd.readouterr() == ("", "")
    shown = [*traceback.format_exception(raised.value), caplog.text]
    for secret in (key, password, "wxyz"):
        assert secret not in "".join([*shown, model.signature()])


def test_no_error_quotes_the_document(serve):
    server = serve(lambda request: Failure(422, f"Bad input: {request.body['messages'][1]}"))
    with pytest.raises(DocumentError, match="Bad input") as raised:
        ask(model_on(server), "Ilse Varnhagen lives at 4 Quay Lane in Tromsø.")
    assert "Ilse" not in str(raised.value)
