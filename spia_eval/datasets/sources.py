"""Opens rows of any kind: a table, or the files of a labelling tool that are not one."""

from collections.abc import Collection, Mapping
from pathlib import Path

from spia_eval.datasets.formats import brat, conll, doccano, spacy_binary
from spia_eval.files.base import Table
from spia_eval.files.parquet import parquet_parts
from spia_eval.files.records import Records
from spia_eval.files.source import Source, is_about_the_data
from spia_eval.files.tables import Data, open_table, source_of
from spia_eval.files.text import TextFolder, files_under, is_text_file


def open_rows(
    data: Data | Source,
    columns: Collection[str],
    asked_for: Collection[str] = (),
    *,
    txt_field: str | None = None,
) -> Table:
    """With `txt_field`, a folder of .txt files is read too, into a field of that name."""
    source = source_of(data)
    if source is None:
        return open_table(data)
    if source.is_folder:
        return _open_folder(source, txt_field) or open_table(source)
    if not source.names_a_sheet and (table := _open_tools_file(source)):
        return table
    table = open_table(source, columns, asked_for)
    is_text = isinstance(table, Records) and not table.is_json and source.suffix != ".csv"
    if is_text and not asked_for and (layout := conll.layout_of(source)):
        return conll.ConllTable(source, layout)
    if is_text and source.suffix in conll.SUFFIXES:
        raise source.error(
            "no column holds tags such as O and B-PER. Give a token a line, with its tag after it."
        )
    return table


def name_of(data: Data | Source) -> str:
    """What a dataset is called in results."""
    source = source_of(data)
    return "data" if source is None else source.path.name or source.path.resolve().name


def _open_tools_file(source: Source) -> Table | None:
    members = source.members()
    if source.suffix == brat.SUFFIX:
        names = [source.path.name, f"{source.path.stem}.txt", f"{source.path.stem}.TXT"]
        found = [name for name in names if (source.path.parent / name).exists()]
        return brat.BratFolder(source.name, source.path.parent, found)
    if len(members) > 1:
        return _doccano_export(source, {name: source.member(name) for name in members})
    if spacy_binary.is_doc_bin(source) or source.suffix == spacy_binary.SUFFIX:
        return spacy_binary.DocBins(source.name, [source])
    return None


def _open_folder(folder: Source, txt_field: str | None) -> Table | None:
    every = files_under(folder)
    if "state.json" in every and any(name.endswith(".arrow") for name in every):
        raise folder.error(
            "this is a Hugging Face dataset as `save_to_disk` writes it. Give what "
            "`load_from_disk` returns, or write it with `to_parquet`."
        )
    names = [name for name in every if not is_about_the_data(name)]
    suffixes = {Path(name).suffix.lower() for name in names}
    if brat.SUFFIX in suffixes:
        return brat.BratFolder(folder.name, folder.path, names)
    if txt_field and any(map(is_text_file, names)):
        return TextFolder(folder, every, txt_field)
    if spacy_binary.SUFFIX in suffixes:
        bins = [Source(folder.path / n) for n in names if n.lower().endswith(spacy_binary.SUFFIX)]
        return spacy_binary.DocBins(folder.name, bins)
    if txt_field and not parquet_parts(folder, names):
        return TextFolder(folder, every, txt_field)
    return _doccano_export(folder, {name: Source(folder.path / name) for name in names})


def _doccano_export(source: Source, files: Mapping[str, Source]) -> Table | None:
    if not files or not all(name.endswith((".jsonl", ".json")) for name in files):
        return None
    export = doccano.Export(source.name, files)
    return export if export.is_of_one_project() else None
