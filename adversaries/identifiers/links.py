"""Links and user names."""

import re
from functools import cache

from adversaries.identifiers.claims import Claims
from adversaries.identifiers.words import is_given_name, is_ordinary_word, word_list
from adversaries.text.placeholders import find_placeholders

_REST = r"[^\s<>\"“”\[\]{}|\\^`\u3000-\u9fff]"
_LINK = re.compile(
    rf"(?<![\w@.-])(?:(?i:(?:https?|s?ftps?|hxxps?)://|www\.)(?=\w){_REST}{{3,2000}}+"
    rf"|(?:[A-Za-z\d-]{{1,63}}+\.){{1,6}}(?P<ending>[a-z]{{2,12}}+)(?![\w@-])(?P<path>/{_REST}*+)?)",
    re.ASCII,
)
_HANDLE = r"[^\W_](?:[\w.-]{0,38}\w)?"
_USER_NAMES = (
    re.compile(rf"(?:(?<![\w@.>\]*])@|(?<!\w)u/)(?P<value>{_HANDLE})(?![\w(@])"),
    re.compile(
        rf"(?<![\w.])(?:/home/|/Users/|[A-Za-z]:\\{{1,2}}Users\\{{1,2}})(?P<value>{_HANDLE})"
    ),
    re.compile(r"(?<![\w#])(?P<value>[a-z][\w.]{3,31}#\d{4})\b"),
)
_SIGN_OF_A_USER = re.compile(r"[@#\\]|u/|/home/|/Users/")
_NUMBERED_NAME = re.compile(
    r"(?<![\w./\\@-])([A-Za-z][a-z]{3,14})(?:_[a-z]*)?\d{2,4}(?![\w(=]|\.\w)"
)


def find_links(claims: Claims) -> None:
    for match in _LINK.finditer(claims.latin):
        if match["ending"] and not _is_bare_link(match):
            continue
        link = match[0].rstrip(".,;:!?'*")
        while link.endswith(")") and link.count(")") > link.count("("):
            link = link[:-1].rstrip(".,;:!?")
        start, end = match.start(), match.start() + len(link)
        # A key or an e-mail address inside it has been found already.
        taken = claims.taken.find(1, start, end)
        end = end if taken < 0 else taken
        if "." in claims.text[start:end].rstrip(".").removeprefix("www.").replace("//www.", ""):
            claims.claim(start, end, "url")


def _is_bare_link(match: re.Match[str]) -> bool:
    """ "janedoe.me", but not "notes.md" or the missing space of "thanks.it works"."""
    *labels, ending = match[0].partition("/")[0].lower().split(".")
    # In source code, a call or an index.
    if not match["path"] and match.string[match.end() : match.end() + 1] in ("(", "["):
        return False
    if ending in word_list("domain"):
        return True
    if not match["path"] and (len(labels[-1]) < 2 or ending in word_list("file_ending")):
        return False
    coined = len(labels[-1]) > 4 and not is_ordinary_word(labels[-1])
    likely = match["path"] or labels[-1] in word_list("second_level") or coined
    country = len(ending) == 2 and ending not in word_list("stop") and len(labels[-1]) > 3
    return bool(likely or country) and ending in _endings()


@cache
def _endings() -> frozenset[str]:
    from tldextract import TLDExtract

    return frozenset([*TLDExtract(suffix_list_urls=(), cache_dir=None).tlds, "example", "test"])


def find_user_names(claims: Claims) -> None:
    patterns = _USER_NAMES if _SIGN_OF_A_USER.search(claims.text) else ()
    for match in (each for pattern in patterns for each in pattern.finditer(claims.text)):
        name = match["value"]
        is_somebodys = name.lower() not in word_list("stop", "not_a_handle")
        if len(name) > 2 and not name[0].isdigit() and is_somebodys and not find_placeholders(name):
            claims.claim(*match.span("value"), "username")
    for match in _NUMBERED_NAME.finditer(claims.text):
        if is_given_name(match[1]) and not is_ordinary_word(match[1]):
            claims.claim(*match.span(), "username")
