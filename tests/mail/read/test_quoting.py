"""Replies in the shapes that mail programs give them. These are model-written, not captured."""
# ruff: noqa: E501

import textwrap
from html import escape

import pytest

from linedice_cli.mail import marks
from linedice_cli.mail.marks import packed
from linedice_cli.mail.read.envelope import read_bytes, read_mail
from linedice_cli.mail.read.html import html_as_text
from tests.mail.read.reading import (
    POSITION,
    RECORD,
    body_of,
    letter,
    mail,
    meaning,
    played,
    quoted,
)

# Our own mail never has a move on a line of its own. This one does, to show a missed quote.
ORIGINAL = f"Answer like this:\n8.S\n\n{RECORD}"
HTML = "".join(f"<div>{escape(line) or '<br>'}</div>" for line in ORIGINAL.splitlines())
ANN = "Ann <ann@example.org>"

PLAIN_STYLES = {
    "gmail": f"MOVE\n\nOn Thu, Dec 24, 2026 at 9:00 AM {ANN}\nwrote:\n\n{quoted(ORIGINAL)}",
    "gmail-de": "MOVE\n\nAm Do., 24. Dez. 2026 um 09:00 Uhr schrieb Ann <\nann@example.org>:\n\n"
    + ORIGINAL,
    "gmail-android-de": f"MOVE\n\n{ANN} schrieb am Do., 24. Dez. 2026,\n09:00:\n\n{ORIGINAL}",
    "gmail-android-de-below": f"{ANN} schrieb am Do., 24. Dez. 2026,\n09:00:\n\n{quoted(ORIGINAL)}\nMOVE",
    "gmail-below": f"On Thu, Dec 24, 2026, Ann <ann@example.org\n> wrote:\n{quoted(ORIGINAL)}\nMOVE",
    "outlook": f"MOVE\n\nGet Outlook for iOS<https://example.org>\n{'_' * 32}\nFrom: {ANN}\nSent: Thursday\nTo: Bob\nSubject: Line Dice\n\n{ORIGINAL}",
    "outlook-de": f"MOVE\n\n-----Ursprüngliche Nachricht-----\nVon: {ANN}\nAn: Bob\n\n{ORIGINAL}",
    "outlook-bold": f"MOVE\n\n*From:* {ANN}\n\n*Sent:* Thursday\n\n{ORIGINAL}",
    "apple": f"MOVE\n\nSent from my iPhone\n\n> On 24 Dec 2026, {ANN} wrote:\n> \n> \ufeff{quoted(ORIGINAL)[2:]}",
    "apple-de": f"\ufeffMOVE\n\nVon meinem iPhone gesendet\n\n> Am 24.12.2026 schrieb {ANN}:\n{quoted(ORIGINAL)}",
    "thunderbird-below": f"Am 24.12.26 um 09:00 schrieb Ann:\n{quoted(ORIGINAL)}\nMOVE\n\n-- \nUL",
    "thunderbird-inline": f"On 12/24/26, Ann wrote:\n> Hello\nMOVE\n{quoted(ORIGINAL)}",
    "yahoo": f" MOVE\n    On Thursday, December 24, 2026, {ANN} wrote:  \n \n {ORIGINAL}",
    "yahoo-de": f" MOVE\n    Am Donnerstag, 24. Dezember 2026 hat {ANN} Folgendes geschrieben:  \n{ORIGINAL}",
    "gmx": f"MOVE\n\u00a0\n\u00a0\nGesendet:\u00a0Donnerstag\nVon:\u00a0{ANN}\nAn:\u00a0Bob\n{ORIGINAL}",
    "samsung": f"MOVE\n-------- Original message --------\n{ORIGINAL}",
    "samsung-glued": f"MOVEVon meinem Samsung Galaxy Smartphone gesendet.-------- Ursprüngliche Nachricht --------Von: {ANN} Datum: 24.12.26 {ORIGINAL}",
    "yahoo-glued": f" MOVE    On Thursday, December 24, 2026, 9:00 AM, {ANN} wrote:  {ORIGINAL}",
    "japanese": f"MOVE\n\n2026年12月24日(木) 9:00 {ANN}:\n{ORIGINAL}",
    "finnish-below": f"to 24. jouluk. 2026 klo 9.00 Ann (ann@example.org) kirjoitti:\n\n{quoted(ORIGINAL)}\nMOVE",
    "welsh-below": f"Ysgrifennodd Ann:\n{quoted(ORIGINAL)}\nMOVE",
    "outlook-ru": f"MOVE\n\nОт: {ANN}\nОтправлено: 24 декабря 2026 г. 9:00\nКому: Bob\nТема: Line Dice\n\n{ORIGINAL}",
    "outlook-hu-bold": f"MOVE\n\n*Feladó:* {ANN}\n\n*Küldve:* 2026. december 24. 9:00\n\n*Tárgy:* Line Dice\n\n{ORIGINAL}",
    "outlook-wrapped": f"MOVE\n\n  *From:* Ann [mailto:\n  ann@example.org]\n  *Sent:* Thursday\n\n{ORIGINAL}",
    "windows-mail-el": f"MOVE\n\nΑπό: Ann\nΣτάλθηκε: 24 Δεκεμβρίου 2026 9:00\nΠρος: Bob\n\n{ORIGINAL}",
    "dashed": f"MOVE\n\n------On 12/24/2026, Ann wrote-----\n\n{ORIGINAL}",
    "notes": f"MOVE\n\nFrom:   {ANN}\nTo:     Bob\nDate:   24.12.2026 09:00\n\n{ORIGINAL}",
    "pgp": f"-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\nMOVE\n\n{quoted(ORIGINAL)}\n-----BEGIN PGP SIGNATURE-----\n\niQEz/UL+DR\n-----END PGP SIGNATURE-----",
    "rewrapped": "MOVE\n\n" + quoted(quoted(textwrap.fill(RECORD, 30))),
    "below-a-cut-quote": f"{quoted(RECORD)}{quoted(RECORD[:-20])}\nMOVE",
}
HTML_STYLES = {
    "gmail": f'<div dir="ltr">MOVE</div><br><div class="gmail_quote"><div class="gmail_attr">On Thu, Ann wrote:<br></div><blockquote class="gmail_quote">{HTML}</blockquote></div>',
    "outlook": f'<html><head><style>p {{margin:0}}</style></head><body><p class=MsoNormal>MOVE<o:p></o:p></p><hr><div id="divRplyFwdMsg"><b>Von:</b> Ann<br><b>Gesendet:</b> heute</div>{HTML}',
    "apple": f'<body dir="auto">MOVE<br><div><br><blockquote type="cite">{HTML}</blockquote></div>',
    "thunderbird": f'<div class="moz-cite-prefix">Ann schrieb:<br></div><blockquote type="cite"><pre>{escape(ORIGINAL)}</pre></blockquote><p>MOVE<br></p>',
    "yahoo": f'<div><div>MOVE</div></div><div id="yahoo_quoted_1" class="ydp1yahoo_quoted">{HTML}</div>',
    "gmx": f'<div>MOVE&nbsp;<div name="quote"><div name="quoted-content">{HTML}</div></div></div>',
    "deeply-nested": f"{'<div>' * 5000}MOVE<blockquote>{HTML}",
}


