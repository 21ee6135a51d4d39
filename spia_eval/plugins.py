"""How a part of a run is found by its name, and imported only when it is used."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from adversaries.support.errors import InputError
from spia_eval.settings import Settings


@dataclass(frozen=True)
class Kind:
    """One kind of method or adversary."""

    # As the user writes it. What follows a colon is its argument.
    usage: str
    about: str
    # `module:Class`. A leading dot stands for the registry's package.
    implementation: str
    arguments: Callable[[str, Settings], tuple[Any, ...]] = lambda text, settings: (text, settings)

    def matches(self, spec: str) -> bool:
        name, colon, _ = self.usage.partition(":")
        return spec.startswith(name + colon) if colon else spec == name

    def build(self, spec: str, settings: Settings, package: str) -> Any:
        argument = spec.partition(":")[2] if ":" in self.usage else spec
        if not argument.strip():
            raise InputError(f"{spec} is incomplete. Write {self.usage}.")
        target = self.implementation
        make = resolve_name(package + target if target.startswith(".") else target)
        return make(*self.arguments(argument, settings))


def no_arguments(*_: object) -> tuple[()]:
    return ()
