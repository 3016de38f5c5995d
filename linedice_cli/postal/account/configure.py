"""Set up who I am, where my games are, and my mail account."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from ... import folders
from ...errors import FileError, SetupError, UsageError
from ...games.creation import checked_address
from ...i18n import Message, Text
from ...mail.transport.providers import PROVIDERS, Provider, provider_at, provider_of
from ...notation.record import writable
from ...rules.game import NAME_LIMIT
from ...store import files
from ...store.settings import Account, Server, Settings, save_settings, settings_path

_TLS_PORTS = {"smtp": 465, "imap": 993}
_PLAIN_PORTS = {"smtp": 587, "imap": 143}
_STARTTLS_PORTS = (25, 143, 587)


class Changes(NamedTuple):
    """What is None stays as it was."""

    name: str | None = None
    addresses: tuple[str, ...] = ()
    games_folder: str | None = None
    provider: str | None = None
    smtp: str | None = None
    imap: str | None = None
    smtp_security: str | None = None
    imap_security: str | None = None
    user: str | None = None
    mailbox: str | None = None
    sendmail: str | None = None
    password_command: str | None = None
    token_command: str | None = None
    ca_file: str | None = None
    no_account: bool = False
    language: str | None = None
    """Empty for the system's."""
    require_keys: bool | None = None
    unicode: bool | None = None

    @property
    def are_preferences_alone(self) -> bool:
        """Those need no name, and are no reason to try the account."""
        preferences = Changes(
            language=self.language, require_keys=self.require_keys, unicode=self.unicode
        )
        return self == preferences != Changes()


def changed(old: Settings, changes: Changes) -> Settings:
    new = old._replace(
        language=_or_else(changes.language, old.language),
        require_keys=old.require_keys if changes.require_keys is None else changes.require_keys,
        unicode=old.unicode if changes.unicode is None else changes.unicode,
    )
    if changes.are_preferences_alone:
        return new
    name = checked_name(changes.name or old.name or "")
    try:
        addresses = tuple(map(checked_address, changes.addresses)) or old.addresses
    except SetupError as error:
        raise UsageError(error.text) from None
    folder = changes.games_folder or old.games_folder or folders.default_games_folder()
    account = Account() if changes.no_account else _account(old, changes, addresses)
    folder = os.path.abspath(os.path.expanduser(folder))
    return new._replace(name=name, addresses=addresses, games_folder=folder, account=account)


def preferences_said(changes: Changes) -> Iterator[Message]:
    if changes.language is not None:
        yield Message("setup.language-set") if changes.language else Message("setup.no-language")
    if (is_on := changes.unicode) is not None:
        yield Message("setup.unicode-on") if is_on else Message("setup.unicode-off")
    if (is_on := changes.require_keys) is not None:
        yield Message("setup.keys-required") if is_on else Message("setup.keys-not-required")


def checked_name(text: str) -> str:
    name = writable(text, Message("setup.your-name"))
    if not 0 < len(name) <= NAME_LIMIT:
        raise UsageError(Message("setup.name-needed", limit=NAME_LIMIT))
    return name


def checked_server(kind: str, text: str, security: str | None = None) -> Server:
    """`kind` is `smtp` or `imap`."""
    found = re.fullmatch(r"(?:\[([0-9a-fA-F:]+)\]|([\w.-]+))(?::([0-9]{1,5}))?", text.strip())
    if not found or not 0 < int(found[3] or 1) < 1 << 16:
        example = f"{kind}.example.org:{_TLS_PORTS[kind]}"
        raise UsageError(Message("setup.not-a-server", text=text, example=example))
    port = int(found[3] or (_TLS_PORTS if security in (None, "tls") else _PLAIN_PORTS)[kind])
    return Server(
        found[1] or found[2], port, security or ("starttls" if port in _STARTTLS_PORTS else "tls")
    )


