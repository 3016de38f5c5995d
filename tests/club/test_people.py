from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from linedice_cli.games.storage import parse
from linedice_cli.rules.game import Player
from linedice_cli.store import contacts
from tests.club.records import book, header, names
from tests.helpers import read


def addresses(path):
    return [player.address for player in header(path).setup.players]


def test_adding_changing_and_removing(run):
    assert "people.nobody" in run("people").said
    run("people", "Bob <b@x.org>")
    assert "people.known-already" in run("people", "bob <B@X.org>").said
    assert "people.address-added" in run("people", "Bob <b@work.org>").said
    run("people", "bob", "--language", "DE")
    assert run("people").stdout == run("people", "Bob").stdout == "Bob  de  b@x.org, b@work.org\n"
    run("people", "b@work.org", "--rename", "Robert")
    run("people", "--remove", "b@x.org")
    assert book(run) == ["Robert,b@work.org,de"]
    run("people", "Robert", "--remove")
    assert book(run) == []


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["Bob", "--language", "fr"], 2, "language.unknown"),
        (["Bob", "Cy", "--language", "de"], 1, "people.unknown-name"),
        (["--remove", "Bob <other@x.org>"], 1, "people.unknown"),
        (["Cy <cy.example.org>"], 1, "people.malformed"),
        (["Cy <c y@x.org>"], 1, "new.no-address"),
        (["--remove"], 2, "people.name-one"),
        (["Bob", "--remove", "--language", "de"], 2, "people.one-job"),
    ],
)
def test_what_is_refused_changes_nothing(run, arguments, status, said):
    run("people", "Bob <b@x.org>")
    assert said in run("people", *arguments, status=status).said
    assert book(run) == ["Bob,b@x.org,"]


def test_opponents_enter_by_themselves_and_are_found_again(run):
    run("setup", "--name", "Ann", "--address", "a@x.org")
    run("new", "a.ldn", "Ann", "Bob <b@x.org>")
    assert book(run) == ["Bob,b@x.org,"]
    result = run("new", "b.ldn", "Ann", "Bob")
    assert "new.address-found" in result.said and addresses("b.ldn") == ["a@x.org", "b@x.org"]
    assert parse(run("new", "-", "Ann", "b@x.org").stdout).game.name(1) == "Bob"
    run("new", "c.ldn", "Ann", "Bob", "--no-lookup")
    assert addresses("c.ldn") == [None, None]


def test_a_second_bob_is_another_person(run):
    run("new", "Ann", "Bob <b@x.org>")
    run("new", "Ann", "Bob <b@y.org>")
    run("new", "Ann", "Bobby <b@y.org>")
    assert book(run) == ["Bob,b@x.org,", "Bob,b@y.org,"]
    assert "people.several" in run("new", "Ann", "Bob", status=2).said
    assert "people.whose-address" in run("people", "Bob <b@z.org>", status=2).said
    run("people", "b@y.org", "--same-as", "b@x.org")
    run("people", "Bob <b@z.org>", "--namesake")
    assert book(run) == ['"Bob","b@x.org; b@y.org",""', "Bob,b@z.org,"]


def test_a_family_at_one_address(run):
    run("new", "Oma <f@x.org>", "Opa <f@x.org>")
    run("people", "Oma", "--language", "de")
    assert book(run) == ["Oma,f@x.org,de", "Opa,f@x.org,"]


@pytest.mark.parametrize(
    "text", ["{", "[]", '{"version": 2}', '{"version": 1, "people": [{"name": 1}]}']
)
def test_damage_stops_no_game_and_is_not_overwritten(run, text):
    (run.home / "contacts.json").write_text(text)
    assert "people.book-unusable" in run("new", "a.ldn", "Ann", "Bob <b@x.org>").said
    run("people", "Cy <c@x.org>", status=2)
    assert Path("a.ldn").exists() and read(run.home / "contacts.json") == text


def test_writers_at_the_same_time_lose_nobody(tmp_path, monkeypatch):
    monkeypatch.setenv("LINEDICE_HOME", str(tmp_path))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(contacts.meet, ([Player(f"P{n}", f"p{n}@x.org")] for n in range(12))))
    contacts.add_address(Player("P3", "p3@x.org"), "p.3@gmail.com")
    contacts.set_language("p3@googlemail.com", "de")
    found = contacts.load_address_book()
    assert len(found.people) == 12
    assert found.by_address("P3@x.org") == ("P3", ("p3@x.org", "p.3@gmail.com"), "de")


def test_a_first_name_that_fits_one_person_is_enough(run):
    run("setup", "--name", "Ann Lee", "--address", "a@x.org")
    run("people", "Bob Ray <b@x.org>", "Cy Day <c@x.org>", "Cy Fox <f@x.org>")
    run("people", "bob", "--language", "de")
    assert book(run)[0] == "Bob Ray,b@x.org,de"
    run("new", "g.ldn", "Ann", "bob")
    seated = [player[:2] for player in header("g.ldn").setup.players]
    assert seated == [("Ann Lee", "a@x.org"), ("Bob Ray", "b@x.org")]
    assert "people.several" in run("new", "h.ldn", "Ann", "Cy", status=2).said
    assert "people.several" in run("people", "Cy", "--remove", status=2).said
    run("new", "i.ldn", "Ann", "Bob", "--no-lookup")
    run("new", "j.ldn", "Bob Ray", "Bob")
    assert (names("i.ldn"), names("j.ldn")) == (("Ann", "Bob"), ("Bob Ray", "Bob"))
