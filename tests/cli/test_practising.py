import random
import re
import shlex
from pathlib import Path

import pexpect
import pytest

from linedice_cli import parse_game
from linedice_cli.analysis.typed_words import as_notation
from linedice_cli.errors import IllegalMoveError
from linedice_cli.games.storage import parse
from linedice_cli.notation.record import write
from tests.cli.terminal import GERMAN, screens, spawn
from tests.cli.test_analysing import WON, saved
from tests.helpers import EXAMPLES, NAMES, TWO, game_of, random_record, read

BY_MAIL = WON.replace('"Bob" 1S', '"Bob" "bob@example.org" 1S')


def test_a_whole_game_against_the_computer_on_a_terminal(run):
    child = spawn(run, "play", saved(WON), "--computer", "Bob", "--level", "hard")
    for typed, answer in (
        ("banana", "not a move"),
        ("UR", "Bob laid"),
        ("undo", "with die 3"),
        ("save mine", "mine.ldn"),
    ):
        child.expect("Ann> ")
        child.sendline(typed)
        child.expect(answer)
    while child.expect(["Ann> ", "Ann wins"]) == 0:
        child.sendline("hint")
        child.expect(r"(\S+) \([^)]*\) wins")
        move = child.match[1]
        child.expect("Ann> ")
        child.sendline(move)
    child.expect("Another game")
    child.sendline("n")
    child.expect(pexpect.EOF)
    assert parse_game(read("mine.ldn")).outcome().winner == "Ann" and read("g.ldn") == WON


def test_ctrl_c_loses_nothing(run):
    child = spawn(run, "play", "Ann", "Bob", "--seed", "1")
    child.expect("Ann> ")
    child.sendline("S")
    child.expect("Bob> ")
    child.sendintr()
    # Python does not notice a signal that comes between its prompt and its read until it has read.
    if child.expect(["linedice play ann-bob.ldn", pexpect.TIMEOUT], timeout=5):
        child.sendline("show")
        child.expect("linedice play ann-bob.ldn")
    assert "Bob is next, with die 2" in run("play", "ann-bob.ldn", input="quit\n").stdout


def test_with_no_names_i_play_the_computer(run):
    assert "Computer laid 2." in run("play", "--seed", 1, input="undo\nS\n").stdout
    assert parse_game(read("player-computer.ldn")).next_player == "Player"


def test_nobody_moves_for_the_computer(run):
    assert "Bob's turn" in run("play", saved(WON), "--computer", "Bob", input="S resign\n").stdout
    assert read("g.ldn") == WON
    run("play", "g.ldn", "--seed", 0, status=2)


def last_command(result):
    return shlex.split(result.stdout.rsplit("linedice ", 1)[1])


@pytest.mark.parametrize("environment", [{}, GERMAN])
@pytest.mark.parametrize("players", [2, 4, 6])
@pytest.mark.long
def test_every_screen_fits_24_lines(run, players, environment):
    chance = random.Random(players)
    for seed in range(3):
        record = random_record(seed, players)
        Path("g.ldn").write_text(write(record.before(0)))
        keys = [
            f"{chance.choice(['show', 'moves', 'hint', 'help', 'banana'])}\n{turn.entry}\n"
            for turn in record.game.laid
        ]
        result = run("play", "g.ldn", "--seconds", 0.02, input="".join(keys), env=environment)
        assert parse(read("g.ldn")).game.turns == record.game.turns
        for screen in screens(result.stdout, *NAMES):
            assert len(screen) <= 24 and max(map(len, screen)) <= 80, "\n".join(screen)


