"""Time limits and holidays, through real servers and with the time passed in."""

import time
from datetime import datetime

import pytest

from linedice_cli.i18n import Message
from linedice_cli.mail.transport import imap
from linedice_cli.postal.clocks import DAY, Clock
from linedice_cli.store.db import Holiday
from tests.helpers import json_lines
from tests.mail.post import address_of, body_of, moves, player, record_of, reply
from tests.servers import flags_without_tls

REF, ANN = address_of("Ref"), address_of("Ann")


@pytest.fixture
def start(clock, office):
    def started(*names, flags=()):
        referee = office.tool_user("Ref", *flags_without_tls(office.imap, office.smtp))
        players = map(player, names or ("Ann", "Bob"))
        referee("new", *players, "--no-hands", "--days", 3, "--referee", REF, *flags, "--send")
        office.deliver()
        referee.letter = office.phones[ANN][-1]
        office.phones.clear()
        return referee

    return started


def after(clock, days, user, **options):
    """What a `fetch --send` does after so many more days."""
    clock.advance(days)
    said = user("fetch", "--send", **options).said
    return [what for what in ("letter.you.reminder", "clock.time-is-up") if what in said]


REMINDS, FORFEITS = ["letter.you.reminder"], ["clock.time-is-up"]


def days_left(clock, user):
    (game,) = json_lines(user("games", "--json").stdout)
    return game["due"] and round(
        (datetime.fromisoformat(game["due"]).timestamp() - clock()) / DAY, 3
    )


def test_one_reminder_and_then_the_forfeit(clock, office, start):
    referee = start()
    assert "29 March 2026" in " ".join(body_of(referee.letter).split())
    assert [after(clock, days, referee) for days in (1.9, 0.1, 0.5, 0.49)] == [[], REMINDS, [], []]
    assert len(office.letters("Ann")) == 1 and not office.letters("Bob")
    assert after(clock, 0.02, referee) == FORFEITS
    assert moves(referee) == 'forfeit "Ann"'
    assert ["Bob wins" in body_of(*office.letters(name)) for name in ("Ann", "Bob")] == [True, True]


def test_games_as_json(clock, start):
    referee = start()
    clock.advance(3.1)
    (game,) = json_lines(referee("games", "--json").stdout)
    assert list(game) == ["game", "file", "players", "status", "next", "due", "overdue"]
    assert (game["status"], game["next"], game["overdue"]) == ("playing", "Ann", True)


def test_a_move_that_came_just_in_time_and_was_fetched_late(clock, office, start):
    referee = start()
    assert after(clock, 2, referee) == REMINDS
    clock.advance(0.99)
    office.put(REF, reply("Ann", referee.letter, "1.S"))
    assert after(clock, 7, referee) == [] and moves(referee) == "S"
    assert days_left(clock, referee) == 3


def test_a_referee_who_was_offline_reminds_first_and_waits_a_day(clock, start):
    referee = start()
    assert [after(clock, days, referee) for days in (7, 0.9, 0.2)] == [REMINDS, [], FORFEITS]


def test_a_holiday_stops_the_clock_as_far_as_the_leave_goes(clock, office, start):
    referee = start(flags=("--leave", 5))
    clock.advance(1)
    office.put(REF, reply("Ann", referee.letter, "Urlaub 7"))
    assert after(clock, 0.5, referee) == [] and days_left(clock, referee) == 6.5
    assert "Ann is away" in body_of(*office.letters("Bob"))
    assert [after(clock, days, referee) for days in (5, 0.5, 1)] == [[], REMINDS, FORFEITS]


def test_a_holiday_counts_in_all_games_and_can_be_ended(clock, office, start):
    referee = start()
    referee("new", player("Ann"), player("Cy"), "--days", 3, "--referee", REF, "--send")
    office.put(REF, reply("Ann", referee.letter, "away 7"))
    assert "note.away-elsewhere" in referee("fetch", "--send").said
    clock.advance(2)
    referee("away", "--back", "--for", "Ann")
    dues = [datetime.fromisoformat(g["due"]) for g in json_lines(referee("games", "--json").stdout)]
    assert [due.timestamp() - clock() for due in dues] == [3 * DAY] * 2


