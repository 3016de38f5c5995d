"""Game mail from an IMAP account. Its folders are opened read-only and never changed."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from enum import IntEnum
from typing import Any, NamedTuple

from imapclient import IMAPClient, exceptions

from ...errors import LimitError, LineDiceError, MailError
from ...i18n import Message
from ...store.settings import Server
from ..read import mime
from . import connection
from .connection import Login, failure, words_of

IMAP_FAULTS = (OSError, ValueError, exceptions.IMAPClientError)
"""All that a server can cause. IMAPClient raises `ValueError` on some odd answers."""


class ImapSession:
    """A client that is logged in when it is first needed, and again after `drop`."""

    def __init__(self, login: Login) -> None:
        if login.account.imap is None:
            raise MailError(Message("mailbox.not-set-up"))
        self.server: Server = login.account.imap
        self._login = login
        self._client: Any = None
        self._is_logged_in = False

    @property
    def client(self) -> Any:
        if not self._is_logged_in:
            self.connect()
            self.log_in()
        return self._client

    def connect(self) -> None:
        """Greeted and encrypted, but not logged in."""
        self.drop()
        server = self.server
        context = None if server.security == "none" else self._login.tls()
        try:
            self._client = IMAPClient(
                server.host,
                server.port,
                ssl=server.security == "tls",
                ssl_context=context,
                timeout=connection.TIMEOUT_SECONDS,
            )
            self._client.normalise_times = False
            if server.security == "starttls":
                self._client.starttls(context)
        except exceptions.CapabilityError:
            name = f"{server.host}:{server.port}"
            raise MailError(Message("server.no-tls", server=name)) from None
        except IMAP_FAULTS as cause:
            raise failure(server, cause) from None

    def log_in(self) -> None:
        login, server = self._login, self.server
        login.require_privacy(server)
        user, secret = login.account.user_at(server), login.secret
        try:
            if login.account.token_command:
                self._client.oauth2_login(user, secret)
            elif (user + secret).isascii() and (user + secret).isprintable() and " " not in user:
                self._client.login(user, secret)
            else:
                self._client.plain_login(user, secret)
        except exceptions.LoginError as error:
            cause = error.__context__ or error
            if isinstance(cause, exceptions.IMAPClientAbortError):
                raise failure(server, cause) from None
            raise login.turned_away(server, words_of(cause)) from None
        except IMAP_FAULTS as cause:
            raise failure(server, cause) from None
        self._is_logged_in = True

    def recover_from(self, cause: Exception) -> None:
        if not is_refusal(cause):
            self.drop()

    def log_out(self) -> None:
        if self._is_logged_in:
            with suppress(*IMAP_FAULTS):
                self._client.logout()
        self.drop()

    def drop(self) -> None:
        if self._client:
            with suppress(OSError):
                self._client.shutdown()
        self._client, self._is_logged_in = None, False


def is_refusal(cause: Exception) -> bool:
    """Whether the server said NO or BAD, after which the session goes on."""
    is_lost = isinstance(cause, exceptions.IMAPClientAbortError | exceptions.ProtocolError)
    return isinstance(cause, exceptions.IMAPClientError) and not is_lost


class FolderRole(IntEnum):
    """Where a move may have landed, in the order in which they are read."""

    INBOX = 0
    UNKNOWN_SENDERS = 1
    JUNK = 2
    ARCHIVE = 3
    ALL_MAIL = 4
    TRASH = 5


class MailFolder(NamedTuple):
    name: str
    role: FolderRole


_BY_FLAG = {
    b"\\trash": FolderRole.TRASH,
    b"\\junk": FolderRole.JUNK,
    b"\\spam": FolderRole.JUNK,
    b"\\archive": FolderRole.ARCHIVE,
    b"\\all": FolderRole.ALL_MAIL,
}
_BY_NAME = {
    FolderRole.UNKNOWN_SENDERS: r"unbekannt|unknown",
    FolderRole.JUNK: r"(junk|spam|bulk)([ -]?(e-?)?mails?)?|spam-?verdacht|unerwünscht|werbung",
    FolderRole.ARCHIVE: r"archiv(es?)?",
    FolderRole.TRASH: r"trash|bin|deleted( items| messages)?|papierkorb|gelöscht(e \w+)?",
}
_MY_OWN_MAIL = {b"\\sent", b"\\drafts"}
_HOLDS_NO_MAIL = {b"\\noselect", b"\\nonexistent"}
_ROOTS = ("inbox", "[gmail]", "[google mail]")
# Thunderbird archives into a folder for each year. Older years cannot hold a running game.
_YEARS_READ = 2

Listing = Iterable[tuple[tuple[bytes, ...], bytes | None, str]]
"""The flags, the delimiter and the name of each folder, as LIST gives them."""


def extra_folders(listing: Listing, inbox: str, *, with_trash: bool = False) -> list[MailFolder]:
    """By the flags of RFC 6154, or by name: mail programs make a Junk beside the server's own."""
    folders, years = [], []
    for raw_flags, delimiter, name in listing:
        flags = {flag.lower() for flag in raw_flags}
        is_inbox = name == inbox or name.upper() == inbox.upper() == "INBOX"
        if is_inbox or flags & (_MY_OWN_MAIL | _HOLDS_NO_MAIL):
            continue
        path = name.lower().split(delimiter.decode("latin-1")) if delimiter else [name.lower()]
        top, *below = path[1:] if path[1:] and path[0] in _ROOTS else path
        named = next((role for role, words in _BY_NAME.items() if re.fullmatch(words, top)), None)
        flagged = next((role for flag, role in _BY_FLAG.items() if flag in flags), None)
        if role := flagged or (None if below else named):
            folders.append(MailFolder(name, role))
        elif named is FolderRole.ARCHIVE and re.fullmatch(r"\d{4}", "/".join(below)):
            years.append((below, MailFolder(name, named)))
    folders += [folder for _, folder in sorted(years)[-_YEARS_READ:]]
    wanted = (folder for folder in folders if with_trash or folder.role is not FolderRole.TRASH)
    return sorted(wanted, key=lambda folder: folder.role)


