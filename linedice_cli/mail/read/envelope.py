"""What a mail, a game file or a pasted text holds that bears on games."""

import base64
import hashlib
import re
from collections.abc import Iterable
from email.message import Message as Headers
from email.utils import mktime_tz, parsedate_tz
from functools import reduce
from itertools import dropwhile
from typing import Any, NamedTuple

from ...errors import LimitError, MailError
from ...i18n import Message, known_languages, language
from ...notation.compare import POSITION_PATTERN, PositionId
from ...notation.decoding import decode
from ...notation.text import Kind, Piece, opens_a_record
from ...notation.vocabulary import is_bare_move, may_matter
from .. import marks
from ..marks import unpacked
from . import bounces, mime
from .mime import MailParts, TextPart, require_short
from .own_text import OwnText, own_text
from .quotes import (
    PARAGRAPH_END,
    Layout,
    Role,
    Row,
    Strip,
    asks_to_take_back,
    is_field,
    layout_of,
    rows_of,
    strips_of,
)

__all__ = ["Envelope", "FoundRecord", "OwnText", "read_bytes", "read_mail"]

# What one text holds: records, own text, and the marks that tie it to a game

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
            _former_own(zip(strips, former_roles, strict=True), may_be_wrapped=may_be_wrapped),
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


# The whole mail


_HEADER_LINE = rb"[!-9;-~]{1,80}:"
_MAIL_HEADER = rb"(?im)^(?:from|received|message-id|mime-version):"
_POSITIONS = ("link", "quoted_position", "replies_to", "taken_back")
_MOST_RECIPIENTS = 100
_LONGEST_ADDRESS = 320
_MOST_KEYS = 10
_SEARCHED = 1 << 18
_MESSAGE_ID = "<[!-;=?-~]{1,200}>"
_ENCRYPTED = "-----BEGIN PGP MESSAGE-----"


class Envelope(NamedTuple):
    records: tuple[FoundRecord, ...] = ()
    own: OwnText = OwnText()
    link: PositionId | None = None
    """The position that a tapped link names."""
    quoted_position: PositionId | None = None
    """That of the topmost quoted letter of ours."""
    replies_to: PositionId | None = None
    game: str | None = None
    key: str | None = None
    """The same for each copy of one mail. None for pasted text and files."""
    former_key: str | None = None
    """The key that release 1 gave this mail."""
    sender: str | None = None
    recipients: tuple[str, ...] = ()
    subject: str = ""
    message_id: str = ""
    date: float | None = None
    stamp: int = 0
    is_automatic: bool = False
    looks_automatic: bool = False
    """Only by its subject."""
    is_from_linedice: bool = False
    is_take_back: bool = False
    taken_back: PositionId | None = None
    away: tuple[float, float] | None = None
    away_seat: int | None = None
    note: str = ""
    """What the writer of a letter of ours has added to it."""
    is_bounce: bool = False
    bounced: tuple[str, ...] = ()
    is_unreadable: bool = False
    sender_name: str = ""
    """The display name. It tells a sender's initials, never who they are."""
    reply_keys: tuple[str, ...] = ()
    """Best first. Of a bounce, those of the letter that it quotes."""
    reply_to: str | None = None
    in_reply_to: str = ""
    is_from_group: bool = False
    knows_talk_is_passed_on: bool = False
    """Whether it answers a letter that said so."""
    is_reaction: bool = False
    is_out_of_office: bool = False
    """Marked as an automatic reply. Forwarding rules and groups leave other marks."""
    bounced_letter: str = ""
    """The Message-ID of ours that a bounce quotes."""
    bounce_reason: str = ""
    is_delay: bool = False
    is_only_called_a_bounce: bool = False
    """Whether nothing else marks it as automatic."""
    sent_for: str | None = None
    """The address that the game has for the writer of a letter of ours."""
    talk: tuple[tuple[str, str], ...] = ()
    """Who said what, of the talk that a letter of ours passes on."""

    def as_personal(self) -> "Envelope":
        """The mail as it reads if its sender is a player, whose mail is never a bounce."""
        return self._replace(
            is_automatic=self.is_automatic and not self.is_only_called_a_bounce,
            is_bounce=False,
            is_delay=False,
            bounced=(),
            bounced_letter="",
            bounce_reason="",
        )

    def stored(self) -> dict[str, Any]:
        """As data for JSON."""
        stored = {name: list(v) if type(v) is tuple else v for name, v in self._asdict().items()}
        stored |= {name: stored[name] and str(stored[name]) for name in _POSITIONS}
        stored["records"] = [
            [piece.kind.value, piece.text, quoted] for piece, quoted in self.records
        ]
        return stored | {"own": self.own.stored()}

    @classmethod
    def restored(cls, stored: dict[str, Any]) -> "Envelope":
        known = {name: value for name, value in stored.items() if name in cls._fields}
        fields: dict[str, Any] = {n: tuple(v) if type(v) is list else v for n, v in known.items()}
        fields |= {name: PositionId.parse(known[name]) for name in _POSITIONS if known.get(name)}
        fields["records"] = tuple(
            FoundRecord(Piece(Kind(kind), text), is_quoted)
            for kind, text, is_quoted in known.get("records", ())
        )
        fields["talk"] = tuple(map(tuple, known.get("talk", ())))
        fields["own"] = OwnText.restored(known.get("own", {}))
        return cls(**fields)


