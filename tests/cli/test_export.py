import json
from pathlib import Path

import pytest
from lxml import etree, html
from PIL import Image
from selenium.webdriver import ActionChains, Keys

from linedice_cli.games.storage import parse
from linedice_cli.games.views import replay_page
from linedice_cli.i18n import language
from linedice_cli.notation.record import write
from tests.helpers import CASES, EXAMPLES, TWO, random_record, read
from tests.phone import phone_in

RULEBOOK = EXAMPLES / "rulebook.ldn"
VERSION_2 = TWO.replace("LineDice 1", "LineDice 2")
NASTY = "</title></svg><script>document.title='x'</script>&"


def nasty_game():
    record = read(EXAMPLES / "bluff.ldn").replace("Ann", NASTY).replace("1.S", f"1.S {{{NASTY}}}")
    Path("g.ldn").write_bytes(record.encode())
    return "g.ldn"


def test_svg_has_each_die_and_keeps_names_as_text(run):
    run("export", nasty_game(), "g.SVG", "--at", 3)
    picture = etree.parse("g.SVG")
    assert [text.text for text in picture.iter("{*}text")] == ["1", "2", "3", "?"]
    assert NASTY in picture.find("{*}title").text and picture.find("{*}script") is None


def test_png_shows_a_bright_path_on_black_dice_with_a_gap_under_the_overpass(run):
    Path("g.ldn").write_text(TWO + "X S")
    run("export", "g.ldn", "g.png")
    picture = Image.open("g.png").convert("L")

    def lightness(x, y):
        return picture.getpixel((round((86 + x) * 0.96), round((86 + y) * 0.96)))

    assert min(lightness(0, 0), lightness(30, 0), lightness(0, 30)) > 240
    assert max(lightness(12, 0), lightness(30, 30)) < 40


def test_gif_has_a_frame_for_each_step(run):
    run("export", RULEBOOK, "all.gif")
    run("export", RULEBOOK, "part.gif", "--at", 4)
    assert [Image.open(name).n_frames for name in ("all.gif", "part.gif")] == [17, 5]


@pytest.mark.parametrize("ending", ["svg", "png", "gif", "html"])
@pytest.mark.parametrize("moves", ["", "resign", "UL", "S " * 36])
def test_odd_tables(run, ending, moves):
    run("export", "-", f"g.{ending}", input=TWO + moves)
    assert Path(f"g.{ending}").stat().st_size > 100


def test_a_refusal_leaves_the_old_file(run):
    fault = run("export", RULEBOOK, "g.jpg", status=2).stderr
    assert ".svg, .png, .gif or .html" in " ".join(fault.split())
    Path("g.png").write_text("old")
    run("export", RULEBOOK, "g.png", "--at", 99, status=2)
    run("export", EXAMPLES / "faulty.ldn", "g.png", status=1)
    assert [read(path) for path in Path().iterdir()] == ["old"]


def test_the_page_hides_covered_dice(run):
    run("export", CASES / "named" / "covered.ldn", "g.html", "--as", "Ann", "--at", 0)
    assert f"<td>Bob</td>{'<td>?</td>' * 6}" in read("g.html")
    assert "<td>Ann</td><td>1</td>" in read("g.html")


def test_the_page_steps_by_button_and_key_and_loads_nothing(run, browser):
    run("export", nasty_game(), "g.html")
    for log in ("performance", "browser"):
        browser.get_log(log)
    browser.get(address := Path("g.html").absolute().as_uri())

    def shown():
        return browser.find_element("tag name", "main").text

    assert "with die 2" in shown() and not browser.find_element("id", "back").is_enabled()
    assert f'"{NASTY}"' in shown() and "2 dice" in shown()
    for key, words in ((Keys.RIGHT, "2.S"), (Keys.END, "wins"), (Keys.LEFT, "4.DR (down-right)")):
        ActionChains(browser).send_keys(key).perform()
        assert words in shown()
    browser.find_element("id", "back").click()
    assert "4.DR" not in shown()
    browser.find_element("id", "first").click()
    ActionChains(browser).send_keys(Keys.LEFT).perform()
    assert "with die 2" in shown() and NASTY in browser.title

    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    requests = [e["params"] for e in events if e["method"] == "Network.requestWillBeSent"]
    loaded = {one["request"]["url"] for one in requests if one["documentURL"] == address}
    assert loaded - {"data:,"} == {address} and browser.get_log("browser") == []


def test_the_result_waits_for_the_last_step_which_shows_without_scripts(run, browser):
    run("export", EXAMPLES / "ending-sabotage.ldn", "g.html")
    with phone_in(browser) as phone:
        phone.open(read("g.html"))
        assert "with die 2" in phone.text() and "wins" not in phone.text()
        phone.command("Emulation.setScriptExecutionDisabled", value=True)
        phone.become(320)
        phone.open(read("g.html"))
        for words in ("Ann wins", "Bob is out: no die at all fits", "The ! marks"):
            assert words in phone.text()
        assert "Next" not in phone.text() and phone.box("section:not([hidden]) svg")["width"] > 280
        phone.check("replay-without-scripts")


