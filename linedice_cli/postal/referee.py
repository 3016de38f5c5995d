"""What the clocks lead to: a reminder, a forfeit on clean silence, or a case for the organiser.

Nobody reads the output of a timer, so all that needs the organiser goes into a daily mail.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..draw.text import quoted
from ..errors import LineDiceError
from ..games.storage import GameRef
from ..i18n import Message, listed
from ..store.db import Circular, Event, Fact, Happening, Notice
from . import apply, overview
from .clocks import Clock, doubts_in, first_letter, local_time
from .decisions import CLOCK_ERROR, DAY, TAKE_BACK, Fate, Owe, noted
from .game import MailedGame, Shelf
from .reports import Concern, Remedy, Report, as_message, offered
from .requests import Forfeit
from .tournaments import unreachable_tournaments

# Past this, my own clock is as likely to be wrong as the player is to be late.
_TOO_LONG_AGO = 30 * DAY
_IN_THE_FUTURE = 3600
_BOUNCES_WITHIN = 600
_DAILY_MAIL = "daily-mail"
_FOR_THE_ORGANISER = (Happening.PROTEST, Happening.DOUBT, Happening.LATE, Happening.FOUND)
_MOST_MATTERS = 60


class Overdue(NamedTuple):
    """The player to move has let all their time pass, as far as I know."""

    game: MailedGame
    address: str
    position: str
    clock: Clock

    @property
    def is_reported(self) -> bool:
        """Then the mailbox has been looked through, and need not be while the doubt lasts."""
        return any(one.position == self.position for one in self.game.log.events(Happening.DOUBT))

    @property
    def earliest(self) -> float:
        """A letter may have arrived at an earlier try than the one that started their clock."""
        reached = self.game.log.row.since or 0
        return min(self.since, max(reached - CLOCK_ERROR, self.since - _TOO_LONG_AGO))

    @property
    def since(self) -> float:
        """From when a mail may be their answer. A clock that was mended began before it says."""
        started, letter = self.clock.started, first_letter(self.game.history(), self.address)
        if letter and abs(letter.time - started) > CLOCK_ERROR:
            return min(letter.time, started) - self.clock.seconds
        return started - CLOCK_ERROR


def keep_time(game: MailedGame, read_until: float) -> Overdue | Concern | None:
    """`read_until` is the time up to which the mailbox has been read."""
    awaited, now = game.awaited(), game.shelf.now()
    if not (game.entry.days and awaited) or awaited.seat == game.my_seat:
        return None
    if game.entry.referee and not game.i_referee:
        return None
    clock = _mended(game, awaited.key, now)
    if not clock or clock.is_on_holiday(now):
        return None
    if game.shelf.is_serving and now >= clock.reminder_time:
        is_stale = game.i_referee and now > (clock.forfeit_time or now) + _TOO_LONG_AGO
        if is_stale or not clock.is_reminded:
            apply.note(game, Owe(awaited.key, Notice(is_reminder=True)))
        elif game.i_referee and (clock := _with_question(game, awaited.key, clock)):
            is_due = clock.forfeit_time is not None and read_until >= clock.forfeit_time
            return Overdue(game, awaited.key, game.entry.position, clock) if is_due else None
    return (
        overview.overdue_concern(game, clock, read_until) if clock and not game.i_referee else None
    )


def doubts_about(case: Overdue) -> list[Message]:
    """All that is known to speak against a forfeit. Without any, the silence is clean."""
    game, shelf, since = case.game, case.game.shelf, case.since
    theirs, history = shelf.people.addresses_of(case.address), game.history()
    doubts = [*doubts_in(history, case.address, case.clock.started)]
    if shelf.people.has_stopped(case.address):
        doubts.append(Message("doubt.stopped"))
    elsewhere = (row for one in theirs for row in shelf.log.kept.from_address(one))
    for row in {row.id: row for row in (*history.kept, *elsewhere)}.values():
        is_a_request = row.reason and row.reason.id == TAKE_BACK
        is_an_answer = row.fate == Fate.HELD or row.position == case.position
        is_recent = row.time >= since or (is_an_answer and row.game == game.name)
        if Fate(row.fate).waits and is_recent and not is_a_request:
            reason = row.reason or Message("held.before-upgrade")
            doubts.append(Message("doubt.kept", time=local_time(row.time), reason=reason))
    for mail in shelf.log.mailbox.missed():
        is_theirs = mail.time >= since and mail.sender in ("", *theirs)
        if is_theirs or (mail.time >= case.earliest and mail.game == game.id):
            doubts.append(overview.missed_text(mail))
    letters = [time for time in (case.clock.started, case.clock.reminded) if time]
    for bounce in shelf.log.events.of_no_game():
        if bounce.detail and any(
            -CLOCK_ERROR <= bounce.time - t <= _BOUNCES_WITHIN for t in letters
        ):
            doubts.append(Message("doubt.event", time=local_time(bounce.time), what=bounce.detail))
    return list(dict.fromkeys(doubts))


def rule_on(case: Overdue, doubts: list[Message]) -> Iterator[Report]:
    game, name = case.game, case.game.record.game.name(case.game.record.next_seat)
    if not doubts:
        yield from filter(
            None, [apply.played(game, Forfeit(case.position, case.clock.forfeit_time or 0))]
        )
        return
    known = [
        one.detail for one in game.log.events(Happening.DOUBT) if one.position == case.position
    ]
    for doubt in doubts:
        text = Message(
            "concern.not-forfeited", name=name, due=local_time(case.clock.due), doubt=doubt
        )
        if _matter(None, text) not in (_matter(None, one) for one in known if one):
            apply.note(game, noted(Happening.DOUBT, name, text))
        yield Concern(text, game.ref, game.id, overview.remedies_for_doubt(name))


def owe_daily_mail(shelf: Shelf, troubles: Iterable[Concern | LineDiceError]) -> None:
    """With what has newly come to need me as a referee. `troubles` are those of this run."""
    facts, now = shelf.log.facts, shelf.now()
    last = facts.get(_DAILY_MAIL)
    if not shelf.me.addresses or abs(now - last.time) < DAY - CLOCK_ERROR:
        return
    events = shelf.log.events.after(int(last.amount), *_FOR_THE_ORGANISER)
    concerns = [*map(_as_concern, troubles), *overview.concerns_of_no_game(shelf)]
    if concerns and not _referees_a_game(shelf):
        concerns = []
    lasting = {_matter(one.game, one.text): one for one in (*_waiting_for_me(shelf), *concerns)}
    told = facts.told()
    news = [*filter(None, (_about(shelf, event) for event in events))]
    news += [concern for matter, concern in lasting.items() if matter not in told]
    with shelf.log.transaction():
        if told != lasting.keys():
            facts.note_told(lasting)
        if news:
            content = Circular(
                tuple(_paragraphs(shelf, news)), (), Message("daily.subject", count=len(news))
            )
            shelf.log.bulletins.owe(shelf.me.name or "", shelf.me.addresses[0], content)
        if news or events:
            latest = max([last.amount, *(event.id or 0 for event in events)])
            facts.put(Fact(_DAILY_MAIL, "", now if news else last.time, latest))


def _mended(game: MailedGame, address: str, now: float) -> Clock | None:
    """A time in the future was noted while this computer's clock was wrong, or it is wrong now."""
    clock = game.running_clock()
    if clock and (now >= clock.reminder_time or clock.reminded):
        # Another computer may know of a holiday, or have sent the reminder.
        game.log.read_journal()
        clock = game.running_clock()
    if clock and clock.started > now + _IN_THE_FUTURE:
        if game.shelf.has_clock_just_fallen:
            return None
        game.log.change_reader(address, since=now, reminded=None)
    elif clock and (clock.reminded or 0) > now + _IN_THE_FUTURE:
        game.log.change_reader(address, reminded=None)
    else:
        return clock
    return game.running_clock()


