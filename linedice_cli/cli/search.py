"""The `find` command."""

import os
from itertools import islice
from typing import TYPE_CHECKING, Any

import click

from ..errors import LineDiceError, UsageError
from ..i18n import Message
from . import context, options
from .output import emit, finish, progress, report, say, warn

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..club.search import Search
    from ..games.archive import Archive

_LINES_AT_A_TIME = 2000


@click.command()
@options.paths_argument
@click.option("--player", multiple=True, metavar="NAME")
@click.option("--winner", metavar="NAME")
@click.option("--ending", metavar="ENDING")
@click.option("--status", metavar="STATUS")
@click.option("--event", metavar="TEXT")
@click.option("--since", metavar="DATE")
@click.option("--until", metavar="DATE")
@click.option("--tag", multiple=True, metavar="NAME=TEXT")
@click.option("--opening", metavar="MOVES")
@click.option("--shape", metavar="STEPS")
@click.option("--mirror", is_flag=True)
@click.option("--unique", is_flag=True)
@click.option("--duplicates", is_flag=True)
@click.option("--next-moves", is_flag=True)
@click.option("--count", is_flag=True)
@click.option("--json", "as_json", is_flag=True)
@click.option("--csv", "as_csv", is_flag=True)
@click.option("--out", type=options.PATH, metavar="FILE")
def find(
    paths: tuple[str, ...],
    next_moves: bool,
    count: bool,
    as_json: bool,
    as_csv: bool,
    out: str | None,
    **given: Any,
) -> None:
    from ..club.search import Filters, Search
    from ..games.archive import Archive

    search = Search(Filters(**given))
    suffix = os.path.splitext(out or "")[1].lower()
    as_json, as_csv = as_json or suffix in (".json", ".jsonl"), as_csv or suffix == ".csv"
    if as_json and as_csv:
        raise UsageError(Message("find.not-both", first="--json", second="--csv"))
    if count and next_moves:
        raise UsageError(Message("find.not-both", first="--count", second="--next-moves"))
    if out and out != "-" and os.path.lexists(out):
        raise LineDiceError(Message("new.file-exists")).in_file(out)
    with progress() as line:
        archive = Archive(
            options.game_paths(paths),
            lambda games, share: line.update(Message("find.indexing", count=games), share),
        )
    warn(archive.trouble)
    status = max(map(report, archive.faults), default=0)
    if archive.invalid:
        say(Message("find.invalid", count=archive.invalid), err=True)
    rows = search.rows(archive)

    form = "json" if as_json else "csv" if as_csv else None
    takes_games = bool(out) and (not form or suffix == ".ldn")
    if rows and out and takes_games:
        _write(out, _records(archive, rows), len(rows))
    elif rows and out:
        text = "".join(f"{line}\n" for line in _lines(search, archive, rows, form, next_moves))
        # Without the mark, Excel would read a CSV file as Windows-1252.
        _write(out, "\ufeff" * (as_csv and out != "-") + text, len(rows))
    if count:
        emit([str(len(rows))])
    elif rows and (not out or (takes_games and out != "-" and (form or next_moves))):
        lines = _lines(search, archive, rows, form, next_moves)
        while some := list(islice(lines, _LINES_AT_A_TIME)):
            if form:
                click.echo("\n".join(some).encode(errors="replace"))
            else:
                emit(some)
        if not form:
            emit([Message("find.found", count=len(rows), total=len(archive))], err=True)
    if not rows and (len(archive) or not status):
        say(Message("find.nothing", count=len(archive)), *search.remarks, err=True)
    finish(status or int(not rows))


def _lines(
    search: "Search", archive: "Archive", rows: list[int], form: str | None, next_moves: bool
) -> "Iterator[str]":
    import json

    from ..club.search import as_csv, listing, next_move_lines

    if next_moves:
        moves = search.next_moves(archive, rows)
        if not form:
            return iter(next_move_lines(moves, context.language()))
        lines: Iterator[str] = (json.dumps(move._asdict()) for move in moves)
    elif form:
        lines = archive.json_lines(rows)
    else:
        return listing(archive, rows, context.language())
    return lines if form == "json" else iter(as_csv(map(json.loads, lines)).split("\n")[:-1])


def _records(archive: "Archive", rows: list[int]) -> str:
    from ..notation.record import write

    texts = []
    with progress() as line:
        for done, record in enumerate(archive.records(rows), 1):
            texts.append(write(record))
            line.update(Message("count.games", count=done), done / len(rows))
    return "\n".join(texts)


def _write(out: str, text: str, games: int) -> None:
    from ..store import files

    data = text.encode(errors="replace")
    if out == "-":
        click.echo(data, nl=False)
    elif files.create(out, data):
        emit([Message("find.wrote", count=games, file=out)], err=True)
    else:
        raise LineDiceError(Message("new.file-exists")).in_file(out)
