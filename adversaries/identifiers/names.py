"""People's names, from what each word is and from the words round it. No model reads the text."""

import re
from enum import IntEnum
from string import ascii_lowercase

import regex

from adversaries.identifiers.labels import is_label
from adversaries.identifiers.lexicon import Class, cues, ends_like
from adversaries.identifiers.sheet import HOLE, MARGIN, ORDINARY, Sheet, Word

_LISTED = (Class.GIVEN, Class.SURNAME)
_LIKELY = (Class.LIKELY_NAME, Class.TOWN_OR_NAME, Class.UNKNOWN)
_ALSO_WORDS = (Class.WORD_OR_GIVEN, Class.WORD_OR_SURNAME)
_NAME_LIKE = (*_LISTED, *_LIKELY, *_ALSO_WORDS)
_PROPER = (*_LISTED, Class.LIKELY_NAME, Class.TOWN_OR_NAME)
_MIDDLE_INITIALS = set(ascii_lowercase) - {"a", "i"}
_LONGEST = 6
_LONGEST_UNKNOWN = 14
_DRUG = re.compile(
    r"(?:[mn]ab|nib|pril|sartan|olol|statin|azole|mycin|cillin|pam|xetine|flozin|tide|vir|xaban)$"
)
_GLUED = re.compile(r"(?<!^Mc)(?<!^Mac)(?<!^[DL][aeiu])(?<=[a-z])[A-Z]")
_ASKS_FOR_NAME = re.compile(
    r"(?:(?<!user )\b(?:(?:sur)?name|nombre|nom)\b"
    r"|who am i (?:speaking|talking|chatting)|hei(?:ss)en sie)"
    r"[^\n?]{0,50}(?:\?|please\.?"
    r"|(?=\n[^\n:]{1,20}: \w+(?: \w+){0,3}\W?(?:\n|$)))\s{0,3}(?:[^\n]{1,30}?: )?"
    r"(?:(?:sure|yes|yeah|ok|okay|hi|it's|its|it is|this is|that's|that would be"
    r"|i'm|im|i am)\W{1,3}){0,3}",
    re.IGNORECASE,
)
_INITIALS = re.compile(r"\b(?:Mrs?|Ms|Dr|Miss|Pt|Patient)\.? ((?:[A-Z]\. ?){1,2}[A-Z]\b)")
_CHINESE_SURNAMES = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗"
_UNSPACED = regex.compile(
    r"(?:姓名|氏名|名前|患者|联系人)[:は是为] ?(\p{Han}{2,4})|(?:我叫|名字[是叫])(\p{Han}{2,3})"
    r"|(\p{Han}{2,4})(?:さん|様|と申します)"
    rf"|([{_CHINESE_SURNAMES}]\p{{Han}}{{0,2}})(?:先生|女士|医生)"
    rf"|(?:联系|我是|请找)([{_CHINESE_SURNAMES}]\p{{Han}}{{1,2}})"
    r"|((?:佐藤|鈴木|高橋|田中|伊藤|渡辺|山本|中村|小林|加藤|吉田|山田|佐々木|松本|井上|木村)\p{Han}{0,2})"
)


class _Cue(IntEnum):
    NONE = 0
    # "I am", "thanks", "my wife": a name may follow.
    HINT = 1
    # "Mr", "my name is": one does.
    SURE = 2


def find_names(sheet: Sheet, words: list[Word]) -> None:
    replies = {match.end() for match in _ASKS_FOR_NAME.finditer(sheet.text)}
    known: set[str] = set()
    at = floor = MARGIN
    while at < len(words) - MARGIN:
        word = words[at]
        if _may_be_name(word) and sheet.is_free(word.start, word.end):
            cue = _Cue.SURE if word.start in replies else _cue(words, at)
            if cue is _Cue.HINT and sheet.language == "de" and word.kind not in _LISTED:
                cue = _Cue.NONE
            if _is_cued_name(words, at, cue) or _is_name(sheet, words, at):
                first, last = _extent(sheet, words, at, floor, cue)
                if cue is _Cue.SURE or not _names_a_thing(words, first, last):
                    sheet.claim(words[first].start, words[last].end, "name")
                    known.update(each.key for each in words[first : last + 1])
                at, floor = last, last + 1
        at += 1
    _claim_repeats(sheet, words, known)
    for found in _INITIALS.finditer(sheet.text):
        sheet.claim(*found.span(1), "name")
    if not sheet.text.isascii():
        for match in _UNSPACED.finditer(sheet.text):
            sheet.claim(*match.span(match.lastindex or 0), "name")


