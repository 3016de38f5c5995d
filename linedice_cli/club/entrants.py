"""Who plays in a tournament: each person once, with late entrants and dropouts."""

import os
import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..addresses import address_key, same_address, untagged
from ..draw.text import quoted
from ..errors import LineDiceError, SetupError, UsageError
from ..games.creation import GameOptions, new_record, rematch, with_address
from ..games.names import Me, fitting, full_name
from ..games.storage import GameRef, is_game_file, load
from ..i18n import Message, listed
from ..notation.record import GameRecord
from ..rules.faces import FACES
from ..rules.game import Player, folded
from ..store.contacts import AddressBook, Person, load_address_book
from .swiss import has_all_rounds
from .tournament import (
    Pairing,
    Round,
    Schedule,
    add_game,
    locked_schedules,
    require_free_names,
    running_in,
    save_schedule,
)


class Turnover(NamedTuple):
    """What has come of players joining and withdrawing."""

    schedule: Schedule
    news: list[Message]
    new_games: list[str]
    to_forfeit: dict[str, list[str]]
    """For each who has left a round robin, the files of their unfinished games."""


def require_distinct(
    entered: Sequence[Player], entering: Sequence[Player], me: Me, *, is_a_list: bool = False
) -> list[Message]:
    """Refuse somebody who would play under two names. Returns warnings about shared addresses.

    A family may share an address. Those who enter together are believed, and so is the address
    book; but whoever comes later with a player's address is taken for that player. So is `Bob`
    for `Bob Ray`, unless they are two rows of a list.
    """
    book, doubts = load_address_book(), []
    myself = Person(me.name or "", me.addresses)
    seen: dict[object, list[Player]] = {}
    for count, player in enumerate([*entered, *entering]):
        if not player.address:
            continue
        person = book.by_address(player.address, player.name)
        keys = [address_key(player.address), *filter(None, [person])]
        # A family may use tags to tell its members apart, but then it enters together.
        bare = untagged(player.address)
        late = [
            one for one in entered if count >= len(entered) and untagged(one.address or "") == bare
        ]
        keys += [myself] if myself.has(player.address) else []
        others = dict.fromkeys([*(other for key in keys for other in seen.get(key, ())), *late])
        for other in others if count >= len(entered) else ():
            if folded(other.name) == folded(player.name) or _are_two(player, other, book):
                continue
            is_shared = other in late or same_address(player.address, other.address)
            is_short_for = fitting(player.name, [other.name]) or fitting(other.name, [player.name])
            if other in entered or not is_shared or (is_short_for and not is_a_list):
                raise SetupError(_twice(player, other, is_shared))
            names = listed([other.name, player.name])
            doubts.append(Message("tournament.shared-address", names=names, address=player.address))
        for key in keys:
            seen.setdefault(key, []).append(player)
    return doubts


def _are_two(one: Player, other: Player, book: AddressBook) -> bool:
    """Whether the address book has each of them, under that name at that address."""
    return all(
        any(folded(person.name) == folded(name) for person in book.sharing(address))
        for name, address, _ in (one, other)
    )


def _twice(player: Player, other: Player, is_shared: bool) -> Message:
    if not is_shared:
        return Message("tournament.one-person", name=player.name, other=other.name)
    both = " ".join(quoted(with_address(one.name, one.address)) for one in (other, player))
    return Message(
        "tournament.one-address",
        name=player.name,
        other=other.name,
        command=f"linedice people {both}",
    )


def change_swiss(folder: str, joining: list[Player], leaving: list[str], me: Me) -> Turnover:
    """For the rounds that are not paired yet. All changes are made, or none.

    A newcomer has no points. Whoever comes back keeps theirs.
    """
    with locked_schedules():
        schedule = running_in(folder)
        if not (schedule and schedule.is_swiss):
            raise UsageError(Message("swiss.none-here")).in_file(folder)
        if has_all_rounds(schedule):
            fault = Message("swiss.all-paired", count=len(schedule.rounds))
            raise LineDiceError(fault).in_file(folder)
        news = [Message("swiss.withdrawn", name=_withdrawn(schedule, name)) for name in leaving]
        news += [Message("swiss.joined", name=_entered(schedule, one, me).name) for one in joining]
        save_schedule(folder, schedule)
    return Turnover(schedule, news, [], {})


