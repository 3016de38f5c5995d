"""What a mail may change. Ann holds a game in which Bob is to lay die 8."""

import mailbox
import shutil
from pathlib import Path

import pytest

from linedice_cli import parse_game
from linedice_cli.games.storage import parse
from linedice_cli.mail.marks import answer_line
from linedice_cli.mail.read import mime, sources
from linedice_cli.notation.compare import position_of
from tests.helpers import CASES, read
from tests.mail.post import address_of, body_of, links_in, player, quoted, reply, tapped, written

MAIL = CASES / "mail"
LOCAL, AFTER = read(MAIL / "local.ldn"), read(MAIL / "after.ldn")
SUBJECT = "Re: Line Dice: Ann and Bob [k7m2q9xd]"


def continued(record, moves):
    game = parse_game(record)
    game.play(moves)
    return game.text()


@pytest.fixture
def receive(run):
    shutil.copy(MAIL / "local.ldn", "mine.ldn")

    def take(data, *flags, status=0):
        return run("receive", "-", "--as", "Ann", *flags, input=data, status=status)

    return take


@pytest.fixture
def sent(run, receive):
    run("send", "mine.ldn", "--eml", "turn.eml")
    return Path("turn.eml").read_bytes()


@pytest.mark.parametrize("path", sorted(MAIL.glob("*/*.eml")), ids=lambda path: path.stem)
def test_case(run, path):
    Path("games").mkdir()
    shutil.copy(MAIL / "local.ldn", "games/any name.ldn")
    kind, flags = path.parent.name, ("--into", "games", "--as", "Ann")
    first = run("receive", path, *flags, status=0 if kind == "take" else None)
    (now,) = (read(file) for file in Path("games").glob("[!.]*"))
    assert now in {"take": [AFTER], "either": [AFTER, LOCAL]}.get(kind, [LOCAL])
    run("receive", path, *flags, status=0 if kind == "take" else None)
    assert [read(file) for file in Path("games").glob("[!.]*")] == [now]
    if kind in ("ask", "either") and now == LOCAL:
        assert "event.it-says" in first.said and "concern.asked" in run("games", *flags).said
        run("move", "games/any name.ldn", "DL", "UL")
        run("receive", path, *flags, status=None)
        assert read("games/any name.ldn") == continued(AFTER, "UL")
        assert "concern.asked" not in run("games", *flags).said


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        (continued(AFTER, "UL"), "held.moves-for-me"),
        (LOCAL.replace("7.DR", "7.DL"), "copies.part-after"),
        (AFTER.replace("5S 2X", "4S 3X"), "copies.dice"),
        (AFTER.replace("ann@", "eve@"), "copies.addresses"),
        (AFTER.replace('"Bob"', '"Rob"'), "copies.players"),
        (AFTER.replace("1.X", '[Rules "bluff"] 1.X'), "copies.rules"),
        (AFTER.replace("1.X", '[Referee "bob@example.org"] 1.X'), "copies.referee"),
        (AFTER.replace("[Event", '[Days "3"] [Event'), "copies.time-limit"),
        (AFTER + continued(LOCAL, "S"), "held.copies-disagree"),
    ],
)
def test_held_mail_can_be_dropped_or_taken(run, receive, record, reason):
    assert reason in receive(written("Bob", record), status=1).said
    assert reason in run("games").said
    run("accept", "k7m2q9xd", "--reject")
    assert read("mine.ldn") == LOCAL and "concern.held" not in run("games").said
    run("accept", "mine", status=1)
    receive(written("Bob", record), status=1)
    run("accept", "mine.ldn")
    assert read("mine.ldn.bak") == LOCAL != read("mine.ldn")


def test_my_own_move_from_my_own_address(receive):
    receive(written("Ann", later := continued(AFTER, "UL")))
    assert read("mine.ldn") == later


def test_a_record_that_is_handed_over_needs_no_sender_but_cannot_move_for_me(run, receive):
    receive(continued(AFTER, "UL"), status=1)
    Path("from-bob.ldn").write_text(AFTER, encoding="utf-16")
    run("receive", "from-bob.ldn", "--as", "Ann")
    assert read("mine.ldn") == AFTER


