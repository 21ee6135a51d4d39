"""Opens a labelled dataset by its name or its path."""

import logging
from dataclasses import replace

from spia_eval.datasets.assembly import assemble
from spia_eval.datasets.downloads import Unavailable
from spia_eval.datasets.labelled import COLUMNS, labelled_entries
from spia_eval.datasets.named import NamedDataset, find_name, how_to_supply
from spia_eval.datasets.qlb_views import CORPUS_MEMBER, QLB_VIEWS
from spia_eval.datasets.spia import SPIA_DATASETS
from spia_eval.datasets.synthpai import SYNTHPAI, is_synthpai_row, synthpai_note
from spia_eval.documents import Dataset, ProtocolName
from spia_eval.files.records import Records
from spia_eval.files.source import PathLike, Source

log = logging.getLogger(__name__)

NAMED: dict[str, NamedDataset] = {**SPIA_DATASETS, "synthpai": SYNTHPAI, **QLB_VIEWS}
_DEFAULTS = ("tab", "panorama")
_FALLBACK = "sample"


def open_dataset(
    name_or_path: PathLike, *, protocol: ProtocolName = "strict", limit: int | None = None
) -> Dataset:
    """A named dataset, downloaded if need be, or a file whose content tells its format."""
    if name := find_name(name_or_path, NAMED, "dataset"):
        return _open_named(name, protocol, limit)
    return _open_file(Source(name_or_path, CORPUS_MEMBER), protocol, limit)


def default_datasets(
    *, protocol: ProtocolName = "strict", limit: int | None = None
) -> list[Dataset]:
    """TAB and PANORAMA. Where they cannot be had: the one that can, or else the sample."""
    fault = None
    names = []
    for name in _DEFAULTS:
        # One wait for a dead network is enough.
        if fault is None or NAMED[name].is_at_hand():
            try:
                NAMED[name].fetch()
                names.append(name)
            except Unavailable as error:
                fault = error.cause
    datasets = [_open_named(name, protocol, limit) for name in names or [_FALLBACK]]
    if fault is None:
        return datasets
    missing = [name for name in _DEFAULTS if name not in names]
    outcome = "it is left out" if names else f"the bundled {_FALLBACK} is used instead"
    note = f"The data for {' and '.join(missing)} could not be had, so {outcome}."
    files = [file for name in missing for file in NAMED[name].files]
    log.warning("%s %s\n%s", fault, note, how_to_supply(files))
    return [replace(dataset, notes=(note, *dataset.notes)) for dataset in datasets]


def _open_named(name: str, protocol: ProtocolName, limit: int | None) -> Dataset:
    named = NAMED[name]
    paths = named.fetch()
    return assemble(
        name, lambda: labelled_entries(named.rows(paths), protocol), limit=limit, notes=named.notes
    )


def _open_file(source: Source, protocol: ProtocolName, limit: int | None) -> Dataset:
    audit = "To check unlabelled text, use `spia-eval audit`."
    if source.is_folder:
        raise source.error(f"this is a folder. Name a file of labelled rows. {audit}")
    rows = Records(source, COLUMNS)
    dataset = assemble(source.path.name, lambda: labelled_entries(rows, protocol), limit=limit)
    if not dataset.size:
        raise source.no_rows()
    if not dataset.labels:
        raise source.error(f"no row has `entities` or `subjects` to score against. {audit}")
    if limit is None and is_synthpai_row(next(iter(rows)).value):
        return replace(dataset, notes=(*dataset.notes, synthpai_note(dataset.size)))
    return dataset
