"""What a mail says to its one reader: a game's letter, or a bulletin that belongs to no game."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from ...draw.diagram import Scene, lone_tile, scene_of
from ...draw.screen import is_comment, news_since, status_of, story, table_turned
from ...draw.text import dice, printable
from ...draw.view import ONLOOKER, Offer, View, with_reasons
from ...errors import IllegalMoveError
from ...i18n import Language, Message, Text, sentences
from ...notation.compare import PositionId, position_of
from ...notation.record import GameRecord, write
from ...notation.typed import parse_typed
from ...rules.faces import DIRECTION_WORDS, FACE_WORDS, Entry, Move, Word, arrow_of
from ...rules.game import GameState, Setup
from .. import marks
from ..marks import packed
from ..read.meaning import is_a_move
from .blocks import (
    Block,
    Choice,
    Drawing,
    Holding,
    Marker,
    Medium,
    Monospaced,
    Picture,
    Prose,
    RecordText,
    Tone,
)

# What the player to move may answer, as a letter offers it.


_WORDS: dict[Entry, Text] = {
    Word.OUT: Message("letter.word.out"),
    Word.RESIGN: Message("letter.word.resign"),
}


def choices_of(view: View, likely: Entry | None) -> list[Choice]:
    """Each reply is the entry in the notation. What `likely` may mean comes first."""
    game = view.game
    spoken = {parse_typed(word)[0]: when for word, when in view.spoken_options()}
    if not game.setup.has_hands:
        spoken.setdefault(Word.OUT, Message("letter.choice.out-on-trust"))
    if likely is Word.RESIGN:
        spoken[likely] = Message("letter.choice.resign")
    elif isinstance(likely, Move) and likely.like and _after(game, likely._replace(number=None)):
        bluff = Message("offer.bluff", like=FACE_WORDS[likely.like])
        spoken.setdefault(likely._replace(number=None), bluff)

    found = [(offer.move, _laying(game, offer)) for offer in view.offers() or ()] + [
        (entry, _saying(game, entry, when))
        for entry, when in spoken.items()
        if isinstance(entry, Move | Word)
    ]
    choices = [choice._replace(is_likely=_may_mean(likely, entry)) for entry, choice in found]
    return sorted(choices, key=lambda choice: not choice.is_likely)


def turns_the_table(game: GameState, move: Move) -> bool:
    after = _after(game, move)
    return after is not None and table_turned(game, after)


def _laying(game: GameState, offer: Offer) -> Choice:
    move, number = offer.move, game.number + 1
    letters, words = str(move), offer.words
    effect = Message("offer.closes-the-loop") if offer.closes_loop else None
    has_two_heads = len(game.table.heads()) > 1
    after = _after(game, move) if move.direction or has_two_heads else None
    if after and table_turned(game, after):
        effect = effect or Message("letter.choice.turns-the-table")

    to = DIRECTION_WORDS[offer.leaving]
    if move.direction and effect:
        label = Message(
            "letter.choice.directed-with-effect",
            number=number, letters=letters, words=words, to=to, effect=effect,
        )  # fmt: skip
    elif move.direction:
        label = Message(
            "letter.choice.directed", number=number, letters=letters, words=words, to=to
        )
    elif effect := effect or offer.leads:
        label = Message(
            "letter.choice.with-effect", number=number, letters=letters, words=words, effect=effect
        )
    else:
        label = Message("letter.choice.die", number=number, letters=letters, words=words)
    leads_to = scene_of(after) if after else None
    return Choice(label, f"{number}.{move}", lone_tile(move.face, offer.leaving), leads_to)


def _saying(game: GameState, entry: Entry, when: Message) -> Choice:
    reply, die = str(entry), None
    if isinstance(entry, Move):
        reply = f"{game.number + 1}.{entry}"
        die = lone_tile(entry.shown)._replace(arrow=arrow_of(entry.face, entry.shown))
    answer = _WORDS.get(entry, reply)
    return Choice(Message("letter.choice.said", answer=answer, meaning=when), reply, die)


def _after(game: GameState, move: Move) -> GameState | None:
    after = game.copy()
    try:
        after.play(move)
    except IllegalMoveError:
        return None
    return after


def _may_mean(likely: Entry | None, entry: Entry) -> bool:
    if not isinstance(likely, Move) or not isinstance(entry, Move):
        return likely is entry
    is_same_way = None in (likely.direction, entry.direction) or likely.direction is entry.direction
    return (likely.face, likely.like) == (entry.face, entry.like) and is_same_way


# What a letter tells somebody who has never played.


def introduction(writer: str, *, is_invited: bool) -> Message:
    if not is_invited:
        return Message("letter.introduction")
    return Message("letter.invitation", name=writer) if writer else Message("letter.invited")


def legend(scene: Scene, game: GameState) -> Text:
    """The marks in the picture, with what a first move needs to know of the rules."""
    return sentences(
        Message("letter.legend.head") if scene.heads else None,
        Message("letter.legend.dead-end") if scene.dead_end else None,
        Message("letter.legend.last") if any(tile.is_last for tile in scene.tiles) else None,
        Message("letter.legend.tail") if scene.tail else None,
        Message("letter.legend.arrow") if game.setup.bluff and not game.is_over else None,
    )


def rules(setup: Setup) -> Iterator[Prose]:
    yield Prose(Message("letter.rules.heading"), Tone.HEADING)
    yield Prose(Message("letter.rules.laying"))
    yield Prose(Message("letter.rules.faces"))
    yield Prose(Message("letter.rules.winning"))
    if setup.bluff:
        yield Prose(Message("letter.rules.bluff"))
    if setup.covered:
        yield Prose(Message("letter.rules.covered"))


# What a game's mail says to one reader: first what is new, the table and the moves.


class Letter(NamedTuple):
    record: GameRecord
    viewer: int
    """The reader's seat, or `ONLOOKER` for a referee."""
    language: Language
    writer: str = ""
    notices: tuple[Text, ...] = ()
    """Why this letter comes, in whole sentences."""
    teaches: bool = False
    likely: Entry | None = None
    """What the reader may have meant. The letter asks, and offers it first."""
    note: str = ""
    """The writer's own words."""
    due: datetime | None = None
    """The deadline of the player to move."""
    taken_back: PositionId | None = None
    """The letter asks to take back the move that led there."""
    is_ruling: bool = False
    """The referee has taken that move back already, and `note` says why."""
    take_back_is_told: bool = False
    """The notices tell of it, so only the marks are added."""
    key: str = ""
    """The reader's own reply key."""
    talk: tuple[tuple[str, str], ...] = ()
    """Who wrote what beside their moves."""
    passes_talk_on: bool = True
    pencil: Entry | None = None
    """The reader's own last move, which they may still withdraw or confirm."""
    pencil_of: str = ""
    """The other player who may still withdraw the last move."""
    asks_consent: tuple[str, Text] | None = None
    """Who wants to take back which move. The reader allows or refuses it."""
    names_round: bool = False
    """Whether the subject names the event and the round."""

    @property
    def view(self) -> View:
        return View(self.record.game, self.viewer, uncovered=self.is_over)

    @property
    def is_over(self) -> bool:
        return self.record.game.is_over

    @property
    def is_awaited(self) -> bool:
        return self.viewer == self.record.next_seat

    @property
    def hides_dice(self) -> bool:
        setup = self.record.header.setup
        return setup.covered and setup.has_hands and not self.is_over

    @property
    def shows_record(self) -> bool:
        """It stays out of sight if it would show covered dice, or turn one of its lines around."""
        lines = self.record_text().split("\n")
        return not self.hides_dice and all(printable(line) == line for line in lines)

    def record_text(self) -> str:
        """With its closing tag, or it would run on into what follows it."""
        return write(self.record if self.record.is_closed else self.record.copy())

    def blocks(self, medium: Medium) -> list[Block]:
        position = position_of(self.record)
        return [
            Marker(marks.top_line(position.game)),
            *_opening(self),
            *(_deal if self.record.header.is_dealing else _position)(self, medium),
            *_record(self, medium),
            Marker(marks.bottom_line(position, self.taken_back)),
        ]


