"""Bytes to text, for every reader: records, lists of members, settings and pasted mail."""

from ..errors import NotationError, Place
from ..i18n import Message

MIXED_ENCODINGS = Message("syntax.mixed-encodings")


def decode(data: bytes) -> str:
    """UTF-8, UTF-16 with a mark or Windows-1252, as text with LF line ends.

    Only what starts as UTF-16 and does not go on so is refused.
    """
    if data.isascii():
        # It reads the same in all of them, and loading ftfy is a third of what a `move` costs.
        return with_line_feeds(data.decode())
    from ftfy import guess_bytes

    try:
        text, _ = guess_bytes(data)
    except UnicodeDecodeError as cause:
        lines = data[: cause.start].decode("utf-16", "replace").split("\n")
        raise NotationError(MIXED_ENCODINGS, place=Place(len(lines), len(lines[-1]) + 1)) from None
    return with_line_feeds(text.removeprefix("\ufeff"))


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
