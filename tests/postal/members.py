"""The members of a simulated club, their mail's ways, and what they know to be true."""

from dataclasses import dataclass, field
from email.utils import make_msgid

from tests.club.house import REFEREE, record_in, tap
from tests.mail.post import address_of, body_of, opened, player, reply

MINUTE, HOUR, DAY = 60, 3600, 86400
DAYS, LEAVE = 3, 14
PENCIL = ("chatty", "wavering", "regretting")
CALM = ("tap", "reply", "bare", "slow", "silent", "away", "leaving", *PENCIL)
"""The manners of answering that must never need the organiser."""
MANNERS = (*CALM, "late", "unclear", "mumbling", "alias", "group", "marked", "trash", "misfiled")
BOUNCES = ("report", "forwarded", "no domain", "no quote", "no name", "delay", "late notice")

REPORT = """From: MAILER-DAEMON@mx.example.net
Subject: Delivery status
Message-ID: {id}
Auto-Submitted: auto-replied
MIME-Version: 1.0
Content-Type: multipart/report; report-type=delivery-status; boundary=BB

--BB
Content-Type: text/plain

{address}: the mailbox is full.

--BB
Content-Type: message/delivery-status

Reporting-MTA: dns; mx.example.net

Final-Recipient: rfc822; {address}
Action: {action}
Status: {status}

--BB
Content-Type: message/rfc822

{letter}
--BB--
"""
NOTICE = """From: {daemon}
Subject: Mail delivery failed
Message-ID: {id}

Your mail to {address} could not be delivered.
552 5.2.2 mailbox full

{headers}
"""


def notice_for(name, raw, style):
    letter = raw.decode().replace("\r\n", "\n")
    addresses = {"forwarded": f"<{name[::-1]}.home@example.net>", "no name": "one of its readers"}
    text = (NOTICE if style.startswith("no ") else REPORT).format(
        id=make_msgid(domain="mx.example.net"),
        address=addresses.get(style, f"<{address_of(name)}>"),
        daemon="MAILER-DAEMON <>" if style == "no domain" else "MAILER-DAEMON@mx.example.net",
        action="delayed" if style == "delay" else "failed",
        status="4.2.2" if style == "delay" else "5.2.2",
        letter=letter,
        headers=letter.partition("\n\n")[0] if style == "no domain" else "",
    )
    return text.replace("\n", "\r\n").encode()


def entries_of(record):
    return tuple(str(record.game.turns[place].entry) for place in record.chosen())


@dataclass
class Turn:
    """One position that waits for one member. All times are true ones."""

    name: str
    game: str
    before: tuple
    manner: str
    move: str
    other_move: str
    letter_id: str
    first_sent: float
    last_sent: float
    """A letter may be repeated, and the organiser may send it again."""
    reminders: list = field(default_factory=list)
    questions: list = field(default_factory=list)
    read: float | None = None
    answered: float | None = None
    """When their move reached the referee's provider."""
    changed: float | None = None
    """When they took back their move in pencil, which is `other_move` from then on."""
    noticed: float | None = None
    """When a notice of failure or delay came for one of its letters."""
    is_plain: bool = False
    """Their move lies in the inbox or the junk, and nothing about it is odd."""
    is_hidden: bool = False
    is_doubtful: bool = False
    """Something has happened that may rightly put off a forfeit, or keep it away."""
    was_sent_again: bool = False
    is_wronged: bool = False


