import gzip
import io
import json
import os
import subprocess
import sys
import tarfile
import threading
from pathlib import Path

import pytest

from adversaries.support.errors import InputError
from spia_eval.anonymizers.saved import SavedOutputs
from spia_eval.datasets import open_dataset, open_texts
from spia_eval.datasets.named import CORPUS_MEMBER, SAMPLES
from spia_eval.files.rows import read_rows
from spia_eval.files.source import read_text
from spia_eval.settings import Settings
from tests.data.helpers import AWKWARD, TEXTS, gold_rows, jsonl, table, texts_of, write, zipped


def tarred(content):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        archive.add(write("inner.jsonl", content))
    return stream.getvalue()


SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "blank lines": lambda text: ("\n \n" + text.replace("\n", "\n\n")).encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "joined files": lambda text: text.replace("\n", "\n\ufeff").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "utf-16-le without bom": lambda text: text.encode("utf-16-le"),
    "utf-16-be without bom": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzipped utf-16": lambda text: gzip.compress(text.encode("utf-16")),
    "zip": lambda text: zipped({"d/g.jsonl": text, "__MACOSX/._g": "x", "README.md": "x"}),
    "list": lambda _: json.dumps(gold_rows()).encode(),
    "indented list": lambda _: json.dumps(gold_rows(), indent=2).encode(),
    "indented rows": lambda _: "\n".join(json.dumps(r, indent=2) for r in gold_rows()).encode(),
    "wrapped list": lambda _: json.dumps({"version": 1, "data": gold_rows()}).encode(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_saved_another_way_reads_as_the_clean_file(form):
    clean = open_dataset(write("clean.jsonl", gold_rows()))
    other = open_dataset(write("other.dat", SAVED_AS[form](jsonl(gold_rows()))))
    assert texts_of(other) == TEXTS
    assert list(other.documents()) == list(clean.documents())
    assert other.digest == clean.digest


def test_of_the_published_qlb_archive_the_full_corpus_is_read():
    rows = (SAMPLES / "qlb_sample.jsonl").read_bytes().splitlines(keepends=True)
    members = {"quasileak_bench_data_1k.jsonl": rows[0], CORPUS_MEMBER: b"".join(rows[:3])}
    assert open_dataset(write("qlb.zip", zipped(members))).size == 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le"])
def test_line_ends_emoji_and_accents_inside_a_text_are_kept(encoding):
    files = {
        "a.jsonl": jsonl([{"id": "a", "text": AWKWARD}]),
        "a.csv": table([("id", "text"), ("a", AWKWARD)]),
        "a.txt": AWKWARD,
    }
    for name, content in files.items():
        path = write(f"in/{name}", content.encode(encoding))
        assert texts_of(open_texts(path)) == {"a": AWKWARD}
    assert texts_of(open_texts("in")) == {"a": AWKWARD}


def test_a_locale_that_is_not_utf8_changes_nothing():
    write("gold.jsonl", gold_rows())
    write("texts/Zoë.txt", TEXTS["2"])
    script = (
        "import json; from spia_eval.datasets import *;"
        "both = open_dataset('gold.jsonl'), open_texts('texts');"
        "print(json.dumps({d.id: d.text for s in both for d in s.documents()}))"
    )
    env = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run([sys.executable, "-c", script], env=env, capture_output=True, check=True)
    assert json.loads(done.stdout) == {**TEXTS, "Zoë": TEXTS["2"]}


def test_windows_1252_is_found_far_into_a_file_and_said_once(caplog):
    rows = [{"text": "plain " * 200}] * 3000 + [{"text": "“CAFÉ” – Zoë’s €5"}]
    dataset = open_texts(write("late.jsonl", jsonl(rows).encode("cp1252")))
    for _ in range(2):
        assert texts_of(dataset)["3001"] == "“CAFÉ” – Zoë’s €5"
    assert caplog.text.count("Windows-1252") == 1


@pytest.mark.parametrize(
    "text", ["Zoë", "£5", "It’s Ana", "Niccolò è qui", "Muñoz, Málaga", "a\x1a"]
)
def test_a_short_file_is_read_rightly_and_a_legacy_encoding_is_named(text):
    for encoding in ("utf-8", "utf-16", "cp1252"):
        dataset = open_texts(write("a.txt", text.encode(encoding)))
        assert texts_of(dataset) == {"a": text}
        is_legacy = encoding == "cp1252" and not text.isascii()
        assert ("Windows-1252" in "".join(dataset.shareable_notes)) == is_legacy


def test_the_encoding_can_be_named_and_outputs_in_utf8_stay_so():
    text = "Меня зовут Анна Петрова"
    dataset = open_texts(write("in/a.txt", text.encode("cp1251")).parent, encoding="Windows-1251")
    assert texts_of(dataset) == {"a": text}
    assert dataset.notes == ("Text was read as Windows-1251, not UTF-8.",)
    for encoding in ("utf-8", "cp1251"):
        write("out/a.txt", text.encode(encoding))
        method = SavedOutputs("out", Settings(encoding="cp1251"))
        assert [output.text for output in method.anonymize(list(dataset.documents()))] == [text]
    with pytest.raises(InputError, match="--encoding 'hex' is not known"):
        open_texts("in", encoding="hex")


def test_russian_utf16_without_a_mark_is_not_taken_for_ascii():
    text = "Меня зовут Анна Петрова, я живу в Казани."
    assert read_text(write("a.txt", text.encode("utf-16-le"))) == text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            ("text\n" + ("Zoë " * 500 + "\n") * 99).encode() + b"L\xe9a\n",
            "line 101: this is not UTF-8",
        ),
        ("ok\nZoë".encode("utf-16")[:-1], "line 2: this is not UTF-16"),
        (zipped({"xl/workbook.xml": "<x/>", "a": ""}), "workbook is damaged"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500), "Office file"),
        (b"%PDF-1.7\nplain enough", "PDF"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "binary file"),
        (gzip.compress(b'{"text": "a"}\n' * 99)[:-9], "archive is damaged"),
        (zipped({"a.jsonl": "{}"})[:-9], "archive is damaged"),
        (zipped({"a.pdf": "x", "b.pdf": "x"}), "no files that can be read, only 'a.pdf'"),
        (b"", "empty"),
        (b"\xef\xbb\xbf\r\n", "empty"),
        (b"[]", "no rows"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_says_why(content, message):
    with pytest.raises(InputError, match=f"^input.dat.*{message}"):
        open_texts(write("input.dat", content))


def test_a_tar_archive_is_refused():
    with pytest.raises(InputError, match="tar archive"):
        open_dataset(write("gold.tgz", tarred(gold_rows())))


@pytest.mark.parametrize(
    "broken",
    [
        '{"text": "cut sho',
        '{"text": "a"',
        '{"text": "a",',
        "oops",
        "{'text': 'a'}",
        '"a"',
        '{"text": "a", "text": "b"}',
        '{"text": ' + "[" * 5000,
        '{"id": ' + "9" * 5000 + "}",
    ],
    ids=lambda line: line[:20],
)
@pytest.mark.parametrize("line", [1, 3, 5])
def test_a_broken_line_is_named(broken, line):
    lines = ['{"text": "a\u2028b"}', "", '{"text": "b"}', '{"text": "c"}']
    lines.insert(line - 1, broken)
    with pytest.raises(InputError, match=f"^t.jsonl, line {line}: "):
        open_texts(write("t.jsonl", "\r\n".join(lines)))


def test_items_of_a_list_are_numbered():
    path = write("list.json", '[\n {"a":\n  1},\n\n {"a": 2}, {"a": 3}\n]')
    assert [(row.line, row.value["a"]) for row in read_rows(path)] == [(1, 1), (2, 2), (3, 3)]


def test_a_list_that_was_cut_short_is_not_taken_for_whole():
    with pytest.raises(InputError, match="ends before its closing"):
        list(read_rows(write("list.json", '[{"a": 1},\n{"a": 2}\n')))


def test_half_an_emoji_becomes_one_replacement_character():
    path = write("t.jsonl", '{"text": "cut \\ud83d here \\ud83d\\ude42"}')
    assert texts_of(open_texts(path)) == {"1": "cut \ufffd here 🙂"}


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_can_be_read_more_than_once():
    os.mkfifo("pipe")
    content = gzip.compress(jsonl([{"text": "word " * 400}] * 2000).encode())
    threading.Thread(target=Path("pipe").write_bytes, args=(content,), daemon=True).start()
    dataset = open_texts("pipe")
    assert [len(texts_of(dataset)) for _ in range(2)] == [2000, 2000]


def test_a_file_that_changes_between_passes_is_noticed():
    rows = [{"text": "word " * 400}] * 2000
    dataset = open_texts(write("t.jsonl", rows))
    write("t.jsonl", rows[1:])
    with pytest.raises(InputError, match="changed during the run"):
        texts_of(dataset)
