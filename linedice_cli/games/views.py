"""Looks at a game that do not change it: screens, pictures, films and pages."""

import datetime
import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..draw.diagram import diagram, scene_of
from ..draw.pictures import bounds, shapes_of
from ..draw.screen import (
    latest_news,
    moves_explained,
    news_since,
    position,
    ruling_of,
    status_of,
    steps_of,
    story,
    title_of,
)
from ..draw.text import Style, dice
from ..draw.view import ONLOOKER, View, with_reasons
from ..errors import UsageError
from ..i18n import ENGLISH, Language, Message, Text, listed
from ..notation.record import GameRecord
from ..rules.faces import FACES, Move, Word
from ..rules.game import GameState
from ..store import files
from .names import Me


class Trial(NamedTuple):
    """Where some moves would lead. The record is for looking at, and never for saving."""

    record: GameRecord
    view: View
    news: list[Message]


class _TrialView(View):
    """Keeps covered what is covered now, even if the moves that are tried end the game."""

    def __init__(self, game: GameState, present: View) -> None:
        super().__init__(game, present.viewer)
        self._present = present

    def sees(self, seat: int) -> bool:
        return self._present.sees(seat)


def game_at(record: GameRecord, number: int | None) -> GameState:
    """The game just after die `number`, or as it stands."""
    record.require_dealt()
    if number is None:
        return record.game
    if not 0 <= number <= record.game.number:
        raise UsageError(Message("look.no-such-die", number=number, laid=dice(record.game.number)))
    return record.game.after_die(number)


def view_of(record: GameRecord, me: Me, number: int | None = None) -> View:
    # Looking back must not show more than looking at the present does.
    viewer = me.viewer(record.header, record.game.seat)
    return View(game_at(record, number), viewer, uncovered=record.game.is_over)


def tried(record: GameRecord, me: Me, moves: str, number: int | None = None) -> Trial:
    """Play `moves` for everybody in turn, on a copy of the game as it was after die `number`.

    A player whose dice I cannot see may have any face or none, so that neither a refusal nor a
    forced `out` tells me what they hold.
    """
    from .moves import typed_items

    present = view_of(record, me, number)
    after = record.before(len(present.game.turns))
    game = after.game
    hidden = [seat for seat in game.active if not present.sees(seat)]
    for seat in hidden:
        game.hands[seat] = dict.fromkeys(FACES if game.left[seat] else (), game.left[seat])
    for item in typed_items(after, moves):
        if hidden and item is Word.CHALLENGE and game.number > present.game.number:
            raise UsageError(Message("look.challenge-when-covered"))
        seat, hand = game.seat, game.hands[game.seat]
        is_bluff = isinstance(item, Move) and item.like
        if seat in hidden and (is_bluff or (item is Word.OUT and not after.is_forced(item))):
            game.hands[seat] = {f: n for f, n in hand.items() if f not in game.table.options}
        after.add(item)
        game.hands[seat] = hand if seat in hidden and game.left[seat] else game.hands[seat]
    after.settle()
    return Trial(after, _TrialView(game, present), news_since(present.game, after))


def position_screen(record: GameRecord, me: Me, number: int | None, style: Style) -> list[str]:
    if record.header.is_dealing or _has_no_table(record):
        return style.prose(status_of(record))
    view = view_of(record, me, number)
    return _after_news(latest_news(record, view), position(view, style), style)


def trial_screen(
    record: GameRecord, me: Me, moves: str, number: int | None, style: Style
) -> list[str]:
    _, view, news = tried(record, me, moves, number)
    screen = _after_news(news, position(view, style), style)
    return [*screen, "", *style.prose(Message("look.only-tried"))]


def moves_screen(record: GameRecord, me: Me, number: int | None, style: Style) -> list[str]:
    if _has_no_table(record):
        return style.prose(status_of(record))
    return moves_explained(view_of(record, me, number), style)


def _after_news(news: list[Message], screen: list[str], style: Style) -> list[str]:
    told = [line for text in news for line in style.prose(text)]
    return [*told, "", *screen] if told else screen


def _has_no_table(record: GameRecord) -> bool:
    """Whether the game ended before its dice were dealt, or only its result was noted."""
    return record.game.is_result_alone or (record.header.is_dealing and record.game.is_over)


