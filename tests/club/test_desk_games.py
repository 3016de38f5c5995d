"""Games that members start at the club desk, through real servers."""

import sys

import pytest

from linedice_cli.games import creation
from linedice_cli.postal import apply, outbox
from tests.club.house import REFEREE, House, addresses_in, first_move, record_in
from tests.helpers import read
from tests.mail.post import (
    address_of,
    body_of,
    game_file,
    opened,
    player,
    record_of,
    reply,
    written,
)


@pytest.fixture
def house(office, clock):
    return House(office, ["Ann", "Bob", "Oma"], german=["Oma"])


def names(record):
    return [one.name for one in record.header.setup.players]


def require_discretion(out):
    for name, mails in out.items():
        for raw in mails:
            assert addresses_in(raw) <= {address_of(name), REFEREE}
    return out


def revealing(name, raw):
    """Some mail programs build the Message-ID from the address."""
    mail = opened(raw)
    number = mail["Message-ID"].strip("<>").partition("@")[0]
    mail.replace_header("Message-ID", f"<{number}.{address_of(name)}>")
    return mail.as_bytes().replace(b"\n", b"\r\n")


def test_a_game_against_a_member_and_its_rematch_give_away_no_address(house):
    out = require_discretion(house.desk(written("Ann", "", "new oma")))
    assert {name: len(mails) for name, mails in out.items()} == {"Ann": 1, "Oma": 1}
    assert "Ann hat sich beim Verein" in body_of(out["Oma"][0])
    [record] = house.records()
    assert names(record) == ["Ann", "Oma"] and record.header.referee == REFEREE

    out = house.desk(revealing("Ann", first_move("Ann", out["Ann"][0])))
    assert address_of("Ann").encode() not in out["Oma"][0]
    out = require_discretion(house.desk(reply("Oma", out["Oma"][0], "Ich gebe auf")))
    assert house.records()[0].game.outcome.winner == 0

    asked = [reply("Oma", out["Oma"][0], "Revanche!"), written("Ann", "", "rematch")]
    out = require_discretion(house.desk(*asked))
    assert house.says("desk.rematch-under-way") and len(house.records()) == 2
    assert names(record_in(out["Oma"][0])) == ["Oma", "Ann"]
    house.rita("people", "Bob", "--rename", address_of("Bob"))
    house.rita("new", "Ann", "Oma", "--winner", "Ann", "--event", f"Ask {address_of('Bob')}")
    require_discretion(house.desk(*(written("Oma", "", word) for word in ("Partien", "Tabelle"))))


def test_a_member_with_linedice_learns_no_address_either(house, office):
    bob = office.tool_user("Bob")
    out = house.desk(written("Ann", "", "new Bob"))
    for number in (1, 3):
        house.desk(first_move("Ann", out["Ann"][-1]))
        bob("fetch")
        record = record_of(bob)
        assert record.game.number == number
        bob("move", record.header.id, record.game.legal_moves()[0], "--send")
        assert [to for to, _ in office.smtp.queue] == [REFEREE]
        office.deliver()
        out = require_discretion(house.desk())
    bob("fetch")
    assert house.records()[0].game.turns == record_of(bob).game.turns
    assert record_of(bob).game.number == 4
    assert address_of("Ann") not in read(game_file(bob)) + bob("people").stdout
    assert address_of("Ann") in read(game_file(house.rita))


def test_the_computer_answers_at_once_to_the_end_and_starts_the_rematch(house, monkeypatch):
    monkeypatch.setattr(creation, "_hand_size", lambda *_: 4)
    letter = house.ask("Oma", "Neue Partie gegen den Computer")
    while move := first_move("Oma", letter):
        letter = house.answer_to(move)
    assert record_in(letter).game.is_over and house.records()[0].game.is_over
    game = record_in(house.ask("Oma", "Revanche")).game
    assert game.name(0) == "Computer" and game.number >= 1
    assert "Computer" not in body_of(house.ask("Oma", "Tabelle"))


def test_the_computer_plays_in_no_game_of_the_organisers_making(house):
    house.rita("new", "Computer", player("Ann"), "--referee", REFEREE)
    house.desk()
    assert house.records()[0].game.number == 0


def test_an_opponent_is_never_guessed(house):
    people = ["Cy Young <cy@example.org>", "Di Adams <di@example.org>", "Di Baker <b@example.org>"]
    for person in people:
        house.rita("people", person)
    assert "Di Adams or Di Baker" in body_of(house.ask("Ann", "new Di"))
    house.ask("Ann", "new Ann")
    assert house.says("desk.no-such-member") and not house.records()
    house.desk(written("Ann", "New game against cy, please.", "Hello"))
    assert names(house.records()[0]) == ["Ann", "Cy Young"]


def test_a_family_with_one_address(house):
    house.rita("people", f"Opa <{address_of('Oma')}>")
    house.answer_to(written("Oma", "", "neu Bob").replace(b"Oma <", b"Familie <"))
    assert house.says("desk.shared-address") and not house.records()
    house.desk(written("Oma", "", "neu Bob").replace(b"Oma <", b"Opa <"))
    assert names(house.records()[0]) == ["Opa", "Bob"]


def test_the_organiser_does_not_referee_a_game_of_their_own(house):
    house.rita("people", player("Rita"))
    letter = house.ask("Ann", "new Rita")
    assert record_in(letter).header.setup.players[1].address == REFEREE
    house.desk(first_move("Ann", letter))
    [record] = house.records()
    assert record.header.referee is None and record.game.name() == "Rita"


def test_five_new_games_a_day(house, clock):
    house.desk(*(written("Ann", "", "new computer") for _ in range(6)))
    assert len(house.records()) == 5 and house.says("desk.too-many-games")
    house.desk(written("Bob", "", "new Ann"))
    clock.advance(1)
    house.ask("Ann", "new computer")
    assert len(house.records()) == 7


@pytest.mark.parametrize(
    ("owner", "step"),
    [
        (creation, "save_in"),
        (apply, "_note_position"),
        (apply, "note"),
        (outbox.Outbox, "_attempt"),
    ],
)
def test_a_kill_and_a_lost_log_make_no_second_game(house, monkeypatch, owner, step):
    with monkeypatch.context() as patch:
        patch.setattr(owner, step, lambda *_, **__: sys.exit(9))
        assert house.desk(written("Ann", "", "new Bob"), status=9) == {}
    assert {name: len(mails) for name, mails in house.desk().items()} == {"Ann": 1, "Bob": 1}
    house.lose_mail_log()
    assert house.desk() == {} and len(house.records()) == 1
