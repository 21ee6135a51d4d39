"""Opens rows of any kind: a table, documents, or the files of a labelling tool."""

from collections import Counter
from collections.abc import Collection

from spia_eval.datasets.formats import brat, conll, doccano, label_studio, spacy_binary
from spia_eval.files import document_files
from spia_eval.files.base import Table
from spia_eval.files.document_files import DocumentFiles, document_suffix
from spia_eval.files.paths import is_about_the_data, suffix_of
from spia_eval.files.records import Records
from spia_eval.files.source import Source
from spia_eval.files.tables import (
    Data,
    Shards,
    holds_several,
    open_table,
    shard_names,
    source_of,
    unread_files_note,
)


def open_rows(
    data: Data | Source,
    columns: Collection[str],
    asked_for: Collection[str] = (),
    *,
    document_field: str | None = None,
) -> Table:
    """With `document_field`, text files, mail and subtitles are read too, into that field."""
    source = source_of(data)
    if source is None or source.names_a_sheet:
        return label_studio.with_one_text_field(open_table(source or data, columns, asked_for))
    if table := _open_files(source, document_field):
        return table
    if not holds_several(source) and not source.is_workbook:
        if spacy_binary.is_doc_bin(source) or source.suffix == spacy_binary.SUFFIX:
            return spacy_binary.DocBins(source.name, [source])
        if document_field and (suffix := document_suffix(source)):
            return DocumentFiles(source, document_field, suffix=suffix)
    table = open_table(source, columns, asked_for)
    if isinstance(table, Shards):
        table = doccano.by_annotator(table)
    is_text = isinstance(table, Records) and not table.is_json and source.suffix != ".csv"
    if is_text and not asked_for and (layout := conll.layout_of(source)):
        return conll.ConllTable(source, layout)
    if is_text and source.suffix in conll.SUFFIXES:
        raise source.error(
            "no column holds tags such as O and B-PER. Give a token a line, with its tag after it."
        )
    return label_studio.with_one_text_field(table)


def name_of(data: Data | Source) -> str:
    """What a dataset is called in results."""
    source = source_of(data)
    return "data" if source is None else source.path.name or source.path.resolve().name


def _open_files(source: Source, document_field: str | None) -> Table | None:
    """Several files that are not shards of a table."""
    if source.suffix == brat.SUFFIX and source.files is None:
        folder, stem = source.parent, source.path.stem
        names = [source.path.name, f"{stem}.txt", f"{stem}.TXT"]
        return brat.BratFolder(
            source.name, folder, [n for n in names if (folder.path / n).exists()]
        )
    every = source.files or []
    suffixes = set(map(suffix_of, every))
    if "state.json" in every and ".arrow" in suffixes:
        raise source.error(
            "this is a Hugging Face dataset as `save_to_disk` writes it. Give what "
            "`load_from_disk` returns, or write it with `to_parquet`."
        )
    if brat.SUFFIX in suffixes:
        return brat.BratFolder(source.name, source, every)
    names = [name for name in every if suffix_of(name) in document_files.SUFFIXES]
    shards = max(Counter(map(suffix_of, shard_names(source))).values(), default=1)
    count = sum(not is_about_the_data(name) for name in names)
    # A lone .txt file in an archive may be a table.
    is_lone_text = suffixes == {".txt"} and not holds_several(source)
    if document_field and count >= shards and not is_lone_text:
        table = DocumentFiles(source, document_field, names)
        table.notes = unread_files_note(source, names)
        return table
    if spacy_binary.SUFFIX in suffixes:
        bins = [source.file(name) for name in every if suffix_of(name) == spacy_binary.SUFFIX]
        return spacy_binary.DocBins(source.name, bins)
    return None
