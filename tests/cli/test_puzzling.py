import json
import re
from pathlib import Path

import pexpect
import pytest

from linedice_cli.analysis.puzzles.attempts import Attempt
from linedice_cli.analysis.puzzles.collection import matching, puzzle_numbered, shipped
from linedice_cli.analysis.puzzles.screens import puzzle_screen
from linedice_cli.analysis.puzzles.stories import Slide
from linedice_cli.draw.text import Style
from linedice_cli.engine.solver import Result
from linedice_cli.i18n import Message, language
from linedice_cli.notation.record import write
from tests.cli.terminal import GERMAN, screens, spawn
from tests.engine.plain import plain_results
from tests.helpers import TWO, game_of, json_lines, random_record, read

FIRST, DEEP = puzzle_numbered(1), matching(shipped(), 3, None)[0]


def moves_to_solve(puzzle):
    attempt, moves = Attempt(puzzle), []
    while not attempt.game.is_over:
        answer = attempt.best()
        moves.append(str(answer.reason.line[0]))
        attempt.go_on(answer)
    return moves


def wrong_move(puzzle):
    return next(str(m) for m in puzzle.record.game.legal_moves() if str(m) != puzzle.solution)


def typed(*lines):
    return "".join(f"{line}\n" for line in lines)


def stored(run):
    return json.loads(read(run.home / "puzzles.json"))


def test_the_list_for_programs_is_the_same_in_any_language(run):
    rows = json_lines(run("puzzle", "--list", "--json", env=GERMAN).stdout)
    assert rows == json_lines(run("puzzle", "--list", "--json").stdout)
    assert len(rows) == len(shipped())
    assert all(list(row) == ["number", "level", "theme", "record", "solution"] for row in rows)
    run("validate", "-", "--strict", input="".join(row["record"] for row in rows))
    some = json_lines(run("puzzle", "--list", "--json", "--level", 2, "--theme", "loop").stdout)
    assert some == [row for row in rows if (row["level"], row["theme"]) == (2, "loop")] != []


def test_a_wrong_move_is_refuted_and_the_right_ones_are_defended(run):
    result = run("puzzle", DEEP.number, input=typed(wrong_move(DEEP), *moves_to_solve(DEEP)))
    order = [key for key in result.said if key in ("puzzle.wrong", "puzzle.good", "puzzle.solved")]
    assert order[0] == "puzzle.wrong" and order[-1] == "puzzle.solved" and "puzzle.good" in order
    assert "reason.marked" in result.said and "story.laid" in result.said
    assert stored(run) == {"version": 1, "solved": [DEEP.key], "failed": [DEEP.key]}


def test_what_i_have_solved_decides_what_comes_next(run):
    assert "Puzzle 1," in run("puzzle", input="quit\n").stdout
    for number in (1, 2, 3):
        result = run("puzzle", input=typed(puzzle_numbered(number).solution))
        assert f"Puzzle {number}," in result.stdout and "puzzle.solved" in result.said
    assert "level 2." in run("puzzle").stdout
    assert "solved 3 of" in run("puzzle", "--list").stdout


@pytest.mark.parametrize(
    ("english", "german", "answer"),
    [
        ("hint", "Tipp", "child.hint-none-fits"),
        ("hint\nhint", "tipp\nhinweis", "puzzle.hint-move"),
        ("solution", "Lösung", "puzzle.solution"),
        ("show me", "Zeig es mir!", "puzzle.solution"),
        ("skip", "weiter", "puzzle.next"),
        ("undo", "zurück", "play.nothing-to-undo"),
        ("S X", "gerade kreuzung", "puzzle.one-die"),
        ("resign", "aufgeben", "puzzle.one-die"),
    ],
)
def test_the_words_at_the_prompt(run, english, german, answer):
    assert answer in run("puzzle", 1, input=typed(english), env=GERMAN).said
    assert answer in run("puzzle", 1, input=typed(german)).said


