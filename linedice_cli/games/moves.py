"""Moves, take-backs and endings off the table. Each gives a new record, or raises."""

from collections.abc import Iterable

from ..errors import (
    IllegalMoveError,
    LineDiceError,
    NotationError,
    ResultError,
    SealError,
    UsageError,
)
from ..i18n import Message, listed
from ..notation.parsed import Comment, Item
from ..notation.record import GameRecord, writable
from ..notation.text import tidy
from ..notation.typed import typed_in
from ..rules.faces import Departure, Word
from ..rules.game import folded
from .names import Me, full_name, is_mail_game


def typed_items(record: GameRecord, text: str, comment: str | None = None) -> list[Item]:
    """What a user typed as moves. A word that is no move gets the game, to list the legal ones."""
    record.require_dealt()
    try:
        items = typed_in(record.game, text)
        if all(isinstance(item, Comment) for item in items):
            raise NotationError(Message("move.none-given"))
    except (NotationError, IllegalMoveError) as error:
        error.game = record.game
        raise
    names = [player.name for player in record.header.setup.players]
    items = [
        item._replace(name=full_name(item.name, names)) if isinstance(item, Departure) else item
        for item in items
    ]
    if comment := writable(comment or "", Message("text.the-comment")):
        items.append(Comment(comment))
    return items


def played(record: GameRecord, items: Iterable[Item], me: Me) -> GameRecord:
    """A new record with the items added: all of them, or a fault."""
    record.require_dealt()
    seat = me.checked_seat(record.header)
    only_my_turn = me.acting_as or (me.is_known and is_mail_game(record.header))
    after = record.copy()
    game = after.game
    for item in items:
        is_choice = not isinstance(item, Comment | Departure) and not after.is_forced(item)
        if only_my_turn and is_choice and not game.is_over and game.seat != seat:
            raise _not_my_turn(game.name(), me)
        if only_my_turn and isinstance(item, Departure) and not item.is_forfeit:
            leaver = game.setup.seat_of(item.name)
            if leaver is not None and leaver != seat:
                message = Message("end.resigns-for-another", name=game.name(leaver))
                raise LineDiceError(message, code="turn")
        is_doubtful = item is Word.RESIGN and not only_my_turn and game.turns == record.game.turns
        if is_doubtful and not game.is_over and any(c.code == "next" for c in record.cautions):
            raise LineDiceError(Message("turn.who-resigns", name=game.name()), code="turn")
        after.add(item)
    after.settle()
    return signed(record, after)


def _not_my_turn(name: str, me: Me) -> LineDiceError:
    if me.acting_as:
        return LineDiceError(Message("turn.not-theirs", name=name, other=me.acting_as), code="turn")
    return LineDiceError(Message("turn.not-yours", name=name), code="turn")


def taken_back(record: GameRecord, me: Me) -> GameRecord:
    """A new record without the last chosen entry, cancellation or result alone."""
    seat = me.checked_seat(record.header)
    if not record.header.seal or record.cancelled is not None:
        return record.undone()
    if record.game.is_result_alone:
        from .sealed import redealt

        return redealt(record)
    if not record.chosen():
        raise LineDiceError(Message("undo.sealed-deal"), code="seal")
    last = record.game.turns[record.chosen()[-1]]
    if me.acting_as and seat != last.seat and not last.is_forfeit:
        message = Message("undo.sealed-not-theirs", name=record.game.name(last.seat))
        raise LineDiceError(message, code="seal")
    return signed(record, record.undone())


def signed(before: GameRecord, after: GameRecord) -> GameRecord:
    """`after`, signed anew where it is sealed and a player's part has changed."""
    if after.header.seal:
        from .sealed import sign_changes

        sign_changes(before, after)
    return after


# End a game off the table. Each function returns a new record, or raises and changes nothing.


def my_name_in(record: GameRecord, me: Me) -> str:
    """Who resigns if I do. Neither whose turn it is nor a shared address decides that."""
    record.game.require_playing()
    players, seat = record.header.setup.players, me.checked_seat(record.header)
    if seat is not None:
        name = players[seat].name
        is_named = folded(name) == folded(me.acting_as or me.name or "")
        addressed = Me(addresses=(me.acting_as,)) if me.acting_as else me
        if is_named or sum(addressed.owns(player.address) for player in players) == 1:
            return name
    still_in = listed((record.game.name(seat) for seat in record.game.active), either=True)
    raise UsageError(Message("end.who-resigns", names=still_in))


def resigned(record: GameRecord, name: str) -> GameRecord:
    """In a sealed game this takes that player's key."""
    return _departed(record, Departure(tidy(name)))


def forfeited(record: GameRecord, name: str) -> GameRecord:
    return _departed(record, Departure(tidy(name), is_forfeit=True))


def can_go_on_without_one(record: GameRecord) -> bool:
    """False for a sealed deal of three or more, which needs everybody: it can only be cancelled."""
    return not record.header.is_dealing or len(record.header.setup.players) == 2


def cancelled(record: GameRecord, reason: str) -> GameRecord:
    after = record.copy()
    after.game.cancel(writable(reason, Message("text.the-reason")))
    if not after.cancelled:
        raise UsageError(Message("end.no-reason"))
    return after


def with_result(record: GameRecord, winner: str) -> GameRecord:
    """A game in which nobody has moved, as its result alone."""
    if record.chosen():
        record.game.require_playing()
        raise ResultError(Message("end.has-moves"))
    if record.ends_off_the_table:
        record.game.require_playing()
    if record.header.seal:
        from .sealed import undealt

        record = undealt(record)
    try:
        return record.with_result(tidy(winner))
    except ResultError as error:
        raise IllegalMoveError(error.text, code="player") from None


def _departed(record: GameRecord, departure: Departure) -> GameRecord:
    after = record.copy()
    after.extend([departure])
    if not can_go_on_without_one(record):
        raise SealError(Message("end.deal-needs-everybody"))
    seal, leaver = record.header.seal, after.game.turns[len(record.game.turns)].seat
    if seal and not departure.is_forfeit and leaver >= sum(p.kind == "Key" for p in seal.parts):
        raise SealError(Message("end.no-key-yet", name=after.game.name(leaver)))
    return signed(record, after)
