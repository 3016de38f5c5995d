"""Sealed games, passed from hand to hand as one file."""

import hashlib
import json
import random
import re
import shutil
import subprocess
import sys
import textwrap
from collections import Counter
from pathlib import Path

import pytest

from linedice_cli import LineDiceError
from linedice_cli.games.storage import parse
from linedice_cli.notation.parsed import Header, Seal
from linedice_cli.notation.record import write
from linedice_cli.rules.game import Player, Setup
from linedice_cli.seal.deal import Deal, deal_in
from linedice_cli.seal.signatures import join_statement, sign, statement
from linedice_cli.store import keys
from tests.helpers import EXAMPLES, NAMES, ROOT, json_lines, read
from tests.mail.post import player, quoted, written

EXAMPLE = read(EXAMPLES / "sealed.ldn")


class Table:
    def __init__(self, user, count=2, *flags, users=None):
        self.users = users or {name: user() for name in NAMES[:count]}
        self.ann, self.bob = self.users["Ann"], self.users["Bob"]
        Path("g.ldn").unlink(missing_ok=True)
        self.ann("new", "g.ldn", *map(player, NAMES[:count]), "--sealed", *flags)

    def facts(self):
        return json_lines(self.ann("validate", "--json", "g.ldn").stdout)[0]

    def step(self, *flags):
        facts = self.facts()
        user = self.users[facts["next"]]
        if facts["status"] == "dealing":
            user("join", "g.ldn")
        else:
            user("move", "g.ldn", (facts["legal"] or ["out"])[0], *flags)
        return facts["next"]

    def deal(self):
        joins = []
        while self.facts()["status"] == "dealing":
            joins.append(self.step())
        return joins


def put(text):
    Path("g.ldn").write_bytes(text.encode())


def signed_form(text):
    record = parse(text)
    deal = deal_in(record.header)
    return (
        record.header.setup,
        [statement(deal, record, rank) for rank in range(len(deal.keys))],
        deal.signatures,
    )


@pytest.mark.parametrize("count", [2, 3, 5, 6])
def test_everybody_joins_at_most_twice_and_plays_to_the_end(user, count):
    table = Table(user, count, "--shuffle", "--dice", 3)
    assert table.facts().items() >= {"status": "dealing", "sealed": True, "legal": []}.items()
    assert "seal.not-dealt" in table.ann("move", "g.ldn", "S", status=1).said
    assert table.deal() == NAMES[:count] + NAMES[: count - 1]
    while table.facts()["status"] == "playing":
        table.step("--comment", "Hm")
    assert read("g.ldn").count("[SealSignature") == count
    assert ("[Start" in read("g.ldn")) == (count == 5)


@pytest.mark.parametrize(
    "flags", [["--seed", "1"], ["--hand", "S"], ["--start", "X"], ["--no-hands"]]
)
def test_nobody_picks_the_roll(run, flags):
    run("new", "Ann", "Bob", "--sealed", *flags, status=2)


def test_a_repeated_join_writes_the_same_or_is_refused(user):
    table = Table(user)
    fresh = read("g.ldn")
    table.step()
    committed = read("g.ldn")
    table.ann("join", "g.ldn", status=1)
    table.ann("undo", "g.ldn", status=1)
    put(fresh)
    table.step()
    assert read("g.ldn") == committed
    put(fresh.replace("[Date", '[Mood "x"][Date'))
    assert "join.other-copy" in table.ann("join", "g.ldn", status=1).said

    put(committed)
    table.step()
    put(fresh)
    user()("join", "g.ldn")
    assert "join.other-copy" in table.bob("join", "g.ldn", status=1).said


def test_a_commitment_replaced_after_a_reveal_is_refused(user, monkeypatch):
    table = Table(user)
    table.step()
    table.step()
    monkeypatch.setenv("LINEDICE_HOME", str(table.ann.home))
    record = parse(read("g.ldn"))
    deal, secret = deal_in(record.header), "ab" * 32
    deal = deal._replace(
        commits=[deal.commitment(deal.keys[0], secret), deal.commits[1]],
        secrets=[*deal.secrets, secret],
    )
    deal.signatures[0] = sign(keys.my_key(), join_statement(deal, 0))
    record = type(record)(deal.written())
    with pytest.raises(LineDiceError, match="Bob's signature"):
        parse(write(record))


def test_moves_and_take_backs_need_the_players_own_key(user):
    table = Table(user, 2, "--bluff")
    table.deal()
    for _ in range(3):
        before, facts = read("g.ldn"), table.facts()
        mover = table.users[facts["next"]]
        other = table.bob if mover is table.ann else table.ann
        assert "error[seal]" in other("move", "g.ldn", "resign", status=1).stderr
        table.step("--comment", "mine")
        other("undo", "g.ldn", status=1)
        other("move", "g.ldn", "{yours}", "resign", status=1)
        mover("undo", "g.ldn")
        assert read("g.ldn") == before
        table.step()


