from importlib.util import find_spec

import pytest

import spia_eval
from tests.helpers import row, score_spans, write_jsonl

HAS_EXTRA = bool(find_spec("torch") and find_spec("transformers"))


@pytest.mark.skipif(not HAS_EXTRA, reason="needs the hf extra")
def test_names_are_found_in_every_window_of_a_long_text():
    sentence = "😀 the parcel was left by the gate, and Maria Gonzalez came for it. "
    dataset = write_jsonl("long.jsonl", [row("long", "Tobias Lindqvist", before=sentence * 80)])
    (record,) = score_spans("hf:dslim/bert-base-NER", dataset).records()
    found = [record.text[start:end] for start, end in record.spans]
    assert found == ["Maria Gonzalez"] * 80 + ["Tobias Lindqvist"]
    assert record.output.count("<PER>") == 81


@pytest.mark.skipif(not HAS_EXTRA, reason="needs the hf extra")
def test_a_folder_without_a_model_is_a_clear_error(tmp_path):
    with pytest.raises(spia_eval.InputError, match="does not load"):
        score_spans(f"hf:{tmp_path}")


@pytest.mark.skipif(HAS_EXTRA, reason="the hf extra is installed")
def test_without_the_extra_it_says_how_to_install_it():
    with pytest.raises(spia_eval.InputError, match=r"\.\[hf\]"):
        score_spans("hf:dslim/bert-base-NER")
