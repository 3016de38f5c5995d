"""The answer in one own text: its sure moves, weighed against all else that it names."""

from typing import NamedTuple

from ...i18n import Message
from ...notation.parsed import Comment
from ...notation.text import unescape
from ...rules.faces import Move, Word
from ...rules.game import GameState
from .forms import Form, explanation_end, form_of
from .hesitation import hesitation_in
from .in_passing import names_an_entry
from .mentions import Mention, combined, has_firm_number, is_same
from .on_the_table import (
    after,
    as_meant,
    is_recorded,
    may_be_legal,
    other_reading,
    told,
    two_readings,
)
from .sure import is_sure
from .talk import Said, Talk


class Answer(NamedTuple):
    entries: tuple[Move | Word, ...] = ()
    comments: tuple[Comment, ...] = ()
    doubt: Message | None = None
    likely: Move | Word | None = None
    names_a_move: bool = False
    has_more: bool = False
    hesitates: bool = False


class _Named(NamedTuple):
    """A mention that is about an entry."""

    line: Said
    mention: Mention
    form: Form | None
    is_sure: bool


def answer_in(talk: Talk, game: GameState | None, language: str, *, is_tapped: bool) -> Answer:
    remarks = [text for line in talk.lines for text in line.comments]
    lines = talk.lines + [Said(text) for text in remarks]
    found = _named_in(talk, lines, game)
    sure = [named for named in found if named.is_sure]
    sure = [named for named in sure if not is_recorded(game, named.mention.entry)] or sure
    entries = _entries(sure)
    words = _hesitation(lines, sure)
    answer = Answer(
        names_a_move=any(map(_is_unmistakable, found)),
        has_more=_has_more(talk, sure),
        hesitates=words is not None,
    )
    game = after(game, Word.CHALLENGE) if Word.CHALLENGE in entries else game
    rivals = [named.mention.entry for named in found if _is_rival(named, entries, game, language)]
    # A correction comes last, and a number shows more intent than a word in passing.
    numbered = [entry for entry in rivals if isinstance(entry, Move) and entry.number]
    if rivals and not entries:
        likely = (numbered or rivals)[-1]
        return answer._replace(doubt=Message("reply.not-sure", move=told(likely)), likely=likely)
    if not entries:
        return answer
    if rivals:
        doubt = Message("reply.two-moves", first=told(entries[-1]), second=told(rivals[-1]))
        return answer._replace(doubt=doubt, likely=rivals[-1] if words else entries[-1])
    if words:
        doubt = Message("reply.second-thoughts", move=told(entries[-1]), words=words)
        return answer._replace(doubt=doubt)

    typed = [named.mention for named in found if is_same(named.mention.entry, entries[-1])]
    is_link = is_tapped and any(mention.number for mention in typed)
    if not is_link and all(mention.letters for mention in typed):
        other = other_reading(typed[0], language)
        if unclear := two_readings(typed[0], language, game):
            return answer._replace(doubt=unclear, likely=other)
        answer = answer._replace(
            likely=other if game and other and may_be_legal(game, other) else None
        )
    comments = ("".join(filter(str.isprintable, unescape(text))) for text in remarks)
    return answer._replace(entries=entries, comments=tuple(map(Comment, filter(None, comments))))


def _named_in(talk: Talk, lines: list[Said], game: GameState | None) -> list[_Named]:
    found = []
    for index, whole in enumerate(lines):
        explained = 0
        for mention in whole.mentions:
            if mention.start < explained or _has_no_use(mention, game, talk):
                continue
            line, alone = _without_what_goes_before(whole, mention, game)
            form = form_of(talk, line, alone) if index < len(talk.lines) else None
            if form and is_sure(talk, index, mention, form):
                explained = explanation_end(whole, mention)
                found.append(_Named(whole, mention, form, True))
                continue
            mention = as_meant(whole, mention, game)
            is_clear = form is not None and (form is not Form.BARE or mention.entry in tuple(Word))
            if is_clear or names_an_entry(talk, index, whole, mention):
                found.append(_Named(whole, mention, form, False))
            elif mention.entry is Word.CHALLENGE and _opens_an_answer(whole, mention):
                found.append(_Named(whole, mention, Form.BARE, _is_first_of_two(talk, index)))
    return found