def read_bytes(data: bytes) -> Envelope:
    """A mail with its headers, or else a game file or pasted text."""
    head = re.split(rb"\r?\n\r?\n", data[:_SEARCHED], maxsplit=1)[0]
    starts_like_mail = re.match(rb"From |" + _HEADER_LINE, head)
    # Text copied from a mail program may also begin with From:, but then no address follows.
    if starts_like_mail and re.search(_MAIL_HEADER, head) and re.search(rb"(?i)@|mime-v", head):
        return read_mail(data)
    require_short(len(data))
    text = decode(data)
    if "\0" in text and not opens_a_record(text):
        raise MailError(Message("reading.not-text"))
    reader = BodyReader()
    lines = reader.lines_of(text)
    # Lines such as Von: and Betreff: at the very top belong to this mail, and announce no quote.
    lines = dropwhile(lambda line: not line[1].strip() or is_field(line[1]), lines)
    body = reader.read_lines(lines, may_be_wrapped=True)
    return _with_keys(_holding(body), [body.link_key or "", *marks.keys_in(text)])


def read_mail(raw: bytes) -> Envelope:
    """Raises `LimitError`, or another `LineDiceError` for a mail that cannot be taken apart."""
    parts = MailParts(raw)
    message = parts.message
    answered = mime.header(message, "In-Reply-To")
    thread = f"{mime.header(message, 'References')} {answered}"
    replies_to, is_ours = marks.position_in_id(thread), marks.POSITION_HEADER in message
    body, plain, rich = read_parts(parts.texts, BodyReader(replies_to, is_ours=is_ours))

    sender, subject = _one_address(message, "From"), mime.header(message, "Subject")
    message_id, stamp = mime.header(message, "Message-ID"), mime.header(message, marks.STAMP_HEADER)
    recipients = mime.addresses(message, "To", "Cc", marks.ALSO_TO_HEADER)[:_MOST_RECIPIENTS]
    is_opaque = parts.is_opaque or _ENCRYPTED in body.own.lines
    heading = [
        sender,
        message_id or [subject, mime.header(message, "Date"), thread],
        _counted_as_bounce(parts, sender),
        stamp,
    ]
    envelope = _holding(body)
    envelope = envelope._replace(
        own=OwnText() if _ENCRYPTED in body.own.lines else body.own,
        replies_to=replies_to,
        game=marks.game_in_id(thread) or body.game or marks.game_in_subject(subject),
        key=_digest([*heading, _words_of(parts)]),
        former_key=_former_key(heading, body, plain, rich),
        sender=sender,
        sender_name=mime.display_name(message)[:100],
        recipients=tuple(address for address in recipients if len(address) <= _LONGEST_ADDRESS),
        reply_to=_one_address(message, "Reply-To"),
        subject=subject,
        message_id=message_id if re.fullmatch(_MESSAGE_ID, message_id) else "",
        in_reply_to="".join(re.findall(_MESSAGE_ID, answered)[:1]),
        date=_date(message),
        stamp=int(stamp) if re.fullmatch("[0-9]{1,18}", stamp) else 0,
        is_unreadable=is_opaque and not (body.records or body.own.lines and parts.is_opaque),
        knows_talk_is_passed_on=envelope.knows_talk_is_passed_on or marks.has_todays_id(thread),
    )
    envelope = _with_our_headers(_with_automatic_marks(envelope, parts), message)
    texts = [part.text for part in parts.texts]
    quoted = "\n".join([*texts, *parts.enclosed[:_MOST_KEYS]])
    if envelope.is_bounce and not envelope.game:
        envelope = envelope._replace(game=marks.game_in_id(quoted[:_SEARCHED]))
    keys = [
        *re.findall(f"^{marks.KEY_PATTERN}$", mime.header(message, marks.KEY_HEADER)),
        body.link_key or "",
        *marks.keys_in(answered),
        *(key for text in texts[:_MOST_KEYS] for key in marks.keys_in(text)[:1]),
        *marks.keys_in(thread)[::-1],
        *marks.keys_in(f"{quoted}\n{message_id}"),
    ]
    return _with_keys(envelope, keys)


