"""What a mail, a game file or a pasted text holds that bears on games."""

import base64
import hashlib
import re
from email.message import Message as Headers
from email.utils import mktime_tz, parsedate_tz
from itertools import dropwhile
from typing import Any, NamedTuple

from ...errors import MailError
from ...i18n import Message
from ...notation.compare import POSITION_PATTERN, PositionId
from ...notation.decoding import decode
from ...notation.text import Kind, Piece, opens_a_record
from .. import marks
from . import mime
from .alternatives import read_parts
from .announcements import is_field
from .automatic import bounce_in, is_automatic_subject, is_marked_automatic
from .bodies import Body, BodyReader, FoundRecord
from .lines import PARAGRAPH_END
from .mentions import is_bare_move
from .own_text import OwnText
from .parts import MailParts, require_short

__all__ = ["Envelope", "FoundRecord", "OwnText", "read_bytes", "read_mail"]

_HEADER_LINE = rb"[!-9;-~]{1,80}:"
_MAIL_HEADER = rb"(?im)^(?:from|received|message-id|mime-version):"
_POSITIONS = ("link", "quoted_position", "replies_to", "taken_back")
_MOST_RECIPIENTS = 100
_LONGEST_ADDRESS = 320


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
    sent_for: str | None = None
    talk: tuple[tuple[str, str], ...] = ()

    def as_personal(self) -> "Envelope":
        """The mail as it reads if its sender is a player, whose mail is never a bounce."""
        return self._replace(is_bounce=False, is_delay=False, bounced=())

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
        fields["own"] = OwnText.restored(known.get("own", {}))
        return cls(**fields)


def read_bytes(data: bytes) -> Envelope:
    """A mail with its headers, or else a game file or pasted text."""
    head = re.split(rb"\r?\n\r?\n", data[: 1 << 18], maxsplit=1)[0]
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
    return _holding(reader.read_lines(lines, may_be_wrapped=True))


def read_mail(raw: bytes) -> Envelope:
    """Raises only `LimitError`."""
    parts = MailParts(raw)
    message = parts.message
    thread = f"{mime.header(message, 'References')} {mime.header(message, 'In-Reply-To')}"
    replies_to, is_ours = marks.position_in_id(thread), marks.POSITION_HEADER in message
    body, plain, rich = read_parts(parts.texts, BodyReader(replies_to, is_ours=is_ours))
    held = _holding(body)

    senders = mime.addresses(message, "From")
    sender = senders[0] if len(senders) == 1 else None
    subject, message_id = mime.header(message, "Subject"), mime.header(message, "Message-ID")
    recipients = mime.addresses(message, "To", "Cc", marks.ALSO_TO_HEADER)[:_MOST_RECIPIENTS]
    is_bounce, bounced = bounce_in(parts, sender)
    is_automatic = is_bounce or is_marked_automatic(message, sender)
    stamp, seat = (mime.header(message, n) for n in (marks.STAMP_HEADER, marks.AWAY_SEAT_HEADER))
    game = marks.game_in_id(thread) or body.game or marks.game_in_subject(subject)
    if is_bounce and not game:
        game = marks.game_in_id(raw[: 1 << 18].decode("latin-1"))
    taken_back = re.fullmatch(POSITION_PATTERN, mime.header(message, marks.TAKEN_BACK_HEADER))
    is_opaque = parts.is_opaque or "-----BEGIN PGP MESSAGE-----" in body.own.lines
    heading = [
        sender,
        message_id or [subject, mime.header(message, "Date"), thread],
        is_bounce,
        stamp,
    ]
    answered, reply_to = mime.header(message, "In-Reply-To"), mime.addresses(message, "Reply-To")
    texts = [part.text for part in parts.texts]
    tapped = [m for t in texts for m in re.finditer(marks.IN_TEXT, t) if m["link"] and body.link]
    keys = [
        *re.findall(f"^{marks.KEY_PATTERN}$", mime.header(message, marks.KEY_HEADER)),
        *(mark["link_key"] for mark in tapped[:1] if mark["link_key"]),
        *marks.keys_in(answered),
        *(key for text in texts for key in marks.keys_in(text)[:1]),
        *marks.keys_in(thread)[::-1],
        *marks.keys_in(" ".join([*texts, raw[: 1 << 18].decode("latin-1")])),
    ]
    return held._replace(
        reply_keys=tuple(dict.fromkeys(keys))[:10],
        reply_to=reply_to[0] if len(reply_to) == 1 else None,
        in_reply_to="".join(re.findall(r"<[!-;=?-~]{1,200}>", answered)[:1]),
        is_from_group=any(name in message for name in ("List-Id", "List-Post", "X-Original-From")),
        knows_talk_is_passed_on=bool(tapped or keys) or marks.has_todays_id(thread),
        own=OwnText() if "-----BEGIN PGP MESSAGE-----" in body.own.lines else body.own,
        replies_to=replies_to,
        game=game,
        key=_digest([*heading, _words_of(parts)]),
        former_key=_former_key(heading, body, plain, rich),
        sender=sender,
        sender_name=mime.display_name(message)[:100],
        recipients=tuple(address for address in recipients if len(address) <= _LONGEST_ADDRESS),
        subject=subject,
        message_id=message_id if re.fullmatch(r"<[!-;=?-~]{1,200}>", message_id) else "",
        date=_date(message),
        stamp=int(stamp) if re.fullmatch("[0-9]{1,18}", stamp) else 0,
        is_automatic=is_automatic,
        looks_automatic=not is_automatic and is_automatic_subject(subject),
        is_from_linedice=is_ours or (held.is_from_linedice and not is_automatic),
        is_take_back=marks.TAKE_BACK_HEADER in message or (held.is_take_back and not is_bounce),
        taken_back=PositionId.parse(taken_back[0]) if taken_back else held.taken_back,
        away=_away(message),
        away_seat=int(seat) - 1 if re.fullmatch("[1-6]", seat) else None,
        note=_note(message),
        is_bounce=is_bounce,
        bounced=bounced,
        is_unreadable=is_opaque and not (body.records or body.own.lines and parts.is_opaque),
    )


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
    )


def _words_of(parts: MailParts) -> str:
    """Some senders use one Message-ID twice. White space is left out, since mailboxes change it."""
    digest = hashlib.sha256()
    for part in parts.texts:
        text = part.text.encode(errors="replace")
        digest.update(text.translate(None, b"> \t\n"))
    return digest.hexdigest()


def _former_key(heading: list[Any], body: Body, plain: Body, rich: Body) -> str:
    """Release 1 took the HTML part if it held a move, or if the plain part held nothing."""
    has_move = any(map(is_bare_move, rich.own.lines[:20])) and not body.letter
    chosen = (
        rich if has_move or (rich.records + rich.former_own and not plain.former_own) else plain
    )
    records = [found.piece.text.replace(f"\n{PARAGRAPH_END}", "") for found in chosen.records]
    return _digest([*heading, list(chosen.former_own), records])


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
