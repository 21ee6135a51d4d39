import pytest
from hypothesis import given
from hypothesis import strategies as st

from adversaries.profile import Ratings
from adversaries.support.errors import DocumentError
from spia_eval.documents import Document, Output
from spia_eval.evaluators.base import Case
from spia_eval.evaluators.utility import UtilityEvaluator, rouge
from tests.spans.helpers import score, totals, values

DOCUMENT = Document("d", "Ana works in Leeds")
STRICT = UtilityEvaluator("strict")

pieces = ["running", "runs", "Cats", "cat's", "İzmir", "café", "K", "1995", "_", " ", "\n", "-"]
texts = st.lists(st.sampled_from(pieces) | st.text(max_size=4), max_size=20).map("".join)


class FixedJudge:
    def __init__(self, ratings):
        self.ratings = ratings

    def rate(self, original, anonymized):
        if self.ratings is None:
            raise DocumentError("no readable reply")
        return self.ratings


@given(texts, texts)
def test_rouge_l_is_rouge_scores(original, output):
    from rouge_score.rouge_scorer import RougeScorer

    theirs = RougeScorer(["rougeL"], use_stemmer=True).score(original, output)["rougeL"].fmeasure
    assert rouge.rouge_l(original, output, "paper") == pytest.approx(theirs, abs=1e-12)


@pytest.mark.parametrize(
    ("original", "output", "strict", "paper"),
    [
        ("Иван живёт в Москве", "ИВАН живёт в Москве", 1, 0),
        ("Иван живёт в Москве", "<PERSON> живёт в Москве", 0.75, 0),
        ("我住北京", "我住上海", 0.5, 0),
        ("नमस्ते दुनिया", "नमस्ते मित्र", 0.5, 0),
        ("Şensoy runs a café", "<PERSON> running a café", 0.75, 0.75),
        ("🙂", "🙂", 1, 0),
        ("Ana works", "", 0, 0),
    ],
)
def test_strict_keeps_other_scripts(original, output, strict, paper):
    measured = [rouge.rouge_l(original, output, protocol) for protocol in ("strict", "paper")]
    assert measured == [strict, paper]


def test_a_very_long_pair_goes_in_windows(monkeypatch):
    monkeypatch.setattr(rouge, "_LARGEST_EXACT", 0)
    words = [str(number % 997) for number in range(30_000)]
    output = ["x" if number % 10 == 0 else word for number, word in enumerate(words)]
    assert rouge.rouge_l(" ".join(words), " ".join(output), "strict") == pytest.approx(0.9)


def test_utility_is_the_mean_of_the_three():
    evaluator = UtilityEvaluator("strict", FixedJudge(Ratings(readability=9, meaning=6)))
    measured = score([DOCUMENT], ["<PERSON> works in Leeds"], evaluator)
    wanted = {"rouge_l": 0.75, "readability": 0.9, "meaning": 0.6, "utility": 0.75}
    assert {name: measured[name] for name in wanted} == pytest.approx(wanted)


def test_without_a_judge_nothing_is_rated():
    measured = score([DOCUMENT], [DOCUMENT.text], STRICT)
    keyless = {"rouge_l": 1, "meaning_kept": 1, "faithful": 1}
    assert measured == keyless | {"readability": None, "meaning": None, "utility": None}


def test_a_judges_failure_keeps_rouge_l_and_rates_nothing():
    evaluator = UtilityEvaluator("strict", FixedJudge(None))
    evaluation = evaluator.evaluate(Case(DOCUMENT, Output(DOCUMENT.text)))
    measured = values(evaluator, evaluation.counts)
    assert "no readable reply" in evaluation.failure
    assert (measured["rouge_l"], measured["utility"]) == (1, None)


def test_an_empty_output_gets_the_lowest_ratings_without_a_call():
    measured = score([DOCUMENT], [" "], UtilityEvaluator("strict", FixedJudge(None)))
    assert (measured["rouge_l"], measured["readability"], measured["meaning"]) == (0, 0.1, 0.1)


def test_a_failure_never_helps_a_gate_on_utility():
    evaluator = UtilityEvaluator("strict", FixedJudge(None))
    assert max(values(evaluator, evaluator.forfeit(DOCUMENT)).values()) == 0.1


@pytest.mark.parametrize(
    ("output", "warned"),
    [("", True), ("<PERSON> [REDACTED] in XXXXX", True), ("<PERSON> works in <LOC>", False)],
)
def test_little_text_left_is_a_caveat(output, warned):
    caveats = STRICT.caveats(totals(STRICT, [DOCUMENT], [output]))
    assert [caveat.code for caveat in caveats] == ["little_text_left"] * warned
