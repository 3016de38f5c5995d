"""`find`, held to what a plain reading of every game gives."""

import csv
import datetime
import io
import os
import shutil
from collections import Counter
from pathlib import Path

import pytest

import linedice_cli
from linedice_cli.games import archive
from linedice_cli.games.storage import check, sections_in
from linedice_cli.notation.path import shape_of
from linedice_cli.notation.record import write
from linedice_cli.store import index
from tests.conftest import User
from tests.helpers import CASES, TWO, json_lines, random_record, read

GAMES = CASES / "games.ldn"


@pytest.fixture(scope="module")
def games():
    return [check(section).game for section in sections_in(str(GAMES))]


@pytest.fixture(scope="module")
def among_many(tmp_path_factory):
    """One home, so that the 300 games are indexed once."""
    run = User(tmp_path_factory.mktemp("finder"))
    return lambda *filters: json_lines(run("find", GAMES, "--json", *filters, status=None).stdout)


def game(id, players, tags="", moves="X resign"):
    seats = "".join(f"[Player {player}]" for player in players)
    return f'[LineDice 2] [Game "{id}"] {tags} {seats} {moves} [Next "?"]\n'


CLUB = [
    game("a", ['"Ann Lee" "ann@example.org"', '"Bob"'], '[Date "2026-03-14"] [Event "Cup"]'),
    game("b", ['"Bob"', '"Annie" "ANN@example.org"'], '[Date "1.4.2026"] [Round "1"]'),
    game("c", ['"ann lee"', '"Cy Ng"'], '[Date "spring"] [Round "10"] [Event "Cup 2"]', "X"),
    game("d", ['"Cy Wu"', '"=1+1"'], '[Date "2025-12-31"] [Rules "bluff open-ends"]', "{Hi} S"),
    game("e", ['"Bob"', '"Zoë"'], '[Void "rain"]', 'UL forfeit "Bob"'),
]


@pytest.fixture
def found(run):
    Path("club.ldn").write_text("".join(CLUB), encoding="utf-8")

    def ids(*filters):
        result = run("find", "--json", *filters, status=None)
        assert result.exit_code == (not result.stdout)
        return "".join(row["game"] for row in json_lines(result.stdout))

    return ids


@pytest.mark.parametrize(
    ("filters", "ids"),
    [
        ([], "abcde"),
        (["--player", "ANN LEE"], "abc"),
        (["--player", "annie"], "abc"),
        (["--player", "Ann"], "abc"),
        (["--player", "ann@example.org", "--player", "bob"], "ab"),
        (["--player", "Zoe\u0308"], "e"),
        (["--player", "An"], ""),
        (["--winner", "Annie"], "a"),
        (["--winner", "Bob", "--player", "Ann"], "b"),
        (["--ending", "Forfeit"], "e"),
        (["--status", "playing"], "cd"),
        (["--event", "cup"], "a"),
        (["--tag", "round=1"], "b"),
        (["--tag", "Round=", "--tag", "Event = Cup 2"], "c"),
        (["--tag", "Void="], "e"),
        (["--tag", "Rules=open-ends"], "d"),
        (["--tag", "Game=b"], "b"),
        (["--since", "14.3.2026"], "ab"),
        (["--until", "2026-03"], "ad"),
        (["--since", "2026-04-01", "--until", "2026"], "b"),
        (["--opening", "1. Kreuzung"], "abc"),
        (["--opening", "UL-L"], "e"),
    ],
)
def test_filters(found, filters, ids):
    assert found(*filters) == ids


def test_people_are_told_apart_and_joined_as_in_standings(run, found):
    family = game("f", ['"Di" "lee@example.org"', '"Ed" "lee@example.org"'])
    Path("more.ldn").write_text(family + game("g", ['"Edward" "ed@example.org"', '"Bob"']))
    assert (found("--winner", "Di"), found("--winner", "Ed")) == ("f", "")
    assert found("--winner", "Ed <lee@example.org>") == ""
    run("people", "Teddy <ed@example.org>")
    assert found("--player", "Teddy") == "g"


@pytest.mark.parametrize(
    "filters",
    [
        ["--player", "Cy"],
        ["--player", " "],
        ["--winner", "a\x01"],
        ["--ending", "draw"],
        ["--status", "won"],
        ["--since", "soon"],
        ["--until", "2026-13"],
        ["--until", "2025", "--since", "2026"],
        ["--tag", "Round"],
        ["--tag", "Winner=Bob"],
        ["--opening", "X Q"],
        ["--opening", "X out"],
        ["--opening", "2.X"],
        ["--shape", "l q"],
        ["--shape", "l out"],
        ["--shape", ","],
        ["--mirror"],
        ["--unique", "--duplicates"],
        ["--json", "--csv"],
        ["--count", "--next-moves"],
    ],
)
def test_a_bad_filter_is_named(run, found, filters):
    result = run("find", *filters, status=2)
    assert filters[0] in result.stderr and not result.stdout


