"""NLTK's Porter stemmer, as rouge-score uses it, without the seconds that `import nltk` takes."""

import builtins
from functools import cache
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any


@cache
def porter_stemmer() -> Any:
    try:
        stemmer = _alone("nltk.stem.porter").PorterStemmer()
        stemmer.stem("trying")
    except Exception:
        # A release whose files are laid out otherwise is slower to load, and no less right.
        from nltk.stem.porter import PorterStemmer

        return PorterStemmer()
    return stemmer


def _alone(name: str) -> ModuleType:
    """One file of NLTK, with no package's `__init__` run, and `sys.modules` left as it is."""
    package = find_spec("nltk")
    path = Path(package.origin or "" if package else "").parent.joinpath(*name.split(".")[1:])
    spec = spec_from_file_location(name, path.with_suffix(".py"))
    if spec is None or spec.loader is None:
        raise ImportError(name)
    module = module_from_spec(spec)
    vars(module)["__builtins__"] = vars(builtins) | {"__import__": _import}
    spec.loader.exec_module(module)
    return module


def _import(
    name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
) -> object:
    if name == "nltk":
        return SimpleNamespace(**{each: _alone(f"nltk.{each}") for each in fromlist})
    if name.startswith("nltk."):
        return _alone(name)
    return __import__(name, globals, locals, fromlist, level)
