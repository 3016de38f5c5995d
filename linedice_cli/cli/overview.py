"""The commands for all my games at once: `games` and `turn`."""

import os
import shutil
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from ..errors import LineDiceError
from ..i18n import Message, Text, listed, sentences
from . import context, options
from .context import caller, now
from .hints import who_i_am
from .mail import Sending, change_plans, dispatch, draft_options, note_change, tell_sending
from .output import confirm, emit, finish, is_interactive, report, say, style_for, words

if TYPE_CHECKING:
    from ..games.names import Me
    from ..postal.game import Caller
    from ..postal.overview import Listing
    from ..postal.reports import Concern
    from ..postal.turn import Thinking
    from ..store.db import Event


@click.command()
@click.argument("name", metavar="[GAME]", required=False, type=options.PATH)
@options.game_option
@click.option("--all", "everything", is_flag=True)
@click.option("--json", "as_json", is_flag=True)
@options.into_option
@options.as_option
def games(
    name: str | None,
    game: str | None,
    everything: bool,
    as_json: bool,
    into: str | None,
    acting_as: str | None,
) -> None:
    from ..postal.overview import overview_for
    from .reports import tell

    if name:
        from ..games.names import locate
        from ..postal.overview import history_of

        _show_history(history_of(caller(acting_as, into), locate(name, game, into)), as_json)
        return
    found = overview_for(caller(acting_as, into), everything=everything)
    tell(found.troubles)
    if as_json:
        emit(_as_json(one) for one in found.games)
        return
    invitations = [one for one in found.games if one.is_invitation]
    later = 0
    for one in found.games:
        if one.is_held_back and not (everything or one.concerns):
            later += 1
        elif not one.is_invitation:
            _show(one)
    if later:
        say(Message("games.later-rounds", count=later))
    if invitations:
        say("", Message("games.invitations"))
    for one in invitations:
        _show(one)
    for concern in found.concerns:
        emit([concern.game] if concern.game else [])
        _show_concern(concern, who_i_am())
    if not (found.games or found.concerns):
        say(Message("games.none"))
    if found.finished:
        say(Message("games.not-shown", count=found.finished))


def _show_history(events: list["Event"], as_json: bool) -> None:
    import json

    from ..postal.clocks import local_time
    from ..postal.overview import line_for

    if not (events or as_json):
        say(Message("history.empty"))
    for event in events:
        time, line = local_time(event.time), line_for(event)
        if as_json:
            # A letter's Message-ID holds its reader's key.
            mail = None if event.mail.startswith("<") else event.mail[:12]
            fields = {"player": event.who, "address": event.address, "position": event.position}
            fields |= {"mail": mail or "", "text": event.text, "summary": words(line)}
            known = {key: value or None for key, value in fields.items()}
            emit(
                [
                    json.dumps(
                        {"time": time.isoformat(timespec="seconds"), "event": event.kind, **known}
                    )
                ]
            )
        else:
            stamp = f"{time:%Y-%m-%d %H:%M}  "
            is_words = event.text and event.kind != "question"
            first, *more = style_for().prose(line, indent=" " * len(stamp))
            quote = (
                style_for().prose(f"| {event.text}", indent=" " * len(stamp)) if is_words else []
            )
            emit([stamp + first[len(stamp) :], *more, *quote])


def _show(one: "Listing") -> None:
    from .output import words

    emit([f"{one.entry.id or words(Message('games.no-id'))}  {one.entry.ref}"])
    emit(style_for().prose(_state(one), indent="  "))
    for concern in one.concerns:
        _show_concern(concern, one.me)


def _show_concern(concern: "Concern", me: "Me") -> None:
    from .reports import tell_details

    first, *more = style_for().prose(concern.text, indent="    ")
    emit(["  ! " + first[4:], *more])
    tell_details(concern, me, "    ")


def _state(one: "Listing") -> Text:
    from ..postal.clocks import local_time

    entry = one.entry
    if entry.status == "invalid":
        return Message("games.invalid", line=entry.line or 1, fault=entry.state or "")
    names = Message("games.players", names=listed(player.name for player in entry.players))
    if entry.next_seat is None:
        return sentences(names, entry.state)
    if one.is_held_back:
        return sentences(names, Message("games.round-not-started"))
    name, number = entry.players[entry.next_seat].name, entry.number + 1
    if entry.status == "dealing":
        mine, theirs = Message("games.your-join"), Message("games.their-join", name=name)
    else:
        mine = Message("games.your-turn", number=number)
        theirs = Message("games.their-turn", name=name, number=number)
    return sentences(
        names,
        mine if one.is_my_turn else theirs,
        None if one.since is None else _waited(now() - one.since),
        None if one.due is None else Message("games.due", due=local_time(one.due)),
    )


