import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import pytest

import spia_eval
from adversaries.support.errors import InputError
from spia_eval.report.chart_data import Charts
from spia_eval.report.drawing import write_chart
from spia_eval.report.escaping import one_line
from spia_eval.report.html import write_report
from spia_eval.store.schema import Comparison, Verdict
from tests.report import methods
from tests.report.builders import VALUES, WEAK, printed, result, summary

PAIR = summary(result(warnings=[WEAK]), result("mine", values=VALUES | {"cpr": 0.7}))


def chart(run_summary, kind=Charts.privacy_against_utility):
    charts = Charts(run_summary)
    return kind(charts, *charts.groups)


def texts(run_summary):
    """Those of the page's first chart."""
    write_report(run_summary, lambda _: [], "report.html")
    svg = re.search("<svg viewBox.*?</svg>", Path("report.html").read_text("utf-8"), re.DOTALL)[0]
    return [element.text.strip() for element in ElementTree.fromstring(svg).iter("text")]


@pytest.mark.parametrize(
    ("suffix", "opening"), [("svg", b"<?xml"), ("PNG", b"\x89PNG"), ("pdf", b"%PDF")]
)
def test_a_chart_is_the_same_whatever_the_users_matplotlib_settings(tmp_path, suffix, opening):
    first, second = tmp_path / f"1.{suffix}", tmp_path / f"2.{suffix}"
    write_chart(PAIR, first)
    with matplotlib.rc_context({"text.usetex": True, "axes.facecolor": "black"}):
        write_chart(PAIR, second)
        assert matplotlib.rcParams["text.usetex"]
    assert first.read_bytes().startswith(opening)
    assert first.read_bytes() == second.read_bytes()


def test_bad_requests_get_clear_errors(tmp_path):
    with pytest.raises(InputError, match=r"must end in \.svg, \.png or \.pdf"):
        write_chart(PAIR, tmp_path / "chart.jpg")
    with pytest.raises(InputError, match="nothing to chart"):
        write_chart(summary(result(values={"rouge_l": 0.5})), tmp_path / "chart.svg")
    assert not list(tmp_path.glob("chart*"))


def test_points_carry_their_intervals_and_voided_ones_are_told_apart():
    drawn = chart(PAIR, Charts.recall_against_cpr)
    weak, sound = (series.points[0] for series in drawn.series)
    assert sound.x == pytest.approx((0.711, 0.681, 0.751))
    assert sound.y == pytest.approx((0.7, 0.67, 0.74))
    assert (weak.voided, sound.voided) == (True, False)
    assert drawn.levels == [("untouched text", 0.407), ("chance", 0.828)]
    assert "hollow: voided" in texts(PAIR)


def test_the_frontier_joins_only_its_methods():
    verdict = Verdict(dataset="tab", ranking={"mine": 0.7, "presidio": 0.6}, frontier=["mine"])
    both = summary(*PAIR.results, comparison=Comparison(verdicts=[verdict]))
    assert chart(both).frontier == [(0.899, 0.7)]


def test_results_that_cannot_be_ranked_together_are_drawn_apart():
    apart = summary(result(), result("mine", settings={"adversary": "other"}))
    _, _, charts = Charts(apart).illustrations()[0]
    assert [[series.name for series in one.series] for one in charts] == [["presidio"], ["mine"]]


@pytest.mark.parametrize("name", [r"$\frac{$ 5$", "_hidden", "<b>&\x1b\ud800", "匿名 #url(#a)"])
def test_labels_stay_text(name, tmp_path):
    run_summary = summary(result(name, name))
    assert texts(run_summary).count(one_line(name)) == 2
    write_chart(run_summary, tmp_path / "chart.png")


def test_a_sweep_is_joined_in_its_order_and_each_adversary_is_shown_alone(tmp_path):
    def longer(text, than):
        return re.sub(rf"\w{{{than + 1},}}", "<WORD>", text)

    def blind_to_jobs(text):
        return methods.reader(text.replace("nurse", ""))

    finished = spia_eval.run(
        longer,
        methods.tickets(count=6),
        sweep="than=2,5,12",
        adversary=[methods.reader, blind_to_jobs],
        jobs=1,
        progress=False,
    )
    points = [(r.metrics["meaning_kept"].value, r.metrics["cpr"].value) for r in finished.results]
    assert [steps for _, steps in chart(finished.summary).sweeps] == [points]
    page = (finished.folder / "report.html").read_text("utf-8")
    assert len(re.search('d="([^"]*)" stroke="#[^>]*dasharray', page)[1].split()) == 3
    assert re.search("against [^<]*blind_to_jobs", page)
    assert re.search(r"(?s)blind_to_jobs.*CPR.* 0\.500", printed(finished.summary, width=200))


def test_the_page_needs_neither_matplotlib_nor_pandas():
    script = f"""
import sys
from spia_eval.report.html import write_report
from spia_eval.store.schema import RunSummary
write_report(RunSummary.model_validate_json({PAIR.model_dump_json()!r}), lambda _: [], "r.html")
sys.exit("matplotlib" in sys.modules or "pandas" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert "<svg" in Path("r.html").read_text("utf-8")


def test_published_results_are_drawn_where_they_have_both_figures():
    run_summary = summary(published=True)
    own, *theirs = chart(run_summary, Charts.recall_against_cpr).series
    assert (own.reference, sum(len(each.points) for each in theirs)) == (False, 19)
    assert all(each.reference and "another adversary" in each.name for each in theirs)
    # They have no ROUGE-L.
    assert len(chart(run_summary).series) == 1
