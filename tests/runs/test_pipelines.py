import json
import logging
from itertools import islice

import pytest
import spacy

from adversaries.models.annotating import annotate
from adversaries.models.pipelines import LARGE, MEDIUM, ensure_pipeline, load_pipeline, pipeline_id
from adversaries.support.errors import InputError
from spia_eval.datasets import open_dataset

SMALL = "en_core_web_sm"


def test_a_pipeline_is_fetched_once_and_again_only_if_damaged(caplog):
    try:
        folder = ensure_pipeline(SMALL)
    except InputError as error:
        pytest.skip(f"needs conda-forge: {error}")
    weights = folder / "ner" / "model"
    sound = weights.read_bytes()
    weights.touch()
    caplog.clear()
    with caplog.at_level(logging.WARNING):
        assert pipeline_id(SMALL) == "en_core_web_sm-3.8.0"
        assert not caplog.messages
        weights.write_bytes(sound[:-1] + b"?")
        assert ensure_pipeline(SMALL) == folder
    assert "damaged" in caplog.text
    assert weights.read_bytes() == sound


def test_a_named_folder_is_used_only_for_the_pipeline_that_it_is(tmp_path, monkeypatch):
    named = tmp_path / "mine"
    named.mkdir()
    (named / "config.cfg").touch()
    (named / "meta.json").write_text(
        json.dumps({"lang": "en", "name": "core_web_md", "version": 9})
    )
    monkeypatch.setenv("SPIA_EVAL_SPACY", str(named))
    assert pipeline_id(MEDIUM) == pipeline_id(str(named))
    assert pipeline_id(MEDIUM).startswith("en_core_web_md-9+")
    with pytest.raises(InputError, match="en_core_web_trf"):
        ensure_pipeline("en_core_web_trf")
    monkeypatch.setenv("SPIA_EVAL_SPACY", str(tmp_path / "absent"))
    with pytest.raises(InputError, match="not a folder"):
        ensure_pipeline(LARGE)


@pytest.mark.parametrize("count", [2, 40], ids=["in spaCy's loop", "abreast"])
def test_the_quick_way_through_a_pipeline_gives_spacys_own_answers(count):
    def read(docs):
        return [
            [(t.text, t.tag_, t.dep_, t.head.i, t.lemma_, t.ent_iob_, t.ent_type_) for t in doc]
            for doc in docs
        ]

    samples = (d.text for name in ("sample", "qlb-sample") for d in open_dataset(name).documents())
    texts = ["", *islice(samples, count), "I can't, and we're gonna  say so.\n\n", " ", ""]
    plain = spacy.load(ensure_pipeline(MEDIUM))
    assert read(annotate(load_pipeline(MEDIUM), texts)) == read(map(plain, texts))
