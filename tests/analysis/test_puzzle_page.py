import base64
import time
from functools import cache
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest

from linedice_cli.analysis.puzzles.collection import matching, puzzle_numbered, shipped
from linedice_cli.analysis.puzzles.page import puzzle_page
from linedice_cli.i18n import ENGLISH, language
from tests.engine.plain import after, wins
from tests.phone import phone_in

PUZZLES = [matching(shipped(), level, None)[2] for level in (1, 3)]
FIRST, TWO_MOVES = puzzle_numbered(1), puzzle_numbered(50)


@cache
def page_of(*puzzles, code="en"):
    return puzzle_page(puzzles, language(code), 5)


@pytest.fixture
def phone(browser, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with phone_in(browser) as phone:
        phone.become(375)
        # All files share one storage, which would carry solved puzzles from test to test.
        forget = "if (location.protocol === 'file:') localStorage.clear()"
        script = phone.command("Page.addScriptToEvaluateOnNewDocument", source=forget)
        yield phone
        phone.command("Page.removeScriptToEvaluateOnNewDocument", **script)
        phone.command("Emulation.setEmulatedMedia", media="")


# Presses a button as somebody does who has had time to read, and says what is shown then.
PRESS = """
lastTap = null;
if (arguments[0]) document.querySelector(arguments[0]).click();
const shown = query => [...document.querySelectorAll(query)].filter(one => one.checkVisibility());
const boxes = shown("#choices button").map(one => one.getBoundingClientRect());
const stamps = shown("#table use").map(use => document.querySelector(use.getAttribute("href")));
const token = stamp => stamp.querySelector('rect[rx="22"] ~ :is(text, polygon)');
return {
  mood: byId("said").className,
  said: byId("said").textContent,
  why: byId("why").textContent,
  title: byId("number").selectedOptions[0].text,
  buttons: shown(".row button").map(one => one.id),
  owners: stamps.map(token).filter(Boolean).map(sign => sign.textContent || "*").join(""),
  top: Math.min(999, ...boxes.map(box => box.top)) - byId("said").getBoundingClientRect().bottom,
  bottom: Math.max(0, ...boxes.map(box => box.bottom)),
};
"""


def press(phone, selector=None):
    return SimpleNamespace(**phone.script(PRESS, selector))


def tap(phone, move):
    return press(phone, f'#moves [data-move="{move}"]')


def play_out(phone, puzzle, name):
    """With the moves of a plain search, after one wrong try at each step that has one."""
    game = puzzle.record.game
    hero = game.seat
    while True:
        right = [move for move in game.legal_moves() if wins(after(game, move), hero)]
        assert press(phone).bottom <= phone.height + (0 if phone.width > 320 else 60)
        phone.check(f"{name}-asking")
        for wrong in [move for move in game.legal_moves() if move not in right][:1]:
            screen = tap(phone, wrong)
            phone.check(f"{name}-refuted")
            while "more" in screen.buttons:
                assert screen.mood == "back" and not screen.why
                screen = press(phone, "#more")
            assert screen.mood == "back" and bool(screen.why) == (puzzle.level > 2)
            assert screen.top >= 0 and screen.bottom <= phone.height
            press(phone, "#again")
        game = after(game, right[0])
        if (screen := tap(phone, right[0])).mood == "solved":
            return
        (reply,) = [m for m in game.legal_moves() if f"{game.number + 1}.{m}" in screen.said]
        game = after(game, reply)


@pytest.mark.parametrize(("width", "scheme", "code"), [(375, "light", "en"), (320, "dark", "de")])
def test_the_page_is_played_to_each_solution(phone, width, scheme, code):
    phone.become(width, scheme)
    phone.open(page_of(*PUZZLES, code=code))
    phone.browser.get_log("browser")
    for puzzle in PUZZLES:
        play_out(phone, puzzle, f"puzzle-{puzzle.level}-{code}")
        phone.check(f"puzzle-{puzzle.level}-{code}-solved")
        if puzzle != PUZZLES[-1]:
            press(phone, "#next")
    assert "next" not in press(phone).buttons
    assert phone.browser.get_log("browser") == []


def test_a_child_sees_one_die_at_a_time_and_whose_it_is_and_gets_help(phone):
    phone.open(page_of(FIRST, TWO_MOVES))
    screens = [tap(phone, "X")]
    assert "Bob can still go on: he lays this die" in screens[0].said
    while "more" in screens[-1].buttons:
        screens.append(press(phone, "#more"))
    assert [screen.owners for screen in screens] == ["*B", "*B*", "*B*B", "*B*B*", "*B*B*B"]
    assert "you have no die that fits" in screens[-1].said
    assert press(phone, "#again").owners == ""

    assert "Look at Bob's dice" in press(phone, "#hint").said
    assert press(phone, "#last-hint").said == "Lay the up-right curve."
    assert phone.find("#moves .first").get_attribute("data-move") == FIRST.solution

    press(phone, "#forward")
    shown = [press(phone, button) for button in ("#show", "#more", "#more")]
    assert [screen.owners for screen in shown] == ["*", "*B", "*B*"]
    assert shown[-1].said.endswith("You win!") and "\u2713" not in shown[-1].title
    assert press(phone, "#myself").said == ENGLISH(TWO_MOVES.task)


def test_the_second_tap_of_a_double_tap_does_nothing(phone):
    phone.open(page_of(FIRST, TWO_MOVES))
    clock = count(time.time(), 5)

    def double_tap(selector):
        box, now = phone.box(selector), next(clock)
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        phone.tap(x, y, now)
        before = phone.script("return place")
        assert phone.script(
            "return !!document.elementFromPoint(...arguments).closest('button')", x, y
        )
        phone.tap(x + 3, y + 3, now + 0.35)
        assert phone.script("return place") == before
        return before

    assert double_tap('[data-move="X"]')["line"] == "X"
    assert double_tap("#more")["slide"] == 1
    assert double_tap("#again")["line"] is None
    press(phone, "#forward")
    lowest_tap = phone.box("#show")["bottom"]
    assert press(phone, "#show").mood == "shown" and phone.box("footer")["top"] > lowest_tap
    press(phone, "#myself")
    place = double_tap(f'[data-move="{TWO_MOVES.solution}"]')
    assert (place["step"], place["line"]) == (1, None)


def test_a_reload_keeps_the_place_and_a_link_names_a_puzzle(phone):
    with phone.visit(page_of(FIRST, TWO_MOVES)):
        press(phone, "#forward")
        for button in (f'[data-move="{TWO_MOVES.solution}"]', "#show"):
            before = press(phone, button)
            phone.browser.refresh()
            assert press(phone) == before
        address = phone.browser.current_url.partition("#")[0]
        phone.browser.get("about:blank")
        phone.browser.get(address)
        assert press(phone) == before
        phone.browser.get(f"{address}#1")
        assert press(phone).said == ENGLISH(FIRST.task)
        phone.script("""history.replaceState(null, "", "/");
            localStorage.setItem(PLACE, '{"key": "1", "step": 0, "line": "S", "slide": 7}')""")
        phone.browser.refresh()
        assert press(phone).said == ENGLISH(FIRST.task)


@pytest.mark.long
@pytest.mark.parametrize("code", ["en", "de"])
def test_no_button_covers_a_childs_text_or_leaves_a_small_screen(phone, code):
    phone.become(320)
    phone.open(page_of(*(puzzle for puzzle in shipped() if puzzle.level < 3), code=code))
    boxes = phone.script("""
      const measured = [];
      function measure() {
        const buttons = [...document.querySelectorAll("#choices button:not([hidden])")]
          .map(one => one.getBoundingClientRect());
        const gap = buttons[0].top - byId("said").getBoundingClientRect().bottom;
        const moves = byId("moves").lastChild?.getBoundingClientRect() ?? buttons.at(-1);
        measured.push([gap, moves.bottom]);
      }
      for (const puzzle of puzzles) puzzle.steps.forEach(({ moves, shown, hints }, step) => {
        begin(puzzle);
        for (let asked = 0; asked <= hints.length; asked++) measure(go({ step, hints: asked }));
        for (const { move, slides } of [...moves, shown]) {
          slides?.forEach((_, slide) => measure(go({ line: move ?? "shown", slide })));
        }
      });
      return measured""")
    gaps, bottoms = zip(*boxes, strict=True)
    assert len(boxes) > 1000 and min(gaps) >= 0 and max(bottoms) <= phone.height


def test_the_browser_remembers_what_is_solved(phone):
    with phone.visit(page_of(*PUZZLES)):
        assert "\u2713" not in phone.find("#number").text
        play_out(phone, PUZZLES[0], "remembered")
        phone.browser.refresh()
        assert ["\u2713" in line for line in phone.find("#number").text.splitlines()] == [
            True,
            False,
        ]


def test_on_paper_the_answers_come_last_on_a_page_of_their_own(phone):
    phone.open(page_of(*PUZZLES))
    assert "Answers" not in phone.text()
    phone.command("Emulation.setEmulatedMedia", media="print")
    tasks, answers = phone.text().split("Answers")
    for puzzle in PUZZLES:
        assert f"Puzzle {puzzle.number}, level" in tasks
    assert "The solution is the down-right curve (DR)" in answers
    assert f"The solution is {PUZZLES[1].solution} (" in answers
    assert "solution" not in tasks and not phone.find("#player").is_displayed()
    printed = base64.b64decode(phone.command("Page.printToPDF")["data"])
    assert printed.count(b"/Type /Page\n") == 2


def test_six_puzzles_fit_the_first_sheet(phone):
    phone.open(page_of(*shipped()[:6]))
    printed = base64.b64decode(phone.command("Page.printToPDF")["data"])
    assert printed.count(b"/Type /Page\n") == 2


def test_choosing_a_level_also_chooses_what_is_printed(phone):
    phone.open(page_of(*PUZZLES))
    phone.find('#level [value="3"]').click()
    phone.command("Emulation.setEmulatedMedia", media="print")
    assert phone.text().count(", level") == phone.text().count("The solution") == 1


def test_without_scripts_it_is_the_worksheet(phone):
    phone.command("Emulation.setScriptExecutionDisabled", value=True)
    phone.open(page_of(*PUZZLES))
    assert phone.find("#tasks").is_displayed() and phone.find("#answers").is_displayed()
    assert "://" not in Path("page.html").read_text("utf-8")


def test_names_stay_text(phone):
    name = "</script><img src=x>&amp;"
    puzzle = PUZZLES[0]._replace(text=PUZZLES[0].text.replace("Bob", name))
    phone.open(page_of(puzzle))
    assert name in phone.find("#hands").text and name in phone.find("#said").text
    assert phone.script("return document.images.length") == 0
