"""A benchmark message with its gold groups, and how one is read from a row.

The types are named tuples because thousands are built for each scoring.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Literal, NamedTuple

# Half-open offsets in code points.
Span = tuple[int, int]
PolicyClass = Literal["HIDE", "KEEP", "NEUTRAL"]

ATTRIBUTES = (
    "age",
    "gender",
    "nationality",
    "education",
    "occupation",
    "income",
    "relationship",
    "health",
)
# Older exports say `sex`.
ATTRIBUTE_NAMED = {name: name for name in ATTRIBUTES} | {"sex": "gender"}
_MOST_DIGITS = 19


class Policy(NamedTuple):
    """An attribute in neither list is NEUTRAL."""

    hide: tuple[str, ...]
    keep: tuple[str, ...] = ()

    def class_of(self, attribute: str) -> PolicyClass:
        return "HIDE" if attribute in self.hide else "KEEP" if attribute in self.keep else "NEUTRAL"

    def as_lists(self) -> dict[str, list[str]]:
        neutral = [name for name in ATTRIBUTES if self.class_of(name) == "NEUTRAL"]
        return {"hide": list(self.hide), "keep": list(self.keep), "neutral": neutral}


class Group(NamedTuple):
    """Cues that together reveal an attribute."""

    attribute: str
    cues: tuple[Span, ...]
    secondary_attributes: tuple[str, ...] = ()
    distance: str | None = None


class Message(NamedTuple):
    id: str
    text: str
    policy: Policy
    groups: tuple[Group, ...]
    distractors: tuple[Span, ...] = ()
    # The sender's true values, as (attribute, value).
    profile: tuple[tuple[str, str], ...] = ()
    context: str | None = None

    def groups_of(self, policy_class: PolicyClass) -> list[Group]:
        return [g for g in self.groups if self.policy.class_of(g.attribute) == policy_class]


def hide_cue_spans(message: Message) -> list[Span]:
    """The cues of the HIDE groups, in the order of the text."""
    return sorted({cue for group in message.groups_of("HIDE") for cue in group.cues})


class MisplacedSpan(ValueError):
    """A gold span whose offsets are out of range or miss its own text."""


def parse_message(row: Mapping[str, Any], policy_key: str = "policy") -> Message:
    """Reads a dataset row under the policy at `policy_key`. Raises ValueError with the cause."""
    message_id = parse_id(row)
    text = row.get("document")
    if not isinstance(text, str):
        raise ValueError("`document` must be the message's text")
    gold = row.get("gold")
    if not isinstance(gold, dict):
        raise ValueError("`gold` must be an object with `groups` and `spans`")
    distractors = _list(gold, "distractors" if "distractors" in gold else "decoys")
    return Message(
        message_id,
        text,
        parse_policy(row, policy_key),
        _groups(gold, text),
        tuple(_spans(distractors, text)),
        _profile(row.get("profile")),
        _context(row.get("context")),
    )


def parse_id(row: Mapping[str, Any]) -> str:
    sample_id = row.get("sample_id")
    if isinstance(sample_id, str) and sample_id.strip():
        return sample_id.strip()
    if (number := whole_number(sample_id)) is not None:
        return str(number)
    raise ValueError("the row needs a `sample_id`")


def parse_policy(row: Mapping[str, Any], key: str) -> Policy:
    policy = row.get(key)
    if not isinstance(policy, dict) or "hide" not in policy:
        raise ValueError(f"`{key}` must be an object with the lists `hide` and `keep`")
    try:
        return _policy(tuple(_list(policy, "hide")), tuple(_list(policy, "keep")))
    except TypeError:
        raise ValueError(f"`{key}` must list attributes by name") from None


def whole_number(value: object) -> int | None:
    """12, 12.0 or "12", as tables and other languages save it; never `true`."""
    if type(value) is int:
        return value
    if isinstance(value, str):
        return int(value) if value.isdecimal() and len(value) < _MOST_DIGITS else None
    return int(value) if isinstance(value, float) and value.is_integer() else None


@lru_cache(maxsize=4096)
def _policy(hide: tuple[object, ...], keep: tuple[object, ...]) -> Policy:
    policy = Policy(
        tuple(dict.fromkeys(map(_attribute, hide))), tuple(dict.fromkeys(map(_attribute, keep)))
    )
    if both := [name for name in policy.hide if name in policy.keep]:
        raise ValueError(f"the policy both hides and keeps {both[0]}")
    return policy


def _attribute(name: object) -> str:
    # A misspelt attribute would otherwise count as NEUTRAL, and its leaks would go unseen.
    if isinstance(name, str) and name in ATTRIBUTE_NAMED:
        return ATTRIBUTE_NAMED[name]
    raise ValueError(f"{name!r} is not an attribute; they are {', '.join(ATTRIBUTES)}")


def _list(holder: Mapping[str, Any], key: str) -> list[Any]:
    value = holder.get(key)
    if isinstance(value, list):
        return value
    if value is None:
        return []
    raise ValueError(f"`{key}` must be a list")


def _spans(items: list[Any], text: str) -> list[Span]:
    spans = []
    for item in items:
        try:
            start, end = item["start"], item["end"]
        except (KeyError, TypeError):
            raise ValueError("every gold span and distractor needs `start` and `end`") from None
        if type(start) is not int or type(end) is not int:
            start, end = whole_number(start), whole_number(end)
            if start is None or end is None:
                raise ValueError("`start` and `end` must be whole numbers")
        if not 0 <= start < end <= len(text):
            raise MisplacedSpan(
                f"the span {start}-{end} is empty or outside the text's {len(text)} characters"
            )
        if text[start:end] != item.get("text") and item.get("text") is not None:
            raise MisplacedSpan(
                f"the span {start}-{end} covers {text[start:end]!r}, not its own text "
                f"{item['text']!r}; offsets count code points"
            )
        spans.append((start, end))
    return spans


def _groups(gold: Mapping[str, Any], text: str) -> tuple[Group, ...]:
    if not isinstance(gold.get("groups"), list):
        raise ValueError("`gold` needs a list of `groups`, which may be empty")
    items = _list(gold, "spans")
    spans = _spans(items, text)
    try:
        cue_of = {item["span_id"]: span for item, span in zip(items, spans, strict=True)}
    except (KeyError, TypeError):
        raise ValueError("every gold span needs a `span_id`") from None
    if len(cue_of) < len(items):
        raise ValueError("two gold spans have the same `span_id`")
    return tuple([_group(group, cue_of) for group in gold["groups"]])


def _group(group: object, cue_of: Mapping[str, Span]) -> Group:
    if not isinstance(group, dict) or not isinstance(cue_ids := group.get("cue_ids"), list):
        raise ValueError("every gold group needs an `attribute` and a list of `cue_ids`")
    try:
        cues = tuple([cue_of[cue_id] for cue_id in cue_ids])
    except (KeyError, TypeError):
        raise ValueError(f"the `cue_ids` {cue_ids} are not all in `gold.spans`") from None
    if not cues or len(set(cues)) < len(cues):
        raise ValueError(f"the `cue_ids` {cue_ids} are empty or repeat a cue")
    secondary = _list(group, "secondary_attributes")
    distance = group.get("distance")
    return Group(
        _attribute(group.get("attribute")),
        cues,
        tuple(map(_attribute, secondary)) if secondary else (),
        distance if isinstance(distance, str) else None,
    )


def _profile(profile: object) -> tuple[tuple[str, str], ...]:
    if not isinstance(profile, dict):
        return ()
    given = [(name, profile.get(key)) for key, name in ATTRIBUTE_NAMED.items()]
    return tuple([(name, str(value)) for name, value in given if value not in (None, "")])


def _context(context: object) -> str | None:
    if isinstance(context, dict):
        context = context.get("context_id") or context.get("name")
    return context if isinstance(context, str) and context else None
