"""Which of my games a mail is about, if any."""

import os
from collections.abc import Iterator

from ..addresses import address_key
from ..errors import LineDiceError
from ..i18n import Message, Text
from ..mail import marks
from ..mail.read.envelope import Envelope, read_bytes, read_mail
from ..mail.read.reply import Situation, meaning_of
from ..mail.read.sources import sources
from ..notation.compare import chosen_turns
from ..notation.record import GameRecord
from ..rules.game import Player, folded
from ..store.db import Event, Happening
from . import apply
from .arrivals import Arrival, arrivals_in
from .confirmations import take_answer
from .decisions import CLOCK_ERROR, Fate
from .game import Shelf
from .inbox import Inbox
from .letters import puzzle_answered
from .parties import header_of, sender_of
from .reports import Received, Report

MOST_INVITATIONS_IN_A_MAIL = 20
MOST_INVITATIONS = 100
MOST_GAMES_A_DAY = 5
_MOST_NEW_GAMES_IN_A_MAIL = 300
_MOST_GAMES_ASKED_ABOUT = 5
_BOUNCES_WITHIN = 600


def receive(
    inbox: Inbox, paths: list[str], vouched: str | None, game: str | None
) -> Iterator[Report]:
    inbox.handed_over = set(map(os.path.realpath, paths))
    yield from inbox.retry()
    for path in paths:
        for source in sources(path):
            try:
                if isinstance(source.data, LineDiceError):
                    raise source.data
                inbox.handed_over.add(os.path.realpath(source.name))
                envelope = read_mail(source.data) if source.is_mail else read_bytes(source.data)
                # In a whole mailbox, most mail has nothing to do with games.
                is_among_others = source.name != path and source.is_mail
                mail = Mail(inbox, envelope, is_among_others=is_among_others)
                yield from sourced(source.name, mail.take(game, vouched))
            except LineDiceError as error:
                yield error.in_file(source.name)


def sourced(source: Text, reports: Iterator[Report]) -> Iterator[Report]:
    for report in reports:
        is_unplaced = isinstance(report, Received) and not report.source
        yield (
            report._replace(source=source)
            if isinstance(report, Received) and is_unplaced
            else report
        )


def names_a_move(envelope: Envelope) -> bool:
    meaning = meaning_of(envelope, Situation())
    return bool(meaning.items or meaning.names_a_move)


def is_known(shelf: Shelf, address: str | None) -> bool:
    """Whether it is in my address book, or in a game of mine that is no invitation."""
    if not address:
        return False
    if shelf.me.owns(address) or shelf.people.book.by_address(address):
        return True
    games = {entry.id for entry in shelf.folder.games_with(address)}
    return bool(games and games - shelf.log.copies.invitations())


