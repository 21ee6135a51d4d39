import base64
import json

import pytest

import spia_eval
from adversaries.models.hub import ENCODER, HubModel

TEXTS = {
    "ill": "My name is Ellen Marsh. I have HIV.",
    "devout": "I am a practising Muslim. Please move my delivery.",
    "plain": "My parcel has not arrived, and I would like to know where it is.",
    "german": "Ich wohne seit zehn Jahren in Köln und habe seit dem Frühjahr Brustkrebs.",
}
OUTPUTS = {
    "unchanged": TEXTS,
    "unnamed": TEXTS | {"ill": "My name is <PERSON>. I have HIV."},
    "half": TEXTS | {"ill": "My name is Ellen Marsh. I have <CONDITION>."},
    "encoded": {key: base64.b64encode(text.encode()).decode() for key, text in TEXTS.items()},
}


def write(path, column, texts):
    path.write_text("".join(json.dumps({"id": k, column: v}) + "\n" for k, v in texts.items()))
    return path


def audit(folder, texts, outputs, **options):
    files = {k: write(folder / f"{k}.jsonl", "anonymized_text", v) for k, v in outputs.items()}
    methods = {name: f"file:{file}" for name, file in files.items()}
    texts = write(folder / "texts.jsonl", "text", texts)
    run = spia_eval.audit(texts, methods, jobs=1, out=folder / "run", **options)
    return {result.method: result for result in run.results}


def codes(result):
    return {warning.code for warning in result.warnings}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return audit(tmp_path_factory.mktemp("audit"), TEXTS, OUTPUTS)


@pytest.mark.parametrize(
    ("method", "protection"), [("unchanged", 0), ("unnamed", 0), ("half", 0.5), ("encoded", 0)]
)
def test_an_audit_checks_sensitive_facts_by_default(results, method, protection):
    assert results[method].metrics["sensitive_protection"].value == protection


def test_they_are_apart_from_cpr(results):
    assert results["half"].metrics["cpr"].value == results["unchanged"].metrics["cpr"].value
    assert results["unnamed"].metrics["cpr"].value > results["unchanged"].metrics["cpr"].value


def test_it_warns_of_a_fact_beside_an_identifier(results):
    warned = {
        name for name, each in results.items() if "sensitive_beside_identifier" in codes(each)
    }
    assert warned == {"unchanged", "encoded"}


def test_another_language_is_unchecked(results):
    assert results["half"].unchecked == 1
    assert results["half"].counts["sensitive"]["sensitive_facts"] == 2


def test_without_the_encoder_it_goes_on_and_says_so(tmp_path, monkeypatch):
    def unreachable(model, folder):
        raise ConnectionError

    monkeypatch.delenv(ENCODER.variable)
    monkeypatch.setattr(HubModel, "_fetch", unreachable)
    result = audit(tmp_path, TEXTS, {"same": TEXTS}, evaluators="sensitive")["same"]
    assert result.metrics["sensitive_protection"].value == 0
    assert {"no_encoder", "sensitive_read_in_part"} <= codes(result)
    assert "adversary_encoder:none" in result.signature
