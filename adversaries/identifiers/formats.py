"""Identifiers known by their format. Every repeat that can fail is bounded: time is linear."""

import ipaddress
import re
from collections.abc import Callable, Iterator
from functools import cache

from adversaries.identifiers.checks import EXTENSION, LAYOUTS, is_phone, valid_by
from adversaries.identifiers.claims import Claims
from adversaries.identifiers.labels import relabelled
from adversaries.identifiers.words import any_of, compact, word_list

_Check = Callable[[str], bool]
# A kind, a pattern and a check. The identifier is the group `value`, or else the whole match.
_Rule = tuple[str, re.Pattern[str], _Check]


def find_keys_and_emails(claims: Claims) -> None:
    for rule in _keys_and_emails():
        _apply(rule, claims, 0, len(claims.text))


def find_numbers(claims: Claims) -> None:
    """Only stretches that could hold one are searched, which in prose is little."""
    for match in _WITH_DIGITS.finditer(claims.latin):
        if len(match[0]) >= _SHORTEST and not _IN_PROSE.fullmatch(match[0]):
            for rule in _numbers():
                _apply(rule, claims, match.start(), match.end() + 2)


def find_split_numbers(claims: Claims) -> None:
    """One that a line break, a change of speaker or a subtitle's timing has cut in two."""
    for match in _SPLIT_NUMBER.finditer(claims.latin):
        halves = match.span("head"), match.span("tail")
        whole = f"{match['head']} {match['tail']}"
        is_card = len(compact(whole)) in (15, 16) and valid_by("luhn")(whole)
        if all(claims.is_free(*half) for half in halves) and (is_card or is_phone(whole)):
            for half in halves:
                claims.claim(*half, "card" if is_card else "phone")


def clear_look_alikes(claims: Claims) -> None:
    for match in _LOOK_ALIKE.finditer(claims.latin):
        claims.claim(*match.span(), None)


def find_postcodes_and_names(claims: Claims) -> None:
    for rule in _postcodes_and_names():
        _apply(rule, claims, 0, len(claims.text))


def _apply(rule: _Rule, claims: Claims, position: int, limit: int) -> None:
    """After a match that fails its check, the search goes on inside it: it may hide a true one."""
    (kind, pattern, check), text = rule, claims.latin
    while match := pattern.search(text, position, limit):
        start, end = match.span(match.lastgroup or 0)
        position = match.start() + 1
        if claims.taken[start]:
            free = claims.taken.find(0, start, end)
            position = max(position, end if free < 0 else free)
        elif kind != "ip_address" or not _is_version(text, start, end):
            for stop in _possible_ends(kind, text, start, end):
                if claims.is_free(start, stop) and check(text[start:stop]):
                    named = relabelled(claims.text, start, stop, kind)
                    extension = EXTENSION.match(text, stop) if named == "phone" else None
                    position = extension.end() if extension else stop
                    claims.claim(start, position, named)
                    break


def _possible_ends(kind: str, text: str, start: int, end: int) -> Iterator[int]:
    """Phone numbers and IBANs have no fixed length, and something else may follow them."""
    yield end
    while kind == "phone" and (last := _LAST_GROUP.search(text, start, end)):
        end = last.start()
        yield end
    if kind == "iban":
        yield from (stop for stop in range(end - 1, start + 14, -1) if text[stop - 1].isalnum())


def _is_bitcoin_address(written: str) -> bool:
    from stdnum import bitcoin

    return bool(bitcoin.is_valid(written))


def _is_ip_address(written: str) -> bool:
    try:
        address = ipaddress.ip_address(re.sub(r"\b0+(?=\d)", "", written))
    except ValueError:
        return False
    nobodys = address.is_loopback or address.is_unspecified or written.startswith("255.")
    return not nobodys and (address.version == 4 or len(compact(written)) >= 8)


