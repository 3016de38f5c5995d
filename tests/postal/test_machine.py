"""Anything may happen to mail, and still no move is lost, doubled, or played when nobody chose it.

Ann has linedice, on two computers that share her folder. Bob only replies.
"""

import os
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from linedice_cli.cli import context
from linedice_cli.games.storage import parse
from linedice_cli.mail.marks import answer_line
from linedice_cli.notation.compare import position_of
from linedice_cli.notation.record import write
from tests.conftest import User
from tests.helpers import read
from tests.mail.post import address_of, quoted, written

START = f"""[LineDice 1] [Game "g"] [Days "3"]
[Player "Ann" "{address_of("Ann")}" 9S 9X] [Player "Bob" "{address_of("Bob")}" 9S 9X] [Next "Ann"]
"""
FACES = st.sampled_from(["S", "X"])
WHICH = st.integers(0, 50)
COMPUTERS = st.integers(0, 1)


class Mail(NamedTuple):
    raw: bytes
    chooses: tuple | None = None
    """The moves up to and including the one that it plays."""


def moves_in(text):
    return tuple(str(turn.entry) for turn in parse(text).game.turns)


def record_after(moves):
    record = parse(START)
    record.extend(parse(START.replace("[Next", f"{' '.join(moves)} [Next")).game.turns[i].entry
                  for i in range(len(moves)))  # fmt: skip
    return record


