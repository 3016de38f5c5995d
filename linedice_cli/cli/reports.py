"""Tell the user what the mail commands report."""

import sys
from collections.abc import Iterable

import click

from ..draw.screen import position, status_of
from ..draw.view import View
from ..errors import LineDiceError
from ..games.names import Me
from ..games.storage import GameRef
from ..i18n import Message, Text, listed
from ..notation.record import GameRecord
from ..postal.decisions import Fate
from ..postal.reports import (
    ACCEPT,
    REJECT,
    Concern,
    Played,
    Received,
    Remedy,
    Report,
    Sent,
    offered,
)
from .hints import remedy_command, turn_command, who_i_am
from .output import confirm, emit, is_interactive, report, say, style_for, words

_MOST_POSITIONS_SHOWN = 3
_FATES = {
    Fate.TAKEN: Message("fate.taken"),
    Fate.NOTHING_NEW: Message("fate.nothing-new"),
    Fate.ASKED: Message("fate.asked"),
    Fate.EARLY: Message("fate.early"),
    Fate.UNCONFIRMED: Message("fate.unconfirmed"),
    Fate.BOUNCED: Message("fate.bounced"),
    Fate.HELD: Message("fate.held"),
    Fate.REFUSED: Message("fate.refused"),
}


def tell(
    reports: Iterable[Report], *, if_nothing: Message | None = None, shows_my_turns: bool = True
) -> int:
    """Say each thing as it happens, then show the games in which I am to move. Gives the status."""
    status, has_spoken = 0, False
    changed: dict[GameRef, tuple[GameRecord, Me]] = {}
    for one in reports:
        has_spoken = has_spoken or not (isinstance(one, Concern) and one.is_warning)
        status = max(status, _tell_one(one))
        is_invitation = isinstance(one, Received) and one.is_invitation
        if isinstance(one, Received | Played) and one.ref and one.after and not is_invitation:
            changed[one.ref] = one.after, one.me
    if if_nothing and not has_spoken:
        say(if_nothing)
    mine = {ref: game for ref, game in changed.items() if game[1].is_next(game[0])}
    for ref, (record, me) in mine.items() if shows_my_turns else ():
        if len(mine) <= _MOST_POSITIONS_SHOWN and not record.header.is_dealing:
            emit(["", *position(View(record.game), style_for())])
        if record.header.is_dealing:
            emit(["", Message("hint.your-turn", command=turn_command(ref, record, me))])
        else:
            emit(["", Message("hint.your-move", command=turn_command(ref, record, me))])
    return status


def tell_details(concern: Concern, me: Me, indent: str, *, err: bool = False) -> None:
    """What the mail said, and the commands that settle it."""
    _say_indented([f"| {line}" for line in concern.quoted], indent, err)
    for remedy in concern.remedies:
        command = remedy_command(remedy, concern.ref, concern.game, me)
        emit([f"{indent}{words(offered(remedy, command))}"], err=err)


def _tell_one(one: Report) -> int:
    if isinstance(one, LineDiceError):
        return report(one)
    if isinstance(one, Received):
        return _tell_event(one)
    if isinstance(one, Sent):
        return _tell_sent(one)
    if isinstance(one, Played):
        emit([f"{one.ref}:"])
        _say_indented([*one.news, status_of(one.after)], "  ", False)
        return 0
    where = f"{one.ref or one.game}: " if one.ref or one.game else ""
    _line(f"{where}{'warning: ' if one.is_warning else ''}{words(one.text)}", err=one.is_warning)
    tell_details(one, one.me or who_i_am(), "  ", err=one.is_warning)
    if (
        one.may_stop_me
        and is_interactive()
        and not confirm(Message("send.open-anyway"), default=True)
    ):
        raise click.Abort
    return 0


def _tell_event(event: Received) -> int:
    err, fate = event.fate in (Fate.HELD, Fate.REFUSED), _FATES[event.fate]
    where: Text = str(event.ref) if event.ref else event.source
    if event.game and not event.ref:
        where = Message("event.game-in", source=event.source, game=event.game)
    if event.sender:
        emit([Message("event.from", where=where, sender=event.sender, fate=fate)], err=err)
    else:
        emit([Message("event.plain", where=where, fate=fate)], err=err)
    lines: list[Text] = [*filter(None, [event.reason]), *event.news]
    lines += [status_of(event.after)] if event.after else []
    if event.text:
        lines += [Message("event.it-says"), *(f"  | {line}" for line in event.text)]
    _say_indented(lines, "  ", err)
    is_served = click.get_current_context().params.get("send")
    needs_me = event.fate is Fate.HELD or (event.fate is Fate.UNCONFIRMED and not is_served)
    is_for_the_players = Message("note.others-are-asked") in event.news
    if (needs_me and not is_for_the_players) or (event.is_invitation and event.after):
        tell_details(Concern("", event.ref, event.game, (ACCEPT, REJECT)), event.me, "  ", err=err)
    elif event.fate is Fate.ASKED and not is_served:
        tell_details(Concern("", remedies=(Remedy("games"),)), event.me, "  ")
    return int(err)


def _tell_sent(sent: Sent) -> int:
    where = f"{sent.ref}: " if sent.ref else ""
    names = listed(sent.to) or Message("who.other-player")
    if sent.problem:
        text = Message("sent.not", names=names, problem=sent.problem)
        _line(f"{where}error[mail]: {words(text)}", err=True)
    elif sent.file:
        text = Message("sent.draft", names=names, file=sent.file)
        _line(where + words(text), err=sent.file == "-")
    else:
        emit([where + words(Message("sent.done", names=names))])
    return int(bool(sent.problem))


def _line(text: str, *, err: bool) -> None:
    """Wrapped for a person, and whole for a log."""
    if (sys.stderr if err else sys.stdout).isatty():
        say(text, err=err)
    else:
        emit([text], err=err)


def _say_indented(lines: Iterable[Text], indent: str, err: bool) -> None:
    style = style_for()
    emit((line for text in lines for line in style.prose(text, indent=indent)), err=err)
