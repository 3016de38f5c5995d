"""`fetch --send` starts a tournament's rounds, and `fetch --site` publishes them."""

import shutil
import sys
from pathlib import Path

import pytest

from linedice_cli.club import tournament
from linedice_cli.postal import tournaments
from tests.club.house import REFEREE, House, first_move, record_in
from tests.helpers import read
from tests.mail.post import body_of, player, reply

MEMBERS = ["Ann", "Bob", "Cy", "Di"]
BY_ROUND = ("--members", "members.csv", "--by-round")


@pytest.fixture
def house(office, clock):
    return House(office, MEMBERS)


def invited(out):
    """The round of each letter that opens a game, by its reader."""
    records = ((name, record_in(raw)) for name, mails in out.items() for raw in mails)
    new = [(name, r) for name, r in records if r and not r.game.is_over]
    assert len(dict(new)) == len(new)
    return {name: int(record.header.tag("Round")) for name, record in new}


def resignations(out):
    letters = ((name, raw, record_in(raw)) for name, mails in out.items() for raw in mails)
    return [
        reply(name, raw, "I resign")
        for name, raw, record in letters
        if record and not record.game.is_over and record.game.name() == name
    ]


@pytest.mark.parametrize(
    ("command", "rounds", "place"),
    [("round-robin", 3, "inside"), pytest.param("round-robin", 3, "into", marks=pytest.mark.long)]
    + [("swiss", 2, "outside")]
    + [pytest.param("swiss", 2, place, marks=pytest.mark.long) for place in ("inside", "into")],
)
def test_each_round_starts_when_the_one_before_is_over(house, command, rounds, place):
    folder = house.games / "cup" if place == "inside" else "cup"
    flags = ("--into", "cup") if place == "into" else ()
    house.rita(command, folder, *BY_ROUND)
    out = house.fetch(*flags)
    for number in range(1, rounds + 1):
        assert invited(out) == dict.fromkeys(MEMBERS, number) and house.says("rounds.started")
        first, second = resignations(out)
        house.post(first)
        assert invited(house.fetch(*flags)) == {}
        house.post(second)
        out = house.fetch(*flags)
    assert invited(out) == {} and house.fetch(*flags) == {} and house.says("fetch.nothing-new")
    assert [record.game.is_over for record in house.records(folder)] == [True] * 2 * rounds


def test_into_leaves_other_tournaments_alone_and_a_plain_fetch_starts_none(house):
    house.rita("swiss", "cup", *BY_ROUND)
    Path("other").mkdir()
    assert house.fetch("--into", "other") == {}
    house.rita("fetch")
    assert house.delivered() == {} and not tournament.load_schedule("cup").rounds[0].is_started


@pytest.mark.long
def test_a_round_by_hand_goes_out_once(house):
    house.rita("round-robin", "cup", *BY_ROUND)
    house.rita("send", "cup")
    first = house.delivered()
    house.rita("send", "cup", "--round", 2)
    second = house.delivered()
    assert [invited(out) for out in (first, second)] == [dict.fromkeys(MEMBERS, n) for n in (1, 2)]
    assert "rounds.no-such-round" in house.rita("send", "cup", "--round", 4, status=2).said
    house.post(*resignations(first))
    assert invited(house.fetch()) == {}
    house.post(*resignations(second))
    assert invited(house.fetch()) == dict.fromkeys(MEMBERS, 3)


def test_a_swiss_round_that_was_played_at_the_table_is_followed_by_mail(house):
    house.rita("swiss", "cup", *BY_ROUND)
    for path, record in zip(sorted(Path("cup").glob("*.ldn")), house.records("cup"), strict=True):
        house.rita("end", path, "--winner", record.game.name(0))
    assert invited(house.fetch()) == dict.fromkeys(MEMBERS, 2)


@pytest.mark.parametrize(
    ("owner", "step"), [(tournament, "write_games"), (tournaments.Concern, "__new__")]
)
@pytest.mark.long
def test_a_kill_while_a_swiss_round_is_paired_loses_no_game(house, monkeypatch, owner, step):
    house.rita("swiss", "cup", *BY_ROUND, "--send")
    house.post(*resignations(house.delivered()))
    with monkeypatch.context() as patch:
        patch.setattr(owner, step, lambda *_, **__: sys.exit(9))
        assert invited(house.fetch(status=9)) == {}
    assert invited(house.fetch()) == dict.fromkeys(MEMBERS, 2)
    assert house.fetch() == {} and len(house.records("cup")) == 4


