"""A mail as a nested value, `{"headers": {...}, "parts": [{"type": ..., "content": ...}]}`."""

import html
import io
import mailbox
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, closing
from email import message_from_bytes, policy
from email.headerregistry import HeaderRegistry, UnstructuredHeader
from email.message import EmailMessage
from html.parser import HTMLParser
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, cast

from adversaries.support.errors import describe
from spia_eval.files.encoding import detect_encoding
from spia_eval.files.fields import without_surrogates
from spia_eval.files.limits import MAX_ROW_LENGTH, ROW_TOO_LONG, TooLarge
from spia_eval.files.nested import UNREAD_FILE
from spia_eval.files.source import Source

_STRUCTURE = re.compile(r"mime-version|content-(?:type|transfer-encoding|disposition|length)")
_WRITTEN = re.compile(r"from|to|cc|bcc|sender|subject|date|message-id|(?:in-)?reply-to|references")
_NO_SENDER = re.compile(r"^From (?:(?:MAILER-DAEMON|-|nobody) .*)?")
_TEXT_TYPES = ("text/plain", "text/html", "text/csv", "text/calendar")
_BLOCKS = re.compile(r"p|div|br|hr|tr|li|h\d|table|blockquote|pre|title|address|d[td]")
# The other attributes only lay a page out.
_TELLING = re.compile(r"href|src|alt|title|value|content|name|aria-label|placeholder|data-.*")
# A name, an address or a link in angle brackets that were not escaped.
_NOT_A_TAG = re.compile(r"<(?:[A-Z][a-z]|[^\s>]*@|\w{3,}:)")


class _Headers(HeaderRegistry):
    """All as plain text but MIME's own: the parser of addresses drops what it does not expect."""

    def __getitem__(self, name: str) -> Any:
        if _STRUCTURE.fullmatch(name.lower()):
            return super().__getitem__(name)
        return super().__getitem__(UnstructuredHeader.__name__)


_POLICY = policy.default.clone(header_factory=_Headers())


def read_mail(source: Source) -> dict[str, Any]:
    with source.open_bytes() as stream:
        return _parsed(stream, source)


def read_mailbox(source: Source) -> Iterator[dict[str, Any]]:
    with source.open_bytes() as stream, ExitStack() as stack:
        if stream.read(5) not in (b"From ", b""):
            raise source.error("this is no mbox file, whose first line starts with 'From '.")
        stream.seek(0)
        path = source.path
        if not isinstance(getattr(stream, "raw", None), io.FileIO):
            # `mailbox` takes only the path of a plain file.
            path = Path(stack.enter_context(TemporaryDirectory()), "unpacked")
            with path.open("wb") as copy:
                shutil.copyfileobj(stream, copy)
        box = stack.enter_context(closing(mailbox.mbox(path, create=False)))
        for key in box.iterkeys():
            yield _parsed(cast("IO[bytes]", box.get_file(key, from_=True)), source)


def _parsed(stream: IO[bytes], source: Source) -> dict[str, Any]:
    data = stream.read(MAX_ROW_LENGTH)
    if len(data) == MAX_ROW_LENGTH:
        raise TooLarge(ROW_TOO_LONG)
    if not data[:1].isascii() or b"\0" in data[:2]:
        # It was saved by an editor, with a byte-order mark or in UTF-16.
        data = data.decode(detect_encoding(io.BytesIO(data)) or "utf-8").encode()
    try:
        mail: dict[str, Any] = _value(message_from_bytes(data.lstrip(), policy=_POLICY))
    except Exception as error:  # `email` has no error class for a header that it cannot parse.
        raise source.error(f"the mail is damaged ({describe(error)}). Save it again.") from None
    return cast("dict[str, Any]", without_surrogates(mail))


def _value(message: EmailMessage) -> dict[str, Any]:
    envelope = _NO_SENDER.sub("", message.get_unixfrom() or "")
    value = {"headers": _headers(message), "parts": list(_parts(message))}
    return value | {"envelope": envelope} if envelope else value


