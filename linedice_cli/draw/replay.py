"""One self-contained web page that steps through a game. Without scripts it shows one step."""

from typing import NamedTuple

from ..i18n import Language, Message, Text, listed
from ..rules.faces import FACE_WORDS, FACES
from .diagram import lone_tile, scene_of
from .pictures import (
    DIE,
    ONE_DIE,
    TABLE,
    Box,
    bounds,
    cells_of,
    elements,
    shapes_of,
    tile_shapes,
    view_box,
)
from .screen import is_comment
from .text import dice
from .view import View, why_out
from .web import rendered


class PageStep(NamedTuple):
    view: View
    story: list[Message]


class Heading(NamedTuple):
    title: Text
    facts: list[Text]
    """The event, the round and the date."""
    ruling: Text | None
    standings: str | None
    """The link to the table of the site that the page belongs to."""


class _Picture(NamedTuple):
    box: Box
    head: tuple[int, int]
    drawing: str


class _Hand(NamedTuple):
    kind: str
    name: Text
    counts: list[int | str]
    left: Message


class _Shown(NamedTuple):
    """A step as the page has it."""

    picture: _Picture | None
    status: Message
    told: list[tuple[str, Message]]
    """Each line with its kind."""
    hands: list[_Hand]
    outs: list[Message]
    """Why players are out, where `told` does not say so."""


def game_page(
    heading: Heading, steps: list[PageStep], opens_at: int | None, language: Language
) -> str:
    """Without `opens_at` the page starts at the first die, or without scripts at the last step."""
    first = int(len(steps) > 1 and opens_at != 0 and not steps[0].view.game.table.dice)
    if first:
        # An empty table is nothing to look at, and what was said before it goes with the die.
        steps = [steps[1]._replace(story=steps[0].story + steps[1].story), *steps[2:]]
    return rendered(
        "replay.html",
        language,
        **heading._asdict(),
        steps=list(map(_shown, steps)),
        first=first,
        has_open_ends=steps[0].view.game.setup.open_ends,
        has_dice=any(step.view.game.table.dice for step in steps),
        opens_at=None if opens_at is None else opens_at - first,
        faces=FACE_WORDS if steps[0].view.game.setup.has_hands else {},
        drawings={face: elements(tile_shapes(lone_tile(face))) for face in FACES},
        one_die=view_box(ONE_DIE),
        view_box=view_box,
        table_colour=TABLE,
    )


def _shown(step: PageStep) -> _Shown:
    view, game, scene = step.view, step.view.game, scene_of(step.view.game)
    picture = None
    if scene.tiles or scene.heads:
        x, y = cells_of(scene)[-1]
        picture = _Picture(bounds([scene]), (x * DIE, y * DIE), elements(shapes_of(scene)))
    seats = () if game.is_result_alone else range(len(game.left))
    gone = {why_out(game, seat): game.name(seat) for seat in seats if seat not in game.active}
    story = step.story
    if len(at_once := [line for line in story if line in gone]) > 1:
        # On a phone, a reason for each would crowd out the rest.
        names = listed(gone[line] for line in at_once)
        story = [line for line in story if line not in gone] + [
            Message("page.all-out", names=names)
        ]
    told = [("said" if is_comment(line) else "", line) for line in story]
    told += [("", Message("page.dead-end"))] if scene.dead_end else []
    told.insert(0 if game.is_over else len(told), ("status", view.status()))
    hands = [_hand(view, seat) for seat in seats]
    return _Shown(picture, view.status(), told, hands, [why for why in gone if why not in story])


def _hand(view: View, seat: int) -> _Hand:
    game, hand = view.game, view.hand(seat)
    faces = FACES if game.setup.has_hands else ()
    counts: list[int | str] = ["?" if hand is None else hand.get(face, "-") for face in faces]
    if seat not in game.active:
        return _Hand(
            "out", Message("page.out", name=game.name(seat)), counts, dice(game.left[seat])
        )
    kind = "next" if seat == game.seat and not game.is_over else "in"
    return _Hand(kind, game.name(seat), counts, dice(game.left[seat]))
