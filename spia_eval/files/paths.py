"""The names of files: what they say, and which of those in a folder or a glob are the user's."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path, PurePosixPath

_ABOUT_THE_DATA = re.compile(r"(?:.*/)?(?:readme|licen[cs]e)(?:\.md|\.txt|\.rst)?", re.IGNORECASE)
_PACKING = re.compile(r"\.(?:gz|gzip|zip|snappy|zstd?)$")
_WILDCARD = re.compile(r"[*?[]")


def is_about_the_data(name: str) -> bool:
    return bool(_ABOUT_THE_DATA.fullmatch(name))


def suffix_of(name: str) -> str:
    """In lower case, and less that of its packing."""
    return PurePosixPath(_PACKING.sub("", name.lower())).suffix


def readable_name(name: str) -> str:
    """Under a locale that is not UTF-8, Python hands over a name's bytes as escapes."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def users_files(names: Iterable[str]) -> list[str]:
    """Without what systems leave in a folder or an archive. Part 2 comes before part 10."""
    kept = (name for name in names if not _is_clutter(name))
    return sorted(kept, key=lambda name: re.sub(r"\d+", lambda found: found[0].zfill(20), name))


def before_wildcards(path: Path) -> Path:
    return Path(*takewhile(lambda part: not _WILDCARD.search(part), path.parts))


def matches(pattern: Path) -> list[str]:
    """Relative to the part of it before any wildcard."""
    root = before_wildcards(pattern)
    found = glob.glob(str(pattern.relative_to(root)), root_dir=root, recursive=True)  # noqa: PTH207
    return [Path(name).as_posix() for name in found if (root / name).is_file()]


def walk(folder: Path) -> Iterator[str]:
    """Through links too. Raises OSError, since a subfolder that is skipped would pass unchecked."""

    def refuse(error: OSError) -> None:
        raise OSError(f"{error.filename}: {error.strerror}")

    seen = set()
    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := Path(parent).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = users_files(folders)
        yield from (Path(parent, name).relative_to(folder).as_posix() for name in files)


def _is_clutter(name: str) -> bool:
    return any(
        part.startswith((".", "~$")) or part.lower() in ("__macosx", "thumbs.db", "desktop.ini")
        for part in PurePosixPath(name).parts
    )