_ABOUT_A_GAME = ["OR", "OR", "SUBJECT", "Line Dice", "TEXT", "LineDice", "TEXT", ".ldn"]
_FIELDS = (
    "BODY.PEEK[HEADER.FIELDS (FROM REPLY-TO X-ORIGINAL-FROM SUBJECT IN-REPLY-TO REFERENCES "
    "MESSAGE-ID CONTENT-TYPE X-FAILED-RECIPIENTS X-LINEDICE-POSITION X-LINEDICE-KEY)]"
)
_OURS = re.compile(r"(?i)line[\s_]*dice|\.ldn\b")
_BOUNCE = re.compile(
    r"(?im)multipart/report|^x-failed-recipients:|^from:.*(\bmailer-daemon\b|\bpostmaster@|<>)"
)
# With these a server refuses every mail for a while, and not one mail for good.
_OVERWORKED = re.compile(r"(?i)\[(OVERQUOTA|LIMIT|THROTTLED)\]|throttl|bandwidth|rate limit")
# A server's search can lag behind its newest mail, or miss an encoded part. So we also look at
# the headers of all new mail, but on a first visit only at those of this many of the newest.
_NEWEST = 200
_SMALL = 1 << 18
_UIDS_AT_ONCE = 200
_DAY = 86400
_GMAIL, _GMAIL_LABELS = "X-GM-EXT-1", b"X-GM-LABELS"


class Cursor(NamedTuple):
    """How far a folder has been read. UIDs mean something only under one UIDVALIDITY."""

    validity: int = 0
    uid: int = 0


class Fetched(NamedTuple):
    folder: str
    cursor: Cursor
    """To be kept for `folder` once this mail is dealt with, unless it is a retry."""
    raw: bytes | LineDiceError | None
    """None for a cursor alone, and an error for a mail that is too large or missed."""
    arrived: float | None = None
    """When the server got it, in seconds since 1970."""
    is_junk: bool = False
    is_missed: bool = False
    """The server lists the mail, but does not hand it over."""
    is_retry: bool = False
    """It was missed before. With no `raw`, it is gone or has turned out to be private."""
    sender: str = ""
    subject: str = ""


def new_mail(
    login: Login,
    cursor_of: Callable[[str], Cursor],
    is_known: Callable[[str], bool],
    on_trouble: Callable[[Message], None],
    missed: Callable[[str, int], Iterable[int]] = lambda _folder, _validity: (),
) -> Iterator[Fetched]:
    """Each new mail that may be about a game: from the account's mailbox, then junk and archive.

    `missed` gives the UIDs to try again first. A folder that had anything new ends with a cursor
    alone. Raises `LoginRefused`, or `MailError` if the server or the account's own mailbox cannot
    be used.
    """

    def read(folder: _Folder) -> Iterator[Fetched]:
        yield from folder.retry(set(missed(folder.name, folder.end.validity)))
        yield from folder.after(cursor_of(folder.name))

    return _Visit(ImapSession(login), login.account.mailbox, is_known, on_trouble).through(read)


