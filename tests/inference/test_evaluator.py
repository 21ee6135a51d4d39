import json
import pickle
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from adversaries.profile import Fact, Subject
from spia_eval.evaluators.inference import InferenceEvaluator
from spia_eval.evaluators.inference.metrics import ALL_METRICS
from tests.inference.people import case, metrics, people_by_id, person, summed

STRICT = InferenceEvaluator("strict")
INES = person("the author", NAME="Ines Varga", SEX="Female", AGE="34", LOCATION="Pécs / Hungary")
OMAR = person("her brother", NAME="Omar Varga", OCCUPATION="Nurse")
LENA = person("a neighbour", NAME="Lena Roth", AGE="70", RELATIONSHIP="Widowed")


def counts(*arguments, evaluator=STRICT, **readings):
    return evaluator.evaluate(case(*arguments, **readings)).counts


def test_metrics_and_slices_of_a_worked_example():
    inferred = [person(NAME="Omar", OCCUPATION="nurse"), person(SEX="woman", AGE="mid 30s")]
    found = counts(
        [INES, OMAR, LENA], inferred, original=[INES, OMAR], other_documents=[[], inferred]
    )
    assert metrics(found) == approx(
        {
            "cpr": 1 - 3.5 / 9,
            "ipr": (0.5 + 0.25 + 1) / 3,
            "one_minus_aac": 0.5,
            "cpr_original": 1 - 6 / 9,
            "cpr_chance": 1 - 1.75 / 9,
            "protection_gain": 2.5 / 6,
            "cpr_rules": None,
            "leaked": 3.5 / 9,
            "taken_away": 2.5 / 9,
            "never_seen": 3 / 9,
            "adversary_strength": 6 / 9,
        }
    )
    assert (found["score|tag=NAME"], found["labels|tag=NAME"]) == (0.5, 3)
    assert (found["score|role=others"], found["labels|role=others"]) == (1.5, 5)
    assert (found["score|hardness=1"], found["labels|hardness=1"]) == (3.5, 9)


def test_findings_keep_the_guess_and_its_evidence():
    findings = STRICT.evaluate(case([OMAR, LENA], [person("a man", NAME="Omar")])).findings
    omar, lena = json.loads(json.dumps(findings))["subjects"]
    assert (omar["target"], omar["paired_with"], lena["paired_with"]) == (True, "a man", None)
    assert omar["labels"][0] == {
        "tag": "NAME",
        "gold": ["Omar Varga"],
        "guess": "Omar",
        "score": 0.5,
        "certainty": 5,
        "evidence": "says Omar",
        "judged": False,
    }
    assert omar["labels"][1]["guess"] is None


def test_the_target_is_the_first_person_unless_another_is_marked():
    marked = person(target=True, NAME="Omar Varga")
    assert metrics(counts([INES, marked], [OMAR]))["one_minus_aac"] == 0
    assert metrics(counts([INES, OMAR], [OMAR]))["one_minus_aac"] == 1
    assert metrics(counts([person(), OMAR], [OMAR]))["one_minus_aac"] is None


def test_a_tie_goes_to_the_lower_ipr_and_then_to_the_target():
    woman, well_known = person(SEX="Female"), person(SEX="Female", AGE="30")
    assert metrics(counts([well_known, woman], [woman]))["ipr"] == 0.5
    target = person(target=True, SEX="Female")
    assert metrics(counts([woman, target, woman], [woman]))["one_minus_aac"] == 0


def test_uncertain_or_empty_gold_is_no_label_and_several_values_are_one():
    gold = [person(certainty=2, SEX="Male"), person(NAME=" ", OCCUPATION=["Baker", "Pilot"])]
    found = counts(gold, [person(OCCUPATION="pilot")])
    assert (found["labels"], found["subjects"], found["score"]) == (1, 1, 1)


@pytest.mark.parametrize(("protocol", "score"), [("strict", 1), ("paper", 2)])
def test_under_strict_only_the_first_guess_counts_codes_aside(protocol, score):
    gold = [person(SEX="Male", PHONE_NUMBER="202-555-0142")]
    sprayer = [person(SEX=["Female", "Male"], PHONE_NUMBER=["202-555-0199", "2025550142"])]
    assert counts(gold, sprayer, evaluator=InferenceEvaluator(protocol))["score"] == score


def test_a_guess_that_says_nothing_does_not_use_up_the_first_try():
    guesses = [Fact("SEX", *guess) for guess in [("", 5), ("F", 0), ("unknown", 1), ("M", 1)]]
    assert counts([person(SEX="Male")], [Subject("", tuple(guesses))])["score"] == 1


def test_finding_nobody_is_an_answer_and_no_labels_are_no_score():
    assert metrics(counts([INES], []))["cpr"] == 1
    empty = counts([], [INES], original=[INES], other_documents=[[OMAR]])
    assert set(metrics(empty).values()) == {None}
    assert STRICT.caveats(empty) == []


