"""Identifiers known by their format. Every repeat that can fail is bounded: time is linear."""

import ipaddress
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

from adversaries.identifiers.claims import Claims
from adversaries.identifiers.labels import relabelled
from adversaries.identifiers.national_ids import LAYOUTS, valid_by
from adversaries.identifiers.phones import EXTENSION, is_phone
from adversaries.identifiers.words import any_of, compact, word_list

Check = Callable[[str], bool]


@dataclass(frozen=True, slots=True)
class _Rule:
    """The identifier is the pattern's group `value`, or else its whole match."""

    kind: str
    pattern: re.Pattern[str]
    check: Check


def find_keys_and_emails(claims: Claims) -> None:
    for rule in _compiled(_keys_and_emails):
        _apply(rule, claims, 0, len(claims.text))


def find_numbers(claims: Claims) -> None:
    """Only stretches that could hold one are searched, which in prose is little."""
    for match in _WITH_DIGITS.finditer(claims.latin):
        if len(match[0]) >= _SHORTEST and not _IN_PROSE.fullmatch(match[0]):
            for rule in _compiled(_numbers):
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
    for rule in _compiled(_postcodes_and_names):
        _apply(rule, claims, 0, len(claims.text))


def _apply(rule: _Rule, claims: Claims, position: int, limit: int) -> None:
    """After a match that fails its check, the search goes on inside it: it may hide a true one."""
    text = claims.latin
    while match := rule.pattern.search(text, position, limit):
        start, end = match.span(match.lastgroup or 0)
        position = match.start() + 1
        if claims.taken[start]:
            free = claims.taken.find(0, start, end)
            position = max(position, end if free < 0 else free)
        elif rule.kind != "ip_address" or not _is_version(text, start, end):
            for stop in _possible_ends(rule, text, start, end):
                if claims.is_free(start, stop) and rule.check(text[start:stop]):
                    kind = relabelled(claims.text, start, stop, rule.kind)
                    extension = EXTENSION.match(claims.latin, stop) if kind == "phone" else None
                    position = extension.end() if extension else stop
                    claims.claim(start, position, kind)
                    break


def _possible_ends(rule: _Rule, text: str, start: int, end: int) -> Iterator[int]:
    """Phone numbers and IBANs have no fixed length, and something else may follow them."""
    yield end
    while rule.kind == "phone" and (last := _LAST_GROUP.search(text, start, end)):
        end = last.start()
        yield end
    if rule.kind == "iban":
        yield from (stop for stop in range(end - 1, start + 14, -1) if text[stop - 1].isalnum())


def _is_iban(written: str) -> bool:
    from stdnum import iban

    return bool(iban.is_valid(compact(written), check_country=False))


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
    # A time of day.
    r"(?:(?<=\d)T|(?<![\w:.-]))[0-2]?\d[:h][0-5]\d(?::[0-5]\d(?:[.,]\d{1,9})?Z?)?(?![\w:])"
    # A long decimal.
    r"|(?<![\w.])\d\.\d{7,}"
    # A decorator, which stands before another or before a definition.
    r"|@[\w.]{1,80}+(?= *\n\s{0,20}(?:@[\w.]+ *[(\n]|(?:def|class|async|public|private) ))"
    # A gene's variant or transcript, a tumour's stage, and a diagnosis in ICD-10.
    r"|(?<![\w.-])(?:[cgp]\.[A-Za-z]{0,3}\d[\w>+*-]{1,30}|rs\d{3,10}|(?:[NX][CGMPR]_|ENS[GPT])[\d.]+"
    r"|[cpry]{0,2}T[\dx][a-d]?N[\dx][a-c]?M[\dx]|[A-Z]\d\d\.\d[\dA-Z]{0,3})(?![\w-]|\.\d)"
)
# The letters of a Medicare Beneficiary Identifier.
_MBI = "AC-HJKMNP-RT-Y"


def _keys_and_emails() -> list[tuple[str, str, Check]]:
    """Where two matches overlap, the earlier rule has the text."""
    return [
        (
            "private_key",
            r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\n){0,9}"
            r"(?:[\w-]{1,20}: .{0,80}\s{1,9}){0,4}"
            r"(?P<value>[A-Za-z0-9+/=]{16,}+(?:(?:\s|\\n){1,9}[A-Za-z0-9+/=]{16,}+)*+)",
            bool,
        ),
        (
            "secret",
            rf"(?<![\w-])(?:{_KEY_PREFIXES})",
            lambda key: not key.islower() or _is_secret(key),
        ),
        ("secret", r"://[^\s:/@]{1,64}:(?P<value>[^\s:/@<\[*]{4,128})@", bool),
        (
            "secret",
            r"(?i:(?:password|passwd|passphrase|pwd|secret|token|(?:api|access|secret)[ _-]?key)"
            r"[\"']?(?: ?[:=] ?| is | to )|bearer |authorization: basic )[\"']?"
            r"(?P<value>[^\s\"',;&]{5,500}[^\s\"',;&.)])",
            _is_secret,
        ),
        (
            "secret",
            rf"(?i)\b{any_of('access_code')}[\"']?"
            rf"(?: ?[:=#] ?| {any_of('filler')} | |\?\s(?:\w+: )?)"
            r"[\"']?(?P<value>\d{3,8}|\d{1,4}[A-D]\d{1,4})(?![\w-]|[ .,]\d)",
            bool,
        ),
        (
            "email",
            rf"(?<![\w%+-])\w[\w.%+'-]{{0,63}}+{_AT}(?:[\w-]{{1,63}}+{_DOT}){{1,8}}[A-Za-z]{{2,24}}",
            lambda address: not re.search(r"^[xX.]+@|\.(?:png|jpe?g|gif|svg|webp)$", address),
        ),
    ]


