"""Writes ids and texts, without their labels, for an anonymizer that runs elsewhere."""

import csv
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, TextIO

from adversaries.support.errors import InputError, unknown_name
from spia_eval.documents import Dataset, Document
from spia_eval.files.fields import quoted
from spia_eval.files.formulas import guard
from spia_eval.files.writers import json_line


def export_documents(
    datasets: Sequence[Dataset], stream: TextIO, format: Literal["jsonl", "csv"] = "jsonl"
) -> int:
    """Returns how many it wrote. Open `stream` with newline="", to keep the texts' line ends."""
    if format not in ("jsonl", "csv"):
        raise unknown_name("format", format, ("jsonl", "csv"))
    # A first pass, so that nothing is written if the ids clash.
    count = sum(1 for _ in distinct_documents(_all(datasets)))
    documents = distinct_documents(_all(datasets))
    if format == "csv":
        _write_csv(documents, stream, with_policy=any("cues" in d.labels for d in datasets))
        return count
    for document in documents:
        policy = {"policy": document.policy} if document.policy else {}
        stream.write(json_line({"id": document.id, "text": document.text, **policy}) + "\n")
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


def _write_csv(documents: Iterable[Document], stream: TextIO, *, with_policy: bool) -> None:
    writer = csv.writer(stream)
    width = 3 if with_policy else 2
    writer.writerow(("id", "text", "policy")[:width])
    for document in documents:
        policy = json.dumps(document.policy) if document.policy else ""
        writer.writerow((guard(document.id), guard(document.text), policy)[:width])