def _without_what_goes_before(
    line: Said, mention: Mention, game: GameState | None
) -> tuple[Said, Mention]:
    """The move of `challenge, 8.DL` or of `7.DR 8.DL`, as if it began its line."""
    before = [other for other in line.mentions if other.end <= mention.start]
    covered = sum(other.end - other.start for other in before)
    is_led_in = all(m.entry is Word.CHALLENGE or is_recorded(game, m.entry) for m in before)
    if not (before and is_led_in and mention.start in line.reach([covered], "filler")):
        return line, mention
    rest = "".join(token.gap + token.text for token in line.tokens[mention.start :])
    shorter = Said(rest + line.gap(len(line)), line.standing)
    return (shorter, shorter.mentions[0]) if shorter.mentions else (line, mention)


def _opens_an_answer(line: Said, mention: Mention) -> bool:
    following = line.reach([mention.end], "filler")
    return mention.start == 0 and any(other.start in following for other in line.mentions[1:2])


def _is_first_of_two(talk: Talk, index: int) -> bool:
    """Whether the move after a `challenge` on its line is sure, and with it the challenge."""
    line = talk.lines[index] if index < len(talk.lines) else Said("")
    if len(line.mentions) != 2 or "?" in line.text:
        return False
    form = form_of(talk, *_without_what_goes_before(line, line.mentions[1], None))
    return form is not None and is_sure(talk, index, line.mentions[1], form)


def _has_no_use(mention: Mention, game: GameState | None, talk: Talk) -> bool:
    """`challenge` and `out` beside other words, in a game whose rules have no use for them."""
    if not game or game.setup.bluff or len(talk.lines) == 1:
        return False
    return mention.entry is Word.CHALLENGE or (mention.entry is Word.OUT and game.setup.has_hands)


def _hesitation(lines: list[Said], sure: list[_Named]) -> str | None:
    below_from = None if sure else 0
    for line in lines:
        below_from = sure[0].mention.end if sure and line is sure[0].line else below_from
        if words := hesitation_in(line, below_from):
            return words
        below_from = below_from and 0
    return None


def _entries(sure: list[_Named]) -> tuple[Move | Word, ...]:
    """The first sure move, with a challenge before it if there is one."""
    given = [named.mention.entry for named in sure]
    challenge = (Word.CHALLENGE,) if Word.CHALLENGE in given else ()
    moves: list[Move | Word] = [entry for entry in given if entry is not Word.CHALLENGE]
    for other in moves[1:]:
        moves[0] = combined(moves[0], other) if is_same(moves[0], other) else moves[0]
    return (*challenge, *moves[:1])


def _is_rival(
    named: _Named, entries: tuple[Move | Word, ...], game: GameState | None, language: str
) -> bool:
    mention, entry = named.mention, named.mention.entry
    if any(is_same(entry, given) for given in entries) or is_recorded(game, entry):
        return False
    if mention.number is not None or named.is_sure or may_be_legal(game, entry):
        return True
    other = other_reading(mention, language)
    is_given = any(is_same(other, given) for given in entries)
    return other is not None and may_be_legal(game, other) and not is_given


def _is_unmistakable(named: _Named) -> bool:
    """Whether it shows a mail to be about a game even if nothing else does."""
    line, mention = named.line, named.mention
    if named.is_sure:
        return mention.letters != "x" or named.form is not Form.BARE
    if named.form in (Form.NUMBERED, Form.SENTENCE) or has_firm_number(line, mention):
        return True
    if mention.letters:
        is_amount = line.key(mention.start - 1).isdigit() and mention.letters.islower()
        return not (mention.is_everyday or is_amount)
    is_spelt = line.follows(mention.start, "playing") or line.gap(mention.end - 1) == "-"
    is_spelt |= line.follows(mention.start, "noun") and not line.follows(mention.start, "article")
    return mention.is_explained or (is_spelt and not mention.is_everyday)


def _has_more(talk: Talk, sure: list[_Named]) -> bool:
    words = 0
    for line, mention, _, _ in sure:
        end = explanation_end(line, mention) if mention.is_explained else mention.end
        words += end - mention.start
    is_wordless = any(not line.tokens and line.text for line in talk.lines)
    return is_wordless or words < sum(map(len, talk.lines))
