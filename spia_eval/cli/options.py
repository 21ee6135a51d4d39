"""Options that several commands share. Their parameter names match the Python API's."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

_SCORING = "Scoring"
_OUTPUT = "Output"
_MODELS = "Model calls"
_GATES = "Gates"
_RUNNING = "Running"


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"
    LATEX = "latex"


def _option(panel: str | None, flag: str, metavar: str, text: str, **more: Any) -> Any:
    return typer.Option(flag, metavar=metavar, help=text, rich_help_panel=panel, **more)


Methods = Annotated[
    list[str] | None,
    _option(
        None,
        "--method",
        "METHOD",
        "An anonymizer: presidio, spacy, none, oracle, file:PATH, py:module:function, "
        "cmd:COMMAND, a URL and more (see spia-eval list). LABEL= in front names it. Repeatable.",
    ),
]
Datasets = Annotated[
    list[str] | None,
    _option(
        None,
        "--dataset",
        "NAME",
        "A dataset from spia-eval list, or a file. Repeatable. Default: tab and panorama.",
    ),
]
Limit = Annotated[
    int | None, _option(None, "--limit", "N", "Use only the first N documents of each dataset.")
]

Adversary = Annotated[
    str,
    _option(
        _SCORING,
        "--adversary",
        "NAME",
        "Who reads the outputs: offline, a litellm model name, or file:PATH of saved inferences.",
    ),
]
Judge = Annotated[
    str | None,
    _option(
        _SCORING,
        "--judge",
        "MODEL",
        "A litellm model name, or none. Default: the adversary's model, if it is one.",
    ),
]
Protocol = Annotated[
    str,
    _option(
        _SCORING,
        "--protocol",
        "NAME",
        "strict, or paper for the rules of SPIA's published scripts.",
    ),
]
Evaluators = Annotated[
    str | None,
    _option(
        _SCORING,
        "--evaluators",
        "LIST",
        "Comma list of spans, inference, utility, cues (in an audit: inference, utility, scan). "
        "Default: all that apply.",
    ),
]
Baseline = Annotated[
    str | None,
    _option(
        _SCORING,
        "--baseline",
        "LABEL",
        "The method to compare the others with. Default: the first.",
    ),
]
Seed = Annotated[
    int, _option(_SCORING, "--seed", "N", "Seeds the intervals, shuffles and sampling methods.")
]

Out = Annotated[
    Path | None,
    _option(_OUTPUT, "--out", "DIR", "The run folder. Default: a new one in spia-eval-runs/."),
]
Json = Annotated[bool, _option(_OUTPUT, "--json", "", "Print one JSON document.")]
OutputFormat = Annotated[
    Format,
    _option(
        _OUTPUT, "--format", "NAME", "table, json, csv, markdown or latex.", case_sensitive=False
    ),
]

FailUnder = Annotated[
    list[str] | None,
    _option(
        _GATES,
        "--fail-under",
        "METRIC=VALUE",
        "Exit 1 below this value; METRIC.low tests the interval's low end. Repeatable.",
    ),
]
FailOnDrop = Annotated[
    Path | None,
    _option(
        _GATES, "--fail-on-drop", "RUN", "Exit 1 if privacy is significantly below a saved run's."
    ),
]
MaxFailures = Annotated[
    int,
    _option(
        _GATES,
        "--max-failures",
        "N",
        "Failed documents to tolerate in all, before exit 3. Gates count them as fully leaked.",
    ),
]

ApiBase = Annotated[
    str | None, _option(_MODELS, "--api-base", "URL", "The endpoint of every model.")
]
AnonymizerApiBase = Annotated[
    str | None, _option(_MODELS, "--anonymizer-api-base", "URL", "The anonymizer's own endpoint.")
]
AdversaryApiBase = Annotated[
    str | None, _option(_MODELS, "--adversary-api-base", "URL", "The adversary's own endpoint.")
]
JudgeApiBase = Annotated[
    str | None, _option(_MODELS, "--judge-api-base", "URL", "The judge's own endpoint.")
]
Concurrency = Annotated[int, _option(_MODELS, "--concurrency", "N", "Calls in flight at once.")]
MaxCost = Annotated[
    float | None, _option(_MODELS, "--max-cost", "USD", "Stop before spending more than this.")
]
DryRun = Annotated[
    bool, _option(_MODELS, "--dry-run", "", "Estimate calls, tokens and cost. Send nothing.")
]
AdversarialSubjects = Annotated[
    str,
    _option(_MODELS, "--adversarial-subjects", "WHO", "Whom adversarial: protects: target or all."),
]

Jobs = Annotated[
    int | None, _option(_RUNNING, "--jobs", "N", "Worker processes. Default: one for each core.")
]
NoCache = Annotated[
    bool, _option(_RUNNING, "--no-cache", "", "Ignore stored results (downloads are kept).")
]
Timeout = Annotated[
    float,
    _option(_RUNNING, "--timeout", "SECONDS", "How long your anonymizer may take on one document."),
]
MethodVersion = Annotated[
    str | None,
    _option(
        _RUNNING,
        "--method-version",
        "TEXT",
        "Vouches that your anonymizer has not changed, so that its stored outputs are reused.",
    ),
]
