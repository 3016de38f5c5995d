"""What the sender's own text asks for. A needless question is better than a wrong move."""

import re
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from ...i18n import Message
from ...notation.parsed import Comment, Item
from ...notation.record import GameRecord
from ...rules.faces import Entry, Move
from ...rules.game import GameState, folded
from . import wishes
from .answer import answer_in
from .envelope import Envelope
from .mentions import is_same
from .on_the_table import after, is_recorded, told, two_readings
from .own_text import OwnText
from .talk import Talk

__all__ = ["Meaning", "Situation", "is_a_move", "is_same", "meaning_of"]

# Far more than any answer has. Beyond it the text is asked about without a close look.
_MOST_MENTIONS = 300
_NOT_TYPED_IN_SUBJECT = re.compile(r"^(?:\w{2,3}: )+|(?i:line ?dice)(?:.*\]|:)?")


class Situation(NamedTuple):
    game: GameState | None = None
    """At the position that the mail answers."""
    sender: str | None = None
    """The sender's name as a player."""
    language: str = "en"
    record: GameRecord | None = None
    """My copy at the position answered."""
    told: tuple[str, ...] = ()
    """The notes and the others' talk that our recent letters to the sender carried."""
    offered: Entry | None = None
    """Our open "Did you mean ...?"."""
    endings: frozenset[str] = frozenset()
    """Those of this sender's earlier mail."""


class Meaning(NamedTuple):
    items: tuple[Item, ...] = ()
    """The sure and undoubted answer. Whether it is legal, and whose turn it is, is not judged."""
    doubt: Message | None = None
    """Why something that may be a move is not played."""
    likely: Entry | None = None
    names_a_move: bool = False
    """Whether the text is about a game even if nothing else says so."""
    has_more: bool = False
    """Whether anything was written beside the move."""
    wants_undo: bool = False
    away: int | None = None
    """Days of holiday; 0 ends one."""
    plans: tuple[tuple[Entry, ...], ...] = ()
    plan_doubt: Message | None = None
    """Why plans under a sure move are not kept."""
    hesitates: bool = False
    """Whether the text has words of second thoughts."""
    is_pencil: bool = False
    talk: str = ""
    ending: str = ""
    says: bool | None = None
    allows: bool | None = None
    cancels_plans: bool = False
    wants_rematch: bool = False

    @property
    def entries(self) -> list[Entry]:
        return [item for item in self.items if not isinstance(item, Comment)]


def meaning_of(envelope: Envelope, situation: Situation) -> Meaning:
    own = envelope.own
    if envelope.is_automatic or envelope.is_from_linedice:
        return Meaning(has_more=bool(own.lines))
    meaning = _of_text(own, envelope, situation)
    if own.other:
        meaning = _reconciled(meaning, _of_text(own.other, envelope, situation))
    if envelope.looks_automatic:
        return _doubted(meaning, Message("reply.looks-automatic"))
    if own.is_cut or (own.other and own.other.is_cut):
        return _doubted(meaning, Message("reply.too-long"))
    is_wish = meaning.wants_undo or meaning.plans or meaning.away is not None
    return (
        meaning
        if meaning.items or meaning.doubt or is_wish
        else _hinted(meaning, envelope, situation)
    )


@lru_cache(maxsize=4096)
def is_a_move(line: str) -> bool:
    """Whether the line, if it were all that somebody wrote, would be played."""
    return bool(_of_text(OwnText.of([line]), Envelope(), Situation()).items)


