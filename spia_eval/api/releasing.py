"""`release`: writes the outputs that passed an audit, and lists the others."""

import json
import logging
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from adversaries.support.errors import InputError, first_few, unknown_name
from adversaries.support.private_files import replacing
from spia_eval.datasets.rows_out import OutputRow, write_like
from spia_eval.evaluators.scan import ScanEvaluator
from spia_eval.evaluators.scan.pattern_files import read_patterns
from spia_eval.review.decisions import Review
from spia_eval.review.release import Gatekeeper, evaluators_for
from spia_eval.review.saved import ReviewedRun
from spia_eval.stats.gates import gated
from spia_eval.store.folder import REVIEW_FILE, RUN_FILES, SavedRun
from spia_eval.store.schema import Result

log = logging.getLogger(__name__)

Names = str | Sequence[str]
Paths = str | Path | Sequence[str | Path]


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
    result, kinds = _result(run, method), _listed(hold)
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
    gatekeeper = Gatekeeper(
        kinds,
        evaluators_for(kinds, result),
        _scan_of(result, lists) if mask else None,
        ".".join(origin.text_column),
    )
    if review is not None:
        run = ReviewedRun.of(run, Review(review))

    def rows() -> Iterator[OutputRow]:
        for record in run.records():
            if record.method != result.method or record.repeat:
                continue
            ruling = gatekeeper.rule_on(record)
            if ruling.output is None:
                release.held += 1
                release.reasons.update(ruling.reasons)
                held.write(json.dumps({"id": record.id, "reasons": ruling.reasons}) + "\n")
            else:
                release.released += 1
                release.masked += ruling.masked
                yield OutputRow(record.id, record.text, ruling.output)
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


def _scan_of(result: Result, patterns: Sequence[str | Path]) -> ScanEvaluator:
    scan = ScanEvaluator(read_patterns(patterns))
    if result.settings.get("scan_patterns") not in (None, scan.signature().get("scan_patterns")):
        raise InputError(
            "--mask checks again with the audit's --patterns, of which the run keeps no copy. "
            "Give the same files here."
        )
    return scan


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
