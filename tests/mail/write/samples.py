"""Letters for tests, and the ways in which a mail program shows them."""

import base64
import email
import re
from urllib.parse import parse_qs, urlsplit

from lxml import html

from linedice_cli.games.storage import parse
from linedice_cli.i18n import language
from linedice_cli.mail.read.html import html_as_text
from linedice_cli.mail.write.blocks import Medium
from linedice_cli.mail.write.bodies import HtmlWriter, plain_body
from linedice_cli.mail.write.letter import Letter
from linedice_cli.mail.write.message import Mailbox, Outgoing, message_bytes
from linedice_cli.notation.record import write
from tests.helpers import CASES, random_record, read
from tests.servers import READING

KEY = "abcdefgh23456"
NOW = 1_798_190_000.25
LOCAL = read(CASES / "mail" / "local.ldn")
HEAD = '[LineDice 1]\n[Game "k7m2q9xd"]\n'
ANN_AND_BOB = HEAD + '[Player "Ann" "ann@example.org"]\n[Player "Bob" "bob@example.org"]\n'
FIRST = LOCAL[: LOCAL.index("1.X")] + "1.S {Fancy a game?}"
WIDEST = ANN_AND_BOB + "S " * 35
MUST_BLUFF = HEAD + '[Player "Ann" 1DR 2S] [Player "Bob" 3UL] [Rules "bluff"] S UL-U S'
COVERED = HEAD + (
    '[Player "Ann" "ann@example.org" 2S] [Player "Bob" "bob@example.org" 2UL]\n'
    '[Player "Cy" "cy@example.org" 2DR] [Rules "covered"] 1.S'
)


def random_game(seed, players=2, dice_laid=36, **options):
    record = random_record(seed, players, dice_laid, **options)
    record.header = record.header._replace(id="k7m2q9xd", tags=())
    return write(record)


SIX = random_game(4, 6, 14).replace("Flo", "Florentine Müller-Lüdenscheidt")


def mail_of(text, code="en", viewer=None, reply_to=("ann@example.org",), **details):
    """From Ann to Bob, and for the player to move."""
    record = parse(text)
    viewer = (record.next_seat or 0) if viewer is None else viewer
    letter = Letter(record, viewer, language(code), "Ann", **details)
    to = [Mailbox(record.game.name(1), "bob@example.org")]
    return Outgoing(letter, Mailbox("Ann", "ann@example.org"), to, [*reply_to], NOW)


def received(mail):
    return email.message_from_bytes(message_bytes(mail), policy=READING)


def part(mail, kind="plain"):
    message = received(mail) if isinstance(mail, Outgoing) else mail
    return message.get_body((kind,)).get_content().replace("\r\n", "\n")


def taps(mail):
    """What each link writes."""
    links = html.fromstring(part(mail, "html")).xpath("//a/@href")
    return [parse_qs(urlsplit(link).query)["body"][0] for link in links]


def texts_of(mail):
    """As text: the plain part, the HTML part, and the two forms that are pasted."""
    letter = mail.letter
    medium = Medium(is_html=True, is_pasted=True, can_reply=True)
    pasted = HtmlWriter(letter.language, medium, lambda _: "", mail.reply_link)
    message = received(mail)
    return [
        part(message),
        html_as_text(part(message, "html")),
        plain_body(letter.blocks(Medium(is_pasted=True)), letter.language),
        html_as_text(pasted.body(letter.blocks(medium))),
    ]


def as_shown(mail):
    """The HTML part with its pictures in place."""
    message = received(mail)
    page = part(message, "html")
    for picture in filter(lambda one: one["Content-ID"], message.walk()):
        data = base64.b64encode(picture.get_content()).decode()
        page = page.replace(f"cid:{picture['Content-ID'][1:-1]}", f"data:image/png;base64,{data}")
    return page


def without_pictures(page):
    return re.sub('src="[^"]*"', 'src="cid:blocked"', page)


def in_dark_webmail(page):
    """Only the body is kept, and set into a page with colours of its own."""
    body = re.search("(?s)<body[^>]*>(.*)</body>", page)[1]
    frame = '<!DOCTYPE html><meta charset="utf-8"><body style="background:#121212;color:#e8e8e8">'
    return frame + body
