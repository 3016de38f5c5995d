from pathlib import Path

import pytest

from linedice_cli import parse_game
from linedice_cli.games.storage import parse
from linedice_cli.notation.record import write
from tests.helpers import CASES, EXAMPLES, NAMES, TWO, random_record, read

HANDS = ["--hand", "2S 1X 1UL", "--hand", "1S 3UR"]


def saved(text, name="g.ldn"):
    Path(name).write_bytes(text.encode())
    return name


@pytest.mark.parametrize(("players", "size"), [(2, 18), (3, 12), (4, 9), (5, 7), (6, 6)])
def test_new_shares_out_the_dice(run, players, size):
    assert "linedice move g.ldn" in run("new", "g.ldn", *NAMES[:players], "--seed", 1).stdout
    setup = parse(read("g.ldn")).header.setup
    assert (setup.hand_size, setup.start is not None) == (size, players == 5)


def test_new_names_its_file_safely_and_never_overwrites(run):
    for _ in range(2):
        run("new", "../Änn <ann@example.org>", "Bob", "--seed", 7, "--quick")
    first, second = (parse(read(name)).header for name in ("ann-bob.ldn", "ann-bob-2.ldn"))
    assert first.setup == second.setup and first.id != second.id
    assert (first.setup.players[0].address, first.setup.hand_size) == ("ann@example.org", 10)
    before = read("ann-bob.ldn")
    run("new", "ann-bob.ldn", "Cy", "Di", status=1)
    assert read("ann-bob.ldn") == before


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ([], 2, "name the players"),
        (["Ann"], 1, "two to six"),
        (["Ann", "ann"], 1, "two players are called"),
        (["Ann", "B\x1bob"], 1, "control character"),
        (["Ann", "Bob <b@>"], 1, "not a mail address"),
        (["Ann", "Bob", "--dice", "19"], 1, "1 to 18"),
        (["Ann", "Bob", "--hand", "S"], 2, "once for each"),
        (["Ann", "Bob", "--hand", "S", "--hand", "Q"], 1, "not a list of faces"),
        (["Ann", "Bob", "--hand", "S", "--hand", 'S][Next "A"'], 1, "not a list of faces"),
        (["Ann", "Bob", "--start", "X"], 1, "five"),
        ([*NAMES[:5], "--no-hands"], 1, "--start"),
        (["nowhere/g.ldn", "Ann", "Bob"], 2, "cannot write"),
    ],
)
def test_new_refuses(run, arguments, status, words):
    assert words in run("new", *arguments, status=status).stderr
    assert not list(Path().iterdir())


def test_rematch_moves_the_seats_on(run):
    run("new", "a.ldn", "Ann", "Bob", "Cy", "--bluff", "--dice", 4, "--no-hands")
    run("new", "b.ldn", "--rematch", "a.ldn")
    setup = parse(read("b.ldn")).header.setup
    assert [player.name for player in setup.players] == ["Bob", "Cy", "Ann"]
    assert (setup.bluff, setup.dice, setup.has_hands) == (True, 4, False)


def test_move_appends_the_comment_and_the_forced_out(run):
    run("new", "g.ldn", "Ann", "Bob", *HANDS)
    result = run("move", "g.ldn", "gerade", "2.", "s", "up-left-up", "--comment", "a } b")
    assert read("g.ldn").endswith('1.S 2.S 3.UL-U {a \\} b} out\n[Winner "Ann"]\n')
    assert "Ann laid 3.UL-U (up-left)" in result.stdout and "Ann wins" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["S", "DL"], "not-in-hand"),
        (["2.S"], "number"),
        (["S", "--as", "Bob"], "turn"),
        (["S", "--as", "Nobody"], "turn"),
        (["S", "S", "--as", "Ann"], "turn"),
        (["banana"], "syntax"),
        (["{only talk}"], "syntax"),
        (["out"], "must-play"),
        (["S", "--comment", "\x07"], "syntax"),
    ],
)
def test_a_refused_move_changes_nothing(run, arguments, code):
    run("new", "g.ldn", "Ann", "Bob", *HANDS)
    before = read("g.ldn")
    result = run("move", "g.ldn", *arguments, status=1)
    assert f"g.ldn: error[{code}]" in result.stderr
    assert code == "turn" or "--comment" in arguments or "Legal moves" in result.stderr
    assert read("g.ldn") == before


@pytest.mark.parametrize("comment", ["Sch\udcc3\udcb6n", "Sch\udcf6n"])
def test_an_argument_that_the_locale_could_not_decode(run, comment):
    run("move", saved(TWO), "S", "--comment", comment)
    assert "{Schön}" in read("g.ldn")


def test_a_change_never_turns_prose_into_a_fault(run):
    text = TWO + 'S S [Next "Ann"]\n2.S was a blunder'
    assert "Put a word before it" in run("undo", saved(text), status=1).stderr
    run("move", saved(text.replace("2.S", "4.S")), "S", status=1)
    run("validate", "g.ldn")


def test_nobody_resigns_for_another_because_of_an_old_next_tag(run):
    saved(TWO + 'S [Next "Ann"]')
    assert "it is Bob who would resign" in run("move", "g.ldn", "resign", status=1).stderr
    assert "warning[next]" in run("move", "g.ldn", "resign", "--as", "Bob").stderr


