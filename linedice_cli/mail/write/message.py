"""A letter or a bulletin as a message, with its headers and parts."""

import base64
import hashlib
import re
import secrets
from collections.abc import Iterable
from contextlib import suppress
from email import policy
from email.headerregistry import Address, BaseHeader, HeaderRegistry
from email.message import EmailMessage
from email.utils import formatdate
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote

from ...addresses import ascii_domain
from ...draw.pictures import bounds, shapes_of
from ...draw.raster import png
from ...draw.text import printable
from ...errors import MailError
from ...i18n import Message, listed
from ...notation.compare import position_of
from .. import marks
from .blocks import Medium, Picture
from .bodies import HtmlWriter, picture_crop, plain_body
from .letter import Bulletin, Letter, occasion

_NO_DOMAIN = "linedice.invalid"
# At 78 columns, a long Message-ID would be written as encoded words, which breaks threads.
_ID_POLICY = policy.SMTP.clone(max_line_length=998)
_LONGEST_NOTE = 1200
# Servers limit a header's size. The text of the letter has all of the talk.
_MOST_TALK = 5
_LONGEST_EVENT = 60
_ID_HEADERS = (
    "message-id",
    "in-reply-to",
    "references",
    "content-id",
    marks.POSITION_HEADER.lower(),
    marks.SENT_FOR_HEADER.lower(),
    marks.TAKEN_BACK_HEADER.lower(),
)


class _HeaderTypes(HeaderRegistry):
    """A message parses its parts' types anew at each look, which is most of the cost of writing."""

    def __call__(self, name: str, value: str) -> BaseHeader:
        return _part_header(name, value) if name.startswith("Content-") else _HEADER(name, value)


_HEADER = HeaderRegistry()
_part_header = lru_cache(256)(_HEADER)


class _Policy(policy.EmailPolicy):
    def fold_binary(self, name: str, value: str) -> bytes:
        if name.lower() in _ID_HEADERS:
            return _ID_POLICY.fold_binary(name, value)
        return super().fold_binary(name, value)


_POLICY = _Policy(linesep="\r\n", cte_type="7bit", header_factory=_HeaderTypes())


class Mailbox(NamedTuple):
    name: str
    address: str


class Outgoing(NamedTuple):
    letter: Letter | Bulletin
    sender: Mailbox | None
    to: list[Mailbox]
    reply_to: list[str]
    now: float
    """Seconds since 1970."""
    message_id: str | None = None
    """Given to repeat a mail; else a new one is made."""
    in_reply_to: str | None = None
    """The reader's own Message-ID and nobody else's, which might hold a key."""
    is_automatic: bool = False
    also_to: tuple[str, ...] = ()
    """Who gets a message of their own with this position, so that nobody passes it on again."""
    away: tuple[float, float] | None = None
    """When a holiday began and when it ends."""
    away_seat: int | None = None
    """Whose it is."""
    has_buttons: bool = True
    is_answer: bool = False
    """Whether automatic mail answers a mail of its reader's (RFC 3834)."""
    sent_for: str | None = None
    """The writer's address in the game, where From has to be the account's."""

    @property
    def subject(self) -> str:
        """The same for all of a reader's mail in a game, also when a deal draws the seats."""
        if isinstance(self.letter, Bulletin):
            return _header_text(self.letter.language(self.letter.subject))
        header = self.letter.record.header
        names = sorted((player.name for player in header.setup.players), key=str.casefold)
        about, event, number = listed(names), header.tag("Event"), header.tag("Round")
        if self.letter.names_round and event:
            event, number = event[:_LONGEST_EVENT], number and number[:_LONGEST_EVENT]
            about = Message("letter.subject", event=occasion(event, number), names=about)
        return marks.subject(_header_text(self.letter.language(about)), header.id or "")

    @property
    def reply_addresses(self) -> list[str]:
        """Those that can be written to. The others must not keep the letter from its reader."""
        return _writable(self.reply_to)

    def reply_link(self, text: str) -> str:
        return mailto(self.reply_addresses, f"Re: {self.subject}", text)


def wire_address(address: str) -> str:
    """The address as SMTP takes it. Refuses text from a record that is not just an address."""
    local, _, domain = address.rpartition("@")
    domain = ascii_domain(domain) or ""
    is_plain = (
        re.fullmatch(r"[\w!#$%&'*+/=?^`{|}~.-]{1,64}", local, re.ASCII)
        and all(re.fullmatch("[a-z0-9][a-z0-9-]{0,62}", label) for label in domain.split("."))
        and "=?" not in local
    )
    if not is_plain or len(domain) > 253:
        raise MailError(Message("letter.not-an-address", address=address[:80]))
    return f"{local}@{domain}"


def mailto(addresses: Iterable[str], subject: str, text: str = "") -> str:
    """RFC 6068, which wants each line break as CRLF."""
    to = ",".join(quote(address, safe="@") for address in addresses)
    body = quote(re.sub(r"\r?\n", "\r\n", text), safe="")
    return f"mailto:{to}?subject={quote(subject, safe='')}" + (body and f"&body={body}")


def new_message_id(mail: Outgoing) -> str:
    """It holds the reader's key, so that any reply brings that back."""
    letter = mail.letter
    position = position_of(letter.record) if isinstance(letter, Letter) else None
    domain = _address(mail.sender).domain if mail.sender else _NO_DOMAIN
    return marks.message_id(position, domain, letter.key)


