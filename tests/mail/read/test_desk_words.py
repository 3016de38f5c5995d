import pytest

from linedice_cli.mail.read.envelope import read_mail
from linedice_cli.mail.read.reply import desk_command
from tests.mail.read.reading import mail

COMMANDS = {
    ("help", ""): ["help", "Hilfe!", "Help please", "Hallo, Hilfe"],
    ("games", ""): ["games", "Meine Partien"],
    ("standings", ""): ["STANDINGS", "Tabelle bitte", "Bitte Tabelle"],
    ("new", "Bob"): ["new Bob", "neu Bob", "Neue Partie gegen Bob bitte", "new: Bob"],
    ("new", "computer"): ["new computer"],
    ("new", "Anne-Marie O'Neil"): ["new Anne-Marie O'Neil"],
    ("new", "Jo Jo Ha"): ["new Jo Jo Ha"],
    ("new", "Oma"): ["neu Oma"],
    ("new", "J. R. Smith"): ["new J. R. Smith."],
    ("new", ""): ["new"],
    ("rematch", ""): ["rematch", "Revanche!"],
    ("away", "7"): ["away 7", "Urlaub 7 Tage", "I am away for a week."],
    ("away", "0"): ["Ich bin wieder da"],
    ("away", ""): ["Urlaub", "away -3"],
    ("language", "de"): ["language de", "Sprache Deutsch", "language: German"],
    ("language", "klingon"): ["language Klingon"],
    ("stop", ""): ["stop", "Stopp"],
    ("puzzle", ""): ["puzzle", "Rätsel", "Raetsel"],
    ("puzzle", "12"): ["puzzle 12"],
    ("hint", ""): ["hint", "Tipp bitte"],
    ("show", ""): ["Show me!", "zeig es mir"],
}


def command(text="", subject="", **headers):
    return desk_command(read_mail(mail(text, subject=subject, **headers)))


@pytest.mark.parametrize(("text", "meant"), [(t, key) for key in COMMANDS for t in COMMANDS[key]])
def test_a_command_in_the_subject_or_the_first_line(text, meant):
    assert command(subject=text) == command(subject=f"[EXT] Line Dice: {text}") == meant
    assert command(f"{text}\n\nThanks") == command(f"Hi,\n\n{text}", "Re: help") == meant


@pytest.mark.parametrize(
    "text",
    ["Help me move house", "Stop by on Sunday", "Games night", "Fine.\nstop", "> stop", "8.DL"],
)
def test_other_mail_is_no_command(text):
    assert command(text) is None


def test_the_subject_of_a_reply_is_not_obeyed_again():
    assert command("Thanks!", "AW: new Bob") is None


def test_automatic_mail_is_no_command():
    assert command("help", Auto_Submitted="auto-replied") is None
    assert command("away 7", "Out of office") is None


@pytest.mark.parametrize(
    ("text", "subject", "stops"),
    [
        ("Hi,\nstop please\n\nRegards\nBob Smith\nAcme Ltd, 4 High Street", "Re: Line Dice", True),
        ("Stopp\n-- \nBob\nKassenwart", "Re: Line Dice", True),
        ("Sent from my phone", "stop", True),
        ("Stop!\nundo", "Re: Line Dice", False),
        ("Stop! undo", "Re: Line Dice", False),
        ("Stop.\n\nThat was not my move.", "Re: Line Dice", False),
        ("Stop\nBob\nPS: I meant the other game", "Re: Line Dice", False),
        ("That was not my move.", "Stop", False),
    ],
)
def test_stop_counts_only_where_it_is_all_that_was_written(text, subject, stops):
    assert command(text, subject) == (("stop", "") if stops else None)
