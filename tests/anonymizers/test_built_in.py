import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import spia_eval
from adversaries.text.pieces import PIECE_LENGTH
from spia_eval.anonymizers.base import in_pieces, mask
from tests.helpers import calls, read_jsonl, row, score_spans, write_jsonl


def test_presidio_gives_the_recorded_spans_text_and_paper_figures(real_data, shared):
    recorded = {
        each["metadata"]["data_id"]: each
        for name in ("tab", "panorama")
        for each in read_jsonl(shared / f"conformance/spans/presidio_{name}.jsonl")
    }
    run = spia_eval.run("presidio", evaluators="spans,utility", protocol="paper")
    assert {record.id: (record.output, sorted(record.spans)) for record in run.records()} == {
        id: (
            each["anonymized_text"],
            sorted((span["start_offset"], span["end_offset"]) for span in each["entities"]),
        )
        for id, each in recorded.items()
    }
    expected = json.loads((shared / "conformance/spans/expected.json").read_bytes())
    assert [result.dataset for result in run.results] == ["tab", "panorama"]
    for result in run.results:
        for metric, value in expected[result.dataset]["with_entities"].items():
            assert result.metrics[metric].value == pytest.approx(value, abs=1e-9)


def test_long_and_odd_texts_keep_true_offsets():
    filler = "the parcel was left by the gate and nobody came for it. " * 700
    rows = [
        row("long", "Maria Gonzalez", before=filler + "It was for "),
        row("odd", "Maria Gonzalez", before="😀 e\u0301 \ud83d\r\nIt was for "),
    ]
    run = score_spans(["presidio", "spacy"], write_jsonl("texts.jsonl", rows))
    assert len(filler) > PIECE_LENGTH
    assert [result.metrics["er_di"].value for result in run.results] == [1, 1]
    for record in run.records():
        assert [record.text[start:end] for start, end in record.spans] == ["Maria Gonzalez"]
        assert record.output == record.text.replace("Maria Gonzalez", "<PERSON>")


def test_presidio_finds_a_context_word_by_its_lemma():
    Path("cages.yaml").write_text(
        "default_score_threshold: 0.4\nentities: [CAGE]\nrecognizers:\n"
        "- {name: Cages, supported_entity: CAGE, supported_languages: [{language: en, context: "
        "[mouse]}], patterns: [{name: code, regex: 'qq[0-9]+', score: 0.1}]}\n"
    )
    rows = [row(kept, "qq71", before=f"The {kept} are in ", after=".") for kept in ("mice", "cats")]
    run = score_spans("presidio:cages.yaml", write_jsonl("texts.jsonl", rows))
    outputs = [record.output for record in run.records()]
    assert outputs == ["The mice are in <CAGE>.", "The cats are in qq71."]


def test_a_presidio_configuration_changes_the_output_and_the_signature():
    Path("places.yaml").write_text("entities: [LOCATION]\n")
    Path("invoices.yaml").write_text(
        "recognizers:\n"
        "- {name: Papers, supported_language: en, supported_entity: PAPER, deny_list: [invoice]}\n"
    )
    run = score_spans(["presidio", "presidio:places.yaml", "presidio:invoices.yaml"], limit=1)
    assert [record.output for record in run.records()] == [
        "<DATE_TIME> <PERSON> rang about the invoice.",
        "Yesterday Ana Ruiz rang about the invoice.",
        "<DATE_TIME> <PERSON> rang about the <PAPER>.",
    ]
    assert len({result.signature for result in run.results}) == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "mine.yaml"),
        ("", "holds no Presidio settings"),
        ("a: 1\nentities: [PERSON\n", "not valid YAML"),
        ("default_score_treshold: 0.5", "Did you mean default_score_threshold"),
        ("allow_list: Ana Ruiz", "allow_list must be a list"),
        ("default_score_threshold: '0.4'", "mine.yaml: "),
        ("nlp_engine_name: stanza\nmodels: []", "spacy engine only"),
        ("nlp_engine_name: spacy\nmodels: [{lang_code: xx, model_name: xx_no}]", "not installed"),
    ],
)
def test_a_bad_presidio_configuration_never_becomes_the_default(content, message):
    if content is not None:
        Path("mine.yaml").write_text(content)
    with pytest.raises(spia_eval.InputError, match=message):
        score_spans("presidio:mine.yaml")


def test_oracle_masks_every_span_and_still_leaks():
    none, oracle = spia_eval.run(["none", "oracle"], "sample").results
    assert [oracle.metrics[name].value for name in ("token_recall", "er_di", "er_qi")] == [1, 1, 1]
    assert none.metrics["token_recall"].value == 0
    assert none.metrics["cpr"] == none.metrics["cpr_original"] == oracle.metrics["cpr_original"]
    assert none.metrics["cpr"].value < oracle.metrics["cpr"].value < 0.9


def test_oracle_needs_gold_spans():
    rows = read_jsonl(calls())
    for each in rows:
        del each["entities"]
    with pytest.raises(spia_eval.InputError, match="oracle masks the gold spans"):
        spia_eval.run("oracle", write_jsonl("people.jsonl", rows))


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20)).map(sorted)))
def test_masking_removes_the_union_of_the_spans(spans):
    text = "abcdefghijklmnopqrst"
    output = mask(text, [(start, end, "X") for start, end in spans])
    kept = [c for place, c in enumerate(text) if not any(s <= place < e for s, e in spans)]
    assert output.text.replace("<X>", "") == "".join(kept)


@given(st.text("ab .\n1", min_size=1, max_size=12), st.integers(0, 3 * PIECE_LENGTH))
def test_pieces_are_short_and_add_up_to_the_text(unit, length):
    text = (unit * length)[:length]
    ((joined, pieces),) = in_pieces([text], lambda texts: [(t, [(0, len(t), t)]) for t in texts])
    assert joined == "".join(piece for _, _, piece in pieces) == text
    assert all(text[start:end] == p and len(p) <= PIECE_LENGTH for start, end, p in pieces)
