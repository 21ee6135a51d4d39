"""A starting config for Presidio, with recognizers for what it left."""

from collections.abc import Sequence

import yaml

from spia_eval.store.schema import Recognizer, Result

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


def _config_name(result: Result) -> str | None:
    """The file that holds this result's recognizers."""
    if result.settings.get("method") != "presidio" or not _recognizers([result]):
        return None
    return ADDITIONS if "method_config" in result.settings else STARTER


def presidio_configs(results: Sequence[Result]) -> dict[str, str]:
    """File name -> content. The patterns hold no word of any document."""
    configs = {}
    for name, heading in _HEADINGS.items():
        found = _recognizers([result for result in results if _config_name(result) == name])
        if found:
            config = {"recognizers": list(map(_entry, found))}
            configs[name] = heading + yaml.safe_dump(config, sort_keys=False, width=10_000)
    return configs


def _recognizers(results: Sequence[Result]) -> list[Recognizer]:
    causes = sorted((cause for r in results for cause in r.causes), key=lambda cause: -cause.harm)
    found = (each for cause in causes for each in cause.recognizers)
    return list({each.regex: each for each in found}.values())


def _entry(recognizer: Recognizer) -> dict[str, object]:
    return {
        "name": recognizer.name,
        "supported_entity": recognizer.entity,
        "supported_language": "en",
        "global_regex_flags": _CASE_SENSITIVE,
        "patterns": [{"name": recognizer.name, "regex": recognizer.regex, "score": 0.85}],
    }
