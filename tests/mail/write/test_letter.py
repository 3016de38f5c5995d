"""What a letter says, and to whom."""

import datetime
import re

import pytest
from lxml import html

from linedice_cli.draw.view import ONLOOKER
from linedice_cli.games.storage import parse
from linedice_cli.i18n import Message
from linedice_cli.mail import marks
from linedice_cli.mail.write.blocks import Medium, Prose, Tone
from linedice_cli.notation.compare import position_of
from linedice_cli.notation.typed import parse_typed
from linedice_cli.rules.faces import Face, Move, Word
from tests.helpers import CASES, EXAMPLES, read
from tests.mail.write.samples import (
    ANN_AND_BOB,
    COVERED,
    FIRST,
    HEAD,
    LOCAL,
    MUST_BLUFF,
    SIX,
    WIDEST,
    mail_of,
    part,
    random_game,
    received,
    taps,
    texts_of,
)

VERSION_2 = ANN_AND_BOB.replace("LineDice 1", "LineDice 2")
DEALING = ANN_AND_BOB + "[SealedDeal 18]"
BLUFFED = read(CASES / "named" / "bluff-without-hands.ldn")


def said(mail):
    blocks = mail.letter.blocks(Medium(is_html=True, can_reply=True))
    return [getattr(block.text, "id", block.text) for block in blocks if isinstance(block, Prose)]


def replies(mail):
    return [text.split("\r\n")[0] for text in taps(mail)]


def prose(mail):
    return " ".join(part(mail).partition("[LineDice")[0].split())


def test_a_whole_letter_in_german():
    text = part(mail_of(ANN_AND_BOB + "S UL-U {Hui!} DR", "de", note="Bis\nmorgen."))
    assert text.startswith(
        "Line Dice #k7m2q9xd\n\nDu bist dran, Bob.\n\nAnn schreibt:\n> Bis\n> morgen.\n\n"
        "Ann hat „unten rechts“ (3.DR) gelegt.\n\n"
    )
    assert "\n  Kurve unten links (4.DL, führt nach unten)\n" in text
    assert "Davor:\nDu hast „oben links“ (2.UL-U) gelegt.\n> „Hui!“\n" in text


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
    assert replies(mail_of(LOCAL, "de"))[1:3] == ["8.X (Kreuzung)", "8.UL (oben links)"]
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
        (VERSION_2 + 'S resign "Ann"', "Bob wins."),
        (VERSION_2 + 'S forfeit "Bob"', "Ann wins."),
        (VERSION_2 + 'S [Cancelled "rain"]', 'The game was cancelled: "rain".'),
        (VERSION_2 + '[Cancelled ""]', "The game was cancelled."),
        (VERSION_2 + '[Winner "Bob"]', "Bob wins; the moves were not recorded."),
        (VERSION_2 + '[SealedDeal 18] [Cancelled "rain"]', 'The game was cancelled: "rain".'),
        (read(EXAMPLES / "ending-sabotage.ldn"), "wins by sabotage."),
    ],
)
def test_an_ending_is_the_headline_and_nothing_is_asked(game, status):
    for viewer in (0, 1):
        mail = mail_of(game, viewer=viewer, teaches=viewer == 1)
        headline = next(b for b in mail.letter.blocks(Medium()) if Tone.HEADLINE in b)
        assert status in mail.letter.language(headline.text) and replies(mail) == []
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
    assert [said(mail_of(SIX)).count(line) for line in ("story.laid", "letter.you.laid")] == [5, 1]
    assert '"Welcome"' in part(mail_of(ANN_AND_BOB + "{Welcome} S S")).split("[LineDice")[0]
    assert '"Welcome"' in part(mail_of(ANN_AND_BOB + "{Welcome}")).split("[LineDice")[0]
    assert '"Welcome"' not in part(mail_of(ANN_AND_BOB + "{Welcome} S S S"))


