"""A user's function or class: loading it by name, and signing it without running it."""

import ast
import hashlib
import importlib
import inspect
import operator
import re
import sys
import sysconfig
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from importlib.machinery import PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

from adversaries.base import Execution
from adversaries.support.cache import digest
from adversaries.support.errors import InputError, describe

_SECRET_NAME = re.compile("key|token|secret|passw|salt|auth|credential|url", re.I)
_PLAIN_TEXT = re.compile(r"[\w .,<>*\[\]-]{0,24}")
_ADDRESS = re.compile(r" at 0x[0-9a-f]+")


@dataclass(frozen=True)
class UserCode:
    """Named as `module:object`, it runs in processes of its own, so that a crash or a hang costs
    one document. Handed over in Python, it runs in the caller's, with whatever it closes over."""

    source: str | Any
    keywords: Mapping[str, Any] = field(default_factory=dict)
    # Where a module is looked for first.
    folder: Path = field(default_factory=Path.cwd)

    @classmethod
    def of(cls, source: str | Any) -> "UserCode":
        if not isinstance(source, str):
            return cls(source)
        module, _, name = source.rpartition(":")
        if not module or not name:
            raise InputError(f"py:{source} needs both parts: py:module:function.")
        if module.endswith(".py"):
            return cls(source, folder=Path(module).expanduser().resolve().parent)
        return cls(source)

    @property
    def execution(self) -> Execution:
        return "isolated" if isinstance(self.source, str) else "inline"

    @property
    def name(self) -> str:
        if isinstance(self.source, str):
            return self.source
        return str(getattr(self._unwrapped, "__name__", type(self._unwrapped).__name__))

    @property
    def arguments(self) -> str:
        """What it is called with beside the text. What may be a secret is hashed."""
        given = self.source if isinstance(self.source, partial) else partial(print)
        named = sorted({**given.keywords, **self.keywords}.items())
        # An argument without a name may be anything.
        unnamed = [shown("key", value) for value in given.args]
        return ",".join(unnamed + [f"{name}={shown(name, value)}" for name, value in named])

    @property
    def label(self) -> str:
        return f"{self.name}({self.arguments})" if self.arguments else self.name

    def signature(self, part: str) -> dict[str, str]:
        arguments = {f"{part}_arguments": self.arguments} if self.arguments else {}
        return {part: f"py:{self.name}", **arguments, f"{part}_module": self._digest()}

    def load(self) -> Any:
        if not isinstance(self.source, str):
            return self.source
        if sys.path[:1] != [str(self.folder)]:
            sys.path.insert(0, str(self.folder))
        try:
            module = importlib.import_module(self._module_name)
            return operator.attrgetter(self.source.rpartition(":")[2])(module)
        except (Exception, SystemExit) as error:
            raise InputError(
                f"py:{self.source} does not load: {describe(error)}. "
                "The module is looked for in the current folder and on Python's path."
            ) from error

    def function(self, of: str) -> "partial[Any]":
        function = self.load()
        if not callable(function):
            raise InputError(f"py:{self.name} is not a function from {of}.")
        try:
            with suppress(ValueError):
                inspect.signature(function).bind_partial(**self.keywords)
        except TypeError as error:
            raise InputError(f"--sweep does not fit py:{self.name}: it {error}.") from error
        return partial(function, **self.keywords)

    def own_modules(self) -> dict[str, bytes]:
        """What a machine with the same libraries needs to run it, by path from its folder."""
        modules = {}
        for file, name in self._modules().items():
            if not _is_library(file):
                depth = name.count(".") + 1 + (file.stem == "__init__")
                modules["/".join(file.parts[-depth:])] = file.read_bytes()
        return modules

    def _modules(self) -> dict[Path, str]:
        """Its module, and those that it imports, however indirectly, other than libraries."""
        if isinstance(self.source, str):
            first = _find(self._module_name, self.folder)
        else:
            module = inspect.getmodule(self._unwrapped)
            first = Path(file) if (file := getattr(module, "__file__", None)) else None
        if first is None or not first.is_file():
            return {}
        found = {first: self._module_name}
        pending = [first]
        while pending:
            path = pending.pop()
            for name in _imports(path, found[path]):
                file = _find(name, self.folder)
                if file and file not in found and not _is_library(file):
                    found[file] = name
                    pending.append(file)
        return found

    @property
    def _unwrapped(self) -> Any:
        return self.source.func if isinstance(self.source, partial) else self.source

    @property
    def _module_name(self) -> str:
        if not isinstance(self.source, str):
            return getattr(inspect.getmodule(self._unwrapped), "__name__", "")
        module = self.source.rpartition(":")[0]
        return Path(module).stem if module.endswith(".py") else module

    def _digest(self) -> str:
        parts = [file.read_bytes().replace(b"\r\n", b"\n") for file in self._modules()]
        if not parts and (code := getattr(self._unwrapped, "__code__", None)):
            # Defined in a notebook or at the prompt.
            names = _ADDRESS.sub("", ascii([code.co_consts, code.co_names]))
            parts = [code.co_code, names.encode()]
        return hashlib.sha256(b"\0".join(parts)).hexdigest()[:8]


def accepts(function: Callable[..., Any], parameter: str) -> bool:
    try:
        return parameter in inspect.signature(function).parameters
    except (TypeError, ValueError):
        return False


def shown(name: str, value: object) -> str:
    if value is None or isinstance(value, int | float):
        return str(value)
    if isinstance(value, str) and _PLAIN_TEXT.fullmatch(value) and not _SECRET_NAME.search(name):
        return value
    steady = sorted(map(ascii, value)) if isinstance(value, set | frozenset) else ascii(value)
    return f"#{digest(_ADDRESS.sub('', str(steady)))[:8]}"


def _find(module: str, folder: Path) -> Path | None:
    """The module's file. Unlike `find_spec`, this does not import its parents."""
    top, *rest = module.split(".")
    try:
        spec = PathFinder.find_spec(top, [str(folder)]) or find_spec(top)
    except (ImportError, ValueError):
        return None
    for part in rest:
        within: Sequence[str] = list(spec.submodule_search_locations or ()) if spec else []
        spec = PathFinder.find_spec(part, within)
    return Path(spec.origin) if spec and spec.origin and spec.has_location else None


def _is_library(file: Path) -> bool:
    """Ours have versions of their own."""
    inside = [Path(sysconfig.get_path(kind)) for kind in ("stdlib", "purelib", "platlib")]
    inside += [Path(__file__).parents[1] / name for name in ("spia_eval", "adversaries", "qlb")]
    return "site-packages" in file.parts or any(file.is_relative_to(each) for each in inside)


def _imports(file: Path, module: str) -> Iterator[str]:
    package = module if file.stem == "__init__" else module.rpartition(".")[0]
    yield package
    with suppress(SyntaxError, ValueError, ImportError):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                base = resolve_name("." * node.level + (node.module or ""), package)
                yield from (base, *(f"{base}.{alias.name}" for alias in node.names))
