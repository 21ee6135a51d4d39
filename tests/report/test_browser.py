import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from spia_eval.report.escaping import for_terminal
from tests.report.builders import (
    HOSTILE,
    compared,
    located,
    missed,
    person,
    record,
    result,
    summary,
    summary_saying,
)

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PAIR = summary(result(), result("mine"), comparison=compared())


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium on PATH")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        yield launched
        launched.close()


@pytest.fixture
def visit(browser):
    """Opens a report, and afterwards checks that it asked for nothing else and raised nothing."""
    pages, requests, complaints = [], [], []

    def open_page(path, **options):
        page = browser.new_page(**options)
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.goto(path.as_uri())
        pages.append(page)
        return page

    yield open_page
    assert requests == [page.url.partition("#")[0] for page in pages]
    assert not complaints
    for page in pages:
        page.context.close()


def documents():
    text = "Ana Ruiz lives in Lyon."
    return [
        *(record(f"plain-{n}") for n in range(30)),
        record("named", text, missed=[missed(text, "Ana Ruiz")]),
        record("mine-named", text, missed=[missed(text, "Ana Ruiz")], method="mine"),
        record("mine-failed", method="mine", errors={"anonymizer": "It hung."}),
    ]


def shown(page):
    return page.locator(".document:visible .name b")


def test_filters_search_and_paging(report, visit):
    page = visit(report(documents(), PAIR))
    expect(page.locator("#matching")).to_have_text("Showing 20 of 33")
    page.get_by_role("button", name="Show more").click()
    expect(shown(page)).to_have_count(33)
    page.select_option("#finding", label="Direct identifier left")
    expect(shown(page)).to_have_text(["named", "mine-named"])
    page.select_option("#method", label="mine")
    expect(shown(page)).to_have_text(["mine-named"])
    page.select_option("#finding", label="Failed")
    expect(shown(page)).to_have_text(["mine-failed"])
    page.select_option("#finding", label="All")
    page.fill("#search", "RUIZ LIVES")
    expect(shown(page)).to_have_text(["mine-named"])
    page.fill("#search", "nowhere")
    expect(shown(page)).to_have_count(0)
    expect(page.locator("#matching")).to_have_text("No document in this report matches")


def test_without_scripts_every_document_can_still_be_read(report, visit):
    page = visit(report(documents(), PAIR), java_script_enabled=False)
    assert shown(page).count() == 33
    assert not page.locator("#filters").is_visible()


def test_markup_stays_text(report, visit):
    text = " ".join(HOSTILE)
    cue = {**located(text, HOSTILE[1]), "state": "whole"}
    document = record(
        HOSTILE[0],
        text,
        method=text,
        missed=[missed(text, HOSTILE[0]) | {"entity_type": HOSTILE[1]}],
        subjects=[person(text, (text, text, text, 1, HOSTILE[3]))],
        groups=[{"attribute": text, "state": "intact", "cues": [cue]}],
        errors={"utility": text},
    )
    page = visit(report([document], summary_saying(text)))
    assert page.locator(".text").all_text_contents() == [for_terminal(text)] * 2
    expect(shown(page)).to_have_text([HOSTILE[0]])
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
    assert page.evaluate("window.hacked") is None


def test_the_policy_stops_a_script_or_a_picture_that_got_in(report, browser):
    path = report()
    (path.parent / "dot.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9"/>')
    added = '<script>window.hacked=1</script><img src="dot.svg"></body>'
    path.write_bytes(path.read_bytes().replace(b"</body>", added.encode()))
    with browser.new_page() as page:
        page.goto(path.as_uri())
        assert page.evaluate("[window.hacked, document.images[0].naturalWidth]") == [None, 0]


@pytest.mark.parametrize(("width", "side_by_side"), [(1280, True), (360, False)])
def test_the_layout_fits_wide_and_narrow(report, visit, width, side_by_side):
    long = "x" * 300
    run_summary = summary(result(), result(long), comparison=compared(long))
    page = visit(
        report([record(long, long, method=long, missed=[missed(long, long)])], run_summary),
        viewport={"width": width, "height": 800},
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate(
        "[...document.querySelectorAll('.scroll')].every(s => s.scrollWidth <= s.clientWidth)"
    )
    original, output = (pane.bounding_box() for pane in page.locator(".text").all())
    assert (original["y"] == output["y"]) == side_by_side
    assert page.locator("svg").first.bounding_box()["width"] > 300


def test_the_output_scrolls_with_the_original(report, visit):
    page = visit(report([record(text="line\n" * 200)]))
    original, output = page.locator(".text").all()
    original.hover()
    page.mouse.wheel(0, 500)
    expect(output).to_have_js_property("scrollTop", 500)