def _claim_repeats(sheet: Sheet, words: list[Word], known: set[str]) -> None:
    """A word of a name is that name elsewhere too, unless it is an ordinary word there."""
    for word in words:
        if word.key in known and len(word.key) > 2 and word.key not in cues("particle", "stop"):
            ordinary = word.kind in (*ORDINARY, *_ALSO_WORDS)
            if not ordinary or (word.case == "title" and word.kind is not Class.WORD):
                sheet.claim(word.start, word.end, "name")


def _may_be_name(word: Word) -> bool:
    if word.case == "number" or len(word.key) < 2 or word.key in cues("title", "role"):
        return False
    if (word.case == "upper" or word.kind is Class.UNKNOWN) and is_label(word.key):
        return False
    if word.key in cues("stop", "month"):
        return word.key in cues("also_a_name")
    return word.kind is not Class.WORD or word.case != "lower"


def _cue(words: list[Word], at: int) -> _Cue:
    # Initials stand between a title and its surname.
    while len(words[at - 1].key) == 1 and words[at - 1].capitalised and _joins(words, at):
        at -= 1
    gap = words[at].gap
    third, second, last = (word.key for word in words[at - 3 : at])
    if last in cues("title") and gap in (" ", ". ", "."):
        spelt = words[at - 1].case == "title" or "." in gap or last in ("mr", "mrs", "dr")
        return _Cue.SURE if spelt and words[at - 2].case != "number" else _Cue.HINT
    if gap.strip(" *\"'") in (":", "="):
        if last in cues("name"):
            return _Cue.NONE if second in cues("named_thing") else _Cue.SURE
        return _Cue.HINT if last in cues("person_label") else _Cue.NONE
    if gap in (" ", ", ", " (", ",\n", ",\n\n"):
        said = last in ("is", "s", "was", "ist", "es", "est", "e")
        if (said and second in cues("name") and third not in cues("named_thing")) or (
            f"{second} {last}" in cues("naming") or last in cues("naming")
        ):
            return _Cue.SURE
        if last in cues("before_name") or f"{second} {last}" in cues("before_name"):
            return _Cue.HINT
    return _Cue.NONE


def _is_cued_name(words: list[Word], at: int, cue: _Cue) -> bool:
    word, after = words[at], words[at + 1]
    if cue is _Cue.NONE or (word.case == "none" and len(word.key) < 3):
        return False
    if word.case != "title" and word.key in cues("also_a_name"):
        alone = cue is _Cue.SURE and after.gap != " "
        return alone or (after.gap == " " and after.kind in _NAME_LIKE and _may_be_name(after))
    if cue is _Cue.SURE:
        if word.case == "lower" and word.kind is Class.RARE_WORD:
            return not word.key.endswith(("ed", "ing", "ly", "le", "t"))
        return word.kind is not Class.WORD or word.case == "title" or after.kind in _LISTED
    if word.case == "title":
        rare = word.kind is Class.RARE_WORD and words[at - 1].key in cues("relative")
        return rare or word.kind in _NAME_LIKE or word.key in cues("also_a_name")
    if word.case == "upper":
        return word.kind in _LISTED or (word.kind in _NAME_LIKE and after.kind in _NAME_LIKE)
    alone = (
        after.gap != " " or after.kind not in ORDINARY or after.key in cues("after_name", "stop")
    )
    if word.kind is Class.UNKNOWN:
        return words[at - 1].key in cues("relative", "title") and alone and not _is_term(word)
    return alone and word.kind in (*_PROPER, Class.WORD_OR_GIVEN)


def _is_name(sheet: Sheet, words: list[Word], at: int) -> bool:
    word, before, after = words[at], words[at - 1], words[at + 1]
    if word.gap.endswith(("#", "_", "/")) or (before.key and not word.gap) or not after.gap:
        return False
    if word.case == "title":
        return _is_capitalised_name(words, at, sheet.language)
    initialled = after.key in _MIDDLE_INITIALS and after.gap == " "
    follower = words[at + 2] if initialled else after
    paired = follower.case == word.case and after.gap in (" ", ", ") and len(follower.key) > 2
    if sheet.language != "en":
        return paired and word.kind in _LISTED and follower.kind in _LISTED
    if word.case == "lower" and _is_among_foreign_words(words, at):
        return paired and word.kind in _LISTED and follower.kind in _LISTED
    if paired and _is_pair(word, follower, initialled, sheet.is_cased):
        return True
    return _is_lone_name(words, at, sheet.is_cased)


def _is_lone_name(words: list[Word], at: int, is_cased: bool) -> bool:
    """One word without a capital to tell by."""
    word, before, after = words[at], words[at - 1], words[at + 1]
    if word.case == "lower" and before.kind is Class.RARE_WORD and word.gap == " ":
        return False
    speaks = after.key in cues("speaks") and after.gap == " "
    acts = speaks or after.gap + after.key == "'s"
    if word.kind is Class.WORD_OR_GIVEN:
        return speaks and before.key not in cues("article")
    if word.kind in _LISTED:
        return len(word.key) > (2 if acts else 3 if word.kind is Class.GIVEN else 4)
    if word.case != "lower" or len(word.key) < 4 or word.kind not in _LIKELY:
        return False
    if word.kind is Class.UNKNOWN:
        return acts and not is_cased and not _is_term(word)
    telling = not is_cased or (len(word.key) > 6 and ends_like(word.key) is Class.NAME_ENDING)
    return acts or (telling and before.key not in cues("article"))