def _with_question(game: MailedGame, address: str, clock: Clock) -> Clock | None:
    """None while the first question about this position has yet to go out."""
    position, owed = game.entry.position, game.log.owed().get(address)
    asked = [one for one in game.log.events(Happening.QUESTION) if one.time >= clock.started]
    times = [one.time for one in asked if (one.address, one.position) == (address, position)]
    if not times and owed and owed.notice_at(position).question:
        return None
    return clock._replace(asked=min(times, default=None))


def _waiting_for_me(shelf: Shelf) -> Iterator[Concern]:
    """Held mail and failed letters. A take-back is for the players to settle."""
    waiting = {row.game for row in shelf.log.kept.all()} | shelf.log.copies.with_failed_letters()
    for game in shelf.listed(e for name in sorted(waiting) for e in shelf.folder.with_id(name)):
        if game.i_referee and not game.is_invitation:
            rows = (row for row in game.kept() if overview.needs_me(row, game))
            yield from (overview.kept_concern(row, game) for row in rows)
            yield from overview.failed_letters(game)


def _referees_a_game(shelf: Shelf) -> bool:
    entries = (
        e for one in shelf.me.addresses for e in shelf.folder.games_with(one, only_open=True)
    )
    refereed = {entry.id for entry in entries if shelf.me.owns(entry.referee)}
    return bool(refereed - shelf.log.copies.invitations() or unreachable_tournaments(shelf))


