"""Join a sealed deal, sign moves, and keep track of who has which key."""

import hashlib
import secrets
from typing import NamedTuple

from ..addresses import same_address
from ..errors import LineDiceError, SealError
from ..i18n import Message, Text, sentences
from ..notation.parsed import Header
from ..notation.record import GameRecord
from ..rules.game import folded
from ..seal.deal import SECRET_BYTES, Deal, deal_in, encoded, fingerprint
from ..seal.signatures import join_statement, public_key, sign, statement
from ..store import keys
from .names import Me

_START_AGAIN = Message("keys.start-again")


def joined(record: GameRecord, me: Me) -> GameRecord:
    """A new record with the next player's commitment, or their secret, or for the last one both."""
    if not record.header.seal:
        raise SealError(Message("join.not-sealed"))
    if record.header.is_dealing:
        record.game.require_playing()
    else:
        raise SealError(Message("join.already-dealt"))
    deal, rank = deal_in(record.header), record.next_seat
    assert rank is not None
    name = deal.players[rank].name
    is_committing = rank == len(deal.keys)
    if me.is_known:
        is_someone_else = me.checked_seat(record.header) != rank
    else:
        is_someone_else = is_committing and my_public_key() in deal.keys
    if is_someone_else:
        raise LineDiceError(
            Message("join.not-your-turn", name=name),
            code="turn",
        )

    private = keys.my_key_or_a_new_one() if is_committing else _key_for(deal, rank)
    with keys.keys_locked():
        deal = _take_step(deal, rank, public_key(private))
    signatures = [*deal.signatures]
    signatures[rank : rank + 1] = [sign(private, join_statement(deal, rank))]
    after = GameRecord(deal._replace(signatures=signatures).written())
    after.settle()
    return after


def _take_step(deal: Deal, rank: int, key: str) -> Deal:
    """The deal after this join. Its secret, and the fact that it was made, are on disk first."""
    game_id = deal.header.id
    assert game_id
    notes = keys.load_deal(game_id)
    is_committing = rank == len(deal.keys)
    secret = notes.get(f"secret {rank}", secrets.token_hex(SECRET_BYTES) if is_committing else "")
    if is_committing:
        commitment = deal.commitment(key, secret)
        deal = deal._replace(keys=[*deal.keys, key], commits=[*deal.commits, commitment])
    elif deal.commitment(key, secret) != deal.commits[rank]:
        raise SealError(
            sentences(
                Message(
                    "join.secret-missing",
                    name=deal.players[rank].name,
                    path=keys.deal_path(game_id),
                ),
                _START_AGAIN,
            )
        )
    if len(deal.keys) == len(deal.players):
        deal = deal._replace(secrets=[*deal.secrets, secret])

    promised = {
        "terms": hashlib.sha256(encoded(deal.terms())).hexdigest(),
        f"secret {rank}": secret,
        f"{'commit' if is_committing else 'reveal'} {rank}": hashlib.sha256(
            join_statement(deal, rank)
        ).hexdigest(),
    }
    if any(notes.get(step, digest) != digest for step, digest in promised.items()):
        raise SealError(Message("join.other-copy", game=game_id))
    keys.save_deal(game_id, notes | promised)
    return deal


def sign_changes(before: GameRecord, after: GameRecord) -> None:
    """Sign `after` anew for each player whose part has changed. That takes their key."""
    deal = deal_in(after.header)
    signatures = [*deal.signatures]
    for rank in range(len(signatures)):
        message = statement(deal, after, rank)
        if message != statement(deal, before, rank):
            signatures[rank] = sign(_key_for(deal, rank), message)
    after.header = deal._replace(signatures=signatures).written()


def redealt(record: GameRecord) -> GameRecord:
    """With the hands that its seal gives, which a result alone leaves out."""
    return record.restarted(deal_in(record.header).written())


def undealt(record: GameRecord) -> GameRecord:
    """Without the roll, and with the players as they were first listed."""
    setup = record.header.setup._replace(players=tuple(deal_in(record.header).players), start=None)
    return record.restarted(record.header._replace(setup=setup))


def _key_for(deal: Deal, rank: int) -> str:
    private = keys.my_key()
    if private and public_key(private) == deal.keys[rank]:
        return private
    name = deal.players[rank].name
    if my_public_key() in deal.keys:
        raise SealError(Message("keys.only-their-own", name=name))
    key, path = fingerprint(deal.keys[rank]), keys.key_path()
    lack = (
        Message("keys.mine-is-another", name=name, key=key, path=path)
        if private
        else Message("keys.mine-is-missing", name=name, key=key, path=path)
    )
    raise SealError(sentences(lack, Message("keys.restore-it", name=name), _START_AGAIN))


def my_public_key() -> str | None:
    private = keys.my_key()
    return private and public_key(private)


class SeenKey(NamedTuple):
    """A key in a game, beside the one that I expect for that player."""

    name: str
    owner: str
    """What the key is remembered by: the address, else the name."""
    key: str
    expected: str | None
    is_my_seat: bool

    @property
    def differs(self) -> bool:
        return self.expected is not None and self.expected != self.key

    def warning(self) -> Text:
        key = fingerprint(self.key)
        if self.is_my_seat and not self.expected:
            doubt = Message("keys.not-mine-unless-lost", key=key, path=keys.key_path())
            return sentences(doubt, _START_AGAIN)
        if self.is_my_seat:
            return Message("keys.not-mine", key=key)
        before = fingerprint(self.expected or "")
        return Message("keys.changed", name=self.name, key=key, before=before)


def keys_seen(header: Header, me: Me) -> list[SeenKey]:
    deal, known, mine = deal_in(header), keys.known_keys(), my_public_key()
    seat = me.seat(header)
    seen = []
    for rank, key in enumerate(deal.keys):
        name, address, _ = deal.players[rank]
        sharers = sum(same_address(address, player.address) for player in deal.players)
        owner = folded(address if address and sharers == 1 else f"{name} {address or ''}".strip())
        is_my_seat = seat is not None and deal.rank_of(seat) == rank
        expected = (mine or "") if is_my_seat or key == mine else known.get(owner)
        seen.append(SeenKey(name, owner, key, expected, is_my_seat))
    return seen


def remember(header: Header, me: Me, *, accept_changes: bool = False) -> list[SeenKey]:
    """Note the keys that are seen for the first time, and return those that have changed."""
    seen = keys_seen(header, me)
    keys.remember_keys(
        {
            one.owner: one.key
            for one in seen
            if not one.is_my_seat and (one.expected is None or (accept_changes and one.differs))
        }
    )
    return [one for one in seen if one.differs]
