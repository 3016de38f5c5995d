"""The command line. A command reads its arguments, calls one function and prints.

Commands import what they use when they run, so that each pays only for what it uses.
"""

import errno
import sys
import warnings
from collections.abc import Callable
from importlib import import_module
from typing import Any

import click

from .. import __version__
from ..errors import FileError, LineDiceError, system_reason
from ..i18n import Message, listed
from . import context
from .help import LISTS_ALL, Described, click_speaking

# Under each heading of the help: the commands, and the module that holds each.
COMMANDS = {
    Message("help.heading.learn"): {
        "rules": "games",
        "play": "practice",
        "puzzle": "puzzles",
        "help": "help",
    },
    Message("help.heading.play"): {
        "new": "games",
        "show": "games",
        "moves": "games",
        "move": "moves",
        "undo": "moves",
        "end": "moves",
    },
    Message("help.heading.mail"): {
        "setup": "settings",
        "people": "settings",
        "turn": "overview",
        "games": "overview",
        "send": "mail",
        "fetch": "mail",
        "receive": "mail",
        "accept": "mail",
        "remind": "mail",
        "plan": "mail",
        "away": "mail",
    },
    Message("help.heading.sealed"): {"join": "moves", "keys": "moves"},
    Message("help.heading.look-back"): {
        "replay": "games",
        "review": "analysis",
        "solve": "analysis",
        "export": "games",
    },
    Message("help.heading.club"): {
        "record": "tabletop",
        "find": "search",
        "validate": "records",
        "fmt": "records",
        "standings": "club",
        "round-robin": "club",
        "swiss": "club",
    },
}
_MODULES = {name: module for group in COMMANDS.values() for name, module in group.items()}
EVERYDAY = (
    "rules", "play", "puzzle", "new", "show", "move",
    "setup", "turn", "games", "review", "record", "validate",
)  # fmt: skip


def _reporting(name: str, callback: Callable[..., None]) -> Callable[..., None]:
    """Turn a command's faults into messages while its options are still at hand."""

    def run(**options: Any) -> None:
        from .output import finish, report

        try:
            _check_context(name)
            with warnings.catch_warnings():
                _show_our_warnings()
                callback(**options)
        except LineDiceError as error:
            finish(report(error))
        except OSError as cause:
            # Click ends quietly on a closed pipe.
            if cause.errno == errno.EPIPE:
                raise
            if cause.filename:
                finish(report(FileError.because("use", cause.filename, cause)))
            finish(report(FileError(Message("cli.cannot-print", reason=system_reason(cause)))))

    return run


def _check_context(name: str) -> None:
    """Faults in the settings stop no command, and nothing stops those that help to mend them."""
    from .output import emit_fault, warn, words

    if fault := context.settings_fault():
        emit_fault([f"{fault.file}: warning[settings]: {words(fault.text)}"])
    warn(context.unknown_language_in_settings())
    if error := context.unknown_language_in_variable():
        if name not in ("setup", "help"):
            raise error
        warn(error.text)


def _show_our_warnings() -> None:
    """The layers below print nothing: one that can go on gives Python a `Message` as a warning."""
    from .output import warn

    show_other = warnings.showwarning

    def show(warning: Warning | str, *details: Any, **more: Any) -> None:
        if isinstance(warning, Warning) and warning.args and isinstance(warning.args[0], Message):
            warn(warning.args[0])
        else:
            show_other(warning, *details, **more)

    warnings.filterwarnings("always", category=UserWarning, module="linedice_cli")
    warnings.showwarning = show  # type: ignore[assignment]


class _Commands(Described, click.Group):
    def main(self, *arguments: Any, **settings: Any) -> Any:
        # A copy, since its texts are those of this run's language.
        with click_speaking(context.language):
            return click.Group.main(_Commands.like(self), *arguments, **settings)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = import_module(f"{__name__}.{_MODULES[cmd_name]}")
        command = Described.like(getattr(module, cmd_name.replace("-", "_")))
        if sys.platform == "win32":
            from .windows import expand_paths

            expand_paths(command)
        assert command.callback
        command.callback = _reporting(cmd_name, command.callback)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] in _MODULES or ctx.resilient_parsing:
            return super().resolve_command(ctx, args)
        from difflib import get_close_matches

        from .output import words

        sentences = [Message("cli.no-such-command", name=repr(args[0]))]
        if alike := get_close_matches(args[0].lower(), _MODULES, cutoff=0.7):
            sentences.append(
                Message("cli.did-you-mean", names=listed(map(repr, alike), either=True))
            )
        raise click.UsageError(" ".join(map(words, sentences)), ctx)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        shown = _MODULES if ctx.meta.get(LISTS_ALL) else EVERYDAY
        for heading, names in COMMANDS.items():
            commands = (self.get_command(ctx, name) for name in names if name in shown)
            if rows := [(f"{c.name:11}", c.get_short_help_str()) for c in commands if c]:
                with formatter.section(context.language()(heading)):
                    formatter.write_dl(rows)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        more = [] if ctx.meta.get(LISTS_ALL) else [Message("help.there-are-more")]
        self.epilog = "\n\n".join(
            map(context.language(), [*more, Message("help.linedice-example")])
        )
        super().format_epilog(ctx, formatter)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 78},
)
@click.version_option(__version__, prog_name="linedice", message="%(prog)s %(version)s")
def linedice() -> None:
    pass
