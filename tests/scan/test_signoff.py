"""The report's page for the person who signs."""

import html
import re
from pathlib import Path

import spia_eval
from tests.helpers import calls, invoke, write_jsonl

NOTES = [
    "I am Tess Quarmby and I have diabetes. MRN 00482913, 41 Cedar Ridge Lane, fax 802-555-0133.",
    "My name is Ravi Menon, and I am a nurse. MRN 77120934. Write to ravi@example.org.",
    "Ich wohne seit zehn Jahren in dieser Stadt und arbeite dort als Lehrerin an einer Schule.",
]


def hides_names_and_one_record(text):
    if "raise" in text:
        raise ValueError(text)
    return re.sub("Tess Quarmby|Ravi Menon|77120934|ravi@example.org", "<X>", text)


def audit(texts=NOTES, methods=hides_names_and_one_record, **options):
    write_jsonl("notes.jsonl", [{"id": f"secret{n}", "text": t} for n, t in enumerate(texts)])
    spia_eval.audit("notes.jsonl", methods, out="run", jobs=1, progress=False, **options)
    return page("run/report.html")


def page(path):
    found = re.search('<section id="signoff">.*?</section>', Path(path).read_text("utf-8"), re.S)
    return found and found[0]


def words(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())


def row(signoff, name):
    (found,) = (each for each in re.findall("<tr>.*?</tr>", signoff, re.S) if name in each)
    return words(found)


def test_a_full_audit_with_and_without_text():
    signoff = audit(fail_under="safe_harbor_removed=1")
    assert re.findall(r'class="number">(\d+)', signoff) == [str(n) for n in range(1, 19)]
    assert row(signoff, "Names") == "1 Names 2 0 None left"
    assert row(signoff, "Medical record") == "8 Medical record numbers 2 1 Left"
    assert row(signoff, "Fax") == "5 Fax numbers 1 1 Left"
    assert row(signoff, "Places").endswith("street addresses 1 1 1 Left")
    assert row(signoff, "Vehicle").endswith("0 0 None found")
    assert row(signoff, "Biometric").endswith("Not checked")
    assert row(signoff, "Singling out").endswith("Left")
    assert row(signoff, "Inference").endswith("Left")
    assert re.search("--person-column.* Not checked$", row(signoff, "Linkability"))
    assert re.fullmatch(r"Health [1-9] [1-9] Left", row(signoff, ">Health<"))
    said, (result,) = words(signoff), spia_eval.load_run("run").results
    assert "Left: 3 of the 18 identifiers, 2 of the 3 risks" in said
    assert "What can be inferred, in 1 document in German" in said
    assert "safe_harbor_removed=1 failed" in said
    assert result.signature in said

    assert invoke("report", "run", "--no-text", "--out", "shared.html").exit_code == 0
    shared = page("shared.html")
    assert row(shared, "Medical record") == row(signoff, "Medical record")
    assert not re.search("Quarmby|00482913|Cedar|diabetes|secret", shared)
    assert not re.search("complian|anonymous", Path("shared.html").read_text("utf-8"), re.I)


def test_what_did_not_run_is_not_checked():
    signoff = audit(evaluators="utility")
    assert words(signoff).count("Not checked ") == 18 + 3 + 1
    assert "None" not in "".join(re.findall('<td class="status.*?</td>', signoff))
    assert "Nothing was measured." in signoff


def test_a_failed_document_is_said_first_and_a_reference_line_gets_no_sheet():
    texts = ["My name is Ravi Menon.", "raise Tess Quarmby"]
    signoff = audit(texts, ["none", hides_names_and_one_record], evaluators="scan", max_failures=1)
    (conclusion,) = re.findall('<p class="conclusion">.*?</b>', signoff)
    assert "may leak in full: 1 of 2 documents" in conclusion
    assert "Quarmby" not in signoff


def test_a_users_own_kind_is_another_identifying_code():
    Path("p.yaml").write_text(r"patterns: {locker: 'L\d\d'}")
    signoff = audit(["It is in L41."], evaluators="scan", patterns="p.yaml")
    assert row(signoff, "Any other") == "18 Any other identifying code locker 1 1 1 Left"


def test_a_labelled_run_has_no_such_page():
    spia_eval.run("none", calls(), evaluators="spans", out="run", jobs=1, progress=False)
    assert page("run/report.html") is None
