"""What an earlier release has stored must open whole."""

import shutil
import sqlite3
import sys
from contextlib import closing
from datetime import datetime

import pytest

from linedice_cli.store import migrations
from linedice_cli.store.settings import Account, Server, Settings, load_settings
from tests.club.house import REFEREE, House
from tests.helpers import CASES, json_lines, read
from tests.mail.post import opened, reply, written


def test_a_home_of_version_1(run, monkeypatch):
    shutil.copytree(CASES / "stored-1", run.home, dirs_exist_ok=True)
    monkeypatch.setenv("LINEDICE_HOME", str(run.home))
    server = Server("127.0.0.1", 1, "tls")
    account = Account("ann@example.org", server, server, password_command="echo none")
    assert load_settings() == Settings(
        "Ann", ("ann@example.org",), str(run.home / "games"), account
    )

    said = run("games").said
    assert {"concern.held", "copies.part-after"} <= set(said) and said.count("concern.unsent") == 1
    run("accept", "plain")
    assert "7.DL" in read(run.home / "games" / "plain.ldn")
    assert "bob@example.org" in run("keys").stdout
    assert "join.dealt" in run("join", "sealed").said


def move_in(run, name):
    shutil.copytree(CASES / name, run.home, dirs_exist_ok=True)
    return run.home / "mail.sqlite"


def game(run, name):
    return read(run.home / "games" / f"{name}.ldn")


def execute(log, statement):
    with closing(sqlite3.connect(log)) as database, database:
        return database.execute(statement).fetchall()


@pytest.mark.parametrize("home", ["stored-1-mail", "stored-2"])
def test_held_early_bounced_and_undone_mail_is_still_known(run, home):
    move_in(run, home)
    said = run("games").said
    counts = [said.count(f"concern.{kind}") for kind in ("held", "early", "undelivered")]
    assert counts == [2, 2, 1] and "held.moves-for-me" in said

    assert "nothing.read-before" in run("receive", run.home / "mails" / "undone.eml").said
    assert ["2.X" in game(run, name) for name in ("undone", "held", "disputed")] == [False] * 3
    run("accept", "held")
    assert "1.S 2.X 3.X" in game(run, "held")

    run("move", "early", "X", "--as", "Bob")
    run("move", "early", "S")
    run("receive", "-", input=written("Bob", game(run, "bounced").replace("bounced", "absent")))
    assert "3.S 4.X" in game(run, "early") and "1.S 2.X" in game(run, "ann-bob")


def test_a_home_of_version_2(run):
    move_in(run, "stored-2")
    assert (
        "2.X 3.S" in run("plan", "timed").stdout
        and "oma@example.org,de" in run("people", "--csv").stdout
    )
    games = {one["game"]: one for one in json_lines(run("games", "--all", "--json").stdout)}
    ((sent,),) = execute(run.home / "mail.sqlite", "SELECT min(first_seen) FROM copies")
    due = datetime.fromisoformat(games["timed"]["due"]).timestamp()
    assert round((due - sent) / 86400) == 3 + 7 and games["forfeited"]["status"] == "finished"
    assert "log.damaged" not in run("games").said and run("keys").stdout.count("my-key.json") == 1


def test_an_upgrade_keeps_the_old_file_and_stores_no_sentence(run):
    log = move_in(run, "stored-1-mail")
    old = log.read_bytes()
    run("games")
    assert log.with_name("mail.sqlite.version-1").read_bytes() == old
    with closing(sqlite3.connect(log)) as database:
        dump = " ".join(database.iterdump())
    assert b"makes a move" in old and "makes a move" not in dump and "disagree" not in dump


def test_an_upgrade_that_is_cut_short_changes_nothing(run, monkeypatch):
    log = move_in(run, "stored-1-mail")
    with monkeypatch.context() as patch:
        patch.setattr(migrations, "_waiting_from_1", lambda _: sys.exit(9))
        run("games", status=9)
    assert execute(log, "PRAGMA user_version") == [(1,)]
    assert run("games").said.count("concern.held") == 2


def test_one_damaged_mail_costs_no_other_in_an_upgrade(run):
    execute(move_in(run, "stored-1-mail"), "UPDATE waiting SET claim = '{' WHERE game = 'held'")
    said = run("games").said
    assert "log.rows-unreadable" in said and said.count("concern.held") == 1


