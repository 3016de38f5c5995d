"""Text before it is parsed: strings and comments, and where records begin and end."""

import re
import unicodedata
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from ..errors import LineDiceError, NotationError, Place
from .decoding import MIXED_ENCODINGS

ZERO_WIDTH = "\u200b\u2060\ufeff"
OPENER = r"\[\s*(?i:linedice)\s*[0-9]+[\s,;]*\]"

_CONTROL = r"[\0-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff]"
# Outlook follows whatever it has made a link with that link's target.
_LINK_TARGET = r"(?i)<(?:mailto:|tel:|https?://|(?=[^<>@]{1,64}@))([^<>]{1,300})>"
# A quote of a quote has its links rewritten again.
_MOST_REWRITES = 8
_MOST_DIGITS = 9


def number_of(digits: str) -> int:
    """Absurdly long numbers are cut short: they are wrong either way, and `int` refuses them."""
    return int(digits.lstrip("0")[:_MOST_DIGITS] or "0")


def control_character(text: str) -> str | None:
    """The first character that no string or comment may hold."""
    found = None if text.isprintable() else re.search(_CONTROL, text)
    return found[0] if found else None


def spaced(text: str) -> str:
    """With an ordinary space for each zero-width one, so that every offset stays the same."""
    for character in "" if text.isascii() else ZERO_WIDTH:
        text = text.replace(character, " ")
    return text


def tidy(text: str) -> str:
    """Each run of white space as one space, and none at the ends."""
    if not text.isprintable():
        text = text.translate(dict.fromkeys(map(ord, ZERO_WIDTH)))
    return " ".join(text.split())


def unescape(text: str) -> str:
    return tidy(re.sub(r'\\(["}\[\\])', r"\1", text) if "\\" in text else text)


def escape(text: str, closer: str) -> str:
    """`text` as it is written before `closer`, with no more backslashes than it needs."""
    if "\\" in text:
        text = re.sub(r'\\(?=["}\[\\]|$)', r"\\\\", text)
    if "[" in text:
        text = re.sub(f"(?={OPENER})", r"\\", text)
    return text.replace(closer, "\\" + closer)


def quoted(text: str) -> str:
    return '"' + escape(text, '"') + '"'


def unlinked(text: str) -> str:
    """`a@b.org` for `a@b.org<mailto:a@b.org>`. A target that says anything new is kept."""
    for _ in range(_MOST_REWRITES if "<" in text else 0):
        kept, start = [], 0
        for link in re.finditer(_LINK_TARGET, text):
            target = "".join(link[1].split()).rstrip("/").lower()
            before = text[max(0, link.start() - len(target) - 3) : link.start()]
            if target and before.rstrip().rstrip("/").lower().endswith(target):
                kept.append(text[start : link.start()].rstrip())
                start = link.end()
        if not kept:
            break
        text = "".join(kept) + text[start:]
    return text


def address_in(text: str) -> str:
    """An address without the link after it, even one that a mail gateway has rewritten."""
    return re.sub(r"(?i)(?<=\w)\s?<https?://.*>$", "", unlinked(text)) if "<" in text else text


def meaning(text: str) -> str:
    """What is left of a text however it was mailed or saved: for comparing and signing."""
    return unicodedata.normalize("NFC", unlinked(text))


# A file is cut into records and prose before Lark sees it, so that prose is kept, the size limit
# holds, and one bad record does not spoil the next.

RECORD_LIMIT = 1 << 20

_OPENER = re.compile(r"\[(?<!\\\[)" + OPENER[2:])
# One that never ends takes the rest.
COMMENT_OR_STRING = (
    r"\{(?:[^\\}]++|\\.)*+\}?"
    r'|"(?:[^\\"]++|\\.)*+"?'
    r'|[“-„«»](?:[^\\"“”«»]++|\\[\\"]?)*+["“”«»]?'
)
# The next thing that bears on where a record ends: a closing tag, or a comment or string, in
# which a closing tag is only text.
_LANDMARK = re.compile(
    r"\[\s*+(?P<closer>(?i:next|winner|cancelled))(?![\w-])|" + COMMENT_OR_STRING, re.DOTALL
)
_STRAY_PLAYER = r'\[\s*(?i:player)\s*["“-„«»]'
_EXCERPT_REACH = 200
# What a game turns into when it is appended to a file in another encoding: UTF-16 leaves NULs in
# any other, and in UTF-16 each two letters of an opener become one sign.
_MISREAD = (
    "\0",
    *(word.decode(f"utf-16-{end}") for word in (b"LineDice", b"[LineDic") for end in ("le", "be")),
)


