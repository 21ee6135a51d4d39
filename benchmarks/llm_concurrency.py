"""How full the client keeps the line to a slow server.

Runs the adversary and the judge on PANORAMA against the tests' scripted server, which takes 1 s a
call. The calling phase lasts from the first request to the last reply, so it includes the judge's
probe and the gaps between stages. Its ideal is calls x 1 s / concurrency.

    python -m benchmarks.llm_concurrency
"""

import argparse
import os
import tempfile
from pathlib import Path

import spia_eval
from tests.llm.protocol import always_agrees
from tests.llm.server import ScriptedServer

SECONDS_A_CALL = 1.0
CONCURRENCY = 32
TARGET = 1.25


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--dataset", default="panorama", help="a name or a path")
    dataset = parser.parse_args().dataset
    server = ScriptedServer(always_agrees, delay=SECONDS_A_CALL)
    with server, tempfile.TemporaryDirectory() as folder:
        done = spia_eval.run(
            "oracle",
            dataset,
            adversary="openai/scripted",
            api_base=server.url,
            evaluators="inference,utility",
            concurrency=CONCURRENCY,
            cache=False,
            progress=False,
            out=Path(folder) / "run",
        )
    calls = len(server.requests)
    arrivals = [request.arrived for request in server.requests]
    phase = max(arrivals) + SECONDS_A_CALL - min(arrivals)
    ideal = calls * SECONDS_A_CALL / CONCURRENCY
    print(f"{calls} calls, at most {server.most_at_once} at once, {os.cpu_count()} cores")
    print(f"calling phase {phase:.1f} s, ideal {ideal:.1f} s")
    print(f"ratio {phase / ideal:.2f} (target: at most {TARGET})")
    return int(phase / ideal > TARGET or done.exit_code != 0)


if __name__ == "__main__":
    raise SystemExit(main())