def test_an_older_copy_changes_nothing_and_my_text_is_kept(receive):
    receive(written("Bob", AFTER.replace("Schön", "Sch?n").replace("8.DL", "8.DL {Hi}")))
    receive(written("Bob", LOCAL))
    assert read("mine.ldn") == AFTER.replace("8.DL", "8.DL {Hi}")


def test_an_invalid_record_is_refused_with_the_reason(receive):
    assert (
        "no-connection"
        in receive(written("Bob", AFTER.replace("8.DL", "8.UR") + quoted(LOCAL)), status=1).stderr
    )
    assert read("mine.ldn") == LOCAL


def test_an_unknown_game_is_saved_under_a_safe_name(receive):
    record = AFTER.replace("k7m2q9xd", "other").replace('"Ann"', '"../../Ann"')
    receive(written("Eve", record), status=1)
    for _ in range(2):
        receive(written("Bob", record))
    assert sorted(path.name for path in Path().glob("*.ldn")) == ["ann-bob.ldn", "mine.ldn"]


def test_games_without_an_id_are_not_saved_twice(receive):
    for record in (LOCAL, AFTER, LOCAL):
        receive(record.replace('[Game "k7m2q9xd"]\n', ""))
    assert [path.name for path in Path().glob("ann*")] == ["ann-bob.ldn"]
    assert "8.DL" in read("ann-bob.ldn")


def test_mail_adds_nothing_unless_i_take_part(run, receive):
    mail = written("Bob", AFTER)
    for flags in ([], ["--as", "Cy"]):
        assert "refused.not-my-game" in run("receive", "-", *flags, input=mail, status=1).said
    receive(mail)
    assert read("mine.ldn") == AFTER


def test_from_vouches_for_a_second_address_or_pasted_text(run, receive):
    mail = written("Work", "8.DL", SUBJECT)
    receive(mail, status=1)
    receive(mail, "--from", "Ann", status=1)
    receive("8.DL\n" + quoted(LOCAL), status=1)
    assert read("mine.ldn") == LOCAL
    for data in (mail, "down-left\n"):
        receive(data, "--from", "bob")
        assert read("mine.ldn") == AFTER
        run("undo", "mine.ldn")


@pytest.mark.parametrize(
    "sender",
    [
        '"bob@example.org" <eve@example.org>',
        "bob@",
        "=?utf-8?q?=3Cbob=40example.org=3E?= <eve@example.org>",
        "",
    ],
)
def test_only_the_address_counts(receive, sender):
    receive(f"From: {sender}\nMIME-Version: 1.0\nSubject: {SUBJECT}\n\n8.DL\n", status=1)
    assert read("mine.ldn") == LOCAL


@pytest.mark.parametrize("sender", ["BOB@Example.ORG", "Müller, Bob <bob@example.org>"])
def test_an_address_in_any_form(receive, sender):
    receive(f"From: {sender}\nSubject: {SUBJECT}\n\n8.DL\n".encode("cp1252"))
    assert read("mine.ldn") == AFTER


def test_a_shared_address_stands_for_the_player_to_move(receive):
    Path("mine.ldn").write_bytes(LOCAL.replace("bob@", "ann@").encode())
    receive(written("Ann", "DL", SUBJECT))
    assert "8.DL" in read("mine.ldn")


def test_a_mail_is_applied_once_also_after_an_undo(run, receive, sent):
    mail = reply("Bob", sent, "DL")
    receive(mail)
    run("undo", "mine.ldn")
    Path("mine.ldn").rename("renamed.ldn")
    receive(mail)
    assert read("renamed.ldn") == LOCAL


@pytest.mark.parametrize("style", ["quote", "thread", "link"])
def test_an_answer_is_tied_to_its_position(run, receive, sent, style):
    def answer():
        return (
            tapped("Bob", links_in(sent)[0])[1]
            if style == "link"
            else reply("Bob", sent, "S", quote=style == "quote")
        )

    run("undo", "mine.ldn")
    run("move", "mine.ldn", "DL")
    assert "refused.position-gone" in receive(answer(), status=1).said
    run("undo", "mine.ldn")
    run("move", "mine.ldn", "DR")
    receive(answer())
    run("move", "mine.ldn", "S")
    receive(answer())
    assert "refused.older-position" in receive(reply("Bob", sent, "X"), status=1).said
    assert read("mine.ldn") == continued(LOCAL, "S S")


