"""Fetching from a conda channel on loopback."""

import hashlib
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from adversaries.models import pipeline_download, pipelines
from adversaries.models.pipeline_download import tarfile
from adversaries.support.cache import cache_root
from adversaries.support.errors import InputError

NAME = "xx_tiny"
PACKAGE = f"spacy-model-{NAME}-1.0-pyhd8ed1ab_0"


def conda_file():
    files, packed = io.BytesIO(), io.BytesIO()
    with tarfile.open(fileobj=files, mode="w:zst") as archive:
        archive.addfile(tarfile.TarInfo(f"site-packages/{NAME}/{NAME}-1.0/config.cfg"))
    with zipfile.ZipFile(packed, "w") as package:
        package.writestr(f"pkg-{PACKAGE}.tar.zst", files.getvalue())
    return packed.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.server.body
        self.send_response(200 if self.path == f"/{PACKAGE}.conda" else 404)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.server.stalls:
            self.server.stalls -= 1
            self.wfile.write(body[:10])
            self.server.stopping.wait()
        else:
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def channel(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.body, server.stalls, server.stopping = conda_file(), 0, threading.Event()
        sha256 = hashlib.sha256(server.body).hexdigest()
        monkeypatch.setitem(pipeline_download._SHA256, f"{NAME}-1.0", sha256)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(pipeline_download, "_CHANNEL", f"http://127.0.0.1:{server.server_port}")
        yield server
        server.stopping.set()
        server.shutdown()


def fetch():
    return pipeline_download.fetched_pipeline(NAME, "1.0", cache_root() / "pipelines")


def test_a_stalled_download_is_tried_again(channel, monkeypatch):
    monkeypatch.setattr(pipeline_download, "_PATIENCE", 3)
    channel.stalls = 1
    assert (fetch() / "config.cfg").is_file()
    assert channel.stalls == 0


def test_one_that_always_stalls_ends_with_a_remedy_and_leaves_nothing(channel, monkeypatch):
    monkeypatch.setattr(pipeline_download, "_PATIENCE", 0.2)
    channel.stalls = 3
    with pytest.raises(InputError, match=r"could not be fetched .* spacy download"):
        fetch()
    assert {path.suffix for path in (cache_root() / "pipelines").iterdir()} <= {".lock"}


def test_another_file_than_the_pinned_one_is_not_unpacked(channel):
    channel.body += b"\0"
    with pytest.raises(InputError, match="does not match its SHA-256"):
        fetch()


def test_each_pipeline_that_can_be_fetched_is_pinned():
    wanted = {f"{name}-{pipelines.FETCHED_VERSION}" for name in pipelines.FETCHABLE}
    assert wanted == set(pipeline_download._SHA256)
