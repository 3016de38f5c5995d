"""Commands for whole files: `validate` and `fmt`."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import click

from ..errors import Caution, LineDiceError
from ..i18n import Message
from . import context, options
from .output import Progress, emit, emit_fault, finish, progress, report, style_for

if TYPE_CHECKING:
    from ..games.validation import Found, Records


Result = TypeVar("Result")


def with_progress(
    records: "Records", work: Callable[["Found"], Result], jobs: int, line: Progress
) -> Iterator[list[Result]]:
    """The results for every record, in batches."""
    from ..games.validation import in_batches

    total = records.total_bytes() if line.is_shown else 0
    count = 0
    for batch in in_batches(records, work, jobs):
        yield batch
        count += len(batch)
        share = records.bytes_read / total if total else None
        line.update(Message("count.games", count=count), share)


@click.command()
@options.paths_argument
@click.option("--quiet", "-q", is_flag=True)
@click.option("--json", "as_json", is_flag=True)
@click.option("--strict", is_flag=True)
@options.jobs_option
@options.unicode_option
def validate(
    paths: tuple[str, ...], quiet: bool, as_json: bool, strict: bool, jobs: int, unicode: bool
) -> None:
    from ..games.validation import Records, Reporter

    reporter = Reporter(as_json, quiet, strict, style_for(unicode, err=True), context.me())
    statuses: Counter[int] = Counter()
    records = Records(options.game_paths(paths))
    with progress() as line:
        for reports in with_progress(records, reporter.report, jobs, line):
            results: list[str] = []
            for status, result, messages in reports:
                statuses[status] += 1
                results += [result] if result else []
                if messages:
                    line.clear()
                    emit(results)
                    emit_fault(messages)
                    results = []
            if results:
                line.clear()
                emit(results)
    if not quiet and not as_json and statuses[0] + statuses[1] > 1:
        checked = Message("count.games", count=statuses[0] + statuses[1])
        emit(
            [Message("validate.checked", games=checked, passed=statuses[0], failed=statuses[1])],
            err=True,
        )
    finish(max(statuses))


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=options.PATH)
@click.option("--check", is_flag=True)
def fmt(paths: tuple[str, ...], check: bool) -> None:
    from ..games.validation import files_in

    status = 0
    for path in files_in(options.located(paths)):
        try:
            if isinstance(path, LineDiceError):
                raise path
            if _format(path, check):
                would = Message("fmt.would-be-rewritten", file=path)
                emit([would if check else Message("fmt.rewritten", file=path)])
                status = max(status, int(check))
        except LineDiceError as error:
            status = max(status, report(error))
    finish(status)


def _format(path: str, check: bool) -> bool:
    """Whether there is a change to report."""
    from ..games.storage import FileText, format_file, formatted
    from ..store import files

    if path != files.STDIN:
        return format_file(path, partial(_warn, path), check_only=check)
    file = FileText.read(path)
    canonical = formatted(file, partial(_warn, path))
    if not check:
        click.echo(canonical, nl=False)
    return check and canonical != file.data


def _warn(path: str, caution: Caution) -> None:
    from ..draw.screen import caution_lines

    emit_fault(caution_lines(caution, path, style_for()))
