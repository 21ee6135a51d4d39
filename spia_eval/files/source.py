"""One file's text, whatever its packing and encoding, as often as it is asked for."""

import bz2
import copy
import gzip
import io
import logging
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, TextIO, cast

from adversaries.support.errors import InputError, first_few
from spia_eval.files.base import place
from spia_eval.files.encoding import WINDOWS_1252, UnknownEncoding, detect_encoding
from spia_eval.files.fields import quoted
from spia_eval.files.limits import Metered, TooLarge

log = logging.getLogger(__name__)

PathLike = str | os.PathLike[str]

WORKBOOK_PART = "xl/workbook.xml"

_BUFFER = 1 << 18
_AS_CSV = "Save it as CSV (UTF-8) or JSON Lines."
_AS_TABLE = "Save it as .xlsx without a password, as Parquet, or as CSV (UTF-8)."
_AS_TEXT = "Save its text as a .txt file."
_UNPACK = "Unpack it first: only gzip and zip are read as they are."
_BINARY_FORMATS = (
    (b"\xd0\xcf\x11\xe0", "an old or password-protected Office file", _AS_TABLE),
    (b"PAR1\x15", "a Parquet file", _AS_CSV),
    (b"ARROW1\x00", "an Arrow file", _AS_TABLE),
    (b"SQLite format 3\x00", "an SQLite database", _AS_CSV),
    (b"%PDF-", "a PDF file", _AS_TEXT),
    (b"{\\rtf", "an RTF file", _AS_TEXT),
    (b"BZh91AY", "a bzip2 archive", _UNPACK),
    (b"\xfd7zXZ", "an xz archive", _UNPACK),
    (b"\x28\xb5\x2f\xfd", "a Zstandard archive", _UNPACK),
    (b"7z\xbc\xaf", "a 7-Zip archive", _UNPACK),
)
_ZIPPED_FORMATS = (
    (WORKBOOK_PART, "an Excel workbook", _AS_CSV),
    ("xl/workbook.bin", "a binary Excel workbook", _AS_TABLE),
    ("word/document.xml", "a Word document", _AS_TEXT),
    ("META-INF/manifest.xml", "an OpenDocument file", _AS_TABLE),
)
_ZIP_MARKS = (b"PK\x03\x04", b"PK\x05\x06")
_ENDS_AS_A_PATH = re.compile(r"\.\w{1,8}(?:#.*)?$|[/\\]")
_NOTES = ("readme", "license", "licence")
_TAR_MARK = slice(257, 263)


def is_clutter(relative: PurePosixPath) -> bool:
    """Whether a system left this file in a folder or an archive, not the user."""
    return relative.name.lower() in ("thumbs.db", "desktop.ini") or any(
        part.startswith(".") or part == "__MACOSX" for part in relative.parts
    )