def test_an_answer_to_a_position_ahead_is_kept(run, receive):
    ahead = position_of(parse(continued(AFTER, "UL")))
    assert "fate.early" in receive(written("Bob", f"10.S\n\n{answer_line(ahead)}", SUBJECT)).said
    assert "concern.early" in run("games").said
    receive(written("Bob", "8.DL", SUBJECT))
    run("move", "mine.ldn", "UL")
    receive(LOCAL)
    assert read("mine.ldn") == continued(AFTER, "UL S")


def test_a_move_that_comes_before_its_game(receive):
    receive(written("Bob", "8.DL", "Line Dice [later]"))
    receive(LOCAL.replace("k7m2q9xd", "later"))
    assert "8.DL" in read("ann-bob.ldn")


def test_relayed_entries_are_reported(run):
    run("new", "g.ldn", *map(player, ["Bob", "Cy", "Ann"]), "--no-hands")
    mail = written("Cy", "2.X\n\n" + quoted(continued(read("g.ldn"), "S")))
    result = run("receive", "-", "--as", "Ann", input=mail)
    assert "note.relayed" in result.said and "1.S 2.X" in read("g.ldn")


def test_a_challenge_and_a_move_are_one_answer(run):
    run("new", "g.ldn", *map(player, ["Cy", "Ann", "Bob"]), "--no-hands", "--bluff")
    run("move", "g.ldn", "UL", "UL=DL")
    run(
        "receive",
        "-",
        "--as",
        "Ann",
        input=written("Bob", "3.UR\nchallenge\n" + quoted(read("g.ldn"))),
    )
    assert "2.UL=DL challenge 3.UR" in read("g.ldn")


@pytest.mark.parametrize(
    ("text", "status", "reason"),
    [
        ("Thinking of DL", 0, "fate.asked"),
        ("8.UR", 1, "misfit.does-not-meet"),
        ("7.S", 1, "refused.die-laid"),
        ("10.S", 0, "ask.slip"),
    ],
)
def test_a_reply_that_plays_nothing_is_shown(receive, sent, text, status, reason):
    result = receive(reply("Bob", sent, text + "\n\x1b[2J"), status=status)
    assert f"| {text}" in result.output and reason in result.said and "\x1b" not in result.output
    assert read("mine.ldn") == LOCAL


@pytest.mark.parametrize(
    "header",
    [
        {"X_Autoreply": "yes"},
        {"X_Autorespond": "1"},
        {"Precedence": "auto_reply"},
        {"Auto_Submitted": "auto-generated"},
    ],
)
def test_automatic_mail_plays_no_typed_move_but_may_hold_a_record(receive, sent, header):
    assert "held.automatic-move" in receive(reply("Bob", sent, "8.DL", **header), status=1).said
    assert read("mine.ldn") == LOCAL
    receive(written("Bob", AFTER, **header))
    assert read("mine.ldn") == AFTER


def test_a_bounce(run, receive, sent):
    bounce = (
        b"From: MAILER-DAEMON@example.org\nSubject: Undelivered\n"
        b'Content-Type: multipart/report; report-type=delivery-status; boundary="b"\n\n'
        b"--b\n\n8.DL\n--b\nContent-Type: message/delivery-status\n\nReporting-MTA: dns; x\n\n"
        b"Final-Recipient: rfc822; bob@example.org\nAction: failed\n\n"
        b"--b\nContent-Type: message/rfc822\n\n" + sent + b"\n--b--\n"
    )
    assert "fate.bounced" not in receive(bounce.replace(b"failed", b"delayed")).said
    assert "fate.bounced" in receive(bounce).said
    assert address_of("Bob") in run("games").stdout and read("mine.ldn") == LOCAL