def test_a_slip_of_the_finger_is_no_failure(run):
    result = run("puzzle", 1, input=typed("banana", "99.S", FIRST.solution))
    assert result.said.count("play.refused") == 2 and stored(run)["failed"] == []


def test_enter_shows_how_a_wrong_move_loses_die_by_die_and_then_the_puzzle(run):
    output = run("puzzle", 1, input=typed("cross", *[""] * 5, "up-right")).stdout
    asked, *slides, again, solved = ("\n".join(lines) for lines in screens(output, "Ann"))
    assert "Bob can still go on: he lays the up-right curve." in slides[0]
    assert [len(re.findall(r"[*B]\|", slide)) for slide in slides[:3]] == [2, 3, 4]
    assert "|5 # *|" in slides[0] and "|6 # B|" in slides[0] and "B Bob's die" in slides[0]
    assert "you have no die that fits" in slides[-1]
    assert "|5 " not in again and "you can lay this" in again and "you can lay this" in asked
    assert "You win!" in solved and not re.search(r"defence|face|\d\.[A-Z]", output)


def test_a_higher_level_is_hinted_by_its_theme(run):
    said = run("puzzle", DEEP.number, input=typed("hint", "hint")).said
    hints = dict.fromkeys(key for key in said if "hint-" in key)
    assert list(hints) == ["puzzle.hint-theme", "puzzle.hint-move"]


@pytest.mark.parametrize("code", ["en", "de"])
def test_every_puzzle_begins_with_large_dice_in_80_by_24(code):
    style = Style(language=language(code))
    for puzzle in shipped():
        game = puzzle.record.game
        heading = Message("puzzle.heading", title=puzzle.title, task=puzzle.task)
        lines = puzzle_screen(Slide(game, game, []), [heading], Message("puzzle.help"), style, 23)
        assert len(lines) <= 23 and max(map(len, lines)) <= 78
        assert any("+-----+" in line for line in lines), puzzle.number


@pytest.mark.parametrize("every", [48, pytest.param(5, marks=pytest.mark.long)])
@pytest.mark.parametrize("environment", [{}, GERMAN])
def test_every_screen_fits_24_lines(run, environment, every):
    for puzzle in shipped()[3::every]:
        keys = typed(wrong_move(puzzle), "", "", "", "show", "hint", *moves_to_solve(puzzle))
        output = run("puzzle", puzzle.number, input=keys, env=environment).stdout
        assert max(map(len, screens(output, "Ann"))) <= 24, output
        assert max(map(len, output.replace("Ann> ", "").splitlines())) <= 78, output


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [
        ([0], "puzzle.no-such-number"),
        ([9999], "puzzle.no-such-number"),
        (["9" * 5000], "puzzle.no-such-number"),
        (["seven"], "puzzle.no-such-number"),
        (["--", -3], "puzzle.no-such-number"),
        ([1, 2], "puzzle.one-number"),
        ([1, "--level", 2], "puzzle.number-or-filter"),
        (["--level", 1, "--theme", "combination"], "puzzle.theme-at-other-levels"),
        (["--theme", "long"], "puzzle.no-such-theme"),
        (["--out", "game.ldn"], "puzzle.page-ending"),
        (["--out", "p.html", "--list"], "puzzle.page-or-list"),
        (["--from", "-"], "puzzle.needs-a-file"),
        (["--from", "missing.ldn"], "file.cannot-read"),
        ([1, "--out", "missing/p.html"], "file.cannot-write"),
    ],
)
def test_bad_requests(run, arguments, fault):
    assert fault in run("puzzle", *arguments, status=2).said
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    "damage", [b"", b"\xff\xfe{", b"[]", b'{"version": 1, "solved": 3, "failed": []}', b"[" * 10**5]
)
def test_damaged_progress_stops_nothing(run, damage):
    (run.home / "puzzles.json").write_bytes(damage)
    result = run("puzzle", input=typed(FIRST.solution))
    assert "progress.damaged" in result.said and stored(run)["solved"] == ["1"]
    assert (run.home / "puzzles.json.damaged").read_bytes() == damage


