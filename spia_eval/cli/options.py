"""Flags that several commands share."""

import inspect
from collections.abc import Callable
from enum import StrEnum
from typing import Annotated, Any, TypeVar

import typer

from spia_eval.settings import OPTIONS, Option, Settings

Command = TypeVar("Command", bound=Callable[..., None])


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"
    LATEX = "latex"
    JUNIT = "junit"
    SARIF = "sarif"


def flag(panel: str | None, name: str, metavar: str, text: str, **more: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel=panel, **more)


_METHOD = (
    "An anonymizer: presidio, spacy, none, oracle, file:PATH, py:module:function, "
    "cmd:COMMAND, a URL and more (see spia-eval list). LABEL= in front names it. Repeatable."
)
_DATASET = "A dataset from spia-eval list, or a file. Repeatable. Default: tab and panorama."
_FORMAT = "table, json, csv, markdown, latex, junit or sarif."
Methods = Annotated[list[str] | None, flag(None, "--method", "METHOD", _METHOD)]
Datasets = Annotated[list[str] | None, flag(None, "--dataset", "NAME", _DATASET)]
Json = Annotated[bool, flag("Output", "--json", "", "Print one JSON document.")]
OutputFormat = Annotated[Format, flag("Output", "--format", "NAME", _FORMAT, case_sensitive=False)]
Verbose = Annotated[bool, flag("Output", "--verbose", "", "Print signatures and long lists too.")]
DryRun = Annotated[
    bool, flag("Model calls", "--dry-run", "", "Estimate calls, tokens and cost. Send nothing.")
]


def with_options(*names: str, **more: Option) -> Callable[[Command], Command]:
    """Gives a command the flags of these settings and `more`, which arrive in its `**options`."""

    def extend(command: Command) -> Command:
        *own, _ = inspect.signature(command, eval_str=True).parameters.values()
        options = {name: OPTIONS[name] for name in names} | more
        parameters = own + [_parameter(name, each) for name, each in options.items() if each.panel]
        command.__annotations__ = {each.name: each.annotation for each in parameters}
        command.__dict__["__signature__"] = inspect.Signature(parameters)
        return command

    return extend


def _parameter(name: str, option: Option) -> inspect.Parameter:
    default = getattr(Settings, name, None)
    dashed = option.flag or name.replace("_", "-")
    # What is on by default has only a flag that turns it off.
    written = f" /--no-{dashed}" if default is True else f"--{dashed}"
    if option.parsed_as == list[str] | None and default:
        default = [default]
    details = flag(
        option.panel, written, option.metavar, option.help, show_default=default is not True
    )
    kind = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(
        name, kind, default=default, annotation=Annotated[option.parsed_as, details]
    )
