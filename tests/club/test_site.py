import json
import shutil
from itertools import pairwise
from pathlib import Path

import pytest
from lxml import html

from linedice_cli.club import site
from linedice_cli.errors import FileError
from linedice_cli.i18n import ENGLISH
from tests.club.records import game
from tests.helpers import ROOT, read
from tests.phone import phone_in


@pytest.fixture
def season(run, monkeypatch):
    monkeypatch.setenv("LINEDICE_HOME", str(run.home))
    Path("private").mkdir()
    for name, text in {
        "first": game("Bob b@x.org", "Ann a@x.org", id="k7m2", moves="S {ask c@x.org} resign"),
        "second": game("Bob b@y.org", "d@x.org", moves='[Winner "Bob"]', version=2),
        "open": game("Cy c@x.org", "Ann a@x.org", moves="S"),
        "broken": game("Ann", "Cy", moves="zzz"),
    }.items():
        Path("private", f"{name}.ldn").write_text(text)


def pages():
    return {path: path.stat().st_ino for path in Path("site").rglob("*") if path.is_file()}


def column(number, path="site/index.html"):
    return html.parse(path).xpath(f"//table[@id='ranking']//td[{number}]/text()")


def test_every_member_has_a_row_and_nothing_private_shows(run, season):
    Path("members.csv").write_text("Cy,c@x.org\nEve,e@x.org\n")
    run("standings", "private", "--event", "Cup", "--members", "members.csv", "--site", "site")
    assert column(2) == ["Bob (1)", "Bob (2)", "Ann", "Cy", "d@...", "Eve"]
    assert column(1) == ["1", "1", "3", "3", "3", "3"]
    links = set(html.parse("site/index.html").xpath("//table[@id='cross']//a/@href"))
    assert len(links) == 1 and {Path("site", link) for link in links} < pages().keys()
    for path in pages():
        for secret in ("x.org", "y.org", "private", ".ldn", "zzz", "k7m2"):
            assert secret not in f"{path} {read(path)}"


def test_a_refresh_keeps_the_options_and_rewrites_only_what_changed(run, season, monkeypatch):
    run("standings", "private", "--event", "Cup", "--site", "site", env={"LINEDICE_LANGUAGE": "de"})
    before = pages()
    assert site.refresh_site("site", [], ENGLISH).changed == 0 and pages() == before
    with monkeypatch.context() as patch:
        patch.delattr(site, "results_in")
        assert site.refresh_site("site", [], ENGLISH).replays == 1
    run("move", "private/open.ldn", "resign")
    assert site.refresh_site("site", [], ENGLISH)[1:] == (2, 2)
    assert {path.name for path in before if pages()[path] != before[path]} == {"index.html"}
    assert "Kreuztabelle" in read("site/index.html") and column(2)[:3] == [
        "Bob (1)",
        "Bob (2)",
        "Cy",
    ]
    Path("site/replays/mine.html").write_text("kept")
    run("undo", "private/open.ldn")
    site.refresh_site("site", [], ENGLISH)
    assert pages().keys() == before.keys() | {Path("site/replays/mine.html")}


def test_a_site_that_was_never_asked_for_follows_the_default_paths(season):
    assert site.refresh_site("site", ["private", "never"], ENGLISH).replays == 1
    assert len(column(2)) == 5
    assert site.refresh_site("site", ["private/first.ldn"], ENGLISH).replays == 1
    assert column(2) == ["Bob", "Ann"]


def test_a_result_alone_is_listed_but_no_replay_and_a_replay_leads_back(run, season):
    run("standings", "private", "--site", "site")
    results = html.parse("site/index.html").xpath("//h2[.='Results']/following::li/*")
    assert [(one.tag, one.text) for one in results] == [
        ("a", "Bob (1) beat Ann"),
        ("span", "Bob (2) beat d@..."),
    ]
    replay = Path("site", results[0].get("href"))
    (back,) = html.parse(replay).xpath("//a/@href")
    assert (replay.parent / back).samefile("site/index.html")
    footer = html.parse("site/index.html").find(".//footer").text_content()
    assert "In 1 game the loser resigned." in footer and "only the result was noted" in footer


def test_a_ruling_shows_in_the_table_and_on_the_replay_without_addresses(run):
    awarded = '[Awarded "d@x.org"] [Ruling "<i>solver</i>, says c@x.org"] S resign'
    Path("g.ldn").write_text(
        game("Ann", "d@x.org", moves=awarded) + game("Bob", "Cy", moves='[Void "rain"] S resign')
    )
    screen = run("standings", "g.ldn", "--event", "Cup", "--site", "site").stdout
    assert 'Bob - Cy: void by a ruling. The reason: "rain".' in screen and "Open" not in screen
    page = html.parse("site/index.html")
    assert sorted(page.xpath("//table[@id='cross']//a/text()")) == ["*", "*", "0*", "1*"]
    results = page.xpath("//h2[.='Results']/following::li")
    assert [" ".join(one.text_content().split()) for one in results] == [
        'd@... beat Ann by a ruling The reason: "<i>solver</i>, says c@...".',
        'Bob - Cy: void by a ruling The reason: "rain".',
    ]
    replays = [html.parse(Path("site", one[0].get("href"))) for one in results]
    assert [replay.find(".//p[@id='ruling']").text for replay in replays] == [
        'By a ruling the game counts for d@.... The reason: "<i>solver</i>, says c@...".',
        'By a ruling the game is void, and does not count. The reason: "rain".',
    ]
    assert not any("x.org" in read(path) for path in pages())
    alone = run("standings", "g.ldn", "--html").stdout
    assert "by a ruling" in alone and "rain" in alone and "could not be counted" not in alone


