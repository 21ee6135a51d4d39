"""Every option of a run, declared once for the command, the Python functions and their docs."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from adversaries.support.errors import InputError, unknown_name
from spia_eval.documents import Mode, ProtocolName

if TYPE_CHECKING:
    from adversaries.attributes import Attributes
    from adversaries.models.client import Model, ModelPool

Role = Literal["anonymizer", "adversary", "judge"]


class Option(NamedTuple):
    """Unless it has a `flag`, that is its name with dashes."""

    # Its heading in `--help`. Without one it is for Python alone.
    panel: str | None
    metavar: str
    help: str
    repeatable: bool = False
    least: float | None = None
    choices: tuple[str, ...] = ()
    only: Mode | None = None
    flag: str | None = None


def _option(panel: str | None, metavar: str, help: str, default: Any = None, **more: Any) -> Any:
    return field(default=default, metadata={"option": Option(panel, metavar, help, **more)})


_data, _scoring, _output, _gate, _calls, _running = (
    partial(_option, panel)
    for panel in ("Data", "Scoring", "Output", "Gates", "Model calls", "Running")
)


def _column(holds: str) -> Any:
    return _data("NAME", f"The column or key that holds {holds}.", only="audit")


def _endpoint(of: str) -> Any:
    return _calls("URL", f"The endpoint of {of}.")


@dataclass(frozen=True)
class Settings:
    text_column: str | None = _column("the text")
    id_column: str | None = _column("the id")
    anonymized_column: str | None = _column("text that is already anonymized")
    encoding: str | None = _data(
        "NAME", "The encoding of your text files, such as cp1251. Default: detected."
    )
    limit: int | None = _data("N", "Use only the first N documents of each dataset.", least=1)
    sample: int | None = _data("N", "Use a seeded random sample of N documents.", least=1)
    person_column: str | None = _data(
        "NAME", "The column or key that says whose each document is, for linkage."
    )
    identifier_types: Mapping[str, str] | Sequence[str] | str | None = _data(
        "LABEL=TYPE",
        "Whether a labelling tool's label is DIRECT, QUASI or NO_MASK. Repeatable.",
        only="run",
        flag="identifier-type",
        repeatable=True,
    )
    sweep: str | Sequence[str] | Mapping[str, Iterable[Any]] | None = _scoring(
        "NAME=V1,V2",
        "Run each py: method once for each value of this keyword argument.",
        repeatable=True,
    )
    adversary: str | Callable[..., Any] | Sequence[str | Callable[..., Any]] = _scoring(
        "NAME",
        "Who reads the outputs: offline, a litellm model name, py:module:function, or file:PATH "
        "of saved inferences. Repeatable: a fact has leaked if any of them gets it.",
        "offline",
        repeatable=True,
    )
    attributes: str | Sequence[str | Path] | Attributes | None = _scoring(
        "LIST",
        "What is inferred: a comma list of sets (spia, sensitive), tags and YAML files. "
        "Default: spia, and in an audit sensitive too.",
    )
    judge: str | Callable[..., Any] | None = _scoring(
        "MODEL",
        "A litellm model name, py:module:function, file:PATH, or none. "
        "Default: the adversary's model.",
    )
    protocol: ProtocolName = _scoring(
        "NAME",
        "strict, or paper for the rules of SPIA's published scripts.",
        "strict",
        choices=("strict", "paper"),
    )
    evaluators: str | Sequence[Any] | None = _scoring(
        "LIST",
        "Comma list of names from spia-eval list, and py:module:name. Default: all that apply.",
    )
    patterns: str | Path | Sequence[str | Path] | None = _scoring(
        "FILE",
        "Your own formats and known values, for the scan. Repeatable.",
        only="audit",
        repeatable=True,
    )
    population: Any = _scoring(
        "FILE", "A table of the people among whom somebody could be singled out."
    )
    k: int = _scoring("N", "Facts that fit fewer people than this single one out.", 5, least=1)
    baseline: str | None = _scoring(
        "LABEL", "The method to compare the others with. Default: the first."
    )
    seed: int = _scoring("N", "Seeds the intervals, shuffles and sampling methods.", 0, least=0)
    repeats: int = _scoring("N", "Run each sampling method under N seeds, as one row.", 1, least=1)
    review: str | Path | None = _scoring(
        "FILE", "A reader's decisions on the findings, as the report saves them."
    )
    published: bool = _output("", "Set SPIA's published results beside these.", False, only="run")
    metrics: str | Sequence[str] | None = _output(
        "LIST", "Comma list of the metrics that the table shows."
    )
    out: str | Path | None = _output(
        "DIR", "The run folder. Default: a new one in spia-eval-runs/."
    )
    progress: bool = _option(None, "", "Show a progress bar.", True)
    fail_under: str | Sequence[str] | Mapping[str, float] | None = _gate(
        "METRIC=VALUE",
        "Exit 1 below this value; METRIC.low tests the interval's low end. Repeatable.",
        repeatable=True,
    )
    fail_on_drop: Any = _gate("RUN", "Exit 1 if privacy is significantly below a saved run's.")
    fail_on_new_leak: Any = _gate(
        "RUN", "Exit 1 if a direct identifier is readable that was not in a saved run."
    )
    min_coverage: float = _gate(
        "SHARE",
        "A gate fails if its evaluator could judge a smaller share of the documents.",
        0.5,
        least=0,
    )
    max_failures: int = _gate(
        "N",
        "Failed documents to tolerate in all, before exit 3. Gates count them as fully leaked.",
        0,
        least=0,
    )
    api_base: str | None = _endpoint("every model")
    anonymizer_api_base: str | None = _endpoint("the anonymizer alone")
    adversary_api_base: str | None = _endpoint("the adversary alone")
    judge_api_base: str | None = _endpoint("the judge alone")
    concurrency: int = _calls("N", "Calls in flight at once.", 8, least=1)
    max_cost: float | None = _calls("USD", "Stop before spending more than this.", least=0)
    adversarial_subjects: Literal["target", "all"] = _calls(
        "WHO", "Whom adversarial: protects: target or all.", "target", choices=("target", "all")
    )
    jobs: int | None = _running("N", "Worker processes. Default: one for each core.", least=1)
    scheduler: Any = _running(
        "ADDRESS",
        "Do the work on a Dask cluster. In Python, a Client will do. Texts travel to its workers.",
    )
    cache: bool = _running("", "Whether stored results are reused. Downloads always are.", True)
    timeout: float = _running(
        "SECONDS", "How long your code may take on one document.", 60.0, least=0.01
    )
    method_version: str | None = _running(
        "TEXT",
        "Vouches that your anonymizer has not changed, so that its stored outputs are reused.",
    )
    resume: bool = _running("", "Reuse your anonymizer's outputs from an interrupted run.", False)
    dry_run: bool = False
    mode: Mode = "run"

    @classmethod
    def of(cls, given: Mapping[str, Any], known: Sequence[str], **fixed: Any) -> Settings:
        """From keyword arguments, in which None stands for the default."""
        for name in given:
            if name not in known:
                raise TypeError(str(unknown_name("argument", name, known)))
        return cls(**{k: v for k, v in given.items() if v is not None}, **fixed)

    def __post_init__(self) -> None:
        for name, option in OPTIONS.items():
            value, least = getattr(self, name), option.least
            if option.choices and value not in option.choices:
                raise unknown_name(name.replace("_", " "), value, option.choices)
            if least is not None and value is not None and not least <= value < math.inf:
                flag = name.replace("_", "-")
                raise InputError(f"--{flag} must be a number of at least {least:g}, not {value}.")

    @cached_property
    def chosen_attributes(self) -> Attributes:
        from adversaries.attributes import choose_attributes

        usual = "spia,sensitive" if self.mode == "audit" else "spia"
        return choose_attributes(self.attributes or usual)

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
    def options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in OPTIONS}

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


OPTIONS: dict[str, Option] = {f.name: f.metadata["option"] for f in fields(Settings) if f.metadata}
EXPORT_OPTIONS = ("limit", "sample", "seed")
DETECTION_OPTIONS = (
    "limit",
    "seed",
    "api_base",
    "concurrency",
    "max_cost",
    "jobs",
    "cache",
    "progress",
)


def options_of(mode: Mode) -> list[str]:
    return [name for name, option in OPTIONS.items() if option.only in (None, mode)]