def test_a_name_cannot_turn_a_line_around():
    mail = mail_of(LOCAL.replace("Bob", "Bob\u202eboB"), note="a\u2067b")
    for text in (*texts_of(mail), *map(str, received(mail).values())):
        assert not re.search("[\u202e\u2067]", text)
    assert "\u202e".encode() in next(received(mail).iter_attachments()).get_content()


@pytest.mark.parametrize(
    ("game", "loser", "to_loser", "to_winner"),
    [
        (ANN_AND_BOB + "S S resign", 0, "Du hast aufgegeben.", "Ann hat aufgegeben."),
        (
            VERSION_2 + 'S forfeit "Bob"',
            1,
            "Du hast diese Partie kampflos",
            "Bob scheidet",
        ),
        (ANN_AND_BOB + "DR DL UL UR", 1, "Damit hast du die Endlos", "Damit hat Bob die Endlos"),
        (
            HEAD + '[Player "Ann" S] [Player "Bob" S] S S',
            0,
            "Du hast keine Würfel",
            "Ann hat keine",
        ),
        (MUST_BLUFF + " UL=DL challenge", 1, "Dein Bluff ist aufgeflogen", "Du hast Würfel 4 an"),
    ],
)
def test_how_a_game_ended_is_told_once_and_to_its_reader(game, loser, to_loser, to_winner):
    lost, won = (prose(mail_of(game, "de", viewer=seat)) for seat in (loser, 1 - loser))
    assert to_loser in lost and to_winner in won
    assert to_winner not in lost and to_loser not in won
    assert "Glückwunsch" in won and "Glückwunsch" not in lost
    assert (lost + won).count("aufgegeben") in (0, 2) and "anderen" not in lost + won


def test_a_notice_about_the_reader_is_said_to_them():
    notices = (Message("notice.reminder", name="Bob"),)
    assert "wartet auf dich" in prose(mail_of(LOCAL, "de", notices=notices))
    assert "wartet auf Bob" in prose(mail_of(LOCAL, "de", viewer=ONLOOKER, notices=notices))


def test_talk_follows_the_move_as_a_quote_and_stays_out_of_the_record():
    mail = mail_of(LOCAL, talk=(("Ann", "Coming on <b>Thursday</b>?\n\nBring cake"), ("Cy", " ")))
    quote = "(down-right).\n\nAnn writes:\n> Coming on <b>Thursday</b>?\n> Bring cake\n\n"
    assert quote in part(mail) and "Cy writes" not in part(mail)
    (shown,) = html.fromstring(part(mail, "html")).iter("blockquote")
    assert list(shown.itertext()) == ["Coming on <b>Thursday</b>?", "Bring cake"]
    assert [one.get_content() for one in received(mail).iter_attachments()] == [LOCAL.encode()]


def test_each_player_who_may_reply_is_told_that_talk_is_passed_on():
    told = [said(mail_of(LOCAL, viewer=seat)) for seat in (0, 1, ONLOOKER)]
    assert [lines.count("letter.talk-is-passed-on") for lines in told] == [1, 1, 0]
    assert "letter.talk-is-passed-on" not in said(mail_of(LOCAL, passes_talk_on=False))


@pytest.mark.parametrize(
    ("code", "words"), [("en", ["undo", "confirm"]), ("de", ["zurück", "bestätigen"])]
)
def test_a_pencil_receipt_has_a_button_to_withdraw_and_one_to_confirm(code, words):
    mail = mail_of(LOCAL, code, viewer=0, pencil=Move(Face.DR))
    assert replies(mail) == words and all(word in prose(mail) for word in words)
    assert re.search(r"7\.DR.{,40}(pencil|Bleistift)", prose(mail))
    ending = mail_of(ANN_AND_BOB + "S resign", code, viewer=1, pencil=Word.RESIGN)
    assert replies(ending) == words and "24" in prose(ending)


def test_the_others_are_told_of_a_move_in_pencil():
    assert "Ann can still change it" in prose(mail_of(LOCAL, pencil_of="Ann"))
    ending = prose(mail_of(ANN_AND_BOB + "resign", viewer=1, pencil_of="Ann"))
    assert "Ann has a day" in ending and "Congratulations" not in ending


