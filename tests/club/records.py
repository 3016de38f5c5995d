"""Records and results for the club's tests."""

import json
from pathlib import Path

from linedice_cli.games.storage import parse
from tests.helpers import read


def game(*players, id=None, moves="S resign", event="Cup", version=1):
    """The first player wins. A player is `name` or `name address`."""
    tags = "".join('[Player "{}"]'.format('" "'.join(player.split(" "))) for player in players)
    named = f'[Game "{id}"]' if id else ""
    return f'[LineDice {version}]{named}[Event "{event}"]{tags} {moves}\n'


def wins(*pairs):
    """`AB` is a game that A won against B."""
    return "".join(game(*pair) for pair in pairs)


def table(run, *arguments, input=None):
    return json.loads(run("standings", *arguments, "--json", input=input).stdout)


def header(path):
    return parse(read(path)).header


def names(path):
    return tuple(player.name for player in header(path).setup.players)


def games_in(folder, round=None):
    paths = sorted(Path(folder).glob("*.ldn"))
    return [path for path in paths if round is None or header(path).tag("Round") == str(round)]


def book(run):
    return run("people", "--csv").stdout.splitlines()[1:]


def has_a_seat_thrice(games):
    """Whether, in these pairs of first and second, anybody has one seat three times running."""
    seats = {}
    for pair in games:
        for seat, player in enumerate(pair):
            seats[player] = seats.get(player, "") + str(seat)
    return any("000" in row or "111" in row for row in seats.values())