def _headers(message: EmailMessage) -> dict[str, list[str]]:
    headers: dict[str, list[str]] = {}
    for name, text in message.items():
        if not _STRUCTURE.fullmatch(name.lower()):
            headers.setdefault(name.lower(), []).append(str(text))
    return headers


def _parts(message: Any) -> Iterator[dict[str, Any]]:
    kind = message.get_content_type()
    named = {"filename": name} if (name := message.get_filename()) else {}
    if not message.is_multipart():
        yield {**named, **_content(message)}
    elif kind.startswith("message/"):
        yield from ({**named, "mail": _value(inner)} for inner in message.get_payload())
    else:
        for part in message.get_payload():
            own = {"headers": headers} if (headers := _headers(part)) else {}
            yield from (own | each for each in _parts(part))
        for text in filter(None, (message.preamble, message.epilogue)):
            if text.strip() and not re.fullmatch(r"This is a [\w -]*MIME[\w -]*\.?\s*", text):
                yield {"type": "text/plain", "content": text}


def _content(part: Any) -> dict[str, str]:
    kind, data = part.get_content_type(), part.get_payload(decode=True) or b""
    if not kind.startswith("text/") or kind == "text/rtf":
        return {"content": UNREAD_FILE}
    try:
        codec = part.get_content_charset() or detect_encoding(io.BytesIO(data)) or ""
        text = data.decode(codec).replace("\r\n", "\n")
    except (LookupError, ValueError):
        return {"content": UNREAD_FILE}
    if kind == "text/html":
        text = _HtmlText.of(text)
    return {"type": kind if kind in _TEXT_TYPES else "text/plain", "content": text}


class _HtmlText(HTMLParser):
    """What a page shows, and after it what its links, attributes and comments say."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: list[str] = []
        self._hidden: list[str] = []

    @classmethod
    def of(cls, markup: str) -> str:
        parser = cls()
        parser.feed(markup)
        parser.close()
        lines = [*"".join(parser._shown).split("\n"), *dict.fromkeys(parser._hidden)]
        return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_endtag(tag)
        if _NOT_A_TAG.match(written := self.get_starttag_text() or ""):
            self._shown.append(written)
        elif tag != "meta" or dict(attrs).get("name") in ("author", "description", "keywords"):
            self._hidden += (text for name, text in attrs if text and _TELLING.fullmatch(name))

    def handle_endtag(self, tag: str) -> None:
        self._shown.append("\n" if _BLOCKS.fullmatch(tag) else " " * (tag in ("td", "th")))

    def handle_data(self, data: str) -> None:
        if self.cdata_elem != "style":
            self._shown.append(data.replace("\n", " "))

    def handle_comment(self, data: str) -> None:
        # Outlook's own markup is in comments that start with a condition.
        self._hidden.append(_HtmlText.of(data.partition(">")[2]) if data[:3] == "[if" else data)

    def unknown_decl(self, data: str) -> None:
        if data.startswith("CDATA["):
            self._hidden.append(data.removeprefix("CDATA["))


def mail_bytes(value: dict[str, Any]) -> bytes:
    return _message(value).as_bytes()


def _message(value: dict[str, Any]) -> EmailMessage:
    """It holds only what was read, so an HTML part is its text in plain markup.

    Transport headers are left out: they name hosts and accounts in forms that no scan knows.
    """
    message = EmailMessage(_POLICY)
    for name, texts in value["headers"].items():
        for text in texts if _WRITTEN.fullmatch(name) else ():
            message[name.title()] = " ".join(text.split())
    for number, part in enumerate(value["parts"]):
        content, options = part.get("content", ""), {}
        if "mail" in part:
            content = _message(part["mail"])
        else:
            options["subtype"] = part.get("type", "text/plain").partition("/")[2]
        if part.get("type") == "text/html":
            content = html.escape(content).replace("\n", "<br>\n")
        if "filename" in part:
            options["filename"] = " ".join(part["filename"].split())
        if number == 0 and "mail" not in part:
            message.set_content(content, **options)
        elif number == 1 and options == {"subtype": "html"} and not message.is_multipart():
            message.add_alternative(content, **options)
        else:
            message.add_attachment(content, **options)
    return message
