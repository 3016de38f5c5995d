"""Mailboxes and folders of mail."""

import io
import mailbox
import sys

import pytest

from linedice_cli.mail.read.sources import sources


def store(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(name.encode())


def test_a_folder_of_maildirs_is_read_in_the_order_of_arrival(tmp_path):
    wanted = [
        "home/INBOX/cur/1700000000.1_9.host,U=9;2,S",
        "home/INBOX/new/1700000000.1_10.host,U=10",
        "home/INBOX/.Games/new/1700000001.1_1.host",
        "work/Junk/cur/1700000002.1_1.host;2,",
        "saved.eml",
    ]
    others = [
        "home/INBOX/tmp/1700000003.1",
        "home/INBOX/.mbsyncstate",
        "home/INBOX/cur/1700000004.1;2,DS",
        "home/Drafts/cur/1700000005.1",
        "home/Entw&APw-rfe/cur/1700000006.1",
        "work/notes.txt",
    ]
    store(tmp_path, *others, *reversed(wanted))
    assert [(one.data.decode(), one.is_mail) for one in sources(str(tmp_path))] == [
        (name, True) for name in wanted
    ]


@pytest.mark.parametrize("is_piped", [False, True])
def test_an_mbox_gives_its_mails_as_they_were(tmp_path, monkeypatch, is_piped):
    mails = [b"Subject: a\n\n8.DL\nFrom Bob\n", b"Subject: b\n\n> quoted\n"]
    box = mailbox.mbox(path := tmp_path / "mbox")
    for mail in mails:
        box.add(mail)
    box.close()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    assert [one.data for one in sources("-" if is_piped else str(path))] == mails
