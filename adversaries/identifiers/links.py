"""Links and user names."""

import re
from functools import cache

from adversaries.identifiers.lexicon import Class, class_of, cues
from adversaries.identifiers.sheet import ORDINARY, Sheet
from adversaries.text import find_placeholders, fold

_REST = r"[^\s<>\"“”\[\]{}|\\^`\u3000-\u9fff]"
_LINK = re.compile(
    rf"(?<![\w@.-])(?:(?i:(?:https?|s?ftps?|hxxps?)://|www\.)(?=\w){_REST}{{3,2000}}+"
    rf"|(?:[A-Za-z\d-]{{1,63}}+\.){{1,6}}(?P<ending>[a-z]{{2,12}}+)(?![\w@-])(?P<path>/{_REST}*+)?)",
    re.ASCII,
)
_HANDLE = r"[^\W_](?:[\w.-]{0,38}\w)?"
_MARKED = re.compile(rf"(?:(?<![\w@.>\]*])@|(?<!\w)u/)(?P<value>{_HANDLE})(?![\w(@])")
_LABELLED = re.compile(
    r"(?i)\b(?:(?P<firm>user[ _-]?name|screen ?name|gamertag|log(?:ged|ging)? in as"
    r"|benutzername|nom d'utilisateur)"
    r"|user(?:[ _-]?id)?|handle|log[ -]?in|account|usuario|nick(?:name)?"
    r"|instagram|insta|twitter|tiktok|skype|discord|telegram|snapchat|github|reddit)"
    r"(?P<link>[\"']? ?[:=] ?| is | was |[^\n?]{0,20}\?\s{1,3}(?:\w{1,12}: )?(?:it's |it is )?| )"
    rf"[\"']?(?=(?P<value>{_HANDLE}))"
)
_JOINED = re.compile(
    r"(?<![\w#@./\\-])(?=[A-Za-z]{1,20}(?:[._]\w|\d|[a-z][A-Z]))[A-Za-z][\w.]{2,38}\w(?![\w@/(])"
)
_TAGGED = re.compile(r"(?<![\w#])[a-z][\w.]{3,31}#\d{4}\b")
_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_NAMES = (Class.GIVEN, Class.SURNAME)


def find_links(sheet: Sheet) -> None:
    for match in _LINK.finditer(sheet.latin):
        if match["ending"] and not _is_bare_link(match):
            continue
        link = match[0].rstrip(".,;:!?'*")
        while link.endswith(")") and link.count(")") > link.count("("):
            link = link[:-1].rstrip(".,;:!?")
        start, end = match.start(), match.start() + len(link)
        # A key or an e-mail address inside it has been found already.
        taken = sheet.taken.find(1, start, end)
        end = end if taken < 0 else taken
        if "." in sheet.text[start:end].rstrip(".").removeprefix("www.").replace("//www.", ""):
            sheet.claim(start, end, "url")


def _is_bare_link(match: re.Match[str]) -> bool:
    """ "janedoe.me", but not "notes.md" or the missing space of "thanks.it works"."""
    *labels, ending = match[0].partition("/")[0].lower().split(".")
    if ending in cues("domain"):
        return True
    if not match["path"] and (len(labels[-1]) < 2 or ending in cues("file_ending")):
        return False
    coined = len(labels[-1]) > 4 and class_of(labels[-1]) is Class.UNKNOWN
    likely = match["path"] or labels[-1] in cues("second_level") or coined
    country = len(ending) == 2 and ending not in cues("stop") and len(labels[-1]) > 3
    return bool(likely or country) and ending in _endings()


@cache
def _endings() -> frozenset[str]:
    from tldextract import TLDExtract

    return frozenset([*TLDExtract(suffix_list_urls=(), cache_dir=None).tlds, "example", "test"])


def find_user_names(sheet: Sheet) -> None:
    text = sheet.text
    spans = [
        match.span("value")
        for match in _MARKED.finditer(text)
        if len(name := match["value"]) > 2
        and not name[0].isdigit()
        and name.lower() not in cues("stop", "not_a_handle")
    ]
    spans += [match.span("value") for match in _LABELLED.finditer(text) if _is_labelled(match)]
    spans += [match.span() for match in _JOINED.finditer(text) if _holds_a_name(match[0])]
    spans = [match.span() for match in _TAGGED.finditer(text)] + spans
    for start, end in spans:
        if not find_placeholders(text[start:end]):
            sheet.claim(start, end, "username")


def _is_labelled(match: re.Match[str]) -> bool:
    value = match["value"]
    letters = sum(map(str.isalpha, value))
    if letters < 3 or (value.isupper() and not match["firm"]):
        return False
    if re.search(r"[a-z]\d|_|[a-z]\.[a-z]{2}", value):
        return True
    kind = class_of(fold(value))
    if match["link"] == " " or "-" in value:
        return bool(match["firm"]) and kind is Class.UNKNOWN and "-" not in value
    return kind is Class.UNKNOWN or bool(match["firm"] and kind not in ORDINARY)


def _holds_a_name(word: str) -> bool:
    """As "tina996", "jacob_m", "ana.ruiz" and "AarnavBawa" do, and "McBride" does not."""
    parts = [part.lower() for part in _PARTS.findall(word)]
    if word.isupper() or not 2 <= len(parts) <= 4 or re.search(r"\.[A-Z]", word):
        return False
    if word.isalpha() and (class_of(word.lower()) is not Class.UNKNOWN or len(parts[0]) < 4):
        return False
    if parts[-1] in cues("file_ending"):
        return False
    names = [part for part in parts if len(part) > 3 and part not in cues("stop", "month")]
    if len(parts) == 2 and parts[1].isdigit():
        names += [name[1:] for name in names if len(name) > 5 and class_of(name) is Class.UNKNOWN]
    return any(class_of(name) in _NAMES for name in names)
