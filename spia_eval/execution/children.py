"""Stopping child processes, and saying how they ended."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import psutil

from adversaries.support.errors import DocumentError


def kill_tree(process: "subprocess.Popen[bytes]") -> None:
    """Kills a process that was started in a session of its own, with whatever it started."""
    if process.returncode is not None:
        return
    with suppress(OSError, psutil.Error):
        if sys.platform == "win32":
            for each in (*psutil.Process(process.pid).children(recursive=True), process):
                each.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def describe_exit(code: int) -> str:
    return f"was killed by signal {-code}" if code < 0 else f"ended with exit code {code}"


def too_slow(timeout: float) -> DocumentError:
    return DocumentError(f"no answer within {timeout:g} s (--timeout allows more)")
