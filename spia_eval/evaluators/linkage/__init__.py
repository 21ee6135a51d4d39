"""Two of the GDPR's three risks: whether a person is singled out, and whether texts are linked.

The first step gathers what each document gives away. The second holds them against each other.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, repeat
from typing import Any

from adversaries.attributes import Attributes
from adversaries.attributes.wording import plain, without_placeholders, words_of
from adversaries.identifiers import FINDER_VERSION
from adversaries.identifiers.kinds import INDIRECT
from adversaries.identifiers.patterns import NO_PATTERNS
from adversaries.models.hub import ENCODER
from adversaries.profile import LABEL_CERTAINTY
from adversaries.text.recovery import recover
from spia_eval.documents import Document, Output
from spia_eval.evaluators.base import (
    Case,
    Caveat,
    Counts,
    Evaluation,
    Evaluator,
    EvaluatorContext,
    Stray,
    is_sliced,
)
from spia_eval.evaluators.inference import InferenceEvaluator, Inferred, StandInInferenceEvaluator
from spia_eval.evaluators.linkage import features, identifiers, metrics, singling_out
from spia_eval.evaluators.linkage.findings import LEAKS, LinkageFindings, LinkFinding
from spia_eval.evaluators.linkage.singling_out import ORIGINAL, OUTPUT, Outcome
from spia_eval.evaluators.readings import of_originals
from spia_eval.evaluators.scan import followed
from spia_eval.files.spool import Spool
from spia_eval.settings import Settings

# The inference evaluator's counts are kept under this, for its doubts about the adversary.
_INFERENCE = "inference_"
_OF_UNREAD_TAGS = ("unread_", "unusual_")
# Kinds that, unlike numbers, are often somebody else's too.
_SHARED = {"name", *INDIRECT}
_MARKS_IN_MEMORY = 1 << 20

FirstSteps = Callable[[], Iterator[Evaluation]]


class LinkageEvaluator(Evaluator):
    name = "linkage"
    metrics = metrics.METRICS
    question = "Can a person be singled out, or their texts be linked?"
    about = "Who is singled out by what is left, and which outputs can be linked"
    version = "2"
    counts_ids = True
    reads = combines = True
    leaks = LEAKS

    @classmethod
    def is_usual(cls, settings: Settings) -> bool:
        asked = settings.population is not None or settings.person_column is not None
        return settings.mode == "audit" or asked or settings.k != type(settings).k

    @classmethod
    def build(cls, context: EvaluatorContext) -> Evaluator:
        return cls(context)

    def __init__(self, context: EvaluatorContext) -> None:
        from spia_eval.evaluators.linkage.population_file import read_population
        from spia_eval.evaluators.scan.pattern_files import read_patterns

        settings = context.settings
        # A diagnosis or a birthplace narrows a search as any other fact does.
        chosen = settings.chosen_attributes.values()
        self._attributes = Attributes(replace(each, sensitive=False) for each in chosen)
        by_rules = replace(settings, attributes=self._attributes, protocol="strict")
        inner = replace(context, settings=by_rules, judge=None)
        self._labelled = InferenceEvaluator.build(inner)
        self._unlabelled = StandInInferenceEvaluator.build(inner)
        self._sensitive = {each.name for each in chosen if each.sensitive}
        self._mode = settings.mode
        self._by_rules = settings.protocol == "strict" and context.judge is None
        self._k, self._patterns = settings.k, read_patterns(settings.patterns, settings.encoding)
        self._population = None
        if (rows := settings.population) is not None:
            self._population = read_population(rows, self._attributes, settings.encoding)
        population = self._population.digest() if self._population else "corpus"
        self._signature = {"linkage_k": str(settings.k), "linkage_population": population}
        self._signature["linkage_finder"] = str(FINDER_VERSION)
        if self._patterns != NO_PATTERNS:
            self._signature["linkage_patterns"] = self._patterns.digest
        self._links = settings.person_column is not None
        self._encodes = self._links and ENCODER.is_available()
        if self._links:
            self._signature["linkage_encoder"] = ENCODER.id if self._encodes else "none"

    def __getstate__(self) -> dict[str, Any]:
        """Workers take the first step alone, which needs no population."""
        return self.__dict__ | {"_population": None}

    def signature(self) -> Mapping[str, str]:
        return self._signature

    def load(self) -> None:
        if self._encodes:
            ENCODER.ensure()

    def evaluate(self, case: Case) -> Evaluation:
        document, output = case.document, case.output
        inferred, found = self._inferred(case), followed(document, output, self._patterns)
        before, left = identifiers.scanned(document, output, found)
        people = []
        if not inferred.unchecked:
            readable = {
                ORIGINAL: [*before, *identifiers.labelled(document, Output(document.text))],
                OUTPUT: [*left, *identifiers.labelled(document, output)],
            }
            people = singling_out.people_of(case, inferred, self._attributes, readable)
        new = [each for each in found.new if each.kind not in INDIRECT]
        marks = identifiers.tie_candidates(document.text, output.text, left, new)
        carried: dict[str, Any] = {"people": people, "marks": marks}
        if self._links:
            carried |= {"id": document.id, "person": document.person}
            shared = (verdict for each, verdict in found.verdicts.items() if each.kind in _SHARED)
            names = [each.written for each in found.originals if each.kind in _SHARED]
            places = (place for each in shared if each.stands for place in each.places)
            carried["original"] = self._text(document.text, before, names)
            carried["output"] = self._text(output.text, left, [output.text[a:b] for a, b in places])
        carried["inference"] = {
            _INFERENCE + name: count
            for name, count in inferred.counts.items()
            if count
            and (not is_sliced(name) or name.startswith(_OF_UNREAD_TAGS) or "|adversary=" in name)
        }
        # Where its people are unchecked it is still linked, so gates must not charge for that.
        return Evaluation(
            {"outputs": 1},
            carried,
            unchecked=inferred.unchecked,
            reusable=inferred.reusable,
            checked_counts=("linkable", "linked"),
        )

    def combine(self, evaluations: FirstSteps) -> Iterator[Evaluation]:
        # Only their sums are needed, so they go with the first document and not with each.
        inferred: Counts = defaultdict(float)
        marks = Spool(held=_MARKS_IN_MEMORY)
        for first in evaluations():
            marks.append(first.findings["marks"])
            for name, count in first.findings["inference"].items():
                inferred[name] += count
        outcomes = self._singled_out(evaluations, len(marks)), self._linked(evaluations)
        with identifiers.counted_ties(chain.from_iterable(marks)) as ties_among:
            for own, (singled, people), (linked, links) in zip(marks, *outcomes, strict=False):
                tied, counts = ties_among(own), {"outputs": 1, **singled, **linked, **inferred}
                counts["outputs_tied"] = int(any(tie["documents"] > 1 for tie in tied))
                counts["outputs_with_hashes"] = int(
                    identifiers.UNSALTED_HASH in (t["kind"] for t in tied)
                )
                inferred.clear()
                findings = LinkageFindings(singled_out=people, linked=links, ties=tied)
                yield Evaluation(counts, findings)

    def forfeit(self, document: Document) -> Counts:
        people = max(1, self._inference(document).forfeit(document).get("subjects", 0))
        linked = {"linkable": 1.0, "linked": 1.0} if self._links and document.person else {}
        return {"people": people, "singled_out": people, **linked}

    def count_strays(self, counts: Counts, strays: Sequence[Stray]) -> Counts:
        return counts | {name: counts.get(name, 0) + 1 for name in ("people", "singled_out")}

    def unjudged(self, metric: str, totals: Mapping[str, float]) -> Mapping[str, float]:
        if metric in metrics.SINGLING_OUT:
            return {"in which nobody was found": totals.get(f"{_INFERENCE}nobody_found", 0)}
        alone = totals.get("outputs", 0) - totals.get("linkable", 0)
        return {"whose person has no other document": alone}

    def caveats(self, totals: Mapping[str, float]) -> list[Caveat]:
        kept = {name: count for name, count in totals.items() if name.startswith(_INFERENCE)}
        inferred = defaultdict(float, {name.removeprefix(_INFERENCE): kept[name] for name in kept})
        inference = self._unlabelled if "documents_read" in inferred else self._labelled
        # An adversary that is too weak to judge inference by singles too few out.
        found = [
            replace(caveat, voids=metrics.SINGLING_OUT if caveat.voids else ())
            for caveat in inference.caveats(inferred)
            if not caveat.voids or "cpr" in caveat.voids
        ]
        if self._signature["linkage_population"] != "corpus":
            found += metrics.of_population(totals)
        elif totals.get("people"):
            found.append(metrics.of_corpus(totals["outputs"]))
        lacks_encoder = self._links and not self._encodes
        return [*found, *metrics.of_linking(totals, lacks_encoder=lacks_encoder)]

    def _inference(self, document: Document) -> InferenceEvaluator:
        return self._unlabelled if document.subjects is None else self._labelled

    def _inferred(self, case: Case) -> Inferred:
        labels, originals = case.document.subjects, of_originals(case).values()
        if labels is None and not originals:
            return Inferred({}, unchecked="without labels or a reading of the original")
        inference = self._inference(case.document)
        facts = (fact for each in chain(labels or (), *originals) for fact in each.attributes)
        tags = (fact.tag for fact in facts if fact.certainty >= LABEL_CERTAINTY)
        # The run's own inference is the same work, unless it leaves sensitive facts out.
        same = self._by_rules and self._mode in inference.modes and self._sensitive.isdisjoint(tags)
        earlier = case.earlier.get(inference.name)
        return earlier if same and isinstance(earlier, Inferred) else inference.evaluate(case)

    def _text(
        self, text: str, direct: Sequence[identifiers.Readable], shared: Sequence[str]
    ) -> tuple[str, list[str], list[str], str]:
        """As `gallery.Text`. A name counts by what is left of it."""
        readable = without_placeholders(recover(text).text)
        keys = [each.key for each in direct if each.kind != "name"]
        names = [" ".join(sorted(words_of(plain(each)))) for each in shared]
        return readable, keys, names, features.sense(readable) if self._encodes else ""

    def _singled_out(self, evaluations: FirstSteps, size: int) -> Iterator[Outcome]:
        documents = (each.findings["people"] for each in evaluations())
        if self._population is None:
            return singling_out.in_corpus(documents, size, self._attributes, self._k)
        return (
            singling_out.in_population(people, self._population, self._k) for people in documents
        )

    def _linked(self, evaluations: FirstSteps) -> Iterator[tuple[Counts, list[LinkFinding]]]:
        if not self._links:
            return repeat(({}, []))
        from spia_eval.evaluators.linkage.linking import link

        return link(each.findings for each in evaluations())
