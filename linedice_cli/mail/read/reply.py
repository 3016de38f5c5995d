"""What a reply asks for: a move in ink or in pencil, a question, requests, and talk to pass on."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ...i18n import Language, Message
from ...i18n.words import own_curve_letters, word_lists
from ...notation.parsed import Comment, Item
from ...notation.record import GameRecord
from ...notation.sentences import MOVES, Act, may_be_read_whole, read_whole
from ...notation.text import unescape
from ...notation.typed import moves_by_way
from ...notation.vocabulary import Course, Phrasing, mentions
from ...rules.faces import FACE_WORDS, Entry, Move, Word
from ...rules.game import GameState, folded
from .answer import Weighing, after, is_recorded, is_same, other_reading, told, two_readings
from .envelope import Envelope
from .letter_words import typed_into
from .own_text import OwnText, Whereabouts
from .said import PLEASANTRIES, Names, Said, Saying

__all__ = [
    "DeskCommand",
    "Meaning",
    "Situation",
    "desk_command",
    "is_a_move",
    "is_only_a_move",
    "is_same",
    "may_be_only_a_move",
    "meaning_of",
    "tap_text",
]

_MOST_PLANS = 30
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
    """Whether the sure move came with something that was not understood."""
    talk: str = ""
    """What may be passed on to the other players."""
    ending: str = ""
    """Digests of the signature and of the last lines, by which to know them another time."""
    says: bool | None = None
    """A yes or no that is the whole message, courtesies aside."""
    allows: bool | None = None
    """The same for the words that allow or refuse a take-back."""
    cancels_plans: bool = False
    wants_rematch: bool = False
    lines: tuple[str, ...] = ()
    """The own text, with what was typed into our letter."""

    @property
    def entries(self) -> list[Entry]:
        return [item for item in self.items if not isinstance(item, Comment)]


def meaning_of(envelope: Envelope, situation: Situation) -> Meaning:
    own = envelope.own
    if envelope.is_from_linedice or envelope.is_bounce or envelope.is_reaction:
        return Meaning(has_more=bool(own.lines), lines=own.lines)
    meaning = _of_text(own, envelope, situation)
    if own.other:
        meaning = _reconciled(meaning, _of_text(own.other, envelope, situation))
    if envelope.looks_automatic:
        return _doubted(meaning, Message("reply.looks-automatic"))
    if own.is_cut or (own.other and own.other.is_cut):
        return _doubted(meaning, Message("reply.too-long"))
    if envelope.is_automatic:
        # A person's move may be marked so, but nothing else is taken from such mail.
        return Meaning(*meaning[:5], is_pencil=meaning.is_pencil, lines=meaning.lines)
    is_a_request = meaning.wants_undo or meaning.plans or meaning.away is not None
    if meaning.items or meaning.doubt or is_a_request or meaning.says is not None:
        return meaning
    return _hinted(meaning, envelope, situation)


@lru_cache(maxsize=4096)
def is_a_move(line: str) -> bool:
    """Whether the line, if it were all that somebody wrote, would be played in some game."""
    if not _names_an_entry(Phrasing(line)):
        return False
    weighing = Weighing(Said(OwnText.of([line]), Names()), None, "en")
    is_a_way = any(isinstance(saying.naming.entry, Course) for saying in weighing.sure)
    return is_a_way or bool(weighing.answer().entries)


def is_only_a_move(line: str) -> bool:
    """And has no talk beside it."""
    return may_be_only_a_move(line) and read_whole(Phrasing(line)) is not None and is_a_move(line)


@lru_cache(maxsize=4096)
def may_be_only_a_move(line: str) -> bool:
    """At a glance. True of each line that is a move with no talk beside it, and of few others."""
    words = Phrasing(re.sub(r"\{.*\}", " ", line))
    return _names_an_entry(words) and may_be_read_whole(words)


def _names_an_entry(line: Phrasing) -> bool:
    """A bare `left`, as in `Dice left`, is never a sure move."""
    kinds = ("up", "down", "give-up", "resigning", "going-out", "challenging", *Word)
    is_a_side = any(map(line.find, ("left", "right"))) and any(
        map(line.find, ("to", "leads", "curve"))
    )
    is_spelt = not {"u", "d"}.isdisjoint(line.keys)
    return is_a_side or is_spelt or any(mentions(line)) or any(map(line.find, kinds))


def tap_text(what: Entry | str, language: Language) -> str:
    """What a link writes: an entry, or undo, confirm, yes, no, allow or refuse."""
    if not isinstance(what, Move):
        return word_lists().get(language.code, {}).get(str(what), (str(what),))[0]
    move = str(what) if what.number is None else f"{what.number}.{what}"
    if what.like or not own_curve_letters(language.code):
        return move
    # The letters alone would suggest another curve to this reader.
    return f"{move} ({language(FACE_WORDS[what.face])})"


def _of_text(own: OwnText, envelope: Envelope, situation: Situation) -> Meaning:
    is_tapped = envelope.link is not None
    inserted = typed_into(own.letter, tuple(_known_texts(situation))) if own.letter else ()
    own = _with_lines(own, inserted or ())
    said = Said(own, _names(envelope, situation), situation.endings, is_tapped=is_tapped)
    if said.is_too_long:
        return Meaning(doubt=Message("reply.too-long"), has_more=True, lines=own.lines)
    game, language = situation.game, situation.language
    weighing = Weighing(said, game, language, situation.offered, is_tapped=is_tapped)
    answer = weighing.answer()
    texts = ("".join(filter(str.isprintable, unescape(text))) for text in said.comments)
    comments = [Comment(text) for text in texts if text and answer.entries]
    is_ink = answer.is_understood and inserted is not None
    is_ink &= all(said.reads_as(comment, *PLEASANTRIES) for comment in said.comments)
    holiday = next(iter(said.of(Act.HOLIDAY, Act.BACK)), None)
    meaning = Meaning(
        (*answer.entries, *comments),
        answer.doubt,
        answer.likely,
        names_a_move=weighing.names_a_move() or bool(said.of(Act.PLAN)),
        has_more=any(saying.kind not in (*MOVES, Act.EXPLANATION) for saying in said.sayings),
        wants_undo=bool(said.of(Act.UNDO)),
        away=holiday and holiday.part.days,
        hesitates=bool(answer.second_thoughts),
        is_pencil=bool(answer.entries) and not is_ink,
        talk=said.passed_on(weighing.naming_later_moves(answer.entries)),
        ending=said.ending,
        says=_verdict(said, Act.YES, Act.NO, bool(answer.entries), situation.offered),
        allows=_verdict(said, Act.ALLOW, Act.REFUSE, False, None),
        cancels_plans=bool(said.of(Act.CANCEL)),
        wants_rematch=bool(said.of(Act.REMATCH)),
        lines=own.lines,
    )
    if meaning.wants_undo and answer.entries:
        doubt = Message("reply.move-and-undo", move=told(answer.entries[-1]))
        return _doubted(meaning, doubt)._replace(wants_undo=True)
    if answer.doubt or answer.second_thoughts:
        return meaning
    return _with_plans(meaning, said.of(Act.PLAN)[:_MOST_PLANS], situation)


def _names(envelope: Envelope, situation: Situation) -> Names:
    sender = situation.sender or ""
    others = (name for name in _players(situation) if folded(name) != folded(sender))
    # `robert.lind@` may sign as Robert.
    in_address = re.findall("[a-z]{4,}", (envelope.sender or "").lower().partition("@")[0])
    return Names.of([sender, envelope.sender_name], others, in_address)


def _players(situation: Situation) -> list[str]:
    game = situation.game or (situation.record and situation.record.game)
    return [player.name for player in game.setup.players] if game else []


def _known_texts(situation: Situation) -> Iterator[str]:
    """What people have put into our letter."""
    yield from (*_players(situation), situation.sender or "", *situation.told)
    if record := situation.record:
        yield from (text for texts in record.comments.values() for text in texts)
        yield from (text for _, text in record.header.tags)
        yield record.cancelled or ""


def _with_lines(own: OwnText, more: tuple[str, ...]) -> OwnText:
    standing = Whereabouts.STARTS_PARAGRAPH | Whereabouts.IN_LETTER
    standings = (*map(own.standing, range(len(own.lines))), *[standing] * len(more))
    return own._replace(lines=(*own.lines, *more), standings=standings)


def _verdict(said: Said, yes: Act, no: Act, plays: bool, offered: Entry | None) -> bool | None:
    """`Ja, genau, die Kreuzung` is still only a yes, and `No, refuse` only a refusal."""
    gist = [
        saying.kind
        for saying in said.gist
        if not (plays and saying.part.moves and is_same(saying.naming.entry, offered))
        and saying.kind is not Act.ASIDE
    ]
    if any(saying.may_be_quoted for saying in said.gist):
        return None
    if yes in gist and set(gist) <= {Act.YES, Act.ALLOW}:
        return True
    return False if no in gist and set(gist) <= {Act.NO, Act.REFUSE} else None


def _reconciled(rich: Meaning, plain: Meaning) -> Meaning:
    """Of two parts that differ in their words. The plain one may have lost its line breaks."""
    is_garbled = plain.doubt is not None and plain.doubt.id == "reply.not-sure"
    theirs = plain.entries or ([plain.likely] if is_garbled and plain.likely else [])
    agree = len(theirs) == len(rich.entries) and all(map(is_same, theirs, rich.entries))
    if agree or not (rich.items or plain.items):
        is_pencil = rich.is_pencil or plain.is_pencil or (bool(rich.items) and is_garbled)
        return rich._replace(is_pencil=is_pencil, ending=f"{rich.ending} {plain.ending}".strip())
    return Meaning(
        doubt=rich.doubt or Message("reply.parts-disagree"),
        likely=rich.likely or (rich.entries or theirs)[-1],
        names_a_move=rich.names_a_move or plain.names_a_move,
        has_more=True,
        lines=rich.lines,
    )


def _doubted(meaning: Meaning, doubt: Message) -> Meaning:
    return Meaning(
        doubt=doubt if meaning.items or meaning.doubt or meaning.plans else None,
        likely=meaning.entries[-1] if meaning.items else meaning.likely,
        names_a_move=meaning.names_a_move,
        has_more=True,
        talk=meaning.talk,
        ending=meaning.ending,
        lines=meaning.lines,
    )


def _hinted(meaning: Meaning, envelope: Envelope, situation: Situation) -> Meaning:
    """A move in the subject, a quote of one line or a signature is offered but not played."""
    own, subject = envelope.own, _NOT_TYPED_IN_SUBJECT.sub("", envelope.subject[:200])
    for text in filter(is_a_move, (own.picked, subject.strip(), *own.signature[:1])):
        hint = _of_text(OwnText.of([text]), Envelope(), situation._replace(offered=None))
        likely = hint.entries[-1] if hint.items else hint.likely
        is_new = isinstance(likely, Move) and not is_recorded(situation.game, likely)
        if likely and is_new and hint.names_a_move:
            doubt = Message("reply.not-in-text", move=told(likely))
            return meaning._replace(doubt=doubt, likely=likely, names_a_move=True)
    return meaning


# Plans


class _Step(NamedTuple):
    entry: Move | Course
    letters: str


def _with_plans(meaning: Meaning, plans: list[Saying], situation: Situation) -> Meaning:
    game, kept = situation.game, []
    own = next((entry for entry in meaning.entries if isinstance(entry, Move)), None)
    number = own and (own.number or (game and game.number + 1))
    for line in _lines_of_play(plans):
        position, moves = after(game, *meaning.entries), []
        for entry, letters in line:
            found = moves_by_way(entry, position) if isinstance(entry, Course) else [entry]
            unclear = None if len(found) == 1 else Message("reply.plan-way-unclear")
            if not unclear and own and found[0].number == number and not is_same(found[0], own):
                doubt = Message("reply.two-moves", first=told(own), second=told(found[0]))
                return _doubted(meaning, doubt)
            if other := other_reading(letters, entry, situation.language):
                unclear = two_readings(letters, found[0], other, position)
            if unclear:
                doubt = Message("reply.plan-unclear", reason=unclear)
                return meaning._replace(plan_doubt=doubt, doubt=None if meaning.items else doubt)
            moves += found
            position = after(position, *found)
        kept.append(tuple(moves))
    return meaning._replace(plans=tuple(kept))


def _lines_of_play(plans: list[Saying]) -> list[list[_Step]]:
    """A plan that begins later than the one before it goes on from that one."""
    lines: list[list[_Step]] = []
    for plan in plans:
        steps = [
            _Step(move.entry, plan.line.typed(move.start, move.end))
            for move in plan.part.moves
            if not isinstance(move.entry, Word)
        ]
        before, first = lines[-1] if lines else [], steps[0].entry.number or 0
        stem = [step for step in before if (step.entry.number or 0) < first]
        if stem and stem == before:
            lines.pop()
        lines.append(stem + steps)
    return lines


# What a member can ask of a club's desk, in the subject or the first line of a mail


_PLAIN_VERBS = ("help", "games", "standings", "stop", "hint", "show")
_VERBS = (*_PLAIN_VERBS, "new", "rematch", "language", "puzzle")
_LONGEST_COMMAND = 120
_LONGEST_NAME = 4
# `Re:`, `AW:` and their like, the tags that gateways add, and the name of the game.
_SUBJECT_PREFIX = re.compile(r"(?i)(?:\w{2,3}(?:\[\d+\])?: ?|\[[^\]]*\] ?)*(?:line ?dice\W*)?")
_REPLY = re.compile(r"(?i)(?:\[[^\]]*\] ?)*(?!neu|new)\w{2,3}(?:\[\d+\])?:")


class DeskCommand(NamedTuple):
    verb: str
    """help, games, standings, new, rematch, away, language, stop, puzzle, hint or show."""
    argument: str = ""
    """A name, a number of days, a language's code, or a puzzle's number."""


def desk_command(envelope: Envelope) -> DeskCommand | None:
    """A reply's subject is an old one, so there only the text counts."""
    is_automatic = envelope.is_automatic or envelope.looks_automatic or envelope.is_reaction
    if is_automatic or envelope.is_from_linedice:
        return None
    said = Said(envelope.own, Names.of([envelope.sender_name], []))
    rows = {saying.row: saying.line for saying in said.gist}
    has_text = bool(rows or said.is_too_long)
    command = next((_command(line) for line in rows.values()), None)
    if command == ("stop", "") and len(rows) > 1:
        command = None
    if command or _REPLY.match(subject := envelope.subject):
        return command
    if not re.match("(?i)ne[uw]:", subject):
        subject = _SUBJECT_PREFIX.sub("", subject, count=1)
    command = _command(Phrasing(subject))
    return None if command == ("stop", "") and has_text else command