def test_a_lost_key_or_secret(user):
    table = Table(user)
    table.step()
    table.step()
    key = table.ann.home / "keys" / "my-key.json"
    (secret,) = key.parent.glob("deal-*")
    assert [path.stat().st_mode & 0o077 for path in (key, secret, key.parent)] == [0, 0, 0]
    for path in (secret, key):
        path.rename("aside")
        message = table.ann("join", "g.ldn", status=1).stderr
        assert str(path) in message and "--rematch" in message and not path.exists()
        Path("aside").rename(path)
    key.write_text("{")
    assert "keys.damaged" in table.ann("join", "g.ldn", status=1).said


def test_no_commitment_is_written_unless_its_secret_is_stored(user):
    table = Table(user)
    before = read("g.ldn")
    (table.ann.home / "keys" / Path(keys.deal_path(table.facts()["game"])).name).mkdir(parents=True)
    table.ann("join", "g.ldn", status=2)
    assert read("g.ldn") == before


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("Bob", "Rob"),
        lambda text: text.replace("bob@", "eve@"),
        lambda text: re.sub(r'(org" )[^]]*', r"\g<1>4S", text),
        lambda text: text.replace("[Next", "resign [Next"),
        lambda text: text.replace("[Next", "{Hi} [Next"),
        lambda text: text.replace("[SealedDeal", '[Rules "covered"][SealedDeal'),
        lambda text: text.replace("{", "{<http://evil.example> "),
        lambda text: re.sub(r"\[SealSignature 2.*", "", text),
        lambda text: re.sub(r"\[SealedDeal.*", "", text),
    ],
)
def test_tampering_is_a_fault_of_the_seal(change):
    with pytest.raises(LineDiceError) as caught:
        parse(change(EXAMPLE))
    assert caught.value.code == "seal"


@pytest.mark.long
def test_changing_any_one_token_breaks_the_record_or_changes_nothing_signed(user):
    table = Table(user, 3, "--shuffle", "--bluff", "--event", "Cup")
    chance, records = random.Random(1), [EXAMPLE]
    for _ in range(8):
        table.step("--comment", "good luck")
        records.append(read("g.ldn"))
    for text in records[::2]:
        original, tokens = signed_form(text), list(re.finditer(r"\w+|\S", text))
        for token in tokens:
            word = token[0]
            changed = word[:-1] + chance.choice("0123456789abcdefSX")
            for new in ("", f"{word} {word}", changed, word.swapcase(), chance.choice(tokens)[0]):
                try:
                    form = signed_form(text[: token.start()] + new + text[token.end() :])
                except LineDiceError:
                    continue
                assert form == original, (word, new)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: textwrap.fill(text, 30),
        lambda text: re.sub(r"\w+@example.org", r"\g<0><mailto:\g<0>>", text),
        lambda text: re.sub(r'"([^"]*)"', r"„\1“", text).replace(" ", "\u00a0"),
        lambda text: re.sub(r"\[\w+|\d\.[A-Z-]+", lambda found: found[0].lower(), text),
        lambda text: text.replace("é", "e\u0301"),
    ],
)
def test_signatures_cover_meaning_and_not_bytes(run, change):
    assert change(EXAMPLE) != EXAMPLE
    put(change(EXAMPLE))
    run("fmt", "g.ldn")
    assert signed_form(read("g.ldn")) == signed_form(EXAMPLE)


def test_a_quoted_record_keeps_its_seal(run):
    run("receive", "-", input=written("Bob", quoted(quoted(textwrap.fill(EXAMPLE, 40)))))
    assert signed_form(read("ann-bob.ldn")) == signed_form(EXAMPLE)


def test_faces_and_seats_are_uniform():
    chance = random.Random(1)
    players = [Player(name) for name in NAMES[:5]]
    header = Header(Setup(tuple(players)), "g")
    faces, starts, seats = Counter(), Counter(), Counter()
    for _ in range(6000):
        secrets = [chance.randbytes(32).hex() for _ in players]
        setup = Deal(header, Seal(7, True), players, [], [], secrets, []).rolled()
        faces.update({face: sum(p.hand[face] for p in setup.players) for face in range(6)})
        starts[setup.start] += 1
        seats[tuple(p.name for p in setup.players)] += 1
    # Chi-squared, against the value that chance passes once in a thousand.
    for counts, kinds, limit in ((faces, 6, 20.5), (starts, 6, 20.5), (seats, 120, 172.4)):
        expected = counts.total() / kinds
        assert len(counts) == kinds
        assert sum((count - expected) ** 2 / expected for count in counts.values()) < limit


