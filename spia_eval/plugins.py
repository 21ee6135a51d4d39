"""How a part of a run is found by its name, and imported only when it is used."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import Any, Literal, NamedTuple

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
    # What that is built with, if not the argument and the settings, or nothing for a bare name.
    arguments: Callable[[str, Settings], tuple[Any, ...]] | None = None
    # Raised when its answers change.
    version: str = "1"

    def matches(self, spec: str) -> bool:
        name, colon, _ = self.usage.partition(":")
        return spec.startswith(name + colon) if colon else spec == name

    def build(self, spec: str, settings: Settings, package: str) -> Any:
        argument = spec.partition(":")[2] if ":" in self.usage else spec
        if not argument.strip():
            raise InputError(f"{spec} is incomplete. Write {self.usage}.")
        target = self.implementation
        make = resolve_name(package + target if target.startswith(".") else target)
        if self.arguments:
            return make(*self.arguments(argument, settings))
        if ":" in self.usage:
            return make(spec if "://" in self.usage else argument, settings)
        return make()


class Installed(NamedTuple):
    # `module:object`
    target: str
    about: str


def installed(
    group: Literal["anonymizers", "adversaries", "evaluators", "datasets"],
) -> dict[str, Installed]:
    """Other packages' entry points. None is imported, so a broken one harms only its own runs."""
    return {
        point.name: Installed(
            point.value.partition("[")[0].replace(" ", ""),
            f"{point.value}, from {point.dist.name if point.dist else 'a plug-in'}",
        )
        for point in entry_points(group=f"spia_eval.{group}")
    }