def test_rows_hold_what_validate_says_and_more(run, among_many, games):
    checked = json_lines(run("validate", "--json", GAMES).stdout)
    for row, facts, played in zip(among_many(), checked, games, strict=True):
        assert facts.items() <= row.items() and row.keys() - facts == {"moves", "hands", "tags"}
        assert row["moves"] == [str(turn.entry) for turn in played.turns]


@pytest.mark.parametrize("opening", ["X", "S X", "X UL", "X UL-U", "UL S", "S-U"])
def test_openings_and_what_came_next(among_many, games, opening):
    wanted = opening.replace("S-U", "S").split()

    def begins(game):
        dice = [str(turn.entry) for turn in game.laid[: len(wanted)]]
        is_turned = opening == "S-U" and game.setup.start not in (None, "S", "X")
        return (
            len(dice) == len(wanted)
            and all(
                want in (die, die.partition("-")[0]) for want, die in zip(wanted, dice, strict=True)
            )
            and not (is_turned and game.table.dice[1][1].leaving != "U")
        )

    numbers = [number for number, game in enumerate(games, 1) if begins(game)]
    assert numbers and [row["index"] for row in among_many("--opening", opening)] == numbers
    laid, wins = Counter(), Counter()
    for game in (games[number - 1] for number in numbers):
        for turn in game.laid[len(wanted) :][:1]:
            laid[str(turn.entry)] += 1
            wins[str(turn.entry)] += bool(game.outcome) and game.outcome.winner == turn.seat
    rows = among_many("--opening", opening, "--next-moves")
    assert {row["move"]: (row["games"], row["wins"]) for row in rows} == {
        move: (count, wins[move]) for move, count in laid.items()
    }


def test_a_direction_counts_even_where_the_record_needs_none(run):
    Path("g.ldn").write_text(f"{TWO} X UL-U DR")
    run("find", "--opening", "X UL-U DR-R")
    run("find", "--opening", "X UL-U DR-D", status=1)


def test_shapes_and_their_mirrors(among_many, games):
    def having(*shapes):
        paths = enumerate((shape_of(game.table) for game in games), 1)
        return [number for number, path in paths if any(shape in path for shape in shapes)]

    plain, both = (among_many("--shape", "links l s l", *more) for more in ([], ["--mirror"]))
    assert [row["index"] for row in plain] == having("llsl") != []
    assert [row["index"] for row in both] == having("llsl", "rrsr") != having("llsl")


def test_copies(run):
    def copy(id, dice, seed=0):
        record = random_record(seed, dice_laid=dice)
        assert record.game.number == dice
        record.header = record.header._replace(id=id)
        return write(record)

    copies = [copy("a", 11), copy("a", 12), copy("b", 12), copy(None, 12), copy("c", 10)]
    others = [copy("d", 9), copy("e", 9), copy(None, 3), copy(None, 3)]
    Path("g.ldn").write_text("".join([*copies, *others, copy("f", 12).replace("Bob", "Cy")]))
    unique, further = (
        [row["index"] for row in json_lines(run("find", "--json", flag).stdout)]
        for flag in ("--unique", "--duplicates")
    )
    assert (unique, further) == ([2, 5, 6, 7, 8, 9, 10], [1, 3, 4])


def test_the_list_names_each_game_as_show_takes_it(run, found):
    result = run("find", "club.ldn", "--winner", "Zoë")
    assert result.stdout.startswith("club.ldn --game 5  (e)  Bob, Zoë; 1 die.  Zoë wins")
    assert "void" in result.stdout and "1 game among 5" in result.stderr
    assert run("find", "--count", "--player", "Bob").stdout == "3\n"
    assert run("find", "--count", "--player", "Di", status=1).stdout == "0\n"
    assert "X (cross)" in run("find", "--next-moves").stdout


def test_text_stays_text_in_csv(run, found):
    Path("club.ldn").write_text(game("-a", ['"=1+1"', '"B,\\"ob"'], '[Event "x"]'))
    text = run("find", "--csv").stdout
    (row,) = csv.DictReader(io.StringIO(text))
    assert (row["game"], row["winner"], row["players"]) == ("'-a", "'=1+1", "'=1+1; B,\"ob")
    assert (row["moves"], row["tags"], row["valid"]) == ("X resign", "Event=x", "true")
    run("find", "--out", "rows.csv")
    assert read("rows.csv") == "\ufeff" + text


