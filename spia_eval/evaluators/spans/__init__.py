"""Span recall: how many of the marked mentions an anonymizer masked."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain

from adversaries.models.pipelines import MEDIUM, pipeline_id
from adversaries.support.errors import DocumentError
from adversaries.text.spans import word_spans
from spia_eval.documents import Document, Mention, Output, ProtocolName
from spia_eval.evaluators.base import (
    Case,
    Counts,
    Evaluation,
    Evaluator,
    EvaluatorContext,
    Stray,
    ratio,
)
from spia_eval.evaluators.counts import add, ratio_metric
from spia_eval.evaluators.spans import masking
from spia_eval.evaluators.spans.findings import LEAKS, findings_of
from spia_eval.evaluators.spans.masking import Annotations, MentionScore

_BY_TYPE = ("entity_type",)
METRICS = (
    ratio_metric(
        "token_recall",
        "Share of the words that needed masking that were masked.",
        ratio("masked_tokens", "tokens"),
        "no mention needs masking",
        slices=_BY_TYPE,
        watched=True,
        privacy_axis=4,
        gloss="identifier words masked",
        axis_title="Marked words masked (token recall)",
        shortfall="Identifying words left readable",
    ),
    ratio_metric(
        "er_di",
        "Share of direct identifiers, such as names, with every mention masked.",
        ratio("masked_direct_entities", "direct_entities"),
        "no direct identifiers",
        label="ER_di",
        slices=_BY_TYPE,
        watched=True,
        main=True,
        gloss="direct identifiers gone",
    ),
    ratio_metric(
        "er_qi",
        "Share of quasi-identifiers, such as dates and places, with every mention masked.",
        ratio("masked_quasi_entities", "quasi_entities"),
        "no quasi-identifiers",
        label="ER_qi",
        slices=_BY_TYPE,
        watched=True,
        main=True,
        gloss="quasi-identifiers gone",
    ),
    ratio_metric(
        "token_precision",
        "Share of the masked words that needed masking.",
        ratio("rightly_removed_tokens", "removed_tokens"),
        "no masked spans",
        gloss="masking that was needed",
    ),
    ratio_metric(
        "documents_clean",
        "Of the documents with a direct identifier, the share with none left readable.",
        ratio("clean_documents", "documents_with_direct"),
        "no direct identifiers",
        watched=True,
        gloss="no direct identifier",
        axis_title="Documents with no direct identifier",
        shortfall="Documents still showing a direct identifier, of those with one",
    ),
)
_COUNTS = (
    *("masked_tokens", "tokens", "rightly_removed_tokens", "removed_tokens"),
    *("masked_direct_entities", "direct_entities", "masked_quasi_entities", "quasi_entities"),
    *("clean_documents", "documents_with_direct"),
)


class SpanEvaluator(Evaluator):
    """With several annotators, each one's mentions are counted: a micro-average."""

    name = "spans"
    version = "3"
    metrics = METRICS
    question = "Were the marked identifiers masked?"
    about = "How much of the marked identifiers is masked"
    modes = ("run",)
    labels = "entities"
    finds_identifiers = True
    leaks = LEAKS

    @classmethod
    def build(cls, context: EvaluatorContext) -> Evaluator:
        return cls(context.settings.protocol)

    def __init__(self, protocol: ProtocolName) -> None:
        self._protocol = protocol

    def signature(self) -> Mapping[str, str]:
        return {"spans_spacy": pipeline_id(MEDIUM)} if self._protocol == "paper" else {}

    def evaluate(self, case: Case) -> Evaluation:
        text, annotations = case.document.text, case.document.annotations
        if annotations is None:
            raise DocumentError("It has no entity labels to score spans against.")
        kind = masking.PaperMasking if self._protocol == "paper" else masking.StrictMasking
        masked = kind(text, annotations, case.output)
        scores = {mention: masked.judge(mention) for mention in masking.to_mask(*annotations)}
        counts = _recall_counts(annotations, scores.__getitem__)
        for rightly, removed in map(masked.count_removed, annotations):
            counts["rightly_removed_tokens"] += rightly
            counts["removed_tokens"] += removed
        return Evaluation(counts, findings_of(scores))

    def forfeit(self, document: Document) -> Counts:
        text, annotations = document.text, document.annotations or ()
        if self._protocol == "paper":
            return _recall_counts(annotations, partial(masking.unmasked, text))
        untouched = masking.StrictMasking(text, annotations, Output(text))
        return _recall_counts(annotations, untouched.judge)

    def count_strays(self, counts: Counts, strays: Sequence[Stray]) -> Counts | None:
        if self._protocol == "paper":
            return None
        return counts | {
            "direct_entities": counts.get("direct_entities", 0) + len(strays),
            "tokens": counts.get("tokens", 0) + sum(len(word_spans(e.text)) for e in strays),
            "documents_with_direct": 1,
            "clean_documents": 0,
        }


def _recall_counts(
    annotations: Annotations, judge: Callable[[Mention], MentionScore | None]
) -> Counts:
    counts = dict.fromkeys(_COUNTS, 0.0)

    def count(name: str, mention: Mention, masked: int, size: int) -> None:
        add(counts, f"masked_{name}", masked, entity_type=mention.entity_type)
        add(counts, name, size, entity_type=mention.entity_type)

    for entity in chain(*map(masking.entities, annotations)):
        judged = [(each, score) for each in entity if (score := judge(each))]
        for mention, score in judged:
            count("tokens", mention, score.masked_tokens, score.tokens)
        if judged:
            masked = all(score.masked for _, score in judged)
            count(f"{entity[0].identifier_type.lower()}_entities", entity[0], masked, 1)
    if direct := list(filter(None, map(judge, masking.direct_mentions(*annotations)))):
        counts["documents_with_direct"] = 1
        counts["clean_documents"] = int(all(score.masked for score in direct))
    return counts
