"""One file's text, whatever its packing and encoding, as often as it is asked for."""

import bz2
import copy
import gzip
import io
import logging
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, TextIO, cast

from adversaries.support.errors import InputError, first_few
from spia_eval.files import paths
from spia_eval.files.base import Row
from spia_eval.files.encoding import codec_named, detect_encoding, legacy_name
from spia_eval.files.fields import quoted
from spia_eval.files.limits import MAX_ROW_LENGTH, Metered, TooLarge, check_unpacked

log = logging.getLogger(__name__)

PathLike = str | os.PathLike[str]

_WORKBOOK_PART = "xl/workbook.xml"
_BUFFER = 1 << 18
_AS_CSV = "Save it as CSV (UTF-8) or JSON Lines."
_AS_TABLE = "Save it as .xlsx without a password, as Parquet, or as CSV (UTF-8)."
_AS_TEXT = "Save its text as a .txt file."
_UNPACK = "Unpack it first: only gzip and zip are read as they are."
_BINARY_FORMATS = (
    (rb"\xd0\xcf\x11\xe0", "an old or password-protected Office file", _AS_TABLE),
    (rb"PAR1\x15", "a Parquet file", _AS_CSV),
    (rb"ARROW1\x00", "an Arrow file", _AS_TABLE),
    (rb"SQLite format 3\x00", "an SQLite database", _AS_CSV),
    (rb"%PDF-", "a PDF file", _AS_TEXT),
    (rb"\{\\rtf", "an RTF file", _AS_TEXT),
    (rb"BZh91AY|\xfd7zXZ|\(\xb5/\xfd|7z\xbc\xaf", "a bzip2, xz, zstd or 7-Zip archive", _UNPACK),
    (rb"(?s)(?=.{0,99}\x00).{257}ustar[\x00 ]", "a tar archive", _UNPACK),
)
_ZIPPED_FORMATS = (
    (_WORKBOOK_PART, "an Excel workbook", _AS_CSV),
    ("xl/workbook.bin", "a binary Excel workbook", _AS_TABLE),
    ("word/document.xml", "a Word document", _AS_TEXT),
    ("META-INF/manifest.xml", "an OpenDocument file", _AS_TABLE),
)
_ZIP_MARKS = (b"PK\x03\x04", b"PK\x05\x06")
_ENDS_AS_A_PATH = re.compile(r"\.\w{1,8}(?:#.*)?$|[/\\]")


