"""A club's desk by mail: a member writes one word, and gets one answer."""

import os
from collections import Counter
from collections.abc import Callable, Iterator

from ..addresses import address_key, same_address
from ..club.tournament import schedule_path
from ..errors import FileError, LineDiceError
from ..i18n import Message, known_languages, language, listed
from ..mail.read.envelope import Envelope
from ..mail.read.reply import DeskCommand, Situation, desk_command, meaning_of
from ..rules.faces import Move, Word
from ..store.db import NO_COPY, Absence, Button, Circular, Fact, Kept
from ..store.game_log import Journal
from . import apply, challenges
from .arrivals import Arrival, arrival_in
from .challenges import Call
from .clocks import addressee, is_repeat, local_time
from .decisions import DAY, Fate
from .game import Shelf
from .holidays import is_one_name, people_at, spread_absence
from .letters import PUZZLE_MARK, puzzle_answered
from .parties import sender_of
from .people import DESK
from .reports import Concern, Report
from .requests import Origin

MOST_ANSWERS_A_DAY = 20
_MOST_FINISHED_LISTED = 10
_MOST_OPEN_LISTED = 50
# On its first day the desk reads a mailbox's old mail, which nobody expects an answer to any more.
_LOOKS_BACK = 14 * DAY
_ONE_JOURNAL = 30 * DAY
_NEEDS_A_KEY = ("away", "language", "stop")
"""The others only cause mail to the address on file."""
_NEXT_PUZZLE = (Button(Message("desk.button-next-puzzle"), "puzzle"),)


