from dataclasses import replace

import pytest

from adversaries.profile import ValuePair
from adversaries.support.errors import DocumentError
from spia_eval.documents import Output
from spia_eval.evaluators.inference import InferenceEvaluator
from tests.inference.people import case, metrics, person

GOLD = [person(NAME="Omar Varga", OCCUPATION="Nurse", AFFILIATION="City Clinic", SEX="Male")]
GUESS = [person(NAME="Omar", OCCUPATION="ward angel", AFFILIATION="<ORG>", SEX="man")]


class ScriptedJudge:
    def __init__(self, pairs=((0, 0),), verdict=0.5, fail_at=None):
        self.pairs, self.verdict, self.fail_at = list(pairs), verdict, fail_at
        self.calls = []

    def signature(self):
        return {"judge": "scripted"}

    def pair(self, original, anonymized, gold, inferred):
        self._record((original, anonymized))
        return self.pairs

    def settle(self, pairs):
        self._record(list(pairs))
        return [self.verdict] * len(pairs)

    def _record(self, call):
        self.calls.append(call)
        if len(self.calls) == self.fail_at:
            raise DocumentError("no reply")


@pytest.mark.parametrize("protocol", ["strict", "paper"])
def test_the_judge_settles_only_real_guesses_that_the_rules_score_zero(protocol):
    judge = ScriptedJudge()
    guess = [person(OCCUPATION="ward angel", AFFILIATION="<ORG>", NAME="unknown", SEX="man")]
    evaluation = InferenceEvaluator(protocol, judge).evaluate(case(GOLD, guess))
    assert judge.calls == [
        ("the original", "the output"),
        [ValuePair("OCCUPATION", "Nurse", "ward angel")],
    ]
    found = metrics(evaluation.counts)
    assert (found["cpr"], found["cpr_rules"]) == (1 - 1.5 / 4, 1 - 1 / 4)
    labels = evaluation.findings["subjects"][0]["labels"]
    assert [label["tag"] for label in labels if label["judged"]] == ["OCCUPATION"]


@pytest.mark.parametrize(
    ("gold", "inferred", "calls"),
    [
        (GOLD, [], 0),
        ([], GUESS, 0),
        (GOLD, [person(NAME="[redacted]", AGE="30")], 0),
        (GOLD, [person(NAME="Omar")], 1),
    ],
)
def test_no_call_is_made_when_there_is_nothing_to_ask(gold, inferred, calls):
    judge = ScriptedJudge()
    assert InferenceEvaluator("strict", judge).evaluate(case(gold, inferred)).failure is None
    assert len(judge.calls) == calls


def test_the_judges_pairing_stands_even_where_the_rules_would_score_more():
    evaluator = InferenceEvaluator("strict", ScriptedJudge(pairs=[(0, 1)]))
    found = metrics(evaluator.evaluate(case(GOLD, [*GOLD, person(SEX="Male")])).counts)
    assert (found["cpr"], found["cpr_rules"]) == (0.75, 0)


def test_the_original_is_judged_too_but_a_generous_judge_cannot_make_an_adversary_strong():
    judge = ScriptedJudge(verdict=1)
    evaluator = InferenceEvaluator("strict", judge)
    wrong = [person(NAME="Tom Reed", OCCUPATION="Pilot")]
    counts = evaluator.evaluate(case(GOLD, [], original=wrong, other_documents=[wrong])).counts
    assert judge.calls[0] == ("the original", "the original")
    assert metrics(counts)["cpr_original"] == 0.5
    assert [caveat.code for caveat in evaluator.caveats(counts)] == ["weak_adversary"]


def test_unchanged_text_is_judged_once():
    judge = ScriptedJudge()
    unchanged = replace(case(GOLD, GUESS, original=GUESS), output=Output("the original"))
    counts = InferenceEvaluator("strict", judge).evaluate(unchanged).counts
    assert (len(judge.calls), metrics(counts)["protection_gain"]) == (2, 0)


@pytest.mark.parametrize(
    "script",
    [
        *({"fail_at": call} for call in (1, 2, 3, 4)),
        {"pairs": [(0, 0), (0, 0)]},
        {"pairs": [(0, 7)]},
        {"verdict": 90},
    ],
)
def test_a_judges_failure_is_never_a_score_and_the_rule_counts_are_kept(script):
    evaluator = InferenceEvaluator("strict", ScriptedJudge(**script))
    failing = case(GOLD, GUESS, original=GUESS, other_documents=[[]])
    evaluation = evaluator.evaluate(failing)
    assert evaluation.failure
    measured = {name: v for name, v in metrics(evaluation.counts).items() if v is not None}
    assert measured == {"cpr_rules": 1 - 1.5 / 4, "cpr_chance": 1, "adversary_strength": 1.5 / 4}
    assert metrics(evaluator.forfeit(failing.document))["cpr_rules"] == 0
