"""The mail is always from me, and nobody is sent their own move."""

import re
import shlex
import shutil
import webbrowser
from pathlib import Path

import pytest

from tests.helpers import CASES, read
from tests.mail.post import address_of, body_of, links_in, opened, player, reply, tapped

ANN, BOB = address_of("Ann"), address_of("Bob")


def parties(raw):
    mail = opened(raw if isinstance(raw, bytes) else Path(raw).read_bytes())
    return mail["From"].addresses[0].addr_spec, [to.addr_spec for to in mail["To"].addresses]


@pytest.mark.parametrize("command", [["move", "bob", "resign"], ["end", "bob", "--resign"]])
def test_what_i_enter_for_another_goes_from_me_to_them(ann, office, command):
    assert "letter.you.entered-for" in ann(*command, "--as", "Bob", "--send").said
    assert [parties(raw) for raw in office.letters("Bob")] == [(ANN, [BOB])]


def test_a_move_that_i_entered_is_owed_to_its_player(ann, office):
    ann("move", "bob", "X", "--as", "Bob")
    assert "concern.unsent" in ann("games").said
    assert (
        "letter.you.entered-for" in ann("fetch", "--send").said and len(office.letters("Bob")) == 1
    )


def test_mail_leaves_my_account_only_from_my_address(ann, office):
    ann("send", "bob", "--as", "Bob")
    assert [parties(raw) for raw in office.letters("Bob")] == [(ANN, [BOB])]
    ann("send", "bob", "--as", "Bob", "--eml", "bobs.eml")
    assert parties("bobs.eml") == (BOB, [ANN])


def test_nobody_is_sent_their_own_move_unless_it_ends_the_game(ann, office):
    office.put(ANN, reply("Bob", ann.sent, "X"))
    ann("fetch", "--send")
    assert "concern.unsent" not in ann("games").said and not office.letters("Bob")
    office.put(ANN, reply("Bob", ann.sent, "I resign"))
    ann("fetch", "--send")
    assert "Ann wins" in body_of(*office.letters("Bob"))


def test_the_game_is_taught_until_the_reader_has_answered(ann, office):
    assert "letter.invitation" in ann("send", "bob").said
    office.put(ANN, reply("Bob", *office.letters("Bob"), "X"))
    ann("fetch")
    assert "letter.invitation" not in ann("move", "bob", "S", "--send").said


def test_without_settings_i_stay_who_i_said_i_was(run):
    shutil.copy(CASES / "mail" / "local.ldn", "g.ldn")
    run("receive", CASES / "mail" / "take" / "reply-above-quote.eml", "--as", "Ann")
    assert "concern.writer-guessed" not in run("send", "g.ldn", "--eml", "out.eml").said
    assert parties("out.eml") == (ANN, [BOB])
    run("move", "g.ldn", "UL")
    result = run("move", "g.ldn", "S", "--as", "Bob", "--eml", "out.eml")
    assert parties("out.eml") == (ANN, [BOB]) and "letter.you.entered-for" in result.said
    assert "--as Ann" in result.stdout and "--as Bob" not in result.stdout


def test_if_nothing_says_who_i_am_that_is_said(run):
    names = [player(name) for name in ("Ann", "Bob", "Cy")]
    result = run("round-robin", "cup", *names, "--referee", address_of("Ref"), "--eml", "out/")
    assert result.said.count("concern.writer-guessed") == 3
    assert {parties(path)[0] for path in Path("out").iterdir()} == {address_of("Ref")}


def test_a_letter_that_cannot_be_answered_gets_a_warning(run):
    run("new", "Ann", player("Bob"))
    assert "concern.no-reply-address" in run("send", "bob", "--as", "Ann", "--eml", "x.eml").said


def test_a_game_without_an_account_by_its_printed_hints(run, monkeypatch):
    monkeypatch.setattr(webbrowser, "open", lambda _page: True)
    printed = run(
        "new", player("Ann"), player("Bob"), "--dice", 4, "--seed", 3, "--as", "Ann"
    ).stdout
    for _ in range(8):
        (hint,) = re.findall(r"linedice (move .*)", printed) or [None]
        if not hint:
            break
        printed = run(*shlex.split(hint), "--eml", "turn.eml").stdout
        letter = Path("turn.eml").read_bytes()
        assert parties(letter) == (ANN, [BOB])
        if links_in(letter):
            Path("reply.eml").write_bytes(tapped("Bob", links_in(letter)[0])[1])
            printed = run(*shlex.split(re.findall(r"linedice (receive .*)", printed)[0])).stdout
    assert "[Winner" in read("ann-bob.ldn")


def test_whoever_has_their_move_undone_is_owed_the_position(ann, office):
    office.put(ANN, reply("Bob", ann.sent, "X"))
    ann("fetch")
    ann("undo", "bob")
    assert "concern.unsent" in ann("games").said


def test_i_am_known_by_name_where_my_opponent_shares_my_address(run):
    run("setup", "--name", "Ann", "--address", ANN)
    run("new", "Ann", f"Bob <{ANN}>", "--no-hands")
    assert "Ann laid 1.S" in run("move", "bob", "S").stdout
