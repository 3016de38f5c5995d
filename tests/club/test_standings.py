import csv
import io
import json
from collections import Counter
from pathlib import Path

import pytest
from lxml import html

from linedice_cli.club.standings import table_lines, table_of
from linedice_cli.i18n import language
from linedice_cli.notation.record import write
from linedice_cli.store import mail_log
from tests.club.records import game, table, wins
from tests.helpers import CASES, json_lines, random_record, read


@pytest.fixture
def standings(run):
    return lambda text, *flags: json.loads(
        run("standings", "-", "--json", *flags, input=text).stdout
    )


def records(table):
    return {row["name"]: (row["games"], row["wins"]) for row in table["players"]}


def test_the_totals_agree_with_the_known_answers(standings):
    answers = json_lines(read(CASES / "games.jsonl"))
    table = standings(read(CASES / "games.ldn"))
    assert {row["name"]: row["wins"] for row in table["players"]} == Counter(
        a["winner"] for a in answers if a["winner"]
    )
    assert +Counter(table["endings"]) == Counter(a["ending"] for a in answers if a["ending"])
    assert len(table["not_counted"]) == sum(a["status"] == "playing" for a in answers)


def test_the_winner_of_many_is_rated_highest_and_the_losers_alike(standings):
    first, *losers = standings(game("Ann", "Bob", "Cy", moves="S resign resign"))["players"]
    assert (first["name"], first["share"]) == ("Ann", 1)
    assert first["rating"] > losers[0]["rating"] == losers[1]["rating"]


def test_copies_count_once_and_nothing_is_left_out_in_silence(standings):
    table = standings(
        game("Ann", "Bob", id="a", moves="S")
        + game("Ann", "Bob", id="a") * 2
        + game("Ann", "Bob", id="b")
        + game("Ann", "Bob", id="b", moves="X resign")
        + game("Ann", "Bob", moves="S")
        + game("Ann", "Bob", moves="zzz")
        + game("Ann", "Bob", event="Other"),
        "--event",
        "cup",
    )
    assert records(table) == {"Ann": (1, 1), "Bob": (1, 0)}
    assert sorted((one["index"], one["kind"]) for one in table["not_counted"]) == [
        (4, "disagrees"),
        (5, "disagrees"),
        (6, "unfinished"),
        (7, "invalid"),
    ]
    assert (table["further_copies"], table["other_events"]) == (2, 1)


def test_players_are_known_by_address_else_by_name(standings):
    text = game("Ann a@x.org", "Bob") + game("Annie A@X.org", "BOB") + game("Bobby", "Anna")
    assert records(standings(text)) == {
        "Ann": (2, 2),
        "Bob": (2, 0),
        "Bobby": (1, 1),
        "Anna": (1, 0),
    }
    joined = standings(text, "--alias", "Bobby=Bob", "--alias", "anna=a@x.org")
    assert records(joined) == {"Ann": (3, 2), "Bob": (3, 1)}
    assert standings(text, "--alias", "Bobby=Anna")["not_counted"][0]["kind"] == "same-player"


def test_a_file_that_is_named_twice_counts_once(run):
    Path("g.ldn").write_text(game("Ann", "Bob"))
    run("standings", "g.ldn", ".", "--out", "table.json")
    assert json.loads(read("table.json"))["games"] == 1


def test_an_address_added_later_is_no_disagreement(standings):
    table = standings(game("Ann", "Bob", id="a", moves="S") + game("Ann a@x.org", "Bob", id="a"))
    assert (table["games"], table["players"][0]["address"]) == (1, "a@x.org")


def test_a_family_that_shares_an_address(standings):
    assert records(standings(game("Ann f@x.org", "Bob f@x.org") + game("Bob f@x.org", "Cy"))) == {
        "Ann": (1, 1),
        "Bob": (2, 1),
        "Cy": (1, 0),
    }


def test_names_stay_text(run):
    text = game("=1+1 @x.org", '<script>,\\"', event="<b>")
    rows = list(csv.reader(io.StringIO(run("standings", "-", "--csv", input=text).stdout)))
    assert [row[:2] for row in rows[1:]] == [["'=1+1", "'@x.org"], ['<script>,"', ""]]
    run("standings", "-", "--html", "--event", "<b>", "--out", "t.html", input=text)
    page = html.parse("t.html")
    assert not page.xpath("//script | //b") and '<script>,"' in page.xpath("//td/text()")
    assert "x.org" not in read("t.html")


def places(table):
    keys = ("place", "name", "points", "sonneborn_berger")
    return [tuple(row[key] for key in keys) for row in table["players"]]


def test_one_person_counts_once_with_or_without_an_address(run, standings):
    text = game("Ann", "Bob b@x.org") + game("Ann a@x.org", "Bob") + game("Cy", "Rob b@work.org")
    assert records(standings(text)) == {"Ann": (2, 2), "Bob": (2, 0), "Cy": (1, 1), "Rob": (1, 0)}
    run("people", "Bob <b@x.org>", "Bob <b@work.org>")
    assert records(standings(text)) == {"Ann": (2, 2), "Bob": (3, 0), "Cy": (1, 1)}
    assert {row["address"] for row in standings(text)["players"]} == {"a@x.org", "b@x.org", None}