def test_progress_that_cannot_be_used_is_left_alone(run, user):
    newer = '{"version": 2, "other": true}'
    (run.home / "puzzles.json").write_text(newer)
    result = run("puzzle", input=typed(FIRST.solution))
    assert {"progress.newer", "puzzle.solved"} <= set(result.said)
    assert read(run.home / "puzzles.json") == newer
    blocked = user()
    (blocked.home / "puzzles.json").mkdir()
    result = blocked("puzzle", input=typed(FIRST.solution))
    assert result.stderr.count("warning") == 1 and "puzzle.solved" in result.said


@pytest.mark.parametrize("rules", [{}, {"bluff": True, "covered": True}, {"players": 3}])
def test_puzzles_from_my_games_are_just_the_missed_wins_with_one_answer(run, rules):
    records = [random_record(seed, dice=4, **rules) for seed in range(25)]
    Path("mine").mkdir()
    Path("mine/all.ldn").write_text("".join(map(write, records)))
    expected = []
    for record in records:
        for turn in record.game.laid:
            before = record.game.before(record.game.turns.index(turn))
            plain = game_of(write(record).replace('[Rules "bluff covered"]', ""))
            results = plain_results(plain.after_die(before.number))
            winning = [move for move in results if results[move] is Result.WIN]
            if len(winning) == 1 and winning != [turn.entry]:
                expected.append((before.laid, str(winning[0])))
    rows = json_lines(run("puzzle", "--from", "mine", "--list", "--json").stdout)
    assert [(game_of(row["record"]).laid, row["solution"]) for row in rows] == expected != []
    assert "Rules" not in "".join(row["record"] for row in rows)
    result = run("puzzle", "--from", "mine", 1, input=typed(rows[0]["solution"]))
    assert "missed.source" in result.said and {"puzzle.good", "puzzle.solved"} & set(result.said)
    run("puzzle", "--from", "mine", "--out", "mine.html")
    assert read("mine.html").count("<article") == len(rows)


def test_games_that_make_no_puzzle_are_counted_and_a_bad_one_stops_nothing(run):
    missed = DEEP.text.replace('[Next "Ann"]', wrong_move(DEEP))
    by_mail = missed.replace('"Bob" ', '"Bob" "bob@example.org" ')
    Path("open.ldn").write_text(by_mail)
    Path("handless.ldn").write_text(TWO + "resign")
    result = run("puzzle", "--from", "open.ldn", "handless.ldn", "--json")
    assert {"missed.unfinished", "missed.without-hands", "missed.none"} <= set(result.said)
    assert result.stdout == ""

    run("end", "open.ldn", "--cancel", "enough")
    Path("bad.ldn").write_text(TWO + "1.Q")
    result = run("puzzle", "--from", "bad.ldn", "open.ldn", "--json", status=1)
    assert DEEP.text in [row["record"] for row in json_lines(result.stdout)]
    assert "bad.ldn:4" in result.stderr


def test_on_a_terminal_the_solution_waits_after_each_die(run):
    child = spawn(run, "puzzle", 50)
    for prompt, keys, answer in (
        ("Ann> ", "solution", "The solution is the straight"),
        ("next die> ", "", "Bob can only lay"),
        ("next die> ", "", "You win!"),
    ):
        child.expect(prompt)
        assert answer not in child.before
        child.sendline(keys)
        child.expect(answer)
    child.close()


def test_on_a_terminal_the_next_puzzle_is_offered(run):
    child = spawn(run, "puzzle")
    for keys, answer in (
        (FIRST.solution, "Another puzzle"),
        ("y", "Puzzle 2,"),
        ("skip", "Another"),
    ):
        child.expect("Ann> |: $")
        child.sendline(keys)
        child.expect(answer)
    child.sendline("n")
    child.expect(pexpect.EOF)
    assert stored(run) == {"version": 1, "solved": ["1"], "failed": ["2"]}