def _about(shelf: Shelf, event: Event) -> Concern | None:
    copy = shelf.log.copies.numbered(event.copy)
    games = shelf.listed(shelf.folder.with_id(copy.game)) if copy else []
    if not games or games[0].is_invitation:
        return None
    game, history = games[0], Remedy("games")
    if event.kind == Happening.PROTEST:
        text = Message("daily.protest", name=event.who, time=local_time(event.time))
        return Concern(text, game.ref, game.id, (history,), (event.text,))
    if event.kind == Happening.DOUBT and event.position != game.entry.position:
        return None
    remedies = {
        Happening.DOUBT: overview.remedies_for_doubt(event.who),
        Happening.LATE: (history, Remedy("undo"), Remedy("end", ("--award", event.who))),
    }.get(event.kind, (history,))
    return Concern(event.detail or "", game.ref, game.id, remedies)


def _paragraphs(shelf: Shelf, news: list[Concern]) -> Iterator[Message]:
    yield Message("daily.opening")
    for concern in news[:_MOST_MATTERS]:
        entry = concern.ref and shelf.folder.entry(concern.ref)
        where = listed(player.name for player in entry.players) if entry else str(concern.ref or "")
        yield (
            Message("daily.matter", where=where, text=concern.text)
            if where
            else as_message(concern.text)
        )
        if concern.quoted:
            yield Message("confirm.it-says", text=" ".join(concern.quoted))
        yield from (offered(remedy, _command(remedy, concern)) for remedy in concern.remedies)
    if len(news) > _MOST_MATTERS:
        yield Message("daily.more", count=len(news) - _MOST_MATTERS)
    # They cause no mail of their own.
    if waiting := [game for game in shelf.log.copies.invitations() if shelf.folder.with_id(game)]:
        yield Message("daily.invitations", count=len(waiting))


def _command(remedy: Remedy, concern: Concern) -> str:
    is_about_a_game = concern.game and remedy.verb not in ("setup", "people")
    # It is typed in another folder than the timer's, where only the id or the whole path holds.
    is_an_option = concern.ref and str(concern.game).startswith("-")
    game = quoted(
        os.path.abspath(concern.ref.path) if concern.ref and is_an_option else concern.game or ""
    )
    sends = "--send" if remedy.verb in ("end", "undo", "move", "new --rematch") else ""
    words = ("linedice", remedy.verb, is_about_a_game and game, *map(quoted, remedy.more), sends)
    return " ".join(word for word in words if word)


def _as_concern(trouble: Concern | LineDiceError) -> Concern:
    if isinstance(trouble, Concern):
        return trouble
    return Concern(trouble.text, GameRef(trouble.file) if trouble.file else None)


def _matter(game: str | None, text: Message | str) -> str:
    """The same for as long as the matter lasts."""
    stored = json.dumps([game, as_message(text).stored()])
    return f"{game} {hashlib.sha256(stored.encode()).hexdigest()[:20]}"
