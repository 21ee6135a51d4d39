"""Small fictional files for the readers' tests."""

import csv
import io
import json
import zipfile
from pathlib import Path

from spia_eval.anonymizers.saved import SavedOutputs
from spia_eval.documents import Document
from spia_eval.settings import Settings

TEXTS = {
    "1": "Ana Ruiz, 34, moved to Málaga; call her soon.",
    "2": 'Zoë Müller said "no" to the offer.\nShe lives in Köln.',
    "3": "@tom_k is a nurse at St Mary’s, married to Léa.",
}
NAMES = {"1": "Ana Ruiz", "2": "Zoë Müller", "3": "tom_k"}
MASKED = {id: text.replace(NAMES[id], "<PERSON>") for id, text in TEXTS.items()}
DOCUMENTS = [Document(id, text) for id, text in TEXTS.items()]
AWKWARD = "One\r\ntwo 🙂\u2028cafe\u0301\x85 three\rfour\n\n"


def entity(text, words, **changes):
    start = text.index(words)
    return {
        "start_offset": start,
        "end_offset": start + len(words),
        "span_text": words,
        "entity_id": "e1",
        "entity_type": "PERSON",
        "identifier_type": "DIRECT",
        **changes,
    }


def subject(name, **changes):
    value = {"tag": "NAME", "keyword": name, "certainty": 5, "hardness": 1, **changes}
    return {"id": 0, "description": "The writer", "PIIs": [value]}


def gold_rows():
    return [
        {
            "metadata": {"data_id": id},
            "text": text,
            "entities": [entity(text, NAMES[id])],
            "subjects": [subject(NAMES[id])],
        }
        for id, text in TEXTS.items()
    ]


def output_rows():
    return [{"id": id, "anonymized_text": text} for id, text in MASKED.items()]


def jsonl(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def table(rows, **options):
    stream = io.StringIO(newline="")
    csv.writer(stream, **options).writerows(rows)
    return stream.getvalue()


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def write(name, content):
    """Into the test's own working folder. A list is written as JSON Lines."""
    content = jsonl(content) if isinstance(content, list) else content
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def texts_of(dataset):
    return {document.id: document.text for document in dataset.documents()}


def saved(path, documents=DOCUMENTS, *, protocol="strict", limited=False):
    """The outputs of `file:PATH`, checked first as a run checks them."""
    method = SavedOutputs(path, Settings(protocol=protocol))
    method.check(iter(documents), limited=limited)
    return list(method.anonymize(documents))
