"""Which language is spoken, the help, and Click's own texts."""

import json
import os
import re

import click
import pexpect
import pytest
from click.testing import CliRunner

from linedice_cli.cli import COMMANDS, context, output
from linedice_cli.cli.help import click_speaking
from linedice_cli.i18n import known_languages, language
from tests.helpers import PROGRAM, TWO

NAMES = [name for names in COMMANDS.values() for name in names]
GERMAN = {"LINEDICE_LANGUAGE": "de"}


def choose(run, code):
    (run.home / "settings.json").write_text(json.dumps({"version": 1, "language": code}))


def speaks(run, **environment):
    return run("moves", "-", input=TWO + '[Next "Ann"]', env=environment).stdout[:7]


def test_the_variable_comes_before_the_settings_and_a_script_gets_english(run):
    assert speaks(run, LC_ALL="de_DE.UTF-8") == "Ann is "
    assert {speaks(run, LINEDICE_LANGUAGE=code) for code in ("de", "DE", "de_AT.UTF-8")} == {
        "Ann ist"
    }
    choose(run, "de")
    assert (speaks(run), speaks(run, LINEDICE_LANGUAGE="en")) == ("Ann ist", "Ann is ")


@pytest.mark.parametrize(("system", "word"), [("de_CH.UTF-8", b"Aufruf"), ("fr_FR", b"Usage")])
def test_a_terminal_gets_the_language_of_the_system(system, word):
    environment = os.environ | {"LC_ALL": system, "LANGUAGE": ""}
    assert word in pexpect.spawn(PROGRAM[0], [*PROGRAM[1:], "show"], env=environment).read()


def test_an_unknown_language_in_the_settings_is_named_and_stops_nothing(run):
    choose(run, "klingon")
    assert "de and en" in run("rules").stderr
    run("setup", "--language", "de")
    assert run("rules").stderr == ""


def test_an_unknown_language_in_the_variable_leaves_setup_and_help(run):
    unknown = {"LINEDICE_LANGUAGE": "xx"}
    assert run("rules", env=unknown, status=2).stderr.startswith("LINEDICE_LANGUAGE: error[usage]")
    for command in (["setup", "--name", "Ann"], ["help"]):
        assert "language.unknown" in run(*command, env=unknown).said


def test_help_is_a_command_too(run):
    assert run("help", "round-robin").stdout == run("round-robin", "-h").stdout
    assert "Did you mean 'undo'?" in run("help", "udno", status=2).stderr


@pytest.mark.parametrize("code", known_languages())
@pytest.mark.parametrize("name", NAMES)
def test_each_help_fits_and_has_its_example_on_one_line(run, name, code):
    text = run("help", name, env={"LINEDICE_LANGUAGE": code}).stdout
    assert re.search(rf"^  \w+:\s+linedice {name}\b.*\n\n", text, re.MULTILINE)
    assert all(len(line) <= 80 or line.startswith("  linedice ") for line in text.splitlines())
    assert "help." not in text.replace("help.\n", "").replace("help. ", "")


def test_one_run_leaves_no_language_behind(run):
    english = run("--help").stdout
    assert "Aufruf: linedice [OPTIONEN] BEFEHL" in run("--help", env=GERMAN).stdout
    assert run("--help").stdout == english
    assert click.BadParameter("x").format_message() == "Invalid value: x"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("show", "click.missing-argument"),
        ("show a b", "click.got-unexpected-extra-argument-args"),
        ("show a --wid", "click.did-you-mean-possibility"),
        ("show a --zzz", "click.no-such-option-name"),
        ("show a --at", "click.option-name-requires-an-argument"),
        ("show a --at x", "click.value-is-not-a-valid-number-type"),
        ("show a --at -1", "click.value-is-not-in-the-range-range"),
        ("show a --unicode=1", "click.option-name-does-not-take-a-value"),
        ("play --level best", "click.value-is-not-choice"),
        ("solve a --seconds nan", "cli.not-a-number"),
        ("shwo", "cli.did-you-mean"),
    ],
)
def test_clicks_errors_are_german(run, arguments, said):
    result = run(*arguments.split(), env=GERMAN, status=2)
    assert said in result.said and "Fehler: " in result.stderr
    assert not re.search(r"\b(Error|Try|for|is|not|No|Did|value|FILE|OPTIONS)\b", result.stderr)


def test_a_text_of_click_with_other_fields_stays_as_it_is():
    with click_speaking(lambda: language("de")):
        assert click.core._("Error: {message}") == "Fehler: {message}"
        for text in ("Error: message", "Something new"):
            assert click.core._(text) == text


@pytest.mark.parametrize(
    ("code", "typed", "default", "answer"),
    [
        ("de", "j", False, "Ok? [j/N]: j\nTrue"),
        ("de", " Ja", None, "Ok? [j/n]:  Ja\nTrue"),
        ("de", "y", False, "Ok? [j/N]: y\nTrue"),
        ("de", "nein", True, "Ok? [J/n]: nein\nFalse"),
        ("en", "", True, "Ok? [Y/n]: \nTrue"),
        ("en", "\nno", None, "Ok? [y/n]: \nPlease answer yes or no.\nOk? [y/n]: no\nFalse"),
    ],
)
def test_yes_or_no(code, typed, default, answer):
    command = click.command("ask")(lambda: click.echo(output.confirm("Ok?", default=default)))
    result = CliRunner().invoke(command, input=typed + "\n", env={context.LANGUAGE_VARIABLE: code})
    assert result.output == answer + "\n"
