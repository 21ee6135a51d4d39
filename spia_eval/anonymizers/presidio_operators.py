"""What Presidio puts in place of the entities that it found."""

import difflib
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from presidio_anonymizer import AnonymizerEngine
from presidio_anonymizer.entities import InvalidParamError, OperatorConfig, RecognizerResult

from adversaries.support.errors import InputError, unknown_name

# `custom` takes a Python function, and `surrogate_ahds` sends the text to Azure.
_TYPES = ("replace", "redact", "mask", "hash", "encrypt", "keep")


class Operators:
    """Raises InputError for one that Presidio would refuse only on meeting its entity."""

    def __init__(self, operators: Mapping[str, Mapping[str, Any]]) -> None:
        self._engine = AnonymizerEngine()  # type: ignore[no-untyped-call]
        self._operators = {}
        for entity, written in operators.items():
            if written["type"] not in _TYPES:
                raise unknown_name("operator", written["type"], _TYPES)
            self._operators[entity] = OperatorConfig.from_json(dict(written))
            try:
                self.apply("text", [{"entity_type": entity, "start": 0, "end": 4, "score": 1}])
            except (InvalidParamError, TypeError) as error:
                raise InputError(f"the operator for {entity} cannot be used ({error}).") from error

    def refuse_misspelt(self, entities: Collection[str]) -> None:
        """An operator for an entity that nothing finds is harmless, unless another was meant."""
        known = ["DEFAULT", *entities]
        for entity in self._operators:
            if entity not in known and difflib.get_close_matches(entity.upper(), known, cutoff=0.9):
                raise unknown_name("entity", entity, known)

    def apply(self, text: str, results: Iterable[dict[str, Any]]) -> str:
        found = [RecognizerResult.from_json(result) for result in results]
        return str(self._engine.anonymize(text, found, dict(self._operators)).text)
