"""Files as other programs and other systems leave them."""

import os
from pathlib import Path

import pytest

from linedice_cli.store import files
from tests.helpers import CASES, TWO, json_lines, read

GAME = TWO + '[Next "Ann"]\n'
CZECH = "Žluťoučký kůň\n"


def test_a_game_that_powershell_has_appended(run):
    result = run("validate", "--json", CASES / "files" / "utf-16-appended.ldn", status=1)
    (fault,) = json_lines(result.stdout)[0]["errors"]
    assert (fault["code"], fault["column"]) == ("syntax", 2) and "UTF-16" in fault["message"]


@pytest.mark.parametrize(
    ("data", "line"),
    [
        (GAME.encode() + GAME.encode("utf-16"), 5),
        (GAME.encode("cp1252") + GAME.encode("utf-16-be"), 5),
        (TWO.encode() + GAME.encode("utf-16-le"), 4),
        (GAME.encode("utf-16-le"), 1),
        (GAME.encode("utf-32"), 1),
        *[
            (GAME.encode("utf-16") + f"{before}{GAME}{after}".encode(), 5)
            for before in ("", "\n")
            for after in ("", "\n")
        ],
    ],
    ids=lambda value: str(len(value) if isinstance(value, bytes) else value),
)
def test_mixed_encodings_are_named_and_never_rewritten(run, data, line):
    Path("g.ldn").write_bytes(data)
    for command in (["validate", "g.ldn"], ["move", "g.ldn", "S"], ["fmt", "g.ldn"]):
        result = run(*command, status=1)
        assert "syntax.mixed-encodings" in result.said and f"g.ldn:{line}:" in result.stderr
    assert Path("g.ldn").read_bytes() == data and os.listdir() == ["g.ldn"]


def test_the_fault_is_that_of_the_record_before(run):
    Path("g.ldn").write_bytes((GAME * 2).encode() + GAME.encode("utf-16-le") + GAME.encode())
    verdicts = json_lines(run("validate", "--json", "g.ldn", status=1).stdout)
    assert [one["valid"] for one in verdicts] == [True, False, True]


@pytest.mark.parametrize("encoding", ["cp1250", "utf-16"])
@pytest.mark.parametrize("command", [["move", "g.ldn", "S"], ["fmt", "g.ldn"]])
def test_what_was_not_utf_8_is_kept(run, encoding, command):
    Path("g.ldn").write_bytes(original := (CZECH + GAME).encode(encoding))
    Path("g.ldn.bak").write_text("an earlier one")
    assert "g.ldn.2.bak" in run(*command).stderr
    assert Path("g.ldn.2.bak").read_bytes() == original and read("g.ldn.bak") == "an earlier one"
    assert "\ufffd" not in read("g.ldn")
    run("move", "g.ldn", "S")
    assert len(os.listdir()) == 3


def test_no_copy_is_kept_of_utf_8_or_of_what_is_not_rewritten(run):
    Path("a.ldn").write_bytes((CZECH + GAME).replace("\n", "\r\n").encode("utf-8-sig"))
    Path("b.ldn").write_bytes((CZECH + GAME).encode("cp1250"))
    run("move", "a.ldn", "S")
    run("move", "b.ldn", "S", "--dry-run")
    run("move", "b.ldn", "9.S", status=1)
    run("fmt", "b.ldn", "--check", status=1)
    assert sorted(os.listdir()) == ["a.ldn", "b.ldn"] and read("a.ldn").startswith(CZECH)


def test_what_a_mac_leaves_is_passed_over(run):
    os.makedirs("zip/__MACOSX/club")
    for name in ("._g.ldn", "__MACOSX/club/._g.ldn", "__MACOSX/g.ldn"):
        Path("zip", name).write_bytes(b"\0\5\26\7\0\2\0\0Mac OS X")
    assert "._" not in run("validate", "zip", status=1).stderr
    Path("zip/g.ldn").write_text(GAME)
    assert len(json_lines(run("validate", "--json", "zip").stdout)) == 1
    assert "invalid" not in run("standings", "zip").output


def test_the_limit_for_a_file(run, monkeypatch):
    with open("huge.ldn", "wb") as file:
        file.truncate((files.MOST_MIB << 20) + 1)
    Path("small.ldn").write_text(GAME)
    huge, small = json_lines(run("validate", "--json", ".", status=1).stdout)
    assert huge["errors"][0]["code"] == "limit" and small["valid"]
    assert "512 MiB" in run("move", "huge.ldn", "S", status=1).stderr
    monkeypatch.setattr(files, "MOST_MIB", 1)
    assert "file.too-large" in run("validate", "-", input=GAME + " " * (1 << 20), status=1).said
