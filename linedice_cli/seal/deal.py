"""Commit and reveal: what the players have put into a deal, and the roll that follows from it."""

import hashlib
import json
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from ..errors import SealError
from ..i18n import Message
from ..notation.parsed import Header, Seal, SealPart
from ..notation.text import meaning
from ..rules.faces import FACES
from ..rules.game import Player, Setup, folded

METHOD = "linedice seal 1"
SECRET_BYTES = 32

_HEX_DIGITS = {"Key": 64, "Commit": 64, "Secret": 64, "Signature": 128}
_GROUP = 32


def encoded(*parts: object) -> bytes:
    """The bytes that are hashed or signed: compact JSON, which no two meanings share."""
    return json.dumps([METHOD, *parts], separators=(",", ":")).encode()


def fingerprint(key: str) -> str:
    """80 bits of the key's hash, for people to compare."""
    digest = hashlib.sha256(bytes.fromhex(key)).hexdigest()
    return "-".join(digest[start : start + 4] for start in range(0, 20, 4))


class Deal(NamedTuple):
    """A sealed game's deal so far. All is by rank: the order in which players were first listed."""

    header: Header
    seal: Seal
    players: list[Player]
    keys: list[str]
    commits: list[str]
    secrets: list[str]
    """In the order of revealing: the last player's first, then the others' by rank."""
    signatures: list[str]

    @property
    def is_complete(self) -> bool:
        return len(self.secrets) == len(self.players)

    def rank_of(self, seat: int) -> int:
        name = self.header.setup.players[seat].name
        return [player.name for player in self.players].index(name)

    def revealer(self, index: int) -> int:
        """The rank of the player whose secret is revealed `index`th."""
        return (index - 1) % len(self.players)

    def terms(self) -> list[object]:
        """The set-up, which every commitment, signature and the roll depend on."""
        header = self.header
        return [
            header.id,
            [[meaning(p.name), meaning(p.address or "")] for p in self.players],
            header.setup.rule_words,
            self.seal.dice,
            self.seal.shuffle,
            sorted([meaning(name.lower()), meaning(text)] for name, text in header.tags_but_ruling),
        ]

    def commitment(self, key: str, secret: str) -> str:
        return hashlib.sha256(encoded("commit", self.terms(), key, secret)).hexdigest()

    def as_joined_by(self, rank: int) -> "Deal":
        """The deal as it stood just after this player's latest join."""
        revealed = (rank + 1) % len(self.players) + 1
        if revealed <= len(self.secrets):
            return self._replace(secrets=self.secrets[:revealed])
        joined = rank + 1
        return self._replace(keys=self.keys[:joined], commits=self.commits[:joined], secrets=[])

    def rolled(self) -> Setup:
        """The seats, hands and start die of a complete deal."""
        stream = _byte_stream(encoded("roll", self.terms(), self.keys, self.secrets))
        waiting = list(self.players)
        seated = [
            waiting.pop(_below(len(waiting), stream) if self.seal.shuffle else 0)
            for _ in self.players
        ]
        setup = self.header.setup._replace(players=tuple(seated))
        return setup.rolled(self.seal.dice, lambda: FACES[_below(len(FACES), stream)])

    def written(self) -> Header:
        """The header that holds this deal, with the roll once it is complete."""
        ranked = [
            *(("Key", rank, key) for rank, key in enumerate(self.keys)),
            *(("Commit", rank, commit) for rank, commit in enumerate(self.commits)),
            *(("Secret", self.revealer(i), secret) for i, secret in enumerate(self.secrets)),
            *(("Signature", rank, signed) for rank, signed in enumerate(self.signatures)),
        ]
        parts = tuple(
            SealPart(kind, rank + 1, self.players[rank].name, _in_groups(value))
            for kind, rank, value in ranked
        )
        setup = self.rolled() if self.is_complete else self.header.setup
        return self.header._replace(setup=setup, seal=self.seal._replace(parts=parts))


def deal_in(header: Header) -> Deal:
    """Read the seal's tags, refusing any set of them that no run of joins could have made."""
    seal = header.seal
    assert seal
    players = _as_first_listed(header, seal)
    values: dict[str, dict[int, str]] = {kind: {} for kind in _HEX_DIGITS}
    for kind, rank, name, text in seal.parts:
        value = "".join(text.split())
        if not 1 <= rank <= len(players) or not _same_name(name, players[rank - 1].name):
            raise SealError(Message("seal.wrong-player", name=name[:80], rank=rank))
        is_hex = len(value) == _HEX_DIGITS[kind] and not value.strip("0123456789abcdef")
        if not is_hex or values[kind].setdefault(rank - 1, value) is not value:
            raise SealError(Message("seal.damaged-part", tag=f"Seal{kind}", name=name))

    joined = list(range(len(values["Key"])))
    revealed = [(index - 1) % len(players) for index in range(len(values["Secret"]))]
    order = {"Key": joined, "Commit": joined, "Secret": revealed, "Signature": joined}
    in_order = all(sorted(ranks) == sorted(values[kind]) for kind, ranks in order.items())
    if not in_order or bool(revealed) != (len(joined) == len(players)):
        raise SealError(Message("seal.part-missing"))
    return Deal(
        header, seal, players, *([values[k][r] for r in ranks] for k, ranks in order.items())
    )


def _as_first_listed(header: Header, seal: Seal) -> list[Player]:
    players = [player._replace(hand=None) for player in header.setup.players]
    if header.is_dealing or not seal.shuffle:
        return players
    return sorted(
        players,
        key=lambda player: next((p.rank for p in seal.parts if _same_name(p.name, player.name)), 0),
    )


def _same_name(first: str, second: str) -> bool:
    return folded(meaning(first)) == folded(meaning(second))


def _in_groups(value: str) -> str:
    """With spaces, at which a mail program can wrap the line."""
    return " ".join(value[start : start + _GROUP] for start in range(0, len(value), _GROUP))


def _byte_stream(material: bytes) -> Iterator[int]:
    seed = hashlib.sha256(material).digest()
    for block in count():
        yield from hashlib.sha256(seed + block.to_bytes(4)).digest()


def _below(limit: int, stream: Iterator[int]) -> int:
    """Evenly from 0 to `limit` - 1: the top bytes, which would favour low numbers, are skipped."""
    return next(byte for byte in stream if byte < 256 - 256 % limit) % limit
