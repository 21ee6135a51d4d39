"""`tokens` with a tag each, as on the Hugging Face hub: IO, BIO, BILOU, BIOES or BMES."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from spia_eval.datasets.formats.marks import UNLABELLED, LabelledText, ToolSpan, listed
from spia_eval.documents import Span
from spia_eval.files.fields import field, quoted

_GOLD = (
    "ner_tags",
    "ner_tags_str",
    "ner",
    "ner_labels",
    "bio_tags",
    "bio_labels",
    "tags",
    "labels",
)
_PREDICTED = ("predictions", "predicted_tags", "pred_tags", "predicted_labels", "pred_labels")
# Set in the rows of its CoNLL export, which has a text once for each annotator, or else untagged.
FROM_LABEL_STUDIO = "from_label_studio"
_PREFIXED = re.compile(r"([BIMELSU])(?:[-_](.+))?")
_OUTSIDE = ("O", "0", "", "_", "-")
_BLANK = re.compile(r"\s*")


def read(row: Mapping[str, Any]) -> LabelledText | None:
    tokens = listed(row, "tokens", "words")
    if tokens is None:
        return None
    golds = [tags for name in _GOLD if (tags := listed(row, name)) is not None]
    # Some sets have the tags both as numbers and by name.
    gold = max(golds, key=lambda tags: bool(tags) and isinstance(tags[0], str), default=None)
    predicted = listed(row, *_PREDICTED)
    if gold is None and predicted is None:
        return None
    text, places = _text_of(row, [_word(token) for token in tokens])
    return LabelledText(
        text,
        [] if gold is None else [_marks(text, places, gold)],
        None if predicted is None else _marks(text, places, predicted),
        is_one_of_several=FROM_LABEL_STUDIO in row,
        empty_may_be_undone=FROM_LABEL_STUDIO in row,
    )


def _word(token: object) -> str:
    if isinstance(token, bool) or not isinstance(token, str | int | float):
        raise ValueError(f"{quoted(token)} is among the tokens. Give each as a text")
    return str(token)


def _text_of(row: Mapping[str, Any], words: list[str]) -> tuple[str, list[Span]]:
    """The row's own text if the tokens spell it, or else the tokens with spaces between."""
    text = field(row, "text", "full_text")
    if isinstance(text, str) and (places := _places(text, words)) is not None:
        return text, places
    spaces = listed(row, "trailing_whitespace", "spaces")
    if spaces is None or len(spaces) != len(words):
        text = " ".join(words)
    else:
        text = "".join(word + " " * bool(space) for word, space in zip(words, spaces, strict=True))
    return text, _places(text, words) or []


def _places(text: str, words: list[str]) -> list[Span] | None:
    places = []
    position = 0
    for word in map(str.strip, words):
        blank = _BLANK.match(text, position)
        start = blank.end() if blank and word else position
        if not text.startswith(word, start):
            return None
        position = start + len(word)
        places.append((start, position))
    return places


def _marks(text: str, places: Sequence[Span], tags: Sequence[object]) -> list[ToolSpan]:
    if len(tags) != len(places):
        raise ValueError(f"there are {len(places)} tokens and {len(tags)} tags. Give one each")
    marks: list[ToolSpan] = []
    open_label = None
    for (start, end), tag in zip(places, tags, strict=True):
        prefix, label = _parts(tag)
        if label is not None and start < end:
            # An I- with nothing to go on from starts a span, as it does in IOB1.
            if prefix in "IMEL" and label == open_label:
                marks[-1] = marks[-1]._replace(end=end)
            else:
                marks.append(ToolSpan(start, end, label))
            open_label = label
        if label != open_label or prefix in "ELSU":
            open_label = None
    return [mark._replace(quote=text[mark.start : mark.end]) for mark in marks]


def _parts(tag: object) -> tuple[str, str | None]:
    if not isinstance(tag, str) or (tag.isdecimal() and tag != "0"):
        raise ValueError(
            f"the tag {quoted(tag)} has no name, and numbers do not say where a span starts or "
            "what it is. Give names such as B-PER, or the Hugging Face dataset itself or its "
            "Parquet file, which hold the names"
        )
    if (name := tag.strip()).upper() in _OUTSIDE:
        return "O", None
    prefixed = _PREFIXED.fullmatch(name)
    return (prefixed[1], prefixed[2] or UNLABELLED) if prefixed else ("I", name)
