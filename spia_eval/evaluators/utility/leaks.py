"""The sentences of an output that contradict its original. They leak nothing, and are shown."""

from collections.abc import Iterator

from spia_eval.evaluators.leaks import Aside, Findings, LeakSource


def _asides(findings: Findings, output: str) -> Iterator[Aside]:
    for start, end in findings.get("falsehoods", ()):
        yield Aside("Contradicts the original", output[start:end])


LEAKS = LeakSource(asides=_asides)