class Source:
    """A file, a pipe, or a folder, glob or archive of files. Every fault in it is an InputError.

    Of a zip archive it reads `member` if there is one of that name, or else the only file.
    `encoding` overrules detection. `legacy` is what to read it as only if it is not Unicode.
    """

    def __init__(
        self,
        path: PathLike,
        member: str | None = None,
        *,
        encoding: str | None = None,
        legacy: str | None = None,
    ) -> None:
        self.path = Path(os.path.expanduser(path))  # noqa: PTH111  (Path's raises on "~draft.csv")
        self.name = os.fspath(path)
        self.suffix = paths.suffix_of(self.path.name)
        self._member = member
        self._given = self._codec = encoding and codec_named(encoding)
        self._legacy = legacy and codec_named(legacy)
        # About legacy encodings, and shared with the files inside it.
        self.notes: list[str] = []
        self._inside: tuple[zipfile.ZipFile, str] | None = None
        # All that a pipe held, since it can be read only once.
        self.piped: bytes | None = None
        self._stamp: tuple[int, int] | None = None
        self._exists = os.path.lexists(self.path)
        if "\0" in self.name or (_reads_as_text(self.name) and not self._exists):
            raise InputError(
                f"{quoted(self.name)}: there is no such file. If this is a text and not a path, "
                "save it in a file, or give `audit` a list of texts."
            )
        self._is_folder = os.path.isdir(self.path)  # noqa: PTH112  (Path's raises without access)
        # Its path, up to the first wildcard of a glob.
        self._root = self.path if self._exists else paths.before_wildcards(self.path)

    @property
    def holds_several(self) -> bool:
        """An archive of one file is read as that file, whatever it is called."""
        if self.files is None or self._archive is None:
            return self.files is not None
        return sum(not paths.is_about_the_data(name) for name in self.files) > 1

    @property
    def is_workbook(self) -> bool:
        return self._archive is not None and _WORKBOOK_PART in self._archive.namelist()

    @property
    def names_a_sheet(self) -> bool:
        """As `book.xlsx#March` does."""
        book = os.path.expanduser(self.name.rpartition("#")[0])  # noqa: PTH111
        return not self._exists and os.path.isfile(book) and Source(book).is_workbook  # noqa: PTH113

    @property
    def size(self) -> int:
        """In bytes, as it is stored."""
        with self.open_bytes(unpack=False) as stream:
            return stream.seek(0, io.SEEK_END)

    @cached_property
    def files(self) -> list[str] | None:
        """The paths in a folder, a glob or an archive. None for a file."""
        if self._is_folder:
            with self._worded():
                return paths.users_files(paths.walk(self.path))
        if self._root != self.path:
            if not (names := paths.matches(self.path)):
                raise self.error("there is no such file, and no file matches it. Check the path.")
            return paths.users_files(names)
        if self._archive and not self.is_workbook:
            return self._files_in(self._archive)
        return None

    def file(self, name: str) -> "Source":
        """One of its `files`, or a file beside it if it has none."""
        folder = self.path.parent if self.files is None else self._root
        inner = Source(folder / name, encoding=self._given, legacy=self._legacy)
        inner.notes = self.notes
        if self._archive:
            inner._inside, inner._root = (self._archive, name), inner.path
        return inner

    def error(self, cause: object, line: int = 0) -> InputError:
        return Row(line, None, self.name).error(cause)

    @contextmanager
    def open(self, newline: str | None = "") -> Iterator[TextIO]:
        """The text from its start. By default line ends are left as they are."""
        with self.open_bytes() as stream:
            codec = self._codec_of(stream)
            try:
                with io.TextIOWrapper(stream, codec, newline=newline) as text:
                    yield text
            except UnicodeDecodeError as error:
                raise self._undecodable(codec, error) from None

    def start(self, length: int = 1 << 16) -> str:
        """The first characters, with each line end as LF."""
        with self.open(newline=None) as stream:
            return stream.read(length)

    def head(self) -> bytes:
        """The first few hundred bytes, unpacked."""
        with self.open_bytes() as stream:
            return _head(stream)

    @contextmanager
    def open_bytes(self, *, unpack: bool = True) -> Iterator[IO[bytes]]:
        """Not decoded."""
        with self._worded(), ExitStack() as stack:
            stream = _open_member(*self._inside, stack) if self._inside else self._raw()
            stack.enter_context(stream)
            yield self._unpacked(stream, stack) if unpack else stream

    @contextmanager
    def _worded(self) -> Iterator[None]:
        try:
            yield
        except TooLarge as error:
            raise self.error(error) from None
        except MemoryError:
            raise self.error("it is too large for this machine's memory. Split it.") from None
        except FileNotFoundError:
            raise self.error("there is no such file. Check the path.") from None
        except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise self.error(f"the archive is damaged ({error}). Copy or pack it again.") from None
        except (OSError, UnicodeError) as error:
            cause = getattr(error, "strerror", None) or error
            raise self.error(f"cannot be read ({cause}). Check the file.") from None

    def _raw(self) -> IO[bytes]:
        if self.piped is not None:
            return io.BytesIO(self.piped)
        if self._is_folder:
            raise self.error("this is a folder. Name a file in it.")
        status = self.path.stat()
        if stat.S_ISCHR(status.st_mode):
            raise self.error("this is a terminal or a device. Name a file, or pipe one in.")
        if not stat.S_ISREG(status.st_mode):
            self.piped = self.path.read_bytes()
            return io.BytesIO(self.piped)
        stamp = (status.st_size, status.st_mtime_ns)
        if self._stamp not in (None, stamp):
            raise self.error("the file changed during the run. Run again once it is complete.")
        self._stamp = stamp
        return self.path.open("rb", buffering=_BUFFER)

    @cached_property
    def _archive(self) -> zipfile.ZipFile | None:
        """Kept open, since listing it again for each of its files would take quadratic time."""
        if self._is_folder or self._root != self.path:
            return None
        with self.open_bytes(unpack=False) as stream:
            if not _head(stream).startswith(_ZIP_MARKS):
                return None
            try:
                is_a_file = not self._inside and self.piped is None
                return zipfile.ZipFile(self.path if is_a_file else io.BytesIO(stream.read()))
            except (RuntimeError, ValueError) as error:
                raise zipfile.BadZipFile(error) from None

    def _unpacked(self, stream: IO[bytes], stack: ExitStack) -> IO[bytes]:
        if self._inside:
            packed = self._inside[0].getinfo(self._inside[1]).compress_size
        else:
            packed = stream.seek(0, io.SEEK_END)
            stream.seek(0)
        if _head(stream).startswith(_ZIP_MARKS) and (archive := self._archive):
            stream = _open_member(archive, self._only_member(archive), stack)
        if _head(stream).startswith(b"\x1f\x8b"):
            inner = cast("IO[bytes]", stack.enter_context(gzip.GzipFile(fileobj=stream, mode="rb")))
            stream = io.BufferedReader(Metered(inner, packed), _BUFFER)
        return stream

    def _files_in(self, archive: zipfile.ZipFile) -> list[str]:
        names = [name for name in archive.namelist() if not name.endswith("/")]
        for mark, kind, remedy in _ZIPPED_FORMATS:
            if mark in names:
                raise self.error(f"this is {kind}, which is not read. {remedy}")
        if len(set(names)) < len(names):
            raise self.error("the archive holds two files of one name. Pack it again.")
        with self._worded():
            check_unpacked(sum(info.file_size for info in archive.infolist()), self.size)
        named = [name for name in names if PurePosixPath(name).name == self._member]
        return named or paths.users_files(names)

    def _only_member(self, archive: zipfile.ZipFile) -> str:
        names = self._files_in(archive)
        wanted = [name for name in names if not paths.is_about_the_data(name)]
        if len(wanted) != 1:
            raise self.error(
                "expected one file in the archive, but it holds "
                f"{first_few(map(repr, names)) or 'nothing'}. Unpack it and name what to read."
            )
        return wanted[0]

    def _codec_of(self, stream: IO[bytes]) -> str:
        head = _head(stream)
        for mark, kind, remedy in _BINARY_FORMATS:
            if re.match(mark, head):
                raise self.error(f"this is {kind}, which is not read. {remedy}")
        codec = self._codec = self._codec or detect_encoding(stream, self._legacy)
        stream.seek(0)
        if not codec:
            raise self.error("this is a binary file, not text. If it is text, give --encoding.")
        if name := legacy_name(codec):
            doubt = "" if self._given else " If that is wrong, give --encoding."
            if (note := f"Text was read as {name}, not UTF-8.{doubt}") not in self.notes:
                self.notes.append(note)
                log.warning("%s: %s", self.name, note)
        return codec

    def _undecodable(self, codec: str, error: UnicodeDecodeError) -> InputError:
        with self.open_bytes() as stream, io.TextIOWrapper(stream, codec, "replace") as text:
            lines = enumerate(iter(lambda: text.readline(MAX_ROW_LENGTH), ""), 1)
            line = next((number for number, line in lines if "\ufffd" in line), 0)
        name = legacy_name(codec) or codec.upper().removesuffix("-SIG")
        return self.error(
            f"this is not {name} text ({error.reason}). Save the whole file as UTF-8, "
            "or name its encoding with --encoding.",
            line,
        )


