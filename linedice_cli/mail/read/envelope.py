"""What a mail, a game file or a pasted text holds that bears on games."""

import base64
import hashlib
import re
from email.message import Message as Headers
from email.utils import mktime_tz, parsedate_tz
from itertools import dropwhile
from typing import Any, NamedTuple

from ...errors import MailError
from ...i18n import Message, known_languages, language
from ...notation.compare import POSITION_PATTERN, PositionId
from ...notation.decoding import decode
from ...notation.text import Kind, Piece, opens_a_record
from ...notation.vocabulary import is_bare_move
from .. import marks
from . import bounces, mime
from .bodies import Body, BodyReader, FoundRecord, read_parts
from .mime import MailParts, require_short
from .older import counted_as_bounce
from .own_text import OwnText
from .quotes import is_field
from .strips import PARAGRAPH_END

__all__ = ["Envelope", "FoundRecord", "OwnText", "read_bytes", "read_mail"]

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
        counted_as_bounce(parts, sender),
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
