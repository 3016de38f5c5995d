"""Whole games through real SMTP and IMAP servers."""

import re

import pytest

from tests.helpers import NAMES
from tests.mail.post import (
    address_of,
    body_of,
    links_in,
    opened,
    play_out,
    player,
    quoted,
    record_of,
    reply,
    written,
)

either_post = pytest.mark.parametrize(
    "is_unreliable",
    [pytest.param(False, id="sound", marks=pytest.mark.long), pytest.param(True, id="unreliable")],
)


@either_post
def test_two_tool_users(office, is_unreliable):
    office.is_unreliable = is_unreliable
    ann, bob = office.tool_user("Ann"), office.tool_user("Bob")
    ann("new", "Ann", player("Bob"), "--quick", "--seed", 2, "--send")
    assert play_out(office, [ann, bob]).number >= 8
    assert "games.none" in ann("games").said and "wins" in bob("games", "--all").stdout


@either_post
@pytest.mark.parametrize("rules", [pytest.param([], marks=pytest.mark.long), ["--covered"]])
@pytest.mark.long
def test_four_players_of_whom_two_only_reply(office, is_unreliable, rules):
    office.is_unreliable = is_unreliable
    ann, cy = office.tool_user("Ann"), office.tool_user("Cy")
    ann("new", *map(player, NAMES[:4]), "--dice", 4, "--seed", 3, *rules, "--send")
    assert play_out(office, [ann, cy], ["Bob", "Di"], ["--send"]).number >= 8


@either_post
@pytest.mark.long
def test_two_plain_players_and_a_referee(office, is_unreliable):
    office.is_unreliable = is_unreliable
    referee = office.tool_user("Ref")
    referee(
        "new", player("Ann"), player("Bob"), "--quick", "--seed", 2, "--referee", address_of("Ref")
    )
    assert play_out(office, [referee], ["Ann", "Bob"], ["--send"]).number >= 8


@pytest.mark.parametrize(
    ("count", "is_unreliable"),
    [
        (2, True),
        *(
            pytest.param(*one, marks=pytest.mark.long)
            for one in [(2, False), (5, False), (5, True)]
        ),
    ],
)
@pytest.mark.long
def test_sealed_games(office, count, is_unreliable):
    office.is_unreliable = is_unreliable
    users = [office.tool_user(name) for name in NAMES[:count]]
    users[0]("new", *map(player, NAMES[:count]), "--sealed", "--shuffle", "--dice", 3)
    assert "games.your-join" in users[0]("games").said
    play_out(office, users)
    assert all(record_of(user).header.seal for user in users)


def test_a_reply_that_plays_nothing_is_answered_but_not_for_ever(office):
    ann = office.tool_user("Ann")
    ann("new", player("Bob"), "Ann", "--seed", 1, "--send")
    answers = []
    for _ in range(6):
        office.deliver()
        for raw in office.phones.pop(address_of("Bob"), []):
            answers.append(raw)
            office.put(address_of("Ann"), reply("Bob", raw, "Let me think"))
        ann("fetch", "--send")
    assert len(answers) == 1 + 3
    assert "played nothing" in body_of(answers[1]) and "1.S (straight)" in body_of(answers[1])
    assert opened(answers[1])["Auto-Submitted"] and not opened(answers[0])["Auto-Submitted"]


def test_two_servers_fall_silent(office):
    ann, bob = office.tool_user("Ann"), office.tool_user("Bob")
    ann("new", player("Bob"), "Ann")
    carried = []
    for user in (ann, bob, ann, bob):
        user("fetch", "--send")
        carried.append(office.deliver())
    assert carried == [1, 0, 0, 0]


def test_a_take_back(office):
    ann, bob = office.tool_user("Ann"), office.tool_user("Bob")
    ann("new", "Ann", player("Bob"), "--hand", "2S 2X", "--hand", "4S")
    ann("move", "bob", "S", "--send")
    office.deliver()
    bob("fetch")
    office.smtp.refusals["DATA"] = "451 busy"
    ann("undo", "bob", "--send", status=1)
    office.smtp.refusals.clear()
    ann("send", "bob")
    ann("move", "bob", "X", "--send")
    office.deliver()
    assert "Ann asks to take back 1.S" in bob("fetch", status=1).stderr
    bob("accept", "ann")
    assert record_of(bob).game.turns == record_of(ann).game.turns
    assert "concern.held" not in bob("games").said


@pytest.mark.long
def test_a_german_and_an_english_player_who_only_reply(office):
    """Each types what their own letter lists, above that letter quoted in their own way."""
    referee = office.tool_user("Ref")
    referee("people", player("Oma"), "--language", "de")
    flags = ("--quick", "--seed", 2, "--referee", address_of("Ref"))
    referee("new", "Oma", player("Bob"), *flags, "--send")
    forms = {
        "Oma": "Hallo Bob,\n\n{move}\n\nLiebe Grüße\nOma\n\nAm Freitag schrieb Ref:\n{quote}",
        "Bob": "{move}\n\nFrom: Ref\nSent: Friday\n\n{letter}",
    }
    last = {}
    while not record_of(referee).game.is_over:
        for name, form in forms.items():
            for raw in office.letters(name):
                text = last[name] = body_of(raw)
                assert ("Würfel" in text) == (name == "Oma")
                if links_in(raw):
                    move = re.search(r"(?m)^  ([A-Z].*\d+\.[SXUD].*|\d+\.[SXUD]\S*)", text)[1]
                    answer = form.format(move=move, quote=quoted(text), letter=text)
                    office.put(
                        address_of("Ref"), written(name, answer, f"AW: {opened(raw)['Subject']}")
                    )
        assert "fate.taken" in referee("fetch", "--send").said
    game = record_of(referee).game
    for count, turn in enumerate(game.turns):
        assert turn.forced or turn.entry == game.before(count).legal_moves()[0]
    assert "gewinnt" in body_of(*office.letters("Oma")) and "wins" in body_of(
        *office.letters("Bob")
    )
