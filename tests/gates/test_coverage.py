"""What was not read counts against a gate, and a sound run passes."""

import pytest

import spia_eval
from spia_eval import Evaluation, InputError, Metric, ratio
from tests.gates.corpus import ROWS, audit, masked, passing
from tests.helpers import NAMES, calls, score_spans

GREEK = "Καλησπέρα, με λένε Ελένη Παπαδάκη και μένω σε ένα μικρό χωριό κοντά στα Χανιά."


class Callers:
    """Judges only the documents of Ana and Tomas."""

    name = "callers"
    metrics = (
        Metric("gone", "Gone", "Names gone.", ratio("gone", "names"), "names", watched=True),
    )

    def evaluate(self, case):
        known = "Ana" in case.document.text or "Tomas" in case.document.text
        return Evaluation({"names": known, "gone": known, "strangers": not known})

    def forfeit(self, document):
        return {"names": 1, "gone": 0}

    def unjudged(self, metric, totals):
        return {"with a stranger": totals["strangers"]}


def test_a_gate_fails_on_under_half_of_the_documents_unless_that_is_lowered():
    def gates(**options):
        run = spia_eval.run("oracle", calls(), evaluators=Callers(), fail_under="gone=1", **options)
        return run.summary.gates

    (usual,) = gates(out="before")
    assert (usual.passed, usual.tested, usual.coverage) == (False, 1, 2 / 6)
    assert "rests on 2 of 6 documents (33%), and not on 4 with a stranger" in usual.reason
    assert [gate.passed for gate in gates(fail_on_drop="before")] == [False, False]
    assert [gate.passed for gate in gates(fail_on_drop="before", min_coverage=0.3)] == [True, True]


def test_documents_in_which_the_adversary_finds_nobody_are_not_covered():
    def adversary(text):
        facts = [{"tag": "NAME", "keyword": name, "certainty": 5} for name in NAMES if name in text]
        return [{"description": "The writer", "PIIs": facts}] if facts else []

    rows = [*ROWS[:3], *({"id": f"n{n}", "text": f"Bed {n} is made."} for n in range(4))]
    run = audit(rows, masked, evaluators="inference", adversary=adversary, fail_under="cpr=0.9")
    (gate,) = run.summary.gates
    assert (gate.passed, gate.tested, gate.coverage) == (False, 1, 3 / 7)


def test_an_unread_language_is_charged_whatever_the_least_coverage():
    run = audit([*ROWS, {"id": "el", "text": GREEK}], masked, min_coverage=0)
    (gate,) = run.summary.gates
    assert (gate.passed, gate.coverage) == (False, 6 / 7)
    assert "not on 1 in Greek" in gate.reason


def test_a_batch_with_nothing_to_remove_passes():
    run = audit(["The lamp is broken again.", "When does the shop open?"], "none")
    assert (run.exit_code, run.summary.gates[0].coverage) == (0, 1)


def test_references_are_gated_only_where_nothing_else_ran():
    before = score_spans({"none": "none", "old": masked}, out="before")
    gates = {"fail_under": "er_di=1", "fail_on_drop": before, "fail_on_new_leak": before}
    run = score_spans({"none": "none", "oracle": "oracle", "mine": masked}, **gates)
    assert (run.exit_code, set(passing(run))) == (0, {"mine"})
    assert score_spans(["none", "oracle"], fail_under="er_di=1").exit_code == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_coverage": 50}, "share from 0 to 1"),
        ({"fail_under": "leaked=0.2"}, "can pass on a leak"),
    ],
)
def test_a_gate_that_cannot_mean_what_it_says_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        score_spans("none", **options)