def test_an_invalid_or_doubled_copy_holds_the_mail(run, receive):
    shutil.copy("mine.ldn", "twin.ldn")
    assert "mine.ldn, twin.ldn" in receive(written("Bob", "8.DL", SUBJECT), status=1).stderr
    run("accept", "twin.ldn", "--as", "Ann")
    assert (read("mine.ldn"), read("twin.ldn")) == (LOCAL, AFTER)
    Path("twin.ldn").unlink()
    Path("mine.ldn").write_bytes(broken := LOCAL.replace("7.DR", "7.zz").encode())
    assert "mine.ldn:6" in receive(written("Bob", AFTER), status=1).stderr
    run("accept", "k7m2q9xd")
    assert (read("mine.ldn"), Path("mine.ldn.bak").read_bytes()) == (AFTER, broken)


@pytest.mark.parametrize("kind", [mailbox.mbox, mailbox.Maildir])
def test_one_bad_mail_does_not_stop_the_rest(run, receive, kind):
    box = kind("box")
    nested = "".join(
        f'Content-Type: multipart/mixed; boundary="b{n}"\n\n--b{n}\n' for n in range(999)
    )
    for raw in (
        written("Eve", "Buy now", "Offer"),
        nested.encode(),
        written("Bob", "From me\n\n8.DL", SUBJECT),
    ):
        box.add(raw)
    box.close()
    result = run("receive", "box", "--as", "Ann", status=1)
    assert "error[limit]" in result.stderr and "Buy" not in result.output
    assert read("mine.ldn") == AFTER


def test_a_mail_past_the_size_limit(receive, monkeypatch):
    for module in (mime, sources):
        monkeypatch.setattr(module, "MAIL_LIMIT", 100)
    assert "error[limit]" in receive(written("Bob", AFTER), status=1).stderr


def test_damaged_settings_and_memory_stop_no_game(run, receive):
    (run.home / "settings.json").write_text("{oops")
    (run.home / "mail.sqlite").write_bytes(b"not a database" * 100)
    assert "log.damaged" in receive(written("Bob", AFTER)).said
    assert "settings" in run("move", "mine.ldn", "UL").stderr


def test_a_home_that_cannot_be_written_stops_no_game(run, receive):
    run.home = Path("mine.ldn", "home").absolute()
    assert "log.unusable" in receive(written("Bob", AFTER)).said
    run("move", "mine.ldn", "UL", "--eml", "turn.eml")
    run("undo", "mine.ldn")
    assert read("mine.ldn") == AFTER


def test_once_set_up_i_move_for_others_only_with_as(run, receive):
    run("setup", "--name", "Annie", "--address", "ANN@example.org", "--games-folder", ".")
    assert "error[turn]" in run("move", "bob", "DL", status=1).stderr
    run("move", "mine", "DL", "--as", "Bob")
    run("move", "k7m2q9xd", "UL")
    run("new", "Annie", "Bob")
    assert "finding.several" in run("show", "bob", status=2).said
    assert run("games").said.index("games.your-turn") < run("games").said.index("games.their-turn")


def test_accept_does_not_go_back_to_an_older_quote(run, receive, sent):
    run("move", "mine.ldn", "DL", "UL")
    shutil.copy("mine.ldn", "twin.ldn")
    held = receive(reply("Bob", sent, "10.S"), status=1)
    assert "linedice accept mine.ldn --as Ann" in held.stderr
    assert "ask.slip" in run("accept", "mine.ldn").said
    assert read("mine.ldn") == continued(AFTER, "UL")
    receive(written("Bob", "10.S", SUBJECT), status=1)
    run("accept", "mine.ldn")
    assert read("mine.ldn") == continued(AFTER, "UL S")


@pytest.fixture
def bob(user):
    """Runs a command on Bob's copy, and returns the mail that it writes."""
    Path("bob").mkdir()
    shutil.copy(MAIL / "local.ldn", "bob/g.ldn")
    run = user()

    def mail(command, *words):
        run(command, "bob/g.ldn", *words, "--as", "Bob", "--eml", "bob/out.eml")
        return Path("bob/out.eml").read_bytes()

    return mail


