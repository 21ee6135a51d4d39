import csv
import json
import tracemalloc

import pytest

from adversaries.support.errors import DocumentError, InputError
from spia_eval.anonymizers.saved import SuppliedOutputs
from spia_eval.datasets import open_texts
from spia_eval.documents import Output
from tests.data.helpers import MASKED, TEXTS, table, texts_of, write

ROWS = list(TEXTS.items())
HEADER = ("id", "text")
TABLES = {
    "commas": table([HEADER, *ROWS]),
    "semicolons": table([HEADER, *ROWS], delimiter=";"),
    "tabs": table([HEADER, *ROWS], delimiter="\t"),
    "pipes": table([HEADER, *ROWS], delimiter="|"),
    "all quoted": table([HEADER, *ROWS], quoting=csv.QUOTE_ALL),
    "sep line": "sep=;\r\n" + table([HEADER, *ROWS], delimiter=";"),
    "title": table([("Tickets, March",), (), HEADER, *ROWS]),
    "padded title": table([("[Draft] tickets", ""), ("Exported:", "today"), HEADER, *ROWS]),
    "title that is a column's name": table([("Comments",), HEADER, *ROWS], delimiter=";"),
    "header case and spaces": table([(" ID ", "Text\xa0"), *ROWS]),
    "empty rows": table([("", ""), HEADER, ROWS[0], (), ("", " "), *ROWS[1:], ("", "")]),
    "empty columns": table([("", *row, "", "") for row in (HEADER, *ROWS)]),
    "ids as decimals": table([HEADER, *((f"{id}.0", text) for id, text in ROWS)]),
    "header again": table([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "spaces after commas": table([HEADER, *ROWS]).replace("id,", "id, ").replace(',"', ', "'),
    "one column": table([("Text",), *((text,) for _, text in ROWS)]),
    "one column, semicolons": table([("Text",), *((text,) for _, text in ROWS)], delimiter=";"),
    "one column, unknown name": table([("feedback",), *((text,) for _, text in ROWS)]),
    "index column": table([("", "text"), *ROWS]),
    "unquoted title": "Notes, March\n" + table([HEADER, *ROWS]),
    "title and one known name": "Tickets, March\n" + table([("ticket", "text"), *ROWS]),
    "known names as values": table(
        [("ticket", "kind", "via", "complaint"), *((i, "comment", "post", t) for i, t in ROWS)]
    ),
    "markdown fence": "```csv\n" + table([HEADER, *ROWS]) + "```\n",
    "unknown names": table([("Report",), ("ticket", "complaint"), *ROWS], delimiter=";"),
}


@pytest.mark.parametrize("form", TABLES)
def test_a_table_saved_another_way_reads_as_the_clean_one(form):
    assert texts_of(open_texts(write("t.csv", TABLES[form]))) == TEXTS


def test_a_spreadsheets_unicode_text_is_a_table_and_a_letter_is_not():
    assert texts_of(open_texts(write("t.txt", TABLES["tabs"].encode("utf-16")))) == TEXTS
    letter = "Notes\nDear Ana, hello\nYours, Tom\n"
    assert texts_of(open_texts(write("letter.txt", letter))) == {"letter": letter}


def test_a_heading_inside_a_cell_is_not_the_header():
    text = "Ana rang us today\nNotes\nid;text\nShe has moved to Leeds"
    path = write("t.csv", table([("ticket", "complaint"), ("a", text), ("b", text)]))
    assert list(texts_of(open_texts(path)).values()) == [text, text]


def test_rows_without_ids_are_numbered_as_in_the_file():
    path = write("t.jsonl", [{"text": "a"}, {"text": ""}, {"text": "c"}])
    assert texts_of(open_texts(path)) == {"1": "a", "3": "c"}


def test_the_outputs_of_pairs_are_signed_apart_from_the_data():
    signed = []
    for output in ("<PERSON> left", "She left"):
        path = write("t.jsonl", [{"text": "Ana left", "clean": output}])
        dataset, method = open_texts(path, anonymized_column="clean"), SuppliedOutputs()
        method.check(dataset.documents(), limited=False)
        signed.append((dataset.digest, method.traits.signature))
    assert signed[0][0] == signed[1][0]
    assert signed[0][1] != signed[1][1]


def test_a_huge_cell_is_read():
    text = "word, " * 100_000
    assert texts_of(open_texts(write("t.csv", table([HEADER, (1, text)])))) == {"1": text}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('id,text\n1,"two\nlines"\n2,Hello, I am Ana\n', "line 4: the row has 3 cells"),
        ('id,text\n1,"never closed\n2,"next one"\n', "line 2: not valid CSV"),
        ('id,text\n1,a\n2,"cut sho', "line 3: not valid CSV"),
        ("id,text\n1,a\n\n1.0,b\n", "line 4: the id '1' is repeated"),
        ("id,text\n1,a\n,b\n", "line 3: the row has no id"),
        ("id,text,text\n1,a,b\n", "could each"),
        ("id,text\n", "no rows"),
        ("id,text\n1,\n", "no text to check"),
        (table(ROWS), "header row"),
        ("id,amount\n1,5\n", "--text-column one of 'id', 'amount'"),
    ],
)
def test_a_table_that_would_be_misread_is_refused(content, message):
    with pytest.raises(InputError, match=f"^t.csv.*{message}"):
        open_texts(write("t.csv", content))


