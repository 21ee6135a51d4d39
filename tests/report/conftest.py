import pytest

from spia_eval.report.html import write_report
from tests.report.builders import summary


@pytest.fixture(scope="session")
def chart_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("charts")


@pytest.fixture
def report(tmp_path, chart_cache, monkeypatch):
    """Writes a report and returns its path. The tests share the charts that they draw."""
    monkeypatch.setenv("SPIA_EVAL_CACHE", str(chart_cache))

    def write(records=(), run_summary=None, **options):
        path = tmp_path / "report.html"
        write_report(run_summary or summary(), iter(records), path, **options)
        return path

    return write
