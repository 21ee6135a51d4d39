"""`release`: writes the outputs that may go out, masked if asked, and lists the others."""

import json
import logging
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from adversaries.support.errors import InputError, first_few, unknown_name
from adversaries.support.private_files import replacing
from adversaries.text.spans import merged
from spia_eval.anonymizers.base import mask
from spia_eval.causes.leaks import SOURCES, keyed_leaks, leaks_of, unchecked_by, was_read
from spia_eval.datasets.rows_out import OutputRow, write_like
from spia_eval.documents import Document, Origin, Output
from spia_eval.evaluators.base import Case
from spia_eval.evaluators.leaks import Leak
from spia_eval.evaluators.registry import METRICS
from spia_eval.evaluators.scan import ScanEvaluator
from spia_eval.evaluators.scan.pattern_files import read_patterns
from spia_eval.files.nested import text_of, with_replacements
from spia_eval.review.decisions import Review
from spia_eval.review.saved import ReviewedRun
from spia_eval.stats.gates import gated
from spia_eval.store.folder import REVIEW_FILE, RUN_FILES, SavedRun
from spia_eval.store.schema import Record, Result

log = logging.getLogger(__name__)

Names = str | Sequence[str]
Paths = str | Path | Sequence[str | Path]

_SCAN = ScanEvaluator.name
# What `--hold` takes, with an evaluator that finds it.
_HOLDABLE = [
    (kind.public_name, name)
    for name, source in SOURCES.items()
    for kind in source.kinds
    if kind.about != "identifier"
]
# A mask can lay bare what its neighbours hid from the tagger.
_MASKING_ROUNDS = 3


class _Gatekeeper:
    """With `patterns`, what was found is masked and the output is scanned again."""

    def __init__(
        self, result: Result, hold: Collection[str], patterns: Paths | None, origin: Origin
    ) -> None:
        if _SCAN not in result.evaluators:
            raise InputError("A release needs the identifier scan. Audit again with its evaluator.")
        self._hold, self._column = hold, ".".join(origin.text_column)
        # Those that must have read a row before it goes out.
        self._evaluators = {_SCAN}.union(*(_finders_of(kind, result) for kind in hold))
        own = None if patterns is None else read_patterns(patterns, origin.encoding)
        self._scan = None if own is None else ScanEvaluator(own)
        audited = result.settings.get("scan_patterns")
        if self._scan and audited not in (None, self._scan.signature().get("scan_patterns")):
            raise InputError(
                "--mask checks again with the audit's --patterns, of which the run keeps no copy. "
                "Give the same files here."
            )

    def rule_on(self, record: Record) -> tuple[Output | None, list[str]]:
        """The output as it may go out, or else reasons, which quote nothing."""
        if record.errors or record.output is None:
            return None, [f"failed: {stage}" for stage in record.errors]
        leaks, gaps = leaks_of(record), unchecked_by(record)
        reasons = [f"unchecked: {why}" for name, why in gaps if name in self._evaluators]
        reasons += (_reason(leak) for leak in leaks if leak.kind.public_name in self._hold)
        output = Output(record.output, nested=record.nested)
        found = [leak for leak in leaks if leak.kind.about == "identifier"]
        if self._scan and found and not reasons:
            output, found = self._masked(record, output, found)
        reasons += map(_reason, found)
        if reasons or not was_read(record):
            return None, list(dict.fromkeys(reasons or ["unchecked"]))
        return output, []

    def _masked(
        self, record: Record, output: Output, found: list[Leak]
    ) -> tuple[Output, list[Leak]]:
        """Also gives what is still there."""
        assert self._scan
        is_open = {(leak.category, leak.value) for leak in found}
        dismissed = {(e.category, e.value) for _, e in keyed_leaks(record)} - is_open
        original = Document(record.id, record.text, column=self._column)
        for _ in range(_MASKING_ROUNDS):
            if not found or not all(any(a < b for a, b in leak.places) for leak in found):
                break
            output = _with_masks(output, found)
            # Read beside the original, and by itself, as whoever gets the release would read it.
            alone = Document(record.id, output.text, column=self._column, nested=output.nested)
            beside, by_itself = (self._scan.evaluate(Case(d, output)) for d in (original, alone))
            if beside.unchecked:
                break
            left, seen = (SOURCES[_SCAN].read(e.findings, output.text) for e in (beside, by_itself))
            left = [*left, *(leak for leak in seen if leak.value in record.text)]
            found = [leak for leak in left if (leak.category, leak.value) not in dismissed]
        return output, found


def _finders_of(kind: str, result: Result) -> set[str]:
    """The evaluators that looked for a kind that is to be held back."""
    if kind not in dict(_HOLDABLE):
        raise unknown_name("kind to hold", kind, dict(_HOLDABLE))
    ran = {name for name in result.evaluators if (kind, name) in _HOLDABLE}
    if not ran:
        raise InputError(f"--hold {kind}: the audit did not look for that. Run it again.")
    for warning in result.warnings:
        if any(name in METRICS and METRICS[name].evaluator in ran for name in warning.voids):
            raise InputError(f"--hold {kind} cannot be trusted here. {warning.message}")
    return ran