def _account(old: Settings, changes: Changes, addresses: tuple[str, ...]) -> Account:
    if changes.password_command and changes.token_command:
        raise UsageError(Message("setup.password-or-token"))
    if changes.ca_file and not os.path.isfile(changes.ca_file):
        raise FileError(Message("setup.no-ca-file")).in_file(changes.ca_file)
    preset = PROVIDERS[changes.provider] if changes.provider else old.account
    new = Account(
        smtp=_server("smtp", changes.smtp, changes.smtp_security, preset.smtp),
        imap=_server("imap", changes.imap, changes.imap_security, preset.imap),
    )
    if (new.servers or changes.sendmail) and not addresses:
        raise UsageError(Message("setup.address-needed"))
    # One provider must not be given the login and the password of another.
    provider = PROVIDERS[changes.provider] if changes.provider else provider_at(*new.servers)
    is_change = (
        old.account.servers and new.servers and provider != provider_at(*old.account.servers)
    )
    kept = Account() if is_change else old.account
    commands = (changes.password_command, changes.token_command)
    if commands == (None, None):
        commands = (kept.password_command, kept.token_command)
    ca_file = old.account.ca_file if changes.ca_file is None else changes.ca_file
    is_new_smtp = changes.smtp or changes.provider
    new = new._replace(
        mailbox=changes.mailbox or kept.mailbox,
        sendmail=_or_else(changes.sendmail, None if is_new_smtp else old.account.sendmail),
        password_command=commands[0] or None,
        token_command=commands[1] or None,
        ca_file=os.path.abspath(ca_file) if ca_file else None,
    )
    if not new.servers:
        return new
    user = changes.user
    if user is None and kept.servers and not _is_login_outdated(old, new, addresses):
        user = kept.user
    return _with_login(new, provider, addresses, user)


def is_another_provider(old: Account, new: Account) -> bool:
    """Servers of no known provider may have moved, or have been mistyped, so they count as one."""
    is_change = bool(old.servers and new.servers)
    return is_change and provider_at(*old.servers) != provider_at(*new.servers)


def _is_login_outdated(old: Settings, new: Account, addresses: tuple[str, ...]) -> bool:
    """A login that came from an address goes with that address, or with its servers."""
    provider = provider_at(*old.account.servers)

    def is_from(some: tuple[str, ...]) -> bool:
        logins = (provider.login_for(one) if provider else one for one in some)
        return old.account.user in logins

    is_moved = not {one.host for one in old.account.servers} & {one.host for one in new.servers}
    return is_from(old.addresses) and (is_moved or not is_from(addresses))


def _with_login(
    account: Account, provider: Provider | None, addresses: tuple[str, ...], user: str | None
) -> Account:
    address = provider.address_among(addresses) if provider else addresses[0]
    usual = provider.login_for(address) if provider else address
    user = usual if user is None else user
    sends_by_address = provider and provider.sends_by_address and user == usual != address
    smtp = account.smtp and account.smtp._replace(user=address if sends_by_address else None)
    return account._replace(user=user, smtp=smtp)


def _or_else(given: str | None, old: str | None) -> str | None:
    return old if given is None else given or None


def _server(kind: str, text: str | None, security: str | None, old: Server | None) -> Server | None:
    if text is None:
        return old and old._replace(security=security or old.security)
    return checked_server(kind, text, security) if text else None


def lacks_token(account: Account) -> bool:
    provider = provider_at(*account.servers)
    return bool(provider and provider.needs_token and not account.token_command)


def remarks(old: Settings, new: Settings) -> Iterator[Message]:
    """What a change of provider has brought with it."""
    before, after = old.account, new.account
    if is_another_provider(before, after):
        yield Message("setup.login-changed", user=after.user)
    provider = provider_at(*after.servers)
    keeper = provider_of(next(iter(new.addresses), ""))
    if provider and keeper and keeper != provider:
        yield Message("setup.address-elsewhere", address=new.addresses[0])


def save(settings: Settings) -> None:
    if settings.games_folder:
        files.make_folder(settings.games_folder)
    save_settings(settings)


def whereabouts(settings: Settings) -> list[tuple[Message, Text]]:
    from ...store.contacts import contacts_path
    from ...store.db import mail_log_path
    from ...store.keys import keys_folder

    account = settings.account
    places: list[tuple[Message, Text]] = [
        (Message("setup.where-settings"), settings_path()),
        (Message("setup.where-games"), settings.games_folder or Message("setup.current-folder")),
        (Message("setup.where-people"), contacts_path()),
        (Message("setup.where-mail-log"), mail_log_path()),
        (Message("setup.where-keys"), keys_folder()),
    ]
    if account.password_command or account.token_command:
        places.append((Message("setup.where-password"), Message("setup.from-command")))
    elif account.user and not lacks_token(account):
        places.append((Message("setup.where-password"), Message("setup.in-keyring")))
    return places
