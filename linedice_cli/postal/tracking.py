"""Keep the mail log in step with the game files, and notice when a file has lost moves."""

from collections.abc import Iterable
from contextlib import suppress

from ..errors import LineDiceError
from ..games.names import Me, is_mail_game
from ..games.storage import GameRef, load, parse
from ..i18n import Message
from ..notation.compare import Relation, chosen_turns, compare, position_of, positions
from ..notation.parsed import Header
from ..notation.record import GameRecord, write
from ..store.game_log import GameLog
from ..store.log_rows import Entered
from .post_room import Caller, PostRoom, open_post_room
from .reports import Concern, Remedy


def remembered_game(game_log: GameLog, record: GameRecord) -> GameRecord | None:
    """The game as the log knows it, if the file has lost moves that nobody took back."""
    known, text = game_log.row.position, game_log.row.record
    if not (known and text) or known in map(str, positions(record)):
        return None
    game_log.read_journal()
    if game_log.taken_back().get(known, -1) >= (game_log.row.since or 0):
        return None
    with suppress(LineDiceError):
        remembered = parse(text)
        if compare(record, remembered).relation in (Relation.NEWER, Relation.DIFFERENT):
            return remembered
    return None


def loss_concern(ref: GameRef, record: GameRecord, remembered: GameRecord) -> Concern:
    from .deciding.rules_for_records import steps_between

    moves = steps_between(record, remembered) or Message("step.deal")
    remedies = (Remedy("accept"), Remedy("accept", ("--reject",)))
    return Concern(Message("concern.lost-moves", moves=moves), ref, record.header.id, remedies)


def note_position(game_log: GameLog, record: GameRecord, time: float) -> None:
    """A game that is over when the log first sees it is news to nobody."""
    position = str(position_of(record))
    if position != game_log.row.position:
        is_settled = record.game.is_over and game_log.row.position is None
        game_log.change(position=position, record=write(record), since=time, is_settled=is_settled)


def sight(game_log: GameLog, record: GameRecord, time: float) -> GameRecord | None:
    """Note the file's position, unless it has lost moves: then return the game that has them."""
    remembered = remembered_game(game_log, record)
    if not remembered:
        note_position(game_log, record, time)
    return remembered


def note_change(game_log: GameLog, before: GameRecord, after: GameRecord, time: float) -> None:
    """Whatever `after` lacks is taken back, so that a late mail cannot bring it in again."""
    if given_up := _given_up(before, after):
        game_log.note_taken_back(given_up, time)
    if not remembered_game(game_log, after):
        note_position(game_log, after, time)


def _given_up(before: GameRecord, after: GameRecord) -> list[str]:
    kept = positions(after)
    return [str(position) for position in positions(before)[1:] if position not in kept]


def make_mine(room: PostRoom, game_log: GameLog, header: Header, me: Me) -> None:
    """I have started, sent or accepted the game: it is no invitation, and I know its players."""
    game_log.note_invitation(False)
    if not game_log.row.is_met and me.takes_part(header):
        from ..store.contacts import meet

        seat = me.seat(header)
        others = (p for place, p in enumerate(header.setup.players) if place != seat)
        meet(player for player in others if not me.owns(player.address))
        game_log.change(is_met=True)
        room.reread_book()


def settle_who_i_am(room: PostRoom, game_log: GameLog, header: Header) -> Me:
    """For a command whose `--as` says whose move it is. It says who I am only if nothing does."""
    if room.caller.is_set_up:
        return room.me._replace(acting_as=None)
    if not game_log.row.acting_as and room.me.takes_part(header):
        game_log.change(acting_as=room.me.acting_as)
    return Me(acting_as=game_log.row.acting_as)


def who_i_am_in(caller: Caller, ref: GameRef, header: Header) -> Me:
    """With neither settings nor `--as`, I am who I was in this game before."""
    with suppress(LineDiceError):
        if not caller.me.is_known:
            with open_post_room(caller, alone=False, create=False) as room:
                return room.me_in(room.known_log(header.id, ref))
    return caller.me


def note_my_change(
    caller: Caller, ref: GameRef, before: GameRecord, after: GameRecord
) -> tuple[Me, list[Concern]]:
    """After a command has changed a game: who I am in it, and what I should know.

    Never fails, since the game is saved, which matters more.
    """
    header = after.header
    if not (header.id and is_mail_game(header)):
        return caller.me, []
    new_turns = chosen_turns(after)[len(before.chosen()) :]
    mine = caller.me._replace(acting_as=None)
    is_for_others = mine.takes_part(header) and any(t.seat != mine.seat(header) for t in new_turns)
    is_undone = bool(_given_up(before, after))
    must_note = is_undone or is_for_others or bool(caller.acting_as and not caller.is_set_up)
    try:
        with open_post_room(caller, alone=False, create=must_note) as room:
            concerns = [Concern(room.log.trouble)] if room.log.trouble else []
            game_log = (room.game_log if must_note else room.known_log)(header.id, ref)
            if not game_log:
                return mine, concerns
            concerns += _note(room, game_log, ref, before, after)
            return settle_who_i_am(room, game_log, header), concerns
    except LineDiceError as error:
        return mine, [Concern(error.text, GameRef(error.file) if error.file else None)]


def _note(
    room: PostRoom, game_log: GameLog, ref: GameRef, before: GameRecord, after: GameRecord
) -> list[Concern]:
    now, header, concerns = room.now(), after.header, []
    with room.log.transaction():
        remembered = sight(game_log, before, now)
        note_change(game_log, before, after, now)
        if len(after.chosen()) < len(before.chosen()):
            # Whoever answered this position must hear that their move no longer stands.
            mover = header.setup.players[chosen_turns(before)[-1].seat].address or ""
            if game_log.reader(mover).position == str(position_of(after)):
                game_log.note_has(mover, None, now)
        me = settle_who_i_am(room, game_log, header)
        steps = list(zip(chosen_turns(after), positions(after)[1:], strict=False))
        for turn, position in steps[len(before.chosen()) :]:
            if me.is_known and turn.seat != me.seat(header) and not turn.is_forfeit:
                name = after.game.name(turn.seat)
                room.log.entered.put(Entered(game_log.copy, str(position), name))
                if not room.me.is_known:
                    entered = Message("concern.moved-for", name=name, me=me.acting_as or "")
                    concerns = [Concern(entered, ref)]
        if game_log.row.is_invitation:
            make_mine(room, game_log, header, me)
    if is_still_lost := remembered and remembered_game(game_log, after):
        concerns.append(loss_concern(ref, after, is_still_lost))
    return concerns


def track(refs: Iterable[GameRef], caller: Caller) -> None:
    """Let `fetch` find these new games, wherever their files are."""
    with (
        suppress(LineDiceError),
        open_post_room(caller, alone=False) as room,
        room.log.transaction(),
    ):
        for ref in refs:
            record = load(ref).record
            sight(room.game_log(record.header.id, ref), record, room.now())
