"""Works out a file's encoding from its bytes, and refuses where that would be a guess."""

import codecs
import re
from collections.abc import Iterator
from typing import IO

WINDOWS_1252 = "cp1252"

_CHUNK = 1 << 18
# UTF-32's mark starts with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTROLS = re.compile(rb"[\x00-\x06\x0e-\x19]")
_WIDE_CONTROLS = re.compile(_CONTROLS.pattern.decode())
# Decoding with surrogateescape turns each byte that is not UTF-8 into one of these.
_STRAY = re.compile("[\udc80-\udcff]")
_STRAY_RUN = re.compile("[\udc80-\udcff]{4,}")
_NOT_WINDOWS_1252 = re.compile("[\udc81\udc8d\udc8f\udc90\udc9d]")
_NOT_ASCII = re.compile("[^\x00-\x7f\udc80-\udcff]")
# Windows-1252 can pass for UTF-8 by chance (É” does), but not for these characters.
_SURELY_UTF8 = re.compile("[\xa0-\xff\u2000-\u20ff\ufeff\U0001f000-\U0001faff]")


class UnknownEncoding(ValueError):
    def __init__(self, cause: str, line: int = 0) -> None:
        super().__init__(cause)
        self.line = line


def detect_encoding(stream: IO[bytes]) -> str:
    """A codec that decodes the whole stream and drops its byte-order mark."""
    head = stream.read(4096)
    stream.seek(0)
    wide = next((name for mark, name in _MARKS if head.startswith(mark)), None)
    if wide is None and len(_CONTROLS.findall(head)) > len(head) / 50:
        wide = _unmarked_wide_encoding(head)
    if wide is None:
        return _narrow_encoding(stream, marked=head.startswith(codecs.BOM_UTF8))
    line = 1
    try:
        for text in _decoded(stream, wide, "strict"):
            line += text.count("\n")
    except UnicodeDecodeError as error:
        line += error.object[: error.start].count(b"\n")
        raise UnknownEncoding(f"this {wide.upper()} text is damaged or cut short", line) from None
    return wide


def _decoded(stream: IO[bytes], encoding: str, errors: str) -> Iterator[str]:
    decoder = codecs.getincrementaldecoder(encoding)(errors)
    while chunk := stream.read(_CHUNK):
        yield decoder.decode(chunk)
    yield decoder.decode(b"", final=True)


def _unmarked_wide_encoding(head: bytes) -> str:
    # Spaces, digits and Latin letters have a zero high byte, whose side gives the byte order.
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > 4 * min(even, odd):
        encoding = "utf-16-be" if even > odd else "utf-16-le"
        text = head.decode(encoding, "replace")
        if len(_WIDE_CONTROLS.findall(text)) + text[:-1].count("\ufffd") <= len(text) / 50:
            return encoding
    raise UnknownEncoding("this is a binary file, not text")


def _narrow_encoding(stream: IO[bytes], *, marked: bool) -> str:
    stray = in_runs = decoded = first_line = 0
    surely_utf8 = foreign = False
    line = 1
    for text in _decoded(stream, "utf-8", "surrogateescape"):
        if not text.isascii() and not first_line and (found := _first_stray(text)) is not None:
            first_line = line + text.count("\n", 0, found)
        line += text.count("\n")
    if not first_line:
        return "utf-8-sig"
    stream.seek(0)
    for text in _decoded(stream, "utf-8", "surrogateescape"):
        stray += len(_STRAY.findall(text))
        in_runs += sum(map(len, _STRAY_RUN.findall(text)))
        decoded += len(_NOT_ASCII.findall(text))
        surely_utf8 |= bool(_SURELY_UTF8.search(text))
        foreign |= bool(_NOT_WINDOWS_1252.search(text))
    if marked or surely_utf8 or decoded > stray:
        raise UnknownEncoding(
            "this line is not UTF-8, though other parts of the file are", first_line
        )
    # Western text has an accent here and there. Whole words of high bytes are another script.
    if foreign or in_runs > max(stray / 2, 8):
        raise UnknownEncoding("the encoding is none of UTF-8, UTF-16 and Windows-1252", first_line)
    return WINDOWS_1252


def _first_stray(text: str) -> int | None:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        return error.start
    return None
