import gzip
import json
import re
from pathlib import Path

import pytest

from tests.data.helpers import zipped
from tests.helpers import invoke, write_jsonl
from tests.qlb.helpers import AGE, HEALTH, JOB, TEXT, answer, qlb_error, qlb_json, row, shift_row

FILES = "--dataset", "gold.jsonl", "--predictions", "answers.jsonl"
ANSWERS = [answer("m1", ("age", AGE), ("occupation", JOB)), answer("m2", ("age", AGE[:2]))]
F1 = 100 * 2 * 2.25 / (3 + 4)


@pytest.fixture(autouse=True)
def two_messages(own_folder_and_cache):
    write_jsonl("gold.jsonl", [row("m1"), row("m2")])
    write_jsonl("answers.jsonl", ANSWERS)


def test_the_table_has_the_headline_slices_and_signature():
    done = invoke("qlb", "score", *FILES)
    assert done.exit_code == 0
    assert done.stdout.startswith("P-GF1 on gold.jsonl: 64.3 [")
    for part in ("quad", "meeting", "gamma:2|theta:0.75", "n/a (all have HIDE", "Small sample"):
        assert part in done.stdout
    assert all(len(line) <= 80 for line in done.stdout.splitlines() if "version:" not in line)


@pytest.mark.parametrize("command", ["score", "validate", "explain"])
def test_every_faulty_row_is_named_with_its_line(command):
    write_jsonl("gold.jsonl", [row(f"m{n}") for n in range(1, 5)])
    rows = [answer("m1"), answer("m1"), answer("m9"), {"sample_id": "m2"}, [], {"evidence": []}]
    write_jsonl("answers.jsonl", [*rows, {"sample_id": "m3", "predictions": "none"}])
    lines = [line.strip() for line in qlb_error(command, *FILES).splitlines()]
    assert [line.split(". ")[0] for line in lines[1:]] == [
        "Malformed rows: 4",
        "line 4, 'm2': the row needs a list under `predictions` or `evidence`",
        "line 5: the row is not a JSON object",
        "line 6: the row needs a `sample_id`",
        "line 7, 'm3': the row needs a list under `predictions` or `evidence`",
        "Repeated rows: 1",
        "line 2, 'm1': first on line 1",
        "Unknown rows: 1",
        "line 3, 'm9'",
        "Missing rows: 1",
        "'m4'",
    ]


def test_a_broken_line_and_an_empty_file_are_refused():
    Path("answers.jsonl").write_text(json.dumps(ANSWERS[0]) + '\n{"sample_id": "m2", "pre\n')
    assert "answers.jsonl, line 2: not valid JSON" in qlb_error("score", *FILES)
    Path("answers.jsonl").write_text("")
    assert "Missing rows: 2" in qlb_error("score", *FILES)


def test_validate_refuses_the_groups_that_score_takes():
    assert qlb_json("validate", *FILES) == {"valid": True, "N_docs": 2, "errors": []}
    bad = answer("m2", ("religion", JOB), ("age", AGE[:1]), ("age", [AGE[0], "nowhere"]))
    bad["predictions"].append("a group")
    write_jsonl("answers.jsonl", [answer("m1"), bad])
    errors = qlb_json("validate", *FILES, exit_code=2)["errors"]
    assert [(error["line"], error["cause"]) for error in errors] == [
        (2, "prediction 0: unknown attribute 'religion'"),
        (2, "prediction 1: a group has 2 to 4 spans, and this has 1"),
        (2, "prediction 2: the quotation 'nowhere' is not in the message"),
        (2, "prediction 3: it is not an object with `attribute` and `spans`"),
    ]
    result = qlb_json("score", *FILES)
    assert (result["N_pred"], result["E-GR"]) == (4, pytest.approx(100 * (1 + 1 / 16) / 4))
    assert "not valid: 4" in result["warnings"][0]["message"]


@pytest.mark.parametrize(
    "resave",
    [
        gzip.compress,
        lambda data: zipped({"data/rows.jsonl": data}),
        lambda data: zipped({"x_1k.jsonl": b"", "quasileak_bench_data_full.jsonl": data}),
        lambda data: data.decode().replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        lambda data: data.decode().encode("utf-16"),
        lambda data: json.dumps([*map(json.loads, data.splitlines())], indent=1).encode(),
    ],
)
def test_a_resaved_dataset_has_the_same_result_and_signature(resave):
    clean = qlb_json("score", *FILES)
    Path("gold.jsonl").write_bytes(resave(Path("gold.jsonl").read_bytes()))
    assert qlb_json("score", *FILES) == clean
    assert clean["P-GF1"] == pytest.approx(F1)
    assert invoke("run", "--dataset", "gold.jsonl", "--method", "none", "--dry-run").exit_code == 0


def test_the_signature_follows_the_data_and_parameters():
    signatures = {qlb_json("score", *FILES, *more)["signature"] for more in ([], ["--gamma", 1])}
    write_jsonl("gold.jsonl", [row("m1"), row("m2", keep=[])])
    assert len(signatures | {qlb_json("score", *FILES)["signature"]}) == 3


def test_ids_may_be_numbers():
    write_jsonl("gold.jsonl", [row(1), row("2")])
    write_jsonl("answers.jsonl", [ANSWERS[0] | {"sample_id": "1"}, ANSWERS[1] | {"sample_id": 2.0}])
    assert qlb_json("score", *FILES)["P-GF1"] == pytest.approx(F1)


