"""Whatever members, provider and clock do, a season ends, and nobody innocent stays forfeited.

The simulation keeps the true time and knows what each member did. The referee's files are held
against that after every run. `LINEDICE_EXAMPLES` sets how many seasons the long run plays.
"""

import json
import os

import pytest

from tests.mail.post import PostOffice
from tests.postal.members import DAY, DAYS, LEAVE, MINUTE, entries_of
from tests.postal.season import CALM_DECKS, STORMY_DECKS, Season, is_forfeited
from tests.servers import imap_proxy

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="the kills need fork")
STALLED_AFTER = 30 * DAY


class Auditor:
    def __init__(self, season, games):
        self.season, self.games = season, games
        self.entries, self.last_change = {}, season.now

    def watch(self):
        season, quiet_runs = self.season, 0
        while quiet_runs < 2:
            troubles = season.run_the_timer()
            records = season.records()
            for game, record in records.items():
                self.check_entries(game, record, troubles)
                turn = season.turns.get((game, entries_of(record)))
                if turn and not troubles:
                    self.check_that_it_may_wait(turn)
            assert season.now < self.last_change + STALLED_AFTER, "the season has stalled"
            is_over = sum(record.game.is_over for record in records.values()) == self.games
            is_settled = season.now > max([0, *season.daily_mails.values()]) + DAY
            quiet_runs += not troubles
            quiet_runs *= is_over and season.is_quiet and is_settled
            season.wait_for_the_timer()
        self.check_the_results()

    def check_entries(self, game, record, troubles):
        season, before, now = self.season, self.entries.get(game, ()), entries_of(record)
        if now == before:
            return
        self.entries[game], self.last_change = now, season.now
        same = len(os.path.commonprefix([before, now]))
        for place, entry in list(enumerate(before))[same:]:
            if entry.startswith("forfeit"):
                season.counts["forfeits lifted"] += 1
            else:
                assert season.turns[game, before[:place]].changed, f"{game} has lost {entry}"
        for place, entry in list(enumerate(now))[same:]:
            if not entry.startswith("forfeit"):
                assert entry in season.chosen[game, now[:place]], f"nobody chose {entry} in {game}"
            elif game not in season.forfeited_by_hand:
                assert (game, now[:place]) in season.turns, f"a forfeit with no letter in {game}"
                self.check_forfeit(season.turns[game, now[:place]], troubles)

    def check_forfeit(self, turn, troubles):
        season, member = self.season, self.season.members[turn.name]
        season.counts["forfeits"] += 1
        turn.is_wronged = turn.read is None
        assert turn.answered is None or turn.is_hidden, f"their move has come: {turn}"
        assert turn.noticed is None or turn.read, f"their letter has come back: {turn}"
        assert turn.reminders, f"no reminder: {turn}"
        # No outside clock is asked, so a fast one can forfeit early. A move must then lift that.
        if "fast" not in troubles:
            earliest = max(member.deadline(turn), turn.reminders[0] + DAY)
            assert season.now >= earliest, f"too early: {turn}"

    def check_that_it_may_wait(self, turn):
        """After a run that nothing has hindered."""
        season, member = self.season, self.season.members[turn.name]
        assert not turn.is_plain, f"their move was not played: {turn}"
        is_silent = turn.answered is None and member.back == season.now
        # A holiday that was read by a wrong clock may last longer than it should.
        is_vague = member.holidays and turn.first_sent < season.last_wrong_clock + LEAVE * DAY
        # Their answer to a move that was withdrawn may be held, which stops their clock.
        lengths = [len(before) for game, before in season.turns if game == turn.game]
        is_crossed = lengths.count(len(turn.before)) > 1
        is_excused = turn.is_doubtful or is_vague or season.office.imap.withheld or is_crossed
        if is_excused or not is_silent:
            return
        if season.now > member.after(turn.last_sent, DAYS * DAY * 2 / 3) + MINUTE:
            assert turn.reminders, f"no reminder: {turn}"
            last_words = (member.after(time, DAY) for time in turn.reminders + turn.questions)
            latest = max([member.after(turn.last_sent, DAYS * DAY), *last_words])
            assert season.now < latest + MINUTE, f"silent, and not forfeited: {turn}"

    def check_the_results(self):
        season = self.season
        for game, record in season.records().items():
            entries = entries_of(record)
            season.counts["games"] += 1
            season.counts["moves"] += len(entries) - is_forfeited(record)
            turn = season.turns.get((game, entries[:-1]))
            if is_forfeited(record) and season.is_wronged(turn):
                assert record.header.tag("Awarded") == turn.name, f"stays forfeited: {turn}"
            for place, entry in enumerate(entries):
                turn = season.turns.get((game, entries[:place]))
                if turn and turn.changed and not entry.startswith("forfeit"):
                    answer = season.turns.get((game, (*turn.before, turn.other_move)))
                    is_crossed = answer and (answer.answered or turn.changed) < turn.changed
                    assert is_crossed or entry == turn.move, f"not changed: {turn}"


@pytest.fixture
def play(imap, smtp, user, clock):
    def play(seed, command, members, hand, decks=STORMY_DECKS, rounds=2):
        smtp.reset()
        with imap_proxy(imap) as proxy, imap.extra_folder("Junk"), imap.extra_folder("Trash"):
            season = Season(PostOffice(proxy, smtp, user), clock, seed, decks)
            is_swiss = command == "swiss"
            season.begin(command, members, hand, *["--rounds", rounds] * is_swiss)
            games = rounds * (members // 2) if is_swiss else members * (members - 1) // 2
            try:
                Auditor(season, games).watch()
            except BaseException:
                print(*season.story, season.rita("games", status=None).output, sep="\n")
                raise
        return season

    return play


@pytest.mark.parametrize(
    ("command", "members", "seed"),
    [("round-robin", 3, 62), pytest.param("swiss", 4, 50, marks=pytest.mark.long)],
)
def test_a_short_season(play, command, members, seed):
    counts = play(seed, command, members, "1S 1X").counts
    assert counts["moves"] and counts["daily mails"]


@pytest.mark.long
def test_a_season_with_nothing_odd_in_it_never_needs_the_organiser(play):
    season = play(0, "round-robin", 5, "1S 1X", CALM_DECKS)
    assert season.counts["forfeits"] and not season.daily_mails


@pytest.mark.long
@pytest.mark.parametrize("seed", range(int(os.environ.get("LINEDICE_EXAMPLES", 4))))
def test_a_long_season(play, seed):
    command, members = [("round-robin", 5), ("swiss", 7), ("swiss", 8)][seed % 3]
    counts = play(seed, command, members, "2S 1X", rounds=3).counts
    print(json.dumps(counts))
    assert counts["moves"] and counts["daily mails"] and counts["killed"]