def replay_screens(record: GameRecord, style: Style) -> Iterator[list[str]]:
    """A screen for each step, and then how the game stands."""
    for game, told in () if _has_no_table(record) else steps_of(record):
        screen = [line for text in told for line in style.prose(text)]
        if game.table.dice:
            is_last = len(game.turns) == len(record.game.turns)
            screen += diagram(scene_of(game), style, legend=is_last)
        if screen:
            yield screen
    yield style.prose(status_of(record))


# Write a picture of a position, or a film or web page of a game.


class Subject(NamedTuple):
    """What is exported, and for whom."""

    record: GameRecord
    language: Language
    number: int | None = None
    """The die just after which the game is shown; None for the game as it stands."""
    viewer: int = ONLOOKER

    @property
    def game(self) -> GameState:
        if self._ended_undealt and not self.number:
            return self.record.game
        return game_at(self.record, self.number)

    def steps(self) -> list[tuple[GameState, list[Message]]]:
        if self._ended_undealt:
            return [(self.record.game, story(self.record, 0))]
        return list(steps_of(self.record))

    @property
    def _ended_undealt(self) -> bool:
        return self.record.header.is_dealing and self.record.game.is_over


def export(
    record: GameRecord,
    out: str,
    number: int | None,
    viewer: int | None,
    language: Language = ENGLISH,
) -> None:
    """Replace `out` as a whole, in the format that its ending names."""
    subject = Subject(record, language, number, ONLOOKER if viewer is None else viewer)
    files.replace(out, [exporter_for(out)(subject)])


def replay_page(
    record: GameRecord, language: Language = ENGLISH, standings: str | None = None
) -> str:
    """A web page that steps through the game, as an onlooker may see it.

    `standings` is the link back to a site's table.
    """
    return _html(Subject(record, language), standings).decode()


def svg_of(record: GameRecord, language: Language = ENGLISH) -> str:
    """The table as it stands."""
    return _svg(Subject(record, language)).decode()


def exporter_for(out: str) -> Callable[[Subject], bytes]:
    ending = os.path.splitext(out)[1].lower()
    if ending not in _FORMATS:
        known = listed(_FORMATS, either=True)
        raise UsageError(Message("export.unknown-ending", known=known)).in_file(out)
    return _FORMATS[ending]


def _svg(subject: Subject) -> bytes:
    from ..draw.pictures import svg

    game = subject.game
    scene = scene_of(game)
    title = title_of(subject.record.header)
    described = Message("export.described", title=title, status=View(game).status())
    return svg(shapes_of(scene), bounds([scene]), subject.language(described)).encode()


def _png(subject: Subject) -> bytes:
    from ..draw.raster import png

    scene = scene_of(subject.game)
    return png(shapes_of(scene), bounds([scene]))


def _gif(subject: Subject) -> bytes:
    from ..draw.raster import gif

    last = subject.game.number
    steps = [game for game, _ in subject.steps() if game.number <= last]
    if subject.number is not None:
        steps = steps[: [game.number for game in steps].index(last) + 1]
    scenes = [scene_of(game) for game in steps]
    return gif([shapes_of(scene) for scene in scenes], bounds(scenes))


def _html(subject: Subject, standings: str | None = None) -> bytes:
    from ..draw.replay import Heading, PageStep, game_page

    record, number = subject.record, subject.game.number
    steps = [
        PageStep(
            View(game, subject.viewer, uncovered=record.game.is_over), with_reasons(told, game)
        )
        for game, told in subject.steps()
    ]
    numbers = [step.view.game.number for step in steps]
    opens_at = None if subject.number is None else numbers.index(number)
    heading = Heading(title_of(record.header), list(_facts(record)), ruling_of(record), standings)
    return game_page(heading, steps, opens_at, subject.language).encode()


def _facts(record: GameRecord) -> Iterator[Text]:
    if event := record.header.tag("Event"):
        yield event
    if number := record.header.tag("Round"):
        yield Message("standings.round", round=number)
    if date := record.header.tag("Date"):
        try:
            yield Message("export.date", date=datetime.date.fromisoformat(date))
        except ValueError:
            yield date


_FORMATS = {".svg": _svg, ".png": _png, ".gif": _gif, ".html": _html}