def _is_among_foreign_words(words: list[Word], at: int) -> bool:
    """A term in brackets, or a run of words that is too long for a name."""
    near = words[at - 3 : at + 4]
    strange = sum(word.case == "lower" and word.kind in _LIKELY for word in near)
    return strange > 2 or _is_bracketed(words, at)


def _is_bracketed(words: list[Word], at: int) -> bool:
    """Strange words that open a bracket are a foreign term more often than a name."""
    for first in range(at, at - 4, -1):
        if "(" in words[first].gap:
            return True
        if words[first].gap not in (" ", "-", ", ") or words[first - 1].key in cues("stop"):
            break
    return False


def _is_pair(first: Word, second: Word, initialled: bool, is_cased: bool) -> bool:
    """Two words without capitals to tell by, such as "okafor, denise" and "WHITE, ROSE"."""
    if second.kind not in _NAME_LIKE or len(first.key) < 3:
        return False
    if second.gap == ", ":
        given = second.kind in (Class.GIVEN, Class.WORD_OR_GIVEN)
        if first.case == "upper":
            return first.kind in _LISTED or (first.kind in _NAME_LIKE and given)
        return first.kind in _PROPER and second.kind in _PROPER and (given or first.kind in _LISTED)
    if first.kind in _LISTED:
        return True
    if first.kind is Class.WORD_OR_GIVEN:
        return second.kind in _PROPER or (second.kind is Class.UNKNOWN and not is_cased)
    if first.kind in _LIKELY and second.kind in _LIKELY:
        both_unknown = first.kind is second.kind is Class.UNKNOWN
        return initialled or not (both_unknown or first.case == "upper")
    return first.kind in _LIKELY and second.kind in _LISTED


def _is_term(word: Word) -> bool:
    """An unknown word that is made like a drug's name, or like an ordinary word."""
    stands_out = word.case == "title" and not word.opens_sentence
    ordinary = not stands_out and ends_like(word.key) is Class.WORD_ENDING
    ordinary = ordinary or len(word.key) > _LONGEST_UNKNOWN
    return word.kind is Class.UNKNOWN and bool(ordinary or _DRUG.search(word.key))


def _is_capitalised_name(words: list[Word], at: int, language: str) -> bool:
    word, before, after = words[at], words[at - 1], words[at + 1]
    initialled = _is_initial(after) and after.gap == " " and words[at + 2].case == "title"
    paired = after.gap == " " and after.case == "title" and after.kind in _NAME_LIKE
    if word.kind is Class.WORD:
        named = word.key in cues("also_a_name") and (paired or word.key not in cues("month"))
        return named and not word.opens_sentence and not before.capitalised
    if (initialled and words[at + 2].kind not in ORDINARY) or (
        _is_initial(before) and word.gap in (".", ". ") and _follows_initial(words, at)
    ):
        return True
    # Outside English the list knows few ordinary words, and German gives every noun a capital.
    if language != "en":
        if language != "de" and not word.opens_sentence:
            return word.kind in (*_LISTED, *_LIKELY)
        return (word.kind is Class.GIVEN and (paired or not word.opens_sentence)) or (
            word.kind in _LISTED and paired and after.kind in _LISTED
        )
    if word.kind in _LISTED:
        return len(word.key) > 2 or paired or not word.opens_sentence
    if word.kind in _LIKELY:
        term = _is_bracketed(words, at) or (_is_term(word) and after.key not in cues("speaks"))
        return len(word.key) > 2 and not term and not _GLUED.search(word.text)
    acts = after.key in cues("after_name") and after.gap == " "
    if word.key in cues("organisation"):
        return False
    if word.kind not in _ALSO_WORDS:
        return after.key in cues("speaks") and not before.capitalised and word.kind is Class.TOWN
    if paired:
        return True
    if after.gap == ", " and after.case == "title" and after.kind in (Class.GIVEN, *_ALSO_WORDS):
        return after.kind is not Class.WORD_OR_SURNAME and word.key not in cues("before_name")
    if word.opens_sentence:
        alone = "\n" in word.gap and "\n" in after.gap
        marked = acts or alone or after.gap.strip() in (":", "'", ",")
        return after.key in cues("speaks") or (word.kind is Class.WORD_OR_GIVEN and marked)
    return not (before.capitalised and word.gap == " " and not before.opens_sentence) and not (
        after.case == "title" and after.gap == " "
    )


