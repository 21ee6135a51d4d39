"""Small files that unpack to something huge. benchmarks/reading.py tries them at full size."""

import gzip
import io
import json
import tracemalloc
import zipfile
import zlib
from itertools import repeat

import openpyxl
import pyarrow
import pytest
from pyarrow import parquet

from adversaries.support.errors import InputError
from spia_eval.datasets import open_dataset, open_texts
from spia_eval.files import rows
from spia_eval.files.limits import MAX_ROW_LENGTH
from tests.data.helpers import TEXTS, jsonl, texts_of, write, zipped

MB = 1_000_000


def gzipped(start, filler, megabytes):
    """Members can be joined, so one is packed and then repeated."""
    return gzip.compress(start) + gzip.compress(filler * (MB // len(filler)), 1) * megabytes


def with_sheet(xml):
    stream = io.BytesIO()
    openpyxl.Workbook().save(stream)
    with zipfile.ZipFile(stream) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    return zipped(parts | {"xl/worksheets/sheet1.xml": xml})


def as_parquet(column, **options):
    stream = io.BytesIO()
    parquet.write_table(pyarrow.table({"text": column}), stream, compression="zstd", **options)
    return stream.getvalue()


def one_long_text(times):
    return pyarrow.DictionaryArray.from_arrays([0] * times, ["word " * 800_000])


BOMBS = {
    "cell.csv": lambda: gzipped(b"id,text\n1,", b"a", 50),
    "lines in a cell.csv": lambda: gzipped(b'id,text\n1,"', b"a" * 999 + b"\n", 50),
    "commas.csv": lambda: gzipped(b"id,text\n1,a", b",", 30),
    "string.jsonl": lambda: gzipped(b'{"text": "', b"a", 50),
    "text.txt": lambda: gzipped(b"Dear Ana", b"a", 50),
    "spaces.jsonl": lambda: gzip.compress(b" " * 10 * MB) * 52,
    "rows.csv": lambda: gzipped(b"text\n", b"a\n", 30),
    "rows.json": lambda: gzipped(b"[", b"{},", 40),
    "rows.parquet": lambda: as_parquet(pyarrow.nulls(11 * MB, pyarrow.string())),
    "sheet.xlsx": lambda: with_sheet(b"<worksheet>" + b"a" * 70 * MB),
    "repeats.parquet": lambda: as_parquet(one_long_text(10_000), store_schema=False),
    "list.parquet": lambda: as_parquet(
        pyarrow.ListArray.from_arrays([0, 100], one_long_text(100)), store_schema=False
    ),
    "tokens.spacy": lambda: zlib.compress(b"\x89\xa5attrs" + bytes(70 * MB), 1),
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_bomb_is_refused_before_it_is_held(name):
    path = write(name, BOMBS[name]())
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=f"^{name}.*too large"):
            open_texts(path)
        assert tracemalloc.get_traced_memory()[1] < 7 * MAX_ROW_LENGTH
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_workbook_may_not_declare_entities(encoding):
    xml = '<!DOCTYPE worksheet [<!ENTITY a "aaaa">]><worksheet>&a;</worksheet>'
    with pytest.raises(InputError, match="EntitiesForbidden"):
        open_texts(write("t.xlsx", with_sheet(xml.encode(encoding))))


def test_an_early_repeat_is_found_without_reading_to_the_end():
    with pytest.raises(InputError, match="row 2: the id '7' is repeated"):
        open_texts(repeat({"id": 7, "text": "Again"}))


def test_a_row_of_countless_values_is_refused(monkeypatch):
    monkeypatch.setattr(rows, "MAX_ROW_VALUES", 100_000)
    with pytest.raises(InputError, match=r"line 2: the row is too large"):
        open_dataset(write("t.jsonl", '{"text": "a"}\n{"spans": [' + "[]," * 200_000 + "[]]}"))


def test_a_large_list_inside_an_object_is_no_single_row(monkeypatch):
    monkeypatch.setattr(rows, "MAX_ROW_LENGTH", 200_000)
    monkeypatch.setattr(rows, "_READ_WHOLE", 1000)
    content = json.dumps({"version": 1, "data": [{"text": "word " * 200}] * 500, "end": True})
    assert open_texts(write("t.json", content)).size == 500


def test_bzip2_in_a_zip_archive_is_read():
    with zipfile.ZipFile("t.zip", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("t.jsonl", jsonl({"text": text} for text in TEXTS.values()))
    assert texts_of(open_texts("t.zip")) == TEXTS
