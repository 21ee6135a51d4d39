"""The options of a run that anonymizers, evaluators and models are built from."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from adversaries.support.errors import InputError, unknown_name
from spia_eval.documents import ProtocolName

if TYPE_CHECKING:
    from adversaries.models.client import Model, ModelPool

Role = Literal["anonymizer", "adversary", "judge"]


def require_at_least(name: str, value: float | None, least: float) -> None:
    if value is not None and not least <= value < math.inf:
        flag = name.replace("_", "-")
        raise InputError(f"--{flag} must be a number of at least {least:g}, not {value}.")


@dataclass(frozen=True)
class Settings:
    protocol: ProtocolName = "strict"
    seed: int = 0
    jobs: int = 1
    cache: bool = True
    # Seconds that a user's anonymizer may spend on one document.
    timeout: float = 60.0
    method_version: str | None = None
    adversarial_subjects: Literal["target", "all"] = "target"
    api_base: str | None = None
    anonymizer_api_base: str | None = None
    adversary_api_base: str | None = None
    judge_api_base: str | None = None
    concurrency: int = 8
    max_cost: float | None = None
    dry_run: bool = False

    def __post_init__(self) -> None:
        for name, choices in (
            ("protocol", ("strict", "paper")),
            ("adversarial_subjects", ("target", "all")),
        ):
            if getattr(self, name) not in choices:
                raise unknown_name(name.replace("_", " "), getattr(self, name), choices)
        for name, least in (("seed", 0), ("jobs", 1), ("concurrency", 1), ("max_cost", 0)):
            require_at_least(name, getattr(self, name), least)
        require_at_least("timeout", self.timeout, 0.01)

    @cached_property
    def models(self) -> ModelPool:
        """One client for all roles, so that they share the concurrency and the cost cap."""
        from adversaries.models.client import ModelPool

        return ModelPool(
            concurrency=self.concurrency,
            max_cost=self.max_cost,
            reuse=self.cache,
            dry_run=self.dry_run,
        )

    @property
    def uses_models(self) -> bool:
        return "models" in self.__dict__

    @property
    def cost_cap_reached(self) -> bool:
        return self.uses_models and self.models.cap_reached

    def model(self, role: Role, name: str) -> Model:
        return self.models.model(role, name, getattr(self, f"{role}_api_base") or self.api_base)

    def close(self) -> None:
        if self.uses_models:
            self.models.close()
