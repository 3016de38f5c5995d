"""A mail's headers and texts, taken apart by the `email` package within limits."""

import codecs
import email
import io
import re
from email import policy
from email.errors import MessageError
from email.message import Message as Headers
from email.utils import collapse_rfc2231_value, getaddresses
from functools import partial
from typing import Any, NamedTuple

from ...errors import LimitError, MailError
from ...i18n import Message
from ...notation.decoding import decode, with_line_feeds
from .. import marks

MAIL_LIMIT = 50 << 20
RAW_LINES_LIMIT = 1_000_000
"""More than the largest mail has, if it is all attachments. The parser takes its time by lines."""
NESTING_LIMIT = 30
PARTS_LIMIT = 10_000
HEADERS_LIMIT = 100_000
TEXT_LIMIT = 4 << 20
"""For the plain text and the attached games together, and again for the HTML."""

TOO_BIG = Message("reading.mail-too-big", limit=MAIL_LIMIT >> 20)

# The standard library takes quadratic time on some long headers.
_LONGEST_HEADER = 2000
_HEADER_LINE = 78
# Mail programs give these names to text that is really UTF-8 or Windows-1252.
_UNRELIABLE_CHARSETS = ("ascii", "utf-8", "iso8859-1", "cp1252", "idna", "punycode")
_OPAQUE = ("multipart/encrypted", "application/pgp-encrypted", "application/ms-tnef")
_S_MIME = ("application/pkcs7-mime", "application/x-pkcs7-mime")
_PICTURE_DATA = re.compile(rb"data:image/[a-z+]{1,20};base64,[A-Za-z0-9+/=\s]*+")
# Apple Mail and Exchange make attachments of the text that follows a picture.
_SPLIT_OFF = re.compile(
    r"(?i)ATT\d+\.+(?:txt|html?)|(?:Untitled attachment|Unbenannte Anlage) \d+\.\w+"
)
_BLOCK = 1 << 20
_LONGEST_REPORT = 1 << 14


# Headers


def parse(raw: bytes) -> Headers:
    """Raises `LimitError`."""
    return _Parser().parse(raw)


def header(message: Headers, name: str) -> str:
    """The header's text on one line; empty if it is missing."""
    text = str(message.get(name, ""))
    if "=?" in text and len(text) <= _LONGEST_HEADER:
        try:
            text = str(policy.default.header_factory("Subject", text))
        except (MessageError, ValueError):
            return " ".join(text.split())
    return " ".join(text.split())


def addresses(message: Headers, *names: str) -> list[str]:
    """Read before any decoding, so that a display name cannot pose as an address."""
    found: list[str] = []
    for value in (str(value) for name in names for value in message.get_all(name, [])[:20]):
        try:
            parsed = [address for _, address in getaddresses([value]) if "@" in address]
        except RecursionError:
            parsed = []
        # Newer Pythons give up on a header with an unquoted comma or bracket in a name.
        found += parsed or re.findall(r"<([^\s<>]+@[^\s<>]+)>\s*$", value)
    return found


def display_name(message: Headers) -> str:
    return header(message, "From").rpartition("<")[0].strip(' "')


class _Parser:
    """Counts what the `email` package builds, so as to stop it at a limit."""

    def __init__(self) -> None:
        self.size = self.lines = self.parts = self.headers = 0

    def parse(self, raw: bytes) -> Headers:
        self.size += len(raw)
        if self.size > MAIL_LIMIT:
            raise LimitError(TOO_BIG)
        self.lines += raw.count(b"\n") + raw.count(b"\r") - raw.count(b"\r\n")
        _require(self.lines, Message("reading.too-many-raw-lines", limit=RAW_LINES_LIMIT))
        # Headers stay text: the registry raises on `To: ann@`, which must not cost a move.
        factory: Any = partial(_Part, self)
        counting = policy.default.clone(
            header_factory=lambda _, text: text, message_factory=factory
        )
        # `message_from_bytes` would first make a copy of four times the size.
        return email.message_from_binary_file(io.BytesIO(raw), policy=counting)