def test_consent_is_asked_before_anything_else():
    asked = {"asks_consent": ("Ann", "7.DR")}
    assert replies(mail_of(LOCAL, **asked))[:3] == ["allow", "refuse", "8.S"]
    bystander = mail_of(COVERED, "de", viewer=2, **asked)
    assert replies(bystander) == ["erlauben", "ablehnen"]
    assert said(bystander)[0] == "letter.consent" and "letter.nothing-to-do" not in said(bystander)


@pytest.mark.parametrize(
    ("game", "likely", "question"),
    [
        (LOCAL, Move(Face.X), "Did you mean 8.X (cross)?"),
        (LOCAL, Word.RESIGN, "Did you mean to resign?"),
        (BLUFFED, Word.CHALLENGE, 'Did you mean "challenge"?'),
        (FIRST, Move(Face.UR), None),
        (LOCAL, Move(Face.DR), None),
    ],
)
def test_did_you_mean_asks_about_one_legal_move_only(game, likely, question):
    found = re.search(r"Did you mean .*?\?", prose(mail_of(game, likely=likely)))
    assert (found and found[0]) == question


def test_a_referees_take_back_is_a_ruling_with_its_reason():
    back = {"taken_back": position_of(parse(LOCAL)), "note": "Sent by the cat"}
    text = prose(mail_of(FIRST, is_ruling=True, **back))
    assert "has taken a move back" in text and "The reason: > Sent by the cat" in text
    assert "asks to take back a move" not in text and text.count("Sent by the cat") == 1
    told = mail_of(FIRST, take_back_is_told=True, **back)
    assert "letter.take-back" not in said(told) and marks.TAKEN_BACK_HEADER in received(told)


@pytest.mark.parametrize(
    ("tags", "expected"),
    [('[Awarded "Ann"] [Ruling "Solver"]', "counts for Ann"), ('[Void "Solver"]', "is void")],
)
def test_a_ruling_comes_before_the_result_as_played(tags, expected):
    text = prose(mail_of(f"{ANN_AND_BOB}{tags} resign", viewer=1))
    assert text.index(expected) < text.index("Solver") < text.index("Bob had won")
    assert "Congratulations" not in text


def test_the_table_as_text_comes_right_after_the_moves():
    lines = said(mail_of(FIRST, teaches=True))
    assert lines[lines.index("letter.table-as-text") - 2] == "letter.or-reply"


def test_the_legend_explains_only_what_the_picture_shows():
    assert "The ring" in part(mail_of(FIRST, teaches=True), "html")
    assert "The ring" not in part(mail_of(WIDEST, teaches=True), "html")


def test_the_rules_are_those_of_this_game():
    open_ends = prose(mail_of(ANN_AND_BOB + '[Rules "open-ends"]', teaches=True))
    assert "open ends" in open_ends and "blank meets blank" not in open_ends
    assert "blank meets blank" in prose(mail_of(FIRST, teaches=True))


def test_german_choices_are_words_and_so_is_what_they_write():
    for game in (LOCAL, FIRST, MUST_BLUFF, BLUFFED):
        mail = mail_of(game, "de")
        labels = html.fromstring(part(mail, "html")).xpath("//a//b/text()")
        assert labels and all(re.fullmatch("[A-Z][a-z: ]+", label) for label in labels)
        assert not re.search("answers|position|challenge|out|resign", "".join(taps(mail)))


def test_an_invitation_names_the_opponents_whom_it_is_not_from():
    assert "You play against Ann and Cy." in prose(mail_of(COVERED, teaches=True))
    assert "You play against" not in prose(mail_of(FIRST, teaches=True))


def test_whoever_has_forfeited_is_told_how_to_reach_the_referee():
    game = VERSION_2 + '[Referee "ref@example.org"] S forfeit "Bob"'
    told = ["letter.hint.protest" in said(mail_of(game, viewer=seat)) for seat in (0, 1)]
    assert told == [False, True]
