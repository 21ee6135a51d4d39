"""The span metrics."""

from spia_eval.evaluators.base import ratio
from spia_eval.evaluators.counts import ratio_metric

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