def message_bytes(mail: Outgoing, *, as_draft: bool = False) -> bytes:
    sender = mail.sender and _address(mail.sender)
    message = EmailMessage(_POLICY)
    if sender:
        message["From"] = sender
    if mail.to:
        message["To"] = tuple(map(_address, mail.to))
    if (replies := mail.reply_addresses) and replies != [sender and sender.addr_spec]:
        message["Reply-To"] = tuple(_address(Mailbox("", address)) for address in replies)
    message["Subject"] = mail.subject
    message["Date"] = formatdate(mail.now, localtime=True)
    message["Message-ID"] = mail.message_id or new_message_id(mail)
    if isinstance(mail.letter, Letter):
        headers = _game_headers(mail, mail.letter)
    else:
        keyed = mail.letter.key and marks.message_id(None, _NO_DOMAIN, mail.letter.key)
        references = " ".join(filter(None, (keyed, mail.in_reply_to)))
        headers = {"In-Reply-To": mail.in_reply_to, "References": references}
    headers[marks.KEY_HEADER] = mail.letter.key
    headers[marks.STAMP_HEADER] = str(round(mail.now * 1e6))
    if mail.is_automatic:
        headers["Auto-Submitted"] = "auto-replied" if mail.is_answer else "auto-generated"
        headers["X-Auto-Response-Suppress"] = "All"
    if as_draft:
        # Makes Outlook open the file ready to send.
        headers["X-Unsent"] = "1"
    for name, value in headers.items():
        if value:
            message[name] = value
    _add_parts(message, mail)
    # Left to itself, the library compiles a pattern for each.
    for part in filter(EmailMessage.is_multipart, message.walk()):
        part.set_boundary(f"=_{secrets.token_hex(12)}")
    return message.as_bytes()


def _game_headers(mail: Outgoing, letter: Letter) -> dict[str, str | None]:
    position = position_of(letter.record)
    thread, note = marks.thread_id(position.game), letter.note.encode()[:_LONGEST_NOTE]
    talk = tuple((name, words[:_LONGEST_NOTE]) for name, words in letter.talk[-_MOST_TALK:])
    # Some providers replace the Message-ID, and the key in it.
    keyed = letter.key and marks.thread_id(f"{position.game}.k{letter.key}")
    return {
        "In-Reply-To": mail.in_reply_to or thread,
        "References": " ".join(filter(None, (thread, keyed, mail.in_reply_to))),
        marks.POSITION_HEADER: str(position),
        marks.ALSO_TO_HEADER: ", ".join(_writable(mail.also_to)),
        marks.TAKE_BACK_HEADER: "yes" if letter.taken_back else None,
        marks.TAKEN_BACK_HEADER: str(letter.taken_back) if letter.taken_back else None,
        marks.AWAY_HEADER: " ".join(str(int(time)) for time in mail.away or ()),
        marks.AWAY_SEAT_HEADER: None if mail.away_seat is None else str(mail.away_seat + 1),
        marks.SENT_FOR_HEADER: "".join(_writable(filter(None, [mail.sent_for]))),
        marks.TALK_HEADER: marks.talk_header(talk),
        marks.NOTE_HEADER: " ".join(base64.encodebytes(note).decode().split()),
    }


def _add_parts(message: EmailMessage, mail: Outgoing) -> None:
    letter, language = mail.letter, mail.letter.language
    pictures: dict[str, bytes] = {}

    def embed(picture: bytes) -> str:
        name = f"{hashlib.sha256(picture).hexdigest()[:16]}@{_NO_DOMAIN}"
        pictures[name] = picture
        return f"cid:{name}"

    text = plain_body(letter.blocks(Medium()), language)
    message.set_content(text, cte=None if text.isascii() else "quoted-printable")

    medium = Medium(is_html=True, can_reply=bool(mail.has_buttons and mail.reply_addresses))
    blocks = letter.blocks(medium)
    page = HtmlWriter(language, medium, embed, mail.reply_link).body(blocks, "letter.html")
    message.add_alternative(page, subtype="html", cte="quoted-printable")
    rich = message.get_body(("html",))
    assert isinstance(rich, EmailMessage)
    for name, picture in pictures.items():
        rich.add_related(picture, "image", "png", cid=f"<{name}>", disposition="inline")
    if pictures:
        rich.set_param("type", "text/html")

    name = "table"
    if isinstance(letter, Letter):
        name, record = position_of(letter.record).game, letter.record_text().encode()
        message.add_attachment(record, "application", "octet-stream", filename=f"{name}.ldn")
    for block in blocks:
        if isinstance(block, Picture) and not picture_crop(block.scene).is_whole:
            whole = png(shapes_of(block.scene), bounds([block.scene]))
            message.add_attachment(whole, "image", "png", filename=f"{name}.png")


def _writable(addresses: Iterable[str]) -> list[str]:
    found = []
    for address in addresses:
        with suppress(MailError):
            found.append(wire_address(address))
    return list(dict.fromkeys(found))


def _address(box: Mailbox) -> Address:
    local, _, domain = wire_address(box.address).rpartition("@")
    name = _header_text(box.name)
    # Python's folding of a long name can lose its quotes, which would let it add an address.
    is_safe = len(name.encode()) <= 30 and not re.search(r'[<>@,;:"\\()\[\]]', name)
    return Address(name if is_safe else "", local, domain)


def _header_text(text: str) -> str:
    """`=?` would be read as the start of an encoded word, which can hold anything."""
    return printable(" ".join(text.replace("=?", "= ?").split()))
