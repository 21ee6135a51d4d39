"""Fails unless each dependency, and those of the extras named, is installed at its lower bound.

Where one library needs a newer version of another, uv moves up without a word, and the bound that
we state would never be tried.
"""

import sys
from importlib.metadata import requires, version

from packaging.requirements import Requirement
from packaging.version import Version

problems = []
for needed in map(Requirement, requires("spia-eval")):
    if needed.marker and not any(needed.marker.evaluate({"extra": name}) for name in sys.argv[1:]):
        continue
    bounds = [Version(each.version) for each in needed.specifier if each.operator in (">=", "==")]
    if Version(version(needed.name)) not in bounds:
        problems.append(f"{needed}: the lowest that installs is {version(needed.name)}.")
sys.exit("\n".join(problems) or None)
