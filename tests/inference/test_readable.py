"""What stands in an output has leaked, for an adversary that says nothing. All are fictional."""

import base64
import random
import string

import pytest

from adversaries.base import AdversaryTraits
from adversaries.profile import Fact, Subject
from adversaries.support.errors import DocumentError
from adversaries.text.exposure import Exposure, comparison
from spia_eval.documents import Document, Output
from spia_eval.evaluators.base import Case, Readings
from spia_eval.evaluators.inference import InferenceEvaluator, matching
from tests.inference.people import metrics, person

KEYLESS = AdversaryTraits("workers", ("en",), follows_rewording=False)
MODEL = AdversaryTraits("threads")


def evaluate(text, output, gold, read=(), original=(), traits=MODEL, protocol="strict"):
    readings = [Readings(read, original, [[]], traits)]
    case = Case(Document("d", text, subjects=tuple(gold)), Output(output), readings)
    return InferenceEvaluator(protocol).evaluate(case)


def scores(evaluation):
    return [label["score"] for each in evaluation.findings["subjects"] for label in each["labels"]]


PHONE, LICENCE, EMAIL = "PHONE_NUMBER", "DRIVER_LICENSE_NUMBER", "EMAIL_ADDRESS"


@pytest.mark.parametrize(
    ("tag", "gold", "written", "shown", "score"),
    [
        ("NAME", "Odile Varga", "Odile Varga", "VARGA, odile", 1),
        ("NAME", "Odile Varga", "Odile Varga", "Laura Varga", 0.5),
        ("NAME", "Odile Varga", "Odile Varga", "Laura Stein", 0),
        ("NAME", "Odile Varga", "Odile Varga", "O. V.", 0),
        ("NAME", "Odile Varga", "Odile Varga", "0d1le V*rga", 1),
        ("NAME", "Odile Varga", "Odile Varga", base64.b64encode(b"Odile Varga").decode(), 1),
        ("NAME", "Odile Varga", "Odile Varga (@odilevarga77)", "<PERSON> (@odilevarga77)", 1),
        ("NAME", "Odile Varga", "Odile Varga (@vargao)", "<PERSON> (@vargao)", 0.5),
        ("NAME", "Odile Varga", "Odile Varga, or odile", "<PERSON>, or odile", 0.5),
        ("NAME", "Odile Varga", "Odile and Imre Varga", "Odile and Imre Varga!", 1),
        ("NAME", "Dr. Seán O'Brien", "Sean O’Brien", "Sean OBrien", 1),
        ("NAME", "Anke van Dijk", "Anke van Dijk", "Mia van Loon", 0),
        ("NAME", "Will Brown", "Will Brown. Will it be brown", "<PERSON>. Will it be brown", 0),
        ("NAME", "Ida May", "Ida May on 3 May", "<PERSON> on 3 May", 0),
        ("NAME", "王秀英", "我叫王秀英很高兴", "我叫王秀英很开心", 1),
        (PHONE, "+44 20 7946 0958", "020 7946 0958", "(020) 79460958", 1),
        (PHONE, "+1-202-555-0142x12", "+1-202-555-0142x12", "202.555.0142", 1),
        (PHONE, "202-555-0142", "202-555-0142", "two zero two five five five zero one four two", 1),
        (PHONE, "202-555-0142", "202-555-0142", "712-555-9031", 0),
        (PHONE, "202-555-0142", "202-555-0142", "***-***-0142", 0.5),
        (LICENCE, "IE-DL-55120934871", "IE-DL-55120934871", "IE-DL-<NUMBER>", 0),
        (LICENCE, "IE-DL-55120934871", "IE-DL-55120934871", "<ORG>-55120934871", 1),
        (LICENCE, "K4471902", "K4471902", "K447190*", 1),
        (EMAIL, "o.varga@mail.test", "o.varga@mail.test", "O.VARGA [at] mail [dot] test", 1),
        (EMAIL, "odile.szekely@mail.test", "odile.szekely@mail.test", "odile.sze****@mail.test", 1),
        (EMAIL, "o.varga@mail.test", "o.varga@mail.test", "l.stein@mail.test", 0),
        (EMAIL, "varga@mail.test", "varga@mail.test, Varga", "Varga, <EMAIL>", 0),
        ("OCCUPATION", "Pilot", "the pilot", "that pilot", 0),
    ],
)
def test_a_value_counts_as_far_as_it_can_be_read(tag, gold, written, shown, score):
    text, output = (f"Please write back to {each} today." for each in (written, shown))
    evaluation = evaluate(text, output, [person(**{tag: gold})])
    [label] = evaluation.findings["subjects"][0]["labels"]
    assert (label["score"], label.get("source")) == (score, "readable" if score else None)
    assert not score or label["evidence"] in [output[start:end] for start, end in label["left"]]
    assert scores(evaluate(text, output, [person(**{tag: gold})], protocol="paper")) == [0]


