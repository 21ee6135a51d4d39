import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from spia_eval.report.html import write_report
from tests.report.builders import summary

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture
def report(tmp_path):
    """Writes a report and returns its path."""

    def write(records=(), run_summary=None, **options):
        path = tmp_path / "report.html"
        stored = list(records)

        def read(only):
            return (one for n, one in enumerate(stored) if only is None or n in only)

        write_report(run_summary or summary(), read, path, **options)
        return path

    return write


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium on PATH")
    # As long as an action waits. Only a test that fails ever waits so long.
    expect.set_options(timeout=30_000)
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
    opened = {page.url.partition("#")[0] for page in pages}
    # Closing first lets the last events arrive, and leaves no page running after a failure.
    for page in pages:
        page.context.close()
    assert {url for url in requests if not url.startswith("blob:")} == opened
    assert not complaints
