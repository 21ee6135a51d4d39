"""Tells whether a text anonymizer really protects the people in a text.

The names in `__all__` are the public API. They load on first use, so that `--help` is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from adversaries.support.errors import InputError
from spia_eval.version import __version__

if TYPE_CHECKING:
    from spia_eval.api.functions import audit, detect, estimate, export, fetch, run
    from spia_eval.api.run_result import Run, compare, load_run
    from spia_eval.evaluators.base import (
        Case,
        Caveat,
        Evaluation,
        Evaluator,
        Metric,
        ratio,
        remainder,
    )

__all__ = [
    "Case",
    "Caveat",
    "Evaluation",
    "Evaluator",
    "InputError",
    "Metric",
    "Run",
    "__version__",
    "audit",
    "compare",
    "detect",
    "estimate",
    "export",
    "fetch",
    "load_run",
    "ratio",
    "remainder",
    "run",
]
_MODULES = {
    **dict.fromkeys(("audit", "detect", "estimate", "export", "fetch", "run"), "api.functions"),
    **dict.fromkeys(("Run", "compare", "load_run"), "api.run_result"),
}


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'spia_eval' has no attribute {name!r}")
        return getattr(import_module(f"spia_eval.{_MODULES.get(name, 'evaluators.base')}"), name)


def __dir__() -> list[str]:
    return __all__