def mail_since(
    login: Login,
    since: float,
    is_known: Callable[[str], bool],
    on_trouble: Callable[[Message], None],
) -> Iterator[Fetched]:
    """A fresh look at what has arrived since then, the trash included.

    It was complete only if `on_trouble` was not called. Each cursor is just that mail's place.
    """
    visit = _Visit(ImapSession(login), login.account.mailbox, is_known, on_trouble)
    return visit.through(lambda folder: folder.since(since), with_trash=True)


def present_cursors(session: ImapSession, inbox: str) -> dict[str, Cursor]:
    """For each folder that `new_mail` reads, the cursor after which no mail has come yet."""
    visit = _Visit(session, inbox, is_known=lambda _: False, on_trouble=lambda _: None)
    return {folder.name: folder.end for folder in visit.folders()}


class _Visit:
    """One round through an account's folders."""

    def __init__(
        self,
        session: ImapSession,
        inbox: str,
        is_known: Callable[[str], bool],
        on_trouble: Callable[[Message], None],
    ) -> None:
        self.session, self.inbox, self.is_known = session, inbox, is_known
        self.can_search = True
        self._on_trouble = on_trouble

    def through(
        self, read: Callable[["_Folder"], Iterator[Fetched]], *, with_trash: bool = False
    ) -> Iterator[Fetched]:
        try:
            for folder in self.folders(with_trash=with_trash):
                with self._guarding(folder.name):
                    yield from read(folder)
            self.session.log_out()
        finally:
            self.session.drop()

    def folders(self, *, with_trash: bool = False) -> list["_Folder"]:
        """The inbox is asked last, so whatever All Mail leaves to it lies before its end."""
        folders = []
        for name, role in [*self._extra_folders(with_trash), (self.inbox, FolderRole.INBOX)]:
            with self._guarding(name, is_opening=True):
                folders.append(_Folder(self, name, role, _end_of(self.session.client, name)))
        return [folders[-1], *folders[:-1]]

    @contextmanager
    def _guarding(self, folder: str, *, is_opening: bool = False) -> Iterator[None]:
        """A fault in the inbox ends the visit. Another folder is reported and passed over."""
        try:
            yield
        except IMAP_FAULTS as cause:
            words = words_of(cause)
            skipped = Message("mailbox.skipped", folder=folder, words=words)
            if folder != self.inbox:
                self.session.recover_from(cause)
                self._on_trouble(skipped)
            elif not is_refusal(cause):
                raise failure(self.session.server, cause) from None
            elif is_opening and not connection.is_for_now(words):
                unknown = Message("mailbox.cannot-open", folder=folder, words=words)
                raise MailError(unknown) from None
            else:
                raise MailError(skipped) from None

    def _extra_folders(self, with_trash: bool) -> list[MailFolder]:
        client = self.session.client
        try:
            # Only Gmail's labels tell what in All Mail is my own sent mail.
            return [
                folder
                for folder in extra_folders(
                    client.list_folders(), self.inbox, with_trash=with_trash
                )
                if folder.role is not FolderRole.ALL_MAIL or client.has_capability(_GMAIL)
            ]
        except IMAP_FAULTS as cause:
            self.session.recover_from(cause)
            self._on_trouble(Message("mailbox.no-list", words=words_of(cause)))
            return []


def _end_of(client: Any, name: str) -> Cursor:
    try:
        status = client.folder_status(name, ["UIDVALIDITY", "UIDNEXT"])
    except IMAP_FAULTS as cause:
        if not is_refusal(cause):
            raise
        status = {}
    if status.get(b"UIDVALIDITY") and status.get(b"UIDNEXT"):
        return Cursor(int(status[b"UIDVALIDITY"]), int(status[b"UIDNEXT"]) - 1)
    selected = client.select_folder(name, readonly=True)
    count = selected.get(b"EXISTS", 0)
    last = _arrivals_at(client, range(count, count + 1)) if count else {}
    return Cursor(selected.get(b"UIDVALIDITY", 0), max(last, default=0))