def test_a_bare_name_joins_nobody_where_that_would_be_a_guess(standings):
    two_bobs = game("Ann", "Bob b@x.org") + game("Ann", "Bob b@y.org") + game("Ann", "Bob")
    assert [row["games"] for row in standings(two_bobs)["players"]] == [3, 1, 1, 1]
    opponents = game("Ann a@x.org", "Cy") + game("Annie a@x.org", "Ann")
    assert standings(opponents)["games"] == 2


def test_points_then_sonneborn_berger_then_the_games_between(standings):
    text = wins("AC", "AD", "BD", "BE", "CE")
    assert places(standings(text, "--by", "points")) == [
        (1, "A", 2, 1),
        (2, "B", 2, 0),
        (3, "C", 1, 0),
        (4, "D", 0, 0),
        (4, "E", 0, 0),
    ]
    # Z and B have one point each, for beating a player with one point. Z has beaten B.
    assert places(standings(wins("ZB", "BC", "CD"), "--by", "points")) == [
        (1, "Z", 1, 1),
        (2, "B", 1, 1),
        (3, "C", 1, 0),
        (4, "D", 0, 0),
    ]


def test_those_who_stay_tied_share_a_place(standings):
    ring = standings(wins("AB", "BC", "CA"), "--by", "points")
    assert [row["place"] for row in ring["players"]] == [1, 1, 1]
    rated = standings(wins("AB", "CD"), "--by", "rating")
    assert [row["place"] for row in rated["players"]] == [1, 1, 3, 3]


FORFEIT = game("Ann", "Bob", moves='S forfeit "Bob" [Winner "Ann"]', version=2)
CANCELLED = game("Bob", "Ann", moves='S [Cancelled "rain"]', version=2)
RESULT = game("Cy", "Di", moves='[Winner "Cy"]', version=2)


def test_a_forfeit_gives_a_point_and_no_rating_and_a_cancelled_game_neither(standings):
    found = standings(FORFEIT + CANCELLED + RESULT, "--by", "points")
    rows = {row["name"]: (row["games"], row["points"], row["rating"]) for row in found["players"]}
    assert (rows["Ann"], rows["Bob"]) == ((1, 1, 0), (1, 0, 0))
    assert rows["Cy"][2] > 0 > rows["Di"][2]
    assert +Counter(found["endings"]) == {"forfeit": 1, "unrecorded": 1}
    assert [one["kind"] for one in found["not_counted"]] == ["cancelled"]


def test_who_forfeits_in_a_larger_game_is_not_rated(standings):
    text = game("Ann", "Bob", "Cy", moves='forfeit "Cy" S resign [Winner "Ann"]', version=2)
    ratings = {row["name"]: row["rating"] for row in standings(text)["players"]}
    assert ratings["Ann"] > ratings["Cy"] == 0 > ratings["Bob"]


def test_without_by_programs_get_the_order_and_columns_they_know(run, standings):
    text = FORFEIT + wins("CD") + game("Ed", "Flo", moves="S")
    lines = run("standings", "-", "--csv", "--event", "Cup", input=text).stdout.splitlines()
    assert next(csv.reader(lines)) == [
        *("name", "address", "games", "wins", "share", "rating"),
        *("wins_loop", "wins_resignation", "wins_sabotage", "wins_last-standing"),
    ]
    assert [row["name"] for row in csv.DictReader(lines)] == ["C", "Ann", "Bob", "D"]
    plain = standings(wins("AB"), "--event", "Cup")
    assert list(plain["players"][0]) == [
        *("name", "address", "games", "wins", "rating", "wins_by_ending", "share")
    ]
    assert list(plain["endings"]) == ["loop", "resignation", "sabotage", "last-standing"]
    lines = run("standings", "-", "--csv", "--by", "points", input=text).stdout.splitlines()
    ann = next(csv.DictReader(lines))
    assert (ann["name"], ann["place"], ann["points"], ann["wins_forfeit"]) == ("Ann", "1", "1", "1")


def test_a_result_from_the_table_is_a_later_copy_of_its_scheduled_game(run):
    run("new", "a.ldn", "Ann", "Bob")
    for copy in ("b.ldn", "c.ldn"):
        Path(copy).write_bytes(Path("a.ldn").read_bytes())
    run("end", "b.ldn", "--winner", "Bob")
    run("end", "c.ldn", "--winner", "Ann")
    assert records(table(run, "a.ldn", "b.ldn")) == {"Bob": (1, 1), "Ann": (1, 0)}
    assert {one["kind"] for one in table(run, "b.ldn", "c.ldn")["not_counted"]} == {"disagrees"}