def _opening(letter: Letter) -> Iterator[Block]:
    writer = letter.writer
    if letter.taken_back and not letter.take_back_is_told:
        asker = writer or Message("letter.the-sender")
        yield Prose(Message("letter.take-back", name=asker), Tone.NOTICE)
    yield from (Prose(notice, Tone.NOTICE) for notice in letter.notices if notice)
    if letter.teaches:
        is_invited = letter.viewer != ONLOOKER and not letter.is_over
        yield Prose(introduction(writer, is_invited=is_invited))
    if not (letter.teaches and letter.is_awaited):
        yield Prose(_headline(letter), Tone.HEADLINE)
    if note := " ".join(letter.note.split()):
        said = Message("letter.note", name=writer or Message("letter.the-sender"), text=note)
        yield Prose(said, Tone.SAID)


def _headline(letter: Letter) -> Text:
    if letter.is_awaited:
        return Message("letter.your-turn", name=letter.record.game.name(letter.viewer))
    return status_of(letter.record)


def _deal(letter: Letter, _medium: Medium) -> Iterator[Block]:
    if letter.is_over:
        yield from map(Prose, story(letter.record, 0))
        return
    if letter.is_awaited:
        yield Prose(Message("letter.sealed.not-dealt", name=letter.record.game.name(letter.viewer)))
        yield _by_program(letter, f"join {letter.record.header.id}")
    yield from _deadline(letter)
    if letter.teaches:
        yield from rules(letter.record.header.setup)


