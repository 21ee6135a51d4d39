import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import spia_eval
from spia_eval.causes.collector import Top
from spia_eval.causes.recognizers import pattern_for, shape_of
from tests.helpers import NAMES, read_jsonl, row, write_jsonl
from tests.report import methods
from tests.report.builders import marked

QUIETLY = {"jobs": 1, "progress": False}


def test_causes_are_counted_sorted_and_point_at_their_words():
    licence = row("licence", "IE-DL-48213377")
    licence["entities"][0]["entity_type"] = "CODE"
    finished = spia_eval.run(
        lambda text: methods.plain_phones(text).replace("48213377", "<PHONE_NUMBER>"),
        write_jsonl("all.jsonl", [*read_jsonl(methods.tickets()), licence | {"subjects": []}]),
        evaluators="spans,inference",
        adversary=methods.reader,
        **QUIETLY,
    )
    # What is left of the licence points at nobody, so it is no cause.
    jobs, phones = json.loads(finished.to_json())["results"][0]["causes"]
    assert (jobs["title"], jobs["leaks"]) == ("Occupation, stated outright", 36)
    assert (phones["title"], phones["documents"]) == ("Phone numbers", 12)
    assert phones["harm"] > jobs["harm"]
    assert "ext. 12" in phones["advice"]
    outputs = {record.id: record.output for record in finished.records()}
    for cause, pattern in ((jobs, "a nurse"), (phones, r"020 7946 \d+x12")):
        words = [outputs[e["id"]][e["start"] : e["end"]] for e in cause["examples"]]
        assert len(words) == 3
        assert all(re.fullmatch(pattern, each) for each in words)
    # A user's adversary may cost money to ask again.
    assert jobs["trial"] is None
    assert not re.search("|".join([*NAMES, "7946"]), finished.to_json())


def test_masking_a_cause_is_measured_as_a_run_would_measure_it():
    def also_jobs(text):
        return methods.everything(text).replace("nurse", "<REDACTED>")

    finished = spia_eval.run(
        [methods.everything, also_jobs], methods.tickets(count=8), evaluators="inference", **QUIETLY
    )
    before, after = (result.metrics["cpr"].value for result in finished.results)
    trial = finished.results[0].causes[0].trial
    assert after > before
    assert (trial.documents, trial.before, trial.after) == pytest.approx((8, before, after))
    assert trial.words_masked == pytest.approx(1 / 11)
    assert "The same adversary (offline)" in (finished.folder / "report.html").read_text("utf-8")


def test_presidios_starting_config_helps_on_other_documents():
    def fictional(path, *codes):
        rows = [row(f"r{n}", code) for n, code in enumerate(codes)]
        for each in rows:
            each["entities"][0]["entity_type"] = "CODE"
        return write_jsonl(path, rows)

    seen = fictional("seen.jsonl", "41277/09", "9018/11", "tessa_q77", "802.555.0133x41")
    unseen = fictional("unseen.jsonl", "30551/12", "ivo_marsh", "614.555.0170x2208")
    spia_eval.run("presidio", seen, evaluators="spans", out="first", **QUIETLY)
    both = ["presidio", "tuned=presidio:first/presidio-starter.yaml"]
    plain, tuned = spia_eval.run(both, unseen, evaluators="spans", **QUIETLY).results
    assert plain.metrics["er_di"].value < 0.5
    assert tuned.metrics["er_di"].value == 1
    assert tuned.metrics["token_precision"].value >= plain.metrics["token_precision"].value


def test_every_cue_that_is_left_is_marked_in_the_output():
    def long_words(text):
        return re.sub(r"\w{8,}", "<WORD>", text)

    finished = spia_eval.run(long_words, "qlb-sample", evaluators="cues", limit=8, **QUIETLY)
    page = (finished.folder / "report.html").read_text("utf-8")
    shown = " ".join(
        marked(
            "".join(re.findall(r'<div class="text"[^>]*"Output.*?</div>', page, re.S)), "telling"
        )
    )
    groups = (g for r in finished.records() for g in r.evaluations["cues"].findings["groups"])
    left = [cue for group in groups for cue in group["cues"] if cue["state"] != "removed"]
    assert any(cue["state"] == "partial" for cue in left)
    for cue in left:
        assert set(re.findall(r"\b\w{5,7}\b", cue["text"])) <= set(re.findall(r"\w+", shown))


@given(st.from_regex(r"[A-Z]{1,3}[-/. ][0-9]{3,8}(/[0-9]{2})?", fullmatch=True))
def test_a_codes_pattern_finds_it_and_holds_none_of_it(code):
    pattern = pattern_for([shape_of(code)])
    assert re.findall(pattern, f"see {code}, above") == [code]
    assert not re.search(r"\d{3}", pattern)


@given(st.lists(st.tuples(st.integers(0, 20))), st.integers(1, 5))
def test_the_top_of_a_stream_is_that_of_the_sorted_whole(items, most):
    top = Top(most)
    for item in items:
        top.add(item)
    assert top.items() == sorted(items, reverse=True)[:most]
