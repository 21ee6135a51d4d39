import pickle
import re
from pathlib import Path

import pytest

from adversaries.attributes import SENSITIVE, SPIA, ValueExample, choose_attributes
from adversaries.support.errors import InputError
from spia_eval.datasets.subjects import read_gold_subjects

PET = "- name: pet\n  description: the animal that the person keeps\n"


@pytest.fixture
def chosen(tmp_path):
    def choose(content, *others):
        path = tmp_path / "mine.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return choose_attributes([*others, path])

    return choose


def test_sets_and_tags_in_any_order_and_case():
    assert choose_attributes(None) == choose_attributes(" SPIA, name,") == SPIA
    assert SPIA.signature() == {}
    assert list(choose_attributes("sensitive,spia")) == [*SPIA, *SENSITIVE]
    assert choose_attributes(["health", "age"]).signature() == {"attributes": "AGE,HEALTH"}


def test_a_choice_can_be_sent_to_a_worker_and_signs_its_file(chosen):
    attributes = chosen(PET + "  values: [cat, dog]", "spia")
    copy = pickle.loads(pickle.dumps(attributes))
    assert {attributes: 1}[copy] == copy.score("PET", "cat", "two cats", "strict") == 1
    assert attributes.signature() != chosen(PET + "  values: [cat, rat]", "spia").signature()


@pytest.mark.parametrize("protocol", ["strict", "paper"])
@pytest.mark.parametrize(
    ("definition", "gold", "scores"),
    [
        ("", "grey parrot", {"a grey parrot": 1, "parrots": 0.5, "grey cat": 0}),
        (
            "values: {cat: [kitten], dog: }",
            "Cat",
            {"a kitten": 1, "dog": 0, "cat or dog": 0, "cat, dog": 0, "not a cat": 0},
        ),
        ("values: [yes, no]", "no", {"No.": 1, "yes": 0}),
        ("values: [none, some]", "none", {"None": 1, "some": 0, "unknown": 0}),
        ("values: [B+, B-, AB+]", "B+", {"type B+": 1, "B-": 0, "AB+": 0}),
        ("values: [smoker, non-smoker]", "smoker", {"a smoker": 1, "non smoker": 0}),
        ("compare: number", "3", {"three": 1, "3 cats": 1, "13": 0, "3 or 4": 0}),
        ("compare: number", "QX-40417", {"qx 40417": 1, "ZZ-40417": 0}),
        ("compare: exact", "Grey parrot", {"grey parrot": 1, "parrot": 0}),
        ("compare: HEALTH", "asthma", {"asthmatic": 1, "gout": 0}),
    ],
)
def test_comparing_by_a_users_definition(chosen, definition, gold, scores, protocol):
    attributes = chosen(f"{PET}  {definition}")
    assert {guess: attributes.score("PET", gold, guess, protocol) for guess in scores} == scores


@pytest.mark.parametrize(
    "examples",
    [
        "{cat: [It purrs], none: [It rains]}",
        "{Cat: It purrs, ~: It rains}",
        "[{text: It purrs, value: cat}, {text: It rains, value: null}]",
        "[[It purrs, cat], [It rains, none]]",
        "[{It purrs: cat}, {none: [It rains]}]",
    ],
)
def test_shapes_of_examples(chosen, examples):
    pet = chosen(f"{PET}  values: [cat, dog]\n  examples: {examples}")["PET"]
    assert pet.examples == (ValueExample("It purrs", "cat"), ValueExample("It rains", ""))


def test_a_file_replaces_the_built_in_definition_of_its_name(chosen):
    health = chosen("name: health\ndescription: any illness", "sensitive")["HEALTH"]
    assert (health.description, health.compare) == ("any illness", "health")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "holds no attributes"),
        ("- [", "not valid YAML"),
        (b"- name: caf\xe9", "UTF-8"),
        ("[" * 5000, "cannot be read as YAML"),
        ("- PET", "each with `name`"),
        ("- name: PET", "attribute PET: `description` is missing"),
        ("- description: x", "attribute 1: `name` is missing"),
        ("- {name: a/b, description: x}", "letters, digits"),
        (PET + "  valeus: [a]", "Did you mean values"),
        (PET + "  name: dog", "line 1 .* stands twice"),
        (PET + "  compare: fuzzy", "Unknown `compare` 'fuzzy'"),
        (PET + "  compare: choice", "needs `values`"),
        (PET + "  values: cat", "Give a list"),
        (PET + "  values: [[cat]]", "Give a text"),
        (PET + "  values: {cat: [pet], dog: [pet]}", "both 'cat' and 'dog'"),
        (PET + "  direct: maybe", "true or false"),
        (PET + "  values: [cat, dog]\n  examples: {cow: [It moos]}", "'cow'"),
        (PET + "  values: [cat, dog]\n  examples: [It moos]", "has no value"),
        (PET + PET + "  values: [cat]", "PET is defined twice"),
    ],
    ids=lambda value: repr(value[-20:]),
)
def test_a_bad_file_is_refused_with_its_cause(chosen, content, cause):
    with pytest.raises(InputError, match=f"mine.yaml.*{cause}"):
        chosen(content)


@pytest.mark.parametrize(
    ("spec", "cause"),
    [("helth", "Did you mean HEALTH"), (" ,", "empty"), ("gone.yaml", "Cannot read"), ([3], "3")],
)
def test_a_bad_name_is_refused(spec, cause):
    with pytest.raises(InputError, match=cause):
        choose_attributes(spec)


def test_labels_of_tags_that_were_not_chosen_are_left_out(chosen):
    def tags(labelled, attributes):
        person = {"PIIs": [{"tag": tag, "keyword": "x"} for tag in labelled]}
        return [fact.tag for fact in read_gold_subjects([person], attributes)[0].attributes]

    assert tags(["AGE", "HEALTH"], SPIA) == ["AGE"]
    assert tags(["AGE", "HEALTH", "Pet"], chosen(PET, "sensitive")) == ["HEALTH", "PET"]
    with pytest.raises(ValueError, match=r"unknown tag 'PET'.*--attributes"):
        tags(["PET"], SPIA)


def test_the_examples_in_the_docs_are_true(chosen):
    page = (Path(__file__).parents[2] / "docs" / "attributes.md").read_text(encoding="utf-8")
    attributes = chosen(re.search(r"```yaml.*?\n(.*?)```", page, re.S)[1])
    assert attributes.score("PET", "dog", "a puppy", "strict") == 1
    assert attributes["MEMBER_NUMBER"].direct
    rows = re.findall(r"^\| `([A-Z_]+)` \|(.*)\|(.*)\|(.*)\|(.*)\|$", page, re.M)
    table = [
        (tag, gold, guess, score)
        for tag, gold, *guesses in rows
        for guess, score in zip(guesses, (1, 0.5, 0), strict=True)
        if guess.strip()
    ]
    assert len(table) > 10
    assert [row for row in table if attributes.score(*row[:3], "strict") != row[3]] == []
