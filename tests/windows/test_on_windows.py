"""What is different on Windows. These run there, with the wheel and pytest alone installed."""

import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from linedice_cli.errors import FileError
from linedice_cli.mail.transport.connection import Login
from linedice_cli.mail.transport.smtp import Courier
from linedice_cli.store import files
from linedice_cli.store.settings import Account, load_settings

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="run by .ci/windows")

HANDS = ["--hand", "5S 5X", "--hand", "5S 5X"]
ANN, BOB = "ann@example.org", "bob@example.org"


@pytest.fixture(autouse=True)
def _a_home_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LINEDICE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    monkeypatch.setenv("SECRET", "hunter2")
    for name in ("PYTHONUTF8", "PYTHONIOENCODING", "NO_COLOR", "TERM", "LANG", "LC_ALL"):
        monkeypatch.delenv(name, raising=False)


def linedice(*arguments, status=0, typed=b""):
    command = [sys.executable, "-m", "linedice_cli", *arguments]
    result = subprocess.run(command, input=typed, capture_output=True)
    output = (result.stdout + result.stderr).decode()
    assert result.returncode == status and "Traceback" not in output, output
    return output


def test_a_game_from_the_first_die_to_its_picture():
    linedice("new", "game.ldn", "Jörg", "Zoë", "--hand", "2S", "--hand", "2S")
    for move in (["S"], ["X", "--as", "Zoë"], ["S"], ["S"], ["S"]):
        linedice("move", "game.ldn", *move, status=int("X" in move))
    assert '[Winner "Zoë"]' in Path("game.ldn").read_text("utf-8")
    assert b"\r" not in Path("game.ldn").read_bytes()
    for name in ("game.png", "game.html"):
        linedice("export", "game.ldn", name)
    assert Path("game.png").read_bytes().startswith(b"\x89PNG")
    assert "Jörg" in linedice("standings", ".")
    linedice("undo", "game.ldn")
    assert "Winner" not in Path("game.ldn").read_text("utf-8")


def test_a_file_is_rewritten_by_fmt_and_checked_by_workers():
    Path("game.ldn").write_text('[linedice 1] [player "Ann"] [player "Bob"] 1.s [next "Bob"]')
    linedice("fmt", "game.ldn")
    assert "1.S" in Path("game.ldn").read_text()
    linedice("validate", "--jobs", "2", "game.ldn", "game.ldn")


def test_comments_names_and_commands_are_not_expanded():
    Path("Ann.txt").touch()
    linedice("new", "game.ldn", "A*", "%SECRET%", *HANDS)
    linedice("move", "game.ldn", "S", "--comment", "*")
    linedice("move", "game.ldn", "S", "--comment", "~ 100%SECRET% $SECRET")
    record = Path("game.ldn").read_text()
    assert all(text in record for text in ('"A*"', '"%SECRET%"', "{*}", "{~ 100%SECRET% $SECRET}"))
    account = ["--smtp", "127.0.0.1", "--password-command", "echo %SECRET%", "--no-test"]
    linedice("setup", "--name", "Ann", "--address", ANN, *account)
    assert "hunter2" not in Path("home/settings.json").read_text()
    assert Login(load_settings().account).secret == "hunter2"


def test_paths_are_expanded():
    Path("hunter2 [1]").mkdir()
    linedice("new", r"~\hunter2 [1]\a.ldn", "Ann", "Bob", *HANDS)
    linedice("new", r"%SECRET% [1]\b.ldn", "Ann", "Bob", *HANDS)
    assert sorted(os.listdir("hunter2 [1]")) == ["a.ldn", "b.ldn"]
    assert len(linedice("validate", "--json", r"hunter2 [1]\*.ldn").splitlines()) == 2
    assert "Ann" in linedice("show", r"*\a.ld?")
    assert "several files" in linedice("show", r"*\*.ldn", status=2)


def test_pipes_carry_any_character():
    linedice("new", "game.ldn", "Łucja", "李", *HANDS)
    assert {"Ł", "李", "─"} <= set(linedice("move", "game.ldn", "S", "--unicode"))
    for encoding in ("utf-8-sig", "oem"):
        linedice("setup", typed="Jörg\r\nnone\r\n\r\n".encode(encoding))
        assert load_settings().name == "Jörg"


