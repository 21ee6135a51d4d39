"""SubRip and WebVTT as a nested value: a list of `{"timing": ..., "speaker": ..., "text": ...}`."""

import html
import io
import re
from collections.abc import Iterator
from typing import Any

from spia_eval.files.source import Source, read_text

_VOICE = re.compile(r"<v(?:\.[\w.-]+)? +([^>]*)>")
# Only the formats' own tags: <PERSON> and <ana@example.org> are text.
_TAG = re.compile(r"</?(?:[biuvc]|ruby|rt|lang|font)(?:\.[\w.-]+)?(?: [^>]*)?>|<[\d:]{5,9}\.\d{3}>")
_STRUCTURE = re.compile(r"WEBVTT|NOTE|\d{0,5}|[\d:.,]+ *--> *[\d:.,]+(?: +\w+:[a-z\d%.,-]+)*")


def read_subtitles(source: Source) -> list[dict[str, Any]]:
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


def subtitle_suffix(cues: list[dict[str, Any]]) -> str:
    return ".srt" if any("," in cue.get("timing", "") for cue in cues) else ".vtt"


def subtitle_text(cues: list[dict[str, Any]]) -> str:
    return "\n\n".join(_blocks(cues, is_vtt=subtitle_suffix(cues) == ".vtt")) + "\n"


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