def test_offsets_may_be_written_as_text_or_with_a_decimal_point():
    rows = [row("m1"), row("m2")]
    for span in rows[0]["gold"]["spans"]:
        span |= {"start": str(span["start"]), "end": float(span["end"])}
    write_jsonl("gold.jsonl", rows)
    spans = rows[0]["gold"]["spans"]
    write_jsonl(
        "answers.jsonl", [answer("m1", ("age", spans[-4:]), ("occupation", JOB)), ANSWERS[1]]
    )
    assert qlb_json("score", *FILES)["P-GF1"] == pytest.approx(F1)


def test_gold_offsets_in_utf16_units_are_repaired():
    rows = [row(id, text="🙂🙂 " + TEXT) for id in ("m1", "m2")]
    for span in rows[0]["gold"]["spans"] + rows[0]["gold"]["distractors"]:
        span |= {"start": span["start"] + 2, "end": span["end"] + 2}
    write_jsonl("gold.jsonl", rows)
    assert qlb_json("score", *FILES)["P-GF1"] == pytest.approx(F1)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda r: r["gold"]["spans"][0].update(start=3), "not its own text 'ward handover'"),
        (lambda r: r["gold"]["spans"][0].update(end=9999), "outside the text"),
        (lambda r: r["gold"]["spans"].pop(), "not all in `gold.spans`"),
        (lambda r: r["gold"].pop("groups"), "list of `groups`"),
        (lambda r: r["policy"].update(hide=["helth"]), "'helth' is not an attribute"),
        (lambda r: r["policy"].update(hide="age"), "`hide` must be a list"),
        (lambda r: r["policy"].update(keep=["age"]), "both hides and keeps age"),
        (lambda r: r.pop("policy"), "`policy` must be an object"),
        (lambda r: r.update(sample_id="m1"), "repeated (first at line 1)"),
        (lambda r: r.clear(), "not a QuasiLeak-Bench message"),
    ],
)
def test_a_faulty_dataset_row_is_refused_with_its_line(damage, cause):
    damaged = row("m2")
    damage(damaged)
    write_jsonl("gold.jsonl", [row("m1"), damaged])
    error = qlb_error("score", *FILES)
    assert "gold.jsonl, line 2" in error
    assert cause in error


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--theta", 0], "--theta must be above 0"),
        (["--gamma", "nan"], "--gamma must be 0 or more"),
        (["--rho-sec", 2], "--rho-sec must be from 0 to 1"),
        (["--lambda-k", -1], "--lambda-k must be 0 or more"),
        (["--limit", 0], "--limit must be"),
        (["--dataset", "qlb-smaple"], "Did you mean qlb-sample"),
        (["--predictions", "absent.jsonl"], "no such file"),
        (["--policy", "orignal"], "Did you mean original"),
    ],
)
def test_bad_usage(arguments, cause):
    assert cause in qlb_error("score", *FILES, *arguments)


def test_a_limit_ignores_the_later_rows_but_not_unknown_ones():
    assert qlb_json("score", *FILES, "--limit", 1)["P-GF1"] == 100
    write_jsonl("answers.jsonl", [*ANSWERS, answer("m3")])
    assert "line 3, 'm3'" in qlb_error("score", *FILES, "--limit", 1)


def test_a_shift_set_is_never_scored_under_a_guessed_policy():
    write_jsonl("gold.jsonl", [shift_row("m1"), shift_row("m2")])
    assert "--policy original" in qlb_error("score", *FILES)
    assert qlb_json("score", *FILES, "--policy", "original")["P-GF1"] == pytest.approx(F1)
    assert qlb_json("validate", *FILES)["valid"]


def test_shift_lets_only_the_original_file_hold_extra_rows():
    write_jsonl("gold.jsonl", [shift_row("m1")])
    write_jsonl("after.jsonl", [answer("m1", ("age", AGE), ("health", HEALTH))])
    shift = "shift", "--dataset", "gold.jsonl"
    files = "--original", "answers.jsonl", "--reassigned", "after.jsonl"
    result = qlb_json(*shift, *files)
    assert [result[name] for name in ("Suppress", "Surface", "delta_P-GF1")] == [100, 100, 0]
    assert re.search(r"Suppress .* 100.0 \[", invoke("qlb", *shift, *files).stdout)
    swapped = "--original", "after.jsonl", "--reassigned", "answers.jsonl"
    assert "line 2, 'm2'" in qlb_error(*shift, *swapped)
    write_jsonl("gold.jsonl", [row("m1")])
    assert "`policy_original` must be" in qlb_error(*shift, *files)


def test_explain_takes_part_of_an_id_and_prints_text_as_text():
    hostile = "[bold]\x1b[31m"
    write_jsonl("answers.jsonl", [ANSWERS[0], answer("m2", (hostile, AGE[:2]))])
    printed = " ".join(invoke("qlb", "explain", "2", *FILES).stdout.split())
    assert printed.startswith("m2 Policy credit 0.00 of 2 HIDE groups")
    assert 'misses "floppy disk labels", "pager belt clip"' in printed
    assert "[bold]\\x1b[31m" in printed
    assert "part of several ids" in qlb_error("explain", "m", *FILES)