class _Part(Headers):
    def __init__(self, parser: _Parser, policy: Any) -> None:
        super().__init__(policy)
        self._parser, self.depth = parser, 0

    def attach(self, payload: Any) -> None:
        payload.depth = self.depth + 1
        self._parser.parts += 1
        _require(payload.depth, Message("reading.too-deep", limit=NESTING_LIMIT))
        _require(self._parser.parts, Message("reading.too-many-parts", limit=PARTS_LIMIT))
        super().attach(payload)

    def set_raw(self, name: str, value: str) -> None:
        # The end of a long list of references names the mail that is answered.
        is_thread = name.lower() == "references"
        longest = (
            marks.LONGEST_TALK_HEADER
            if name.lower() == marks.TALK_HEADER.lower()
            else _LONGEST_HEADER
        )
        value = (value[-longest:] if is_thread else value[:longest]).strip()
        self._parser.headers += 1 + len(value) // _HEADER_LINE
        _require(self._parser.headers, Message("reading.too-many-headers", limit=HEADERS_LIMIT))
        if not value.isascii():
            value = decode(f"{name}:{value}".encode("ascii", "surrogateescape")).partition(":")[2]
        super().set_raw(name, value)


def _require(count: int, refusal: Message) -> None:
    """That the count is within the limit that the refusal names."""
    limit = refusal.arguments["limit"]
    if isinstance(limit, int) and count > limit:
        raise LimitError(refusal)


# Parts


class TextPart(NamedTuple):
    kind: str
    """The MIME type."""
    text: str
    is_body: bool
    """False for an attachment, and for all that is inside an enclosed message."""
    is_enclosed: bool = False
    is_flowed: bool = False
    deletes_space: bool = False
    has_alternative: bool = False
    """Whether the mail has the same text in another form."""


class _Place(NamedTuple):
    depth: int = 0
    is_enclosed: bool = False
    has_alternative: bool = False


class MailParts:
    """Raises `LimitError`, or `MailError` for a structure that the `email` package fails on."""

    def __init__(self, raw: bytes) -> None:
        self.texts: list[TextPart] = []
        self.kinds: set[str] = set()
        """The types and dispositions of its own parts."""
        self.statuses: list[str] = []
        """The machine-readable blocks of a delivery report."""
        self.enclosed: list[str] = []
        """The headers of the mails that it encloses."""
        self.is_opaque = False
        """Whether a part that could hold the message cannot be read."""
        self._parser = _Parser()
        self._sizes = {True: 0, False: 0}
        try:
            self.message = self._parser.parse(raw)
            # What is packed within it is a copy, and may take as much again.
            self._parser.size = self._parser.lines = 0
            self._read(self.message, _Place())
        except (MessageError, ValueError, TypeError, LookupError) as cause:
            raise MailError(Message("reading.malformed")) from cause

    def _read(self, part: Headers, place: _Place) -> None:
        _require(place.depth, Message("reading.too-deep", limit=NESTING_LIMIT))
        kind, inner = part.get_content_type(), place._replace(depth=place.depth + 1)
        if not place.is_enclosed:
            self.kinds |= {kind, part.get_content_disposition() or ""}
            self.is_opaque |= kind in _OPAQUE
        if kind.endswith("delivery-status"):
            self.statuses += "\n\n".join(map(_as_text, _children(part))).split("\n\n")
        elif kind.startswith("message/"):
            for mail in (self._unwrapped(part, child) for child in _children(part)):
                self.enclosed.append(_head_of(mail))
                self._read(mail, inner._replace(is_enclosed=True))
        elif part.is_multipart():
            inner = inner._replace(has_alternative=place.has_alternative or "alternative" in kind)
            for child in _children(part):
                self._read(child, inner)
        elif kind in _S_MIME:
            content = signed_content(_content(part))
            self.is_opaque |= content is None and not place.is_enclosed
            self._read(self._parser.parse(content or b""), inner)
        elif kind == "text/rfc822-headers":
            self.enclosed.append(_content(part)[:_LONGEST_REPORT].decode(errors="replace"))
        elif not kind.startswith(("image/", "audio/", "video/")):
            self._add(part, place)

    def _unwrapped(self, part: Headers, mail: Headers) -> Headers:
        """Some programs encode an enclosed mail, although they should not."""
        if header(part, "Content-Transfer-Encoding").lower() != "base64" or len(mail):
            return mail
        mail.set_raw("Content-Transfer-Encoding", "base64")
        return self._parser.parse(_content(mail))

    def _add(self, part: Headers, place: _Place) -> None:
        kind, data = part.get_content_type(), _content(part)
        name = _parameter(part, "filename", "Content-Disposition") or _parameter(part, "name")
        is_attached = bool(name) or part.get_content_disposition() == "attachment"
        is_text = kind in ("text/plain", "text/html") or kind.startswith("multipart/")
        is_body = is_text and (not is_attached or _SPLIT_OFF.fullmatch(name) is not None)
        is_body &= not place.is_enclosed
        if not is_body and not _may_hold_a_record(data):
            return
        is_html = kind == "text/html"
        if is_html and len(data) > _BLOCK:
            data = _PICTURE_DATA.sub(b"", data, count=1000)
        self._sizes[is_html] += len(data)
        require_short(self._sizes[is_html])
        text = TextPart(
            kind,
            _decoded(data, _parameter(part, "charset").lower()),
            is_body,
            place.is_enclosed,
            _parameter(part, "format").lower() == "flowed",
            _parameter(part, "delsp").lower() == "yes",
            place.has_alternative,
        )
        self.texts.append(text)