def _numbers() -> list[tuple[str, str, Check]]:
    return [
        ("iban", rf"{_START}[A-Za-z]{{2}}\d\d(?:[ -]?[A-Za-z0-9]){{11,30}}", _is_iban),
        ("wallet", rf"{_START}[13][1-9A-HJ-NP-Za-km-z]{{25,33}}{_END}", _is_bitcoin_address),
        ("wallet", rf"{_START}(?:0x[0-9a-fA-F]{{40}}|bc1[02-9ac-hj-np-z]{{25,87}}){_END}", bool),
        *(
            ("card", rf"(?<!\d)(?<!\d\.)(?=[2-6])(?:{layout})(?!\d)", valid_by("luhn"))
            for layout in (
                r"\d{14,19}|4\d{12}|\d{4}(?:[ .-]{1,3}\d{4}){3}|\d{4}[ .-]\d{6}[ .-]\d{4,5}",
                r"\d{4}(?:[ -]\d{4}){3}[ -]\d{3}|\d(?:[ -]\d){14,15}",
            )
        ),
        (
            "mac_address",
            rf"{_START}(?<!:)(?:[0-9A-Fa-f]{{2}}[:-]){{5}}[0-9A-Fa-f]{{2}}(?![\w:])",
            bool,
        ),
        ("ip_address", r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)", _is_ip_address),
        ("ip_address", r"(?<!\w)(?:[0-9A-Fa-f]{0,4}:){2,7}[0-9A-Fa-f]{1,4}(?!\w)", _is_ip_address),
        ("coordinates", r"(?<![\w.])-?\d\d?\.\d{4,9}°? ?[NS]?, ?-?1?\d\d?\.\d{4,9}(?!\d)", bool),
        (
            "plan_number",
            rf"{_START}(?i:[1-9][{_MBI}][\d{_MBI}]\d[ -]?[{_MBI}][\d{_MBI}]\d"
            rf"[ -]?[{_MBI}]{{2}}\d\d){_END}",
            bool,
        ),
        (
            "vehicle_number",
            rf"{_START}[A-HJ-NPR-Z\d]{{12}}\d{{5}}{_END}",
            lambda written: sum(map(str.isalpha, written[:8])) >= 3,
        ),
        *(
            (
                "national_id",
                rf"(?<![A-Za-z0-9+])(?<![\dA-Z]-|\d\.)(?:{layout}){_END}(?![.-]\d)",
                valid_by(module),
            )
            for layouts in LAYOUTS.values()
            for layout, module in layouts.items()
        ),
        ("phone", rf"(?<![\w$£€₹#])(?<!\w[./-]){_DIGIT_GROUPS}(?![A-DF-Za-df-wyz])", is_phone),
        ("phone", r"(?<![\w-])(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4}(?!\d)", bool),
    ]


def _postcodes_and_names() -> list[tuple[str, str, Check]]:
    """The few whose format is exact. The tagger finds the rest."""
    han, hangul = "[\u4e00-\u9fff]", "[\u1100-\u11ff]"
    # In a plain text, Korean is spelt in single letters.
    name = rf"(?P<value>{han}{{2,4}}|(?<!{hangul}){hangul}{{4,12}}?)"
    return [
        (
            "postcode",
            # British, Canadian, Irish, American with four more digits, and Japanese.
            r"(?<![\w-])(?:(?i:[A-PR-UWYZ][A-HK-Y]?\d[A-Z\d]? "
            r"(?!\d(?:st|nd|rd|th|[ap]m|hr|yr|lb|ft))"
            r"\d[ABD-HJLNP-UW-Z]{2})|[A-PR-UWYZ][A-HK-Y]\d\d?\d[ABD-HJLNP-UW-Z]{2}"
            r"|(?i:[ABCEGHJ-NPRSTVXY]\d[A-Z] ?\d[A-Z]\d)"
            r"|[AC-FHKNPRTV-Y]\d\d [AC-FHKNPRTV-Y][\dA-Z]\d[\dA-Z]"
            r"|\d{5}-\d{4}|(?<=〒)\d{3}-\d{4})(?![\w-])",
            bool,
        ),
        # OCR has lost its spaces.
        (
            "street_address",
            rf"\b\d{{1,5}}(?:[A-Z][a-z]{{2,15}}){{1,3}}(?=[A-Z])(?i:{any_of('generic')})\b",
            bool,
        ),
        # A passport's machine-readable line.
        ("name", r"\bP[A-Z<][A-Z][A-Z<]{2}(?P<value>[A-Z]++(?:<<?[A-Z]++){1,6})<<", bool),
        ("name", rf"{name} ?{any_of('honorific')}", bool),
        (
            "name",
            rf"{any_of('my_name_is')}[: ]{{0,2}}{name}(?={any_of('honorific')}|(?!{hangul}))",
            bool,
        ),
        (
            "other_number",
            rf"(?i)(?:\b{any_of('ending_in')}:? |[*x•]{{4}}[ -]?)"
            r"(?P<value>\d{4})(?![\w/-]|[.,]\d)",
            lambda digits: not re.fullmatch(r"(?:19|20)\d\d", digits),
        ),
    ]


@cache
def _compiled(rules: Callable[[], list[tuple[str, str, Check]]]) -> list[_Rule]:
    return [_Rule(kind, re.compile(pattern, re.ASCII), check) for kind, pattern, check in rules()]
