import json
from pathlib import Path

import pytest

from adversaries.profile import LABEL_CERTAINTY, Fact, Subject
from adversaries.support.errors import InputError
from spia_eval.datasets import NAMED, open_dataset, read_inferences
from spia_eval.documents import MAX_TEXT_LENGTH, Mention
from tests.data.helpers import TEXTS, entity, gold_rows, subject, table, texts_of, write


def first(dataset):
    return next(dataset.documents())


@pytest.mark.parametrize(
    ("name", "size", "labels", "people"), [("tab", 144, 3064, 580), ("panorama", 151, 942, 319)]
)
def test_the_benchmarks_have_their_published_counts(real_data, name, size, labels, people):
    dataset = open_dataset(name)
    counts = [
        len({a.tag for a in person.attributes if a.certainty >= LABEL_CERTAINTY})
        for document in dataset.documents()
        for person in document.subjects
    ]
    assert (dataset.size, sum(counts), sum(map(bool, counts))) == (size, labels, people)
    assert dataset.labels == {"entities", "subjects"}


def test_panoramas_five_utf16_mentions_are_repaired_under_strict_only(real_data, caplog):
    def misplaced(dataset):
        return sum(
            document.text[mention.start : mention.end] != mention.text
            for document in dataset.documents()
            for mention in document.annotations[0]
        )

    paper = open_dataset("panorama", protocol="paper")
    assert (misplaced(paper), caplog.messages) == (5, [])
    strict = open_dataset("panorama")
    assert misplaced(strict) == misplaced(strict) == 0
    assert caplog.messages == ["panorama: repaired 5 span(s) whose offsets counted UTF-16 units."]
    assert strict.digest == paper.digest


def test_the_samples_say_that_they_are_fictional():
    for name, labels in (("sample", {"entities", "subjects"}), ("qlb-sample", {"cues"})):
        dataset = open_dataset(name)
        assert NAMED[name].is_at_hand()
        assert dataset.labels == labels
        assert "fictional" in dataset.notes[0]


def test_a_row_becomes_a_document_without_its_provenance():
    rows = gold_rows()
    rows[0]["metadata"]["provenance"] = {"passport": "X1234567"}
    document = first(open_dataset(write("gold.jsonl", rows)))
    assert document.annotations == ((Mention(0, 8, "Ana Ruiz", "e1", "PERSON", "DIRECT"),),)
    assert document.subjects == (
        Subject("The writer", (Fact("NAME", "Ana Ruiz", 5, 1),), target=True),
    )
    assert "X1234567" not in repr(document)


@pytest.mark.parametrize(("kept", "dropped"), [("entities", "subjects"), ("subjects", "entities")])
def test_one_kind_of_label_is_enough(kept, dropped):
    rows = [{key: row[key] for key in row if key != dropped} for row in gold_rows()]
    assert open_dataset(write("gold.jsonl", rows)).labels == {kept}


def test_a_row_without_labels_differs_from_one_with_none_to_give():
    rows = gold_rows()
    del rows[0]["entities"]
    rows[1]["entities"] = []
    dataset = open_dataset(write("gold.jsonl", rows))
    assert [d.annotations for d in dataset.documents()][:2] == [None, ((),)]
    assert "2 of the 3 documents have entities" in dataset.notes[0]


def test_tabs_original_format_keeps_each_annotator():
    text = TEXTS["1"]
    work = {
        "a1": {"entity_mentions": [entity(text, "Ana Ruiz")]},
        "a2": {"entity_mentions": [entity(text, "Ana"), entity(text, "Málaga")]},
    }
    path = write("echr.json", json.dumps([{"doc_id": "001-7", "text": text, "annotations": work}]))
    document = first(open_dataset(path))
    assert document.id == "001-7"
    assert [[m.text for m in ms] for ms in document.annotations] == [
        ["Ana Ruiz"],
        ["Ana", "Málaga"],
    ]


def test_qlb_rows_are_recognised(shared):
    dataset = open_dataset(shared / "data/qlb/excerpt.jsonl")
    assert (dataset.size, dataset.labels) == (10, {"cues"})
    assert set(first(dataset).policy) == {"hide", "keep", "neutral"}


@pytest.mark.parametrize("as_cell", [json.dumps, repr])
def test_labels_in_the_cells_of_a_table_are_read(as_cell):
    rows = [
        (r["metadata"]["data_id"], r["text"], as_cell(r["entities"]), as_cell(r["subjects"]))
        for r in gold_rows()
    ]
    path = write("gold.csv", table([("ID", "Text", "Entities", "Subjects"), *rows]))
    assert open_dataset(path).digest == open_dataset(write("gold.jsonl", gold_rows())).digest


def test_a_marked_target_takes_the_place_of_the_first_subject():
    row = {"text": "x", "subjects": [subject("Ana"), {**subject("Léa"), "target": True}]}
    assert [s.target for s in first(open_dataset(write("g.jsonl", [row]))).subjects] == [
        False,
        True,
    ]


def test_values_are_read_as_people_type_them():
    values = [
        {"tag": "age", "keyword": 34.0, "certainty": "4"},
        {"tag": "Phone number", "keyword": 7},
    ]
    document = first(
        open_dataset(write("g.jsonl", [{"text": "x", "subjects": [{"PIIs": values}]}]))
    )
    assert document.subjects[0].attributes == (
        Fact("AGE", "34", 4),
        Fact("PHONE_NUMBER", "7", 5),
    )


