"""What a letter says, and to whom."""

import datetime
import re
from urllib.parse import parse_qs, urlsplit

import pytest
from lxml import html

from linedice_cli.draw.view import ONLOOKER
from linedice_cli.games.storage import parse
from linedice_cli.i18n import Message
from linedice_cli.mail import marks
from linedice_cli.mail.write.blocks import Medium, Prose
from linedice_cli.notation.compare import position_of
from linedice_cli.notation.typed import parse_typed
from linedice_cli.rules.faces import Face, Move, Word
from tests.helpers import CASES, EXAMPLES, read
from tests.mail.write.samples import (
    ANN_AND_BOB,
    COVERED,
    FIRST,
    LOCAL,
    SIX,
    WIDEST,
    mail_of,
    part,
    random_game,
    received,
    texts_of,
)

VERSION_2 = ANN_AND_BOB.replace("LineDice 1", "LineDice 2")
DEALING = ANN_AND_BOB + "[SealedDeal 18]"
BLUFFED = read(CASES / "named" / "bluff-without-hands.ldn")


def said(mail):
    blocks = mail.letter.blocks(Medium(is_html=True, can_reply=True))
    return [getattr(block.text, "id", block.text) for block in blocks if isinstance(block, Prose)]


def replies(mail):
    links = html.fromstring(part(mail, "html")).xpath("//a/@href")
    return [parse_qs(urlsplit(link).query)["body"][0].split("\r\n")[0] for link in links]


def test_a_whole_letter_in_german():
    text = part(mail_of(ANN_AND_BOB + "S UL-U {Hui!} DR", "de", note="Bis\nmorgen."))
    assert text.startswith(
        "Line Dice #k7m2q9xd\n\nDu bist dran, Bob.\n  Ann schreibt dazu: „Bis morgen.“\n\n"
        "Ann hat „unten rechts“ (3.DR) gelegt.\n\n"
    )
    assert "\n  4. unten links (DL, führt nach unten)\n" in text
    assert "Davor:\nBob hat „oben links“ (2.UL-U) gelegt.\n  „Hui!“\n" in text


def test_the_first_letter_begins_with_who_invites_and_teaches():
    assert said(mail_of(FIRST, teaches=True))[0] == "letter.invitation"
    assert "in short" in part(mail_of(FIRST, teaches=True))
    assert "in short" not in part(mail_of(FIRST))
    assert said(mail_of(FIRST, viewer=ONLOOKER, teaches=True))[0] == "letter.introduction"
    assert "letter.rules.bluff" in said(mail_of(BLUFFED, teaches=True))
    assert "letter.rules.covered" in said(mail_of(COVERED, teaches=True))
    assert {"letter.rules.bluff", "letter.rules.covered"}.isdisjoint(
        said(mail_of(FIRST, teaches=True))
    )


def test_notices_come_first_and_a_take_back_before_them():
    taken_back = position_of(parse(LOCAL))
    mail = mail_of(FIRST, notices=("One.", Message("face.cross")), taken_back=taken_back)
    assert said(mail)[:4] == ["letter.take-back", "One.", "face.cross", "letter.your-turn"]


@pytest.mark.parametrize("code", ["en", "de"])
@pytest.mark.parametrize("game", [LOCAL, COVERED, DEALING, ANN_AND_BOB + "resign"])
def test_each_form_begins_and_ends_with_its_marker(game, code):
    taken_back = position_of(parse(LOCAL))
    for text in texts_of(mail_of(game, code, teaches=True, taken_back=taken_back)):
        first, *_, last = text.strip().split("\n")
        assert first == marks.top_line("k7m2q9xd")
        assert last == marks.bottom_line(position_of(parse(game)), taken_back)


def test_only_the_player_to_move_gets_links_and_only_with_an_address():
    assert replies(mail_of(LOCAL)) == replies(mail_of(LOCAL, "de"))
    assert replies(mail_of(LOCAL)) == ["8.S", "8.X", "8.UL", "8.DL"]
    for viewer in (0, ONLOOKER):
        assert replies(mail := mail_of(LOCAL, viewer=viewer)) == []
        assert "letter.nothing-to-do" in said(mail)
    for reply_to in ([], ["ann"]):
        assert replies(mail := mail_of(LOCAL, reply_to=reply_to)) == []
        assert "8.DL" in part(mail, "html") and "Tap" not in part(mail, "html")


@pytest.mark.parametrize("seed", range(6))
def test_every_link_is_legal_and_every_legal_move_has_one(seed):
    text = random_game(seed, 2 + seed % 5, seed * 2, bluff=seed % 2 == 1)
    game = parse(text).game
    offered = [parse_typed(reply)[0] for reply in replies(mail_of(text))]
    dice = [entry._replace(number=None) for entry in offered if isinstance(entry, Move)]
    assert dice == game.legal_moves() and dice


@pytest.mark.parametrize(
    ("game", "likely", "first"),
    [
        (LOCAL, Move(Face.DL, number=8), ["8.DL", "8.S"]),
        (FIRST, Move(Face.UR), ["2.UR-R", "2.UR-U", "2.S"]),
        (LOCAL, Word.RESIGN, ["resign", "8.S"]),
        (LOCAL, Move(Face.DR), ["8.S", "8.X"]),
    ],
)
def test_the_likely_move_comes_first(game, likely, first):
    assert replies(mail_of(game, likely=likely))[: len(first)] == first


