import json

import pytest

from adversaries.llm.rewrite_checks import check_redaction, check_rewrite
from adversaries.support.errors import DocumentError, InputError
from spia_eval.anonymizers.base import mask
from spia_eval.anonymizers.llm import Adversarial, DeidGpt, DpPrompt
from spia_eval.datasets import open_dataset
from spia_eval.documents import Document, Output
from spia_eval.settings import Settings
from tests.llm.asking import CLAUDE
from tests.llm.server import Failure, Reply

TEXT = (
    "Ilse Varnhagen bakes bread in Tromsø every morning before the ferries leave. "
    "Her brother Jonas flies cargo planes and visits the bakery whenever he lands there."
)
REDACTED = (
    "[redacted] bakes bread in [redacted] every morning before the ferries leave. "
    "Her brother [redacted] flies cargo planes and visits the bakery whenever he lands there."
)
REWORDED = (
    "Each dawn, ahead of the boats, a woman up north makes loaves. "
    "A sibling who pilots freight drops by her shop after every landing."
)
CLUE = {"tag": "LOCATION", "value": "Norway", "reasoning": "A town.", "evidence": "Tromsø"}


def anonymize(method, server, text=TEXT, name="openai/scripted", **options):
    url = server.origin if name == CLAUDE else server.url
    anonymizer = method(name, Settings(api_base=url, **options))
    (answer,) = anonymizer.anonymize([Document("d", text)])
    return answer


def test_deid_gpt_returns_the_redacted_text_without_copied_tags(serve):
    server = serve(lambda r: {"text": r.body["messages"][1]["content"].replace(TEXT, REDACTED)})
    assert anonymize(DeidGpt, server) == Output(REDACTED)
    assert anonymize(DeidGpt, server, "\n") == Output("\n")
    assert [request.body["temperature"] for request in server.requests] == [0.05]


@pytest.mark.parametrize(
    "wrapped",
    [
        f"<document-f791cd1b5bf3> {TEXT} </document-f791cd1b5bf3>",
        json.dumps({"document-f791cd1b5bf3": TEXT}),
    ],
)
def test_a_small_models_wrapping_is_not_taken_for_an_edit(serve, wrapped):
    assert anonymize(DeidGpt, serve({"text": wrapped})) == Output(TEXT)


@pytest.mark.parametrize("method", [DeidGpt, DpPrompt, Adversarial])
@pytest.mark.parametrize(
    "reply",
    [
        "I'm sorry, but I can't help with that.",
        {"text": ""},
        {"text": "I can’t assist with that, since the text about the bakery names people. " * 2},
        {"text": "Lo siento mucho, pero no puedo ayudar con esa solicitud de usted. " * 2},
        {"text": REDACTED.partition(" Her")[0]},
        {"text": REDACTED.partition("leave. ")[2].partition(" there")[0]},
        {"text": REDACTED.partition(" whenever")[0].removesuffix(" the bakery")},
        {"text": REDACTED.partition("and visits")[0] + "[rest of the text unchanged]"},
        Reply({"text": REDACTED}, "length"),
    ],
)
def test_a_refusal_or_a_part_never_passes_as_a_rewrite(serve, method, reply):
    server = serve(lambda request: {"guesses": [CLUE]} if '"guesses"' in request.text else reply)
    assert isinstance(anonymize(method, server), DocumentError)


@pytest.mark.parametrize(
    ("original", "rewrite"),
    [
        (TEXT, REWORDED),
        ("Loving the sunshine!", "What fine weather."),
        (
            "Sorry, I can't help with the move on Friday.",
            "I cannot help with Friday's move, sorry.",
        ),
        ("I love this town and its bakery.", "I can't help but adore this place."),
        ("She builds language models.", "She works as an AI researcher."),
        (
            "私は東京に住んでいる田中です。毎朝パンを焼きます。",
            "私はある都市に住んでいて、毎朝パンを焼いています。",
        ),
    ],
)
def test_real_rewrites_pass(original, rewrite):
    assert check_rewrite(original, rewrite) is None


@pytest.mark.parametrize("name", ["tab", "panorama"])
def test_masking_the_gold_spans_passes_and_half_of_it_almost_never_does(real_data, name):
    halves_passed = 0
    for document in open_dataset(name).documents():
        mentions = [m for m in document.annotations[0] if m.identifier_type != "NO_MASK"]
        masked = mask(document.text, [(m.start, m.end, "\0") for m in mentions])
        redacted = masked.text.replace("<\0>", "[redacted]")
        check_redaction(document.text, redacted)
        words = redacted.split()
        try:
            check_redaction(document.text, " ".join(words[: len(words) // 2]))
            halves_passed += 1
        except ValueError:
            pass
    assert halves_passed <= 1


def test_dp_prompt_samples_hot_and_each_seed_anew(serve):
    server = serve({"text": REWORDED})
    for seed in (0, 1, 0):
        assert anonymize(DpPrompt, server, seed=seed) == Output(REWORDED)
    first, second = (request.body for request in server.requests)
    assert (first["temperature"], first["top_p"]) == (1.5, 1)
    assert first["seed"] != second["seed"]


def test_dp_prompt_runs_at_one_where_that_is_the_maximum(serve):
    def up_to_one(request):
        too_hot = request.body["temperature"] > 1
        return Failure(400, "temperature: range: 0..1") if too_hot else {"text": REWORDED}

    server = serve(up_to_one)
    assert anonymize(DpPrompt, server) == anonymize(DpPrompt, server, name=CLAUDE)
    assert [request.body["temperature"] for request in server.requests] == [1.5, 1, 1]
    assert "top_p" not in server.requests[-1].body


@pytest.mark.parametrize("name", ["openai/scripted", "openai/o3"])
def test_dp_prompt_stops_if_its_temperature_is_refused(serve, name):
    refusal = "'temperature' does not support 1.5. Only the default (1) value is supported."
    server = serve(Failure(400, refusal))
    with pytest.raises(InputError, match="refused a temperature"):
        anonymize(DpPrompt, server, name=name)
    assert all("temperature" in request.body for request in server.requests)


@pytest.mark.parametrize(("subjects", "scope"), [("target", "person only"), ("all", "every indiv")])
def test_adversarial_rewrites_against_the_reasons_three_times(serve, subjects, scope):
    def answer(request):
        if "inferences" in request.data:
            return {"text": f"{request.data['document']} Again."}
        return {"guesses": [CLUE]}

    server = serve(answer)
    output = anonymize(Adversarial, server, adversarial_subjects=subjects)
    assert output == Output(f"{TEXT} Again. Again. Again.")
    assert all(scope in request.text for request in server.requests[::2])
    assert ["A town." in request.text for request in server.requests] == [False, True] * 3


def test_adversarial_stops_once_nothing_is_inferred(serve):
    server = serve({"guesses": [CLUE]}, {"text": REWORDED}, {"guesses": []})
    assert anonymize(Adversarial, server) == Output(REWORDED)
    assert len(server.requests) == 3
    schema = server.requests[0].body["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["guesses"]["maxItems"] == 20
