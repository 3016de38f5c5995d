"""Letters and pages in Chromium. Set $SCREENSHOTS to a folder to look at them."""

import datetime
from itertools import product

import pytest

from linedice_cli.games.storage import parse
from linedice_cli.games.views import replay_page
from linedice_cli.i18n import language
from linedice_cli.mail.write.drafts import webmail_page
from linedice_cli.mail.write.letter import Bulletin
from linedice_cli.rules.faces import Face, Move
from tests.helpers import EXAMPLES, read
from tests.mail.write.samples import (
    ANN_AND_BOB,
    COVERED,
    FIRST,
    LOCAL,
    MUST_BLUFF,
    SIX,
    WIDEST,
    as_shown,
    in_dark_webmail,
    mail_of,
    random_game,
    without_pictures,
)

SCREENS = list(product((320, 375), ("light", "dark")))
LETTERS = {"first": FIRST, "six": SIX, "widest": WIDEST}
GAMES = {
    "sabotage": read(EXAMPLES / "ending-sabotage.ldn"),
    "six": random_game(4, 6).replace("Flo", "Florentine Müller-Lüdenscheidt"),
    "widest": WIDEST + "S",
}
in_both_languages = pytest.mark.parametrize("code", ["en", "de"])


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
        "cancelled": as_shown(mail_of(cancelled, "de")),
        "two-heads": as_shown(mail_of(ANN_AND_BOB + "DR")),
        "bulletin": as_shown(mail_of(LOCAL)._replace(letter=bulletin)),
    }
    phone.become(320, "dark")
    for name, page in pages.items():
        phone.open(page)
        phone.check(f"rare-{name}")


@in_both_languages
@pytest.mark.parametrize("name", GAMES)
def test_each_step_of_the_replay_page_fits_one_screen(phone, name, code):
    page = replay_page(parse(GAMES[name]), language(code))
    for width in (320, 375):
        phone.become(width)
        phone.open(page)
        steps = phone.script("""return steps.map((section, step) => {
          go(step);
          const [picture, told] = section.children;
          return [nav.getBoundingClientRect().bottom, picture.getBoundingClientRect().height,
                  told.scrollHeight - told.clientHeight, picture.getScreenCTM().a * 100];
        })""")
        bottoms, heights, text_cut_off, die_pixels = zip(*steps, strict=True)
        assert len(set(bottoms)) == 1 and bottoms[0] <= phone.height
        assert min(heights) >= 110 and max(text_cut_off) == 0 and min(die_pixels) > 27
        for scheme in ("light", "dark"):
            phone.become(width, scheme)
            phone.check(f"replay-{name}-{code}-{width}-{scheme}")