@pytest.mark.parametrize("names", [("question", "answer"), ("text", "body"), ("subject", "body")])
def test_two_likely_columns_are_never_guessed_between(names):
    path = write("t.csv", table([("id", *names), *((id, t, MASKED[id]) for id, t in ROWS)]))
    with pytest.raises(InputError, match=f"'{names[0]}', '{names[1]}' could each.*--text-column"):
        open_texts(path)
    assert texts_of(open_texts(path, text_column=names[1].upper())) == MASKED


def test_prose_that_was_not_checked_is_named():
    path = write("t.jsonl", [{"text": t, "reply": MASKED[id]} for id, t in ROWS])
    for column in (None, "text"):
        notes = open_texts(path, text_column=column).notes
        assert notes == ("The column 'text' was checked, and not 'reply'.",)


def test_notes_that_may_be_shared_give_counts_and_no_names():
    for name in ("Ivo Wit.txt", "Ana Ruiz.pdf"):
        write(f"in/{name}", "")
    for number in range(30):
        write(f"in/note {number}.txt", "Hello")
    dataset = open_texts("in", limit=5)
    assert all(name in " ".join(dataset.notes) for name in ("Ivo Wit", "Ana Ruiz"))
    assert dataset.shareable_notes == (
        "Only the first 5 of 30 documents were used.",
        "Left out for having no text: 1 row(s).",
    )


def test_a_misspelt_column_gets_the_nearest():
    with pytest.raises(InputError, match=r"no column 'txet'. Did you mean 'text'"):
        open_texts(write("t.csv", TABLES["commas"]), text_column="txet")


def test_ids_come_from_the_named_column():
    path = write("t.csv", table([("id", "Ticket No", "text"), *(("x", *row) for row in ROWS)]))
    assert texts_of(open_texts(path, id_column="ticket_no")) == TEXTS


def test_rows_without_text_are_left_out_and_named():
    dataset = open_texts(write("t.csv", "id,text\n1,a\n2,\n3\n4,b\n"))
    assert texts_of(dataset) == {"1": "a", "4": "b"}
    assert "line 3, line 4" in dataset.notes[0]


def test_a_json_row_that_keeps_its_text_elsewhere_is_refused():
    with pytest.raises(InputError, match="line 2: the row has no 'text'"):
        open_texts(write("t.jsonl", [{"text": "a"}, {"txt": "b"}]))


def test_a_folder_is_read_to_its_depth_and_other_files_are_named():
    files = {"b.TXT": "B", "2024/a.txt": "A", ".hidden.txt": "x", "Thumbs.db": "x", "c.pdf": "x"}
    for name, text in files.items():
        write(f"in/{name}", text)
    dataset = open_texts("in")
    assert list(texts_of(dataset).items()) == [("2024/a", "A"), ("b", "B")]
    assert dataset.notes == ("1 other file(s) were not read: 'c.pdf'.",)


def test_a_blank_half_of_a_pair_fails_its_document():
    outputs = ["<PERSON> left", "", " ", None, "#NAME?", "NULL"]
    path = write("t.jsonl", [{"text": "Ana left", "clean": output} for output in outputs])
    documents = list(open_texts(path, anonymized_column="clean").documents())
    answer, *rest = SuppliedOutputs().anonymize(documents)
    assert answer == Output("<PERSON> left")
    assert [type(error) for error in rest] == [DocumentError] * 5


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl", "t.json"])
def test_texts_stream(name):
    rows = [{"id": n, "text": f"Post {n} " + "word " * 2000} for n in range(1500)]
    content = {
        "t.csv": table([HEADER, *(row.values() for row in rows)]),
        "t.jsonl": rows,
        "t.json": json.dumps(rows),
    }
    path = write(name, content[name])
    tracemalloc.start()
    try:
        count = sum(1 for _ in open_texts(path).documents())
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert count == 1500
    assert peak < path.stat().st_size / 3
