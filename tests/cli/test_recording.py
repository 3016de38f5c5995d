"""`record`: a game from a real table."""

import os
import random
import re
import sys
from pathlib import Path

import pytest

from linedice_cli import parse_game
from linedice_cli.games.creation import GameOptions
from linedice_cli.games.tabletop import Sighting, bare_setup, recorded, walk
from linedice_cli.notation.path import shape_of
from linedice_cli.rules.faces import FACES, OPPOSITE, Word
from linedice_cli.rules.game import Ending
from tests.helpers import CASES, PROGRAM, json_lines, random_record, read

TABLES = json_lines(read(CASES / "from-the-table.jsonl"))
THREE = TABLES[1]
SHORT = ("Ann", "Bob", "--path", "x s l", "--arrow", "right")
GERMAN = {"LINEDICE_LANGUAGE": "de"}


def bare(text):
    return re.sub(r"\[(Game|Date) .*\n", "", text)


def left_over(*hands):
    return [word for hand in hands for word in ("--left-over", hand)]


def options_of(case):
    return [*case["players"], "--path", case["path"], "--arrow", case["arrow"]]


@pytest.mark.parametrize("case", TABLES, ids=range(len(TABLES)))
def test_tables_with_known_records(run, case):
    result = run("record", "-", *options_of(case), *left_over(*case["left_over"]))
    assert bare(result.stdout) == case["record"]


def seen_on(game, *, with_hands=True, winner=None):
    """The players, the options and the sighting of somebody who comes to the finished table."""
    players = [player._replace(hand=None) for player in game.setup.players]
    options = GameOptions(dice=game.setup.hand_size, bluff=game.setup.bluff)
    path = walk(shape_of(game.table), bare_setup(players, options))
    left = tuple(tuple(hand.get(face, 0) for face in FACES) for hand in game.hands)
    heading = OPPOSITE[game.table.tail_edge]
    return players, options, Sighting(path, heading, left if with_hands else (), winner)


def finished_games(count, **rules):
    for seed in range(count):
        players = 2 + seed % 5
        game = random_record(seed, players, dice=36 // players - seed % 3, **rules).game
        if game.table.heading:
            yield game


@pytest.mark.parametrize("bluff", [False, True])
def test_any_game_comes_back_from_its_table(bluff):
    for game in finished_games(100, bluff=bluff):
        record, notes, needs_winner = recorded(*seen_on(game))
        assert (record.game.setup, record.game.turns) == (game.setup, game.turns)
        assert (notes, needs_winner) == ([], False)


def test_open_ends_are_added_just_where_the_path_needs_them():
    added = []
    for game in finished_games(60, open_ends=True):
        record, notes, _ = recorded(*seen_on(game))
        added.append(record.game.setup.open_ends)
        assert added[-1] == ("record.open-ends" in [note.id for note in notes])
        assert (record.game.laid, record.game.outcome.winner) == (game.laid, game.outcome.winner)
    assert 10 < sum(added) < 50


def test_whoever_leaves_with_a_fitting_die_has_resigned():
    chance, resignations = random.Random(1), 0
    for seed in range(60):
        game = random_record(seed, 3 + seed % 4, dice_laid=chance.randint(3, 9)).game
        while not game.is_over:
            game.play(chance.choice([*game.legal_moves() * 2, Word.RESIGN]))
        if game.table.heading:
            record, notes, _ = recorded(*seen_on(game))
            assert record.game.turns == game.turns
            assert len(notes) == sum(turn.entry is Word.RESIGN for turn in game.turns)
            resignations += len(notes)
    assert resignations > 50


def test_without_hands_the_named_winner_lays_the_last_die():
    for game in finished_games(60):
        winner = game.name(game.outcome.winner)
        found = recorded(*seen_on(game, with_hands=False, winner=winner)).record.game
        assert not found.setup.has_hands and found.table.dice == game.table.dice
        assert (found.outcome.winner, found.outcome.ending is Ending.LOOP) == (
            game.outcome.winner,
            game.table.is_loop,
        )
        assert found.outcome.ending is not Ending.RESIGNATION


@pytest.mark.parametrize(
    ("more", "ending", "note"),
    [
        ([], '3.UL-U out\n[Winner "Ann"]', "laid-last"),
        (["--winner", "bob"], '3.UL-U resign "Ann"\n[Winner "Bob"]', "resigned-by-name"),
        (["--dice", 2, *left_over("", "S")], '3.UL-U resign\n[Winner "Ann"]', "resigned"),
        (["Cy"], '3.UL-U\n[Next "Ann"]', "left-open"),
        (["Cy", "--winner", "Ann"], '2.S out 3.UL-U out\n[Winner "Ann"]', "outs-unknown"),
    ],
)
def test_what_is_inferred_is_said(run, more, ending, note):
    result = run("record", "g.ldn", *SHORT, *more)
    assert read("g.ldn").endswith(ending + "\n") and f"record.{note}" in result.said


def test_outs_in_the_path_and_the_options_of_new(run):
    run("record", "Ann", "Bob", "Cy", "--path", "s out x s", "--quick", "--covered", "--event",
        "Cup", "--date", "14.3.2026")  # fmt: skip
    game = parse_game(read("ann-bob-cy.ldn"))
    assert game.entries() == ["1.S", "out", "2.X", "3.S", "out"]
    assert dict(game.tags) == {"Date": "2026-03-14", "Event": "Cup"}
    assert '[Dice 10]\n[Rules "covered"]' in game.text()


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["--path", "x s q"], 1, "path.slip"),
        (["--path", "l l l l s"], 1, "path.past-the-loop"),
        (["--path", "s s l l l"], 1, "path.does-not-fit"),
        (["--path", "s" * 37], 1, "path.too-long"),
        (["--path", " "], 2, "path.empty"),
        (["--path", "s out s"], 1, "move.game-is-won"),
        (["--arrow", "north"], 2, "path.no-such-arrow"),
        (["--arrow", ""], 2, "record.needs-arrow"),
        (["--winner", "Cy"], 1, "new.winner-unknown"),
        (["--path", "l l l l", "--winner", "Bob"], 1, "record.other-winner"),
        (left_over("S"), 2, "record.left-over-for-each"),
        (left_over("S", "zz"), 1, "setup.not-a-hand"),
        (left_over("S", "bad"), 1, "setup.not-a-hand"),
        (left_over("S", "S"), 1, "record.miscount"),
        (left_over("", "S"), 1, "record.other-size"),
        (left_over("19S", "14S"), 1, "record.too-many-left"),
        (left_over("15S", "18S"), 1, "record.laid-alone"),
        (["--path", "s out s l", *left_over("16S", "17S")], 1, "record.out-too-early"),
        (["--date", "soon"], 2, "date.unreadable"),
    ],
)
def test_a_refusal_says_why_and_writes_nothing(run, arguments, status, said):
    assert said in run("record", *SHORT, *arguments, status=status).said
    assert not os.listdir()


