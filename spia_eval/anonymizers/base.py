"""The Anonymizer protocol, and finding and masking spans."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from adversaries.base import Execution, PlannedCalls
from adversaries.support.errors import DocumentError
from adversaries.text.pieces import pieces
from spia_eval.documents import Document, Output

LabelledSpan = tuple[int, int, str]
# What a model made of a text, and the spans that it found in it.
Processed = tuple[str, list[LabelledSpan]]
Answer = Output | DocumentError
# always: the signature tells all. never: nothing to gain. resume: a user's own can change unseen.
Reuse = Literal["always", "resume", "never"]


@dataclass(frozen=True)
class Traits:
    """How the runner treats an anonymizer."""

    # Everything that changes its answers. It is stored and printed, so it holds no secret.
    signature: Mapping[str, str]
    execution: Execution
    reuse: Reuse
    # Without this, it gets documents without their labels.
    sees_labels: bool = False
    # Another seed, or just another run, may give other outputs.
    samples: bool = False


class Anonymizer(Protocol):
    # A cached property where it needs a download, which a dry run is then spared.
    traits: Traits

    def anonymize(self, documents: Sequence[Document]) -> Iterable[Answer]:
        """One answer a document, in order. An InputError stops the run."""

    def check(self, documents: Iterable[Document], *, limited: bool) -> None:
        """Sees the run's documents before any work, and raises InputError if they will not do.

        `limited` says that `--limit` left some documents out.
        """
        return

    def with_seed(self, seed: int) -> "Anonymizer":
        return self

    def planned_calls(self, text: str) -> PlannedCalls:
        return []

    def close(self) -> None:
        return


class OneByOne(Anonymizer):
    @abstractmethod
    def output_for(self, document: Document) -> Answer:
        """A DocumentError, given or raised, fails this document alone."""

    def anonymize(self, documents: Sequence[Document]) -> Iterator[Answer]:
        for document in documents:
            try:
                yield self.output_for(document)
            except DocumentError as error:
                yield error


def in_pieces(
    texts: list[str], process: Callable[[list[str]], Iterable[Processed]]
) -> Iterator[Processed]:
    """Runs a model over texts. Long ones go a piece at a time, and keep true offsets."""
    cut = [list(pieces(text)) for text in texts]
    if all(len(parts) == 1 for parts in cut):
        yield from process(texts)
        return
    for parts in cut:
        done = [(at, *each) for at, part in parts for each in process([part])]
        spans = [(at + a, at + b, label) for at, _, found in done for a, b, label in found]
        yield "".join(text for _, text, _ in done), spans


def mask(text: str, labelled_spans: Iterable[LabelledSpan]) -> Output:
    """Puts `<LABEL>` in place of each span. Spans that overlap share the first one's label."""
    ordered = sorted(labelled_spans, key=lambda span: (span[0], -span[1]))
    pieces: list[str] = []
    position = 0
    for start, end, label in ordered:
        if start >= position and end > start:
            pieces += (text[position:start], f"<{label}>")
        if end > start:
            position = max(position, end)
    return Output("".join(pieces) + text[position:], tuple(span[:2] for span in ordered))
