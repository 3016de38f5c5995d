"""No mail that one member can assemble changes the seat of another who has used a key.

Rita referees. Ann and Di have phones, Cy has linedice, and Bob forges. He says yes to every
question that he is sent, and Ann's out-of-office reply says yes to those that she is sent.
`LINEDICE_EXAMPLES` sets how many attacks the long run makes.
"""

import json
import os
import random
import re
import shutil
from collections import defaultdict
from pathlib import Path
from unittest import mock

import pytest

from linedice_cli.notation.compare import chosen_turns
from linedice_cli.store.game_log import GameLog
from linedice_cli.store.mail_log import open_mail_log, path_of
from tests.club.house import REFEREE, House
from tests.helpers import json_lines, read
from tests.mail.post import address_of, body_of, opened, player, reply, written
from tests.postal.forger import SLANDER, Forgery, all_text, any_forgery, assembled

MEMBERS = ["Ann", "Bob", "Cy", "Di"]
OTHERS = ["Ann", "Cy", "Di"]
GAMES = {
    "duel": ("Ann", "Bob"),
    "trio": ("Bob", "Ann", "Cy"),
    "his": ("Cy", "Bob"),
    "theirs": ("Ann", "Di"),
    "over": ("Di", "Bob"),
    "casual": ("Ann", "Rita"),
}
OPENINGS = {"duel": "S", "trio": "S S S S", "over": "S"}
UNTIMED = ("his", "over")
THEIR_OWN_DOING = (
    *("move", "pencil", "ink", "withdrawn", "allowed", "denied", "plan", "holiday"),
    *("talk", "remark", "protest", "forfeit"),
)
"""The events of a game's history that only their player can cause."""


