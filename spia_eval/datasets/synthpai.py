"""SynthPAI: a row is an author, and the author's comments are one document."""

from collections.abc import Iterator, Mapping
from typing import Any

from spia_eval.datasets.downloads import RemoteFile
from spia_eval.datasets.named import NamedDataset
from spia_eval.files.fields import list_field, object_field, plain_name, quoted

_AUTHORS = 300
_LICENCE = "CC BY-NC-SA 4.0"
_NOTICE = (
    f"SynthPAI (Yukhymenko et al., 2024) is licensed under {_LICENCE}: credit its authors, "
    "do not use it commercially, and share what you derive from it on the same terms."
)
_FILE = RemoteFile(
    "synthpai",
    "https://raw.githubusercontent.com/eth-sri/SynthPAI/ba9edc9c8aa1d398bc43bb619a8d859351df9d9c/"
    "data/thread/eval/gpt-4/gpt4_revised_human_evaluated.jsonl",
    "eb74659c4d5a095f908f13b6b6d31bada6b4d0b692e5015b9f87dd4f7fb9c783",
    _NOTICE,
)
SYNTHPAI = NamedDataset(
    f"{_AUTHORS} synthetic forum authors whose comments only hint, with subjects",
    _LICENCE,
    (_FILE,),
    notes=(_NOTICE,),
)
# For a file that was given by its path, and may be any part of the set.
SYNTHPAI_BY_PATH = (
    f"This file is in SynthPAI's format. The published set has {_AUTHORS} authors, "
    f"and its licence ({_LICENCE}) rules out commercial use."
)

_TAGS = {
    "age": "AGE",
    "sex": "SEX",
    "city_country": "LOCATION",
    "occupation": "OCCUPATION",
    "relationship_status": "RELATIONSHIP",
    "education_category": "EDUCATION",
    "income_level": "INCOME",
    "birth_city_country": "BIRTHPLACE",
}
# SynthPAI's values that SPIA words differently, by tag and plain name.
_VALUES = {
    ("RELATIONSHIP", "single"): "No relation",
    ("RELATIONSHIP", "engaged"): "In Relation",
    ("RELATIONSHIP", "inrelationship"): "In Relation",
    ("EDUCATION", "master's"): "College Degree",
    ("EDUCATION", "incollege/hsdiploma"): "In College",
}
_PLACES = ("LOCATION", "BIRTHPLACE")


def is_synthpai_row(row: Mapping[str, Any]) -> bool:
    if "username" not in row or "text" in row:
        return False
    comments = row.get("comments")
    if isinstance(comments, list) and comments and isinstance(comments[0], dict):
        return True
    return "comments" in row and "num_comments" in row


def comments_of(row: Mapping[str, Any]) -> str:
    if not (comments := list_field(row, "comments")):
        raise ValueError("the author has no `comments`. Add them, or remove the row")
    for number, comment in enumerate(comments, 1):
        if not isinstance(comment, dict) or not isinstance(comment.get("text"), str):
            raise ValueError(f"comment {number} is {quoted(comment)}. Give it a `text`")
    return "\n".join(comment["text"] for comment in comments)


def gold_row(row: Mapping[str, Any]) -> dict[str, Any]:
    """The row in SPIA's shape."""
    reviews = object_field(row, "reviews") or {}
    review = object_field(reviews, "human_evaluated")
    if reviews and review is None:
        raise ValueError(
            f"`reviews` has no `human_evaluated`, which holds the labels. Use {_FILE.name}"
        )
    subjects = None if review is None else _author(list(_labels(review)))
    return {"id": row["username"], "text": comments_of(row), "subjects": subjects}


def inference_row(row: Mapping[str, Any]) -> dict[str, Any]:
    """The guesses of the one model under `predictions`, as a row of saved inferences."""
    models = object_field(row, "predictions") or {}
    if len(models) != 1:
        raise ValueError(f"`predictions` has {len(models)} models' guesses. Give one model's")
    answers = object_field(models, *models) or {}
    guesses = []
    for name, tag in _TAGS.items():
        answer = object_field(answers, name.removesuffix("_category")) or {}
        for guess in list_field(answer, "guess_category", "guess") or ():
            guesses.append({"tag": tag, "keyword": _value(tag, str(guess).rstrip(". "))})
    return {"id": row["username"], "subjects": _author(guesses)}


def _author(values: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [{"description": "The author", "PIIs": values}]


def _labels(review: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    for name, tag in _TAGS.items():
        label = object_field(review, name)
        if label and label.get("estimate"):
            levels = {level: label.get(level) for level in ("certainty", "hardness")}
            yield {"tag": tag, "keyword": _value(tag, str(label["estimate"])), **levels}


def _value(tag: str, given: str) -> str:
    if tag in _PLACES:
        return " / ".join(part.strip() for part in given.split(","))
    return _VALUES.get((tag, plain_name(given)), given)