def require_short(size: int) -> None:
    if size > TEXT_LIMIT:
        raise LimitError(Message("reading.too-much-text", limit=TEXT_LIMIT >> 20))


def _children(part: Headers) -> list[Headers]:
    payload = part.get_payload() if part.is_multipart() else []
    return [child for child in payload if isinstance(child, Headers)]


def _content(part: Headers) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _parameter(part: Headers, name: str, field: str = "Content-Type") -> str:
    try:
        return collapse_rfc2231_value(part.get_param(name, "", field))
    except (TypeError, ValueError):
        return ""


def _head_of(mail: Headers) -> str:
    return "\n".join(f"{name}: {value}" for name, value in mail.items())[:_LONGEST_REPORT]


def _as_text(block: Headers) -> str:
    return f"{_head_of(block)}\n\n{_content(block)[:_LONGEST_REPORT].decode(errors='replace')}"


def _decoded(data: bytes, charset: str) -> str:
    """By the stated charset, or where that fails as a game file would be read."""
    try:
        name = codecs.lookup(re.sub(r"^windows-(?=874|9)", "cp", charset or "ascii")).name
        text = data.decode("utf-8" if name in _UNRELIABLE_CHARSETS else name)
    except (LookupError, ValueError):
        return decode(data)
    # Some codecs can give half a character, which could not be stored.
    return with_line_feeds(text.removeprefix("\ufeff")).encode(errors="replace").decode()


def _may_hold_a_record(data: bytes) -> bool:
    """Spares decoding a large attachment. Without its zero bytes, UTF-16 reads like ASCII."""
    blocks = (data[start : start + _BLOCK + 99] for start in range(0, len(data), _BLOCK))
    opener = rb"linedice(?:[\s\x80-\xff]|&nbsp;){0,9}[0-9]"
    return any(re.search(opener, block.replace(b"\0", b"").lower()) for block in blocks)


# S/MIME

_SIGNED_DATA = bytes.fromhex("06092a864886f70d010702")
_DATA = bytes.fromhex("06092a864886f70d010701")
_CONSTRUCTED, _OCTET_STRING = 0x20, 0x04
_MOST_PIECES = 100_000


def signed_content(data: bytes) -> bytes | None:
    """The mail inside an opaque signature (RFC 5652), unchecked. None if it is encrypted."""
    content_type = data.find(_DATA, 0, 1000)
    if _SIGNED_DATA not in data[:30] or content_type < 0:
        return None
    # The content follows its type: one string, or a wrapper of many, each with a length or an end.
    position = content_type + len(_DATA)
    if data[position : position + 1] != b"\xa0":
        return None
    pieces: list[bytes] = []
    for _ in range(_MOST_PIECES):
        if position + 2 > len(data):
            break
        tag, length = data[position : position + 2]
        position += 2
        if length & 0x80:
            digits = data[position : position + (length & 0x7F)]
            length, position = int.from_bytes(digits), position + len(digits)
        if tag == _OCTET_STRING:
            pieces.append(data[position : position + length])
            position += length
        elif pieces or not tag & _CONSTRUCTED:
            break
    return b"".join(pieces) or None
