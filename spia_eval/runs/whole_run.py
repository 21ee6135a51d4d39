"""The steps that need every document: the cross-checks, and the evaluators' `combine`."""

import heapq
import pickle
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import starmap

from adversaries.identifiers.kinds import plural
from adversaries.support.cache import cache_folder
from adversaries.support.errors import InputError
from spia_eval.evaluators.base import Caveat, Evaluation
from spia_eval.files.spool import Spool
from spia_eval.runs.crosscheck.index import KeyIndex
from spia_eval.runs.crosscheck.order import SUSPECTS, Suspect, check_order
from spia_eval.runs.finishing import Draft
from spia_eval.runs.plan import Plan
from spia_eval.runs.work import OutputSet, Trial, pack_score, unpack_score


class ScoredCorpus:
    """Takes every trial, and then gives their drafts in the same order. They wait on disk."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._combining = {each.name: each for each in plan.evaluators if each.combines}
        # The temporary folder may itself be in memory.
        on_disk = partial(Spool, str(cache_folder("spool")), held=1)
        self._waiting = on_disk()
        self._first_steps: dict[tuple[str, OutputSet], Spool] = defaultdict(on_disk)
        self._index = KeyIndex()
        self._numbers: dict[OutputSet, int] = {}
        # Heaps of the outputs that fit their originals least: minus the fit, minus the position.
        self._suspects: dict[OutputSet, list[tuple[float, int]]] = defaultdict(list)

    def add(self, trial: Trial) -> None:
        output_set = trial.output_set
        number = self._numbers.setdefault(output_set, len(self._numbers))
        fit, in_id = self._cross_check(trial, number)
        combined = [name for name in self._combining if self._keep_first_step(trial, name)]
        trial.readings = ()
        at = self._waiting.append((pickle.dumps(trial), number, trial.document.id, combined, in_id))
        if fit is not None:
            suspects = self._suspects[output_set]
            push = heapq.heappush if len(suspects) < SUSPECTS else heapq.heappushpop
            push(suspects, (-fit, -at))

    def drafts(self) -> Iterator[Draft]:
        """Raises InputError if outputs are out of step."""
        copies = set(self._copies())
        finals = {
            (name, self._numbers[output_set]): iter(
                self._combining[name].combine(partial(starmap, Evaluation, steps))
            )
            for (name, output_set), steps in self._first_steps.items()
        }
        matches = self._index.matches()
        matched_at, matched = next(matches, (-1, {}))
        for position, (trial, number, id, combined, in_id) in enumerate(self._waiting):
            found = matched if position == matched_at else {}
            draft = Draft(trial, {}, found, in_id, (number, id) in copies)
            if position == matched_at:
                matched_at, matched = next(matches, (-1, {}))
            for name in combined:
                if (final := next(finals[name, number], None)) is None:
                    raise InputError(f"`combine` of {name} gave too few evaluations.")
                draft.finals[name] = final
            yield draft

    def caveats(self, dataset: str, method: str) -> Iterator[Caveat]:
        for output_set, number in self._numbers.items():
            if output_set[:2] == (dataset, method) and (found := self._index.by_chance[number]):
                kinds = ", ".join(f"{plural(kind)}: {n:,}" for kind, n in sorted(found.items()))
                yield Caveat(
                    "surrogates_match_by_chance",
                    f"Some surrogates are also in other documents' originals ({kinds}). That is "
                    "about as many as chance gives, so they are not counted as leaks.",
                )

    def close(self) -> None:
        self._index.close()
        for each in (self._waiting, *self._first_steps.values()):
            each.close()

    def _cross_check(self, trial: Trial, number: int) -> tuple[float | None, list[str]]:
        """How well the output fits its original, if that is in doubt, and what its id holds."""
        if (keying := self._plan.keying) is None:
            return None, []
        packed = trial.scores.pop(keying.name, None)
        if packed:
            found = unpack_score(packed).findings
        else:
            # A document that failed can still turn up in another's output, and its id in a list.
            own = keying.own_keys(trial.document)
            found = {"own": own, "in_id": keying.in_id(trial.document, own)}
        if trial.output_set[1:] == (self._plan.methods[0].label, 0):
            self._index.add_original(trial.document.id, found.get("own", {}))
        self._index.add_output(len(self._waiting), number, found.get("new", ()))
        return found.get("fit"), found.get("in_id", [])

    def _keep_first_step(self, trial: Trial, name: str) -> bool:
        first = unpack_score(trial.scores[name]) if name in trial.scores else None
        if first is None or (first.unchecked and not first.counts):
            return False
        self._first_steps[name, trial.output_set].append(
            (first.counts, first.findings, first.failure)
        )
        # The final evaluation takes its place, but for why it is not whole.
        del trial.scores[name]
        if first.failure or first.unchecked:
            trial.scores[name] = pack_score(replace(first, counts={}, findings={}))
        return True

    def _copies(self) -> Iterator[tuple[int, str]]:
        """The number of its set, and the id, of each output that is a copy of another document."""
        datasets = {each.name: each for each in self._plan.datasets}
        for output_set, heap in self._suspects.items():
            trials = (pickle.loads(self._waiting[at][0]) for at in sorted(-at for _, at in heap))
            suspects = [Suspect(t.document.id, t.document.text, t.output.text) for t in trials]
            for id in check_order(suspects, datasets[output_set.dataset], output_set.method):
                yield self._numbers[output_set], id
