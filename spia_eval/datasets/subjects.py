"""Reads SPIA's `subjects`, as gold labels or as an adversary's saved guesses."""

import difflib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from adversaries.attributes import BUILT_IN, SPIA, Attributes
from adversaries.profile import Fact, Subject
from spia_eval.files import fields
from spia_eval.files.fields import field, find_field, list_field, plain_name, quoted

_MOST_CERTAIN = 5
_YES_OR_NO = {"true": True, "1": True, "false": False, "0": False, "none": False, "": False}


def read_subjects(items: list[Any], attributes: Attributes = SPIA) -> list[Subject]:
    """In the order given, without empty values or tags that were not chosen. Raises ValueError."""
    return fields.read_each(items, "subject", _subject, attributes)


def read_gold_subjects(items: list[Any], attributes: Attributes = SPIA) -> tuple[Subject, ...]:
    subjects = read_subjects(items, attributes)
    if subjects and not any(subject.target for subject in subjects):
        subjects[0] = replace(subjects[0], target=True)
    return tuple(subjects)


def _subject(item: object, attributes: Attributes) -> Subject:
    if not isinstance(item, dict) or (values := list_field(item, "PIIs")) is None:
        raise ValueError("`PIIs` is missing. Give a list of `tag`, `keyword` and `certainty`")
    target = _YES_OR_NO.get(str(field(item, "target")).strip().lower())
    if target is None:
        raise ValueError(f"`target` is {quoted(field(item, 'target'))}. Give true or false")
    facts = (fact for value in values for fact in _facts(value, attributes))
    chosen = tuple(fact for fact in facts if fact.tag in attributes)
    return Subject(str(field(item, "description") or ""), chosen, target)


def _facts(item: object, attributes: Attributes) -> Iterator[Fact]:
    if not isinstance(item, dict):
        raise ValueError(f"{quoted(item)} is in `PIIs`. Give an object with `tag` and `keyword`")
    keyword = field(item, "keyword")
    if keyword is None and find_field(item, "keyword") is None:
        raise ValueError(f"{quoted(item)} has no `keyword`. Put the value under that name")
    for value in keyword if isinstance(keyword, list) else (keyword,):
        if text := _keyword(value):
            yield Fact(
                _tag(field(item, "tag"), attributes),
                text,
                # Read as 0, a missing certainty would drop the label or the guess unseen.
                _level(item, "certainty", default=_MOST_CERTAIN),
                _level(item, "hardness", default=0),
                str(field(item, "evidence") or ""),
            )


def _keyword(value: object) -> str:
    if isinstance(value, str):
        return value.strip()
    if value is None or value != value:
        return ""
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise ValueError(f"`keyword` is {quoted(value)}. Give a text")
    return str(value).removesuffix(".0")


def _tag(value: object, attributes: Attributes) -> str:
    if isinstance(value, str) and (value in attributes or value in BUILT_IN):
        return value
    known: dict[str, str] = {plain_name(tag): tag for tag in (*BUILT_IN, *attributes)}
    if tag := known.get(plain_name(str(value))):
        return tag
    nearest = difflib.get_close_matches(str(value).upper(), known.values(), n=1, cutoff=0.5)
    guess = f"Did you mean {nearest[0]}? " if nearest else ""
    raise ValueError(
        f"unknown tag {quoted(value)}. {guess}Define it in a file for --attributes, or choose "
        f"from: {', '.join(known.values())}"
    )


def _level(item: dict[str, Any], name: str, *, default: int) -> int:
    value = field(item, name)
    level = default if value in (None, "") else fields.whole_number(value, name)
    if not 0 <= level <= _MOST_CERTAIN:
        raise ValueError(f"`{name}` is {level}. Give 0 to {_MOST_CERTAIN}")
    return level
