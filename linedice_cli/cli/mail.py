"""The commands that send mail and take it in, and those for plans and holidays."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

import click

from ..errors import LineDiceError, UsageError, about_file
from ..i18n import Message, sentences
from . import context, options
from .context import caller
from .hints import note_who_i_am, send_command
from .options import Command
from .output import confirm, emit, finish, is_interactive, quoted, report, say, warn, words

if TYPE_CHECKING:
    from ..games.names import Me
    from ..games.storage import Change, GameRef
    from ..postal.accept import NewAddress
    from ..postal.game import Caller
    from ..postal.holidays import Leave
    from ..postal.outbox import Dispatch
    from ..postal.reports import Played, Report


class Sending(NamedTuple):
    """The options of `send_options`. `--eml` and `--open` imply `--send`."""

    send: bool = False
    eml: str | None = None
    browser: bool = False

    @property
    def is_wanted(self) -> bool:
        return any(self)


def draft_options(command: Command) -> Command:
    eml = click.option("--eml", type=options.PATH, metavar="OUT")
    return eml(click.option("--open", "browser", is_flag=True)(command))


def send_options(command: Command) -> Command:
    return click.option("--send", is_flag=True)(draft_options(command))


@click.command()
@click.argument("games", metavar="GAME...", nargs=-1, required=True, type=options.PATH)
@options.game_option
@options.as_option
@click.option("--comment", metavar="TEXT")
@click.option("--round", "round_number", type=int, metavar="N")
@draft_options
def send(
    games: tuple[str, ...],
    game: str | None,
    acting_as: str | None,
    comment: str | None,
    round_number: int | None,
    eml: str | None,
    browser: bool,
) -> None:
    from ..notation.record import writable
    from ..postal.outbox import games_to_send
    from ..store.db import Notice

    notice = Notice(note=writable(comment or "", Message("text.the-comment")))
    refs = [ref for name in games for ref in games_to_send(name, game, round_number)]
    if not refs:
        raise UsageError(Message("send.all-held-back"))
    with dispatch(acting_as, Sending(True, eml, browser), len(refs), names_writer=True) as post:
        finish(max(tell_sending(ref, post.send(ref, notice)) for ref in refs))


@click.command()
@click.argument("games", metavar="[GAME]...", nargs=-1, type=options.PATH)
@click.option("--days", type=click.FloatRange(min=0), default=0, metavar="N")
@options.game_option
@options.as_option
@options.into_option
@draft_options
def remind(
    games: tuple[str, ...],
    days: float,
    game: str | None,
    acting_as: str | None,
    into: str | None,
    eml: str | None,
    browser: bool,
) -> None:
    from ..games.names import locate
    from ..postal.game import open_shelf
    from ..postal.overview import kept_waiting

    refs = [locate(name, game, into) for name in games]
    if not refs:
        with open_shelf(caller(acting_as, into), alone=False, create=False) as shelf:
            warn(shelf.log.trouble)
            refs = kept_waiting(shelf, days)
    if not refs:
        say(Message("remind.nobody"))
        return
    with dispatch(acting_as, Sending(True, eml, browser), len(refs), names_writer=True) as post:
        finish(max(tell_sending(ref, post.remind(ref)) for ref in refs))


def note_change(change: "Change", acting_as: str | None = None, comment: str = "") -> None:
    """Let the mail log know what a command has just saved."""
    from ..games.names import is_mail_game

    if change.piped is None and is_mail_game(change.after.header):
        from ..postal.apply import note_my_change

        me, concerns = note_my_change(
            caller(acting_as), change.loaded.ref, change.loaded.record, change.after, comment
        )
        note_who_i_am(me)
        if concerns:
            from .reports import tell

            tell(concerns)


def send_after(
    refs: list["GameRef"],
    me: "Me",
    how: Sending,
    sending: Callable[["Dispatch", "GameRef"], Iterable["Report"]] | None = None,
    *,
    rematch_of: "GameRef | None" = None,
) -> None:
    """Send what a command has just saved. Its `--as` has said whose move that was."""
    if rematch_of and not me.is_known:
        from ..games.storage import load
        from ..postal.apply import who_i_am_in

        note_who_i_am(me := who_i_am_in(caller(), rematch_of, load(rematch_of).record.header))
    status = 0
    with dispatch(me.acting_as, how, len(refs)) as post:
        for ref in refs:
            if tell_sending(ref, sending(post, ref) if sending else post.send(ref)):
                emit([Message("send.saved-not-sent", command=send_command(ref))], err=True)
                status = 1
    finish(status)


def forfeit_all(paths: list[str], name: str, how: Sending) -> None:
    """For a player who has left a tournament."""
    from ..games.storage import GameRef
    from ..postal.game import open_shelf
    from ..postal.tournaments import withdraw_from

    status = 0
    changed: list[Played] = []
    with open_shelf(caller()) as shelf:
        for ref in map(GameRef, paths):
            try:
                changed += filter(None, [withdraw_from(shelf, ref, name)])
            except LineDiceError as error:
                status = report(error.in_file(ref.path))
        to_tell = [one.ref for one in changed if shelf.at(one.ref, one.after.header.id).log.owed()]
    say(Message("tournament.forfeited", name=name, count=len(changed)))
    if to_tell and how.is_wanted:
        with dispatch(None, how, len(to_tell)) as post:
            status = max(status, *(tell_sending(ref, post.pass_on(ref)) for ref in to_tell))
    elif to_tell:
        say(Message("tournament.told-by-fetch"))
    finish(status)


@contextmanager
def dispatch(
    acting_as: str | None, how: Sending, games: int, *, names_writer: bool = False
) -> Iterator["Dispatch"]:
    from ..mail.write.drafts import Drafts
    from ..postal.game import open_shelf
    from ..postal.outbox import dispatching

    drafts = Drafts(how.eml, how.browser, games > 1) if how.eml or how.browser else None
    with open_shelf(caller(acting_as)) as shelf:
        warn(shelf.log.trouble, shelf.people.book.trouble)
        with dispatching(shelf, drafts, names_writer=names_writer) as post:
            yield post


def tell_sending(ref: "GameRef", reports: Iterable["Report"]) -> int:
    """A fault in one game does not stop the others."""
    from .reports import tell

    try:
        return tell(reports)
    except LineDiceError as error:
        error.game = None
        return report(error.in_file(ref.path))


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=options.PATH)
@options.into_option
@options.as_option
@click.option("--from", "vouched", metavar="NAME")
@click.option("--game", metavar="GAME")
def receive(
    paths: tuple[str, ...],
    into: str | None,
    acting_as: str | None,
    vouched: str | None,
    game: str | None,
) -> None:
    from ..games.names import locate
    from ..games.storage import load
    from ..postal.fetch import receive_round
    from .reports import tell

    game_id = load(locate(game, None, into)).record.header.id if game else None
    reports = receive_round(caller(acting_as, into), list(paths), vouched, game_id)
    finish(tell(reports, if_nothing=Message("fetch.nothing-new")))


@click.command()
@click.option("--send", is_flag=True)
@click.option("--watch", is_flag=True)
@click.option("--every", type=click.FloatRange(0.1, 86400), default=60, metavar="SECONDS")
@click.option("--club", is_flag=True)
@click.option("--site", type=options.PATH, metavar="DIR")
@options.into_option
@options.as_option
def fetch(
    send: bool,
    watch: bool,
    every: float,
    club: bool,
    site: str | None,
    into: str | None,
    acting_as: str | None,
) -> None:
    from ..postal import fetch as rounds
    from .reports import tell

    if not context.settings().account.imap:
        raise UsageError(Message("fetch.no-mailbox"))
    if club and not send:
        raise UsageError(Message("fetch.club-needs-send"))
    service = rounds.Service(send, club, site)
    if not watch:
        reports = rounds.fetch_round(caller(acting_as, into), service)
        finish(tell(reports, if_nothing=Message("fetch.nothing-new")))
        return

    first = caller(acting_as, into)

    def caller_now() -> "Caller":
        context.forget_settings()
        return caller(acting_as, into) if context.settings().account.imap else first

    say(Message("fetch.watching", seconds=every), err=True)
    try:
        for reports in rounds.watch(caller_now, service, every):
            tell(reports)
    except KeyboardInterrupt:
        say(Message("fetch.stopped"), err=True)


@click.command()
@click.argument("name", metavar="GAME", type=options.PATH)
@click.option("--reject", is_flag=True)
@click.option("--from", "vouched", metavar="NAME")
@click.option("--remember", is_flag=True)
@options.game_option
@options.into_option
@options.as_option
def accept(
    name: str,
    reject: bool,
    vouched: str | None,
    remember: bool,
    game: str | None,
    into: str | None,
    acting_as: str | None,
) -> None:
    from ..postal.accept import Acceptance
    from ..postal.fetch import troubles_of
    from ..postal.game import open_shelf
    from .reports import tell

    with open_shelf(caller(acting_as, into)) as shelf:
        tell(troubles_of(shelf))
        acceptance = Acceptance(shelf, name, game)
        status = tell(acceptance.reject() if reject else acceptance.accept(vouched))
    if acceptance.new_address:
        _offer_to_remember(acceptance.new_address, remember)
    finish(status)


def _offer_to_remember(new: "NewAddress", remember: bool) -> None:
    from ..store.contacts import add_address

    name, address = new.player.name, new.address
    question = Message("accept.remember", name=name, address=address)
    if remember or (is_interactive() and confirm(question, default=True)):
        add_address(new.player, address)
        say(Message("accept.remembered", name=name, address=address))
    elif not is_interactive():
        command = f"linedice people {quoted(f'{name} <{address}>')}"
        emit([Message("accept.to-remember", name=name, command=command)])


@click.command()
@click.argument("file", metavar="GAME", type=options.PATH)
@click.argument("lines", metavar="[LINE]...", nargs=-1)
@click.option("--forced", is_flag=True)
@click.option("--clear", is_flag=True)
@options.game_option
@options.as_option
def plan(
    file: str,
    lines: tuple[str, ...],
    forced: bool,
    clear: bool,
    game: str | None,
    acting_as: str | None,
) -> None:
    from ..games.names import locate

    change_plans(locate(file, game), acting_as, list(lines), forced=forced, clear=clear)


def change_plans(
    ref: "GameRef",
    acting_as: str | None,
    lines: list[str],
    *,
    forced: bool = False,
    clear: bool = False,
) -> None:
    from ..postal.autoplay import change_my_plans
    from ..postal.game import open_shelf

    with about_file(ref.path), open_shelf(caller(acting_as), alone=False) as shelf:
        warn(shelf.log.trouble)
        plans = change_my_plans(shelf, ref, lines, forced=forced, clear=clear)
    if plans.lines:
        say(Message("plan.yours"))
        emit(f"  {line}" for line in plans.lines)
    if plans.plays_forced:
        say(Message("plan.forced"))
    if not (plans.lines or plans.plays_forced):
        say(Message("plan.none"))


@click.command()
@click.argument("days", metavar="[DAYS]", required=False, type=click.IntRange(1, 365))
@click.option("--back", is_flag=True)
@click.option("--for", "for_name", metavar="NAME")
@options.into_option
@options.as_option
@draft_options
def away(
    days: int | None,
    back: bool,
    for_name: str | None,
    into: str | None,
    acting_as: str | None,
    eml: str | None,
    browser: bool,
) -> None:
    from ..postal.game import open_shelf
    from ..postal.holidays import note_my_holiday

    if back == (days is not None):
        raise UsageError(Message("away.days-or-back"))
    with open_shelf(caller(acting_as, into)) as shelf:
        warn(shelf.log.trouble)
        leaves = note_my_holiday(shelf, days or 0, for_name)
    if not leaves and for_name:
        raise LineDiceError(Message("away.no-games-of", name=for_name))
    if not leaves:
        say(Message("away.no-games"))
    for leave in leaves:
        say(f"{leave.ref}: {words(_outcome(leave))}")

    refs = [leave.ref for leave in leaves if leave.is_to_be_told]
    if not (eml or browser or context.settings().account.can_send):
        emit(Message("remedy.send", command=send_command(ref)) for ref in refs)
    elif refs:
        with dispatch(acting_as, Sending(True, eml, browser), len(refs)) as post:
            finish(max(tell_sending(ref, post.pass_on(ref)) for ref in refs))


def _outcome(leave: "Leave") -> Message | str:
    if leave.is_cut_short:
        return sentences(leave.notice, Message("note.no-leave", name=leave.name))
    return leave.notice or Message("away.was-not", name=leave.name)
