import csv
import json
import random
from itertools import combinations

import pytest

import spia_eval
from adversaries.attributes import BUILT_IN
from adversaries.support.errors import InputError
from spia_eval.evaluators.linkage.population import Population, fits
from spia_eval.evaluators.linkage.population_file import read_population
from tests.attributes.test_values import WORDINGS
from tests.helpers import NAMES, write_jsonl

TOWNS = ["Leeds / United Kingdom", "York / United Kingdom", "Graz / Austria", "Linz / Austria"]
JOBS = ["Nurse", "Dentist", "Plumber", "Teacher", "Pilot"]


def somebody(draw):
    return {
        "AGE": str(draw.randint(18, 90)),
        "SEX": draw.choice(["Male", "Female"]),
        "LOCATION": draw.choice(TOWNS),
        "OCCUPATION": draw.choice(JOBS),
    }


def subjects(facts):
    labels = [{"tag": tag, "keyword": value, "certainty": 5} for tag, value in facts.items()]
    return [{"description": "The writer", "PIIs": labels}]


def run(people, inferred, texts=None, original=None, more=(), **options):
    """Saved inferences, so that the test decides what is still inferred."""
    texts = texts or ["A note about the weather."] * len(people)
    rows = [{"id": n, "text": texts[n], "subjects": subjects(p)} for n, p in enumerate(people)]
    for row, keys in zip(rows, more, strict=False):
        row.update(keys)
    for name, readings in (("none", inferred), ("original", original or people)):
        saved = ({"id": n, "subjects": subjects(facts)} for n, facts in enumerate(readings))
        write_jsonl(f"read/{name}.jsonl", saved)
    data = write_jsonl("people.jsonl", rows)
    done = spia_eval.run(
        "none", data, adversary="file:read", evaluators="linkage", jobs=1, **options
    )
    found = [record.evaluations["linkage"].findings["singled_out"] for record in done.records()]
    return done, found


@pytest.fixture(autouse=True)
def folder(own_folder_and_cache, tmp_path):
    (tmp_path / "read").mkdir()


def brute_force(facts, rows):
    def agree(tag, value, cell):
        if tag == "AGE":
            return abs(int(value) - int(cell)) <= 5
        if value == "Healthcare worker":
            return cell in ("Nurse", "Dentist")
        return cell == value or cell.endswith(f"/ {value}")

    return sum(r["weight"] for r in rows if all(agree(t, v, r[t]) for t, v in facts.items()))


def test_it_equals_a_brute_force_count_on_a_generated_population():
    draw = random.Random(0)
    rows = [somebody(draw) | {"weight": draw.choice([0, 0.5, 1, 3])} for _ in range(500)]
    with open("census.csv", "w", newline="") as file:  # noqa: PTH123
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    people = [somebody(draw) for _ in range(80)]
    inferred = [dict(draw.sample(sorted(p.items()), draw.randint(2, 4))) for p in people]
    for facts in inferred[::3]:
        if "LOCATION" in facts:
            facts["LOCATION"] = facts["LOCATION"].split(" / ")[1]
        if facts.get("OCCUPATION") in ("Nurse", "Dentist"):
            facts["OCCUPATION"] = "Healthcare worker"

    done, found = run(people, inferred, population="census.csv", k=6)

    metrics = done.results[0].metrics
    hidden = [brute_force(facts, rows) >= 6 for facts in inferred]
    assert 0.3 < sum(hidden) / 80 < 0.9
    assert metrics["not_singled_out"].value == pytest.approx(sum(hidden) / 80)
    untouched = sum(brute_force(facts, rows) >= 6 for facts in people) / 80
    assert metrics["not_singled_out_original"].value == pytest.approx(untouched)
    assert metrics["not_singled_out_chance"].value > metrics["not_singled_out"].value
    assert [not findings for findings in found] == hidden
    for facts, findings in zip(inferred, found, strict=True):
        for finding in findings:
            shown = {fact["tag"]: fact["value"] for fact in finding["facts"]}
            assert finding["matches"] == brute_force(shown, rows) < 6
            fewer = combinations(facts.items(), len(shown) - 1)
            assert all(brute_force(dict(some), rows) >= 6 for some in fewer)


@pytest.mark.parametrize(
    "tag", ["AGE", "LOCATION", "NATIONALITY", "OCCUPATION", "POSITION", "AFFILIATION", "HEALTH"]
)
def test_the_index_finds_every_row_that_the_rules_would(tag):
    cells = sorted({gold for t, gold, _, _ in WORDINGS if t == tag})
    guesses = sorted({guess for t, _, guess, score in WORDINGS if t == tag and score} | {*cells})
    population = Population(BUILT_IN, (([(tag, cell)], 1) for cell in cells))
    by_rules = {guess: sum(fits(BUILT_IN[tag], cell, guess) for cell in cells) for guess in guesses}
    assert {guess: population.matches([(tag, guess)]) for guess in guesses} == by_rules


def test_without_a_population_the_corpus_stands_in_and_a_wrong_guess_narrows_nothing():
    nurse = {"OCCUPATION": "Nurse", "LOCATION": "Leeds / United Kingdom"}
    people = [nurse] * 5 + [nurse | {"OCCUPATION": "Pilot"}]
    wrong = {"OCCUPATION": "Pilot", "LOCATION": "York / United Kingdom"}
    done, found = run(people, [wrong, *people[1:]])
    assert [len(findings) for findings in found] == [0, 0, 0, 0, 0, 1]
    assert found[5][0]["facts"] == [{"tag": "OCCUPATION", "value": "Pilot"}]
    assert "corpus_as_population" in [warning.code for warning in done.results[0].warnings]


