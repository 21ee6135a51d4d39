"""The one list of findings: its keys, its files, and the counts that are made from it."""

import csv
import json
import re
from collections import Counter
from pathlib import Path

import pytest

import spia_eval
from spia_eval.causes.keys import finding_keys
from spia_eval.causes.leaks import leaks_of
from tests.helpers import invoke, row, write_jsonl
from tests.report.builders import located, missed, record, words

QUIETLY = {"jobs": 1, "progress": False}
NAMED_AFTER_SOMEBODY = "Tess Quarmby 802-555-0133.jsonl"
ROWS = [
    {"id": "twice", "text": "Write to ivo@example.org. Again: ivo@example.org.", "out": None},
    {"id": "=iban", "text": "Pay into DE89 3704 0044 0532 0130 00 today.", "out": None},
    {"id": "moved", "text": "Admitted on 14 March 2021.", "out": "Admitted on 2 April 2021."},
    {"id": "clean", "text": "Write to lea@example.org.", "out": "Write to <EMAIL>."},
    {"id": "beyond", "text": "This one is past the limit.", "out": None},
]
ROWS = [each | {"out": each["out"] or each["text"]} for each in ROWS]


def audit(path, rows, **options):
    write_jsonl(path, rows)
    return spia_eval.audit(path, anonymized_column="out", evaluators="scan", **QUIETLY, **options)


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    folder = tmp_path_factory.mktemp("findings")
    options = {"limit": 4, "out": folder / "run", "fail_under": "safe_harbor_removed=1"}
    return audit(folder / NAMED_AFTER_SOMEBODY, ROWS, **options)


def test_every_count_is_of_the_same_findings(audited):
    findings, (result,) = audited.findings(), audited.results
    assert findings[["id", "kind", "category"]].values.tolist() == [
        ["twice", "direct", "email"],
        ["=iban", "direct", "iban"],
        ["moved", "changed", "date"],
    ]
    assert Counter(findings["cause"]) == {cause.key: cause.leaks for cause in result.causes}
    assert result.counts["scan"]["surviving_safe_harbor"] == len(findings)
    assert "IBANs" in [cause.title for cause in result.causes]
    page = words((audited.folder / "report.html").read_text("utf-8"))
    assert "E-mail addresses 2 1 Left" in page
    assert "of which 1 changed identifier 1 1 Left" in page
    assert re.search(r"readable in 2 outputs [^.]*\. Show 2 documents", page)


def test_a_key_outlasts_the_file_and_the_order_but_not_a_change_of_its_document(audited):
    before = dict(audited.findings()[["category", "key"]].values)
    edited = {"text": ROWS[1]["text"] + " Thanks.", "out": ROWS[1]["out"] + " Thanks."}
    rows = [ROWS[2] | {"id": "x"}, ROWS[1] | edited, ROWS[0] | {"id": "y"}]
    after = dict(audit("other.jsonl", rows, seed=7).findings()[["category", "key"]].values)
    assert [kind for kind in before if before[kind] != after[kind]] == ["iban"]
    assert all(re.fullmatch(r"[0-9a-f]{16}\.[0-9a-f]{8}", key) for key in after.values())


def test_a_key_cannot_confirm_a_guess_of_what_was_masked():
    def key(pin):
        text = f"Ana Ruiz has the PIN {pin:04}."
        one = record("d", text, "Ana Ruiz has the PIN <PIN>.", missed=[missed(text, "Ana Ruiz")])
        return finding_keys(one, leaks_of(one))[0]

    assert [key(pin) for pin in range(10_000)].count(key(4711)) > 20


def test_a_dismissal_closes_its_own_finding_and_a_marked_passage_opens_one():
    text = "Schwalbe tyres for Herr Schwalbe and Ivo."
    name = {"kind": "name", "in_original": True, "text": "Schwalbe"}
    found = [name | {"start": at, "end": at + 8, "source": [at, at + 8]} for at in (0, 24)]
    one = record(text=text, identifiers=found)
    brand, _ = finding_keys(one, leaks_of(one))
    ivo = "{}-{start}-{end}".format(brand.partition(".")[0], **located(text, "Ivo"))
    one.decisions = {brand: "dismissed", ivo: "missed"}
    assert [(leak.value, leak.places) for leak in leaks_of(one)] == [
        ("Schwalbe", [(24, 32)]),
        ("Ivo", [(37, 40)]),
    ]


def test_findings_are_written_as_csv_and_json_lines(audited):
    for name in ("leaks.csv", "leaks.jsonl"):
        assert invoke("report", audited.folder, "--findings", name).exit_code == 0
    in_csv = list(csv.DictReader(Path("leaks.csv").read_text("utf-8").splitlines()))
    in_json = list(map(json.loads, Path("leaks.jsonl").read_text("utf-8").splitlines()))
    keys = list(audited.findings()["key"])
    assert [each["key"] for each in in_csv] == [each["key"] for each in in_json] == keys
    assert (in_csv[1]["id"], in_json[1]["id"]) == ("'=iban", "=iban")


def test_markdown_names_the_failing_documents_and_quotes_none(audited):
    printed = invoke("report", audited.folder, "--format", "markdown").stdout
    assert re.findall(r"- (\S+) \(\w+\): (.*) \(1\)", printed) == [
        ("twice", "e-mail addresses"),
        ("\\=iban", "IBANs"),
        ("moved", "dates"),
    ]
    assert "ivo" not in printed


@pytest.mark.parametrize("format", ["table", "json", "markdown", "csv", "latex"])
def test_a_shared_copy_keeps_the_limit_and_drops_the_files_name(audited, format):
    files = ["--out", "shared.html", "--findings", "shared.csv"]
    printed = invoke("report", audited.folder, "--no-text", "--format", format, *files).stdout
    page, findings = (Path(name).read_text("utf-8") for name in files[1::2])
    for shared in (printed, page, findings):
        assert not re.search("Quarmby|555-0133|twice|ivo@", shared)
    assert "4 of 5 documents" in page
    assert "4 of 5 documents" in printed or format == "csv"


def test_a_labelled_code_is_filed_under_the_kind_that_the_finder_gives_it():
    values = ["DE89 3704 0044 0532 0130 00", "001-802-555-0133x204", "AB 12"]
    rows = [row(f"r{n}", value) for n, value in enumerate(values)]
    for each in rows:
        each["entities"][0]["entity_type"] = "CODE"
    rows += [row("known", "Mrs Ana Ruiz"), row("unknown", "Xq")]
    finished = spia_eval.run("none", write_jsonl("c.jsonl", rows), evaluators="spans", **QUIETLY)
    titles = sorted(cause.title for cause in finished.results[0].causes)
    assert titles == ["Codes and numbers", "IBANs", "Names", "Phone numbers"]
