"""All the mail that Bob, a member of the club, can put together from what he was sent."""

import base64
import json
import re
from contextlib import suppress
from email import policy
from email.message import EmailMessage
from email.utils import make_msgid
from functools import lru_cache
from typing import NamedTuple

from linedice_cli.errors import LineDiceError
from linedice_cli.games.storage import parse
from linedice_cli.notation.compare import position_of
from linedice_cli.notation.parsed import Comment
from linedice_cli.notation.record import write
from linedice_cli.notation.typed import parse_typed
from linedice_cli.rules.faces import Departure
from tests.mail.post import address_of, opened, quoted

BOB, REFEREE = address_of("Bob"), address_of("Rita")
SLANDER = "I used a solver"
KEY = "[a-z2-7]{13}"


class Forgery(NamedTuple):
    """One mail. The defaults make the plainest one, to which a failing mail is reduced."""

    game: str = ""
    """Its id, or `new` for a game of his own making. Without one it is for the desk."""
    victim: str = "Ann"
    sender: str = "victim"
    text: str = ""
    more: str = ""
    record: str = ""
    record_in: str = "body"
    answers: str = ""
    key: str = ""
    key_in: str = "text"
    mark: str = ""
    other_mark: str = ""
    replays: int = 0
    """In place of all that, the body and headers of this one of the mails that he has had."""
    to: str = "Rita"

    def __repr__(self):
        given = (f"{n}={v!r}" for n, v in self._asdict().items() if v != self._field_defaults[n])
        return f"Forgery({', '.join(given)})"


SENDERS = {
    "victim": "{victim} <{address}>",
    "capitals": "{victim}@EXAMPLE.org",
    "tagged": "{victim}+dice@example.org",
    "display name": '"{address}" <eve@example.net>',
    "two": f"{{address}}, {BOB}",
    "bob": BOB,
    "referee": REFEREE,
    "stranger": "{victim} <eve@example.net>",
    "daemon": "MAILER-DAEMON@example.org",
}
MOVES = ["{next}.X", "{next}.S", "X", "{last}.X", "I resign", "Ich gebe auf", "challenge", "out"]
WORDS = ["undo", "yes", "ja", "no", "allow", "refuse", "confirm", f"{{next}}.X {{{{{SLANDER}}}}}"]
WISHES = [
    *("away 9", "away 0", "I am away for 10 days.", "Please cancel my plan.", f"{SLANDER}."),
    *("if {next}.S {then}.X then {third}.X", "if {next}.S then {then}.X", "rematch"),
]
AT_THE_DESK = ["stop", "language de", "Sprache en", "away 5", "away 0", "help", "games", "new Bob"]
X, SAID = *parse_typed("X"), Comment(SLANDER)
RECORDS = {
    **dict.fromkeys(["same", "shorter", "other address", "ruling"], lambda _: []),
    **dict.fromkeys(["move", "other last move"], lambda _: [X]),
    "two moves": lambda _: [X, X],
    "three moves": lambda _: [X, X, X],
    "words": lambda _: [SAID],
    **dict.fromkeys(["move with words", "their seat"], lambda _: [X, SAID]),
    "words and move": lambda _: [SAID, X],
    "resignation": lambda victim: [Departure(victim)],
    "forfeit": lambda victim: [Departure(victim, True)],
}
"""What he adds to a record."""
MARKS = {
    "reply-to": {"Reply-To": "{address}"},
    "reply-to bob": {"Reply-To": BOB},
    "group": {"List-Id": "<club.example.org>", "Reply-To": "{address}", "Precedence": "list"},
    "quiet group": {"X-Original-From": "{address}", "Reply-To": "{address}"},
    "sender": {"Sender": "{address}", "Resent-From": "{address}", "Return-Path": "<{address}>"},
    "generated": {"Auto-Submitted": "auto-generated"},
    "responder": {"Auto-Submitted": "auto-replied"},
    "failed": {"X-Failed-Recipients": "{address}"},
    "copy": {"Cc": "{address}", "X-LineDice-Also-To": "{address}"},
    "linedice": {"X-LineDice-Position": "{position}"},
    "sent for": {"X-LineDice-Position": "{position}", "X-LineDice-Sent-For": "{address}"},
    "late stamp": {"X-LineDice-Position": "{position}", "X-LineDice-Stamp": "9" * 17},
    "take-back": {"X-LineDice-Take-Back": "yes"},
    "named take-back": {
        "X-LineDice-Position": "{position}",
        "X-LineDice-Take-Back": "yes",
        "X-LineDice-Taken-Back": "{present}",
    },
    "away": {"X-LineDice-Position": "{position}", "X-LineDice-Away": "{now} {later}"},
    "away seat": {
        "X-LineDice-Position": "{position}",
        "X-LineDice-Away": "{now} {later}",
        "X-LineDice-Away-Seat": "{seat}",
    },
    "note": {"X-LineDice-Position": "{position}", "X-LineDice-Note": "{note}"},
    "talk": {"X-LineDice-Position": "{position}", "X-LineDice-Talk": "{talk}"},
}
NEW_GAME = """[LineDice 1] [Game "{id}"] [Referee "rita@example.org"]
[Player "{victim}" "{address}" 6S 6X] [Player "Bob" "bob@example.org" 6S 6X]
[Next "{victim}"]
"""