def test_an_event_on_the_screen(run):
    text = FORFEIT + game("Bob", "Cy") + game("Ann", "Cy", moves="S")
    assert run("standings", "-", "--event", "cup", input=text).stdout.splitlines()[:13] == [
        "     Player   Games  Points      SB",
        "  1  Ann          1       1       1",
        "  2  Bob          2       1       0",
        "  3  Cy           1       0       0",
        "",
        "          1  2  3",
        "  1  Ann  x  +  ?",
        "  2  Bob  -  x  1",
        "  3  Cy   ?  0  x",
        "1 won, 0 lost, + and - by forfeit, ? open.",
        "",
        "Open games:",
        "  Ann - Cy",
    ]


def test_lines_for_a_mail_give_nothing_away(run):
    Path("secret.ldn").write_text(
        game("Bob b@x.org", "Bob2") + game("c@x.org", "Bob b@y.org") + game("A", "B", moves="zz")
    )
    assert table_lines(table_of(["secret.ldn"], by="points"), language("de")) == [
        "Line-Dice-Tabelle: Cup",
        "",
        "1. Bob (1): 1 Punkt, 1 Partie",
        "1. c@...: 1 Punkt, 1 Partie",
        "3. Bob (2): 0 Punkte, 1 Partie",
        "3. Bob2: 0 Punkte, 1 Partie",
        "",
        "2 Partien gezählt.",
    ]


def ruled(text, tag):
    return text.replace("[Event", f"{tag}[Event")


def test_an_awarded_game_counts_for_that_player_and_in_no_rating(run):
    played = game("A", "B", id="k")
    found = table(run, "-", "--by", "points", input=played + ruled(played, '[Awarded "b"]'))
    rows = [[row[key] for key in ("name", "games", "wins", "rating")] for row in found["players"]]
    assert rows == [["B", 1, 1, 0], ["A", 1, 0, 0]] and found["further_copies"] == 1


def test_a_void_game_counts_nowhere(run):
    text = game("A", "B") + ruled(game("B", "A"), '[Void "a solver"]')
    found, without = (table(run, "-", "--by", "points", input=t) for t in (text, game("A", "B")))
    assert [(one["kind"], one["reason"]) for one in found["not_counted"]] == [("void", "a solver")]
    assert found | {"not_counted": []} == without


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        (ruled(game("A", "B"), '[Awarded "C"]'), ["invalid"]),
        (ruled(game("A", "B", moves="S"), '[Awarded "A"]'), ["unfinished"]),
        (
            "".join(ruled(game("A", "B", id="k"), tag) for tag in ('[Void ""]', '[Awarded "B"]')),
            ["disagrees"] * 2,
        ),
    ],
)
def test_a_ruling_that_cannot_hold_gives_nobody_a_point(run, text, kinds):
    found = table(run, "-", input=text + game("X", "Y"))
    assert found["games"] == 1 and [one["kind"] for one in found["not_counted"]] == kinds


@pytest.mark.parametrize("flags", [[], ["--csv"], ["--json"], ["--html"]])
def test_copies_with_changed_ids_are_pointed_out(run, flags):
    record = next(r for seed in range(9) if (r := random_record(seed)).game.number >= 10)
    copies = "".join(write(record).replace(record.header.id, id) for id in "abbc")
    said = " ".join(run("standings", "-", *flags, input=copies).output.split())
    assert "2 " in said and "find --duplicates" in said
    short = game("A", "B", id="a") + game("A", "B", id="b")
    assert "--duplicates" not in run("standings", "-", *flags, input=short).output


def test_an_invitation_counts_in_no_table(run, monkeypatch):
    run("setup", "--name", "Org", "--games-folder", "mine")
    Path("mine/all.ldn").write_text(game("A", "B", id="k") + game("Eve", "B", id="sent"))
    Path("archive.ldn").write_text(game("Eve", "B", id="sent"))
    monkeypatch.setattr(mail_log, "known_files", lambda: mail_log.KnownFiles([], {"sent"}))
    found = table(run, "--by", "points")
    assert [row["name"] for row in found["players"]] == ["A", "B"]
    assert [one["kind"] for one in found["not_counted"]] == ["invitation"]
    assert "standings.not-accepted" in run("standings", "--site", "pub").said
    assert not any(b"Eve" in page.read_bytes() for page in Path("pub").rglob("*.html"))
    assert table(run, "archive.ldn")["games"] == 1
    assert [row.name for row in table_of(["mine"], invitations={"sent"}).rows] == ["A", "B"]


def test_an_alias_takes_a_first_name_on_its_left_only(run):
    text = game("Bob\xa0Ray", "Cy") + game("Rob", "Cy") + game("Al", "Di\xa0Day")
    found = table(run, "-", "--alias", "bob=Rob", "--alias", "Al=Di", input=text)
    assert {row["name"]: row["wins"] for row in found["players"] if row["wins"]} == {
        "Rob": 2,
        "Di": 1,
    }