def test_a_take_back_that_overtakes_its_move(receive, bob):
    move, take_back = bob("move", "DL"), bob("undo")
    receive(take_back)
    assert "nothing.overtaken" in receive(move).said
    assert read("mine.ldn") == LOCAL


def test_after_a_take_back_a_late_copy_is_ignored_but_the_move_can_be_made_again(run, receive, bob):
    move, copy, take_back, again = bob("move", "DL"), bob("send"), bob("undo"), bob("move", "DL")
    receive(move)
    receive(take_back, status=1)
    assert "note.no-longer-has" in run("accept", "mine").said
    receive(copy)
    assert read("mine.ldn") == LOCAL
    receive(again)
    assert read("mine.ldn") == AFTER


def test_a_take_back_lapses_when_its_sender_plays_on(run, receive, bob):
    receive(bob("move", "DL"))
    receive(bob("undo"), status=1)
    receive(bob("move", "DL"))
    assert "concern.held" not in run("games").said


def test_a_rejected_take_back_leaves_its_sender_without_the_position(run, receive, bob):
    receive(bob("move", "DL"))
    receive(bob("undo"), status=1)
    run("accept", "mine", "--reject")
    assert "concern.unsent" in run("games", "--as", "Ann").said


def test_a_move_below_an_unmarked_quote_of_our_own_mail(receive, sent):
    quote = f"From: Ann\nSent: Friday\n\n{body_of(sent)}"
    receive(written("Bob", f"From: Cy\nSent: Friday\n\nSee below\n\n{quote}\n8.S"))
    assert read("mine.ldn") == LOCAL
    receive(written("Bob", f"{quote}\n8.DL"))
    assert read("mine.ldn") == AFTER


@pytest.mark.parametrize("link", [" <ann@example.org>", "<https://gateway.example/?url=x>"])
def test_a_rewritten_address_in_the_quote(receive, link):
    receive(
        written("Bob", "DL\n" + quoted(LOCAL.replace("ann@example.org", f"ann@example.org{link}")))
    )
    assert read("mine.ldn") == AFTER


def test_a_tag_that_a_gateway_adds_to_the_subject(receive):
    receive(written("Bob", "DL", f"{SUBJECT} [EXT]"))
    assert read("mine.ldn") == AFTER


def test_a_shared_address_does_not_play_one_move_for_two(run):
    run("new", "g.ldn", player("Bob"), "Cy <bob@example.org>", player("Ann"), "--no-hands")
    mail = written("Bob", "X\n" + quoted(continued(read("g.ldn"), "X")))
    run("receive", "-", "--as", "Ann", input=mail, status=1)
    assert parse_game(read("g.ldn")).entries() == ["1.X"]


def test_what_a_player_writes_is_shown_also_out_of_turn(receive, sent):
    assert "| Ha!" in receive(reply("Bob", sent, "DL\n\nHa!")).output
    assert "| Well played" in receive(reply("Bob", sent, "Well played")).output


def test_a_file_that_is_not_text(receive):
    assert ".eml" in receive(b"\xd0\xcf\x11\xe0" + bytes(99), status=1).stderr


def test_a_reply_can_ask_for_a_take_back(run, receive, sent):
    receive(reply("Bob", sent, "DL"))
    assert "held.take-back" in receive(reply("Bob", sent, "zurück"), status=1).said
    run("accept", "mine")
    assert read("mine.ldn") == LOCAL and "concern.unsent" in run("games").said


def test_a_late_take_back_does_not_hit_the_next_move(run, receive, sent, bob):
    typed, move, from_a_tool = reply("Bob", sent, "undo"), bob("move", "DL"), bob("undo")
    receive(move)
    run("move", "mine.ldn", "UL")
    receive(written("Bob", "10.S", SUBJECT))
    for mail in (typed, from_a_tool):
        assert "nothing.take-back-lapsed" in receive(mail).said
    run("accept", "mine", status=1)
    assert read("mine.ldn") == continued(AFTER, "UL S")


