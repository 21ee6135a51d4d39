"""The named views, downloaded from a loopback copy of the published layout."""

import gzip
import hashlib
import json
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from spia_eval.datasets import NAMED, open_dataset, qlb_views
from tests.data.helpers import jsonl, zipped
from tests.helpers import invoke, write_jsonl
from tests.qlb.helpers import AGE, answer, qlb_error, qlb_json, row, shift_row

SPLITS = {
    "train": ["m0", "m1", "m2"],
    "validation": ["m3"],
    "test": ["m5", "m4"],
    "subset_non_revealing": ["m1", "m5"],
}


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """Gives the served folder and the paths that were asked for."""
    folder = tmp_path / "mirror" / "qlb"
    folder.mkdir(parents=True)
    archive = zipped(
        {
            "quasileak_bench_data_1k.jsonl": jsonl([row("m0")]),
            "quasileak_bench_data_full.jsonl": jsonl([row(f"m{n}") for n in range(6)]),
        }
    )
    (folder / "quasileak_bench_data.zip").write_bytes(archive)
    (folder / "split_manifest.json").write_text(json.dumps({"membership": SPLITS}))
    (folder / "policy_shift.jsonl.gz").write_bytes(gzip.compress(jsonl([shift_row()]).encode()))
    stand_in = replace(qlb_views.CORPUS, sha256=hashlib.sha256(archive).hexdigest())
    for name, view in list(qlb_views.QLB_VIEWS.items()):
        files = tuple(stand_in if file is qlb_views.CORPUS else file for file in view.files)
        for registry in (qlb_views.QLB_VIEWS, NAMED):
            monkeypatch.setitem(registry, name, replace(view, files=files))
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder.parent)) as server:
        monkeypatch.setenv("SPIA_EVAL_MIRROR", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield folder, asked
        server.shutdown()


def ids_of(name):
    return [document.id for document in open_dataset(name).documents()]


def test_each_view_has_its_rows_and_each_file_is_downloaded_once(mirror, caplog):
    assert ids_of("qlb-test") == ["m4", "m5"]
    assert ids_of("qlb-train") == SPLITS["train"]
    assert ids_of("qlb-validation") == SPLITS["validation"]
    assert ids_of("qlb-snr") == SPLITS["subset_non_revealing"]
    assert len(ids_of("qlb-full")) == 6
    [shifted] = open_dataset("qlb-shift").documents()
    assert shifted.policy["hide"] == ["age", "health"]
    assert len(mirror[1]) == caplog.text.count("CC BY-NC-SA 4.0") == 3


def test_rows_outside_the_split_are_ignored_and_rows_outside_the_corpus_refused(mirror):
    score = "score", "--dataset", "qlb-test", "--predictions", "answers.jsonl"
    everything = [answer(f"m{n}", ("age", AGE)) for n in range(6)]
    write_jsonl("answers.jsonl", everything)
    assert "do not use it commercially" in invoke("qlb", *score).stderr
    result = qlb_json(*score)
    assert (result["N_docs"], result["N_pred"], result["P-GR"]) == (2, 2, 50)
    write_jsonl("answers.jsonl", [*everything, answer("m6")])
    assert "line 7, 'm6'" in qlb_error(*score)


@pytest.mark.parametrize(
    ("file", "content", "dataset", "cause"),
    [
        ("quasileak_bench_data.zip", zipped({"other.jsonl": "{}"}), "qlb-full", "SHA-256"),
        ("split_manifest.json", b"<html>Sign in</html>", "qlb-test", "could not be downloaded"),
        ("split_manifest.json", b'{"membership": {}}', "qlb-test", "could not be downloaded"),
        ("policy_shift.jsonl.gz", jsonl([row()]).encode(), "qlb-shift", "could not be downloaded"),
    ],
    ids=["archive", "web page", "manifest", "shift"],
)
def test_a_wrong_download_is_refused_and_not_kept(mirror, file, content, dataset, cause):
    (mirror[0] / file).write_bytes(content)
    assert cause in qlb_error("validate", "--dataset", dataset, "--predictions", "unread.jsonl")
    assert not list(Path("cache").rglob(file))


def test_a_split_with_ids_that_the_corpus_lacks_is_refused(mirror):
    manifest = {"membership": SPLITS | {"test": ["m4", "m77"]}}
    (mirror[0] / "split_manifest.json").write_text(json.dumps(manifest))
    assert "lacks: m77" in qlb_error("validate", "--dataset", "qlb-test", "--predictions", "none")


def test_a_supplied_copy_is_used_without_a_download(mirror, monkeypatch):
    monkeypatch.setenv("SPIA_EVAL_DATA", str(mirror[0].parent))
    assert ids_of("qlb-test") == ["m4", "m5"]
    assert mirror[1] == []