def _waited(seconds: float) -> Message:
    if seconds >= 86400:
        return Message("games.for-days", count=int(seconds // 86400))
    if seconds >= 3600:
        return Message("games.for-hours", count=int(seconds // 3600))
    if seconds >= 60:
        return Message("games.for-minutes", count=int(seconds // 60))
    return Message("games.for-moments")


def _as_json(one: "Listing") -> str:
    import json

    from ..postal.clocks import local_time

    entry, due = one.entry, one.due
    return json.dumps(
        {
            "game": entry.id,
            "file": entry.ref.path,
            "players": [player.name for player in entry.players],
            "status": entry.status,
            "next": None if entry.next_seat is None else entry.players[entry.next_seat].name,
            "due": None if due is None else local_time(due).isoformat(timespec="seconds"),
            "overdue": due is not None and now() > due,
        }
    )


_MOST_OFFERED = 5
_WORDS = {
    "try": Message("turn.word-try"),
    "back": Message("turn.word-back"),
    "plan": Message("turn.word-plan"),
    "skip": Message("turn.word-skip"),
    "quit": Message("turn.word-quit"),
    "help": Message("turn.word-help"),
}


@click.command()
@options.into_option
@options.as_option
@draft_options
@options.unicode_option
def turn(
    into: str | None, acting_as: str | None, eml: str | None, browser: bool, unicode: bool
) -> None:
    from ..postal.overview import overview_for

    status = _fetch(acting_as, into, sends=not (eml or browser))
    found = overview_for(caller(acting_as, into))
    invitations = [one for one in found.games if one.is_invitation]
    if any([_offer(one, caller(acting_as, into)) for one in invitations[:_MOST_OFFERED]]):  # noqa: C419
        found = overview_for(caller(acting_as, into))
    waiting = [g for g in found.games if g.is_my_turn and not (g.is_invitation or g.is_held_back)]
    how = Sending(True, eml, browser)
    if not (eml or browser or context.settings().account.can_send):
        how = Sending(True, os.curdir, is_interactive())
    try:
        for number, listing in enumerate(waiting, 1):
            game = str(listing.entry.ref)
            heading = Message("turn.game", number=number, total=len(waiting), file=game)
            if _take_turn(listing, heading, unicode):
                ref = listing.entry.ref
                with dispatch(listing.me.acting_as, how, len(waiting)) as post:
                    status = max(status, tell_sending(ref, post.send(ref)))
    except click.Abort:
        emit([""])
    if not waiting:
        say(Message("turn.nothing-waits"))
    if found.concerns or any(one.concerns for one in found.games if one not in waiting):
        say(Message("turn.more-in-games"))
    finish(status)


def _offer(invitation: "Listing", who: "Caller") -> bool:
    """Whether I have accepted it. Only a person at a terminal is asked."""
    from ..postal.accept import Acceptance
    from ..postal.game import open_shelf
    from .reports import tell

    emit([""])
    _show(invitation)
    if not (is_interactive() and confirm(Message("turn.accept-invitation"), default=False)):
        return False
    with open_shelf(who) as shelf:
        tell(Acceptance(shelf, *invitation.entry.ref).accept(), shows_my_turns=False)
    return True


def _fetch(acting_as: str | None, into: str | None, *, sends: bool) -> int:
    """Being offline is no reason not to think."""
    from ..postal.fetch import Service, fetch_round
    from .reports import tell

    account = context.settings().account
    if not account.imap:
        return 0
    try:
        service = Service(send=sends and account.can_send)
        return tell(fetch_round(caller(acting_as, into), service), shows_my_turns=False)
    except LineDiceError as error:
        return report(error)


def _take_turn(listing: "Listing", heading: Message, unicode: bool) -> bool:
    """Whether I have moved."""
    from ..postal.clocks import local_time
    from ..postal.overview import talk_for_me
    from ..postal.turn import Thinking

    entry, thinking = listing.entry, Thinking(listing.entry.ref, listing.me)
    talk = talk_for_me(caller(), entry.ref, entry.id, entry.players[entry.next_seat or 0].name)
    said = [
        Message("event.said", name=one.who or Message("who.referee"), text=one.text) for one in talk
    ]
    due = listing.due and Message("games.due", due=local_time(listing.due))
    how = Message("turn.how-to-join") if thinking.is_dealing else Message("turn.how")
    emit([""])
    _show_turn(thinking, unicode, [heading, *([due] if due else []), *said], [how])
    while True:
        text = click.prompt("", prompt_suffix="> ").strip()
        first, _, rest = text.partition(" ")
        known = (k for k, own in _WORDS.items() if first.lower() in (k, *words(own).split()))
        word = next(known, None)
        if word == "quit":
            raise click.Abort
        if word == "skip":
            return False
        try:
            if word is None:
                _play(thinking, text, unicode)
                return True
            _think(thinking, word, rest.strip(), unicode)
        except LineDiceError as error:
            say(error.text)


def _think(thinking: "Thinking", word: str, rest: str, unicode: bool) -> None:
    if word == "try":
        thinking.try_out(rest)
        _show_turn(thinking, unicode)
    elif word == "back":
        thinking.back()
        _show_turn(thinking, unicode)
    elif word == "plan":
        line = rest or thinking.line
        change_plans(thinking.ref, thinking.me.acting_as, [line] if line else [])
    else:
        say(Message("turn.how"))


def _play(thinking: "Thinking", text: str, unicode: bool) -> None:
    from ..draw.diagram import diagram, scene_of
    from ..draw.screen import news_since, status_of

    change = thinking.play(text)
    say(*news_since(change.loaded.record.game, change.after))
    if not change.after.header.is_dealing:
        emit(diagram(scene_of(change.after.game), style_for(unicode), legend=False))
    say(status_of(change.after))
    note_change(change, thinking.me.acting_as)


def _show_turn(
    thinking: "Thinking", unicode: bool, above: Sequence[Text] = (), below: Sequence[Text] = ()
) -> None:
    """On a terminal, all of it and the prompt fit on one screen."""
    from ..draw.screen import position, status_of

    if thinking.is_dealing:
        say(*above, status_of(thinking.record), *below)
        return
    view, news = thinking.seen()
    style = style_for(unicode)
    tried = [Message("turn.only-tried", line=thinking.line)] if thinking.line else []
    top, bottom = (
        [line for text in texts for line in style.prose(text)]
        for texts in ([*above, *news], [*tried, *below])
    )
    room = shutil.get_terminal_size().lines - len(top) - len(bottom) - 1
    emit([*top, *position(view, style, compact=is_interactive(), lines=room), *bottom])
