"""A new game: its date, seats and roll, and its file."""

import datetime
import os
import random
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from ..errors import LineDiceError, SetupError, UsageError
from ..i18n import Message, known_languages, listed
from ..notation.parsed import DAYS_RANGE, DEFAULT_LEAVE, LEAVE_RANGE, Header, Seal
from ..notation.record import GameRecord, writable, write
from ..notation.typed import parse_typed
from ..rules.faces import FACES, Face, Move
from ..rules.game import QUICK_DICE, Player, Setup
from ..store import files
from ..store.files import slug
from .names import Me, full_name

_PARTS = r"[0-9]{1,4}(?![0-9])|[^\W\d_]+"

ADDRESS = re.compile(r"""[^\s@<>()\[\],;:"\\]+@[^\s@<>()\[\],;:"\\]*[^\W_]""")
# No 0, 1, i, l or o, which are misread when an id is copied by hand.
_ID_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"
_ID_LENGTH = 8


def date_from(text: str) -> datetime.date:
    """`2026-03-14`, `14.3.2026`, `14 March 2026`, and `3/14/2026`, which has one reading."""
    readings = sorted(set(_readings(text.strip())))
    if not readings:
        raise UsageError(Message("date.unreadable", text=text))
    if len(readings) > 1:
        spelled = [Message("date.reading", date=one, iso=one.isoformat()) for one in readings]
        raise UsageError(
            Message("date.ambiguous", text=text, readings=listed(spelled, either=True))
        )
    return readings[0]


def _readings(text: str) -> Iterator[datetime.date]:
    text = re.sub(r"(?<=[0-9])(?:st|nd|rd|th)\b|[T ][0-9]{1,2}:[0-9]{2}.*", "", text)
    text = re.sub(r"^([0-9]{4})([0-9]{2})([0-9]{2})$", r"\1-\2-\3", text)
    parts = re.findall(_PARTS, text)
    if len(parts) != 3 or re.sub(rf"{_PARTS}|[-./,\s]", "", text) or re.search("[0-9]{5}", text):
        return
    if len(parts[0]) == 4 and parts[0].isdigit():
        orders = ["ymd"]
    elif "." in text or not "".join(parts).isdigit():
        # With dots the day comes first, wherever they are in use.
        orders = ["dmy" if parts[0].isdigit() else "mdy"]
    else:
        orders = ["dmy", "mdy", "ymd"]
    for order in orders:
        year, month, day = (parts[order.index(letter)] for letter in "ymd")
        with suppress(ValueError):
            if len(day) <= 2 and (len(year) == 2 or int(year) >= 1900):
                yield datetime.date(
                    int(year) + (2000 if len(year) == 2 else 0), _month(month), int(day)
                )


def _month(text: str) -> int:
    """0 for no month."""
    if text.isdigit():
        return int(text)
    from babel.dates import get_month_names

    fitting = {
        number
        for code in known_languages()
        for number, name in get_month_names("wide", locale=code).items()
        if len(text) >= 3 and name.casefold().startswith(text.casefold())
    }
    return fitting.pop() if len(fitting) == 1 else 0


class GameOptions(NamedTuple):
    """How a new game is to be set up."""

    dice: int | None = None
    quick: bool = False
    seed: int | None = None
    bluff: bool = False
    covered: bool = False
    shuffle: bool = False
    event: str | None = None
    referee: str | None = None
    hands: tuple[str, ...] = ()
    start: str | None = None
    no_hands: bool = False
    sealed: bool = False
    days: int | None = None
    leave: int | None = None
    date: str | None = None
    """As typed. Today if not given."""
    open_ends: bool = False

    def setup(self, players: Iterable[Player], start: Face | None = None) -> Setup:
        """With these optional rules. Raises its first fault."""
        setup = Setup(tuple(players), None, start, self.bluff, self.covered, self.open_ends)
        for _, fault in setup.faults(dealt=False):
            raise fault
        return setup


def new_id() -> str:
    return "".join(random.SystemRandom().choices(_ID_LETTERS, k=_ID_LENGTH))