@pytest.mark.parametrize(
    ("dice", "text", "move"),
    [
        ("1.S 2.UL-U", "left", "DL"),
        ("1.S 2.UL-U", "Rechts", "DR"),
        # The path runs down, so the picture's left is the driver's right.
        ("1.S 2.DL-D", "leads left", "UL"),
        ("1.S 2.DL-D", "turn left", "UR"),
        ("1.S 2.DL-D", "3. Rechtskurve", "3.UL"),
        # It runs right, so nothing leads left in the picture.
        ("1.S 2.DR-R", "left", "UL"),
        ("1.S 2.DR-R", "up", "UL"),
        ("1.S 2.DR-R", "up left", "UL"),
        ("1.S 2.DR-R", "die Kurve „oben links“ (UL)", "UL"),
        ("1.S", "UL-U (up-left, leading up)", "UL-U"),
        ("1.S", "the cross {well}", "X {well}"),
    ],
)
def test_a_direction_is_the_one_move_that_leads_that_way(dice, text, move):
    assert as_notation(game_of(TWO + dice), text) == move


@pytest.mark.parametrize(
    ("dice", "text", "fault"),
    [
        ("1.S 2.DR-R", "right", "way.two-meanings"),
        ("1.S 2.DL-D", "nach links", "way.two-meanings"),
        ("1.S 2.DR-R", "leads right", "way.several"),
        ("1.S 2.DR-R", "leads left", "way.none"),
        ("1.S", "Linkskurve", "way.several"),
        ("", "right", "play.first-die-leads-nowhere"),
    ],
)
def test_a_direction_is_never_guessed(dice, text, fault):
    with pytest.raises(IllegalMoveError) as caught:
        as_notation(game_of(TWO + dice), text)
    assert caught.value.text.id == fault


def test_a_second_left_lays_nothing_even_if_only_the_straight_is_held(run):
    saved('[LineDice 1][Player "Ann" 2S 1DL][Player "Bob" 2S 1UL] 1.S 2.UL-U [Next "Ann"]')
    result = run("play", "g.ldn", input="left\nleft\nquit\n")
    assert "drives along the path" in " ".join(result.stdout.split())
    assert [str(turn.entry) for turn in parse(read("g.ldn")).game.turns][2:] == ["DL"]


def test_two_dice_at_the_prompt_are_refused_with_the_true_reason(run):
    saved(TWO + '[Next "Ann"]')
    said = " ".join(run("play", "g.ldn", input="X S\nquit\n").stdout.split())
    assert "after X (cross) it would be Bob's turn" in said and "it is Ann's turn" not in said
    assert not parse(read("g.ldn")).game.turns


@pytest.mark.parametrize("environment", [{}, GERMAN])
def test_the_words_of_both_languages_work_at_the_prompt(run, environment):
    saved(TWO + '1.S 2.UL-U [Next "Ann"]')
    keys = "links\nzurück\nright\nundo\nleft\nZüge\nspeichern kopie\nende\nS\n"
    result = run("play", "g.ldn", input=keys, env=environment)
    assert "play.refused" not in result.said
    assert parse_game(read("kopie.ldn")).entries()[2:] == ["3.DL"]


@pytest.mark.parametrize("environment", [{}, GERMAN])
@pytest.mark.parametrize("seed", range(4))
def test_a_hint_can_be_typed_as_printed(run, seed, environment):
    Path("g.ldn").write_text(write(random_record(seed, dice=5, dice_laid=1)))
    for number in (2, 3):
        hint = " ".join(run("play", "g.ldn", input="hint\n", env=environment).stdout.split())
        advice = re.search(r"> hint.*?(„.*?\)|[A-Z-]+ \(.*?\))", hint)[1]
        assert "play.refused" not in run("play", "g.ldn", input=f"{advice}\n").said
        assert parse(read("g.ldn")).game.number == number


def test_a_hint_gives_its_reason_unless_the_dice_are_covered(run):
    assert {"hint.wins", "reason.marked"} <= set(run("play", saved(WON), input="hint\n").said)
    assert {"hint.all-lose", "reason.marked"} <= set(run("play", "g.ldn", input="S\nhint\n").said)
    saved(WON.replace("[Player", '[Rules "covered"] [Player', 1))
    said = run("play", "g.ldn", input="hint\n").said
    assert {key for key in said if key.startswith("reason.")} == {"reason.covered"}


