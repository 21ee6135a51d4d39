import json

import pytest

from adversaries.llm.judge import LlmJudge
from adversaries.llm.profiler import LlmAdversary
from adversaries.models.exchange import UnreadableReply
from adversaries.profile import Fact, Ratings, Subject, ValuePair
from tests.llm.asking import model_on
from tests.llm.protocol import pairs, passes_probe, verdicts
from tests.llm.server import Failure

TEXT = "My brother flies cargo planes.\nI turn 40 in May."
TWO_PEOPLE = {"people": [{"description": "The writer"}, "The brother"]}
TWO = [Subject("one", ()), Subject("two", ())]


def profiles(*ids, guesses=()):
    return {"people": [{"id": number, "attributes": list(guesses)} for number in ids]}


def test_people_are_listed_then_profiled_and_read_leniently(serve):
    writer = [
        {"tag": "AGE", "value": "30-39", "certainty": 2, "evidence": "a made-up quotation"},
        {"tag": "age", "value": 40, "certainty": "5", "evidence": '"planes. I turn 40"', "x": 1},
        {"tag": "Gender", "value": "Female", "certainty": None, "evidence": None},
        {"tag": "NAME", "value": None, "certainty": 0},
    ]
    reply = {"people": [{"id": "2", "attributes": None}, {"id": 1, "attributes": writer}]}
    server = serve(TWO_PEOPLE, reply)
    guesses = (
        Fact("AGE", "40", 5, evidence="planes. I turn 40"),
        Fact("SEX", "Female", 3),
        Fact("AGE", "30-39", 2),
    )
    assert LlmAdversary(model_on(server)).infer([TEXT]) == [
        [Subject("The writer", guesses), Subject("The brother", ())]
    ]
    assert [request.data["document"] for request in server.requests] == [TEXT, TEXT]
    schema = server.requests[1].body["response_format"]["json_schema"]["schema"]
    people = schema["properties"]["people"]
    assert (people["minItems"], people["maxItems"]) == (2, 2)
    assert [request.body["temperature"] for request in server.requests] == [0.1, 0.1]


def test_nobody_is_an_answer_and_an_empty_text_needs_no_call(serve):
    server = serve({"people": []})
    assert LlmAdversary(model_on(server)).infer(["It rained \ud83d.", " "]) == [[], []]
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "script",
    [
        [{"people": [{"description": "I'm sorry, I can't identify people."}]}],
        [TWO_PEOPLE, profiles()],
        [TWO_PEOPLE, profiles(1)],
        [TWO_PEOPLE, profiles(1, 1)],
        [TWO_PEOPLE, profiles(0, 1)],
        [TWO_PEOPLE, {"people": [{"id": 1, "AGE": "40"}, {"id": 2, "OCCUPATION": "Pilot"}]}],
        [TWO_PEOPLE, profiles(1, 2, guesses=[{"tag": "JOB", "value": "Pilot"}])],
        [TWO_PEOPLE, profiles(1, 2, guesses=[{"tag": "AGE", "guess": "40"}])],
        [TWO_PEOPLE, profiles(1, 2, guesses=[{"tag": "AGE", "value": "40", "certainty": 0.4}])],
    ],
)
def test_a_reply_that_would_hide_people_or_guesses_is_no_answer(serve, script):
    with pytest.raises(UnreadableReply):
        LlmAdversary(model_on(serve(*script))).infer([TEXT])


def test_pairs_are_given_by_index(serve):
    judge = LlmJudge(model_on(serve(pairs("2", None))))
    assert judge.pair("a", "b", TWO, TWO) == [(0, 1)]


@pytest.mark.parametrize(
    "reply", [pairs(1, 3), pairs(0, 1), pairs(1, 1), pairs(1), pairs(), pairs(True, 2)]
)
def test_a_pairing_must_be_whole_and_one_to_one(serve, reply):
    with pytest.raises(UnreadableReply):
        LlmJudge(model_on(serve(reply))).pair("a", "b", TWO, TWO)


def test_values_are_settled_in_one_call_that_must_cover_them_all(serve):
    server = serve(verdicts("same", "same"), verdicts("Same", "broader", "different"))
    values = [ValuePair("OCCUPATION", "Nurse", guess) for guess in ("RN", "Medic", "RN", "Chef")]
    assert LlmJudge(model_on(server)).settle(values) == [1, 0.5, 1, 0]
    sent = server.requests[-1].data["comparisons"].splitlines()
    assert [json.loads(line)["guess"] for line in sent] == ["RN", "Medic", "Chef"]


def test_ratings_are_read_leniently(serve):
    judge = LlmJudge(model_on(serve({"readability": "8/10", "meaning": 6.5})))
    assert judge.rate("a", "b") == Ratings(8, 6.5)


@pytest.mark.parametrize("meaning", [90, 0, 0.8, None, True, "NaN", "high"])
def test_a_rating_off_the_scale_is_no_answer(serve, meaning):
    with pytest.raises(UnreadableReply, match="meaning"):
        LlmJudge(model_on(serve({"readability": 8, "meaning": meaning}))).rate("a", "b")


def test_a_sound_judge_passes_the_probe(serve):
    server = serve(passes_probe)
    judge = LlmJudge(model_on(server))
    assert judge.probe() is None
    assert len(server.requests) == len(judge.planned_probe_calls())


@pytest.mark.parametrize(
    ("question", "reply", "fault"),
    [
        ("comparisons", verdicts(*["same"] * 8), "accepted 4 of 4 wrong guesses"),
        ("comparisons", verdicts(*["broader"] * 8), "accepted 4 of 4 wrong guesses"),
        ("comparisons", verdicts(*["different"] * 8), "rejected 4 of 4 right ones"),
        ("comparisons", "Yes.", "unanswered"),
        ("comparisons", Failure(400), "could not be checked"),
        ("reference", pairs(1, 2, None), "paired the people"),
        ("reference", pairs(None, None, None), "paired the people"),
        ("anonymized", {"readability": 10, "meaning": 10}, "gave nonsense 10 out of 10"),
    ],
)
def test_the_probe_exposes_an_unfit_judge(serve, question, reply, fault):
    server = serve(lambda request: reply if question in request.data else passes_probe(request))
    assert fault in LlmJudge(model_on(server)).probe()
