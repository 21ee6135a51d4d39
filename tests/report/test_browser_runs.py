"""The reports of whole runs, in a browser."""

import re

import pytest
from playwright.sync_api import expect

import spia_eval
from spia_eval.store.schema import ResultWarning
from tests.report import methods
from tests.report.builders import missed, record, result, shown, summary

QUIETLY = {"jobs": 1, "progress": False}


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compared")
    chosen = {
        each: getattr(methods, each, each) for each in ("none", "names", "plain_phones", "oracle")
    }
    return spia_eval.run(
        chosen,
        methods.tickets(folder / "tickets.jsonl"),
        adversary=methods.reader,
        evaluators="spans,inference,utility",
        out=folder / "run",
        **QUIETLY,
    )


@pytest.fixture
def page(compared, visit):
    return visit(compared.folder / "report.html")


def test_the_first_screen_has_the_verdict_with_the_references_last(page):
    expect(page.locator(".verdict h3")).to_be_in_viewport()
    expect(page.locator(".verdict h3")).to_have_text(
        "names and plain_phones cannot be told apart on protection; names keeps more of the text"
    )
    expect(page.locator(".standings tbody th")).to_contain_text(
        ["names", "plain_phones", "nonereference line", "oraclereference line"]
    )
    expect(page.locator(".verdict")).to_contain_text(re.compile("reader.* recovers 100%"))
    expect(page.locator(".text .evidence:visible").first).to_have_text("a nurse")
    expect(page.locator(".standings .split").first).to_have_text(
        "0% never seen · 50% taken away · 50% leaked"
    )


def test_a_cause_leads_to_its_examples_and_its_documents(page):
    page.get_by_role("heading", name="plain_phones on tickets").click()
    cause = page.locator(".fixes", has_text="plain_phones on").locator(".cause").first
    cause.get_by_text("Phone numbers", exact=True).click()
    expect(cause.locator(".examples mark")).to_contain_text(["x12"] * 3)
    example = cause.locator(".examples a").first
    example.click()
    expect(shown(page)).to_have_text([example.text_content()])
    cause.get_by_text("Show 12 documents with this cause").click()
    expect(shown(page)).to_have_count(12)
    expect(shown(page).first).to_be_in_viewport()
    assert set(shown(page).all_text_contents()) == {f"t{n}" for n in range(0, 36, 3)}


def test_a_document_has_every_method_side_by_side_with_the_differences(page):
    page.fill("#search", "invoice 1 from")
    document = page.locator(".document:visible")
    document.locator("summary").click()
    panes = document.locator(".panes > div")
    expect(panes.locator("h4")).to_contain_text(["Original", "names", "plain_phones", "oracle"])
    assert len({pane.bounding_box()["y"] for pane in panes.all()}) == 1
    expect(document.locator(".differs")).to_have_text(["020 7946 0001"])
    document.locator(".differs").click()
    expect(page.locator("#why")).to_contain_text("masked by plain_phones")


def test_a_chart_leads_to_the_documents_and_back_restores_the_view(page):
    page.select_option("#identifier", label="Phone numbers")
    page.select_option("#method", label="plain_phones")
    expect(shown(page)).to_have_count(12)
    page.locator(".charts a", has_text="Occupation").click()
    expect(page.locator("#attribute")).to_have_value("OCCUPATION")
    expect(page.locator("#matching")).to_have_text("Showing 20 of 36")
    # Only `none` leaves a name, and nobody looks for its leaks.
    page.locator(".charts a", has_text="Name (").click()
    expect(shown(page)).to_have_count(0)
    page.go_back()
    expect(page.locator("#attribute")).to_have_value("OCCUPATION")
    page.go_back()
    expect(page.locator("#attribute")).to_have_value("")
    expect(page.locator("#identifier")).to_have_value("Phone numbers")
    expect(shown(page)).to_have_count(12)
    page.reload()
    expect(shown(page)).to_have_count(12)


def test_failed_documents_and_gates_stand_first_and_can_be_found(visit):
    finished = spia_eval.run(
        methods.gives_up,
        methods.tickets(count=12),
        evaluators="spans",
        fail_under="er_di=0.9",
        **QUIETLY,
    )
    page = visit(finished.folder / "report.html")
    alarms = page.locator("#summary .alarm")
    expect(alarms).to_contain_text(["2 of 12 documents failed", "FAILED er_di=0.9"])
    expect(alarms.last).to_be_in_viewport()
    alarms.get_by_text("Show 2 documents").click()
    expect(shown(page)).to_have_text(["t10", "t11"])
    expect(page.locator(".failure:visible")).to_contain_text("ValueError: cannot read")


def test_the_unchecked_among_many_leaks_can_be_found(report, visit):
    text, gap = "Ana rang.", {"inference": "in Dutch"}
    records = [record(f"a{n}", text, missed=[missed(text, "Ana")]) for n in range(600)]
    records += [record(f"u{n}", f"Het regende {n} dagen.", unchecked=gap) for n in range(200)]
    warning = ResultWarning(code="unchecked_documents", message="Some were not checked.")
    page = visit(report(records, summary(result(warnings=[warning]))))
    page.get_by_role("link", name="Show 200 documents").click()
    expect(page.locator("#matching")).to_contain_text("Showing 20 of 200")
    page.fill("#search", "regende 199 dagen")
    expect(page.locator(".document:visible .unchecked")).to_have_count(1)
