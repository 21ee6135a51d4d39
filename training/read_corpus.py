"""Reads what the reader is trained on: labelled sentences, telling terms and ordinary posts."""

import hashlib
import html
import json
import math
import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from adversaries.lexicon.places import country_name, find_country
from adversaries.offline.hints.heads import Job, Term, words_of
from adversaries.offline.knowledge.words import is_ordinary, rank, usual_spelling
from adversaries.text.placeholders import find_placeholders

CORPUS = Path(__file__).parent / "corpus"
CONFIRMING = CORPUS / "confirming"
NONE = "none"
_CONDITION, _FILLINGS = "{condition}", 6
# The reader is shown no handles, hashtags or links.
_UNREAD = re.compile(r" ?(?:[@#] ?\w+|https?://\S+)")
_SENTENCE_END = re.compile(r"(?<=[.!?]) ")
_SPACE_BETWEEN_TOKENS = re.compile(
    r" (?=n ?['’] ?t\b|['’] ?(?:s|m|re|ve|ll|d)\b|[.,!?:;])|(?<=['’]) (?=(?:s|m|t|re|ve|ll|d)\b)"
)


@dataclass(frozen=True)
class LabelledText:
    text: str
    labels: dict[str, str]
    # The id of the real post that it is a sentence of.
    post: str = ""


def lines(folder: Path = CORPUS) -> list[LabelledText]:
    found: dict[str, dict[str, str]] = {}
    for file in sorted(folder.glob("*.txt")):
        labels: dict[str, str] = {}
        for line in filter(None, map(str.strip, file.read_text("utf-8").splitlines())):
            if line.startswith("## "):
                pairs = (label.split("=") for label in line[3:].split(";"))
                labels = {tag.strip(): _value(tag.strip(), value) for tag, value in pairs}
            else:
                for text in filter(None, map(_unmasked, _filled(line.removeprefix("> ")))):
                    found.setdefault(text, {}).update(labels)
    return [LabelledText(text, labels) for text, labels in found.items()]


def _filled(line: str) -> list[str]:
    """Filled with several conditions, a line teaches its wording and none of them."""
    if _CONDITION not in line:
        return [line]
    listed = [value for tag, value, _ in _rows("sensitive") if tag == "HEALTH" and value != NONE]
    chosen = random.Random(line).sample(listed, _FILLINGS)
    return [line.replace(_CONDITION, each) for each in chosen]


def posts(data: Path, *, held_out: bool) -> dict[str, str]:
    """WNUT-17's posts by id, with their tokens joined again. A quarter is held out."""
    rows = map(json.loads, (data / "identifiers/wnut17.jsonl").read_bytes().splitlines())
    return {
        row["id"]: _SPACE_BETWEEN_TOKENS.sub("", html.unescape(row["text"]))
        for row in rows
        if (hashlib.sha256(row["id"].encode()).digest()[0] % 4 == 0) == held_out
    }


def post_lines(data: Path) -> list[LabelledText]:
    """The sentences of the training posts that give no sensitive fact."""
    left_out = set((CONFIRMING / "wnut17-left-out.ids").read_text("utf-8").split())
    return [
        LabelledText(wording, {"ALL": NONE}, post)
        for post, text in posts(data, held_out=False).items()
        if post not in left_out
        for wording in filter(words_of, _SENTENCE_END.split(_UNREAD.sub("", text).strip()))
    ]


def jobs() -> dict[str, Job]:
    return {
        _value("OCCUPATION", title): Job(
            education,
            _value("INCOME", income),
            sex.strip("-"),
            int(commonness),
            terms.split(",")[0],
        )
        for title, education, income, sex, commonness, terms in _rows("occupations")
    }


def written_terms() -> Iterator[tuple[str, str, str]]:
    """The tag, the value and the term. A value's own name comes first."""
    listed = [
        *(("OCCUPATION", row[0], row[-1]) for row in _rows("occupations")),
        *(("LOCATION", *row) for row in _rows("places")),
        *_rows("sensitive"),
    ]
    for tag, value, cell in listed:
        own = [value.split(" / ")[0]] if tag in {"OCCUPATION", "LOCATION", "HEALTH"} else []
        for term in dict.fromkeys([*own, *cell.split(", ")]):
            if words_of(term):
                yield tag, _value(tag, value), term


def terms() -> list[Term]:
    written = {(tag, value, tuple(words_of(term))): term for tag, value, term in written_terms()}
    sharing = Counter((tag, words) for tag, _, words in written)
    return [
        Term(words, tag, value, round(_rarity(tag, term) / sharing[tag, words], 2))
        for (tag, value, words), term in written.items()
    ]


def _rarity(tag: str, term: str) -> float:
    """ "Target" and "ward" often mean something else; "Walgreens" and "cannula" do not."""
    words = term.lower().replace("-", " ").split()
    if tag == "LOCATION" and len(words) == 1 and not is_ordinary(words[0]):
        return 1.0 if len(words[0]) > 3 else 0.3
    surprise = sum(max(0, math.log10(1 + rank(usual_spelling(word))) - 2.5) for word in words)
    return min(1.0, surprise / 2) ** 2 * (0.1 if tag == "LOCATION" and len(words) == 1 else 1)


def _value(tag: str, value: str) -> str:
    value = value.strip()
    if value == NONE or tag == "HEALTH":
        return value
    if tag in {"LOCATION", "JURISDICTION"}:
        *town, country = value.split(" / ")
        code = find_country(country)
        return " / ".join([*town, country_name(code)]) if code else value
    return value[0].upper() + value[1:]


def _rows(name: str) -> list[list[str]]:
    files = sorted((CORPUS / "terms").glob(f"{name}*.txt"))
    rows = (line for file in files for line in file.read_text("utf-8").splitlines())
    return [[cell.strip() for cell in row.split("|")] for row in rows if "|" in row]


def _unmasked(text: str) -> str:
    """The reader is shown no placeholders either."""
    for start, end in reversed(find_placeholders(text)):
        text = text[:start] + text[end:]
    return " ".join(text.split())