@pytest.mark.parametrize("mishap", ["log lost", "moved", "copied"])
@pytest.mark.long
def test_a_tournament_goes_on_after_a_mishap(house, mishap):
    house.rita("round-robin", "cup", *BY_ROUND)
    house.post(*resignations(house.fetch()))
    second = house.fetch()
    if mishap == "copied":
        shutil.copytree("cup", house.games / "cup")
        house.fetch()
    elif mishap == "moved":
        house.rita("send", Path("cup").rename("moved"), "--round", 2)
        house.delivered()
    else:
        house.lose_mail_log()
    assert house.fetch() == {} and not house.records()
    house.post(*resignations(second))
    out = house.fetch()
    assert invited(out) == dict.fromkeys(MEMBERS, 3) and {*map(len, out.values())} == {2}


def test_a_lost_log_doubles_no_game_of_a_plain_round_robin(house):
    house.rita("round-robin", "cup", "Ann", "Bob", "Cy", "--send")
    house.post(*resignations(house.delivered()))
    house.fetch()
    house.lose_mail_log()
    assert house.fetch() == {} and not house.records()


def test_a_damaged_list_of_tournaments_stops_no_round(house):
    house.rita("round-robin", "cup", *BY_ROUND)
    next(house.rita.home.rglob("tournaments.json")).write_bytes(b"[")
    assert invited(house.fetch()) == dict.fromkeys(MEMBERS, 1)
    assert "tournaments.json" in house.result.stderr


def test_a_holiday_between_swiss_rounds_counts_in_the_next(house, clock):
    house.rita("swiss", "cup", *BY_ROUND, "--days", 1, "--send")
    house.post(*resignations(house.delivered()))
    house.desk(*(house.keyed(name, "away 5") for name in MEMBERS))
    clock.advance(4)
    assert house.desk() == {}
    clock.advance(1.8)
    assert len(house.desk()) == 2 and house.says("letter.you.reminder")


@pytest.mark.long
def test_who_has_a_bye_is_told(house):
    house.rita("swiss", "cup", *BY_ROUND, player("Ed"))
    out = house.fetch()
    for number in (1, 2):
        bye = tournament.load_schedule("cup").rounds[number - 1].bye
        [notice] = [raw for raw in out[bye] if not record_in(raw)]
        assert f"round {number}" in body_of(notice) and bye not in invited(out)
        house.post(*resignations(out))
        out = house.fetch()


def test_a_damaged_schedule_is_reported_and_nothing_goes_out(house):
    house.rita("round-robin", "cup", *BY_ROUND)
    Path(tournament.schedule_path("cup")).write_bytes(b"{")
    assert house.fetch(status=2) == {} and house.says("rounds.nothing-goes-out")


def test_a_result_from_the_table_is_not_mailed(house):
    house.rita("round-robin", "cup", *BY_ROUND, "--send")
    house.delivered()
    result = ("Ann", "Bob", "--winner", "Ann", "--referee", REFEREE)
    house.rita("new", *result)
    house.rita("new", "cup/extra.ldn", *result)
    assert house.fetch() == {} and house.fetch("--into", "cup") == {}


def test_the_site_follows_the_games(house):
    house.rita("round-robin", "cup", *BY_ROUND)
    out = house.fetch("--site", "public")
    assert house.says("fetch.site-updated") and "Cy" in read(Path("public/index.html"))
    house.fetch("--site", "public")
    assert not house.says("fetch.site-updated")
    out = house.desk(*filter(None, (first_move(name, mails[0]) for name, mails in out.items())))
    house.post(*resignations(out))
    house.rita("fetch", "--site", "public")
    assert len(list(Path("public/replays").iterdir())) == 2


def test_faulty_members_are_listed_and_stop_no_mail(house):
    house.rita("round-robin", "cup", *BY_ROUND)
    house.rita("standings", "cup", "--members", "members.csv", "--site", "public")
    before = read(Path("public/index.html"))
    with Path("members.csv").open("ab") as file:
        file.write(b"\nEd,ed@,\nFay,,\n")
    assert len(house.fetch("--site", "public", status=1)) == 4
    rows = [line for line in house.result.stderr.splitlines() if "members.csv" in line]
    assert len(rows) == 3 and "6" in rows[0].rpartition(".csv")[2] and "Fay" in rows[1]
    assert read(Path("public/index.html")) == before