LETTERS = ["en", "de", "first"]
STYLES = [*(("plain", s) for s in PLAIN_STYLES), *(("html", s) for s in HTML_STYLES)]


@pytest.mark.parametrize("move", ["8.DL", "S", ""])
@pytest.mark.parametrize(("part", "style"), STYLES)
def test_only_the_senders_own_move_is_read(part, style, move):
    text = (PLAIN_STYLES if part == "plain" else HTML_STYLES)[style].replace("MOVE", move)
    raw = mail(**{part: text})
    envelope = read_mail(raw)
    assert envelope.own.lines == ((move,) if move else ())
    assert played(raw) == move
    found = envelope.records[0]
    assert found.piece.text.split() == RECORD.split() and found.is_quoted


@pytest.mark.parametrize("kind", LETTERS)
@pytest.mark.parametrize("between", ["", "§§ ∞ §§\n", "Ann a dit quelque chose\n\n", "-----\n"])
@pytest.mark.parametrize("form", ["plain", "html", "html as plain", "rewrapped"])
def test_our_letter_is_known_however_it_is_announced(kind, between, form):
    text = body_of(letter(kind))
    rich = body_of(letter(kind), "html")

    def reply(own):
        if form == "html":
            return mail(html=f"<div>{own}</div><br><div>{between}</div>{rich}")
        below = {"plain": text, "html as plain": html_as_text(rich)}.get(form)
        below = below or "\n".join(textwrap.fill(line, 30) for line in text.splitlines())
        return mail(f"{own}\n\n{between}{below}")

    assert played(reply("DL")) == "DL"
    unsure = meaning(reply("Thinking."))
    assert (unsure.items, unsure.doubt, unsure.likely) == ((), None, None)
    envelope = read_mail(reply("Thinking."))
    assert envelope.own.lines[0] == "Thinking." and not envelope.is_from_linedice
    assert envelope.quoted_position == (None if kind == "first" else POSITION)


