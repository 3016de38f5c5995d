import json
import shlex
from pathlib import Path

import pytest

from linedice_cli import parse_game
from linedice_cli.notation.record import write
from tests.cli.terminal import GERMAN, spawn
from tests.helpers import CASES, EXAMPLES, TWO, json_lines, random_record, read

SOLVED = json_lines(read(CASES / "solved.jsonl"))
# Ann wins with S or X, and loses with UR.
WON = SOLVED[0]["record"]


def saved(text):
    Path("g.ldn").write_bytes(text.encode())
    return "g.ldn"


def test_every_solved_case_with_its_winning_line(run):
    for case in SOLVED:
        found = json.loads(run("solve", "-", "--json", input=case["record"]).stdout)
        assert (found["player"], found["moves"]) == (case["player"], case["moves"])
        assert found["result"] == ("win" if "win" in case["moves"].values() else "loss")
        if found["result"] == "win":
            game = parse_game(case["record"])
            game.play(" ".join(found["line"]))
            assert game.outcome().winner == case["player"]


def test_solve_in_words(run):
    screen = run("solve", saved(WON)).stdout
    assert "Ann can force a win" in screen and "loss     UR (up-right)" in screen
    assert "standard rules" in run("solve", EXAMPLES / "bluff.ldn", "--at", 3).stdout


def test_when_time_runs_out(run):
    run("new", "g.ldn", "Ann", "Bob", "--seed", 1)
    assert (
        json.loads(run("solve", "g.ldn", "--json", "--seconds", 1e-6).stdout)["result"] == "unknown"
    )


@pytest.mark.parametrize(
    "command", [["solve"], ["review"], ["move", "--computer"], ["play", "--computer", "Ann"]]
)
def test_games_that_the_solver_leaves_alone(run, command):
    assert "no hands" in run(*command, saved(TWO), status=1).stderr
    by_mail = WON.replace('"Bob" 1S', '"Bob" "bob@example.org" 1S')
    assert "--anyway" in run(*command, saved(by_mail), status=1).stderr
    run(*command, "g.ldn", "--anyway")
    if command != ["review"]:
        assert "is over" in run(*command, saved(read(EXAMPLES / "bluff.ldn")), status=1).stderr


def test_the_computer_makes_one_winning_move(run):
    run("move", saved(WON), "--computer")
    assert parse_game(read("g.ldn")).entries()[2:] in (["3.S"], ["3.X"])


def test_review_marks_the_die_that_threw_away_a_win(run):
    run("move", saved(WON), "UR", "resign")
    before = read("g.ldn")
    assert "?? Ann laid 3.UR" in run("review", "g.ldn", "--out", "copy.ldn").stdout
    copy = " ".join(read("copy.ldn").split())
    assert "3.UR {Review: This threw away a win; S (straight) or X (cross) would" in copy
    run("validate", "copy.ldn")
    run("review", "g.ldn", "--out", "g.ldn", status=1)
    assert read("g.ldn") == before


def test_a_long_search_shows_progress_on_a_terminal(run):
    # Equal hands with many straights and crosses take far longer than the test waits.
    even = "5S 5X 2UL 2UR 2DL 2DR"
    run("new", "g.ldn", "Ann", "Bob", "--hand", even, "--hand", even)
    assert spawn(run, "solve", "g.ldn", "--seconds", "1").expect("positions") == 0


def test_solve_gives_a_reason_for_each_move_and_draws_the_winning_line(run):
    result = run("solve", saved(WON))
    assert result.said.count("solve.why-it-wins") == 2 and "solve.why-it-loses" in result.said
    line = result.stdout.split("A winning line: ")[1].split("\n\n")[0].split()
    assert f"* marks dice 3 to {2 + len(line)}." in result.stdout
    assert result.stdout.count("*") == len(line) + 1
    game = parse_game(WON)
    game.play(" ".join(line))
    assert game.outcome().winner == "Ann"


def test_without_time_there_is_no_reason(run):
    record = random_record(3)
    Path("g.ldn").write_text(write(record))
    solved = run("solve", "g.ldn", "--at", 1, "--seconds", 1e-6)
    assert "solve.not-proved" in solved.said and "not proved" in solved.stdout
    reviewed = run("review", "g.ldn", "--seconds", 1e-6)
    assert {"review.not-proved", "review.open"} <= set(reviewed.said)
    assert not [key for key in solved.said + reviewed.said if key.startswith("reason.")]


@pytest.mark.parametrize("command", ["solve", "review"])
def test_no_reason_uncovers_covered_dice(run, command):
    run("move", saved(WON.replace("[Player", '[Rules "covered"] [Player', 1)), "UR")
    said = run(command, "g.ldn").said
    assert {key for key in said if key.startswith("reason.")} == {"reason.covered"}
    run("move", "g.ldn", "resign")
    assert "review.why" in run("review", "g.ldn").said


def test_review_explains_a_mistake_and_its_command_tries_it_again(run):
    run("move", saved(WON), "UR", "resign")
    result = run("review", "g.ldn")
    assert {"review.why", "review.instead", "reason.marked"} <= set(result.said)
    command = result.stdout.split("To try it again: linedice ")[-1].splitlines()[0]
    again = run(*shlex.split(command), input="S\n")
    assert "Ann is next, with die 3" in again.stdout and "Bob laid 4." in again.stdout


def test_a_review_replaces_its_own_comments_in_any_language_and_no_others(run):
    run("move", saved(WON), "UR", "--comment", "Review: my own words")
    run("move", "g.ldn", "resign")
    run("review", "g.ldn", "--out", "de.ldn", env=GERMAN)
    assert "{Rückblick:" in read("de.ldn")
    run("review", "de.ldn", "--out", "twice.ldn")
    run("review", "g.ldn", "--out", "once.ldn")
    assert read("twice.ldn") == read("once.ldn")
    assert "{Review: my own words}" in " ".join(read("twice.ldn").split())

    Path("edited.ldn").write_bytes(read("de.ldn").replace("Rückblick:", "Aha:").encode())
    run("review", "edited.ldn", "--out", "kept.ldn")
    assert "{Aha:" in read("kept.ldn")


def test_games_that_ended_off_the_table(run):
    by_mail = WON.replace('"Bob" 1S', '"Bob" "bob@example.org" 1S').replace("Dice 1", "Dice 2")
    for ending in (
        '[Cancelled "off"]',
        'forfeit "Ann" [Winner "Bob"]',
        'resign "Ann" [Winner "Bob"]',
    ):
        saved(by_mail.replace('[Next "Ann"]', f"3.UR {ending}"))
        assert "review.why" in run("review", "g.ldn").said
        assert "analysis.game-over" in run("solve", "g.ldn", status=1).said
        assert "solve.can-win" in run("solve", "g.ldn", "--at", 2).said
        run("play", "g.ldn", status=1)
        assert "play.copied" in run("play", "g.ldn", "--at", 2).said
    saved(TWO.replace("Dice 1", "Dice 2") + '[Winner "Ann"]')
    assert "analysis.no-hands" in run("review", "g.ldn", status=1).said