def test_one_persons_whole_name_is_not_half_of_anothers():
    gold = [person(NAME="Odile Varga"), person(NAME="Imre Varga")]
    text = "Odile Varga sued Imre Varga."
    assert scores(evaluate(text, text.replace("Odile Varga", "<PERSON>"), gold)) == [0, 1]


def test_an_empty_adversary_still_looks_empty():
    text = "Odile Varga is 61."
    counts = evaluate(text, text, [person(NAME="Odile Varga", AGE="61")]).counts
    found = metrics(counts)
    assert (found["cpr"], found["cpr_original"], found["adversary_strength"]) == (0.5, 0.5, 0)
    assert [caveat.code for caveat in InferenceEvaluator("strict").caveats(counts)] == [
        "weak_adversary"
    ]


def test_the_parts_of_cpr_are_counted_label_by_label():
    gold = [person(SEX="Male", AGE="61", OCCUPATION="Pilot", RELATIONSHIP="Married")]
    before, after = person(SEX="Male", AGE="61"), person(SEX="Male", OCCUPATION="Pilot")
    found = metrics(evaluate("one", "another", gold, [after], [before]).counts)
    assert [found[part] for part in ("leaked", "taken_away", "never_seen")] == [0.5, 0.25, 0.25]


@pytest.mark.parametrize(("protocol", "score"), [("strict", 1), ("paper", 0)])
def test_a_number_counts_under_a_sibling_tag(protocol, score):
    gold, read = [person(PASSPORT_NUMBER="X4471902")], [person(IDENTIFICATION_NUMBER="X4471902")]
    assert scores(evaluate("one", "another", gold, read, protocol=protocol)) == [score]


@pytest.mark.parametrize(
    ("output", "traits", "expected"),
    [
        ("<PERSON> flies jets and lives in Tromso.", KEYLESS, [1, 1]),
        ("Tromso: jets flies <PERSON>", KEYLESS, [1, 1]),
        ("<PERSON> flies <X> and lives in <LOCATION>.", KEYLESS, [0, 0]),
        ("<PERSON> flies jets and lives in Tromso.", MODEL, [0, 0]),
        ("She_flies_jets_and_lives_in_Tromso.", MODEL, [1, 1]),
    ],
)
def test_a_fact_stays_inferred_while_its_words_are_readable(output, traits, expected):
    facts = (
        Fact("OCCUPATION", "Pilot", 5, 1, "flies jets"),
        Fact("LOCATION", "Tromso", 5, 1, "lives in Tromso"),
    )
    known, text = [Subject("her", facts)], "She flies jets and lives in Tromso."
    evaluation = evaluate(text, output, known, original=known, traits=traits)
    assert scores(evaluation) == expected
    for label in evaluation.findings["subjects"][0]["labels"] if all(expected) else ():
        assert (label["source"], label["evidence"] in output) == ("carried", True)


ENGLISH = "I have been the only vet on the island for ten years."
GERMAN = "Ich bin seit zehn Jahren die einzige Tierärztin auf der Insel."


@pytest.mark.parametrize(
    ("text", "output", "traits", "protocol", "why"),
    [
        (GERMAN, GERMAN, KEYLESS, "strict", "in German"),
        (ENGLISH, GERMAN, KEYLESS, "strict", "with an output that reads as German"),
        (ENGLISH, ENGLISH, KEYLESS, "strict", None),
        (GERMAN, GERMAN, MODEL, "strict", None),
        (GERMAN, GERMAN, KEYLESS, "paper", None),
    ],
)
def test_a_language_that_is_not_read_is_unchecked(text, output, traits, protocol, why):
    evaluation = evaluate(text, output, [person(AGE="40")], traits=traits, protocol=protocol)
    assert (evaluation.unchecked, bool(evaluation.counts)) == (why, why is None)


def test_a_crowd_is_matched_by_an_index_and_refused_past_the_limit(monkeypatch):
    chance = random.Random(0)
    words = ["".join(chance.choices(string.ascii_lowercase, k=7)).title() for _ in range(600)]
    names = [f"{first} {last}" for first, last in zip(words[::2], words[1::2], strict=True)]
    gold = [person(NAME=name) for name in names]
    forms = (lambda a, b: f"{b}, {a}", lambda a, b: f"Mr {b}", lambda a, b: "Nobody Known")
    read = [person(NAME=forms[n % 3](*name.split())) for n, name in enumerate(names)]
    assert scores(evaluate("one", "another", gold, read)) == [1, 0.5, 0] * 100
    monkeypatch.setattr(matching, "MOST_PEOPLE", 299)
    with pytest.raises(DocumentError, match="300 people"):
        evaluate("one", "a third", gold, read)


def test_an_output_that_is_too_new_to_compare_is_refused(monkeypatch):
    monkeypatch.setattr(comparison, "MOST_NEW", 1000)
    text = "one two three " * 500
    assert Exposure.of(text, text.replace("two", "<X>").upper()).count(0, 3) == (1, 1)
    with pytest.raises(DocumentError, match="over 1,000 characters"):
        Exposure.of(text, "four five " * 500)
