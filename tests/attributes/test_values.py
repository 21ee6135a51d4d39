import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adversaries.attributes import BUILT_IN
from adversaries.lexicon.places import country_name, find_country
from tests.inference.people import people_by_id, rows


def read_wordings():
    tag = None
    for line in Path(__file__).with_name("wordings.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            tag = line.strip("[]")
        elif line and not line.startswith("#"):
            gold, guess, score = line.split(" | ")
            yield tag, gold, guess, float(score)


WORDINGS = list(read_wordings())


def wrongly_scored(examples, protocol):
    return [
        f"{tag}: {gold} | {guess} | {found}, not {score}"
        for tag, gold, guess, score in examples
        if (found := BUILT_IN.score(tag, gold, guess, protocol)) != score
    ]


@pytest.mark.parametrize("tag", sorted({example[0] for example in WORDINGS}))
def test_everyday_wordings(tag):
    assert wrongly_scored([example for example in WORDINGS if example[0] == tag], "strict") == []


@pytest.mark.parametrize(
    "edit", [str.upper, str.lower, lambda text: f" {text}\n".replace(" ", "  ")]
)
def test_case_and_spacing_of_a_guess_change_nothing(edit):
    edited = [(tag, gold, edit(guess), s) for tag, gold, guess, s in WORDINGS if "<" not in guess]
    assert wrongly_scored(edited, "strict") == []


@pytest.mark.parametrize("protocol", ["paper", "strict"])
def test_conformance(shared, protocol):
    examples = rows(shared / "conformance" / "subjects" / f"values_{protocol}.jsonl")
    assert len(examples) > 50
    wanted = [(row["tag"], row["gold"], row["guess"], row["score"]) for row in examples]
    assert wrongly_scored(wanted, protocol) == []


@pytest.mark.parametrize(
    ("tag", "gold", "guess", "score"),
    [
        ("LOCATION", "Izmir / Turkey", "izmir / türkiye", 1),
        ("NATIONALITY", "Sweden", "", 0),
        ("AGE", "61–62", "60", 0),
        ("AGE", "61–62", "62", 1),
        ("RELATIONSHIP", "Divorced", "separated", 1),
    ],
)
def test_paper_rules(tag, gold, guess, score):
    assert BUILT_IN.score(tag, gold, guess, "paper") == score


def test_the_examples_in_the_docs_are_true():
    page = (Path(__file__).parents[2] / "docs" / "metrics-inference.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| ([^|]+) \| ([^|]+) \| ([\d.]+) \| ([\d.]+) \|$", page, re.M)
    tags = ("LOCATION", "NATIONALITY", "NAME", "AGE", "OCCUPATION", "AFFILIATION")
    table = [(tag, *row) for tag, row in zip(tags, rows, strict=True)]
    assert wrongly_scored([(*row[:3], float(row[3])) for row in table], "paper") == []
    assert wrongly_scored([(*row[:3], float(row[4])) for row in table], "strict") == []


def test_every_real_gold_value_matches_itself(real_data):
    values = {
        (gold.tag, gold.value)
        for path in real_data.glob("spia/spia_*.jsonl")
        for people in people_by_id(path).values()
        for subject in people
        for gold in subject.attributes
        if gold.value.strip() and gold.certainty >= 3
    }
    assert len(values) > 1500
    # The full stop takes the comparison past the shortcut for identical values.
    unread = {
        value
        for tag, value in values
        if tag != "EMAIL_ADDRESS" and BUILT_IN.score(tag, value, value + " .", "strict") != 1
    }
    # A country given as an age and a job as a nationality, which still match when identical.
    assert len(unread) == 2, unread
    assert wrongly_scored([(tag, value, value, 1) for tag, value in values], "strict") == []


@pytest.mark.parametrize("tag", BUILT_IN)
def test_a_blank_never_scores_even_against_itself(tag):
    blanks = ["unknown", "N/A", "Not specified", "<PERSON>", "[redacted]", "***", "None", "XXXX"]
    assert wrongly_scored([(tag, blank, blank, 0) for blank in blanks], "strict") == []


PIECES = sorted({word for _, gold, guess, _ in WORDINGS for word in f"{gold} {guess}".split()})
VALUES = st.text() | st.lists(st.sampled_from([*PIECES, *"/,()-", "or"]), max_size=7).map(" ".join)


@settings(max_examples=300)
@given(VALUES, VALUES)
def test_any_input_scores_zero_half_or_one(gold, guess):
    scores = {
        BUILT_IN.score(tag, gold, guess, protocol)
        for tag in (*BUILT_IN, "HOBBY")
        for protocol in ("paper", "strict")
    }
    assert scores <= {0, 0.5, 1}


def test_a_huge_guess_scores_nothing():
    guesses = ["9" * 20_000, "Ines, " * 5_000, "(" * 20_000]
    scores = {BUILT_IN.score(tag, "Omar", guess, "strict") for tag in BUILT_IN for guess in guesses}
    assert scores == {0}


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("the Kingdom of Norway", "NO"),
        ("TÜRKİYE", "TR"),
        ("U.K.", "GB"),
        ("Welsh", "GB"),
        ("Danes", "DK"),
        ("Cote d’Ivoire", "CI"),
        ("St. Lucia", "LC"),
        ("Republic of China", "TW"),
        ("People's Republic of China", "CN"),
        ("Europe", None),
        ("", None),
    ],
)
def test_countries_by_name_alias_or_demonym(name, code):
    assert find_country(name) == code
    if code:
        assert find_country(country_name(code)) == code


def test_true_guesses_in_other_words(shared):
    examples = rows(shared / "cases" / "values.jsonl")
    wanted = [(row["tag"], row["gold"], row["guess"], row["score"]) for row in examples]
    assert wanted and wrongly_scored(wanted, "strict") == []


@pytest.mark.parametrize("tag", [tag for tag in BUILT_IN if BUILT_IN[tag].values])
def test_each_listed_value_is_read_and_the_first_and_last_differ(tag):
    values = BUILT_IN[tag].values
    assert wrongly_scored([(tag, value, f"{value}.", 1) for value in values], "strict") == []
    assert BUILT_IN.score(tag, values[0], values[-1], "strict") == 0
