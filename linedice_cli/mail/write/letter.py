"""What a mail says to its one reader: a game's letter, or a bulletin that belongs to no game."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from ...draw.diagram import Scene, scene_of
from ...draw.screen import is_comment, news_since, ruling_of, status_of, story
from ...draw.text import dice, printable
from ...draw.view import ONLOOKER, View, with_reasons
from ...i18n import Language, Message, Text, listed, sentences
from ...notation.compare import PositionId, position_of
from ...notation.record import GameRecord, write
from ...rules.faces import Entry, Move, Word
from ...rules.game import Ending, GameState, Setup
from .. import marks
from ..read.reply import tap_text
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
from .bodies import picture_crop
from .choices import button, called, options_of, turns_the_table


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
    def reader(self) -> str | None:
        return None if self.viewer == ONLOOKER else self.record.game.name(self.viewer)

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
            *_opening(self, medium),
            *(_deal if self.record.header.is_dealing else _position)(self, medium),
            *_record(self, medium),
            *([Marker(marks.key_line(self.key))] if self.key else []),
            Marker(marks.bottom_line(position, self.taken_back)),
        ]


def occasion(event: str, round_number: str | None) -> Text:
    return Message("letter.round", event=event, number=round_number) if round_number else event


def _opening(letter: Letter, medium: Medium) -> Iterator[Block]:
    """Why the letter comes, and what it wants of its reader."""
    writer = letter.writer or Message("letter.the-sender")
    if letter.taken_back and not letter.take_back_is_told:
        asked = Message("letter.take-back", name=writer)
        yield Prose(Message("letter.take-back-ruled") if letter.is_ruling else asked, Tone.NOTICE)
    if letter.is_ruling:
        yield from _words_of(Message("letter.reason"), letter.note)
    yield from (Prose(_to_the_reader(letter, text), Tone.NOTICE) for text in letter.notices if text)
    yield from _did_you_mean(letter)
    if letter.teaches:
        is_invited = letter.viewer != ONLOOKER and not letter.is_over
        opponents = _opponents(letter) if is_invited else None
        yield Prose(sentences(_introduction(letter.writer, is_invited=is_invited), opponents))
    if letter.asks_consent:
        yield from _consent(letter, *letter.asks_consent, medium)
    if letter.pencil:
        yield from _pencil(letter, letter.pencil, medium)
    if ruling := ruling_of(letter.record):
        yield Prose(ruling, Tone.NOTICE)
    if not (letter.teaches and letter.is_awaited):
        yield _headline(letter)
    if not letter.is_ruling:
        yield from _words_of(Message("letter.talk", name=writer), letter.note)


def _headline(letter: Letter) -> Prose:
    """How a game has ended is left to its story, so that it is told once."""
    record, outcome = letter.record, letter.record.game.outcome
    if letter.is_awaited:
        return Prose(Message("letter.your-turn", name=letter.reader or ""), Tone.HEADLINE)
    if not letter.is_over and not record.header.is_dealing:
        waiting = Message("letter.their-turn", name=record.game.name())
        return Prose(waiting, Tone.PLAIN if letter.asks_consent else Tone.HEADLINE)
    if not outcome or outcome.ending is Ending.UNRECORDED:
        return Prose(status_of(record), Tone.HEADLINE)
    winner = record.game.name(outcome.winner)
    if record.ruling:
        return Prose(Message("letter.won-as-played", name=winner))
    result = Message("letter.wins", name=winner)
    if outcome.ending is Ending.SABOTAGE:
        result = Message("letter.wins-by-sabotage", name=winner)
    is_mine = outcome.winner == letter.viewer and not letter.pencil_of
    praise = Message("letter.congratulations") if is_mine else None
    return Prose(sentences(result, praise), Tone.HEADLINE)


def _words_of(source: Message, words: str) -> Iterator[Prose]:
    if words.strip():
        yield from (Prose(source), Prose(words, Tone.SAID))


def _did_you_mean(letter: Letter) -> Iterator[Prose]:
    """Only where a yes would name one legal move."""
    if not (letter.likely and letter.is_awaited) or letter.record.header.seal:
        return
    options = options_of(letter.view, letter.language, letter.likely)
    match [entry for entry, choice in options if choice.is_likely]:
        case [Word.RESIGN]:
            question = Message("letter.did-you-mean-to-resign")
        case [entry]:
            question = Message("letter.did-you-mean", move=called(entry))
        case _:
            return
    yield Prose(sentences(question, Message("letter.say-yes")), Tone.NOTICE)


def _consent(letter: Letter, name: str, move: Text, medium: Medium) -> Iterator[Block]:
    yield Prose(Message("letter.consent", name=name, move=move), Tone.HEADLINE)
    yield _request(letter, Message("letter.consent.allow"), "allow", medium)
    yield _request(letter, Message("letter.consent.refuse"), "refuse", medium)
    yield Prose(Message("letter.consent.how"), Tone.SMALL)


def _pencil(letter: Letter, entry: Entry, medium: Medium) -> Iterator[Block]:
    if isinstance(entry, Move):
        entry = entry._replace(number=letter.record.game.number)
    until = Message("letter.pencil.for-a-day") if letter.is_over else Message("letter.pencil.until")
    yield Prose(sentences(Message("letter.pencil", move=called(entry)), until), Tone.NOTICE)
    yield _request(letter, Message("letter.pencil.withdraw"), "undo", medium)
    yield _request(letter, Message("letter.pencil.confirm"), "confirm", medium)


def _request(letter: Letter, label: Message, what: str, medium: Medium) -> Choice:
    language = letter.language
    return _linked(letter, button(label, tap_text(what, language), medium, language))


def _linked(letter: Letter, choice: Choice) -> Choice:
    """A tap quotes nothing, so what it writes must say which position it answers, and for whom."""
    if letter.record.header.seal:
        return choice._replace(reply=None)
    mark = marks.answer_line(position_of(letter.record), letter.key)
    return choice._replace(reply=f"{choice.reply}\n\n{mark}\n")


def _to_the_reader(letter: Letter, text: Text) -> Text:
    """What is told of the reader in the third person, said to them."""
    if isinstance(text, str) or letter.reader is None:
        return text
    facts = text.arguments
    if facts.get("bluffer") == letter.reader:
        return Message("letter.you.were-challenged", name=facts["name"], number=facts["number"])
    if letter.reader not in (facts.get("name"), facts.get("names")):
        return text
    match text.id:
        case "story.laid":
            return Message("letter.you.laid", die=facts["die"])
        case "story.challenged":
            number, bluffer = facts["number"], facts["bluffer"]
            return Message("letter.you.challenged", number=number, bluffer=bluffer)
        case "out.none-fits":
            return Message("letter.you.none-fits", faces=facts["faces"])
        case "out.bluff-caught":
            return Message("letter.you.bluff-caught", number=facts["number"])
        case "notice.away":
            return Message("letter.you.are-away", until=facts["until"])
        case "notice.entered-for":
            return Message("letter.you.entered-for", writer=facts["writer"])
    return _SAID_TO_THE_READER.get(text.id, text)


_SAID_TO_THE_READER = {
    "story.resigned": Message("letter.you.resigned"),
    "story.forfeited": Message("letter.you.forfeited"),
    "out.no-dice": Message("letter.you.no-dice"),
    "out.dead-end": Message("letter.you.dead-end"),
    "letter.closed-the-loop": Message("letter.you.closed-the-loop"),
    "notice.reminder": Message("letter.you.reminder"),
    "notice.forfeit-lifted": Message("letter.you.forfeit-lifted"),
    "notice.left-the-tournament": Message("letter.you.left-the-tournament"),
    "clock.time-is-up": Message("letter.you.time-is-up"),
    "notice.back": Message("letter.you.are-back"),
    "notice.entered-by-referee": Message("letter.you.entered-by-referee"),
}


def _deal(letter: Letter, _medium: Medium) -> Iterator[Block]:
    if letter.is_over:
        yield from (Prose(_to_the_reader(letter, line)) for line in story(letter.record, 0))
        return
    if letter.is_awaited:
        yield Prose(Message("letter.sealed.not-dealt"))
        yield _by_program(f"join {letter.record.header.id}")
    yield from _deadline(letter)
    if letter.teaches:
        yield from _rules(letter.record.header.setup)


def _position(letter: Letter, medium: Medium) -> Iterator[Block]:
    header, scene = letter.record.header, scene_of(letter.record.game)
    earlier, latest = _recent_story(letter)
    latest += _after_the_news(letter)
    has_table = bool(scene.tiles or scene.heads)
    has_picture = has_table and medium.is_html

    yield from () if letter.teaches else latest
    yield from [Picture(scene)] if has_table else ()
    if letter.teaches and has_picture:
        yield Prose(_legend(scene, letter.record.game), Tone.SMALL)
    yield from latest if letter.teaches else ()
    yield from _turn(letter, medium)
    if has_picture:
        yield from (Prose(Message("letter.table-as-text"), Tone.HEADING), Drawing(scene))
    if letter.teaches and not letter.is_over:
        yield from _rules(header.setup)
    yield from _hands(letter)
    if earlier:
        yield from (Prose(Message("letter.before-that"), Tone.HEADING), *earlier)
    if event := header.tag("Event"):
        yield Prose(Message("letter.event", event=occasion(event, header.tag("Round"))), Tone.SMALL)
    yield from _other_replies(letter)


def _recent_story(letter: Letter) -> tuple[list[Prose], list[Prose]]:
    """The last chosen turn, and the round before it, which reaches back to the reader's own."""
    record, game = letter.record, letter.record.game
    chosen = record.chosen()
    shown = chosen[-len(record.header.setup.players) :]
    first, last = (0 if shown == chosen else shown[0]), (chosen[-1] if chosen else 0)
    earlier, latest = story(record, first, last), news_since(game.before(last), record)
    if not chosen:
        latest = story(record, 0)
    if first == 0:
        opening = [Message("story.comment", text=text) for text in record.comments.get(0, ())]
        earlier, latest = (opening + earlier, latest) if last else (earlier, opening + latest)
    if game.outcome and game.outcome.ending is Ending.LOOP:
        latest.append(Message("letter.closed-the-loop", name=game.name(game.turns[-1].seat)))

    def told(lines: list[Message]) -> list[Prose]:
        return [
            Prose(line, Tone.SAID) if is_comment(line) else Prose(_to_the_reader(letter, line))
            for line in with_reasons(lines, game)
        ]

    return told(earlier), told(latest)


