"""Game mail from an IMAP account. Its folders are opened read-only and never changed."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from enum import IntEnum
from typing import Any, NamedTuple

from imapclient import IMAPClient, exceptions

from ...errors import LimitError, LineDiceError, MailError
from ...i18n import Message
from ...store.settings import Server
from ..read import mime
from . import connection
from .connection import Login, failure, words_of

# Reach an IMAP server and log in.


IMAP_FAULTS = (OSError, ValueError, exceptions.IMAPClientError)
"""All that a server can cause. IMAPClient raises `ValueError` on some odd answers."""

# The codes of RFC 5530, and the words of servers that send none.
_NOT_NOW = re.compile(
    r"(?i)\[(UNAVAILABLE|SERVERBUG|LIMIT|INUSE)\]|temporar|try again later"
    r"|too many (simultaneous |concurrent )?connections|authenticated but not connected"
)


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
            words = words_of(cause)
            if isinstance(cause, exceptions.IMAPClientAbortError):
                raise failure(server, cause) from None
            if _NOT_NOW.search(words):
                raise login.put_off_by(server, words) from None
            raise login.refused_by(server, words) from None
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


# The folders, besides the inbox, in which a move may have landed.


class FolderRole(IntEnum):
    """In the order in which they are read."""

    INBOX = 0
    UNKNOWN_SENDERS = 1
    JUNK = 2
    ARCHIVE = 3
    ALL_MAIL = 4


class MailFolder(NamedTuple):
    name: str
    role: FolderRole


_BY_FLAG = {
    b"\\junk": FolderRole.JUNK,
    b"\\spam": FolderRole.JUNK,
    b"\\archive": FolderRole.ARCHIVE,
    b"\\all": FolderRole.ALL_MAIL,
}
_BY_NAME = {
    FolderRole.UNKNOWN_SENDERS: r"unbekannt|unknown",
    FolderRole.JUNK: r"(junk|spam|bulk)([ -]?(e-?)?mails?)?|spam-?verdacht|unerwünscht|werbung",
    FolderRole.ARCHIVE: r"archiv(es?)?",
}
_MY_OWN_MAIL = {b"\\sent", b"\\drafts", b"\\trash"}
_HOLDS_NO_MAIL = {b"\\noselect", b"\\nonexistent"}
_ROOTS = ("inbox", "[gmail]", "[google mail]")
# Thunderbird archives into a folder for each year. Older years cannot hold a running game.
_YEARS_READ = 2

Listing = Iterable[tuple[tuple[bytes, ...], bytes | None, str]]
"""The flags, the delimiter and the name of each folder, as LIST gives them."""


def extra_folders(listing: Listing, inbox: str) -> list[MailFolder]:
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
    return sorted(folders, key=lambda folder: folder.role)


# Read game mail from an IMAP account. Its folders are opened read-only and never changed.


_SEARCH = ["OR", "OR", "SUBJECT", "Line Dice", "TEXT", "LineDice", "TEXT", ".ldn"]
_FIELDS = (
    "BODY.PEEK[HEADER.FIELDS (FROM SUBJECT IN-REPLY-TO REFERENCES MESSAGE-ID CONTENT-TYPE "
    "X-LINEDICE-POSITION)]"
)
_OURS = re.compile(r"(?i)line[\s_]*dice|\.ldn\b")
_BOUNCE = re.compile(r"(?i)multipart/report|\bmailer-daemon\b")
# A server's search can lag behind its newest mail, or miss an encoded part. So we also look at
# the headers of all new mail, but on a first visit only at those of this many of the newest.
_NEWEST = 200
_SMALL = 1 << 18
_UIDS_AT_ONCE = 200
_GMAIL, _GMAIL_LABELS = "X-GM-EXT-1", b"X-GM-LABELS"

Head = dict[bytes, Any]


class Cursor(NamedTuple):
    """How far a folder has been read. UIDs mean something only under one UIDVALIDITY."""

    validity: int = 0
    uid: int = 0


class Fetched(NamedTuple):
    folder: str
    cursor: Cursor
    """To be kept for `folder`, once this mail is dealt with."""
    raw: bytes | LineDiceError | None
    """None for a cursor alone, and an error for a mail that is too large."""
    arrived: float | None = None
    """When the server got it, in seconds since 1970."""
    is_junk: bool = False


def new_mail(
    login: Login,
    cursor_of: Callable[[str], Cursor],
    is_known: Callable[[str], bool],
    on_trouble: Callable[[Message], None],
) -> Iterator[Fetched]:
    """Each new mail that may be about a game: from the account's mailbox, then junk and archive.

    A folder that had anything new ends with a cursor alone. Raises `LoginRefused`, or `MailError`
    if the server or the account's own mailbox cannot be used.
    """
    session = ImapSession(login)
    visit = _Visit(session, login.account.mailbox, is_known, on_trouble)
    try:
        for folder, end in visit.folders():
            try:
                yield from visit.read(folder, cursor_of(folder.name), end)
            except IMAP_FAULTS as cause:
                if folder.role is FolderRole.INBOX:
                    raise _inbox_failure(session, folder.name, cause) from None
                visit.skip(folder, cause)
        session.log_out()
    finally:
        session.drop()


def present_cursors(session: ImapSession, inbox: str) -> dict[str, Cursor]:
    """For each folder that `new_mail` reads, the cursor after which no mail has come yet."""
    visit = _Visit(session, inbox, is_known=lambda _: False, on_trouble=lambda _: None)
    return {folder.name: end for folder, end in visit.folders()}


def _end_of_inbox(session: ImapSession, name: str) -> Cursor:
    """Raises `MailError` if it cannot be read."""
    try:
        return _end_of(session.client, name)
    except IMAP_FAULTS as cause:
        raise _inbox_failure(session, name, cause) from None


def _inbox_failure(session: ImapSession, name: str, cause: Exception) -> MailError:
    if is_refusal(cause):
        return MailError(Message("mailbox.cannot-open", folder=name, words=words_of(cause)))
    return failure(session.server, cause)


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
    last = _uids_at(client, range(max(count, 1), count + 1))
    return Cursor(selected.get(b"UIDVALIDITY", 0), max(last, default=0))


def _uids_at(client: Any, places: range) -> list[int]:
    """By place in the open folder, and without SEARCH, which may be what fails."""
    client.use_uid = False
    try:
        heads = client.fetch(list(places), ["UID"]).values()
        return [head[b"UID"] for head in heads if b"UID" in head]
    finally:
        client.use_uid = True


def _newest_uids(client: Any, count: int, first: int, most: int) -> set[int]:
    """Among the open folder's `count` mails, back to the UID `first` or until there are `most`.

    Going backwards it can stop early, and a deletion meanwhile makes it miss none.
    """
    uids: set[int] = set()
    for top in range(count, 0, -_UIDS_AT_ONCE):
        batch = _uids_at(client, range(max(top - _UIDS_AT_ONCE, 0) + 1, top + 1))
        uids.update(batch)
        if len(uids) >= most or (batch and min(batch) <= first):
            break
    return set(sorted(uids)[-most:])


class _Visit:
    """One round through an account's folders."""

    def __init__(
        self,
        session: ImapSession,
        inbox: str,
        is_known: Callable[[str], bool],
        on_trouble: Callable[[Message], None],
    ) -> None:
        self._session, self._inbox = session, inbox
        self._is_known, self._on_trouble = is_known, on_trouble
        self._can_search = True

    def folders(self) -> list[tuple[MailFolder, Cursor]]:
        """Each folder to read, and where it ends.

        The inbox is asked last. So whatever All Mail leaves to it lies before the inbox's end.
        """
        ends = []
        for folder in self._extra_folders():
            try:
                ends.append((folder, _end_of(self._session.client, folder.name)))
            except IMAP_FAULTS as cause:
                self.skip(folder, cause)
        inbox = MailFolder(self._inbox, FolderRole.INBOX)
        return [(inbox, _end_of_inbox(self._session, inbox.name)), *ends]

    def skip(self, folder: MailFolder, cause: Exception) -> None:
        self._session.recover_from(cause)
        self._on_trouble(Message("mailbox.skipped", folder=folder.name, words=words_of(cause)))

    def _extra_folders(self) -> list[MailFolder]:
        client = self._session.client
        try:
            # Only Gmail's labels tell what in All Mail is my own sent mail.
            return [
                folder
                for folder in extra_folders(client.list_folders(), self._inbox)
                if folder.role is not FolderRole.ALL_MAIL or client.has_capability(_GMAIL)
            ]
        except IMAP_FAULTS as cause:
            self._session.recover_from(cause)
            self._on_trouble(Message("mailbox.no-list", words=words_of(cause)))
            return []

    def read(self, folder: MailFolder, cursor: Cursor, end: Cursor) -> Iterator[Fetched]:
        is_first_visit = cursor.validity != end.validity
        if not is_first_visit and end.uid <= cursor.uid:
            return
        first = 1 if is_first_visit else cursor.uid + 1
        is_junk = folder.role is FolderRole.JUNK
        # The cursor stays before a mail that the server would not give, so it is asked for again.
        limit = end.uid
        for uid, head in self._wanted(folder, first, end, is_first_visit):
            try:
                raw = _download(self._session.client, uid, head)
            except IMAP_FAULTS as cause:
                if not is_refusal(cause):
                    raise
                limit, words = min(limit, uid - 1), words_of(cause)
                self._on_trouble(Message("mailbox.mail-withheld", folder=folder.name, words=words))
                continue
            reached = Cursor(end.validity, min(uid, limit))
            yield Fetched(folder.name, reached, raw, _arrival(head), is_junk)
        yield Fetched(folder.name, Cursor(end.validity, limit), None, None, is_junk)

    def _wanted(
        self, folder: MailFolder, first: int, end: Cursor, is_first_visit: bool
    ) -> Iterator[tuple[int, Head]]:
        if first > end.uid or not (count := self._open(folder, end)):
            return
        found = set()
        if self._can_search:
            try:
                found = set(self._session.client.search(["UID", f"{first}:{end.uid}", *_SEARCH]))
            except IMAP_FAULTS as cause:
                self._can_search = False
                self._session.recover_from(cause)
                count = self._open(folder, end)
        most = _NEWEST if is_first_visit and self._can_search else count
        newest = _newest_uids(self._session.client, count, first, most)
        uids = sorted(uid for uid in found | newest if first <= uid <= end.uid)
        is_all_mail = folder.role is FolderRole.ALL_MAIL
        parts = ["RFC822.SIZE", "INTERNALDATE", _FIELDS, *([_GMAIL_LABELS] if is_all_mail else [])]
        for start in range(0, len(uids), _UIDS_AT_ONCE):
            batch = uids[start : start + _UIDS_AT_ONCE]
            heads = self._session.client.fetch(batch, parts)
            for uid in filter(heads.__contains__, batch):
                head = heads[uid]
                if not self._is_elsewhere(head) and (uid in found or self._may_be_ours(head)):
                    yield uid, head

    def _open(self, folder: MailFolder, end: Cursor) -> int:
        """Returns how many mails it holds."""
        selected = self._session.client.select_folder(folder.name, readonly=True)
        if selected.get(b"UIDVALIDITY", end.validity) != end.validity:
            raise ValueError("UIDVALIDITY")
        return int(selected.get(b"EXISTS", 0))

    def _is_elsewhere(self, head: Head) -> bool:
        """In Gmail's All Mail: whether it is my own mail, or was read in the inbox."""
        inbox = b"\\inbox" if self._inbox.upper() == "INBOX" else self._inbox.lower().encode()
        labels = {label.lower() for label in head.get(_GMAIL_LABELS) or () if type(label) is bytes}
        return bool(labels & {inbox, b"\\sent", b"\\draft", b"\\drafts"})

    def _may_be_ours(self, head: Head) -> bool:
        fields = next((value for key, value in head.items() if key.startswith(b"BODY[")), None)
        fields = fields if isinstance(fields, bytes) else b""
        text = fields.decode("latin-1")
        if _OURS.search(text):
            return True
        is_small = (head.get(b"RFC822.SIZE") or 0) <= _SMALL
        if is_small and not self._can_search and _BOUNCE.search(text):
            return True
        try:
            headers = mime.parse(re.sub(rb"(?im)^content-type:", b"Was:", fields))
        except LineDiceError:
            return False
        if "=?" in text and _OURS.search(mime.header(headers, "Subject")):
            return True
        return is_small and any(map(self._is_known, mime.addresses(headers, "From")))


def _arrival(head: Head) -> float | None:
    try:
        return float(head[b"INTERNALDATE"].timestamp())
    except (KeyError, AttributeError, ValueError, OverflowError, OSError):
        return None


def _download(client: Any, uid: int, head: Head) -> bytes | LineDiceError | None:
    if (head.get(b"RFC822.SIZE") or 0) > mime.MAIL_LIMIT:
        return LimitError(mime.TOO_BIG)
    # Nothing comes back for a mail that was deleted meanwhile.
    raw: bytes | None = client.fetch([uid], ["BODY.PEEK[]"]).get(uid, {}).get(b"BODY[]")
    return raw
