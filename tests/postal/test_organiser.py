"""What an organiser can see and decide: a game's history, the daily mail, and rulings."""

import pytest

from tests.club.house import record_in
from tests.helpers import json_lines, read
from tests.mail.post import body_of, moves, opened, player, record_of, reply, terminal, written

PROTEST = "That is unfair, the deadline was far too short."


def test_a_games_history(club, clock):
    club.start(flags=("--days", 3))
    club.post(reply("Ann", club.last["Ann"], "1.S\nWhat a splendid roll of the dice!"))
    clock.advance(0.5)
    club.fetch()
    club.write("Bob", "2.S or 2.X?")
    club.write("Bob", "away 2")
    club.rita("end", club.file, "--forfeit", "Bob", "--comment", "As agreed.")
    events = club.history()
    kinds = [one["event"] for one in events]
    assert {"letter", "move", "pencil", "talk", "question", "holiday", "ruling", "ended"} <= {
        *kinds
    }
    move = events[kinds.index("move")]
    assert (move["time"][:13], move["player"], move["address"]) == (
        "2026-03-26T12",
        "Ann",
        "ann@example.org",
    )
    assert [one["time"] for one in events] == sorted(one["time"] for one in events)
    shown = club.rita("games", club.file).stdout
    key = opened(club.last["Ann"])["X-LineDice-Key"]
    assert "As agreed." in shown and "splendid" in shown and key not in shown + str(events)


def test_a_protest_is_in_the_daily_mail_and_its_sender_is_told_once(club, clock):
    club.start()
    out = club.write("Bob", PROTEST)
    assert list(out) == ["Bob"] and "organiser" in out["Bob"]
    assert club.write("Bob", "And the dice are loaded too.") == {}
    assert [PROTEST in note for note in club.for_rita()] == [True]
    clock.advance(1)
    assert (
        club.fetch() == {} and "loaded" in club.for_rita()[1] and PROTEST not in club.for_rita()[1]
    )
    clock.advance(1)
    assert "fetch.nothing-new" in (club.fetch() or club.result.said) and len(club.for_rita()) == 2


def test_held_mail_is_mailed_once_with_the_command_that_settles_it(club, clock):
    club.start()
    club.post(written("Eve", "1.S", f"Line Dice [{club.record.header.id}]"))
    club.fetch(status=1)
    clock.advance(2)
    club.fetch()
    (note,) = club.for_rita()
    assert "eve@example.org" in note and f"linedice accept {club.record.header.id} --reject" in note


@pytest.mark.parametrize(
    ("ruling", "points"), [(("--award", "Ann"), [1, 0]), (("--void", "A test"), [])]
)
def test_a_ruling_leaves_the_game_true_and_reaches_the_players(club, office, ruling, points):
    bob = office.tool_user("Bob")
    club.start()
    assert "end.ruling-needs-a-result" in club.rita("end", club.file, *ruling, status=1).said
    club.write("Ann", "I resign")
    bob("fetch")
    club.rita("end", club.file, *ruling, "--comment", "Rule 7.")
    assert "Rule 7." in club.texts()["Ann"] and '[Winner "Bob"]' in read(club.file)
    bob("fetch")
    assert record_of(bob).ruling == club.record.ruling
    club.rita("undo", club.file, "--send")
    assert club.record.game.is_over and not club.record.ruling


def test_a_player_brings_no_ruling(club):
    club.start()
    club.write("Ann", "I resign")
    club.write("Ann", read(club.file).replace("[Player", '[Awarded "Ann"]\n[Player', 1))
    assert club.record.ruling is None and club.says("note.tags-differ")


def test_a_referees_undo_is_a_ruling(club, office):
    bob = office.tool_user("Bob")
    club.start()
    club.write("Ann", "1.S")
    bob("fetch")
    club.rita("undo", club.file, "--comment", "Played by her cat.", "--send")
    text = body_of(club.delivered()["Ann"][0])
    assert "Played by her cat." in text and "asks to take back" not in text
    bob("fetch")
    assert moves(bob) == ""


def test_who_withdraws_forfeits_everything_and_is_invited_no_more(club):
    folder = club.games / "cup"
    club.rita("round-robin", folder, "Ann", "Bob", "Cy", "Oma", "--by-round", "--event", "Cup")
    assert all("Cup" in opened(mails[0])["Subject"] for mails in club.fetch().values())
    club.rita("round-robin", folder, "--withdraw", "Bob")
    to_bob = 0
    for number in range(1, 5):
        out = club.fetch()
        to_bob += len(out.get("Bob", ()))
        for name, letter in club.last.items():
            game = record_in(letter).game
            assert number == 1 or name not in out or "letter.rules.heading" not in club.result.said
            if not game.is_over and game.name() == name:
                club.post(reply(name, letter, "I resign"))
    assert to_bob == 1 and all(record.game.is_over for record in club.records(folder))
    assert json_lines(club.rita("games", "--json").stdout) == []


def test_turn_offers_a_waiting_invitation(ann, office, user):
    eve = office.tool_user("Eve")
    eve("new", player("Ann"), "Eve", "--send")
    office.deliver()
    child = terminal(ann, "turn")
    child.expect("accept this invitation")
    child.sendline("y")
    child.expect("> ")
    child.sendline("quit")
    child.read()
    assert "concern.invitation" not in ann("games").said


def test_a_draft_of_a_covered_game_comes_with_a_warning(run):
    result = run("new", player("Bob"), player("Ann"), "--covered", "--eml", "out.eml")
    assert "concern.draft-shows-dice" in result.said


def test_swiss_pairs_no_round_by_a_result_in_pencil(club, clock):
    club.rita("swiss", "cup", "Ann", "Bob", "Cy", "--send")
    club.write(next(iter(club.delivered())), "I resign.\nMy cat has walked over the keyboard.")
    assert "swiss.in-pencil" in club.rita("swiss", "cup", status=1).said
    clock.advance(1.1)
    assert "swiss.round" in club.rita("swiss", "cup").said


def test_a_tag_in_an_address_makes_no_second_entrant(club):
    club.rita("round-robin", "cup", "Ann", "Bob", "Cy")
    refused = club.rita("round-robin", "cup", "--join", "Annie <ANN+x@example.org>", status=1)
    assert "tournament.one-address" in refused.said
