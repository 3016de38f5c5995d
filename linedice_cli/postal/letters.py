"""A row of the outbox as the mail for its one reader. It gets its words only now."""

import os
import re
from contextlib import suppress
from typing import TYPE_CHECKING

from ..addresses import same_address
from ..draw.view import ONLOOKER
from ..errors import LineDiceError
from ..i18n import Language, Message, Text, listed, sentences
from ..i18n.words import word_lists
from ..mail import marks
from ..notation.compare import PositionId, positions
from ..notation.parsed import Comment
from ..notation.typed import parse_typed
from ..rules.faces import Entry
from ..store.db import Button, Circular, Happening, Notice, OwedBulletin
from .clocks import local_time
from .decisions import DAY, History
from .game import MailedGame, Shelf
from .parties import Party, as_seen_from, computer_seat, reply_addresses
from .people import DESK
from .record_rules import consenting_seats

if TYPE_CHECKING:
    from ..mail.read.envelope import Envelope
    from ..mail.write.letter import Bulletin
    from ..mail.write.message import Outgoing

PUZZLE_MARK = "#P"
"""With its number, it ties a reply's subject to a puzzle in any language."""
_MOST_TALK = 6
_MAILED = (Happening.LETTER, Happening.REMINDER, Happening.QUESTION)


def puzzle_answered(envelope: "Envelope") -> int | None:
    """The number of the puzzle that this mail replies to. A move in it is for no game."""
    found = re.search(rf"{PUZZLE_MARK}([0-9]{{1,5}})\b", envelope.subject)
    is_a_letter = marks.game_in_subject(envelope.subject[found.end() :]) if found else None
    has_a_game = envelope.link or envelope.records or (is_a_letter and envelope.game)
    is_ours = re.search(r"(?i)line\W?dice", envelope.subject)
    return int(found[1]) if found and is_ours and not has_a_game else None


def letter_mail(
    game: MailedGame, history: History, writer: Party, reader: Party | None, notice: Notice
) -> "Outgoing":
    """With no reader, for a game without addresses, it is for the player to move."""
    from ..mail.write.letter import Letter
    from ..mail.write.message import Mailbox, Outgoing

    record, people, now = game.record, game.shelf.people, game.shelf.now()
    reader = reader or Party("", None, record.game.seat)
    steps, known = [str(one) for one in positions(record)], history.reader(reader.address)
    notices: list[Text] = [*notice.news, *_entered_for_others(game, writer, steps, known.position)]
    if notice.question:
        notices.insert(0, sentences(Message("notice.played-nothing"), notice.question))
    if notice.is_reminder:
        notices.insert(0, Message("notice.reminder", name=record.game.name(record.next_seat)))
    # A tap in my letter would lack the key that is in the referee's.
    has_keys = history.reader(record.header.referee).their_key and not history.is_referee
    if is_second_hand := bool(has_keys and reader.seat == record.next_seat):
        notices.append(Message("notice.answer-the-referee"))
    clock = game.clock(record.next_seat, steps[-1], starting=now)
    # A deadline that has passed is no use to them: a referee still waits a day after a reminder.
    due = clock and (now + DAY if notice.is_reminder and clock.due < now else clock.due)
    pencil, taken_back = (
        history.pencil(record, now),
        _taken_back(history, notice, known.position, steps),
    )
    owner = pencil and record.header.setup.players[pencil.seat]
    is_theirs = pencil and pencil.seat == reader.seat
    consent = _consent_asked(game, history, reader, steps[-1])
    letter = Letter(
        as_seen_from(reader.seat, record),
        reader.seat,
        people.language_of(reader.address, reader.name),
        writer.name,
        tuple(notices),
        teaches=_is_a_beginner(game, reader),
        likely=None if consent else _entry(notice.likely),
        note=notice.note,
        due=local_time(due) if due else None,
        taken_back=taken_back,
        key=_key(game, history, reader),
        talk=_talk(history, reader),
        pencil=pencil.entry if pencil and is_theirs and pencil.may_be_withdrawn else None,
        pencil_of=owner.name
        if owner and not is_theirs and pencil and pencil.may_be_withdrawn
        else "",
        asks_consent=consent,
        is_ruling=bool(taken_back and history.is_referee),
        take_back_is_told=notice.is_agreed,
        names_round=bool(game.log.row.names_round and record.header.tag("Round")),
    )
    return Outgoing(
        letter,
        Mailbox(writer.name, writer.address) if writer.address else None,
        [Mailbox(reader.name, reader.address)] if reader.address else [],
        reply_addresses(record, writer),
        now,
        in_reply_to=notice.in_reply_to or known.last_mail,
        is_automatic=notice.is_automatic,
        has_buttons=not is_second_hand,
        is_answer=bool(notice.in_reply_to),
        away=(notice.away_begins or 0, notice.away_ends) if notice.away_ends else None,
        away_seat=notice.away_seat,
    )


def bulletin_mail(shelf: Shelf, owed: OwedBulletin) -> "Outgoing":
    from ..mail.write.message import Mailbox, Outgoing

    me, content = shelf.me, owed.content
    language = shelf.people.language_of(owed.address, owed.name)
    is_for_me = me.owns(owed.address) and not content.in_reply_to
    key = content.key or ("" if is_for_me else shelf.people.key_for(DESK, owed.address))
    bulletin = _bulletin(shelf, content, language, keeps_addresses=is_for_me or bool(content.key))
    return Outgoing(
        bulletin._replace(key=key),
        Mailbox(me.name or "", me.addresses[0]) if me.addresses else None,
        [Mailbox(owed.name, owed.address)],
        list(me.addresses[:1]),
        shelf.now(),
        in_reply_to=content.in_reply_to,
        is_automatic=True,
        is_answer=bool(content.in_reply_to),
    )