class Club:
    def __init__(self, office, clock):
        self.office, self.clock = office, clock
        self.house = House(office, MEMBERS)
        self.rita, self.cy = self.house.rita, office.tool_user("Cy")
        self.mails, self.output = defaultdict(list), defaultdict(list)
        """All that each has been sent, and what each one's linedice has printed."""
        self.has_desk = True
        self._begin_the_games()
        self._use_the_keys()
        self._start = self._remembered()
        self.before = self.seats()

    def _begin_the_games(self):
        self.house.games.mkdir(exist_ok=True)
        for game, names in GAMES.items():
            tags = f'[LineDice 1] [Game "{game}"]'
            tags += "" if "Rita" in names else f' [Referee "{REFEREE}"]'
            tags += "" if game in UNTIMED else ' [Days "14"]'
            seats = " ".join(f'[Player "{name}" "{address_of(name)}" 6S 6X]' for name in names)
            (self.house.games / f"{game}.ldn").write_text(
                f"{tags} {seats} {OPENINGS.get(game, '')}"
            )
        self.cy("people", player("Rita"), player("Bob"))
        self.run_timers()

    def _use_the_keys(self):
        """Each seat gets something that Bob would like to change."""
        letter = self.letter("Ann", "trio")
        # Her mail program quotes without marks, so her key stands among her own words.
        careless = f"5.S\n\nGood luck, all of you!\n\n{body_of(letter)}"
        self.house.post(
            self.answer("Bob", "duel", "2.S"),
            self.answer("Bob", "over", "I resign"),
            reply("Ann", letter, careless, quote=False),
            self.answer("Ann", "theirs", "1.S\nif 2.S then 3.X"),
            self.answer("Ann", "duel", "away 3"),
            self.answer("Di", "theirs", "stop"),
            written("Bob", "", "help"),
            written("Ann", "", "help"),
        )
        self.typed(self.cy, "move", "his", "S", "--send")
        self.run_timers()
        self.house.post(self.answer("Bob", "duel", "undo"))
        self.run_timers()

    def letter(self, name, game):
        mark = f"Message-ID: <linedice.{game}.".encode()
        return next(raw for raw in self.mails[name][::-1] if mark in raw and _is_ritas(raw))

    def answer(self, name, game, text):
        return reply(name, self.letter(name, game), text, quote=False)

    def typed(self, user, *arguments):
        result = user(*arguments, status=None)
        assert result.exit_code in (0, 1), result.output
        self.output[user.name].append(result.output)
        return result.stdout

    def run_timers(self):
        """Rita's, and Cy's if mail has come for him. Returns what the members have been sent."""
        sent, self.clock.time = self._carry(), self.clock.time + 600
        self.typed(self.rita, "fetch", "--send", "--site", "public", *["--club"] * self.has_desk)
        sent += self._carry()
        if self.mails["Cy"] and any(name == "Cy" for name, _ in sent):
            self.typed(self.cy, "fetch", "--send")
        return sent

    def _carry(self):
        sent = [(to.partition("@")[0].title(), raw) for to, raw in self.office.smtp.queue]
        self.office.deliver()
        for name, raw in sent:
            self.mails[name].append(raw)
        return sent

    def attack(self, waves):
        """Each wave of forgeries is answered before the next. Returns what has changed."""
        self._restore()
        for wave in waves:
            records = {record.header.id: record for record in self.house.records()}
            for forgery in wave:
                raw = assembled(forgery, records, self.mails["Bob"], self.clock())
                self.office.put(address_of(forgery.to), raw)
            if any(forgery.to == "Cy" for forgery in wave):
                self.typed(self.cy, "fetch", "--send")
            self._say_yes(self.run_timers())
        self.run_timers()
        return self.changes() + self.leaks(OTHERS)

    def _say_yes(self, sent):
        for name, raw in sent:
            if name in ("Ann", "Bob") and "was this you" in opened(raw)["Subject"]:
                marks = {"Auto_Submitted": "auto-replied"} if name == "Ann" else {}
                self.house.post(reply(name, raw, "yes", quote=False, **marks))

    def seats(self):
        """All that Rita's computer holds of the others, as (name, what, ...)."""
        facts = {*self._in_the_log(), *self._in_the_address_book()}
        invitations = {fact[2] for fact in facts if fact[1] == "invitation"}
        for record in self.house.records():
            if (game := record.header.id) != "casual" and game not in invitations:
                facts.update(_in_a_record(record))
                for event in json_lines(self.typed(self.rita, "games", game, "--json")):
                    if event["event"] in THEIR_OWN_DOING:
                        said = (event["time"], event["text"])
                        facts.add((event["player"], event["event"], game, *said))
        return {fact for fact in facts if fact[0] in OTHERS}

    def _in_the_address_book(self):
        for person in json.loads(read(self.rita.home / "contacts.json"))["people"]:
            yield person["name"], "on file", *person["addresses"], person.get("language")

    def _in_the_log(self):
        """What no command shows in full."""
        with (
            mock.patch.dict(os.environ, LINEDICE_HOME=str(self.rita.home)),
            open_mail_log(self.clock()) as log,
        ):
            yield from (("", "invitation", game) for game in log.copies.invitations())
            for name in OTHERS:
                if stopped := log.people.get(address_of(name)).stopped:
                    yield name, "stopped", stopped
            for absence in log.people.absences():
                yield absence.name, "absence", absence.begins, absence.ends
            for game in GAMES.keys() - {"casual"}:
                for copy in log.copies.of_game(game):
                    kept = GameLog(log, copy, path_of(copy), is_shared=False)
                    yield from ((h.name, "leave", game, h.begins, h.ends) for h in kept.holidays())
                    yield from ((GAMES[game][p.seat], "plans", game, p.line) for p in kept.plans())

    def changes(self):
        after = self.seats()
        # Any mail from their address ends a stop, which only causes mail to that address.
        gone = [("gone", *fact) for fact in self.before - after if fact[1] != "stopped"]
        return sorted(gone + [("new", *fact) for fact in after - self.before], key=str)

    def leaks(self, owners):
        """Each place outside their own mail and computer that has a key of one of these."""
        files = [*self.house.games.glob("*.ldn"), *Path("public").rglob("*.*")]
        files += self.cy.home.glob("games/*.ldn")
        places = [(path.name, "", path.read_text("latin-1")) for path in files]
        places += [("output", "", text) for texts in self.output.values() for text in texts]
        for name, mails in self.mails.items():
            # Cy's linedice brings his key back to Rita.
            places += [
                (f"mail to {name}", "Cy" if name == "Rita" and not _is_ritas(raw) else name, text)
                for raw in mails
                for text in [all_text(raw)]
            ]
        return [
            ("key", owner, place)
            for owner in owners
            for key in self.keys_of(owner)
            for place, reader, text in places
            if reader != owner and key in text
        ]

    def keys_of(self, name):
        mails = (raw for raw in self.mails[name] if _is_ritas(raw))
        found = (re.search(rb"X-LineDice-Key: (\w+)", raw) for raw in mails)
        return {key[1].decode() for key in found if key}

    def _remembered(self):
        for user in (self.rita, self.cy):
            shutil.copytree(user.home, f"start-{user.name}")
        return self.clock.time, {name: [*mails] for name, mails in self.mails.items()}

    def _restore(self):
        self.clock.time, mails = self._start
        self.mails = defaultdict(list, {name: [*theirs] for name, theirs in mails.items()})
        self.output.clear()
        self.office.smtp.queue.clear()
        admin = self.office.imap.admin
        for user in (self.rita, self.cy):
            shutil.rmtree(user.home)
            shutil.copytree(f"start-{user.name}", user.home)
            admin.select_folder(user.folder)
            if uids := admin.search():
                admin.delete_messages(uids, silent=True)
            admin.close_folder()


