"""Bob's replies to Ann in one game, in which he may lay S, X, UL or DL as die 8."""

import email
from email import policy
from email.message import EmailMessage
from functools import cache

from linedice_cli.games.storage import parse
from linedice_cli.i18n import language
from linedice_cli.mail.read.envelope import read_bytes, read_mail
from linedice_cli.mail.read.meaning import Situation, meaning_of
from linedice_cli.mail.write.letter import Letter
from linedice_cli.mail.write.message import Mailbox, Outgoing, message_bytes
from linedice_cli.notation.compare import position_of
from linedice_cli.notation.parsed import Comment
from tests.helpers import CASES, read

RECORD = read(CASES / "mail" / "local.ldn")
GAME = parse(RECORD).game
POSITION = position_of(parse(RECORD))
SUBJECT = "Re: Line Dice: Ann and Bob [k7m2q9xd]"


@cache
def letter(kind, **details):
    """Ann's letter in the language `kind`, or as release 1 wrote it."""
    if kind not in ("en", "de"):
        return (CASES / "letters-1" / f"{kind}.eml").read_bytes()
    ann, bob = Mailbox("Ann", "ann@example.org"), Mailbox("Bob", "bob@example.org")
    written = Letter(parse(RECORD), 1, language(kind), "Ann", teaches=True, **details)
    return message_bytes(Outgoing(written, ann, [bob], [ann.address], 1_800_000_000))


@cache
def body_of(raw, kind="plain"):
    part = email.message_from_bytes(raw, policy=policy.default).get_body((kind,))
    return part.get_content().replace("\r\n", "\n")


def quoted(text):
    return "".join(f"> {line}\n" for line in text.splitlines())


def mail(plain=None, html=None, sender="Bob", subject=SUBJECT, **headers):
    message = EmailMessage(policy.SMTP.clone(max_line_length=200))
    message["From"], message["Subject"] = f"{sender} <bob@example.org>", subject
    for name, value in headers.items():
        message[name.replace("_", "-")] = value
    message.set_content(html if plain is None else plain, "html" if plain is None else "plain")
    if plain is not None and html is not None:
        message.add_alternative(html, "html")
    return message.as_bytes()


def meaning(text, code="en", game=GAME):
    """Of a mail, or of pasted text."""
    envelope = read_mail(text) if isinstance(text, bytes) else read_bytes(text.encode())
    return meaning_of(envelope, Situation(game, "Bob", code))


def spelt(*items):
    def one(item):
        number = getattr(item, "number", None)
        text = f"{{{item.text}}}" if isinstance(item, Comment) else str(item)
        return text if number is None else f"{number}.{text}"

    return " ".join(map(one, items))


def played(text, code="en", game=GAME):
    return spelt(*meaning(text, code, game).items)
