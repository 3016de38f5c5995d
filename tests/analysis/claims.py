"""Checks each sentence of a reason by a plain search on the rules, with none of its own code."""

import re

from linedice_cli.i18n import ENGLISH
from linedice_cli.rules.faces import OPPOSITE, Face, Move
from linedice_cli.rules.game import Ending
from linedice_cli.rules.table import STEP
from tests.engine.plain import after, wins

ALWAYS = {
    "reason.always-run-out": "run-out",
    "reason.always-sabotage": "sabotage",
    "reason.always-loop": "loop",
    "reason.always-corner-gap": "corner-gap",
    "reason.always-outlast": "outlast",
    "reason.always-lost": None,
}


def safe_moves(game):
    return [move for move in game.legal_moves() if not after(game, move).table.is_loop]


def in_a_gap(table):
    """A straight would join head and tail, and something fits. With open ends that is no trap."""
    tail = table.tail()
    is_gap = bool(table.options) and tail == (table.head, OPPOSITE[table.heading])
    return is_gap and not table.open_ends


def finish(before, end):
    if end.outcome.ending is Ending.LOOP:
        return "corner-gap" if in_a_gap(before.table) else "loop"
    if end.outcome.ending is Ending.SABOTAGE:
        return "sabotage"
    if not end.left[end.turns[-1].seat]:
        return "outlast"
    return "corner-gap" if in_a_gap(end.table) else "run-out"


def forces(before, move, hero, hero_wins, last_die, how=None):
    """Whether that result can be forced by die `last_die`, and if given in the way `how`."""
    game = after(before, move)
    if game.outcome or hero not in game.active:
        return wins(game, hero) == hero_wins and how in (None, how and finish(before, game))
    if game.number >= last_die:
        return False
    if (game.seat == hero) == hero_wins:
        return any(forces(game, m, hero, hero_wins, last_die, how) for m in game.legal_moves())
    is_alone = len(game.active) == 2 or game.seat == hero
    moves = (is_alone and safe_moves(game)) or game.legal_moves()
    return all(forces(game, m, hero, hero_wins, last_die, how) for m in moves)


def faces_in(text):
    return {Face(letters) for letters in re.findall(r"(\w+) \(", ENGLISH(text))}


class Claims:
    def __init__(self, reason, you):
        self.reason, self.you, self.hero = reason, you, reason.start.seat
        self.games = [reason.start]
        for move in reason.line:
            self.games.append(after(self.games[-1], move))
        self.end = self.games[-1]
        self.defending = [g for g in self.games[1:-1] if not self.is_winner(g.seat)]

    def is_winner(self, seat):
        return (seat == self.hero) == self.reason.wins

    def can_force(self, last_die, how=None):
        reason = self.reason
        return forces(reason.start, reason.line[0], self.hero, reason.wins, last_die, how)

    def check_line(self):
        """The result holds after every die, and a longest line is just that."""
        assert all(wins(game, self.hero) == self.reason.wins for game in self.games[1:])
        assert self.end.outcome or self.hero not in self.end.active
        if self.reason.is_longest:
            assert self.can_force(self.end.number)
            assert len(self.reason.line) == 1 or not self.can_force(self.end.number - 1)
        if self.reason.finish:
            assert self.can_force(self.end.number, self.reason.finish)
            assert finish(*self.games[-2:]) == self.reason.finish

    def around(self, die):
        """The game before and after the die that a sentence names, which must be the line's."""
        number, letters = re.match(r"(\d+)\.(\S+)", ENGLISH(die)).groups()
        index = int(number) - self.reason.start.number - 1
        assert index >= 0 and str(self.reason.line[index]) == letters
        return self.games[index], self.games[index + 1]

    def check(self, sentence):
        given, kind = sentence.arguments, sentence.id.removeprefix("reason.")
        before, game = self.around(given["die"]) if "die" in given else (None, None)
        seat = self.end.setup.seat_of(given["name"]) if "name" in given else self.you
        if "line" in given:
            told = re.findall(r"\d+\.([A-Z-]+)", " ".join(map(ENGLISH, given["line"])))
            assert told == [str(move) for move in self.reason.line[: len(told)]]
        match kind:
            case "forced-line" | "your-forced-line":
                assert {len(g.legal_moves()) for g in self.defending} == {1}
                assert kind == "forced-line" or {g.seat for g in self.defending} == {self.you}
            case "only-safe-line":
                assert all(len(safe_moves(g)) <= 1 for g in self.defending)
            case "longest-line":
                assert self.reason.is_longest
            case "some-line" | "short-line" | "others-lose-too":
                assert wins(self.games[1], self.hero) == self.reason.wins
            case "escape":
                assert game.laid[-1].entry.face is Face.X and not game.table.is_loop
                table = before.table
                closing = {f for f, (way,) in table.options.items() if table.closes_loop(way)}
                assert faces_in(given["closing"]) == closing != set()
            case "overpass":
                passed = before.table.head + STEP[game.table.heading]
                assert dict(before.table.dice)[passed].move.face is Face.X
                assert not game.table.is_loop
            case "closes-the-loop":
                assert game.table.is_loop and game.name(game.outcome.winner) == given["winner"]
            case "corner-gap":
                assert in_a_gap(game.table) and set(game.table.options) <= {Face.S, Face.X}
                assert all(game.table.closes_loop(way) for (way,) in game.table.options.values())
            case "must-close" | "you-must-close":
                assert game.seat == seat and not safe_moves(game)
                assert {Move(face) for face in faces_in(given["faces"])} == set(game.legal_moves())
            case "sabotage" | "you-sabotaged":
                assert not game.table.options and self.goes_out(seat, before, game)
            case "outlast" | "you-outlasted":
                assert not game.left[seat] and self.goes_out(seat, before, game)
            case "run-out" | "you-run-out":
                assert faces_in(given["faces"]) == set(game.table.options)
                assert game.hands[seat].keys().isdisjoint(game.table.options)
                assert self.goes_out(seat, before, game)
            case "nobody-else-can-lay":
                assert game.active == [before.seat] and len(before.active) > 2
            case "last" | "your-last":
                (face,), turn = faces_in(given["face"]), self.end.laid[given["number"] - 1]
                assert (turn.seat, turn.entry.face) == (seat, face)
                assert face not in self.end.after_die(turn.number).hands[seat]
                assert face in self.end.table.options
            case _:
                assert self.can_force(given["number"], ALWAYS[sentence.id])

    @staticmethod
    def goes_out(seat, before, game):
        return seat in before.active and seat not in game.active
