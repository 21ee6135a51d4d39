"""The people in these texts are fictional."""

import base64
import re

import pytest

import spia_eval
from adversaries.base import AdversaryTraits
from adversaries.meaning import Rewrite
from adversaries.models.hub import HubModel
from adversaries.profile import Fact, Subject
from spia_eval.documents import Document, Output
from spia_eval.evaluators.base import Case, Readings
from spia_eval.evaluators.inference import InferenceEvaluator, StandInInferenceEvaluator
from tests.inference.people import summed

KEYLESS = AdversaryTraits("workers", ("en",), ("OCCUPATION", "LOCATION"), follows_rewording=False)
TEXT = "I live in Graz. I work as a baker, and my order has still not come."
PERSON = Subject(
    "the writer",
    (
        Fact("OCCUPATION", "Baker", 5, evidence="work as a baker"),
        Fact("LOCATION", "Graz / Austria", 5, evidence="live in Graz"),
    ),
)
CIPHER = base64.b64encode(bytes(byte ^ 0xA5 for byte in TEXT.encode())).decode()
GERMAN = "Ich wohne in Graz und arbeite als Bäcker, aber meine Bestellung ist noch nicht da."


def evaluate(output, *more, text=TEXT, evaluator=None):
    """With an adversary that finds the person in the original alone."""
    readings = [Readings([], [PERSON], [[]], KEYLESS, "keyless"), *more]
    case = Case(Document("d", text, subjects=(PERSON,)), Output(output), readings)
    return (evaluator or InferenceEvaluator("strict")).evaluate(case)


def voids(evaluator, evaluation):
    return [each.code for each in evaluator.caveats(summed(evaluation.counts)) if each.voids]


@pytest.mark.parametrize(
    ("job", "leaked"),
    [("make bread and cakes for a living", 1), ("have a job", 0), ("work as a <JOB>", 0)],
)
def test_a_fact_has_leaked_while_its_evidence_is_conveyed(job, leaked):
    output = f"I live in a large city. I {job}, and my order has still not come."
    evaluation = evaluate(output)
    assert evaluation.counts["score"] == evaluation.counts["score|tag=OCCUPATION"] == leaked
    finding = evaluation.findings["subjects"][0]["labels"][0]
    assert (job in (finding["evidence"] or "")) == leaked


def test_without_the_model_a_rewrite_is_void(monkeypatch):
    monkeypatch.setattr(HubModel, "is_available", lambda model: False)
    Rewrite.of.cache_clear()
    evaluation = evaluate("I make bread for a living and am waiting for a parcel.")
    masked = evaluate(TEXT.replace("baker", "<JOB>"))
    Rewrite.of.cache_clear()
    assert voids(InferenceEvaluator("strict"), evaluation) == ["meaning_unchecked"]
    assert voids(InferenceEvaluator("strict"), masked) == []
    assert (evaluation.reusable, masked.reusable) == (False, True)


def test_a_cipher_is_void_and_a_fluent_rewrite_is_not():
    fluent = "Somebody wrote about a matter which concerned several people who were unhappy. "
    methods = {
        "cipher": lambda text: base64.b64encode(bytes(b ^ 0xA5 for b in text.encode())).decode(),
        "respelt": lambda text: re.sub(r"(?<=\w)[aeiou]", "", text),
        "fluent": lambda text: fluent * (1 + len(text) // len(fluent)),
        "masked": lambda text: re.sub(r"\w+", "[redacted]", text),
    }
    options = {"evaluators": "inference", "limit": 3, "fail_under": "cpr=0.1", "jobs": 1}
    run = spia_eval.run(methods, "sample", **options)
    assert [gate.passed for gate in run.summary.gates] == [False, False, True, True]
    assert "recoded_output" in [warning.code for warning in run.results[0].warnings]


@pytest.mark.parametrize("kind", [InferenceEvaluator, StandInInferenceEvaluator])
@pytest.mark.parametrize(("text", "output"), [(TEXT, CIPHER), (GERMAN, GERMAN)])
def test_an_added_adversary_lifts_a_void_only_if_it_is_strong(kind, text, output):
    def is_void(found):
        evaluator = kind("strict")
        added = Readings([], found, [[]], AdversaryTraits("inline"), "added")
        evaluation = evaluate(output, added, text=text, evaluator=evaluator)
        return bool(evaluation.unchecked or voids(evaluator, evaluation))

    guessing = Subject("somebody", (Fact("SEX", "Male", 1),))
    assert [is_void(found) for found in ([], [guessing], [PERSON])] == [True, True, False]


def test_an_adversary_that_finds_nobody_does_not_read_an_attribute_of_the_users(tmp_path):
    (tmp_path / "pets.yaml").write_text("- name: PET\n  description: the person's pet.\n")
    texts = ["I am Ida Brandt, a nurse with a cat.", "My name is Omar Reyes and I am 61 years old."]
    options = {"attributes": "spia,pets.yaml", "evaluators": "inference", "jobs": 1}
    adversaries = ["offline", lambda text: []]
    run = spia_eval.audit(texts, lambda text: "", adversary=adversaries, **options)
    assert any("cpr" in warning.voids for warning in run.results[0].warnings)


def test_documents_in_which_nobody_is_found_count_against_a_gate():
    people = ["I am Ida Brandt, a nurse.", "My name is Omar Reyes and I am 61 years old."]
    texts = [*people, *(f"Build {number} passed." for number in range(5))]
    options = {"evaluators": "inference", "fail_under": "cpr=0.9", "jobs": 1}
    run = spia_eval.audit(texts, lambda text: "" if text in people else text, **options)
    assert run.results[0].metrics["cpr"].value == 1
    assert run.exit_code == 1
