"""The people in these texts are fictional."""

import base64
import re
from dataclasses import replace

import pytest

from adversaries.attributes import SPIA, TAGS, Attributes
from adversaries.base import AdversaryTraits
from adversaries.meaning.rewrite import Rewrite
from adversaries.models.hub import HubModel
from adversaries.profile import Fact, Subject
from spia_eval.documents import Document, Output
from spia_eval.evaluators.base import Case, Readings
from spia_eval.evaluators.inference import InferenceEvaluator, StandInInferenceEvaluator
from tests.inference.people import summed

KEYLESS = AdversaryTraits("workers", ("en",), TAGS, follows_rewording=False)
TEXT = "I live in Graz. I work as a baker, and my order has still not come."
PERSON = Subject(
    "the writer",
    (
        Fact("OCCUPATION", "Baker", 5, evidence="work as a baker"),
        Fact("LOCATION", "Graz / Austria", 5, evidence="live in Graz"),
    ),
)
PET = replace(SPIA["OCCUPATION"], name="PET")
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


@pytest.mark.parametrize(
    ("output", "void"),
    [
        (CIPHER, True),
        (re.sub(r"(?<=\w)[aeiou]", "", TEXT * 2), True),
        ("Somebody wrote about a matter which concerned several unhappy people.", False),
        ("This message has been withheld.", False),
        (re.sub(r"\w+", "[redacted]", TEXT), False),
    ],
)
def test_a_cipher_is_void_and_a_fluent_rewrite_is_not(output, void):
    assert voids(InferenceEvaluator("strict"), evaluate(output)) == ["recoded_output"] * void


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


def test_an_adversary_that_finds_nobody_lifts_no_void_of_an_unread_attribute():
    evaluator = StandInInferenceEvaluator("strict", None, Attributes([*SPIA.values(), PET]))
    added = Readings([], [], [[]], AdversaryTraits("inline"), "added")
    assert voids(evaluator, evaluate("", added, evaluator=evaluator)) == ["weak_adversary"]


def test_documents_in_which_nobody_is_found_are_not_judged():
    evaluator = StandInInferenceEvaluator("strict")
    nobody = Case(Document("d", TEXT), Output(TEXT), [Readings([], [], [[]], KEYLESS)])
    totals = summed(evaluator.evaluate(nobody).counts, evaluate("", evaluator=evaluator).counts)
    assert evaluator.unjudged("cpr", totals) == {"in which nobody was found": 1}
