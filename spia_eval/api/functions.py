"""The public functions that do work, from what a caller names to a finished run or file."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TextIO, TypeVar

from adversaries.meaning.nli import ENTAILMENT_MODEL
from adversaries.models.hub import ENCODER
from adversaries.models.pipelines import FETCHABLE, ensure_pipeline
from adversaries.support.errors import InputError, unknown_name
from adversaries.support.private_files import replacing
from qlb import Parameters
from spia_eval.anonymizers.function import Function, swept
from spia_eval.anonymizers.registry import Method, method_from
from spia_eval.anonymizers.saved import SuppliedOutputs
from spia_eval.api.run_result import Run, saved_run
from spia_eval.causes.outline import Outline
from spia_eval.causes.recognizers import presidio_configs
from spia_eval.causes.samples import read_samples
from spia_eval.datasets import NAMED, Data, Datasets, export_documents, open_datasets, open_texts
from spia_eval.datasets.qlb_corpus import BOTH_ARMS, read_corpus
from spia_eval.execution.scheduler import Scheduler
from spia_eval.report.html import write_report
from spia_eval.report.survey import Survey
from spia_eval.review.decisions import Review
from spia_eval.review.saved import under_review
from spia_eval.runs.detection.detect import detector_named, run_detector
from spia_eval.runs.dry_run import estimate_plan
from spia_eval.runs.masking_trials import Attempt, try_masking, worth_trying
from spia_eval.runs.plan import Plan, make_plan
from spia_eval.runs.runner import finish_all, scored_corpus
from spia_eval.runs.summary import Summarizer
from spia_eval.settings import DETECTION_OPTIONS, EXPORT_OPTIONS, OPTIONS, Settings, options_of
from spia_eval.stats.new_leaks import check_no_new_leak
from spia_eval.stats.tally import TalliedResult
from spia_eval.store import folder as store
from spia_eval.store.folder import ReadRecords, SavedRun
from spia_eval.store.schema import Record, RoleUsage, RunSummary
from spia_eval.user_code import UserCode

MethodSpec = str | Callable[..., Any]
Methods = MethodSpec | Sequence[MethodSpec] | Mapping[str, MethodSpec]
Documented = TypeVar("Documented", bound=Callable[..., Any])
_OF_RUNS, _OF_AUDITS = options_of("run"), options_of("audit")
_MAIN_JOB = ("en_core_web_lg", "encoder", "tab", "panorama")


def documenting(names: Sequence[str]) -> Callable[[Documented], Documented]:
    """Lists the options in a function's docstring."""

    def document(function: Documented) -> Documented:
        lines = [f"{name}={getattr(Settings, name)!r}: {OPTIONS[name].help}" for name in names]
        function.__doc__ = "\n    ".join([f"{inspect.getdoc(function)}\n\nOptions:", *lines])
        return function

    return document


@documenting(_OF_RUNS)
def run(methods: Methods, datasets: Datasets = None, **options: Any) -> Run:
    """Evaluates every method on every dataset, as `spia-eval run` does.

    A method is written as for `--method`, or is a function from text to text or to
    (text, spans). A mapping gives them labels. Raises InputError on bad input.
    """
    return execute(plan_for(datasets, methods, Settings.of(options, _OF_RUNS)))


@documenting(_OF_AUDITS)
def audit(path: Data, methods: Methods = (), **options: Any) -> Run:
    """Evaluates methods on your own unlabelled text, as `spia-eval audit` does.

    `path` may also be a frame, a Hugging Face dataset, or an iterable of rows or strings.
    """
    return execute(plan_for(path, methods, Settings.of(options, _OF_AUDITS, mode="audit")))


@documenting(_OF_RUNS)
def estimate(methods: Methods, datasets: Datasets = None, **options: Any) -> dict[str, RoleUsage]:
    """The model calls, tokens and cost of the same `run`, by role. Sends nothing."""
    return estimate_plan(plan_for(datasets, methods, Settings.of(options, _OF_RUNS, dry_run=True)))


