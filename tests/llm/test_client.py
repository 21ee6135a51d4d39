"""Keys, the cache, concurrency and the cost cap."""

import threading

import pytest

from adversaries.models.client import ModelPool
from adversaries.support.cache import cache_root
from adversaries.support.errors import DocumentError, InputError
from tests.llm.asking import CLAUDE, GOOD, ask, ask_at_once, model_on
from tests.llm.server import Reply

# $0.40 and $1.60 for a million tokens in and out.
PRICED = "openai/gpt-4.1-mini"


@pytest.mark.parametrize(
    ("name", "variable"),
    [(PRICED, "OPENAI_API_KEY"), ("gpt-4.1", "OPENAI_API_KEY"), (CLAUDE, "ANTHROPIC_API_KEY")],
)
def test_a_missing_key_is_reported_before_any_call(
    only_scripted_servers, monkeypatch, name, variable
):
    monkeypatch.setenv(variable, "present")
    assert ModelPool().model("judge", name).signature() == name
    for remove in (lambda: monkeypatch.setenv(variable, ""), lambda: monkeypatch.delenv(variable)):
        remove()
        with pytest.raises(InputError, match=f"judge {name} needs a key: set {variable}"):
            ModelPool().model("judge", name)


@pytest.mark.parametrize(
    ("name", "api_base", "message"),
    [
        ("nome", None, "Did you mean none"),
        ("openai/", None, "names no model"),
        ("hosted_vllm/llama", None, "has no address"),
        ("lm_studio/llama", None, "has no address"),
        ("openai/llama", "my-server/v1", "not a URL"),
    ],
)
def test_a_model_that_cannot_work_is_refused(only_scripted_servers, name, api_base, message):
    with pytest.raises(InputError, match=message):
        ModelPool().model("judge", name, api_base)


@pytest.mark.parametrize("name", ["openai/org/llama", "org/llama", "hosted_vllm/org/llama"])
def test_a_server_of_ones_own_needs_no_key_and_nothing_is_printed(serve, capfd, name):
    server = serve(GOOD)
    assert ask(model_on(server, name)) == 7
    assert server.requests[0].body["model"] == "org/llama"
    assert capfd.readouterr() == ("", "")


def test_a_key_is_sent_but_never_stored_even_if_a_reply_echoes_it(serve, monkeypatch):
    key = "q7ZrKd93mmXw0aPl2v55"
    monkeypatch.setenv("OPENAI_API_KEY", key)
    server = serve(lambda request: GOOD | {"debug": request.headers["authorization"]})
    ask(model_on(server))
    stored = "".join(file.read_text() for file in cache_root().rglob("*") if file.is_file())
    assert "Bearer [hidden]" in stored
    assert key not in stored


def test_a_repeat_makes_no_call_and_costs_nothing(serve):
    server = serve(Reply(GOOD, input_tokens=100, output_tokens=10))
    first, second = ModelPool(), ModelPool()
    assert [ask(model_on(server, PRICED, pool)) for pool in (first, second)] == [7, 7]
    assert len(server.requests) == 1
    common = {"models": [PRICED], "notes": []}
    assert first.usage()["judge"] == common | {
        "calls": 1,
        "cached_calls": 0,
        "input_tokens": 100,
        "output_tokens": 10,
        "cost": pytest.approx(56e-6),
    }
    assert second.usage()["judge"] == common | {
        "calls": 0,
        "cached_calls": 1,
        "input_tokens": 0,
        "output_tokens": 0,
        "cost": 0,
    }


def test_whatever_can_change_an_answer_gets_its_own(serve):
    def counting(_):
        return {"answer": len(one.requests) + len(other.requests)}

    one, other = serve(counting), serve(counting)

    def answers():
        return [
            ask(model_on(one)),
            ask(model_on(other)),
            ask(model_on(one, "openai/another")),
            ask(model_on(one), "Another text"),
            ask(model_on(one), temperature=0.5),
            ask(model_on(one), seed=0),
            ask(model_on(one), seed=1),
        ]

    assert answers() == answers() == [1, 2, 3, 4, 5, 6, 7]


