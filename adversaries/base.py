"""The Adversary protocol: a reader that lists the people in a text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, Protocol

if TYPE_CHECKING:
    from adversaries.models.client import PlannedCall
    from adversaries.profile import Subject

# workers: pickled to worker processes and given batches, so it loads its model lazily, there.
# isolated: a user's code, in processes of its own, with one document a call and `--timeout`.
# threads: called from `--concurrency` threads, one document a call.
# inline: called on the main thread with many documents; each answer is stored as it is yielded.
Execution = Literal["workers", "isolated", "threads", "inline"]
# The model calls that something would make, for a dry run.
PlannedCalls = list["PlannedCall"]


@dataclass(frozen=True)
class AdversaryTraits:
    execution: Execution
    # ISO 639-1 codes. None stands for any.
    languages: tuple[str, ...] | None = None
    # The attributes that it can read. None stands for whichever it is asked for.
    tags: tuple[str, ...] | None = None
    # If not, it loses facts to a paraphrase that keeps them.
    follows_rewording: bool = True
    # It takes disguises off a text itself. Under `strict`, that is done for any other.
    recovers: bool = False
    # Its signature tells all that changes its answers, so the runner stores them.
    cached: bool = False
    # Its answers were made elsewhere, so an empty one may stand for a failure.
    saved: bool = False
    # By code, what every result that it reads for must be warned of.
    warnings: Mapping[str, str] = field(default_factory=dict)
    # By dataset, what a reader of its figures there should know.
    notes: Mapping[str, str] = field(default_factory=dict)

    def reads(self, tag: str) -> bool:
        return self.tags is None or tag in self.tags


class Guesser(Protocol):
    """Guesses QuasiLeak-Bench's attributes from a message alone."""

    follows_rewording: bool = True

    def signature(self) -> Mapping[str, str]: ...

    def guess(self, text: str) -> dict[str, str]:
        """Its best guess by attribute. Raises DocumentError; a failure is never "no guess"."""

    def planned_calls(self, text: str) -> PlannedCalls: ...


class Adversary(Protocol):
    """It is given the text and nothing else."""

    traits: AdversaryTraits
    # Raised when its answers change. Runs are compared by it.
    version: str = "1"

    def signature(self) -> Mapping[str, str]:
        """Everything that changes its answers. The key `adversary` is its name.

        Keys that end in `_code` are hashes of our own source, for the cache alone.
        """

    def infer(self, texts: Sequence[str]) -> list[list[Subject]]:
        """The people of each text. Raises DocumentError; never answers "nobody" for a failure."""

    def planned_calls(self, text: str) -> PlannedCalls:
        return []

    def guesser(self) -> Guesser | None:
        return None