def read_text(path: PathLike | Source) -> str:
    """The whole text, in any encoding or packing, with its line ends as they are."""
    source = path if isinstance(path, Source) else Source(path)
    with source.open() as stream:
        text = stream.read(MAX_ROW_LENGTH + 1)
    if len(text) > MAX_ROW_LENGTH:
        limit = f"the limit is {MAX_ROW_LENGTH:,} characters"
        raise source.error(f"the file is too large for one text: {limit}. Split it.")
    return text


def _reads_as_text(name: str) -> bool:
    return "\n" in name or (name.count(" ") > 3 and not _ENDS_AS_A_PATH.search(name))


def _open_member(archive: zipfile.ZipFile, name: str, stack: ExitStack) -> IO[bytes]:
    info = copy.copy(archive.getinfo(name))
    packing = info.compress_type
    # zipfile unpacks a whole block of LZMA or bzip2 at once, and that can be gigabytes.
    if packing == zipfile.ZIP_LZMA:
        raise OSError("it is packed with LZMA, so unpack it first")
    if packing == zipfile.ZIP_BZIP2:
        # The checksum is of the unpacked bytes, which bzip2 checks itself.
        info.compress_type, info.file_size = zipfile.ZIP_STORED, info.compress_size
        info.CRC = cast("int", None)
    try:
        stream = stack.enter_context(archive.open(info))
    except (RuntimeError, ValueError) as error:
        raise OSError(f"{error}, so unpack it first") from None
    if packing == zipfile.ZIP_BZIP2:
        stream = stack.enter_context(bz2.BZ2File(stream))
    return io.BufferedReader(Metered(stream, info.compress_size), _BUFFER)


def _head(stream: IO[bytes]) -> bytes:
    head = stream.read(512)
    stream.seek(0)
    return head
