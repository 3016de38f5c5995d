import doctest
import re
import runpy
import shlex
import shutil
from pathlib import Path

import click
import pytest

from linedice_cli import parse_game
from linedice_cli.cli import COMMANDS, linedice
from tests.helpers import EXAMPLES, ROOT, read

README = read(ROOT / "README.md")
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
NAMES = [name for names in COMMANDS.values() for name in names]


def test_the_readmes_python_example_runs():
    example = doctest.DocTestParser().get_doctest(README, {}, "README", None, 0)
    assert doctest.DocTestRunner().run(example) == (0, len(example.examples))
    assert "[?]" in example.examples[-1].want


# What each of the README's commands must say, but for those that need an account.
README_COMMANDS = {
    "rules": "Walter Sharrow",
    "play": "Legal moves:",
    "puzzle": "Puzzle 1",
    "new Ann Bob --seed 1": "Ann is next, with die 1.",
    "move ann-bob.ldn S": "Ann laid 1.S (straight).",
    "games": "Waiting for Bob with die 2.",
    "new Ann Bob --sealed": "linedice join ann-bob-2.ldn",
    "review examples/ending-last-standing.ldn": "threw away a",
    "export examples/rulebook.ldn game.gif": "game.gif",
    'record game.ldn Ann Bob --path "x s l s r" --arrow ahead': "game.ldn",
    'find examples/club-evening.ldn --shape "l l"': "club-evening",
    "validate examples/club-evening.ldn": "game 2",
    "standings examples/club-evening.ldn": "Rating",
}


def test_the_readmes_commands_do_what_it_says(run):
    shutil.copytree(EXAMPLES, "examples")
    commands = re.findall(r"`linedice ([^`]*)`", README)
    assert [one for one in commands if one not in ("setup", "turn")] == list(README_COMMANDS)
    for command, expected in README_COMMANDS.items():
        assert expected in run(*shlex.split(command), input="quit\n").stdout, command
    assert Path("game.gif").read_bytes().startswith(b"GIF89a")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_command_in_the_docs_is_one_that_the_program_takes(page):
    text = read(page).replace("\\\n", " ")
    typed = re.findall(r"(?m)`linedice ([a-z][^`]*)`|^ *(?:Example: )?linedice ([a-z].*)", text)
    for words in (shlex.split(inline or line, comments=True) for inline, line in typed):
        assert words[0] in NAMES, words
        context = click.Context(linedice)
        command = linedice.get_command(context, words[0])
        known = {flag for parameter in command.get_params(context) for flag in parameter.opts}
        assert {word for word in words if re.match(r"--\w", word)} <= known, words


def test_the_readme_names_every_page():
    assert [
        page.name for page in PAGES[1:] if str(page.relative_to(ROOT).as_posix()) not in README
    ] == []


def test_the_files_that_the_architecture_names_exist():
    names = set(re.findall(r"`([\w/]+\.(?:py|lark|txt))`", read(ROOT / "docs" / "architecture.md")))
    sources = [
        p.as_posix()
        for top in ("linedice_cli", "grammar", "tests")
        for p in (ROOT / top).rglob("*")
    ]
    assert (
        names and [name for name in names if not any(p.endswith(f"/{name}") for p in sources)] == []
    )


def test_the_command_reference_is_current():
    reference = runpy.run_path(str(ROOT / "docs" / "write_commands.py"))["reference"]()
    assert reference.split() == read(ROOT / "docs" / "commands.md").split()


@pytest.mark.parametrize("name", NAMES)
def test_each_command_has_an_example(run, name):
    assert f"Example: linedice {name}" in run(name, "--help").stdout
    assert name in run("help").stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_records_are_canonical(page):
    text = read(page)
    for name, anchor in re.findall(r'(?:\]\(|src=")(?!http)([^)#"]*)#?([^)"]*)', text):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", read(target))
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
    for record in re.findall(r"```ldn\n(.*?)```", text, re.DOTALL):
        assert parse_game(record).text() == record