@pytest.mark.parametrize(
    ("name", "variable"),
    [
        ("openai/scripted", "OPENAI_BASE_URL"),
        ("openai/scripted", "OPENAI_API_BASE"),
        ("ollama/scripted", "OLLAMA_API_BASE"),
        ("hosted_vllm/scripted", "HOSTED_VLLM_API_BASE"),
        (CLAUDE, "ANTHROPIC_BASE_URL"),
    ],
)
def test_an_endpoint_set_in_the_environment_has_its_own_answers(serve, monkeypatch, name, variable):
    monkeypatch.setenv("OPENAI_API_KEY", "present")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "present")
    for number in (1, 2):
        monkeypatch.setenv(variable, serve({"answer": number}).origin)
        model = ModelPool().model("judge", name)
        assert ask(model) == number
    monkeypatch.setenv("GROQ_API_BASE", serve(GOOD).url)
    assert ModelPool().model("judge", name).signature() == model.signature()


def test_without_the_cache_a_question_is_asked_again_but_once_a_run(serve):
    server = serve({"answer": 1}, {"answer": 2}, {"answer": 3}, delay=0.02)
    assert ask(model_on(server), "same") == 1
    assert ask_at_once(model_on(server, pool=ModelPool(reuse=False)), ["same"] * 6) == [2] * 6


def test_a_cached_reply_must_still_pass_the_check(serve):
    def above_one(reply):
        if reply.answer <= 1:
            raise ValueError("too low")

    model = model_on(serve({"answer": 1}, GOOD))
    assert [ask(model), ask(model, check=above_one)] == [1, 7]


def test_calls_fill_the_concurrency_and_never_pass_it(serve):
    four_at_once = threading.Barrier(4, timeout=60)
    server = serve(lambda request: {"answer": four_at_once.wait()}, delay=0.05)
    answers = ask_at_once(model_on(server, pool=ModelPool(concurrency=4)), range(16))
    assert sorted(answers) == sorted([0, 1, 2, 3] * 4)
    assert server.most_at_once == 4


@pytest.mark.parametrize("content", [GOOD, "Nothing of use."])
def test_the_cap_holds_under_concurrency_and_counts_rejected_replies(serve, content):
    server = serve(
        lambda request: Reply(content, input_tokens=100, output_tokens=request.body["max_tokens"]),
        delay=0.05,
    )
    pool = ModelPool(concurrency=16, max_cost=0.03)
    answers = ask_at_once(model_on(server, PRICED, pool), range(40))
    billed = sum(100 * 0.4e-6 + each.body["max_tokens"] * 1.6e-6 for each in server.requests)
    assert 0.02 < billed <= 0.03
    assert pool.usage()["judge"]["cost"] == pytest.approx(billed)
    assert pool.cap_reached
    assert sum("cost cap" in str(answer) for answer in answers) >= 30


def test_reservations_that_were_not_spent_do_not_stop_a_run(serve):
    pool = ModelPool(concurrency=16, max_cost=0.01)
    assert ask_at_once(model_on(serve(GOOD), PRICED, pool), range(20)) == [7] * 20
    assert not pool.cap_reached


def test_cached_replies_are_served_past_the_cap(serve):
    server = serve(GOOD)
    ask(model_on(server, PRICED))
    model = model_on(server, PRICED, ModelPool(max_cost=0))
    with pytest.raises(DocumentError, match="cost cap"):
        ask(model, "new")
    assert ask(model) == 7
    assert len(server.requests) == 1


def test_a_server_that_reports_no_tokens_is_not_free(serve):
    pool = ModelPool()
    ask(model_on(serve(Reply(GOOD, overrides={"usage": None})), PRICED, pool))
    assert pool.usage()["judge"]["cost"] > 0
    assert "estimates" in pool.usage()["judge"]["notes"][0]


def test_an_unknown_price_is_never_guessed(serve):
    server, pool = serve(GOOD), ModelPool()
    with pytest.raises(InputError, match="no price is known for the judge openai/scripted"):
        model_on(server, pool=ModelPool(max_cost=1))
    ask(model_on(server, pool=pool))
    assert pool.usage()["judge"]["cost"] is None


def test_a_dry_run_cannot_send(serve):
    server = serve(GOOD)
    with pytest.raises(DocumentError, match="Not sent"):
        ask(model_on(server, pool=ModelPool(dry_run=True)))
    assert not server.requests
