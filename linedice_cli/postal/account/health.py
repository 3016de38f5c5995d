"""Whether the account may be used now. A refused login or a sending limit holds for a while."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from ...errors import LineDiceError
from ...i18n import Message
from ...store.db import BOUNCED, Attempts, Fact
from ...store.mail_log import Facts
from ...store.settings import settings_path
from ..reports import as_message

SENDING_REFUSED, FETCHING_REFUSED = "sending-refused", "fetching-refused"
"""The facts that hold a refused login, and the settings that it was tried with."""
LONGEST_WAIT = 4 * 3600
_PAUSE = "sending-paused"
_FIRST_PAUSE = 300


class AccountHealth:
    def __init__(self, facts: Facts, now: Callable[[], float]) -> None:
        self._facts, self._now = facts, now

    @cached_property
    def stamp(self) -> str:
        """Changes whenever `setup` has run, even if only to store another password."""
        with suppress(OSError), open(settings_path(), "rb") as file:
            written = os.fstat(file.fileno()).st_mtime_ns
            return hashlib.sha256(b"%d %s" % (written, file.read())).hexdigest()[:16]
        return "none"

    def refusal(self, name: str) -> Message | None:
        """Why a login was refused, unless the settings have changed since."""
        fact = self._facts.get(name)
        return fact.reason if fact.reason and fact.text == self.stamp else None

    def note_refusal(self, name: str, error: LineDiceError) -> None:
        self._facts.put(Fact(name, self.stamp, reason=as_message(error.text)))

    def note_fetching_works(self) -> None:
        self._facts.forget(FETCHING_REFUSED)

    def note_sending_works(self, *, ends_pause: bool) -> None:
        self._facts.forget(SENDING_REFUSED)
        if ends_pause:
            self._facts.forget(_PAUSE)

    @property
    def limit(self) -> Message | None:
        """What the provider said when it last took no more."""
        return self._facts.get(_PAUSE).reason

    def pause(self, reason: Message) -> None:
        """The next run tries one letter at once, and each after that waits three times as long."""
        count = self._facts.get(_PAUSE).amount
        wait = min(_FIRST_PAUSE * 3 ** min(count - 1, 9), LONGEST_WAIT) if count else 0
        self._facts.put(Fact(_PAUSE, "", self._now() + wait, count + 1, reason))

    def may_send(self) -> bool:
        return self._has_come(self._facts.get(_PAUSE).time) and not self.refusal(SENDING_REFUSED)

    def is_due(self, attempts: Attempts) -> bool:
        return self._has_come(attempts.next_try) and not self.has_failed(attempts)

    def has_failed(self, attempts: Attempts) -> bool:
        """For good: until I send by hand or change the settings."""
        return attempts.failed_under in (self.stamp, BOUNCED)

    def _has_come(self, time: float) -> bool:
        # One that lies too far ahead was set before the clock was put back.
        return not self._now() < time <= self._now() + LONGEST_WAIT
