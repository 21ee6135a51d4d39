"""A worker process: it answers pickled calls from the runner until the runner goes away."""

import gc
import os
import pickle
import queue
import sys
import threading
from typing import BinaryIO

from adversaries.support.errors import DocumentError, InputError, describe


def _listen(requests: BinaryIO, inbox: "queue.SimpleQueue[bytes]") -> None:
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        # The pipe closes when the runner dies, even by kill -9: leave no busy orphan behind.
        os._exit(0)


def _answer(request: bytes) -> bytes:
    try:
        function, argument = pickle.loads(request)
        return pickle.dumps(function(argument))
    except InputError as error:
        return pickle.dumps(InputError(str(error)))
    except (Exception, SystemExit) as error:
        return pickle.dumps(DocumentError(describe(error)))


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What a user's function prints or reads must not mix with the calls.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    # Loaded models are millions of objects, which frequent collections would walk for nothing.
    gc.set_threshold(50_000)
    inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    while True:
        replies.write(_answer(inbox.get()))
        replies.flush()
