"""What `spia-eval qlb score`, `shift`, `explain` and `validate` do with saved predictions."""

from collections.abc import Sequence
from dataclasses import dataclass

from adversaries.support.errors import InputError, first_few, unknown_name
from qlb import Message, Parameters, explain
from qlb.account import Account
from spia_eval.datasets.qlb_corpus import BOTH_ARMS, Corpus, read_corpus
from spia_eval.datasets.qlb_rows import ARMS
from spia_eval.files.source import PathLike
from spia_eval.runs.detection.results import Scorer, Shift
from spia_eval.runs.detection.submissions import Submission, SubmissionProblem
from spia_eval.store.schema import Result


@dataclass(frozen=True)
class MessageChoice:
    """Which messages, and for a policy-shift set under which of its policies."""

    dataset: PathLike
    limit: int | None = None
    policy: str | None = None

    def under_one_policy(self) -> tuple[Corpus, list[Message]]:
        if self.policy is not None and self.policy not in ARMS:
            raise unknown_name("policy", self.policy, ARMS)
        corpus = read_corpus(self.dataset, [ARMS[self.policy]] if self.policy else None, self.limit)
        messages, *other_arms = corpus.arms.values()
        if other_arms:
            raise InputError(
                f"{self.dataset} has two policies for each message. Choose one with --policy "
                "original or --policy reassigned, or score both with `spia-eval qlb shift`."
            )
        return corpus, messages


def score_file(choice: MessageChoice, path: PathLike, parameters: Parameters, seed: int) -> Result:
    corpus, messages = choice.under_one_policy()
    return Scorer(corpus, parameters, seed).score(Submission(path, corpus).detections(messages))


def score_shift(
    choice: MessageChoice, paths: tuple[PathLike, PathLike], parameters: Parameters, seed: int
) -> Shift:
    """The original arm may be cut from predictions for a larger set."""
    corpus = read_corpus(choice.dataset, BOTH_ARMS, choice.limit)
    before, after = corpus.arms.values()
    original = Submission(paths[0], corpus, may_have_more=True).detections(before)
    reassigned = Submission(paths[1], corpus).detections(after)
    return Scorer(corpus, parameters, seed).shift(original, reassigned)


def explain_file(
    choice: MessageChoice, path: PathLike, parameters: Parameters, wanted: Sequence[str]
) -> list[Account]:
    """For the wanted ids, each whole or a part that only one id has; or else for every message."""
    corpus, messages = choice.under_one_policy()
    ids = {_resolved(part, corpus) for part in wanted}
    chosen = [message for message in messages if not ids or message.id in ids]
    return [explain(d.score(parameters)) for d in Submission(path, corpus).detections(chosen)]


def validate_file(choice: MessageChoice, path: PathLike) -> tuple[int, list[SubmissionProblem]]:
    """The number of messages, and every fault of the file's rows and groups."""
    corpus = read_corpus(choice.dataset, None, choice.limit)
    messages = next(iter(corpus.arms.values()))
    submission = Submission(path, corpus)
    return len(messages), [*submission.faults, *submission.invalid_items(messages)]


def _resolved(part: str, corpus: Corpus) -> str:
    ids = corpus.ids
    found = [part] if part in ids else [id for id in ids if part in id]
    if len(found) != 1:
        raise InputError(
            f"{part!r} is {'part of several ids' if found else 'no id'} in {corpus.name}. "
            f"Give one of: {first_few(map(repr, found or ids), 3)}."
        )
    return found[0]