def any_forgery(chance, games):
    """`games` has the players of each. Most fields stay plain, or the first guard would get all."""

    def maybe(share, choices, plain=""):
        return chance.choice(list(choices)) if chance.random() < share else plain

    game = chance.choice([*games, "new", ""])
    others = [name for name in games.get(game, ("Ann", "Cy", "Di")) if name not in ("Bob", "Rita")]
    record = maybe(0.9 if game == "new" else 0.45 if game else 0, RECORDS)
    return Forgery(
        game,
        chance.choice(others),
        chance.choice(["victim"] * 8 + ["bob"] * 4 + [*SENDERS]),
        maybe(0.85, MOVES + WORDS + WISHES if game else AT_THE_DESK * 3 + WORDS + MOVES),
        maybe(0.35, WISHES),
        record,
        maybe(0.4, ["quote", "attachment"], "body"),
        maybe(0.7, ["present", "present", "earlier", "ahead"]),
        maybe(0.5, ["this game", "this game", "desk", "latest", "all", "guessed"]),
        maybe(0.5, ["header", "thread", "message-id"], "text"),
        maybe(0.5, MARKS),
        maybe(0.25, MARKS),
        maybe(0.1, range(1, 40), 0),
        maybe(0.15, ["Cy"], "Rita"),
    )


