"""Tells whether a text anonymizer really protects the people in a text.

The names in `__all__` are the public API. They load on first use, so that `--help` is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from adversaries.support.errors import InputError
from spia_eval.version import __version__

if TYPE_CHECKING:
    from spia_eval.api.evaluate import audit, estimate, run
    from spia_eval.api.run_result import Run, compare, load_run

__all__ = ["InputError", "Run", "__version__", "audit", "compare", "estimate", "load_run", "run"]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'spia_eval' has no attribute {name!r}")
        module = "evaluate" if name in ("audit", "estimate", "run") else "run_result"
        return getattr(import_module(f"spia_eval.api.{module}"), name)


def __dir__() -> list[str]:
    return __all__