def change_round_robin(folder: str, joining: list[Player], leaving: list[str], me: Me) -> Turnover:
    """All changes are made, or none. The caller sees to the forfeits."""
    with locked_schedules():
        schedule = running_in(folder) or _schedule_of_games(folder, me)
        if schedule.is_swiss:
            raise UsageError(Message("tournament.is-swiss")).in_file(folder)
        names = [_withdrawn(schedule, name) for name in leaving]
        to_forfeit = {name: list(_open_games(folder, schedule, name)) for name in names}
        news = [Message("tournament.withdrawn", name=name) for name in to_forfeit]
        if joining:
            _require_one_group(folder, schedule)
        for player in joining:
            before = set(schedule.withdrawn)
            entrant = _entered(schedule, player, me)
            count = _add_missing_games(schedule, entrant)
            if not count and entrant.name not in before:
                raise LineDiceError(Message("tournament.plays-already", name=entrant.name))
            news.append(Message("tournament.joined", name=entrant.name, count=count))
        new_games = [os.path.join(folder, name) for name in schedule.unwritten]
        require_free_names(folder, schedule)
        save_schedule(folder, schedule)
    return Turnover(schedule, news, new_games, to_forfeit)


def _known(schedule: Schedule, typed: str) -> Player | None:
    name = full_name(typed, (player.name for player in schedule.players))
    named = (player for player in schedule.players if player.name == name)
    return next(named, None)


def _withdrawn(schedule: Schedule, typed: str) -> str:
    """Note that they have left, and return their whole name."""
    at_address = [player for player in schedule.players if same_address(player.address, typed)]
    known = at_address[0] if len(at_address) == 1 else _known(schedule, typed)
    if not known:
        names = listed(player.name for player in schedule.players)
        raise UsageError(Message("swiss.no-such-player", name=typed, names=names))
    schedule.withdrawn = list(dict.fromkeys([*schedule.withdrawn, known.name]))
    return known.name


def _entered(schedule: Schedule, player: Player, me: Me) -> Player:
    """The player as the schedule now has them, whether new or back again."""
    known = next((p for p in schedule.players if folded(p.name) == folded(player.name)), None)
    if not player.address:
        known = _known(schedule, player.name)
    elif known and not same_address(player.address, known.address):
        person = load_address_book().by_address(known.address, known.name)
        if not (person and person.has(player.address)):
            raise SetupError(Message("tournament.name-twice", name=player.name))
    if not known:
        require_distinct(schedule.players, [player], me)
        # A name that no record can hold must not stop the next round.
        new_record([player, schedule.players[0]], schedule.game_options)
        schedule.players.append(known := player)
    schedule.withdrawn = [name for name in schedule.withdrawn if name != known.name]
    return known


def _open_games(folder: str, schedule: Schedule, name: str) -> Iterator[str]:
    for game in schedule.games():
        path = os.path.join(folder, game.file)
        is_theirs = name in (game.first, game.second) and os.path.exists(path)
        if is_theirs and not load(GameRef(path)).record.game.is_over:
            yield path


def _add_missing_games(schedule: Schedule, entrant: Player) -> int:
    """Spread over the rounds that are left, the present one too, so that the season is no longer.

    Returns how many there are.
    """
    name, games = entrant.name, schedule.games()
    met = Counter(
        game.second if game.first == name else game.first
        for game in games
        if name in (game.first, game.second)
    )
    others = [p for p in schedule.players if p != entrant and p.name not in schedule.withdrawn]
    missing = [p for leg in range(1 + schedule.double) for p in others if met[p.name] <= leg]
    chance = random.Random(f"{schedule.game_options.seed} {name}")
    schedule.game_options = schedule.game_options._replace(date=None)
    placed = sorted(_placed(schedule, name, missing), key=lambda game: game[0])
    # Against somebody whom they meet twice, the entrant has each seat once.
    firsts = {game.second: False for game in games if game.first == name}
    firsts |= {game.first: True for game in games if game.second == name}
    for count, (number, other) in enumerate(placed, len(games) + 1):
        is_first = firsts.get(other.name)
        if is_first is None:
            is_first = _goes_first(schedule, number, name, other.name)
        firsts[other.name] = not is_first
        pair = [entrant, other] if is_first else [other, entrant]
        add_game(schedule, number, f"{count:0{len(str(len(games)))}}", pair, chance)
    return len(placed)


