"""A club's season in simulated time: the referee's timer, her provider, and the organiser."""

import heapq
import itertools
import os
import random
import re
import shlex
import signal
import smtplib
import sqlite3
import tempfile
import warnings
from collections import Counter, defaultdict
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from lxml import html

from linedice_cli.games.storage import parse
from tests.club.house import REFEREE, House
from tests.helpers import read
from tests.mail.post import address_of, body_of, opened
from tests.postal.members import (
    BOUNCES,
    CALM,
    DAY,
    DAYS,
    HOUR,
    LEAVE,
    MANNERS,
    MINUTE,
    Member,
    entries_of,
)
from tests.servers import NO_DATA

NAMES = ["Ann", "Bob", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ida", "Jo", "Kim", "Lea"]
CALM_DECKS = {
    "manner": CALM,
    "bounce": [None],
    "mail": ["twice", "junk", *[None] * 6],
    "run": ["limit", "throttle", "off", *["kill"] * 3, *[None] * 18],
}
STORMY_DECKS = {
    "manner": MANNERS,
    "bounce": [*BOUNCES, *[None] * 28],
    "mail": [*CALM_DECKS["mail"], "withheld"],
    "run": [*CALM_DECKS["run"], "slow", "fast", "refusal", "hang-up", *["kill"] * 3, *[None] * 14],
}
"""Each is drawn to its end before it is shuffled again, so that a short season meets most cards."""
LASTING = ("limit", "throttle", "off", "slow", "refusal")
LIMITS = ["550 5.4.5 Daily user sending limit exceeded.", "450 4.7.1 Too many messages, slow down."]
REFUSALS = ["550 5.1.1 No such user here.", "450 4.2.0 Greylisted, please come back later."]
KILL_POINTS = {"log": 40, "commit": 10, "file": 4, "letter": 6}
"""What a kill may interrupt, and about how many chances a busy run gives it."""
parsed = lru_cache(maxsize=512)(parse)


class Season:
    def __init__(self, office, clock, seed, decks):
        self.office, self.clock, self.chance = office, clock, random.Random(seed)
        self.now = self.began = datetime(2024, 1, 8, 12, tzinfo=UTC).timestamp()
        self.turns, self.chosen = {}, defaultdict(set)
        """By game and the entries before: the turn, and the moves that its member has sent."""
        self.story, self.counts = [], Counter()
        self.daily_mails, self.forfeited_by_hand = {}, set()
        self.last_trouble = self.last_wrong_clock = 0
        self._decks, self._cards = decks, defaultdict(list)
        self._agenda, self._order = [], itertools.count()
        self._until = defaultdict(float)
        """How long each kind of trouble lasts."""

    def begin(self, command, members, hand, *options):
        self.clock.time, self.folder = self.now, Path(tempfile.mkdtemp(dir="."), "cup")
        self.members = {name: Member(name, self) for name in NAMES[:members]}
        self.rita = House(self.office, self.members).rita
        self.inbox = self.rita.folder
        terms = ("--days", DAYS, "--leave", LEAVE, "--hand", hand, "--hand", hand, *options)
        self.rita(command, self.folder, "--members", "members.csv", "--by-round", *terms)
        # Only a run by the right time lets the referee see that a later one is wrong.
        self.rita("fetch")

    def records(self):
        found = (parsed(read(path)) for path in sorted(self.folder.glob("*.ldn")))
        return {record.header.id: record for record in found}

    def draw(self, deck):
        cards = self._cards[deck]
        cards += [] if cards else self.chance.sample(self._decks[deck], len(self._decks[deck]))
        self.counts[f"{deck}: {cards[-1]}"] += 1
        return cards.pop()

    def log(self, text):
        self.story.append(f"day {(self.now - self.began) / DAY:6.2f}: {text}")

    def at(self, time, action, *arguments):
        heapq.heappush(self._agenda, (time, next(self._order), action, arguments))

    @property
    def is_quiet(self):
        return not self._agenda

    def wait_for_the_timer(self):
        """Let all happen that comes before its next run."""
        then = max(self.now + self.chance.uniform(5, 18) * HOUR, self._until["off"])
        while self._agenda and self._agenda[0][0] < then:
            self.now, _, action, arguments = heapq.heappop(self._agenda)
            action(*arguments)
        self.now = then

    def doubt(self, name=None):
        for turn in self.turns.values():
            turn.is_doubtful |= name in (None, turn.name)

    # The provider

    def put(self, folder, raw, arrived):
        when = datetime.fromtimestamp(arrived, UTC)
        return int(self.office.imap.admin.append(folder, raw, msg_time=when).split()[2][:-1])

    def arrives(self, raw, *, is_safe=False):
        """Returns whether it can be read."""
        fate = None if is_safe else self.draw("mail")
        folder = "Junk" if fate == "junk" else self.inbox
        place, withheld = (folder, self.put(folder, raw, self.now)), self.office.imap.withheld
        if fate:
            self.log(f"that mail: {fate}")
        if fate == "twice":
            again = self.now + self.chance.uniform(0, 3) * DAY
            self.at(again, self.put, self.inbox, raw, again)
        elif fate == "withheld":
            withheld[place] = NO_DATA
            self.at(self.now + self.chance.uniform(0.5, 5) * DAY, withheld.pop, place)
        return fate != "withheld"

    def _carry_the_mail(self):
        queue, self.office.smtp.queue = self.office.smtp.queue, []
        self.counts["letters"] += len(queue)
        for address, raw in queue:
            if address != REFEREE:
                self.members[address.partition("@")[0].title()].is_sent(raw)
                continue
            self.put(self.inbox, raw, self.now)
            if (mail := opened(raw)["Message-ID"]) not in self.daily_mails:
                last = max([0, *self.daily_mails.values()])
                # One that the provider has held up may be followed by the next sooner.
                is_held_up = self.last_trouble > last - 5 * DAY
                assert self.now > last + DAY - 5 * MINUTE or is_held_up, "two daily mails in a day"
                self.daily_mails[mail] = self.now
                self.counts["daily mails"] += 1
                self.at(self.now + self.chance.uniform(1, 20) * HOUR, self._organise, raw)

    # The timer

    def run_the_timer(self):
        """Returns the troubles of this run."""
        smtp, chance, until = self.office.smtp, self.chance, self._until
        if (card := self.draw("run")) and not self._is_beyond_the_guards(card):
            until[card] = self.now + (chance.uniform(0, 3) * DAY if card in LASTING else 1)
        if card == "limit":
            smtp.limit, smtp.limit_step = chance.randint(0, 3), chance.choice(["RCPT", "DATA"])
            smtp.limit_reply = chance.choice(LIMITS)
        elif card == "refusal":
            smtp.refusals = {address_of(chance.choice([*self.members])): chance.choice(REFUSALS)}
        troubles = {trouble for trouble, end in until.items() if self.now < end} - {"off"}
        self._make_the_weather(troubles)
        self.counts["runs"] += 1
        if "kill" in troubles:
            kind = chance.choice([*KILL_POINTS])
            point = chance.randrange(KILL_POINTS[kind])
            was_killed = _killed_at(kind, point, self._fetch)
            self.counts["killed"] += was_killed
            self.log(f"fetch, with {troubles} at {kind} {point}: {was_killed}")
        else:
            self.log(f"fetch, with {troubles or 'no trouble'}\n{self._fetch()}".strip())
        if troubles:
            self.last_trouble = self.now
        self._carry_the_mail()
        if troubles & {"slow", "fast"}:
            self.last_wrong_clock = self.now
        if troubles & {"slow", "fast", "hang-up", "refusal"}:
            self.doubt()
        return troubles

    def _is_beyond_the_guards(self, card):
        """With no outside clock, a second jump can pass for the end of the first."""
        is_soon = self.now < self.last_wrong_clock + 5 * DAY
        return (card in ("slow", "fast") and is_soon) or (card == "fast" and self._until["fast"])

    def _make_the_weather(self, troubles):
        smtp = self.office.smtp
        smtp.limit = smtp.limit if "limit" in troubles else None
        smtp.refusals = smtp.refusals if "refusal" in troubles else {}
        smtp.hangs_up_after_data = "hang-up" in troubles
        self.office.imap.throttles_login = "throttle" in troubles
        days = -20 if "slow" in troubles else 0
        days = self.chance.choice([20, 400]) if "fast" in troubles else days
        self.clock.time = self.now + days * DAY

    def _fetch(self):
        result = self.rita("fetch", "--send", "--club", status=None)
        assert result.exit_code in (0, 1) or self.office.imap.throttles_login, result.output
        return "" if result.said == ["fetch.nothing-new"] else result.output

    # The organiser

    def _organise(self, raw):
        """She types nothing but the mail's own commands. To choose one, she asks the member."""
        self._make_the_weather({t for t, end in self._until.items() if self.now < end} - {"fast"})
        paragraphs = [p.text_content() for p in html.fromstring(body_of(raw, "html")).iter("p")]
        self.log("the organiser reads:\n" + "\n".join(paragraphs))
        commands = [re.search(r": linedice (.*)", text) for text in paragraphs]
        for is_command, found in itertools.groupby(commands, bool):
            if is_command and (words := self._choice([shlex.split(one[1]) for one in found])):
                result = self.rita(*words, status=None)
                self.log(f"she types {shlex.join(words)}\n{result.output * (words[0] != 'games')}")
                self.counts[f"typed: {words[0]}"] += 1
                assert result.exit_code in (0, 1) or self.office.smtp.limit == 0, result.output
                self._carry_the_mail()

    def _choice(self, commands):
        def offered(word):
            return next((words for words in commands if word in words), None)

        name = commands[0][1:2]
        if not name or not (record := self._game_called(*name)):
            return None
        game, entries = record.header.id, entries_of(record)
        if offered("accept"):
            return offered("accept")
        if offered("undo"):
            turn = self.turns.get((game, entries[:-1])) if is_forfeited(record) else None
            if not (turn and self.is_wronged(turn)) or record.ruling:
                return offered("games")
            rounds = {self.records()[one].header.tag("Round") for one, _ in self.turns}
            if max(map(int, rounds)) > int(record.header.tag("Round")):
                return offered("--award")
            del self.turns[game, entries[:-1]]
            return offered("undo")
        turn = self.turns.get((game, entries))
        has_given_up = turn and turn.read and turn.manner in ("silent", "mumbling")
        claim = has_given_up and turn.name in (offered("--forfeit") or ())
        if claim and (turn.was_sent_again or self.chance.random() < 0.5):
            self.forfeited_by_hand.add(game)
            return offered("--forfeit")
        return offered("send") or offered("games")

    def _game_called(self, name):
        return parsed(read(name)) if name.endswith(".ldn") else self.records().get(name)

    def is_wronged(self, turn):
        return turn.is_wronged or self.members[turn.name].was_in_time(turn)


def is_forfeited(record):
    return any(turn.is_forfeit for turn in record.game.turns)


def _killed_at(kind, point, run):
    """Run it in a process that is killed at that point. Returns whether it came to that."""
    with warnings.catch_warnings():
        # The other threads are those of the servers, which stay with the parent.
        warnings.simplefilter("ignore", DeprecationWarning)
        child = os.fork()
    if child:
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -signal.SIGKILL), "the run has failed before its kill"
        return status != 0
    passed, connect = itertools.count(), sqlite3.connect

    def chance_for(passing):
        if passing == kind and next(passed) == point:
            os.kill(os.getpid(), signal.SIGKILL)

    def around(passing, action):
        return lambda *a, **k: (chance_for(passing), action(*a, **k), chance_for(passing))[1]

    def on_statement(statement):
        if not statement.startswith(("SELECT", "PRAGMA")):
            chance_for("log")
        if statement.startswith(("BEGIN", "COMMIT")):
            chance_for("commit")

    def traced(*arguments, **options):
        database = connect(*arguments, **options)
        database.set_trace_callback(on_statement)
        return database

    try:
        sqlite3.connect, os.replace = traced, around("file", os.replace)
        smtplib.SMTP.data = around("letter", smtplib.SMTP.data)
        run()
        os._exit(0)
    finally:
        os._exit(1)
