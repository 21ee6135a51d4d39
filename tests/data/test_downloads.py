import hashlib
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from adversaries.support.errors import InputError
from spia_eval.datasets import NAMED, downloads, open_dataset, open_datasets
from spia_eval.datasets.downloads import RemoteFile, Unavailable
from spia_eval.files.rows import read_rows
from tests.data.helpers import write

CONTENT = b'{"text": "Ana"}\n'


@pytest.fixture(autouse=True)
def mirror(tmp_path, monkeypatch):
    """Serves the folder `mirror` on loopback, and lists the paths that were asked for."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

        def log_error(self, *_):
            pass

    handler = partial(Handler, directory=tmp_path / "mirror")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("SPIA_EVAL_MIRROR", f"http://me:secret@127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield asked
        server.shutdown()


@pytest.fixture
def remote():
    write("mirror/set/a.jsonl", CONTENT)
    checksum = hashlib.sha256(CONTENT).hexdigest()
    return RemoteFile("set", "http://127.0.0.1/data/a.jsonl", checksum, "Mind the licence.")


def test_a_file_is_downloaded_once(remote, mirror, caplog, capfd):
    assert not remote.is_at_hand()
    assert remote.fetch().read_bytes() == remote.fetch().read_bytes() == CONTENT
    assert remote.is_at_hand()
    assert mirror == ["/set/a.jsonl"]
    assert caplog.messages == ["Downloading a.jsonl, once. Mind the licence."]
    assert capfd.readouterr() == ("", "")
    assert Path("cache").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("pinned", [True, False])
def test_a_damaged_download_is_made_again(remote, pinned, caplog):
    remote = remote if pinned else RemoteFile("set", remote.url)
    remote.fetch().write_bytes(CONTENT[:5])
    assert not remote.is_at_hand()
    assert remote.fetch().read_bytes() == CONTENT
    assert "damaged" in caplog.text


@pytest.mark.parametrize("pinned", [True, False])
def test_a_wrong_answer_is_not_kept(remote, pinned):
    if not pinned:
        remote = RemoteFile("set", remote.url, check=lambda path: list(read_rows(path)))
    write("mirror/set/a.jsonl", "<html>Sign in to the network</html>")
    with pytest.raises(Unavailable, match="what arrived"):
        remote.fetch()
    assert list(Path("cache/datasets/set").glob("[!.]*")) == []


@pytest.mark.parametrize("pinned", [True, False])
def test_runs_can_share_the_cache(remote, pinned, mirror):
    remote = remote if pinned else RemoteFile("set", remote.url)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: remote.fetch().read_bytes(), range(4))) == {CONTENT}
    assert len(mirror) == 1


@pytest.mark.parametrize("name", ["set/a.jsonl", "a.jsonl"])
@pytest.mark.parametrize("content", [CONTENT, b"\xef\xbb\xbf" + CONTENT.replace(b"\n", b"\r\n")])
def test_the_data_folder_is_searched_first_and_left_alone(
    remote, mirror, monkeypatch, name, content
):
    path = write(f"data/{name}", content)
    monkeypatch.setenv("SPIA_EVAL_DATA", "data")
    assert remote.fetch() == path
    assert mirror == []
    assert [file for file in Path("data").rglob("*") if file.is_file()] == [path]


def test_a_changed_file_in_the_data_folder_is_never_used(remote, monkeypatch, caplog):
    write("data/set/a.jsonl", CONTENT.replace(b"Ana", b"Eva"))
    monkeypatch.setenv("SPIA_EVAL_DATA", "data")
    assert remote.fetch().read_bytes() == CONTENT
    assert "not the published file" in caplog.text


def test_a_changed_benchmark_is_an_error_and_no_reason_to_run_the_sample(monkeypatch):
    write("data/spia/spia_tab_144.jsonl", CONTENT)
    monkeypatch.setenv("SPIA_EVAL_DATA", "data")
    with pytest.raises(InputError, match=r"spia_tab_144.jsonl is not the published file"):
        open_datasets(None)


def test_the_benchmarks_download_and_match_their_checksums(shared, mirror):
    Path("mirror").symlink_to(shared / "data")
    assert [(d.name, d.size) for d in open_datasets(None)] == [("tab", 144), ("panorama", 151)]
    assert NAMED["tab"].is_at_hand()
    assert len(mirror) == 4


def test_a_named_dataset_is_never_replaced():
    with pytest.raises(InputError, match=r"(?s)answered 404.*SPIA_EVAL_DATA.*spia/entity_tab") as e:
        open_dataset("tab")
    assert "secret" not in str(e.value)


def test_with_no_data_the_default_is_the_sample_labelled_so(mirror, caplog):
    (dataset,) = open_datasets(None, limit=2)
    assert (dataset.name, dataset.size) == ("sample", 2)
    assert "tab and panorama" in dataset.notes[0]
    assert "spia/entity_panorama_151.jsonl" in caplog.text
    assert len(mirror) == 1


def test_the_default_that_is_at_hand_still_runs(shared, monkeypatch):
    for path in (shared / "data/spia").glob("*_panorama_151.jsonl"):
        write(f"data/spia/{path.name}", path.read_bytes())
    monkeypatch.setenv("SPIA_EVAL_DATA", "data")
    (dataset,) = open_datasets(None)
    assert dataset.name == "panorama"
    assert "tab" in dataset.notes[0]


def test_a_server_that_never_answers_is_given_up_on(remote, monkeypatch):
    monkeypatch.setattr(downloads, "PATIENCE", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("SPIA_EVAL_MIRROR", f"http://127.0.0.1:{silent.getsockname()[1]}")
        with pytest.raises(Unavailable, match="no answer"):
            remote.fetch()


def test_a_cache_that_cannot_be_written_says_so(remote, monkeypatch):
    monkeypatch.setenv("SPIA_EVAL_CACHE", str(write("a-file", "")))
    with pytest.raises(InputError, match=r"cannot be saved.*SPIA_EVAL_CACHE"):
        remote.fetch()
