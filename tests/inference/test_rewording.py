import base64
import re

import spia_eval


def test_what_the_offline_adversary_cannot_read_is_not_called_protected():
    methods = {
        "cipher": lambda text: base64.b64encode(bytes(b ^ 0xA5 for b in text.encode())).decode(),
        "respelt": lambda text: re.sub(r"(?<=\w)[aeiou]", "", text),
        "reworded": lambda text: re.sub(r"\b(the|a|and|of)\b", "yonder", text),
        "stock phrase": lambda text: "This message has been withheld.",
        "masked": lambda text: re.sub(r"\w+", "[redacted]", text),
        "oracle": "oracle",
    }
    run = spia_eval.run(methods, "sample", evaluators="inference", limit=10, fail_under="cpr=0.1")
    said = {
        result.method: ([w.code for w in result.warnings if "_output" in w.code], gate.passed)
        for result, gate in zip(run.results, run.summary.gates, strict=True)
    }
    assert said == {
        "cipher": (["recoded_output"], False),
        "respelt": (["recoded_output"], False),
        "reworded": (["reworded_output"], True),
        "stock phrase": (["reworded_output"], True),
        "masked": ([], True),
        "oracle": ([], True),
    }
