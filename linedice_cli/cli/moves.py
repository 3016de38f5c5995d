"""The commands that change a game: `move`, `undo`, `end` and `join`, with its `keys`."""

from typing import TYPE_CHECKING, Any

import click

from ..errors import LineDiceError, SealError, UsageError
from ..i18n import Message, Text, listed
from . import context, options
from .context import caller
from .hints import next_steps
from .mail import Sending, note_change, send_after, send_options
from .output import confirm, emit, is_interactive, report, say, style_for, warn

if TYPE_CHECKING:
    from ..games.names import Me
    from ..games.storage import Change
    from ..notation.record import GameRecord


@click.command()
@options.file_argument
@click.argument("words", metavar="MOVE...", nargs=-1)
@options.game_option
@click.option("--as", "acting_as", metavar="NAME")
@click.option("--comment", metavar="TEXT")
@click.option("--dry-run", is_flag=True)
@send_options
@click.option("--yes", "-y", is_flag=True)
@click.option("--computer", is_flag=True)
@options.level_option("hard")
@options.seconds_option(2, Message("help.shared.computer-thinks"))
@options.anyway_option
@options.unicode_option
def move(
    file: str,
    words: tuple[str, ...],
    game: str | None,
    acting_as: str | None,
    comment: str | None,
    dry_run: bool,
    yes: bool,
    computer: bool,
    unicode: bool,
    **more: Any,
) -> None:
    from ..games.moves import played, typed_items
    from ..games.names import locate
    from ..games.storage import change, load

    if bool(words) == computer:
        raise UsageError(Message("move.give-one"))
    how = Sending(*map(more.pop, Sending._fields))
    me, ref = context.me(acting_as), locate(file, game)
    text = " ".join(words)
    # The game as the user or the computer saw it, when some time passes before it is saved.
    seen: GameRecord | None = None
    if computer:
        from ..analysis.review import computer_move

        if file == "-":
            raise UsageError(Message("move.computer-needs-a-file"))
        seen = load(ref).record
        text = str(computer_move(seen, **more))

    mover: int | None = None

    def play(record: "GameRecord") -> "GameRecord":
        nonlocal mover
        mover = record.game.seat
        if seen and seen.game.turns != record.game.turns:
            raise LineDiceError(Message("move.changed-meanwhile"))
        return played(record, typed_items(record, text, comment), me)

    asks = how.send and not (yes or dry_run or file == "-") and is_interactive()
    try:
        result = change(ref, play, dry_run=dry_run or asks)
    except LineDiceError as error:
        raise click.exceptions.Exit(report(error, mover)) from None
    _show_move(result, me, unicode)
    if asks:
        emit([""])
    if dry_run or (asks and not confirm(Message("move.play-and-send"), default=True)):
        say("", Message("move.nothing-sent") if how.is_wanted else Message("move.nothing-changed"))
        return
    if asks:
        seen = result.loaded.record
        result = change(ref, play)
    note_change(result, acting_as)
    if how.is_wanted:
        send_after([ref], me, how)
    if result.piped is None:
        emit(next_steps(ref, result.after, offer_sending=not how.is_wanted))


@click.command()
@options.file_argument
@options.game_option
@options.as_option
@click.option("--comment", metavar="TEXT")
@send_options
@options.unicode_option
def undo(
    file: str,
    game: str | None,
    acting_as: str | None,
    comment: str | None,
    unicode: bool,
    **sending: Any,
) -> None:
    from ..draw.screen import last_step
    from ..games.moves import taken_back
    from ..games.names import locate
    from ..games.storage import change

    me, ref, how = context.me(acting_as), locate(file, game), Sending(**sending)
    comment = _writable(comment)

    def undone(record: "GameRecord") -> "GameRecord":
        """A ruling is a game's last step."""
        return record.with_ruling(None, None, None) if record.ruling else taken_back(record, me)

    result = change(ref, undone)
    before = result.loaded.record
    note_change(result, acting_as, comment)
    news = (
        Message("notice.ruling-lifted")
        if before.ruling
        else Message("undo.done", step=last_step(before))
    )
    _show(result, [news], me, result.after.game.seat, unicode)
    if how.is_wanted and before.ruling:
        send_after([ref], me, how)
    elif how.is_wanted:
        send_after([ref], me, how, lambda post, ref: post.take_back(ref, before))


def _writable(comment: str | None) -> str:
    from ..notation.record import writable

    return writable(comment, Message("text.the-comment")) if comment else ""


def _show_move(result: "Change", me: "Me", unicode: bool) -> None:
    from ..draw.screen import news_since

    after = result.after
    news = news_since(result.loaded.record.game, after)
    _show(result, [*news], me, after.game.turns[after.chosen()[-1]].seat, unicode)


def _show(result: "Change", news: list[Text], me: "Me", mover: int, unicode: bool) -> None:
    from ..draw.screen import position, status_of
    from ..draw.view import View

    options.warn_about(result.loaded)
    # For a game from standard input the result is the new record, and the screen is a message.
    err, after = result.piped is not None, result.after
    if result.piped is not None:
        click.echo(result.piped, nl=False)
    say(*news, "", err=err)
    if after.header.is_dealing:
        say(status_of(after), err=err)
    else:
        view = View(after.game, me.viewer(after.header, mover))
        emit(position(view, style_for(unicode, err=err)), err=err)


