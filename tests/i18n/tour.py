"""A tour of every command: its help, its usual output and its usual errors.

A step is the exit status, the arguments, and after `<` the lines that are typed. `@name` runs a
function of `Tour`. The folder of the games has a space in its name, which every hint must quote.
"""

import re
import shlex
from pathlib import Path
from unittest import mock
from urllib.parse import urlsplit
from urllib.request import url2pathname

from linedice_cli.cli import COMMANDS
from tests.helpers import CASES, EXAMPLES
from tests.mail import post

NAMES = [name for names in COMMANDS.values() for name in names]
HANDS = '--hand "4S 4X 2UL" --hand "4S 4X 2DR"'
BOB = '"Bob <bob@example.org>"'
WITH_BOB = f'"Ann <ann@example.org>" {BOB}'

ALONE = f"""
0 --help
2 zzz
2 show
2 show g1.ldn --at zzz
2 show g1.ldn --zzz
2 show zzz
2 show zzz.ldn
0 help
0 rules
0 new "my games/g1.ldn" Ann Bob {HANDS}
1 new "my games/g1.ldn" Ann Bob
1 new Ann Ann
0 new g2.ldn Ann Bob Cy --covered --bluff --seed 1 --days 3
0 new g3.ldn Ann Bob --winner Bob
0 move "my games/g1.ldn" S X --comment zzz
0 move "my games/g1.ldn" UL-U --dry-run
1 move "my games/g1.ldn" UL
1 move "my games/g1.ldn" DR
1 move "my games/g1.ldn" zzz
1 move "my games/g1.ldn" 9.S
1 move "my games/g1.ldn" S --as Bob
0 move "my games/g1.ldn" --computer --level easy
0 undo "my games/g1.ldn"
1 undo g2.ldn
0 show "my games/g1.ldn" --try "S S"
2 show "my games/g1.ldn" --at 30
0 show g2.ldn --as Bob
1 show g2.ldn --as Di
0 show g3.ldn
0 moves "my games/g1.ldn"
0 moves g2.ldn
0 end g2.ldn --forfeit Cy
1 end g2.ldn --forfeit Cy
0 end g2.ldn --cancel zzz
1 end g2.ldn --resign --as Ann
2 end g2.ldn
0 end "my games/g1.ldn" --resign --as Bob
0 new --rematch "my games/g1.ldn"
0 replay e/ending-loop.ldn
0 replay e/bluff.ldn
2 show e/club-evening.ldn
0 solve e/ending-last-standing.ldn --at 4
1 solve e/rulebook.ldn
0 new g8.ldn Ann Bob --seed 3
0 solve g8.ldn --seconds 0.05
0 review e/ending-last-standing.ldn
0 export e/ending-loop.ldn x1.html
0 export e/rulebook.ldn x2.svg
2 export e/rulebook.ldn x3.zzz
1 validate named version-2 typed e
1 validate "my games/x"
1 fmt --check typed/no-numbers.ldn
0 fmt typed/no-numbers.ldn
0 play g4.ldn Ann --seed 1 --dice 3 < zzz|hint|help|moves|resign
0 play g5.ldn Ann Bob --seed 2 < S|undo|quit
0 puzzle 1 < zzz|hint|quit
0 puzzle --list --level 1
0 puzzle --level 1 --out x4.html
2 puzzle 99999
0 standings e/club-evening.ldn e/faulty.ldn g2.ldn e/rulebook.ldn
0 record g9.ldn Ann Bob < x s zzz|l||r|?|
0 record Ann Bob --path "x s l" --arrow r --dice 2 --left-over "" --left-over S
1 record Ann Bob --path zzz
0 find e --player Ann
0 find e --opening X --next-moves
1 find e --player zzz
2 find e --since zzz
0 round-robin t1 Ann Bob Cy --event zzz --quick
0 standings t1 --out x5.html
0 swiss t2 Ann Bob Cy
1 swiss t2
0 people
0 people {BOB}
0 people Bob --rename Cy
0 people
0 people Cy --remove
2 people Di --language zzz
0 keys
0 new g6.ldn Ann Bob --sealed --dice 4
0 show g6.ldn
1 move g6.ldn S
1 join g6.ldn --as Bob
0 join g6.ldn --as Ann
0 keys g6.ldn
0 new g7.ldn {WITH_BOB} {HANDS}
0 move g7.ldn S --as Ann --eml x6.eml
0 send g7.ldn --as Ann --open
0 setup --show
0 setup < Ann|ann@example.org|x7|n
2 setup --provider zzz
"""

