"""Keeps credentials in a command or a URL out of labels, signatures and messages."""

import re

_HIDDEN = "***"
_SECRET_NAME = r"[\w-]*(?:key|token|secret|password|auth)[\w-]*"
_PLACES = (
    re.compile(r"(://)[^/\s]*(?=@)"),
    re.compile(r"(://[^\s?]*\?)[^\s'\"]+"),
    re.compile(rf"((?:^|[\s:])(?:-{_SECRET_NAME}[= ]|{_SECRET_NAME}=))\S+", re.IGNORECASE),
    re.compile(r"(\bBearer |\bsk-)[\w.~+/=-]{8,}"),
)


def without_secrets(text: str) -> str:
    for place in _PLACES:
        text = place.sub(rf"\1{_HIDDEN}", text)
    return text
