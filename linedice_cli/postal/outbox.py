"""The outbox: what is owed to whom survives a kill, and is tried until there is no sense in it."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple, TypeVar

from ..club import rounds
from ..club.tournament import is_held_back
from ..draw.view import ONLOOKER
from ..errors import LineDiceError, MailError, UsageError
from ..games.creation import new_id
from ..games.names import Me, refs_in
from ..games.storage import GameRef, load
from ..i18n import Message, Text, sentences
from ..mail.transport.connection import Login, LoginRefused
from ..mail.transport.smtp import Courier, Delivery, Receipt
from ..mail.write.drafts import Drafts
from ..mail.write.letter import Letter
from ..mail.write.message import Outgoing, message_bytes, new_message_id, wire_address
from ..notation.compare import chosen_turns, position_of
from ..notation.record import GameRecord
from ..store import files
from ..store.db import BOUNCED, Attempts, Happening, Notice, OwedBulletin, OwedLetter
from . import apply
from .account.health import LONGEST_WAIT, SENDING_REFUSED, AccountHealth
from .autoplay import play_plans_of_others
from .decisions import DAY
from .game import MailedGame, Shelf
from .letters import bulletin_mail, from_my_account, letter_mail
from .parties import Party, guessed_writer, is_private, readers_of, writer_of
from .reports import Concern, Report, Sent, as_message
from .requests import NameGame

_GIVE_UP_AFTER = 5 * DAY
_MOST_DOUBTS = 3
_NOTHING_MORE = Notice()

Owed = TypeVar("Owed", OwedLetter, OwedBulletin)


class Posting(NamedTuple):
    """A game whose letters are going out."""

    game: MailedGame
    me: Me
    writer: Party

    def owed(self) -> list[tuple[Party, OwedLetter]]:
        """The player to move comes first. What is owed to nobody in the game is dropped."""
        record, rows = self.game.record, self.game.log.owed()
        parties = readers_of(record.header, record.next_seat, self.writer)
        letters = [(party, rows.pop(party.key)) for party in parties if party.key in rows]
        for address in rows:
            self.game.log.drop_owed(address)
        return letters


class Outbox:
    def __init__(self, shelf: Shelf, courier: Courier, *, by_hand: bool = False) -> None:
        self._shelf, self._courier, self._by_hand = shelf, courier, by_hand
        self._health = AccountHealth(shelf.log.facts, shelf.now)
        self._is_down = not by_hand and not self._health.may_send()
        self._limit: Message | None = None
        """The provider has said in this run that it takes no more for now."""

    def flush(self, posting: Posting) -> Iterator[Report]:
        """Send what is due for one game, a letter for each reader."""
        game, writer = posting.game, posting.writer
        letters = [
            (party, owed) for party, owed in posting.owed() if self._health.is_due(owed.attempts)
        ]
        history, position = game.history(posting.me), str(position_of(game.record))
        served = [party for party, _ in letters]
        served += [
            party
            for party in readers_of(game.record.header, None, writer)
            if history.reader(party.key).position == position
        ]
        for party, owed in letters:
            notice = owed.notice_at(position)
            if self._shelf.people.has_stopped(party.key):
                apply.passed_on(game, party, notice, None, "")
                if self._by_hand:
                    yield Concern(Message("concern.muted", name=party.called), game.ref)
            elif self._by_hand and self._limit:
                yield Sent(game.ref, (party.called,), problem=Message("delivery.paused"))
            elif self._by_hand or not self._is_down:
                mail = letter_mail(game, history, writer, party, notice)
                mail = mail._replace(
                    also_to=_also_to(game, (one for one in served if one != party))
                )
                owed = owed._replace(position=position, notice=notice)
                message_id, problem = self._attempt(mail, owed, game.log.put_owed)
                if problem:
                    served = [one for one in served if one != party]
                else:
                    apply.passed_on(
                        game, party, notice, message_id, _key_given(mail, history.is_referee)
                    )
                yield Sent(game.ref, (party.called,), problem=problem)

    def flush_bulletins(self) -> Iterator[Report]:
        """Mail that belongs to no game."""
        shelf, bulletins = self._shelf, self._shelf.log.bulletins
        for owed in bulletins.all():
            if self._is_down or not self._health.is_due(owed.attempts):
                continue
            try:
                mail = bulletin_mail(shelf, owed)
            except LineDiceError as error:
                bulletins.drop(owed)
                yield error
                continue
            _, problem = self._attempt(mail, owed, bulletins.put)
            if not problem:
                bulletins.drop(owed)
                shelf.people.note_written(owed.address, shelf.now())
            yield Sent(None, (owed.name or owed.address,), problem=problem)

    def _attempt(
        self, mail: Outgoing, owed: Owed, put: Callable[[Owed], None]
    ) -> tuple[str, Text | None]:
        """Try one mail. Returns its Message-ID and the problem, which is noted."""

        def note(attempts: Attempts) -> None:
            put(owed._replace(attempts=attempts))

        first_try = owed.attempts.first_try or self._shelf.now()
        attempts = owed.attempts._replace(first_try=first_try, failed_under=None)
        failure: Attempts | None = self._failed(attempts, Message("delivery.fate-unknown"))
        if attempts.doubts < _MOST_DOUBTS:
            mail = from_my_account(mail, self._shelf)
            attempts = attempts._replace(message_id=attempts.message_id or new_message_id(mail))
            failure = self._handed_over(
                mail._replace(message_id=attempts.message_id), attempts, note
            )
        if not (failure and failure.trouble):
            return attempts.message_id or "", None
        note(failure)
        given_up = Message("delivery.given-up") if failure.failed_under else None
        return "", sentences(failure.trouble, given_up)

    def _handed_over(
        self, mail: Outgoing, attempts: Attempts, note: Callable[[Attempts], None]
    ) -> Attempts | None:
        """None if the server has taken it."""
        try:
            if not mail.sender:
                raise MailError(Message("delivery.no-own-address"))
            sender, recipient = wire_address(mail.sender.address), wire_address(mail.to[0].address)
            message = message_bytes(mail)
        except LineDiceError as error:
            return self._failed(attempts, as_message(error.text))
        # Until the server has answered, a kill leaves its fate unknown.
        note(attempts._replace(doubts=attempts.doubts + 1))
        try:
            delivery = self._courier.send(sender, recipient, message)
        except LoginRefused as error:
            self._is_down = True
            self._health.note_refusal(SENDING_REFUSED, error)
            return attempts._replace(trouble=as_message(error.text))
        except MailError as error:
            self._is_down = True
            return self._postponed(attempts._replace(first_try=None), as_message(error.text))
        return self._answered(attempts, delivery)

    def _answered(self, attempts: Attempts, delivery: Delivery) -> Attempts | None:
        reason = delivery.reason or Message("delivery.fate-unknown")
        if delivery.receipt is Receipt.LIMITED:
            self._is_down, self._limit = True, reason
            self._health.pause(reason)
            return attempts._replace(first_try=None, trouble=reason)
        self._health.note_sending_works(ends_pause=delivery.receipt is Receipt.SENT)
        if delivery.receipt is Receipt.SENT:
            return None
        is_too_old = self._shelf.now() - (attempts.first_try or 0) > _GIVE_UP_AFTER
        if delivery.receipt is Receipt.UNKNOWN:
            attempts = attempts._replace(doubts=attempts.doubts + 1)
        if delivery.receipt is Receipt.REFUSED or is_too_old or attempts.doubts >= _MOST_DOUBTS:
            return self._failed(attempts, reason)
        return self._postponed(attempts, reason)

    def _postponed(self, attempts: Attempts, reason: Message) -> Attempts:
        """The next run tries again at once, and each one after that waits three times as long."""
        wait = min(3 ** min(attempts.count - 1, 12), LONGEST_WAIT) if attempts.count else 0
        return attempts._replace(
            trouble=reason, count=attempts.count + 1, next_try=self._shelf.now() + wait
        )

    def _failed(self, attempts: Attempts, reason: Message) -> Attempts:
        return Attempts(attempts.message_id, trouble=reason, failed_under=self._health.stamp)


def write_drafts(posting: Posting, drafts: Drafts, notice: Notice) -> Iterator[Report]:
    """Each reader gets their own. A draft counts as passed on."""
    game, record, position = (
        posting.game,
        posting.game.record,
        str(position_of(posting.game.record)),
    )
    letters: list[tuple[Party | None, Notice]] = []
    for party, owed in posting.owed():
        if owed.attempts.failed_under or game.shelf.people.has_stopped(party.key):
            continue
        try:
            wire_address(str(party.address))
            letters.append((party, owed.notice_at(position)))
        except MailError as error:
            failed = Attempts(trouble=as_message(error.text), failed_under=BOUNCED)
            game.log.put_owed(owed._replace(attempts=failed))
            yield Sent(game.ref, (party.called,), problem=error.text)
    if not readers_of(record.header, None, posting.writer):
        letters = [(None, notice)]
    shows_dice = (
        record.header.setup.covered and record.header.setup.has_hands and not record.game.is_over
    )
    if letters and shows_dice and posting.writer.seat != ONLOOKER:
        yield Concern(Message("concern.draft-shows-dice"), game.ref, may_stop_me=drafts.browser)
    history, language = game.history(posting.me), game.shelf.caller.language
    for number, (reader, own) in enumerate(letters):
        mail = letter_mail(game, history, posting.writer, reader, own)
        others = (party for party, _ in letters if party and party != reader)
        mail = mail._replace(also_to=_also_to(game, others), message_id=new_message_id(mail))
        file = drafts.write(mail, is_alone=len(letters) < 2, is_first=not number, language=language)
        yield Sent(game.ref, (reader.called,) if reader else (), file)
        if not (number or mail.reply_addresses or record.game.is_over):
            yield Concern(Message("concern.no-reply-address"), game.ref)
        if reader:
            apply.passed_on(
                game, reader, own, mail.message_id, _key_given(mail, history.is_referee)
            )


class Dispatch(NamedTuple):
    """How the mail goes out that the user asks for: by the account, or as drafts."""

    shelf: Shelf
    outbox: Outbox
    drafts: Drafts | None = None
    names_writer: bool = False
    """Whether `--as` says who writes, and not only whose move it was."""

    def send(
        self, ref: GameRef, notice: Notice = _NOTHING_MORE, undone_seat: int | None = None
    ) -> Iterator[Report]:
        """To all the others."""
        game = self._game(ref)
        yield from play_plans_of_others(game)
        posting, concerns = self._posting(game, undone_seat)
        yield from concerns
        readers = readers_of(game.record.header, game.record.next_seat, posting.writer)
        left = {event.who for event in game.log.events(Happening.LEFT)}
        yield from self._post(posting, [one for one in readers if one.name not in left], notice)

    def take_back(self, ref: GameRef, before: GameRecord) -> Iterator[Report]:
        """Tell the others that I have taken back the last step of `before`."""
        turns = [] if before.ends_off_the_table else chosen_turns(before)
        seat = turns[-1].seat if turns and not turns[-1].is_forfeit else None
        yield from self.send(ref, Notice(taken_back=str(position_of(before))), seat)

    def pass_on(self, ref: GameRef) -> Iterator[Report]:
        """Only what is in the outbox."""
        posting, concerns = self._posting(self._game(ref))
        yield from concerns
        yield from self._flush(posting, _NOTHING_MORE)

    def remind(self, ref: GameRef) -> Iterator[Report]:
        posting, concerns = self._posting(self._game(ref))
        record, writer = posting.game.record, posting.writer
        record.game.require_playing()
        if writer.seat == record.next_seat and posting.game.me.is_known:
            raise LineDiceError(Message("remind.my-turn"))
        readers = readers_of(record.header, record.next_seat, writer)
        awaited = [party for party in readers if party.seat in (record.next_seat, ONLOOKER)]
        if not any(party.seat == record.next_seat for party in awaited):
            raise MailError(Message("remind.no-address", name=record.game.name(record.next_seat)))
        yield from concerns
        yield from self._post(posting, awaited, Notice(is_reminder=True))

    def _post(self, posting: Posting, readers: list[Party], notice: Notice) -> Iterator[Report]:
        if not self.drafts and not self.shelf.caller.settings.account.can_send:
            raise MailError(Message("send.no-account"))
        if not self.drafts and not readers:
            raise MailError(Message("send.no-address"))
        notice = notice._replace(is_automatic=False)
        apply.owe_by_hand(posting.game, readers, notice)
        yield from self._flush(posting, notice)

    def _flush(self, posting: Posting, notice: Notice) -> Iterator[Report]:
        if self.drafts:
            yield from write_drafts(posting, self.drafts, notice)
        else:
            yield from self.outbox.flush(posting)
        if posting.game.record.game.is_over and not posting.game.log.owed():
            posting.game.log.change(is_settled=True)

    def _game(self, ref: GameRef) -> MailedGame:
        if ref.path == files.STDIN:
            raise UsageError(Message("send.needs-a-file"))
        game = self.shelf.holding(ref, load(ref).record)
        self.shelf.me.checked_seat(game.record.header)
        if not game.id:
            apply.carry_out(game, NameGame(new_id()))
            game = self.shelf.holding(ref, game.record)
        return game

    def _posting(
        self, game: MailedGame, undone: int | None = None
    ) -> tuple[Posting, list[Concern]]:
        with game.log.transaction():
            game.log.read_journal()
            concerns = list(filter(None, [apply.sight(game)]))
            me = apply.settle_who_i_am(game)
            if self.names_writer and self.drafts and self.shelf.me.acting_as:
                me = self.shelf.me
            apply.make_mine(game, me)
        writer = writer_of(game.record.header, me, by_account=not self.drafts)
        if not me.is_known:
            writer = guessed_writer(game.record, undone)
            guess = Message("concern.writer-guessed", name=writer.called)
            concerns += [Concern(guess, game.ref)] if self.drafts else []
        return Posting(game, me, writer), concerns


@contextmanager
def dispatching(
    shelf: Shelf, drafts: Drafts | None = None, *, names_writer: bool = False
) -> Iterator[Dispatch]:
    with Courier(Login(shelf.caller.settings.account)) as courier:
        yield Dispatch(shelf, Outbox(shelf, courier, by_hand=True), drafts, names_writer)


def games_to_send(name: str, game: str | None, round_number: int | None) -> list[GameRef]:
    """The named game, or a folder's games: those of one round, or all whose round has started."""
    if round_number is not None:
        return [GameRef(path) for path in rounds.start_round(name, round_number)]
    if not os.path.isdir(name):
        return refs_in(name, game)
    for fault in rounds.schedule_faults([name]):
        raise fault
    return [ref for ref in refs_in(name, game) if not is_held_back(ref.path)]


def _key_given(mail: Outgoing, is_referee: bool) -> str:
    return mail.letter.key if is_referee and isinstance(mail.letter, Letter) else ""


def _also_to(game: MailedGame, parties: Iterable[Party]) -> tuple[str, ...]:
    """Who gets the position from me too, so that no other linedice passes it on again."""
    addresses: dict[str, None] = {}
    for party in () if is_private(game.record.header) else parties:
        with suppress(MailError):
            addresses[wire_address(str(party.address))] = None
    return tuple(addresses)
