import io
import json

import pytest

from adversaries.support.errors import InputError
from spia_eval.anonymizers.saved import SavedOutputs, output_from_row
from spia_eval.datasets import export_documents, open_dataset, open_texts
from spia_eval.documents import Document, Output
from spia_eval.settings import Settings
from tests.data.helpers import (
    AWKWARD,
    DOCUMENTS,
    MASKED,
    TEXTS,
    gold_rows,
    jsonl,
    output_rows,
    saved,
    table,
    texts_of,
    write,
)

EXPECTED = [Output(text) for text in MASKED.values()]
FORMS = {
    "lines": jsonl(reversed(output_rows())),
    "list": json.dumps(output_rows(), indent=1),
    "sample_id": jsonl({"id": 0, "sample_id": i, "anonymized_text": t} for i, t in MASKED.items()),
    "metadata": jsonl(
        {"metadata": {"data_id": float(i)}, "anonymized_text": t} for i, t in MASKED.items()
    ),
    "no spans found": jsonl({**row, "entities": []} for row in output_rows()),
    "csv": table([("id", "anonymized_text"), *MASKED.items()]),
    "spreadsheet": table(
        [
            ("Outputs", ""),
            (),
            ("ID", "Anonymised Text"),
            *((f"{i},0", t) for i, t in MASKED.items()),
        ],
        delimiter=";",
    ),
    "flattened": table([("metadata.data_id", "anonymized_text"), *MASKED.items()]),
}


def signature(path):
    return SavedOutputs(path, Settings()).traits.signature


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_outputs_and_signature(form):
    path = write("out.dat", FORMS[form])
    assert saved(path) == EXPECTED
    assert signature(path) == signature(write("clean.jsonl", output_rows()))


def test_the_signature_follows_the_content():
    changes = [{}, {"anonymized_text": "x"}, {"entities": [[0, 3]]}, {"entities": [[0, 4]]}]
    found = {str(signature(write("o.jsonl", [output_rows()[0] | c]))) for c in changes}
    assert len(found) == len(changes)


def test_a_folder_has_a_file_for_each_id():
    for id, text in MASKED.items():
        write(f"out/{id}.txt", text.encode("utf-16"))
    assert saved("out") == EXPECTED


def test_tabs_span_map_masks_the_union_of_its_spans():
    spans = {"1": [[4, 8], [0, 5], [0, 5]], "2": [], "3": [[1, 6]]}
    first, second, third = saved(write("o.json", json.dumps(spans)))
    assert first.text == "<REDACTED>, 34, moved to Málaga; call her soon."
    assert {n for span in first.spans for n in range(*span)} == set(range(8))
    assert second == Output(TEXTS["2"])
    assert third.spans == ((1, 6),)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"1": [],\n"2": [[0, 999]],\n"3": []}', "item 2: id '2': .*beyond the text"),
        ('{"1": [],\n"2": null,\n"3": []}', "item 2: id '2' has None"),
        ('{"1": [[0, 1]],\n"2": [], "3": [],\n"1": []}', "'1' is (repeated|given twice)"),
    ],
)
def test_a_bad_span_map_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        saved(write("o.json", content))


def test_the_recorded_presidio_outputs_are_read(real_data, shared):
    documents = list(open_dataset("tab").documents())
    outputs = saved(shared / "conformance/spans/presidio_tab.jsonl", documents)
    assert sum(len(output.spans or ()) for output in outputs) == 4316


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"id": 2, "anonymized_text": None}, "is null"),
        ({"id": 2, "anonymized_text": float("nan")}, "is nan"),
        ({"id": 2, "text": "x"}, "no `anonymized_text`, only 'id', 'text'"),
        ({"id": 2, "anonymized_text": "", "error": "timed out"}, "timed out"),
        ({"id": 1.0, "anonymized_text": "x"}, "'1' is repeated"),
        ({"anonymized_text": "x"}, "no id"),
        ({"id": 2, "anonymized_text": "x", "entities": [[0, 999]]}, "beyond the text"),
        ({"id": 2, "anonymized_text": "x", "entities": [[5, 2]]}, "not a range"),
        ({"id": 2, "anonymized_text": "x", "entities": [{"end_offset": 2}]}, "is missing"),
        (
            {
                "id": 2,
                "anonymized_text": "x",
                "entities": [{"start": 1, "end": 4, "span_text": "Zoë"}],
            },
            "not its span_text",
        ),
    ],
)
def test_a_bad_row_is_refused_with_its_line(row, message):
    rows = output_rows()
    rows[1] = row
    with pytest.raises(InputError, match=f"^o.jsonl, line 2: .*{message}"):
        saved(write("o.jsonl", rows))


@pytest.mark.parametrize("row", ["2", "2,#NAME?", "2,NULL", "2,nan"])
def test_a_cell_that_has_lost_its_output_is_refused(row):
    with pytest.raises(InputError, match="line 3"):
        saved(write("o.csv", f"id,anonymized_text\n1,a\n{row}\n3,c\n"))


