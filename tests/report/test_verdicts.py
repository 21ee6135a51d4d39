import json
import random
import re

import pytest

import spia_eval
from spia_eval import Run
from spia_eval.stats.comparison import compare_results
from spia_eval.stats.tally import Tally, scored_results
from spia_eval.store.folder import open_run
from spia_eval.store.schema import Record, StoredEvaluation
from tests.helpers import invoke
from tests.report import methods
from tests.report.builders import printed, prose, render, summary
from tests.stats.builders import result_of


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
    kept = [
        f"{r.metrics['meaning_kept'].value:.0%} with {r.method}" for r in finished.results[::-1]
    ]
    assert "plain_phones protects most" in said
    assert "No usable method here is safe enough" in said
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


def rewriter(method, cpr, meaning, faithful=1, *, dataset="tab", documents=40):
    """Documents scatter around `cpr`, each method in its own way."""
    tally, scatter = Tally(), random.Random(method)
    noise = [scatter.choice((-1, 1)) for _ in range(documents // 2)]
    for number, shift in enumerate(noise + [-each for each in noise]):
        kept = {"compared_texts": 1, "meaning_kept": meaning, "faithful": faithful}
        one = Record(dataset=dataset, method=method, id=f"{number:03}", text="")
        one.evaluations = {
            "inference": StoredEvaluation(counts={"labels": 10, "score": 10 * (1 - cpr) + shift}),
            "utility": StoredEvaluation(counts=kept | {"texts": 1, "rouge_l": 1 - meaning}),
        }
        tally.add(one)
    return result_of(tally, method, dataset, ("inference", "utility")), tally


def weighed(*scored):
    comparison = compare_results(scored, baseline=None, seed=0)
    return Run(summary(*(result for result, _ in scored), comparison=comparison), None)


def test_a_method_that_lies_or_keeps_little_is_never_recommended():
    finished = weighed(
        rewriter("liar", 0.9, 0.6, faithful=0.3),
        rewriter("cutter", 0.9, 0.3),
        rewriter("good", 0.7, 0.55),
        rewriter("masker", 0.4, 0.75),
    )
    found, said = verdict(finished), prose(printed(finished.summary))
    assert (found["best"], list(found["unranked"])) == ("good", ["liar", "cutter"])
    assert (found["utility_metric"], found["frontier"]) == ("meaning_kept", ["good", "masker"])
    assert "Its lead over masker is real with this adversary" in said
    assert "liar: most of its outputs say something false" in said


@pytest.mark.parametrize(
    ("cpr", "meaning", "documents", "best"),
    [(0.69, 0.8, 40, "other"), (0.68, 0.605, 40, "top"), (0.2, 0.95, 2, "top")],
)
def test_a_tie_goes_to_the_more_useful_but_not_at_any_price(cpr, meaning, documents, best):
    finished = weighed(
        rewriter("top", 0.7, 0.6, documents=documents),
        rewriter("other", cpr, meaning, documents=documents),
    )
    found = verdict(finished)
    assert (found["best"], len(found["tied_with"])) == (best, 1)
    assert not re.search("lead|protects most", printed(finished.summary))


@pytest.mark.parametrize(
    ("on_posts", "line"),
    [
        (0.3, "a is best overall: first on tab and first on panorama."),
        (0.6, "a is best overall: first on tab and tied for first on panorama."),
        (0.9, "depends on the dataset: a on tab (European Court of Human Rights cases); b on"),
    ],
)
def test_one_line_on_top_covers_all_datasets(on_posts, line):
    finished = weighed(
        rewriter("a", 0.6, 0.7),
        rewriter("b", 0.3, 0.7),
        rewriter("a", 0.6, 0.7, dataset="panorama"),
        rewriter("b", on_posts, 0.7, dataset="panorama"),
    )
    assert line in prose(printed(finished.summary).split("\n\n")[1])
