"""Players who leave a Swiss tournament, or come to it late."""

import random
from pathlib import Path

import pytest

from linedice_cli.club.swiss import SwissHistory, draw
from linedice_cli.club.tournament import load_schedule, schedule_path
from tests.club.records import games_in, names
from tests.helpers import read


def next_round(run):
    """The players of its games, and its bye."""
    for path in games_in("open", len(load_schedule("open").rounds)):
        run("end", path, "--winner", min(names(path)))
    run("swiss", "open")
    paired = load_schedule("open").rounds[-1]
    return {name for game in paired.pairings for name in (game.first, game.second)}, paired.bye


def test_a_change_counts_from_the_next_round(run):
    run("swiss", "open", *"ABCDEF")
    run("swiss", "open", "--withdraw", "a", "--withdraw", "B", "--join", "G <g@example.org>")
    assert len(load_schedule("open").rounds) == 1 and "g@example.org" in run("people").stdout
    playing, bye = next_round(run)
    assert playing | {bye} == set("CDEFG") and len(playing) == 4
    run("swiss", "open", "--join", "A", "--join", "C")
    assert next_round(run) == (set("ACDEFG"), None)
    assert '"name": "B"' in run("standings", "open", "--by", "points", "--json").stdout


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--withdraw", "A", "--withdraw", "Z"], "swiss.no-such-player"),
        (["--join", "G", "--join", "A <other@example.org>"], "tournament.name-twice"),
        (["--join", "G", "--send"], "swiss.change-alone"),
        (["--join", "G", "H"], "swiss.change-alone"),
        (["--join", " "], None),
    ],
)
def test_a_refused_change_changes_nothing(run, flags, message):
    run("swiss", "open", *"ABCD")
    before = read(Path(schedule_path("open")))
    result = run("swiss", "open", *flags, status=None)
    assert result.exit_code and (not message or message in result.said)
    assert read(Path(schedule_path("open"))) == before


def test_only_a_swiss_tournament_with_rounds_to_come_can_change(run):
    run("round-robin", "all", *"ABC", "--by-round")
    assert "swiss.none-here" in run("swiss", "all", "--join", "G", status=2).said
    run("swiss", "open", *"ABCD", "--rounds", 1)
    assert "swiss.all-paired" in run("swiss", "open", "--join", "G", status=1).said


@pytest.mark.parametrize("seed", range(20))
def test_whoever_comes_and_goes_nobody_meets_twice(seed):
    chance, history = random.Random(seed), SwissHistory([0] * 9, [], set())
    for _ in range(5):
        history.points.extend([0] * chance.randrange(2))
        gone = frozenset(chance.sample(range(len(history.points)), chance.randrange(3)))
        games, bye = draw(history := history._replace(withdrawn=gone))
        seated = [player for game in games for player in game] + [bye] * (bye is not None)
        assert sorted(seated) == history.present and bye not in history.byes
        assert not set(map(frozenset, games)) & set(map(frozenset, history.games))
        history.games.extend(games)
        history.byes.update({bye} - {None})
        for game in games:
            history.points[chance.choice(game)] += 1
    assert draw(SwissHistory([0, 0], [], set(), frozenset({1}))) is None
