"""The utility metrics, as formulas over summed counts."""

from spia_eval.evaluators.base import Metric, ratio

_NEEDS_JUDGE = "needs --judge"
_NOT_COMPARED = "reworded text needs the entailment model, and must be in English"
METRICS = (
    Metric(
        name="rouge_l",
        label="ROUGE-L",
        meaning="How much of the original's wording the output keeps, in order.",
        compute=ratio("rouge_l", "texts"),
        over="texts",
        why_null="no documents were scored",
        utility_axis=3,
        gloss="wording kept",
        axis_title="Wording kept (ROUGE-L)",
        shortfall="Wording changed",
    ),
    Metric(
        name="meaning_kept",
        label="Meaning kept",
        meaning="How much of the original's information a reader still gets, in any words.",
        compute=ratio("meaning_kept", "compared_texts"),
        over="compared_texts",
        why_null=_NOT_COMPARED,
        main=True,
        utility_axis=2,
        gloss="in any words",
        axis_title="Meaning kept",
        shortfall="Information lost",
    ),
    Metric(
        name="faithful",
        label="Faithful",
        meaning="The share of outputs that say nothing false. A stand-in for an identifier is not "
        "a falsehood.",
        compute=ratio("faithful", "compared_texts"),
        over="compared_texts",
        why_null=_NOT_COMPARED,
        main=True,
        gloss="nothing false said",
        shortfall="Outputs that contradict their original",
    ),
    Metric(
        name="readability",
        label="Readability",
        meaning="A judge's rating of how well the output reads on its own.",
        compute=ratio("readability", "rated_texts"),
        over="rated_texts",
        why_null=_NEEDS_JUDGE,
        judged=True,
        gloss="as the judge rates it",
    ),
    Metric(
        name="meaning",
        label="Meaning",
        meaning="A judge's rating of how much of the original's meaning the output keeps.",
        compute=ratio("meaning", "rated_texts"),
        over="rated_texts",
        why_null=_NEEDS_JUDGE,
        judged=True,
        gloss="as the judge rates it",
    ),
    Metric(
        name="utility",
        label="Utility",
        meaning="The mean of ROUGE-L, readability and meaning.",
        compute=ratio("utility", "rated_texts"),
        over="rated_texts",
        why_null=_NEEDS_JUDGE,
        judged=True,
        main=True,
        utility_axis=1,
        gloss="mean of the three",
    ),
)
