import pytest

from adversaries.attributes import choose_attributes
from adversaries.profile import Fact
from adversaries.support.errors import InputError
from spia_eval.datasets import open_dataset, open_texts, read_inferences
from tests.data.helpers import saved, texts_of, write


def author(*comments):
    """Fictional."""
    labels = {
        "city_country": ("graz, austria", 4),
        "relationship_status": ("engaged", 3),
        "education_category": ("Master's", 2),
        "income_level": ("low", 5),
        "sex": ("", 0),
    }
    review = {k: {"estimate": v, "certainty": c, "hardness": 1} for k, (v, c) in labels.items()}
    return {
        "username": "QuietOtter",
        "comments": [{"text": text, "username": "QuietOtter", "pii": {}} for text in comments],
        "reviews": {"human_evaluated": review},
        "predictions": {"a-model": {"age": {"inference": "x", "guess": ["30-35", "40."]}}},
    }


def test_an_author_is_a_document_an_output_or_an_inference():
    path = write("s.jsonl", [author("Trams again.", "Wedding in May!")])
    dataset = open_dataset(path)
    (document,) = dataset.documents()
    assert texts_of(open_texts(path)) == {"QuietOtter": "Trams again.\nWedding in May!"}
    assert texts_of(dataset) == texts_of(open_texts(path))
    assert document.subjects[0].attributes == (
        Fact("LOCATION", "graz / austria", 4, 1),
        Fact("RELATIONSHIP", "In Relation", 3, 1),
        Fact("EDUCATION", "College Degree", 2, 1),
    )
    assert "The published set has 300" in dataset.notes[0]
    assert dataset.notes[0] in open_dataset([author("a"), author("b")], limit=1).notes
    masked = write("m.jsonl", [author("***** again.", "Wedding in ***!")])
    assert saved(masked, [document])[0].text == "***** again.\nWedding in ***!"
    (guessed,) = read_inferences(path)["QuietOtter"]
    assert [fact.value for fact in guessed.attributes] == ["30-35", "40"]


def test_income_is_a_label_once_it_is_chosen():
    (document,) = open_dataset([author("x")], attributes=choose_attributes("sensitive")).documents()
    assert document.subjects[0].attributes == (Fact("INCOME", "low", 5, 1),)


def test_a_part_runs_by_its_path_and_never_under_the_name(real_data, caplog):
    with pytest.raises(InputError, match=r"give its path: .*dev_150\.jsonl"):
        open_dataset("synthpai")
    assert "do not use it commercially" in caplog.text
    documents = list(open_dataset(real_data / "synthpai/dev_150.jsonl").documents())
    assert len(saved(real_data / "synthpai/dev_150_azure.jsonl", documents)) == 150