ON_A_CONSOLE = """
import ctypes, json, msvcrt, os, sys
from linedice_cli.__main__ import main

kernel, mode, shown = ctypes.windll.kernel32, ctypes.c_ulong(), []
report, sys.stdout = sys.stdout, open(os.open("CONOUT$", os.O_RDWR), "w")
handle = ctypes.c_void_p(msvcrt.get_osfhandle(sys.stdout.fileno()))
assert kernel.SetConsoleMode(handle, 3)
if sys.argv[1] == "old":
    kernel.SetConsoleMode = lambda *_: 0
import click
click.echo = lambda text, **_: shown.append(text)
sys.argv[1:] = ["show", "game.ldn"]
try:
    main()
finally:
    assert kernel.GetConsoleMode(handle, ctypes.byref(mode))
    json.dump({"understands": bool(mode.value & 4), "shown": "".join(shown)}, report)
    report.flush()
"""


@pytest.mark.parametrize("console", ["new", "old"])
def test_only_a_console_that_understands_escape_codes_gets_them(console):
    linedice("new", "game.ldn", "Ann", "Bob", *HANDS)
    linedice("move", "game.ldn", "S")
    command = [sys.executable, "-c", ON_A_CONSOLE, console]
    own_console = subprocess.CREATE_NO_WINDOW
    result = subprocess.run(command, input=b"", capture_output=True, creationflags=own_console)
    assert result.returncode == 0, result.stderr
    seen = json.loads(result.stdout)
    assert "Bob" in seen["shown"]
    assert seen["understands"] == ("\x1b[" in seen["shown"]) == (console == "new")


@pytest.mark.parametrize("encoding", ["oem", "utf-8"])
def test_a_helpers_password_is_decoded(encoding):
    Path("secret").write_bytes("pässwört\r\n".encode(encoding))
    helper = f"\"{sys.executable}\" -c \"import os; os.write(1, open('secret', 'rb').read())\""
    assert Login(Account(password_command=helper)).secret == "pässwört"


def test_the_password_is_kept_by_the_credential_manager():
    import keyring

    user = f"test-{os.getpid()}"
    account = ["--smtp", "127.0.0.1", "--user", user, "--password-stdin", "--no-test"]
    linedice("setup", "--name", "Ann", "--address", ANN, *account, typed="pä\r\n".encode("oem"))
    try:
        assert Login(load_settings().account).secret == "pä"
    finally:
        keyring.delete_password("linedice", user)


def test_sendmail_keeps_its_backslashes(tmp_path):
    script = tmp_path / "Ann's tools" / "new.py"
    script.parent.mkdir()
    script.write_text("import sys; print(*sys.argv[1:], input(), file=open('sent', 'w'))")
    command = rf'{sys.executable} "{script}" C:\temp\rc'
    with Courier(Login(Account(sendmail=command))) as courier:
        assert courier.send(ANN, BOB, b"Subject: x\r\n").receipt == "sent"
    assert Path("sent").read_text() == rf"C:\temp\rc -i -f {ANN} -- {BOB} Subject: x" + "\n"


def test_a_batch_file_is_given_no_address_that_its_shell_would_read(tmp_path):
    (tmp_path / "send.bat").write_text("@echo %5> sent\n")
    with Courier(Login(Account(sendmail=str(tmp_path / "send.bat")))) as courier:
        assert courier.send(ANN, "a&b@example.org", b"").reason.id == "sendmail.unsafe-address"
        assert not Path("sent").exists()
        assert courier.send(ANN, BOB, b"").receipt == "sent"
    assert Path("sent").read_text().strip() == BOB


def test_a_file_that_a_scanner_has_open_is_replaced_once_it_lets_go():
    Path("game.ldn").write_bytes(b"old")
    Path("new").write_bytes(b"new")
    with open("game.ldn", "rb") as scanner:
        with pytest.raises(PermissionError):
            os.replace("new", "game.ldn")
        threading.Timer(0.5, scanner.close).start()
        files.replace("game.ldn", [b"new"])
    assert Path("game.ldn").read_bytes() == b"new"


def test_a_file_that_stays_open_is_left_whole(monkeypatch):
    monkeypatch.setattr(files, "BUSY_SECONDS", 0.1)
    Path("game.ldn").write_bytes(b"old")
    with open("game.ldn", "rb"), pytest.raises(FileError) as caught:
        files.replace("game.ldn", [b"new"])
    assert caught.value.text.id == "file.kept-open"
    assert (os.listdir(), Path("game.ldn").read_bytes()) == (["game.ldn"], b"old")


def test_the_language_is_that_of_the_menus(monkeypatch):
    import ctypes

    from linedice_cli.cli.context import system_language_code

    assert system_language_code().isalpha()
    austrian = 0x0C07
    monkeypatch.setattr(ctypes.windll.kernel32, "GetUserDefaultUILanguage", lambda: austrian)
    assert system_language_code() == "de"
