"""Fetching through real servers, and all that can go wrong on the way."""

import shutil
import signal
import socket
import sys
from pathlib import Path

import pexpect
import pytest
from imapclient import IMAPClient

from linedice_cli.games import storage
from linedice_cli.mail.transport import imap
from linedice_cli.postal import apply
from linedice_cli.store.db import Database
from tests.mail.post import address_of, body_of, moves, player, record_of, reply, terminal, written
from tests.servers import HOST, free_port

ANN, BOB = address_of("Ann"), address_of("Bob")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--password-command", "echo wrong"], "refused the password"),
        (["--password-command", r"printf 'wr\303\266ng'"], "refused the password"),
        (["--password-command", "exit 3"], "failed with status 3"),
        (["--ca-file", ""], "is not trusted"),
        (["--smtp", "CLOSED", "--imap", "CLOSED"], "refuses the connection"),
    ],
)
def test_each_fault_gets_one_line(ann, flags, words):
    closed = f"{HOST}:{free_port()}"
    ann("setup", "--no-test", *(closed if flag == "CLOSED" else flag for flag in flags))
    for command in (["fetch"], ["send", "bob"]):
        said = " ".join(ann(*command, status=1).stderr.split())
        assert words in said and said.count("error[") == 1


def test_fetch_leaves_the_mailbox_alone_and_downloads_only_game_mail(ann, office, monkeypatch):
    for number in range(5):
        office.put(ANN, written("Eve", "2.S", f"News {number}"))
    office.put(ANN, written("Bob", "See you at lunch", "Lunch"))
    office.put(ANN, reply("Bob", ann.sent, "X"))
    downloads = []
    download = imap._Folder._download
    monkeypatch.setattr(
        imap._Folder, "_download", lambda *given: downloads.append(1) or download(*given)
    )
    assert "Lunch" not in ann("fetch").output
    assert ann("fetch").stdout == "Nothing new.\n"
    assert (moves(ann), len(downloads)) == ("S X", 2)
    with office.imap.connect() as client:
        client.select_folder(ann.folder, readonly=True)
        flags = client.get_flags(client.search("ALL"))
    assert [set(one) - {b"\\Recent"} for one in flags.values()] == [set()] * 7


def test_old_game_mail_is_found_below_much_other_mail(ann, office):
    office.put(ANN, reply("Bob", ann.sent, "X"))
    office.imap.admin.multiappend(ann.folder, [written("Eve", "Hello", "News")] * 210)
    ann("fetch")
    assert moves(ann) == "S X"


@pytest.mark.parametrize(("folder", "is_junk"), [("Junk", True), ("Archive", False)])
def test_a_move_is_found_wherever_it_lands(ann, office, folder, is_junk):
    with office.imap.extra_folder(folder):
        office.imap.admin.append(folder, mail := reply("Bob", ann.sent, "X"))
        assert ("note.in-junk" in ann("fetch").said) == is_junk
        ann("undo", "bob")
        office.put(ANN, mail)
        assert ann("fetch").stdout == "Nothing new.\n"
    assert moves(ann) == "S"


def test_a_changed_uidvalidity(ann, office):
    first = reply("Bob", ann.sent, "X")
    for raw in (written("Eve", "Hello", "News"), written("Eve", "Hello", "News"), first):
        office.put(ANN, raw)
    ann("fetch")
    ann("undo", "bob")
    office.imap.admin.delete_folder(ann.folder)
    office.imap.admin.create_folder(ann.folder)
    office.put(ANN, first)
    office.put(ANN, reply("Bob", ann.sent, "S"))
    ann("fetch")
    assert moves(ann) == "S S"


def test_a_lost_connection_loses_nothing(ann, office, monkeypatch):
    office.put(ANN, reply("Bob", ann.sent, "X"))
    fetch = IMAPClient.fetch

    def cut_off(client, uids, parts):
        if "BODY.PEEK[]" in parts:
            client.socket().shutdown(socket.SHUT_RDWR)
        return fetch(client, uids, parts)

    with monkeypatch.context() as patch:
        patch.setattr(IMAPClient, "fetch", cut_off)
        assert "connection" in ann("fetch", status=1).stderr
    ann("fetch")
    assert moves(ann) == "S X"


