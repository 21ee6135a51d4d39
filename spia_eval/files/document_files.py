"""Files that are documents rather than tables: plain text, mail and subtitles."""

import html
import io
import re
from collections.abc import Iterator, Sequence
from typing import Any, cast

from spia_eval.documents import FileFormat
from spia_eval.files.base import Row, Table, Wanted
from spia_eval.files.mail import mail_bytes, read_mail, read_mailbox
from spia_eval.files.paths import readable_name, suffix_of
from spia_eval.files.source import Source, read_text

SUFFIXES = (".txt", ".eml", ".srt", ".vtt", ".mbox")
_SUFFIX = re.compile(r"\.\w+(?:\.gz|\.zip)?$", re.IGNORECASE)
# For a pipe, or a file that is named otherwise.
_STARTS = {
    ".vtt": rb"WEBVTT",
    ".srt": rb"\d+\r?\n[\d:,]{12} --> ",
    ".mbox": rb"From \S+ +\w{3} \w{3} +\d+ \d\d:.*\n[\w-]+:",
}
_VOICE = re.compile(r"<v(?:\.[\w.-]+)? +([^>]*)>")
# Only the formats' own tags: <PERSON> and <ana@example.org> are text.
_TAG = re.compile(r"</?(?:[biuvc]|ruby|rt|lang|font)(?:\.[\w.-]+)?(?: [^>]*)?>|<[\d:]{5,9}\.\d{3}>")
_STRUCTURE = re.compile(r"WEBVTT|NOTE|\d{0,5}|[\d:.,]+ *--> *[\d:.,]+(?: +\w+:[a-z\d%.,-]+)*")


def document_suffix(source: Source) -> str | None:
    """The kind of a file that is mail or subtitles."""
    if source.suffix in SUFFIXES and source.suffix != ".txt":
        return source.suffix
    head = source.head().removeprefix(b"\xef\xbb\xbf")
    return next((suffix for suffix, start in _STARTS.items() if re.match(start, head)), None)


def open_document(source: Source, field: str, suffix: str = ".txt") -> Table:
    """A row for each document in the file, under `field`."""
    id = "" if suffix == ".mbox" else _stem(source.path.name)
    format = cast("FileFormat", suffix[1:])
    return Table(source.name, lambda _: _rows(source, field, suffix, id), format)


def open_documents(source: Source, field: str, names: Sequence[str]) -> Table:
    """The same for these of its files. An id is the file's path, less the ending."""
    # call.srt and call.vtt are two documents.
    keeps_endings = len(set(map(_stem, names))) < len(names)

    def read(_: Wanted) -> Iterator[Row]:
        for name in names:
            id = readable_name(name) if keeps_endings else _stem(name)
            yield from _rows(source.file(name), field, suffix_of(name), id)

    format = cast("FileFormat", suffix_of(names[0])[1:])
    return Table(source.name, read, format, ids_have_endings=keeps_endings)


def _rows(source: Source, field: str, suffix: str, id: str) -> Iterator[Row]:
    if suffix != ".mbox":
        read = {".txt": read_text, ".eml": read_mail}.get(suffix, _read_subtitles)
        yield Row(0, {"id": id, field: read(source)}, source.name)
        return
    for number, mail in enumerate(read_mailbox(source), 1):
        yield Row(number, {"id": f"{id}/{number}".lstrip("/"), field: mail}, source.name, "mail")


def _stem(name: str) -> str:
    return _SUFFIX.sub("", readable_name(name))


def _read_subtitles(source: Source) -> list[dict[str, Any]]:
    """SubRip or WebVTT, as a list of `{"timing": ..., "speaker": ..., "text": ...}`."""
    import webvtt

    text = "\n".join(map(str.rstrip, read_text(source).strip().splitlines()))
    if not text:
        return []
    is_vtt = text.startswith("WEBVTT")
    try:
        captions = webvtt.from_buffer(io.StringIO(text), "vtt" if is_vtt else "srt").captions
    except (webvtt.errors.MalformedFileError, webvtt.errors.MalformedCaptionError) as error:
        raise source.error(
            f"these are not SubRip or WebVTT subtitles ({error}). Mend the file, or rename it."
        ) from None
    cues = [_cue(caption, is_vtt=is_vtt) for caption in captions]
    # Headers, comments, the names of cues, and whatever else a player skips.
    shown = {line.strip() for caption in captions for line in caption.lines}
    lines = map(str.strip, text.split("\n"))
    rest = [line for line in lines if line not in shown and not _STRUCTURE.fullmatch(line)]
    return [*cues, {"note": "\n".join(rest)}] if rest else cues


def _cue(caption: Any, *, is_vtt: bool) -> dict[str, str]:
    timing, text = f"{caption.start} --> {caption.end}", "\n".join(caption.lines)
    voices = ", ".join(_VOICE.findall(text))
    text = _TAG.sub("", text)
    return {
        "timing": timing if is_vtt else timing.replace(".", ","),
        **({"speaker": html.unescape(voices)} if voices else {}),
        "text": html.unescape(text) if is_vtt else text,
    }


def document_file(value: Any) -> tuple[str, bytes]:
    """The ending and the content of the file that a text, a mail or subtitles came from."""
    if isinstance(value, dict):
        return ".eml", mail_bytes(value)
    if not isinstance(value, list):
        return ".txt", value.encode()
    is_vtt = not any("," in cue.get("timing", "") for cue in value)
    text = "\n\n".join(_blocks(value, is_vtt=is_vtt)) + "\n"
    return ".vtt" if is_vtt else ".srt", text.encode()


def _blocks(cues: list[dict[str, Any]], *, is_vtt: bool) -> Iterator[str]:
    def written(text: str) -> str:
        # A blank line or an arrow would start another cue.
        text = "\n".join(filter(str.strip, text.replace("-->", "->").splitlines()))
        return html.escape(text, quote=False) if is_vtt else text

    if is_vtt:
        yield "WEBVTT"
    for number, cue in enumerate(cues, 1):
        if "timing" in cue:
            voice = f"<v {html.escape(cue['speaker'])}>" if cue.get("speaker") else ""
            yield f"{number}\n{cue['timing']}\n{voice}{written(cue['text'])}"
        elif is_vtt:
            yield f"NOTE\n{written(cue['note'])}"
