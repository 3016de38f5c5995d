"""Mail that came without its sender's key: the question whether it was theirs, and their answer."""

from collections.abc import Iterator

from ..addresses import address_key
from ..i18n import Message, listed
from ..mail.read.envelope import Envelope
from ..mail.read.reply import Meaning, Situation, meaning_of
from ..rules.game import Player
from ..store.db import Button, Circular, Kept
from . import apply
from .arrivals import arrival_in
from .decisions import Fate
from .game import MailedGame, Shelf
from .inbox import Inbox
from .people import DESK, one_time_key
from .reports import Concern, Report

MOST_CONFIRMATIONS_A_DAY = 3
_MARK = "#OK?"
"""In the subject, in any language. A reply under it is no attempt to move."""
_QUOTED_LINES = 3


def ask_for_confirmations(shelf: Shelf) -> None:
    """The latest mail first, so that forged ones cannot keep a real one waiting for long."""
    for row in reversed(shelf.log.kept.with_fate(Fate.UNCONFIRMED)):
        arrival, game = arrival_in(row), _game_of(shelf, row)
        if row.key or not (arrival and row.address and row.reason) or arrival.confirmed_by:
            continue
        owner = _owner(shelf, row, game)
        if not owner or shelf.people.has_stopped(row.address) or (game and not game.may_cause_mail):
            continue
        whose, key = min(shelf.people.addresses_of(row.address)), one_time_key()
        with shelf.log.transaction():
            if shelf.people.log.may_have(
                "confirmations", whose, key, MOST_CONFIRMATIONS_A_DAY, shelf.now()
            ):
                shelf.log.kept.put(row._replace(key=key))
                content = _question(row.reason, arrival.envelope, game)._replace(key=key)
                shelf.log.bulletins.owe(owner.name, owner.address or "", content)


def take_answer(inbox: Inbox, envelope: Envelope) -> list[Report] | None:
    """None for mail that answers no such question. From any address, but never from a machine."""
    shelf = inbox.shelf
    waiting = shelf.log.kept.with_fate(Fate.UNCONFIRMED) if envelope.reply_keys else []
    row = next((one for one in waiting if one.key in envelope.reply_keys), None)
    if not row:
        is_stray = _MARK in envelope.subject and not (envelope.game or envelope.link)
        return [] if is_stray and not meaning_of(envelope, Situation()).items else None
    is_a_machine = envelope.is_automatic or envelope.looks_automatic
    meaning = Meaning() if is_a_machine else meaning_of(envelope, Situation())
    if meaning.says is None:
        return None if meaning.items else []
    return list(_answered(inbox, row, meaning.says))


def _answered(inbox: Inbox, row: Kept, is_theirs: bool) -> Iterator[Report]:
    shelf, arrival = inbox.shelf, arrival_in(row)
    game = _game_of(shelf, row)
    owner = _owner(shelf, row, game)
    if not (arrival and owner and owner.address):
        return
    if not is_theirs:
        apply.drop_mail(shelf, row, arrival.envelope.key, game)
        yield Concern(Message("confirm.disowned", name=owner.name), game.ref if game else None)
        return
    with shelf.log.transaction():
        mail = arrival.changed(confirmed_by=owner.address).stored()
        shelf.log.kept.put(row._replace(mail=mail, key=None))
        shelf.people.note_used_key(owner.address)
    yield Concern(
        Message("confirm.owned", name=owner.name), game.ref if game else None, is_warning=False
    )
    address = arrival.envelope.sender
    if address and not arrival.envelope.is_from_group and not _is_on_file(shelf, address):
        shelf.people.add_address(owner, address)
        yield Concern(
            Message("accept.remembered", name=owner.name, address=address), is_warning=False
        )
    yield from inbox.retry(row.game)


def _question(reason: Message, envelope: Envelope, game: MailedGame | None) -> Circular:
    sender = envelope.sender or "?"
    paragraphs = [Message("confirm.at-the-desk", sender=sender)]
    if game:
        names = listed(player.name for player in game.entry.players)
        paragraphs = [Message("confirm.in-a-game", sender=sender, names=names)]
    paragraphs.append(Message("confirm.it-asks", asked=reason.arguments.get("asked", "")))
    if not envelope.is_from_linedice and (lines := envelope.own.lines[:_QUOTED_LINES]):
        paragraphs.append(Message("confirm.it-says", text=" ".join(lines)[:300]))
    buttons = (Button(Message("confirm.yes"), "yes"), Button(Message("confirm.no"), "no"))
    subject = Message("confirm.subject", mark=_MARK)
    return Circular((*paragraphs, Message("confirm.question")), buttons, subject)


def _game_of(shelf: Shelf, row: Kept) -> MailedGame | None:
    games = shelf.listed(shelf.folder.with_id(row.game)) if row.game != DESK else []
    return games[0] if len(games) == 1 else None


def _owner(shelf: Shelf, row: Kept, game: MailedGame | None) -> Player | None:
    if row.game == DESK:
        member = shelf.people.book.by_address(row.address)
        return member and Player(member.name, member.addresses[0])
    players = game.entry.players if game else ()
    return next((one for one in players if address_key(one.address or "") == row.address), None)


def _is_on_file(shelf: Shelf, address: str) -> bool:
    return bool(
        shelf.me.owns(address)
        or shelf.people.book.sharing(address)
        or shelf.folder.games_with(address)
    )