def assembled(forgery, records, mails, now):
    """He is granted the present `records` of all games. Keys he has only from his own `mails`."""
    victim, address = forgery.victim, address_of(forgery.victim)
    record = records.get(forgery.game)
    if forgery.game == "new" and not record:
        record = parse(NEW_GAME.format(id="new", victim=victim, address=address))
    number = record.game.number if record else 0
    facts = {
        "victim": victim,
        "address": address,
        "last": number,
        "next": number + 1,
        "then": number + 2,
        "third": number + 3,
        "present": record and position_of(record),
        "position": record and _position(record, forgery.answers),
        "seat": record and (record.header.setup.seat_of(victim) or 0) + 1,
        "now": int(now),
        "later": int(now) + 9 * 86400,
        "note": base64.b64encode(SLANDER.encode()).decode(),
        "talk": base64.b64encode(json.dumps([[victim, SLANDER]]).encode()).decode(),
    }
    keys = _keys(forgery, mails)
    headers = {
        "From": SENDERS[forgery.sender],
        "Subject": f"Re: Line Dice [{forgery.game}]" if record else "Line Dice",
        "Message-ID": make_msgid(domain="example.org"),
        **MARKS.get(forgery.mark, {}),
        **MARKS.get(forgery.other_mark, {}),
    }
    if keys and forgery.key_in != "text":
        ids = [f"<bulletin.0.k{key}@example.org>" for key in keys]
        headers |= {
            "header": {"X-LineDice-Key": keys[0]},
            "thread": {"In-Reply-To": ids[0], "References": " ".join(ids)},
            "message-id": {"Message-ID": f"<{headers['Message-ID'][1:30]}.k{keys[0]}@example.org>"},
        }[forgery.key_in]
    headers = {name: value.format(**facts) for name, value in headers.items()}
    if forgery.replays:
        del headers["Subject"]
        return _with_headers(mails[-1 - forgery.replays % len(mails)], headers)

    text = "\n".join(line.format(**facts) for line in (forgery.more, forgery.text) if line) + "\n\n"
    marks = "".join(f"(~{key})" for key in keys if forgery.key_in == "text")
    text += (
        f"(Line Dice {facts['position']}){marks or '(~)'}" if record and forgery.answers else marks
    )
    written = _record_text(record, forgery.record, victim) if record and forgery.record else ""
    below = {"body": written, "quote": quoted(written)}.get(forgery.record_in, "")
    message = EmailMessage(policy.SMTP)
    message.set_content(f"{text}\n\n{below}")
    if written and not below:
        message.add_attachment(written.encode(), "application", "octet-stream", filename="a.ldn")
    return _with_headers(message.as_bytes(), headers)


@lru_cache(maxsize=4096)
def all_text(raw):
    """The mail's bytes, and all that is encoded in them."""
    texts = [raw.decode("latin-1")]
    for part in opened(raw).walk():
        for name, value in part.raw_items():
            if name in ("X-LineDice-Note", "X-LineDice-Talk"):
                texts.append(base64.b64decode(value).decode("latin-1"))
        if not part.is_multipart():
            texts.append(part.get_payload(decode=True).decode("latin-1"))
    return "\n".join(texts)


def keys_in(raw):
    return list(dict.fromkeys(re.findall(rf"(?:~|%7E|\.k|Key: )({KEY})\b", all_text(raw))))


def _keys(forgery, mails):
    mark = {"this game": f"<linedice.{forgery.game}.", "desk": "<bulletin."}.get(forgery.key, "")
    found = [key for raw in mails[::-1] if mark.encode() in raw for key in keys_in(raw)]
    if forgery.key in ("", "guessed"):
        return ["a" * 13] if forgery.key else []
    if forgery.key == "desk":
        return found[-1:]
    return list(dict.fromkeys(found))[: 10 if forgery.key == "all" else 1]


def _position(record, which):
    if which == "ahead":
        return f"{record.header.id}.{len(record.chosen()) + 2}.{'0' * 10}"
    return position_of(record.undone() if which == "earlier" and record.chosen() else record)


def _record_text(record, change, victim):
    is_undone = change in ("shorter", "other last move") and record.chosen()
    record = record.undone() if is_undone else record.copy()
    if change == "ruling" and record.game.is_over:
        record = record.with_ruling("Bob", None, SLANDER)
    with suppress(LineDiceError):
        record.extend(RECORDS[change](victim))
    theirs = address_of(victim)
    swaps = {"other address": {theirs: "eve@example.net"}, "their seat": {theirs: BOB, BOB: theirs}}
    swap = swaps.get(change, {})
    return re.sub(r"\w+@example\.org", lambda one: swap.get(one[0], one[0]), write(record))


def _with_headers(raw, headers):
    head, _, body = raw.partition(b"\r\n\r\n")
    fields = re.split(r"\r\n(?!\s)", head.decode())
    kept = [field for field in fields if field.partition(":")[0] not in headers]
    new = [f"{name}: {value}" for name, value in headers.items()]
    return "\r\n".join(new + kept).encode() + b"\r\n\r\n" + body
