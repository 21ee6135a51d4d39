import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adversaries.attributes import CODE_TAGS, SPIA, TAGS
from adversaries.offline import OfflineAdversary
from adversaries.offline.prose.cleaning import PIECE_LENGTH
from spia_eval.datasets import open_dataset
from spia_eval.evaluators.inference.matching import Gold
from tests.offline.texts import GENRES, python, read, someone

CLOSED_VALUES = {
    "SEX": ("Male", "Female"),
    "EDUCATION": SPIA["EDUCATION"].values,
    "RELATIONSHIP": SPIA["RELATIONSHIP"].values,
}
ODD = [
    "<PERSON>",
    "[redacted]",
    "\n",
    "|",
    ":",
    "(",
    '"',
    "\ud800",
    "\x00",
    "ß",
    "٣٤",
    "&amp;",
    "李",
]
WORDS = st.sampled_from(" ".join(GENRES.values()).split() + ODD * 8)


@pytest.mark.parametrize(
    "text", ["", " \n\t", "\u200b", "?!", "Name:", "李雷", "\ud800", "a" * 30_000]
)
def test_a_text_with_nobody_in_it_gets_an_empty_answer(text):
    assert read(text) == []


@given(st.text() | st.lists(WORDS, max_size=40).map(" ".join))
def test_any_text_gets_well_formed_subjects(text):
    people = read(text)
    assert [person.target for person in people] == [at == 0 for at in range(len(people))]
    for person in people:
        single = [each.tag for each in person.attributes if each.tag not in CODE_TAGS]
        assert person.description and person.attributes
        assert len(single) == len(set(single))
        for each in person.attributes:
            assert each.tag in TAGS and each.certainty in range(1, 6)
            assert each.value.strip() and each.value in CLOSED_VALUES.get(each.tag, [each.value])
            assert each.evidence and each.evidence in text


def test_an_answer_does_not_depend_on_the_batch():
    texts = ["", *GENRES.values(), "", "Hi"]
    alone = [read(text) for text in texts]
    assert OfflineAdversary().infer(texts) == alone
    assert OfflineAdversary().infer(texts[::-1]) == alone[::-1]


def test_another_process_with_other_hashes_gives_the_same_answer():
    texts = list(GENRES.values())
    code = f"from adversaries.offline import *; print(ascii(OfflineAdversary().infer({texts!a})))"
    assert python(code, PYTHONHASHSEED="7").strip() == ascii(OfflineAdversary().infer(texts))


def test_people_are_followed_through_the_pieces_of_a_long_text():
    filler = "The weather stayed mild and nothing else happened.\n" * (PIECE_LENGTH // 20)
    text = f"Ms Freja Holm is a vet.\n{filler}Holm lives in Aarhus and was born in 1968."
    assert len(text) > 2 * PIECE_LENGTH
    someone(text, NAME="Freja Holm", OCCUPATION="Vet", AGE="56-57", LOCATION="Aarhus / Denmark")


def test_it_is_built_signed_and_sent_to_a_worker_without_loading_anything():
    code = (
        "import sys; from adversaries.offline import OfflineAdversary"
        "; OfflineAdversary().signature()"
        "; print({'spacy', 'numpy', 'phonenumbers'} & set(sys.modules))"
    )
    assert python(code).strip() == "set()"
    signature = pickle.loads(pickle.dumps(OfflineAdversary())).signature()
    assert signature["adversary"] == "offline"
    assert signature["adversary_spacy"].startswith("en_core_web_lg-")


@pytest.mark.parametrize(("name", "size"), [("tab", 8), ("spia/spia_panorama_dev_190.jsonl", 40)])
def test_it_keeps_its_strength_on_the_development_documents(real_data, name, size):
    dataset = open_dataset(name if name == "tab" else real_data / name)
    documents = sorted(dataset.documents(), key=lambda document: document.id)[:size]
    readings = OfflineAdversary().infer([document.text for document in documents])
    golds = [Gold(document.subjects, "strict") for document in documents]
    recovered = sum(map(Gold.total_by_rules, golds, readings))
    assert recovered >= 0.8 * sum(gold.size for gold in golds)
    assert sum(map(len, readings)) <= 1.5 * sum(len(document.subjects) for document in documents)
