import json
import re

import pytest

import spia_eval
from spia_eval import Run
from spia_eval.stats.comparison import compare_results
from spia_eval.stats.tally import scored_results
from spia_eval.store.folder import open_run
from tests.helpers import invoke
from tests.report import methods
from tests.report.builders import printed, prose, render, summary


def run(*chosen, **options):
    named = {each: getattr(methods, each, each) for each in chosen}
    return spia_eval.run(named, jobs=1, progress=False, **options)


@pytest.fixture(scope="module")
def among(tmp_path_factory):
    """One run of every method, from which some are picked and compared."""
    folder = tmp_path_factory.mktemp("verdicts")
    every = "none names plain_phones all_but_one everything gives_up deletes oracle".split()  # noqa: SIM905
    tickets = methods.tickets(folder / "tickets.jsonl")
    finished = run(*every, datasets=tickets, evaluators="spans,utility", out=folder / "run")
    scored = {pair[0].method: pair for pair in scored_results(open_run(finished.folder))}

    def pick(*chosen):
        pairs = [scored[each] for each in chosen]
        comparison = compare_results(pairs, baseline=None, seed=0)
        return Run(summary(*(result for result, _ in pairs), comparison=comparison), None)

    return pick


def verdict(finished):
    (only,) = json.loads(finished.to_json())["comparison"]["verdicts"]
    return only


def test_the_best_usable_method_is_tested_against_each_other_whatever_their_order(among):
    finished = among("none", "names", "all_but_one", "everything", "oracle")
    found = verdict(finished)
    assert (found["dataset"], found["best"]) == (finished.results[0].dataset, "everything")
    assert found["tied_with"] == ["all_but_one"]
    assert found["references"] == ["none", "oracle"]
    assert list(found["ranking"]) == ["everything", "all_but_one", "names"]
    for shown in (printed(finished.summary), render(finished.summary, "markdown")):
        assert shown.index("everything and all_but_one cannot be told apart") < shown.index("ER_di")


def test_a_real_lead_comes_with_its_cost_and_what_is_left(among):
    finished = among("names", "plain_phones")
    assert (verdict(finished)["best"], verdict(finished)["tied_with"]) == ("plain_phones", [])
    said = prose(printed(finished.summary))
    kept = [f"{r.metrics['rouge_l'].value:.0%} with {r.method}" for r in finished.results[::-1]]
    assert "plain_phones protects most" in said
    assert "Its lead over names is real on this figure" in said
    assert ", ".join(kept) in said
    assert "12 of 36 documents kept a direct identifier" in said
    assert "Fix first: phone numbers (12 direct identifiers in 12 documents)" in said
    assert "plain_phones protects most" in finished._repr_html_()


def test_neither_failing_nor_deleting_wins(among):
    finished = among("gives_up", "deletes", "plain_phones")
    assert finished.results[0].metrics["token_recall"].value == 1
    found = verdict(finished)
    assert (found["best"], found["tied_with"]) == ("plain_phones", [])
    assert list(found["unranked"]) == ["deletes"]


def test_reference_lines_alone_have_no_winner(among):
    finished = among("none", "oracle")
    assert verdict(finished)["best"] is None
    assert "Only reference lines were run" in printed(finished.summary)


def test_an_adversary_that_finds_nobody_names_no_winner():
    finished = run("names", "everything", datasets=methods.tickets(count=6), adversary=lambda _: [])
    assert verdict(finished)["best"] is None
    assert "No method can be recommended" in printed(finished.summary)


def test_the_default_output_fits_a_screen_and_verbose_has_the_rest():
    finished = run("none", "names", "oracle", datasets=methods.tickets(), adversary=methods.reader)
    assert verdict(spia_eval.compare([finished.folder])) == verdict(finished)
    brief = invoke("report", finished.folder).stdout
    verbose = invoke("report", finished.folder, "--verbose").stdout
    assert len(brief.splitlines()) <= 40
    assert "recovers 100% from untouched text" in prose(brief)
    parts = re.findall(r"^ +(never seen|taken away|leaked)\D+\S+ +(\S+)", brief, re.MULTILINE)
    assert parts == [("never seen", "0.000"), ("taken away", "0.500"), ("leaked", "0.500")]
    assert "except" not in brief
    for words in ("Signatures", "Not measured", "names minus none", "Token precision", "widen"):
        assert words in verbose
        assert words not in brief
