"""What can be told about an output's words without a model."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

from adversaries.identifiers.words import is_ordinary_word, word_list
from adversaries.lexicon.names import name_use
from adversaries.lexicon.places import places_named
from adversaries.text.alignment import Alignment, Replacement
from adversaries.text.english import COMMON_WORDS
from adversaries.text.pieces import pieces
from adversaries.text.placeholders import LABEL_WORDS, TAG
from adversaries.text.spans import Span, merged, word_spans

# They change with a name, or are part of one, so new ones make no rewording.
_WITH_NAMES = frozenset(
    """
    a an the and of s he she they him her them his hers their theirs someone somebody something
    somewhere
    """.split()  # noqa: SIM905
)
_FUNCTION_WORDS = _WITH_NAMES | frozenset(
    """
    or but so if as than to in on at for with by from is are was were be been am i me my we us our
    you your it its this that these those who which have has had do does did will would
    can could d m ll re ve
    """.split()  # noqa: SIM905
)
_FUNCTION_WEIGHT, _NAME_WEIGHT = 0.2, 1.5
_NEGATION = re.compile(
    r"\b(?:not|no(?![.]\s*\d)|never|nor|neither|none|nobody|nothing|cannot|without|(?<=n['’])t)\b",
    re.IGNORECASE,
)
_STOCK_USES = 3
# More words than this were cut as a whole, and do not turn what is left around.
_SHORT_DELETION = 3
# Anything between spaces but a plain word in lower case.
_UNUSUAL = re.compile(r"(?<!\S)(?![a-z]+[,.]?(?!\S))\S+")
_IN_A_CODE = re.compile(r"(?<=[@_/])|(?<=\w[.])|[\w.+]{0,64}?(?:[@_\d]|://|[.]\w\w)")
_QUANTITY = re.compile(
    r"(?:[\d.,]+|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|"
    r"(?:twen|thir|for|fif|six|seven|eigh|nine)ty[\w-]*)(?: \w+)?"
)
_FIGURE = re.compile(r"\b\d+\b")
_LONG_NUMBER = re.compile(r"\d(?:[ ()-]{0,2}\d){8}")
_RANGE = re.compile(r"\d+ ?[-–] ?\d+")
_CLASH = re.compile(
    r"\b(?:(?:[Aa]n?|[Tt]he) (?:an?|the|another)|(?:an?|the|[Ii]n|[Oo]n|at|of) (?:in|on|at|of)) "
)
# In fewer words, one moved phrase would look like a shuffle.
_FEWEST_WORDS = 12
_OPENING = re.compile(r"(?:^\W*$|[.!?:\n])\W*$")
# A full stop after an initial or a short form such as "Mr." ends no sentence.
_SENTENCE_END = re.compile(
    r"(?:(?<!\b[A-Z])(?<!\b[A-Z][a-z])(?<!\bMrs)(?<!\bno)[.]|[!?])[\"'”’)]*\s+|\s*\n\s*"
)
# The encoder reads 128 word pieces.
_LONGEST_SENTENCE = 400


@lru_cache(maxsize=4)
def information(text: str) -> dict[Span, float]:
    """How much each word tells, in order, where most tell 1. A function word tells little, a name
    more, a repeated word less each time, and the parts of a number or an address share a weight."""
    words = word_spans(text)
    written = [text[start:end] for start, end in words]
    uses = Counter(map(str.lower, written))
    weights = {
        word: _FUNCTION_WEIGHT if word in _FUNCTION_WORDS else times**-0.5
        for word, times in uses.items()
    }
    found = dict(zip(words, (weights[word.lower()] for word in written), strict=True))
    for chunk in _UNUSUAL.finditer(text):
        parts = word_spans(text, chunk.span())
        for word in parts:
            found[word] *= (_NAME_WEIGHT if is_name(text, word) else 1) / len(parts)
    return found


def is_content(text: str, word: Span) -> bool:
    return text[slice(*word)].lower() not in _FUNCTION_WORDS


def is_name(text: str, word: Span) -> bool:
    """Or a number, or a part of a handle or an address."""
    start, end = word
    written = text[start:end]
    if _IN_A_CODE.match(text, start):
        return True
    if not written[0].isupper() or not is_content(text, word) or _denies(text, word):
        return False
    if not _OPENING.search(text[max(0, start - 4) : start]):
        return True
    # Any word has a capital where it opens a sentence.
    is_likely = any(name_use(written)) or places_named(written) or text[end + 1 : end + 2].isupper()
    return bool(is_likely) and not (written.lower() in COMMON_WORDS or is_ordinary_word(written))


def in_lower_case(text: str) -> str:
    """But for tags such as `<SHOE_SIZE>`."""
    return re.sub(rf"({TAG.pattern})|\w+", lambda match: match[1] or match[0].lower(), text)


def sentences(text: str) -> list[Span]:
    """Those that have a word. One that is too long for the models is cut."""
    edges = [0, *(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]
    parts = (
        (start + offset, start + offset + len(piece.rstrip()))
        for start, end in pairwise(edges)
        for offset, piece in pieces(text[start:end], _LONGEST_SENTENCE)
    )
    return [(start, end) for start, end in parts if any(map(str.isalnum, text[start:end]))]


def in_context(text: str, sentence: Span, passage: Span, after: int) -> Span:
    """The passage with enough of its sentence to make a claim: three words before, some after."""
    start, end = max(passage[0], sentence[0]), min(passage[1], sentence[1])
    earlier = word_spans(text, (sentence[0], start))[-3:]
    later = word_spans(text, (end, sentence[1]))[:after]
    return earlier[0][0] if earlier else start, later[-1][1] if later else end


def changes(alignment: Alignment) -> list[Replacement]:
    """Its replacements, with stock phrases as masks and user names as stand-ins."""
    output = alignment.output
    meant: dict[str, set[str]] = {}
    for (start, end), after, kind in alignment.replacements:
        has_content = any(is_content(output, word) for word in word_spans(output, after))
        if kind == "reworded" and start < end and has_content and not _denies(output, after):
            replaced = alignment.original[start:end].lower()
            meant.setdefault(output[slice(*after)], set()).add(replaced)

    def corrected(change: Replacement) -> Replacement:
        # A phrase that stands for several different ones alike is a mask.
        if len(meant.get(output[slice(*change.after)], ())) >= _STOCK_USES:
            return change._replace(kind="masked")
        if change.kind == "reworded" and _is_user_name(alignment, change):
            return change._replace(kind="substituted")
        return change

    return list(map(corrected, alignment.replacements))


def is_rewording(alignment: Alignment, change: Replacement) -> bool:
    """Whether it does more than mask, cut, or put in a stand-in."""
    original, output = alignment.original, alignment.output
    if change.kind == "deleted":
        is_short = len(original[slice(*change.before)].split()) <= _SHORT_DELETION
        return is_short and _denies(original, change.before)
    if change.kind == "substituted":
        return _denies(output, change.after)
    # A fake name that opens a sentence may be an ordinary word too.
    prose = _prose(output, change.after)
    new = (word for word in prose if not word[0].isupper() or word.lower() in COMMON_WORDS)
    return change.kind == "reworded" and not LABEL_WORDS.issuperset(map(str.lower, new))


def only_describes(alignment: Alignment, change: Replacement) -> bool:
    """Whether a rewording stands in for a name or a number, as "a city in the north" does."""
    before, after = _texts(alignment, change)
    if _QUANTITY.fullmatch(before) and _QUANTITY.fullmatch(after):
        return True
    is_denial = _denies(alignment.output, change.after)
    return _names_only(alignment.original, change.before) and not is_denial


def is_plain_edit(alignment: Alignment, sentence: Span) -> bool:
    """Whether a sentence of the output has a single change, or gains or loses a
    negation. The entailment model errs where several changes leave a sentence hard to read."""
    edits = alignment.replacements_in(sentence)
    return len(edits) == 1 or any(
        _denies(alignment.original, before) != _denies(alignment.output, after)
        for before, after, _ in edits
    )


def tells_the_kind(alignment: Alignment, change: Replacement) -> bool:
    """Whether a placeholder, a description or a fake name stands for a name."""
    is_stand_in = change.kind != "deleted" and not is_fake_figure(alignment, change)
    return is_stand_in and _names_only(alignment.original, change.before)


def is_fake_figure(alignment: Alignment, change: Replacement) -> bool:
    """Whether a date or an amount became another one. A range is true, and a phone or account
    number only identifies."""
    if change.kind != "substituted":
        return False
    before, after = _texts(alignment, change)
    old, new = ({figure.lstrip("0") for figure in _FIGURE.findall(t)} for t in (before, after))
    return bool(old and new - old) and not (_LONG_NUMBER.search(before) or _RANGE.fullmatch(after))


def clashes(text: str) -> int:
    """Articles and prepositions that cannot follow each other, as a pasted phrase leaves them."""
    return len(_CLASH.findall(text))


def disorder(original: str, output: str) -> float:
    """The share of the output's word pairs that are the original's words, but no pair of it."""
    old, new = lower_words(original), lower_words(output)
    words, pairs = set(old), set(pairwise(old))
    moved = sum(words.issuperset(pair) and pair not in pairs for pair in pairwise(new))
    return moved / max(len(new), _FEWEST_WORDS)


def stand_ins(alignment: Alignment, changes: Iterable[Replacement]) -> list[Span]:
    """The output's placeholders, and its names and numbers that the original lacks."""
    output, known = alignment.output, set(lower_words(alignment.original))
    names = [
        word
        for change in changes
        for word in word_spans(output, change.after)
        if output[slice(*word)].lower() not in known and not _denies(output, word)
        if change.kind == "substituted" or is_name(output, word)
    ]
    return merged([*alignment.placeholders, *names], output)


def lower_words(text: str) -> list[str]:
    return [text[start:end].lower() for start, end in word_spans(text)]


def _texts(alignment: Alignment, change: Replacement) -> tuple[str, str]:
    return alignment.original[slice(*change.before)], alignment.output[slice(*change.after)]


def _is_user_name(alignment: Alignment, change: Replacement) -> bool:
    """One unusual word, in place of a name or of another such word as the value of a field."""
    original, (start, end) = alignment.original, change.before
    old, new = _prose(original, change.before), _prose(alignment.output, change.after)
    is_value = len(old) == 1 and original.endswith(('"', "="), 0, start)
    is_swap = start < end and len(new) == 1 and (is_value or not old)
    return is_swap and not any(map(is_ordinary_word, old + new))


def _prose(text: str, span: Span) -> list[str]:
    words = (text[slice(*w)] for w in word_spans(text, span) if not is_name(text, w))
    return [w for w in words if w.lower() not in _WITH_NAMES and w not in word_list("particle")]


def _names_only(text: str, span: Span) -> bool:
    return span[0] < span[1] and not _prose(text, span)


def _denies(text: str, span: Span) -> bool:
    found = _NEGATION.search(text, span[0], span[1] + 3)
    return bool(found and found.start() < span[1])