def _command(line: Phrasing) -> DeskCommand | None:
    if len(line.text) > _LONGEST_COMMAND:
        return None
    said = Said(OwnText.of([line.text]), Names())
    for saying in said.gist[:1]:
        if saying.kind in (Act.HOLIDAY, Act.BACK):
            return DeskCommand("away", str(saying.part.days))
        if saying.kind is Act.REMATCH and len(said.gist) == 1:
            return DeskCommand("rematch")
    for start in range(len(line)):
        for end in line.ends(start, "away")[:1]:
            has_number = any(key.isdigit() for key in line.keys[end : end + 2])
            if _is_polite(line, 0, start) and (has_number or _is_polite(line, end, len(line))):
                return DeskCommand("away")
        for verb in _VERBS:
            for end in line.ends(start, f"desk-{verb}")[:1]:
                argument = "" if verb in _PLAIN_VERBS else _argument(line, verb, end)
                if _is_polite(line, 0, start) and (argument or _is_polite(line, end, len(line))):
                    return DeskCommand(verb, argument)
    return None


def _is_polite(line: Phrasing, start: int, end: int) -> bool:
    parts = read_whole(Phrasing(line.typed(start, end).rstrip("?")))
    return parts is not None and all(part.kind in PLEASANTRIES for part in parts)


def _argument(line: Phrasing, verb: str, start: int) -> str:
    start = line.skip(start + (line.key(start) == ":"), "against")
    polite = (p for p in range(start, len(line)) if line.ends(p, "please", "thanks", "courtesy"))
    end = next((p for p in polite if _is_polite(line, p, len(line))), len(line))
    text = line.typed(start, end).rstrip(".,!? ")
    if not 0 < len(text.split()) <= _LONGEST_NAME:
        return ""
    if verb == "puzzle":
        return text if text.isascii() and text.isdigit() else ""
    if verb != "language":
        return text
    keys = Phrasing(text).keys
    for code, kinds in word_lists().items():
        if keys in (Phrasing(name).keys for name in kinds.get("language-name", ())):
            return code
    return keys[0] if len(keys) == 1 else ""
