"""The move in one own text: whether it is sure, and whether anything beside it casts doubt."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ...errors import IllegalMoveError
from ...i18n import Message, Text, listed
from ...i18n.words import own_curve_letters
from ...notation.sentences import MOVES, Act, read, respelt
from ...notation.typed import moves_by_way, ways_on_the_table
from ...notation.vocabulary import Course, Named, Phrasing, Sense, codes, mentions
from ...rules.faces import FACE_WORDS, Entry, Face, Move, Word, named
from ...rules.game import GameState
from .own_text import Whereabouts
from .said import PLEASANTRIES, REQUESTS, Said, Saying

_MOST_RESPELT = 5
_LONGEST_RESPELT = 12


class Answer(NamedTuple):
    entries: tuple[Move | Word, ...] = ()
    doubt: Message | None = None
    likely: Entry | None = None
    is_understood: bool = False
    """Whether all that stands beside the entries is."""
    second_thoughts: str = ""


class _Other(NamedTuple):
    """An entry that is named, but not in a sure form."""

    entry: Named
    letters: str


class Weighing:
    """`offered` is our open "Did you mean ...?", and `language` the sender's."""

    def __init__(
        self,
        said: Said,
        game: GameState | None,
        language: str,
        offered: Entry | None = None,
        *,
        is_tapped: bool = False,
    ) -> None:
        self._said, self._language, self._is_tapped = said, language, is_tapped
        self._game, self._offered = game, offered if isinstance(offered, Move | Word) else None
        self._moves = [saying for saying in said.sayings if saying.kind in MOVES]
        sure = [saying for saying in self._moves if self._is_sure(saying)]
        self.sure = [s for s in sure if not is_recorded(game, s.naming.entry)] or sure
        if any(saying.naming.entry is Word.CHALLENGE for saying in self.sure):
            self._game = after(game, Word.CHALLENGE)

    def answer(self) -> Answer:
        said, words = self._said, self._second_thoughts()
        given = [saying.naming.entry for saying in self.sure]
        if self._offered and self._agrees() and not given:
            given = [self._offered]
        challenge = (Word.CHALLENGE,) if Word.CHALLENGE in given else ()
        given = [entry for entry in given if entry is not Word.CHALLENGE] or [*challenge]
        if not given:
            return self._unsure()._replace(second_thoughts=words)
        # A face's name comes before a direction, which may only repeat where it leads.
        entry = min(given, key=lambda entry: isinstance(entry, Course))
        number = next(filter(None, (getattr(other, "number", None) for other in given)), None)
        if isinstance(entry, Course):
            found = moves_by_way(entry._replace(number=number), self._game)
            if len(found) != 1:
                return Answer(doubt=_no_one_way(found), second_thoughts=words)
            entry = found[0]
        for other in self._moves:
            entry = self._combined(entry, other.naming.entry)

        rivals = [other for other in given if not self._means(other, entry)]
        rivals += (other.entry for other in self._others() if self._is_rival(other, entry))
        if rivals := [move for rival in rivals for move in self._as_entries(rival)[:1]]:
            doubt = Message("reply.two-moves", first=told(entry), second=told(rivals[-1]))
            # A correction comes last, but `8.DL, not UL` is none.
            is_refusal = all(Phrasing(words).ends(0, kind) for kind in ("halt", "choosing"))
            return Answer((), doubt, entry if is_refusal or not words else rivals[-1], False, words)
        if words:
            doubt = Message("reply.second-thoughts", move=told(entry), words=words)
            return Answer(doubt=doubt, second_thoughts=words)
        reading = self._other_reading(entry)
        if reading and (unclear := two_readings(self.sure[-1].name, entry, reading, self._game)):
            return Answer(doubt=unclear, likely=reading)
        is_understood = not said.has_new_signature and all(
            self._is_understood(saying, entry) for saying in said.sayings
        )
        likely = reading if reading and self._game and may_be_legal(self._game, reading) else None
        entries = dict.fromkeys((*challenge, entry))
        return Answer(tuple(entries), None, likely, is_understood)

    def naming_later_moves(self, played: tuple[Entry, ...]) -> list[Saying]:
        """The talk that may give away what the sender means to play."""
        laid = [turn.entry for turn in self._game.turns[-1:]] if self._game else []

        def is_past(entry: Named) -> bool:
            if is_recorded(self._game, entry) or isinstance(entry, Word):
                return True
            is_numbered = entry.number is not None
            return any(is_same(entry, e) for e in (*played, *(() if is_numbered else laid)))

        return [
            saying
            for saying in self._said.of(Act.TALK)
            for mention in mentions(saying.line, saying.part.start, saying.part.end)
            if not (mention.is_in_passing or is_past(mention.entry))
        ]

    def names_a_move(self) -> bool:
        """Whether the text is about a game even if nothing else says so."""
        for saying in self._moves:
            is_plain = saying.kind is Act.BARE and saying not in self.sure
            is_a_way = isinstance(saying.naming.entry, Course) and saying.kind is not Act.NUMBERED
            if not (is_plain or is_a_way or (saying.name == "x" and saying.kind is Act.BARE)):
                return True
        for saying in self._said.sayings:
            line = saying.line
            for entry, start, end, is_in_passing in mentions(line, *saying.part[1:3]):
                is_spelt = line.key(end - 2) in ("-", ".") or line.follows(start, "curve", "play")
                is_code = end - start == 1 and line.key(start) in codes() and line.key(start)[1:]
                if isinstance(entry, Move) and not is_in_passing and (is_spelt or is_code):
                    return True
        return False

    # Sure moves

    def _is_sure(self, saying: Saying) -> bool:
        entry, line, naming = saying.naming.entry, saying.line, saying.naming
        if saying.may_be_quoted or (isinstance(entry, Course) and entry.is_bare):
            return False
        if Whereabouts.IN_LETTER in saying.standing and not self._is_all_there_is(saying):
            return False
        if self._is_attributed(saying) or self._has_no_use(saying):
            return False
        if entry is Word.RESIGN and any(map(self._is_a_joke, self._beside(saying))):
            return False
        if saying.kind is Act.NUMBERED or naming.number is not None:
            return saying.kind is not Act.MEANT or self._offered is not None
        if saying.kind is Act.MEANT:
            return self._offered is not None
        before = line.key(naming.start - 1)
        if saying.kind is Act.PLAYED:
            # `Ich spiele gerade`, `I'm going down` and `My turn x`.
            if naming.is_noun or before in (":", "=") or line.follows(naming.start, "is"):
                return True
            is_adverb = naming.end in line.ends(naming.start, "adverb") and (
                saying.name.islower() or naming.start == 0
            )
            if isinstance(entry, Course) and not line.find("i", *saying.part[1:3]):
                return True
            is_kiss = saying.name == "x" and not line.follows(naming.start, "play", "i")
            return not (is_adverb or is_kiss)
        if is_same(entry, self._offered) and not saying.is_below_closing and saying.name != "x":
            return True
        if self._is_tapped and isinstance(entry, Word) and saying.part.start == 0:
            return saying is self._moves[0]
        if Whereabouts.BELOW_LETTER in saying.standing:
            return False
        if self._is_asked_for(saying):
            return True
        if not self._comes_first(saying):
            return False
        return not self._is_everyday(saying) or self._stands_alone(saying)

    def _is_asked_for(self, saying: Saying) -> bool:
        """`DL please` and `Diesmal DL`, as sentences that say no more."""
        line, (_, start, end) = saying.line, saying.part[:3]
        kinds = ("please", "mine")
        is_marked = line.follows(start, *kinds) or line.ends(end + (line.key(end) == ","), *kinds)
        is_adverb = line.ends(start, "adverb") or saying.name == "x"
        is_alone = all(other.kind is not Act.TALK for other in self._beside(saying))
        is_a_die = isinstance(saying.naming.entry, Move)
        return (
            bool(is_marked) and is_a_die and is_alone and not (is_adverb or saying.is_below_closing)
        )

    def _is_all_there_is(self, saying: Saying) -> bool:
        """Of a move inside our letter, which may be a scrap of it that we have failed to know."""
        is_alone = not any(other.kind is Act.TALK for other in self._beside(saying))
        return is_alone and all(Whereabouts.IN_LETTER in other.standing for other in self._moves)

    def _has_no_use(self, saying: Saying) -> bool:
        """`Challenge!` and `out` beside other words, in a game whose rules have no use for them."""
        entry, setup = saying.naming.entry, self._game and self._game.setup
        if not setup or setup.bluff or len(self._said.gist) < 2:
            return False
        return entry is Word.CHALLENGE or (entry is Word.OUT and setup.has_hands)

    def _is_attributed(self, saying: Saying) -> bool:
        """`Ann plays DL`, `Your move: 8.DL` and `Example:` with the move on the next line."""
        line, colon = saying.line, saying.part.start - 1
        if line.ends(colon + 2, "plays") and saying.kind is Act.PLAYED:
            return line.key(colon + 1) in self._said.names.others
        if colon < 0 and (index := self._said.sayings.index(saying)):
            line = self._said.sayings[index - 1].line
            colon = len(line) - 1
        return line.key(colon) == ":" and line.follows(colon, "citing", "wrote", "courtesy")

    def _comes_first(self, saying: Saying) -> bool:
        """On the first line or the first after a greeting, and set off from any talk."""
        talk = (other for other in self._beside(saying) if other.kind is Act.TALK)
        if any(saying.line.key(other.part.start - 1) not in (",", "–") for other in talk):
            return False
        if saying.name == "Dr" and saying.line.key(saying.naming.end) == ".":
            return False
        above = self._said.sayings[: self._said.sayings.index(saying)]
        if saying.naming.entry is Word.CHALLENGE and self._game and self._game.setup.bluff:
            # A challenge and one move are one answer, in either order.
            above = [other for other in above if other.kind not in MOVES]
        may_sign = saying.name.lower() in self._said.names.initials or len(saying.name) == 1
        may_sign &= not saying.line.ends(saying.naming.end, "filler", "please")
        for other in above:
            match other.kind:
                case Act.GREETING | Act.NAME | Act.FILLER | Act.YES | Act.NO:
                    is_fine = True
                case Act.THANKS:
                    # With no name it may be a closing, and the letters are then initials.
                    is_named = other.line.key(other.part.end - 1) in self._said.names.others
                    is_fine = not may_sign and (is_named or saying.name.lower() not in codes())
                case Act.COURTESY:
                    # `Nice move, DL!` is about somebody else's.
                    is_fine = not (may_sign or other.shares_its_sentence(saying))
                case Act.ASIDE:
                    is_fine = not may_sign
                case _:
                    entry = other.naming.entry if other.kind in MOVES else None
                    is_fine = entry is Word.CHALLENGE or is_recorded(self._game, entry)
            if not is_fine:
                return False
        return True

    def _is_everyday(self, saying: Saying) -> bool:
        """Whether it is also a kiss, an initial or an everyday word."""
        naming, line = saying.naming, saying.line
        is_listed = naming.end in line.ends(naming.start, "everyday") and saying.name != "OR"
        is_explained = any(
            line.key(other.part.start - 1) == "(" and any(mentions(line, *other.part[1:3]))
            for other in self._beside(saying)
        )
        return (len(saying.name) == 1 or is_listed) and not (naming.is_noun or is_explained)

    def _stands_alone(self, saying: Saying) -> bool:
        """What an everyday word needs to be sure: no talk, and for a letter no sign of a kiss."""
        is_letter = len(saying.name) == 1
        for other in self._said.talk:
            if is_letter or any(map(str.isalnum, other.text)):
                return False
        if saying.naming.entry is Word.RESIGN:
            return not any(map(self._is_a_joke, self._said.sayings))
        if saying.naming.entry is Word.CHALLENGE:
            return True
        if not is_letter:
            # `Gerade eben` and `so cross`.
            fillers = [s for s in self._beside(saying) if s.kind in (Act.FILLER, *REQUESTS)]
            is_adverb = saying.line.ends(saying.naming.start, "adverb") or saying.name.islower()
            return not is_adverb or all(s.line.ends(s.part.start, "please") for s in fillers)
        if any(other is not saying and other.text == saying.text for other in self._moves):
            return False
        line, start, end = saying.line, saying.naming.start, saying.naming.end
        is_asked_for = bool(line.ends(end, "please"))
        if saying.name == "x" and not is_asked_for:
            return all(s is saying or s.kind is Act.FILLER for s in self._in_row(saying))
        touches = (s for s in self._in_row(saying) if s.part.end == start or s.part.start == end)
        is_kiss = any(s.kind in (Act.NAME, Act.GREETING, Act.CLOSING) for s in touches)
        return is_asked_for or not (is_kiss or line.ends(end, "kiss"))

    def _is_a_joke(self, saying: Saying) -> bool:
        """`haha`, but not `you win`."""
        return saying.kind is Act.ASIDE and " " not in saying.text and not saying.line.find(
            "choosing", saying.part.start, saying.part.end
        )  # fmt: skip

    def _agrees(self) -> bool:
        gist = self._said.gist
        return bool(gist) and gist[0].kind is Act.YES and not gist[0].may_be_quoted

    def _beside(self, saying: Saying) -> Iterator[Saying]:
        return (s for s in self._in_row(saying) if s.shares_its_sentence(saying) and s != saying)

    def _in_row(self, saying: Saying) -> Iterator[Saying]:
        return (other for other in self._said.sayings if other.row == saying.row)

    # What stands beside them

    def _second_thoughts(self) -> str:
        for saying in self._said.sayings:
            if saying.kind is Act.NO and self._denies(saying):
                return saying.text
            if saying.kind is Act.MEANT and saying not in self.sure:
                return saying.line.find("meant", saying.part.start)
            if saying.second_thoughts:
                return saying.second_thoughts
        found = (Phrasing(comment).find("second-thoughts") for comment in self._said.comments)
        return next(filter(None, found), "")

    def _denies(self, no: Saying) -> bool:
        """But `No, 8.DL` turns to that move from another."""
        if not self.sure:
            return self._agrees()
        move = self.sure[0]
        is_apart = (no.row, no.part.end) < (move.row, move.part.start)
        return not is_apart or is_same(move.naming.entry, self._offered)

    def _others(self) -> Iterator[_Other]:
        """Less kisses, initials, and words in passing."""
        for saying in self._said.sayings:
            if saying.kind in MOVES:
                if saying not in self.sure and not self._may_be_no_move(saying):
                    yield _Other(saying.naming.entry, saying.name)
            elif saying.kind in (Act.TALK, Act.EXPLANATION):
                yield from self._named_in(saying.line, *saying.part[1:3], saying.is_below_closing)
        for line in map(Phrasing, self._said.comments):
            yield from self._named_in(line, 0, len(line), False)

    def _named_in(self, line: Phrasing, start: int, end: int, may_sign: bool) -> Iterator[_Other]:
        for mention in mentions(line, start, end):
            letters = line.typed(mention.start, mention.end)
            # Such as `UL Solutions`, in a signature that is not marked as one.
            is_a_name = may_sign and line.is_capitalised(mention.end)
            is_signed = letters.lower() in self._said.names.initials and mention.end == len(line)
            if getattr(mention.entry, "number", None) or not (
                mention.is_in_passing or is_a_name or is_signed
            ):
                yield _Other(mention.entry, letters)

    def _may_be_no_move(self, saying: Saying) -> bool:
        """Of a move without a number or a sentence that does not come first."""
        name = saying.name
        if self._has_no_use(saying):
            return True
        if saying.kind is not Act.BARE:
            return saying.kind is Act.PLAYED and name.islower() and self._is_everyday(saying)
        if name.lower() not in codes() or saying.naming.is_noun:
            return False
        before = [s for s in self._in_row(saying) if s.part.end <= saying.part.start][-1:]
        is_closed = any(s.kind in (Act.CLOSING, Act.THANKS, Act.NAME) for s in before)
        if is_closed or (saying.is_below_closing and not before):
            return True
        if name.lower() in self._said.names.initials:
            return not before and saying is not self._said.sayings[0]
        is_last = not saying.line.key(saying.part.end).isalpha() or name == "x"
        kinds = (Act.COURTESY, Act.GREETING, Act.TALK, *(MOVES if name == "x" else ()))
        return name in "xX" and is_last and all(s.kind in kinds for s in before)

    def _is_rival(self, other: _Other, entry: Entry) -> bool:
        if self._means(other.entry, entry) or is_recorded(self._game, other.entry):
            return False
        if isinstance(other.entry, Course) and other.entry.is_bare:
            return False
        if number := getattr(other.entry, "number", None):
            # A later one is a plan in other words, and is not legal yet.
            own = getattr(entry, "number", None) or (self._game.number + 1 if self._game else None)
            return own is None or number <= own
        reading = other_reading(other.letters, other.entry, self._language)
        readings = [*self._as_entries(other.entry), *([reading] if reading else [])]
        return any(may_be_legal(self._game, r) and not is_same(r, entry) for r in readings)

    def _is_understood(self, saying: Saying, entry: Entry) -> bool:
        if saying.may_be_quoted or saying.part.is_loose:
            return False
        if saying.kind in MOVES:
            way = saying.naming.entry
            if (
                saying.kind is Act.PLAYED
                and isinstance(way, Course)
                and way.sense is not Sense.DRIVER
            ):
                # `Ich gehe nach oben` may mean the stairs.
                return saying.naming.is_noun or way.number is not None
            is_own = saying.name == "x" or saying.name.lower() in self._said.names.initials
            is_past = is_recorded(self._game, saying.naming.entry)
            return (
                saying in self.sure or is_own or is_past or self._means(saying.naming.entry, entry)
            )
        if saying.kind is Act.FILLER:
            # On their own, such words as `again` and `noch mal` may say anything.
            is_alone = all(other.kind is Act.FILLER for other in self._beside(saying))
            return not is_alone or bool(saying.line.ends(saying.part.start, "please"))
        if saying.kind is Act.YES:
            return self._offered is None or is_same(entry, self._offered)
        if saying.kind is Act.ASIDE:
            return entry is Word.RESIGN and not saying.line.find("i", *saying.part[1:3])
        return saying.kind in (*PLEASANTRIES, *REQUESTS)

    def _combined(self, entry: Move | Word, other: Named) -> Move | Word:
        """Two spellings of one die. The second gives a direction only where the die needs one."""
        if not (isinstance(entry, Move) and isinstance(other, Move) and is_same(entry, other)):
            return entry
        if not self._game or Move(entry.face) not in self._game.legal_moves():
            entry = entry._replace(direction=entry.direction or other.direction)
        return entry._replace(number=other.number if entry.number is None else entry.number)

    def _means(self, other: Named, entry: Entry) -> bool:
        if not isinstance(other, Course):
            return is_same(other, entry)
        ways = ways_on_the_table(other, self._game)
        return any(is_same(move, entry) for moves in ways for move in moves)

    def _as_entries(self, other: Named) -> list[Move | Word]:
        return [*moves_by_way(other, self._game)] if isinstance(other, Course) else [other]

    def _other_reading(self, entry: Move | Word) -> Move | None:
        """Only where nothing but its letters names the move."""
        names = [s.name for s in self._moves if self._means(s.naming.entry, entry)]
        for saying in self._said.of(Act.TALK, Act.EXPLANATION):
            found = mentions(saying.line, *saying.part[1:3])
            names += (saying.line.typed(m.end - 1) for m in found if is_same(m.entry, entry))
        is_link = self._is_tapped and any(saying.kind is Act.NUMBERED for saying in self.sure)
        readings = [other_reading(name, entry, self._language) for name in names]
        is_clear = is_link or is_same(entry, self._offered) or not all(readings)
        return None if is_clear or not self.sure else next(iter(readings), None)

    def _unsure(self) -> Answer:
        """The move to ask about. A number shows more intent, and a correction comes last."""
        others = [o for o in self._others() if not is_recorded(self._game, o.entry)]
        # An `X` above some talk may be a kiss, but is worth a question.
        first = (s for s in self._moves[:1] if s.name == "X" and self._comes_first(s))
        others = others or [_Other(s.naming.entry, "") for s in first] or list(self._misspelt())
        found: list[Move | Word] = []
        for entry, letters in others:
            readings = self._as_entries(entry)
            if len(readings) != 1:
                return Answer(doubt=_no_one_way([m for m in readings if isinstance(m, Move)]))
            if other := other_reading(letters, entry, self._language):
                readings.insert(0, other)
            found += [reading for reading in readings if may_be_legal(self._game, reading)][:1]
        numbered = [entry for entry in found if isinstance(entry, Move) and entry.number]
        if not (likely := next(reversed(numbered or found), None)):
            return Answer()
        is_denied = is_same(likely, self._offered) and self._said.of(Act.NO)
        return Answer(
            (), Message("reply.not-sure", move=told(likely)), None if is_denied else likely
        )

    def _misspelt(self) -> Iterator[_Other]:
        unread = (s for s in self._said.sayings if s.kind is Act.TALK or s.part.is_loose)
        short = [s for s in unread if s.part.end - s.part.start <= _LONGEST_RESPELT]
        for saying in short[:_MOST_RESPELT]:
            line = respelt(saying.line, saying.part.start, saying.part.end)
            for part in read(line, self._said.names.all, self._said.effort) if line else ():
                yield from (_Other(move.entry, "") for move in part.moves if part.kind in MOVES)


