"""Keeps credentials, and documents' text, out of labels and of others' errors and replies."""

import os
import re
from base64 import b64encode
from urllib.parse import unquote, urlsplit

SECRET_VARIABLE = re.compile(r"(?:KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS)(?:_ID)?$")
ADDRESS_VARIABLE = re.compile(r"_(?:BASE|URL|ENDPOINT|REGION|REGION_NAME|LOCATION|PROJECT)$")

_HIDDEN = "[hidden]"
_SECRET_NAME = r"[\w-]{0,40}(?:key|token|secret|password|auth)[\w-]{0,40}"
# Where a credential stands, whatever its value: what comes before it, and the credential.
_PLACES = tuple(
    map(
        re.compile,
        (
            r"(://)([^/\s]*)(?=@)",
            r"(://[^\s?]{0,500}\?|/[\w.~%-]*\?(?=[\w%-]+=))([^\s'\"]+)",
            r"(://[^\s?]{1,500}?/)((?=[A-Za-z]*\d)[A-Za-z\d]{24,})",
            rf"(?i)((?:^|[\s:])(?:-{_SECRET_NAME}[= ]|{_SECRET_NAME}=))(\S+)",
            r"(\bBearer |\bBasic (?![a-z]+\b)|\bsk-)([\w.~+/=*-]{8,})",
            r"(\b(?:sk|gsk|xai|hf)[-_](?=[A-Za-z\d]{30})|\bAIza)([\w-]{30,})",
            r"(?i)(\b(?:x-)?api-key: ?)([^\s'\"]+)",
        ),
    )
)
_URL = re.compile(r"(https?://)(?:[^\s/]*@)?([^\s/?#'\"]+)[^\s'\"]*")
_LONGEST_QUOTE = 240
_LONGEST_ERROR = 20_000
_ECHO_LENGTH = 20
_SHORTEST_SECRET = 4
# Shorter values are words such as "ollama" or "not-needed", which a reply may well hold.
_SHORTEST_REAL_KEY = 16


def without_secrets(text: str, mark: str = "***") -> str:
    """A command or a URL as it may be shown and stored."""
    for place in _PLACES:
        text = place.sub(rf"\1{mark}", text)
    return text


def without_login(url: str) -> str:
    return re.sub(r"(?<=://)[^/]*@", "", url, count=1)


def origin(url: str) -> str:
    """Scheme, host and port. A key can sit in any other part of a URL."""
    return _URL.sub(r"\1\2", url)


class Secrets:
    """The credentials in the environment, and in the URLs or commands that a user wrote."""

    def __init__(self, *written: str | None) -> None:
        found = [value for text in written for value in _credentials_in(text or "")]
        for name, value in os.environ.items():
            if SECRET_VARIABLE.search(name):
                found += value.split()
            elif ADDRESS_VARIABLE.search(name):
                found += _credentials_in(value)
        values = {form for value in found for form in (value, unquote(value))}
        self._values = sorted(
            (value for value in values if len(value) >= _SHORTEST_SECRET), key=len, reverse=True
        )

    def quote(self, error: str, private_text: str = "") -> str:
        """One short line of somebody's error, with no key and no echo of the text it was sent."""
        line = origin(error[:_LONGEST_ERROR])
        for value in self._values:
            line = _however_escaped(value).sub(_HIDDEN, line)
        line = " ".join(without_secrets(line, _HIDDEN).split())[:_LONGEST_QUOTE]
        private_text = " ".join(private_text.split())
        for start in range(len(line) - _ECHO_LENGTH + 1):
            if line[start : start + _ECHO_LENGTH] in private_text:
                return f"{line[:start]}[the request]"
        return line

    def hide_in_reply(self, reply: str, sent: str) -> str:
        """A key that the document itself holds is left in: hiding it would hide a leak."""
        for value in self._values:
            if len(value) >= _SHORTEST_REAL_KEY and value not in sent:
                reply = reply.replace(value, _HIDDEN)
        return reply


def _however_escaped(value: str) -> re.Pattern[str]:
    """URLs, JSON and HTML each spell other characters than letters and digits in their own way."""
    escape = r"%[0-9A-Fa-f]{2,4}|\\+[ux][0-9A-Fa-f]{2,4}|&#?\w{2,6};|\\+\W|\+"
    return re.compile(
        "".join(
            sign if sign.isascii() and sign.isalnum() else rf"(?:{re.escape(sign)}|{escape}){{1,4}}"
            for sign in value
        )
        if sum(sign.isascii() and sign.isalnum() for sign in value) >= _SHORTEST_SECRET
        else re.escape(value)
    )


def _credentials_in(written: str) -> list[str]:
    found = [match[2].strip("'\"") for place in _PLACES for match in place.finditer(written)]
    for url in _URL.finditer(written):
        try:
            parts = urlsplit(url[0])
        except ValueError:
            found.append(url[0])
            continue
        found += [pair.split("=", 1)[-1] for pair in parts.query.split("&")]
        found += [step for step in parts.path.split("/") if len(step) >= 12]
        if parts.username is not None:
            login = unquote(f"{parts.username}:{parts.password or ''}")
            found += [parts.username, parts.password or "", b64encode(login.encode()).decode()]
    return found
