"""A member's mail to the club desk, and the games that it can ask for. The first letter answers."""

import hashlib
import os
import re
from typing import NamedTuple

from ..addresses import address_key, same_address
from ..errors import LineDiceError
from ..games import creation
from ..games.folder import GameEntry
from ..games.storage import load
from ..i18n import Message, listed
from ..mail.read.envelope import Envelope
from ..rules.game import Player, folded
from ..store.contacts import Person
from ..store.db import Button, Circular, Notice
from . import apply
from .clocks import local_time
from .decisions import Owe
from .game import MailedGame, Shelf
from .parties import COMPUTER, PRIVATE_TAG

MOST_GAMES_A_DAY = 5
_REMATCH_TAG = "RematchOf"
_LONGEST_UNKNOWN_NAME = 2


class Call(NamedTuple):
    shelf: Shelf
    member: Person
    address: str
    """The one of theirs that gets the answer."""
    envelope: Envelope
    arrived: float
    argument: str = ""
    name: str | None = None
    """As they play. None if several share the address, and nothing says who writes."""

    @property
    def mail(self) -> str:
        return self.envelope.key or ""

    @property
    def whose(self) -> str:
        return f"{address_key(self.member.addresses[0])} {self.member.name}"

    def may_have(self, what: str, most: int) -> bool:
        return self.shelf.people.log.may_have(what, self.whose, self.mail, most, self.shelf.now())

    def games(self) -> list[MailedGame]:
        """The member's games in which I have a part too, the one that changed last at the end."""
        shelf = self.shelf
        found = {e.ref: e for one in self.member.addresses for e in shelf.folder.games_with(one)}
        games = [
            game
            for game in shelf.listed(found.values())
            if game.is_mine and not game.is_invitation
            if any(self.member.has(player.address or "") for player in game.entry.players)
        ]
        return sorted(games, key=lambda game: game.log.row.since or os.path.getmtime(game.ref.path))


def is_small_talk(call: Call) -> bool:
    """`New to this game` is no challenge, but `new Bbo` is one with a slip in it."""
    is_long = len(call.argument.split()) > _LONGEST_UNKNOWN_NAME
    return is_long and not (_means_the_computer(call) or _members_called(call))


def new_game(call: Call) -> Circular | None:
    """Whoever asks moves first."""
    if not call.argument:
        computer = Button(Message("desk.button-computer"), "new", "computer")
        return Circular((Message("desk.against-whom"),), (computer,))
    if not _is_begun(call):
        opponent = _opponent(call)
        _begin(call, [_challenger(call, opponent), opponent], creation.GameOptions())
    return None


def rematch(call: Call) -> Circular | None:
    """Of the game whose letter they answer, else of their last finished one."""
    if _is_begun(call):
        return None
    games = [game.entry for game in call.games()]
    finished = [entry for entry in games if not entry.is_open]
    if call.argument:
        opponent = _opponent(call)
        finished = [entry for entry in finished if _has_player(entry, opponent)]
    finished = [entry for entry in finished if entry.id == call.envelope.game] or finished
    if not finished:
        raise LineDiceError(Message("desk.no-finished-game"))
    header = load(finished[-1].ref).record.header
    # Both players may well ask for it.
    for entry in games:
        is_alike = entry.is_open and {*entry.players} == {*finished[-1].players}
        if is_alike and header.id and load(entry.ref).record.header.tag(_REMATCH_TAG) == header.id:
            again = Button(Message("desk.button-games"), "games")
            return Circular((Message("desk.rematch-under-way"),), (again,))
    players, options = creation.rematch(header, creation.GameOptions(), is_result_alone=True)
    players = [_reachable(call, player) for player in players]
    # Who only replies cannot seal, and the referee deals for them.
    _begin(call, players, options._replace(sealed=False), header.id)
    return None


def _id_of(call: Call) -> str:
    """It comes from the mail, so a mail that is read twice starts one game."""
    return hashlib.sha256(call.mail.encode()).hexdigest()[:10]