def _after_the_news(letter: Letter) -> Iterator[Prose]:
    game = letter.record.game
    has_forfeited = any(turn.is_forfeit and turn.seat == letter.viewer for turn in game.turns)
    was_heard = letter.record.ruling or Message("notice.passed-to-organiser") in letter.notices
    if has_forfeited and letter.record.header.referee and not was_heard:
        yield Prose(Message("letter.hint.protest"))
    for name, words in letter.talk:
        yield from _words_of(Message("letter.talk", name=name), words)
    if letter.pencil_of and letter.is_over:
        yield Prose(Message("letter.pencil.their-ending", name=letter.pencil_of), Tone.NOTICE)
    elif letter.pencil_of:
        yield Prose(Message("letter.pencil.theirs", name=letter.pencil_of), Tone.SMALL)


def _turn(letter: Letter, medium: Medium) -> Iterator[Block]:
    record = letter.record
    if letter.is_over:
        return
    if not letter.is_awaited:
        yield from () if letter.asks_consent else [Prose(Message("letter.nothing-to-do"))]
        yield from _deadline(letter)
        return
    if letter.teaches:
        yield _headline(letter)
    yield from _deadline(letter)
    has_buttons = medium.has_buttons and not record.header.seal
    yield from _moves(letter, has_buttons=has_buttons)
    if record.header.seal:
        yield _by_program(f"move {record.header.id} MOVE")
    else:
        yield Prose(Message("letter.or-reply") if has_buttons else Message("letter.reply"))
        yield from _talk_is_passed_on(letter)