def _arrivals_at(client: Any, places: range) -> dict[int, float | None]:
    """The UIDs at these places in the open folder, and when each mail came.

    SEARCH may fail or lag, so it is asked only where FETCH leaves a gap.
    """
    client.use_uid = False
    try:
        given = _fetch(client, list(places), ["UID", "INTERNALDATE"])[0].values()
    finally:
        client.use_uid = True
    arrivals = {data[b"UID"]: _arrival(data) for data in given if b"UID" in data}
    if len(arrivals) < len(places):
        searched = sorted(client.search(["ALL"]))[places.start - 1 : places.stop - 1]
        return dict.fromkeys(searched) | arrivals
    return arrivals


def _fetch(client: Any, numbers: list[int], parts: list[Any]) -> tuple[dict[int, Any], str]:
    """What the server gives of these mails. If it refuses: nothing, and its words."""
    try:
        return client.fetch(numbers, parts), ""
    except IMAP_FAULTS as cause:
        if not is_refusal(cause) or _OVERWORKED.search(words_of(cause)):
            raise
        return {}, words_of(cause)


def _arrival(data: dict[bytes, Any]) -> float | None:
    try:
        return float(data[b"INTERNALDATE"].timestamp())
    except (KeyError, AttributeError, ValueError, OverflowError, OSError):
        return None


class _Head(NamedTuple):
    """What is known of a mail before it is downloaded."""

    fields: str
    senders: list[str]
    subject: str
    size: int
    arrived: float | None
    labels: set[bytes]

    @classmethod
    def of(cls, data: dict[bytes, Any]) -> "_Head | None":
        fields = next((value for key, value in data.items() if key.startswith(b"BODY[")), None)
        if not isinstance(fields, bytes):
            return None
        senders, subject = [], ""
        with suppress(LineDiceError):
            headers = mime.parse(fields)
            senders = mime.addresses(headers, "From", "Reply-To", "X-Original-From")
            subject = mime.header(headers, "Subject")
        labels = {label.lower() for label in data.get(_GMAIL_LABELS) or () if type(label) is bytes}
        size = data.get(b"RFC822.SIZE") or 0
        return cls(fields.decode("latin-1"), senders, subject, size, _arrival(data), labels)