def checked_address(text: str) -> str:
    address = writable(text, Message("new.an-address"))
    if not ADDRESS.fullmatch(address):
        raise SetupError(Message("new.no-address", text=address))
    return address


def player_from(text: str) -> Player:
    """`Ann`, `Ann <ann@example.org>`, or an address alone."""
    text = writable(text, Message("new.a-name"))
    if text.startswith("<") and ADDRESS.fullmatch(text.strip("<>")):
        raise UsageError(Message("new.address-alone", text=text))
    if ADDRESS.fullmatch(text):
        text = f"<{text}>"
    name, bracket, address = text.removesuffix(">").rpartition("<")
    if not (bracket and text.endswith(">") and "@" in address):
        return Player(text)
    address = checked_address(address)
    name = re.sub(r'^"(.*)"$', r"\1", name.strip()).strip()
    return Player(name or address.partition("@")[0], address)


def with_address(name: str, address: str | None) -> str:
    """As `player_from` reads it."""
    return f"{name} <{address}>" if address else name


def doubt_about(player: Player) -> Message | None:
    """A warning for a name that was probably meant as something else."""
    if "@" in player.name:
        return Message("new.taken-as-name", name=player.name)
    if re.search(r"(?i)\.(txt|ld\w?|pgn|doc|docx|eml)$", player.name):
        return Message("new.taken-as-player", name=player.name)
    return None


def with_my_address(players: list[Player], game_options: GameOptions, me: Me) -> list[Player]:
    """In a game by mail, my own address need not be typed."""
    if (
        me.acting_as
        or not me.addresses
        or not (game_options.referee or any(player.address for player in players))
    ):
        return players
    seat = me.seat_in(Setup(tuple(players)))
    return [
        player._replace(address=player.address or me.addresses[0]) if place == seat else player
        for place, player in enumerate(players)
    ]


def new_record(players: list[Player], game_options: GameOptions) -> GameRecord:
    _check_together(game_options, len(players))
    dice = random.SystemRandom() if game_options.seed is None else random.Random(game_options.seed)
    if game_options.hands:
        from ..notation.path import read_hand

        hands = map(read_hand, game_options.hands)
        players = [p._replace(hand=hand) for p, hand in zip(players, hands, strict=True)]
    if game_options.shuffle and not game_options.sealed:
        players = dice.sample(players, len(players))
    start = _face(game_options.start) if game_options.start else None
    is_at_a_table = bool(game_options.hands) or game_options.no_hands
    if is_at_a_table and len(players) == 5 and not start:
        raise SetupError(Message("new.needs-start"))
    setup = game_options.setup(players, start)

    size = _hand_size(setup, game_options)
    seal = Seal(size, game_options.shuffle) if game_options.sealed else None
    if game_options.no_hands:
        setup = setup._replace(dice=size)
    elif not game_options.hands and not seal:
        setup = setup.rolled(size, lambda: dice.choice(FACES))
        setup = setup._replace(start=start or setup.start)
    record = GameRecord(Header(setup, new_id(), _tags(game_options), seal))
    record.settle()
    return record


def result_record(players: list[Player], game_options: GameOptions, winner: str) -> GameRecord:
    """A game of which only the result is known."""
    if game_options.sealed or _has_given_dice(game_options._replace(no_hands=False)):
        raise UsageError(Message("new.winner-has-no-dice"))
    setup = game_options.setup(players)
    winner = players[winning_seat(setup, winner)].name
    setup = setup._replace(dice=_hand_size(setup, game_options))
    return GameRecord(Header(setup, new_id(), _tags(game_options))).with_result(winner)


def winning_seat(setup: Setup, typed: str) -> int:
    name = writable(typed, Message("new.a-name"))
    names = [player.name for player in setup.players]
    if (seat := setup.seat_of(name)) is None:
        seat = setup.seat_of(full_name(player_from(name).name, names))
    if seat is None:
        unknown = Message("new.winner-unknown", name=name, names=listed(names))
        raise SetupError(unknown, code="player")
    return seat