def test_games_are_written_with_their_comments_and_never_over_a_file(run, found):
    run("find", "club.ldn", "--status", "playing", "--out", "open.ldn")
    assert [one.id for one in linedice_cli.read_games("open.ldn")] == ["c", "d"]
    assert "{Hi}" in (text := read("open.ldn"))
    run("find", "club.ldn", "--out", "open.ldn", status=1)
    run("find", "club.ldn", "--player", "Di", "--out", "none.ldn", status=1)
    assert read("open.ldn") == text and not os.path.exists("none.ldn")
    assert run("find", "-", "--status", "playing", "--out", "-", input="".join(CLUB)).stdout == text


def test_invalid_records_are_counted_and_a_missing_file_is_reported(run, found):
    os.mkdir("deep")
    Path("deep/bad.LDN").write_text(f"{TWO} UL UL {TWO} X")
    Path("deep/._bad.ldn").write_bytes(b"\0")
    result = run("find", ".", "club.ldn", "--count")
    assert result.stdout == "6\n" and "1 invalid record" in result.stderr
    assert json_lines(run("find", "deep", "--json").stdout)[0]["index"] == 2
    result = run("find", "club.ldn", "gone.ldn", "--count", status=2)
    assert result.stdout == "5\n" and "gone.ldn" in result.stderr


@pytest.mark.parametrize("is_settled", [False, True])
def test_only_changed_files_are_read_again(run, found, monkeypatch, is_settled):
    if is_settled:
        monkeypatch.setattr(index, "_SETTLING_NANOSECONDS", -(10**10))
    opened = []
    monkeypatch.setattr(archive, "sections_in", lambda p: opened.append(p) or sections_in(p))
    Path("one.ldn").write_text(game("f", ['"Bob"', '"Cy"']))
    assert found("--winner", "Bob") == found("--winner", "Bob") == "bf" and len(opened) == 2
    opened.clear()

    before = os.stat("one.ldn")
    while os.stat("one.ldn").st_ctime_ns == before.st_ctime_ns and os.name != "nt":
        os.utime("one.ldn")
    Path("one.ldn").write_text(game("f", ['"Cy"', '"Bob"']))
    if os.name != "nt":
        os.utime("one.ldn", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert found("--winner", "Bob") == "b" and opened[-1].endswith("one.ldn")
    shutil.move("club.ldn", "club.txt")
    assert found() == "f"


def test_among_many_files_a_change_costs_only_its_neighbours(run, monkeypatch):
    monkeypatch.setattr(archive, "_FILES_IN_A_BUNDLE", 3)
    for number in range(100):
        Path(f"{number:03}.ldn").write_text(game(number, ['"Ann"', '"Bob"']) * (1 + number % 2))
    run("find")
    opened = []
    monkeypatch.setattr(archive, "sections_in", lambda p: opened.append(p) or sections_in(p))
    Path("050.ldn").write_text(game("new", ['"Ann"', '"Bob"']))
    rows = json_lines(run("find", "--json", "--unique").stdout)
    assert [(row["file"][-7:], row["game"]) for row in rows] == [
        (f"{number:03}.ldn", "new" if number == 50 else str(number)) for number in range(100)
    ]
    assert 1 <= len(opened) < 70


def test_a_damaged_index_is_made_anew(run, found):
    found()
    for path in run.home.glob("cache/archives/*"):
        path.write_bytes(path.read_bytes()[:-9])
    result = run("find", "--count")
    assert result.stdout == "5\n" and "index.damaged" in result.said


def test_in_python(found):
    def ids(**filters):
        return "".join(game.id for game in linedice_cli.find(Path("club.ldn"), **filters))

    assert ids(player="Ann", since=datetime.date(2026, 4, 1)) == "b"
    assert ids(player=["Bob", "Zoë"], tags={"Void": ""}, unique=True) == "e"
    assert ids(shape="x", status="finished", ending="resignation", winner="Bob") == "b"
    with pytest.raises(linedice_cli.LineDiceError, match="shape"):
        linedice_cli.find("club.ldn", shape="q")
    with pytest.raises(linedice_cli.FileError):
        linedice_cli.find(["club.ldn", "gone.ldn"])
    Path("bad.ldn").write_text("nothing")
    with pytest.warns(UserWarning, match="1 invalid"):
        assert len(list(linedice_cli.find("."))) == 5
