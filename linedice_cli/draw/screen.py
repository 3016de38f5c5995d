"""What a terminal shows of a game: its position, its story, its faults and the rules."""

from collections.abc import Iterator
from itertools import pairwise, zip_longest

from ..errors import Caution, IllegalMoveError, LineDiceError, NotationError, Place
from ..i18n import Message, Text, listed, sentences
from ..notation.parsed import Header
from ..notation.record import GameRecord
from ..rules.faces import FACE_WORDS, FACES, RIGHT, UP, Face, Move, Word
from ..rules.game import GameState, Hand, Player, Setup
from .diagram import diagram, least_height, lone_tile, scene_of, small_picture
from .text import COLUMNS, PLAIN, Drawn, Style, dice, filled, padded, printable, width_of, wrapped
from .view import Offer, View

COMPACT_LINES = 20
"""Of a terminal's 24, which leaves some for the last moves and a prompt."""

_NAME_COLUMN = 24
_FACE_COLUMN = 7
_OFFER_COLUMN = 26
_PICTURE_WIDTH = 5
# Over the columns of the hands: the letters, or words where the letters would mislead.
_HEADINGS = {
    Face.S: Message("heading.straight"),
    Face.X: Message("heading.cross"),
    Face.UL: Message("heading.up-left"),
    Face.UR: Message("heading.up-right"),
    Face.DL: Message("heading.down-left"),
    Face.DR: Message("heading.down-right"),
}


def position(
    view: View, style: Style = PLAIN, *, compact: bool = False, lines: int = COMPACT_LINES
) -> list[str]:
    """The diagram, the dice left, whose turn it is, and the legal moves.

    If `compact`, it gives up pictures and then the far parts of the table until it fits `lines`.
    """
    scene, status = scene_of(view.game), style.prose(view.status())
    moves = legal_moves(view, style)
    whole = [*diagram(scene, style), "", *hands(view, style), "", *status, *moves]
    if not compact or len(whole) <= lines:
        return whole
    rest = hands(view, style, compact=True) + status
    if least_height(scene) + len(rest + moves) > lines:
        moves = legal_moves(view, style, compact=True)
    rest += moves
    table = diagram(scene, style, height=max(lines - len(rest), 1))
    return table + ([""] if len(table + rest) < lines else []) + rest


def hands(view: View, style: Style = PLAIN, *, compact: bool = False) -> list[str]:
    """A table with a column for each face, under its picture, and a row for each player."""
    game = view.game
    seats = range(len(game.left))
    title, out = style.language(Message("hands.title")), style.language(Message("hands.out"))
    headings = [style.language(_HEADINGS[face]).split("\n") for face in FACES]
    widths = [max(_FACE_COLUMN, 1 + max(map(width_of, heading))) for heading in headings]
    names = [printable(game.name(seat)) for seat in seats]
    room = min(_NAME_COLUMN, COLUMNS - sum(widths) - width_of(f" = 00  {out}"))
    margin = max(width_of(title), min(2 + max(map(width_of, names)), room)) + 1
    lines = [title]
    if any(view.hand(seat) is not None for seat in seats):
        lines = [] if compact else _pictures(widths, " " * margin, style)
        rows = list(zip_longest(*headings, fillvalue=""))
        for number, row in enumerate(rows, 1):
            label = padded(title if number == len(rows) else "", margin)
            lines.append((label + _columns(row, widths)).rstrip())
    for seat, name in enumerate(names):
        hand, left = view.hand(seat), dice(game.left[seat])
        if hand is None:
            held = style.language(
                Message("hands.covered", dice=left) if game.setup.has_hands else left
            )
        else:
            counts = tuple(str(hand.get(face, "-")) for face in FACES)
            held = f"{_columns(counts, widths)}= {game.left[seat]}"
        held += "" if seat in game.active else f"  {out}"
        name = ("> " if seat == game.seat and not game.is_over else "  ") + name
        if width_of(name) >= margin:
            lines += [] if compact else wrapped(name, hanging="  ")
            name = _shortened(name, margin - 1) if compact else ""
        lines.append(padded(name, margin) + held)
    return lines


def _pictures(widths: list[int], indent: str, style: Style) -> list[str]:
    """The six faces side by side."""
    pictures = [small_picture(lone_tile(face), style) for face in FACES]
    gaps = [" " * (width - _PICTURE_WIDTH) for width in widths]
    return [
        Drawn(indent + "".join(map(str.__add__, row, gaps)).rstrip())
        for row in zip(*pictures, strict=True)
    ]


def _columns(texts: tuple[str, ...], widths: list[int]) -> str:
    """A number or letters under the middle of each picture, or a word under all of it."""
    return "".join(
        padded(text if width_of(text) > 2 else f"  {text}", width)
        for text, width in zip(texts, widths, strict=True)
    )


def _shortened(text: str, width: int) -> str:
    while width_of(text) > width - 3:
        text = text[:-1]
    return text + "..."


