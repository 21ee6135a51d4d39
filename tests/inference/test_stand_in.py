import pytest

from adversaries.profile import Fact, Subject
from adversaries.support.errors import DocumentError
from spia_eval.documents import Document
from spia_eval.evaluators.inference import StandInInferenceEvaluator
from spia_eval.evaluators.inference.metrics import ALL_METRICS
from tests.inference.people import case, metrics, person, summed

AUDIT = StandInInferenceEvaluator("strict")
INES = person(NAME="Ines Varga", SEX="Female")
OMAR = person(NAME="Omar Reed", SEX="Male")


def counts(original, output, other_documents=((OMAR,),), evaluator=AUDIT):
    return evaluator.evaluate(case(None, output, original, other_documents)).counts


def test_what_is_certain_in_the_original_stands_in_and_true_by_construction_is_null():
    found = counts([INES, person(certainty=2, AGE="30")], [person(certainty=1, SEX="Female")])
    values = metrics(found)
    assert (values["cpr"], values["cpr_chance"]) == (0.5, 1)
    assert values["cpr_original"] is values["protection_gain"] is None
    assert not any("hardness" in name for name in found)
    assert [(c.code, c.voids) for c in AUDIT.caveats(found)] == [("stand_in_labels", ())]


@pytest.mark.parametrize("protocol", ["strict", "paper"])
def test_unchanged_text_has_no_protection_whatever_the_adversary_says(protocol):
    guesses = [
        ("OCCUPATION", "Baker", 1),
        ("OCCUPATION", "Pilot", 5),
        ("NAME", "<PERSON>", 5),
        ("IDENTIFICATION_NUMBER", "12", 5),
        ("AGE", "grown up", 4),
        ("SEX", "Male", 3),
    ]
    reading = [Subject("", tuple(Fact(*guess) for guess in guesses))]
    found = counts(reading, reading, evaluator=StandInInferenceEvaluator(protocol))
    assert metrics(found)["cpr"] == 0


@pytest.mark.parametrize("nobody", [[], [person()], [person(certainty=1, SEX="Male")]])
def test_documents_with_nobody_are_counted_apart_and_never_protected(nobody):
    assert metrics(counts(nobody, []))["cpr"] is None
    totals = summed(counts(nobody, []), counts([INES], [INES]))
    assert (totals["nobody_found"], metrics(totals)["cpr"]) == (1, 0)
    caveats = {caveat.code: caveat.message for caveat in AUDIT.caveats(totals)}
    assert "1 of 2 documents" in caveats["nobody_found"]
    assert "safe" not in " ".join(caveats.values()).lower()


@pytest.mark.parametrize(
    ("other_documents", "code"), [([[INES]], "weak_adversary"), ([], "no_chance_control")]
)
def test_gates_are_void_unless_the_adversary_is_seen_to_read(other_documents, code):
    caveat = AUDIT.caveats(counts([INES], [], other_documents))[-1]
    assert (caveat.code, caveat.voids) == (code, ALL_METRICS)


def test_a_failed_document_is_charged_by_its_length():
    short, long = (AUDIT.forfeit(Document("d", "x" * length)) for length in (0, 5000))
    assert (short["labels"], long["labels"]) == (15, 45)
    assert metrics(short)["cpr"] == metrics(long)["ipr"] == 0


def test_saved_inferences_cannot_stand_in():
    with pytest.raises(DocumentError, match="original"):
        counts(None, [INES])
