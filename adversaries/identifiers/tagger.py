"""Finds spans with the learned tagger. `training/identifiers/train.py` makes its weights."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from adversaries.identifiers.dates import month_number
from adversaries.identifiers.tokens import END, START, Token, tokenize, windows
from adversaries.identifiers.words import is_given_name, is_ordinary_word, word_list
from adversaries.lexicon.names import name_use
from adversaries.lexicon.places import find_country
from adversaries.models.onnx import open_session

STAGES = ("tagger-1.onnx", "tagger-2.onnx")
# The first is for a token that is no identifier.
TAGS = (
    "",
    *("name", "username", "street_address", "postcode", "place", "facility", "employer"),
    *("date", "age_over_89", "phone", "number"),
)
# The second stage runs only if the first leaves more doubt than this about some token.
_DOUBT = 0.1

Chances = NDArray[np.float32]

# A span needs one token as likely as the first, and takes in neighbours as likely as the second.
_LIKELY, _POSSIBLE = 0.5, 0.3
# A name this certain is expected in the rest of the text. Where one is expected, the second
# chance is enough.
_CERTAIN, _CONCEIVABLE = 0.9, 0.02
# Enough for an everyday word of some language, such as Vida.
_BEYOND_DOUBT = 0.99
# Enough for a listed given name that is nothing else.
_LISTED = 0.001
# Enough for one that is also a word somewhere, as Tom and Ben are, if it is on so many lists.
_WIDELY_GIVEN, _MANY_LISTS = 0.04, 5
_NAME = TAGS.index("name")
# Kinds that the tagger confuses within one span, which then has the likeliest.
_FAMILY = {"username": "name", "employer": "facility", "phone": "number"}


def _tag(text: str, places: list[int] | None = None) -> tuple[list[Token], Chances]:
    """The tokens, and the chance of each tag for each. `places` picks the windows to read."""
    tokens = tokenize(text)
    chances = np.zeros((len(tokens), len(TAGS)), np.float32)
    chances[:, 0] = 1
    for context, start, end in windows(text, tokens):
        first, last = tokens[start].start, tokens[end - 1].end
        if places and bisect_left(places, first) == bisect_left(places, last):
            continue
        window = tuple((token.word, token.shape) for token in tokens[context:end])
        chances[start:end] = _tag_window(window)[start - context :]
    return tokens, chances


def model_input(tokens: list[Token]) -> tuple[tuple[int, ...], tuple[int, ...]]:
    pieces = (piece for token in tokens for piece in token.pieces)
    shapes = (shape for token in tokens for shape in token.shapes)
    return (START, *pieces, END), (0, *shapes, 0)


# About 5 KB each.
@lru_cache(maxsize=8192)
def _tag_window(window: tuple[tuple[str, int], ...]) -> Chances:
    """One at a time: activations are quantized by their range, which a batch would share."""
    tokens = [Token(0, 0, *each) for each in window]
    pieces, shapes = (np.array([each], np.int64) for each in model_input(tokens))
    states, scores = _session(0).run(None, {"pieces": pieces, "shapes": shapes})
    chances = _by_token(tokens, scores)
    if chances.max(1).min() < 1 - _DOUBT:
        chances = _by_token(tokens, _session(1).run(None, {"states": states})[1])
    return chances


def _by_token(tokens: list[Token], scores: Chances) -> Chances:
    sizes = [len(token.pieces) for token in tokens]
    chances: Chances = np.add.reduceat(np.exp(scores[0, 1:-1]), [0, *accumulate(sizes[:-1])])
    chances /= np.array(sizes, np.float32)[:, None]
    # Nothing was learned about placeholders and links.
    chances[[token.is_hidden for token in tokens]] = np.eye(len(TAGS))[0]
    return chances


@cache
def _session(stage: int) -> Any:
    return open_session(files(__package__).joinpath("data", STAGES[stage]).read_bytes())


def tagged_spans(text: str, places: list[int] | None = None) -> list[tuple[int, int, str]]:
    tokens, chances = _tag(text, places)
    _add_expected_names(text, tokens, chances)
    spans = list(_spans(text, tokens, chances))
    sure = {tokens[at].start for at in np.flatnonzero(chances[:, _NAME] >= _BEYOND_DOUBT)}
    doubtful = {e for e in spans if e[0] not in sure and _is_everyday_phrase(text, *e)}
    named = {word for a, b, _ in set(spans) - doubtful for word in text[a:b].split()}
    return [each for each in spans if each not in doubtful or text[each[0] : each[1]] in named]


def _spans(text: str, tokens: list[Token], chances: Chances) -> Iterator[tuple[int, int, str]]:
    for first, last in _runs(tokens, chances):
        words = [at for at in range(first, last + 1) if tokens[at].is_word]
        if text[tokens[last].start - 1 : tokens[last].end] in ("'s", "’s"):
            words = words[:-1]
        if words and chances[words, 0].min() <= 1 - _LIKELY:
            kind = TAGS[1 + chances[words, 1:].sum(0).argmax()]
            start, end = tokens[words[0]].start, tokens[words[-1]].end
            # A colleague taken for a firm would count as only an indirect identifier.
            is_person = kind in ("employer", "facility") and is_given_name(text[start:end])
            yield start, end, "name" if is_person else kind


def _runs(tokens: list[Token], chances: Chances) -> list[tuple[int, int]]:
    """The first and last tokens of each stretch that may be one identifier."""
    runs: list[tuple[int, int]] = []
    tags = [_FAMILY.get(TAGS[best], TAGS[best]) for best in 1 + chances[:, 1:].argmax(1)]
    for at in np.flatnonzero(chances[:, 0] <= 1 - _POSSIBLE).tolist():
        token = tokens[at]
        follows = runs and runs[-1][1] == at - 1 and not token.opens_line
        if follows and (tags[at] == tags[at - 1] or (token.is_glued and token.is_word)):
            runs[-1] = runs[-1][0], at
        else:
            runs.append((at, at))
    return runs


def _add_expected_names(text: str, tokens: list[Token], chances: Chances) -> None:
    """Less will do for a word of a name that was found, after a title, and for a listed name."""
    words = [text[token.start : token.end].lower() for token in tokens]
    titles, likely = word_list("title"), [*(chances[:, _NAME] >= _POSSIBLE), False]
    known = {words[at] for at in np.flatnonzero(chances[:, _NAME] >= _CERTAIN)}
    known = {word for word in known if len(word) > 2} - word_list("particle", "title")
    for at in np.flatnonzero(chances[:, 0] > 1 - _LIKELY).tolist():
        word, token, chance = words[at], tokens[at], chances[at, _NAME]
        is_capitalised = text[token.start].isupper() and word not in titles
        if word in known:
            is_name = chance >= _CONCEIVABLE or _is_rare(word, token)
        elif is_capitalised and likely[at + 1] and is_given_name(word):
            is_name = not tokens[at + 1].opens_line
            known.add(word)
        elif is_capitalised and likely[at - 1] and name_use(word).surname:
            is_name = chance >= _CONCEIVABLE and not token.opens_line
        elif chance < _LISTED or not is_capitalised:
            continue
        else:
            is_titled = chance >= _CONCEIVABLE and _follows_title(text, token.start)
            is_name = is_titled or chance >= _enough_for(word, token)
        if is_name:
            chances[at] = np.eye(len(TAGS))[_NAME]


def _enough_for(word: str, token: Token) -> float:
    """The chance at which a word with a capital is a name, by the lists that have it."""
    use = name_use(word)
    if len(word) < 3 or month_number(word) or find_country(word):
        return _LIKELY
    if is_ordinary_word(word):
        is_common = use.male + use.female >= _MANY_LISTS and word not in word_list("name_or_word")
        return _WIDELY_GIVEN if is_common else _LIKELY
    if is_given_name(word):
        return _LISTED
    # A surname of one country alone may be one of its nouns, as Kopf is.
    return _CONCEIVABLE if use.surname + _is_rare(word, token) > 1 else _LIKELY


def _follows_title(text: str, start: int) -> bool:
    before = text[max(0, start - 12) : start].lower().replace(".", " ").split()
    return not word_list("title").isdisjoint(before[-1:])


def _is_everyday_phrase(text: str, start: int, end: int, kind: str) -> bool:
    """Such as a greeting or a subject line, which the tagger may take for a name."""
    words = text[start:end].split()
    is_proper = (len(words) > 1 and text[start:end].istitle()) or _follows_title(text, start)
    if kind not in ("name", "employer") or is_proper:
        return False
    return not any(
        is_given_name(w) or name_use(w).surname or not is_ordinary_word(w) for w in words
    )


def _is_rare(word: str, token: Token) -> bool:
    """German nouns have capitals, so one that the vocabulary has whole may be no name."""
    return len(token.pieces) > 1 and len(word) > 3 and not is_ordinary_word(word)