@click.command()
@click.argument("file", metavar="GAME", type=options.PATH)
@click.option("--resign", is_flag=True)
@click.option("--as", "acting_as", metavar="NAME")
@click.option("--forfeit", metavar="NAME")
@click.option("--cancel", metavar="REASON")
@click.option("--winner", metavar="NAME")
@click.option("--award", metavar="NAME")
@click.option("--void", metavar="REASON")
@click.option("--comment", metavar="TEXT")
@options.game_option
@send_options
@options.unicode_option
def end(
    file: str,
    resign: bool,
    acting_as: str | None,
    forfeit: str | None,
    cancel: str | None,
    winner: str | None,
    award: str | None,
    void: str | None,
    comment: str | None,
    game: str | None,
    unicode: bool,
    **sending: Any,
) -> None:
    from ..games import moves
    from ..games.names import full_name, locate
    from ..games.storage import change
    from ..postal.apply import who_i_am_in

    if resign + sum(given is not None for given in (forfeit, cancel, winner, award, void)) != 1:
        raise UsageError(Message("end.choose-one"))
    me, ref, how = context.me(acting_as), locate(file, game), Sending(**sending)
    comment = _writable(comment)

    def ended(record: "GameRecord") -> "GameRecord":
        me.checked_seat(record.header)
        names = [player.name for player in record.header.setup.players]
        if award is not None or void is not None:
            return _ruled(record, award and full_name(award, names), void, comment)
        if forfeit is not None:
            return moves.forfeited(record, full_name(forfeit, names))
        if cancel is not None:
            return moves.cancelled(record, cancel)
        if winner is not None:
            return moves.with_result(record, full_name(winner, names))
        known = who_i_am_in(caller(acting_as), ref, record.header)
        return moves.resigned(record, moves.my_name_in(record, known))

    result = change(ref, ended)
    _show_ending(result, me, unicode)
    # A ruling's reason is in the record, and every letter tells it from there.
    note_change(result, acting_as, "" if result.after.ruling else comment)
    if how.is_wanted:
        send_after([ref], me, how)
    if result.piped is None:
        emit(next_steps(ref, result.after, offer_sending=not how.is_wanted))


def _ruled(
    record: "GameRecord", award: str | None, void: str | None, reason: str | None
) -> "GameRecord":
    """The moves and the winner stay true."""
    setup = record.header.setup
    if not record.game.outcome:
        raise LineDiceError(Message("end.ruling-needs-a-result"), code="result")
    if void is not None and not void.strip():
        raise UsageError(Message("end.void-needs-a-reason"))
    seat = setup.seat_of(award or "")
    if award is not None and seat is None:
        players = listed(player.name for player in setup.players)
        raise LineDiceError(
            Message("turn.no-such-player", name=award, players=players), code="player"
        )
    return record.with_ruling(None if seat is None else setup.players[seat].name, void, reason)


def _show_ending(result: "Change", me: "Me", unicode: bool) -> None:
    from ..draw.screen import news_since, position, ruling_of, status_of
    from ..draw.view import ONLOOKER, View

    options.warn_about(result.loaded)
    # For a game from standard input the result is the new record, and the screen is a message.
    err = result.piped is not None
    if result.piped is not None:
        click.echo(result.piped, nl=False)
    after = result.after
    say(*news_since(result.loaded.record.game, after), err=err)
    if after.game.is_over:
        say(*filter(None, (status_of(after), ruling_of(after))), err=err)
    else:
        view = View(after.game, me.viewer(after.header, ONLOOKER))
        emit(["", *position(view, style_for(unicode, err=err))], err=err)


@click.command()
@options.file_argument
@options.game_option
@options.as_option
@send_options
def join(file: str, game: str | None, acting_as: str | None, **sending: Any) -> None:
    from ..draw.screen import position
    from ..draw.view import View
    from ..games.names import locate
    from ..games.sealed import joined, remember
    from ..games.storage import change
    from ..store.keys import set_aside_damaged

    me, ref, how = context.me(acting_as), locate(file, game), Sending(**sending)
    result = change(ref, lambda record: joined(record, me))
    before, after = result.loaded.record, result.after
    name = before.game.name(before.next_seat)
    me = me._replace(acting_as=name)
    warn(set_aside_damaged())
    for changed in remember(after.header, me):
        warn(changed.warning())
    if result.piped is not None:
        click.echo(result.piped, nl=False)
        return
    say(
        Message("join.joined", name=name)
        if after.header.is_dealing
        else Message("join.dealt", name=name)
    )
    if not after.header.is_dealing:
        emit(["", *position(View(after.game, me.seat(after.header)), style_for())])
    note_change(result, name)
    if how.is_wanted:
        send_after([ref], me, how)
    emit(next_steps(ref, after, offer_sending=not how.is_wanted))


@click.command()
@click.argument("file", metavar="[GAME]", required=False, type=options.PATH)
@click.option("--accept", is_flag=True)
@options.game_option
@options.as_option
def keys(file: str | None, accept: bool, game: str | None, acting_as: str | None) -> None:
    from ..games.sealed import keys_seen, remember
    from ..seal.deal import fingerprint
    from ..seal.signatures import public_key
    from ..store import keys as store

    warn(store.set_aside_damaged())
    if file is None:
        if accept:
            raise UsageError(Message("keys.accept-needs-a-game"))
        mine = fingerprint(public_key(store.my_key_or_a_new_one()))
        emit([Message("keys.my-own", key=mine, path=store.key_path())])
        emit(f"{fingerprint(key)}  {owner}" for owner, key in sorted(store.known_keys().items()))
        return
    header, me = options.load_game(file, game).record.header, context.me(acting_as)
    if not header.seal:
        raise SealError(Message("keys.not-sealed")).in_file(file)
    remember(header, me, accept_changes=accept)
    seen = keys_seen(header, me)
    for one in seen:
        line = f"{fingerprint(one.key)}  {one.name}"
        emit([Message("keys.careful", line=line, warning=one.warning()) if one.differs else line])
    if not seen:
        say(Message("keys.nobody-joined"))
