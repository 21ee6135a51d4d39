"""Span recall: how many of the marked mentions an anonymizer masked."""

from collections.abc import Mapping, Sequence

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
from spia_eval.evaluators.spans.findings import LEAKS, findings_of
from spia_eval.evaluators.spans.masking import (
    Annotations,
    MentionScore,
    StrictMasking,
    direct_mentions,
    entities,
    to_mask,
)
from spia_eval.evaluators.spans.paper import PaperMasking, unmasked

_BY_TYPE = ("entity_type",)
METRICS = (
    ratio_metric(
        "token_recall",
        "Token recall",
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
        "ER_di",
        "Share of direct identifiers, such as names, with every mention masked.",
        ratio("masked_direct_entities", "direct_entities"),
        "no direct identifiers",
        slices=_BY_TYPE,
        watched=True,
        main=True,
        gloss="direct identifiers gone",
    ),
    ratio_metric(
        "er_qi",
        "ER_qi",
        "Share of quasi-identifiers, such as dates and places, with every mention masked.",
        ratio("masked_quasi_entities", "quasi_entities"),
        "no quasi-identifiers",
        slices=_BY_TYPE,
        watched=True,
        main=True,
        gloss="quasi-identifiers gone",
    ),
    ratio_metric(
        "token_precision",
        "Token precision",
        "Share of the masked words that needed masking.",
        ratio("rightly_removed_tokens", "removed_tokens"),
        "no masked spans",
        gloss="masking that was needed",
    ),
    ratio_metric(
        "documents_clean",
        "Documents clean",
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
        document = case.document
        if document.annotations is None:
            raise DocumentError("It has no entity labels to score spans against.")
        kind = PaperMasking if self._protocol == "paper" else StrictMasking
        masking = kind(document.text, document.annotations, case.output)
        scores = {mention: masking.judge(mention) for mention in _all(document.annotations)}
        counts = _recall_counts(document.annotations, scores)
        for mentions in document.annotations:
            rightly, removed = masking.count_removed(mentions)
            counts["rightly_removed_tokens"] += rightly
            counts["removed_tokens"] += removed
        return Evaluation(counts, findings_of(scores))

    def forfeit(self, document: Document) -> Counts:
        text, annotations = document.text, document.annotations or ()
        if self._protocol == "paper":
            return _recall_counts(annotations, {e: unmasked(text, e) for e in _all(annotations)})
        masking = StrictMasking(text, annotations, Output(text))
        return _recall_counts(annotations, {e: masking.judge(e) for e in _all(annotations)})

    def count_strays(self, counts: Counts, strays: Sequence[Stray]) -> Counts | None:
        if self._protocol == "paper":
            return None
        return counts | {
            "direct_entities": counts.get("direct_entities", 0) + len(strays),
            "tokens": counts.get("tokens", 0) + sum(len(word_spans(e.text)) for e in strays),
            "documents_with_direct": 1,
            "clean_documents": 0,
        }


def _all(annotations: Annotations) -> list[Mention]:
    return [mention for mentions in annotations for mention in to_mask(mentions)]


def _recall_counts(
    annotations: Annotations, scores: Mapping[Mention, MentionScore | None]
) -> Counts:
    counts = dict.fromkeys(_COUNTS, 0.0)

    def count(name: str, mention: Mention, masked: int, size: int) -> None:
        add(counts, f"masked_{name}", masked, entity_type=mention.entity_type)
        add(counts, name, size, entity_type=mention.entity_type)

    direct: list[MentionScore] = []
    for mentions in annotations:
        for entity in entities(mentions):
            judged = [(each, score) for each in entity if (score := scores[each])]
            for mention, score in judged:
                count("tokens", mention, score.masked_tokens, score.tokens)
            if judged:
                masked = all(score.masked for _, score in judged)
                count(f"{entity[0].identifier_type.lower()}_entities", entity[0], masked, 1)
        direct += filter(None, (scores[each] for each in direct_mentions(mentions)))
    if direct:
        counts["documents_with_direct"] = 1
        counts["clean_documents"] = int(all(score.masked for score in direct))
    return counts