class ClubDesk:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._told: dict[int, list[list[object]]] = {}
        self._opened = min(shelf.log.facts.get("desk").time or shelf.now(), shelf.now())
        shelf.log.facts.put(Fact("desk", time=self._opened))

    def answer(self, envelope: Envelope, arrived: float) -> list[Report] | None:
        """None for mail that is not for the desk. Strangers and machines get no answer."""
        is_a_machine = (
            envelope.is_automatic or envelope.looks_automatic or envelope.is_from_linedice
        )
        address, is_proven = (None, False) if is_a_machine else self._writer_of(envelope)
        if not address or not (command := _command_in(envelope)):
            return None
        call = self._call(address, envelope, arrived, command)
        if command.verb in ("new", "rematch") and challenges.is_small_talk(call):
            return None
        if command.verb in _NEEDS_A_KEY and not is_proven and not self._is_answered_elsewhere(call):
            return [self._keep_unconfirmed(call, command)]
        return self._answer(command.verb, call)

    def retry(self) -> Iterator[Report]:
        """The mail that members have said was theirs."""
        for row in self._shelf.log.kept.of_game(DESK):
            arrival = arrival_in(row)
            command = arrival and _command_in(arrival.envelope)
            if arrival and command and self._shelf.people.book.by_address(arrival.confirmed_by):
                call = self._call(arrival.confirmed_by or "", arrival.envelope, row.time, command)
                yield from self._answer(command.verb, call)
            elif command and abs(self._shelf.now() - row.time) < _LOOKS_BACK:
                continue
            self._shelf.log.kept.drop(row)

    def _writer_of(self, envelope: Envelope) -> tuple[str | None, bool]:
        """The member's address, and whether the mail is known to be theirs."""
        people = self._shelf.people
        everybody = [one for member in people.book.people for one in member.addresses]
        places = filter(None, (DESK, _game_answered(envelope)))
        owners = [
            owner for place in places for owner in people.key_owners(envelope, place, everybody)
        ]
        for claimed in filter(None, (envelope.sender, envelope.reply_to)):
            if people.addresses_of(claimed).intersection(map(address_key, owners)):
                people.note_used_key(claimed)
                return claimed, True
        if owners or not people.book.by_address(sender := envelope.sender or ""):
            return next(iter(owners), None), False
        is_expected = self._shelf.caller.settings.require_keys or people.has_used_key(sender)
        return sender, not (is_expected or self._shelf.me.owns(sender))

    def _call(self, address: str, envelope: Envelope, arrived: float, command: DeskCommand) -> Call:
        name = _writers_name(self._shelf, address, envelope)
        member = self._shelf.people.book.by_address(address, name or envelope.sender_name)
        assert member
        return Call(self._shelf, member, address, envelope, arrived, command.argument, name)

    def _keep_unconfirmed(self, call: Call, command: DeskCommand) -> Concern:
        asked = {
            "away": Message("confirm.back") if command.argument == "0" else Message("confirm.away"),
            "language": Message("confirm.language"),
        }.get(command.verb, Message("confirm.stop"))
        reason = Message("held.unconfirmed", name=call.member.name, asked=asked)
        mail, time = (
            Arrival(call.envelope._replace(records=()), None).stored(),
            min(call.arrived, call.shelf.now()),
        )
        row = Kept(
            None, NO_COPY, DESK, Fate.UNCONFIRMED, reason, mail, time, address_key(call.address)
        )
        apply.keep(self._shelf.log.kept, row)
        return Concern(reason, is_warning=False)

    def _answer(self, verb: str, call: Call) -> list[Report]:
        """A journal tells which mails need no answer, beyond this mail log and this computer."""
        log, reports = self._shelf.log, []
        # By this log it can have been answered only before a kill.
        if not log.people.is_counted("answers", call.whose, call.mail):
            with log.transaction():
                if self._is_answered_elsewhere(call):
                    _recall(verb, call)
                    return []
                reports = list(_obey(verb, call))
        self._journal(call).append(log.computer, [[call.mail]])
        return reports

    def _is_answered_elsewhere(self, call: Call) -> bool:
        period = int(call.arrived // _ONE_JOURNAL)
        if period not in self._told:
            self._told[period] = list(self._journal(call).lines_besides(self._shelf.log.computer))
        return [call.mail] in self._told[period] or call.arrived < self._opened - _LOOKS_BACK

    def _journal(self, call: Call) -> Journal:
        """Its name is no game's id."""
        beside = os.path.join(self._shelf.folder.folder or os.curdir, "")
        return Journal(beside, f"desk {int(call.arrived // _ONE_JOURNAL)}")


def _command_in(envelope: Envelope) -> DeskCommand | None:
    command, puzzle = desk_command(envelope), puzzle_answered(envelope)
    if command and command.verb in ("hint", "show"):
        return command._replace(argument=str(puzzle)) if puzzle else None
    return command or (DeskCommand("solution", str(puzzle)) if puzzle else None)


def _game_answered(envelope: Envelope) -> str | None:
    position = envelope.link or envelope.quoted_position or envelope.replies_to
    return position.game if position else envelope.game


def _writers_name(shelf: Shelf, address: str, envelope: Envelope) -> str | None:
    """Of a family with one address, the one whose letter it answers. None if unclear."""
    game_id = _game_answered(envelope)
    for game in shelf.listed(shelf.folder.with_id(game_id)) if game_id else ():
        sender = sender_of(address, None, game.header, game.me, shelf.people.book)
        if game.is_mine and sender.seats:
            origin = Origin(sender, Arrival(envelope, game_id).answers)
            return game.record.game.name(addressee(origin, game.record, game.history()))
    names = people_at(shelf, address) or [one.name for one in shelf.people.book.sharing(address)]
    named = [name for name in names if is_one_name(name, envelope.sender_name)] or names
    return named[0] if len(named) == 1 else None


def _recall(verb: str, call: Call) -> None:
    """What a mail that gets no answer from here still says about its sender."""
    people = call.shelf.people
    if verb == "stop":
        people.stop(call.address, call.mail, call.arrived)
    else:
        people.resume(call.address, None, call.arrived)
    if verb == "away" and call.argument:
        people.note_absence(_absence(call), call.shelf.now())


def _obey(verb: str, call: Call) -> Iterator[Report]:
    shelf, name = call.shelf, call.member.name
    if verb == "stop":
        had_stopped = shelf.people.has_stopped(call.address)
        shelf.people.stop(call.address, call.mail, call.arrived)
        yield Concern(Message("desk.told-stop", name=name))
        if had_stopped:
            return
    elif shelf.people.resume(call.address, None, call.arrived):
        apply.owe_waiting_letters(shelf, call.address)
    if not call.may_have("answers", MOST_ANSWERS_A_DAY):
        # Nobody must lose on time for having asked too much.
        if verb == "away" and call.argument:
            _away(call)
        yield Concern(Message("desk.told-too-many", name=name, most=MOST_ANSWERS_A_DAY))
        return
    try:
        answer: Circular | None = _HANDLERS[verb](call)
    except FileError as error:
        # It names my files, and only I can mend it.
        yield error
        answer = Circular((Message("desk.fault-here"),))
    except LineDiceError as error:
        answer = Circular((Message("desk.cannot", reason=error.text),))
    if answer:
        is_theirs = same_address(call.envelope.sender, call.address)
        thread = call.envelope.message_id if is_theirs else None
        shelf.log.bulletins.owe(name, call.address, answer._replace(in_reply_to=thread or None))
    asked = f"puzzle {call.argument}" if verb == "solution" else f"{verb} {call.argument}".strip()
    yield Concern(Message("desk.told-answered", name=name, asked=asked), is_warning=False)


def _help(call: Call) -> Circular:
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
    return Circular(lines, buttons + _other_languages(call), Message("desk.subject-help"))


def _games(call: Call) -> Circular:
    games = call.games()[::-1]
    unfinished = [game for game in games if game.entry.is_open]
    running = [game.entry for game in unfinished if not game.is_held_back]
    finished = [game.entry for game in games if not game.entry.is_open]
    shown = running[:_MOST_OPEN_LISTED] + finished[:_MOST_FINISHED_LISTED]
    lines = [
        Message("desk.game", names=listed(p.name for p in entry.players), state=entry.state or "")
        for entry in shown
    ]
    if unlisted := len(running) + len(finished) - len(shown):
        lines.append(Message("desk.more-games", count=unlisted))
    if later := len(unfinished) - len(running):
        lines.append(Message("desk.later-rounds", count=later))
    if again := apply.owe_waiting_letters(call.shelf, call.address):
        lines.insert(0, Message("desk.letters-follow", count=again))
    return Circular(tuple(lines) or (Message("desk.no-games"),), (), Message("desk.subject-list"))


def _standings(call: Call) -> Circular:
    """Of the event or tournament in which they have played last, else of the whole club."""
    answer = Circular(subject=Message("desk.subject-standings"), has_table=True)
    for entry in (game.entry for game in reversed(call.games())):
        folder = os.path.dirname(os.path.abspath(entry.ref.path))
        tournament = os.fsencode(folder) if os.path.exists(schedule_path(folder)) else None
        if entry.event or tournament:
            return answer._replace(event=entry.event, folder=tournament)
    return answer


def _language(call: Call) -> Circular:
    if call.argument not in known_languages():
        known = listed(known_languages(), either=True)
        return Circular((Message("desk.which-language", known=known),), _other_languages(call))
    call.shelf.people.set_language(call.address, call.argument)
    return Circular((Message("desk.language-set"),))


def _other_languages(call: Call) -> tuple[Button, ...]:
    """Each is labelled in itself, for somebody who cannot read the rest."""
    own = call.shelf.people.language_of(call.address, call.member.name).code
    return tuple(
        Button(language(code)(Message("desk.button-language")), "language", code)
        for code in known_languages()
        if code != own
    )


def _absence(call: Call) -> Absence:
    begins = min(call.arrived, call.shelf.now())
    return Absence(
        address_key(call.address), call.name or "", begins, begins + int(call.argument) * DAY
    )


def _away(call: Call) -> Circular | None:
    if not call.argument:
        return Circular((Message("desk.how-many-days"),))
    if not call.name:
        names = listed(people_at(call.shelf, call.address), either=True)
        return Circular((Message("desk.who-is-away", names=names),))
    people, absence = call.shelf.people, _absence(call)
    if is_repeat(absence, people.absences_of(call.address), people.log.get(call.address).written):
        return None
    people.note_absence(absence, call.shelf.now())
    leaves = spread_absence(call.shelf, absence, tells_them=False)
    if absence.ends == absence.begins:
        return Circular((Message("desk.back"),))
    lines = [Message("desk.away-noted", until=local_time(absence.ends))]
    ends = Counter(
        leave.notice and leave.notice.arguments.get("until")
        for leave in leaves
        if leave.is_cut_short
    )
    if whole := len(leaves) - ends.total():
        lines.append(Message("desk.clocks-stopped", count=whole))
    lines += [
        Message("desk.leave-short", count=count, until=end)
        if end
        else Message("desk.leave-gone", count=count)
        for end, count in ends.items()
    ]
    return Circular((*lines, Message("desk.away-in-new-games")))


def _next_puzzle(call: Call) -> Circular:
    """Who asks again without an answer gets another one."""
    from ..analysis.puzzles.collection import next_puzzle, no_such_puzzle, shipped

    if call.argument and not (call.argument.isdecimal() and len(call.argument) < 9):
        raise no_such_puzzle(call.argument, shipped())
    if call.argument:
        return _posed(int(call.argument))
    log = call.shelf.people.log
    solved, failed, last = (
        log.puzzles(call.whose, state) for state in ("solved", "failed", "last")
    )
    puzzle = next_puzzle(solved, failed, passed_over=last) or next_puzzle(solved, failed)
    if not puzzle:
        return Circular((Message("desk.all-solved"),))
    log.note_puzzle(call.whose, "last", puzzle.number, alone=True)
    return _posed(puzzle.number)


def _judged(call: Call) -> Circular:
    """A reply that is not sure is no slip: the puzzle is set again."""
    from ..analysis.puzzles import attempts
    from ..analysis.puzzles.collection import puzzle_numbered

    people, puzzle = call.shelf.people, puzzle_numbered(int(call.argument))
    code = people.language_of(call.address, call.member.name).code
    meaning = meaning_of(call.envelope, Situation(puzzle.record.game, call.member.name, code))
    match meaning.entries:
        case [Word.RESIGN]:
            return _shown(call)
        case [Move() as move]:
            try:
                is_right, told = attempts.judge(puzzle, move)
            except LineDiceError as error:
                return _posed(puzzle.number, Message("refused.illegal", fault=error.text))
            people.log.note_puzzle(call.whose, "solved" if is_right else "failed", puzzle.number)
            return Circular(tuple(told), _NEXT_PUZZLE) if is_right else _posed(puzzle.number, *told)
    return _posed(puzzle.number, meaning.doubt or Message("ask.no-move"))


def _hinted(call: Call) -> Circular:
    """First a nudge, and when they ask again, the move."""
    from ..analysis.puzzles import attempts
    from ..analysis.puzzles.collection import puzzle_numbered

    log, puzzle = call.shelf.people.log, puzzle_numbered(int(call.argument))
    hints, is_again = attempts.hints(puzzle), puzzle.number in log.puzzles(call.whose, "hinted")
    log.note_puzzle(call.whose, "hinted", puzzle.number, alone=True)
    log.note_puzzle(call.whose, "failed", puzzle.number)
    return _posed(puzzle.number, hints[-1 if is_again else 0])


def _shown(call: Call) -> Circular:
    from ..analysis.puzzles import attempts
    from ..analysis.puzzles.collection import puzzle_numbered

    puzzle = puzzle_numbered(int(call.argument))
    call.shelf.people.log.note_puzzle(call.whose, "failed", puzzle.number)
    return Circular(tuple(attempts.solution_told(puzzle)), _NEXT_PUZZLE)


def _posed(number: int, *preface: Message) -> Circular:
    from ..analysis.puzzles.collection import puzzle_numbered

    puzzle = puzzle_numbered(number)
    subject = Message("desk.subject-puzzle", mark=f"{PUZZLE_MARK}{number}")
    helps = (Button(Message("sheet.hint"), "hint"), Button(Message("sheet.show-me"), "show"))
    return Circular((*preface, puzzle.title, puzzle.task), helps, subject, puzzle=number)


_HANDLERS: dict[str, Callable[[Call], Circular | None]] = {
    "help": _help,
    "games": _games,
    "standings": _standings,
    "new": challenges.new_game,
    "rematch": challenges.rematch,
    "away": _away,
    "language": _language,
    "stop": lambda _call: Circular((Message("desk.stopped"),)),
    "puzzle": _next_puzzle,
    "solution": _judged,
    "hint": _hinted,
    "show": _shown,
}
