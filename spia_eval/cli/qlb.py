"""`spia-eval qlb`: score, check and run QuasiLeak-Bench detectors."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from adversaries.support.errors import InputError
from spia_eval.cli import options
from spia_eval.cli.messages import BAD_INPUT, INCOMPLETE, print_json, say
from spia_eval.cli.options import flag
from spia_eval.settings import DETECTION_OPTIONS, Settings

if TYPE_CHECKING:
    from qlb import Parameters
    from spia_eval.runs.detection.results import Shift
    from spia_eval.store.schema import Result

app = typer.Typer(help="Score, check and run QuasiLeak-Bench detectors.", no_args_is_help=True)

_FAULTS_SHOWN = 100
_DATASET = "A qlb- dataset from spia-eval list, or a file."
_PREDICTIONS = "One row of predicted groups a message."
_POLICY = "For a policy-shift set: original or reassigned."
_ORIGINAL = "Predictions under the original policies."
_REASSIGNED = "Predictions under the reassigned ones."
_IDS = "An id, or a part that only one has. Default: all."
_DETECTOR = "A litellm model, presidio or presidio:CONFIG.yaml."
_SHIFT = "Run both arms of a policy shift, though rows have `policy`."
_OUT = "A folder, or a .jsonl file. Default: a new folder in spia-eval-runs/."
_PARAMETERS = {
    "gamma": "How steeply a partial group loses credit.",
    "theta": "The token IoU at which a span agrees with a cue.",
    "rho_sec": "The credit for naming a secondary attribute.",
    "lambda_k": "The extra cost of flagging KEEP content.",
}
_PANEL = "Scorer (the defaults are the benchmark's)"

Dataset = Annotated[str, flag("--dataset", "NAME", _DATASET)]
Predictions = Annotated[Path, flag("--predictions", "FILE", _PREDICTIONS)]
Policy = Annotated[str | None, flag("--policy", "ARM", _POLICY)]
_SCORER = {
    name: Annotated[float | None, flag(f"--{name.replace('_', '-')}", "X", text, _PANEL)]
    for name, text in _PARAMETERS.items()
}


def _parameters(given: dict[str, Any]) -> Parameters:
    """Takes them out of a command's options."""
    from qlb import Parameters

    values = {name: value for name in _SCORER if (value := given.pop(name)) is not None}
    try:
        return Parameters(**values)
    except ValueError as error:
        raise InputError(f"--{error}.") from None


@app.command()
@options.with_options("limit", "seed", **_SCORER)
def score(
    dataset: Dataset,
    predictions: Predictions,
    policy: Policy = None,
    as_json: options.Json = False,
    **given: Any,
) -> None:
    """Score a detector's predictions: P-GF1, its stages, factors and slices."""
    from spia_eval.runs.detection.submissions import MessageChoice, score_file

    choice = MessageChoice(dataset, given["limit"], policy)
    _print(score_file(choice, predictions, _parameters(given), given["seed"]), as_json)


@app.command()
@options.with_options("limit", "seed", **_SCORER)
def shift(
    dataset: Dataset,
    original: Annotated[Path, flag("--original", "FILE", _ORIGINAL)],
    reassigned: Annotated[Path, flag("--reassigned", "FILE", _REASSIGNED)],
    as_json: options.Json = False,
    **given: Any,
) -> None:
    """Score how well a detector follows a change of policy."""
    from spia_eval.runs.detection.submissions import MessageChoice, score_shift

    choice, files = MessageChoice(dataset, given["limit"]), (original, reassigned)
    _print(score_shift(choice, files, _parameters(given), given["seed"]), as_json)


@app.command()
@options.with_options("limit", **_SCORER)
def explain(
    dataset: Dataset,
    predictions: Predictions,
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help=_IDS)] = None,
    policy: Policy = None,
    as_json: options.Json = False,
    **given: Any,
) -> None:
    """Show which prediction met which gold group in a message, and why it lost credit."""
    from spia_eval.report.qlb_terminal import print_accounts
    from spia_eval.runs.detection.submissions import MessageChoice, explain_file

    choice = MessageChoice(dataset, given["limit"], policy)
    accounts = explain_file(choice, predictions, _parameters(given), ids or ())
    if as_json:
        print_json({"messages": accounts})
    else:
        print_accounts(accounts)


@app.command()
@options.with_options("limit")
def validate(
    dataset: Dataset, predictions: Predictions, as_json: options.Json = False, **given: Any
) -> None:
    """Check a predictions file before you submit it. Exits 2 if anything is wrong."""
    from spia_eval.runs.detection.submissions import MessageChoice, refusal, validate_file

    messages, faults = validate_file(MessageChoice(dataset, given["limit"]), predictions)
    if as_json:
        errors = [fault._asdict() for fault in faults]
        print_json({"valid": not faults, "N_docs": messages, "errors": errors})
    if faults:
        say(f"Error: {refusal(predictions, faults, _FAULTS_SHOWN)}")
        raise typer.Exit(BAD_INPUT)
    if not as_json:
        typer.echo(f"Valid: one row for each of the {messages:,} messages, and no faulty group.")


@app.command()
@options.with_options(*DETECTION_OPTIONS, **_SCORER)
def detect(
    dataset: Dataset,
    detector: Annotated[str, flag("--detector", "NAME", _DETECTOR)],
    shots: Annotated[int, flag("--shots", "N", "Worked examples for a model: 0 or 3.")] = 0,
    both_arms: Annotated[bool, flag("--shift", "", _SHIFT)] = False,
    out: Annotated[Path | None, flag("--out", "PATH", _OUT)] = None,
    as_json: options.Json = False,
    dry_run: options.DryRun = False,
    **given: Any,
) -> None:
    """Run a detector, write its qlb.solution.v1 file and score it. Exits 3 if calls failed."""
    from spia_eval.cli.printing import print_estimate
    from spia_eval.datasets.qlb_corpus import BOTH_ARMS, read_corpus
    from spia_eval.report.qlb_terminal import print_detector_run
    from spia_eval.runs.detection.detect import detector_named, estimate_detection, run_detector

    parameters = _parameters(given)
    settings = Settings(**given, dry_run=dry_run)
    chosen = detector_named(detector, shots, settings)
    corpus = read_corpus(dataset, BOTH_ARMS if both_arms else None, settings.limit)
    if dry_run:
        print_estimate(estimate_detection(chosen, corpus), as_json)
        return
    run = run_detector(chosen, corpus, parameters, settings, out)
    if as_json:
        print_json(run.as_json())
    else:
        print_detector_run(run)
    say(f"Saved {', '.join(map(str, run.files))}")
    if run.failures:
        say(
            f"Incomplete: {len(run.failures):,} of {len(corpus.ids):,} messages got no answer, and "
            "are in no figure. The same command asks again for those alone."
        )
        raise typer.Exit(INCOMPLETE)


def _print(scored: Result | Shift, as_json: bool) -> None:
    if as_json:
        from spia_eval.runs.detection import results

        print_json(results.as_json(scored))
    else:
        from spia_eval.report.qlb_terminal import print_figures

        print_figures(scored)
