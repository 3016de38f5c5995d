"""What the texts of one mail hold: records, own text, and the marks that tie it to a game."""

import re
from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

from ...errors import LimitError
from ...i18n import Message
from ...notation.compare import PositionId
from ...notation.text import Piece
from ...notation.vocabulary import is_bare_move, may_matter
from ..marks import unpacked
from .mime import TextPart, require_short
from .older import asks_to_take_back, former_own
from .own_text import OwnText, own_text
from .quotes import Layout, Role, layout_of
from .strips import Row, Strip, rows_of, strips_of

LINES_LIMIT = 200_000
RECORDS_LIMIT = 10_000
RECORD_TEXT_LIMIT = 3 << 20
"""For all the different records of a mail together. Each costs far more to read than prose."""

_OWN_ROLES = (Role.OWN, Role.UNSURE, Role.BELOW)
_QUOTE_START = 50
_STRIKES = re.compile(r"(?i)<(?:s|strike|del)\b|line-through")
_ENOUGH_OF_A_QUOTE = 20
# Mail programs split a text around its pictures. Further parts are searched only for records.
_MOST_BODIES = 10


class FoundRecord(NamedTuple):
    piece: Piece
    is_quoted: bool


class PastedLetter(NamedTuple):
    """A letter of ours that is itself the message."""

    is_take_back: bool
    taken_back: PositionId | None


class Body(NamedTuple):
    records: tuple[FoundRecord, ...] = ()
    own: OwnText = OwnText()
    link: PositionId | None = None
    quoted_position: PositionId | None = None
    game: str | None = None
    letter: PastedLetter | None = None
    rest: str = ""
    """The beginning of the prose that is not the sender's own."""
    former_own: tuple[str, ...] = ()
    """The lines that release 1 took for the sender's own, and made a part of a mail's key."""
    link_key: str | None = None
    """None if no link of this release has written in it."""


class BodyReader:
    """For one mail, whose limits it keeps. `replies_to` is what the mail's headers answer."""

    def __init__(self, replies_to: PositionId | None = None, *, is_ours: bool = False) -> None:
        self._replies_to, self._is_ours = replies_to, is_ours
        self._lines = self._strips = self._records = self._record_size = self._unpacked = 0
        self._seen: set[str] = set()

    def read_part(self, part: TextPart, *, with_struck: bool = False) -> Body:
        text, is_html = part.text, part.kind == "text/html"
        if is_html:
            from .html import html_as_text

            text = html_as_text(text, with_struck=with_struck)
        lines = self.lines_of(text, flowed=part.is_flowed, delete_space=part.deletes_space)
        if not part.is_body:
            # Attached games and enclosed mail hold no own text, so the search for it is spared.
            strips = self._counted(strips_of(lines))
            quoted = part.is_enclosed
            records = (FoundRecord(s.record, quoted or s.depth > 0) for s in strips if s.record)
            return Body(tuple(dict.fromkeys(records)))
        return self.read_lines(lines, may_be_wrapped=not (is_html or part.is_flowed))

    def lines_of(self, text: str, **flowing: bool) -> Iterable[Row]:
        whole = unpacked(text)
        self._unpacked += max(len(whole) - len(text), 0)
        require_short(self._unpacked)
        self._lines += whole.count("\n")
        _require_few_lines(self._lines)
        return rows_of(whole, **flowing)

    def read_lines(self, lines: Iterable[Row], *, may_be_wrapped: bool) -> Body:
        strips = self._counted(strips_of(lines))
        layout = layout_of(strips)
        own = own_text(strips, layout, may_be_wrapped=may_be_wrapped)
        letter = self._pasted_letter(strips, layout, own)
        own_roles = (*_OWN_ROLES, Role.LETTER) if letter else _OWN_ROLES
        placed = [(s, role in own_roles) for s, role in zip(strips, layout.roles, strict=True)]
        records = (FoundRecord(s.record, not is_own) for s, is_own in placed if s.record)
        marked = [(strip, is_own) for strip, is_own in placed if strip.mark]
        topmost = _position(strip.marked("bottom") for strip, _ in marked)
        tops = (strip.marked("top") for strip, _ in marked)
        former_roles = (role not in (Role.QUOTED, Role.ANNOUNCEMENT) for role in layout.roles)
        return Body(
            tuple(dict.fromkeys(records)),
            own._replace(letter=()) if letter else own,
            _position(strip.link for strip, is_own in marked if is_own),
            None if letter else topmost,
            topmost.game if topmost else next(filter(None, tops), None),
            letter,
            " ".join([strip.text for strip, is_own in placed if not is_own][:_QUOTE_START]),
            former_own(zip(strips, former_roles, strict=True), may_be_wrapped=may_be_wrapped),
            next(
                (s.marked("link_key") or "" for s, own in marked if own and s.marked("link")), None
            ),
        )

    def _counted(self, strips: Iterable[Strip]) -> list[Strip]:
        listed = []
        for strip in strips:
            listed.append(strip)
            self._strips += 1
            _require_few_lines(self._strips)
            if strip.record:
                self._count_record(strip.record.text)
        return listed

    def _count_record(self, text: str) -> None:
        self._records += 1
        self._record_size += 0 if text in self._seen else len(text)
        self._seen.add(text)
        if self._records > RECORDS_LIMIT:
            raise LimitError(Message("reading.too-many-records", limit=RECORDS_LIMIT))
        if self._record_size > RECORD_TEXT_LIMIT:
            raise LimitError(Message("reading.records-too-big", limit=RECORD_TEXT_LIMIT >> 20))

    def _pasted_letter(
        self, strips: list[Strip], layout: Layout, own: OwnText
    ) -> PastedLetter | None:
        if not layout.letters or layout.roles[layout.letters[0].start] is not Role.LETTER:
            return None
        span = layout.letters[0]
        letter = strips[span.start : span.stop]
        taken_back = _position([letter[-1].marked("undo")])
        is_take_back = bool(taken_back) or (not letter[0].mark and asks_to_take_back(letter))
        position = _position([letter[-1].marked("bottom")])
        is_a_reply = (
            (position is not None and position == self._replies_to)
            or (span.start > 0 and not is_take_back)
            or any(may_matter(line) or is_bare_move(line) for line in own.lines)
        )
        return PastedLetter(is_take_back, taken_back) if self._is_ours or not is_a_reply else None


