"""`run`, `audit` and their dry run."""

from contextlib import closing
from pathlib import Path
from typing import Unpack

from adversaries.support.errors import InputError, unknown_name
from adversaries.support.private_files import replacing
from spia_eval.anonymizers.registry import Method
from spia_eval.anonymizers.supplied import SuppliedOutputs
from spia_eval.api.options import (
    Datasets,
    Methods,
    Options,
    checks_from,
    evaluators_from,
    methods_from,
    open_datasets,
    settings_from,
)
from spia_eval.api.run_result import Run
from spia_eval.datasets import open_texts
from spia_eval.documents import Dataset
from spia_eval.execution.progress import ProgressDisplay
from spia_eval.report.html import write_report
from spia_eval.runs.plan import OFFLINE, Kind, Plan, make_plan
from spia_eval.runs.runner import run_plan
from spia_eval.runs.summary import Checks, Summarizer
from spia_eval.settings import Settings
from spia_eval.store.folder import (
    RECORDS_FILE,
    REPORT_FILE,
    SUMMARY_FILE,
    new_run,
    read_records,
    to_json,
)
from spia_eval.store.schema import RoleUsage


def run(methods: Methods, datasets: Datasets = None, **options: Unpack[Options]) -> Run:
    """Evaluates every method on every dataset, as `spia-eval run` does.

    A method is written as for `--method`, or is a function from text to text or to
    (text, spans). A mapping gives them labels. Raises InputError on bad input.
    """
    checks = checks_from(options)
    return execute(plan_run(methods, datasets, options), checks, options)


def audit(
    path: str | Path,
    methods: Methods = (),
    *,
    text_column: str | None = None,
    id_column: str | None = None,
    anonymized_column: str | None = None,
    **options: Unpack[Options],
) -> Run:
    """Evaluates methods on your own unlabelled text, as `spia-eval audit` does."""
    checks = checks_from(options)
    plan = plan_audit(path, methods, (text_column, id_column, anonymized_column), options)
    return execute(plan, checks, options)


def estimate(
    methods: Methods, datasets: Datasets = None, **options: Unpack[Options]
) -> dict[str, RoleUsage]:
    """The model calls, tokens and cost of the same `run`, by role. Sends nothing."""
    return estimate_plan(plan_run(methods, datasets, options, dry_run=True))


def plan_run(
    methods: Methods, datasets: Datasets, options: Options, *, dry_run: bool = False
) -> Plan:
    settings = settings_from(options, dry_run=dry_run)
    chosen = methods_from(methods, settings)
    opened = open_datasets(datasets, protocol=settings.protocol, limit=options.get("limit"))
    return _plan("run", opened, chosen, settings, options)


def plan_audit(
    path: str | Path,
    methods: Methods,
    columns: tuple[str | None, str | None, str | None],
    options: Options,
    *,
    dry_run: bool = False,
) -> Plan:
    text_column, id_column, anonymized_column = columns
    settings = settings_from(options, dry_run=dry_run)
    chosen = methods_from(methods, settings)
    if anonymized_column:
        chosen.insert(0, Method(anonymized_column, SuppliedOutputs()))
    if not chosen:
        raise InputError(
            "Name an anonymizer with --method, such as --method presidio, "
            "or the column of text that is already anonymized with --anonymized-column."
        )
    texts = open_texts(
        path,
        text_column=text_column,
        id_column=id_column,
        anonymized_column=anonymized_column,
        limit=options.get("limit"),
    )
    return _plan("audit", [texts], chosen, settings, options)


def _plan(
    kind: Kind, datasets: list[Dataset], methods: list[Method], settings: Settings, options: Options
) -> Plan:
    labels = [method.label for method in methods]
    baseline = options.get("baseline")
    if baseline is not None and baseline not in labels:
        raise unknown_name("baseline", baseline, labels)
    return make_plan(
        kind,
        datasets,
        methods,
        settings,
        evaluators=evaluators_from(options),
        adversary=options.get("adversary") or OFFLINE,
        judge=options.get("judge"),
        limited=options.get("limit") is not None,
    )


def estimate_plan(plan: Plan) -> dict[str, RoleUsage]:
    from spia_eval.runs.dry_run import planned_calls
    from spia_eval.runs.estimate import estimate_calls

    return estimate_calls(planned_calls(plan))


def execute(plan: Plan, checks: Checks, options: Options) -> Run:
    progress = ProgressDisplay(shown=options.get("progress", True))
    with closing(plan.settings), new_run(options.get("out")) as (folder, drafts):
        summarizer = Summarizer(plan)
        with replacing(drafts[RECORDS_FILE]) as lines, closing(run_plan(plan, progress)) as records:
            for record in records:
                summarizer.add(record)
                lines.write(to_json(record) + "\n")
        summary = summarizer.summary(checks)
        with replacing(drafts[SUMMARY_FILE]) as file:
            file.write(to_json(summary, indent=2) + "\n")
        write_report(summary, read_records(drafts[RECORDS_FILE]), drafts[REPORT_FILE])
    return Run(summary, folder.absolute())
