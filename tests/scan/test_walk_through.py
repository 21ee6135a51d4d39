"""The walk-through's commands run as they stand, and give what it says."""

import re
import shlex
import shutil
from pathlib import Path

import spia_eval
from tests.helpers import invoke

DOCS = Path(__file__).resolve().parents[2] / "docs"
PAGE = (DOCS / "walk-through.md").read_text("utf-8")


def test_audit_tune_compare_and_gate():
    shutil.copytree(DOCS / "examples", ".", dirs_exist_ok=True)
    for name, content in re.findall(r'^```yaml title="(.*?)"\n(.*?)^```', PAGE, re.M | re.S):
        assert Path(name).read_text("utf-8") == content
    commands = [
        shlex.split(command)[1:]
        for command in re.findall("^spia-eval .*", PAGE.replace("\\\n", ""), re.M)
    ]
    done = [invoke(*each, *("--jobs", 1) * (each[0] == "audit")) for each in commands]

    assert [each.exit_code for each in done] == [1, 0, 0, 0, 0]
    said = " ".join(done[0].stdout.split())
    (quoted,) = re.findall(r"^> (.*)", PAGE, re.M)
    assert quoted in said
    for folder, column in (("before", 1), ("after", 2)):
        (result,) = spia_eval.load_run(folder).results
        for cells in re.findall(r"^\| `(\w+)` \| ([\d.]+) \| ([\d.]+) \|", PAGE, re.M):
            assert f"{result.metrics[cells[0]].value:.3f}" == cells[column]
            assert cells[column] in done[2].stdout
    assert "Marsh" not in Path("for-signing.html").read_text("utf-8")
