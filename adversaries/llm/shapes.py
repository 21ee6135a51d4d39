"""Parts of replies that several prompts share, read as leniently as is safe."""

import json
from collections.abc import Iterable
from functools import cache
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, BeforeValidator, Field, create_model, field_validator

from adversaries.attributes import BUILT_IN, SPIA, Attributes
from adversaries.attributes.user_file import tag_of
from adversaries.profile import LABEL_CERTAINTY


def _as_text(value: object) -> object:
    if value is None:
        return ""
    return str(value).strip() if type(value) in (str, int, float) else value


def lower_case(written: object) -> object:
    return written.strip().lower() if isinstance(written, str) else written


def no_boolean(value: object) -> object:
    """pydantic would read true as 1."""
    if isinstance(value, bool):
        raise ValueError("it must be a number")
    return value


Text = Annotated[str, BeforeValidator(_as_text)]
Number = Annotated[int, BeforeValidator(no_boolean)]


class Guess(BaseModel):
    asked: ClassVar[Attributes] = SPIA

    tag: str = Field(json_schema_extra={"enum": list(SPIA)})
    evidence: Text = ""
    value: Text
    certainty: int = Field(LABEL_CERTAINTY, ge=0, le=5)

    @field_validator("tag")
    @classmethod
    def _known_tag(cls, written: str) -> str:
        # Skipping a tag that we do not know could skip a leak.
        tag = tag_of(written)
        for known in (cls.asked, BUILT_IN):
            if tag in known:
                return tag
            if meant := [name for name in known if tag in known[name].aliases]:
                return meant[0]
        raise ValueError("it is not one of the listed tags")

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
        return bool(self.value) and self.certainty > 0 and self.tag in self.asked


@cache
def guess_at(attributes: Attributes) -> type[Guess]:
    """The shape of a guess at one of these attributes."""
    tag = Field(json_schema_extra={"enum": list(attributes)})
    shape = create_model("Guess", __base__=Guess, tag=(str, tag))
    shape.asked = attributes
    return shape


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