def test_an_output_that_a_spreadsheet_cut_is_refused():
    text = "word " * 8000
    path = write("o.csv", table([("id", "anonymized_text"), ("a", text[:32_767])]))
    with pytest.raises(InputError, match="where Excel cuts"):
        saved(path, [Document("a", text)])


def test_an_empty_output_is_an_answer():
    write("out/1.txt", "")
    files = (
        write("o.csv", "id,anonymized_text\n1,\n"),
        write("o.jsonl", [{"id": 1, "anonymized_text": ""}]),
    )
    for path in (*files, "out"):
        assert saved(path, DOCUMENTS[:1]) == [Output("")]


@pytest.mark.parametrize("limited", [False, True])
def test_missing_outputs_are_named(limited):
    with pytest.raises(InputError, match="no outputs for 2 of the 3 documents: '2', '3'"):
        saved(write("o.jsonl", output_rows()[:1]), limited=limited)


def test_ids_that_match_nothing_are_named_unless_the_run_is_limited():
    strays = [{"id": f"x{n}", "anonymized_text": ""} for n in range(7)]
    path = write("o.jsonl", output_rows() + strays)
    with pytest.raises(InputError, match=r"match no document: 'x0', .*'x4' and 2 more"):
        saved(path)
    assert saved(path, limited=True) == EXPECTED


def test_a_file_may_also_cover_a_named_dataset(caplog):
    others = [{"id": id, "anonymized_text": ""} for id in texts_of(open_dataset("sample"))]
    assert saved(write("o.jsonl", output_rows() + others)) == EXPECTED
    assert "also has outputs for sample" in caplog.text
    with pytest.raises(InputError, match="match no document: 'x'"):
        saved(write("o.jsonl", [*output_rows(), *others, {"id": "x", "anonymized_text": ""}]))


def test_an_id_that_lost_its_zeros_answers_one_document_only():
    path = write("o.csv", "id,anonymized_text\n7,a\n")
    assert saved(path, [Document("007", "x")]) == [Output("a")]
    with pytest.raises(InputError, match="no outputs for 1 of the 2 documents: '007'"):
        saved(path, [Document("007", "x"), Document("7", "y")])


def test_one_id_cannot_stand_for_two_texts():
    path = write("o.jsonl", output_rows())
    assert saved(path, DOCUMENTS * 2) == EXPECTED * 2
    with pytest.raises(InputError, match="the id '1' for different texts"):
        saved(path, [*DOCUMENTS, Document("1", "Another text")])


def test_utf16_offsets_are_repaired_under_strict_with_one_notice(caplog):
    text = "🙂 Ana is here"
    span = {"start_offset": 3, "end_offset": 6, "span_text": "Ana"}
    row = {"id": "a", "anonymized_text": "🙂 X is here", "entities": [span]}
    path = write("o.jsonl", [row])
    assert saved(path, [Document("a", text)], protocol="paper")[0].spans == ((3, 6),)
    assert saved(path, [Document("a", text)])[0].spans == ((2, 5),)
    assert caplog.text.count("UTF-16") == 1
    assert output_from_row(row, text, "strict").spans == ((2, 5),)


def test_a_span_text_may_compose_its_accents_differently():
    span = {"start_offset": 0, "end_offset": 3, "span_text": "Zoe\u0308"}
    row = {"anonymized_text": "X left", "entities": [span]}
    assert output_from_row(row, "Zoë left", "strict").spans == ((0, 3),)


def test_gold_labels_left_in_the_outputs_get_a_notice(caplog):
    rows = [gold | output for gold, output in zip(gold_rows(), output_rows(), strict=True)]
    rows[0]["entities"][0]["identifier_type"] = "NO_MASK"
    saved(write("o.jsonl", rows))
    assert "look like gold labels" in caplog.text


def exported(datasets, format):
    stream = io.StringIO(newline="")
    export_documents(datasets, stream, format)
    return stream.getvalue()


def test_export_gives_ids_and_texts_and_no_labels():
    dataset = open_dataset(write("gold.jsonl", gold_rows()))
    rows = [json.loads(line) for line in exported([dataset, dataset], "jsonl").splitlines()]
    assert rows == [{"id": id, "text": text} for id, text in TEXTS.items()]
    message = json.loads(exported([open_dataset("qlb-sample", limit=1)], "jsonl"))
    assert set(message) == {"id", "text", "policy"}


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_an_export_comes_back_unchanged(format):
    texts = {"=1": "=CMD()", "b": "@ana hi", "c": "'=quoted", "d": "'Tis Ana", "e": AWKWARD}
    dataset = open_texts(write("t.jsonl", [{"id": i, "text": t} for i, t in texts.items()]))
    content = exported([dataset], format)
    if format == "csv":
        assert "'=1,'=CMD()" in content
    else:
        assert len(content.splitlines()) == len(texts)
    assert open_texts(write("again", content)).digest == dataset.digest
    answered = content.replace("text", "anonymized_text").replace("@ana", "<HANDLE>")
    outputs = saved(write("out", answered), list(dataset.documents()))
    assert [output.text for output in outputs] == list((texts | {"b": "<HANDLE> hi"}).values())
