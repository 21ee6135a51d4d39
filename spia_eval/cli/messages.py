"""Notices, errors and their exit codes, and JSON."""

import errno
import json
import logging
import sys
from typing import Any, NoReturn

import typer
from typer.core import TyperGroup

from adversaries.support.errors import InputError

BAD_INPUT, INCOMPLETE, INTERNAL_ERROR, INTERRUPTED = 2, 3, 70, 130

_OUT_OF_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_CARRY_ON = "Finished work is kept. Repeat the command with --resume to carry on."
_CHECK_PATHS = "Check the path and its permissions; --out and SPIA_EVAL_CACHE move what is written."


def say(message: str) -> None:
    from spia_eval.report.escaping import for_terminal

    print("\n".join(map(for_terminal, message.split("\n"))), file=sys.stderr, flush=True)


class _Notices(logging.Handler):
    """Says each once in a command."""

    def __init__(self, level: int) -> None:
        super().__init__(level)
        self.said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (notice := record.getMessage()) not in self.said:
            self.said.add(notice)
            say(notice)


_NOTICES = _Notices(logging.WARNING)


def was_said(note: str) -> bool:
    return any(note in notice for notice in _NOTICES.said)


def _stop(message: str, code: int) -> NoReturn:
    say(message)
    raise typer.Exit(code)


class PlainErrors(TyperGroup):
    """Turns what the library raises into one message and an exit code."""

    def invoke(self, ctx: Any) -> Any:
        loggers = [logging.getLogger(package) for package in ("spia_eval", "adversaries")]
        _NOTICES.said.clear()
        for logger in loggers:
            logger.addHandler(_NOTICES)
        try:
            return super().invoke(ctx)
        except InputError as error:
            _stop(f"Error: {error}", BAD_INPUT)
        except KeyboardInterrupt:
            _stop(f"Stopped. {_CARRY_ON}", INTERRUPTED)
        except BrokenPipeError:
            raise
        except OSError as error:
            cause = ": ".join(str(part) for part in (error.filename, error.strerror) if part)
            if error.errno in _OUT_OF_SPACE:
                _stop(f"Error: {cause}. Free some space. {_CARRY_ON}", INCOMPLETE)
            _stop(f"Error: {cause or error}. {_CHECK_PATHS}", BAD_INPUT)
        finally:
            for logger in loggers:
                logger.removeHandler(_NOTICES)


def print_json(value: object) -> None:
    typer.echo(json.dumps(value, indent=2, allow_nan=False, default=str))
