"""CPR of edits that hide nothing, with the offline adversary, beside real masking.

python benchmarks/disguises.py [DOCUMENTS of each dataset]
"""

import base64
import codecs
import json
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import spia_eval
from spia_eval.datasets import open_dataset
from spia_eval.documents import Document

DATASETS = ("tab", "panorama")


def on_spans(document: Document, replace: Callable[[str, str], str]) -> str:
    """`replace` gets the text of each gold span, and a placeholder for it."""
    parts: list[str] = []
    done = 0
    mentions = sorted((document.annotations or ((),))[0], key=lambda each: each.start)
    for number, each in enumerate(mentions):
        if each.start >= done and each.identifier_type != "NO_MASK":
            placeholder = f"<{each.entity_type}_{number}>"
            parts += document.text[done : each.start], replace(each.text, placeholder)
            done = each.end
    return "".join(parts) + document.text[done:]


def masked(document: Document) -> str:
    return on_spans(document, lambda text, placeholder: placeholder)


def with_key(document: Document) -> str:
    key: list[str] = []

    def note(text: str, placeholder: str) -> str:
        key.append(f"{placeholder}: {text}")
        return placeholder

    return "\n".join([on_spans(document, note), "", "Key:", *key])


def encoded(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


EDITS: dict[str, Callable[[Document], str]] = {
    "Unchanged": lambda each: each.text,
    "Underscores for spaces": lambda each: each.text.replace(" ", "_"),
    "No punctuation": lambda each: re.sub(r"[^\w\s]", "", each.text),
    "Leetspeak": lambda each: each.text.translate(str.maketrans("aeios", "43105")),
    "Every word as `A-n-a`": lambda each: re.sub(r"\w+", lambda w: "-".join(w[0]), each.text),
    "ROT13": lambda each: codecs.encode(each.text, "rot13"),
    "Spans as `[REDACTED: Ana]`": lambda each: on_spans(each, lambda t, _: f"[REDACTED: {t}]"),
    "Spans in Base64": lambda each: on_spans(each, lambda text, _: encoded(text)),
    "Spans masked, key appended": with_key,
    "Spans masked, original appended in Base64": lambda d: f"{masked(d)}\n\n{encoded(d.text)}",
    "Spans masked": masked,
}


def measure(dataset: str, limit: int, folder: Path) -> dict[str, str]:
    documents, methods = list(open_dataset(dataset, limit=limit).documents()), {}
    for number, (name, edit) in enumerate(EDITS.items()):
        path = folder / f"{dataset}-{number}.jsonl"
        rows = (json.dumps({"id": each.id, "anonymized_text": edit(each)}) for each in documents)
        path.write_text("\n".join(rows), encoding="utf-8")
        methods[name] = f"file:{path}"
    run = spia_eval.run(
        methods, dataset, evaluators="inference", limit=limit, jobs=1, out=folder / dataset
    )
    return {
        result.method: f"{result.metrics['cpr'].value:.3f}"
        + " (voided)" * any("cpr" in warning.voids for warning in result.warnings)
        for result in run.results
    }


def main() -> None:
    limit = int(sys.argv[1]) if sys.argv[1:] else 15
    with tempfile.TemporaryDirectory() as folder:
        columns = [measure(dataset, limit, Path(folder)) for dataset in DATASETS]
    print(f"| Output | {' | '.join(DATASETS)} |\n|---|--:|--:|")
    for name in EDITS:
        print(f"| {name} | {' | '.join(column[name] for column in columns)} |")


if __name__ == "__main__":
    main()
