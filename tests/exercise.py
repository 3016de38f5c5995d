"""Put any bytes through a reader and all that follows it. Only a `LineDiceError` may come of it.

The fuzzers call these, and the tests call them on what the fuzzers have found.
"""

import json
import tempfile
from contextlib import suppress
from pathlib import Path

from linedice_cli import LineDiceError
from linedice_cli.club.members import members_csv, read_members
from linedice_cli.draw.screen import fault_lines, position
from linedice_cli.draw.view import View
from linedice_cli.games.names import Me
from linedice_cli.games.storage import check, parse
from linedice_cli.i18n import ENGLISH
from linedice_cli.mail.read.envelope import read_bytes, read_mail
from linedice_cli.mail.read.reply import Situation, desk_command, meaning_of
from linedice_cli.notation.decoding import decode
from linedice_cli.notation.record import write
from linedice_cli.notation.text import sections
from linedice_cli.postal.arrivals import Arrival, arrivals_in
from linedice_cli.postal.decide import decide_mail
from linedice_cli.postal.decisions import History
from linedice_cli.postal.letters import puzzle_answered
from linedice_cli.postal.parties import sender_of
from linedice_cli.postal.requests import Origin, requests_in
from linedice_cli.store.contacts import AddressBook
from tests.helpers import CASES, read

MY_COPY = read(CASES / "mail" / "local.ldn")


def read_as_records(data):
    """Each record's code. A valid one must be drawn, and read back as it was written."""
    try:
        text = decode(data)
    except LineDiceError as error:
        return [error.code]
    codes = []
    for section in sections(text):
        try:
            record = check(section)
        except LineDiceError as error:
            assert error.place and fault_lines(error)
            codes.append(error.code)
            continue
        assert write(parse(write(record))) == write(record)
        assert position(View(record.game))
        codes.append("valid")
    return codes


def read_as_mail(data):
    """What becomes of the mail in each game that it is about, were that Ann's copy."""
    arrivals = []
    with suppress(LineDiceError):
        envelope = (read_mail if len(data) % 8 else read_bytes)(data)
        desk_command(envelope)
        puzzle_answered(envelope)
        arrivals = list(arrivals_in(envelope))
    fates = []
    for arrival in arrivals:
        # What goes into the mail log must come back from it, and be text that it can hold.
        arrival = Arrival.restored(json.loads(json.dumps(arrival.stored())))
        envelope, mine = arrival.envelope, parse(MY_COPY)
        "".join([arrival.game or "", envelope.sender or "", *envelope.recipients]).encode()
        sender = sender_of(envelope.sender, None, mine.header, Me("Ann"), AddressBook())
        origin = Origin(sender, arrival.answers, is_handed_over=arrival.is_handed_over)
        situation = Situation(mine.game, "Bob", "de" if len(data) % 3 == 0 else "en", record=mine)
        requests = requests_in(arrival, origin, meaning_of(envelope, situation), mine)
        decision = decide_mail(origin, requests, mine, History(my_seat=0), 0)
        assert not decision.reason or ENGLISH(decision.reason) != decision.reason.id
        assert not decision.after or parse(write(decision.after))
        fates.append(decision.fate)
    return fates


def read_as_members(data):
    """The people in a spreadsheet, or None if it is refused. They must survive `people --csv`."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "members.csv")
        path.write_bytes(data)
        try:
            people = read_members(str(path)).people
        except LineDiceError as error:
            assert fault_lines(error) and all(map(ENGLISH, getattr(error, "faults", ())))
            return None
        path.write_bytes(members_csv(people).encode())
        assert read_members(str(path)).people == people
        return people
