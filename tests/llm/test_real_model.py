"""A real model from end to end. It runs only when SPIA_EVAL_TEST_MODEL names one."""

import os

import pytest

import spia_eval

MODEL = os.environ.get("SPIA_EVAL_TEST_MODEL")
API_BASE = os.environ.get("SPIA_EVAL_TEST_API_BASE")
# Read now, since the shared fixtures clear it.
DATA = os.environ.get("SPIA_EVAL_DATA")


@pytest.mark.skipif(not MODEL, reason="set SPIA_EVAL_TEST_MODEL to try a real model")
def test_a_real_model_is_scored_or_exposed(monkeypatch):
    if DATA:
        monkeypatch.setenv("SPIA_EVAL_DATA", DATA)
    options = {"adversary": MODEL, "api_base": API_BASE, "limit": 3, "concurrency": 1}
    done = spia_eval.run("oracle", "panorama", fail_under="cpr=0", max_failures=2, **options)
    (result,) = done.results
    metrics = {name: estimate.value for name, estimate in result.metrics.items()}
    print(metrics, result.warnings, result.failures, done.summary.usage, sep="\n")

    assert result.failed < result.documents
    assert all(done.summary.usage[role].output_tokens for role in ("adversary", "judge"))
    assert 0 <= metrics["cpr"] <= 1
    assert 0 < metrics["utility"] <= 1
    # Any CPR passes this gate, unless a control or the probe has voided it.
    voided = any("cpr" in warning.voids for warning in result.warnings)
    assert done.exit_code == (1 if voided else 0)

    if not result.failed:
        repeat = spia_eval.run("oracle", "panorama", **options)
        assert repeat.results[0].metrics == result.metrics
        # Only a probe question that got no usable reply is put again.
        assert repeat.summary.usage["adversary"].calls == 0