def test_a_wide_table_follows_its_head_until_all_of_it_is_asked_for(run, browser):
    def is_in_sight(number):
        return phone.script(
            """const text = [...document.querySelectorAll("section:not([hidden]) text")]
              .find(one => one.textContent == arguments[0]).getBoundingClientRect();
            return text.left >= 0 && text.right <= innerWidth""",
            number,
        )

    run("export", "-", "g.html", "--at", 30, input=TWO + "S " * 35)
    with phone_in(browser) as phone:
        phone.become(320)
        phone.open(read("g.html"))
        assert is_in_sight(30) and not is_in_sight(1)
        phone.find("#zoom").click()
        assert is_in_sight(30) and is_in_sight(1)


def test_what_was_said_before_the_first_die_goes_with_it_unless_the_start_is_asked_for(run):
    def steps(*options):
        run("export", "-", "g.html", *options, input=TWO + "{Good luck} S S")
        return [one.text_content() for one in html.parse("g.html").iter("section")]

    first, _ = steps()
    assert "Good luck" in first and "1.S" in first
    start, first, _ = steps("--at", 0)
    assert "Good luck" in start and "with die 1" in start and "Good luck" not in first


GAMES = {
    "sabotage": read(EXAMPLES / "ending-sabotage.ldn"),
    "six": write(random_record(38, players=6)).replace("Flo", "Florentine Müller-Lüdenscheidt"),
    "widest": TWO + "S " * 35,
}


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("six", "de"),
        ("widest", "en"),
        *(
            pytest.param(*case, marks=pytest.mark.long)
            for case in (("six", "en"), ("widest", "de"), ("sabotage", "en"), ("sabotage", "de"))
        ),
    ],
)
def test_each_step_fits_one_screen_with_all_names_and_the_winner_first(user, browser, name, code):
    record = parse(GAMES[name])
    with phone_in(browser) as phone:
        phone.open(replay_page(record, language(code), "../index.html"))
        for width, height, scheme in ((320, 568, "light"), (375, 600, "dark")):
            phone.become(width, scheme, height=height)
            steps = phone.script("""fitStage(); return steps.map((section, step) => {
              go(step);
              const [picture, told] = section.children;
              return [nav.getBoundingClientRect().bottom, picture.getBoundingClientRect().height,
                      told.scrollHeight - told.clientHeight, picture.getScreenCTM().a * 100];
            })""")
            bottoms, heights, text_cut_off, die_pixels = zip(*steps, strict=True)
            assert len(set(bottoms)) == 1 and bottoms[0] <= phone.height
            assert min(heights) >= 110 and max(text_cut_off) == 0 and min(die_pixels) > 27
            assert die_pixels[0] > 70
            phone.check(f"replay-{name}-{code}-{width}-{scheme}")
            cut_off = (
                "const h1 = document.querySelector('h1'); return h1.scrollWidth - h1.clientWidth"
            )
            assert phone.script(cut_off) == 0
        top = phone.find("section:not([hidden]) p").get_attribute("class")
        assert (top == "status") == record.game.is_over


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ('S resign "Ann"', "status.resignation"),
        ('S forfeit "Bob"', "status.forfeit"),
        ('S [Cancelled "rain"]', "status.cancelled"),
        ('[Winner "Bob"]', "status.unrecorded"),
        ('[Game "g"] [SealedDeal 18] [Cancelled "rain"]', "status.cancelled"),
    ],
)
def test_each_format_knows_the_endings_off_the_table(run, ending, status):
    for name in ("g.svg", "g.html"):
        assert status in run("export", "-", name, input=VERSION_2 + ending).said
    assert ">?<" not in read("g.svg")
    for name in ("g.png", "g.gif"):
        run("export", "-", name, input=VERSION_2 + ending)
        assert Image.open(name).width > 100


def test_the_page_speaks_my_language(run):
    dated = TWO + '[Date "2026-03-14"] S UL-L'
    run("export", "-", "g.html", input=dated, env={"LINEDICE_LANGUAGE": "de"})
    for words in ('lang="de"', "Ann und Bob", "„oben links“ (2.UL-L)", "Weiter", "14. März 2026"):
        assert words in read("g.html")


@pytest.mark.parametrize("name", ["g.svg", "g.html"])
def test_a_name_cannot_turn_a_line_around(run, name):
    run("export", "-", name, input=TWO.replace("Bob", "B\u202eob") + '[Event "\u202e"] S {\u202e}')
    assert "\u202e" not in read(name) and "B\\u202eob" in read(name)
