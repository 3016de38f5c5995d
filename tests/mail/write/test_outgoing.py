"""Headers, parts and addresses."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest
from lxml import html

from linedice_cli.errors import MailError
from linedice_cli.games.storage import parse
from linedice_cli.i18n import Message, language
from linedice_cli.mail import marks
from linedice_cli.mail.write.letter import Bulletin
from linedice_cli.mail.write.message import Mailbox, message_bytes, wire_address
from linedice_cli.notation.compare import position_of
from tests.mail.write.samples import (
    ANN_AND_BOB,
    FIRST,
    KEY,
    LOCAL,
    SIX,
    mail_of,
    part,
    received,
    taps,
    texts_of,
)


def test_the_message():
    mail = mail_of(LOCAL)
    message, text = received(mail), part(mail)
    assert (message["From"], message["To"]) == ("Ann <ann@example.org>", "Bob <bob@example.org>")
    assert message["Subject"] == "Line Dice: Ann and Bob [k7m2q9xd]"
    assert mail_of(FIRST, "de").subject == "Line Dice: Ann und Bob [k7m2q9xd]"
    assert message["Date"].datetime.timestamp() == 1_798_190_000
    assert message[marks.STAMP_HEADER] == "1798190000250000" and message["Reply-To"] is None
    for words in ("Ann laid 7.DR (down-right)", "[?]", "3xUR (up-right)", "8.DL (down-left", LOCAL):
        assert words in text
    assert [one.get_content() for one in message.iter_attachments()] == [LOCAL.encode()]


@pytest.mark.parametrize("code", ["en", "de"])
@pytest.mark.parametrize("game", [FIRST, SIX])
def test_it_uses_nothing_that_big_mail_programs_drop(game, code):
    mail = mail_of(game, code, teaches=True)
    raw, page = message_bytes(mail), part(mail, "html")
    assert raw.isascii() and max(map(len, raw.splitlines())) <= 78
    assert max(map(len, part(mail).splitlines())) <= 78
    assert not re.search("<details|<svg|data:|<script|flex|grid|position:|var\\(", page)
    # Gmail cuts off what is longer.
    assert len(page.encode()) < 100_000
    related = next(one for one in received(mail).walk() if one.get_content_subtype() == "related")
    assert related.get_param("type") == "text/html"


def test_pictures_are_inline_and_each_link_shows_its_die():
    message = received(mail_of(LOCAL))
    page = html.fromstring(part(message, "html"))
    inline = {f"cid:{one['Content-ID'][1:-1]}" for one in message.walk() if one["Content-ID"]}
    assert {image.get("src") for image in page.iter("img")} == inline
    assert len({link.find(".//img").get("src") for link in page.iter("a")}) == 4


def test_one_game_is_one_thread_even_with_a_long_id():
    mail = mail_of(LOCAL.replace("k7m2q9xd", "x" * 40))
    first, second = received(mail), received(mail)
    assert first["References"] == second["References"]
    assert first["Message-ID"] != second["Message-ID"]
    assert re.search(rb"\nMessage-ID: <linedice\.x{40}\.7\.", message_bytes(mail))


def test_the_headers_that_other_tools_read():
    position = position_of(parse(LOCAL))
    mail = mail_of(FIRST, reply_to=["ref@example.org", "nobody"], taken_back=position)._replace(
        message_id="<again@example.org>",
        in_reply_to="<theirs@example.org>",
        is_automatic=True,
        is_answer=True,
        sent_for="ann@straße.example",
        also_to=("cy@example.org", "no address"),
        away=(10.7, 86410.2),
    )
    message = received(mail)
    expected = {
        "Message-ID": "<again@example.org>",
        "In-Reply-To": "<theirs@example.org>",
        "Reply-To": "ref@example.org",
        "Auto-Submitted": "auto-replied",
        marks.ALSO_TO_HEADER: "cy@example.org",
        marks.SENT_FOR_HEADER: "ann@xn--strae-oqa.example",
        marks.AWAY_HEADER: "10 86410",
        marks.TAKE_BACK_HEADER: "yes",
        marks.TAKEN_BACK_HEADER: str(position),
    }
    assert {name: message[name] for name in expected} == expected
    assert 'href="mailto:ref@example.org?' in part(message, "html")


@pytest.mark.parametrize(
    "name",
    [
        "<img src=x>&subject=no",
        'x\\" <eve@example.org>, \\"',
        "=?utf-8?q?a=0ABcc:_eve@example.org?=",
        "Zoë, " * 12 + "山",
    ],
)
def test_names_and_comments_stay_text(name):
    game = LOCAL.replace('"Bob"', f'"{name}"').replace("7.DR", "7.DR {<script>}")
    message = received(mail_of(game, note="<script>"))
    page = html.fromstring(part(message, "html"))
    assert [to.addr_spec for to in message["To"].addresses] == ["bob@example.org"]
    assert not message["Bcc"] and not page.xpath("//script | //img[@src='x']")
    link = parse_qs(urlsplit(page.xpath("//a/@href")[0]).query)
    assert link["subject"] == [f"Re: {message['Subject']}"]


@pytest.mark.parametrize(
    "address",
    ["bob@example.org, eve@example.org", "bob", "a@b?bcc=c", "a@b..org", "a@b.org\n", "ä@b.org"]
    + ["a@", "a@b.org."],
)
def test_an_address_that_cannot_be_written_to(address):
    with pytest.raises(MailError) as raised:
        message_bytes(mail_of(LOCAL)._replace(to=[Mailbox("Bob", address)]))
    assert raised.value.text.id == "letter.not-an-address"


def test_a_domain_is_written_by_idna_2008():
    assert wire_address("Jo@Straße.example") == "Jo@xn--strae-oqa.example"


def test_a_bulletin():
    bulletin = Bulletin(
        Message("face.cross"),
        language("de"),
        (Message("face.straight"), "<b>one\ntwo"),
        ("1  Ann  3", "2  Bob  1"),
        parse(LOCAL).game,
        (("Join", "join cup"),),
    )
    message = received(mail_of(LOCAL)._replace(letter=bulletin, in_reply_to="<a@example.org>"))
    assert (message["Subject"], message["References"]) == ("Kreuzung", "<a@example.org>")
    assert marks.POSITION_HEADER not in message and not list(message.iter_attachments())
    assert marks.game_in_id(message["Message-ID"]) is None
    for words in ("<b>one\ntwo", "1  Ann  3\n2  Bob  1", "[?]", "„join cup“"):
        assert words in part(message)
    page = html.fromstring(part(message, "html"))
    assert page.xpath("//a/@href") == [
        "mailto:ann@example.org?subject=Re%3A%20Kreuzung&body=join%20cup"
    ]
    assert "<b>one" in page.text_content() and page.xpath("//img[starts-with(@src, 'cid:')]")


@pytest.mark.parametrize("is_bulletin", [False, True])
def test_the_key_is_wherever_a_reply_can_bring_it_back_and_nowhere_else(is_bulletin):
    mail = mail_of(LOCAL, key=KEY, asks_consent=("Ann", "7.DR"))._replace(in_reply_to="<b@b.org>")
    if is_bulletin:
        game, links = mail.letter.record.game, (("Yes", "yes"),)
        bulletin = Bulletin("Sure?", language("en"), (), (), game, links, True, KEY)
        mail = mail._replace(letter=bulletin)
    message = received(mail)
    carrying = [name for name, value in message.items() if KEY in value]
    assert sorted(carrying) == ["Message-ID", "References", marks.KEY_HEADER]
    assert message["References"].endswith(" <b@b.org>") and len(taps(mail)) > 4
    for text in (*taps(mail), *texts_of(mail), message["Message-ID"], message["References"]):
        assert marks.keys_in(text) == [KEY]
    assert not any(KEY.encode() in one.get_content() for one in message.iter_attachments())


def test_talk_reaches_the_readers_own_program_too():
    talk = (("Ann", "Käsekuchen? " * 80), ("Cy", "=?utf-8?q?x?=\nBcc: eve@example.org"))
    message = received(mail_of(LOCAL, talk=talk))
    assert marks.talk_in(message[marks.TALK_HEADER]) == talk and not message["Bcc"]


def test_without_a_key_there_is_no_trace_of_one():
    message = received(mail := mail_of(LOCAL))
    assert marks.KEY_HEADER not in message and "(~" not in part(mail)


@pytest.mark.parametrize(
    ("is_automatic", "is_answer", "expected"),
    [(True, True, "auto-replied"), (True, False, "auto-generated"), (False, True, None)],
)
def test_only_an_answer_says_that_it_is_one(is_automatic, is_answer, expected):
    mail = mail_of(LOCAL)._replace(is_automatic=is_automatic, is_answer=is_answer)
    assert received(mail)["Auto-Submitted"] == expected


def test_a_subject_names_the_event_and_the_round_where_it_is_asked_to():
    game = ANN_AND_BOB + '[Event "Cup [old]"] [Round "2"]'
    subject = mail_of(game, "de", names_round=True).subject
    assert subject == "Line Dice: Cup [old], Runde 2: Ann und Bob [k7m2q9xd]"
    assert marks.game_in_subject(subject) == "k7m2q9xd"
    assert mail_of(game).subject == mail_of(ANN_AND_BOB, names_round=True).subject
    assert len(mail_of(game.replace("Cup", "x" * 999), names_round=True).subject) < 120


def test_a_puzzles_buttons_begin_with_words():
    puzzle = Bulletin("", language("en"), (), position=parse(LOCAL).game, asks_for_a_move=True)
    mail = mail_of(LOCAL)._replace(letter=puzzle)
    assert "\n  cross (8.X, leads right)\n" in part(mail) and taps(mail)[1] == "8.X"
