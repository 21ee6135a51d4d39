"""The people in these texts are fictional."""

from pathlib import Path

import pytest

import spia_eval
from adversaries.meaning.rewrite import Rewrite
from adversaries.models.hub import HubModel
from spia_eval.documents import Document, Output
from spia_eval.evaluators.base import Case
from spia_eval.evaluators.utility import UtilityEvaluator

EVALUATOR = UtilityEvaluator("strict")
TEXT = "Ida Brandt sued Omar Reyes, and Mr Reyes paid Ida."
GERMAN = "Frau Brandt wohnt seit drei Jahren in Kassel und arbeitet dort in einer Bäckerei."


def evaluate(original, output):
    return EVALUATOR.evaluate(Case(Document("d", original), Output(output)))


@pytest.mark.parametrize(
    ("original", "output", "warnings"),
    [
        ('{"to": "ida@example.org", "n": 2}', '{"to": <EMAIL>, "n": 2}', ["broken_json"]),
        ('{"to": "ida@example.org", "n": 2}', '{"to": "<EMAIL>", "n": 2}', []),
        ("[urgent] call Ida today", "[urgent] call <PERSON> today", []),
        (TEXT, "<PERSON_1> sued <PERSON_1>, and <PERSON_1> paid <PERSON_1>.", ["merged_people"]),
        (TEXT, "[NAME_1] sued [NAME_2], and [NAME_2] paid [NAME_2].", ["merged_people"]),
        (TEXT, "<PERSON_1> sued <PERSON_2>, and <PERSON_2> paid <PERSON_1>.", []),
        (TEXT, "<PERSON> sued <PERSON>, and <PERSON> paid <PERSON>.", []),
    ],
)
def test_spoilt_outputs_are_warned_of(original, output, warnings):
    assert [each.code for each in EVALUATOR.caveats(evaluate(original, output).counts)] == warnings


def test_another_language_gets_a_figure_only_where_no_model_is_needed():
    masked = evaluate(GERMAN, GERMAN.replace("Kassel", "<LOCATION>"))
    assert 0.8 < masked.counts["meaning_kept"] < 1
    reworded = evaluate(GERMAN, "Eine Frau lebt schon lange in der Stadt und backt dort Brot.")
    assert "German" in reworded.unchecked
    assert "rouge_l" in reworded.checked_counts
    assert not {"meaning_kept", "faithful"} & set(reworded.counts)


def test_without_the_model_only_reworded_outputs_are_void(monkeypatch):
    asked = []
    monkeypatch.setattr(HubModel, "is_available", lambda model: bool(asked.append(model)))
    Rewrite.of.cache_clear()
    assert evaluate(TEXT, TEXT.replace("Ida", "Eva")).counts["faithful"] == 1
    assert not asked
    evaluation = evaluate(TEXT, "One party took another to court and got the money.")
    Rewrite.of.cache_clear()
    [caveat] = EVALUATOR.caveats(evaluation.counts)
    assert (caveat.code, caveat.voids) == ("meaning_unchecked", ("meaning_kept", "faithful"))
    assert "meaning_kept" not in evaluation.counts
    assert not evaluation.reusable


def judged(judge, methods=None):
    rows = [{"id": "a", "text": TEXT}, {"id": "b", "text": "Omar Reyes went home."}]
    methods = methods or {"same": str}
    return spia_eval.audit(rows, methods, evaluators="utility", judge=judge, jobs=1).results


def test_a_function_is_a_judge_and_its_fault_is_no_rating():
    Path("mine.py").write_text(
        "def rate(original, output):\n"
        "    return {'readability': 8, 'meaning': 6 if 'Ida' in output else 60}\n"
    )
    [result] = judged("py:mine:rate")
    assert (result.metrics["meaning"].value, result.failed) == (0.6, 1)
    assert result.settings["judge"] == "py:mine:rate"
    assert "from 1 to 10" in str(result.failures)


def test_saved_ratings_go_to_their_own_method():
    methods = {"same": str, "upper": str.upper}
    Path("rated.csv").write_text(
        "id,method,readability,meaning\na,same,10,10\nb,same,10,8\na,upper,4,6\nb,upper,4,6\n"
    )
    results = judged("file:rated.csv", methods)
    assert [each.metrics["meaning"].value for each in results] == pytest.approx([0.9, 0.6])
    Path("rated.csv").write_text("id,readability,meaning\na,10,10\nb,10,8\n")
    assert judged("file:rated.csv")[0].metrics["readability"].value == 1
    with pytest.raises(spia_eval.InputError, match="no ratings for the method upper"):
        judged("file:rated.csv", methods)
    Path("rated.csv").write_text("id,readability,meaning\na,10,high\n")
    with pytest.raises(spia_eval.InputError, match=r"line 2.*from 1 to 10"):
        judged("file:rated.csv")
