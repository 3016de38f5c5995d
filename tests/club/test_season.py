"""A whole season through real servers, with members who only reply."""

import json
import random
import subprocess
from itertools import combinations
from pathlib import Path

import pytest
from lxml import html

from tests.club.house import House, record_in, tap
from tests.helpers import PROGRAM, read
from tests.mail.post import body_of, reply, written

MEMBERS = ["Ann", "Bob", "Cy", "Di", "Ed", "Fay", "Gerd", "Hanna", "Ina", "Jens", "Kai", "Lena"]
GERMAN = MEMBERS[6:]
HOLIDAY, FORFEIT, TABLE, KILL = 2, 4, 6, 8
"""The round of each."""
# The real program, ended without warning when its third letter is with the server.
KILLED = """
import os, signal, sys
from linedice_cli.cli import context, linedice
from linedice_cli.mail.transport.smtp import Courier
send, sent = Courier.send, []
def send_and_die(*arguments):
    sent.append(send(*arguments))
    return sent[-1] if len(sent) < 3 else os.kill(os.getpid(), signal.SIGKILL)
Courier.send, context.now = send_and_die, lambda: float(sys.argv[1])
linedice(["fetch", "--send", "--club"])
"""


class Season:
    """The members. They note for themselves who has beaten whom."""

    def __init__(self, house):
        self.house, self.chance = house, random.Random(14)
        self.wins, self.waiting = {}, {}
        self.seen = set()

    def read(self, out):
        for name, mails in out.items():
            for raw in mails:
                assert ('lang="de"' in body_of(raw, "html")) == (name in GERMAN)
                record = record_in(raw)
                if record and not record.game.is_over and record.game.name() == name:
                    self.waiting[name] = raw
                    self.seen.add(int(record.header.tag("Round")))

    def fetch(self):
        self.read(self.house.fetch("--club", "--site", "public"))

    def lose(self, name):
        game = record_in(self.waiting.pop(name)).game
        self.note(game.name(1 - game.seat), name)

    def note(self, winner, loser):
        pair = frozenset((winner, loser))
        assert pair not in self.wins
        self.wins[pair] = winner

    def answer(self, *names):
        """The second die never fits the first, so whoever starts wins, unless they resign."""
        for name in names or list(self.waiting):
            letter = self.waiting[name]
            if self.chance.random() < 0.4:
                self.house.post(reply(name, letter, "Ich gebe auf" if name in GERMAN else "resign"))
                self.lose(name)
                continue
            typed = reply(name, letter, "Oben links, bitte" if name in GERMAN else "I play UL.")
            self.house.post(self.chance.choice([typed, tap(name, letter, "1.UL")]))
            self.note(name, record_in(self.waiting.pop(name)).game.name(1))

    def table(self):
        beaten = {name: [] for name in MEMBERS}
        for pair, winner in self.wins.items():
            beaten[winner] += pair - {winner}
        score = {
            name: (len(losers), sum(len(beaten[loser]) for loser in losers))
            for name, losers in beaten.items()
        }
        rank = {
            name: (*score[name], sum(score[loser] == score[name] for loser in losers))
            for name, losers in beaten.items()
        }
        places = {name: 1 + sum(one > rank[name] for one in rank.values()) for name in MEMBERS}
        return sorted((places[name], name, *score[name]) for name in MEMBERS)


@pytest.mark.long
def test_a_season_ends_in_the_table_that_its_members_have_kept(office, clock):
    house = House(office, MEMBERS, GERMAN)
    season, rita = Season(house), house.rita
    options = ("--event", "Spring cup", "--by-round", "--days", 3, "--hand", "UL", "--hand", "UL")
    rita("round-robin", "spring", "--members", "members.csv", *options)
    rita("standings", "spring", "--by", "points", "--site", "public")
    season.fetch()

    for number in range(1, 12):
        assert len(season.waiting) == 6 and max(season.seen) == number
        clock.advance(1)
        *others, last = season.waiting
        season.answer(*others)
        if number == HOLIDAY:
            house.post(written(last, "", "Urlaub 10" if last in GERMAN else "away 10"))
            for _ in range(3):
                season.fetch()
                assert not house.says("letter.you.reminder") and list(season.waiting) == [last]
                clock.advance(3)
            season.answer(last)
        elif number == FORFEIT:
            clock.advance(1.5)
            season.fetch()
            assert house.says("letter.you.reminder") and max(season.seen) == number
            season.lose(last)
            clock.advance(1.1)
        elif number == TABLE:
            game = record_in(season.waiting[last])
            rita("end", game.header.id, "--winner", game.game.name(1))
            season.lose(last)
        else:
            season.answer(last)
        if number == KILL:
            command = ["env", f"LINEDICE_HOME={rita.home}", PROGRAM[0], "-c", KILLED, str(clock())]
            assert subprocess.run(command, capture_output=True).returncode == -9
        season.fetch()
        assert house.says("clock.time-is-up") == (number == FORFEIT)

    assert set(season.wins) == set(map(frozenset, combinations(MEMBERS, 2)))
    assert not season.waiting and house.fetch("--club") == {}
    table = json.loads(rita("standings", "spring", "--by", "points", "--json").stdout)
    rows = [(p["place"], p["name"], p["points"], p["sonneborn_berger"]) for p in table["players"]]
    assert sorted(rows) == season.table() and rows == sorted(rows, key=lambda row: row[0])
    assert (table["endings"]["forfeit"], table["endings"]["unrecorded"]) == (1, 1)

    mailed = body_of(house.ask("Lena", "Tabelle"))
    page = html.fromstring(read(Path("public/index.html"))).find(".//table/tbody")
    for (place, name, points, tie_break), row in zip(rows, page, strict=True):
        assert f"{place}. {name}: {points} Punkt" in mailed
        shown = [place, name, 11, points, tie_break]
        assert [cell.text_content() for cell in row][:5] == list(map(str, shown))