def _placed(schedule: Schedule, name: str, others: list[Player]) -> Iterator[tuple[int, Player]]:
    """The round of each game: where the entrant has least to do, and the opponent sits out."""
    waiting = schedule.held_back()
    present = len(schedule.rounds) - len(waiting) if schedule.by_round else 1
    load_in = {
        number: Counter(_busy_in(one, schedule.withdrawn))
        for number, one in enumerate(schedule.rounds, 1)
        if number >= present or any(one is other for other in waiting)
    }
    # Those who sit out go first, so that their rounds are still free.
    for other in sorted(others, key=lambda p: min(busy[p.name] for busy in load_in.values())):
        number = min(load_in, key=lambda n: (load_in[n][name], load_in[n][other.name]))
        load_in[number].update((name, other.name))
        yield number, other


def _busy_in(one: Round, withdrawn: list[str]) -> Iterator[str]:
    for game in one.pairings:
        if game.first not in withdrawn and game.second not in withdrawn:
            yield from (game.first, game.second)


def _goes_first(schedule: Schedule, number: int, name: str, other: str) -> bool:
    """The seat that keeps both from three running, and else that evens out their first moves."""

    def cost(player: str, seat: str) -> tuple[bool, int]:
        before, after = (
            "".join(
                "12"[game.second == player]
                for one in rounds
                for game in one.pairings
                if player in (game.first, game.second)
            )
            for rounds in (schedule.rounds[:number], schedule.rounds[number:])
        )
        seats = before + seat + after
        return seat * 3 in before[-2:] + seat + after[:2], abs(2 * seats.count("1") - len(seats))

    def unfairness(is_first: bool) -> tuple[int, ...]:
        costs = cost(name, "21"[is_first]), cost(other, "12"[is_first])
        return sum(runs for runs, _ in costs), sum(gap**2 for _, gap in costs)

    return min((True, False), key=unfairness)


def _require_one_group(folder: str, schedule: Schedule) -> None:
    """Several groups may share a folder, and then nothing says which is meant."""
    group, size = {schedule.players[0].name}, 0
    while size < (size := len(group)):
        for game in schedule.games():
            if group & (pair := {game.first, game.second}):
                group |= pair
    if {game.first for game in schedule.games()} - group:
        raise UsageError(Message("tournament.several-groups")).in_file(folder)


def _schedule_of_games(folder: str, me: Me) -> Schedule:
    """A round robin in which no round waits has had no schedule so far, and its games tell it."""
    names = sorted(filter(is_game_file, os.listdir(folder))) if os.path.isdir(folder) else []
    players: dict[str, Player] = {}
    rounds: dict[int, Round] = {}
    records = []
    for name in filter(re.compile(r"[0-9]+-").match, names):
        record = load(GameRef(os.path.join(folder, name))).record
        seated, number = record.header.setup.players, record.header.tag("Round") or ""
        if len(seated) == 2 and re.fullmatch("[1-9][0-9]{0,3}", number):
            pair = [players.setdefault(folded(p.name), Player(p.name, p.address)) for p in seated]
            pairing = Pairing(name, pair[0].name, pair[1].name)
            rounds.setdefault(int(number), Round()).pairings.append(pairing)
            records.append(record)
    if not records:
        raise UsageError(Message("rounds.no-tournament")).in_file(folder)
    schedule = Schedule([*players.values()], _game_options_of(records))
    schedule.rounds = [rounds.get(number, Round()) for number in range(1, max(rounds) + 1)]
    seatings = {(game.first, game.second) for game in schedule.games()}
    schedule.double = any(pair[::-1] in seatings for pair in seatings)
    schedule.organiser = _organiser_of(records, players.values(), me)
    return schedule


def _game_options_of(records: list[GameRecord]) -> GameOptions:
    dealt = [record for record in records if not record.game.is_result_alone]
    header = (dealt or records)[0].header
    game_options = GameOptions(event=header.tag("Event"))
    deals = {tuple(player.hand for player in one.header.setup.players) for one in dealt}
    if len(dealt) > 1 and len(deals) == 1 and header.setup.has_hands:
        hands = (zip(hand or (), FACES, strict=True) for hand in deals.pop())
        spelled = (
            " ".join(f"{count}{face.value}" for count, face in hand if count) for hand in hands
        )
        game_options = game_options._replace(hands=tuple(spelled))
    _, game_options = rematch(header, game_options, is_result_alone=not dealt)
    return game_options._replace(referee=None)


def _organiser_of(records: list[GameRecord], players: Iterable[Player], me: Me) -> str | None:
    """The referee; or I, who have needed none so far since I play in every game."""
    referees = (record.header.referee for record in records)
    mine = (player.address for player in players if me.owns(player.address))
    return next(filter(None, referees), None) or next(mine, None)