class Kind(Enum):
    RECORD = "record"
    PROSE = "prose"
    OVERSIZE = "oversize"
    """A record that is past the limit."""


class Piece(NamedTuple):
    """A stretch of a file, and where it starts. A file's pieces add up to its whole text."""

    kind: Kind
    text: str
    line: int = 1
    column: int = 1

    def place(self, offset: int) -> Place:
        line, column = _advance(self.line, self.column, self.text[:offset])
        before = self.text[max(0, offset - _EXCERPT_REACH) : offset].rpartition("\n")[2]
        after = self.text[offset : offset + _EXCERPT_REACH].partition("\n")[0]
        return Place(line, column, before + after, len(before))


class Section(NamedTuple):
    """A record, and what the prose after it holds that may be a part of it gone astray."""

    piece: Piece | None
    """None where there is no record to blame: before the first one, or in a file without any."""
    next_line: Piece | None = None
    """The first line after the closing tag that is not blank."""
    stray_player: Place | None = None
    unreadable: LineDiceError | None = None
    """Why some of this stretch of the file, or all of it, is no text."""


def pieces(text: str) -> Iterator[Piece]:
    line = column = 1
    for kind, part in _cut(text):
        if part:
            yield Piece(kind, part, line, column)
            line, column = _advance(line, column, part)


def sections(text: str) -> Iterator[Section]:
    """One section for each record, and at least one for the file."""
    marks = [mark for mark in _MISREAD if mark in text]
    record = next_line = stray = unreadable = None
    for piece in pieces(text):
        if piece.kind is not Kind.PROSE:
            if record or stray or unreadable:
                yield Section(record, next_line, stray, unreadable)
            record, next_line, stray, unreadable = piece, None, None, None
        elif not piece.text.isspace():
            next_line = _first_line(piece)
            if found := re.search(_STRAY_PLAYER, spaced(piece.text)):
                stray = piece.place(found.start())
        if marks and not unreadable:
            unreadable = _misread_in(piece, marks)
    yield Section(record, next_line, stray, unreadable)


def _misread_in(piece: Piece, marks: list[str]) -> LineDiceError | None:
    offsets = [piece.text.index(mark) for mark in marks if mark in piece.text]
    if not offsets:
        return None
    # The line itself would only show as noise.
    line, column, *_ = piece.place(min(offsets))
    return NotationError(MIXED_ENCODINGS, place=Place(line, column))


def opens_a_record(text: str) -> bool:
    return _OPENER.search(spaced(text)) is not None


def _first_line(prose: Piece) -> Piece | None:
    found = re.search(r"\S.*", spaced(prose.text))
    if not found:
        return None
    start = prose.place(found.start())
    return Piece(Kind.PROSE, found[0][:RECORD_LIMIT], start.line, start.column)


def _advance(line: int, column: int, text: str) -> tuple[int, int]:
    breaks = text.count("\n")
    return (line + breaks, len(text) - text.rfind("\n")) if breaks else (line, column + len(text))


def _cut(text: str) -> Iterator[tuple[Kind, str]]:
    start, in_record = 0, False
    for opener in _OPENER.finditer(spaced(text)):
        yield from _split(text[start : opener.start()], in_record)
        start, in_record = opener.start(), True
    yield from _split(text[start:], in_record)


def _split(text: str, is_record: bool) -> Iterator[tuple[Kind, str]]:
    """Part a record from the prose after its closing tag."""
    if not is_record:
        yield Kind.PROSE, text
        return
    closed = _record_end(text)
    record = text[:closed] if closed else text.rstrip()
    too_big = len(record) > RECORD_LIMIT // 4 and size_of(record) > RECORD_LIMIT
    yield Kind.OVERSIZE if too_big else Kind.RECORD, record
    yield Kind.PROSE, text[len(record) :]


def _record_end(text: str) -> int | None:
    landmarks = _LANDMARK.finditer(spaced(text), 0, RECORD_LIMIT + 1)
    for landmark in landmarks:
        if landmark.lastgroup and not (landmark["closer"][0] in "Cc" and version_in(text) == 1):
            name = next(landmarks, None)
            return text.find("]", name.end()) + 1 if name else None
    return None


def version_in(record: str) -> int:
    """The number in the opener with which `record` starts."""
    if record.startswith("[LineDice 1]"):
        return 1
    return number_of(re.findall("[0-9]+", record[: record.index("]")])[0])


def size_of(text: str) -> int:
    return len(text.encode(errors="replace"))
