"""A reason in a player's words, and its line on the table."""

from collections.abc import Iterable, Iterator

from ..draw.diagram import Scene, Spot, diagram, scene_of
from ..draw.text import Style
from ..i18n import Message, Text, listed, sentences
from ..rules.faces import DIRECTION_WORDS, FACE_WORDS, Face, Move, named
from ..rules.game import GameState
from ..rules.table import coordinates
from .reasons import (
    Reason,
    Theme,
    closing_faces,
    finish_by_going_out,
    finish_by_loop,
    is_escape,
    is_overpass,
)

NOT_PROVED = Message("reason.not-proved")
_SPELLED_OUT = 7
"""A longer line is given in letters only."""


def in_words(move: Move) -> Message:
    """`UL (up-left)`, or `UL-U (up-left, leading up)`."""
    if not move.direction:
        return named(move.face)
    words, to = FACE_WORDS[move.face], DIRECTION_WORDS[move.direction]
    return Message("analysis.leading", letters=str(move), words=words, to=to)


def told(reason: Reason, you: int | None = None) -> list[Message]:
    """Whole sentences. The player in the seat `you` is spoken to, and the others are named."""
    if not reason.is_complete:
        return [NOT_PROVED]
    return list(_Telling(reason, you).sentences())


def line_scene(reason: Reason) -> Scene:
    """The table at the end of the line, with the dice of the line marked."""
    return marked_scene(reason.games()[-1], reason.start.number)


def marked_scene(game: GameState, since: int) -> Scene:
    """With the dice after die `since` marked, and the head shown even if the game is over."""
    scene = scene_of(game)
    tiles = [tile._replace(is_last=(tile.number or 0) > since) for tile in scene.tiles]
    heads = [Spot(*coordinates(cell), heading) for cell, heading in game.table.heads()]
    return scene._replace(tiles=tiles, heads=[] if scene.dead_end else heads)


def _faces(faces: Iterable[Face]) -> Text:
    return listed(map(named, faces))