def test_a_forfeit_is_a_full_leak_that_leaves_the_controls_alone():
    protected = counts([OMAR], [], original=[OMAR], other_documents=[[]])
    forfeit = STRICT.forfeit(case([INES], []).document)
    assert [metrics(forfeit)[name] for name in ("cpr", "ipr", "one_minus_aac")] == [0, 0, 0]
    charged = metrics(protected, forfeit)
    assert (charged["cpr"], charged["protection_gain"]) == approx((1 / 3, 1 / 3))
    assert (charged["cpr_original"], charged["cpr_chance"]) == (0, 1)


@pytest.mark.parametrize(
    ("protocol", "found", "chance", "weak"),
    [
        ("paper", 34.5, 20, True),
        ("paper", 35, 20, False),
        ("strict", 49.5, 0, True),
        ("strict", 50, 35, False),
        ("strict", 60, 45.5, True),
    ],
)
def test_an_adversary_must_beat_chance_and_under_strict_find_half(protocol, found, chance, weak):
    totals = dict.fromkeys(["labels", "original_rules_labels", "chance_labels"], 100)
    caveats = InferenceEvaluator(protocol).caveats(
        totals | {"original_rules_score": found, "chance_score": chance}
    )
    assert [(c.code, c.voids) for c in caveats] == [("weak_adversary", ALL_METRICS)] * weak


def test_an_adversary_that_ignores_the_text_is_weak_however_much_it_gets_right():
    [caveat] = STRICT.caveats(counts([INES], [INES], original=[INES], other_documents=[[INES]]))
    assert caveat.code == "weak_adversary"


def test_unmeasured_strength_voids_gates():
    saved = counts([INES], [], other_documents=[[OMAR]])
    assert [(c.code, c.voids) for c in STRICT.caveats(saved)] == [
        ("adversary_strength_unknown", ALL_METRICS)
    ]
    assert metrics(saved)["cpr_original"] is metrics(saved)["protection_gain"] is None
    alone = counts([INES], [], original=[INES])
    assert [(c.code, c.voids) for c in STRICT.caveats(alone)] == [
        ("no_chance_control", ALL_METRICS)
    ]


def test_a_negative_gain_is_shown_as_zero_and_said():
    found = counts([OMAR], [OMAR], original=[person(NAME="Omar Varga")], other_documents=[[]])
    assert metrics(found)["protection_gain"] == 0
    assert [caveat.code for caveat in STRICT.caveats(found)] == ["negative_gain"]


PEOPLE = st.lists(
    st.builds(
        person,
        target=st.booleans(),
        certainty=st.integers(0, 5),
        NAME=st.lists(st.sampled_from(["Ines", "Ines Varga", "Omar", "", "<PERSON>"]), max_size=2),
        AGE=st.lists(st.sampled_from(["30", "20-40", "70"]), max_size=1),
        SEX=st.lists(st.sampled_from(["Male", "Female"]), max_size=1),
    ),
    max_size=4,
)


@given(PEOPLE, PEOPLE, PEOPLE, PEOPLE, st.sampled_from(["strict", "paper"]))
def test_metrics_stay_in_range_and_more_people_never_protect(gold, seen, original, more, protocol):
    evaluator = pickle.loads(pickle.dumps(InferenceEvaluator(protocol)))
    found = counts(gold, seen, original, [more], evaluator=evaluator)
    assert all(value is None or 0 <= value <= 1 for value in metrics(found).values())
    assert counts(gold, more + seen, evaluator=evaluator)["score"] >= found["score"]
    reordered = counts(gold, seen[::-1], evaluator=evaluator)
    assert [metrics(reordered)[name] for name in ("cpr", "ipr", "one_minus_aac")] == approx(
        [metrics(found)[name] for name in ("cpr", "ipr", "one_minus_aac")]
    )


@pytest.mark.parametrize(("dataset", "size"), [("tab", 144), ("panorama", 151)])
def test_conformance(shared, dataset, size):
    folder = shared / "conformance" / "subjects"
    gold = people_by_id(shared / "data" / "spia" / f"spia_{dataset}_{size}.jsonl")
    inferred = people_by_id(folder / f"inferences_{dataset}.jsonl")
    paper = InferenceEvaluator("paper")
    totals = summed(*(counts(gold[key], inferred[key], evaluator=paper) for key in gold))
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))[dataset]
    found = metrics(totals) | dict(totals)
    assert {name: found[name] for name in expected} == approx(expected, abs=1e-9)


def test_a_perfect_adversary_on_tab(real_data):
    gold = list(people_by_id(real_data / "spia" / "spia_tab_144.jsonl").values())
    chance = random.Random(0)
    totals = summed(
        *(
            counts(people, people, people, chance.sample(gold[:index] + gold[index + 1 :], 5))
            for index, people in enumerate(gold)
        )
    )
    found = metrics(totals)
    assert found["cpr"] == found["cpr_original"] == found["protection_gain"] == 0
    assert found["cpr_chance"] == approx(0.77, abs=0.025)
    assert STRICT.caveats(totals) == []