def test_a_game_of_four_goes_on_without_the_one_who_forfeited(clock, office, start):
    referee = start("Ann", "Bob", "Cy", "Di")
    assert [after(clock, days, referee) for days in (2, 1)] == [REMINDS, FORFEITS]
    office.put(REF, reply("Bob", *office.letters("Bob"), "1.X"))
    office.put(REF, reply("Ann", referee.letter, "1.S"))
    after(clock, 1, referee, status=1)
    assert moves(referee) == 'forfeit "Ann" X' and days_left(clock, referee) == 3


def test_the_clock_does_not_run_while_the_letter_is_unsent_or_has_bounced(clock, office, start):
    office.smtp.refusals[ANN] = "451 later"
    referee = office.tool_user("Ref")
    referee("new", player("Ann"), player("Bob"), "--days", 3, "--referee", REF, "--send", status=1)
    assert after(clock, 4, referee, status=1) == [] and days_left(clock, referee) is None
    office.smtp.refusals.clear()
    assert after(clock, 0.5, referee) == [] and days_left(clock, referee) == 3
    bounce = f"From: mailer-daemon@example.org\nX-Failed-Recipients: {ANN}\n\n".encode()
    office.put(REF, bounce + office.letters("Ann")[0])
    assert after(clock, 9, referee) == [] and days_left(clock, referee) is None


def test_held_mail_stops_the_clock_and_a_mail_that_plays_nothing_does_not(clock, office, start):
    referee = start()
    office.put(REF, reply("Ann", referee.letter, "Hm?", Date="Mon, 1 Jan 2035 00:00:00 +0000"))
    after(clock, 1, referee)
    assert days_left(clock, referee) == 2
    other = body_of(referee.letter).replace('[Days "3"]', '[Days "9"]')
    office.put(REF, reply("Ann", referee.letter, other[other.index("[LineDice") :], quote=False))
    assert after(clock, 9, referee, status=1) == [] and days_left(clock, referee) is None
    referee("accept", "ann", "--reject")
    assert days_left(clock, referee) == 2


def test_no_forfeit_follows_a_fetch_that_was_not_complete(clock, start, monkeypatch):
    referee = start()
    after(clock, 2, referee)
    trouble = Message("text.verbatim", text="Junk is locked")
    monkeypatch.setattr(imap, "mail_since", lambda *given: given[-1](trouble) or ())
    assert after(clock, 2, referee) == []


def test_a_clock_that_jumps_costs_nobody_a_game(clock, start):
    referee = start()
    assert after(clock, 2, referee) == REMINDS
    assert after(clock, 400, referee) == REMINDS
    assert after(clock, -400, referee) == REMINDS
    assert [after(clock, days, referee) for days in (0.9, 0.2)] == [[], FORFEITS]