def test_a_move_that_turns_the_table_says_so_and_shows_where_it_leads():
    mail = mail_of(FIRST)
    links = {a.findtext(".//b"): a for a in html.fromstring(part(mail, "html")).iter("a")}
    assert "turns the table" in links["2.UL-L"].text_content()
    assert "turns the table" not in links["2.UL-U"].text_content()
    assert [len(links[move].findall(".//img")) for move in ("2.S", "2.UL-L")] == [1, 2]
    assert "letter.first-curve" in said(mail) and "letter.first-curve" not in said(mail_of(LOCAL))
    assert "story.table-turned" in said(mail_of(ANN_AND_BOB + "S UL-L"))


def test_a_wide_table_is_cropped_to_its_head_and_attached_whole():
    def attached(game):
        return [one.get_filename() for one in received(mail_of(game)).iter_attachments()]

    assert attached(WIDEST) == ["k7m2q9xd.ldn", "k7m2q9xd.png"] and len(attached(SIX)) == 1
    for text in texts_of(mail_of(WIDEST)):
        assert "#?" in text and "around the head" in text and "--width" not in text
    assert max(map(len, part(mail_of(WIDEST)).splitlines())) <= 78


def test_with_covered_dice_a_letter_shows_only_its_readers_own():
    for_bob, for_cy = (mail_of(COVERED, viewer=seat) for seat in (1, 2))
    for text in texts_of(for_bob):
        assert re.search("2xUL|up-left ×2", text) and not re.search("DR|down-right", text)
    for text in texts_of(for_cy):
        assert re.search("2xDR|down-right ×2", text) and not re.search("UL|up-left", text)
    assert b'"cy@example.org" 2DR' in next(received(for_bob).iter_attachments()).get_content()
    assert "2xUL" in part(mail_of(COVERED + " resign resign", viewer=2))


def test_prose_does_not_point_out_a_bluff():
    prose = part(mail_of(BLUFFED)).split("[LineDice")[0]
    assert "4.DR (down-right)" in prose and "UR=" not in prose and "challenge (if" in prose


def test_a_deadline_has_its_date_time_and_zone():
    zone = datetime.timezone(datetime.timedelta(hours=1), "CET")
    due = datetime.datetime(2027, 1, 4, 18, 30, tzinfo=zone)
    timed = ANN_AND_BOB + '[Days "3"] S'
    text = " ".join(part(mail_of(timed, "de", due=due)).split())
    assert "Montag, 4. Januar 2027, 18:30 Uhr CET" in text and "„Urlaub 7“" in text
    assert "letter.deadline" in said(mail_of(timed, viewer=0, due=due))
    assert "away" not in part(mail_of(LOCAL))


@pytest.mark.parametrize(
    ("game", "status"),
    [
        (VERSION_2 + 'S resign "Ann"', "status.resignation"),
        (VERSION_2 + 'S forfeit "Bob"', "status.forfeit"),
        (VERSION_2 + 'S [Cancelled "rain"]', "status.cancelled"),
        (VERSION_2 + '[Cancelled ""]', "status.cancelled-without-reason"),
        (VERSION_2 + '[Winner "Bob"]', "status.unrecorded"),
        (VERSION_2 + '[SealedDeal 18] [Cancelled "rain"]', "status.cancelled"),
        (read(EXAMPLES / "ending-sabotage.ldn"), "status.sabotage"),
    ],
)
def test_an_ending_is_the_headline_and_nothing_is_asked(game, status):
    for viewer in (0, 1):
        mail = mail_of(game, viewer=viewer, teaches=viewer == 1)
        assert status in said(mail)[:2] and replies(mail) == []
        assert not {"letter.nothing-to-do", "letter.invitation"} & set(said(mail))
        assert "?]" not in part(mail)


def test_a_sealed_game_names_the_command_and_has_no_links():
    assert "linedice join k7m2q9xd --send" in part(mail_of(DEALING, viewer=0))
    assert said(mail_of(DEALING, viewer=1))[0] == "status.dealing"
    record = parse(read(EXAMPLES / "sealed.ldn")).before(1)
    mail = mail_of(LOCAL)
    mail = mail._replace(letter=mail.letter._replace(record=record, viewer=record.next_seat))
    assert replies(mail) == [] and f"linedice move {record.header.id} MOVE --send" in part(mail)


def test_the_story_reaches_back_one_round_and_to_the_opening_words():
    assert said(mail_of(SIX)).count("story.laid") == 6
    assert '"Welcome"' in part(mail_of(ANN_AND_BOB + "{Welcome} S S")).split("[LineDice")[0]
    assert '"Welcome"' in part(mail_of(ANN_AND_BOB + "{Welcome}")).split("[LineDice")[0]
    assert '"Welcome"' not in part(mail_of(ANN_AND_BOB + "{Welcome} S S S"))


def test_a_name_cannot_turn_a_line_around():
    mail = mail_of(LOCAL.replace("Bob", "Bob\u202eboB"), note="a\u2067b")
    for text in (*texts_of(mail), *map(str, received(mail).values())):
        assert not re.search("[\u202e\u2067]", text)
    assert "\u202e".encode() in next(received(mail).iter_attachments()).get_content()