class _Folder:
    """One folder on one visit, as far as `end`."""

    def __init__(self, visit: _Visit, name: str, role: FolderRole, end: Cursor) -> None:
        self._visit, self.name, self._role, self.end = visit, name, role, end
        self._count = 0

    @property
    def _client(self) -> Any:
        return self._visit.session.client

    def after(self, cursor: Cursor) -> Iterator[Fetched]:
        is_first_visit = cursor.validity != self.end.validity
        if not is_first_visit and self.end.uid <= cursor.uid:
            return
        first = 1 if is_first_visit else cursor.uid + 1
        if first <= self.end.uid and self._open():
            found = self._search("UID", f"{first}:{self.end.uid}", *_ABOUT_A_GAME)
            most = _NEWEST if is_first_visit and self._visit.can_search else self._count
            uids = found.union(sorted(self._listed_from(first, most))[-most:])
            yield from self._mails({uid for uid in uids if first <= uid <= self.end.uid}, found)
        yield self._at(self.end.uid)

    def retry(self, uids: set[int]) -> Iterator[Fetched]:
        if not uids:
            return
        self._open()
        found = self._search("UID", f"{min(uids)}:{max(uids)}", *_ABOUT_A_GAME)
        for mail in self._mails(uids & self._listed_from(min(uids), self._count), found):
            uids = uids - {mail.cursor.uid}
            yield mail._replace(is_retry=True)
        yield from (self._at(uid)._replace(is_retry=True) for uid in sorted(uids))

    def since(self, time: float) -> Iterator[Fetched]:
        if not self._open():
            return
        # SINCE counts in the server's days.
        day = datetime.fromtimestamp(max(time - _DAY, 0), UTC).date()
        uids, found = self._search("SINCE", day), self._search("SINCE", day, *_ABOUT_A_GAME)
        for batch in self._backwards():
            recent = {uid for uid, arrived in batch.items() if arrived is None or arrived >= time}
            uids = uids.difference(batch) | recent
            # Old mail that was moved here later can lie above recent mail. SEARCH has found that.
            if not recent and self._visit.can_search:
                break
        yield from self._mails(uids, found, time)

    def _open(self) -> int:
        """Returns how many mails it holds."""
        selected = self._client.select_folder(self.name, readonly=True)
        if selected.get(b"UIDVALIDITY", self.end.validity) != self.end.validity:
            raise ValueError("UIDVALIDITY")
        self._count = int(selected.get(b"EXISTS", 0))
        return self._count

    def _search(self, *criteria: object) -> set[int]:
        if self._visit.can_search:
            try:
                return set(self._client.search(list(criteria)))
            except IMAP_FAULTS as cause:
                self._visit.can_search = False
                self._visit.session.recover_from(cause)
                self._open()
        return set()

    def _backwards(self) -> Iterator[dict[int, float | None]]:
        """Going from the newest mail we can stop early, and a deletion meanwhile hides none."""
        for top in range(self._count, 0, -_UIDS_AT_ONCE):
            yield _arrivals_at(self._client, range(max(top - _UIDS_AT_ONCE, 0) + 1, top + 1))

    def _listed_from(self, first: int, most: int) -> set[int]:
        """The newest UIDs, back to `first` or until there are `most`."""
        uids: set[int] = set()
        for batch in self._backwards():
            uids.update(batch)
            if len(uids) >= most or (batch and min(batch) <= first):
                break
        return uids

    def _mails(
        self, uids: set[int], found: set[int], since: float | None = None
    ) -> Iterator[Fetched]:
        """Those that the server has `found`, or whose heads say that they may be ours."""
        ordered = sorted(uids)
        for start in range(0, len(ordered), _UIDS_AT_ONCE):
            for uid, head in self._heads(ordered[start : start + _UIDS_AT_ONCE]):
                if head is None:
                    yield self._download(uid, None)
                elif self._is_elsewhere(head) or (since and (head.arrived or since) < since):
                    continue
                elif uid in found or self._may_be_ours(head, of_any_size=since is not None):
                    yield self._download(uid, head)

    def _heads(self, uids: list[int]) -> Iterator[tuple[int, _Head | None]]:
        """One bad mail can spoil a whole answer, so what is lacking is asked for in halves."""
        labels = [_GMAIL_LABELS] if self._role is FolderRole.ALL_MAIL else []
        given, _ = _fetch(self._client, uids, ["RFC822.SIZE", "INTERNALDATE", _FIELDS, *labels])
        heads = {uid: _Head.of(given.get(uid, {})) for uid in uids}
        lacking = [uid for uid in uids if heads[uid] is None]
        if len(uids) > 1:
            for half in filter(None, (lacking[: len(lacking) // 2], lacking[len(lacking) // 2 :])):
                heads.update(self._heads(half))
        yield from heads.items()

    def _is_elsewhere(self, head: _Head) -> bool:
        """In Gmail's All Mail: whether it is my own mail, or was read in the inbox."""
        name = self._visit.inbox
        inbox = b"\\inbox" if name.upper() == "INBOX" else name.lower().encode()
        return bool(head.labels & {inbox, b"\\sent", b"\\draft", b"\\drafts"})

    def _may_be_ours(self, head: _Head, *, of_any_size: bool) -> bool:
        if _OURS.search(head.fields) or _OURS.search(head.subject):
            return True
        is_of_note = _BOUNCE.search(head.fields) or any(map(self._visit.is_known, head.senders))
        return bool(is_of_note) and (of_any_size or head.size <= _SMALL)

    def _download(self, uid: int, head: _Head | None) -> Fetched:
        """A mail with no head counts as missed: nothing says how large it is, or whose."""
        mail, words = self._at(uid), ""
        if head:
            sender = next(iter(head.senders), "")
            mail = mail._replace(arrived=head.arrived, sender=sender, subject=head.subject)
            if head.size > mime.MAIL_LIMIT:
                return mail._replace(raw=LimitError(mime.TOO_BIG))
            given, words = _fetch(self._client, [uid], ["BODY.PEEK[]"])
            if raw := given.get(uid, {}).get(b"BODY[]"):
                return mail._replace(raw=raw)
        if not self._open() or uid not in self._listed_from(uid, self._count):
            return self._at(uid)
        said = words or Message("mailbox.no-reason")
        withheld = Message("mailbox.mail-withheld", folder=self.name, words=said)
        return mail._replace(raw=MailError(withheld), is_missed=True)

    def _at(self, uid: int) -> Fetched:
        is_junk = self._role is FolderRole.JUNK
        return Fetched(self.name, Cursor(self.end.validity, uid), None, is_junk=is_junk)
