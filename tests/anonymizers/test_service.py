import gzip
import json
import os
import threading
import tracemalloc
from base64 import b64encode
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import spia_eval
from spia_eval.anonymizers.service import Service
from spia_eval.documents import Document
from spia_eval.settings import Settings
from tests.helpers import calls, failed_ids, score_spans

ENDLESS = object()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.path, request))
        faults = self.server.faults.get(request["id"])
        status, reply = faults.pop(0) if faults else (200, {**request, "anonymized_text": "gone"})
        if callable(reply):
            reply = reply(f"{self.path} {self.headers['Authorization']}")
        if status is None:
            self.server.stopping.wait()
            return
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        if isinstance(reply, bytes) and reply.startswith(b"\x1f\x8b"):
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        with suppress(ConnectionError):
            while reply is ENDLESS:
                self.wfile.write(b" " * 2**16)
            self.wfile.write(reply if isinstance(reply, bytes) else json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def service():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.faults, server.stopping = [], {}, threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/mask"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.stopping.set()
        server.shutdown()


def test_each_fault_costs_only_its_own_document(service):
    service.faults = {
        "d0": [(503, b"busy")],
        "d1": [(307, b"")],
        "d2": [(200, b"<html>")],
        "d3": [(200, {"id": "d0", "anonymized_text": "another's"})],
        "d4": [(200, {"id": "d4", "anonymized_text": None})],
    }
    run = score_spans(service.url)
    assert failed_ids(run) == ["d1", "d2", "d3", "d4"]
    assert next(run.records()).output == "gone"
    assert {path for path, _ in service.seen} == {"/mask"}


def test_a_service_that_hangs_fails_that_document_alone(service):
    service.faults = {"d5": [(None, None)]}
    run = score_spans(service.url, timeout=5)
    assert failed_ids(run) == ["d5"]
    assert "no answer within 5 s" in next(iter(run.results[0].failures))


def test_a_reply_is_read_only_up_to_a_limit_packed_or_not(service):
    longest = json.dumps({"anonymized_text": "😀" * 100_000}).encode()
    service.faults = {
        "d0": [(200, ENDLESS)],
        "d1": [(500, ENDLESS)],
        "d2": [(200, gzip.compress(b" " * 50_000_000))],
        "d3": [(200, gzip.compress(longest)[:10] + b"\xff" * 10)],
        "d4": [(200, gzip.compress(longest))],
        "d5": [(200, longest)],
    }
    method = Service(service.url, Settings())
    tracemalloc.start()
    answers = list(method.anonymize([Document(f"d{n}", "Ida Lund") for n in range(6)]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    method.close()
    too_long = "its reply is over 1,600,000 bytes, the limit for a text of this length"
    assert list(map(str, answers[:3])) == [too_long, "it answered HTTP 500", too_long]
    assert "does not unpack" in str(answers[3])
    assert [answer.text for answer in answers[4:]] == ["😀" * 100_000] * 2
    assert peak < 25_000_000


def test_it_is_sent_the_policy_and_no_labels(service):
    spia_eval.run(service.url, ["sample", "qlb-sample"], evaluators="utility", limit=1)
    assert sorted(sorted(request) for _, request in service.seen) == [
        ["id", "policy", "text"],
        ["id", "text"],
    ]


def test_credentials_are_sent_but_never_shown_or_stored_even_if_echoed(service, cli):
    url = service.url.replace("//", "//me:hunter2@") + "?key=zanderfish%2Fzanderfish"
    service.faults = {
        "d0": [(200, lambda echo: {"error": f"Refused: {echo}"})],
        "d1": [(401, lambda echo: {"message": f"Refused: {echo}"})],
        "d2": [(200, lambda echo: {"error": {"request": "." * 215 + echo}})],
        "d3": [(200, lambda echo: {"anonymized_text": "gone", "entities": [echo]})],
        "d4": [(200, lambda echo: {"anonymized_text": echo})],
    }
    done = cli("run", "--method", url, "--dataset", calls(), "--evaluators", "spans", "--json")
    assert (done.returncode, service.seen[0][0]) == (3, "/mask?key=zanderfish%2Fzanderfish")
    assert Path(os.environ["SPIA_EVAL_CACHE"]).is_relative_to(Path.cwd())
    kept = "".join(file.read_text("latin-1") for file in Path().rglob("*") if file.is_file())
    assert "HTTP 401: Refused: /mask?[hidden] Basic [hidden]" in kept
    for secret in ("hunter2", "zande", b64encode(b"me:hunter2").decode()[:8]):
        assert secret not in done.stdout + done.stderr + kept