def _require_few_lines(count: int) -> None:
    if count > LINES_LIMIT:
        raise LimitError(Message("reading.too-many-lines", limit=LINES_LIMIT))


def _position(texts: Iterable[str | None]) -> PositionId | None:
    return next(map(PositionId.parse, filter(None, texts)), None)


# The text parts of one mail taken together: plain and HTML, split off and attached.


class Bodies(NamedTuple):
    whole: Body
    plain: Body
    rich: Body
    """The HTML. Like `plain`, it has the records of all other parts before its own."""


def read_parts(parts: list[TextPart], reader: BodyReader) -> Bodies:
    filled = [part for part in parts if part.is_body and part.text.strip()]
    bodies = [(part, reader.read_part(part)) for part in filled[:_MOST_BODIES]]
    others = [reader.read_part(part) for part in parts if not part.is_body]
    others += [reader.read_part(part._replace(is_body=False)) for part in filled[_MOST_BODIES:]]
    plain = [body for part, body in bodies if part.kind != "text/html"]
    rich = [body for part, body in bodies if part.kind == "text/html"]
    # Attachments first: they are the copies that no mail program has touched.
    as_plain = _joined(plain, (rich + others)[::-1])
    as_rich = _joined(rich, (plain + others)[::-1])

    paired = [(p, body) for p, body in bodies if p.has_alternative and p.kind == "text/html"]
    has_strikes = any(_STRIKES.search(part.text) for part, _ in paired)
    if not has_strikes and not any(b.own.lines or b.rest or b.records for _, b in paired):
        whole = _joined([body for _, body in bodies], others[::-1])
    else:
        shown = [(p, body) for p, body in bodies if p.kind == "text/html" or not p.has_alternative]
        unseen = [body for p, body in bodies if p.kind != "text/html" and p.has_alternative]
        whole = _joined([body for _, body in shown], (unseen + others)[::-1])
        is_same = not any(body.own.lines for body in unseen) or _says_the_same(as_plain.own, whole)
        if not is_same and has_strikes:
            again = [BodyReader().read_part(part, with_struck=True) for part, _ in shown]
            is_same = _says_the_same(as_plain.own, _joined(again, []))
        own = whole.own if is_same else whole.own._replace(other=as_plain.own)
        whole = whole._replace(own=own, link=whole.link or as_plain.link)
        whole = whole._replace(link_key=as_plain.link_key) if whole.link_key is None else whole
    if len(filled) > _MOST_BODIES:
        whole = whole._replace(own=whole.own._replace(is_cut=True))
    return Bodies(whole, as_plain, as_rich)


def _joined(bodies: list[Body], others: list[Body]) -> Body:
    letter = next((body.letter for body in bodies if body.letter), None)
    quoted = (body.quoted_position for body in bodies + others)
    return Body(
        tuple(found for body in others + bodies for found in body.records),
        reduce(OwnText.then, (body.own for body in bodies), OwnText()),
        next((body.link for body in bodies if body.link), None),
        None if letter else next(filter(None, quoted), None),
        next((body.game for body in bodies + others if body.game), None),
        letter,
        " ".join(body.rest for body in bodies),
        tuple(line for body in bodies for line in body.former_own),
        next((body.link_key for body in bodies if body.link_key is not None), None),
    )


def _says_the_same(plain: OwnText, rich: Body) -> bool:
    """The plain part is made from the HTML. It may lose line breaks, numbers and markings."""
    first, second = _letters("".join(plain.lines)), _letters("".join(rich.own.lines))
    if first == second + _letters(
        "".join(s for s in rich.own.signature if s not in plain.signature)
    ):
        return True
    more = first[len(second) :][:_ENOUGH_OF_A_QUOTE]
    is_quote = len(more) == _ENOUGH_OF_A_QUOTE and more in _letters(rich.rest)
    if first.startswith(second) and (not more or is_quote):
        return True
    return _unnumbered(plain) == _unnumbered(rich.own) != second


def _unnumbered(own: OwnText) -> str:
    return _letters("".join(re.sub(r"^\d+\. ", "", line) for line in own.lines))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)
