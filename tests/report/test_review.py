"""Reviewing in a browser, and what the next run makes of the saved file."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

import spia_eval
from tests.helpers import write_jsonl
from tests.report.builders import missed, record, result, summary

TEXTS = {
    "first": "Write to ivo@example.org, or to desk@example.org.",
    "second": "The desk is at desk@example.org, and the shop at shop@example.org.",
    "third": "😀 All is well,\r\nsays \x1b the tall beekeeper.",
    "fourth": "It rained all day.",
    "fifth": "It snowed all night.",
}


def audit(**options):
    write_jsonl("chats.jsonl", [{"id": id, "text": t, "out": t} for id, t in TEXTS.items()])
    options |= {"anonymized_column": "out", "evaluators": "scan", "jobs": 1, "progress": False}
    return spia_eval.audit("chats.jsonl", **options)


def save(page, name):
    with page.expect_download() as download:
        page.locator("#documents .save").click()
    download.value.save_as(name)
    return sorted(map(json.loads, Path(name).read_text("utf-8").splitlines()), key=str)


def opened(page, id):
    document = page.locator(".document", has=page.locator(".name b", has_text=id))
    if document.get_attribute("open") is None:
        document.locator("summary").click()
    return document


def test_decisions_outlast_a_reload_and_the_next_run_keeps_them(visit):
    page = visit(audit(out="before").folder / "report.html")
    expect(page.locator(".remains")).to_contain_text("is unknown")
    first, second = opened(page, "first"), opened(page, "second")
    first.locator(".output .text").focus()
    for key in ("Tab", "c", "Tab", "e", "r", *"a desk", "Enter"):
        page.keyboard.press(key)
    expect(second.locator("li", has_text="desk@")).to_have_attribute(
        "data-decision", "dismissed everywhere"
    )
    second.locator("li", has_text="shop@").click()
    page.get_by_role("button", name="Dismiss d").click()
    third = opened(page, "third")
    third.get_by_label("Missed words").fill("tall beekeeper")
    page.keyboard.press("Enter")
    expect(page.locator("#decided")).to_have_text("Decisions: 4")
    page.reload()
    expect(page.locator("#decided")).to_have_text("Decisions: 4")
    saved = save(page, "review.jsonl")
    assert [row["reason"] for row in saved if row.get("everywhere")] == ["a desk"]
    assert "ivo" not in str(saved)
    assert "beekeeper" not in str(saved)

    after = audit(out="after", review="review.jsonl")
    assert after.findings()[["id", "value", "decision"]].values.tolist() == [
        ["first", "ivo@example.org", "confirmed"],
        ["third", "tall beekeeper", "missed"],
    ]
    page = visit(after.folder / "report.html")
    expect(opened(page, "second").locator("li[data-decision^=dismissed]")).to_have_count(2)
    expect(page.locator(".remains")).to_contain_text("confirmed 1 finding, dismissed 3")
    assert save(page, "again.jsonl") == saved

    # The second document has joined the rows that passed.
    sample = page.locator(".sample")
    expect(sample).to_contain_text("4 of the 4 rows that passed")
    sample.get_by_role("button", name="It leaks").click()
    for key in "bnnnn":
        page.keyboard.press(key)
    expect(sample.locator("output")).to_have_text("4 read, 1 leaked")
    save(page, "review.jsonl")
    after.reviewed("review.jsonl").write_report("last.html")
    page = visit(Path("last.html").absolute())
    expect(page.locator(".remains")).to_contain_text(
        "4 read, 1 leaked: with 95% confidence under 75.2%"
    )


def test_selected_words_can_be_marked_and_taken_back(report, visit):
    page = visit(report([record(text="Quarmby rang.")]))
    page.locator(".output .text").dblclick(position={"x": 30, "y": 20})
    expect(page.get_by_label("Missed words")).to_have_value("Quarmby")
    page.get_by_role("button", name="Mark").click()
    expect(page.locator("#decided")).to_have_text("Decisions: 1")
    page.get_by_role("button", name="Missed: Quarmby").click()
    expect(page.locator("#decided")).to_have_text("Decisions: 0")


def test_a_long_row_of_the_sample_scrolls_by_itself(visit):
    run = spia_eval.audit(["It rained.\n" * 200], "none", evaluators="scan", jobs=1)
    row = visit(run.folder / "report.html").locator(".sample .text")
    row.hover()
    # It has no other pane to move. `visit` fails on an error in the script.
    row.dispatch_event("scroll")


@pytest.mark.parametrize("width", [360, 1280])
def test_a_marks_reason_opens_on_the_screen(report, visit, width):
    text = "Ana Ruiz rang.\n" + "More.\n" * 80
    path = report([record(text=text, missed=[missed(text, "Ana Ruiz")])])
    page = visit(path, viewport={"width": width, "height": 500})
    page.locator(".output mark").click()
    expect(page.locator("#why")).to_have_text("Ana Ruiz: Direct identifier left: Names")
    expect(page.locator("#review")).to_be_in_viewport(ratio=1)


def test_only_its_button_prints_the_signers_page_alone(report, visit):
    page = visit(report([], summary(result(settings={"mode": "audit"}), kind="audit")))
    page.evaluate("window.print = () => {}")
    page.get_by_role("link", name="For the signer").click()
    page.get_by_role("button", name="Print this page alone").click()
    page.emulate_media(media="print")
    expect(page.locator("#results")).to_be_hidden()
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    expect(page.locator("#results")).to_be_visible()
