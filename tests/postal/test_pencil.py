"""Moves in pencil, talk, take-backs by consent, and requests in everyday words."""

import sys

import pytest

from linedice_cli.postal import apply
from tests.club.house import record_in
from tests.helpers import json_lines
from tests.mail.post import address_of, body_of, moves, opened, player, reply, written

TALK = "Are you coming on Thursday?"
BOB = address_of("Bob")


def due(club):
    return json_lines(club.rita("games", "--json").stdout)[0]["due"]


def test_talk_makes_a_move_pencil_and_reaches_the_others(club):
    club.start()
    out = club.write("Ann", f"1.S\n\n{TALK}\n\n-- \nAnn Lee, Acme")
    assert club.moves == "S" and TALK in out["Bob"] and TALK not in out["Ann"]
    assert "Acme" not in out["Bob"] and TALK not in club.file.read_text(encoding="utf-8")
    assert TALK in club.rita("games", club.file).stdout
    assert TALK not in club.write("Bob", "2.X")["Bob"]


def test_the_sender_withdraws_it_alone_and_their_clock_goes_on(club, clock):
    club.start(flags=("--days", 10))
    clock.advance(4)
    club.write("Ann", "1.S. Belay that, captain.")
    clock.advance(2)
    out = club.press("Ann", "undo")
    assert club.moves == "" and "withdrawn" in out["Bob"] and "asks to take back" not in out["Bob"]
    assert due(club).startswith("2026-04-07")
    club.press("Ann", "1.X")
    assert club.moves == "X"


def test_another_move_takes_its_place_once(club):
    club.start()
    club.write("Ann", f"1.S\n{TALK}")
    club.write("Ann", "1.X\nThat is the better one by far.")
    assert club.moves == "X"
    assert "only once" in club.write("Ann", "1.S", status=1)["Ann"] and club.moves == "X"


@pytest.mark.parametrize("ink", ["confirmed", "answered", "plain"])
def test_ink_is_not_withdrawn_alone(club, ink):
    club.start()
    club.write("Ann", "1.S" if ink == "plain" else f"1.S\n{TALK}")
    if ink == "confirmed":
        club.press("Ann", "confirm")
    elif ink == "answered":
        club.write("Bob", "2.X")
    before = club.moves
    club.write("Ann", "undo", status=None)
    assert club.moves == before


def test_a_move_that_crosses_a_withdrawal_is_not_played(club):
    club.start()
    club.write("Ann", f"1.S\n{TALK}")
    club.post(reply("Ann", club.last["Ann"], "1.X"), reply("Bob", club.last["Bob"], "2.S"))
    assert "played nothing" in club.texts(status=1)["Bob"].replace("no move", "played nothing")
    assert club.moves == "X"


@pytest.mark.parametrize("then", ["a day", "confirm", "undo"])
def test_no_plan_answers_a_pencil_at_once(club, clock, then):
    club.start()
    club.write("Ann", "1.S\nif 2.X then 3.S")
    club.write("Bob", f"2.X\n{TALK}")
    clock.advance(0.9)
    club.fetch()
    assert club.moves == "S X"
    if then == "a day":
        clock.advance(0.2)
        club.fetch()
    else:
        club.press("Bob", then)
    if then == "undo":
        club.press("Bob", "2.X")
    assert club.moves == "S X S"


def test_a_resignation_in_pencil_starts_no_round_for_a_day(club, clock):
    club.rita("round-robin", club.games / "cup", "Ann", "Bob", "Cy", "--by-round")
    name = next(name for name, mails in club.fetch().items() if record_in(mails[-1]))
    club.write(name, "I resign.\nMy cat has walked over the keyboard.")
    assert not club.says("rounds.started")
    club.press(name, "undo")
    assert all(not record.game.is_over for record in club.records(club.games / "cup"))
    club.write(name, "I resign.\nThe cat was right.")
    clock.advance(1.1)
    club.fetch()
    assert club.says("rounds.started")


def test_against_the_computer_its_answer_goes_too(club):
    club.desk(written("Ann", "", "new computer"))
    club.file = next(club.games.glob("*.ldn"))
    club.write("Ann", f"1.{club.record.game.legal_moves()[0]}\n{TALK}")
    assert len(club.record.chosen()) == 2
    club.write("Ann", "undo")
    assert club.moves == ""


def test_without_a_referee_i_see_the_talk_and_the_pencil_is_theirs(ann, office):
    office.put(address_of("Ann"), reply("Bob", ann.sent, f"2.X\n{TALK}"))
    assert TALK in ann("fetch").stdout and TALK in ann("turn", input="quit\n").stdout
    office.put(address_of("Ann"), reply("Bob", ann.sent, "undo"))
    ann("fetch")
    assert moves(ann) == "S"


def test_a_players_own_linedice_follows_a_change_and_shows_the_talk(club, office):
    bob = office.tool_user("Bob")
    club.start()
    club.write("Ann", f"1.S\n{TALK}")
    assert TALK in bob("fetch").stdout
    club.write("Ann", "1.X")
    bob("fetch")
    assert moves(bob) == "X"


