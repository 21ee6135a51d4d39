from pathlib import Path

import spia_eval

RECORD = {"name": "Ana Ruiz", "age": 47, "faith": {"religion": "Catholic"}, "text": "Hello!"}


def findings(output):
    rows = [{"id": "a", "record": RECORD, "cleaned": output}]
    options = {"text_column": "record", "anonymized_column": "cleaned", "jobs": 1}
    run = spia_eval.audit(rows, evaluators="inference,sensitive", **options)
    (record,) = run.records()
    facts = record.evaluations["sensitive"].findings["facts"]
    return run, {(each["tag"], each["evidence"], each["survives"]) for each in facts}


def test_the_adversary_reads_a_value_under_its_key_and_quotes_the_value_alone():
    run, facts = findings(RECORD | {"name": "<PERSON>"})
    assert facts == {("RELIGION", "Catholic", True)}
    assert {"47", "Catholic"} <= set(run.findings()["evidence"])


def test_a_key_whose_value_is_masked_is_no_leak():
    masked = {"name": "<PERSON>", "age": "<AGE>", "faith": {"religion": "<NRP>"}, "text": "Hello!"}
    run, facts = findings(masked)
    assert facts == {("RELIGION", None, False)}
    assert run.findings().empty


def test_a_key_that_is_also_a_name_is_nobody():
    rows = [{"id": "a", "record": {"max": 5, "page": "two", "lang": "en", "name": "Oak Desk"}}]
    run = spia_eval.audit(rows, "none", text_column="record", evaluators="inference", jobs=1)
    assert not {"Max", "Page", "Lang"} & set(run.findings()["value"])


def test_a_users_own_attribute_is_shown_with_its_key():
    Path("blood.yaml").write_text("- {name: BLOOD_TYPE, description: the blood group}")
    shown = []

    def reader(text):
        shown.append(text)
        return []

    rows = [{"id": "a", "record": {"donorBloodType": "AB", "bag": "red"}}]
    options = {"attributes": "blood.yaml", "adversary": reader, "evaluators": "inference"}
    spia_eval.audit(rows, "none", text_column="record", jobs=1, **options)
    assert set(shown) == {"blood type: AB\nred"}