def test_the_closing_commands_can_be_typed_as_printed(run):
    Path("my game.ldn").write_text(BY_MAIL)
    left = run("play", "my game.ldn", "--computer", "Bob", "--level", "hard", "--anyway")
    assert last_command(left)[2:] == ["--computer", "Bob", "--level", "hard", "--anyway"]
    ended = run(*last_command(left), input="resign\n")
    assert "play.next-game" in ended.said
    following = run(*last_command(ended))
    assert "play.started" in following.said and "Bob laid 1." in following.stdout
    assert "play.saved-to-replay" in run("play", saved(TWO), input="resign\n").said


def test_a_copy_is_taken_up_from_any_die_and_the_game_stays_as_it_is(run):
    original = read(EXAMPLES / "sealed.ldn")
    record = parse(original)
    result = run("play", saved(original), "--at", 1, "--anyway", input="undo\n")
    copy = parse(read(last_command(result)[1]))
    assert read("g.ldn") == original and copy.game.number == 0
    assert copy.header.seal is None and copy.header.id not in (None, record.header.id)
    hands = [(player.name, None, player.hand) for player in record.header.setup.players]
    assert list(copy.header.setup.players) == hands


@pytest.mark.parametrize(
    ("arguments", "status", "fault"),
    [
        (["g.ldn", "--at", 1], 1, "analysis.played-by-mail"),
        (["g.ldn", "--at", 1, "--anyway", "--computer", "Zoe"], 2, "play.no-such-player"),
        (["g.ldn", "--at", 1, "--anyway", "--seed", 1], 2, "play.not-a-new-game"),
        (["g.ldn", "--at", 9, "--anyway"], 2, None),
        (["other.ldn", "--at", 1], 2, "finding.no-file"),
        (["--at", 1], 2, "play.at-needs-a-game"),
        ([EXAMPLES / "ending-last-standing.ldn", "--at", 15], 1, "play.over-at"),
    ],
)
def test_a_refused_copy_leaves_no_file(run, arguments, status, fault):
    saved(BY_MAIL)
    assert fault in [None, *run("play", *arguments, status=status).said]
    assert [path.name for path in Path().iterdir()] == ["g.ldn"]


def test_the_next_game_is_offered_with_the_next_seat_starting(run):
    child = spawn(run, "play", "--dice", 3, "--level", "medium", "--seed", 1)
    for question, answer in (("Player> ", "resign"), ("Another game", "")):
        child.expect(question)
        child.sendline(answer)
    child.expect("Computer laid 1")
    # The second deal is not seeded, and its first die can end the game.
    child.sendline(("q", "n")[child.expect(["Player> ", "Another game"])])
    child.expect(pexpect.EOF)
    header = parse(read("computer-player.ldn")).header
    assert (header.setup.hand_size, header.tag("Level")) == (3, "medium")


@pytest.mark.parametrize(
    ("name", "text", "choice", "outcome"),
    [
        ("hard", WON, 1, "Player> "),
        ("Schwer", WON, 2, "Schwer> "),
        ("Bob", WON, 1, "Going on with the game in g.ldn"),
        ("Bob", WON, 2, "new game in player-bob.ldn"),
        ("Bob", BY_MAIL, 1, "linedice show g.ldn"),
    ],
)
def test_a_terminal_asks_what_a_name_meant(run, name, text, choice, outcome):
    saved(text)
    child = spawn(run, "play", name)
    child.expect(f"What do you mean by {name}")
    child.sendline(str(choice))
    child.expect(outcome)
    child.close()
    if name == "hard":
        assert parse(read("player-computer.ldn")).header.tag("Level") == "hard"


def test_a_script_is_never_asked(run):
    saved(WON)
    assert "hard-computer.ldn" in run("play", "hard").stdout
    assert "bob-computer.ldn" in run("play", "Bob").stdout
