"""`--repeats`, and when a user's outputs are reused."""

import contextlib
from pathlib import Path

import pytest

import spia_eval
from tests.helpers import NAMES, score_spans


def sampling(text, seed):
    """Leaves the first `seed` names."""
    name = next(each for each in NAMES if each in text)
    return text if NAMES.index(name) < seed else text.replace(name, "<PERSON>")


def test_repeats_are_one_row_with_a_value_for_each_seed():
    run = score_spans({"mine": sampling, "none": "none"}, repeats=3, seed=1, out="run")
    mine, none = run.results
    assert (mine.documents, mine.repeats, none.repeats) == (6, 3, 1)
    assert mine.by_seed["er_di"] == pytest.approx([5 / 6, 4 / 6, 3 / 6])
    assert mine.metrics["er_di"].value == pytest.approx(4 / 6)
    assert len(list(run.records())) == 24
    assert spia_eval.compare(["run"], seed=1).summary.comparison == run.summary.comparison


def test_repeats_that_agree_do_not_narrow_the_interval_or_redraw_the_sample():
    once, often = (score_spans(lambda t: sampling(t, 2), repeats=n, sample=5) for n in (1, 4))
    assert once.results[0].metrics["er_di"] == often.results[0].metrics["er_di"]
    assert [each.id for each in often.records()] == [each.id for each in once.records()] * 4


def test_a_failure_under_one_seed_is_charged_for_that_seed():
    def failing(text, seed):
        assert not (seed and "Ana" in text)
        return sampling(text, 0)

    run = score_spans(failing, repeats=2, max_failures=1, fail_under="er_di=1")
    assert (run.results[0].failed, run.results[0].metrics["er_di"].value) == (1, 1)
    assert (run.exit_code, run.summary.gates[0].tested) == (1, pytest.approx(11 / 12))


@pytest.mark.parametrize("resume", [False, True])
def test_the_outputs_of_an_interrupted_run_are_reused_only_on_request(resume, monkeypatch, caplog):
    Path("tool.py").write_text(
        "import pathlib, re\n"
        "def mask(text):\n"
        "    return re.sub(pathlib.Path('deny.txt').read_text(), '<PERSON>', text)\n"
    )
    Path("deny.txt").write_text("|".join(NAMES))

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, contextlib.suppress(KeyboardInterrupt):
        patch.setattr("spia_eval.runs.summary.Summarizer.add", interrupt)
        score_spans("py:tool:mask")
    assert "6 outputs of py:tool:mask are kept. If it is unchanged, add --resume" in caplog.text
    Path("deny.txt").write_text(NAMES[0])
    run = score_spans("py:tool:mask", fail_under="er_di=1", resume=resume)
    assert (run.exit_code, run.results[0].reused_outputs) == ((0, 6) if resume else (1, 0))
