import csv
import io
import math
import re
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from adversaries.support.errors import InputError
from spia_eval import Run
from spia_eval.report.escaping import for_markdown, one_line
from spia_eval.report.tables import published_on
from tests.report.builders import HOSTILE, WEAK, compared, render, result, summary, summary_saying

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PAIR = summary(result(warnings=[WEAK]), result("mine"), comparison=compared())


def inline_tokens(markdown):
    return [child for token in MARKDOWN.parse(markdown) for child in token.children or ()]


def test_markdown_has_the_figures_the_differences_and_the_caveats():
    text = render(PAIR, "markdown", verbose=True)
    assert (
        "| Dataset | Method | Token recall | ER_di | ER_qi | CPR | IPR | 1-AAC | ROUGE-L |" in text
    )
    assert "| 0.614† (0.584, 0.654) |" in text
    assert "| tab | mine minus presidio | **+0.052** (-0.021, +0.083), p = 0.012 |" in text
    assert "| tab | each method | 0.407 (0.377, 0.447) | 0.828 (0.798, 0.868) |" in text
    assert WEAK.message in text
    assert "A stronger adversary would find more" in text


@pytest.mark.parametrize("format", ["markdown", "latex"])
def test_failures_are_named_in_the_row_itself(format):
    assert "presidio (3 failed)" in render(summary(result(failed=3)), format)


@pytest.mark.parametrize("text", HOSTILE)
def test_markdown_cells_stay_text(text):
    tokens = inline_tokens(render(summary_saying(text), "markdown"))
    assert {token.type for token in tokens} == {"text", "strong_open", "strong_close"}
    assert f"{one_line(text)} (1 failed)" in [token.content for token in tokens]


@given(st.text("ab1_*`[]()<>|&#;!\\~-+=.:/ \n\t", min_size=1).filter(str.strip))
def test_any_text_comes_back_from_markdown_unchanged(text):
    tokens = inline_tokens(f"- {for_markdown(text)}")
    assert [(token.type, token.content) for token in tokens] == [("text", one_line(text).strip())]


def test_csv_has_exact_values_differences_and_what_is_voided():
    first, second = csv.DictReader(io.StringIO(render(PAIR, "csv")))
    assert (first["method"], first["cpr"], first["utility"]) == ("presidio", "0.614", "")
    assert (first["voided"], second["voided"]) == ("cpr", "")
    assert (second["baseline"], second["on_frontier"]) == ("presidio", "True")
    assert (second["cpr_diff_low"], second["cpr_p_holm"]) == ("-0.021", "0.012")


@pytest.mark.parametrize("text", [*HOSTILE, "@SUM(A1)", " +1", "-1", "a;=CMD()"])
def test_csv_cells_are_never_formulas(text):
    _, row = csv.DictReader(io.StringIO(render(summary_saying(text), "csv")))
    for column in ("dataset", "method", "warnings"):
        assert not row[column].lstrip().startswith(("=", "+", "-", "@"))
        assert row[column].removeprefix("'") == one_line(text)


def test_the_frame_has_a_row_for_each_result_and_numeric_nulls():
    frame = Run(PAIR, None).to_frame().set_index("method")
    assert frame.loc["mine", ["cpr", "cpr_diff"]].tolist() == [0.614, 0.052]
    assert math.isnan(frame["utility"].mean())
    assert frame["utility"].dtype == float
    assert "groups_broken" not in frame


def test_latex_is_booktabs_with_intervals_and_marks():
    text = render(PAIR, "latex", verbose=True)
    assert text.count(r"\toprule") == text.count(r"\bottomrule") == 3
    assert r"ER\_di" in text
    assert r"$0.614^\dagger$" in text
    assert r"{\scriptsize $(0.584, 0.654)$}" in text
    assert r"$\mathbf{+0.052}$" in text


@pytest.mark.parametrize("text", HOSTILE)
def test_latex_gains_no_command_cell_or_comment_from_a_text(text):
    def structure(saying):
        latex = re.sub(r"(?m)^%.*$", "", render(summary_saying(saying), "latex"))
        escapes = r"\\[&%$#_{}]|\\text[a-z]+\{\}|\{[\[\]*]\}"
        return re.findall(r"\\[a-z]+|[&%$#_^~{}\[\]]", re.sub(escapes, "", latex))

    assert structure(text) == structure("plain")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(tmp_path):
    tables = "".join(render(one, "latex") for one in (PAIR, summary_saying(" ".join(HOSTILE))))
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "t.tex").write_text(f"{preamble}\n{tables}\\end{{document}}", encoding="utf-8")
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "t.tex"], capture_output=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("format", ["markdown", "csv", "latex"])
def test_a_run_with_nothing_scored(format):
    text = render(summary(result(values={}, failed=144, evaluators=["spans"])), format)
    assert "presidio" in text
    assert "0.000" not in text


def test_an_unknown_format():
    with pytest.raises(InputError, match="Did you mean latex"):
        render(PAIR, "latx")


def test_there_is_one_table_with_the_chosen_columns():
    assert render(PAIR, "latex").count(r"\begin{tabular}") == 1
    text = Run(PAIR, None).to_table(metrics="rouge_l, CPR_original")
    assert text.count("| Dataset |") == 1
    assert "| tab | mine | 0.899 (0.869, 0.939) | 0.407 (0.377, 0.447) |\n" in text
    with pytest.raises(InputError, match="Did you mean cpr"):
        Run(PAIR, None).to_table(metrics="cprr")


def test_published_figures_stand_beside_the_runs_and_are_marked():
    both = summary(result(), result(dataset="notes"), published=True)
    text = render(both, "markdown", metrics=["cpr", "rouge_l"])
    assert "| tab | DeID-GPT, GPT-4.1 (published) | 0.674 | n/a |" in text
    assert text.count("(published)") == 19
    assert "another adversary" in text
    assert (
        Run(both, None).to_frame().set_index("method").loc["Longformer (published)", "cpr"] == 0.33
    )
    assert "published" not in render(summary(), "markdown")


def test_the_published_figures_are_the_papers(real_data):
    with (real_data / "spia/published.csv").open() as file:
        expected = [list(map(float, row[3:])) for row in list(csv.reader(file))[1:]]
    ours = (published_on(name, summary(published=True)) for name in ("tab", "panorama"))
    assert [list(row.figures.values()) for rows in ours for row in rows] == expected


def test_repeats_are_one_row_with_their_spread():
    repeated = summary(result(repeats=3, by_seed={"cpr": [0.6, 0.61, 0.62]}))
    assert "0.614 (0.584, 0.654), SD 0.010 over 3 seeds" in render(repeated, "markdown")
    assert Run(repeated, None).to_frame()["cpr_sd"].tolist() == pytest.approx([0.01])