def test_a_fault_gives_away_no_covered_dice(run):
    run("new", "g.ldn", "Ann", "Bob", "--covered", *HANDS)
    assert "UR" not in run("move", "g.ldn", "S", "DL", status=1).stderr
    saved(read("g.ldn").replace("[Next", "S DL [Next"))
    assert "UR" not in run("show", "g.ldn", "--as", "Ann", status=1).stderr
    assert "UR" in run("show", "g.ldn", "--as", "Bob", status=1).stderr


def test_a_fault_is_drawn_as_the_options_ask(run):
    screen = run("show", saved(TWO + "S " * 30 + "UL"), "--width", "--unicode", status=1).stderr
    assert "│30" in screen


@pytest.mark.parametrize("name", ["Bob bob@example.org", "game.txt"])
def test_new_doubts_an_odd_name(run, name):
    assert "is taken as" in run("new", "Ann", name).stderr


def test_dry_run(run):
    assert "2.UL-L" in run("move", saved(TWO + "S"), "UL-L", "--dry-run").stdout
    assert read("g.ldn") == TWO + "S"


def test_move_says_when_the_table_turns(run):
    assert "turned" in run("move", saved(TWO + "S"), "UL-L").stdout
    assert "turned" not in run("move", saved(TWO + "S"), "UL-U").stdout


@pytest.mark.parametrize("seed", range(25))
def test_move_then_undo_gives_the_same_bytes(run, seed):
    record = random_record(seed, 2 + seed % 5, seed)
    if record.game.outcome:
        record = record.undone()
    text = f"Before\n\n{write(record)}\nAfter"
    saved(text)
    for move in [*record.game.legal_moves(), "resign"]:
        run("move", "g.ldn", move, "--comment", "Hm")
        assert read("g.ldn") != text
        run("undo", "g.ldn")
        assert Path("g.ldn").read_bytes() == text.encode()


def test_nothing_to_undo(run):
    assert "nothing to take back" in run("undo", saved(TWO), status=1).stderr


def test_one_game_of_several(run):
    others = f"{TWO}1.S zzz [Next 'x']\nprose\n"
    saved(f'{others}{TWO}[Game "second"] x [Next "Bob"] {TWO}s,s')
    assert "3 games" in run("show", "g.ldn", status=2).stderr
    assert "no game 9" in run("show", "g.ldn", "--game", 9, status=2).stderr
    run("move", "g.ldn", "S", "--game", "second")
    record = parse_game(f'{TWO}[Game "second"] X S [Next "Ann"]').text()
    assert read("g.ldn") == f"{others}{record}{TWO}s,s"
    assert "warning[unclosed]" in run("undo", "g.ldn", "--game", 3).stderr


def test_a_game_through_a_pipe(run):
    record = run("new", "-", "Ann", "Bob", "--no-hands").stdout
    assert parse_game(run("move", "-", "X", input=record).stdout).entries() == ["1.X"]


def test_covered_dice(run):
    run("new", "g.ldn", "Ann", "Bob", "--covered", *HANDS)
    after_moving = run("move", "g.ldn", "S").stdout
    for screen in (after_moving, run("show", "g.ldn", "--as", "ann").stdout):
        assert "4 dice, covered" in screen and "UR-U" not in screen
    assert "UR" not in run("moves", "g.ldn", "--as", "Ann").stdout
    assert "UR-U" in run("show", "g.ldn").stdout
    assert "Legal" not in run("show", "g.ldn", "--at", 0).stdout
    assert "covered" not in run("move", "g.ldn", "resign").stdout


def test_a_bluff_is_not_pointed_out(run):
    path = CASES / "named" / "bluff-stands.ldn"
    for screen in (run("replay", path).stdout, run("show", path, "--at", 4).stdout):
        assert "4.DR (down-right)" in screen and "UR=" not in screen and "# <|" in screen
    assert "challenge" in run("show", path, "--at", 3).stdout


def test_moves_explains(run):
    screen = " ".join(run("moves", EXAMPLES / "corner-gap-trap.ldn").stdout.split())
    assert screen.count("closes the loop!") == 2
    assert "DL (down-left) would block" in screen and "UL (up-left) does not meet" in screen


def test_show_at(run):
    path = EXAMPLES / "rulebook.ldn"
    assert "Ann is next, with die 4" in run("show", path, "--at", 3).stdout
    assert "has 16 dice" in run("show", path, "--at", 17, status=2).stderr


def test_width_gives_the_whole(run):
    saved(TWO + "S " * 30)
    assert "Cut to fit" in run("show", "g.ldn").stdout
    for width in (["--width"], ["--width", "200"]):
        assert "|30" in run("show", "g.ldn", *width).stdout


def test_replay_tells_everything_once(run):
    screen = run("replay", saved(TWO + "{Hello} S {One} UL-L resign {Bye}")).stdout
    for words in ("Hello", "1.S (straight)", "One", "turned", "Ann resigned.\n", "Bye", "Bob wins"):
        assert screen.count(words) == 1 + (words == "Ann resigned.\n")


def test_move_takes_directions_one_after_another(run):
    saved(TWO + '1.S 2.UL-U [Next "Ann"]')
    run("move", "g.ldn", "Linkskurve", "nach oben", "X", "Rechtskurve")
    assert "3.DL 4.UR 5.X 6.DR" in read("g.ldn")
    before = read("g.ldn")
    assert "DL (down-left)" in run("move", "g.ldn", "right", status=1).stderr
    assert '"banana"' in run("move", "g.ldn", "left", "banana", status=1).stderr
    assert read("g.ldn") == before
