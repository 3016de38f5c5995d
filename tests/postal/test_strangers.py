"""What strangers and relays can and cannot make me do."""

from pathlib import Path

import pytest

from linedice_cli import parse_game
from linedice_cli.postal import route
from tests.helpers import read
from tests.mail.post import address_of, game_file, moves, player, reply, written

ANN = address_of("Ann")


def invitation(game, other="Eve"):
    seats = "".join(
        f'[Player "{n}" "{address_of(n)}"]' for n in dict.fromkeys(["Eve", "Ann", other])
    )
    return f'[LineDice 1][Game "{game}"]{seats} S [Next "Ann"]\n'


def files_of(user):
    return list(Path(user.home, "games").glob("*.ldn"))


def test_a_referee_takes_no_move_at_second_hand(office):
    referee = office.tool_user("Ref")
    referee("new", player("Ann"), player("Bob"), "--no-hands", "--referee", address_of("Ref"))
    game = parse_game(read(game_file(referee)))
    game.play("1.S resign")
    office.put(address_of("Ref"), written("Ann", game.text()))
    assert "held.resigns-for-another" in referee("fetch", "--send", status=1).said
    assert moves(referee) == ""


def test_an_invitation_captures_no_word_and_causes_no_mail(ann, office):
    office.put(ANN, written("Eve", invitation("bob", "Bob")))
    assert "note.invitation" in ann("fetch", "--send").said and not office.smtp.queue
    assert "games.invitations" in ann("games").said
    assert "Bob laid 2.X" in ann("move", "bob", "X", "--as", "Bob").stdout
    assert "eve" not in ann("people").stdout
    (ann.home / "mail.sqlite").unlink()
    ann("fetch", "--send")
    assert not office.letters("Eve") and "games.invitations" in ann("games").said


def test_an_invitation_is_taken_by_accept_or_a_move_or_dropped(ann, office):
    for game in "abc":
        office.put(ANN, written("Eve", invitation(game)))
    ann("fetch")
    ann("accept", "a")
    ann("move", "b", "X")
    ann("accept", "c", "--reject")
    assert "games.invitations" not in ann("games").said and len(files_of(ann)) == 3
    assert address_of("Eve") in ann("people").stdout
    ann("fetch", "--send")
    assert len(office.letters("Eve")) == 1


@pytest.mark.long
def test_one_mail_cannot_fill_my_folder(ann, office, monkeypatch):
    monkeypatch.setattr(route, "MOST_INVITATIONS", 30)
    for batch, files in (("a", 21), ("b", 31), ("c", 31)):
        records = "".join(invitation(f"{batch}{n}", f"Victim{n}") for n in range(300))
        office.put(ANN, written("Eve", records))
        assert "refused.too-many-games" in ann("fetch", "--send", status=1).said
        assert len(files_of(ann)) == files and not office.smtp.queue


def test_a_game_from_somebody_i_know_is_no_invitation(ann, office):
    ann("people", player("Eve"))
    office.put(ANN, written("Eve", invitation("x")))
    assert "note.new-game" in ann("fetch").said


def test_an_unknown_address_is_not_answered_and_counts_once_it_is_known(ann, office):
    office.put(ANN, reply("Work", ann.sent, "X"))
    ann("fetch", "--send", status=1)
    assert moves(ann) == "S" and not office.smtp.queue
    ann("people", f"Bob <{address_of('Work')}>")
    ann("fetch")
    assert moves(ann) == "S X"


def test_a_finished_game_from_a_stranger_is_listed_as_an_invitation(ann, office):
    office.put(
        ANN, written("Eve", invitation("x").replace('[Next "Ann"]', 'resign [Winner "Eve"]'))
    )
    ann("fetch")
    assert "concern.invitation" in ann("games").said