def by_the_documented_method(text):
    """docs/sealed.md, followed with nothing of the product."""

    def tags(kind):
        return [v.replace(" ", "") for v in re.findall(rf'\[Seal{kind} \d "\w+" "([^"]*)"', text)]

    addresses = dict(re.findall(r'\[Player "(\w+)" "([^"]*)"', text))
    names = re.findall(r'\[SealKey \d "(\w+)"', text)
    size, shuffle = re.search(r"\[SealedDeal (\d+)( shuffle)?", text).groups()
    plain = {name.lower(): value for name, value in re.findall(r'\[(\w+) "([^"]*)"]', text)}
    game, rules = plain.pop("game"), plain.pop("rules", "").split()
    others = sorted([k, v] for k, v in plain.items() if k not in ("next", "winner"))
    terms = [
        game,
        [[name, addresses[name]] for name in names],
        rules,
        int(size),
        bool(shuffle),
        others,
    ]
    secrets = tags("Secret")
    material = ["linedice seal 1", "roll", terms, tags("Key"), secrets[-1:] + secrets[:-1]]
    seed = hashlib.sha256(json.dumps(material, separators=(",", ":")).encode()).digest()
    stream = iter(b"".join(hashlib.sha256(seed + n.to_bytes(4)).digest() for n in range(9)))

    def draw(limit):
        return next(byte for byte in stream if byte < 256 - 256 % limit) % limit

    seats = [names.pop(draw(len(names)) if shuffle else 0) for _ in range(len(names))]
    faces = ["S", "X", "UL", "UR", "DL", "DR"]
    lines = []
    for name in seats:
        roll = [faces[draw(6)] for _ in range(int(size))]
        hand = " ".join(f"{roll.count(face)}{face}" for face in faces if face in roll)
        lines.append(f'[Player "{name}" "{addresses[name]}" {hand}]')
    return seed.hex(), "\n".join(lines + [f"[Start {faces[draw(6)]}]"] * (len(seats) == 5))


def test_the_documented_method_gives_the_same_hands(user):
    Table(user, 5, "--shuffle", "--covered", "--event", "Café").deal()
    for text in (read("g.ldn"), EXAMPLE):
        seed, lines = by_the_documented_method(text)
        assert lines in text
    assert seed in read(ROOT / "docs" / "sealed.md")


def test_by_mail_a_stripped_seal_or_another_key_is_held_and_a_typed_move_refused(user):
    table = Table(user)
    fresh = read("g.ldn")

    def receive(text, status, sender="Ann"):
        return table.bob(
            "receive",
            "-",
            "--as",
            "Bob",
            "--into",
            "bobs",
            input=written(sender, text),
            status=status,
        ).output

    table.step()
    receive(committed := read("g.ldn"), 0)
    user()("join", "g.ldn")
    assert "not yours" in receive(read("g.ldn"), 1)
    put(committed)
    table.deal()
    table.step()
    table.step()
    receive(dealt := read("g.ldn"), 0)
    assert read("bobs/ann-bob.ldn") == dealt
    assert "their seals" in receive(re.sub(r"\[Seal.*", "", dealt), 1)
    assert "sealed" in receive("resign\n" + quoted(dealt), 1)
    receive(fresh, 0)
    assert read("bobs/ann-bob.ldn") == dealt


def test_a_new_key_for_a_known_address_is_held_until_accepted(user):
    bob = user()
    for status in (0, 1):
        table = Table(user, users={"Ann": user(), "Bob": bob})
        table.step()
        fingerprint = table.ann("keys").stdout.split()[0]
        bob(
            "receive",
            "-",
            "--as",
            "Bob",
            "--into",
            "bobs",
            input=written("Ann", read("g.ldn")),
            status=status,
        )
        assert (fingerprint in bob("keys").stdout) == (status == 0)
    assert fingerprint in bob("games", "--into", "bobs").stdout
    bob("accept", table.facts()["game"], "--into", "bobs")
    assert fingerprint in bob("keys").stdout and len(list(Path("bobs").iterdir())) == 2


def test_plain_games_load_no_cryptography(run):
    shutil.copy(EXAMPLES / "rulebook.ldn", "g.ldn")
    script = (
        "import sys; from linedice_cli.cli import linedice\n"
        "for words in 'validate g.ldn', 'move g.ldn S --eml x.eml', 'receive x.eml', 'games':\n"
        "    linedice(words.split(), standalone_mode=False)\n"
        "sys.exit('cryptography' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0
