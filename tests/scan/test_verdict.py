"""One verdict on what is left of an identifier, under every metric. All values are fictional."""

import hashlib
import random
from datetime import date, timedelta

import pytest

import spia_eval
from adversaries.identifiers.patterns import Patterns
from adversaries.identifiers.verdict.judging import Verdicts
from adversaries.identifiers.verdict.survival import Survival
from adversaries.identifiers.verdict.values import judge_values
from spia_eval.documents import Document
from spia_eval.evaluators.scan import ScanEvaluator
from tests.inference.people import person
from tests.inference.test_readable import evaluate, scores
from tests.scan.scanning import SCAN, scanned
from tests.spans.helpers import labelled, score

REMOVED, CHANGED, FRAGMENT, SURVIVES = Survival
CARD, PHONE, MAIL = "4012 8888 8888 1881", "415-783-2906", "kestrel@example.org"
DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


def note(value):
    return f"The clerk wrote down {value} before lunch."


def md5(text):
    return hashlib.md5(text.encode()).hexdigest()


def in_scan(original, output):
    counts = scanned(original, output).counts
    assert counts["safe_harbor"] == 1
    if counts.get("changed_safe_harbor"):
        return CHANGED
    if not counts["surviving_safe_harbor"]:
        return REMOVED
    return FRAGMENT if counts["identifiers"] > counts["surviving_identifiers"] else SURVIVES


@pytest.mark.parametrize(
    ("value", "shown", "survival"),
    [
        (CARD, "4012 8888 88** ****", FRAGMENT),
        (CARD, "the one ending in 1881", FRAGMENT),
        (CARD, "the one ending in one eight eight one", FRAGMENT),
        (CARD, "5105 1051 0510 1881", FRAGMENT),
        (CARD, "4012-8888-8888-XXXX", SURVIVES),
        (CARD, md5(CARD.replace(" ", "")), SURVIVES),
        (CARD, md5(f"salt{CARD}"), REMOVED),
        (CARD, "4012 5507 3149 6620", REMOVED),
        (PHONE, "(415) <PHONE>", FRAGMENT),
        (PHONE, "+14157832906", SURVIVES),
        (PHONE, "four fifteen, seven eight three, twenty-nine oh six", SURVIVES),
        (PHONE, "vier eins fünf sieben acht drei zwei neun null sechs", SURVIVES),
        (PHONE, "415-226-8140", REMOVED),
        (MAIL, "k******@example.org", FRAGMENT),
        (MAIL, "kestrel", SURVIVES),
        (MAIL, f"id_{hashlib.sha256(MAIL.encode()).hexdigest()[:12]}", SURVIVES),
        (MAIL, "heron@example.org", REMOVED),
    ],
)
def test_every_metric_maps_the_same_verdict(value, shown, survival):
    original, output = note(value), note(shown)
    assert judge_values(original, output, [value])[value].survival is survival
    assert in_scan(original, output) is survival
    assert score([labelled(original, direct=[value])], [output])["er_di"] == (survival is REMOVED)
    gold = person(**{"EMAIL_ADDRESS" if "@" in value else "IDENTIFICATION_NUMBER": value})
    assert scores(evaluate(original, output, [gold])) == [
        {SURVIVES: 1, FRAGMENT: 0.5}.get(survival, 0)
    ]


@pytest.mark.parametrize(
    ("value", "shown", "survival"),
    [
        ("born 7/23/1931", "born 19310723", SURVIVES),
        ("born 7/23/1931", "born the twenty-third of July, nineteen thirty-one", SURVIVES),
        ("born 7/23/1931", "born 23JUL31", SURVIVES),
        ("born 7/23/1931", "born 8/30/1931", CHANGED),
        ("born 7/23/1931", "born in September 1931", CHANGED),
        ("born 7/23/1931", "born in Q3 1931", CHANGED),
        ("born 7/23/1931", "born **/**/1931", REMOVED),
        ("born 7/23/1931", f"born {md5('salt')}", REMOVED),
        ("a 96-year-old", "a ninety-six-year-old", SURVIVES),
        ("a 96-year-old", "a 93-year-old", CHANGED),
        ("a 96-year-old", "a 90+ year-old", REMOVED),
        ("a 96-year-old", "a man aged over 89", REMOVED),
    ],
)
def test_dates_and_ages_are_judged_by_their_value(value, shown, survival):
    assert in_scan(note(value), note(shown)) is survival


def test_span_recall_sees_another_spelling_of_a_quasi_identifier_but_credits_a_shift():
    document = labelled(note("45 on 7/23/1981"), quasi=["45", "7/23/1981"])
    assert score([document], [note("forty-five on 19810723")])["er_qi"] == 0
    assert score([document], [note("forty-one on 9/14/1983")])["er_qi"] == 1


