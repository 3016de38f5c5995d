"""Ann has Thunderbird and reads English. Oma Hilde has Roundcube and reads German."""

import re
from pathlib import Path

import pytest

from linedice_cli.games.storage import parse
from tests.helpers import read
from tests.mail.post import opened
from tests.programs.post_system import FORWARDED, GONE
from tests.programs.programs import Habits

REF, ANN, OMA = "ref@example.org", "Ann <ann@example.org>", "Oma Hilde <oma@example.org>"


@pytest.fixture
def referee(post, run):
    run("setup", "--name", "Rita", *post.setup_flags(REF), "--no-test")
    run("people", OMA, "--language", "de")
    post.empty_inboxes()
    return run


def moves_after_a_round(referee, post):
    """The entries of the one game, once the referee has dealt with what has come."""
    for uid, mail in post.inbox(REF).items():
        Path(f"{uid}.eml").write_bytes(mail)  # To look at after a failure.
    print(referee("fetch", "--send", status=None).output)
    (path,) = Path(referee.home, "games").glob("*.ldn")
    return " ".join(str(turn.entry) for turn in parse(read(path)).game.turns)


def is_in_ink(letter):
    """By the opponent's letter: no signature or quote has been taken for talk."""
    return not re.search("pencil|Bleistift|writes:|schreibt:", letter)


def test_a_refereed_game_to_its_end(referee, post, ann, oma):
    played = []

    def has(*more):
        played.extend(more)
        return moves_after_a_round(referee, post) == " ".join(played)

    def anns(**habits):
        return Habits(**habits, signature="Ann Archer\nUL Solutions")

    def omas(**habits):
        return Habits(**habits, signature="Hilde Weber\nLindenstraße 3")

    hands = ("--hand", "2S 3X 1UL", "--hand", "3S 2X 1DR")
    referee("new", ANN, OMA, *hands, "--referee", REF, "--send")

    # Buttons, and a take-back that the other player allows.
    assert "Your turn, Ann." in ann.read() and ann.pictures > 3
    ann.tap("1.S")
    assert has("S")
    assert "Du bist dran, Oma Hilde." in oma.read() and oma.pictures > 3
    oma.tap("Gerade")
    assert has("S")
    oma.reply("zurück")
    assert has()
    ann.tap("Allow the take-back")
    played.pop()
    assert has()
    oma.tap("Kreuzung", omas(is_html=True))
    assert has("X")

    # Above the quote, where neither program sets a signature apart in the usual way.
    ann.reply("3.S", anns(is_html=True))
    assert has("S") and "UL Solutions" not in oma.read()
    oma.reply("Gerade", omas())
    assert has("S") and is_in_ink(ann.read())
    ann.reply("X", anns())
    assert has("X") and is_in_ink(oma.read())
    oma.reply("Hallo Ann,\nich lege die Kreuzung.", omas(is_html=True))
    assert has("X") and is_in_ink(ann.read())

    # Below the quote, with talk: one move in pencil is withdrawn, and one is confirmed.
    ann.reply("I play the cross.\nAre you coming on Thursday?", anns(is_above=False))
    assert has("X")
    assert "Ann schreibt: Are you coming on Thursday?" in oma.read()
    assert "in pencil" in ann.read()
    ann.tap("Withdraw this move")
    played.pop()
    assert has()
    ann.reply("7.X", anns(is_html=True, is_above=False))
    assert has("X") and is_in_ink(oma.read())
    oma.reply("8. Gerade\nDonnerstag bringe ich Käsekuchen mit.", omas(is_above=False))
    assert has("S")
    assert "Oma Hilde writes: Donnerstag bringe ich Käsekuchen mit." in ann.read()
    assert "mit Bleistift" in oma.read()
    oma.tap("Dieser Zug stimmt")
    assert has()
    ann.tap("9.UL-U", anns(is_html=True), about="Your turn")
    assert has("UL-U")

    # From a second address, which waits for a confirmation from the first.
    oma.reply("Gerade", omas(is_html=True, is_above=False), sender="oma.privat@example.org")
    assert has()
    assert "oma.privat@example.org" in oma.read()
    oma.tap("Ja")
    assert has("S")

    ann.reply("crosss")
    assert has()
    assert "Did you mean 11.X (cross)?" in ann.read()
    ann.reply("Yes", anns(is_html=True))
    assert has("X")
    oma.tap("Kurve unten rechts")
    assert has("DR", "out")
    assert "Oma Hilde gewinnt. Glückwunsch!" in oma.read()
    assert "You are out, with no dice left." in ann.read()
    assert "concern.held" not in referee("games", "--all").said


def test_a_tap_counts_although_roundcube_cuts_its_subject(referee, post, oma):
    referee("new", OMA, "Ann & Co <ann@example.org>", "--no-hands", "--referee", REF, "--send")
    oma.tap("Kreuzung")
    (tapped,) = post.inbox(REF).values()
    assert opened(tapped)["Subject"].strip() == "Re: Line Dice: Ann"
    assert moves_after_a_round(referee, post) == "X"


def test_thunderbird_opens_a_draft_ready_to_send(user, post, ann, oma, tmp_path):
    post.empty_inboxes()
    writer, reader = user(), user()
    writer("new", "game.ldn", ANN, OMA, "--no-hands")
    writer("move", "game.ldn", "S", "--as", "Ann", "--eml", "turn.eml")
    ann.send_draft(tmp_path / "turn.eml")
    assert "Your turn, Oma Hilde." in oma.read() and oma.pictures > 3
    reader("setup", "--name", "Oma Hilde", *post.setup_flags(oma.address), "--no-test")
    reader("fetch")
    (path,) = Path(reader.home, "games").glob("*.ldn")
    assert read(path) == read("game.ldn")


def test_postfix_bounces_a_letter_that_was_forwarded(referee, post):
    referee("new", f"Cy <{FORWARDED}>", ANN, "--referee", REF, "--send")
    (bounce,) = post.inbox(REF).values()
    assert GONE.encode() in bounce
    report = " ".join(referee("fetch", "--send", status=None).output.split())
    assert ("Cy" in report or FORWARDED in report) and "unknown user" in report


def test_the_account_passes_its_own_test(referee):
    assert "account-check.all-works" in referee("setup", "--test").said
