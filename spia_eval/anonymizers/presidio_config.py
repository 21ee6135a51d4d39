"""Reads any of Presidio's kinds of file into one configuration. Does not import Presidio."""

import json
import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from adversaries.models.pipelines import LARGE
from adversaries.support.cache import digest
from adversaries.support.errors import InputError, first_few, unknown_name
from spia_eval.documents import Output, Span
from spia_eval.files.source import read_text

log = logging.getLogger(__name__)

_ANALYZER = (
    "supported_languages",
    "default_score_threshold",
    "nlp_configuration",
    "recognizer_registry",
    "context_aware_enhancer",
)
_NLP: tuple[str, ...] = ("nlp_engine_name", "models", "ner_model_configuration")
# Presidio's NLP and recognizer files are sections of its analyzer file.
_SECTIONS = {
    "nlp_configuration": _NLP,
    "recognizer_registry": ("recognizers", "global_regex_flags", "supported_languages"),
}
# What Presidio takes with each call, under the names of its REST API.
_LISTS = ("entities", "allow_list", "context")
_REQUEST = (*_LISTS, "allow_list_match", "score_threshold")
_ALIASES = {"anonymizers": "operators", "ad_hoc_recognizers": "recognizers"}
_DEFAULT_RECOGNIZERS = "presidio_analyzer/conf/default_recognizers.yaml"
_LEAVE_NOTHING = ("replace", "redact", "hash", "encrypt")
_URLS = ("analyzer_url", "anonymizer_url")
_OTHERS = ("recognizers", "global_regex_flags", "language", "operators")
_KEYS = (*_ANALYZER, *_NLP, *_REQUEST, *_OTHERS, *_URLS)


@dataclass(frozen=True)
class PresidioConfig:
    source: str = "Presidio's default configuration"
    # A hash of the settings as they were written, or "" for the defaults.
    digest: str = ""
    language: str = "en"
    # Each of these follows from the digest.
    analyzer: dict[str, Any] = field(default_factory=dict, compare=False)
    added_recognizers: list[dict[str, Any]] = field(default_factory=list, compare=False)
    request: dict[str, Any] = field(default_factory=dict, compare=False)
    operators: dict[str, dict[str, Any]] = field(default_factory=dict, compare=False, repr=False)
    analyzer_url: str | None = field(default=None, repr=False)
    anonymizer_url: str | None = field(default=None, repr=False)

    @property
    def pipeline(self) -> str:
        nlp = self.analyzer.get("nlp_configuration")
        return str(nlp["models"][0]["model_name"]) if nlp else LARGE

    def output(self, text: str, found: list[Span]) -> Output:
        """`keep` and `mask` can leave what was found, so then only the text may be judged."""
        removed = all(each["type"] in _LEAVE_NOTHING for each in self.operators.values())
        return Output(text, tuple(found) if removed else None)


def read_config(name: str) -> PresidioConfig:
    written = json.dumps(_read_yaml(Path(name).expanduser()), default=str)
    try:
        config = _sorted_out(json.loads(written), name, digest(written)[:8])
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    _tell_what_will_not_run(config)
    return config


def _read_yaml(path: Path) -> dict[str, Any]:
    # Presidio itself falls back to its defaults on a file that it cannot read.
    import yaml

    try:
        config = yaml.safe_load(read_text(path))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else path
        problem = getattr(error, "problem", None) or error
        raise InputError(f"{place}: this is not valid YAML ({problem}). Mend it.") from error
    if not isinstance(config, dict) or not config:
        raise InputError(
            f"{path} holds no Presidio settings. "
            "Give an analyzer configuration, such as `default_score_threshold: 0.4`."
        )
    return config


