"""Writes ids and texts, without their labels, for an anonymizer that runs elsewhere."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, TextIO

from adversaries.support.errors import InputError, unknown_name
from spia_eval.documents import Dataset, Document
from spia_eval.files.fields import quoted
from spia_eval.files.writers import json_line, write_csv


def export_documents(
    datasets: Sequence[Dataset], stream: TextIO, format: Literal["jsonl", "csv"] = "jsonl"
) -> int:
    """Returns how many it wrote. Open `stream` with newline="", to keep the texts' line ends."""
    if format not in ("jsonl", "csv"):
        raise unknown_name("format", format, ("jsonl", "csv"))
    # A first pass, so that nothing is written if the ids clash.
    count = sum(1 for _ in distinct_documents(_all(datasets)))
    documents = distinct_documents(_all(datasets))
    rows = ({"id": each.id, "text": each.text, "policy": each.policy} for each in documents)
    if format == "csv":
        columns = ("id", "text", "policy")[: 2 + any("cues" in d.labels for d in datasets)]
        write_csv(({name: row[name] for name in columns} for row in rows), stream)
    else:
        filled = ({name: value for name, value in row.items() if value is not None} for row in rows)
        stream.writelines(f"{json_line(row)}\n" for row in filled)
    return count


def distinct_documents(documents: Iterable[Document]) -> Iterator[Document]:
    """Each id once. One file of outputs cannot answer two texts that share an id."""
    seen: dict[str, int] = {}
    for document in documents:
        text = hash(document.text)
        if document.id not in seen:
            seen[document.id] = text
            yield document
        elif seen[document.id] != text:
            raise InputError(
                f"Two datasets use the id {quoted(document.id)} for different texts, so one file "
                "cannot cover both. Take them one at a time, or give them different ids."
            )


def _all(datasets: Sequence[Dataset]) -> Iterator[Document]:
    return (document for dataset in datasets for document in dataset.documents())
