"""Span recall: how many of the marked mentions an anonymizer masked."""

from collections import Counter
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
    Metric,
    Stray,
    ratio,
    sliced,
)
from spia_eval.evaluators.spans.findings import MissedMention, SpanFindings
from spia_eval.evaluators.spans.gold import direct_mentions, entities, to_mask
from spia_eval.evaluators.spans.leaks import LEAKS
from spia_eval.evaluators.spans.masking import Masking, MentionScore, StrictMasking
from spia_eval.evaluators.spans.paper import PaperMasking, count_tokens

_BY_TYPE = ("entity_type",)
METRICS = (
    Metric(
        name="token_recall",
        label="Token recall",
        meaning="Share of the words that needed masking that were masked.",
        compute=ratio("masked_tokens", "tokens"),
        over="tokens",
        why_null="no mention needs masking",
        slices=_BY_TYPE,
        watched=True,
        privacy_axis=4,
        gloss="identifier words masked",
        axis_title="Marked words masked (token recall)",
        shortfall="Identifying words left readable",
    ),
    Metric(
        name="er_di",
        label="ER_di",
        meaning="Share of direct identifiers, such as names, with every mention masked.",
        compute=ratio("masked_direct_entities", "direct_entities"),
        over="direct_entities",
        why_null="no direct identifiers",
        slices=_BY_TYPE,
        watched=True,
        main=True,
        gloss="direct identifiers gone",
    ),
    Metric(
        name="er_qi",
        label="ER_qi",
        meaning="Share of quasi-identifiers, such as dates and places, with every mention masked.",
        compute=ratio("masked_quasi_entities", "quasi_entities"),
        over="quasi_entities",
        why_null="no quasi-identifiers",
        slices=_BY_TYPE,
        watched=True,
        main=True,
        gloss="quasi-identifiers gone",
    ),
    Metric(
        name="token_precision",
        label="Token precision",
        meaning="Share of the masked words that needed masking.",
        compute=ratio("rightly_removed_tokens", "removed_tokens"),
        over="removed_tokens",
        why_null="no masked spans",
        gloss="masking that was needed",
    ),
    Metric(
        name="documents_clean",
        label="Documents clean",
        meaning="Of the documents with a direct identifier, the share with none left readable.",
        compute=ratio("clean_documents", "documents_with_direct"),
        over="documents_with_direct",
        why_null="no direct identifiers",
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

Annotations = Sequence[Sequence[Mention]]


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
        masking: Masking = kind(document.text, document.annotations, case.output)
        scores = {mention: masking.judge(mention) for mention in _all(document.annotations)}
        counts = _recall_counts(document.annotations, scores)
        for mentions in document.annotations:
            rightly, removed = masking.count_removed(mentions)
            counts["rightly_removed_tokens"] += rightly
            counts["removed_tokens"] += removed
        return Evaluation(counts, SpanFindings(missed=_missed(scores)))

    def forfeit(self, document: Document) -> Counts:
        annotations = document.annotations or ()
        if self._protocol == "paper":
            sizes = {each: count_tokens(document.text, each) for each in _all(annotations)}
            return _recall_counts(
                annotations, {each: MentionScore(0, size, False) for each, size in sizes.items()}
            )
        masking = StrictMasking(document.text, annotations, Output(document.text))
        return _recall_counts(
            annotations, {each: masking.judge(each) for each in _all(annotations)}
        )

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
    counts = Counter(dict.fromkeys(_COUNTS, 0))

    def add(name: str, entity_type: str, masked: int, size: int) -> None:
        for count, value in ((f"masked_{name}", masked), (name, size)):
            counts[count] += value
            counts[sliced(count, "entity_type", entity_type)] += value

    direct: list[MentionScore] = []
    for mentions in annotations:
        for entity in entities(mentions):
            judged = [(each, score) for each in entity if (score := scores[each])]
            for mention, score in judged:
                add("tokens", mention.entity_type, score.masked_tokens, score.tokens)
            if judged:
                masked = all(score.masked for _, score in judged)
                add(
                    f"{entity[0].identifier_type.lower()}_entities",
                    entity[0].entity_type,
                    masked,
                    1,
                )
        direct += filter(None, (scores[each] for each in direct_mentions(mentions)))
    if direct:
        counts["documents_with_direct"] = 1
        counts["clean_documents"] = int(all(score.masked for score in direct))
    return dict(counts)


def _missed(scores: Mapping[Mention, MentionScore | None]) -> list[MissedMention]:
    """One finding for a stretch that several annotators marked; DIRECT wins over QUASI."""
    missed: dict[tuple[int, int], MissedMention] = {}
    for mention in sorted(scores, key=lambda each: (each.start, each.end, each.identifier_type)):
        score = scores[mention]
        if score and not score.masked:
            finding = MissedMention(
                start=mention.start,
                end=mention.end,
                text=mention.text,
                entity_type=mention.entity_type,
                identifier_type=mention.identifier_type,
                masked_tokens=score.masked_tokens,
                tokens=score.tokens,
            )
            if score.left is not None:
                finding["left"] = [list(span) for span in score.left]
            missed.setdefault((mention.start, mention.end), finding)
    return list(missed.values())