def _holding(body: Body) -> Envelope:
    return Envelope(
        body.records,
        body.own,
        body.link,
        body.quoted_position,
        game=body.game,
        is_from_linedice=body.letter is not None,
        is_take_back=body.letter is not None and body.letter.is_take_back,
        taken_back=body.letter.taken_back if body.letter else None,
        knows_talk_is_passed_on=body.link_key is not None or _tells_of_talk(body.own.letter),
    )


def _tells_of_talk(letter: tuple[str, ...]) -> bool:
    text = "".join("".join(letter).split())
    message = Message("letter.talk-is-passed-on")
    said = filter(None, (language(code).template(message) for code in known_languages()))
    return bool(text) and any("".join(sentence.split()) in text for sentence in said)


def _with_automatic_marks(envelope: Envelope, parts: MailParts) -> Envelope:
    message, bounce = parts.message, bounces.bounce_in(parts, envelope.sender)
    is_marked = bounces.is_marked_automatic(message, envelope.sender)
    is_titled = bounces.is_automatic_subject(envelope.subject)
    is_reply = bounces.is_marked_as_reply(message) or (is_marked and is_titled)
    envelope = envelope._replace(
        is_automatic=is_marked or bounce is not None,
        looks_automatic=is_titled and not is_marked,
        is_out_of_office=is_reply and not bounce and marks.POSITION_HEADER not in message,
        is_from_group=bounces.is_from_group(message),
        is_reaction=bounces.is_reaction(parts, envelope.own.lines),
        # It has only handed our letter back.
        is_from_linedice=envelope.is_from_linedice and not is_marked,
        is_take_back=envelope.is_take_back and not (bounce and is_marked),
    )
    if not bounce:
        return envelope
    return envelope._replace(
        is_bounce=True,
        is_delay=bounce.is_delay,
        is_only_called_a_bounce=not is_marked,
        bounced=bounce.addresses,
        bounced_letter=bounce.letter,
        bounce_reason=bounce.reason,
    )


def _with_our_headers(envelope: Envelope, message: Headers) -> Envelope:
    """What another linedice says in them."""
    taken_back = re.fullmatch(POSITION_PATTERN, mime.header(message, marks.TAKEN_BACK_HEADER))
    seat = mime.header(message, marks.AWAY_SEAT_HEADER)
    return envelope._replace(
        is_from_linedice=envelope.is_from_linedice or marks.POSITION_HEADER in message,
        is_take_back=envelope.is_take_back or marks.TAKE_BACK_HEADER in message,
        taken_back=PositionId.parse(taken_back[0]) if taken_back else envelope.taken_back,
        away=_away(message),
        away_seat=int(seat) - 1 if re.fullmatch("[1-6]", seat) else None,
        note=_note(message),
        sent_for=_one_address(message, marks.SENT_FOR_HEADER),
        talk=marks.talk_in(mime.header(message, marks.TALK_HEADER)),
    )


def _with_keys(envelope: Envelope, found: list[str]) -> Envelope:
    """With these reply keys, and with none left in anything that may be shown to somebody."""
    keys = [key for key in dict.fromkeys(found) if key]
    if not keys:
        return envelope
    pattern = re.compile("|".join(keys[: 10 * _MOST_KEYS]), re.IGNORECASE)

    def hidden(text: str) -> str:
        return pattern.sub("…", marks.without_keys(text))

    return envelope._replace(
        reply_keys=tuple(keys[:_MOST_KEYS]),
        own=envelope.own.changed(hidden),
        subject=hidden(envelope.subject),
        note=hidden(envelope.note),
        bounce_reason=hidden(envelope.bounce_reason),
        talk=tuple((name, hidden(words)) for name, words in envelope.talk),
    )


