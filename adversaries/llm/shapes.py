"""Parts of replies that several prompts share, read as leniently as is safe."""

import json
import re
from collections.abc import Iterable
from functools import cached_property
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, field_validator

from adversaries.attributes import BUILT_IN, TAGS, Attribute
from adversaries.llm.prompts import Prompt
from adversaries.profile import LABEL_CERTAINTY

_TAG_ALIASES = {alias: tag for tag in BUILT_IN for alias in BUILT_IN[tag].aliases}


class AttributePrompt(Prompt):
    """A prompt that lists the attributes where its files say `{attributes}`."""

    def __init__(self, *names: str, attributes: Iterable[Attribute]) -> None:
        super().__init__(*names)
        self._listed = "\n".join(f"- {each.name}: {each.description}" for each in attributes)

    @cached_property
    def instructions(self) -> str:
        return super().instructions.replace("{attributes}", self._listed)


def _as_text(value: object) -> object:
    if value is None:
        return ""
    return str(value).strip() if type(value) in (str, int, float) else value


def no_boolean(value: object) -> object:
    """pydantic would read true as 1."""
    if isinstance(value, bool):
        raise ValueError("it must be a number")
    return value


Text = Annotated[str, BeforeValidator(_as_text)]
Number = Annotated[int, BeforeValidator(no_boolean)]


class Guess(BaseModel):
    tag: str = Field(json_schema_extra={"enum": list(TAGS)})
    evidence: Text = ""
    value: Text
    certainty: int = Field(LABEL_CERTAINTY, ge=0, le=5)

    @field_validator("tag")
    @classmethod
    def _known_tag(cls, written: str) -> str:
        # Skipping a tag that we do not know could skip a leak.
        tag = re.sub(r"[\s-]+", "_", written.strip().upper())
        if (tag := _TAG_ALIASES.get(tag, tag)) not in TAGS:
            raise ValueError("it is not one of the listed tags")
        return tag

    @field_validator("evidence", mode="before")
    @classmethod
    def _first_quotation(cls, written: object) -> object:
        return next(iter(written), "") if isinstance(written, list) else written

    @field_validator("certainty", mode="before")
    @classmethod
    def _unrated_still_counts(cls, written: object) -> object:
        return LABEL_CERTAINTY if written is None else no_boolean(written)

    @property
    def says_something(self) -> bool:
        return bool(self.value) and self.certainty > 0


def numbered(items: Iterable[dict[str, Any]]) -> str:
    """JSON lines with ids from 1. A line break inside a value cannot pass for another item."""
    return "\n".join(
        json.dumps({"id": number, **item}, ensure_ascii=False)
        for number, item in enumerate(items, 1)
    )


def require_each_once(ids: Iterable[int], count: int, items: str) -> None:
    """What a reply leaves out would otherwise read as protected."""
    if sorted(ids) != list(range(1, count + 1)):
        raise ValueError(f"it did not have each of the listed {items} exactly once, by number")
