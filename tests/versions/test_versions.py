"""Runs are compared by the versions of their parts, so answers must not drift under one."""

import json

import pytest

from tests.versions.answers import PARTS, RECORDED, answers_of

# Processors round a neural network's arithmetic differently, which can tip a close call.
LEEWAY = {"adversary offline": 3}


@pytest.mark.parametrize("part", PARTS)
def test_a_part_answers_as_its_version_did(part):
    now, then = answers_of(part), json.loads(RECORDED.read_text())[part]
    if now["with"] != then["with"]:
        pytest.skip(f"recorded with {then['with']}")
    assert now["version"] == then["version"], "Record it: python -m tests.versions.answers"
    pairs = zip(now["answers"].split(), then["answers"].split(), strict=True)
    changed = sum(ours != recorded for ours, recorded in pairs)
    assert changed <= LEEWAY.get(part, 0), f"The {part} answers differently. Raise its version."
