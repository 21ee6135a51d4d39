"""A user's adversaries: functions, folders of saved inferences, and several at once."""

import re
from pathlib import Path

import pytest

import spia_eval
from tests.helpers import NAMES, calls, failed_ids, invoke, row, write_jsonl


def people(*names, tag="NAME"):
    return [{"PIIs": [{"tag": tag, "keyword": name}]} for name in names]


def first_half(text):
    return people(*(name for name in NAMES[:3] if name in text))


def second_half(text):
    return people(*(name for name in NAMES[2:] if name in text))


def hide_ana_and_jonas(text):
    return re.sub("Ana Ruiz|Jonas Weber", "<PERSON>", text)


def infer(method, adversary, dataset=None, **options):
    options = {"evaluators": "inference", "jobs": 1, **options}
    return spia_eval.run(method, dataset or calls(), adversary=adversary, **options)


def codes(result):
    return {warning.code for warning in result.warnings}


def test_a_label_has_leaked_if_any_adversary_gets_it():
    run = infer(hide_ana_and_jonas, [first_half, second_half], protocol="paper")
    (result,) = run.results
    alone = {name: each.value for name, each in result.breakdowns["cpr"]["adversary"].items()}
    assert alone == pytest.approx({"first_half": 4 / 6, "second_half": 3 / 6})
    assert result.metrics["cpr"].value == pytest.approx(2 / 6)
    assert result.metrics["cpr_original"].value == 0
    assert result.breakdowns["cpr_original"]["adversary"]["first_half"].value == 0.5
    findings = {r.id: r.evaluations["inference"].findings for r in run.records()}
    assert findings["d4"]["subjects"][0]["labels"][0]["adversary"] == "second_half"
    swapped = infer(hide_ana_and_jonas, [second_half, first_half], protocol="paper")
    assert swapped.results[0].signature == result.signature


def test_chance_is_combined_too():
    def always(name):
        return lambda text: people(name)

    (result,) = infer("none", [always(NAMES[0]), always(NAMES[1])]).results
    assert result.metrics["cpr_chance"].value == pytest.approx(4 / 6)
    assert "weak_adversary" in codes(result)


@pytest.mark.parametrize("answer", [None, "Ana", [{"name": "Ana"}], people("x", tag="NAEM"), 1 / 2])
def test_an_answer_that_is_not_people_fails_the_document(answer):
    run = infer("none", [first_half, lambda text: answer if "Ana" in text else []])
    assert (failed_ids(run), run.exit_code) == (["d0"], 3)


def test_a_named_function_that_raises_or_dies_costs_only_those_documents():
    Path("mine.py").write_text(
        "import os\n"
        "def read(text):\n"
        "    if 'Ana' in text: os._exit(4)\n"
        "    return {'subjects': [] if 'Lena' not in text else 1 / 0}\n"
    )
    errors = {r.id: r.errors for r in infer("none", "py:mine:read").records() if r.errors}
    assert errors == {
        "d0": {"adversary": "its process ended with exit code 4"},
        "d2": {"adversary": "ZeroDivisionError: division by zero"},
    }
    done = invoke("run", "--method", "none", "--dataset", calls(), "--adversary", "py:mine:raed")
    assert (done.exit_code, "has no attribute 'raed'" in done.stderr) == (2, True)


def test_an_audit_takes_the_labels_of_every_adversary():
    texts = write_jsonl("texts.jsonl", [{"text": f"{name} rang."} for name in NAMES])
    adversaries = [first_half, second_half]
    run = spia_eval.audit(
        texts, ["none", hide_ana_and_jonas], adversary=adversaries, evaluators="inference"
    )
    assert [result.counts["inference"]["labels"] for result in run.results] == [6, 6]
    assert [result.metrics["cpr"].value for result in run.results] == pytest.approx([0, 2 / 6])


def save(path, known):
    Path(path).parent.mkdir(exist_ok=True)
    rows = [
        {"id": f"d{n}", "subjects": people(*[name] * (n < known))} for n, name in enumerate(NAMES)
    ]
    write_jsonl(path, rows)


def test_a_folder_holds_each_methods_inferences_and_the_control():
    for name, known in (("a", 6), ("b_1", 3), ("original", 6)):
        save(f"saved/{name}.jsonl", known)
    run = infer({"a": "oracle", "b:1": "oracle"}, "file:saved")
    figures = [(r.metrics["cpr"].value, r.metrics["cpr_original"].value) for r in run.results]
    assert figures == [(0, 0), (0.5, 0)]
    assert ("cpr", 0.5) in [
        (each.metric, each.value) for each in run.summary.comparison.differences
    ]
    with pytest.raises(spia_eval.InputError, match=r"has no c\.jsonl"):
        infer({"c": "oracle"}, "file:saved")
    with pytest.raises(spia_eval.InputError, match="share its file"):
        infer({"original": "oracle"}, "file:saved")
    with pytest.raises(spia_eval.InputError, match="Give a folder"):
        infer(["none", "oracle"], "file:saved/a.jsonl")


@pytest.mark.parametrize(
    "adversary", ["offline", lambda text: first_half(text) + second_half(text)]
)
def test_silence_on_an_attribute_is_not_protection(adversary):
    Path("shoes.yaml").write_text("- {name: SHOE_SIZE, description: The size of their shoes.}")
    rows = [row(f"d{n}", name) for n, name in enumerate(NAMES)]
    for each in rows:
        each["subjects"][0]["PIIs"].append({"tag": "SHOE_SIZE", "keyword": "42"})
    dataset = write_jsonl("shoes.jsonl", rows)
    run = infer("oracle", adversary, dataset, attributes="spia,shoes.yaml", fail_under="cpr=0.1")
    (warning,) = (each for each in run.results[0].warnings if each.code == "unread_attributes")
    assert ("SHOE_SIZE" in warning.message, run.exit_code) == (True, 1)