def test_a_held_take_back_lapses_when_i_play_on(run, receive, sent):
    receive(reply("Bob", sent, "DL"))
    receive(reply("Bob", sent, "undo"), status=1)
    run("move", "mine.ldn", "UL")
    assert "nothing.take-back-lapsed" in run("accept", "mine").said
    assert read("mine.ldn") == continued(AFTER, "UL")


def test_accept_overrules_only_what_it_has_told(run, receive):
    receive(written("Work", continued(AFTER, "UL")), status=1)
    assert "held.moves-for-me" in run("accept", "mine", status=1).said
    assert read("mine.ldn") == LOCAL


def test_another_address_is_held_and_can_be_remembered(run, receive, sent):
    assert "held.unknown-address" in receive(reply("Work", sent, "DL"), status=1).said
    assert "linedice people 'Bob <work@example.org>'" in run("accept", "mine").stdout
    run("move", "mine.ldn", "UL")
    receive(written("Work", "10.S", SUBJECT), status=1)
    run("accept", "mine", "--remember")
    run("move", "mine.ldn", "X")
    receive(written("Work", "12.X", SUBJECT))
    assert read("mine.ldn") == continued(AFTER, "UL S X X")


def test_gmails_spellings_and_an_idna_domain_are_one_address(receive):
    for name, address, sender in (
        ("one", "b.ob@gmail.com", "BOB@googlemail.com"),
        ("two", "bob@straße.example", "bob@xn--strae-oqa.example"),
    ):
        game = LOCAL.replace("bob@example.org", address).replace("k7m2q9xd", name)
        Path("mine.ldn").write_bytes(game.encode())
        subject = f"Line Dice [{name}]"
        receive(f"From: bob@strasse.example\nSubject: {subject}\n\n8.S\n", status=1)
        receive(f"From: {sender}\nSubject: {subject}\n\n8.DL\n")
        assert "8.DL" in read("mine.ldn")


def test_other_tags_are_reported_and_mine_kept(receive):
    assert "note.tags-differ" in receive(written("Bob", AFTER.replace("Café", "Bar"))).said
    assert read("mine.ldn") == AFTER


def test_a_resignation_that_crosses_a_move_ends_both_copies_alike(run, user):
    run("new", "g.ldn", player("Ann"), player("Bob"), "--no-hands")
    Path("bob").mkdir()
    shutil.copy("g.ldn", "bob/g.ldn")
    bob = user()
    run("move", "g.ldn", "S", "--as", "Ann", "--eml", "move.eml")
    bob("end", "bob/g.ldn", "--resign", "--as", "Bob", "--eml", "resign.eml")
    assert "note.crossed" in run("receive", "resign.eml").said
    bob("receive", "move.eml", "--into", "bob")
    assert read("g.ldn") == read("bob/g.ldn") and "1.S resign" in read("g.ldn")


def test_a_note_reaches_another_linedice(run, receive, bob):
    assert "Back on Monday" in receive(bob("send", "--comment", "Back on Monday")).stdout


def test_two_moves_can_be_taken_back_at_once(run, receive, user):
    Path("bob").mkdir()
    Path("bob/g.ldn").write_bytes(AFTER.encode())
    bob = user()
    run("move", "mine.ldn", "DL")
    bob("send", "bob/g.ldn", "--as", "Bob", "--eml", "bob/out.eml")
    bob("undo", "bob/g.ldn")
    bob("undo", "bob/g.ldn", "--eml", "bob/out.eml")
    assert (
        "7.DR (down-right) and 8.DL" in receive(Path("bob/out.eml").read_bytes(), status=1).stderr
    )


def test_i_am_remembered_when_i_resign_and_warned_when_i_move_for_another(run, receive):
    receive(LOCAL)
    assert "concern.moved-for" in run("move", "mine.ldn", "DL").said
    run("move", "mine.ldn", "UL")
    run("end", "mine.ldn", "--resign")
    assert 'resign "Ann"' in read("mine.ldn")


def test_pasted_text_that_is_not_sure_is_shown(receive):
    result = receive("dunno", "--from", "Bob")
    assert "fate.asked" in result.said and "| dunno" in result.stdout