def _is_begun(call: Call) -> bool:
    """Then a kill has come between the game's file and the mail log."""
    is_begun = bool(call.shelf.folder.copies(_id_of(call)))
    if is_begun:
        call.may_have("games", MOST_GAMES_A_DAY)
    return is_begun


def _begin(
    call: Call, players: list[Player], options: creation.GameOptions, repeats: str | None = None
) -> None:
    shelf = call.shelf
    for player in players:
        if player.address and shelf.people.has_stopped(player.address):
            raise LineDiceError(Message("desk.wants-no-mail", name=player.name))
    # Nobody referees their own game. The computer has no address, and always needs a referee.
    i_play = any(shelf.me.owns(player.address) for player in players) and COMPUTER not in players
    referee = None if i_play else next(iter(shelf.me.addresses), None)
    today = local_time(shelf.now()).date().isoformat()
    record = creation.new_record(players, options._replace(referee=referee, date=today))
    if not call.may_have("games", MOST_GAMES_A_DAY):
        raise LineDiceError(Message("desk.too-many-games", most=MOST_GAMES_A_DAY))
    # Without a referee, the players must be able to write to each other.
    tags = [*record.header.tags, *([PRIVATE_TAG] if referee else [])]
    tags += [(_REMATCH_TAG, repeats)] if repeats else []
    record.header = record.header._replace(id=_id_of(call), tags=tuple(tags))
    game = apply.add_game(shelf, record, shelf.now())
    challenge = Notice((Message("desk.challenged", name=call.member.name),))
    answer = Notice(in_reply_to=call.envelope.message_id or None)
    addresses = filter(None, (player.address for player in players))
    apply.note(
        game, *(Owe(one, answer if call.member.has(one) else challenge) for one in addresses)
    )


def _opponent(call: Call) -> Player:
    if _means_the_computer(call):
        return COMPUTER
    found = _members_called(call)
    if len(found) > 1 and len({folded(person.name) for person in found}) == len(found):
        names = listed((person.name for person in found), either=True)
        raise LineDiceError(Message("desk.which-member", names=names))
    if len(found) > 1:
        raise LineDiceError(Message("desk.several-members", name=call.argument))
    if not found:
        raise LineDiceError(Message("desk.no-such-member", name=call.argument))
    return Player(found[0].name, found[0].addresses[0])


def _challenger(call: Call, opponent: Player) -> Player:
    """Of a family with one address, it must be clear who writes."""
    family = [p for p in call.shelf.people.book.sharing(call.address) if p.name != opponent.name]
    named = [p for p in family if folded(p.name) == folded(call.envelope.sender_name)]
    if not family:
        raise LineDiceError(Message("desk.no-such-member", name=call.argument))
    if len(named or family) > 1:
        names = listed(person.name for person in family)
        raise LineDiceError(Message("desk.shared-address", names=names))
    return Player((named or family)[0].name, call.address)


def _means_the_computer(call: Call) -> bool:
    """With or without an article."""
    words = _words_of(call.argument)
    return len(words) <= 2 and words[-1:] == [folded(COMPUTER.name)]


def _members_called(call: Call) -> list[Person]:
    """By their whole name, or else by words of it, such as the first name."""
    book, words = call.shelf.people.book, set(_words_of(call.argument))
    is_shared = len(book.sharing(call.address)) > 1
    others = [person for person in book.people if is_shared or person != call.member]
    whole = [person for person in others if set(_words_of(person.name)) == words]
    return whole or [person for person in others if words and words < {*_words_of(person.name)}]


def _words_of(name: str) -> list[str]:
    return re.findall(r"\w+", folded(name)) or [name]


def _has_player(entry: GameEntry, wanted: Player) -> bool:
    return any(
        folded(player.name) == folded(wanted.name) or same_address(player.address, wanted.address)
        for player in entry.players
    )


def _reachable(call: Call, player: Player) -> Player:
    """A game at the table may have had a guest."""
    if player.address or player == COMPUTER:
        return player
    found = call.shelf.people.book.by_name(player.name)
    if len(found) != 1:
        raise LineDiceError(Message("desk.no-such-member", name=player.name))
    return player._replace(address=found[0].addresses[0])