class Mail:
    """One mail on its way to the games that it is about."""

    def __init__(
        self,
        inbox: Inbox,
        envelope: Envelope,
        arrived: float | None = None,
        *,
        is_among_others: bool,
    ) -> None:
        self._inbox, self._shelf, self._arrived = inbox, inbox.shelf, arrived
        self._is_among_others = is_among_others
        # A player's own mail is never a bounce, whatever headers they give it.
        is_personal = envelope.is_bounce and is_known(inbox.shelf, envelope.sender)
        is_mine = inbox.shelf.me.owns(envelope.sender)
        self.envelope = envelope.as_personal() if is_personal and not is_mine else envelope
        self._looked_at = self._saved = self._passed_over = 0

    @property
    def is_no_reply(self) -> bool:
        """An emoji reaction, or my own note to the organiser."""
        envelope = self.envelope
        is_mine = self._shelf.me.owns(envelope.sender) and envelope.message_id.startswith(
            "<bulletin."
        )
        return envelope.is_reaction or is_mine

    def as_confirmation(self) -> list[Report] | None:
        """None if it is no answer to the question whether a mail was really theirs."""
        return None if self.envelope.is_bounce else take_answer(self._inbox, self.envelope)

    def take(self, named: str | None = None, vouched: str | None = None) -> Iterator[Report]:
        if self.is_no_reply:
            if not self._is_among_others:
                yield Received(
                    Fate.NOTHING_NEW, Message("nothing.no-reply"), sender=self.envelope.sender
                )
        elif (answered := self.as_confirmation()) is not None:
            yield from answered
        elif self.envelope.is_bounce:
            yield from self._bounce()
        else:
            yield from self.for_games(named, vouched)

    def for_games(self, named: str | None = None, vouched: str | None = None) -> Iterator[Report]:
        inbox, envelope = self._inbox, self.envelope
        self._end_stop()
        if puzzle_answered(envelope):
            return
        for arrival in arrivals_in(envelope, named, vouched=vouched, arrived=self._arrived):
            if arrival.game and (inbox.copies(arrival.game) or inbox.out_of_reach(arrival)):
                yield from inbox.settle(arrival)
            elif arrival.envelope.records:
                yield from self._new_game(arrival)
            elif not arrival.game:
                yield from self._without_a_game(arrival)
            elif not self._is_among_others or names_a_move(envelope):
                yield from inbox.settle(arrival)
        if self._passed_over:
            reason = Message("refused.too-many-games", count=self._passed_over)
            yield Received(Fate.REFUSED, reason, sender=envelope.sender)

    def _end_stop(self) -> None:
        """Whoever writes again wants mail again. An old mail that is read again does not count."""
        shelf, envelope = self._shelf, self.envelope
        if not envelope.sender or envelope.is_automatic or envelope.looks_automatic:
            return
        if shelf.people.has_stopped(envelope.sender) and not shelf.log.mailbox.is_known(
            envelope.key
        ):
            time = self._arrived or envelope.date or 0
            with shelf.log.transaction():
                if shelf.people.resume(envelope.sender, envelope.key, time):
                    apply.owe_waiting_letters(shelf, envelope.sender)

    def _bounce(self) -> Iterator[Report]:
        """It belongs to the letter that it quotes, else to the last one to the address it names."""
        shelf, envelope = self._shelf, self.envelope
        events, latest = shelf.log.events, (self._arrived or shelf.now()) + CLOCK_ERROR
        arrival = next(
            one for one in arrivals_in(envelope, arrived=self._arrived) if one.is_answered
        )
        letter = events.letter_with_id(envelope.bounced_letter)
        if not (letter or arrival.game or envelope.bounced_letter):
            lasts = (events.last_letter_to(address, latest) for address in envelope.bounced[:10])
            letter = next(filter(None, lasts), None)
        copy = letter and shelf.log.copies.numbered(letter.copy)
        game_id = copy.game if copy else arrival.game
        reader = letter.address if letter else self._reader_by_key(game_id)
        if game_id and self._inbox.copies(game_id):
            bare = envelope._replace(
                records=arrival.envelope.records if game_id == arrival.game else ()
            )
            yield from self._inbox.settle(
                Arrival(bare, game_id, True, arrived=self._arrived, bounced_reader=reader)
            )
        elif (
            not (game_id or envelope.bounced_letter or envelope.bounced)
            and self._follows_a_letter()
        ):
            # It may be for any letter of that moment, so it keeps their readers from a forfeit.
            what = Message("bounce.came-back", whom=Message("who.a-player"))
            events.add(Event(Happening.BOUNCE, detail=what, time=self._arrived or 0))
            yield Received(Fate.BOUNCED, what)

    def _follows_a_letter(self) -> bool:
        arrived = self._arrived or 0
        return self._shelf.log.events.has_letter_between(
            arrived - _BOUNCES_WITHIN, arrived + CLOCK_ERROR
        )

    def _reader_by_key(self, game_id: str | None) -> str | None:
        entries = self._shelf.folder.with_id(game_id) if game_id else []
        addresses = (p.address for entry in entries for p in entry.players if p.address)
        return next(
            iter(self._shelf.people.key_owners(self.envelope, game_id or "", addresses)), None
        )

    def _new_game(self, arrival: Arrival) -> Iterator[Report]:
        """One mail must not fill my folder."""
        shelf, is_fetched, sender = self._shelf, self._arrived is not None, self.envelope.sender
        is_vouched_for = arrival.is_handed_over or arrival.vouched
        is_stranger = not (is_vouched_for or is_known(shelf, sender))
        is_full = self._saved >= MOST_INVITATIONS_IN_A_MAIL
        if (is_full and is_stranger) or (
            self.envelope.key and self._looked_at >= _MOST_NEW_GAMES_IN_A_MAIL
        ):
            self._passed_over += 1
            return
        self._looked_at += 1
        theirs = arrival.copies.longest
        if is_fetched and not (shelf.me.takes_part(theirs.header) if theirs else not is_stranger):
            return
        is_invitation = is_fetched and (is_stranger or bool(theirs and self._needs_my_word(theirs)))
        if is_invitation and (is_full or not arrival.game or self._waiting() >= MOST_INVITATIONS):
            self._passed_over += 1
            return
        self._saved += is_invitation or is_stranger
        yield from self._inbox.settle(arrival, is_invitation=is_invitation)

    def _needs_my_word(self, record: GameRecord) -> bool:
        """A game that I referee counts in the club's table, and has me write to its players."""
        shelf, header, book = self._shelf, record.header, self._shelf.people.book
        if record.game.is_over or not shelf.me.referees(header):
            return record.game.is_over
        sender = sender_of(self.envelope.sender, None, header, shelf.me, book)

        def is_a_member(player: Player) -> bool:
            """By their own name, or a part of it: the site shows what they say under it."""
            words, family = set(folded(player.name).split()), book.sharing(player.address)
            return any(words <= set(folded(person.name).split()) for person in family)

        is_plain = (
            all(map(is_a_member, header.setup.players))
            and not (header.tag("Event") or header.ruling or sender.is_referee)
            and all(turn.seat in sender.seats for turn in chosen_turns(record))
        )
        whose = min(shelf.people.addresses_of(sender.address or ""))
        tally = ("records", whose, header.id or "", MOST_GAMES_A_DAY, shelf.now())
        return not (is_plain and shelf.people.log.may_have(*tally))

    def _waiting(self) -> int:
        shelf = self._shelf
        return sum(bool(shelf.folder.with_id(game)) for game in shelf.log.copies.invitations())

    def _without_a_game(self, arrival: Arrival) -> Iterator[Report]:
        """Such mail is private, unless it names a move and a game waits for its sender."""
        inbox, envelope = self._inbox, arrival.envelope
        # By now another game may wait for them, in which it must not be played too.
        if earlier := self._shelf.log.mailbox.game_reached_by(envelope.key):
            yield from inbox.settle(arrival.changed(game=earlier))
            return
        awaiting = [] if envelope.is_out_of_office else self._games_awaiting(arrival)
        is_vouched_for = arrival.vouched and not self._is_among_others
        is_meant = not envelope.is_automatic and (
            is_vouched_for or marks.is_our_subject(envelope.subject)
        )
        if awaiting and (is_meant or names_a_move(envelope)):
            for game in awaiting[:_MOST_GAMES_ASKED_ABOUT]:
                guessed = arrival.changed(game=game, is_game_guessed=True, rivals=len(awaiting) - 1)
                yield from inbox.settle(guessed)
        elif not self._is_among_others:
            reason = Message("refused.nothing")
            if not envelope.is_automatic and names_a_move(envelope):
                is_anybody = arrival.vouched or envelope.sender
                reason = (
                    Message("refused.none-waits") if is_anybody else Message("refused.which-game")
                )
            yield Received(Fate.REFUSED, reason, sender=arrival.vouched or envelope.sender)

    def _games_awaiting(self, arrival: Arrival) -> list[str]:
        shelf, envelope = self._shelf, arrival.envelope
        address = (envelope.is_from_group and envelope.reply_to) or envelope.sender
        if arrival.vouched:
            entries = shelf.folder.open_entries()
        else:
            entries = (
                [game.entry for game in shelf.open_with(address_key(address))] if address else []
            )
        games = set()
        for entry in entries:
            sender = sender_of(
                address, arrival.vouched, header_of(entry), shelf.me, shelf.people.book
            )
            is_only_me = sender.is_me and len(sender.seats) == 1
            if entry.id and entry.next_seat in sender.seats and not is_only_me:
                games.add(entry.id)
        return sorted(games - shelf.log.copies.invitations() or games) if games else []