def from_my_account(mail: "Outgoing", shelf: Shelf) -> "Outgoing":
    """Providers refuse any sender but the account's own address. Replies go where they went."""
    sender, mine = mail.sender, shelf.me.addresses
    if not (sender and mine) or same_address(sender.address, mine[0]):
        return mail
    return mail._replace(sender=sender._replace(address=mine[0]), sent_for=sender.address)


def _key(game: MailedGame, history: History, reader: Party) -> str:
    """As the referee, mine for them. To my referee, theirs for me."""
    if not (game.id and reader.address):
        return ""
    if history.is_referee:
        return game.shelf.people.key_for(game.id, reader.address)
    is_referee = same_address(reader.address, game.record.header.referee)
    return history.reader(reader.address).their_key if is_referee else ""


def _is_a_beginner(game: MailedGame, reader: Party) -> bool:
    """The lesson is repeated until they have answered once, but not for each round."""
    people, number = game.shelf.people, game.record.header.tag("Round") or "1"
    if reader.seat == ONLOOKER or not reader.address:
        return reader.seat != ONLOOKER
    addresses = people.addresses_of(reader.address)
    if any(map(people.log.has_heard_from, addresses)):
        return False
    return number == "1" or not any(people.log.get(one).written for one in addresses)


def _talk(history: History, reader: Party) -> tuple[tuple[str, str], ...]:
    """What the others have said since my last letter to them."""
    said: list[tuple[str, str]] = []
    for event in history.events if reader.seat != ONLOOKER else ():
        if event.kind in _MAILED and event.address == reader.key:
            said = []
        elif event.kind == Happening.TALK and event.address != reader.key:
            said.append((event.who, event.text))
    return tuple(said[-_MOST_TALK:])


def _consent_asked(
    game: MailedGame, history: History, reader: Party, position: str
) -> tuple[str, Text] | None:
    asked = history.take_back_request(position) if history.is_referee else None
    if not (asked and asked.reason) or reader.name in history.consents(position):
        return None
    if reader.seat not in consenting_seats(asked.address, game.record):
        return None
    name, moves = asked.reason.arguments["name"], asked.reason.arguments["moves"]
    name = game.shelf.caller.language(name) if isinstance(name, Message) else name
    return str(name), moves if isinstance(moves, Message) else str(moves)


def _entered_for_others(
    game: MailedGame, writer: Party, steps: list[str], had: str | None
) -> list[Message]:
    new = steps[steps.index(had) + 1 :] if had in steps else steps[-1:]
    names = dict.fromkeys(name for position, name in game.log.entered().items() if position in new)
    names.pop(writer.name, None)
    if not names:
        return []
    if not writer.name:
        return [Message("notice.entered-by-referee", names=listed(names))]
    return [Message("notice.entered-for", writer=writer.name, names=listed(names))]


def _taken_back(
    history: History, notice: Notice, had: str | None, steps: list[str]
) -> PositionId | None:
    """It names what the reader still has, also where an earlier `undo` was not sent."""
    given_up = had if had in history.taken_back else notice.taken_back
    with suppress(ValueError):
        position = PositionId.parse(given_up or "")
        is_decided = history.is_referee or notice.is_agreed
        is_gone = given_up not in steps if is_decided else position.entries >= len(steps)
        return position if is_gone else None
    return None


def _entry(text: str | None) -> Entry | None:
    with suppress(LineDiceError):
        items = parse_typed(text) if text else []
        return next((item for item in items if not isinstance(item, Comment)), None)
    return None


def _bulletin(
    shelf: Shelf, content: Circular, language: Language, *, keeps_addresses: bool
) -> "Bulletin":
    from ..draw.standings import without_addresses
    from ..draw.text import safe_lines
    from ..mail.write.letter import Bulletin

    paragraphs = ["\n".join(safe_lines(paragraph, language)) for paragraph in content.paragraphs]
    # A name or an event may hold an address too.
    shown = paragraphs if keeps_addresses else map(without_addresses, paragraphs)
    links = tuple((button.label, _typed(button, language)) for button in content.buttons)
    bulletin = Bulletin(content.subject, language, tuple(shown), links=links)
    if content.has_table:
        bulletin = bulletin._replace(table=tuple(_table(shelf, content, language)))
    if content.puzzle:
        from ..analysis.puzzles.collection import puzzle_numbered

        game = puzzle_numbered(content.puzzle).record.game
        bulletin = bulletin._replace(position=game, asks_for_a_move=True)
    return bulletin


def _typed(button: Button, language: Language) -> str:
    from ..mail.read.reply import tap_text

    words = word_lists().get(language.code, {}).get(f"desk-{button.verb}")
    return f"{words[0] if words else tap_text(button.verb, language)} {button.argument}".strip()


def _table(shelf: Shelf, content: Circular, language: Language) -> list[str]:
    """Invitations are not the club's games, and those against the computer are practice."""
    from ..club.standings import table_lines, table_of

    event, invitations = content.event, shelf.log.copies.invitations()
    paths = [os.fsdecode(content.folder)] if content.folder else []
    if event or not paths:
        entries = (e for e in shelf.folder.entries() if computer_seat(e.players) is None)
        paths = [*{e.ref.path: None for e in entries if e.event or not event}, *paths]
    return table_lines(table_of(paths, event, invitations=invitations), language)