@pytest.mark.parametrize("step", ["saving", "noting", "fetched", "cursors"])
def test_a_kill_at_any_step_plays_a_move_exactly_once(ann, office, monkeypatch, step):
    # Tied to no position, so only the mail log can keep it from being played twice.
    office.put(ANN, written("Bob", "X", f"Line Dice [{record_of(ann).header.id}]"))
    put = Database.put
    owner, name, kill = {
        "saving": (storage.files, "rewrite", lambda *_: sys.exit(9)),
        "noting": (apply, "_note_change", lambda *_, **__: sys.exit(9)),
    }.get(step, (Database, "put", lambda d, t, row: sys.exit(9) if t == step else put(d, t, row)))
    with monkeypatch.context() as patch:
        patch.setattr(owner, name, kill)
        ann("fetch", status=9)
    if moves(ann) == "S":
        ann("fetch")
    ann("move", "bob", "S")
    ann("fetch")
    assert moves(ann) == "S X S"


def test_fetch_takes_no_game_of_other_people(ann, office):
    record = f'[LineDice 1][Game "x"][Player "Bob" "{BOB}"][Player "Cy"][Next "Bob"]'
    office.put(ANN, written("Bob", record))
    assert ann("fetch").stdout == "Nothing new.\n"


def test_an_invitation_is_found_once_my_address_is_set_up(ann, office):
    record = (
        f'[LineDice 1][Game "x"][Player "Cy" "{BOB}"][Player "Di" "work@example.org"][Next "Cy"]'
    )
    office.put(ANN, written("Bob", record))
    ann("fetch")
    ann("setup", "--address", ANN, "--address", "work@example.org", "--no-test")
    assert "note.new-game" in ann("fetch").said


def test_a_move_that_names_no_game_counts_only_with_its_number(ann, office):
    office.put(ANN, written("Bob", "X", "my move"))
    assert "| X" in ann("fetch", "--send").stdout
    assert moves(ann) == "S" and "which game" in " ".join(body_of(*office.letters("Bob")).split())
    office.put(ANN, written("Bob", "I play 2.X", "my move"))
    ann("fetch")
    assert moves(ann) == "S X"


def test_a_numbered_move_is_asked_about_if_two_games_wait(ann, office):
    ann("new", player("Bob"), "Ann", "--send")
    office.letters("Bob")
    office.put(ANN, written("Bob", "2.X", "my move"))
    assert ann("fetch", "--send").said.count("fate.asked") == 2 == len(office.letters("Bob"))


def test_a_copied_home_works_elsewhere(ann, office, user):
    office.put(ANN, reply("Bob", ann.sent, "X"))
    ann("fetch")
    ann("undo", "bob")
    moved = user()
    shutil.copytree(ann.home, moved.home, dirs_exist_ok=True)
    office.put(ANN, reply("Bob", ann.sent, "S"))
    moved("fetch")
    assert (moves(ann), moves(moved)) == ("S", "S S")


def test_move_asks_first_on_a_terminal(ann, office):
    ann("move", "bob", "X", "--as", "Bob")
    for answer, played, sent in (("n", "S X", 0), ("y", "S X S", 1)):
        child = terminal(ann, "move", "bob", "S", "--send")
        child.expect(r"next die.*send it\?")
        child.sendline(answer)
        child.expect(pexpect.EOF)
        assert (moves(ann), office.deliver()) == (played, sent)


def test_watch_keeps_running(ann, office):
    child = terminal(ann, "fetch", "--send", "--watch", "--every", "0.2")
    child.expect("Watching")
    office.put(ANN, reply("Bob", ann.sent, "X"))
    child.expect("Your turn")
    ann("move", "bob", "S")
    child.expect("sent to Bob")
    child.kill(signal.SIGINT)
    child.expect("Stopped")
    assert moves(ann) == "S X S"


def test_remind(ann, office):
    assert "remind.nobody" in ann("remind", "--days", 2).said
    ann("remind")
    assert [(to, b"A reminder" in raw) for to, raw in office.smtp.queue] == [(BOB, True)]
    assert "remind.nobody" in ann("remind").said
    assert "letter.you.reminder" in ann("remind", "bob").said


def test_a_local_sendmail(run):
    Path("sendmail").write_text('#!/bin/sh\necho "$@" > arguments; cat > message\n')
    Path("sendmail").chmod(0o755)
    run("setup", "--name", "Ann", "--address", ANN, "--sendmail", "./sendmail")
    run("new", "Ann", player("Bob"), "--send")
    assert Path("arguments").read_text() == f"-i -f {ANN} -- {BOB}\n"
    assert "[LineDice 1]" in Path("message").read_text()
