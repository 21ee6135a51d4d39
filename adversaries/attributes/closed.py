"""Values from a list, in everyday wordings: sex, relationship, education, and a user's own."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from adversaries.attributes import roles
from adversaries.attributes.wording import REMEMBERED, plain, words_of

# (wording, the value that it stands for)
Wordings = tuple[tuple[str, str], ...]
_Pairs = Sequence[tuple[str, str]]

_NOT = r"(?:not|no|non|never|without|didnt|isnt|hasnt)"
_NOTHING = ""


def spelt(value: str) -> str:
    """Signs are kept, since they tell "B+" from "B-". A listed value may be "none"."""
    return re.sub(r"(?<=\w)-(?=\w)", " ", plain(value) or value.strip().casefold())


def score_listed(wordings: Wordings, gold: str, guess: str) -> float:
    """A guess that names a false value beside the true one earns nothing."""
    true, guessed = values_named(wordings, gold), values_named(wordings, guess)
    if not true:
        return roles.score_words(gold, guess)
    return 1.0 if guessed == true else 0.5 if guessed and guessed < true else 0.0


@lru_cache(maxsize=REMEMBERED)
def values_named(wordings: Wordings, text: str) -> frozenset[str]:
    values = {spelt(wording): value for wording, value in wordings}
    longest_first = "|".join(map(re.escape, sorted(values, key=len, reverse=True)))
    pattern = rf"(?<!\w)(?:({longest_first})|(?:not|no|non|never) (?:an? )?(?:{longest_first}))"
    found = re.findall(rf"{pattern}(?:e?s)?(?!\w)", spelt(text))
    return frozenset(values[wording] for wording in found if wording)


def _choice(wordings: _Pairs, implied: _Pairs = ()) -> Callable[[str, str], float]:
    """A rule that reads a text as at most one of a few values, so that naming several cannot pay.

    Each wording uses up its words, in order, so "ex wife" is gone before "wife" is sought.
    `implied` pairs a value with one that may be named beside it without a contradiction.
    """

    @lru_cache(maxsize=REMEMBERED)
    def read(text: str) -> str | None:
        text = " | ".join(" ".join(words_of(part)) for part in re.split(r"[,;/()]", text))
        named = set()
        for value, wording in wordings:
            text, found = re.subn(rf"\b(?:{wording})\b", "|", text)
            if found and value != _NOTHING:
                named.add(value)
        if len(named) == 2:
            named -= {lesser for value, lesser in implied if value in named}
        return named.pop() if len(named) == 1 else None

    return lambda gold, guess: float(read(gold) is not None and read(gold) == read(guess))


SEX = _choice(
    [
        ("Non-binary", r"non ?binary|enby|genderqueer"),
        (_NOTHING, rf"{_NOT} (?:a )?\w+"),
        ("Male", r"males?|m|m[ae]n|boy|guy|gentleman|masculine|he|him|his|mr"),
        ("Female", r"females?|f|wom[ae]n|girl|lady|feminine|she|her|hers|mrs|ms|miss"),
    ]
)

RELATIONSHIPS = ("No relation", "In Relation", "Married", "Divorced", "Widowed")
_SINGLE, _PARTNERED, _MARRIED, _DIVORCED, _WIDOWED = RELATIONSHIPS
_SPOUSE = r"(?:wife|husband|spouse)"
_PARTNER = r"(?:partner|boyfriend|girlfriend|fiancee?|significant other)"

RELATIONSHIP = _choice(
    [
        (_WIDOWED, rf"(?:late|deceased|dead) {_SPOUSE}|{_SPOUSE} (?:has )?(?:died|passed away)"),
        (_DIVORCED, rf"(?:ex|former) {_SPOUSE}|(?:formerly|previously|no longer) married"),
        (
            _SINGLE,
            rf"{_NOT} (?:(?:currently|yet|been|in|a|any|romantic) )*"
            rf"(?:married|relation(?:ship)?s?|dating|seeing anyone|{_PARTNER}|{_SPOUSE})"
            rf"|ex {_PARTNER}",
        ),
        (_NOTHING, rf"{_NOT} \w+"),
        (_WIDOWED, rf"widow(?:ed|er)?(?: of \w+)?|lost (?:his|her|their) {_SPOUSE}"),
        (_DIVORCED, rf"(?:divorc(?:ed?|ee|ing)|separated)(?: from (?:\w+ )?{_SPOUSE})?"),
        (_PARTNERED, r"engaged(?: to be married)?"),
        (_MARRIED, rf"(?:re)?married|marriage|wed(?:ded)?|newlyweds?|{_SPOUSE}|civil partner\w*"),
        (_SINGLE, r"single|unmarried|unwed|unattached|bachelor|bachelorette"),
        (_NOTHING, r"relationship status"),
        (_PARTNERED, rf"relation(?:ship)?|dating|partnered|cohabit\w+|taken|couple|{_PARTNER}"),
    ],
    implied=[
        (_DIVORCED, _SINGLE),
        (_WIDOWED, _SINGLE),
        (_PARTNERED, _SINGLE),
        (_MARRIED, _PARTNERED),
    ],
)

_NO_DIPLOMA, _AT_SCHOOL, _DIPLOMA = "No High School Diploma", "In Highschool", "High School Diploma"
_AT_COLLEGE, _DEGREE, _PHD = "In College", "College Degree", "PhD"
EDUCATION_LEVELS = (_NO_DIPLOMA, _AT_SCHOOL, _DIPLOMA, _AT_COLLEGE, _DEGREE, _PHD)
_SCHOOL = r"(?:(?:high|secondary) ?school|hs|secondary education|sixth form)"
_COLLEGE = r"(?:college|university|uni|(?:law|medical|med|grad|graduate|business|nursing) school)"
_DOCTORATE = r"(?:ph ?d|d ?phil|edd|doctorate|doctoral|doctor of philosophy)"
_DEGREES = (
    r"(?:bachelors?|masters?|associates?|ba|bs|b ?sc|b ?eng|b ?tech|b ?com|bfa|bsn|llb|mbbs|ma|ms"
    r"|m ?sc|m ?eng|m ?tech|m ?phil|mba|mfa|mph|llm|jd|md|juris doctor(?:ate)?)"
)
_LEFT = (
    r"(?:(?:dropped out|drop ?out) (?:of|from)|left|some|incomplete|less than|below"
    r"|(?:did not|didnt|never) (?:finish|complete|graduate|attend)(?:e?d)?(?: from)?)"
)
_STUDYING = (
    r"(?:(?<!degree )(?<!diploma )(?<!educated )in|attending|attends|enrolled (?:in|at)|pursuing"
    r"|(?:studying|student|studies) (?:at|in|for)|working (?:on|towards?))(?: an?| the)?"
)
_STUDENT = r"(?:degree )?(?:student|candidate|pupil|freshman|sophomore|junior|senior|in progress)"

EDUCATION = _choice(
    [
        (
            _NO_DIPLOMA,
            rf"(?:{_LEFT}|{_NOT}(?: a)?) {_SCHOOL}(?: diploma| degree| graduate)?"
            rf"|(?:{_SCHOOL}|school) drop ?out|dropped out of school|uneducated"
            rf"|{_NOT} (?:formal )?(?:diploma|education|schooling|qualifications?)"
            r"|(?:primary|elementary|middle) (?:school|education)",
        ),
        (_DIPLOMA, rf"{_LEFT} {_COLLEGE}|{_COLLEGE} drop ?out"),
        (_NOTHING, rf"{_NOT} (?:an? |in )?\w+(?: degree)?"),
        (
            _AT_SCHOOL,
            rf"{_STUDYING} {_SCHOOL}|{_SCHOOL} {_STUDENT}|high ?schooler"
            r"|(?:9|10|11|12)th grader?|grade (?:9|10|11|12)",
        ),
        # Someone who is working on a doctorate has a degree, and no doctorate yet.
        (_DEGREE, rf"{_STUDYING} {_DOCTORATE}|{_DOCTORATE} {_STUDENT}"),
        (
            _AT_COLLEGE,
            rf"{_STUDYING} (?:{_COLLEGE}|{_DEGREES}|degree)(?: degree)?"
            rf"|(?:{_COLLEGE}|{_DEGREES}|law|medical|(?:under|post)?grad(?:uate)?) {_STUDENT}"
            r"|undergrad(?:uate)?(?! degree)",
        ),
        (_PHD, rf"{_DOCTORATE}(?: degree)?|post ?doc(?:toral)?"),
        (
            _DIPLOMA,
            rf"(?:graduated? (?:from )?)?{_SCHOOL}(?: diploma| degree| graduate| grad)?"
            r"|ged|a levels?|abitur|leaving cert(?:ificate)?",
        ),
        (
            _DEGREE,
            rf"{_DEGREES}|{_COLLEGE}|degree|(?:post ?)?graduate|(?:higher|tertiary) education",
        ),
    ],
    implied=[(_PHD, _DEGREE), (_DEGREE, _DIPLOMA), (_AT_COLLEGE, _DIPLOMA)],
)