class _Telling:
    def __init__(self, reason: Reason, you: int | None) -> None:
        self._reason, self._you = reason, you
        self._games = reason.games()
        self._hero = reason.start.seat
        self._is_duel = len(reason.start.active) == 2
        self._replies = [game for game in self._games[1:-1] if not self._is_winner(game.seat)]

    def sentences(self) -> Iterator[Message]:
        reason, games = self._reason, self._games
        has_choice = any(len(_safe_moves(game)) > 1 for game in self._replies)
        # A die that closes the loop has a sentence of its own.
        shown = len(reason.line) - games[-1].table.is_loop
        if shown > 1:
            yield self._line(shown, has_choice)
        yield from self._crossings()
        yield from self._loop() if games[-1].table.is_loop else self._going_out()
        if has_choice and (self._is_duel or reason.wins):
            yield self._other_defences()

    def _is_winner(self, seat: int) -> bool:
        return (seat == self._hero) == self._reason.wins

    def _letters(self, index: int) -> str:
        return f"{self._games[index].number + 1}.{self._reason.line[index]}"

    def _die(self, index: int) -> Message:
        return named(self._reason.line[index].face, self._letters(index))

    def _crossings(self) -> Iterator[Message]:
        """What the winner does with a cross early in the line, which is easy to overlook."""
        for index, move in enumerate(self._reason.line[: 4 if self._reason.is_longest else 2]):
            game = self._games[index]
            way = next(way for way in game.legal_placements() if way.move == move)
            if self._is_winner(game.seat) and is_escape(game.table, way):
                closing = _faces(closing_faces(game.table))
                yield Message("reason.escape", die=self._die(index), closing=closing)
            elif self._is_winner(game.seat) and is_overpass(game.table, way):
                yield Message("reason.overpass", die=self._die(index))

    def _line(self, count: int, has_choice: bool) -> Message:
        line: tuple[Text, ...] = tuple(map(self._die, range(count)))
        if count > _SPELLED_OUT:
            line = (" ".join(map(self._letters, range(count))),)
        if all(len(game.legal_moves()) == 1 for game in self._replies):
            if not self._replies:
                return Message("reason.short-line", line=line)
            if all(game.seat == self._you for game in self._replies):
                return Message("reason.your-forced-line", line=line)
            return Message("reason.forced-line", line=line)
        if not has_choice:
            return Message("reason.only-safe-line", line=line)
        if self._reason.is_longest:
            return Message("reason.longest-line", line=line)
        return Message("reason.some-line", line=line)

    def _loop(self) -> Iterator[Message]:
        last = len(self._reason.line) - 1
        before, end = self._games[-2:]
        if not last or _safe_moves(before) or not self._is_duel:
            assert end.outcome
            winner = end.name(end.outcome.winner)
            yield Message("reason.closes-the-loop", die=self._die(last), winner=winner)
            return
        die, faces = self._die(last - 1), [move.face for move in before.legal_moves()]
        if finish_by_loop(before.table) is Theme.CORNER_GAP:
            yield Message("reason.corner-gap", die=die)
        held = listed(map(named, faces), either=True)
        if before.seat == self._you:
            yield Message("reason.you-must-close", die=die, faces=held)
        else:
            yield Message("reason.must-close", die=die, faces=held, name=before.name())

    def _going_out(self) -> Iterator[Message]:
        before, end = self._games[-2:]
        die = self._die(len(self._reason.line) - 1)
        losers = [s for s in before.active if s not in end.active and not self._is_winner(s)]
        if len(losers) != 1:
            yield Message("reason.nobody-else-can-lay", die=die)
            return
        loser = losers[0]
        name, is_you = end.name(loser), loser == self._you
        finish = finish_by_going_out(end.table, end.left[loser])
        if finish is Theme.SABOTAGE:
            yield (
                Message("reason.you-sabotaged", die=die)
                if is_you
                else Message("reason.sabotage", die=die, name=name)
            )
        elif finish is Theme.OUTLAST:
            yield (
                Message("reason.you-outlasted", die=die)
                if is_you
                else Message("reason.outlast", die=die, name=name)
            )
        else:
            if finish is Theme.CORNER_GAP:
                yield Message("reason.corner-gap", die=die)
            faces = listed(map(named, end.table.options), either=True)
            count = len(end.table.options)
            yield (
                Message("reason.you-run-out", die=die, faces=faces, count=count)
                if is_you
                else Message("reason.run-out", die=die, faces=faces, count=count, name=name)
            )
            yield from self._last_of_its_face(loser)

    def _last_of_its_face(self, loser: int) -> Iterator[Message]:
        """Where in the line the loser gave up the die that would have kept the game going."""
        end = self._games[-1]
        saving = set(end.table.options).difference(closing_faces(end.table))
        for game, move in reversed(list(zip(self._games, self._reason.line, strict=False))):
            if game.seat == loser and move.face in saving:
                number, face = game.number + 1, named(move.face)
                if loser == self._you:
                    yield Message("reason.your-last", number=number, face=face)
                else:
                    yield Message("reason.last", number=number, face=face, name=game.name())
                return

    def _other_defences(self) -> Message:
        reason, number = self._reason, self._games[-1].number
        if not reason.is_longest:
            return Message("reason.others-lose-too")
        return {
            Theme.RUN_OUT: Message("reason.always-run-out", number=number),
            Theme.SABOTAGE: Message("reason.always-sabotage", number=number),
            Theme.LOOP: Message("reason.always-loop", number=number),
            Theme.CORNER_GAP: Message("reason.always-corner-gap", number=number),
            Theme.OUTLAST: Message("reason.always-outlast", number=number),
            None: Message("reason.always-lost", number=number),
        }[reason.finish]


def _safe_moves(game: GameState) -> list[Move]:
    return [way.move for way in game.legal_placements() if not game.table.closes_loop(way)]


def paragraph(style: Style, *texts: Text | None, indent: str = "") -> list[str]:
    return style.prose(sentences(*texts), indent)


def line_diagram(reason: Reason, style: Style, height: int | None = None) -> list[str]:
    """With its caption, in at most `height` lines. Nothing if the line is not complete."""
    if not reason.is_complete:
        return []
    first = reason.start.number + 1
    caption = paragraph(
        style,
        Message("reason.marked", first=first, last=first + len(reason.line) - 1)
        if len(reason.line) > 1
        else Message("reason.marked-one", number=first),
    )
    room = None if height is None else height - len(caption)
    return diagram(line_scene(reason), style, legend=False, height=room) + caption