def test_invitations_are_not_published_until_they_are_taken_up(season):
    Path("private/stranger.ldn").write_text(game("Spam", "Eggs", id="s1", moves="S {Buy} resign"))

    def published(*invitations):
        site.refresh_site("site", ["private"], ENGLISH, invitations)
        everything = "".join(map(read, pages()))
        return [word in everything for word in ("Spam", "Buy")], everything

    words, before = published("s1")
    assert words == [False, False] and "nvitation" not in before
    assert published()[0] == [True, True]
    assert published("s1")[0] == [False, False]


@pytest.mark.parametrize("is_asked_for", [True, False])
@pytest.mark.parametrize("leaves_a_folder", [True, False])
def test_an_unplugged_drive_leaves_the_site_as_it_is(run, season, is_asked_for, leaves_a_folder):
    Path("drive").mkdir()
    Path("drive/g.ldn").write_text(game("Gus", "Ida"))
    paths = ["private", "drive"]
    if is_asked_for:
        run("standings", *paths, "--site", "site")
    site.refresh_site("site", paths, ENGLISH)
    before = pages()
    Path("drive").rename("elsewhere")
    if leaves_a_folder:
        Path("drive").mkdir()
    for _ in range(2):
        with pytest.raises(FileError, match="left as it was") as raised:
            site.refresh_site("site", paths, ENGLISH)
    assert pages() == before and Path(raised.value.file).name == "drive"

    shutil.copytree("elsewhere", "drive", dirs_exist_ok=True)
    assert site.refresh_site("site", paths, ENGLISH).changed == 0
    shutil.rmtree("drive")
    run("standings", "private", "--site", "site")
    assert site.refresh_site("site", paths, ENGLISH).replays == 1


def test_a_site_that_the_last_release_remembers_is_kept_up(run, season):
    run("standings", "private", "--event", "Cup", "--site", "site")
    (memory,) = run.home.glob("sites/*.json")
    query = {"paths": [str(Path("private").absolute())], "event": "Cup", "by": None}
    stored = {"version": 1, "query": query | {"aliases": ["Cy=Cyril"], "members": None}}
    pages_then = dict.fromkeys(json.loads(read(memory))["pages"], "0123456789abcdef")
    memory.write_text(json.dumps(stored | {"language": "de", "stamp": "0", "pages": pages_then}))
    assert site.refresh_site("site", [], ENGLISH).changed == 2
    assert "Cyril" in column(2) and "Kreuztabelle" in read("site/index.html")


def test_somebody_elses_page_is_not_overwritten(run, season):
    Path("index.html").write_text("Our club")
    assert "site.foreign-index" in run("standings", "private", "--site", ".", status=1).said
    assert read("index.html") == "Our club"


def test_sealed_and_other_games_get_their_pages(run):
    examples = [
        path for path in (ROOT / "examples").glob("*.ldn") if path.stem in ("sealed", "ending-loop")
    ]
    result = run("standings", *examples, "--json", "--site", "site")
    assert f'"games": {len(pages()) - 1},' in result.stdout and len(pages()) > 1


@pytest.mark.parametrize(("code", "scheme"), [("en", "light"), ("de", "dark")])
def test_thirteen_players_fit_a_small_phone(run, browser, code, scheme):
    alike = [f"Anna-Katharina-von-Müller-{town}" for town in ("Lüdenscheidt", "Thurgau")]
    names = ["W" * 64, *alike, *(f"P{n}" for n in range(10))]
    Path("cup.ldn").write_text("".join(game(*pair) for pair in pairwise(names)), "utf-8")
    run("standings", "cup.ldn", "--event", "Cup", "--site", "site", env={"LINEDICE_LANGUAGE": code})
    with phone_in(browser) as phone:
        phone.become(320, scheme)
        browser.get(Path("site/index.html").resolve().as_uri())
        phone.check(f"standings-{code}-{scheme}")
        assert phone.find("#ranking td:nth-child(2)").size["width"] >= 120
        assert phone.find(".swipe").is_displayed()
        # At the far end of the table, each name is still in sight, and whole.
        rows = phone.script("""document.querySelector(".wide").scrollTo(9999, 9999);
          return [...document.querySelectorAll("#cross tbody th")].map(cell => {
            const { left, right } = cell.getBoundingClientRect();
            return [cell.querySelector(".name").innerText, left, right,
                    cell.scrollWidth - cell.clientWidth];
          })""")
        shown, lefts, rights, cut_off = zip(*rows, strict=True)
        assert sorted(shown) == sorted(names) and max(cut_off) == 0
        assert min(lefts) >= 0 and max(rights) <= phone.width - 3 * 44
