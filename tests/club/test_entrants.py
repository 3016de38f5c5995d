"""Players who leave a tournament, come to it late, or try to enter twice."""

import random
from collections import Counter
from itertools import combinations
from pathlib import Path

import pytest

from linedice_cli.club.rounds import start_round, started_games
from linedice_cli.club.swiss import SwissHistory, draw
from linedice_cli.club.tournament import load_schedule, schedule_path
from tests.club.records import games_in, has_a_seat_thrice, header, names, table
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


ANN, BOB, CY = "Ann Lee <a@x.org>", "Bob Ray <b@x.org>", "Cy <c@x.org>"
BOTH = pytest.mark.parametrize("command", ["swiss", "round-robin"])


def everything_in(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@BOTH
@pytest.mark.parametrize(
    ("again", "message"),
    [
        ("Robert <B@x.org>", "tournament.one-address"),
        ("Robert <work@x.org>", "tournament.one-person"),
        ("Organiser <org@x.org>", "tournament.one-person"),
    ],
)
def test_nobody_joins_under_a_second_name(run, command, again, message):
    run("setup", "--name", "Ann Lee", "--address", "a@x.org", "--address", "org@x.org")
    run(command, "cup", ANN, BOB, CY)
    run("people", "Bob Ray <work@x.org>")
    before = everything_in("cup")
    assert message in run(command, "cup", "--join", again, status=1).said
    assert everything_in("cup") == before


@BOTH
def test_nobody_starts_under_two_names(run, command):
    run("people", BOB, "Bob Ray <work@x.org>")
    run("setup", "--name", "Org", "--address", "org@x.org", "--address", "me@x.org")
    Path("m.csv").write_text("Ann Lee,a@x.org\nBob Ray,b@x.org\n")
    Path("twice.csv").write_text("Rob,work@x.org\nBob Ray,b@x.org\n")
    for players in (
        [BOB, "Rob <work@x.org>"],
        ["Org", "Me <me@x.org>"],
        [ANN, "Ann <a@x.org>"],
        ["--members", "m.csv", "Annie <a@x.org>"],
        ["--members", "m.csv", "Bob"],
        ["--members", "twice.csv"],
    ):
        run(command, "cup", *players, CY, status=1)
    assert not Path("cup").exists()


@BOTH
def test_a_family_may_share_an_address(run, command):
    result = run(command, "cup", "Oma <f@x.org>", "Opa <f@x.org>", CY)
    assert "tournament.shared-address" in result.said
    refusal = run(command, "cup", "--join", "Kim <c@x.org>", status=1).stderr
    assert "linedice people 'Cy <c@x.org>' 'Kim <c@x.org>'" in refusal
    run("people", CY, "Kim <c@x.org>")
    run(command, "cup", "--join", "Kim <c@x.org>")
    assert len(load_schedule("cup").players) == 4


@pytest.mark.parametrize("flags", [[], ["--by-round"]])
def test_a_dropout_forfeits_all_that_is_not_over_and_gets_no_more_games(run, flags):
    run("round-robin", "cup", "Ann Lee", "Bob Ray", "Cy", "Di", *flags)
    won = next(path for path in games_in("cup") if "Bob Ray" in names(path))
    run("end", won, "--winner", "Bob Ray")
    assert "forfeited 2 games" in run("round-robin", "cup", "--withdraw", "bob").stdout
    found = table(run, "cup", "--by", "points")
    assert (found["games"], found["endings"]["forfeit"]) == (3, 2)
    assert [row["points"] for row in found["players"] if row["name"] == "Bob Ray"] == [1]
    before = everything_in("cup")
    run("round-robin", "cup", "--withdraw", "Bob Ray")
    assert everything_in("cup") == before
    run("round-robin", "cup", "--join", "Ed")
    assert sum("Ed" in names(path) for path in games_in("cup")) == 3
    run("round-robin", "cup", "--join", "Bob")
    assert len(games_in("cup")) == 10


@pytest.mark.parametrize("count", [2, 3, 6, 7])
@pytest.mark.parametrize("flags", [[], ["--by-round"], ["--double"]])
def test_a_late_entrant_meets_everybody(run, count, flags):
    run("round-robin", "cup", *"ABCDEFG"[:count], *flags)
    before = everything_in("cup")
    run("round-robin", "cup", "--join", "Z")
    games, legs = load_schedule("cup").games(), 1 + ("--double" in flags)
    seats = [(game.first, game.second) for game in games]
    assert sorted(names(path) for path in games_in("cup")) == sorted(seats)
    everybody = "ABCDEFG"[:count] + "Z"
    met = Counter(tuple(sorted(pair)) for pair in set(seats))
    assert met == dict.fromkeys(combinations(everybody, 2), legs) and len(seats) == met.total()
    starts = Counter(first for first, _ in seats)
    assert all(abs(2 * starts[name] - legs * count) <= 3 for name in everybody)
    assert legs == 2 or not has_a_seat_thrice(seats)
    assert all(Path("cup", n).read_bytes() == old for n, old in before.items() if ".ldn" in n)
    if count % 2 and legs == 1:
        for one in load_schedule("cup").rounds:
            assert len({name for g in one.pairings for name in (g.first, g.second)}) == count + 1
    assert "tournament.plays-already" in run("round-robin", "cup", "--join", "z", status=1).said


def test_a_late_entrant_takes_the_place_of_a_dropout(run):
    run("round-robin", "cup", *"ABCDEF", "--by-round")
    run("round-robin", "cup", "--withdraw", "B", "--join", "Z")
    for one in load_schedule("cup").rounds:
        pairs = [{game.first, game.second} for game in one.pairings]
        assert [p - {"B"} for p in pairs if "B" in p] == [p - {"Z"} for p in pairs if "Z" in p]


def test_late_games_go_into_the_rounds_that_are_left(run):
    run("round-robin", "cup", *"ABCD", "--by-round")
    start_round("cup", 2)
    run("round-robin", "cup", "--join", "Z")
    late = [path for path in games_in("cup") if "Z" in names(path)]
    assert [header(path).tag("Round") for path in late].count("2") == 2
    assert len(started_games(map(str, late))) == 2 and len(late) == 4


@pytest.mark.parametrize(
    "flags",
    [["--quick", "--bluff", "--days", 3, "--leave", 5], ["--hand", "2S 1UL", "--hand", "3X"]],
)
def test_late_games_are_like_the_others(run, flags):
    def terms(path):
        found = header(path)
        hands = [player.hand for player in found.setup.players] if "--hand" in flags else None
        rules = found.setup.hand_size, found.setup.bluff, hands
        return found.tag("Event"), found.referee, found.time_limit, *rules

    run("setup", "--name", "Org", "--address", "org@x.org")
    run("round-robin", "cup", ANN, BOB, CY, "--event", "Cup", *flags)
    run("round-robin", "cup", "--join", "Di <d@x.org>", "--eml", "out/")
    games = games_in("cup")
    assert len(games) == 6 and all(terms(path) == terms(games[0]) for path in games)
    assert len(list(Path("out").iterdir())) >= 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cup", "--withdraw", "A", "--withdraw", "Z"], "swiss.no-such-player"),
        (["cup", "--withdraw", "A", "--join", "B"], "tournament.plays-already"),
        (["cup", "--join", "Z", "--quick"], "tournament.change-alone"),
        (["nowhere", "--join", "Z"], "rounds.no-tournament"),
        (["open", "--withdraw", "A"], "tournament.is-swiss"),
        (["groups", "--join", "Z"], "tournament.several-groups"),
    ],
)
def test_a_refused_change_to_a_round_robin_changes_nothing(run, arguments, message):
    run("round-robin", "cup", *"ABC")
    run("swiss", "open", *"AB")
    for group in ("AB", "CD"):
        run("round-robin", "groups", *group)
    before = [*map(everything_in, ("cup", "open", "groups"))]
    result = run("round-robin", *arguments, status=None)
    assert result.exit_code and message in result.said
    assert [*map(everything_in, ("cup", "open", "groups"))] == before