def test_one_person_in_many_documents_is_no_crowd():
    nurse, pilot = {"OCCUPATION": "Nurse"}, {"OCCUPATION": "Pilot"}
    people = [nurse] * 5 + [pilot | {"NAME": "Ines Varga"}] * 5
    whose = [{"who": "n1"}] * 5 + [{"who": ""}] * 5
    _, found = run(people, [nurse] * 5 + [pilot] * 5, more=whose, person_column="who")
    assert [[each["matches"] for each in findings] for findings in found] == [[1]] * 10


def test_a_readable_direct_identifier_singles_out_whatever_the_adversary_said():
    people = [{"SEX": "Female", "NAME": name} for name in NAMES]
    mail = "kestrel41@example.org"
    texts = [
        f"{NAMES[0]} rang.",
        f"Write to {mail}",
        "They call her wren",
        *[f"Desk is: {mail}"] * 2,
    ]
    mentions = {2: (14, 18, "DIRECT"), 3: (9, 30, "NO_MASK"), 4: (9, 30, "QUASI")}
    more = [{"entities": []} for _ in people]
    for n, (start, end, kind) in mentions.items():
        place = {"start_offset": start, "end_offset": end, "span_text": texts[n][start:end]}
        more[n]["entities"] = [place | {"entity_type": "CODE", "identifier_type": kind}]
    _, found = run(people, [{"SEX": "Female"}] * 6, [*texts, "She rang."], more=more)
    shown = [[f["facts"][0]["value"] for f in findings if f["direct"]] for findings in found]
    assert shown == [[NAMES[0]], [mail], ["wren"], [], [mail], []]


def test_an_adversary_that_reads_nothing_passes_no_gate():
    draw = random.Random(1)
    people = [somebody(draw) for _ in range(12)]
    done, _ = run(people, [{}] * 12, original=[{}] * 12, fail_under="not_singled_out=0.9")
    assert (done.results[0].metrics["not_singled_out"].value, done.exit_code) == (1, 1)


def test_facts_that_the_population_has_no_column_or_no_row_for_are_named():
    people = [{"SEX": "Male", "AGE": "30"}, {"SEX": "Female"}]
    done, _ = run(people, people, population=[{"gender": "M", "Weight": 40}, {"gender": 2}])
    warnings = {warning.code: warning.message for warning in done.results[0].warnings}
    assert done.results[0].metrics["not_singled_out"].value == 0.5
    assert "AGE" in warnings["population_lacks_columns"]
    voids = {warning.code: warning.voids for warning in done.results[0].warnings}
    assert "not_singled_out" in voids["population_lacks_columns"]
    assert "SEX: 1" in warnings["population_lacks_values"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([{"shoe": "9"}], "no values under a known tag"),
        ([{"AGE": 30, "weight": "many"}], "`weight` is 'many'"),
        ([{"AGE": 30, "weight": -1}], "`weight` is -1"),
        ([{"AGE": 30, "weight": "1,250"}], "could be two numbers"),
        ([{"SEX": "F", "gender": "F"}], "both SEX"),
    ],
)
def test_a_bad_population_is_refused_with_its_cause(tmp_path, rows, cause):
    (tmp_path / "census.json").write_text(json.dumps(rows))
    with pytest.raises(InputError, match=f"census.json.*{cause}"):
        read_population("census.json", BUILT_IN)


@pytest.mark.parametrize(
    ("table", "people"),
    [
        ("SEX;weight\nMale;1.412\nFemale;2,5", 1412),
        ("SEX;weight\nMale;1,412\nFemale;2,5", 1.412),
        ("SEX;weight\nMale;1.412,5", 1412.5),
        ("SEX;weight\nMale;1.412\nFemale;1.200.000", 1412),
        ("SEX;weight\nMale;1.412\nFemale;0.5", 1.412),
        ("SEX,weight\nMale,1.412", 1.412),
        ('SEX,weight\nMale,"1,412"\nFemale,0.5', 1412),
        ("SEX;weight\nMale;1.412\nFemale;7", None),
    ],
)
def test_a_weight_is_read_by_the_decimal_sign_of_its_table(tmp_path, table, people):
    (tmp_path / "census.csv").write_text(table)
    if people is None:
        with pytest.raises(InputError, match="could be two numbers"):
            read_population("census.csv", BUILT_IN)
    else:
        assert read_population("census.csv", BUILT_IN).matches([("SEX", "Male")]) == people


def test_the_untouched_control_leaves_out_what_no_reader_of_the_original_reads(tmp_path):
    (tmp_path / "club.yaml").write_text(
        "- {name: CLUB_WORD, description: a club's password, compare: code, direct: true}"
    )
    labels = subjects({"CLUB_WORD": "marmalade", "OCCUPATION": "Nurse"})
    rows = [{"id": 0, "text": "We like marmalade on toast.", "subjects": labels}]
    write_jsonl("read/none.jsonl", [{"id": 0, "subjects": []}])
    done = spia_eval.run(
        "none",
        write_jsonl("people.jsonl", rows),
        adversary=["offline", "file:read"],
        attributes="spia,club.yaml",
        evaluators="linkage",
        jobs=1,
    )
    (record,) = done.records()
    counts = record.evaluations["linkage"].counts
    assert (counts["singled_out"], counts.get("singled_out_original", 0)) == (1, 0)
