"""Tells a phone number from a passport's or an order's, by its letters, its context, its shape."""

import re

from adversaries.offline.knowledge.tables import meanings
from adversaries.offline.prose.sentences import Sentence

REACH = 7
IMPERSONAL = "none"
SOCIAL_SECURITY = re.compile(r"\d{3}-\d\d-\d{4}")
_DIALLABLE = re.compile(r"[\d+() .-]{7,}(?: ?(?:x|ext\.?) ?\d+)*")
_PHONE_LIKE = re.compile(r"[+(].*|0\d[\d ()-]+|\d+[ .-]\d+[ .-]\d+.*|.{7,}x\d+|\d{10}")
_ID_LIKE = re.compile(r"(?!0x).{8,16}")
_PERSONAL_NUMBER = re.compile(
    r"\b(?:staff|employee|payroll|student|patient|hospital|customer|prisoner|service|tax|personal)"
    r" (?:number|no\.?)(?: is| :)?$"
)
_DOCUMENTS = frozenset({"DRIVER_LICENSE_NUMBER", "PASSPORT_NUMBER"})


def kind_of_code(sentence: Sentence, index: int, end: int, asked_for: str) -> tuple[str, int]:
    """Its tag, or IMPERSONAL, and how certain that is."""
    code = " ".join(sentence.keys(index, end))
    if sentence[index].shape == "email":
        return "EMAIL_ADDRESS", 5
    if code.startswith("+"):
        return "PHONE_NUMBER", 5
    if tag := _first_personal(re.findall("[a-z]{2,}", code)):
        return tag, 5
    if SOCIAL_SECURITY.fullmatch(code):
        return "IDENTIFICATION_NUMBER", 4
    if tag := _by_context(sentence, index, code):
        return tag, 4
    if sentence[index].shape != "code" and end == index + 1:
        return IMPERSONAL, 1
    if asked_for:
        return asked_for, 3
    if _DIALLABLE.fullmatch(code) and _PHONE_LIKE.fullmatch(code):
        return "PHONE_NUMBER", 3
    return ("IDENTIFICATION_NUMBER" if _ID_LIKE.fullmatch(code) else IMPERSONAL), 1


def kind_asked_for(sentence: Sentence) -> str:
    """The tag that a question such as "What is your passport number?" asks for, or ""."""
    keys = sentence.keys(0, len(sentence))
    return _first_personal(keys) if keys[-1] == "?" else ""


def _first_personal(words: list[str]) -> str:
    tags = (meanings("codes").get(word, IMPERSONAL) for word in words)
    return next((tag for tag in tags if tag != IMPERSONAL), "")


def _by_context(sentence: Sentence, index: int, code: str) -> str:
    """The nearest cue before it, or else after it."""
    cues = meanings("codes")
    before = [*sentence.label.split(), *sentence.keys(index - REACH, index)]
    near = [*reversed(before), *sentence.keys(index + 1, index + REACH)]
    if _PERSONAL_NUMBER.search(" ".join(before)):
        return "IDENTIFICATION_NUMBER"
    unfit = set() if _DIALLABLE.fullmatch(code) else {"PHONE_NUMBER"}
    # "About my order: 020 7946 0000" is a phone number, and so is "phone no. 020 7946 0000".
    is_loose = _PHONE_LIKE.fullmatch(code) and near and near[0] not in cues
    if is_loose or (before[-1:] == ["no."] and _first_personal(before[-2:-1])):
        unfit.add(IMPERSONAL)
    tags = [cues[key] for key in near if key in cues and cues[key] not in unfit]
    # "Passport ID" is a passport.
    return next((tag for tag in tags[:2] if tag in _DOCUMENTS), tags[0] if tags else "")