@pytest.mark.parametrize("kind", LETTERS)
@pytest.mark.parametrize("start", ["Ann said:", "______", "甲：Ann\n乙：Bob", "Ann a dit ceci :"])
def test_a_move_in_an_older_mail_above_our_letter_is_not_played(kind, start):
    assert not played(mail(f"Thinking.\n\n{start}\n\n8.UL\n\n{body_of(letter(kind))}"))


@pytest.mark.parametrize(("kind", "move"), [("en", "8.DL"), ("de", "8.DL"), ("first", "")])
def test_the_top_line_shows_where_the_own_text_ends(kind, move):
    assert played(mail(f"Hi Ann,\n\nall is well.\n\n8.DL\n\n{body_of(letter(kind))}")) == move


@pytest.mark.parametrize("kind", LETTERS)
@pytest.mark.parametrize(("typed", "move"), [("8.DL", "8.DL"), ("DL", "")])
def test_only_a_numbered_move_counts_below_a_letter_without_marks(kind, typed, move):
    assert played(mail(f"Ann wrote:\n{body_of(letter(kind))}\n{typed}")) == move


@pytest.mark.parametrize("kind", LETTERS)
def test_a_letter_that_is_cut_short_is_still_left_out(kind):
    text = body_of(letter(kind))
    assert played(mail(f"DL\n\n{text[: text.index('[LineDice') - 200]}")) == "DL"


@pytest.mark.parametrize(
    "start",
    ["-----Oprindelig meddelelse-----", "2026년 12월 24일, Ann님이 작성:", "Fra: Ann\nTil: Bob"],
)
def test_a_quote_that_holds_nothing_of_ours_is_suspected_by_its_shape(start):
    assert played(f"Thinking.\n\n{start}\n\n8.UL") == ""
    assert played(f"Hi Ann,\n\nDL\n\n{start}\n\nHow are you?") == "DL"


def test_the_topmost_letter_is_the_one_that_is_answered():
    older = POSITION._replace(entries=5)
    letters = [
        f"{marks.top_line(p.game)}\n8.S\n{marks.bottom_line(p)}\n" for p in (POSITION, older)
    ]
    envelope = read_mail(mail(f"DL\n\n{quoted(letters[0] + quoted(letters[1]))}", subject="Re:"))
    assert (envelope.quoted_position, envelope.game) == (POSITION, POSITION.game)


def test_talk_of_the_game_is_not_taken_for_a_letter():
    assert not played("8.UL\n\nLine Dice #k7m2q9xd is fun. Oops, I meant DL")


def test_a_packed_record_is_found_in_a_quote():
    (found,) = read_bytes(f"DL\n\n{quoted(packed(RECORD))}".encode()).records
    assert (found.piece.text, found.is_quoted) == (RECORD.strip(), True)


@pytest.mark.parametrize(
    ("text", "own"),
    [
        ("8.DL\n-- \nBob\nUL Logistics", ["8.DL"]),
        ("8.DL\n-- \nBob\nP.S. Oops", ["8.DL", "P.S. Oops"]),
        ("Sent from my iPhone X\n8.DL", ["8.DL"]),
        ("8.DL\nSent from my phone. Oops, UL", ["8.DL", "Sent from my phone. Oops, UL"]),
        ("8.DL\nThe card was sent from Rome", ["8.DL", "The card was sent from Rome"]),
        ("DLEnvoyé de mon iPhone", ["DL"]),
        ("8.DLPoslano s telefona", ["8.DL", "Poslano s telefona"]),
        ("~~8.UL~~ 8\u0336.\u0336S\u0336 8.DL", ["8.DL"]),
        ("8.DL [image: 🙂] <https://example.org/UL>", ["8.DL"]),
        (
            "8.DL\n\nThis mail is confidential. If you have received it by mistake, please\n"
            "ignore it.",
            ["8.DL"],
        ),
        ("Am 24. war keine Zeit.\n8.DL\nAnn schrieb:\n8.S", ["Am 24. war keine Zeit.", "8.DL"]),
        ("Von: Bob\nGesendet: heute\nBetreff: Line Dice\n\n8.DL", ["8.DL"]),
        ("8.UL\nEdit 24.12.2026 10:30:\nno, DL", ["8.UL", "Edit 24.12.2026 10:30:", "no, DL"]),
        ("8.UL\nTel: 123\nMail: b@b.org\nPS: DL", ["8.UL", "Tel: 123", "Mail: b@b.org", "PS: DL"]),
        (
            "8.UL\nNo, the straight one, sorry about that dear\nAnn wrote:\n> a",
            ["8.UL", "No, the straight one, sorry about that dear"],
        ),
        (
            "CAUTION: This email originated from outside. Do not open attachments from it.\n\nDL",
            ["DL"],
        ),
        (
            "DL\nBob\nIf this reached you by mistake, then you are not the\n"
            "intended recipient, and we ask that you delete and\nignore it.\nPS: Hello",
            ["DL", "Bob", "PS: Hello"],
        ),
        ("Legal moves:\n8.DL (down-left, leads down)", []),
    ],
)
def test_own_text(text, own):
    assert list(read_bytes(text.encode()).own.lines) == own


