"""The outbox's mail that belongs to no game: the club desk's answers."""

import re
from typing import TYPE_CHECKING, Any, NamedTuple

from ..addresses import address_key
from ..errors import LineDiceError
from ..i18n import Language, Message, Text
from ..i18n.words import word_lists
from ..mail import marks
from ..mail.read.envelope import Envelope
from ..store.log_rows import NO_COPY, Owed
from .post_room import PostRoom

if TYPE_CHECKING:
    from ..mail.write.letter import Bulletin
    from ..mail.write.message import Outgoing

PUZZLE_MARK = "#P"
"""With its number, it ties a reply's subject to a puzzle in any language."""


class Button(NamedTuple):
    label: Text
    verb: str
    """It is written in the reader's language."""
    argument: str = ""


class DeskAnswer(NamedTuple):
    """What is to be said. A table is worked out when it is sent, in its reader's language."""

    paragraphs: tuple[Message, ...] = ()
    buttons: tuple[Button, ...] = ()
    # Without the game's name, since any reply under that is taken for an attempt to move.
    subject: Message = Message("desk.subject-answer")
    puzzle: int | None = None
    table: tuple[str | None, str | None] | None = None
    """Its event and its tournament's folder. With neither, it is that of all games."""


def puzzle_answered(envelope: Envelope) -> int | None:
    """The number of the puzzle that this mail replies to. A move in it is for no game."""
    found = re.search(rf"{PUZZLE_MARK}([0-9]{{1,5}})\b", envelope.subject)
    is_a_letter = marks.game_in_subject(envelope.subject[found.end() :]) if found else None
    has_a_game = envelope.link or envelope.records or (is_a_letter and envelope.game)
    is_ours = re.search(r"(?i)line\W?dice", envelope.subject)
    return int(found[1]) if found and is_ours and not has_a_game else None


def owe_answer(
    room: PostRoom, name: str, address: str, answer: DeskAnswer, in_reply_to: str | None = None
) -> None:
    content = answer._asdict() | {
        "subject": answer.subject.stored(),
        "paragraphs": [paragraph.stored() for paragraph in answer.paragraphs],
        "buttons": [
            [label if isinstance(label, str) else label.stored(), *command]
            for label, *command in answer.buttons
        ],
        "to": [name, address],
        "in_reply_to": in_reply_to,
    }
    key = address_key(address)
    for failed in room.log.owed.all(copy=NO_COPY, address=key):
        if failed.failed_under:
            room.log.owed.drop(id=failed.id)
    room.log.owed.put(Owed(None, NO_COPY, key, None, content))


def bulletin_mail(room: PostRoom, owed: Owed) -> "Outgoing | None":
    """None if the row is damaged."""
    from ..mail.write.message import Mailbox, Outgoing

    try:
        to = Mailbox(*owed.content["to"])
        bulletin = _bulletin(room, owed.content, room.language_of(to.address, to.name))
    except (LineDiceError, TypeError, ValueError, LookupError, AttributeError):
        return None
    mine = Mailbox(room.me.name or "", room.me.addresses[0]) if room.me.addresses else None
    reply_to, thread = list(room.me.addresses[:1]), owed.content.get("in_reply_to")
    return Outgoing(bulletin, mine, [to], reply_to, room.now(), None, thread, is_automatic=True)


def _bulletin(room: PostRoom, content: dict[str, Any], language: Language) -> "Bulletin":
    from ..draw.standings import without_addresses
    from ..draw.text import safe_lines
    from ..mail.write.letter import Bulletin

    # A name or an event may hold an address too.
    paragraphs = tuple(
        without_addresses("\n".join(safe_lines(Message.restored(stored), language)))
        for stored in content["paragraphs"]
    )
    links = tuple(
        (label if isinstance(label, str) else Message.restored(label), _typed(language, *command))
        for label, *command in content["buttons"]
    )
    bulletin = Bulletin(Message.restored(content["subject"]), language, paragraphs, links=links)
    if content["table"]:
        event, folder = content["table"]
        bulletin = bulletin._replace(table=tuple(_table(room, event, folder, language)))
    if content["puzzle"]:
        from ..analysis.puzzles.collection import puzzle_numbered

        game = puzzle_numbered(content["puzzle"]).record.game
        bulletin = bulletin._replace(position=game, asks_for_a_move=True)
    return bulletin


def _typed(language: Language, verb: str, argument: str) -> str:
    words = word_lists().get(language.code, {}).get(f"desk-{verb}") or (verb,)
    return f"{words[0]} {argument}".strip()


def _table(room: PostRoom, event: str | None, folder: str | None, language: Language) -> list[str]:
    """Invitations are not the club's games, and those against the computer are practice."""
    from ..club.standings import table_lines, table_of
    from .computer import computer_seat

    if folder and not event:
        return table_lines(table_of([folder]), language)
    invitations = room.log.invitations()
    paths = {
        entry.ref.path: None
        for entry in room.folder.entries()
        if entry.id not in invitations and computer_seat(entry) is None
        if entry.event or not event
    }
    return table_lines(table_of([*paths, *filter(None, [folder])], event), language)