def _is_version(text: str, start: int, end: int) -> bool:
    """By the nearest word that tells; failing that, by how small its parts are."""
    if ":" in text[start:end]:
        return False
    first, *rest = map(int, text[start:end].split("."))
    before = text[max(0, start - 50) : start].lower()
    if re.search(r"(?:§|[<>=~!]=|[a-z]{3}[/-]) ?$", before):
        return True
    for distance, word in enumerate(reversed(re.findall("[a-z]+", before))):
        if word in word_list("network"):
            return False
        if word in word_list("version") and (distance == 0 or (first < 172 and rest[0] < 60)):
            return True
    return (first < 10 and max(rest) < 30) or rest == [0, 0, 0]


def _is_secret(written: str) -> bool:
    """Not a word, a placeholder or a variable's name."""
    return bool(re.search(r"\d", written) and re.search("[A-Za-z]", written)) and not re.match(
        r"[<\[{$%]|[A-Z_]+_\d{1,3}$", written
    )


_START, _END = r"(?<![A-Za-z0-9])", r"(?![A-Za-z0-9])"
_HEX = "[0-9A-Fa-f]"
_SHORTEST = 7
# Groups that have a digit or a colon, with the short groups of letters among and round them.
_GROUP = r"[!-/;-~]*+[\d:][!-~]*+"
_LETTERS = r"[A-Za-z]{1,4}(?![A-Za-z])"
_WITH_DIGITS = re.compile(
    rf"(?<![!-~])(?:[A-Z]{{1,4}} |\+ ){{0,2}}{_GROUP}(?:[ °]{{1,3}}(?:{_GROUP}|{_LETTERS},?|-))*+"
)
_IN_PROSE = re.compile(r"[^\d:]*+(?::|(?<![A-Z]{5})\d{1,4})[^\d:]*+")
_LAST_GROUP = re.compile(r" \(?[^ ]*$")
_KEY_PREFIXES = (
    r"(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{35}|eyJ[\w-]{8,500}\.eyJ[\w-]{8,}+\.?[\w-]*"
    r"|(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|[sr]k_(?:live|test)_|whsec_|sk-|hf_|npm_"
    r"|pypi-|shpat_|dop_v1_|ya29\.|SG\.)[\w-]{16,}+(?:\.[\w-]{16,}+)?"
)
_AT = r"(?:@| ?[\[({](?i:at)[\])}] ?)"
_DOT = r"(?:\.| ?[\[({](?i:dot)[\])}] ?)"
_DIGIT_GROUP = r"(?:\d{1,15}+|\(\+?\d{1,5}\))"
_DIGIT_GROUPS = rf"(?:\+ ?)?{_DIGIT_GROUP}(?:[ .-]?{_DIGIT_GROUP}){{0,7}}"
_SPLIT_NUMBER = re.compile(
    r"(?<=[A-Za-z:,] )(?P<head>\+?\d{2,6}(?:[ -]\d{1,6}){0,4})[ ,.-]{0,4}\n\s{0,4}"
    # A subtitle's number and timing, or a short reply such as "go on".
    r"(?:(?:\d+ ?\n)?[\d:,.]+ --> [^\n]{1,80}\n|[^\d\n]{1,40}\n)?"
    r"(?:[^\d\n:]{1,20}: )?[ .]{0,4}(?P<tail>\d{2,7}(?:[ -]\d{2,6}){0,3})(?![\w/-]|[:.,]\d)"
)
_LOOK_ALIKE = re.compile(
    # Each has a digit, a full stop or an @ after its letters, which passes over a word at once.
    r"(?=[A-Za-z_]{0,5}+[\d.@]|[cpry]{0,2}Tx)(?:"
    # A time of day.
    r"(?:(?<=\d)T|(?<![\w:.-]))[0-2]?\d[:h][0-5]\d(?::[0-5]\d(?:[.,]\d{1,9})?Z?)?(?![\w:])"
    # A long decimal.
    r"|(?<![\w.])\d\.\d{7,}"
    # A decorator, which stands before another or before a definition.
    r"|@[\w.]{1,80}+(?= *\n\s{0,20}(?:@[\w.]+ *[(\n]|(?:def|class|async|public|private) ))"
    # A gene's variant or transcript, a tumour's stage, and a diagnosis in ICD-10.
    r"|(?<![\w.-])(?:[cgp]\.[A-Za-z]{0,3}\d[\w>+*-]{1,30}|rs\d{3,10}|(?:[NX][CGMPR]_|ENS[GPT])[\d.]+"
    r"|[cpry]{0,2}T[\dx][a-d]?N[\dx][a-c]?M[\dx]|[A-Z]\d\d\.\d[\dA-Z]{0,3})(?![\w-]|\.\d))"
)
# The letters of a Medicare Beneficiary Identifier.
_MBI = "AC-HJKMNP-RT-Y"


