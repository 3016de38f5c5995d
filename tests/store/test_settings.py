"""Settings that somebody has edited by hand."""

import json
import random

import pytest

from linedice_cli.errors import FileError
from linedice_cli.store.settings import Account, Server, Settings, load_settings
from tests.helpers import CASES, EXAMPLES, read

SOUND = read(CASES / "stored-1" / "settings.json")


@pytest.fixture
def path(run, monkeypatch):
    monkeypatch.setenv("LINEDICE_HOME", str(run.home))
    return run.home / "settings.json"


@pytest.mark.parametrize(
    ("old", "new", "line", "problem"),
    [
        ('"Ann",', '"Ann"', 4, "settings.not-json"),
        ('"Ann"', '"Ann', 3, "settings.not-json"),
        ('"Ann"', "“Ann”", 3, "settings.not-json"),
        ('"Ann"', "Ann", 3, "settings.not-json"),
        ("./games", r"C:\Users\Ann", 7, "settings.not-json"),
        ("./games", r"C:\temp", 7, "settings.not-text"),
        ("  }\n}", "  }", 26, "settings.not-json"),
        (SOUND, "", 1, "settings.not-json"),
        (SOUND, "[" * 60_000, 1, "settings.unreadable"),
        (SOUND, " " * 2_000_000, 1, "settings.unreadable"),
        (SOUND, "[]", 1, "settings.no-version"),
        ('"port": 1', '"port": ' + "9" * 5000, 1, "settings.unreadable"),
        ('"name"', '"unicode": "perhaps", "name"', 3, "settings.not-a-switch"),
        ('"imap": {', '"imap": 7, "sendmail": {', 15, "settings.not-a-group"),
        ('"port"', '"prot"', 12, "settings.misspelt"),
        ('"games_folder"', '"name"', 3, "json.key-twice"),
        ('"addresses"', '"adresses"', 4, "settings.misspelt"),
        ('"mailbox"', '"Mailbox"', 20, "settings.misspelt"),
        ('"mailbox"', '"colour"', 20, "settings.unknown"),
        ('"Ann"', "7", 3, "settings.not-text"),
        ('"ann@example.org"\n', '"ann"\n', 4, "settings.bad-addresses"),
        ('"host": "127.0.0.1",', "", 10, "settings.no-host"),
        ('"tls"', '"ssl"', 13, "settings.bad-security"),
        ('"version": 1', '"version": 2', 2, "settings.newer"),
        ('"version": 1,', "", 1, "settings.no-version"),
        *[
            ('"port": 1', f'"port": {port}', 12, "settings.bad-port")
            for port in ("1e999", "NaN", "0", "65536", "true", "1.5", "[]", '"x"')
        ],
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_damage_is_named_with_its_line_and_never_overwritten(run, path, old, new, line, problem):
    path.write_bytes(damaged := SOUND.replace(old, new, 1).encode())
    result = run("setup", "--name", "Bob", "--no-test", status=2)
    assert problem in result.said and f"settings.json:{line}:" in result.stderr
    assert path.read_bytes() == damaged


def test_damage_stops_no_game_and_shows_no_secret(run, path):
    path.write_text(SOUND.replace('"echo none"', '"echo hunter2'))
    result = run("show", EXAMPLES / "rulebook.ldn")
    assert "line 22" in " ".join(result.stderr.split()) and "hunter2" not in result.output
    assert "setup.where-settings" in run("setup", "--show").said


def test_any_slip_is_survived(path):
    chance, lines = random.Random(3), set()
    for _ in range(400):
        at = chance.randrange(len(SOUND))
        path.write_text(SOUND[:at] + chance.choice(["", *'"{}[]:,\\0e\n']) + SOUND[at + 1 :])
        try:
            load_settings()
        except FileError as error:
            lines.add(error.line)
    assert len(lines) > 20 and lines <= set(range(1, 29))


def test_starting_afresh_keeps_each_old_file(run, path):
    for damaged in ("{first", "{second"):
        path.write_text(damaged)
        run("setup", "--reset", status=1, input="")
        assert read(path) == damaged
        run("setup", "--reset", "--name", "Bob")
    assert load_settings().name == "Bob"
    assert sorted(map(read, run.home.glob("settings.old*"))) == ["{first", "{second"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_whatever_notepad_saves(path, encoding):
    path.write_bytes(SOUND.replace("Ann", "Jörg").replace("\n", "\r\n").encode(encoding))
    assert load_settings().name == "Jörg"


def test_what_could_not_be_loaded_is_not_saved(run, path):
    path.write_text(SOUND)
    assert "settings.not-saved" in run("setup", "--mailbox", "a\tb", "--no-test", status=2).said
    assert read(path) == SOUND


def test_saving_keeps_the_shape_of_version_1_and_the_keys_of_later_ones(run, path):
    path.write_text(SOUND.replace('"name"', '"theme": "dark", "name"'))
    run("setup", "--language", "de")
    assert json.loads(read(path)) == json.loads(SOUND) | {"theme": "dark", "language": "de"}


def test_a_spare_comma_is_found_in_or_below_its_line(path):
    path.write_text(SOUND.replace('"ca_file": null', '"ca_file": null,'))
    with pytest.raises(FileError) as caught:
        load_settings()
    assert caught.value.line in (24, 25)


def test_what_a_hand_may_fairly_write(path):
    path.write_text(
        '{"version": 1, "language": "de", "addresses": "a@x.org", "name": "", "language": null,'
        ' "account": {"mailbox": null, "smtp": {}, "imap": {"host": "h", "port": "993"}}}'
    )
    account = Account(imap=Server("h", 993))
    assert load_settings() == Settings(None, ("a@x.org",), None, account, "de")


@pytest.mark.parametrize("switch", ["require-keys", "unicode"])
def test_a_switch_is_set_alone_kept_and_stored_only_while_it_is_on(run, path, switch):
    key = switch.replace("-", "_")
    run("setup", f"--{switch}")
    run("setup", "--name", "Ann")
    assert getattr(load_settings(), key) is True
    run("setup", f"--no-{switch}")
    assert key not in read(path) and load_settings().name == "Ann"


def test_unicode_as_my_default(run):
    game = EXAMPLES / "rulebook.ldn"
    plain, boxed = run("show", game).stdout, run("show", game, "--unicode").stdout
    run("setup", "--unicode")
    assert run("show", game).stdout == boxed != plain == run("show", game, "--no-unicode").stdout
