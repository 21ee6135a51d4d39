"""Bytes to text: chardet names the encoding, unless --encoding does."""

import codecs
import re
from typing import IO

from adversaries.support.errors import InputError

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# With other alphabets to choose from, a short Western file is often taken for one of them.
_LEGACY = ("cp1252", "cp932", "gb18030", "cp949")
_CHUNK = 1 << 16
# Ctrl-Z and a terminal's colour codes occur in text, and chardet takes them as binary.
_AS_SPACES = bytes.maketrans(b"\x1a\x1b", b"  ")


def detect_encoding(stream: IO[bytes], legacy: str | None = None) -> str | None:
    """None for a binary file. `legacy` is the only other candidate beside Unicode's."""
    import chardet

    # ASCII says nothing, so the sample starts where there is something else.
    sample = stream.read(_CHUNK)
    while sample.isascii() and b"\0" not in sample and (more := stream.read(_CHUNK)):
        sample = more
    return chardet.detect(
        (sample + stream.read(_CHUNK)).translate(_AS_SPACES),
        include_encodings=(*_UNICODE, *([legacy] if legacy else _LEGACY)),
        no_match_encoding=None,
        compat_names=False,
    )["encoding"]


def codec_named(name: str) -> str:
    """Python's name for what --encoding says."""
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise InputError(
            f"--encoding {name!r} is not known. Give one such as utf-8, cp1251 or shift_jis."
        ) from None
    return codecs.lookup(name).name.replace("utf-8", "utf-8-sig", "sig" not in name.lower())


def legacy_name(codec: str) -> str | None:
    """As people know it. None for ASCII and Unicode."""
    return None if codec.startswith(("utf", "ascii")) else re.sub("^cp(?=125)", "Windows-", codec)
