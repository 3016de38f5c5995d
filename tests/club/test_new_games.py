from pathlib import Path

import pytest

from linedice_cli.errors import UsageError
from linedice_cli.games.creation import date_from
from linedice_cli.games.storage import parse
from tests.club.records import header
from tests.helpers import read


@pytest.mark.parametrize(
    "text",
    [
        *("2026-03-14", "14.3.2026", "14. 03. 26", "2026/3/14", "20260314", "3/14/2026"),
        *("14/03/2026", "14. März 2026", "March 14th, 2026", "14-Mar-26"),
    ],
)
def test_dates_with_one_reading(text):
    assert date_from(text).isoformat() == "2026-03-14"


@pytest.mark.parametrize(
    "text", ["", "soon", "30.2.2026", "3.14.2026", "14.3.", "14.3.202", "1.1.20266"]
)
def test_what_is_no_date(text):
    with pytest.raises(UsageError) as caught:
        date_from(text)
    assert caught.value.text.id == "date.unreadable"


def test_a_date_that_reads_two_ways_is_refused_with_both(run):
    message = run("new", "a.ldn", "Ann", "Bob", "--date", "03/04/2026", status=2).stderr
    assert "2026-03-04" in message and "2026-04-03" in message and not Path("a.ldn").exists()
    assert date_from("3.4.2026") == date_from("2026-04-03") and date_from("4/4/2026").day == 4


@pytest.mark.parametrize("others", [["Bob"], list("BCDE")])
def test_a_result_from_the_table(run, others):
    run("new", "a.ldn", *others, "Ann", "--winner", "ann", "--date", "14.3.2026")
    record = parse(text := read("a.ldn"))
    assert text.startswith("[LineDice 2]") and text.endswith('[Winner "Ann"]\n')
    assert (record.game.outcome.ending, record.header.tag("Date")) == ("unrecorded", "2026-03-14")
    run("new", "b.ldn", "--rematch", "a.ldn")
    assert header("b.ldn").setup.has_hands


def test_a_time_limit_is_two_tags_and_a_rematch_keeps_them(run):
    run("new", "a.ldn", "Ann", "Bob", "--days", 3)
    assert '[Days "3"]\n[Leave "14"]' in read("a.ldn") and "[LineDice 1]" in read("a.ldn")
    run("new", "b.ldn", "--rematch", "a.ldn", "--leave", 0)
    run("new", "c.ldn", "--rematch", "b.ldn")
    assert header("c.ldn").time_limit == (3, 0)


@pytest.mark.parametrize(
    ("flags", "status", "said"),
    [
        *((["--days", days], 2, "new.days-range") for days in (0, -1, 366)),
        (["--days", 3, "--leave", -1], 2, "new.leave-range"),
        (["--leave", 3], 2, "new.leave-needs-days"),
        (["--winner", "Cy"], 1, "new.winner-unknown"),
        (["--winner", "Ann", "--sealed"], 2, "new.winner-has-no-dice"),
    ],
)
def test_bad_options_write_nothing(run, flags, status, said):
    assert said in run("new", "a.ldn", "Ann", "Bob", *flags, status=status).said
    assert not Path("a.ldn").exists()
