"""The utility metrics, as formulas over summed counts."""

from functools import partial

from spia_eval.evaluators.base import ratio
from spia_eval.evaluators.counts import ratio_metric

_NOT_COMPARED = "reworded text needs the entailment model, and must be in English"
_rated = partial(ratio_metric, why_null="needs --judge", judged=True)

METRICS = (
    ratio_metric(
        "rouge_l",
        "How much of the original's wording the output keeps, in order.",
        ratio("rouge_l", "texts"),
        "no documents were scored",
        label="ROUGE-L",
        utility_axis=3,
        gloss="wording kept",
        axis_title="Wording kept (ROUGE-L)",
        shortfall="Wording changed",
    ),
    ratio_metric(
        "meaning_kept",
        "How much of the original's information a reader still gets, in any words.",
        ratio("meaning_kept", "compared_texts"),
        _NOT_COMPARED,
        main=True,
        utility_axis=2,
        gloss="in any words",
        axis_title="Meaning kept",
        shortfall="Information lost",
    ),
    ratio_metric(
        "faithful",
        "The share of outputs that say nothing false. A stand-in for an identifier is not "
        "a falsehood.",
        ratio("faithful", "compared_texts"),
        _NOT_COMPARED,
        main=True,
        gloss="nothing false said",
        shortfall="Outputs that contradict their original",
    ),
    _rated(
        "readability",
        "A judge's rating of how well the output reads on its own.",
        ratio("readability", "rated_texts"),
        gloss="as the judge rates it",
    ),
    _rated(
        "meaning",
        "A judge's rating of how much of the original's meaning the output keeps.",
        ratio("meaning", "rated_texts"),
        gloss="as the judge rates it",
    ),
    _rated(
        "utility",
        "The mean of ROUGE-L, readability and meaning.",
        ratio("utility", "rated_texts"),
        main=True,
        utility_axis=1,
        gloss="mean of the three",
    ),
)
