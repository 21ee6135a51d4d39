"""Parquet, Excel, nested columns, data in Python, and samples."""

import datetime
import json
import re
import sqlite3
import sys
import zipfile
from collections import Counter, namedtuple
from contextlib import suppress
from itertools import count
from pathlib import Path

import numpy
import openpyxl
import pandas
import polars
import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from adversaries.support.errors import InputError
from spia_eval.datasets import open_dataset, open_datasets, open_texts
from spia_eval.files.fields import parsed_cell
from spia_eval.files.tables import open_table
from tests.data.helpers import (
    AWKWARD,
    MASKED,
    TEXTS,
    gold_rows,
    output_rows,
    saved,
    table,
    texts_of,
    write,
    zipped,
)

ROWS = [{"id": int(id), "text": text} for id, text in TEXTS.items()]
CELLS = [("id", "text"), *(tuple(row.values()) for row in ROWS)]


def as_parquet(name, rows, **options):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    parquet.write_table(pyarrow.Table.from_pylist(rows), name, **options)
    return name


def as_excel(name="book.xlsx", **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(name)
    return name


def hugging_face(rows, **features):
    import datasets

    return datasets.Dataset.from_list(rows, datasets.Features(features) if features else None)


def partitioned():
    for row, part in zip(ROWS, ("year=9/a.parquet", "year=10/a.parquet", "year=10/b"), strict=True):
        as_parquet(f"set/{part}", [row])
    for name in ("_SUCCESS", "year=9/.a.parquet.crc", "README.txt"):
        write(f"set/{name}", "")
    return "set"


def polars_parquet():
    polars.DataFrame(ROWS).write_parquet("p.parquet")
    return "p.parquet"


def with_odd_columns():
    odd = {
        "never": pyarrow.array([2**60] * 3, pyarrow.timestamp("us")),
        "log": pyarrow.array(
            [[{"at": 2**60}]] * 3,
            pyarrow.list_(pyarrow.struct({"at": pyarrow.timestamp("ms", "UTC")})),
        ),
        "headers": pyarrow.array([[("to", 1), ("to", 2)]] * 3, pyarrow.map_("string", "int8")),
    }
    parquet.write_table(pyarrow.table({"text": list(TEXTS.values()), **odd}), "odd.parquet")
    return "odd.parquet"


def cursor():
    database = sqlite3.connect(":memory:")
    pandas.DataFrame(ROWS[::-1]).to_sql("tickets", database)
    return database.execute("select * from tickets order by id")


def one_split():
    from datasets import DatasetDict

    return DatasetDict(train=hugging_face(ROWS))


def dask_frame():
    import dask.dataframe

    return dask.dataframe.from_pandas(pandas.DataFrame(ROWS), npartitions=2)


def gzip_parts():
    for row in ROWS:
        as_parquet(f"set/{row['id']}.parquet.gzip", [row], compression="gzip")
    return "set"


def strict_workbook():
    usual = re.compile(rb"schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006")
    with zipfile.ZipFile(as_excel(Sheet=CELLS)) as book:
        parts = {n: usual.sub(rb"purl.oclc.org/ooxml/\1", book.read(n)) for n in book.namelist()}
    return write("strict.xlsx", zipped(parts))


class OtherFrame:
    columns = ("id", "text")

    def __iter__(self):
        return iter(self.columns)


FORMS = {
    "dask": dask_frame,
    "dask series": lambda: dask_frame()["text"],
    "parquet, named as pandas' manual has it": gzip_parts,
    "excel, strict": strict_workbook,
    "parquet, odd columns": with_odd_columns,
    "json strings": lambda: write("t.json", json.dumps(list(TEXTS.values()))),
    "pandas' json by index": lambda: write(
        "t.json", pandas.DataFrame(ROWS).to_json(orient="index")
    ),
    "pandas, in chunks": lambda: pandas.read_csv(write("t.csv", table(CELLS)), chunksize=2),
    "pandas, by row": lambda: pandas.DataFrame(ROWS).iterrows(),
    "series, indexed": lambda: pandas.DataFrame(ROWS).set_index("id")["text"],
    "arrow, in batches": lambda: pyarrow.Table.from_pylist(ROWS).to_reader(2),
    "hugging face, one split": one_split,
    "cursor": cursor,
    "tuples": lambda: CELLS[1:],
    "bytes": lambda: [text.encode() for text in TEXTS.values()],
    "parquet": lambda: as_parquet("t.dat", ROWS),
    "parquet, small pages": lambda: as_parquet(
        "t.parquet", ROWS, row_group_size=2, data_page_version="2.0", compression="zstd"
    ),
    "parquet, bytes": lambda: as_parquet("t.pq", [r | {"text": r["text"].encode()} for r in ROWS]),
    "parquet by polars": polars_parquet,
    "partitioned": partitioned,
    "excel": lambda: as_excel(Sheet=CELLS),
    "excel with a title": lambda: as_excel(
        Sheet=[("Tickets, March",), ("Exported:", "today"), (), *((None, *c) for c in CELLS)]
    ),
    "excel, one column": lambda: as_excel(Sheet=[("Feedback",), *((t,) for t in TEXTS.values())]),
    "excel, empty rows": lambda: as_excel(Sheet=[(" ID", "Text "), CELLS[1], (), *CELLS[2:]]),
    "nested": lambda: write(
        "t.jsonl", [{"id": r["id"], "data": {"text": r["text"]}} for r in ROWS]
    ),
    "nested parquet": lambda: as_parquet("t.parquet", [{"a": {"b": r}} for r in ROWS]),
    "json in a cell": lambda: write(
        "t.csv", table([("id", "data"), *((r["id"], json.dumps(r)) for r in ROWS)])
    ),
    "pandas' json": lambda: write("t.json", pandas.DataFrame(ROWS).to_json()),
    "pandas' split json": lambda: write("t.json", pandas.DataFrame(ROWS).to_json(orient="split")),
    "pandas": lambda: pandas.DataFrame(ROWS),
    "pandas, indexed": lambda: pandas.DataFrame(ROWS).convert_dtypes().set_index("id"),
    "pandas, no names": lambda: pandas.DataFrame(list(TEXTS.values())),
    "series": lambda: pandas.Series(list(TEXTS.values())),
    "polars": lambda: polars.DataFrame(ROWS),
    "polars, lazy": lambda: polars.LazyFrame(ROWS),
    "polars series": lambda: polars.Series(list(TEXTS.values())),
    "arrow": lambda: pyarrow.Table.from_pylist(ROWS),
    "hugging face": lambda: hugging_face(ROWS).with_format("numpy"),
    "hugging face, streamed": lambda: hugging_face(ROWS).to_iterable_dataset(),
    "dicts": lambda: ROWS,
    "columns": lambda: {"id": list(TEXTS), "text": list(TEXTS.values())},
    "strings": lambda: list(TEXTS.values()),
    "array": lambda: numpy.array(list(TEXTS.values())),
    "generator": lambda: (text for text in TEXTS.values()),
    "named tuples": lambda: (namedtuple("Ticket", row)(**row) for row in ROWS),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_kind_of_table_gives_the_same_documents(form):
    dataset = open_texts(FORMS[form]())
    assert texts_of(dataset) == TEXTS
    assert dataset.digest == open_texts(write("clean.jsonl", ROWS)).digest


@pytest.mark.parametrize(
    "form",
    [
        lambda rows: as_parquet("g.parquet", rows),
        lambda rows: pandas.read_parquet(as_parquet("g.parquet", rows)),
        polars.DataFrame,
        hugging_face,
        iter,
    ],
)
def test_labels_are_read_from_any_table(form):
    (dataset,) = open_datasets(form(gold_rows()))
    assert dataset.digest == open_dataset(write("g.jsonl", gold_rows())).digest


def test_outputs_are_read_from_parquet_and_excel():
    sheet = [("id", "anonymized_text"), *((int(id), text) for id, text in MASKED.items())]
    for path in (as_parquet("o.parquet", output_rows()), as_excel(Sheet=sheet)):
        assert [output.text for output in saved(path)] == list(MASKED.values())
    assert saved(as_excel(Sheet=[*sheet[:3], (3, "")]))[2].text == ""
    with pytest.raises(InputError, match=r"sheet 'Sheet', row 4: .*'#N/A'"):
        saved(as_excel(Sheet=[*sheet[:3], (3, "#N/A")]))


def test_a_formula_without_a_value_is_never_an_empty_text():
    smiley = "=) Ana Ruiz rang"
    assert texts_of(open_texts(as_excel(Sheet=[("id", "text"), (), (1, smiley)]))) == {"1": smiley}
    rows = [(id, f'=SUBSTITUTE(C{id},"Ana","")') for id in MASKED]
    with pytest.raises(InputError, match=r"row 2: .*=SUBSTITUTE"):
        saved(as_excel(Sheet=[("id", "anonymized_text"), *rows]))


def test_a_number_or_a_date_is_read_as_excel_shows_it():
    born = datetime.datetime(1932, 2, 9)
    phone = r"[<=9999999]###\-####;\(###\)\ ###\-####"
    shown = [
        (48213, "0000000", "0048213"),
        (36221847, r"000\-00\-0000", "036-22-1847"),
        (21394307, "00000-0000", "02139-4307"),
        (5550143, phone, "555-0143"),
        (2025550143, phone, "(202) 555-0143"),
        (612345678, '0#" "##" "##" "##" "##', "06 12 34 56 78"),
        (482, '"MRN-"00000', "MRN-00482"),
        (1412, "#,##0.00", "1412"),
        (1.412, "0", "1.412"),
        (5555555555554440.0, "General", "5555555555554440"),
        (born, "dd/mm/yyyy", "09/02/1932"),
        (born, r"[$-409]mmmm\ d\,\ yyyy;@", "February 9, 1932"),
        (born, "mm-dd-yy", "1932-02-09"),
    ]
    book = openpyxl.Workbook()
    book.active.append(["text"])
    for row, (value, number_format, _) in enumerate(shown, 2):
        book.active.cell(row, 1, value).number_format = number_format
    book.save("t.xlsx")
    assert list(texts_of(open_texts("t.xlsx")).values()) == [text for *_, text in shown]


def test_numbered_tags_get_their_names_from_hugging_face():
    from datasets import ClassLabel, Sequence, Value

    tags = Sequence(ClassLabel(names=["O", "B-PER", "I-PER"]))
    rows = [{"tokens": ["Hi", "Ivo", "Wit"], "ner_tags": [0, 1, 2]}]
    dataset = hugging_face(rows, tokens=Sequence(Value("string")), ner_tags=tags)
    dataset.to_parquet("d.parquet")
    for data in (dataset, "d.parquet"):
        assert next(open_dataset(data).documents()).annotations[0][0].text == "Ivo Wit"


def test_an_index_that_pandas_did_not_store_still_gives_the_ids():
    frame = pandas.DataFrame({"text": ["a", "b"]}, pandas.RangeIndex(11, 15, 2, name="id"))
    frame.to_parquet("t.parquet")
    assert texts_of(open_texts("t.parquet")) == {"11": "a", "13": "b"}


@given(st.lists(st.text(), max_size=30))
def test_a_list_in_a_cell_is_read_as_python_and_numpy_print_it(words):
    spans = [{"text": word, "start": -1.5e-9, "more": (None, [True])} for word in words]
    for items in (words, spans):
        assert parsed_cell(repr(items)) == parsed_cell(str(numpy.array(items, object))) == items


def test_a_partitions_folder_is_a_column():
    assert [row.value["year"] for row in open_table(partitioned())] == ["9", "10", "10"]


def test_sheets_that_were_not_read_are_named_and_can_be_chosen():
    april = [("id", "text"), ("x", AWKWARD.replace("\r", "_x000D_"))]
    path = as_excel(Cover=[("Notes",), ("Made in March",)], March=CELLS, April=april, Empty=[])
    dataset = open_texts(path)
    assert texts_of(dataset) == TEXTS
    assert "'March' was read, not 'Cover', 'April'." in dataset.notes[0]
    assert texts_of(open_texts(f"{path}#april")) == {"x": AWKWARD}
    with pytest.raises(InputError, match="no sheet 'May', only 'Cover'"):
        open_texts(f"{path}#May")


def test_nested_columns_can_be_named_and_a_chats_turns_are_one_text():
    turns = [{"role": "user", "content": TEXTS["1"]}, {"role": "bot"}, {"content": TEXTS["3"]}]
    rows = [{"meta": {"ticket": 7, "user": {"id": "u1"}}, "messages": turns, "out": {"t": "x"}}]
    for text_column in (None, "messages.content"):
        (document,) = open_texts(
            as_parquet("t.parquet", rows),
            text_column=text_column,
            id_column="meta.ticket",
            person_column="meta.user.id",
            anonymized_column="out.t",
        ).documents()
        assert (document.id, document.person, document.supplied_output) == ("7", "u1", "x")
        assert document.text == f"{TEXTS['1']}\n{TEXTS['3']}"


def test_labelled_rows_have_their_persons():
    rows = [row | {"author": name} for row, name in zip(gold_rows(), ("a", None, 7), strict=True)]
    dataset = open_dataset(rows, person_column="Author")
    assert [document.person for document in dataset.documents()] == ["a", None, "7"]
    with pytest.raises(InputError, match="Did you mean 'author'"):
        open_dataset(rows, person_column="autor")


def test_every_kind_of_null_is_no_text():
    texts = ["a \ud83d", None, numpy.nan, pandas.NA, pandas.NaT, " ", "b"]
    dataset = open_texts(pandas.DataFrame({"text": pandas.Series(texts, dtype=object)}))
    assert texts_of(dataset) == {"1": "a \ufffd", "7": "b"}
    assert dataset.notes == ("Left out for having no text: row 2, row 3, row 4 and 2 more.",)


def test_a_generator_is_read_once_and_no_further_than_needed():
    dataset = open_texts((f"{n} " + "word " * 400 for n in count()), limit=2000)
    assert texts_of(dataset) == texts_of(dataset)
    assert len(texts_of(dataset)) == 2000


def test_several_datasets_are_told_from_the_rows_of_one():
    frame = pandas.DataFrame(gold_rows())
    assert [d.name for d in open_datasets(["sample", frame, "sample"])] == ["sample", "data"]
    assert [d.name for d in open_datasets({"a": frame, "b": gold_rows()})] == ["a", "b"]
    assert [d.size for d in open_datasets(gold_rows())] == [3]
    assert [d.size for d in open_datasets(frame.to_dict("list"))] == [3]
    with pytest.raises(InputError, match="their names"):
        open_datasets([frame, frame.copy()])


def cut_short(name):
    return write(name, Path(name).read_bytes()[:-30])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (lambda: cut_short(as_parquet("t.parquet", ROWS)), "Parquet file is damaged"),
        (lambda: cut_short(as_excel(Sheet=CELLS)), "archive is damaged"),
        (lambda: as_excel(Sheet=[]), "no rows"),
        (lambda: as_excel(Sheet=CELLS[1:]), "no sheet has a header"),
        (lambda: as_parquet("t.parquet", ROWS * 2), "row 4: the id '1' is repeated"),
        (lambda: write(f"{partitioned()}/_delta_log/0.json", "{}").parents[1], "Delta table"),
        (lambda: [{"data": {"text": "a"}}, {"data": {"txt": "b"}}], "row 2: .*no 'data.text'"),
        (lambda: pandas.DataFrame(), "no rows"),
        (lambda: pandas.DataFrame([["a", "b"]], columns=["text"] * 2), "several columns"),
        (lambda: hugging_face(ROWS).train_test_split(1), "splits 'train', 'test'"),
        (lambda: [str(write("a.csv", "x"))], "names of files"),
        (lambda: {"a": "text"}, "Give a list of rows"),
        (lambda: map(str, [write("a.csv", "x")]), "names of files"),
        (lambda: TEXTS["1"], "a list of texts"),
        (lambda: "a\0.csv", "no such file"),
        (lambda: [object()], "row 1: found"),
        (OtherFrame, "OtherFrame is not data"),
        (lambda: [OtherFrame()], "OtherFrame"),
        (lambda: 7, "int is not data"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_says_why(data, message):
    with pytest.raises(InputError, match=message):
        open_texts(data())


@pytest.mark.parametrize("form", ["parquet", "parquet by polars", "excel"])
@given(st.floats(0, 1, exclude_max=True), st.binary(min_size=1, max_size=3))
def test_damage_anywhere_gives_documents_or_an_input_error(form, where, junk):
    path = Path(f"whole-{form}")
    if not path.exists():
        Path(FORMS[form]()).rename(path)
    content = bytearray(path.read_bytes())
    start = int(where * len(content))
    content[start : start + len(junk)] = junk
    with suppress(InputError):
        assert open_texts(write("damaged", bytes(content))).size


def test_parquet_without_pyarrow_gets_the_line_to_install_it(monkeypatch):
    path = as_parquet("t.parquet", ROWS)
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(InputError, match=r'pip install "\.\[parquet\]"'):
        open_texts(path)


MANY = [{"id": n, "text": f"Ticket {n}", "customer": n // 5} for n in range(100)]


def sampled(rows=MANY, size=10, **options):
    return [int(id) for id in texts_of(open_texts(rows, sample=size, **options))]


def test_a_sample_follows_its_seed_and_keeps_the_files_order():
    assert len(sampled()) == 10
    assert sampled() == sorted(sampled()) == sampled(MANY[::-1])[::-1] != sampled(seed=1)
    assert set(sampled()) < set(sampled(size=30))
    assert open_texts(MANY, sample=10).notes == (
        "A random sample of 10 of 100 documents (seed 0).",
    )
    assert open_texts(MANY, sample=100).digest == open_texts(MANY).digest
    assert open_dataset("sample", sample=3).size == 3


def test_every_row_is_as_likely_to_be_drawn():
    drawn = Counter(id // 20 for seed in range(100) for id in sampled(seed=seed))
    assert all(160 < drawn[fifth] < 240 for fifth in range(5))


def test_a_sample_keeps_a_persons_documents_together():
    assert list(Counter(n // 5 for n in sampled(person_column="customer")).values()) == [5, 5]


@pytest.mark.parametrize("options", [{"sample": 0.1}, {"sample": 2, "limit": 2}])
def test_a_sample_needs_one_size(options):
    with pytest.raises(InputError, match="--sample"):
        open_texts(MANY, **options)
