"""Patterns for what was left, as a starting config for Presidio. They hold no word of any text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from string import ascii_lowercase, ascii_uppercase, digits

import yaml

from spia_eval.store.schema import Cause, Recognizer, Result

_RUN = re.compile(r"[0-9]+|[A-Z]+|[a-z]+|.", re.DOTALL)
_CODE = re.compile(r"(?=(?:\D*\d){3})[A-Za-z0-9][A-Za-z0-9 ./_:#-]{3,38}[A-Za-z0-9]")
_SIGNS = str.maketrans(digits + ascii_uppercase + ascii_lowercase, "9" * 10 + "A" * 26 + "a" * 26)
_CLASSES = {"9": "[0-9]", "A": "[A-Z]", "a": "[a-z]"}

# A file for each: whoever runs the first and writes to the same folder does not lose it.
STARTER, ADDITIONS = "presidio-starter.yaml", "presidio-additions.yaml"
# Multiline and dot-all, as Presidio's default, without its IGNORECASE.
_CASE_SENSITIVE = 24
_HEADINGS = {
    STARTER: f"""\
# Recognizers for what Presidio left in this run. They add to its built-in ones.
# Copy the file, delete the entries that mask more than you can spare, and try it on other
# documents: --method presidio --method tuned=presidio:{STARTER}
""",
    ADDITIONS: """\
# Recognizers for what your Presidio config left in this run. Add those that you want to the
# `recognizers` of your own file, and try it on other documents.
""",
}


def shape_of(written: str) -> str | None:
    """`29869/13` as `99999/99`. None for what is no code."""
    if not _CODE.fullmatch(written) or re.search("[a-z]{3}", written):
        return None
    return written.translate(_SIGNS)


def commonest_families(shapes: Counter[str]) -> list[list[str]]:
    """Shapes that differ only in the lengths of their runs. One document alone makes no format."""
    families = defaultdict[str, list[str]](list)
    for shape in sorted(shapes, key=lambda shape: (-shapes[shape], shape)):
        families["".join(run[0] for run in _RUN.findall(shape))].append(shape)
    sized = [(sum(shapes[shape] for shape in each), each) for each in families.values()]
    return [each for size, each in sorted(sized, key=lambda pair: -pair[0])[:3] if size > 1]


def pattern_for(shapes: Iterable[str]) -> str:
    """A regular expression for shapes of one family."""
    parts = []
    for runs in zip(*map(_RUN.findall, shapes), strict=True):
        sign, least, most = runs[0][0], min(map(len, runs)), max(map(len, runs))
        times = f"{{{least}}}" if least == most else f"{{{least},{most}}}"
        parts.append(_CLASSES[sign] + times if sign in _CLASSES else re.escape(sign))
    return rf"(?<!\w){''.join(parts)}(?!\w)"


def presidio_configs(results: Sequence[Result]) -> dict[str, str]:
    """File name -> content."""
    causes = defaultdict[str, list[Cause]](list)
    for result in (each for each in results if each.settings.get("method") == "presidio"):
        causes[ADDITIONS if "method_config" in result.settings else STARTER] += result.causes
    configs = {}
    for name, heading in _HEADINGS.items():
        gravest_first = sorted(causes[name], key=lambda cause: -cause.harm)
        if found := {each.regex: each for cause in gravest_first for each in cause.recognizers}:
            config = {"recognizers": list(map(_entry, found.values()))}
            configs[name] = heading + yaml.safe_dump(config, sort_keys=False, width=10_000)
    return configs


def _entry(recognizer: Recognizer) -> dict[str, object]:
    return {
        "name": recognizer.name,
        "supported_entity": recognizer.entity,
        "supported_language": "en",
        "global_regex_flags": _CASE_SENSITIVE,
        "patterns": [{"name": recognizer.name, "regex": recognizer.regex, "score": 0.85}],
    }
