"""`--help` from the catalogues, put into words only when it is shown.

A command's text is the message `help.COMMAND`. An option's is `help.COMMAND.OPTION`, or if there
is none `help.option.OPTION`, where OPTION is its long name without the dashes. Each word in
capitals that stands for a value, such as FILE, is `help.metavar.FILE`.
"""

import inspect
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any

import click

from ..draw.text import padded, width_of, wrapped
from ..i18n import ENGLISH, Language, Message
from . import context

LISTS_ALL = "lists all commands"
"""In a context's `meta`, for `linedice help`. `--help` lists only the everyday ones."""
_METAVAR = r"(?<![\w-])[A-Z]{3,}\b"
_WIDEST_TERM = 30


class ExplainedOption(click.Option):
    """An option whose help is this message, in the commands that have none of their own for it."""

    def __init__(self, *declarations: Any, explanation: Message, **settings: Any) -> None:
        super().__init__(*declarations, **settings)
        self.explanation = explanation


class _Formatter(click.HelpFormatter):
    """Wraps as all our prose is wrapped, so that examples and options stay whole."""

    def write_text(self, text: str) -> None:
        indent = " " * self.current_indent
        for number, paragraph in enumerate(text.split("\n\n")):
            if paragraph.startswith("\b"):
                lines = [indent + line for line in paragraph.split("\n")[1:]]
            else:
                lines = wrapped(paragraph.replace("\n", " "), self.width, indent)
            self.write(("\n" if number else "") + "".join(f"{line}\n" for line in lines))

    def write_dl(
        self, rows: Iterable[tuple[str, str]], col_max: int = _WIDEST_TERM, col_spacing: int = 2
    ) -> None:
        rows, indent = list(rows), " " * self.current_indent
        column = min(max((width_of(term) for term, _ in rows), default=0), col_max) + col_spacing
        for term, text in rows:
            lines = wrapped(text, max(self.width - len(indent) - column, 20))
            if width_of(term) + col_spacing > column:
                lines.insert(0, "")
            for number, line in enumerate(lines):
                self.write(
                    f"{indent}{padded('' if number else term, column)}{line}".rstrip() + "\n"
                )


class HelpContext(click.Context):
    formatter_class = _Formatter


class Described(click.Command):
    """Looks its texts up when Click first asks for one. It must own its parameters."""

    context_class = HelpContext
    subcommand_metavar: str
    _is_described = False

    @classmethod
    def like(cls, command: click.Command) -> "Described":
        described = cls(command.name)
        vars(described).update(vars(command), params=[*map(copy, command.params)])
        return described

    def format_usage(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Click starts both the help and every error with this."""
        if not self._is_described:
            self._is_described = True
            self._describe(ctx, context.language())
        super().format_usage(ctx, formatter)

    def get_short_help_str(self, limit: int = 45) -> str:
        """The whole first paragraph: cutting it would suit only one language."""
        return " ".join(self._text(context.language()).partition("\n\n")[0].split())

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[Any]:
        self.get_usage(ctx)
        return super().shell_complete(ctx, incomplete)

    def _text(self, language: Language) -> str:
        message = Message(f"help.{self.name}")
        return language(message) if ENGLISH.template(message) else inspect.cleandoc(self.help or "")

    def _describe(self, ctx: click.Context, language: Language) -> None:
        swapped: dict[str, str] = {}

        def translated(metavar: str) -> str:
            for word in re.findall(_METAVAR, metavar):
                if ENGLISH.template(message := Message(f"help.metavar.{word}")):
                    swapped[word] = language(message)
            return with_metavars(metavar)

        def with_metavars(text: str) -> str:
            return re.sub(_METAVAR, lambda word: swapped.get(word[0], word[0]), text)

        self.options_metavar = translated(self.options_metavar or "")
        if isinstance(self, click.Group):
            self.subcommand_metavar = translated(self.subcommand_metavar)
        parameters = self.get_params(ctx)
        for parameter in parameters:
            parameter.metavar = translated(parameter.make_metavar(ctx))
        self.help = with_metavars(self._text(language))
        for option in parameters:
            if isinstance(option, click.Option):
                message = option_help(str(self.name), option)
                is_ours = not option.help or option.name == "version" or "--help" in option.opts
                text = language(message) if is_ours else option.help
                option.help = with_metavars(text or "")


def option_help(command: str, option: click.Option) -> Message:
    name = max(option.opts, key=len).lstrip("-")
    shared = Message(f"help.option.{name}")
    if isinstance(option, ExplainedOption):
        shared = option.explanation
    own = Message(f"help.{command}.{name}", **shared.arguments)
    return own if ENGLISH.template(own) else shared


@click.command("help")
@click.argument("command", required=False)
@click.pass_context
def help(ctx: click.Context, /, command: str | None) -> None:
    top = ctx.find_root()
    top.meta[LISTS_ALL] = True
    if command is not None:
        assert isinstance(top.command, click.Group)
        name, found, _ = top.command.resolve_command(top, [command])
        assert found
        top = found.context_class(found, top, name)
    click.echo(top.get_help())


# Click's own texts, from our catalogues.
#
# Click passes each through `gettext`, which knows only the system's language and Click has no
# translations. So we stand in for it. A text's id is `click.` and its words: the punctuation, which
# changes between Click's releases, does not count. A text that has no id stays as Click wrote it.


_MODULES = ("core", "exceptions", "formatting", "parser", "termui", "types")
_FIELD = r"\{([\w.]+)"


def text_id(text: str) -> str:
    return "click." + "-".join(re.findall("[a-z]+", text.lower().replace("!r}", "")))


@contextmanager
def click_speaking(language: Callable[[], Language]) -> Iterator[None]:
    def translated(text: str, message: Message) -> str:
        ours = language().template(message) or ENGLISH.template(message)
        # Click fills in the fields, and would fail on one that this release does not have.
        return ours if ours and {*re.findall(_FIELD, ours)} <= {*re.findall(_FIELD, text)} else text

    def gettext(text: str) -> str:
        # These name the types of paths. They are asked for on import, and never shown.
        is_a_type = text in ("path", "file", "directory")
        return text if is_a_type else translated(text, Message(text_id(text)))

    def ngettext(one: str, many: str, count: int) -> str:
        return translated(one if count == 1 else many, Message(text_id(one), count=count))

    replaced = [
        (module, name, getattr(module, name), ours)
        for module in (sys.modules.get(f"click.{name}") for name in _MODULES)
        for name, ours in (("_", gettext), ("ngettext", ngettext))
        if hasattr(module, name)
    ]
    for module, name, _, ours in replaced:
        setattr(module, name, ours)
    try:
        yield
    finally:
        for module, name, theirs, _ in replaced:
            setattr(module, name, theirs)