def _sorted_out(written: dict[str, Any], source: str, mark: str) -> PresidioConfig:
    for alias, key in _ALIASES.items():
        if alias in written:
            _put(written, key, written.pop(alias))
    _require_known("setting", written, _KEYS)
    _gather_sections(written)
    listed = written.get("recognizer_registry", written).get("recognizers") or []
    for recognizer in filter(_is_custom, [*listed, *(written.get("recognizers") or [])]):
        _complete(recognizer)
    language = _language(written)
    analyzer = {key: written[key] for key in _ANALYZER if key in written}
    request = _request(written)
    if written.keys() & _URLS:
        _check_for_services(written)
    else:
        for section in (analyzer, analyzer.get("recognizer_registry", {})):
            section["supported_languages"] = [language]
        if "nlp_configuration" in analyzer or language != "en":
            analyzer["nlp_configuration"] = _nlp_for(language, analyzer.get("nlp_configuration"))
    return PresidioConfig(
        source,
        mark,
        language,
        analyzer,
        written.get("recognizers") or [],
        request,
        _operators(written.get("operators") or {}),
        written.get("analyzer_url"),
        written.get("anonymizer_url"),
    )


def _require_known(kind: str, given: Iterable[object], known: Sequence[str]) -> None:
    for name in given:
        if name not in known:
            raise unknown_name(kind, str(name), known)


def _put(settings: dict[str, Any], key: str, value: object) -> None:
    if key in settings:
        raise InputError(f"{key} is given in two ways. Keep one.")
    settings[key] = value


def _gather_sections(written: dict[str, Any]) -> None:
    """Moves the keys of an NLP file, or of a whole registry, to where an analyzer file has them."""
    recognizers = written.get("recognizers") or []
    if not isinstance(recognizers, list):
        raise InputError("recognizers must be a list, with a `- name:` for each.")
    loose = {"nlp_configuration": _NLP}
    if "global_regex_flags" in written or not all(map(_is_custom, recognizers)):
        loose["recognizer_registry"] = ("recognizers", "global_regex_flags")
    for section, keys in loose.items():
        if found := {key: written.pop(key) for key in keys if key in written}:
            _put(written, section, found)
    for section, keys in _SECTIONS.items():
        if not isinstance(written.get(section, {}), dict):
            raise InputError(f"{section} must hold settings: {', '.join(keys)}.")
        _require_known(f"setting of {section}", written.get(section, ()), keys)


def _is_custom(recognizer: object) -> bool:
    return isinstance(recognizer, dict) and bool(recognizer.keys() & {"patterns", "deny_list"})


def _complete(recognizer: dict[str, Any]) -> None:
    """As `PatternRecognizer.from_dict` reads it, which is more lenient than Presidio's registry."""
    if "supported_entity" not in recognizer and _texts(recognizer, "supported_entities", "BADGE"):
        recognizer["supported_entity"] = recognizer.pop("supported_entities")[0]
    recognizer["name"] = recognizer.get("name") or "Unnamed"


def _texts(settings: dict[str, Any], key: str, example: str) -> list[str]:
    values = settings.get(key, [])
    if not isinstance(values, list) or not all(isinstance(each, str) for each in values):
        raise InputError(f'{key} must be a list of texts, such as ["{example}"].')
    return values


def _language(written: dict[str, Any]) -> str:
    languages = _texts(written, "supported_languages", "en") or [
        model["lang_code"] for model in _models(written.get("nlp_configuration"))
    ]
    usual = languages[0] if languages and "en" not in languages else "en"
    language = str(written.get("language") or usual)
    _require_known("language", [language], languages or [language])
    return language


def _models(nlp: dict[str, Any] | None) -> list[dict[str, Any]]:
    if nlp is None:
        return []
    try:
        if nlp["nlp_engine_name"] == "spacy":
            return [
                {"lang_code": str(model["lang_code"]), "model_name": str(model["model_name"])}
                for model in nlp["models"]
            ]
    except (KeyError, TypeError) as error:
        raise InputError(
            "nlp_configuration needs `nlp_engine_name`, and `models` with a `lang_code` and a "
            "`model_name` each."
        ) from error
    raise InputError(
        f"presidio: runs the spacy engine only. For {nlp['nlp_engine_name']}, "
        "build the analyzer in a function and name it with --method py:module:function."
    )