class Member:
    def __init__(self, name, season):
        self.name, self.season, self.chance = name, season, season.chance
        self.holidays, self.full_until, self.bounce = [], 0, None

    def after(self, start, seconds):
        """The time that much later on their clock, which stands still on holidays."""
        end = start + seconds
        for begins, ends in self.holidays:
            if begins < end and ends > start:
                end += ends - max(begins, start)
        return end

    def deadline(self, turn):
        asked = [self.after(time, DAY) for time in turn.questions[:1]]
        return max([self.after(turn.first_sent, DAYS * DAY), *asked])

    def was_in_time(self, turn):
        return turn.answered is not None and turn.answered < self.deadline(turn)

    @property
    def back(self):
        return max([self.season.now, *(ends for _, ends in self.holidays)])

    def is_sent(self, raw):
        season, turn = self.season, self._turn_in(raw)
        is_new = turn and turn.first_sent == season.now and not turn.read
        if is_new and season.now > self.full_until and (style := season.draw("bounce")):
            self.full_until, self.bounce = season.now + self.chance.uniform(0.1, 6) * DAY, style
        if season.now >= self.full_until:
            self._gets(raw, turn)
            return
        wait = {"delay": 4 * HOUR, "late notice": 5 * DAY}.get(self.bounce, MINUTE)
        season.at(season.now + wait, self._bounces, notice_for(self.name, raw, self.bounce), turn)
        if self.bounce == "delay":
            season.at(max(self.full_until, season.now + 5 * HOUR), self._gets, raw, turn)

    def _bounces(self, notice, turn):
        self.season.log(f"a notice for {self.name}: {self.bounce}")
        self.season.arrives(notice, is_safe=True)
        self.season.doubt(None if b"one of its readers" in notice else self.name)
        if turn:
            turn.noticed = turn.noticed or self.season.now

    def _turn_in(self, raw):
        """The one that this letter asks of them, with the letter noted in it."""
        record, now = record_in(raw), self.season.now
        if not record or record.game.is_over or record.game.name() != self.name:
            return None
        place, letter_id = (record.header.id, entries_of(record)), opened(raw)["Message-ID"]
        if place not in self.season.turns:
            moves = [*map(str, record.game.legal_moves())]
            self.chance.shuffle(moves)
            how = (self.season.draw("manner"), moves[0], moves[-1])
            self.season.turns[place] = Turn(self.name, *place, *how, letter_id, now, now)
            self.season.log(f"{self.name} is to answer {place}: {how[0]}")
        turn, text = self.season.turns[place], " ".join(body_of(raw).split())
        if letter_id == turn.letter_id or _is_by_hand(raw):
            turn.last_sent = now
        turn.reminders += [now] * ("reminder" in text.lower())
        turn.questions += [now] * ("played nothing" in text)
        return turn

    def _gets(self, raw, turn):
        season = self.season
        if self.back > season.now:
            away = reply(self.name, raw, "I am out of the office.", Auto_Submitted="auto-replied")
            season.at(season.now + MINUTE, season.arrives, away)
        if "was this you" in opened(raw)["Subject"]:
            season.at(self._soon(2), season.arrives, tap(self.name, raw, "yes"))
        elif turn and not turn.read:
            turn.read = season.now
            self._takes_up(turn, raw)
        elif turn and turn.manner == "unclear" and season.now in turn.questions[:1]:
            season.at(self._soon(), self._moves, turn, raw, "tap")
        elif turn and turn.manner == "regretting" and turn.changed:
            turn.manner, turn.answered, turn.is_doubtful = "tap", None, True
            season.at(self._soon(), self._moves, turn, raw, "tap")
        elif turn and _is_by_hand(raw):
            turn.was_sent_again = True
            if turn.manner not in ("silent", "mumbling"):
                turn.manner = "tap"
                season.at(self._soon(), self._moves, turn, raw, "tap")

    def _soon(self, days=0.9):
        return self.back + self.chance.uniform(10 * MINUTE, days * DAY)

    def _just_in_time(self, turn):
        return max(self._soon(), self.deadline(turn) - self.chance.uniform(MINUTE, 6 * HOUR))

    def _takes_up(self, turn, raw):
        season, manner = self.season, turn.manner
        time = self.chance.choice([self._soon(), self._soon(), self._just_in_time(turn)])
        if manner == "away":
            season.at(time, self._leaves, raw, turn)
        elif manner in ("unclear", "mumbling"):
            text = "S or X? I wonder." if manner == "unclear" else "What a week this has been."
            season.at(time, season.arrives, reply(self.name, raw, text))
        elif manner == "slow":
            season.at(self._just_in_time(turn), self._moves, turn, raw, "tap")
        elif manner == "late":
            season.at(
                self._just_in_time(turn) + self.chance.uniform(0.3, 2) * DAY,
                self._moves,
                turn,
                raw,
                "tap",
            )
        elif manner != "silent":
            season.at(time, self._moves, turn, raw, manner)

    def _leaves(self, raw, turn=None):
        season, days = self.season, self.chance.randint(2, 6)
        used = sum(ends - begins for begins, ends in self.holidays)
        if self.back == season.now and used + days * DAY <= LEAVE * DAY:
            season.log(f"{self.name} is away for {days} days")
            self.holidays.append((season.now, season.now + days * DAY))
            text = self.chance.choice(["away {}", "I am away for {} days."]).format(days)
            season.arrives(reply(self.name, raw, text))
        if turn:
            season.at(self._just_in_time(turn), self._moves, turn, raw, "tap")

    def _moves(self, turn, raw, manner):
        season, name, move = self.season, self.name, f"{len(turn.before) + 1}.{turn.move}"
        mail = tap(name, raw, move) if manner == "tap" else reply(name, raw, move)
        if manner == "bare":
            mail = reply(name, raw, turn.move.lower(), quote=False)
        elif manner in PENCIL:
            # Words that end a second mail too would be taken for a signature.
            talk = f"Are you coming to room {self.chance.randrange(100, 10**6)} on Thursday?"
            mail = reply(name, raw, f"{move}\n\n{talk}")
        elif manner == "marked":
            mail = reply(name, raw, move, Auto_Submitted="auto-generated")
        elif manner == "alias":
            mail = _sent_from(f"{name} <{name.lower()}.work@example.com>", name, mail)
        elif manner == "group":
            marks = {
                "Reply_To": player(name),
                "List_Id": "<club.example.org>",
                "Precedence": "list",
            }
            mail = _sent_from(f"{name} via Club <{REFEREE}>", name, reply(name, raw, move, **marks))
        season.log(f"{name} plays {move} in {turn.game}: {manner}")
        season.chosen[turn.game, turn.before].add(turn.move)
        turn.answered = turn.answered or season.now
        if manner == "misfiled":
            turn.is_hidden = True
            season.at(
                season.now + self.chance.uniform(1, 6) * DAY, self._turns_up, turn, mail, season.now
            )
        elif manner == "trash":
            season.put("Trash", mail, season.now)
        elif season.arrives(mail, is_safe=manner in PENCIL[1:]):
            turn.is_plain = turn.is_plain or manner in CALM
        if manner in PENCIL[1:] and turn.other_move != turn.move:
            season.at(season.now + self.chance.uniform(1, 12) * HOUR, self._wavers, turn, raw)
        elif manner == "leaving":
            season.at(season.now + HOUR, self._leaves, raw)

    def _turns_up(self, turn, mail, arrived):
        """A filter had put it into a folder that nobody reads."""
        self.season.log(f"{self.name}'s move in {turn.game} turns up")
        self.season.put(self.season.inbox, mail, arrived)
        turn.is_hidden = False

    def _wavers(self, turn, raw):
        season = self.season
        if turn.manner not in PENCIL:
            return
        season.log(f"{self.name} is {turn.manner} in {turn.game}")
        turn.move, turn.other_move = turn.other_move, turn.move
        turn.changed, turn.is_plain = season.now, False
        season.chosen[turn.game, turn.before].add(turn.move)
        mail = tap(self.name, raw, f"{len(turn.before) + 1}.{turn.move}")
        undo = reply(self.name, raw, "undo")
        season.arrives(mail if turn.manner == "wavering" else undo, is_safe=True)


def _sent_from(sender, name, raw):
    return raw.replace(f"From: {player(name)}".encode(), f"From: {sender}".encode(), 1)


def _is_by_hand(raw):
    return "Auto-Submitted" not in opened(raw)
