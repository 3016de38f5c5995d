"""No letter of a real game adds a word to the reply that quotes it, or sets ours as a quote."""

import re

import pytest

from linedice_cli.mail.read.envelope import read_mail
from linedice_cli.mail.read.reply import Situation, meaning_of
from tests.mail.post import body_of, opened, reply
from tests.mail.read.reading import mail, quoted
from tests.mail.read.test_letter_words import forms_of

TALK = "Your turn soon"


@pytest.fixture
def sent(club, monkeypatch):
    """Every letter that the club delivers."""
    letters, deliver = [], club.delivered

    def delivered():
        out = deliver()
        letters.extend(raw for mails in out.values() for raw in mails)
        return out

    monkeypatch.setattr(club, "delivered", delivered)
    return letters


def check(letters, record):
    for raw in letters:
        plain = body_of(raw)
        assert not re.search("Quote:|Zitat:", plain), plain
        rich = opened(raw).get_body(("html",))
        for form in forms_of(plain, body_of(raw, "html")) if rich else [plain]:
            envelope = read_mail(mail(f"Hello\n\nRita wrote:\n{quoted(form)}"))
            found = meaning_of(envelope, Situation(record=record, told=(TALK,)))
            assert found.lines == ("Hello",), form


def test_a_pencil_receipt_with_a_deadline_and_an_empty_hand(club, sent):
    club.start("Ann", "Oma", flags=("--days", 3), hand="1S")
    sent.clear()
    club.write("Ann", f"1.S\n{TALK}")
    assert len(sent) == 2
    check(sent, club.record)


@pytest.mark.long
@pytest.mark.parametrize("names", [("Ann", "Oma", "Bob"), ("Oma", "Ann", "Bob")])
def test_the_letters_of_an_eventful_game(club, clock, sent, names):
    first, second, third = names
    club.start(*names, flags=("--days", 3), hand="2S 1X")
    for name, text in [
        (first, "Kreutzung"),
        (first, f"1.S\n{TALK}"),
        (first, "undo"),
        (first, "1.X"),
        (first, "undo"),
        (second, "yes"),
        (third, "yes"),
        (first, "1.S\nif 2.S 3.S then 4.X"),
        (third, "away 2"),
        (third, "I am back"),
        (second, "9.S"),
        (second, "2.S"),
    ]:
        club.write(name, text, status=None)
    club.post(reply("Alias", club.last[third], "3.S"))
    club.fetch(status=None)
    club.write(third, "yes", status=None)
    assert club.moves == "S S S X"
    for _ in range(10):
        clock.advance(1.01)
        club.fetch(status=None)
    assert club.record.game.is_over and len(sent) > 30
    check(sent, club.record)
