import re

from linedice_cli.cli import COMMANDS, EVERYDAY


def listed_in(text):
    return re.findall(r"(?m)^  ([a-z][a-z-]+)  ", text)


def test_the_option_shows_a_dozen_commands_and_the_command_all(run):
    short, whole = run("--help").stdout, run("help").stdout
    assert sorted(listed_in(short)) == sorted(EVERYDAY) and len(EVERYDAY) == 12
    assert "`linedice help`" in short and "`linedice help`" not in whole
    assert listed_in(whole) == [name for names in COMMANDS.values() for name in names]
