"""How text is compared: what is only cosmetic, and what is a placeholder."""

import unicodedata

import regex

_UNSEEN = regex.compile(r"[\p{Mn}\p{Cf}\p{Default_Ignorable_Code_Point}]")
_PLACEHOLDER = regex.compile(r"<[A-Z][A-Z_]+\d*>|\[(?:[A-Z][A-Z_]+\d*|(?i:redacted))\]")


def fold(text: str) -> str:
    """The text without case, accents, Unicode variants or invisible characters."""
    if text.isascii():
        return text.lower()
    return _UNSEEN.sub("", unicodedata.normalize("NFKD", text).casefold())


def find_placeholders(text: str) -> list[tuple[int, int]]:
    """Where the text has placeholders such as `<PERSON>` or `[redacted]`."""
    return [match.span() for match in _PLACEHOLDER.finditer(text)]