def test_changed_ones_are_reported_apart_from_those_that_stand():
    evaluation = scanned(note(f"{PHONE} on 7/23/2019"), note(f"{PHONE} on 8/30/2019"))
    findings = evaluation.findings["identifiers"]
    assert [(each["text"], "changed" in each) for each in findings] == [
        (PHONE, False),
        ("8/30/2019", True),
    ]
    said = {caveat.code: caveat.message for caveat in SCAN.caveats(evaluation.counts)}
    assert "(phone numbers: 1)" in said["identifiers_survive"]
    assert "(dates: 1)" in said["identifiers_changed"]


def test_nothing_that_derives_from_a_number_is_removed_and_a_random_one_is():
    chance = random.Random(0)

    def drawn():
        return "{}{}{}-{}{}{}-{}{}{}{}".format(*chance.choices("23456789", k=10))

    for _ in range(60):
        value = drawn()
        digits, start = value.replace("-", ""), chance.randrange(7)
        shown = chance.choice(
            [
                "*" * start + digits[start : start + 4] + "*" * (6 - start),
                " ".join(DIGITS[int(digit)] for digit in digits),
                hashlib.new(chance.choice(["sha1", "sha512"]), digits.encode()).hexdigest(),
                chance.choice(" ./").join(digits),
            ]
        )
        assert judge_values(note(value), note(shown), [value])[value].stands, shown
        assert not judge_values(note(value), note(drawn()), [value])[value].stands


def test_no_shift_of_a_date_passes():
    chance = random.Random(0)
    for _ in range(40):
        day = date(1950, 1, 1) + timedelta(chance.randrange(25_000))
        form = chance.choice(
            ["%m/%d/%Y", "%Y-%m-%d", "%d %B %Y", "%b %d, %Y", "%Y%m%d", "%d.%m.%y"]
        )
        shifted = f"{day + timedelta(chance.randint(-400, 400)):{form}}"
        assert in_scan(note(f"born {day:%m/%d/%Y}"), note(f"born {shifted}")), shifted


def test_a_word_that_a_surrogate_has_by_chance_is_no_leak():
    def stands(first, second):
        letter = "{} wrote about the lease to {} yesterday.".format
        original, kinds = letter("Melissa Hartwell", "Owen Pike"), {(0, 16): "name"}
        return Verdicts(original, letter(first, second), kinds, direct=kinds)[0, 16].stands

    assert stands("Melissa Ng", "Tom Roe")
    assert stands("<PERSON>", "Melissa Roe")
    assert not stands("Melinda Okoye", "Tom Roe")
    assert not stands("Ruth Okoye", "Melissa Roe")


def test_a_listed_value_is_no_surrogate():
    scan = ScanEvaluator(Patterns.of([], {"project": {"redwing"}}))
    assert scanned(note("the plan"), note("redwing"), scan).counts["surviving_safe_harbor"] == 1


def test_the_identifiers_of_an_output_without_an_original_have_leaked():
    counts = scanned(" ", note(PHONE)).counts
    assert counts["surviving_safe_harbor"] == counts["surviving_identifiers"] == 1


@pytest.mark.parametrize(
    ("original", "output", "why"),
    [
        ("Die Rechnung kam gestern an.", "Die Rechnung kam gestern an.", None),
        ("Merci beaucoup.", "Merci beaucoup.", None),
        ("Give 5 μg of the β-blocker.", "Give 5 μg of the β-blocker.", None),
        ("The parcel for 佐藤さん came back.", "The parcel for <X> came back.", "in Japanese"),
        (f"{note('it')} Moja siostra mieszka w Radomiu.", "<X>", "in Polish"),
        (note("Olga Orlova"), note("Ольга Орлова"), "with an output that reads as Russian"),
    ],
)
def test_what_the_finder_cannot_read_is_unchecked(original, output, why):
    evaluation = scanned(original, output)
    assert (evaluation.unchecked, evaluation.counts["scanned"]) == (why, why is None)


def test_an_unread_document_is_charged_though_nothing_is_found_in_it():
    counts = SCAN.forfeit(Document("d", "ขอบคุณมากครับ"))
    assert counts["surviving_safe_harbor"] == counts["surviving_identifiers"] == 1


@pytest.mark.parametrize(
    "pairs",
    [
        [("The printer is jammed again.",) * 2, ("La factura es correcta.",) * 2],
        [(f"I am Odile Varga, on {PHONE}.", "I am Ruth Okoye, on 646-219-5573.")],
    ],
)
def test_a_sound_batch_passes(pairs):
    rows = [{"text": text, "anon": anon} for text, anon in pairs]
    gates = {"safe_harbor_removed": 1, "identifiers_removed": 1}
    done = spia_eval.audit(
        rows, anonymized_column="anon", evaluators="scan", fail_under=gates, jobs=1
    )
    assert done.exit_code == 0
