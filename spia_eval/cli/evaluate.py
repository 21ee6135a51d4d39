"""`run` and `audit`."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from spia_eval.cli import options as o
from spia_eval.cli.messages import say
from spia_eval.cli.printing import print_estimate, print_run
from spia_eval.settings import Settings

if TYPE_CHECKING:
    from spia_eval.runs.plan import Plan


def run(
    methods: o.Methods = None,
    datasets: o.Datasets = None,
    limit: o.Limit = None,
    adversary: o.Adversary = "offline",
    judge: o.Judge = None,
    protocol: o.Protocol = Settings.protocol,
    evaluators: o.Evaluators = None,
    baseline: o.Baseline = None,
    seed: o.Seed = Settings.seed,
    out: o.Out = None,
    as_json: o.Json = False,
    output_format: o.OutputFormat = o.Format.TABLE,
    fail_under: o.FailUnder = None,
    fail_on_drop: o.FailOnDrop = None,
    max_failures: o.MaxFailures = 0,
    api_base: o.ApiBase = None,
    anonymizer_api_base: o.AnonymizerApiBase = None,
    adversary_api_base: o.AdversaryApiBase = None,
    judge_api_base: o.JudgeApiBase = None,
    concurrency: o.Concurrency = Settings.concurrency,
    max_cost: o.MaxCost = None,
    dry_run: o.DryRun = False,
    adversarial_subjects: o.AdversarialSubjects = Settings.adversarial_subjects,
    jobs: o.Jobs = None,
    no_cache: o.NoCache = False,
    timeout: o.Timeout = Settings.timeout,
    method_version: o.MethodVersion = None,
) -> None:
    """Score anonymizers on labelled benchmarks.

    Exit codes: 0 done, 1 a gate was missed, 2 bad input, 3 incomplete.
    """
    from spia_eval.api.evaluate import plan_run

    _evaluate(partial(plan_run, methods or (), datasets), locals())


def audit(
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="CSV, JSON Lines, or a folder of .txt files."),
    ],
    methods: o.Methods = None,
    text_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The column or key that holds the text.")
    ] = None,
    id_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The column or key that holds the id.")
    ] = None,
    anonymized_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="A column that is already anonymized.")
    ] = None,
    limit: o.Limit = None,
    adversary: o.Adversary = "offline",
    judge: o.Judge = None,
    protocol: o.Protocol = Settings.protocol,
    evaluators: o.Evaluators = None,
    baseline: o.Baseline = None,
    seed: o.Seed = Settings.seed,
    out: o.Out = None,
    as_json: o.Json = False,
    output_format: o.OutputFormat = o.Format.TABLE,
    fail_under: o.FailUnder = None,
    fail_on_drop: o.FailOnDrop = None,
    max_failures: o.MaxFailures = 0,
    api_base: o.ApiBase = None,
    anonymizer_api_base: o.AnonymizerApiBase = None,
    adversary_api_base: o.AdversaryApiBase = None,
    judge_api_base: o.JudgeApiBase = None,
    concurrency: o.Concurrency = Settings.concurrency,
    max_cost: o.MaxCost = None,
    dry_run: o.DryRun = False,
    adversarial_subjects: o.AdversarialSubjects = Settings.adversarial_subjects,
    jobs: o.Jobs = None,
    no_cache: o.NoCache = False,
    timeout: o.Timeout = Settings.timeout,
    method_version: o.MethodVersion = None,
) -> None:
    """Check an anonymizer on your own unlabelled text.

    What the adversary infers from each original stands in for gold labels.
    """
    from spia_eval.api.evaluate import plan_audit

    columns = (text_column, id_column, anonymized_column)
    _evaluate(partial(plan_audit, file, methods or (), columns), locals())


def _evaluate(make_plan: Callable[..., "Plan"], given: Mapping[str, Any]) -> None:
    from spia_eval.api.evaluate import estimate_plan, execute
    from spia_eval.api.options import Options, checks_from
    from spia_eval.store.folder import REPORT_FILE

    named = {name: given[name] for name in Options.__annotations__ if name in given}
    options = cast(Options, {**named, "cache": not given["no_cache"]})
    checks = checks_from(options)
    plan = make_plan(options, dry_run=given["dry_run"])
    if given["dry_run"]:
        print_estimate(estimate_plan(plan), given["output_format"], given["as_json"])
        return
    finished = execute(plan, checks, options)
    print_run(finished, given["output_format"], given["as_json"])
    if finished.folder:
        report = finished.folder / REPORT_FILE
        shown = report.relative_to(Path.cwd()) if report.is_relative_to(Path.cwd()) else report
        say(f"\nWhat leaked, document by document: {shown}")
    raise typer.Exit(finished.exit_code)