def is_about_the_data(name: str) -> bool:
    return PurePosixPath(name).name.lower().startswith(_NOTES)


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
        if "\0" in self.name or (_reads_as_text(self.name) and not os.path.lexists(self.path)):
            raise InputError(
                f"{quoted(self.name)}: there is no such file. If this is a text and not a path, "
                "save it in a file, or give `audit` a list of texts."
            )

    @property
    def is_folder(self) -> bool:
        return os.path.isdir(self.path)  # noqa: PTH112  (Path's raises where access is denied)

    @property
    def names_a_sheet(self) -> bool:
        """As `book.xlsx#March` does."""
        book = self.name.rpartition("#")[0]
        return (
            "#" in self.name
            and not os.path.lexists(self.path)
            and os.path.isfile(os.path.expanduser(book))  # noqa: PTH111, PTH113
            and WORKBOOK_PART in Source(book).members()
        )

    @property
    def suffix(self) -> str:
        return Path(self.path.name.lower().removesuffix(".gz").removesuffix(".zip")).suffix

    @property
    def size(self) -> int:
        """In bytes, as it is stored."""
        with self.open_bytes(unpack=False) as stream:
            return stream.seek(0, io.SEEK_END)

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

    def head(self) -> bytes:
        """The first few hundred bytes, unpacked."""
        with self.open_bytes() as stream:
            return _head(stream)

    def members(self) -> list[str]:
        """The files in it, if it is a zip archive."""
        with self.open_bytes(unpack=False) as stream:
            if not _head(stream).startswith(_ZIP_MARKS):
                return []
            with self._archive(stream) as archive:
                return _files_in(archive)

    def member(self, name: str) -> "Source":
        """One file of a zip archive."""
        inner = Source(self.path, name, quiet=self._quiet)
        inner.name, inner._piped = f"{self.name}/{name}", self._piped
        return inner

    @contextmanager
    def open_bytes(self, *, unpack: bool = True) -> Iterator[IO[bytes]]:
        """Not decoded."""
        try:
            with ExitStack() as stack:
                stream = stack.enter_context(self._raw())
                yield self._unpacked(stream, stack) if unpack else stream
        except TooLarge as error:
            raise self.error(f"{error}.") from None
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
        packed = stream.seek(0, io.SEEK_END)
        stream.seek(0)
        if _head(stream).startswith(_ZIP_MARKS):
            archive = stack.enter_context(self._archive(stream))
            try:
                inner = _open_member(archive, self._member_of(archive), stack)
            except (RuntimeError, ValueError) as error:
                raise self._locked(error) from None
            stream = io.BufferedReader(Metered(inner, packed), _BUFFER)
        if _head(stream).startswith(b"\x1f\x8b"):
            inner = cast("IO[bytes]", stack.enter_context(gzip.GzipFile(fileobj=stream, mode="rb")))
            stream = io.BufferedReader(Metered(inner, packed), _BUFFER)
        return stream

    def _archive(self, stream: IO[bytes]) -> zipfile.ZipFile:
        try:
            return zipfile.ZipFile(stream)
        except (RuntimeError, ValueError) as error:
            raise self._locked(error) from None

    def _locked(self, error: Exception) -> InputError:
        return self.error(f"the archive cannot be opened ({error}). Unpack it.")

    def _member_of(self, archive: zipfile.ZipFile) -> str:
        names = _files_in(archive)
        for mark, kind, remedy in _ZIPPED_FORMATS:
            if mark in names:
                raise self.error(f"this is {kind}, which is not read. {remedy}")
        wanted = (
            [name for name in names if name == self._member]
            or [name for name in names if PurePosixPath(name).name == self._member]
            or [name for name in names if not is_about_the_data(name)]
        )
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


def _reads_as_text(name: str) -> bool:
    return "\n" in name or (name.count(" ") > 3 and not _ENDS_AS_A_PATH.search(name))


def as_source(path: PathLike | Source) -> Source:
    return path if isinstance(path, Source) else Source(path)


def _files_in(archive: zipfile.ZipFile) -> list[str]:
    names = (name for name in archive.namelist() if not name.endswith("/"))
    return [name for name in names if not is_clutter(PurePosixPath(name))]


def _open_member(archive: zipfile.ZipFile, name: str, stack: ExitStack) -> IO[bytes]:
    info = archive.getinfo(name)
    if info.compress_type != zipfile.ZIP_BZIP2:
        return stack.enter_context(archive.open(name))
    # zipfile unpacks a whole block of bzip2 at once, and that can be gigabytes.
    stored = copy.copy(info)
    stored.compress_type, stored.file_size = zipfile.ZIP_STORED, info.compress_size
    # That is of the unpacked bytes, which bzip2 checks itself.
    stored.CRC = cast("int", None)
    return stack.enter_context(bz2.BZ2File(stack.enter_context(archive.open(stored))))


def _head(stream: IO[bytes]) -> bytes:
    head = stream.read(512)
    stream.seek(0)
    return head