@pytest.mark.parametrize(
    "body",
    [
        "8.DL\r\n\r\n(answers position {})\r\n",
        "8.DL(answers position {})",
        "8.DL++(answers+position+{})+",
        "8.DL%0D%0A%0D%0A(answers%20position%20{})%0D%0A",
        "    8.DL\n\n    (answers position\n{})",
        "8.DL (answers position {})Sent from my iPhone",
        "8.DL (answers position {})Bob Miller",
    ],
)
def test_a_link_survives_what_mail_programs_do_to_it(body):
    raw = mail(body.format(POSITION))
    assert (read_mail(raw).link, played(raw)) == (POSITION, "8.DL")


def test_a_quoted_link_names_nothing():
    raw = mail("Did you get it?\n\n" + quoted(f"8.DL\n{marks.answer_line(POSITION)}"))
    assert (read_mail(raw).link, played(raw)) == (None, "")


@pytest.mark.parametrize(
    ("plain", "html", "move"),
    [
        ("8.DLSent from my phone", "<div>8.DL</div>Sent from my phone", "8.DL"),
        ("8.DLSent from my phone", "<div>8.DL</div>Sent", "8.DL"),
        ("Hi Ann,dlbob", "Hi Ann,<br>dl<br>bob", "DL"),
        ("1. DL", "<ol start=8><li>DL</ol>", "8.DL"),
        ("", '<div style="white-space: pre-wrap">8.DL\n\nBob</div>', "8.DL"),
        ("8.DL", "<br>", "8.DL"),
        ("8.UL 8.DL", "<del>8.UL</del> 8.DL", "8.DL"),
        ("8.UL\nDL", '<span style="text-decoration: line-through">8.UL</span><br>DL', "DL"),
        ("8.UL", "<s>8.UL</s>", ""),
        (
            "DL\nAnn's older mail, with UL in it",
            "DL<blockquote>Ann's older mail, with UL in it",
            "DL",
        ),
        ("x", '<img alt="😘" src="cid:a"> x', ""),
        ("DL", '<blockquote style="margin:0 0 0 40px;border:none">DL</blockquote>', "DL"),
    ],
)
def test_the_html_counts_where_the_plain_part_has_lost_something(plain, html, move):
    assert played(mail(plain, html)) == move


@pytest.mark.parametrize(
    ("plain", "html"),
    [("8.S", "8.DL"), ("8.DL", "Thinking."), ("Thinking.", "8.DL"), ("8.DL\nOops", "8.DL")],
)
def test_parts_that_disagree_are_asked_about(plain, html):
    found = meaning(mail(plain, html))
    assert (found.items, found.doubt.id) == ((), "reply.parts-disagree")


@pytest.mark.parametrize(
    ("charset", "encoding"),
    [
        ("us-ascii", "cp1252"),
        ("utf-8", "cp1252"),
        ("iso-8859-1", "utf-8"),
        ("iso-8859-15", "iso-8859-15"),
        ("macintosh", "mac-roman"),
        ("utf-16", "utf-16"),
        ("base64", "utf-8"),
        ("no such thing", "cp1252"),
    ],
)
def test_an_unknown_or_wrong_charset(charset, encoding):
    head = f'From: bob@example.org\nContent-Type: text/plain; charset="{charset}"\n\n'
    assert (
        read_mail(head.encode() + RECORD.encode(encoding)).records[0].piece.text == RECORD.strip()
    )


@pytest.mark.parametrize(
    "talk", ["No, belay all that. Write to me at ann@home.org", "See you on 12 June 2026 at 19:00"]
)
@pytest.mark.parametrize(
    "attribution",
    [
        "On Friday, Ref <ref@example.org> wrote:",
        "On Sun, Jun 14, 2026 at 7:19 AM Ref <\nref@example.org> wrote:",
        "\nAm 14.06.26 um 07:19 schrieb Ref:",
    ],
)
def test_the_senders_last_line_is_not_the_start_of_an_attribution(talk, attribution):
    found = meaning(mail(f"8.S\n{talk}\n{attribution}\n> Your turn."))
    assert found.lines == ("8.S", talk) and found.is_pencil
