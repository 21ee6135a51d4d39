"""One file's text, whatever its packing and encoding, as often as it is asked for."""

import gzip
import io
import logging
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, TextIO, cast

from adversaries.support.errors import InputError, first_few
from spia_eval.files.encoding import WINDOWS_1252, UnknownEncoding, detect_encoding

log = logging.getLogger(__name__)

PathLike = str | os.PathLike[str]

_BUFFER = 1 << 18
_AS_CSV = "Save it as CSV (UTF-8) or JSON Lines."
_AS_TEXT = "Save its text as a .txt file."
_UNPACK = "Unpack it first: only gzip and zip are read as they are."
_BINARY_FORMATS = (
    (b"\xd0\xcf\x11\xe0", "an Office file", _AS_CSV),
    (b"PAR1\x15", "a Parquet file", _AS_CSV),
    (b"ARROW1\x00", "an Arrow file", _AS_CSV),
    (b"SQLite format 3\x00", "an SQLite database", _AS_CSV),
    (b"%PDF-", "a PDF file", _AS_TEXT),
    (b"{\\rtf", "an RTF file", _AS_TEXT),
    (b"BZh91AY", "a bzip2 archive", _UNPACK),
    (b"\xfd7zXZ", "an xz archive", _UNPACK),
    (b"\x28\xb5\x2f\xfd", "a Zstandard archive", _UNPACK),
    (b"7z\xbc\xaf", "a 7-Zip archive", _UNPACK),
)
_ZIPPED_FORMATS = (
    ("xl/workbook.xml", "an Excel workbook", _AS_CSV),
    ("word/document.xml", "a Word document", _AS_TEXT),
    ("META-INF/manifest.xml", "an OpenDocument file", _AS_CSV),
)
_TAR_MARK = slice(257, 263)


def place(file: str, line: int = 0) -> str:
    """How messages point into a file."""
    return f"{file}, line {line}" if line else file


def is_clutter(relative: PurePosixPath) -> bool:
    """Whether a system left this file in a folder or an archive, not the user."""
    return relative.name.lower() in ("thumbs.db", "desktop.ini") or any(
        part.startswith(".") or part == "__MACOSX" for part in relative.parts
    )


class Source:
    """A file or a pipe. Every fault in it is an InputError.

    Of a zip archive it reads `member` if there is one of that name, or else the only file.
    """

    def __init__(self, path: PathLike, member: str | None = None, *, quiet: bool = False) -> None:
        self.path = Path(os.path.expanduser(path))  # noqa: PTH111  (Path's raises on "~draft.csv")
        self.name = os.fspath(path)
        self._member = member
        self._quiet = quiet
        self._encoding: str | None = None
        self._piped: bytes | None = None
        self._stamp: tuple[int, int] | None = None

    @property
    def is_folder(self) -> bool:
        return os.path.isdir(self.path)  # noqa: PTH112  (Path's raises where access is denied)

    @property
    def suffix(self) -> str:
        return Path(self.path.name.lower().removesuffix(".gz").removesuffix(".zip")).suffix

    @property
    def is_windows_1252(self) -> bool:
        return self._encoding == WINDOWS_1252

    def error(self, cause: str, line: int = 0) -> InputError:
        return InputError(f"{place(self.name, line)}: {cause}")

    def no_rows(self) -> InputError:
        return self.error("the file has no rows. Check that it was written in full.")

    @contextmanager
    def open(self, newline: str | None = "") -> Iterator[TextIO]:
        """The text from its start. By default line ends are left as they are."""
        with self.open_bytes() as stream:
            if self._encoding is None:
                self._encoding = self._detect(stream)
                stream.seek(0)
            with io.TextIOWrapper(stream, self._encoding, newline=newline) as text:
                yield text

    @contextmanager
    def open_bytes(self) -> Iterator[IO[bytes]]:
        """Unpacked, but not decoded."""
        try:
            with ExitStack() as stack:
                yield self._unpacked(stack.enter_context(self._raw()), stack)
        except FileNotFoundError:
            raise self.error("there is no such file. Check the path.") from None
        except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise self.error(f"the archive is damaged ({error}). Copy or pack it again.") from None
        except (OSError, UnicodeError) as error:
            cause = getattr(error, "strerror", None) or error
            raise self.error(f"cannot be read ({cause}). Check the file.") from None

    def _raw(self) -> IO[bytes]:
        if self._piped is not None:
            return io.BytesIO(self._piped)
        if self.is_folder:
            raise self.error("this is a folder. Name a file in it.")
        status = self.path.stat()
        if self.path.is_char_device():
            raise self.error("this is a terminal or a device. Name a file, or pipe one in.")
        if not self.path.is_file():
            # A pipe can be read only once.
            self._piped = self.path.read_bytes()
            return io.BytesIO(self._piped)
        stamp = (status.st_size, status.st_mtime_ns)
        if self._stamp not in (None, stamp):
            raise self.error("the file changed during the run. Run again once it is complete.")
        self._stamp = stamp
        return self.path.open("rb", buffering=_BUFFER)

    def _unpacked(self, stream: IO[bytes], stack: ExitStack) -> IO[bytes]:
        if _head(stream).startswith((b"PK\x03\x04", b"PK\x05\x06")):
            try:
                archive = stack.enter_context(zipfile.ZipFile(stream))
                stream = stack.enter_context(archive.open(self._member_of(archive)))
            except (RuntimeError, ValueError) as error:
                raise self.error(f"the archive cannot be opened ({error}). Unpack it.") from None
        if _head(stream).startswith(b"\x1f\x8b"):
            stream = cast(
                "IO[bytes]", stack.enter_context(gzip.GzipFile(fileobj=stream, mode="rb"))
            )
        return stream

    def _member_of(self, archive: zipfile.ZipFile) -> str:
        names = [
            name
            for name in archive.namelist()
            if not name.endswith("/") and not is_clutter(PurePosixPath(name))
        ]
        for mark, kind, remedy in _ZIPPED_FORMATS:
            if mark in names:
                raise self.error(f"this is {kind}, which is not read. {remedy}")
        notes = ("readme", "license", "licence")
        wanted = [name for name in names if PurePosixPath(name).name == self._member] or [
            name for name in names if not PurePosixPath(name).name.lower().startswith(notes)
        ]
        if len(wanted) != 1:
            raise self.error(
                "expected one file in the archive, but it holds "
                f"{first_few(map(repr, names)) or 'nothing'}. Unpack it and name what to read."
            )
        if archive.getinfo(wanted[0]).compress_type == zipfile.ZIP_LZMA:
            raise self.error("the archive is packed with LZMA, which is not read. Unpack it.")
        return wanted[0]

    def _detect(self, stream: IO[bytes]) -> str:
        head = _head(stream)
        for mark, kind, remedy in _BINARY_FORMATS:
            if head.startswith(mark):
                raise self.error(f"this is {kind}, which is not read. {remedy}")
        if head[_TAR_MARK] in (b"ustar\x00", b"ustar ") and b"\x00" in head[:100]:
            raise self.error(f"this is a tar archive, which is not read. {_UNPACK}")
        try:
            encoding = detect_encoding(stream)
        except UnknownEncoding as error:
            raise self.error(f"{error}. Save it as UTF-8 text.", error.line) from None
        if encoding == WINDOWS_1252 and not self._quiet:
            log.warning("%s is not UTF-8, so it is read as Windows-1252.", self.name)
        return encoding


def as_source(path: PathLike | Source) -> Source:
    return path if isinstance(path, Source) else Source(path)


def _head(stream: IO[bytes]) -> bytes:
    head = stream.read(512)
    stream.seek(0)
    return head
