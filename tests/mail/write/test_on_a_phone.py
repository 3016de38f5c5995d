"""Letters in Chromium. Set $SCREENSHOTS to a folder to look at them."""

import datetime
from itertools import product

import pytest

from linedice_cli.games.storage import parse
from linedice_cli.i18n import language
from linedice_cli.mail.write.drafts import webmail_page
from linedice_cli.mail.write.letter import Bulletin
from linedice_cli.rules.faces import Face, Move
from tests.mail.write.samples import (
    ANN_AND_BOB,
    COVERED,
    FIRST,
    KEY,
    LOCAL,
    MUST_BLUFF,
    SIX,
    WIDEST,
    as_shown,
    in_dark_webmail,
    mail_of,
    without_pictures,
)

SCREENS = list(product((320, 375), ("light", "dark")))
LETTERS = {"first": FIRST, "six": SIX, "widest": WIDEST}
# German needs more room, so it is the one for a quick run.
in_both_languages = pytest.mark.parametrize(
    "code", [pytest.param("en", marks=pytest.mark.long), "de"]
)


def check_each_screen(phone, name):
    for width, scheme in SCREENS:
        phone.become(width, scheme)
        phone.check(f"{name}-{width}-{scheme}")


@in_both_languages
@pytest.mark.parametrize("name", LETTERS)
def test_a_letter_is_readable_with_and_without_pictures_and_styles(phone, name, code):
    page = as_shown(mail_of(LETTERS[name], code, teaches=name == "first"))
    phone.open(page)
    check_each_screen(phone, f"letter-{name}-{code}")
    assert phone.script("return [...document.images].every(image => image.naturalWidth)")
    phone.open(without_pictures(page))
    check_each_screen(phone, f"blocked-{name}-{code}")
    assert "[?]" in phone.text() or "?\n" in phone.text()
    phone.become(320, "dark")
    phone.open(in_dark_webmail(page))
    phone.check(f"unstyled-{name}-{code}")


@in_both_languages
def test_the_first_screen_has_the_invitation_the_picture_and_a_move(phone, code):
    phone.become(320)
    phone.open(as_shown(mail_of(FIRST, code, teaches=True)))
    assert "Line Dice" in phone.text().split("\n\n")[1]
    assert phone.box("img")["bottom"] < phone.box("a")["top"]
    assert phone.box("a")["bottom"] <= phone.height


def test_the_dice_of_the_widest_game_stay_large(phone):
    phone.become(320)
    phone.open(as_shown(mail_of(WIDEST)))
    # One row of dice, and the margins.
    assert phone.box("img")["height"] / 1.72 >= 30


@in_both_languages
def test_the_page_for_webmail_is_readable(phone, code):
    phone.open(webmail_page(mail_of(SIX, code), language(code)))
    check_each_screen(phone, f"webmail-{code}")


def test_rarer_letters_are_readable_too(phone):
    due = datetime.datetime(2027, 1, 4, 18, 30, tzinfo=datetime.UTC)
    asked = {"notices": ("Which one?",), "likely": Move(Face.DL), "note": "x" * 90, "due": due}
    cancelled = ANN_AND_BOB.replace("Dice 1", "Dice 2") + 'S UL-U [Cancelled "Regen"]'
    table, links = ("1  Ann  3  1520", "2  Bob  1  1480"), (("Join the cup", "join"),)
    bulletin = Bulletin("Cup", language("en"), ("Standings",), table, parse(LOCAL).game, links)
    pages = {
        "covered": webmail_page(mail_of(COVERED, "de"), language("de")),
        "bluff": as_shown(mail_of(MUST_BLUFF, "de", teaches=True)),
        "asked": as_shown(mail_of(LOCAL, **asked)),
        "pencil": as_shown(mail_of(LOCAL, "de", 0, key=KEY, pencil=Move(Face.DR, number=7))),
        "consent": as_shown(mail_of(LOCAL, asks_consent=("A", "7.DR"), talk=(("A", "x" * 90),))),
        "cancelled": as_shown(mail_of(cancelled, "de")),
        "two-heads": as_shown(mail_of(ANN_AND_BOB + "DR")),
        "bulletin": as_shown(mail_of(LOCAL)._replace(letter=bulletin)),
    }
    phone.become(320, "dark")
    for name, page in pages.items():
        phone.open(page)
        phone.check(f"rare-{name}")
