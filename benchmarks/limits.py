"""The worst shapes of input, just under each limit and past it, under a 1 GiB cap."""

import base64
import shutil
from collections.abc import Callable
from pathlib import Path

from .tools import LINEDICE, Cost, cost_of, is_quick, workplace

MIB = 1 << 20
_GAME = '[LineDice 1][Player "Ann"][Player "Bob"] '
_MY_COPY = '[LineDice 1][Game "g"][Player "Ann"][Player "Bob" "bob@example.org"] X [Next "Bob"]'
_MAIL = "From: bob@example.org\nSubject: Line Dice [g]\n"
_REPLY = _MAIL + "\n"
_PARTS = _MAIL + 'Content-Type: multipart/mixed; boundary="b"\n\n'
_HTML = _MAIL + "Content-Type: text/html\n\n"
_CAPPED = ("sh", "-c", 'ulimit -v 1048576; exec "$@"', "sh", LINEDICE)

Shape = Callable[[int], str]


def _repeated(head: str, unit: str, tail: str = "") -> Shape:
    return lambda size: (
        head
        + unit * ((size - len(head + tail)) // len(unit.encode(errors="surrogateescape")))
        + tail
    )


def _games(entries: str) -> Shape:
    """Each is another game, since copies of one are read only once."""
    game = _MY_COPY.replace('"g"', '"g%05d"').replace(" X ", f" {entries} ") + "\n"

    def shape(size: int) -> str:
        # Records may take up three quarters of a mail's text.
        return _REPLY + "".join(game % number for number in range(size * 3 // 4 // len(game % 0)))

    return shape


def _nested(levels: int) -> str:
    part = 'Content-Type: multipart/mixed; boundary="b{0}"\n\n--b{0}\n'
    return _MAIL + "".join(map(part.format, range(levels))) + "\n"


RECORDS: dict[str, Shape] = {
    "one endless line of dice": _repeated(_GAME, "S "),
    "one long comment": _repeated(_GAME + "{", "word ", "}"),
    "an unclosed comment": _repeated(_GAME + "{", "\\\\{"),
    "an unclosed string": _repeated(_GAME + '[Event "', '\\"'),
    "an unclosed curly string": _repeated(_GAME + "[Event „", "a "),
    "tags": _repeated(_GAME, '[A "b"]'),
    "players": _repeated(_GAME, '[Player "A"]'),
    "comments": _repeated(_GAME, "{}"),
    "an endless hand": _repeated(_GAME + '[Player "Cy" ', "1 S,"),
    "white space": _repeated(_GAME + "1", " ", "!"),
    "white space in a tag": _repeated(_GAME + '[Player "Cy"', " ", "!"),
    "digits": _repeated(_GAME, "1", "!"),
    "brackets": _repeated(_GAME, "[ "),
}
_ATTACHED = _PARTS + "--b\nContent-Type: application/pdf\n"
MAILS: dict[str, Shape] = {
    "one endless line": _repeated(_MAIL + "\n", "a"),
    "empty lines": _repeated(_MAIL + "\n", "\r\n"),
    "an attachment": _repeated(
        _ATTACHED + "Content-Transfer-Encoding: base64\n\n",
        base64.encodebytes(bytes(range(199, 256))).decode(),
    ),
    "an attachment of hints": _repeated(_ATTACHED + "\n", "linedice "),
    "millions of MIME parts": _repeated(_PARTS, "--b\n\na\n"),
    # Lines of 53 bytes stay within the limit on lines as well.
    "30 levels of near misses": _repeated(
        _nested(30)[:-1] + "Content-Type: image/png\n\n", "--b" + "0" * 49 + "\n"
    ),
    "one line of any bytes": _repeated(_ATTACHED + "\n", "\udcf6"),
    "long headers": _repeated(_MAIL, "To: " + "a@b, " * 12 + "\n"),
    "headers": _repeated(_MAIL, "To: a@b\n"),
    "long headers in parts": _repeated(_PARTS, "--b\nContent-Type: a/b" + '; name="' * 900 + "\n"),
    "one endless header": _repeated(_MAIL + "Content-Type: text/plain", '; a="'),
    "one folded header": _repeated(_MAIL + "To: a", "\n "),
    "pictures in HTML": _repeated(_HTML, '<img src="data:image/png;base64,' + "A" * 99_999 + '">'),
}
# Units of at least 22 bytes stay within the limit on lines as well.
TEXTS: dict[str, Shape] = {
    "one endless line": _repeated(_REPLY, "a "),
    "lines of prose": _repeated(_REPLY, "word word word word word\n"),
    "quoted lines": _repeated(_REPLY, "> word word word word word\n"),
    "quote marks": _repeated(_REPLY, ">"),
    "bytes of Windows-1252": _repeated(_REPLY, "sch\udcf6n und sch\udcf6ner als je\n"),
    "flowed lines": _repeated(
        _MAIL + "Content-Type: text/plain; format=flowed\n\n", "word word word word word \n"
    ),
    "moves": _repeated(_REPLY, "8.DL 8.S 8.X 8.UL 8.UR\n9.DL 9.S 9.X 9.UL 9.UR\n"),
    "closings": _repeated(_REPLY, "DL " + "love " * 300 + "\nundo. " + "love " * 300 + "\n"),
    "announcements": _repeated(_REPLY, "On 1.1.2026 a@b, " * 14 + "wrote:\n> a\n"),
    "half announcements": _repeated(_REPLY, "On 2026: " * 66 + "\n"),
    "labels": _repeated(_REPLY, "Label: " + "word " * 55 + "\n"),
    "our marks": _repeated(_REPLY, "Line Dice #g (Line Dice g.1.0123456789) "),
    "letters of release 1": _repeated(_REPLY, "Ann wins: " * 19 + "\n"),
    "ambiguous sentences": lambda size: (
        _REPLY + "".join(f"{'love ' * 45}{number}.DL\n" for number in range(size // 240))
    ),
    "a letter of our words": _repeated(
        _REPLY + "> Line Dice #g\n", "> the game is not a move of die zz, and you can\n"
    ),
    "a letter of quotation marks": _repeated(
        _REPLY + "> Line Dice #g\n", '> "a: "b: "c: (<[ d e f\n'
    ),
    "7,000 games": _games("{" + "word " * 66 + "}"),
    "games of comments": _games("{}" * 50_000),
    "9,000 MIME parts": _repeated(_PARTS, "--b\n\n" + "word " * 92 + "\n"),
    "unclosed HTML tags": _repeated(_HTML, "<div><a "),
    "stray HTML end tags": _repeated(_HTML + "<b>" * 490, "</i>"),
    "struck-out HTML": _repeated(
        _MAIL + 'Content-Type: multipart/alternative; boundary="b"\n\n--b\n\n8.S\n--b\n'
        "Content-Type: text/html\n\n8.DL",
        "<s>a</s>",
    ),
}


def _start_afresh(folder: Path) -> None:
    """With one game, and no memory of the mail before."""
    for name in ("games", "home"):
        shutil.rmtree(folder / name, ignore_errors=True)
    (folder / "games").mkdir()
    (folder / "games" / "g.ldn").write_text(_MY_COPY, encoding="utf-8")


def _cost(path: Path, text: str, *command: str) -> tuple[Cost, str]:
    path.write_bytes(text.encode(errors="surrogateescape"))
    output = path.with_name("output")
    _start_afresh(path.parent)
    cost = cost_of(*_CAPPED, *command, path, output=output, check=False)
    printed = output.read_text(encoding="utf-8")
    if "Traceback" in printed or cost.status not in (0, 1):
        return cost, "CRASH"
    return cost, "limit" if "error[limit]" in printed else "read"


def _table(kind: str, shapes: dict[str, Shape], limit: int, path: Path, *command: str) -> None:
    print(f"{kind:26} a quarter of the limit | just under it | twice it")
    sizes = (limit // 4, limit - 99, 2 * limit)
    for name, shape in list(shapes.items())[: 2 if is_quick() else None]:
        results = (_cost(path, shape(size), *command) for size in sizes)
        cells = (
            f"{c.processor:5.2f} s {c.mebibytes:4.0f} MiB {verdict:5}" for c, verdict in results
        )
        print(f"  {name:25}", " | ".join(cells), flush=True)


def main() -> None:
    with workplace() as folder:
        receive = ("receive", "--as", "Ann", "--into", str(folder / "games"))
        _table("record, 1 MiB", RECORDS, MIB, folder / "game.ldn", "validate")
        _table("text in a mail, 4 MiB", TEXTS, 4 * MIB, folder / "mail.eml", *receive)
        _table("mail, 50 MiB", MAILS, 50 * MIB, folder / "mail.eml", *receive)
        for levels in (31, 100_000):
            cost, verdict = _cost(folder / "mail.eml", _nested(levels) + "a\n" * MIB, *receive)
            print(f"  {levels:,} levels: {cost.processor:.2f} s {verdict}")


if __name__ == "__main__":
    main()
