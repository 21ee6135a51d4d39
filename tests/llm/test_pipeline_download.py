"""Real rattler against a conda channel on loopback."""

import hashlib
import io
import json
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from adversaries.models import pipeline_download
from adversaries.support.cache import cache_root
from adversaries.support.errors import InputError

NAME = "xx_tiny"
ARCHIVE = f"spacy-model-{NAME}-1.0-0.tar.bz2"


def channel_files():
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:bz2") as archive:
        archive.addfile(tarfile.TarInfo(f"site-packages/{NAME}/{NAME}-1.0/config.cfg"))
    record = {
        "name": f"spacy-model-{NAME}",
        "version": "1.0",
        "build": "0",
        "build_number": 0,
        "depends": [],
        "size": len(packed.getvalue()),
        "sha256": hashlib.sha256(packed.getvalue()).hexdigest(),
    }
    index = json.dumps({"info": {"subdir": "noarch"}, "packages": {ARCHIVE: record}})
    return {"repodata.json": index.encode(), ARCHIVE: packed.getvalue()}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.rpartition("/")[2]
        body = self.server.files.get(name, b"")
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if name == ARCHIVE and self.server.stalls:
            self.server.stalls -= 1
            self.wfile.write(body[:10])
            self.server.stopping.wait()
        elif self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def channel(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.stopping = channel_files(), threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(pipeline_download, "_CHANNEL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(pipeline_download, "_PATIENCE", 1)
        yield server
        server.stopping.set()
        server.shutdown()


def fetch():
    return pipeline_download.fetched_pipeline(NAME, "1.0", cache_root() / "pipelines")


def test_a_stalled_download_is_tried_again(channel):
    channel.stalls = 1
    assert (fetch() / "config.cfg").is_file()
    assert channel.stalls == 0


def test_one_that_always_stalls_ends_with_a_remedy_and_leaves_nothing(channel):
    channel.stalls = 3
    with pytest.raises(InputError, match=r"could not be fetched .* spacy download"):
        fetch()
    assert {path.suffix for path in (cache_root() / "pipelines").iterdir()} <= {".lock"}