def _one_address(message: Headers, name: str) -> str | None:
    found = mime.addresses(message, name)
    return found[0] if len(found) == 1 else None


def _words_of(parts: MailParts) -> str:
    """Some senders use one Message-ID twice. White space is left out, since mailboxes change it."""
    digest = hashlib.sha256()
    for part in parts.texts:
        text = part.text.encode(errors="replace")
        digest.update(text.translate(None, b"> \t\n"))
    return digest.hexdigest()


def _digest(identity: list[Any]) -> str:
    return hashlib.sha256(ascii(identity).encode()).hexdigest()


def _date(message: Headers) -> float | None:
    try:
        parsed = parsedate_tz(mime.header(message, "Date")[:100])
        return float(mktime_tz((*parsed[:9], parsed[9] or 0))) if parsed else None
    except (ValueError, OverflowError, IndexError):
        return None


def _note(message: Headers) -> str:
    try:
        return base64.b64decode(mime.header(message, marks.NOTE_HEADER)).decode(errors="ignore")
    except ValueError:
        return ""


def _away(message: Headers) -> tuple[float, float] | None:
    seconds = r"([0-9]{1,11}(?:\.[0-9]{1,9})?)"
    found = re.fullmatch(f"{seconds} {seconds}", mime.header(message, marks.AWAY_HEADER))
    return (float(found[1]), float(found[2])) if found else None


# What is needed only to give a mail the same key as earlier releases stored for it

_BEGINS_LIKE_A_MOVE = re.compile(
    r"(?i)[0-9\W]*+(?:[sx]|[udlr]{2}|out|resign|challenge|aufgeben|straight|gerade|cross|kreuzung"
    r"|(?:up|down|oben|unten|left|right|links|rechts)[a-z]*+)(?![a-z])"
)
_LINES_KEPT, _LONGEST_KEPT = 200, 600


def _former_key(heading: list[Any], body: Body, plain: Body, rich: Body) -> str:
    """Release 1 took the HTML part if it held a move, or if the plain part held nothing."""
    has_move = any(map(is_bare_move, rich.own.lines[:20])) and not body.letter
    chosen = (
        rich if has_move or (rich.records + rich.former_own and not plain.former_own) else plain
    )
    records = [found.piece.text.replace(f"\n{PARAGRAPH_END}", "") for found in chosen.records]
    return _digest([*heading, list(chosen.former_own), records])


def _counted_as_bounce(parts: MailParts, sender: str | None) -> bool:
    """It is a part of a mail's key, which must stay the same now that more bounces are known."""
    message = parts.message
    if bounces.statuses(parts):
        return bool(bounces.statuses(parts, "fail"))
    is_daemon = sender is not None and bounces.is_daemon(message, sender)
    is_notice = is_daemon or bounces.is_report(message)
    is_delay = re.search("(?i)warning|delay|verzöger", mime.header(message, "Subject"))
    return not is_delay and bool(is_notice or mime.addresses(message, "X-Failed-Recipients"))


def _former_own(strips: Iterable[tuple[Strip, bool]], *, may_be_wrapped: bool) -> tuple[str, ...]:
    """The own text as release 1 kept it, given which strips are neither quoted nor announce it."""
    lines: list[str] = []
    above, is_signature = "", False
    for strip, is_own in strips:
        is_signature = is_own and (is_signature or strip.text == "--")
        is_kept = is_own and not (is_signature or strip.record or strip.mark)
        text = strip.text[:_LONGEST_KEPT].strip() if is_kept else ""
        if text and may_be_wrapped and not strip.starts_paragraph and _was_joined(above, text):
            lines[-1] = f"{lines[-1]} {text}"[:_LONGEST_KEPT].strip()
        elif text and len(lines) < _LINES_KEPT:
            lines.append(text)
        elif text:
            break
        above = text
    return tuple(lines)


def _was_joined(above: str, text: str) -> bool:
    if not above or above.endswith((".", "!", "?", ":", ")")):
        return False
    if len(above) + len(text) >= 70 and len(above) <= 80:
        return _BEGINS_LIKE_A_MOVE.match(text) is not None
    return (
        re.fullmatch(r"[^\W\d_]{3,}\.", text) is not None
        and text.islower()
        and above.count(" ") > 3
    )