def _follows_initial(words: list[Word], at: int) -> bool:
    """ "by Y. Hoş", but not "vitamin D. Afterwards"."""
    opens = words[at - 2].key in cues("stop") or _is_initial(words[at - 2])
    return words[at].kind in _NAME_LIKE or (opens and words[at].kind is not Class.THING)


def _extent(sheet: Sheet, words: list[Word], at: int, floor: int, cue: _Cue) -> tuple[int, int]:
    seed, first, last = words[at], at, at
    # Among capitals, a comma may as well part two people.
    bare = cue or seed.case == "lower"
    while first > floor and at - first < 3 and _joins(words, first):
        word = words[first - 1]
        fits = _is_initial(word) or (_is_part(word, seed) and word.kind is not Class.THING)
        particles = word.key, f"{words[first - 2].key} {word.key}"
        fits = fits or not cues("name_particle").isdisjoint(particles)
        if not fits or not sheet.is_free(word.start, word.end):
            break
        first -= 1
    for index in range(at + 1, at + _LONGEST):
        word = words[index]
        surname_first = (
            word.gap == ", "
            and last == index - 1
            and all(each.gap == "-" for each in words[first + 1 : index])
            and (word.kind in (Class.GIVEN, Class.WORD_OR_GIVEN) or (bare and word.kind in _LIKELY))
            and (seed.kind is not Class.GIVEN or seed.case == "upper" or cue is _Cue.SURE)
            and words[index + 1].key not in ("and", "or")
        )
        if not (surname_first or _joins(words, index)) or not sheet.is_free(word.start, word.end):
            break
        hyphened = (
            word.gap == "-" and last == index - 1 and word.case == "lower" and len(word.key) < 5
        )
        if (
            _is_part(word, seed)
            or (hyphened and word.key not in cues("stop"))
            or (first == last and _is_surname(words, index, seed, cue))
        ):
            last = index
        elif not (_is_initial(word) or word.key in cues("particle") or len(word.key) == 1):
            break
    # "Ana R."
    last += _is_initial(words[last + 1]) and words[last + 1].gap == " " and last == first
    return first, last


def _is_part(word: Word, seed: Word) -> bool:
    if not _may_be_name(word) or word.key in cues("organisation", "eponym", "stop", "particle"):
        return False
    if word.case != seed.case and not (word.capitalised and seed.capitalised):
        return False
    if word.case == "title":
        return word.kind is not Class.WORD and not (word.kind in ORDINARY and word.opens_sentence)
    return word.kind in (*_NAME_LIKE, Class.TOWN) and len(word.key) > 2


def _is_surname(words: list[Word], at: int, given: Word, cue: _Cue) -> bool:
    """An ordinary word after a given name: "Ana Church"."""
    word, after = words[at], words[at + 1]
    if word.key in cues("stop", "month", "role") or word.gap != " " or word.case != given.case:
        return False
    if after.gap.startswith(":") or (after.case == word.case and after.gap == " "):
        return False
    if word.case != "title":
        return cue is _Cue.SURE and word.kind is not Class.WORD
    firm = word.key in cues("organisation", "eponym")
    return cue is _Cue.SURE or (given.kind is Class.GIVEN and not firm)


def _names_a_thing(words: list[Word], first: int, last: int) -> bool:
    """A firm, a disease, a place or a title that bears a name."""
    before, after = words[first - 1], words[last + 1]
    if after.key == "s" and after.gap == "'":
        after = words[last + 2]
    elif after.gap == "' " and after.key in cues("eponym"):
        return first == last
    elif after.case == "title" or after.key == "s":
        for each in words[last + 1 : last + 5]:
            if not each.capitalised or each.gap not in (" ", "-", " & "):
                break
            if each.key in cues("organisation"):
                return True
    if after.gap == " " and (after.key in cues("eponym") or after.key in ("inc", "ltd", "llc")):
        return first == last or after.key not in cues("eponym")
    if words[first].gap in (" ", ". ") and before.key in cues("before_thing"):
        return before.capitalised or before.key in cues("dosing")
    if first < last and words[first].kind in (Class.GIVEN, Class.WORD_OR_GIVEN):
        return False
    if words[last + 2].key in ("mg", "mcg", "ml", "units") and after.case == "number":
        return True
    article = before.key in cues("article") and words[first].gap == " " and before.text != "A"
    return article and after.key not in ("family", "household", HOLE)


def _is_initial(word: Word) -> bool:
    return len(word.key) == 1 and word.case == "upper" and word.key != "i" and word.gap != "'"


def _joins(words: list[Word], at: int) -> bool:
    gap = words[at].gap
    return gap in (" ", "-") or (gap in (".", ". ") and len(words[at - 1].key) == 1)
