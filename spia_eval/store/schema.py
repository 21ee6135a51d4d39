"""The typed record of a run: `run.json` and the lines of `records.jsonl`."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr

from spia_eval.documents import Origin
from spia_eval.evaluators.base import Stray

SCHEMA = 1
# The reason in `Coverage` for documents on which a stage failed.
FAILED = "that failed"


class Estimate(BaseModel):
    """A value with its 95% interval. All three are None when there is no value."""

    value: float | None = None
    low: float | None = None
    high: float | None = None


class SliceEstimate(Estimate):
    # The size of the slice, in what the metric is a share of.
    count: float


class ResultWarning(BaseModel):
    code: str
    message: str
    # Gates on these metrics fail.
    voids: list[str] = []


class PluginMetric(BaseModel):
    """What is needed to show and compare a user's metric without the code behind it."""

    evaluator: str
    question: str
    label: str
    meaning: str
    over: str
    why_null: str
    slices: tuple[str, ...] = ()
    control: bool = False
    watched: bool = False
    lower_is_better: bool = False
    main: bool = False
    leading: bool = False
    gloss: str = ""
    # part, whole, and whether it is 1 minus their ratio. None for any other formula.
    ratio: tuple[str, str, bool] | None = None
    # The formula itself, in the run that made it.
    _compute: Any = PrivateAttr(None)


class CauseExample(BaseModel):
    """A document that has a cause. Offsets point into its output; None if no words show it."""

    id: str
    pseudonym: str
    start: int | None = None
    end: int | None = None


class Recognizer(BaseModel):
    """A case-sensitive pattern for the words behind a cause."""

    name: str
    entity: str
    regex: str


class MaskingTrial(BaseModel):
    """A metric on some documents that have a cause, before and after its words were masked."""

    metric: str
    documents: int
    before: float
    after: float
    gain: float
    # As a share of the words in those outputs.
    words_masked: float


class Cause(BaseModel):
    """Leaks that one change to the anonymizer would mend."""

    key: str
    title: str
    kind: str
    leaks: int
    # What `leaks` counts, such as "fact".
    unit: str
    documents: int
    # The leaks, weighed by their kind and by how much of each is left.
    harm: float
    # The attributes, or the kinds of identifier, that leak through it.
    attributes: list[str] = []
    identifiers: list[str] = []
    advice: str
    examples: list[CauseExample] = []
    recognizers: list[Recognizer] = []
    trial: MaskingTrial | None = None


class Coverage(BaseModel):
    """How many of a result's documents one metric rests on."""

    judged: int
    # Why not, such as "in German" -> the documents.
    not_judged: dict[str, int] = {}


class ReviewCounts(BaseModel):
    """A reader's decisions on one result."""

    confirmed: int
    dismissed: int
    # The values that are dismissed wherever they stand.
    everywhere: int
    missed: int
    # Of the random sample of the rows that passed. Skipped ones lie before the last one read.
    sample_read: int
    sample_leaked: int
    sample_skipped: int
    # With 95% confidence, a smaller share of the rows that passed leak. None if none was read.
    bound: float | None


class Row(BaseModel):
    """What belongs to one method on one dataset."""

    dataset: str
    method: str

    @property
    def row(self) -> tuple[str, str]:
        return self.dataset, self.method


class Result(Row):
    documents: int
    failed: int
    signature: str
    # The signature's parts: version, data, protocol, adversary, judge, and each part's own.
    settings: dict[str, str]
    evaluators: list[str]
    metrics: dict[str, Estimate]
    why_null: dict[str, str] = {}
    # metric -> dimension -> slice
    breakdowns: dict[str, dict[str, dict[str, SliceEstimate]]] = {}
    # evaluator -> its summed counts, slices aside
    counts: dict[str, dict[str, float]] = {}
    warnings: list[ResultWarning] = []
    # The commonest reasons for failure, with the number of documents.
    failures: dict[str, int] = {}
    # Documents that an evaluator could not check, and by reason the first of their ids.
    unchecked: int = 0
    unchecked_documents: dict[str, list[str]] = {}
    # By metric, for those of the evaluators that ran.
    coverage: dict[str, Coverage] = {}
    # The seeds that the method ran under. Each document has that many records.
    repeats: int = 1
    # With repeats: metric -> its value under each seed.
    by_seed: dict[str, list[float | None]] = {}
    plugin_metrics: dict[str, PluginMetric] = {}
    # Outputs of a user's method that were taken from the cache, and not made in this run.
    reused_outputs: int = 0
    review: ReviewCounts | None = None
    # Most leaks first.
    causes: list[Cause] = []
    # A kind of leak, or "unchecked" -> the documents that have it.
    documents_with: dict[str, int] = {}
    # A kind of leak -> category -> the findings.
    leaks: dict[str, dict[str, int]] = {}

    @property
    def is_audit(self) -> bool:
        return self.settings.get("mode") == "audit"

    @property
    def adversary(self) -> str:
        return self.settings.get("adversary", "unnamed")

    def slices(self, metric: str, dimension: str) -> dict[str, SliceEstimate]:
        return self.breakdowns.get(metric, {}).get(dimension, {})

    def value(self, metric: str | None) -> float | None:
        """None if it was not measured."""
        return self.metrics[metric].value if metric in self.metrics else None


