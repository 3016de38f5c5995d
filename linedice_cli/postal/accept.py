"""Settle what waits for my word: lost moves, an invitation, or held mail."""

from collections.abc import Iterator
from typing import NamedTuple

from ..errors import FileError, LineDiceError, UsageError
from ..games.names import full_name, games_against, locate
from ..games.storage import GameRef, claimed_id, load, read_section
from ..i18n import Message, listed
from ..notation.record import GameRecord
from ..rules.game import Player
from ..store.db import NO_COPY, Kept
from . import apply
from .arrivals import Arrival, arrival_in
from .decisions import TAKE_BACK, Fate, told
from .game import MailedGame, Shelf
from .inbox import Applied, Inbox, judge, reason_of
from .overview import may_be_accepted
from .parties import sender_of
from .record_rules import move_stands
from .reports import Concern, Played, Remedy, Report
from .requests import RestoreMoves

_ENDINGS = ("held.cancels", "held.forfeit", "held.result-alone")


class NewAddress(NamedTuple):
    player: Player
    address: str


class Acceptance:
    """One game's oldest open matter, to be taken or dropped."""

    def __init__(self, shelf: Shelf, name: str, place: str | None) -> None:
        self._shelf, self._inbox, self._name = shelf, Inbox(shelf), name
        ref = _find(shelf, name, place)
        self._game = shelf.at(ref, claimed_id(read_section(ref))) if ref else None
        """None where mail is kept for a game that has no file."""
        self.new_address: NewAddress | None = None
        """Set once mail from an unknown address has been taken as a player's."""

    def accept(self, vouched: str | None = None) -> Iterator[Report]:
        game, mine = self._game, self._mine()
        if game and mine and game.remembered(mine):
            decision = apply.carry_out(game, RestoreMoves(), with_backup=True)
            yield Played(game.ref, decision.notes, game.record, game.me)
        elif game and mine and game.is_invitation:
            apply.make_mine(game, game.me)
            yield self._told(Message("accept.invitation"))
            if self._acceptable():
                yield from self._take(self._acceptable()[0], mine, vouched)
        else:
            yield from self._take(self._first_of(self._acceptable()), mine, vouched)
        yield from self._inbox.retry(self._id) if self._id else ()
        yield from self._more()

    def reject(self) -> Iterator[Report]:
        game, mine = self._game, self._mine()
        if game and mine and (remembered := game.remembered(mine)):
            apply.give_up_lost_moves(game, remembered)
            yield self._told(Message("accept.file-stands"))
        elif game and game.is_invitation:
            # A file that holds other games too is mine to edit.
            if game.ref.game:
                raise UsageError(Message("accept.among-others"))
            yield self._told(Message("accept.declined", backup=apply.put_away(game)))
        else:
            fates = (Fate.ASKED, Fate.EARLY, Fate.WISH)
            others = [row for fate in fates for row in self._rows() if row.fate == fate]
            yield from self._drop(self._first_of(self._acceptable() + others), mine)
        yield from self._more()

    @property
    def _id(self) -> str | None:
        return self._game.id if self._game else self._name

    def _mine(self) -> GameRecord | None:
        try:
            return self._game.record if self._game else None
        except LineDiceError:
            return None

    def _rows(self) -> list[Kept]:
        if self._game:
            return self._game.kept()
        return [row for row in self._shelf.log.kept.of_game(self._name) if row.copy == NO_COPY]

    def _acceptable(self) -> list[Kept]:
        return sorted(filter(may_be_accepted, self._rows()), key=lambda row: row.fate != Fate.HELD)

    def _first_of(self, rows: list[Kept]) -> Kept:
        if not rows:
            where = self._game.ref.path if self._game else self._name
            raise LineDiceError(Message("accept.nothing-held")).in_file(where)
        return rows[0]

    def _told(self, text: Message, *remedies: Remedy) -> Concern:
        return Concern(
            text, self._game.ref if self._game else None, self._id, remedies, is_warning=False
        )

    def _more(self) -> Iterator[Report]:
        if self._acceptable():
            yield self._told(Message("accept.more-held"), Remedy("games"))

    def _drop(self, row: Kept, mine: GameRecord | None) -> Iterator[Report]:
        game, arrival, reason = self._game, arrival_in(row), reason_of(row, self._game)
        apply.drop_mail(self._shelf, row, arrival.envelope.key if arrival else None, game)
        yield self._told(Message("accept.dropped", reason=reason or ""))
        if game and mine and reason and reason.id == TAKE_BACK:
            has_told_all = bool(arrival and arrival.envelope.is_take_back)
            apply.note(game, *move_stands(row.address, has_told_all, game.history()))
            yield self._told(Message("accept.tell-them"), Remedy("send"))
        elif game and mine and row.address and reason and reason.id in _ENDINGS:
            apply.note(game, *told(row.address, Message("notice.game-goes-on")))
            yield self._told(Message("accept.their-copy-has-ended"), Remedy("send"))

    def _take(self, row: Kept, mine: GameRecord | None, vouched: str | None) -> Iterator[Report]:
        shelf, game = self._shelf, self._game
        arrival, reason = arrival_in(row), reason_of(row, game)
        if not arrival:
            shelf.log.kept.drop(row)
            raise LineDiceError(Message("concern.kept-mail-damaged"))
        if reason:
            yield self._told(Message("accept.was-held", reason=reason))
        if game and mine:
            arrival = self._with_its_writer(arrival, row, game, vouched)
        report, kept = self._applied(arrival, mine, reason)
        if report.is_final or report.fate is not Fate.REFUSED:
            apply.release(shelf, row, game)
            if kept:
                apply.keep(shelf.log.kept, kept)
        if report.ref and not game:
            self._game = shelf.at(report.ref, report.game)
        if mine and mine.header.seal and report.after and not report.after.header.seal:
            report = report._replace(news=(*report.news, Message("accept.unsealed")))
        yield report

    def _applied(
        self, arrival: Arrival, mine: GameRecord | None, reason: Message | None
    ) -> Applied:
        """I overrule only what I was told. If the mail is held for something else too, it stays."""
        inbox, game, theirs = self._inbox, self._game, arrival.copies.longest
        if not game:
            return inbox.without_a_copy(arrival, is_accepted=True)
        if not mine:
            backup = apply.replace_damaged(game, theirs or load(game.ref).record)
            report, kept = inbox.apply(arrival, game)
            fate = Fate.TAKEN if report.fate is Fate.NOTHING_NEW else report.fate
            news, after = (*report.news, backup), report.after or theirs
            return Applied(report._replace(fate=fate, news=news, after=after), kept)
        decision = judge(arrival, game, was_kept=True).decision
        told_reason = reason.arguments.get("reason", reason) if reason else None
        ids = (reason and reason.id, isinstance(told_reason, Message) and told_reason.id)
        is_told = decision.reason is not None and decision.reason.id in ids
        return inbox.apply(arrival, game, is_accepted=decision.fate is not Fate.HELD or is_told)

    def _with_its_writer(
        self, arrival: Arrival, row: Kept, game: MailedGame, vouched: str | None
    ) -> Arrival:
        """Mail from an unknown address is the only opponent's, or whoever's I say."""
        header, address = game.record.header, arrival.envelope.sender
        players = header.setup.players
        claimed = sender_of(address, arrival.vouched, header, game.me, self._shelf.people.book)
        owner = sender_of(row.address, None, header, game.me, self._shelf.people.book)
        if not vouched and (owner.takes_part or claimed.takes_part or arrival.is_handed_over):
            if (
                address
                and owner.seats
                and not (claimed.takes_part or arrival.envelope.is_from_group)
            ):
                self.new_address = NewAddress(players[owner.seats[0]], address)
            return arrival.changed(confirmed_by=owner.address or claimed.address)
        others = [player for seat, player in enumerate(players) if seat != game.my_seat]
        if not vouched and len(others) > 1:
            names = listed((player.name for player in others), either=True)
            raise UsageError(Message("accept.who-wrote", address=address or "?", names=names))
        vouched = (
            full_name(vouched, [player.name for player in players]) if vouched else others[0].name
        )
        seat = header.setup.seat_of(vouched)
        if address and seat is not None and not claimed.takes_part:
            self.new_address = NewAddress(players[seat], address)
        return arrival.changed(vouched=vouched)


def _find(shelf: Shelf, name: str, game: str | None) -> GameRef | None:
    """None where mail is held for a game that has no file yet."""
    waiting = {row.game for row in shelf.log.kept.all()}
    try:
        return locate(name, game, shelf.caller.into)
    except FileError:
        if name in waiting:
            return None
        raise
    except UsageError:
        # Of several games against one opponent, the one with held mail is meant.
        refs = games_against(name, shelf.me, shelf.folder)
        refs = [ref for ref in refs if claimed_id(read_section(ref)) in waiting]
        if len(refs) != 1:
            raise
        return refs[0]