def _position(letter: Letter, medium: Medium) -> Iterator[Block]:
    scene = scene_of(letter.record.game)
    earlier, latest = _recent_story(letter.record)
    has_table = bool(scene.tiles or scene.heads)
    has_picture = has_table and medium.is_html
    explained = Prose(legend(scene, letter.record.game), Tone.SMALL)

    yield from () if letter.teaches else latest
    yield from [Picture(scene)] if has_table else ()
    yield from [explained] if letter.teaches and has_picture else ()
    yield from latest if letter.teaches else ()
    yield from _turn(letter, medium)
    if letter.teaches and not letter.is_over:
        yield from rules(letter.record.header.setup)
    if event := letter.record.header.tag("Event"):
        yield Prose(Message("letter.event", event=event))
    yield from _hands(letter)
    if has_picture:
        yield from (Prose(Message("letter.table-as-text"), Tone.HEADING), Drawing(scene))
    if earlier:
        yield from (Prose(Message("letter.before-that"), Tone.HEADING), *earlier)
    yield from _other_replies(letter)


def _recent_story(record: GameRecord) -> tuple[list[Prose], list[Prose]]:
    """The last chosen turn, and the round before it, which reaches back to the reader's own."""
    chosen = record.chosen()
    shown = chosen[-len(record.header.setup.players) :]
    first, last = (0 if shown == chosen else shown[0]), (chosen[-1] if chosen else 0)
    earlier, latest = story(record, first, last), news_since(record.game.before(last), record)
    if not chosen:
        latest = story(record, 0)
    if first == 0:
        opening = [Message("story.comment", text=text) for text in record.comments.get(0, ())]
        earlier, latest = (opening + earlier, latest) if last else (earlier, opening + latest)

    def told(lines: list[Message]) -> list[Prose]:
        lines = with_reasons(lines, record.game)
        return [Prose(line, Tone.SAID if is_comment(line) else Tone.PLAIN) for line in lines]

    return told(earlier), told(latest)


def _turn(letter: Letter, medium: Medium) -> Iterator[Block]:
    record, game = letter.record, letter.record.game
    if letter.is_over:
        return
    if not letter.is_awaited:
        yield Prose(Message("letter.nothing-to-do", name=game.name()))
        yield from _deadline(letter)
        return
    if letter.teaches:
        yield Prose(_headline(letter), Tone.HEADLINE)
    yield from _deadline(letter)
    has_buttons = medium.has_buttons and not record.header.seal
    yield Prose(Message("letter.tap") if has_buttons else Message("letter.legal-moves"))
    answer_line = marks.answer_line(position_of(record))
    choices = choices_of(letter.view, letter.likely)
    turns = any(turns_the_table(game, move) for move in game.legal_moves() if move.direction)
    first_curve = next((choice for choice in choices if choice.leads_to and turns), None)
    for choice in choices:
        if choice is first_curve:
            yield Prose(Message("letter.first-curve"), Tone.SMALL)
        reply = None if record.header.seal else f"{choice.reply}\r\n\r\n{answer_line}\r\n"
        yield choice._replace(reply=reply)
    if record.header.seal:
        yield _by_program(letter, f"move {record.header.id} MOVE")
    else:
        yield Prose(Message("letter.or-reply") if has_buttons else Message("letter.reply"))


def _by_program(letter: Letter, command: str) -> Prose:
    name = letter.record.game.name(letter.record.next_seat)
    return Prose(Message("letter.sealed.how", name=name, command=f"linedice {command} --send"))


def _deadline(letter: Letter) -> Iterator[Block]:
    if letter.due and letter.is_awaited:
        yield Prose(Message("letter.your-deadline", due=letter.due))
    elif letter.due:
        name = letter.record.game.name(letter.record.next_seat)
        yield Prose(Message("letter.deadline", name=name, due=letter.due))


