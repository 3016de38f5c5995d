"""Bob's replies to Ann in one game, in which he may lay S, X, UL or DL as die 8."""

import email
from email import policy
from functools import cache

from linedice_cli.games.storage import parse
from linedice_cli.i18n import language
from linedice_cli.mail.read.envelope import read_bytes, read_mail
from linedice_cli.mail.read.reply import Situation, meaning_of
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
    """Ann's letter in the language `kind`, or as an earlier release wrote it."""
    if kind.startswith("second-"):
        return (CASES / "letters-2" / f"{kind[-2:]}.eml").read_bytes()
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
    """Put together by hand, which takes a hundredth of the time of the `email` package."""
    fields = {"From": f"{sender} <bob@example.org>", "Subject": subject, **headers}
    head = "".join(f"{name.replace('_', '-')}: {value}\n" for name, value in fields.items())
    parts = [
        f"Content-Type: text/{kind}; charset=utf-8\n\n{text}\n"
        for kind, text in (("plain", plain), ("html", html))
        if text is not None
    ]
    if len(parts) > 1:
        head += 'Content-Type: multipart/alternative; boundary="=b"\n\n'
        parts = [*(f"--=b\n{part}" for part in parts), "--=b--\n"]
    return (head + "".join(parts)).replace("\r\n", "\n").replace("\n", "\r\n").encode()


def meaning(text, code="en", game=GAME, **situation):
    """Of a mail, or of pasted text."""
    envelope = read_mail(text) if isinstance(text, bytes) else read_bytes(text.encode())
    return meaning_of(envelope, Situation(game, "Bob", code, **situation))


def spelt(*items):
    def one(item):
        number = getattr(item, "number", None)
        text = f"{{{item.text}}}" if isinstance(item, Comment) else str(item)
        return text if number is None else f"{number}.{text}"

    return " ".join(map(one, items))


def played(text, code="en", game=GAME):
    return spelt(*meaning(text, code, game).items)


def outcome(text, *where, **situation):
    """`8.DL` for ink, `8.DL in pencil`, or nothing."""
    found = meaning(text, *where, **situation)
    return spelt(*found.items) + " in pencil" * found.is_pencil