def test_a_newer_log_is_refused_by_name_and_left_alone(run):
    log = move_in(run, "stored-2")
    execute(log, "PRAGMA user_version = 9")
    before = log.read_bytes()
    result = run("receive", "-", input=written("Bob", "2.X", "Line Dice [timed]"), status=2)
    assert "log.newer" in result.said and "mail.sqlite" in result.stderr
    assert "log.newer" in run("games").said
    run("move", "timed", "X", "--as", "Bob")
    assert log.read_bytes() == before and "2.X" in game(run, "timed")


def path_in(log):
    return "path" if execute(log, "PRAGMA user_version") == [(1,)] else "folder"


DAMAGE = {
    "no database": lambda log: log.write_bytes(b"Dear diary" * 99),
    "cut short": lambda log: log.write_bytes(log.read_bytes()[:5000]),
    "a page overwritten": lambda log: log.write_bytes(
        log.read_bytes()[:3072] + b"\xff" * 2048 + log.read_bytes()[5120:]
    ),
    "a folder": lambda log: log.unlink() or log.mkdir(),
    "a table missing": lambda log: execute(log, "DROP TABLE taken_back"),
    "a column missing": lambda log: execute(
        log, f"ALTER TABLE copies DROP COLUMN {'last_mail' if path_in(log) == 'path' else 'since'}"
    ),
    "values of another type": lambda log: execute(log, "UPDATE copies SET game = x'ff00'"),
    "a path that is none": lambda log: execute(log, f"UPDATE copies SET {path_in(log)} = x'00'"),
    "no version": lambda log: execute(log, "PRAGMA user_version = 0"),
    "a version below all": lambda log: execute(log, "PRAGMA user_version = -4"),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("home", ["stored-1-mail", "stored-2"])
def test_any_damage_is_set_aside_and_stops_no_game(run, home, damage):
    log = move_in(run, home)
    if home == "stored-2":
        run("games")
    DAMAGE[damage](log)
    assert (
        "log.damaged" in run("receive", "-", input=written("Bob", "2.X", "Line Dice [held]")).said
    )
    assert "2.X" in game(run, "held") and len(list(run.home.glob("mail.sqlite.damaged-*"))) == 1
    assert "log.damaged" not in run("games").said


@pytest.mark.parametrize("column", ["mail", "reason"])
@pytest.mark.parametrize("value", ["{", "[]", "{}", '{"envelope": 1}'])
def test_a_kept_mail_that_is_damaged_is_reported(run, column, value):
    execute(move_in(run, "stored-2"), f"UPDATE kept SET {column} = '{value}'")
    said = run("receive", "-", input=written("Bob", "2.X", "Line Dice [timed]")).said
    assert {"log.damaged", "concern.kept-mail-damaged"} & set(said) and "2.X" in game(run, "timed")


def test_a_clubs_home_of_version_2_goes_on_where_it_was(office, clock):
    house = House(office, ["Ann"])
    settings = (house.rita.home / "settings.json").read_bytes()
    move_in(house.rita, "stored-2-club")
    (house.rita.home / "settings.json").write_bytes(settings)
    clock.advance(2.2)
    said = house.rita("games").said
    assert {"concern.held", "concern.asked", "concern.postponed"} <= {
        *said
    } and "log.damaged" not in said

    letter = (house.rita.home / "mails" / "to-bob.eml").read_bytes()
    out = house.desk(
        reply("Bob", letter, "2.X\nA word for nobody else."), written("Oma", "", "Rätsel")
    )
    assert "Cy" not in out
    assert not any(b"nobody else" in raw for raw in out["Ann"])
    subjects = " ".join(opened(raw)["Subject"] for raw in out["Oma"])
    assert len(out["Oma"]) == 3 and "#P2" in subjects and "Tabelle" in subjects

    house.desk(house.keyed("Bob", "confirm"))
    assert "1.S 2.X 3.S" in game(house.rita, "planned")
    house.rita("new", "Oma", "Di", "--days", 1, "--referee", REFEREE, "--send")
    clock.advance(1)
    house.desk()
    assert "forfeit" in game(house.rita, "silent") and "forfeit" not in game(house.rita, "oma-di")
    assert "concern.muted" in house.rita("send", "unclear").said
    assert "reminder" in house.rita("games", "silent", "--json").stdout