@pytest.mark.parametrize(
    ("words", "left"), [("allow", ""), ("yes", ""), ("refuse", "S"), ("no", "S")]
)
def test_the_other_player_allows_or_refuses_a_take_back(club, words, left):
    club.start()
    club.write("Ann", "1.S")
    assert club.write("Ann", "undo", status=1).keys() == {"Ann", "Bob"}
    assert club.write("Ann", "undo") == {} and club.write("Ann", "allow") == {}
    out = (club.press if words in ("allow", "refuse") else club.write)("Bob", words)
    assert club.moves == left and ("stands" if left else "taken back") in out["Ann"]
    assert "concern.held" not in club.rita("games").said and club.for_rita() == []


def test_among_three_it_takes_everybody(club):
    club.start("Ann", "Bob", "Cy")
    club.write("Ann", "1.S")
    club.write("Ann", "undo", status=1)
    club.press("Cy", "allow")
    assert club.moves == "S"
    assert club.press("Bob", "allow").keys() == {"Ann", "Bob", "Cy"} and club.moves == ""


@pytest.mark.parametrize("yes", ["Ja", "Ja, genau, die Kreuzung."])
def test_a_likely_move_is_offered_and_a_yes_plays_it(club, yes):
    club.start("Oma", "Bob")
    assert "1.X" in club.write("Oma", "Kreutzung")["Oma"] and club.moves == ""
    club.write("Oma", yes)
    assert club.moves == "X"


def test_a_yes_to_nothing_plays_nothing(club):
    club.start()
    assert "Ann" in club.write("Ann", "yes") and club.moves == ""


def test_an_unclear_reply_is_asked_about_whichever_command_took_it_in(club):
    club.start()
    club.post(reply("Ann", club.last["Ann"], "1.S or 1.X?"))
    club.rita("fetch")
    assert list(club.fetch()) == ["Ann"] and club.says("notice.played-nothing")


@pytest.mark.parametrize("flags", [(), ("--club",)])
@pytest.mark.parametrize("limit", [("--days", 3), ()])
def test_a_responder_is_answered_once(club, clock, flags, limit):
    club.start(flags=limit)
    answers = []
    for _ in range(4):
        club.post(reply("Ann", club.last["Ann"], "On vacation for 10 days."))
        clock.advance(1)
        answers.append("Ann" in club.fetch(*flags))
        if not answers[-1]:
            break
    assert answers == [True, False]


def test_a_sentence_is_a_holiday_and_another_cancels_a_plan(club):
    club.start(flags=("--days", 3))
    club.write("Ann", "1.S\nif 2.X then 3.S")
    assert "cancelled" in club.write("Ann", "Please cancel my plan.")["Ann"]
    club.write("Bob", "2.X")
    club.write("Ann", "I am away for 10 days.")
    assert club.moves == "S X" and due(club).startswith("2026-04-08")


def test_stop_above_undo_is_no_stop_and_an_old_mail_ends_none(club, clock):
    club.start()
    old = reply("Ann", club.last["Ann"], f"1.S\n{TALK}", Date="Thu, 26 Mar 2026 11:00:00 +0000")
    club.desk(old)
    assert "Ann" in club.desk(reply("Ann", club.last["Ann"], "Stop!\nundo")) and club.moves == ""
    club.desk(club.keyed("Ann", "stop"))
    for mail in (old, old.replace(b"Thursday", b"Friday")):
        club.rita("receive", "-", input=mail, status=None)
    assert "concern.muted" in club.rita("send", club.file).said


def test_a_reaction_is_no_reply(club):
    club.start()
    for _ in range(3):
        mail = reply("Ann", club.last["Ann"], "\N{THUMBS UP SIGN}", quote=False)
        club.post(b"Content-Disposition: reaction\r\n" + mail)
        assert club.fetch() == {}
    assert "Ann" in club.write("Ann", "Hm?")


def test_a_wish_for_a_rematch_is_kept_until_there_is_one(ann, office):
    ann("end", "bob", "--resign", "--send")
    office.put(address_of("Ann"), reply("Bob", office.letters("Bob")[-1], "Rematch?"))
    ann("fetch")
    for _ in range(2):
        listed = ann("games")
        assert "concern.rematch-wish" in listed.said and "new --rematch" in listed.stdout
    ann("new", "--rematch", "bob", "--send")
    assert "concern.rematch-wish" not in ann("games").said


def test_a_rematch_without_settings_is_written_as_who_i_was(run):
    run("new", "old.ldn", player("Ann"), player("Bob"))
    run("send", "old.ldn", "--as", "Ann", "--eml", "first.eml")
    run("end", "old.ldn", "--resign")
    run("new", "again.ldn", "--rematch", "old.ldn", "--eml", "second.eml")
    with open("second.eml", "rb") as file:
        raw = file.read()
    assert BOB in opened(raw)["To"] and "Bob" in body_of(raw)


def test_of_two_with_one_address_the_one_who_moved_asks(club):
    club.start("Ann", f"Kim <{address_of('Ann')}>", "Cy")
    assert "Your move" not in club.write("Ann", f"1.S\n{TALK}")["Ann"]
    club.write("Ann", "2.S")
    assert "Kim would like to take back" in club.write("Ann", "undo", status=1)["Cy"]


def test_a_kill_in_a_withdrawal_leaves_no_lost_moves(club, monkeypatch):
    club.start()
    club.write("Ann", f"1.S\n{TALK}")
    with monkeypatch.context() as patch:
        patch.setattr(apply, "_note_change", lambda *_, **__: sys.exit(9))
        club.press("Ann", "undo", status=9)
    assert club.fetch().keys() == {"Ann", "Bob"} and club.moves == ""
    assert not club.says("concern.lost-moves")
