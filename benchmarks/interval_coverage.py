"""How often the intervals hold the true rate, and how often equal methods are called different.

    python benchmarks/interval_coverage.py [--trials 2000] [--documents 150] [--seed 0]

Exits 1 if any coverage is under 92% or any false-alarm rate is over 7%.
"""

import argparse
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from spia_eval.evaluators.base import Metric, ratio
from spia_eval.stats.counts import CountTable
from spia_eval.stats.statistics import estimate_metrics, paired_difference

RATE = Metric("rate", "Rate", "Labels protected", ratio("protected", "labels"), "labels", "")
LEAST_COVERAGE = 0.92
MOST_FALSE_ALARMS = 0.07


@dataclass(frozen=True)
class Corpus:
    """Documents of log-normal size, about 10 labels each, whose labels stand or fall together."""

    name: str
    # The correlation between two labels of one document. At 1, a document leaks all or nothing.
    clustering: float
    # The standard deviation of the logarithm of a document's size.
    unevenness: float

    def draw(
        self, rate: float, documents: int, random: np.random.Generator
    ) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """Each document's number of labels, and its chance of protecting one."""
        sizes = np.ceil(random.lognormal(2, self.unevenness, documents)).astype(np.int64)
        if self.clustering == 1:
            return sizes, (random.random(documents) < rate).astype(np.float64)
        strength = 1 / self.clustering - 1
        return sizes, random.beta(rate * strength, (1 - rate) * strength, documents)


CORPORA = (
    Corpus("mildly clustered", clustering=0.05, unevenness=0.5),
    Corpus("clustered, uneven", clustering=0.3, unevenness=0.8),
    Corpus("all or nothing, very uneven", clustering=1, unevenness=1.0),
)
RATES = (0.5, 0.7, 0.9, 0.95, 0.98, 0.995)


def scored(
    sizes: NDArray[np.int64], chances: NDArray[np.float64], random: np.random.Generator
) -> CountTable:
    table = CountTable()
    for index, (size, hits) in enumerate(zip(sizes, random.binomial(sizes, chances), strict=True)):
        table.add(str(index), {"labels": size, "protected": hits})
    return table


def coverage(
    corpus: Corpus, rate: float, trials: int, documents: int = 150, seed: int = 0
) -> tuple[float, float]:
    """The share of intervals that hold the true rate, and their mean width."""
    random = np.random.default_rng(seed)
    held, width = 0, 0.0
    for trial in range(trials):
        table = scored(*corpus.draw(rate, documents, random), random)
        estimate = estimate_metrics(table, [RATE], trial)[RATE.name]
        assert estimate.low is not None and estimate.high is not None
        held += estimate.low <= rate <= estimate.high
        width += estimate.high - estimate.low
    return held / trials, width / trials


def paired_trials(
    corpus: Corpus, rate: float, drop: float, trials: int, documents: int = 150, seed: int = 0
) -> tuple[float, float]:
    """How often two methods `drop` apart are called different, and their true gap is covered."""
    random = np.random.default_rng(seed)
    called = held = 0
    for trial in range(trials):
        sizes, chances = corpus.draw(rate, documents, random)
        # The methods find half of the documents equally hard, and go their own ways on the rest.
        _, own_chances = corpus.draw(rate, documents, random)
        other = np.where(random.random(documents) < 0.5, chances, own_chances) * (1 - drop / rate)
        tables = scored(sizes, other, random), scored(sizes, chances, random)
        difference = paired_difference(*tables, RATE, trial)
        assert difference is not None
        called += difference.p_value < 0.05
        held += difference.low <= -drop <= difference.high
    return called / trials, held / trials


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--documents", type=int, default=150)
    parser.add_argument("--seed", type=int, default=0)
    options = vars(parser.parse_args())
    met = True
    print("| Corpus | Rate | Coverage | Mean width |\n|---|---|---|---|")
    for corpus in CORPORA:
        for rate in RATES:
            held, width = coverage(corpus, rate, **options)
            met &= held >= LEAST_COVERAGE
            print(f"| {corpus.name} | {rate} | {held:.1%} | {width:.3f} |", flush=True)
    print("\n| Corpus | Rate | True gap | Called different | Coverage |\n|---|---|---|---|---|")
    for corpus in CORPORA:
        for rate, drop in ((0.6, 0), (0.98, 0), (0.6, 0.05), (0.98, 0.05)):
            called, held = paired_trials(corpus, rate, drop, **options)
            met &= held >= LEAST_COVERAGE and (drop > 0 or called <= MOST_FALSE_ALARMS)
            print(f"| {corpus.name} | {rate} | {drop} | {called:.1%} | {held:.1%} |", flush=True)
    return 0 if met else 1


if __name__ == "__main__":
    raise SystemExit(main())
