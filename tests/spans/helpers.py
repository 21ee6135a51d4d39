import json
from collections import Counter

import numpy as np

from spia_eval.anonymizers.base import mask
from spia_eval.documents import Document, Mention, Output
from spia_eval.evaluators.base import Case
from spia_eval.evaluators.spans import SpanEvaluator


def totals(evaluator, documents, outputs):
    summed = Counter()
    for document, output in zip(documents, outputs, strict=True):
        answer = Output(output) if isinstance(output, str) else output
        summed.update(evaluator.evaluate(Case(document, answer)).counts)
    return summed


def values(evaluator, counts):
    computed = {
        metric.name: metric.compute(lambda name: np.array([float(counts.get(name, 0))]))[0]
        for metric in evaluator.metrics
    }
    return {name: None if np.isnan(value) else float(value) for name, value in computed.items()}


def score(documents, outputs, evaluator=None):
    evaluator = evaluator or SpanEvaluator("strict")
    return values(evaluator, totals(evaluator, documents, outputs))


def labelled(text, direct=(), quasi=(), entity_type="PERSON"):
    """A document in which every occurrence of the given strings is a mention."""
    mentions = [
        Mention(start, start + len(marked), marked, marked, entity_type, identifier_type)
        for identifier_type, strings in (("DIRECT", direct), ("QUASI", quasi))
        for marked in strings
        for start in range(len(text))
        if text.startswith(marked, start)
    ]
    return Document("d", text, annotations=(tuple(mentions),))


def gold_spans(document):
    return [
        (mention.start, mention.end, mention.entity_type)
        for mentions in document.annotations
        for mention in mentions
        if mention.identifier_type != "NO_MASK"
    ]


def oracle(document):
    return mask(document.text, gold_spans(document))


def replace_gold(document, replacement):
    """The text with `replacement(old text, type, number)` for each gold span."""
    pieces, position = [], 0
    for number, (start, end, label) in enumerate(sorted(gold_spans(document)), 1):
        if end > position:
            start = max(start, position)
            pieces += (
                document.text[position:start],
                replacement(document.text[start:end], label, number),
            )
            position = end
    return "".join(pieces) + document.text[position:]


def presidio_outputs(shared, name, documents):
    lines = (shared / f"conformance/spans/presidio_{name}.jsonl").read_bytes().splitlines()
    outputs = {
        row["metadata"]["data_id"]: Output(
            row["anonymized_text"],
            tuple((span["start_offset"], span["end_offset"]) for span in row["entities"]),
        )
        for row in map(json.loads, lines)
    }
    return [outputs[document.id] for document in documents]