def _with_masks(output: Output, leaks: list[Leak]) -> Output:
    starting_at = {start: leak.category for leak in leaks for start, _ in leak.places}
    spans = merged(place for leak in leaks for place in leak.places if place[0] < place[1])
    labelled = [(start, end, starting_at[start].upper()) for start, end in spans]
    if output.nested is None:
        return Output(mask(output.text, labelled).text)
    nested = with_replacements(output.nested, [(a, b, f"<{label}>") for a, b, label in labelled])
    return Output(text_of(nested), nested=nested)


def _reason(leak: Leak) -> str:
    return ": ".join(filter(None, [leak.kind.public_name, leak.category]))


@dataclass
class Release:
    path: Path
    # JSON Lines: the `id` and the `reasons` of each row that was held back.
    held_path: Path
    released: int = 0
    # Of those released.
    masked: int = 0
    held: int = 0
    # Each reason, with the rows that have it.
    reasons: Counter[str] = field(default_factory=Counter)


def write_release(
    run: SavedRun,
    out: str | Path,
    *,
    method: str | None = None,
    review: str | Path | None = None,
    hold: Names = (),
    mask: bool = False,
    keep: Names = (),
    patterns: Paths = (),
) -> Release:
    result = _result(run, method)
    origin = run.summary.origins[result.dataset]
    path = Path(out).expanduser()
    stem = PurePath(path.name.removesuffix(".gz")).stem
    release = Release(path, path.parent / f"{stem}.held.jsonl")
    if review is None and (run.folder / REVIEW_FILE).is_file() and not isinstance(run, ReviewedRun):
        review = run.folder / REVIEW_FILE
        log.warning("Applying the review that this run was last given: %s", review)
    lists = [patterns] if isinstance(patterns, str | Path) else list(patterns)
    inputs = [origin.path, review, *lists, *run.summary.input_files]
    for target in (release.path, release.held_path):
        _refuse_input(target, run.folder, [each for each in inputs if each])
    gatekeeper = _Gatekeeper(result, _listed(hold), lists if mask else None, origin)
    if review is not None:
        run = ReviewedRun.of(run, Review(review))

    def rows() -> Iterator[OutputRow]:
        for record in run.records():
            if record.method != result.method or record.repeat:
                continue
            output, reasons = gatekeeper.rule_on(record)
            if output is None:
                release.held += 1
                release.reasons.update(reasons)
                held.write(json.dumps({"id": record.id, "reasons": reasons}) + "\n")
            else:
                release.released += 1
                release.masked += output.text != record.output
                shaped = output.text if output.nested is None else output.nested
                yield OutputRow(record.id, record.text, shaped)
        if isinstance(run, ReviewedRun):
            run.review.check_matches()

    with (
        replacing(release.held_path) as held,
        tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as scratch,
    ):
        draft = Path(scratch, "draft")
        write_like(origin, rows(), draft, path.name, _listed(keep))
        if path.exists() and path.is_dir() != draft.is_dir():
            wanted = "folder" if draft.is_dir() else "file"
            raise InputError(f"--out {out} is in the way: this release is a {wanted}.")
        draft.replace(path)
    return release


def _listed(names: Names) -> list[str]:
    given = [names] if isinstance(names, str) else names
    return [name.strip() for each in given for name in each.split(",") if name.strip()]


def _result(run: SavedRun, method: str | None) -> Result:
    summary = run.summary
    if not summary.origins:
        raise InputError(
            f"{run.folder} cannot be released: only an audit can, made by a release of "
            "spia-eval that records the input's format. Run `spia-eval audit` on the texts."
        )
    results = {each.method: each for each in summary.results}
    usable = [method] if method else sorted(gated(summary.results))
    if len(usable) > 1:
        raise InputError(f"The run has several methods. Choose with --method: {first_few(usable)}.")
    if usable[0] not in results:
        raise unknown_name("method", usable[0], results)
    return results[usable[0]]


def _refuse_input(target: Path, folder: Path, inputs: Sequence[str | Path]) -> None:
    place = target.resolve()
    if target.is_dir() and any(target.iterdir()):
        raise InputError(f"{target} is a folder that holds files. Name a file, or a new folder.")
    if target.exists() and not (target.is_file() or target.is_dir()):
        raise InputError(f"{target} is no file. A release is only put in place once it is whole.")
    own = (folder / name for name in (*RUN_FILES, REVIEW_FILE))
    for each in (*own, *inputs):
        # A sheet or an archive's member is named after a #.
        for given in {Path(each).expanduser(), Path(str(each).rpartition("#")[0] or each)}:
            is_same = given.exists() and target.exists() and target.samefile(given)
            is_within = place.is_relative_to(given.resolve())
            if is_same or is_within or PurePath(place).match(str(given.absolute())):
                raise InputError(f"{target} is, or lies among, the inputs. Name another place.")