class Difference(BaseModel):
    """A method minus the baseline, over the documents that both scored."""

    dataset: str
    metric: str
    method: str
    baseline: str
    documents: int
    value: float
    low: float
    high: float
    p_value: float
    p_holm: float


class Frontier(BaseModel):
    """The methods that no other beats on both privacy and utility."""

    dataset: str
    privacy_metric: str
    utility_metric: str
    methods: list[str]


class Verdict(BaseModel):
    """Which usable method protects most, among results that can be ranked together."""

    dataset: str
    metric: str | None = None
    utility_metric: str | None = None
    # None if no method can be ranked.
    best: str | None = None
    # The methods over which its lead may be chance.
    tied_with: list[str] = []
    # Best first: method -> the metric, with failed and unchecked documents counted as leaked.
    ranking: dict[str, float] = {}
    # The best method minus each of the others.
    leads: list[Difference] = []
    # The ranked methods that no other of them beats on both privacy and utility.
    frontier: list[str] = []
    # method -> why it is not ranked
    unranked: dict[str, str] = {}
    references: list[str] = []

    @property
    def methods(self) -> frozenset[str]:
        return frozenset([*self.ranking, *self.unranked, *self.references])


class Comparison(BaseModel):
    verdicts: list[Verdict] = []
    differences: list[Difference] = []
    frontiers: list[Frontier] = []
    # Which results were not ranked together, and what differs between them.
    not_compared: list[str] = []


class GateOutcome(Row):
    gate: str
    passed: bool
    # The figure that was tested, with failed documents counted as fully leaked.
    tested: float | None
    reason: str
    # The share of the documents that its evaluator could judge.
    coverage: float | None = None
    # The ids of the documents that it failed for, where it names them.
    documents: list[str] = []

    @property
    def metric(self) -> str:
        """Of `cpr.low=0.6` and `no drop in cpr`, it is `cpr`. Of other gates, no metric's name."""
        return self.gate.split("=")[0].split(".")[0].split()[-1]


class RoleUsage(BaseModel):
    models: list[str]
    calls: int
    cached_calls: int
    input_tokens: int
    output_tokens: int
    # US dollars; None if a model has no known price.
    cost: float | None
    # Such as a temperature that the provider refused.
    notes: list[str] = []


class RunSummary(BaseModel):
    """`run.json`. It holds no text from any document."""

    model_config = ConfigDict(populate_by_name=True)

    schema_version: int = Field(default=SCHEMA, alias="schema")
    kind: Literal["run", "audit", "comparison"] = "run"
    version: str
    created: str
    seed: int
    results: list[Result]
    comparison: Comparison = Comparison()
    gates: list[GateOutcome] = []
    usage: dict[str, RoleUsage] = {}
    notes: list[str] = []
    # The notes again, with nothing that names a file or a column.
    shareable_notes: list[str] = []
    # By dataset: where an audit's texts came from.
    origins: dict[str, Origin] = {}
    # The other files that it read, which a release must not replace.
    input_files: list[str] = []
    min_coverage: float = 0.5
    # SPIA's published results are shown beside these.
    published: bool = False
    # More documents failed than were allowed, or the cost cap was reached.
    incomplete: bool = False


class StoredEvaluation(BaseModel):
    counts: dict[str, float]
    findings: dict[str, Any] = {}


class Record(Row):
    """One document under one method."""

    id: str
    # Which of `--repeats` it is, from 0.
    repeat: int = 0
    text: str
    output: str | None = None
    # The output in its own shape, where that is not plain text.
    nested: dict[str, Any] | list[Any] | None = None
    spans: list[tuple[int, int]] | None = None
    # The output of a user's method was taken from the cache.
    reused: bool = False
    evaluations: dict[str, StoredEvaluation] = {}
    # stage (anonymizer, adversary or an evaluator's name) -> why it failed
    errors: dict[str, str] = {}
    # evaluator -> why it could not check this document
    unchecked: dict[str, str] = {}
    # evaluator -> what gates take in place of its counts: those of a document that leaked in full
    forfeits: dict[str, dict[str, float]] = {}
    # Identifiers of other documents in its output, and identifiers in its id.
    strays: list[Stray] = []
    # A finding's key -> a reader's decision.
    decisions: dict[str, str] = {}
    # evaluator -> its counts before the review changed them
    unreviewed: dict[str, dict[str, float]] = {}

    def counts_of(self, evaluator: str) -> dict[str, float]:
        scored = self.evaluations.get(evaluator)
        return scored.counts if scored else {}

    def charged(self, evaluator: str) -> dict[str, float]:
        """The counts as gates take them."""
        return self.counts_of(evaluator) | self.forfeits.get(evaluator, {})