def _rule(kind: str, pattern: str, check: _Check = bool) -> _Rule:
    return kind, re.compile(pattern, re.ASCII), check


@cache
def _keys_and_emails() -> list[_Rule]:
    """Where two matches overlap, the earlier rule has the text."""
    return [
        _rule(
            "private_key",
            r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\n){0,9}"
            r"(?:[\w-]{1,20}: .{0,80}\s{1,9}){0,4}"
            r"(?P<value>[A-Za-z0-9+/=]{16,}+(?:(?:\s|\\n){1,9}[A-Za-z0-9+/=]{16,}+)*+)",
        ),
        _rule(
            "secret",
            rf"(?<![\w-])(?:{_KEY_PREFIXES})",
            lambda key: not key.islower() or _is_secret(key),
        ),
        _rule("secret", r"://[^\s:/@]{1,64}:(?P<value>[^\s:/@<\[*]{4,128})@"),
        _rule(
            "secret",
            r"(?i:(?=[abpst])(?:(?:password|passwd|passphrase|pwd|secret|token"
            r"|(?:api|access|secret)[ _-]?key)[\"']?(?: ?[:=] ?| is | to )"
            r"|bearer |authorization: basic ))[\"']?"
            r"(?P<value>[^\s\"',;&]{5,500}[^\s\"',;&.)])",
            _is_secret,
        ),
        _rule(
            "secret",
            rf"(?i)\b{any_of('access_code')}[\"']?"
            rf"(?: ?[:=#] ?| {any_of('filler')} | |\?\s(?:\w+: )?)"
            r"[\"']?(?P<value>\d{3,8}|\d{1,4}[A-D]\d{1,4})(?![\w-]|[ .,]\d)",
        ),
        _rule(
            "email",
            rf"(?<![\w%+-])\w[\w.%+'-]{{0,63}}+{_AT}(?:[\w-]{{1,63}}+{_DOT}){{1,8}}[A-Za-z]{{2,24}}",
            lambda address: not re.search(r"^[xX.]+@|\.(?:png|jpe?g|gif|svg|webp)$", address),
        ),
    ]


