"""What mail commands have to tell the user, as data."""

from typing import TYPE_CHECKING, NamedTuple

from ..errors import LineDiceError
from ..games.names import Me
from ..games.storage import GameRef
from ..i18n import Message, Text
from ..notation.record import GameRecord

if TYPE_CHECKING:
    from .decisions import Fate


class Received(NamedTuple):
    """What became of one mail in one game."""

    fate: "Fate"
    reason: Text | None = None
    game: str | None = None
    ref: GameRef | None = None
    sender: Text | None = None
    news: tuple[Text, ...] = ()
    text: tuple[str, ...] = ()
    """The sender's own words, unless they are nothing but the move that was played."""
    after: GameRecord | None = None
    me: Me = Me()
    is_final: bool = True
    is_invitation: bool = False
    source: Text = ""
    """Where the mail came from."""


class Played(NamedTuple):
    """A game has changed with no mail: by a plan, or by the clock."""

    ref: GameRef
    news: tuple[Text, ...]
    after: GameRecord
    me: Me


class Sent(NamedTuple):
    ref: GameRef | None
    to: tuple[Text, ...]
    file: str | None = None
    problem: Text | None = None


class Remedy(NamedTuple):
    """A command that settles a concern: its verb, and what follows the game."""

    verb: str
    more: tuple[str, ...] = ()


class Concern(NamedTuple):
    """Something that the user should know, or must act on."""

    text: Text
    ref: GameRef | None = None
    game: str | None = None
    remedies: tuple[Remedy, ...] = ()
    quoted: tuple[str, ...] = ()
    is_warning: bool = True
    me: Me | None = None
    """Who I am in its game, if the command does not say."""
    may_stop_me: bool = False
    """At a terminal, I am asked whether to go on."""


ACCEPT, REJECT = Remedy("accept"), Remedy("accept", ("--reject",))

Report = Received | Played | Sent | Concern | LineDiceError


def as_message(text: Text) -> Message:
    return text if isinstance(text, Message) else Message("text.verbatim", text=text)


def offered(remedy: Remedy, command: str) -> Message:
    if remedy == REJECT:
        return Message("remedy.reject", command=command)
    if "--award" in remedy.more:
        return Message("remedy.award", command=command)
    return {
        "accept": Message("remedy.accept", command=command),
        "send": Message("remedy.send", command=command),
        "move": Message("remedy.move", command=command),
        "end": Message("remedy.claim", command=command),
        "undo": Message("remedy.undo", command=command),
        "new --rematch": Message("remedy.rematch", command=command),
    }.get(remedy.verb, Message("remedy.see", command=command))
