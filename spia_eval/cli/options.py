"""Flags that several commands share."""

import inspect
from collections.abc import Callable
from enum import StrEnum
from inspect import Parameter
from typing import Annotated, Any, TypeVar

import typer

from spia_eval.settings import OPTIONS, Settings

Command = TypeVar("Command", bound=Callable[..., None])
_KEYWORD = Parameter.KEYWORD_ONLY
# By a setting's annotation. Any other is given as text.
_PARSED_AS = {"int": int, "float": float, "bool": bool}

Format = StrEnum("Format", "table json csv markdown latex junit sarif")


def flag(name: str, metavar: str, text: str, panel: str | None = None, **more: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel=panel, **more)


_METHOD = (
    "An anonymizer: presidio, spacy, none, oracle, file:PATH, py:module:function, "
    "cmd:COMMAND, a URL and more (see spia-eval list). LABEL= in front names it. Repeatable."
)
_DATASET = "A dataset from spia-eval list, or a file. Repeatable. Default: tab and panorama."
_FORMAT = "table, json, csv, markdown, latex, junit or sarif."
Methods = Annotated[list[str] | None, flag("--method", "METHOD", _METHOD)]
Datasets = Annotated[list[str] | None, flag("--dataset", "NAME", _DATASET)]
Json = Annotated[bool, flag("--json", "", "Print one JSON document.", "Output")]
OutputFormat = Annotated[Format, flag("--format", "NAME", _FORMAT, "Output", case_sensitive=False)]
Verbose = Annotated[bool, flag("--verbose", "", "Print signatures and long lists too.", "Output")]
DryRun = Annotated[
    bool, flag("--dry-run", "", "Estimate calls, tokens and cost. Send nothing.", "Model calls")
]


def with_options(*names: str, **more: Any) -> Callable[[Command], Command]:
    """Gives a command the flags of these settings and `more`, which arrive in its `**options`."""

    def extend(command: Command) -> Command:
        *parameters, _ = inspect.signature(command, eval_str=True).parameters.values()
        flags = {name: _flag_of(name) for name in names if OPTIONS[name].panel}
        for name, kind in (flags | more).items():
            default = getattr(Settings, name, None)
            default = [default] if default and OPTIONS[name].repeatable else default
            parameters.append(Parameter(name, _KEYWORD, default=default, annotation=kind))
        command.__annotations__ = {each.name: each.annotation for each in parameters}
        command.__dict__["__signature__"] = inspect.Signature(parameters)
        return command

    return extend


def _flag_of(name: str) -> object:
    option, is_on = OPTIONS[name], getattr(Settings, name) is True
    dashed = option.flag or name.replace("_", "-")
    # What is on by default has only a flag that turns it off.
    written = f" /--no-{dashed}" if is_on else f"--{dashed}"
    kind = _PARSED_AS.get(Settings.__annotations__[name].removesuffix(" | None"), str)
    details = flag(written, option.metavar, option.help, option.panel, show_default=not is_on)
    return Annotated[(list[str] if option.repeatable else kind) | None, details]
