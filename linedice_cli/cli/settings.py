"""The commands for who I am and whom I know: `setup` and `people`."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from ..errors import FileError, LineDiceError, MailError, UsageError
from ..folders import default_games_folder
from ..games.creation import checked_address
from ..i18n import Message
from ..mail.transport.providers import PROVIDERS, Provider, login_advice, provider_at, provider_of
from ..postal.account.configure import Changes, changed, checked_name, checked_server
from ..store.settings import SECURITIES, Account, Server, Settings, set_settings_aside
from . import context, options
from .output import confirm, emit, emit_fault, finish, progress, report, say, warn, words

if TYPE_CHECKING:
    from ..mail.transport.connection import Login
    from ..store.contacts import Person


_OTHER = "other"
_WAYS = (
    Message("setup.ask-way-open"),
    Message("setup.ask-way-second"),
    Message("setup.ask-way-token"),
)


def ask_for_changes(old: Settings) -> Changes:
    name = _ask(Message("setup.ask-name"), old.name, checked_name)
    none = words(Message("setup.ask-none"))
    addresses = _ask(Message("setup.ask-addresses"), " ".join(old.addresses) or none, _addresses)
    folder = _ask(Message("setup.ask-folder"), old.games_folder or default_games_folder())
    changes = Changes(name, addresses, folder)
    has_account = old.account.can_send or bool(old.account.imap)
    if not addresses or not confirm(Message("setup.ask-account"), default=has_account):
        return changes._replace(no_account=True)
    return _with_account(old, changes, _present_provider(old, addresses[0]))


def ask_for_password() -> str:
    question = words(Message("setup.ask-password"))
    return str(click.prompt(question, hide_input=True, default="", show_default=False))


def ask_for_password_command() -> str:
    return str(_ask(Message("setup.ask-password-command"), ""))


def _with_account(old: Settings, changes: Changes, likely: str) -> Changes:
    say(Message("setup.ask-providers", known=(*PROVIDERS, _OTHER)))
    choices = click.Choice([*PROVIDERS, _OTHER], case_sensitive=False)
    question = words(Message("setup.ask-provider"))
    name = click.prompt(question, type=choices, default=likely, show_choices=False)
    if name == _OTHER:
        known = Account() if provider_at(*old.account.servers) else old.account
        changes = changes._replace(
            smtp=_server(Message("setup.ask-smtp"), "smtp", known.smtp),
            imap=_server(Message("setup.ask-imap"), "imap", known.imap),
        )
    elif PROVIDERS[name].needs_token:
        return _without_a_password(old, changes, name)
    else:
        say(PROVIDERS[name].advice)
        changes = changes._replace(provider=name)
    return changes._replace(
        user=_ask(Message("setup.ask-login"), changed(old, changes).account.user)
    )


def _without_a_password(old: Settings, changes: Changes, provider: str) -> Changes:
    say(Message("setup.ask-outlook"))
    emit(f"  {number}  {words(text)}" for number, text in enumerate(_WAYS, 1))
    usual = 3 if old.account.token_command else 1
    way = click.prompt(words(Message("setup.ask-way")), type=click.IntRange(1, 3), default=usual)
    if way == 2:
        say(Message("setup.ask-second-account"))
        if second := _ask(Message("setup.ask-second-address"), "", _addresses):
            changes = changes._replace(addresses=tuple(dict.fromkeys(second + changes.addresses)))
            return _with_account(old, changes, _named(provider_of(second[0])))
    elif way == 3:
        say(Message("setup.ask-token-recipe"))
        if command := _ask(Message("setup.ask-token-command"), old.account.token_command or ""):
            return changes._replace(provider=provider, token_command=command)
    say(Message("setup.ask-by-hand"))
    return changes._replace(no_account=True)


def _present_provider(old: Settings, address: str) -> str:
    if not old.account.servers or old.addresses[:1] != (address,):
        return _named(provider_of(address))
    return _named(provider_at(*old.account.servers))


def _named(provider: Provider | None) -> str:
    return next((name for name, one in PROVIDERS.items() if one == provider), _OTHER)


def _server(question: Message, kind: str, old: Server | None) -> str | None:
    """None if it is unchanged, so that it keeps its security, which is not asked for."""

    def checked(text: str) -> str:
        checked_server(kind, text)
        return text

    known = f"{f'[{old.host}]' if ':' in old.host else old.host}:{old.port}" if old else None
    answer: str = _ask(question, known, checked)
    return None if answer == known else answer


def _addresses(text: str) -> tuple[str, ...]:
    none = ("none", words(Message("setup.ask-none")))
    typed = text.replace(",", " ").split()
    return tuple(checked_address(word) for word in typed if word.lower() not in none)


def _ask(question: Message, default: str | None, check: Callable[[str], Any] = str.strip) -> Any:
    return click.prompt(
        words(question),
        default=default,
        show_default=bool(default),
        value_proc=partial(_asking_again, check),
    )


def _asking_again(check: Callable[[str], Any], text: str) -> Any:
    try:
        return check(text)
    except LineDiceError as error:
        raise click.BadParameter(words(error.text)) from None


@click.command()
@click.option("--name", metavar="NAME")
@click.option("--address", "addresses", multiple=True, metavar="ADDRESS")
@click.option("--language", metavar="CODE")
@click.option("--unicode/--no-unicode", default=None)
@click.option("--games-folder", type=options.PATH, metavar="DIR")
@click.option("--provider", type=click.Choice(list(PROVIDERS), False), metavar="NAME")
@click.option("--smtp", metavar="HOST[:PORT]")
@click.option("--imap", metavar="HOST[:PORT]")
@click.option("--smtp-security", type=click.Choice(SECURITIES))
@click.option("--imap-security", type=click.Choice(SECURITIES))
@click.option("--user", metavar="NAME")
@click.option("--mailbox", metavar="NAME")
@click.option("--sendmail", metavar="PROGRAM")
@click.option("--password-stdin", is_flag=True)
@click.option("--password-command", metavar="COMMAND")
@click.option("--token-command", metavar="COMMAND")
@click.option("--ca-file", type=options.PATH, metavar="FILE")
@click.option("--require-keys/--no-require-keys", default=None)
@click.option("--no-account", is_flag=True)
@click.option("--test", is_flag=True)
@click.option("--no-test", is_flag=True)
@click.option("--show", is_flag=True)
@click.option("--reset", is_flag=True)
def setup(
    password_stdin: bool, test: bool, no_test: bool, show: bool, reset: bool, **given: Any
) -> None:
    from ..mail.transport.connection import Login
    from ..postal.account import configure

    if test and no_test:
        raise UsageError(Message("setup.test-or-not"))
    if show:
        _show_whereabouts(context.settings())
        return
    if (fault := context.settings_fault()) and not reset:
        raise FileError(Message("setup.left-alone"), place=fault.place).in_file(str(fault.file))
    old, changes = Settings() if reset else context.settings(), configure.Changes(**given)
    if changes.language:
        changes = changes._replace(language=context.checked_language(changes.language))
    asks = changes == configure.Changes() and not password_stdin
    if asks and test and not reset:
        finish(_round_trip(old, Login(old.account)))
        return
    if asks:
        changes = ask_for_changes(old)
    settings = configure.changed(old, changes)
    is_preference = changes.are_preferences_alone and not (password_stdin or test)
    password, status = None, 0
    if not is_preference:
        password = _new_password(old.account, settings.account, password_stdin, asks)
    if password:
        account, status = _keep_password(settings.account, password, asks)
        settings = settings._replace(account=account)
    if reset and (aside := set_settings_aside()):
        emit([Message("setup.set-aside", file=aside)])
    configure.save(settings)
    context.forget_settings()
    if is_preference:
        say(*configure.preferences_said(changes))
        return

    say(*configure.remarks(old, settings), err=True)
    login = Login(settings.account, password)
    if configure.lacks_token(settings.account) and not test:
        say(login_advice(settings.account.servers[0]), err=True)
        status = int(not no_test)
    elif not no_test:
        status = max(status, _round_trip(settings, login) if test else _try_logins(login))
    _show_whereabouts(settings)
    finish(status)


def _new_password(old: Account, new: Account, from_stdin: bool, asks: bool) -> str | None:
    from ..mail.transport.connection import decoded_output
    from ..postal.account.configure import is_another_provider, lacks_token

    if lacks_token(new):
        return None
    if from_stdin:
        password = decoded_output(sys.stdin.buffer.readline()).rstrip("\r\n")
        if not (password and new.user):
            raise UsageError(Message("setup.password-stdin"))
        return password
    if not new.user or new.password_command or new.token_command:
        return None
    is_new_login = new.user != old.user or is_another_provider(old, new)
    if is_new_login and not asks and (provider := provider_at(*new.servers)):
        say(provider.advice)
    if not (asks or (is_new_login and sys.stdin.isatty())):
        return None

    return ask_for_password() or None


def _keep_password(account: Account, password: str, asks: bool) -> tuple[Account, int]:
    """The account that uses it, and the exit status."""
    from ..mail.transport.connection import store_password

    try:
        store_password(account, password)
    except MailError as error:
        status = report(error)
        command = ask_for_password_command() if asks else None
        return (account._replace(password_command=command), 0) if command else (account, status)
    return account._replace(password_command=None, token_command=None), 0


def _try_logins(login: "Login") -> int:
    from ..postal.account.check import try_logins

    status = 0
    for is_sending, problem in try_logins(login):
        if problem:
            what = Message("setup.sending") if is_sending else Message("setup.receiving")
            status = max(status, report(problem.in_file(words(what))))
        else:
            say(Message("setup.sending-works") if is_sending else Message("setup.receiving-works"))
    return status


def _round_trip(settings: Settings, login: "Login") -> int:
    from ..postal.account.check import try_round_trip

    if not (settings.account.can_send or settings.account.imap):
        raise MailError(Message("account-check.no-account"))
    status = 0
    with progress() as line:
        line.update(Message("account-check.waiting"))
        for step in try_round_trip(settings, login, context.language()):
            line.clear()
            if step.problem:
                emit([Message("account-check.step-failed", step=step.what)])
                say(Message("account-check.reason", reason=step.problem.text))
                status = 1
            else:
                emit([Message("account-check.step-passed", step=step.what)])
                warn(step.remark)
            line.update(Message("account-check.waiting"))
    if not status:
        is_whole = settings.account.can_send and settings.account.imap
        say(Message("account-check.all-works") if is_whole else Message("account-check.one-way"))
    return status


def _show_whereabouts(settings: Settings) -> None:
    from ..postal.account.configure import whereabouts

    places = [(f"{words(what)}:", words(place)) for what, place in whereabouts(settings)]
    width = max(len(what) for what, _ in places)
    emit(f"{what:{width}} {place}" for what, place in places)
    say(Message("setup.copy-these"))


@click.command()
@click.argument("typed", metavar="[PERSON]...", nargs=-1)
@click.option("--language", metavar="CODE")
@click.option("--remove", is_flag=True)
@click.option("--rename", metavar="NAME")
@click.option("--same-as", metavar="PERSON")
@click.option("--namesake", is_flag=True)
@click.option("--import", "source", type=options.PATH, metavar="FILE")
@click.option("--csv", "as_csv", is_flag=True)
def people(typed: tuple[str, ...], source: str | None, as_csv: bool, **given: Any) -> None:
    from ..club.people import Amendment, amend, people_meant_by
    from ..games.creation import player_from
    from ..store.contacts import AddressBook, read_people

    amendment = Amendment(**given)
    if amendment.language is not None:
        amendment = amendment._replace(language=context.checked_language(amendment.language))
    is_change = amendment != Amendment() or any(player_from(text).address for text in typed)
    is_removal_and_more = amendment.remove and amendment != Amendment(remove=True)
    if bool(source) + as_csv + bool(typed) > 1 or is_removal_and_more:
        raise UsageError(Message("people.one-job"))
    if source and amendment == Amendment(amendment.language):
        _import(source, amendment.language)
    elif is_change and (not typed or (amendment.rename and len(typed) > 1)):
        raise UsageError(Message("people.name-one"))
    elif is_change:
        say(*amend(typed, amendment))
    else:
        book = AddressBook(read_people())
        shown = [person for text in typed for person in people_meant_by(text, book)] or book.people
        _list(sorted(shown, key=lambda person: person.name.casefold()), as_csv)


@contextmanager
def faulty_rows_listed() -> Iterator[None]:
    """Around whatever reads a list of members."""
    from ..club.members import MembersError

    try:
        yield
    except MembersError as error:
        emit_fault(f"{error.file}: {words(fault)}" for fault in error.faults)
        raise


def members_in(path: str) -> list["Person"]:
    from ..club.members import read_members

    with faulty_rows_listed():
        members = read_members(path)
    warn(*members.notes)
    return members.people


def _import(path: str, language: str | None) -> None:
    from ..club.people import import_people

    members = [one._replace(language=one.language or language) for one in members_in(path)]
    added, changed, notes = import_people(members)
    same = len(members) - added - changed
    say(
        *notes,
        Message("people.imported", count=len(members), new=added, changed=changed, same=same),
    )


def _list(shown: Sequence["Person"], as_csv: bool) -> None:
    from ..club.members import members_csv
    from ..draw.text import padded, printable, width_of

    if as_csv:
        click.echo(members_csv(shown).encode(errors="replace"), nl=False)
    elif not shown:
        say(Message("people.nobody"))
    else:
        names = [printable(person.name) for person in shown]
        width = max(map(width_of, names))
        emit(
            f"{padded(name, width)}  {person.language or '':2}  {', '.join(person.addresses)}"
            for name, person in zip(names, shown, strict=True)
        )