def legal_moves(view: View, style: Style = PLAIN, *, compact: bool = False) -> list[str]:
    """Each legal move with its picture, and what else the player to move may say."""
    if view.game.is_over:
        return []
    offers = view.offers()
    if offers is None:
        return style.prose(Message("moves.covered", name=view.game.name()))
    title = style.language(Message("moves.title") if offers else Message("moves.none"))
    options = view.spoken_options()
    if compact:
        brief = [style.language(_in_brief(offer)) for offer in offers]
        return filled([title, *brief, *(word for word, _ in options)], gap="  ")
    lines = [title, *_offer_blocks(offers, style)]
    for word, when in options:
        also = Message("moves.may-also-say", word=word, when=when)
        lines += style.prose(also if offers else Message("moves.may-say", word=word, when=when))
    return lines


def _in_brief(offer: Offer) -> Message:
    words = Message("moves.in-brief", move=str(offer.move), words=offer.words)
    return Message("moves.in-brief-losing", move=words) if offer.closes_loop else words


def _offer_blocks(offers: list[Offer], style: Style) -> list[str]:
    blocks = []
    for offer in offers:
        effect = Message("moves.closes-the-loop") if offer.closes_loop else offer.leads or ""
        caption = Message("moves.caption", move=str(offer.move), words=offer.words, effect=effect)
        picture = small_picture(lone_tile(offer.move.face, offer.leaving), style)
        blocks.append([*zip(picture, [*style.language(caption).split("\n"), "", ""], strict=False)])
    widths = (width_of(text) + 2 for block in blocks for _, text in block)
    column = max([_OFFER_COLUMN - _PICTURE_WIDTH - 1, *widths])
    per_row = max(COLUMNS // (column + _PICTURE_WIDTH + 1), 1)
    return [
        Drawn("".join(f"{die} {padded(text, column)}" for die, text in row).rstrip())
        for first in range(0, len(blocks), per_row)
        for row in zip(*blocks[first : first + per_row], strict=True)
    ]


def moves_explained(view: View, style: Style = PLAIN) -> list[str]:
    """The legal moves, and why not for the other faces in hand."""
    lines = style.prose(view.status()) + legal_moves(view, style)
    if any(offer.closes_loop for offer in view.offers() or ()):
        lines += style.prose(Message("moves.loop-loses"))
    if misfits := view.misfits():
        lines += ["", *style.prose(Message("moves.not-now"))]
        for _, reason in misfits:
            lines += style.prose(reason, indent="  ", hanging="  ")
    return lines


def all_faces(style: Style = PLAIN) -> list[str]:
    """The six faces side by side, over their names."""
    names = (Message("faces.caption", letters=f.value, words=w) for f, w in FACE_WORDS.items())
    return _captioned([style.language(name).split("\n") for name in names], style)


def keyed_faces(keys: str, hand: Hand | None, style: Style = PLAIN) -> list[str]:
    """The six faces over the key for each, its name, and how many of it `hand` holds."""
    columns = zip(keys, FACE_WORDS.values(), hand or [0] * len(FACES), strict=True)
    captions = [
        [f" [{key}]", style.language(name), style.language(dice(count)) if count else ""]
        for key, name, count in columns
    ]
    return _captioned(captions, style)


def _captioned(captions: list[list[str]], style: Style) -> list[str]:
    widths = [max(12, 2 + max(map(width_of, caption))) for caption in captions]
    rows = zip_longest(*captions, fillvalue="")
    names = [("  " + "".join(map(padded, row, widths))).rstrip() for row in rows]
    return _pictures(widths, "  ", style) + names


def table_turned(before: GameState, after: GameState) -> bool:
    """Whether the first curve came between the two, and has turned the row that lay before it."""
    row = before.table
    if row.heading or row.opening_curve or not row.dice or not after.table.heading:
        return False
    return after.table.dice[0][1].heading is not RIGHT


def title_of(header: Header) -> Message:
    return Message("story.title", names=listed(player.name for player in header.setup.players))


def status_of(record: GameRecord) -> Message:
    """Who won and how, or who is awaited."""
    if record.header.is_dealing and not record.game.is_over:
        return Message("status.dealing", name=record.game.name(record.next_seat))
    return View(record.game).status()


def ruling_of(record: GameRecord) -> Text | None:
    """Whom an organiser has let a finished game count for, and why."""
    if not (ruling := record.ruling):
        return None
    reason = ruling.reason and Message("ruling.reason", reason=ruling.reason)
    if ruling.awarded is None:
        return sentences(Message("ruling.void"), reason)
    if ruling.seat is None:
        return Message("ruling.no-player", name=ruling.awarded[:80])
    return sentences(Message("ruling.awarded", name=record.game.name(ruling.seat)), reason)


def trust_of(record: GameRecord) -> Text | None:
    """What the record gives no way to check, and for a sealed one that the rest holds."""
    game = record.game
    if not record.header.seal:
        return View(game).trusted()
    unsigned = []
    if forfeits := sum(turn.is_forfeit for turn in game.turns):
        unsigned.append(Message("trust.forfeits", count=forfeits))
    if record.cancelled is not None:
        unsigned.append(Message("trust.cancellation"))
    if game.is_result_alone:
        unsigned.append(Message("trust.result"))
    if record.ruling:
        unsigned.append(Message("trust.ruling"))
    if unsigned:
        return Message("trust.sealed-but", kinds=listed(unsigned))
    return Message("trust.sealed")


def story(record: GameRecord, first: int, last: int | None = None) -> list[Message]:
    """The turns from index `first` up to `last`, with their comments."""
    view = View(record.game)
    lines = []
    for count, turn in enumerate(record.game.turns[first:last], first + 1):
        lines += [view.told(turn), *_said(record, count)]
    return lines


def last_step(record: GameRecord) -> Message:
    """What `undo` would take back. The record must hold such a step."""
    if record.ends_off_the_table:
        return status_of(record)
    return View(record.game).told(record.game.turns[record.chosen()[-1]])


def is_comment(line: Message) -> bool:
    return line.id == "story.comment"


def news_since(before: GameState, after: GameRecord) -> list[Message]:
    return story(after, len(before.turns)) + _turning(before, after.game)


def latest_news(record: GameRecord, view: View) -> list[Message]:
    """The story from the last die of the game in `view`."""
    turns = view.game.turns
    laid = [index for index, turn in enumerate(turns) if isinstance(turn.entry, Move)]
    opening = _said(record, 0) if len(laid) < 2 else []
    return opening + story(record, laid[-1] if laid else 0, len(turns))


def steps_of(record: GameRecord) -> Iterator[tuple[GameState, list[Message]]]:
    """The game at its start and after each change on the table, with the story of that step."""
    record.require_dealt()
    turns = record.game.turns
    changes = [
        index
        for index, turn in enumerate(turns)
        if isinstance(turn.entry, Move) or turn.entry is Word.CHALLENGE
    ]
    before = record.game.before(0)
    opening = _said(record, 0)
    for first, last in pairwise([0, *changes, len(turns)]):
        game = record.game.copy() if last == len(turns) else record.game.before(last)
        yield game, opening + story(record, first, last) + _turning(before, game)
        before, opening = game, []


def _said(record: GameRecord, turn_count: int) -> list[Message]:
    return [Message("story.comment", text=text) for text in record.comments.get(turn_count, ())]


def _turning(before: GameState, after: GameState) -> list[Message]:
    return [Message("story.table-turned")] if table_turned(before, after) else []


def fault_lines(error: LineDiceError, style: Style = PLAIN, viewer: int | None = None) -> list[str]:
    """`FILE:LINE:COLUMN: error[CODE]: message`, the source line, and the game at that point."""
    first, *more = style.language(error.text).split("\n")
    heading = f"{_where(error.file, error.place)}error[{error.code}]: {first}"
    lines = [printable(line) for line in (heading, *more)]
    if error.place:
        # A template is best read right after the line that it is to replace.
        lines[1:1] = _source_line(error.place)
    if error.game and isinstance(error, IllegalMoveError | NotationError):
        view = View(error.game, viewer)
        lines += [
            "",
            *diagram(scene_of(error.game), style),
            "",
            *style.prose(view.status()),
        ]
        lines += legal_moves(view, style)
    return lines


def caution_lines(caution: Caution, file: str, style: Style = PLAIN) -> list[str]:
    words = style.language(caution.text)
    heading = f"{_where(file, caution.place)}warning[{caution.code}]: {words}"
    return [printable(heading), *_source_line(caution.place)]


def _where(file: str | None, place: Place | None) -> str:
    parts = [file, *((place.line, place.column) if place else ())]
    where = ":".join(str(part) for part in parts if part)
    return f"{where}: " if where else ""


def _source_line(place: Place) -> list[str]:
    if not place.excerpt.strip():
        return []
    before = printable(place.excerpt[: place.caret])
    after = printable(place.excerpt[place.caret :])
    room = COLUMNS - 4
    if len(before) + len(after) > room:
        before = before if len(before) <= room // 2 else "..." + before[3 - room // 2 :]
        room -= len(before)
        after = after if len(after) <= room else after[: room - 3] + "..."
    return [f"    {before}{after}", f"    {' ' * width_of(before)}^"]


def lesson(style: Style) -> list[str]:
    game = GameState(Setup((Player("Ann"), Player("Bob"))))
    for move in (Move(Face.X), Move(Face.S), Move(Face.UL, UP), Move(Face.DR)):
        game.play(move)
    return [
        *style.prose(Message("lesson.dice")),
        "",
        *all_faces(style),
        "",
        *style.prose(Message("lesson.play")),
        "",
        *style.prose(Message("lesson.writing")),
        "",
        *diagram(scene_of(game), style),
        "",
        *style.prose(Message("lesson.options")),
    ]