def test_summer_time_moves_no_deadline(clock, start, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        (game,) = json_lines(start()("games", "--json").stdout)
    time.tzset()
    assert game["due"] == "2026-03-29T14:00:00+02:00"


def test_without_a_referee_nothing_happens_by_itself(clock, office):
    ann = office.tool_user("Ann")
    ann("new", player("Bob"), "Ann", "--days", 3, "--send")
    assert [after(clock, days, ann) for days in (2, 9)] == [REMINDS, []] and moves(ann) == ""
    assert "concern.overdue" in ann("fetch").said
    assert "--forfeit Bob --send" in ann("games").stdout


def test_away_tells_the_opponents_tool(clock, office):
    ann, bob = office.tool_user("Ann"), office.tool_user("Bob")
    ann("new", player("Bob"), "Ann", "--days", 3, "--send")
    office.deliver()
    bob("fetch")
    bob("accept", "ann")
    for user, flags, left in ((bob, [7], 10), (bob, ["--back"], 3), (ann, [2, "--for", "Bob"], 5)):
        user("away", *flags)
        office.deliver()
        for one in (ann, bob):
            one("fetch")
            assert days_left(clock, one) == left


def test_the_clock_runs_while_a_sealed_game_is_dealt(clock, office):
    referee = office.tool_user("Ref")
    names = map(player, ("Ann", "Bob", "Cy"))
    referee("new", *names, "--sealed", "--days", 3, "--referee", REF, "--send")
    assert [after(clock, days, referee) for days in (2, 1)] == [REMINDS, FORFEITS]
    assert record_of(referee).status == "cancelled"


@pytest.mark.parametrize("flags", [[], [0], [366], [3, "--back"]])
def test_a_holiday_of_no_sensible_length(run, flags):
    assert run("away", *flags, status=2).stderr and not (run.home / "mail.sqlite").exists()


def test_holidays_lengthen_only_the_time_that_they_overlap():
    holidays = tuple(Holiday(0, "Ann", *days) for days in ((-5, 1), (2, 4), (5, 6), (8, 9)))
    assert Clock(0, 3, holidays).due == 7


def test_a_holiday_counts_although_the_move_beside_it_is_refused(clock, office, start):
    referee = start()
    office.put(REF, reply("Ann", referee.letter, "1.UL=DR\naway 7"))
    after(clock, 0, referee, status=1)
    assert days_left(clock, referee) == 10


def test_an_old_holiday_that_is_read_again_does_not_end_the_present_one(clock, office, start):
    referee = start()
    for days in (1, 10):
        office.put(REF, reply("Ann", referee.letter, f"away {days}"))
        after(clock, 2, referee)
    left = days_left(clock, referee)
    office.deliver()
    (referee.home / "mail.sqlite").unlink()
    after(clock, 0, referee)
    assert days_left(clock, referee) == left == 10 and not office.smtp.queue


@pytest.mark.parametrize("has_linedice", [False, True])
def test_a_holiday_covers_a_game_that_starts_during_it(clock, office, has_linedice):
    referee = office.tool_user("Ref")
    ann = office.tool_user("Ann") if has_linedice else None
    flags = ("--days", 3, "--referee", REF, "--send")
    referee("new", player("Ann"), player("Bob"), *flags)
    if ann:
        office.deliver()
        ann("fetch")
        ann("accept", "bob")
        ann("away", 12)
        office.deliver()
    else:
        office.put(REF, reply("Ann", *office.letters("Ann"), "away 12"))
    after(clock, 1, referee)
    referee("new", player("Ann"), player("Cy"), *flags)
    assert [after(clock, days, referee) for days in (0, 2.5, 2)] == [[], [], []]


def test_a_letter_that_a_players_tool_could_not_send_is_sent_by_the_referee(clock, office):
    referee, ann = office.tool_user("Ref"), office.tool_user("Ann")
    referee("new", player("Ann"), player("Bob"), "--no-hands", "--referee", REF, "--send")
    office.letters("Bob")
    ann("fetch")
    office.smtp.refusals[address_of("Bob")] = "550 no"
    ann("move", "bob", "S", "--send", status=1)
    office.smtp.refusals.clear()
    office.deliver()
    referee("fetch", "--send")
    assert "Ann laid 1.S" in body_of(*office.letters("Bob"))


@pytest.fixture
def ann_has_moved(clock, office):
    """Ann has linedice, and has written to Bob and to the referee."""
    referee, ann = office.tool_user("Ref"), office.tool_user("Ann")
    flags = ("--no-hands", "--days", 3, "--referee", REF, "--send")
    referee("new", player("Ann"), player("Bob"), *flags)
    office.deliver()
    ann("fetch")
    ann("move", "bob", "S", "--send")
    return referee, ann


def test_everybody_hears_of_a_take_back_that_the_referee_rejects(clock, office, ann_has_moved):
    referee, ann = ann_has_moved
    ann("undo", "bob", "--send")
    office.deliver()
    after(clock, 1, referee, status=1)
    office.letters("Bob")
    referee("accept", "bob", "--reject")
    assert "notice.no-take-back" in referee("fetch", "--send").said
    assert len(office.letters("Bob")) == 1 and days_left(clock, referee) == 3


def test_a_pause_and_a_reminder_outlast_a_lost_log(clock, office, start):
    referee = start()
    other = body_of(referee.letter).replace('[Days "3"]', '[Days "9"]')
    office.put(REF, reply("Ann", referee.letter, other[other.index("[LineDice") :], quote=False))
    after(clock, 5, referee, status=1)
    referee("accept", "ann", "--reject")
    assert after(clock, 2, referee) == REMINDS
    (referee.home / "mail.sqlite").unlink()
    assert after(clock, 0.5, referee) == [] and days_left(clock, referee) == 0.5


def test_only_the_referees_own_letter_starts_a_clock(clock, office, ann_has_moved):
    referee, _ = ann_has_moved
    office.letters("Bob")
    after(clock, 1, referee)
    assert len(office.letters("Bob")) == 1 and days_left(clock, referee) == 3
