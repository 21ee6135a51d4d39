"""Hugging Face stores a tag as a number, and the tags' names beside the table."""

from collections.abc import Mapping
from typing import Any

Names = dict[str, list[str]]


def class_names(features: object) -> Names:
    """For each column of ClassLabels, or of lists of them. `features` is in its JSON form."""
    found = {}
    for column, feature in features.items() if isinstance(features, Mapping) else ():
        while isinstance(feature, list) or (isinstance(feature, dict) and "feature" in feature):
            feature = next(iter(feature), None) if isinstance(feature, list) else feature["feature"]
        if isinstance(feature, dict) and isinstance(feature.get("names"), list):
            found[column] = feature["names"]
    return found


def name_classes(row: dict[str, Any], names: Names) -> dict[str, Any]:
    for column in names.keys() & row.keys():
        row[column] = _named(row[column], names[column])
    return row


def _named(value: object, names: list[str]) -> object:
    if isinstance(value, list):
        return [_named(item, names) for item in value]
    return names[value] if isinstance(value, int) and 0 <= value < len(names) else value