def _moves(letter: Letter, *, has_buttons: bool) -> Iterator[Block]:
    game = letter.record.game
    options = options_of(letter.view, letter.language, letter.likely)
    yield Prose(Message("letter.tap") if has_buttons else Message("letter.legal-moves"))
    turns = any(turns_the_table(game, move) for move in game.legal_moves() if move.direction)
    first_curve = next((choice for _, choice in options if choice.leads_to and turns), None)
    for _, choice in options:
        if choice is first_curve:
            yield Prose(Message("letter.first-curve"), Tone.SMALL)
        yield _linked(letter, choice)


def _talk_is_passed_on(letter: Letter) -> Iterator[Block]:
    if letter.passes_talk_on:
        yield Prose(Message("letter.talk-is-passed-on"), Tone.SMALL)


def _by_program(command: str) -> Prose:
    return Prose(Message("letter.sealed.how", command=f"linedice {command} --send"))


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
        if seat not in game.active and not letter.is_over:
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
    yield from () if letter.is_awaited else _talk_is_passed_on(letter)
    has_moved = any(turn.seat == letter.viewer and not turn.forced for turn in game.turns)
    yield Prose(
        sentences(
            Message("letter.hint.resign"),
            Message("letter.hint.undo") if has_moved and not letter.pencil else None,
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
        yield RecordText(text if is_shown else marks.packed(text))
    elif is_shown:
        yield Prose(Message("letter.record.here"), Tone.SMALL)
        yield RecordText(text)
    elif letter.hides_dice:
        yield Prose(Message("letter.record.covered"), Tone.SMALL)
    else:
        yield Prose(Message("letter.record.attached"), Tone.SMALL)


def _introduction(writer: str, *, is_invited: bool) -> Message:
    if not is_invited:
        return Message("letter.introduction")
    return Message("letter.invitation", name=writer) if writer else Message("letter.invited")


def _opponents(letter: Letter) -> Message | None:
    """Unless the one who invites is the only one."""
    names = [one.name for one in letter.record.header.setup.players if one.name != letter.reader]
    return None if names == [letter.writer] else Message("letter.opponents", names=listed(names))


def _legend(scene: Scene, game: GameState) -> Text:
    """The marks in the picture, with what a first move needs to know of the rules."""
    scene = picture_crop(scene).of(scene)
    return sentences(
        Message("letter.legend.head") if scene.heads else None,
        Message("letter.legend.dead-end") if scene.dead_end else None,
        Message("letter.legend.last") if any(tile.is_last for tile in scene.tiles) else None,
        Message("letter.legend.tail") if scene.tail else None,
        Message("letter.legend.arrow") if game.setup.bluff and not game.is_over else None,
    )


def _rules(setup: Setup) -> Iterator[Prose]:
    yield Prose(Message("letter.rules.heading"), Tone.HEADING)
    meeting = (
        Message("letter.rules.open-ends") if setup.open_ends else Message("letter.rules.edges")
    )
    yield Prose(sentences(Message("letter.rules.laying"), meeting, Message("letter.rules.out")))
    yield Prose(Message("letter.rules.faces"))
    yield Prose(Message("letter.rules.winning"))
    if setup.bluff:
        yield Prose(Message("letter.rules.bluff"))
    if setup.covered:
        yield Prose(Message("letter.rules.covered"))


class Bulletin(NamedTuple):
    """A mail that belongs to no game, such as a club's answer or a puzzle."""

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
        blocks += [self._linked(button(*link, medium, self.language)) for link in self.links]
        if scene and medium.is_html:
            blocks += [Prose(Message("letter.table-as-text"), Tone.HEADING), Drawing(scene)]
        return blocks + ([Marker(marks.key_line(self.key))] if self.key else [])

    def _question(self, game: GameState, medium: Medium) -> Iterator[Block]:
        yield Prose(Message("letter.dice-left"), Tone.HEADING)
        for seat in game.active:
            yield Holding(game.name(seat), View(game).hand(seat) or Message("letter.hand.empty"))
        yield Prose(Message("letter.tap") if medium.has_buttons else Message("letter.legal-moves"))
        for entry, choice in options_of(View(game), self.language, in_words=True):
            yield from [self._linked(choice)] if isinstance(entry, Move) and not entry.like else ()
        yield Prose(Message("desk.puzzle-reply"))

    def _linked(self, choice: Choice) -> Choice:
        mark = marks.answer_line(None, self.key)
        return choice._replace(reply=f"{choice.reply}\n\n{mark}\n") if mark else choice
