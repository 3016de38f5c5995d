"""Two copies of a game: how they are related, and names for their positions."""

import hashlib
from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from ..i18n import Message
from ..rules.faces import Move, spelled
from ..rules.game import Turn, folded
from .parsed import ROLL_TAG, Comment, Header
from .record import GameRecord, spell
from .tags import GAME_ID
from .text import meaning


class PositionId(NamedTuple):
    """Names one position of one game, in a form that fits a Message-ID or a link."""

    game: str
    entries: int
    digest: str

    def __str__(self) -> str:
        return f"{self.game}.{self.entries}.{self.digest}"

    @classmethod
    def parse(cls, text: str) -> "PositionId":
        game, entries, digest = text.split(".")
        return cls(game, int(entries), digest)


POSITION_PATTERN = GAME_ID.pattern + r"\.[0-9]{1,3}\.[0-9a-f]{10}"
_DICE_OF_A_COPY = 10


def chosen_turns(record: GameRecord) -> list[Turn]:
    return [turn for turn in record.game.turns if not turn.forced]


def positions(record: GameRecord) -> list[PositionId]:
    """The position at the start, and after each chosen entry, cancellation or result alone."""
    game = record.header.id or "-"
    running = hashlib.sha256(f"{game} {len(_deal_steps(record.header))}".encode())
    found = [PositionId(game, 0, running.hexdigest()[:10])]
    steps = [meaning(spell(turn)) for turn in chosen_turns(record)] + _last_step(record)
    for count, step in enumerate(steps, 1):
        running.update(f" {step}".encode())
        found.append(PositionId(game, count, running.hexdigest()[:10]))
    return found


def position_of(record: GameRecord) -> PositionId:
    return positions(record)[-1]


class Relation(Enum):
    SAME = "same"
    OLDER = "older"
    NEWER = "newer"
    DIFFERENT = "different"


class Comparison(NamedTuple):
    relation: Relation
    """What the other copy is to mine."""
    parting: Message | None = None
    """Where they differ, as a sentence."""


def compare(mine: GameRecord, other: GameRecord) -> Comparison:
    """Comments and tags such as Event are not compared, except in a sealed game."""
    for (what, here), there in zip(
        _terms(mine, other).items(), _terms(other, mine).values(), strict=True
    ):
        if here != there:
            return Comparison(Relation.DIFFERENT, what)
    ours, theirs = _history(mine), _history(other)
    for index, (step, its_step) in enumerate(zip(ours, theirs, strict=False)):
        if step != its_step:
            return Comparison(Relation.DIFFERENT, _parting(mine, ours[:index], step, its_step))
    if len(ours) != len(theirs):
        return Comparison(Relation.NEWER if len(theirs) > len(ours) else Relation.OLDER)
    return Comparison(Relation.SAME)


def differing_tags(mine: GameRecord, other: GameRecord) -> list[str]:
    """The names of the ordinary tags that only one copy has, or that say something else."""
    names: dict[str, str] = {}
    texts: list[dict[str, list[str]]] = [{}, {}]
    for record, found in zip((mine, other), texts, strict=True):
        for name, text in record.header.tags:
            names.setdefault(name.lower(), name)
            found.setdefault(name.lower(), []).append(meaning(text))
    if mine.game.is_result_alone or other.game.is_result_alone:
        names.pop(ROLL_TAG.lower(), None)
    return [name for key, name in names.items() if texts[0].get(key) != texts[1].get(key)]


def merged(mine: GameRecord, other: GameRecord) -> GameRecord:
    """My copy with what is new in `other`, which is the same or newer. My own text is kept."""
    if mine.header.seal:
        return other.copy()
    if other.game.outcome and other.game.is_result_alone and not mine.game.is_over:
        return mine.with_result(other.game.name(other.game.outcome.winner))
    known = len(mine.game.turns)
    last_choice = max(mine.chosen(), default=-1) + 1
    said = [
        [text for at in range(last_choice, known + 1) for text in record.comments.get(at, ())]
        for record in (mine, other)
    ]
    record = mine.copy()
    record.extend(map(Comment, said[1][len(said[0]) :]))
    for count, turn in enumerate(other.game.turns[known:], known + 1):
        record.add(turn.entry)
        for text in other.comments.get(count, ()):
            record.add(Comment(text))
    record.settle()
    if other.cancelled is not None and not record.game.is_over:
        record.game.cancel(other.cancelled)
    return record


