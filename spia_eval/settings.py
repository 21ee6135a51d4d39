"""The options of a run that anonymizers, evaluators and models are built from."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from spia_eval.documents import ProtocolName

if TYPE_CHECKING:
    from adversaries.models.client import Model, ModelPool

Role = Literal["anonymizer", "adversary", "judge"]


@dataclass(frozen=True)
class Settings:
    protocol: ProtocolName = "strict"
    seed: int = 0
    jobs: int = 1
    cache: bool = True
    # Seconds that a user's anonymizer may spend on one document.
    timeout: float = 120.0
    method_version: str | None = None
    adversarial_subjects: Literal["target", "all"] = "target"
    api_base: str | None = None
    anonymizer_api_base: str | None = None
    adversary_api_base: str | None = None
    judge_api_base: str | None = None
    concurrency: int = 8
    max_cost: float | None = None
    dry_run: bool = False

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

    def model(self, role: Role, name: str) -> Model:
        return self.models.model(role, name, getattr(self, f"{role}_api_base") or self.api_base)