def _nlp_for(language: str, nlp: dict[str, Any] | None) -> dict[str, Any]:
    """With only the pipeline that is used."""
    models = [model for model in _models(nlp) if model["lang_code"] == language]
    if not nlp or not models:
        raise InputError(
            f"no spaCy pipeline is named for the language {language}. Install one, and add "
            "`nlp_configuration: {nlp_engine_name: spacy, "
            f"models: [{{lang_code: {language}, model_name: ITS_NAME}}]}}`."
        )
    return nlp | {"models": models[-1:]}


def _request(written: dict[str, Any]) -> dict[str, Any]:
    for key in _LISTS:
        _texts(written, key, "PERSON" if key == "entities" else "Acme")
    match = written.get("allow_list_match", "exact")
    _require_known("allow_list_match", [match], ("exact", "regex"))
    for key in ("score_threshold", "default_score_threshold"):
        threshold = written.get(key, 0)
        if type(threshold) not in (int, float) or not 0 <= threshold <= 1:
            raise InputError(f"{key} must be a number from 0 to 1, not {threshold!r}.")
    return {key: written[key] for key in _REQUEST if key in written}


def _operators(written: object) -> dict[str, dict[str, Any]]:
    if isinstance(written, dict):
        operators = {
            entity: each if isinstance(each, dict) else {"type": each}
            for entity, each in written.items()
        }
        if all(isinstance(each.get("type"), str) for each in operators.values()):
            return operators
    raise InputError(
        "operators must give an entity, or DEFAULT, a `type` and its parameters, "
        "such as `PERSON: {type: replace, new_value: someone}`."
    )


def _check_for_services(written: dict[str, Any]) -> None:
    for key in ("analyzer_url", *written.keys() & {"anonymizer_url"}):
        if not str(written.get(key)).startswith(("http://", "https://")):
            raise InputError(f"{key} must be a URL, such as http://localhost:5002/analyze.")
    if "default_score_threshold" in written:
        raise InputError(
            "default_score_threshold is set where the service starts, and cannot be sent to it. "
            "Leave it out, or use score_threshold, which overrules recognizers' own thresholds too."
        )
    if fixed := written.keys() & {*_SECTIONS, "context_aware_enhancer"}:
        raise InputError(
            f"{min(fixed)} is set where the service starts, and cannot be sent to it. "
            "Leave out either that or analyzer_url."
        )


def _tell_what_will_not_run(config: PresidioConfig) -> None:
    idle = [each for each in config.added_recognizers if not _reads(each, config.language)]
    if idle:
        log.warning(
            "%s: texts are read as %s, so recognizers for other languages do not run: %s.",
            *(config.source, config.language, first_few(map(_name_of, idle))),
        )
    listed = config.analyzer.get("recognizer_registry", {}).get("recognizers")
    if not isinstance(listed, list):
        return
    # Presidio adds the recognizer of its NLP engine to any list.
    kept = {"SpacyRecognizer", *map(_name_of, listed)}
    defaults = distribution("presidio-analyzer").locate_file(_DEFAULT_RECOGNIZERS)
    dropped = [
        _name_of(each)
        for each in _read_yaml(Path(str(defaults)))["recognizers"]
        if each.get("enabled", True) and _reads(each, config.language)
        if _name_of(each) not in kept
    ]
    if dropped:
        # Only a few are shown, and these two are missed most.
        dropped.sort(key=lambda name: not name.startswith(("Email", "Phone")))
        log.warning(
            "%s is a whole registry, which in Presidio replaces the built-in one. These do not "
            "run: %s. To add to them, list only your own under a top-level `recognizers`, "
            "without `global_regex_flags`.",
            *(config.source, first_few(dropped)),
        )


def _name_of(recognizer: object) -> str:
    if isinstance(recognizer, dict):
        return str(recognizer.get("class_name") or recognizer.get("name"))
    return str(recognizer)


def _reads(recognizer: dict[str, Any], language: str) -> bool:
    named = recognizer.get("supported_languages") or recognizer.get("supported_language")
    return not named or any(
        (each.get("language") if isinstance(each, dict) else each) == language
        for each in (named if isinstance(named, list) else [named])
    )
