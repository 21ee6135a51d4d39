import os
import shutil
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from adversaries.models.encoder import MODEL, TOKENIZER, WIDTH, encode
from adversaries.models.hub import ENCODER
from adversaries.support.errors import InputError
from tests.offline.texts import python

FETCH = "from adversaries.models.hub import ENCODER; print(ENCODER.is_available())"


class Hub(BaseHTTPRequestHandler):
    def __init__(self, files, asked, *arguments):
        self.files, self.asked = files, asked
        super().__init__(*arguments)

    def do_HEAD(self):
        self.asked.append(self.path)
        revision, _, name = self.path.partition("/resolve/")[2].partition("/")
        body = self.files.get(name)
        self.send_response(404 if body is None else 200)
        self.send_header("Content-Length", str(len(body or b"")))
        self.send_header("ETag", f'"{len(body or b"")}"')
        self.send_header("X-Repo-Commit", revision)
        self.end_headers()
        return body or b""

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(tmp_path):
    """A model hub on this machine, and the environment that sends a process to it."""
    files = {name: ENCODER.path(name).read_bytes() for name in (MODEL, TOKENIZER)}
    asked = []
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Hub, files, asked))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    env = {"HF_ENDPOINT": address, "HF_HOME": str(tmp_path / "hf"), "HF_HUB_OFFLINE": "0"}
    yield files, asked, env | {ENCODER.variable: "", "NO_PROXY": "127.0.0.1"}
    server.shutdown()
    server.server_close()


def test_like_sentences_lie_close_together():
    insulin, diabetes, weather = encode(["My insulin ran out.", "I have diabetes.", "It rains."])
    assert insulin @ diabetes > insulin @ weather + 0.2


def test_odd_input_gets_unit_vectors():
    vectors = encode(["", "\ud800", "word " * 5000, "李雷"])
    assert vectors.shape == (4, WIDTH)
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
    assert encode([]).shape == (0, WIDTH)


def test_it_is_fetched_once_and_again_if_damaged(hub, tmp_path):
    _, asked, env = hub
    assert python(FETCH, **env).strip() == "True"
    asked.clear()
    assert python(FETCH, **env).strip() == "True"
    assert not asked
    next((tmp_path / "cache").rglob(TOKENIZER)).write_text("{}")
    assert python(FETCH, **env).strip() == "True"
    assert asked


def test_a_download_that_differs_is_not_kept(hub, tmp_path):
    files, _, env = hub
    files[MODEL] = b"something else"
    assert python(FETCH, **env).strip() == "False"
    assert not list((tmp_path / "cache").rglob("*.onnx"))


def test_a_named_folder_may_be_flat_but_must_be_genuine(tmp_path, monkeypatch):
    for name in (MODEL, TOKENIZER):
        shutil.copy(ENCODER.path(name), tmp_path)
    monkeypatch.setenv(ENCODER.variable, os.fspath(tmp_path))
    assert ENCODER.ensure() == tmp_path
    (tmp_path / TOKENIZER).write_text("{}")
    with pytest.raises(InputError, match="SHA-256 differs"):
        ENCODER.is_available()
