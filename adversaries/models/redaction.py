"""Keeps keys, and documents' text, out of what is printed and saved about a provider's errors."""

import os
import re
from base64 import b64encode
from urllib.parse import parse_qsl, quote, unquote, urlsplit

SECRET_VARIABLE = re.compile(r"(?:KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS)(?:_ID)?$")
ADDRESS_VARIABLE = re.compile(r"_(?:BASE|URL|ENDPOINT|REGION|REGION_NAME|LOCATION|PROJECT)$")

_HIDDEN = "[hidden]"
_URL = re.compile(r"(https?://)(?:[^\s/]*@)?([^\s/?#'\"]+)[^\s'\"]*")
_KEY_SHAPED = re.compile(r"\b(?:sk|gsk|xai|hf)[-_][\w*.-]{6,}|\bAIza[\w-]+|(?<=Bearer )\S+")
_LONGEST_QUOTE = 240
_ECHO_LENGTH = 20
# Shorter values are words such as "ollama" or "not-needed", which a reply may well hold.
_SHORTEST_REAL_KEY = 16


def without_login(url: str) -> str:
    return re.sub(r"(?<=://)[^/]*@", "", url, count=1)


def origin(url: str) -> str:
    """Scheme, host and port. A key can sit in any other part of a URL."""
    return _URL.sub(r"\1\2", url)


def secrets_in_use(api_base: str | None) -> list[str]:
    """Every value that may be a key, longest first."""
    found = _secrets_of_url(api_base or "")
    for name, value in os.environ.items():
        if SECRET_VARIABLE.search(name):
            found += value.split()
        elif ADDRESS_VARIABLE.search(name):
            found += _secrets_of_url(value)
    spellings = {form for value in found for form in (value, quote(value, safe=""), unquote(value))}
    return sorted((form for form in spellings if len(form) >= 4), key=len, reverse=True)


def quotable(error: str, secrets: list[str], private_text: str) -> str:
    """One short line of a provider's error, with no key and no echo of what was sent."""
    line = origin(error)
    for secret in secrets:
        line = line.replace(secret, _HIDDEN)
    line = " ".join(_KEY_SHAPED.sub(_HIDDEN, line).split())[:_LONGEST_QUOTE]
    private_text = " ".join(private_text.split())
    for start in range(len(line) - _ECHO_LENGTH + 1):
        if line[start : start + _ECHO_LENGTH] in private_text:
            return f"{line[:start]}[the request]"
    return line


def without_echoed_keys(reply: str, secrets: list[str], sent: str) -> str:
    """A key that the document itself holds is left in: hiding it would hide a leak."""
    for secret in secrets:
        if len(secret) >= _SHORTEST_REAL_KEY and secret not in sent:
            reply = reply.replace(secret, _HIDDEN)
    return reply


def _secrets_of_url(url: str) -> list[str]:
    try:
        parts = urlsplit(url)
    except ValueError:
        return [url]
    if not parts.netloc:
        return []
    found = [value for _, value in parse_qsl(parts.query)]
    found += [step for step in parts.path.split("/") if len(step) >= 12]
    if parts.username is not None:
        login = unquote(f"{parts.username}:{parts.password or ''}")
        found += [parts.password or parts.username, b64encode(login.encode()).decode()]
    return found