def _hands(letter: Letter) -> Iterator[Block]:
    view, game = letter.view, letter.record.game
    if game.is_result_alone:
        return
    yield Prose(Message("letter.dice-left"), Tone.HEADING)
    for seat, left in enumerate(game.left):
        name: Text = game.name(seat)
        if seat not in game.active:
            name = Message("letter.hand.out", name=name)
        elif seat == letter.viewer:
            name = Message("letter.hand.yours", name=name)
        hand = view.hand(seat)
        if hand is None and game.setup.has_hands:
            yield Holding(name, Message("letter.hand.covered", count=left))
        else:
            yield Holding(name, hand or (dice(left) if left else Message("letter.hand.empty")))


def _other_replies(letter: Letter) -> Iterator[Block]:
    """Each word stands in the middle of its sentence, so that no line is a request."""
    header, game = letter.record.header, letter.record.game
    if header.seal or letter.is_over or letter.viewer not in game.active:
        return
    has_limit = header.time_limit is not None
    could_plan = letter.is_awaited and len(game.active) == 2 and game.left[letter.viewer] > 1
    plan = Message("letter.hint.plan", theirs=game.number + 2, mine=game.number + 3)
    yield Prose(
        sentences(
            Message("letter.hint.resign-and-undo"),
            Message("letter.hint.away") if has_limit else None,
            plan if could_plan and not letter.teaches else None,
        ),
        Tone.SMALL,
    )


def _record(letter: Letter, medium: Medium) -> Iterator[Block]:
    text, is_shown = letter.record_text(), letter.shows_record
    if letter.is_over and is_shown:
        yield Prose(Message("letter.record.finished"), Tone.SMALL)
        yield RecordText(text)
    elif medium.is_pasted:
        yield Prose(Message("letter.record.pasted"), Tone.SMALL)
        yield RecordText(text if is_shown else packed(text))
    elif is_shown:
        yield Prose(Message("letter.record.here"), Tone.SMALL)
        yield RecordText(text)
    elif letter.hides_dice:
        yield Prose(Message("letter.record.covered"), Tone.SMALL)
    else:
        yield Prose(Message("letter.record.attached"), Tone.SMALL)


# A mail that belongs to no game, such as a club's answer or a puzzle.


class Bulletin(NamedTuple):
    subject: Text
    language: Language
    paragraphs: tuple[Text, ...]
    table: tuple[str, ...] = ()
    """Lines to be set in a monospaced font."""
    position: GameState | None = None
    links: tuple[tuple[Text, str], ...] = ()
    """Each button's label, and the text of the mail that a tap on it opens."""
    asks_for_a_move: bool = False
    """Whether the position comes with its hands and legal moves."""
    key: str = ""
    """The reader's own reply key."""

    def blocks(self, medium: Medium) -> list[Block]:
        scene = scene_of(self.position) if self.position else None
        blocks: list[Block] = [Prose(paragraph) for paragraph in self.paragraphs]
        blocks += [Picture(scene)] if scene else []
        blocks += [Monospaced(self.table)] if self.table else []
        if self.position and self.asks_for_a_move:
            blocks += self._question(self.position, medium)
        for label, reply in self.links:
            typed = Message("letter.link-as-text", label=label, reply=" ".join(reply.split()))
            label = label if medium.has_buttons else typed
            # A bulletin has no markers, so a quote of it must not read as a move in some game.
            if is_a_move(self.language(label)):
                label = Message("letter.option", label=label)
            blocks.append(Choice(label, reply))
        if scene and medium.is_html:
            blocks += [Prose(Message("letter.table-as-text"), Tone.HEADING), Drawing(scene)]
        return blocks

    def _question(self, game: GameState, medium: Medium) -> Iterator[Block]:
        yield Prose(Message("letter.dice-left"), Tone.HEADING)
        for seat in game.active:
            yield Holding(game.name(seat), View(game).hand(seat) or Message("letter.hand.empty"))
        yield Prose(Message("letter.tap") if medium.has_buttons else Message("letter.legal-moves"))
        moves = {f"{game.number + 1}.{move}" for move in game.legal_moves()}
        for choice in choices_of(View(game), None):
            # With no position to mark it as tapped, `UL` would have two readings in German.
            typed = self.language(choice.label).partition("(")[0].strip()
            yield from [choice._replace(reply=typed)] if choice.reply in moves else ()
        yield Prose(Message("desk.puzzle-reply"))
