import json
import random
import shutil
from collections import Counter
from itertools import combinations
from pathlib import Path

import pytest

from linedice_cli.club import rounds
from linedice_cli.club.swiss import SwissHistory, draw
from linedice_cli.club.tournament import FILE_NAME, pairings
from linedice_cli.errors import UsageError
from linedice_cli.games.storage import parse
from linedice_cli.store import files
from tests.club.records import book, games_in, has_a_seat_thrice, header, names, table
from tests.helpers import ROOT, read

MEMBERS = ROOT / "examples" / "members.csv"


def status_of(path):
    return parse(read(path)).status if Path(path).exists() else None


def due(folder):
    return [number for _, number in rounds.due_rounds([folder], status_of)]


def finish(run, folder, round):
    """The name that comes first in the alphabet wins."""
    for path in games_in(folder, round):
        run("end", path, "--winner", min(names(path)))


@pytest.mark.parametrize("count", range(2, 14))
def test_pairings_are_complete_and_fair(count):
    games = list(pairings(count))
    assert sorted(tuple(sorted(seats)) for _, *seats in games) == list(
        combinations(range(count), 2)
    )
    assert max(Counter((round_, seat) for round_, *seats in games for seat in seats).values()) == 1
    starts = Counter(first for _, first, _ in games)
    assert {starts[seat] for seat in range(count)} <= {(count - 1) // 2, count // 2}
    assert len({(first, second) for _, first, second in pairings(count, double=True)}) == 2 * len(
        games
    )


@pytest.mark.parametrize("double", [False, True])
def test_no_seat_comes_three_times_running_in_a_round_robin(double):
    for count in range(2, 24):
        games = [seats for _, *seats in pairings(count, double=double)]
        assert not has_a_seat_thrice(games), count


def test_round_robin_writes_games_that_are_ready_to_send(run):
    players = [f"{name} <{name}@example.org>" for name in ("ann", "bob", "cy")]
    flags = ["--event", "Cup", "--referee", "ref@example.org", "--quick", "--seed", 1]
    run("round-robin", "cup", *players, *flags)
    headers = [parse(read(path)).header for path in Path("cup").iterdir()]
    assert {(h.tag("Event"), h.referee, h.setup.hand_size) for h in headers} == {
        ("Cup", "ref@example.org", 10)
    }
    assert len({h.id for h in headers}) == len({h.setup.players[0].hand for h in headers}) == 3
    run("round-robin", "cup", *players, status=1)
    run("send", "cup", "--as", "ref@example.org", "--eml", "out/")
    assert (len(list(Path("out").iterdir())), len(list(Path("cup").iterdir()))) == (6, 3)


def test_members_come_from_a_file_with_their_languages(run):
    run("setup", "--name", "Org", "--address", "org@example.org")
    result = run("round-robin", "cup", "--members", MEMBERS, "--days", 3)
    assert "tournament.i-referee" in result.said
    terms = [(h.referee, h.time_limit) for h in map(header, games_in("cup"))]
    assert terms == [("org@example.org", (3, 14))] * 15
    assert "Jürgen Weiß,juergen@example.org,de" in book(run) and len(book(run)) == 6


def test_an_organiser_who_plays_referees_the_other_games(run):
    run("setup", "--name", "Ann", "--address", "ann@example.org")
    run("round-robin", "cup", "Ann", "Bob <bob@example.org>", "Cy <cy@example.org>")
    referees = {"".join(sorted(names(path))): header(path).referee for path in games_in("cup")}
    assert referees == {"AnnBob": None, "AnnCy": None, "BobCy": "ann@example.org"}
    assert book(run) == ["Bob,bob@example.org,", "Cy,cy@example.org,"]


@pytest.mark.parametrize("command", ["round-robin", "swiss"])
def test_what_is_refused_leaves_nothing_behind(run, command):
    Path("bad.csv").write_text("Ann,ann@example.org\nBob,\n")
    assert "row 2" in run(command, "cup", "--members", "bad.csv", status=1).stderr
    run(command, "cup", "Ann", "Bob", "--days", 0, status=2)
    run(command, "cup", "Ann", "ann", status=1)
    run(command, "cup", "Ann", status=1)
    run(command, "cup", status=2)
    assert not Path("cup").exists() and book(run) == []


def test_each_round_waits_for_the_one_before(run):
    run("round-robin", "cup", *"ABCD", "--by-round")
    paths = [str(path) for path in games_in("cup")]
    assert (rounds.started_games(paths), due("cup")) == (paths[:2], [1])
    assert rounds.start_round("cup", 1) == rounds.start_round("cup", 1) == paths[:2]
    run("end", paths[0], "--cancel", "rain")
    assert due("cup") == []
    run("end", paths[1], "--forfeit", names(paths[1])[0])
    assert due("cup") == [2]
    assert rounds.start_round("cup", 2) == paths[2:4]
    assert (rounds.started_games(paths), due("cup")) == (paths[:4], [])
    with pytest.raises(UsageError, match="rounds 1 to 3"):
        rounds.start_round("cup", 4)


def test_without_by_round_nothing_waits_and_groups_may_share_a_folder(run):
    run("round-robin", "cup", *"ABC")
    run("round-robin", "cup", *"DEF")
    assert len(rounds.started_games(map(str, games_in("cup")))) == 6 and due("cup") == []
    assert len(rounds.start_round("cup", 2)) == 2
    run("round-robin", "other", *"ABC", "--by-round")
    assert "tournament.folder-taken" in run("round-robin", "other", *"GH", status=1).said


@pytest.mark.parametrize(
    "damage", [("{", ""), ('"version": 1', '"version": 2'), ('"file": "', '"file": "../')]
)
def test_a_damaged_schedule_holds_everything_back_and_is_named(run, damage):
    run("round-robin", "cup", *"ABC", "--by-round")
    path = Path("cup", FILE_NAME)
    path.write_text(damaged := path.read_text().replace(*damage, 1))
    assert rounds.started_games(map(str, games_in("cup"))) == due("cup") == []
    assert [fault.file for fault in rounds.schedule_faults(["cup", "."])] == [str(path)]
    run("swiss", "cup", status=2)
    assert path.read_text() == damaged


def test_a_killed_run_leaves_no_half_round(run, monkeypatch):
    create = files.create

    def killed_at_the_second(path, data):
        if games_in("cup"):
            raise KeyboardInterrupt
        return create(path, data)

    with monkeypatch.context() as patch:
        patch.setattr(files, "create", killed_at_the_second)
        run("swiss", "cup", *"ABCDEF", status=None)
    assert len(games_in("cup")) == 1
    assert "swiss.open" in run("swiss", "cup", status=1).said
    assert sorted(name for path in games_in("cup") for name in names(path)) == list("ABCDEF")


def test_a_swiss_tournament_from_start_to_end(run):
    run("swiss", "open", *"ABCDE", "--event", "Open", "--quick", "--date", "14.3.2026")
    assert "swiss.open" in run("swiss", "open", status=1).said
    assert "swiss.already-begun" in run("swiss", "open", "--bluff", status=2).said
    for number in range(1, 6):
        finish(run, "open", number)
        result = run("swiss", "open", status=int(number == 5))
    assert "swiss.exhausted" in result.said
    assert sorted(tuple(sorted(names(path))) for path in games_in("open")) == [
        *combinations("ABCDE", 2)
    ]
    assert {header(path).tag("Event") for path in games_in("open")} == {"Open"}
    assert sum(header(path).tag("Date") == "2026-03-14" for path in games_in("open")) == 2
    shutil.copytree("open", "backup")
    rows = table(run, "open", "backup", "--by", "points")["players"]
    assert [(row["name"], row["games"], row["wins"], row["points"]) for row in rows] == [
        (name, 4, 4 - place, 5 - place) for place, name in enumerate("ABCDE")
    ]


@pytest.mark.parametrize(("flags", "points"), [([], 1), (["--double"], 2)])
def test_a_bye_is_worth_a_won_round(run, flags, points):
    run("swiss", "open", *"ABC", "--event", "Open", *flags)
    first = table(run, "open", "--by", "points")["players"][0]
    keys = ("name", "points", "games", "wins", "rating", "sonneborn_berger")
    assert [first[key] for key in keys] == ["C", points, 0, 0, 0, points * points]
    assert "standings.byes" in run("standings", "open").said
    assert table(run, "open", "--by", "points", "--event", "Other")["players"] == []


def test_by_round_pairs_a_swiss_tournament_until_it_has_a_winner(run):
    run("swiss", "open", *"ABCD", "--by-round", "--double")
    for number in (1, 2):
        assert due("open") == [number]
        assert len(rounds.start_round("open", number)) == 4 and due("open") == []
        finish(run, "open", number)
    assert due("open") == [] and "swiss.all-played" in run("swiss", "open", status=1).said
    run("swiss", "open", "--rounds", 3)
    assert len(json.loads(read(Path("open", FILE_NAME)))["rounds"]) == 3


def rule(path, tag):
    path.write_text(read(path).replace("[Player", f"{tag}\n[Player", 1))


def test_the_next_round_is_paired_by_the_rulings(run):
    run("swiss", "open", *"ABCDE")
    finish(run, "open", 1)
    awarded, void = games_in("open")
    assert (set(names(awarded)), set(names(void))) == ({"A", "C"}, {"B", "D"})
    rule(void, '[Void "twins"]')
    rule(awarded, '[Awarded "Z"]')
    assert "standings.awarded-to-nobody" in run("swiss", "open", status=1).said
    awarded.write_text(read(awarded).replace('"Z"', '"c"'))
    run("swiss", "open")
    # E has had the bye.
    assert set(names(games_in("open", 2)[0])) == {"C", "E"}


def test_a_double_bye_counts_in_the_pairing(run):
    run("swiss", "open", *"ABCDEFG", "--double")
    for path in games_in("open"):
        run("end", path, "--winner", "A" if "A" in names(path) else names(path)[0])
    run("swiss", "open")
    assert set(names(games_in("open", 2)[0])) == {"A", "G"}


def test_only_the_open_games_of_started_rounds_are_listed(run):
    run("round-robin", "cup", *"ABCD", "--by-round")
    for flags in ([], ["--html"], ["--by", "rating"]):
        shown = run("standings", "cup", *flags).stdout
        assert "ound 2" not in shown and "3-" not in shown.partition("<style")[0]
    assert run("standings", "cup").stdout.count(" - ") == 2 + 1
    assert len(table(run, "cup")["not_counted"]) == 6
    rounds.start_round("cup", 2)
    assert run("standings", "cup").stdout.count(" - ") == 4 + 1


def test_a_missing_game_is_named_and_not_guessed(run):
    run("swiss", "open", *"ABCD")
    finish(run, "open", 1)
    first, second = names(gone := games_in("open")[0])
    gone.unlink()
    assert "swiss.game-gone" in run("swiss", "open", status=1).said
    run("new", gone, first, second, "--winner", first)
    run("swiss", "open")


@pytest.mark.parametrize("count", [*range(2, 18), 33])
def test_swiss_rounds_are_fair(count):
    for seed in range(5):
        chance, history = random.Random(seed), SwissHistory([0] * count, [], set())
        for number in range(min((count - 1) | 1, (count - 1).bit_length() + 1)):
            games, bye = draw(history)
            playing = [player for pair in games for player in pair]
            assert sorted(playing + [bye] * (count % 2)) == list(range(count))
            if number == 1:
                assert sum(history.points[a] != history.points[b] for a, b in games) <= 1
            if bye is not None:
                assert bye not in history.byes
                if number < 3 and count > 5:
                    assert history.points[bye] == min(
                        p for n, p in enumerate(history.points) if n not in history.byes
                    )
                history.byes.add(bye)
                history.points[bye] += 1
            history.games.extend(games)
            for pair in games:
                history.points[chance.choice(pair)] += 1
            balance = Counter(first for first, _ in history.games)
            balance.subtract(second for _, second in history.games)
            assert max(map(abs, balance.values())) <= 2
        # In a small field, the last rounds leave no choice.
        assert count < 9 or not has_a_seat_thrice(history.games)
        assert len(set(map(frozenset, history.games))) == len(history.games)


def test_the_seats_of_a_swiss_round_change_after_two_running():
    # 0 and 1 have both just been first twice, and would otherwise meet as the leaders.
    games = [(2, 0), (3, 1), (0, 4), (1, 5), (0, 6), (1, 7)]
    paired, _ = draw(SwissHistory([3, 3, 0, 0, 0, 0, 0, 0], games, set()))
    assert not has_a_seat_thrice(games + paired)