def test_utf16_offsets_are_repaired_even_where_they_run_past_the_end():
    text = "🙂🙂 I am Ana"
    row = {"text": text, "entities": [entity(text, "Ana", start_offset=10, end_offset=13)]}
    (mention,) = first(open_dataset(write("g.jsonl", [row]))).annotations[0]
    assert (mention.start, mention.end) == (8, 11)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"entities": [entity(TEXTS["2"], "Köln", end_offset=999)]}, "entity 1: .*beyond the text"),
        (
            {"entities": [entity(TEXTS["2"], "Zoë", start_offset=1)]},
            "'oë', not its span_text 'Zoë'",
        ),
        ({"entities": [entity(TEXTS["2"], "Zoë", start_offset=-1)]}, "not a range"),
        ({"entities": [entity(TEXTS["2"], "Zoë", start_offset=0.5)]}, "whole number"),
        ({"entities": [entity(TEXTS["2"], "Zoë", identifier_type="PII")]}, "DIRECT, QUASI or"),
        ({"entities": {"start_offset": 0}}, "Give a JSON list"),
        ({"subjects": [subject("Zoë", tag="OCUPATION")]}, "Did you mean OCCUPATION"),
        ({"subjects": [subject("Zoë", certainty=9)]}, "subject 1: `certainty` is 9"),
        ({"subjects": [{"description": "x"}]}, "`PIIs` is missing"),
        ({"subjects": [{"PIIs": [{"tag": "NAME", "value": "Zoë"}]}]}, "no `keyword`"),
        ({"metadata": {"data_id": 1.0}}, "'1' is repeated .first at gold.jsonl, line 1"),
        ({"metadata": {}}, "no id"),
        ({"text": None}, "`text` is null"),
        ({"text": "x" * (MAX_TEXT_LENGTH + 1)}, "5,000,001 characters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_row_is_refused_with_its_line(change, message):
    rows = gold_rows()
    rows[1] |= change
    with pytest.raises(InputError, match=f"^gold.jsonl, line 2: .*{message}"):
        open_dataset(write("gold.jsonl", rows))


def test_the_longest_text_keeps_true_offsets():
    text = "x" * (MAX_TEXT_LENGTH - 4) + " Ana"
    dataset = open_dataset(write("g.jsonl", [{"text": text, "entities": [entity(text, "Ana")]}]))
    assert first(dataset).annotations[0][0].end == MAX_TEXT_LENGTH


@pytest.mark.parametrize(
    ("row", "message"),
    [({"text": "a"}, "spia-eval audit"), ({"id": 1, "anonymized_text": "a"}, "--method file:")],
)
def test_another_kind_of_file_is_pointed_to_its_command(row, message):
    with pytest.raises(InputError, match=message):
        open_dataset(write("rows.jsonl", [row]))


@pytest.mark.parametrize(
    ("name", "message"),
    [("panarama", "Did you mean panorama"), ("qlb_test", "qlb-test"), ("no.jsonl", "no such file")],
)
def test_a_misspelt_dataset_gets_the_nearest_names(name, message):
    with pytest.raises(InputError, match=message):
        open_dataset(name)


def test_escape_codes_in_a_file_never_reach_a_message():
    rows = [{"id": "\x1b[31m", "text": "a", "subjects": []}] * 2
    with pytest.raises(InputError, match="repeated") as error:
        open_dataset(write("g.jsonl", rows))
    assert "\x1b" not in str(error.value)


def test_limit_takes_the_first_documents_and_changes_the_digest():
    path = write("gold.jsonl", gold_rows())
    whole, part, roomy = (open_dataset(path, limit=limit) for limit in (None, 2, 3))
    assert (part.size, list(texts_of(part))) == (2, ["1", "2"])
    assert part.digest != whole.digest == roomy.digest
    assert (len(part.notes), roomy.notes) == (1, ())


def test_the_digest_follows_ids_texts_and_labels():
    changes = [
        {},
        {"metadata": {"data_id": "9"}},
        {"text": TEXTS["1"] + "!"},
        {"entities": [entity(TEXTS["1"], "Ana Ruiz", identifier_type="QUASI")]},
        {"subjects": [subject("Ana Ruiz", certainty=2)]},
    ]
    digests = {open_dataset(write("g.jsonl", [gold_rows()[0] | c])).digest for c in changes}
    assert len(digests) == len(changes)


def test_saved_inferences_keep_the_order_of_their_guesses():
    guesses = [
        {"tag": "AGE", "keyword": age, "certainty": c} for age, c in (("50", 1), ("", 0), ("20", 5))
    ]
    rows = [
        {"metadata": {"data_id": "a"}, "subjects": [{"description": "d", "PIIs": guesses}]},
        {"metadata": {"data_id": 7}, "subjects": []},
    ]
    assert read_inferences(write("i.jsonl", rows)) == {
        "a": [Subject("d", (Fact("AGE", "50", 1), Fact("AGE", "20", 5)))],
        "7": [],
    }


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"id": "b", "subjects": None}, "null or missing"),
        ({"id": "b"}, "null or missing"),
        ({"id": "a", "subjects": []}, "repeated"),
        ({"subjects": []}, "no id"),
    ],
)
def test_a_failed_inference_is_never_read_as_nobody(row, message):
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        read_inferences(write("i.jsonl", [{"id": "a", "subjects": []}, row]))


def test_the_manuals_example_is_a_dataset():
    manual = (Path(__file__).parents[2] / "docs/datasets.md").read_text("utf-8")
    example = manual.partition("```json")[2].partition("```")[0]
    assert open_dataset(write("own.json", example)).labels == {"entities", "subjects"}
