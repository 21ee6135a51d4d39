"""The values that QuasiLeak-Bench's published scoring logic gives."""

import json

import pytest

import qlb
from tests.helpers import read_jsonl
from tests.qlb.helpers import qlb_json


@pytest.fixture
def folder(shared):
    return shared / "conformance" / "qlb"


@pytest.fixture
def expected(folder):
    return json.loads((folder / "expected.json").read_bytes())


@pytest.fixture
def files(folder):
    return "--dataset", folder / "gold.jsonl", "--predictions", folder / "predictions.jsonl"


def assert_meets(result, wanted):
    numbers = {name: value for name, value in wanted.items() if not isinstance(value, dict)}
    assert {name: result[name] for name in numbers} == pytest.approx(numbers, abs=1e-4)


def test_totals(files, expected):
    result = qlb_json("score", *files)
    assert_meets(result, expected["default"])
    assert set(result) == {*expected["default"], "intervals", "slices", "signature", "warnings"}
    for name, interval in result["intervals"].items():
        assert interval["low"] < result[name] < interval["high"]


def test_totals_under_other_parameters(files, expected):
    flags = "--gamma", 1, "--theta", 0.5, "--rho-sec", 0.25, "--lambda-k", 2
    wanted = expected["gamma=1,theta=0.5,rho_sec=0.25,lambda_k=2"]
    assert_meets(qlb_json("score", *files, *flags), wanted)


def test_each_document(files, folder):
    accounts = qlb_json("explain", *files)["messages"]
    wanted = read_jsonl(folder / "expected_per_document.jsonl")
    for account, counts in zip(accounts, wanted, strict=True):
        assert account["sample_id"] == counts.pop("sample_id")
        assert_meets(account["counts"], counts)
        for each in account["predictions"]:
            assert each["reasons"] or each["credit"] == 1


def test_policy_shift(folder, expected):
    result = qlb_json(
        "shift",
        *("--dataset", folder / "shift_gold.jsonl"),
        *("--original", folder / "predictions.jsonl"),
        *("--reassigned", folder / "shift_reassigned.jsonl"),
    )
    assert_meets(result, expected["shift"])
    for arm in ("original", "reassigned"):
        assert_meets(result[arm], expected["shift"][arm])
    change = result["reassigned"]["P-GF1"] - result["original"]["P-GF1"]
    assert result["delta_P-GF1"] == pytest.approx(change)


def test_the_real_excerpt(folder, real_data, expected):
    dataset, answers = real_data / "qlb" / "excerpt.jsonl", folder / "excerpt_predictions.jsonl"
    result = qlb_json("score", "--dataset", dataset, "--predictions", answers)
    assert_meets(result, expected["excerpt"])


def test_the_pure_functions_agree_with_the_command(folder, files, expected):
    rows = zip(read_jsonl(files[1]), read_jsonl(files[3]), strict=True)
    scores = []
    for fields, answer in rows:
        message = qlb.parse_message(fields)
        items = answer.get("predictions", answer.get("evidence"))
        scores.append(qlb.score_message(message, qlb.parse_predictions(items, message.text)))
    assert_meets(qlb.summarize(scores), expected["default"])
    slices = qlb_json("score", *files)["slices"]
    for dimension, recalls in qlb.recall_by_slice(scores).items():
        printed = {name: each["value"] for name, each in slices.get(dimension, {}).items()}
        assert printed == pytest.approx(recalls)
