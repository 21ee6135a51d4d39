"""A scripted model server on loopback. It speaks the chat APIs of five providers.

    with ScriptedServer({"answer": 1}) as server:
        model = ModelPool().model("adversary", "openai/scripted", server.url)

Each step of the script answers one request, and the last step answers all the rest. A step is a
dict (sent as JSON content), a string (sent as it is), a Reply, a Failure, or a function from the
Request to one of these.
"""

import json
import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import ClassVar


@dataclass
class Reply:
    content: object
    finish_reason: str = "stop"
    refusal: str | None = None
    # By default, a token for every four characters.
    input_tokens: int | None = None
    output_tokens: int | None = None
    # Keys that replace those of the response's body.
    overrides: dict = field(default_factory=dict)


@dataclass
class Failure:
    status: int
    message: str = "Something went wrong."
    headers: dict = field(default_factory=dict)
    # Sent in place of a JSON error.
    body: str | None = None
    # Seconds between the bytes of the body.
    drip: float = 0.0


@dataclass
class Request:
    path: str
    headers: dict
    body: dict
    arrived: float

    @property
    def text(self):
        """All the messages' text."""
        contents = [self.body.get("system", ""), *(m["content"] for m in self.body["messages"])]
        return "\n".join(
            content if isinstance(content, str) else "".join(part["text"] for part in content)
            for content in contents
        )

    @property
    def data(self):
        """What Prompt.render was given, by name."""
        blocks = re.finditer(r"<(([a-z_]+)-[0-9a-f]{12})>\n(.*?)\n</\1>", self.text, re.S)
        return {block[2]: block[3] for block in blocks}

    @property
    def format(self):
        return self.body.get("response_format", {}).get("type")


class ScriptedServer:
    # Of every server that this process has started.
    ports: ClassVar[set[int]] = set()

    def __init__(self, *script, delay=0.0):
        self.script = list(script)
        self.delay = delay
        self.requests = []
        self.most_at_once = 0
        self._at_once = 0
        self._lock = threading.Lock()
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.scripted = self
        self.port = self._http.server_port
        self.ports.add(self.port)
        # Ollama's and Anthropic's routes start at the origin.
        self.origin = f"http://127.0.0.1:{self.port}"
        self.url = f"{self.origin}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            step = self.script.pop(0) if len(self.script) > 1 else self.script[0]
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            time.sleep(self.delay)
            step = step(request) if callable(step) else step
        finally:
            with self._lock:
                self._at_once -= 1
        return step if isinstance(step, Reply | Failure) else Reply(step)


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path, headers, body, time.monotonic())
        step = self.server.scripted.answer(request)
        if isinstance(step, Failure):
            error = json.dumps({"error": {"message": step.message, "type": "error"}})
            self._send(step.status, step.body or error, step.headers, step.drip)
        else:
            self._send(200, json.dumps(_response(request, step) | step.overrides), {})

    def _send(self, status, body, headers, drip=0.0):
        # The client may have been killed, or have given up.
        with suppress(ConnectionError):
            self.send_response(status)
            sent = {"Content-Type": "application/json", "Content-Length": len(body.encode())}
            for name, value in (sent | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            for part in body if drip else [body]:
                self.wfile.write(part.encode())
                time.sleep(drip)

    def log_message(self, *_):
        pass


def _response(request, reply):
    content = reply.content
    if not isinstance(content, str | None):
        content = json.dumps(content)
    if request.path.endswith(":generateContent"):
        answer = {"content": {"role": "model", "parts": [{"text": content}]}}
        counts = {"promptTokenCount": 9, "candidatesTokenCount": 9, "totalTokenCount": 18}
        return {"candidates": [answer | {"finishReason": "STOP"}], "usageMetadata": counts}
    if request.path.endswith("/converse"):
        return {
            "output": {"message": {"role": "assistant", "content": [{"text": content}]}},
            "stopReason": "end_turn",
            "usage": {"inputTokens": 9, "outputTokens": 9, "totalTokens": 18},
        }
    read = len(request.text) // 4 if reply.input_tokens is None else reply.input_tokens
    written = len(content or "") // 4 if reply.output_tokens is None else reply.output_tokens
    common = {"id": "scripted", "model": request.body["model"]}
    message = {"role": "assistant", "content": content}
    if request.path.endswith("/api/chat"):
        counts = {"prompt_eval_count": read, "eval_count": written}
        return common | counts | {"message": message, "done_reason": reply.finish_reason}
    if request.path.endswith("/messages"):
        endings = {"stop": "end_turn", "length": "max_tokens", "content_filter": "refusal"}
        return common | {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "text", "text": content}],
            "stop_reason": endings[reply.finish_reason],
            "usage": {"input_tokens": read, "output_tokens": written},
        }
    message["refusal"] = reply.refusal
    return common | {
        "object": "chat.completion",
        "created": 0,
        "choices": [{"index": 0, "message": message, "finish_reason": reply.finish_reason}],
        "usage": {
            "prompt_tokens": read,
            "completion_tokens": written,
            "total_tokens": read + written,
        },
    }