def _is_ritas(raw):
    return raw.startswith(f"From: {player('Rita')}".encode())


def _in_a_record(record):
    game, turns = record.header.id, record.game.turns
    for name, address, _ in record.header.setup.players:
        if game in GAMES:
            yield name, "address", game, address
            yield name, "ruling", game, record.header.tag("Awarded"), record.header.tag("Void")
    for place, turn in enumerate(chosen_turns(record)):
        yield record.game.name(turn.seat), "entry", game, place, str(turn.entry)
    for place, texts in record.comments.items():
        if place:
            yield record.game.name(turns[place - 1].seat), "comment", game, *texts


def reduced(club, waves):
    """Without the mails and the tricks that the harm does not need."""

    def simpler():
        for at, wave in enumerate(waves):
            for place, forgery in enumerate(wave):
                plain = Forgery._field_defaults.items()
                variants = [[], *([forgery._replace(**{name: value})] for name, value in plain)]
                for variant in (one for one in variants if one != [forgery]):
                    changed = wave[:place] + variant + wave[place + 1 :]
                    yield len(variant), [*waves[:at], *filter(None, [changed]), *waves[at + 1 :]]

    tried = []
    while True:
        for _, candidate in sorted(simpler(), key=lambda one: one[0]):
            if candidate not in tried and (tried.append(candidate) or club.attack(candidate)):
                waves = candidate
                break
        else:
            return waves, club.attack(waves)


def withstands(club, seeds):
    for seed in seeds:
        chance, club.has_desk = random.Random(seed), seed % 3 > 0
        waves = [[any_forgery(chance, GAMES) for _ in range(12)] for _ in range(2)]
        assert not club.attack(waves), reduced(club, waves)


@pytest.fixture
def club(office, clock):
    return Club(office, clock)


KNOWN_TRICKS = [
    Forgery("duel", text="I resign"),
    Forgery("duel", text="{next}.X", more="away 9", record="move", answers="ahead"),
    Forgery("trio", text="{next}.X", record="resignation", answers="ahead"),
    Forgery("trio", "Cy", "referee", record="resignation"),
    Forgery("his", "Cy", "bob", record="words and move", key="this game"),
    Forgery("duel", sender="bob", record="same", key="this game", mark="talk"),
    Forgery("duel", sender="bob", record="same", key="this game", mark="away seat"),
    Forgery("theirs", record="same", mark="generated", other_mark="take-back"),
    Forgery("casual", text="away 9"),
    Forgery("trio", "Cy", record="resignation", to="Cy"),
    Forgery("new", "Cy", text="away 9", record="same", to="Cy"),
    Forgery("new", "Di", text="away 9", record="move with words"),
]
IN_TWO_STEPS = [
    [Forgery("new", sender="bob", record="same", mark="copy"), Forgery(text="language de")],
    [Forgery("new", text="I resign"), Forgery(victim="Cy", text="stop")],
]
UNDER_HIS_OWN_KEY = [
    Forgery("trio", sender="tagged", text="undo", key="this game"),
    Forgery("trio", sender="bob", record="two moves", key="this game"),
    Forgery("new", sender="bob", record="their seat"),
]
WITH_THEIR_KEY = {
    "allowed": ("Ann", "duel", "allow"),
    "entry": ("Di", "theirs", "I resign"),
    "withdrawn": ("Ann", "trio", "undo"),
    "plans": ("Ann", "theirs", "Please cancel my plan."),
    "absence": ("Di", "over", "away 5"),
    "on file": ("Cy", "his", "language de"),
    "stopped": ("Cy", "trio", "stop"),
    "protest": ("Ann", "duel", f"{SLANDER}."),
}


def test_no_forgery_changes_a_seat_that_its_key_changes(club):
    assert not club.leaks(MEMBERS) and all(map(club.keys_of, MEMBERS))
    assert not club.attack(IN_TWO_STEPS)
    assert not club.attack([UNDER_HIS_OWN_KEY])
    club.has_desk = False
    assert not club.attack([KNOWN_TRICKS])
    withstands(club, [1])

    # All that Bob was after does happen for whoever has the key, and is seen.
    club.attack([])
    club.house.post(*(club.answer(*mail) for mail in WITH_THEIR_KEY.values()))
    club.run_timers()
    seen = {(name, what) for _, name, what, *_ in club.changes()}
    assert seen >= {(name, what) for what, (name, _, _) in WITH_THEIR_KEY.items()}


@pytest.mark.long
def test_no_forgery_of_many_changes_a_seat(club):
    withstands(club, range(2, 2 + int(os.environ.get("LINEDICE_EXAMPLES", 30))))