BY_MAIL = f"""
@ set_up_an_account
0 setup --show
@ refuse ann@example.org
1 setup --test
0 games
0 new {WITH_BOB} {HANDS} --days 3
0 move bob S --send
@ reply zzz
0 fetch --send
0 games
@ reply 2.X
0 fetch --send
0 turn < try S|back|skip
0 turn < S|y
0 plan bob "4.S 5.X"
1 plan bob "4.DL 5.X"
0 plan bob
@ reply 4.S
0 fetch --send
0 plan bob --clear
0 remind bob
0 away 2
0 away --back
0 send bob --comment zzz
@ reply 6.X
0 fetch
@ reply undo
1 fetch
0 games
0 accept bob
1 accept bob
1 receive - < zzz
0 undo bob --send
0 end bob --resign --send
0 games --all
0 fetch --send
"""


def steps(script):
    """Each step's status, arguments and typed text."""
    for line in script.strip().splitlines():
        command, _, typed = line.partition(" < ")
        status, *arguments = shlex.split(command)
        yield status, arguments, typed.replace("|", "\n") + "\n" if typed else None


def _copy_games(source, folder):
    """Without the English of their comments, reasons and ids."""
    Path(folder).mkdir()
    for path in source.glob("*.ldn"):
        data = re.sub(rb"\{(?:[^}\\]|\\.)*\}", b"{zzz}", path.read_bytes())
        data = re.sub(rb'(?<=\[Cancelled ")[^"]*', b"zzz", data)
        data = re.sub(rb'(?<=\[Game ")[^"]*', lambda id: id[0].replace(b"-", b"") + b"1", data)
        Path(folder, path.name).write_bytes(data)


class Tour:
    """Runs in the current folder, and gathers all that was printed, mailed and written."""

    def __init__(self, user, language, office=None):
        self.user, self.office, self.environment = user, office, {"LINEDICE_LANGUAGE": language}
        self.printed, self.mails, self.pages, self.surprises = [], [], [], []

    def take(self, script):
        _copy_games(EXAMPLES, "e")
        for name in ("named", "typed", "version-2"):
            _copy_games(CASES / name, name)
        Path("my games/x").mkdir(parents=True)
        with mock.patch("webbrowser.open", self._browse):
            for status, arguments, typed in steps(script):
                if status == "@":
                    getattr(self, arguments[0])(*arguments[1:])
                else:
                    self._run(int(status), arguments, typed)
        self.mails += [path.read_bytes() for path in Path().glob("x*.eml")]
        self.pages += [path.read_bytes() for path in Path().glob("x*.[hs][tv]*")]
        return self

    def set_up_an_account(self):
        self.user = self.office.tool_user("Ann", "--games-folder", "my games")

    def refuse(self, address):
        self.office.smtp.refusals[address] = "550 zzz"

    def reply(self, text):
        letter = self.office.phones["bob@example.org"][-1]
        self.office.put("ann@example.org", post.reply("Bob", letter, text, quote=False))

    def _run(self, status, arguments, typed):
        result = self.user(*arguments, status=None, input=typed, env=self.environment)
        self.printed.append((f"{shlex.join(arguments)} {typed or ''}".strip(), result.output))
        if result.exit_code != status:
            self.surprises.append((result.exit_code, *self.printed[-1]))
        if self.office:
            self.mails += [raw for _, raw in self.office.smtp.queue]
            self.office.deliver()

    def _browse(self, url, *_where, **_how):
        self.pages.append(Path(url2pathname(urlsplit(url).path)).read_bytes())
        return True


HELP = "\n".join(f"0 help {name}" for name in NAMES)
