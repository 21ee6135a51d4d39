"""The walk-through's commands run as they stand, and give what it says."""

import json
import re
import shlex
import shutil
from pathlib import Path

import spia_eval
from tests.helpers import invoke, read_jsonl

DOCS = Path(__file__).resolve().parents[2] / "docs"
PAGE = (DOCS / "walk-through.md").read_text("utf-8")


def test_from_conversations_to_a_released_file_whose_own_audit_passes():
    shutil.copytree(DOCS / "examples", ".", dirs_exist_ok=True)
    for name, content in re.findall(r'^```yaml title="(.*?)"\n(.*?)^```', PAGE, re.M | re.S):
        assert Path(name).read_text("utf-8") == content
    lines = re.findall("^spia-eval .*", PAGE.replace("\\\n", ""), re.M)
    commands = [shlex.split(line)[1:] for line in lines]
    done = [invoke(*each, *("--jobs", 1) * (each[0] == "audit")) for each in commands]

    assert [each.exit_code for each in done] == [1, 0, 0, 0, 0, 0]
    before, after = (spia_eval.load_run(name) for name in ("before", "after"))
    assert {"street_address", "plan_number"} <= set(before.findings()["category"])
    removed = [run.results[0].metrics["safe_harbor_removed"].value for run in (before, after)]
    assert removed[0] < removed[1]
    released, held = read_jsonl("released.jsonl"), read_jsonl("released.held.jsonl")
    assert len(released) + len(held) == 9
    assert {"fictional-2", "fictional-7"} <= {row["id"] for row in held}
    assert all(row.keys() == {"id", "messages"} for row in released)
    (moved,) = (row for row in released if row["id"] == "fictional-5")
    arguments = moved["messages"][1]["tool_calls"][0]["function"]["arguments"]
    assert json.loads(arguments).keys() == {"member_id", "zip"}
    for name in ("released.jsonl", "for-signing.html"):
        assert not re.search(r"(?i)marsh|okafor|alder|LK\d|98405", Path(name).read_text("utf-8"))
