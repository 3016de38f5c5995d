"""A second computer, a lost mail log, and a game restored from a backup."""

import os
import shutil

import pytest

from tests.helpers import read
from tests.mail.post import address_of, game_file, moves, player, record_of, reply, written
from tests.servers import setup_flags

ANN = address_of("Ann")


@pytest.fixture
def laptop(ann, office, user):
    other = user()
    flags = setup_flags(office.imap, office.smtp, ann.folder)
    shared = ("--games-folder", ann.home / "games")
    other("setup", "--name", "Ann", "--address", ANN, *shared, *flags, "--no-test")
    return other


def untied(ann, move):
    return written("Bob", move, f"Line Dice [{record_of(ann).header.id}]")


def lose_log(user, *, and_journal=False):
    (user.home / "mail.sqlite").unlink()
    if and_journal:
        shutil.rmtree(user.home / "games" / ".linedice")


def test_a_second_computer_does_not_replay_what_was_taken_back(ann, laptop, office):
    office.put(ANN, reply("Bob", ann.sent, "X"))
    ann("fetch")
    ann("undo", "bob", "--send")
    office.letters("Bob")
    laptop("fetch", "--send")
    assert moves(ann) == "S" and not office.smtp.queue
    assert "concern.lost-moves" not in laptop("games").said


def test_two_computers_share_the_work_and_send_nothing_twice(ann, laptop, office):
    letter = ann.sent
    for fetching, moving in ((ann, laptop), (laptop, ann)):
        office.put(ANN, reply("Bob", letter, "Hm?"))
        office.put(ANN, reply("Bob", letter, "X"))
        fetching("fetch", "--send")
        moving("move", "bob", "S", "--send")
        for computer in (ann, laptop):
            computer("fetch", "--send")
        letter = office.letters("Bob")[-1]
        assert not office.smtp.queue
    ann("end", "bob", "--resign", "--send")
    laptop("fetch", "--send")
    assert moves(ann) == 'S X S X S resign "Ann"' and len(office.letters("Bob")) == 1


@pytest.mark.parametrize("and_journal", [False, True])
def test_a_lost_log_doubles_no_move(clock, ann, office, and_journal):
    office.put(ANN, untied(ann, "X"))
    ann("fetch")
    ann("move", "bob", "S", "--send")
    clock.advance(0.001)
    lose_log(ann, and_journal=and_journal)
    assert ("held.may-be-old" in ann("fetch", status=int(and_journal)).said) == and_journal
    assert moves(ann) == "S X S"


@pytest.mark.parametrize("and_journal", [False, True])
def test_a_lost_log_mails_no_finished_game_again(ann, office, and_journal):
    for text in ("Hm?", "UL", "I resign"):
        office.put(ANN, reply("Bob", ann.sent, text))
    ann("fetch", "--send", status=1)
    office.letters("Bob")
    lose_log(ann, and_journal=and_journal)
    for _ in range(2):
        ann("fetch", "--send", status=None)
    assert not office.smtp.queue and "games.none" in ann("games").said


def test_a_restored_file_is_reported_and_mended(ann, office):
    backup = read(game_file(ann))
    office.put(ANN, reply("Bob", ann.sent, "X"))
    ann("fetch")
    ann("move", "bob", "S", "--send")
    (letter,) = office.letters("Bob")
    game_file(ann).write_text(backup)
    office.put(ANN, untied(ann, "S"))
    assert "concern.lost-moves" in ann("fetch", "--send", status=1).said
    assert (
        moves(ann) == "S" and not office.smtp.queue and "2.X (cross) and 3.S" in ann("games").stdout
    )
    ann("accept", "bob")
    assert moves(ann) == "S X S S" and read(f"{game_file(ann)}.bak") == backup


def test_a_move_deleted_on_purpose_counts_as_taken_back(ann, office):
    backup, mail = read(game_file(ann)), reply("Bob", ann.sent, "X")
    office.put(ANN, mail)
    ann("fetch")
    game_file(ann).write_text(backup)
    ann("accept", "bob", "--reject")
    ann("receive", "-", input=mail)
    assert moves(ann) == "S" and "concern.lost-moves" not in ann("games").said


def test_waiting_time_comes_from_the_log_and_not_from_the_file(clock, ann):
    clock.advance(3.5)
    os.utime(game_file(ann))
    assert "3 days" in " ".join(ann("games").stdout.split())


@pytest.mark.parametrize("loses_log", [False, True])
def test_a_finished_game_that_was_deleted_stays_away(ann, office, loses_log):
    office.put(ANN, reply("Bob", ann.sent, "I resign"))
    ann("fetch", "--send")
    office.letters("Bob")
    game_file(ann).unlink()
    if loses_log:
        lose_log(ann)
    else:
        office.put(ANN, reply("Bob", ann.sent, "Shall we play again?"))
    assert "nothing.put-away" in ann("fetch", "--send").said
    assert game_file(ann) is None and not office.smtp.queue


def test_two_computers_do_not_keep_mailing_a_dead_address(ann, laptop, office):
    bounce = b"From: mailer-daemon@example.org\nX-Failed-Recipients: bob@example.org\n\n"
    office.put(ANN, bounce + ann.sent)
    for computer in (ann, laptop, ann, laptop):
        computer("fetch", "--send")
    assert not office.smtp.queue and "concern.undelivered" in laptop("games").said


def test_undoing_the_end_of_a_sealed_deal_loses_no_moves(run):
    run("new", player("Ann"), player("Bob"), "--sealed")
    run("join", "bob", "--eml", "out.eml")
    run("end", "bob", "--cancel", "Too hard")
    run("undo", "bob")
    assert "concern.lost-moves" not in run("games").said
