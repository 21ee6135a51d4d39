"""Opens rows of any kind: a table, documents, or the files of a labelling tool."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from spia_eval.datasets.formats import brat, conll, label_studio, marks, spacy_binary
from spia_eval.files import document_files
from spia_eval.files.base import Table
from spia_eval.files.frames import IN_MEMORY
from spia_eval.files.paths import is_about_the_data, suffix_of
from spia_eval.files.source import Source
from spia_eval.files.tables import Data, open_table, shard_names, unread_files_note


def open_rows(
    data: Data | Source,
    columns: Collection[str],
    asked_for: Collection[str] = (),
    *,
    document_field: str | None = None,
) -> Table:
    """With `document_field`, text files, mail and subtitles are read too, into that field."""
    if not isinstance(data, Source) or data.names_a_sheet:
        return label_studio.with_one_text_field(open_table(data, columns, asked_for))
    if table := _open_other(data, document_field):
        return table
    table = open_table(data, columns, asked_for)
    if data.holds_several:
        table = marks.by_annotator(table)
    if table.syntax in ("csv", "unclear") and data.suffix != ".csv":
        if not asked_for and (tokens := conll.open_conll(data)):
            return tokens
        if data.suffix in conll.SUFFIXES:
            remedy = "Give a token a line, with its tag after it"
            raise data.error(f"no column holds tags such as O and B-PER. {remedy}")
    return label_studio.with_one_text_field(table)


def name_of(source: Source | None) -> str:
    """What a dataset is called in results."""
    return source.path.name or source.path.resolve().name if source else IN_MEMORY


def _open_other(source: Source, field: str | None) -> Table | None:
    """Files that are neither a table nor its shards."""
    every = source.files or []
    suffixes = {source.suffix} if source.files is None else set(map(suffix_of, every))
    if "state.json" in every and ".arrow" in suffixes:
        raise source.error(
            "this is a Hugging Face dataset as `save_to_disk` writes it. Give what "
            "`load_from_disk` returns, or write it with `to_parquet`"
        )
    if brat.SUFFIX in suffixes:
        return brat.open_brat(source)
    names = [name for name in every if suffix_of(name) in document_files.SUFFIXES]
    shards = max(Counter(map(suffix_of, shard_names(source))).values(), default=1)
    count = sum(not is_about_the_data(name) for name in names)
    # A lone .txt file in an archive may be a table.
    if field and count >= shards and (source.holds_several or suffixes != {".txt"}):
        table = document_files.open_documents(source, field, names)
        return replace(table, notes=unread_files_note(source, names))
    if bins := [source.file(name) for name in every if suffix_of(name) == spacy_binary.SUFFIX]:
        return spacy_binary.open_doc_bins(source.name, bins)
    if source.holds_several or source.is_workbook:
        return None
    if spacy_binary.is_doc_bin(source) or source.suffix == spacy_binary.SUFFIX:
        return spacy_binary.open_doc_bins(source.name, [source])
    if field and (suffix := document_files.document_suffix(source)):
        return document_files.open_document(source, field, suffix)
    return None