class Correspondence(RuleBasedStateMachine):
    @initialize()
    def begin(self):
        self.root = Path(tempfile.mkdtemp())
        self.file = self.root / "games" / "g.ldn"
        self.file.parent.mkdir()
        self.file.write_text(START)
        self.time = 2e9
        self.clock = mock.patch.object(context, "time", mock.Mock(time=lambda: self.time))
        self.clock.start()
        self.computers = [User(self.root / name) for name in ("desk", "laptop")]
        for computer in self.computers:
            me = ("--name", "Ann", "--address", address_of("Ann"))
            computer("setup", *me, "--games-folder", self.file.parent)
        self.in_flight, self.letters, self.backup = [], [], None
        self.game = ()
        """What the file must hold."""
        self.allowed = set()
        """Each line of moves whose last one was chosen by its player, and not taken back since."""
        self.planned = set()
        self.used = set()
        """The mails that have been played."""

    def teardown(self):
        if hasattr(self, "root"):
            self.clock.stop()
            shutil.rmtree(self.root)

    def ann(self, computer, *arguments, **options):
        self.time += 10
        return self.computers[computer](*arguments, **options)

    def is_anns_turn(self):
        return len(self.game) % 2 == 0 and len(self.game) < 16

    @precondition(is_anns_turn)
    @rule(face=FACES, computer=COMPUTERS)
    def ann_moves(self, face, computer):
        self.ann(computer, "move", self.file, face)
        self.game += (face,)
        self.letters.append(self.game)

    @precondition(lambda self: self.game)
    @rule(computer=COMPUTERS)
    def ann_takes_back(self, computer):
        self.ann(computer, "undo", self.file)
        self.game = self.game[:-1]
        self.planned.clear()
        self.letters += [self.game] if len(self.game) % 2 else []

    @precondition(lambda self: len(self.game) % 2 == 1)
    @rule(theirs=FACES, mine=FACES, computer=COMPUTERS)
    def ann_plans(self, theirs, mine, computer):
        if self.ann(computer, "plan", self.file, f"{theirs} {mine}", status=None).exit_code == 0:
            self.planned.add((*self.game, theirs, mine))

    @precondition(lambda self: self.letters)
    @rule(
        letter=st.integers(-3, -1),
        face=FACES,
        style=st.sampled_from(["link", "quote", "record"]),
        sender=st.sampled_from(["Bob", "Bob", "Bob", "Eve"]),
    )
    def somebody_answers(self, letter, face, style, sender):
        seen = self.letters[max(letter, -len(self.letters))]
        record = record_after(seen)
        text = {
            "link": f"{len(seen) + 1}.{face}\n\n{answer_line(position_of(record))}",
            "quote": f"{face}\n\n{quoted(write(record))}",
            "record": write(record_after((*seen, face))),
        }[style]
        chooses = (*seen, face) if sender == "Bob" else None
        self.in_flight.append(Mail(written(sender, text, "Re: Line Dice [g]"), chooses))

    @rule(text=st.sampled_from(["S or X?", "X\n\nOops, I meant S", "Nice weather", "away 2"]))
    def bob_talks(self, text):
        self.in_flight.append(Mail(written("Bob", text, "Re: Line Dice [g]")))

    @precondition(lambda self: self.in_flight)
    @rule(which=WHICH)
    def a_mail_is_lost(self, which):
        del self.in_flight[which % len(self.in_flight)]

    @precondition(lambda self: self.in_flight)
    @rule(which=WHICH, computer=COMPUTERS, stays=st.booleans())
    def a_mail_arrives(self, which, computer, stays):
        """In any order; one that stays in flight comes again."""
        mail = self.in_flight[which % len(self.in_flight)]
        if not stays:
            self.in_flight.remove(mail)
        result = self.ann(computer, "receive", "-", input=mail.raw, status=None)
        assert result.exit_code in (0, 1)
        now = moves_in(read(self.file))
        assert now[: len(self.game)] == self.game, "a move was lost"

        is_new = mail.chooses and mail.chooses not in self.allowed and mail.raw not in self.used
        self.allowed |= {mail.chooses} if mail.chooses and mail.raw not in self.used else set()
        for length in range(len(self.game) + 1, len(now) + 1):
            chosen = self.allowed if length % 2 == 0 else self.planned
            assert now[:length] in chosen, "nobody chose this move, or it has come back"
            if length % 2 == 0:
                self.allowed.remove(now[:length])
            self.letters += [now[:length]] if length % 2 else []
        if mail.chooses and len(now) > len(self.game) and now[: len(mail.chooses)] == mail.chooses:
            self.used.add(mail.raw)
        if is_new and mail.chooses[:-1] == self.game and len(now) == len(self.game):
            assert {"fate.held", "fate.refused", "fate.nothing-new"} & set(result.said), (
                "lost unseen"
            )
        self.game = now

    @rule(computer=COMPUTERS)
    def a_log_is_lost(self, computer):
        (self.computers[computer].home / "mail.sqlite").unlink(missing_ok=True)

    @rule()
    def a_backup_is_made(self):
        self.backup = read(self.file)

    @precondition(lambda self: self.backup and moves_in(self.backup) != self.game)
    @rule(computer=COMPUTERS)
    def the_backup_is_restored(self, computer):
        """The log has seen the game as it was, so `accept` must bring all of it back."""
        self.ann(computer, "send", self.file, "--eml", self.root / "draft.eml")
        self.file.write_text(self.backup)
        is_lost = moves_in(self.backup)[: len(self.game)] != self.game
        assert ("concern.lost-moves" in self.ann(computer, "games").said) == is_lost
        if is_lost:
            self.ann(computer, "accept", self.file, status=None)
        else:
            self.file.write_text(write(record_after(self.game)))
            self.ann(computer, "accept", self.file, "--reject", status=None)

    @rule(days=st.sampled_from([-2, 1, 9]))
    def the_clock_moves(self, days):
        self.time += days * 86400

    @invariant()
    def the_file_is_the_game(self):
        assert not hasattr(self, "file") or moves_in(read(self.file)) == self.game


@pytest.mark.parametrize("examples", [8, pytest.param(40, marks=pytest.mark.long)])
def test_correspondence(examples):
    examples = int(os.environ.get("LINEDICE_EXAMPLES", examples))
    limits = settings(
        max_examples=examples, stateful_step_count=40, suppress_health_check=list(HealthCheck)
    )
    run_state_machine_as_test(Correspondence, settings=limits)
