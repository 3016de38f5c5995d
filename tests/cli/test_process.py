"""What only a real process shows: races, signals, pipes and terminals."""

import os
import resource
import signal
import subprocess

import pexpect
import pytest

from tests.helpers import CASES, EXAMPLES, PROGRAM, TWO, read

GAME = TWO + '[Next "Ann"]\n'


@pytest.fixture
def game(tmp_path):
    path = tmp_path / "g.ldn"
    path.write_text(GAME)
    return path


def on_a_terminal(*arguments, **environment):
    child = pexpect.spawn(
        PROGRAM[0],
        [*PROGRAM[1:], *map(str, arguments)],
        env=os.environ | {"TERM": "xterm"} | environment,
    )
    return child.read().decode()


def test_one_of_eight_racing_moves_wins(game):
    racers = [
        subprocess.Popen([*PROGRAM, "move", game, "1.S"], stdout=-3, stderr=-3) for _ in range(8)
    ]
    assert sorted(racer.wait() for racer in racers) == [0] + [1] * 7
    assert read(game) == TWO + '1.S\n[Next "Bob"]\n'
    assert list(game.parent.iterdir()) == [game]


def test_a_full_disk_leaves_the_old_record(game):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))

    result = subprocess.run(
        [*PROGRAM, "move", game, "S"], preexec_fn=fill_the_disk, capture_output=True, text=True
    )
    assert (result.returncode, read(game)) == (2, GAME)
    assert "cannot write" in result.stderr and "Traceback" not in result.stderr
    assert list(game.parent.iterdir()) == [game]


def test_links_and_permissions_are_kept_and_old_drafts_cleared(run, game):
    game.chmod(0o640)
    (game.parent / ".g.ldn.tmp").write_text("left by a kill")
    os.symlink(game, "link.ldn")
    run("move", "link.ldn", "S")
    assert "1.S" in read(game) and game.stat().st_mode & 0o777 == 0o640
    assert sorted(os.listdir()) == ["g.ldn", "link.ldn"]


def test_a_closed_pipe_is_quiet():
    process = subprocess.Popen(
        [*PROGRAM, "validate", *[CASES / "games.ldn"] * 9], stdout=-1, stderr=-1
    )
    process.stdout.readline()
    process.stdout.close()
    assert process.stderr.read() == b""
    process.wait()


@pytest.mark.parametrize("redirection", ["<&-", ">&-", "2>&-", ">/dev/full"])
def test_a_closed_or_full_stream(redirection):
    script = f'"$@" validate - {redirection}'
    result = subprocess.run(
        ["sh", "-c", script, "sh", *PROGRAM], input=GAME.encode(), capture_output=True
    )
    assert result.returncode in (0, 1, 2) and b"Error" not in result.stderr


def test_colour_only_on_a_terminal_and_never_under_no_color():
    path = EXAMPLES / "rulebook.ldn"
    assert "\x1b[" in on_a_terminal("show", path)
    assert "\x1b" not in on_a_terminal("show", path, NO_COLOR="1")
    assert b"\x1b" not in subprocess.check_output([*PROGRAM, "show", path])


def test_escapes_in_a_file_or_its_name_never_reach_the_terminal(tmp_path):
    (tmp_path / "a\x1b[2J.ldn").write_bytes((TWO + "\x1b]0;x\x07 \x9b1m \u202e").encode())
    (tmp_path / os.fsdecode(b"\xff.ldn")).write_text(GAME)
    screen = on_a_terminal("validate", tmp_path, NO_COLOR="1")
    assert "\\x1b]0" in screen and "Traceback" not in screen
    assert not set(screen) & set("\x1b\x07\x9b\u202e")


def test_a_long_fault_is_wrapped_on_a_terminal(game, monkeypatch):
    game.write_bytes(GAME.encode("utf-16-le"))
    monkeypatch.chdir(game.parent)
    lines = on_a_terminal("show", game.name).splitlines()
    assert len(lines) > 2 and max(map(len, lines)) <= 78


def test_progress_shows_on_a_terminal():
    assert "%" in on_a_terminal("validate", "--quiet", CASES / "games.ldn")


def test_a_terminal_that_knows_only_ascii():
    result = subprocess.run(
        [*PROGRAM, "show", CASES / "typed" / "clean.ldn", "--at", "3", "--unicode"],
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
        capture_output=True,
    )
    assert (result.returncode, result.stderr) == (0, b"")


@pytest.mark.parametrize(
    "kill", [lambda pid: os.killpg(pid, signal.SIGINT), lambda pid: os.kill(pid, 9)]
)
def test_no_worker_outlives_validate(kill):
    process = subprocess.Popen(
        [*PROGRAM, "validate", "--jobs", "2", *[CASES / "games.ldn"] * 500],
        stdout=-1,
        stderr=-1,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    process.stdout.readline()
    kill(process.pid)
    # The workers share these pipes, so they end only when every worker has.
    _, errors = process.communicate(timeout=60)
    assert process.returncode != 0 and b"Traceback" not in errors