@documenting(DETECTION_OPTIONS)
def detect(
    detector: str,
    dataset: str | Path,
    *,
    shots: int = 0,
    shift: bool = False,
    parameters: Parameters | None = None,
    out: str | Path | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Runs and scores a detector, as `spia-eval qlb detect` does, and gives what `--json` prints.

    `parameters` are the scorer's; `failed` counts the messages that got no answer.
    """
    settings = Settings.of(options, DETECTION_OPTIONS)
    chosen = detector_named(detector, shots, settings)
    corpus = read_corpus(dataset, BOTH_ARMS if shift else None, settings.limit)
    folder = None if out is None else Path(out)
    return run_detector(chosen, corpus, parameters or Parameters(), settings, folder).as_json()


def fetch(names: str | Sequence[str] = ()) -> list[str]:
    """Downloads datasets and models, as `spia-eval fetch` does, and gives their names.

    With no names it gets what `run` needs by default.
    """
    fetchers: dict[str, Callable[[], object]] = {name: each.fetch for name, each in NAMED.items()}
    fetchers |= {name: partial(ensure_pipeline, name) for name in FETCHABLE}
    fetchers |= {"encoder": ENCODER.ensure, "entailment": ENTAILMENT_MODEL.ensure}
    wanted = [names] if isinstance(names, str) else list(names or _MAIN_JOB)
    if unknown := [name for name in wanted if name not in fetchers]:
        raise unknown_name("dataset or model", unknown[0], fetchers)
    for name in wanted:
        fetchers[name]()
    return wanted


@documenting(EXPORT_OPTIONS)
def export(
    datasets: Datasets, out: str | Path | TextIO, *, format: str | None = None, **options: Any
) -> int:
    """Writes ids and texts without labels, as `spia-eval export` does, and gives their number.

    `format` is jsonl or csv; by default the file's name decides.
    """
    by_name = "csv" if str(out).lower().endswith(".csv") else "jsonl"
    chosen: Any = by_name if format is None else format
    opened = open_datasets(datasets, **Settings.of(options, EXPORT_OPTIONS).options)
    if not isinstance(out, str | Path):
        return export_documents(opened, out, chosen)
    path = Path(out).expanduser()
    given = list(datasets.values()) if isinstance(datasets, Mapping) else datasets
    named = given if isinstance(given, list | tuple) else [given]
    files = [Path(each) for each in named if isinstance(each, str | Path)]
    if path.exists() and any(file.exists() and path.samefile(file) for file in files):
        raise InputError(f"--out {out} is the dataset itself, and would lose its labels.")
    with replacing(path) as file:
        return export_documents(opened, file, chosen)


def execute(plan: Plan) -> Run:
    with ExitStack() as stack:
        settings = stack.enter_context(closing(plan.settings))
        review = None if settings.review is None else Review(settings.review)
        names = [store.REVIEW_FILE] * bool(review) + list(store.RUN_FILES)
        folder, drafts = stack.enter_context(store.new_run(settings.out, names))
        scheduler = stack.enter_context(closing(Scheduler(settings)))
        kinds = {m.label: m.anonymizer.traits.signature.get("method") for m in plan.methods}
        summarizer, survey, path = Summarizer(plan), Survey(kinds), drafts[store.RECORDS_FILE]
        corpus = stack.enter_context(scored_corpus(plan, scheduler))
        with replacing(path) as lines:
            for line, counted, outline in finish_all(plan, scheduler, corpus):
                summarizer.add(counted)
                lines.write(line + "\n")
                if not review:
                    survey.add(outline)
        summary = summarizer.summary(corpus)
        if review:
            saved = SavedRun(summary, folder, path.name)
            summary = _rewrite_under(review, saved, survey, plan.earlier)
            review.save(drafts[store.REVIEW_FILE])
        read = SavedRun(summary, folder, path.name).records
        if earlier := plan.known_leaks:
            attributes = settings.chosen_attributes
            summary.gates += check_no_new_leak(earlier, summary.results, read(), attributes)
        survey.fill_in(summary, read)
        _try_fixes(summary, survey, read, plan, scheduler)
        rows = review.rows() if review else ()
        write_report(summary, read, drafts[store.REPORT_FILE], survey=survey, review=rows)
        files = {folder / name: text for name, text in presidio_configs(summary.results).items()}
        files[drafts[store.SUMMARY_FILE]] = store.to_json(summary, indent=2) + "\n"
        for target, text in files.items():
            with replacing(target) as file:
                file.write(text)
        (folder / store.REVIEW_FILE).unlink(missing_ok=True)
    return Run(summary, folder.absolute())


def _rewrite_under(
    review: Review, run: SavedRun, survey: Survey, earlier: Sequence[TalliedResult] | None
) -> RunSummary:
    def keep(record: Record, outline: Outline) -> None:
        lines.write(store.record_to_json(record) + "\n")
        survey.add(outline)

    with replacing(run.folder / run.records_file) as lines:
        return under_review(run, review, keep, earlier).summary


def plan_for(data: Any, methods: Methods, settings: Settings) -> Plan:
    """`data` are a run's datasets, or an audit's texts."""
    saved = settings.fail_on_drop, settings.fail_on_new_leak
    earlier = [None if each is None else saved_run(each) for each in saved]
    chosen = _methods(methods, settings)
    if settings.mode == "run":
        options = settings.options | {"attributes": settings.chosen_attributes}
        return make_plan(open_datasets(data, **options), chosen, settings, *earlier)
    if settings.anonymized_column:
        chosen.insert(0, Method(settings.anonymized_column, SuppliedOutputs()))
    if not chosen:
        raise InputError(
            "Name an anonymizer with --method, such as --method presidio, "
            "or the column of text that is already anonymized with --anonymized-column."
        )
    return make_plan([open_texts(data, **settings.options)], chosen, settings, *earlier)


def _methods(methods: Methods, settings: Settings) -> list[Method]:
    if isinstance(methods, Mapping):
        chosen = [replace(_method(spec, settings), label=label) for label, spec in methods.items()]
    else:
        specs = [methods] if isinstance(methods, str) or callable(methods) else methods
        chosen = [_method(spec, settings) for spec in dict.fromkeys(specs)]
    return swept(chosen, settings)


def _method(spec: MethodSpec, settings: Settings) -> Method:
    if isinstance(spec, str):
        return method_from(spec, settings)
    code = UserCode.of(spec)
    return Method(code.label, Function(code, settings.protocol))


def _try_fixes(
    summary: RunSummary, survey: Survey, read: ReadRecords, plan: Plan, scheduler: Scheduler
) -> None:
    tried = [(r, c, survey.drawn(r, c)) for r in summary.results for c in worth_trying(plan, r)]
    samples = read_samples((each for *_, drawn in tried for each in drawn), read)
    attempts = (Attempt.of(r, c, [samples[each] for each in drawn]) for r, c, drawn in tried)
    try_masking(plan, [each for each in attempts if each.sample], scheduler)