# What the game at hand says of a move that a text names


def is_same(first: object, second: object) -> bool:
    """Whether the two can mean one entry; a number or direction may be left out of either."""
    if not isinstance(first, Move) or not isinstance(second, Move):
        return first == second
    details = ((first.direction, second.direction), (first.number, second.number))
    return (first.face, first.like) == (second.face, second.like) and all(
        one is None or other is None or one == other for one, other in details
    )


def is_recorded(game: GameState | None, entry: object) -> bool:
    if not game or not isinstance(entry, Move) or entry.number is None:
        return False
    laid = [t.entry for t in game.turns if t.number == entry.number and isinstance(t.entry, Move)]
    return any(entry.face in (move.face, move.shown) for move in laid)


def may_be_legal(game: GameState | None, entry: Entry) -> bool:
    """False only for a face that is known not to fit, or not to be in hand."""
    if not game or not isinstance(entry, Move) or entry.like:
        return True
    return any(move.face is entry.face for move in game.legal_moves())


def after(game: GameState | None, *entries: Entry) -> GameState | None:
    """None if they cannot be played."""
    with suppress(IllegalMoveError):
        if game := game and game.copy():
            for entry in entries:
                game.play(entry)
        return game
    return None


def other_reading(letters: str, entry: Named, language: str) -> Move | None:
    """The curve that these letters suggest in the sender's language, if it is another one."""
    names, letters = own_curve_letters(language), letters.upper().replace("-", "")
    name = names.get(letters) or names.get(letters[::-1])
    if not name or not isinstance(entry, Move) or entry.like or name == entry.face:
        return None
    return Move(Face(name), number=entry.number)


def two_readings(letters: str, entry: Entry, other: Move, game: GameState | None) -> Message | None:
    """The question to ask if both readings of its letters can be laid."""
    if not (game and isinstance(entry, Move)):
        return None
    if not (may_be_legal(game, entry) and may_be_legal(game, other)):
        return None
    first, second = FACE_WORDS[entry.face], FACE_WORDS[other.face]
    return Message("reply.two-readings", letters=letters.upper(), first=first, second=second)


def told(entry: Entry) -> Text:
    if not isinstance(entry, Move):
        return str(entry)
    return named(entry.face, str(entry) if entry.number is None else f"{entry.number}.{entry}")


def _no_one_way(moves: list[Move]) -> Message:
    if not moves:
        return Message("reply.no-such-way")
    return Message("reply.several-ways", moves=listed(map(told, moves), either=True))
