import os
import re
import socket
from contextlib import ExitStack

import pytest

from adversaries.models import pacing
from tests.llm.server import ScriptedServer

_PROVIDER_SETTING = re.compile(r"(?:OPENAI|ANTHROPIC|OLLAMA|HOSTED_VLLM|GEMINI|GOOGLE|GROQ|AWS)_.*")


@pytest.fixture
def only_scripted_servers(monkeypatch):
    """Stops, and fails the test for, any look-up or connection that is not to a server of ours."""
    for name in filter(_PROVIDER_SETTING.fullmatch, list(os.environ)):
        monkeypatch.delenv(name)
    strays = []

    def guard(real, address_of):
        def guarded(*arguments, **options):
            host, port = address_of(arguments)[:2]
            if host != "127.0.0.1" or port not in ScriptedServer.ports:
                strays.append((host, port))
                raise OSError("Tests reach only their own servers.")
            return real(*arguments, **options)

        return guarded

    monkeypatch.setattr(socket, "getaddrinfo", guard(socket.getaddrinfo, lambda given: given))
    monkeypatch.setattr(socket.socket, "connect", guard(socket.socket.connect, lambda a: a[1]))
    yield
    assert not strays


@pytest.fixture
def serve(only_scripted_servers):
    """Starts a ScriptedServer that lasts as long as the test."""
    with ExitStack() as servers:
        yield lambda *script, **options: servers.enter_context(ScriptedServer(*script, **options))


@pytest.fixture
def short_waits(monkeypatch):
    for kind, waits in list(pacing.WAITS.items()):
        monkeypatch.setitem(pacing.WAITS, kind, tuple(wait / 100 for wait in waits))
