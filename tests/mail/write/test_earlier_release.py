"""The release before reply keys, taken from git, reads our letters and our players' replies."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.solver import tree_of
from linedice_cli.games.storage import parse
from linedice_cli.mail.read.envelope import read_bytes
from linedice_cli.mail.write.message import message_bytes
from tests.helpers import read
from tests.mail.post import reply, written
from tests.mail.write.samples import KEY, LOCAL, mail_of, taps, texts_of

pytestmark = pytest.mark.long
in_both_languages = pytest.mark.parametrize("code", ["en", "de"])
NEWS = {"key": KEY, "talk": (("Ann", "8.S. Or I resign.\nundo"),), "pencil_of": "Ann"}


@pytest.fixture(scope="module")
def tree():
    with tree_of("4b362b1") as folder:
        yield folder


@pytest.fixture
def earlier(tree, tmp_path, monkeypatch):
    def run(*arguments):
        home = {"PYTHONPATH": str(tree), "LINEDICE_HOME": str(tmp_path / "home")}
        command = [sys.executable, "-m", "linedice_cli", *arguments]
        done = subprocess.run(command, env=os.environ | home, capture_output=True)
        assert done.returncode == 0, done.stdout + done.stderr

    monkeypatch.chdir(tmp_path)
    return run


def its_game():
    (path,) = Path("home/games").glob("*.ldn")
    return parse(read(path))


@in_both_languages
@pytest.mark.parametrize("is_pasted", [False, True])
def test_it_takes_the_game_from_our_letter_and_answers(earlier, code, is_pasted):
    mail = mail_of(LOCAL, code, names_round=True, teaches=True, **NEWS)
    pasted = written("Ann", texts_of(mail)[2], mail.subject)
    Path("letter.eml").write_bytes(pasted if is_pasted else message_bytes(mail))
    earlier("setup", "--name", "Bob", "--address", "bob@example.org")
    earlier("receive", "letter.eml")
    assert its_game().game.turns == parse(LOCAL).game.turns
    earlier("move", "k7m2q9xd", "8.DL", "--eml", "answer.eml")
    (found, *_) = read_bytes(Path("answer.eml").read_bytes()).records
    assert str(parse(found.piece.text).game.turns[-1].entry) == "DL"


@in_both_languages
@pytest.mark.parametrize("is_tapped", [False, True])
def test_it_plays_a_tap_in_our_letter_or_a_reply_to_it(earlier, code, is_tapped):
    """As the organiser's other computer might."""
    mail = mail_of(LOCAL, code, **NEWS)
    tapped = written("Bob", taps(mail)[2], f"Re: {mail.subject}")
    typed = reply("Bob", message_bytes(mail), "8.up-left")
    Path("reply.eml").write_bytes(tapped if is_tapped else typed)
    earlier("setup", "--name", "Ann", "--address", "ann@example.org")
    Path("home/games").mkdir(exist_ok=True)
    Path("home/games/game.ldn").write_bytes(LOCAL.encode())
    earlier("receive", "reply.eml")
    assert str(its_game().game.turns[-1].entry) == "UL"