def test_a_file_is_never_overwritten_and_that_is_said_first(run):
    Path("g.ldn").write_text("mine")
    assert "record.ask-path" not in run("record", "g.ldn", "Ann", "Bob", status=1).said
    assert read("g.ldn") == "mine"


def test_answers_line_by_line_with_a_typo_and_a_die_taken_back(run):
    dice = THREE["path"].split()
    lines = ["Ann, Bob, Cy", " ".join(dice[:13]) + " q r", "s", "-", *dice[13:], ""]
    lines += ["north", "right", "-", "left", "abbddddee", "zz", "oben links", "2DL"]
    result = run("record", "g.ldn", input="\n".join(lines) + "\n", env=GERMAN)
    assert bare(read("g.ldn")) == THREE["record"]
    assert "Würfel 14 des Weges: „q“" in result.stdout and "\n13 Würfel." in result.stdout


def test_a_miscount_is_asked_again_and_another_size_confirmed(run):
    result = run("record", "g.ldn", "Ann", "Bob", input="xsl\n\nr\na\nc\n\nc\ny\n")
    assert "record.miscount" in result.said
    assert '[Player "Ann" 1X 1UL]\n[Player "Bob" 1S 1UL]' in read("g.ldn")


def test_options_answer_in_advance_and_the_winner_is_asked_for(run):
    result = run("record", "g.ldn", "Ann", "Bob", "Cy", "--arrow", "r", input="xsl\n\n?\n9\n1\n")
    assert "record.ask-arrow" not in result.said
    assert parse_game(read("g.ldn")).outcome().winner == "Ann"


def test_input_that_ends_too_soon_gives_the_path_back(run):
    result = run("record", "Ann", "Bob", input="x s\nl\n", status=2)
    assert "x s l" in result.stderr and not os.listdir()


def test_answers_that_cannot_be_saved_are_printed(run):
    Path("file").touch()
    result = run("record", "file/g.ldn", "Ann", "Bob", input="x s\n", status=2)
    assert result.stdout.endswith('1.X 2.S out\n[Winner "Bob"]\n')


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_one_key_a_die_at_a_terminal(run):
    import pexpect

    environment = os.environ | {"LINEDICE_HOME": str(run.home), "LINEDICE_LANGUAGE": "en"}
    environment |= {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    command = [*PROGRAM[1:], "record", "g.ldn", *THREE["players"]]
    child = pexpect.spawn(PROGRAM[0], command, encoding="utf-8", env=environment, timeout=60)
    child.delaybeforesend = None
    keys, backspace, left, home, end = (
        THREE["path"].replace(" ", ""),
        "\x7f",
        "\x1b[D",
        "\x01",
        "\x05",
    )
    for shown, typed in [
        ("Backspace", keys[1:3]),
        ("so far", f"{home}{keys[0]}{end} straight{backspace}q{backspace}{keys[3:]}\r\r"),
        ("arrows", f"{left}\r"),
        ("Ann", "abbddddee\r"),
        ("Bob", "d\r"),
        ("Cy", "-"),
        ("Bob", f"{backspace}c\r"),
        ("Cy", "ee\r"),
        ("Save it", "\r"),
    ]:
        child.expect(shown.replace(" ", ".*"))
        child.send(typed)
    child.expect(pexpect.EOF)
    assert bare(read("g.ldn")) == THREE["record"]
