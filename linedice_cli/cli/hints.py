"""What can be done next. Each command can be typed as it is printed."""

from typing import TYPE_CHECKING

import click

from ..draw.text import padded, width_of
from ..i18n import Message, Text
from . import context
from .output import quoted, words

if TYPE_CHECKING:
    from ..games.names import Me
    from ..games.storage import GameRef
    from ..notation.record import GameRecord
    from ..postal.reports import Remedy

_WHO = "who I am"


def command_for(verb: str, ref: "GameRef") -> str:
    from ..games.names import as_typed

    # A game's short name is found in the games folder, and not in one that `--into` names.
    into = click.get_current_context().params.get("into")
    game = f" --game {quoted(ref.game)}" if ref.game else ""
    path = f"./{ref.path}" if ref.path.startswith("-") else ref.path
    return f"linedice {verb} {quoted(path) + game if into else as_typed(ref)}"


def note_who_i_am(me: "Me") -> None:
    """Where `--as` has said whose move it was, the hints must not make that me."""
    click.get_current_context().meta[_WHO] = me


def who_i_am() -> "Me":
    found = click.get_current_context()
    me: Me = found.meta.get(_WHO) or context.me(found.params.get("acting_as"))
    return me


def send_command(ref: "GameRef", me: "Me | None" = None) -> str:
    how = "" if context.settings().account.can_send else " --open"
    return command_for("send", ref) + _as(me or who_i_am()) + how


def remedy_command(remedy: "Remedy", ref: "GameRef | None", game: str | None, me: "Me") -> str:
    """By the id where mail is held for a game that has no file yet."""
    into = click.get_current_context().params.get("into")
    folder = f" --into {quoted(into)}" if into and remedy.verb in ("games", "accept") else ""
    more = "".join(f" {quoted(word)}" for word in remedy.more)
    if remedy.verb == "games" and ref:
        return command_for("games", ref) + folder
    if remedy.verb in ("games", "setup", "people") or not (ref or game):
        return f"linedice {remedy.verb}{more}{folder}{_as(me) if remedy.verb == 'games' else ''}"
    if ref is None:
        dashes = " --" if str(game).startswith("-") else ""
        return f"linedice {remedy.verb}{more}{folder}{_as(me)}{dashes} {quoted(str(game))}"
    if remedy.verb == "send":
        return send_command(ref, me)
    if remedy.verb == "accept":
        return command_for("accept", ref) + more + folder + _as(me)
    return f"{command_for(remedy.verb, ref)}{more} {_sending()}"


def turn_command(ref: "GameRef", record: "GameRecord", me: "Me") -> str:
    """What plays my turn and mails it, with or without an account."""
    step = command_for("join", ref) if record.header.is_dealing else _a_move(ref, record)
    return f"{step}{_as(me)} {_sending()}"


def next_steps(ref: "GameRef", record: "GameRecord", *, offer_sending: bool = True) -> list[Text]:
    from ..games.names import is_mail_game

    header, me = record.header, who_i_am()
    is_by_mail = is_mail_game(header)
    steps: list[tuple[Message, str]] = []
    if is_by_mail and offer_sending:
        steps.append((Message("hint.mail-it"), send_command(ref, me)))
    elif is_by_mail and not record.game.is_over and context.settings().account.imap:
        steps.append((Message("hint.get-the-answer"), "linedice fetch"))
    elif is_by_mail and not record.game.is_over:
        saved = words(Message("hint.reply-file"))
        steps.append((Message("hint.receive-the-answer"), f"linedice receive {saved}{_as(me)}"))

    is_mine = me.is_next(record) or not (is_by_mail and me.is_known)
    who = _as(me) if me.is_next(record) else ""
    heading = Message("hint.next")
    if record.game.is_over:
        if not (header.is_dealing or record.game.is_result_alone):
            steps.append((Message("hint.see-it-again"), command_for("replay", ref)))
        steps.append((Message("hint.play-again"), command_for("new --rematch", ref)))
    elif header.is_dealing:
        heading = Message("hint.next-to-join", name=record.game.name(record.next_seat))
        steps += [(Message("hint.join"), command_for("join", ref) + who)] if is_mine else []
    elif is_mine:
        if me.is_next(record) or not header.setup.covered:
            steps.append((Message("hint.lay-a-die"), _a_move(ref, record) + who))
        steps.append((Message("hint.see-what-fits"), command_for("moves", ref)))
    width = max((width_of(words(purpose)) for purpose, _ in steps), default=0)
    return ["", heading, *(f"  {padded(words(why), width)}  {command}" for why, command in steps)]


def _a_move(ref: "GameRef", record: "GameRecord") -> str:
    """An example with its number, which cannot be played twice by mistake."""
    game = record.game
    ways = sorted(game.legal_placements(), key=game.table.closes_loop)
    return f"{command_for('move', ref)} {f'{game.number + 1}.{ways[0].move}' if ways else 'out'}"


def _as(me: "Me") -> str:
    return f" --as {quoted(me.acting_as)}" if me.acting_as else ""


def _sending() -> str:
    return "--send" if context.settings().account.can_send else "--open"