@cache
def _numbers() -> list[_Rule]:
    return [
        _rule(
            "iban",
            rf"{_START}[A-Za-z]{{2}}\d\d(?:[ -]?[A-Za-z0-9]){{11,30}}",
            valid_by("iban", check_country=False),
        ),
        _rule("wallet", rf"{_START}[13][1-9A-HJ-NP-Za-km-z]{{25,33}}{_END}", _is_bitcoin_address),
        _rule("wallet", rf"{_START}(?:0x{_HEX}{{40}}|bc1[02-9ac-hj-np-z]{{25,87}}){_END}"),
        *(
            _rule("card", rf"(?<!\d)(?<!\d\.)(?=[2-6])(?:{layout})(?!\d)", valid_by("luhn"))
            for layout in (
                r"\d{14,19}|4\d{12}|\d{4}(?:[ .-]{1,3}\d{4}){3}|\d{4}[ .-]\d{6}[ .-]\d{4,5}",
                r"\d{4}(?:[ -]\d{4}){3}[ -]\d{3}|\d(?:[ -]\d){14,15}",
            )
        ),
        _rule("mac_address", rf"{_START}(?<!:)(?:{_HEX}{{2}}[:-]){{5}}{_HEX}{{2}}(?![\w:])"),
        _rule("ip_address", r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)", _is_ip_address),
        _rule(
            "ip_address", rf"(?<!\w)(?:{_HEX}{{0,4}}:){{2,7}}{_HEX}{{1,4}}(?!\w)", _is_ip_address
        ),
        _rule("coordinates", r"(?<![\w.])-?\d\d?\.\d{4,9}°? ?[NS]?, ?-?1?\d\d?\.\d{4,9}(?!\d)"),
        _rule(
            "plan_number",
            rf"{_START}(?i:[1-9][{_MBI}][\d{_MBI}]\d[ -]?[{_MBI}][\d{_MBI}]\d"
            rf"[ -]?[{_MBI}]{{2}}\d\d){_END}",
        ),
        _rule(
            "vehicle_number",
            rf"{_START}[A-HJ-NPR-Z\d]{{12}}\d{{5}}{_END}",
            lambda written: sum(map(str.isalpha, written[:8])) >= 3,
        ),
        *(
            _rule(
                "national_id",
                rf"(?<![A-Za-z0-9+])(?<![\dA-Z]-|\d\.)(?:{layout}){_END}(?![.-]\d)",
                valid_by(module),
            )
            for layouts in LAYOUTS.values()
            for layout, module in layouts.items()
        ),
        _rule("phone", rf"(?<![\w$£€₹#])(?<!\w[./-]){_DIGIT_GROUPS}(?![A-DF-Za-df-wyz])", is_phone),
        _rule("phone", r"(?<![\w-])(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4}(?!\d)"),
    ]


@cache
def _postcodes_and_names() -> list[_Rule]:
    """The few whose format is exact. The tagger finds the rest."""
    han, hangul = "[\u4e00-\u9fff]", "[\u1100-\u11ff]"
    # In a plain text, Korean is spelt in single letters.
    name = rf"(?P<value>{han}{{2,4}}|(?<!{hangul}){hangul}{{4,12}}?)"
    return [
        _rule(
            "postcode",
            # British, Canadian, Irish, American with four more digits, and Japanese.
            r"(?<![\w-])(?:(?i:[A-PR-UWYZ][A-HK-Y]?\d[A-Z\d]? "
            r"(?!\d(?:st|nd|rd|th|[ap]m|hr|yr|lb|ft))"
            r"\d[ABD-HJLNP-UW-Z]{2})|[A-PR-UWYZ][A-HK-Y]\d\d?\d[ABD-HJLNP-UW-Z]{2}"
            r"|(?i:[ABCEGHJ-NPRSTVXY]\d[A-Z] ?\d[A-Z]\d)"
            r"|[AC-FHKNPRTV-Y]\d\d [AC-FHKNPRTV-Y][\dA-Z]\d[\dA-Z]"
            r"|\d{5}-\d{4}|(?<=〒)\d{3}-\d{4})(?![\w-])",
        ),
        # OCR has lost its spaces.
        _rule(
            "street_address",
            rf"\b\d{{1,5}}(?:[A-Z][a-z]{{2,15}}){{1,3}}(?=[A-Z])(?i:{any_of('generic')})\b",
        ),
        # A passport's machine-readable line.
        _rule("name", r"\bP[A-Z<][A-Z][A-Z<]{2}(?P<value>[A-Z]++(?:<<?[A-Z]++){1,6})<<"),
        _rule("name", rf"{name} ?{any_of('honorific')}"),
        _rule(
            "name",
            rf"{any_of('my_name_is')}[: ]{{0,2}}{name}(?={any_of('honorific')}|(?!{hangul}))",
        ),
        _rule(
            "other_number",
            rf"(?i)(?:\b{any_of('ending_in')}:? |[*x•]{{4}}[ -]?)"
            r"(?P<value>\d{4})(?![\w/-]|[.,]\d)",
            lambda digits: not re.fullmatch(r"(?:19|20)\d\d", digits),
        ),
    ]
