"""A club's desk by mail: a member writes one word, and gets one answer."""

import os
from collections.abc import Callable, Iterator

from ...club.tournament import schedule_path
from ...errors import FileError, LineDiceError
from ...i18n import Message, known_languages, language, listed
from ...mail.read.desk_words import DeskCommand, desk_command
from ...mail.read.envelope import Envelope
from ...store.contacts import set_language
from ..bulletins import Button, DeskAnswer, owe_answer, puzzle_answered
from ..deciding.clocks import DAY
from ..holidays import remember_holiday
from ..muting import forget_muting, mute, owe_waiting_letters, unmute
from ..post_room import PostRoom
from ..postal_game import PostalGame
from ..reports import Concern, Report
from . import games as desk_games
from . import holidays as desk_holidays
from . import puzzles as desk_puzzles
from .calls import Call, Register

MOST_ANSWERS_A_DAY = 20
_MOST_FINISHED_LISTED = 10
_MOST_OPEN_LISTED = 50


class ClubDesk:
    def __init__(self, room: PostRoom) -> None:
        self._room, self._register = room, Register(room)

    def answer(self, envelope: Envelope, arrived: float) -> list[Report] | None:
        """None for mail that is not for the desk. Strangers and machines get no answer."""
        room, address = self._room, envelope.sender or ""
        member = room.book.by_address(address, envelope.sender_name)
        is_a_machine = (
            envelope.is_automatic or envelope.looks_automatic or envelope.is_from_linedice
        )
        if not member or is_a_machine or not (command := _command_in(envelope)):
            return None
        call = Call(room, member, address, envelope, arrived, command.argument)
        if command.verb in ("new", "rematch") and desk_games.is_small_talk(call):
            return None
        if self._register.is_answered(call):
            self._register.enter(call)
            return []
        with room.log.transaction():
            if self._register.is_stale(call):
                _recall(command.verb, call)
                return []
            reports = list(_obey(command.verb, call))
        self._register.enter(call)
        return reports


def _command_in(envelope: Envelope) -> DeskCommand | None:
    command, puzzle = desk_command(envelope), puzzle_answered(envelope)
    return command or (DeskCommand("solution", str(puzzle)) if puzzle else None)


def _recall(verb: str, call: Call) -> None:
    """What a mail that gets no answer from here still says about its sender."""
    if verb == "stop":
        mute(call.room, call.address, call.mail)
    else:
        forget_muting(call.room, call.address)
    if verb == "away" and call.argument:
        begins = min(call.arrived, call.room.now())
        remember_holiday(call.room, call.address, begins, begins + int(call.argument) * DAY)


def _obey(verb: str, call: Call) -> Iterator[Report]:
    room, name = call.room, call.member.name
    if verb == "stop":
        mute(room, call.address, call.mail)
        yield Concern(Message("desk.told-stop", name=name))
    else:
        unmute(room, call.address)
    if not call.may_have("answers", MOST_ANSWERS_A_DAY):
        # Nobody must lose on time for having asked too much.
        if verb == "away" and call.argument:
            desk_holidays.away(call)
        yield Concern(Message("desk.told-too-many", name=name, most=MOST_ANSWERS_A_DAY))
        return
    try:
        answer = _HANDLERS[verb](call)
    except FileError as error:
        # It names my files, and only I can mend it.
        yield error
        answer = DeskAnswer((Message("desk.fault-here"),))
    except LineDiceError as error:
        answer = DeskAnswer((Message("desk.cannot", reason=error.text),))
    if answer:
        owe_answer(room, name, call.address, answer, call.envelope.message_id or None)
    asked = f"puzzle {call.argument}" if verb == "solution" else f"{verb} {call.argument}".strip()
    yield Concern(Message("desk.told-answered", name=name, asked=asked), is_warning=False)


def _help(call: Call) -> DeskAnswer:
    lines = (
        Message("desk.help-intro"),
        Message("desk.help-games"),
        Message("desk.help-standings"),
        Message("desk.help-new"),
        Message("desk.help-puzzle"),
        Message("desk.help-away"),
        Message("desk.help-language"),
        Message("desk.help-stop"),
    )
    buttons = (
        Button(Message("desk.button-games"), "games"),
        Button(Message("desk.button-standings"), "standings"),
        Button(Message("desk.button-computer"), "new", "computer"),
        Button(Message("desk.button-puzzle"), "puzzle"),
    )
    return DeskAnswer(lines, buttons + _other_languages(call), Message("desk.subject-help"))


def _games(call: Call) -> DeskAnswer:
    room, entries = call.room, call.games()[::-1]
    unfinished = [PostalGame(room, e, room.known_log(e.id, e.ref)) for e in entries if e.is_open]
    running = [one.entry for one in unfinished if not one.is_held_back]
    finished = [entry for entry in entries if not entry.is_open]
    shown = running[:_MOST_OPEN_LISTED] + finished[:_MOST_FINISHED_LISTED]
    lines = [
        Message("desk.game", names=listed(p.name for p in entry.players), state=entry.state or "")
        for entry in shown
    ]
    if unlisted := len(running) + len(finished) - len(shown):
        lines.append(Message("desk.more-games", count=unlisted))
    if later := len(unfinished) - len(running):
        lines.append(Message("desk.later-rounds", count=later))
    if again := owe_waiting_letters(room, call.address):
        lines.insert(0, Message("desk.letters-follow", count=again))
    return DeskAnswer(tuple(lines) or (Message("desk.no-games"),), (), Message("desk.subject-list"))


def _standings(call: Call) -> DeskAnswer:
    """Of the event or tournament in which they have played last, else of the whole club."""
    answer = DeskAnswer(subject=Message("desk.subject-standings"), table=(None, None))
    for entry in reversed(call.games()):
        folder = os.path.dirname(os.path.abspath(entry.ref.path))
        tournament = folder if os.path.exists(schedule_path(folder)) else None
        if entry.event or tournament:
            return answer._replace(table=(entry.event, tournament))
    return answer


def _language(call: Call) -> DeskAnswer:
    if call.argument not in known_languages():
        known = listed(known_languages(), either=True)
        return DeskAnswer((Message("desk.which-language", known=known),), _other_languages(call))
    set_language(call.address, call.argument)
    call.room.reread_book()
    return DeskAnswer((Message("desk.language-set"),))


def _other_languages(call: Call) -> tuple[Button, ...]:
    """Each is labelled in itself, for somebody who cannot read the rest."""
    own = call.room.language_of(call.address, call.member.name).code
    return tuple(
        Button(language(code)(Message("desk.button-language")), "language", code)
        for code in known_languages()
        if code != own
    )


_HANDLERS: dict[str, Callable[[Call], DeskAnswer | None]] = {
    "help": _help,
    "games": _games,
    "standings": _standings,
    "new": desk_games.new_game,
    "rematch": desk_games.rematch,
    "away": desk_holidays.away,
    "language": _language,
    "stop": lambda _call: DeskAnswer((Message("desk.stopped"),)),
    "puzzle": desk_puzzles.next_puzzle,
    "solution": desk_puzzles.judged,
}