def _of_text(own: OwnText, envelope: Envelope, situation: Situation) -> Meaning:
    game, sender, language = situation[:3]
    players = [player.name for player in game.setup.players] if game else []
    others = [name for name in players if folded(name) != folded(sender or "")]
    senders = [sender or "", envelope.sender_name]
    talk = Talk(own, senders, others)
    if sum(len(line.mentions) + len(line.comments) for line in talk.lines) > _MOST_MENTIONS:
        return Meaning(doubt=Message("reply.too-long"), has_more=True)
    plans, holiday = wishes.plans_in(talk), list(islice(wishes.holidays_in(talk), 1))
    if plans or holiday:
        talk = Talk(wishes.without(talk, plans + holiday), senders, others)
    answer = answer_in(talk, game, language, is_tapped=envelope.link is not None)
    meaning = Meaning(
        (*answer.entries, *answer.comments),
        answer.doubt,
        answer.likely,
        answer.names_a_move or bool(plans),
        answer.has_more or bool(plans or holiday),
        wishes.wants_undo(talk),
        holiday[0].days if holiday else None,
        hesitates=answer.hesitates,
    )
    if meaning.wants_undo and answer.entries:
        doubt = Message("reply.move-and-undo", move=told(answer.entries[-1]))
        return _doubted(meaning, doubt)._replace(wants_undo=True)
    if meaning.wants_undo and answer.doubt and answer.doubt.id == "reply.not-sure":
        # `undo 8.DL` names the move to take back.
        return meaning._replace(doubt=None, likely=None)
    if not plans or answer.doubt or answer.hesitates:
        return meaning
    return _with_plans(meaning, wishes.lines_of_play(plans), situation)


def _with_plans(meaning: Meaning, lines: list[wishes.LineOfPlay], situation: Situation) -> Meaning:
    moves = [entry for entry in meaning.entries if isinstance(entry, Move)]
    game = situation.game
    own_number = moves[0].number or (game.number + 1 if game else 0) if moves else 0
    for line in lines:
        clash = next((mention.entry for mention in line if mention.number == own_number), None)
        if clash and moves and not is_same(clash, moves[0]):
            doubt = Message("reply.two-moves", first=told(moves[0]), second=told(clash))
            return _doubted(meaning, doubt)
        position = after(game, *meaning.entries)
        for mention in line:
            if unclear := two_readings(mention, situation.language, position):
                doubt = Message("reply.plan-unclear", reason=unclear)
                return meaning._replace(plan_doubt=doubt, doubt=None if meaning.items else doubt)
            position = after(position, mention.entry)
    return meaning._replace(plans=tuple(tuple(m.entry for m in line) for line in lines))


def _reconciled(rich: Meaning, plain: Meaning) -> Meaning:
    """Of two parts that differ in their words. The plain one may have lost its line breaks."""
    is_garbled = plain.doubt is not None and plain.doubt.id == "reply.not-sure"
    theirs = plain.entries or ([plain.likely] if is_garbled and plain.likely else [])
    agree = len(theirs) == len(rich.entries) and all(map(is_same, theirs, rich.entries))
    if agree or not (rich.items or plain.items):
        return rich
    return Meaning(
        doubt=rich.doubt or Message("reply.parts-disagree"),
        likely=rich.likely or (rich.entries or theirs)[-1],
        names_a_move=rich.names_a_move or plain.names_a_move,
        has_more=True,
    )


def _doubted(meaning: Meaning, doubt: Message) -> Meaning:
    return Meaning(
        doubt=doubt if meaning.items or meaning.doubt or meaning.plans else None,
        likely=meaning.entries[-1] if meaning.items else meaning.likely,
        names_a_move=meaning.names_a_move,
        has_more=True,
    )


def _hinted(meaning: Meaning, envelope: Envelope, situation: Situation) -> Meaning:
    """A move in the subject, or in a quote of just one line, is offered but not played."""
    for text in (envelope.own.picked, _NOT_TYPED_IN_SUBJECT.sub("", envelope.subject[:200])):
        hint = _of_text(OwnText.of([text]), Envelope(), situation)
        likely = hint.entries[-1] if hint.items else hint.likely
        if (
            isinstance(likely, Move)
            and hint.names_a_move
            and not is_recorded(situation.game, likely)
        ):
            doubt = Message("reply.not-in-text", move=told(likely))
            return meaning._replace(doubt=doubt, likely=likely, names_a_move=True)
    return meaning