def likeness(record: GameRecord) -> str:
    """A digest of the players, the hands and the dice, which copies share whatever their ids.

    Empty for a game so short that two real ones could be alike.
    """
    game = record.game
    if game.number < _DICE_OF_A_COPY:
        return ""
    seats = [(folded(meaning(name)), hand) for name, _, hand in game.setup.players]
    dice = " ".join([spelled(entry) for _, entry, _, _ in game.turns if type(entry) is Move])
    return hashlib.sha256(f"{seats} {game.setup.start} {dice}".encode()).hexdigest()[:16]


def further_copies(games: Iterable[tuple[str | None, str]]) -> set[int]:
    """Given each game's id and `likeness`: the indexes of those that repeat an earlier game."""
    ids, likenesses, copies = set[str | None](), set[str](), set()
    for index, (game_id, alike) in enumerate(games):
        if (game_id and game_id in ids) or (alike and alike in likenesses):
            copies.add(index)
        ids.add(game_id)
        likenesses.add(alike)
    return copies


def _terms(record: GameRecord, beside: GameRecord) -> dict[Message, object]:
    header, setup = record.header, record.header.setup
    seal = header.seal
    # Until both are dealt, the seats and dice are not settled.
    dealt = not header.is_dealing and not beside.header.is_dealing
    players = setup.players if dealt else sorted(setup.players, key=lambda p: folded(p.name))
    has_dice = dealt and not (record.game.is_result_alone or beside.game.is_result_alone)
    dice = ([player.hand for player in players], setup.hand_size, setup.start)
    tags = sorted((name.lower(), meaning(text)) for name, text in header.tags_but_ruling)
    return {
        Message("copies.seal"): seal is not None,
        Message("copies.players"): [folded(meaning(player.name)) for player in players],
        Message("copies.addresses"): [folded(player.address or "") for player in players],
        Message("copies.referee"): folded(header.referee or ""),
        Message("copies.rules"): (setup.rule_words, seal and (seal.dice, seal.shuffle)),
        Message("copies.dice"): has_dice and dice,
        Message("copies.time-limit"): header.time_limit,
        Message("copies.sealed-tags"): seal and tags,
    }


def _deal_steps(header: Header) -> list[str]:
    """The keys, commitments and secrets, in the order in which joins add them."""
    if not header.seal:
        return []
    count = len(header.setup.players)
    steps = [
        ((1, part.rank % count) if part.kind == "Secret" else (0, part.rank), part.kind, part.value)
        for part in header.seal.parts
        if part.kind != "Signature"
    ]
    return ["".join(value.split()) for *_, value in sorted(steps)]


def _last_step(record: GameRecord) -> list[str]:
    """A cancellation, whatever its reason, or a result alone."""
    game = record.game
    if game.outcome and game.is_result_alone:
        return [f'[Winner "{meaning(game.name(game.outcome.winner))}"]']
    return [] if record.cancelled is None else ["[Cancelled]"]


def _history(record: GameRecord) -> list[str]:
    steps = _deal_steps(record.header)
    for item in record.items():
        if isinstance(item, Comment):
            if record.header.seal:
                steps.append("{" + meaning(item.text) + "}")
        elif not item.forced:
            steps.append(meaning(spell(item)))
    return steps + _last_step(record)


def _parting(mine: GameRecord, shared: list[str], here: str, there: str) -> Message:
    dealt = len(_deal_steps(mine.header))
    if len(shared) < dealt:
        return Message("copies.part-in-deal")
    entries = [step for step in shared[dealt:] if not step.startswith("{")]
    if not entries:
        return Message("copies.part-at-start", here=here[:60], there=there[:60])
    return Message("copies.part-after", entry=entries[-1], here=here[:60], there=there[:60])