def _tags(game_options: GameOptions) -> tuple[tuple[str, str], ...]:
    date = datetime.date.today() if game_options.date is None else date_from(game_options.date)
    tags = [("Date", date.isoformat())]
    if event := writable(game_options.event or "", Message("new.the-event")):
        tags.append(("Event", event))
    if game_options.referee:
        tags.append(("Referee", checked_address(game_options.referee)))
    days, leave = game_options.days, game_options.leave
    if days is not None and days not in DAYS_RANGE:
        raise UsageError(Message("new.days-range", most=DAYS_RANGE[-1], given=days))
    if leave is not None and leave not in LEAVE_RANGE:
        raise UsageError(Message("new.leave-range", most=LEAVE_RANGE[-1], given=leave))
    if days:
        tags += [("Days", str(days)), ("Leave", str(DEFAULT_LEAVE if leave is None else leave))]
    elif leave is not None:
        raise UsageError(Message("new.leave-needs-days"))
    return tuple(tags)


def rematch(
    header: Header, game_options: GameOptions, *, is_result_alone: bool = False
) -> tuple[list[Player], GameOptions]:
    """The same players, rules and time limit, with the next seat starting. Given options count."""
    setup = header.setup
    players = [player._replace(hand=None) for player in (*setup.players[1:], setup.players[0])]
    size = header.seal.dice if header.seal else setup.hand_size
    given_dice = _has_given_dice(game_options)
    was_handless = not setup.has_hands and not header.seal and not is_result_alone
    days, leave = header.time_limit or (None, None)
    return players, game_options._replace(
        dice=game_options.dice
        if game_options.dice is not None or game_options.quick or game_options.hands
        else size,
        bluff=game_options.bluff or setup.bluff,
        covered=game_options.covered or setup.covered,
        open_ends=game_options.open_ends or setup.open_ends,
        referee=game_options.referee or header.referee,
        no_hands=game_options.no_hands
        or (was_handless and not (given_dice or game_options.sealed)),
        sealed=game_options.sealed or (header.seal is not None and not given_dice),
        days=days if game_options.days is None else game_options.days,
        leave=leave if game_options.leave is None else game_options.leave,
    )


def save_as(record: GameRecord, path: str) -> None:
    if not files.create(path, write(record).encode()):
        raise LineDiceError(Message("new.file-exists")).in_file(path)


def save_in(record: GameRecord, folder: str, prefix: str = "") -> str:
    """Save under a free and safe name made from the players' names, and return the path."""
    stem = prefix + "-".join(slug(player.name) for player in record.header.setup.players)
    data = write(record).encode()
    if folder:
        files.make_folder(folder)
    stems = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    paths = (os.path.join(folder, f"{numbered}.ldn") for numbered in stems)
    return next(path for path in paths if files.create(path, data))


def _face(text: str) -> Face:
    with suppress(LineDiceError):
        match parse_typed(text):
            case [Move(face, None, None, None)]:
                return face
    raise SetupError(Message("new.start-is-a-face"))


def _hand_size(setup: Setup, game_options: GameOptions) -> int:
    size = setup.hand_size if game_options.dice is None else game_options.dice
    if game_options.quick and game_options.dice is None and not game_options.hands:
        size = min(size, QUICK_DICE)
    if not 1 <= size <= setup.full_share:
        raise SetupError(setup.size_rule(size))
    if game_options.quick and size > QUICK_DICE:
        raise SetupError(Message("new.too-many-for-quick", most=QUICK_DICE, given=size))
    if game_options.hands and size != setup.hand_size:
        raise SetupError(Message("new.dice-against-hand", given=size, held=setup.hand_size))
    return size


def _has_given_dice(game_options: GameOptions) -> bool:
    is_at_a_table = game_options.hands or game_options.no_hands or game_options.start
    return bool(is_at_a_table) or game_options.seed is not None


def _check_together(game_options: GameOptions, players: int) -> None:
    if game_options.sealed and _has_given_dice(game_options):
        raise UsageError(Message("new.sealed-picks-no-roll"))
    if game_options.hands and game_options.no_hands:
        raise UsageError(Message("new.hand-or-no-hands"))
    if game_options.hands and len(game_options.hands) != players:
        raise UsageError(Message("new.hand-for-each", times=players))
